//! Work runs in order, by itself, and waits for nothing but what it depends on.

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use unittests::prelude::*;

use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("order");
    s.test("every_kind_of_work_sees_the_one_before", every_kind_of_work);
    unattended(s);
    s.unstarted("the_last_shutdown_runs_all_queued_work", || {
        let d = start();
        let (basic, queue, state) = (Basic::on(d), d.queue(), word(d, OL_ALLOC_TYPE_HOST));
        let (report, states) = std::sync::mpsc::channel();
        queue.host_function(|| std::thread::sleep(std::time::Duration::from_millis(700)));
        (1..=100).for_each(|value| basic.mix(&queue, &state, value));
        let state = state.leak();
        queue.host_function(move || report.send(state.peek::<u64>()).unwrap());
        std::mem::forget((basic, queue));
        ok!(olShutDown());
        assert_eq!(states.try_recv(), Ok(mixed(1..=100)));
    })
    .on(Rig::OURS)
    .once();
    events(s);
    host_functions(s);
}

fn every_kind_of_work(d: Device) {
    let (basic, queue) = (Basic::on(d), d.queue());
    let [state, spare] = [OL_ALLOC_TYPE_DEVICE; 2].map(|kind| word(d, kind));
    let pinned = d.zeroed(OL_ALLOC_TYPE_HOST, 8 * 20);
    for round in 0..20 {
        let shared = pinned.at(8 * round as usize);
        fill(&queue, *state, &[round], 8);
        basic.mix(&queue, &state, 1);
        copy(&queue, shared, *state, 8);
        queue.host_function(move || shared.poke(mix(shared.peek(), 2)));
        copy(&queue, *spare, shared, 8);
        basic.mix(&queue, &spare, 3);
        copy(&queue, *state, *spare, 8);
        basic.copy_word(&queue, &shared, &state);
    }
    queue.sync();
    let expected = (0..20).map(|round| mixed([u64::from_ne_bytes([round; 8]), 1, 2, 3]));
    assert_eq!(pinned.read::<u64>(20), Vec::from_iter(expected));
}

/// Each of these queues work that ends by writing 1 to `flag`, and then only watches the flag.
fn unattended(s: &mut Suite) {
    type Work = fn(&Basic, &Queue, &Place, &Place);
    let works: [(&str, Work); 5] = [
        ("a_launch", |basic, queue, flag, _| {
            basic.store(queue, flag, 1)
        }),
        ("a_copy", |basic, queue, flag, scratch| {
            basic.store(queue, scratch, 1);
            copy(queue, *flag, *scratch, 8);
        }),
        ("a_fill", |_, queue, flag, _| {
            fill(queue, *flag, &1u64.to_ne_bytes(), 8)
        }),
        ("host_functions", |basic, queue, &flag, scratch| {
            queue.host_function(linger);
            basic.store(queue, scratch, 1);
            queue.host_function(move || flag.poke(1u64));
        }),
        ("hundreds_of_launches", |basic, queue, flag, scratch| {
            (0..301).for_each(|value| basic.store(queue, scratch, value));
            basic.store(queue, flag, 1);
        }),
    ];
    for (name, work) in works {
        s.test(format!("{name}_with_no_further_call"), move |d| {
            let (basic, queue) = (Basic::on(d), d.queue());
            let (flag, scratch) = (word(d, OL_ALLOC_TYPE_HOST), word(d, OL_ALLOC_TYPE_DEVICE));
            work(&basic, &queue, &flag, &scratch);
            eventually(|| flag.peek::<u64>() == 1);
            queue.sync();
        });
    }
}

fn events(s: &mut Suite) {
    for launches in [1, 200] {
        s.test(
            format!("an_event_after_{launches}_launches_ignores_later_work"),
            move |d| {
                let (basic, queue, waiter) = (Basic::on(d), d.queue(), d.queue());
                let [state, late, seen] = [OL_ALLOC_TYPE_HOST; 3].map(|kind| word(d, kind));
                (1..=launches).for_each(|value| basic.mix(&queue, &state, value));
                let event = queue.event();
                let hold = basic.hold(&queue, &late, 1);
                let gate = queue.gate();
                waiter.wait_for([&event]);
                copy(&waiter, *seen, d.place(state.address), 8);
                event.sync();
                waiter.sync();
                assert_eq!(seen.peek::<u64>(), mixed(1..=launches));
                hold.release();
                gate.open();
                queue.sync();
            },
        );
    }
    s.test("an_event_between_host_functions_ignores_the_second", |d| {
        let queue = d.queue();
        let (first, event, second) = (queue.gate(), queue.event(), queue.gate());
        assert!(!event.is_complete());
        first.open();
        event.sync();
        second.open();
        queue.sync();
    });
    s.test("a_wait_holds_back_only_later_work", |d| {
        let (basic, blocked, waiter) = (Basic::on(d), d.queue(), d.queue());
        let [before, after] = [OL_ALLOC_TYPE_HOST; 2].map(|kind| word(d, kind));
        let gate = blocked.gate();
        basic.store(&waiter, &before, 1);
        waiter.wait_for([&blocked.event()]);
        basic.store(&waiter, &after, 1);
        eventually(|| before.peek::<u64>() == 1);
        linger();
        assert_eq!(after.peek::<u64>(), 0);
        gate.open();
        waiter.sync();
        assert_eq!(after.peek::<u64>(), 1);
    });
}

/// The stack size in the thread attributes that `get` makes.
fn stack_size(get: impl FnOnce(*mut libc::pthread_attr_t) -> i32) -> usize {
    let (mut attributes, mut size) = (MaybeUninit::uninit(), 0);
    assert_eq!(get(attributes.as_mut_ptr()), 0);
    // SAFETY: `get` initialised the attributes.
    unsafe {
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    size
}

/// Whether this thread has the signal blocked, after blocking it if asked to.
fn is_blocked(signal: i32, block_first: bool) -> bool {
    // SAFETY: the set is valid when zeroed, and each call gets a pointer to it or none.
    unsafe {
        let mut set = std::mem::zeroed();
        if block_first {
            libc::sigaddset(&mut set, signal);
            libc::pthread_sigmask(libc::SIG_BLOCK, &set, null_mut());
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut set);
        libc::sigismember(&set, signal) == 1
    }
}

fn host_functions(s: &mut Suite) {
    // More than there are cores, or hardware queues for streams to share.
    s.test("forty_blocked_host_functions_stall_no_other_queue", |d| {
        let (basic, out) = (Basic::on(d), word(d, OL_ALLOC_TYPE_DEVICE));
        let queues = Vec::from_iter((0..40).map(|_| d.queue()));
        let gates = Vec::from_iter(queues.iter().map(Queue::gate));
        gates.iter().for_each(Gate::wait_until_entered);
        let waiter = d.queue();
        waiter.wait_for([&queues[0].event()]);
        basic.store(&waiter, &out, 1);
        basic.check();
        // The last to block is the first to go on.
        for (queue, gate) in queues.iter().zip(&gates).rev() {
            gate.open();
            queue.sync();
        }
        waiter.sync();
        assert_eq!(read_word(&out), 1);
    });
    s.test("pending_host_functions_take_no_thread", |d| {
        let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
        let (basic, out, first) = (Basic::on(d), word(d, OL_ALLOC_TYPE_HOST), d.queue());
        let queues = Vec::from_iter((0..300).map(|_| d.queue()));
        let (hold, event) = (basic.hold(&first, &out, 1), first.event());
        // The stand-ins start a thread for each stream.
        queues.iter().for_each(|queue| queue.wait_for([&event]));
        let (before, ran) = (threads(), Arc::new(AtomicUsize::new(0)));
        for (queue, ran) in queues.iter().zip(std::iter::repeat(ran.clone())) {
            queue.host_function(move || _ = ran.fetch_add(1, SeqCst));
        }
        linger();
        let (during, early) = (threads(), ran.load(SeqCst));
        hold.release();
        queues.iter().for_each(Queue::sync);
        assert_eq!((early, ran.load(SeqCst)), (0, 300));
        assert!(during < before + 40, "{before} threads became {during}");
    })
    .own_process()
    .on(Rig::OURS)
    .once();
    s.test("a_host_function_has_its_submitters_signal_mask", |d| {
        let queue = d.queue();
        for blocks in [false, true, false] {
            let (report, masks) = std::sync::mpsc::channel();
            on_threads(1, |_| {
                let own = is_blocked(libc::SIGUSR2, blocks);
                let report = report.clone();
                queue.host_function(move || {
                    let seen = [libc::SIGUSR2, libc::SIGTERM].map(|it| is_blocked(it, false));
                    report.send((own, seen)).unwrap();
                });
            });
            assert_eq!(masks.recv().unwrap(), (blocks, [blocks, false]));
        }
    })
    .on(Rig::OURS)
    .once();
    s.test("a_sync_does_not_run_into_a_later_host_function", |d| {
        let queue = d.queue();
        for _ in 0..50 {
            queue.host_function(|| ());
            let (event, gate) = (queue.event(), queue.gate());
            event.sync();
            gate.open();
        }
        queue.sync();
    });
    s.test("a_host_function_has_a_stack_of_the_default_size", |d| {
        // SAFETY: `stack_size` passes room for the attributes.
        let default = stack_size(|it| unsafe { libc::pthread_attr_init(it) });
        let (queue, (report, sizes)) = (d.queue(), std::sync::mpsc::channel());
        // The waiting thread's own stack must not be borrowed.
        let small = std::thread::Builder::new().stack_size(256 * KIB);
        let waiter = small.spawn(move || {
            for report in std::iter::repeat_n(report, 20) {
                queue.host_function(move || {
                    // SAFETY: as above.
                    let own = |it| unsafe { libc::pthread_getattr_np(libc::pthread_self(), it) };
                    report.send(stack_size(own)).unwrap();
                });
                queue.sync();
            }
        });
        waiter.unwrap().join().unwrap();
        let smallest = sizes.try_iter().min().unwrap();
        assert!(smallest >= default, "{smallest} bytes, not {default}");
    });
}
