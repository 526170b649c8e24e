//! Page faults, queue errors and failed copies are errors from the next wait.

use hsa_sys::*;
use unittests::prelude::*;

use super::HSA;
use super::controls::{next_copy_fails, next_kernel_fails_with, next_kernel_faults_at, pause};
use super::stand_in::client::{self, Client};
use crate::support::{Basic, load_empty_library, word};

const ADDRESS: u64 = 0x7654_3210_f000;

type Wait = fn(&Basic, Device, &Queue) -> Outcome;

/// Ways to wait for what a queue has, which the paused GPU has not started.
const WAITS: [(&str, Wait); 5] = [
    ("the_queues_sync", |_, _, queue| {
        pause(false);
        queue.try_sync()
    }),
    ("an_events_sync", |_, _, queue| {
        let event = queue.event();
        pause(false);
        event.try_sync()
    }),
    ("a_queue_that_waits", |basic, d, queue| {
        follow(basic, d, queue)
    }),
    ("a_queue_of_the_other_gpu_that_waits", |_, d, queue| {
        let other = d.others()[0];
        follow(&Basic::on(other), other, queue)
    }),
    ("a_copy_behind_it", |_, d, queue| {
        let (to, from) = (
            d.alloc(OL_ALLOC_TYPE_HOST, 8),
            d.alloc(OL_ALLOC_TYPE_DEVICE, 8),
        );
        copy(queue, *to, *from, 8);
        pause(false);
        queue.try_sync()
    }),
];

/// The kernel behind the failed work must never run.
fn follow(basic: &Basic, d: Device, failing: &Queue) -> Outcome {
    let (queue, out) = (d.queue(), d.alloc(OL_ALLOC_TYPE_HOST, 8));
    out.poke(0u64);
    queue.wait_for([&failing.event()]);
    basic.store(&queue, &out, 1);
    pause(false);
    let outcome = queue.try_sync();
    assert_eq!(out.peek::<u64>(), 0);
    outcome
}

pub fn register(s: &mut Suite) {
    s.group("amd::faults");
    for (name, wait) in WAITS {
        let mut case = |cause: &str,
                        plan: fn(&Basic, &Queue, &Place, &Place),
                        words: &'static str| {
            s.test(format!("{cause}_fails_{name}"), move |d| {
                let (basic, queue) = (Basic::on(d), d.queue());
                let blocks = [OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_HOST].map(|kind| word(d, kind));
                // Its constructors and copies could not run during the pause.
                let _loaded = Basic::on(d.others()[0]);
                pause(true);
                plan(&basic, &queue, &blocks[0], &blocks[1]);
                let error = wait(&basic, d, &queue).refused(OL_ERRC_BACKEND_FAILURE);
                error.mentions(words);
                queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
            })
            .on(HSA)
            .own_process();
        };
        let page_fault = |basic: &Basic, queue: &Queue, out: &Place, _: &Place| {
            next_kernel_faults_at(ADDRESS);
            basic.store(queue, out, 1);
        };
        case("a_page_fault", page_fault, "0x76543210f000");
        let queue_error = |basic: &Basic, queue: &Queue, out: &Place, _: &Place| {
            next_kernel_fails_with(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
            basic.store(queue, out, 1);
        };
        case("a_queue_error", queue_error, "ILLEGAL_INSTRUCTION");
        let failed_copy = |_: &Basic, queue: &Queue, to: &Place, from: &Place| {
            next_copy_fails();
            copy(queue, *to, *from, 8);
        };
        case("a_failed_copy", failed_copy, "copy");
    }

    s.test("a_kernels_own_bad_store_names_its_address", |d| {
        let (basic, queue) = (Basic::on(d), d.queue());
        basic.store(&queue, &d.place(0xbad0), 1);
        let error = queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        error.mentions("0xbad0");
    })
    .on(HSA)
    .own_process();
    s.test("a_queue_error_spares_the_other_gpu", |d| {
        let (basic, queue, out) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_DEVICE));
        next_kernel_fails_with(HSA_STATUS_ERROR_EXCEPTION);
        basic.store(&queue, &out, 1);
        queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        Basic::on(d.others()[0]).check();
    })
    .on(HSA)
    .own_process();
    s.test("a_fault_ends_the_wait_for_a_kernel_that_still_runs", |d| {
        let (basic, out) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
        let (running, failing) = (d.queue(), d.queue());
        let _never_released = basic.hold(&running, &out, 1);
        basic.store(&failing, &d.place(0xbad0), 1);
        let error = running.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        error.mentions("0xbad0");
    })
    .on(HSA)
    .own_process();
    s.test("traps_on_several_queues_at_once", |d| {
        let (program, queues) = (d.program("trap"), [(); 3].map(|()| d.queue()));
        pause(true);
        for queue in &queues {
            d.launch(queue, program.kernel("trap"), Grid::ONE, &[]);
        }
        pause(false);
        for queue in &queues {
            queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
        }
        // The runtime's thread takes the later reports meanwhile.
        (0..10).for_each(|_| crate::support::linger());
    })
    .on(HSA)
    .own_process();
    whose_fault(s);
}

/// The runtime tells all of its clients of a page fault, and aborts unless one takes it.
fn whose_fault(s: &mut Suite) {
    const HIP: &str = "libamdhip64.so.6";
    let mut foreign = |name: &str, prepare: fn()| {
        s.test(
            format!("another_clients_fault_{name}_is_left_to_it"),
            move |d| {
                Basic::on(d).check();
                prepare();
                let other = Client::new(None);
                client::wait(other.send(other.store(0xbad0 as _)));
            },
        )
        .on(HSA)
        .once()
        .check_ending(|ended| assert!(ended.stderr.contains("so ROCr aborts"), "{ended}"));
    };
    foreign("after_the_shutdown", || ok!(olShutDown()));
    foreign("beside_an_idle_device", || load_empty_library(HIP));
    s.test("our_own_fault_is_an_error_beside_another_client", |d| {
        load_empty_library(HIP);
        let (basic, queue) = (Basic::on(d), d.queue());
        basic.store(&queue, &d.place(0xbad0), 1);
        queue.try_sync().refused(OL_ERRC_BACKEND_FAILURE);
    })
    .on(HSA)
    .own_process();
}
