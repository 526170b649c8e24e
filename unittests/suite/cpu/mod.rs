//! What is particular to the CPU device.

mod checker;
mod debugging;
mod images;
mod meaning;
mod random_kernels;
mod traps;
mod workers;

pub use images::descriptor;
use unittests::prelude::*;

const CPU: &[Rig] = &[Rig::Cpu];

pub fn register(s: &mut Suite) {
    images::register(s);
    meaning::register(s);
    random_kernels::register(s);
    traps::register(s);
    workers::register(s);
    checker::register(s);
    debugging::register(s);
}

/// How many threads (`task`) or descriptors (`fd`) the process has.
fn count_of(kind: &str) -> usize {
    std::fs::read_dir(format!("/proc/self/{kind}"))
        .unwrap()
        .count()
}
