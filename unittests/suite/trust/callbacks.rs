//! The API from host functions: it works, or fails clearly where it could only deadlock.

use std::sync::{Arc, Barrier, mpsc};

use unittests::prelude::*;

use super::campaign::{Tallied, each_seed};
use super::model;
use crate::support::*;

/// Queues a host function, and gives a way to wait for its result.
fn inside<T: Send + 'static>(
    queue: &Arc<Queue>,
    body: impl FnOnce(&Queue) -> T + Send + 'static,
) -> impl FnOnce() -> T {
    let (sender, receiver) = mpsc::channel();
    let own = queue.clone();
    queue.host_function(move || {
        let result = body(&own);
        drop(own);
        sender.send(result).unwrap();
    });
    move || receiver.recv().unwrap()
}

#[track_caller]
fn assert_deadlock_refused(outcome: Outcome) {
    outcome
        .refused(OL_ERRC_INVALID_QUEUE)
        .mentions("host function");
}

pub fn register(s: &mut Suite) {
    s.group("trust::host_functions");
    s.test("run_whole_random_programs", |d| {
        let queue = Arc::new(d.queue());
        each_seed(|seed| inside(&queue, move |_| model::run_here(seed, 300))());
    })
    .on(Rig::OURS)
    .once()
    .tallied();
    for (name, test) in [
        ("add_to_their_own_queue", add_to_own_queue as fn(Device)),
        (
            "cannot_copy_pageable_memory_on_their_own_queue",
            copy_on_own_queue,
        ),
        ("destroy_their_own_queue", destroy_own_queue),
        ("wait_for_what_came_before_them", wait_for_earlier_work),
        ("cannot_wait_for_what_is_behind_them", wait_for_later_work),
        ("cannot_both_wait_for_each_other", wait_for_each_other),
    ] {
        s.test(name, test).on(Rig::OURS);
    }
    s.unstarted("cannot_make_the_last_shutdown", || {
        let queue = Arc::new(start().queue());
        let outcome = inside(&queue, |_| call!(olShutDown()))();
        outcome
            .refused(OL_ERRC_INVALID_ARGUMENT)
            .mentions("host function");
        queue.sync();
    })
    .on(Rig::OURS)
    .once();
    s.unstarted("start_the_library_while_it_waits_to_stop", || {
        let (d, ran) = (start(), Latch::default());
        let raised = ran.clone();
        let gate = d.queue().gate_then(move || {
            ok!(olInit());
            Basic::on(d).check();
            // It is the last one if the other thread has seen ours by now.
            raised.raise();
            drop(call!(olShutDown()));
        });
        during_a_wait(|| gate.open(), || ok!(olShutDown()));
        ran.wait();
    })
    .on(Rig::OURS)
    .once();
}

fn add_to_own_queue(d: Device) {
    let (basic, state) = (Arc::new(Basic::on(d)), word(d, OL_ALLOC_TYPE_DEVICE));
    let (queue, copied) = (Arc::new(d.queue()), word(d, OL_ALLOC_TYPE_HOST));
    let (kernels, from, to) = (basic.clone(), *state, *copied);
    inside(&queue, move |queue| {
        (0..100).for_each(|value| kernels.mix(queue, &from, value));
        copy(queue, to, from, 8);
    })();
    queue.sync();
    assert_eq!(to.peek::<u64>(), mixed(0..100));
}

/// Such a copy is done on return, and its turn comes after the caller's.
fn copy_on_own_queue(d: Device) {
    let (queue, block) = (Arc::new(d.queue()), word(d, OL_ALLOC_TYPE_DEVICE));
    let (pages, on_device) = (Pages::new(2), *block);
    let _range = d.register(pages.at(PAGE), 8);
    for own in [*pages, pages.at(PAGE)] {
        own.poke(5u64);
        inside(&queue, move |queue| {
            assert_deadlock_refused(try_copy(queue, own, on_device, 8));
            assert_deadlock_refused(try_copy(queue, on_device, own, 8));
            assert_deadlock_refused(try_fill(queue, own, &[1], 8));
        })();
        queue.sync();
        assert_eq!((own.peek::<u64>(), read_word(&block)), (5, 0));
    }
}

fn destroy_own_queue(d: Device) {
    let (basic, out) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
    let queue = borrowed_queue(d.queue().into_raw());
    let handle = queue.raw() as usize;
    let gate = queue.gate_then(move || ok!(olDestroyQueue(handle as _)));
    basic.store(&*queue, &out, 5);
    let end = queue.event();
    gate.open();
    end.sync();
    assert_eq!(read_word(&out), 5);
    queue.try_sync().refused(OL_ERRC_INVALID_QUEUE);
}

/// The follower has waited for this very queue, and may not have woken yet.
fn wait_for_earlier_work(d: Device) {
    let (basic, out) = (Basic::on(d), word(d, OL_ALLOC_TYPE_HOST));
    let (queue, follower) = (Arc::new(d.queue()), Arc::new(d.queue()));
    for value in 1..=10 {
        let gate = queue.gate();
        let before = queue.event();
        follower.wait_for([&before]);
        basic.store(&*follower, &out, value);
        let (follower, out) = (follower.clone(), *out);
        let seen = inside(&queue, move |_| {
            let waited = follower.try_sync().and(before.try_sync());
            waited.map(|()| out.peek::<u64>())
        });
        linger();
        gate.open();
        assert_eq!(seen(), Ok(value));
    }
}

fn wait_for_later_work(d: Device) {
    let queue = Arc::new(d.queue());
    inside(&queue, move |queue| {
        assert_deadlock_refused(queue.try_sync());
        let (event, second, third) = (queue.event(), d.queue(), d.queue());
        assert_deadlock_refused(event.try_sync());
        second.wait_for([&event]);
        third.wait_for([&second.event()]);
        assert_deadlock_refused(third.try_sync());
    })();
    queue.sync();
}

fn wait_for_each_other(d: Device) {
    let queues = [(); 3].map(|()| Arc::new(d.queue()));
    let together = Arc::new(Barrier::new(queues.len()));
    let outcomes = Vec::from_iter(queues.iter().enumerate().map(|(index, queue)| {
        let (next, together) = (queues[(index + 1) % 3].clone(), together.clone());
        inside(queue, move |_| {
            together.wait();
            next.try_sync()
        })
    }));
    let outcomes = Vec::from_iter(outcomes.into_iter().map(|outcome| outcome()));
    assert_deadlock_refused(outcomes.into_iter().collect());
}
