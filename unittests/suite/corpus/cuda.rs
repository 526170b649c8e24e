//! `samples.cu` and `waves.hip`.

use std::f32::consts::TAU;

use unittests::prelude::*;

use super::{COUNT, GRID, Run, Tests, beside, dot};

pub const SAMPLES: Tests = (
    "samples",
    &[
        ("vectorAdd", vector_add),
        ("matrixMul", matrix_mul),
        ("transpose", transpose),
        ("reduceWarps", reduce_warps),
        ("reduceInOnePass", reduce_in_one_pass),
        ("scan", scan),
        ("histogram", histogram),
        ("convolve", convolve),
        ("nbody", nbody),
        ("bitonicSort", bitonic_sort),
        ("compact", compact),
        ("monteCarlo", monte_carlo),
        ("boxMuller", box_muller),
        ("halfDot", half_dot),
    ],
);

pub const WAVES: Tests = (
    "waves",
    &[
        ("blend", blend),
        ("largest", largest),
        ("countOdd", count_odd),
    ],
);

fn vector_add(r: &mut Run) {
    let ([a, b], c) = (
        [(); 2].map(|()| r.floats(3001, -1.0..1.0)),
        r.zeros::<f32>(3001),
    );
    let arguments = args![c, r.put(&a), r.put(&b), 3001];
    r.launch("_Z9vectorAddPfPKfS1_i", GRID, arguments);
    r.expect(c, (0..3001).map(|i| a[i] + b[i]));
}

/// Only the launch in the file's host code instantiates this kernel.
fn matrix_mul(r: &mut Run) {
    const N: usize = 48;
    let ([a, b], c) = (
        [(); 2].map(|()| r.floats(N * N, -1.0..1.0)),
        r.zeros::<f32>(N * N),
    );
    let (grid, arguments) = (
        Grid::cube([3, 3, 1], [16, 16, 1]),
        args![c, r.put(&a), r.put(&b), N as i32],
    );
    r.launch("_Z9matrixMulILi16EEvPfPKfS2_i", grid, arguments);
    let element = |i: usize| {
        (0..N)
            .map(|k| a[i / N * N + k] * b[k * N + i % N])
            .sum::<f32>()
    };
    r.expect_near(c, 1e-5, (0..N * N).map(element));
}

fn transpose(r: &mut Run) {
    let (matrix, out) = (r.ints(48 * 32, 0..9999), r.zeros::<i32>(48 * 32));
    let arguments = args![out, r.put(&matrix), 48, 32];
    r.launch("transpose", Grid::cube([3, 2, 1], [16, 16, 1]), arguments);
    r.expect(out, (0..48 * 32).map(|i| matrix[i % 32 * 48 + i / 32]));
}

/// For a kernel that takes room for its result, and then the values.
fn check_reduction(r: &mut Run, kernel: &str, reduce: fn(Vec<i32>) -> i32) {
    let (values, result) = (r.ints(COUNT, -9999..9999), r.zeros::<i32>(COUNT / 32));
    let arguments = args![result, r.put(&values)];
    r.launch(kernel, GRID, arguments);
    r.expect(result, [reduce(values)]);
}

fn reduce_warps(r: &mut Run) {
    check_reduction(r, "reduceWarps", |values| values.iter().sum());
}

/// The count of blocks wraps, so the kernel can run again.
fn reduce_in_one_pass(r: &mut Run) {
    for _ in 0..2 {
        check_reduction(r, "reduceInOnePass", |values| values.iter().sum());
    }
}

fn largest(r: &mut Run) {
    check_reduction(r, "largest", |values| values.into_iter().fold(0, i32::max));
}

fn count_odd(r: &mut Run) {
    check_reduction(r, "countOdd", |values| values.iter().map(|x| x & 1).sum());
}

fn scan(r: &mut Run) {
    let values = Vec::from_iter((0..COUNT).map(|_| r.rng.i64(-1 << 40..1 << 40)));
    let out = r.put(&values);
    r.launch("scan", GRID.local(4 * 8), args![out]);
    r.expect(
        out,
        (0..COUNT).map(|i| values[i / 128 * 128..=i].iter().sum::<i64>()),
    );
}

fn histogram(r: &mut Run) {
    let levels = Vec::from_iter((0..4 * COUNT).map(|_| r.rng.u8(..)));
    let bins = r.zeros::<u32>(64);
    let arguments = args![bins, r.put(&levels)];
    r.launch("histogram", GRID, arguments);
    let count = |bin| levels.iter().filter(|&level| level / 4 == bin).count() as u32;
    r.expect(bins, (0..64).map(count));
}

fn convolve(r: &mut Run) {
    let (signal, weights) = (r.floats(COUNT, -1.0..1.0), r.floats(7, -1.0..1.0));
    r.program.global("weights").place(r.device).write(&weights);
    let out = r.zeros::<f32>(COUNT);
    let arguments = args![out, r.put(&signal), COUNT as i32];
    r.launch("convolve", GRID, arguments);
    let around = |i| Vec::from_iter((-3..=3).map(|step| signal[beside(i, step, COUNT)]));
    r.expect_near(out, 1e-6, (0..COUNT).map(|i| dot(&weights, &around(i))));
}

fn nbody(r: &mut Run) {
    let (bodies, pulls) = (r.floats(4 * 192, 0.0..1.0), r.zeros::<f32>(4 * 192));
    let arguments = args![pulls, r.put(&bodies)];
    r.launch("nbody", Grid::new(3, 64).local(64 * 16), arguments);
    let pull = |me: &[f32]| {
        let mut sum = [0.0; 4];
        for other in bodies.chunks(4) {
            let d = [0, 1, 2].map(|axis| other[axis] - me[axis]);
            let scale = other[3] / (dot(&d, &d) + 0.1).powf(1.5);
            (0..3).for_each(|axis| sum[axis] += d[axis] * scale);
        }
        sum
    };
    r.expect_near(pulls, 1e-4, bodies.chunks(4).flat_map(pull));
}

fn bitonic_sort(r: &mut Run) {
    let mut values = r.ints(COUNT, -99..99);
    let out = r.put(&values);
    r.launch("bitonicSort", GRID.local(128 * 4), args![out]);
    values.chunks_mut(128).for_each(<[_]>::sort);
    r.expect(out, values);
}

fn compact(r: &mut Run) {
    let mut values = r.ints(COUNT, -999..999);
    let (kept, count) = (r.zeros::<i32>(COUNT), r.zeros::<i32>(1));
    let arguments = args![kept, count, r.put(&values)];
    r.launch("compact", GRID, arguments);
    values.retain(|&value| value > 0);
    r.expect(count, [values.len() as i32]);
    let mut kept = r.get::<i32>(kept, values.len());
    kept.sort();
    values.sort();
    assert_eq!(kept, values);
}

fn monte_carlo(r: &mut Run) {
    let hits = r.zeros::<u64>(1);
    r.launch("monteCarlo", GRID, args![hits]);
    let square = |x: u32| u64::from(x).pow(2) >> 32;
    let is_inside =
        |i: &u32| square(i.reverse_bits()) + square(i.wrapping_mul(0x9e37_79b9)) < u32::MAX.into();
    r.expect(hits, [(0..COUNT as u32).filter(is_inside).count()]);
}

fn box_muller(r: &mut Run) {
    let uniform = r.floats(2 * COUNT, 0.01..0.99);
    let pairs = r.put(&uniform);
    r.launch("boxMuller", GRID, args![pairs]);
    let normal = |pair: &[f32]| {
        [f32::cos, f32::sin].map(|wave| (-2.0 * pair[0].ln()).sqrt() * wave(TAU * (pair[1] - 0.5)))
    };
    r.expect_near(pairs, 1e-4, uniform.chunks(2).flat_map(normal));
}

/// Each number is a whole one and a bit, which half precision rounds away.
fn half_dot(r: &mut Run) {
    let [a, b] = [(); 2].map(|()| r.ints(2 * COUNT, 1..30));
    let [x, y] = [&a, &b].map(|it| r.put(&Vec::from_iter(it.iter().map(|&n| n as f32 * 1.0001))));
    let total = r.zeros::<f32>(1);
    r.launch("halfDot", GRID, args![total, x, y]);
    r.expect(
        total,
        [a.iter().zip(b).map(|(a, b)| a * b).sum::<i32>() as f32],
    );
}

fn blend(r: &mut Run) {
    let [a, b] = [(); 2].map(|()| r.floats(4 * COUNT, -1.0..1.0));
    let out = r.put(&a);
    let arguments = args![out, r.put(&b), 0.25f32];
    r.launch("blend", GRID, arguments);
    r.expect_near(out, 1e-6, (0..4 * COUNT).map(|i| 0.75 * a[i] + 0.25 * b[i]));
}
