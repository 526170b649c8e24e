//! Random programs, held against a model that does each operation at once.
//!
//! Every thread has buffers of its own, but shares the devices, their caches and some queues. It
//! orders the uses of each buffer only as the API requires, and leaves all else to overlap.

mod actor;
mod buffer;
mod steps;

use std::sync::Arc;

use unittests::prelude::*;

use super::campaign::{Tallied, count, each_seed};
use crate::support::*;
use actor::{Actor, Lane};

type Settings = &'static [(&'static str, &'static str)];

/// The rigs in which each set of conditions makes a difference.
const CONDITIONS: [(&str, &[Rig], Settings); 6] = [
    ("plain", Rig::OURS, &[]),
    (
        "with_no_cache",
        Rig::OURS,
        &[
            ("OFFLOAD_MEMORY_CACHE", "0"),
            ("STAND_IN_REUSE_ADDRESSES", "1"),
        ],
    ),
    (
        "on_slow_devices",
        &[Rig::Cuda, Rig::Mixed],
        &[
            ("STAND_IN_CUDA_DELAY_US", "20"),
            ("STAND_IN_CUDA_QUEUE_DEPTH", "16"),
        ],
    ),
    (
        "on_few_hardware_queues",
        &[Rig::Cuda, Rig::Hsa],
        &[
            ("CUDA_DEVICE_MAX_CONNECTIONS", "1"),
            ("STAND_IN_HSA_QUEUES", "2"),
        ],
    ),
    (
        "with_little_memory",
        &[Rig::Cuda, Rig::Hsa],
        &[
            ("STAND_IN_CUDA_MEMORY", "12582912"),
            ("STAND_IN_HSA_MEMORY", "12582912"),
        ],
    ),
    (
        "without_peer_access",
        &[Rig::Cuda, Rig::Hsa],
        &[
            ("STAND_IN_CUDA_NO_PEERS", "1"),
            ("STAND_IN_HSA_NO_PEERS", "1"),
        ],
    ),
];

pub fn register(s: &mut Suite) {
    s.group("trust::model");
    for (name, rigs, settings) in CONDITIONS {
        let test = s.test(name, |_| each_seed(run));
        test.on(rigs).once().tallied().wrapped_too();
        for (setting, value) in settings {
            test.env(*setting, *value);
        }
    }
    s.test("on_busy_devices", |_| {
        let _busy = Vec::from_iter(devices().into_iter().map(Busy::on));
        each_seed(run);
    })
    .on(&[Rig::Cuda, Rig::Hsa, Rig::Gpu])
    .once()
    .tallied();
    // With one thread, a seed makes the same calls each time.
    s.test("on_one_thread", |_| each_seed(|seed| run_here(seed, 1000)))
        .on(Rig::OURS)
        .once()
        .tallied()
        .wrapped_too();
    s.test("on_the_oldest_cuda_driver", |_| {
        assert_eq!(cuda_driver_version(), 11080);
        each_seed(run);
    })
    .env(
        "LD_LIBRARY_PATH",
        paths::built("stand-ins/cuda11").to_string_lossy(),
    )
    .on(&[Rig::Cuda])
    .once()
    .tallied();
}

/// One random program on all devices, on several threads.
fn run(seed: u64) {
    let shared = one_lane_each();
    on_threads(4, |thread| {
        act(seed.rotate_left(8) ^ thread as u64, 300, &shared);
    });
}

/// One on the caller's thread alone.
pub fn run_here(seed: u64, steps: usize) {
    act(seed, steps, &one_lane_each());
}

fn one_lane_each() -> Vec<Arc<Lane>> {
    devices().into_iter().map(Lane::on).map(Arc::new).collect()
}

fn act(seed: u64, steps: usize, shared: &[Arc<Lane>]) {
    let mut actor = Actor::new(seed, shared);
    (0..steps).for_each(|_| actor.step());
    count("operations held against the model", actor.finish());
}
