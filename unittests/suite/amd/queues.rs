//! How the library's queues and event waits map onto HSA queues and packets.

use std::collections::BTreeSet;

use hsa_sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES;
use unittests::prelude::*;

use super::HSA;
use super::controls::{Packet, pause, record, watch_headers};
use crate::support::{Basic, linger, mixed, read_word, word};

/// More launches than an HSA queue has slots or kernargs for.
const OVERFILL: u64 = 10_000;

const LIMIT: &str = "LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES";

pub fn register(s: &mut Suite) {
    s.group("amd::queues");
    for count in [1, 5, 6, 23] {
        let name = format!("a_wait_for_{count}_events_takes_packets_of_five");
        s.test(name, move |d| wait_for_many(d, count))
            .on(HSA)
            .env(LIMIT, "24");
    }
    s.test("a_burst_of_busy_queues_takes_four_hsa_queues", |d| {
        assert_eq!(hsa_queues_for(d, 40), 4);
        assert_eq!(driver::HSA.live("queue"), 4);
    })
    .on(HSA)
    .own_process();
    s.test("running_kernels_hold_up_no_queue_that_shares_theirs", |d| {
        let (basic, state) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
        let (flag, out) = (word(d, OL_ALLOC_TYPE_HOST), word(d, OL_ALLOC_TYPE_DEVICE));
        let (waiting, last) = ([(); 6].map(|()| d.queue()), d.queue());
        let store_when = basic.program.kernel("store_when");
        for queue in &waiting {
            d.launch(
                queue,
                store_when,
                Grid::ONE,
                args![flag.ptr(), out.ptr(), 7u64],
            );
        }
        std::thread::scope(|scope| {
            // Nor does a thread that sleeps on one of them.
            for queue in &waiting {
                scope.spawn(|| queue.sync());
            }
            linger();
            // These go round the ring of arguments, past those of a waiting kernel.
            (1..=OVERFILL).for_each(|value| basic.mix(&last, &state, value));
            basic.store(&last, &flag, 1);
        });
        assert_eq!(
            (read_word(&out), read_word(&state)),
            (7, mixed(1..=OVERFILL))
        );
    })
    .on(HSA)
    .once()
    .own_process();
    s.test("kernels_between_copies_stay_in_one_hsa_queue", |d| {
        let (basic, queue) = (Basic::on(d), d.queue());
        let [state, spare] = [(); 2].map(|()| word(d, OL_ALLOC_TYPE_DEVICE));
        pause(true);
        for value in 1..=10 {
            basic.mix(&queue, &state, value);
            (0..2).for_each(|_| copy(&queue, *spare, *state, 8));
        }
        pause(false);
        queue.sync();
        assert_eq!(
            (read_word(&spare), driver::HSA.live("queue")),
            (mixed(1..=10), 1)
        );
    })
    .on(HSA)
    .own_process();
    s.test("each_packet_in_flight_has_a_signal_of_its_own", |d| {
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        pause(true);
        let packets = record(|| (1..=100).for_each(|value| basic.mix(&queue, &state, value)));
        pause(false);
        queue.sync();
        let signals = BTreeSet::from_iter(packets.iter().map(Packet::completion_signal));
        assert_eq!(signals.len(), 100);
    })
    .on(HSA)
    .own_process();
    s.test("busy_queues_below_the_limit_share_nothing", |d| {
        assert_eq!(hsa_queues_for(d, 12), 12);
    })
    .on(HSA)
    .env(LIMIT, "12");
    s.test("busy_queues_past_the_limit_share", |d| {
        assert_eq!(hsa_queues_for(d, 12), 3);
    })
    .on(HSA)
    .env("STAND_IN_HSA_QUEUES", "3");
    s.test("busy_queues_share_when_the_runtime_has_no_more", |d| {
        assert_eq!(hsa_queues_for(d, 2), 2);
        let code = HSA_STATUS_ERROR_OUT_OF_RESOURCES as i32;
        driver::HSA.fail("hsa_queue_create", 0, code);
        assert_eq!(hsa_queues_for(d, 12), 2);
    })
    .on(HSA)
    .own_process();
    s.test("each_header_is_written_last", |d| {
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        let spare = word(d, OL_ALLOC_TYPE_DEVICE);
        watch_headers();
        pause(true);
        let packets = record(|| {
            basic.mix(&queue, &state, 1);
            copy(&queue, *spare, *state, 8);
            basic.mix(&queue, &state, 2);
        });
        pause(false);
        queue.sync();
        assert!(packets.iter().any(|packet| packet.dependencies().is_some()));
        assert_eq!(read_word(&state), mixed([1, 2]));
    })
    .on(HSA)
    .own_process();
    s.test("launches_wait_for_room_for_kernargs", |d| {
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        overfill(|value| basic.mix(&queue, &state, value));
        queue.sync();
        assert_eq!(read_word(&state), mixed(1..=OVERFILL));
    })
    .on(HSA)
    .own_process();
    s.test("launches_wait_for_a_free_slot", |d| {
        let (program, queue) = (d.program("basic"), d.queue());
        // It has no kernargs, so the slots run out first.
        let nothing = program.kernel("nothing");
        let packets = record(|| {
            overfill(|_| d.launch(&queue, nothing, Grid::ONE, &[]));
            queue.sync();
        });
        assert_eq!(
            packets.iter().filter_map(Packet::dispatch).count() as u64,
            OVERFILL
        );
    })
    .on(HSA)
    .own_process();
    s.test("idle_queues_hold_no_hsa_queue", |d| {
        let (basic, out) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
        let queues = Vec::from_iter((0..200).map(|_| d.queue()));
        for queue in &queues {
            basic.mix(queue, &out, 1);
            queue.sync();
        }
        assert_eq!(read_word(&out), mixed([1; 200]));
        assert_eq!(driver::HSA.live("queue"), 1);
    })
    .on(HSA)
    .own_process();
    s.test("waits_between_queues_that_share_one_never_deadlock", |d| {
        let (basic, state) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
        let (queues, spare) = ([(); 5].map(|()| d.queue()), word(d, OL_ALLOC_TYPE_DEVICE));
        let (mut dice, mut last) = (fastrand::Rng::with_seed(9), &queues[0]);
        for value in 1..=300 {
            let queue = &queues[dice.usize(..queues.len())];
            queue.wait_for([&last.event()]);
            match dice.u8(..4) {
                0 => queue.host_function(std::thread::yield_now),
                1 => copy(queue, *spare, *state, 8),
                _ => {}
            }
            basic.mix(queue, &state, value);
            last = queue;
        }
        last.sync();
        assert_eq!(read_word(&state), mixed(1..=300));
    })
    .on(HSA)
    .env("STAND_IN_HSA_QUEUES", "1");
}

/// Keeps the GPU paused for as long as launches still reach it.
fn overfill(launch: impl FnMut(u64)) {
    let sent = || driver::HSA.calls("hsa_queue_add_write_index*");
    let start = sent();
    pause(true);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| {
                let before = sent();
                (0..10).for_each(|_| linger());
                before > start && sent() == before
            });
            pause(false);
        });
        (1..=OVERFILL).for_each(launch);
    });
}

/// How many HSA queues get the kernels of `count` queues that are all busy at once.
fn hsa_queues_for(d: Device, count: usize) -> usize {
    let basic = Basic::on(d);
    let lanes = Vec::from_iter((0..count).map(|_| (d.queue(), word(d, OL_ALLOC_TYPE_DEVICE))));
    pause(true);
    let packets = record(|| {
        for value in 1..=3 {
            (lanes.iter()).for_each(|(queue, state)| basic.mix(queue, state, value));
        }
    });
    pause(false);
    for (queue, state) in &lanes {
        queue.sync();
        assert_eq!(read_word(state), mixed(1..=3));
    }
    assert_eq!(
        packets.iter().filter_map(Packet::dispatch).count(),
        3 * count
    );
    BTreeSet::from_iter(packets.iter().map(|packet| packet.queue)).len()
}

fn wait_for_many(d: Device, count: usize) {
    let (basic, joined) = (Basic::on(d), d.queue());
    let sources = Vec::from_iter((0..count).map(|_| d.queue()));
    let words = [OL_ALLOC_TYPE_DEVICE; 2].map(|kind| d.zeroed(kind, 8 * count));
    let [made, taken] = &words;
    pause(true);
    let packets = record(|| {
        for (index, source) in sources.iter().enumerate() {
            basic.store(source, &made.at(8 * index), 7);
        }
        joined.wait_for(&Vec::from_iter(sources.iter().map(Queue::event)));
        for offset in (0..8 * count).step_by(8) {
            basic.copy_word(&joined, &taken.at(offset), &made.at(offset));
        }
    });
    pause(false);
    joined.sync();
    assert_eq!(taken.read::<u64>(count), vec![7; count]);

    let joining = packets.last().unwrap().queue;
    let (join, forks): (Vec<_>, Vec<_>) = packets.into_iter().partition(|it| it.queue == joining);
    let barriers = Vec::from_iter(join.iter().map_while(Packet::dependencies));
    assert_eq!(barriers.len(), count.div_ceil(5));
    assert_eq!(join.len(), barriers.len() + count);
    let fired = BTreeSet::from_iter(forks.iter().map(Packet::completion_signal));
    assert_eq!(fired.len(), count);
    assert_eq!(BTreeSet::from_iter(barriers.concat()), fired);
}
