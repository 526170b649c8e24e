//! `templates.cpp`.

use std::f64::consts::TAU;

use unittests::prelude::*;

use super::{COUNT, GRID, Run, Tests};

pub const TEMPLATES: Tests = (
    "templates",
    &[
        ("axpy", axpy),
        ("reduce", reduce),
        ("median_filter", median_filter),
        ("fourier", fourier),
        ("softmax", softmax),
        ("ray_box", ray_box),
        ("bucket", bucket),
    ],
);

fn axpy(r: &mut Run) {
    let [x, y] = [(); 2].map(|()| r.floats(COUNT, -1.0..1.0));
    let out = r.put(&y);
    let arguments = args![out, r.put(&x), 3f32];
    r.launch("_Z4axpyIfEvPT_PKS0_S0_", GRID, arguments);
    r.expect_near(out, 1e-6, (0..COUNT).map(|i| y[i] + 3.0 * x[i]));

    let [x, y] = [(); 2].map(|()| r.doubles(COUNT, -1.0..1.0));
    let out = r.put(&y);
    let arguments = args![out, r.put(&x), 3f64];
    r.launch("_Z4axpyIdEvPT_PKS0_S0_", GRID, arguments);
    r.expect_near(out, 1e-15, (0..COUNT).map(|i| y[i] + 3.0 * x[i]));
}

fn reduce(r: &mut Run) {
    let (values, results) = (r.ints(COUNT, -9999..9999), r.zeros::<i32>(8));
    let arguments = args![results, 0u8, [5i16, -3], r.put(&values)];
    let name = "_ZN6blocks6reduceIiNS_7LargestELi128EEEvPT_T0_NS_6AffineEPKS2_";
    r.launch(name, GRID, arguments);
    let largest = |block: &[i32]| block.iter().map(|x| 5 - 3 * x).max();
    r.expect(results, values.chunks(128).filter_map(largest));
}

fn median_filter(r: &mut Run) {
    let (values, medians) = (r.ints(COUNT + 8, -99..99), r.zeros::<i32>(COUNT));
    let arguments = args![medians, r.put(&values)];
    r.launch("median_filter", GRID, arguments);
    let median = |window: &[i32]| *window.to_vec().select_nth_unstable(4).1;
    r.expect(medians, values.windows(9).map(median));
}

fn fourier(r: &mut Run) {
    let (signal, spectrum) = (r.floats(64, -1.0..1.0), r.zeros::<f32>(128));
    let arguments = args![spectrum, r.put(&signal), 64u32];
    r.launch("fourier", Grid::new(2, 32), arguments);
    let part = |k: usize, wave: fn(f64) -> f64| {
        let term = |i: usize| f64::from(signal[i]) * wave(-TAU * (i * k) as f64 / 64.0);
        (0..64).map(term).sum::<f64>() as f32 / 8.0
    };
    let parts = (0..64).flat_map(|k| [part(k, f64::cos), part(k, f64::sin)]);
    r.expect_near(spectrum, 1e-5, parts);
}

fn softmax(r: &mut Run) {
    let values = r.floats(10 * COUNT, 90.0..95.0);
    let out = r.put(&values);
    r.launch("softmax", GRID, args![out, 10u32]);
    let shares = values.chunks(10).flat_map(|row| {
        let weight = |&x: &f32| f64::from(x).exp();
        let sum: f64 = row.iter().map(weight).sum();
        row.iter().map(move |x| (weight(x) / sum) as f32)
    });
    r.expect_near(out, 1e-6, shares);
}

fn ray_box(r: &mut Run) {
    let (boxes, distances) = (r.floats(4 * COUNT, -1.0..2.0), r.zeros::<f32>(COUNT));
    let arguments = args![distances, r.put(&boxes)];
    r.launch("ray_box", GRID, arguments);
    let enter = |b: &[f32]| match b[1] * b[3] <= 0.0 && b[0].max(b[2]) >= 0.0 {
        true => b[0].min(b[2]).max(0.0),
        false => f32::INFINITY,
    };
    r.expect(distances, boxes.chunks(4).map(enter));
}

fn bucket(r: &mut Run) {
    let [keys, mut bounds] =
        [COUNT, 100].map(|count| Vec::from_iter((0..count).map(|_| r.rng.u32(..))));
    bounds.sort();
    let out = r.put(&keys);
    let arguments = args![out, r.put(&bounds), 100u32];
    r.launch("bucket", GRID, arguments);
    let mixed = keys
        .iter()
        .map(|key| key.rotate_left(13).wrapping_mul(key.count_ones()));
    r.expect(
        out,
        mixed.map(|key| bounds.partition_point(|&bound| bound <= key) as u32),
    );
}
