//! `stream.c` and `science.c`.

use std::collections::VecDeque;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use unittests::prelude::*;

use super::{COUNT, GRID, Run, Tests, beside, dot};

pub const STREAM: Tests = (
    "stream",
    &[
        ("copy", copy),
        ("triad", triad),
        ("nstream", nstream),
        ("dot", dot_product),
    ],
);

pub const SCIENCE: Tests = (
    "science",
    &[
        ("hotspot", hotspot),
        ("pathfinder", pathfinder),
        ("bfs", bfs),
        ("kmeans", kmeans),
        ("needleman_wunsch", needleman_wunsch),
        ("backprop_forward", backprop_forward),
        ("nearest_neighbour", nearest_neighbour),
        ("black_scholes", black_scholes),
        ("newton", newton),
        ("rotate", rotate),
        ("bfloat_axpy", bfloat_axpy),
        ("spmv", spmv),
    ],
);

fn copy(r: &mut Run) {
    let (a, c) = (r.doubles(COUNT, -1.0..1.0), r.zeros::<f64>(COUNT));
    let arguments = args![c, r.put(&a)];
    r.launch("copy", GRID, arguments);
    r.expect(c, a);
}

fn triad(r: &mut Run) {
    let [a, b, c] = [(); 3].map(|()| r.doubles(COUNT, -1.0..1.0));
    let out = r.put(&a);
    let arguments = args![out, r.put(&b), r.put(&c), 0.4];
    r.launch("triad", GRID, arguments);
    r.expect_near(out, 1e-15, (0..COUNT).map(|i| b[i] + 0.4 * c[i]));
}

fn nstream(r: &mut Run) {
    let [a, b, c] = [(); 3].map(|()| r.doubles(COUNT, -1.0..1.0));
    let out = r.put(&a);
    let arguments = args![out, r.put(&b), r.put(&c), 0.4];
    r.launch("nstream", GRID, arguments);
    r.expect_near(out, 1e-15, (0..COUNT).map(|i| a[i] + b[i] + 0.4 * c[i]));
}

fn dot_product(r: &mut Run) {
    let ([a, b], sums) = (
        [(); 2].map(|()| r.doubles(5000, -1.0..1.0)),
        r.zeros::<f64>(3),
    );
    let arguments = args![sums, r.put(&a), r.put(&b), 5000u32];
    r.launch("dot", Grid::new(3, 256), arguments);
    let share = |group| (0..5000).filter(move |i| i / 256 % 3 == group);
    let sum = |group| share(group).map(|i| a[i] * b[i]).sum::<f64>();
    r.expect_near(sums, 1e-13, (0..3).map(sum));
}

fn hotspot(r: &mut Run) {
    const SIDE: usize = 40;
    let [heat, power] = [(); 2].map(|()| r.floats(SIDE * SIDE, 0.0..1.0));
    let next = r.zeros::<f32>(SIDE * SIDE);
    let arguments = args![next, r.put(&heat), r.put(&power), SIDE as i32];
    r.launch("hotspot", Grid::cube([3, 3, 1], [16, 16, 1]), arguments);
    let step = |i: usize| {
        let at = |dx, dy| heat[beside(i / SIDE, dy, SIDE) * SIDE + beside(i % SIDE, dx, SIDE)];
        heat[i] + 0.1 * (at(0, -1) + at(0, 1) + at(-1, 0) + at(1, 0) - 4.0 * heat[i] + power[i])
    };
    r.expect_near(next, 1e-6, (0..SIDE * SIDE).map(step));
}

fn pathfinder(r: &mut Run) {
    let (wall, cost) = (r.ints(20 * 100, 0..10), r.zeros::<i32>(100));
    let arguments = args![cost, r.put(&wall), 20];
    r.launch("pathfinder", Grid::new(1, 100).local(400), arguments);
    let descend = |above: Vec<i32>, row: &[i32]| {
        let least = |i| (-1..=1).map(|step| above[beside(i, step, 100)]).min();
        Vec::from_iter((0..100).map(|i| least(i).unwrap() + row[i]))
    };
    r.expect(cost, wall.chunks(100).fold(vec![0; 100], descend));
}

fn bfs(r: &mut Run) {
    let (edges, mut depths) = (r.ints(3 * COUNT, 0..COUNT as i32), vec![-1; COUNT]);
    depths[0] = 0;
    let (depth, on_device) = (r.put(&depths), r.put(&edges));
    for level in 0.. {
        let found = r.zeros::<i32>(1);
        r.launch("bfs", GRID, args![depth, found, on_device, 3, level]);
        if r.get::<i32>(found, 1) == [0] {
            break;
        }
    }
    let mut queue = VecDeque::from([0]);
    while let Some(node) = queue.pop_front() {
        for other in edges[3 * node..][..3].iter().map(|&other| other as usize) {
            if depths[other] < 0 {
                depths[other] = depths[node] + 1;
                queue.push_back(other);
            }
        }
    }
    r.expect(depth, depths);
}

fn kmeans(r: &mut Run) {
    let (points, centres) = (r.floats(4 * COUNT, 0.0..1.0), r.floats(4 * 5, 0.0..1.0));
    let cluster = r.zeros::<i32>(COUNT);
    let arguments = args![cluster, r.put(&points), r.put(&centres), 5, 4];
    r.launch("kmeans", GRID, arguments);
    let nearest = |point: &[f32]| {
        let distance = |c: &i32| {
            let pairs = point.iter().zip(&centres[4 * *c as usize..]);
            pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
        };
        (0..5).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    r.expect(cluster, points.chunks(4).filter_map(nearest));
}

fn needleman_wunsch(r: &mut Run) {
    let ([a, b], score) = ([(); 2].map(|()| r.ints(64, 0..4)), r.zeros::<i32>(64));
    let arguments = args![score, r.put(&a), r.put(&b)];
    r.launch("needleman_wunsch", Grid::new(1, 64), arguments);
    let mut above = Vec::from_iter((0..=64).map(|column| -2 * column));
    let last_of_row = |letter: &i32| {
        let mut row = vec![above[0] - 2];
        for (j, other) in b.iter().enumerate() {
            let pair = above[j] + if letter == other { 3 } else { -1 };
            row.push(pair.max(above[j + 1].max(row[j]) - 2));
        }
        above = row;
        above[64]
    };
    r.expect(score, a.iter().map(last_of_row));
}

fn backprop_forward(r: &mut Run) {
    let (inputs, weights) = (r.floats(128, -1.0..1.0), r.floats(COUNT, -0.3..0.3));
    let outputs = r.zeros::<f32>(8);
    let arguments = args![outputs, r.put(&inputs), r.put(&weights)];
    r.launch("backprop_forward", GRID, arguments);
    let neuron = |row| 1.0 / (1.0 + (-dot(&inputs, row)).exp());
    r.expect_near(outputs, 1e-5, weights.chunks(128).map(neuron));
}

fn nearest_neighbour(r: &mut Run) {
    let (places, angles) = (r.floats(2 * COUNT, -1.0..1.0), r.zeros::<f32>(COUNT));
    let arguments = args![angles, r.put(&places), 0.3f32, -0.2f32];
    r.launch("nearest_neighbour", GRID, arguments);
    // By the law of cosines, where the kernel uses haversines.
    let angle = |place: &[f32]| {
        let [north, east] = [place[0], place[1]].map(f64::from);
        (north.sin() * 0.3f64.sin() + north.cos() * 0.3f64.cos() * (east + 0.2).cos()).acos() as f32
    };
    r.expect_near(angles, 1e-5, places.chunks(2).map(angle));
}

fn black_scholes(r: &mut Run) {
    unsafe extern "C" {
        safe fn erf(x: f64) -> f64;
    }
    let (prices, years) = (r.doubles(COUNT, 5.0..30.0), r.doubles(COUNT, 0.25..10.0));
    let calls = r.zeros::<f64>(COUNT);
    let arguments = args![calls, r.put(&prices), r.put(&years), 20.0, 0.02, 0.3];
    r.launch("black_scholes", GRID, arguments);
    let normal = |x: f64| (1.0 + erf(x * FRAC_1_SQRT_2)) / 2.0;
    let call = |(price, t): (&f64, &f64)| {
        let d = |sign: f64| ((price / 20.0).ln() + (0.02 + sign * 0.045) * t) / (0.3 * t.sqrt());
        price * normal(d(1.0)) - 20.0 * (-0.02 * t).exp() * normal(d(-1.0))
    };
    r.expect_near(calls, 1e-12, prices.iter().zip(&years).map(call));
}

/// Each point starts near one of the three roots.
fn newton(r: &mut Run) {
    let root = |i: usize| [f64::cos, f64::sin].map(|part| part(TAU * (i % 3) as f64 / 3.0));
    let roots = Vec::from_iter((0..COUNT).flat_map(root));
    let offsets = r.doubles(2 * COUNT, -0.2..0.2);
    let points = r.put(&Vec::from_iter(
        roots.iter().zip(offsets).map(|(a, b)| a + b),
    ));
    r.launch("newton", GRID, args![points, 8]);
    r.expect_near(points, 1e-14, roots);
}

/// The angle is that of the triangle 3, 4, 5, so no result is close to a half.
fn rotate(r: &mut Run) {
    let (points, pixels) = (r.ints(2 * COUNT, -500..500), r.zeros::<i64>(2 * COUNT));
    let floats = Vec::from_iter(points.iter().map(|&x| x as f32));
    let arguments = args![pixels, r.put(&floats), 0.75f32.atan()];
    r.launch("rotate", GRID, arguments);
    let turned = points.chunks(2);
    let turned = turned.flat_map(|p| [4 * p[0] - 3 * p[1], 3 * p[0] + 4 * p[1]]);
    r.expect(pixels, turned.map(|x| (f64::from(x) / 5.0).round() as i64));
}

/// The product is exact, so it does not matter whether the device fuses it with the sum.
fn bfloat_axpy(r: &mut Run) {
    let narrow = |x: f32| ((x.to_bits() + 0x7fff + (x.to_bits() >> 16 & 1)) >> 16) as u16;
    let widen = |bits: u16| f32::from_bits(u32::from(bits) << 16);
    let [x, y] =
        [(); 2].map(|()| Vec::from_iter(r.floats(COUNT, -9.0..9.0).into_iter().map(narrow)));
    let out = r.put(&y);
    let arguments = args![out, r.put(&x), 2.001f32];
    r.launch("bfloat_axpy", GRID, arguments);
    r.expect(
        out,
        (0..COUNT).map(|i| narrow(widen(y[i]) + 2.0 * widen(x[i]))),
    );
}

fn spmv(r: &mut Run) {
    let mut starts = r.ints(COUNT + 1, 0..9000);
    starts.sort();
    let (columns, values) = (r.ints(9000, 0..COUNT as i32), r.floats(9000, -1.0..1.0));
    let (x, y) = (r.floats(COUNT, -1.0..1.0), r.zeros::<f32>(COUNT));
    let arguments = args![
        y,
        r.put(&starts),
        r.put(&columns),
        r.put(&values),
        r.put(&x)
    ];
    r.launch("spmv", GRID, arguments);
    let term = |k: i32| values[k as usize] * x[columns[k as usize] as usize];
    let row = |ends: &[i32]| (ends[0]..ends[1]).map(term).sum::<f32>();
    r.expect_near(y, 1e-5, starts.windows(2).map(row));
}
