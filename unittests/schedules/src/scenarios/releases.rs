//! Driver calls that wait for every kernel. The mock asserts that they overlap none that matters.

use std::schedule::choose;

use super::tools::{Count, Lane, Loaded, idle_until, restless_clock, together};
use crate::mock::{Kind, RPC_IMAGE};
use crate::runtime::RUNTIME;

super::scenarios![
    an_idle_time_release_never_overlaps_a_launch,
    a_load_never_overlaps_an_rpc_kernel,
];

/// With the device sometimes idle in between.
fn two_bursts(lane: Lane) {
    let count = Count::new();
    let end = lane.some_steps(count, 0);
    if choose(2) == 0 {
        lane.sync();
    }
    count.wait_for(lane.some_steps(count, end));
}

fn an_idle_time_release_never_overlaps_a_launch() {
    let kept = Loaded::on(Kind::LikeCuda);
    let doomed = [(); 2].map(|()| Loaded::on(Kind::LikeCuda).program);
    together(&[
        &|| two_bursts(kept.lane()),
        &|| RUNTIME.programs.destroy(doomed[0]).unwrap(),
        &|| RUNTIME.programs.destroy(doomed[1]).unwrap(),
        &restless_clock,
    ]);
    idle_until(|| Kind::LikeCuda.driver().modules == 1);
}

fn a_load_never_overlaps_an_rpc_kernel() {
    let loaded = Loaded::image(Kind::LikeCuda, RPC_IMAGE);
    let lanes = [loaded.lane(), loaded.lane()];
    together(&[
        &|| two_bursts(lanes[0]),
        &|| two_bursts(lanes[choose(2)]),
        &|| _ = Loaded::on(Kind::LikeCuda),
        &|| _ = Loaded::image(Kind::LikeCuda, RPC_IMAGE),
    ]);
}
