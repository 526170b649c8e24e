//! The tracker's log, the housekeeper, and the staging buffers behind copies.

use std::collections::BTreeSet;
use std::schedule::choose;

use parking_lot::Mutex;

use super::tools::{Count, Lane, Loaded, any_kind, idle_until, restless_clock, together};
use crate::backend::owned::Buffer;
use crate::backend::{Home, Place};
use crate::extent::Extent;
use crate::host_bytes::HostBytes;
use crate::mock::{RPC_IMAGE, for_good};
use crate::runtime::{Operand, RUNTIME};
use crate::shape::Shape;
use crate::types::AllocType;

super::scenarios![
    a_freed_block_outlasts_earlier_work,
    another_threads_free_hides_no_submission,
    staged_copies_carry_what_host_functions_wrote,
    time_alone_gives_everything_back,
    what_fits_is_allocated_on_a_full_device,
];

fn allocate(lane: Lane) -> usize {
    RUNTIME
        .memory
        .allocate(lane.loaded.device, AllocType::Device, 256)
        .unwrap()
}

fn a_freed_block_outlasts_earlier_work() {
    static IN_USE: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    let (first, ended) = (Lane::anywhere(), Count::new());
    let second = if choose(2) == 0 {
        first
    } else {
        first.loaded.lane()
    };
    let user = |lane: Lane| {
        for round in 0..3 {
            let block = allocate(lane);
            assert!(
                IN_USE.lock().insert(block),
                "a block is reused under its work"
            );
            // Work that is held up leaves the most time for a mistake to show.
            let users_first = usize::from(round > 0) * choose(3);
            lane.step(move || {
                ended.wait_for(users_first);
                IN_USE.lock().remove(&block);
            });
            RUNTIME.memory.free(block).unwrap();
        }
        let block = allocate(lane);
        assert!(
            IN_USE.lock().insert(block),
            "a block is reused under its work"
        );
        ended.raise();
    };
    together(&[&|| user(first), &|| user(second), &restless_clock]);
}

/// Each free takes the queue off the log's list, while a submission is looking at that.
fn another_threads_free_hides_no_submission() {
    let lane = Lane::anywhere();
    for _ in 0..4 {
        let other = RUNTIME
            .memory
            .allocate(lane.loaded.device, AllocType::Host, 256)
            .unwrap();
        let (block, released) = (allocate(lane), Count::new());
        lane.kernel(|| ());
        lane.sync();
        together(&[&|| lane.kernel(|| released.wait_for(1)), &|| {
            RUNTIME.memory.free(other).unwrap()
        }]);
        RUNTIME.memory.free(block).unwrap();
        assert_ne!(allocate(lane), block, "a block is reused under its work");
        released.raise();
    }
}

fn staged_copies_carry_what_host_functions_wrote() {
    let lane = Lane::anywhere();
    let device = lane.loaded.device;
    let user = |value: u8| {
        // SAFETY: these bytes are never freed.
        let [source, result] = [1; 2].map(|size| unsafe { HostBytes::new(for_good(size)) });
        let (extent, home) = (Extent::new(allocate(lane), 1), Home::Device(0));
        // SAFETY: the block stays until the library stops.
        let block = unsafe { Buffer::of_application(Place { extent, home }, device.behaviour()) };
        let block = || Operand::Device(device, block.clone());
        let copy =
            |to, from| (RUNTIME.transfers).copy(Some(lane.slot()), to, from, &Shape::linear(1));
        lane.host(move || source.fill(&[value]));
        copy(block(), Operand::Host(source)).unwrap();
        source.fill(&[0]);
        copy(Operand::Host(result), block()).unwrap();
        let mut bytes = Vec::new();
        result.append_to(&mut bytes);
        assert_eq!(bytes, [value]);
    };
    together(&[&|| user(1), &|| user(2), &restless_clock]);
}

fn time_alone_gives_everything_back() {
    let kind = any_kind();
    let user = || {
        let lane = Loaded::on(kind).lane();
        let block = allocate(lane);
        lane.step(|| ());
        RUNTIME.queues.destroy(lane.queue).unwrap();
        RUNTIME.programs.destroy(lane.loaded.program).unwrap();
        RUNTIME.memory.free(block).unwrap();
    };
    together(&[&user, &user, &restless_clock]);
    idle_until(|| {
        let driver = kind.driver();
        driver.allocations + driver.modules == 0
    });
}

fn what_fits_is_allocated_on_a_full_device() {
    let kind = any_kind();
    let lanes = [
        Loaded::on(kind).lane(),
        Loaded::image(kind, RPC_IMAGE).lane(),
    ];
    let so_far = kind.driver().allocations;
    kind.driver().capacity = Some(so_far + lanes.len());
    let user = |lane: Lane| {
        // No block fits in the place of the one before.
        for size in [1 << 20, 4 << 20] {
            let block = RUNTIME
                .memory
                .allocate(lane.loaded.device, AllocType::Device, size)
                .unwrap();
            lane.step(|| ());
            RUNTIME.memory.free(block).unwrap();
        }
    };
    together(&[&|| user(lanes[0]), &|| user(lanes[1])]);
}
