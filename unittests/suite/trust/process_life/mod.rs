//! Exits, unloading, restarts, forks, signals, neighbours and hidden devices.

mod forks;
mod restarts;
mod signals;

use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use unittests::prelude::*;

use super::campaign::{Tallied, each_seed};
use super::child::Child;
use super::model;
use crate::support::*;

pub fn register(s: &mut Suite) {
    s.group("trust::process");
    s.test("exits_with_work_in_flight", |d| exit_while_busy(d, false))
        .check_ending(assert_clean_exit)
        .on(Rig::OURS);
    s.test("exits_from_a_host_function", |d| exit_while_busy(d, true))
        .check_ending(assert_clean_exit)
        .on(Rig::OURS);
    for (name, test) in [
        ("work_goes_on_after_dlclose", after_dlclose as fn()),
        (
            "a_restart_waits_for_a_blocked_queue",
            restarts::while_blocked,
        ),
        ("a_forked_child_gets_errors", forks::while_busy),
        (
            "a_fork_after_the_shutdown_works_or_says_why",
            forks::after_shutdown,
        ),
        ("signals_end_no_wait_early", signals::during_waits),
        (
            "our_threads_take_no_signals",
            signals::blocked_on_our_threads,
        ),
        ("eight_share_the_devices", eight_processes),
    ] {
        s.unstarted(name, test).on(Rig::OURS).once().tallied();
    }
    // A stand-in otherwise keeps a note of every address that it has given out.
    s.unstarted("restarts_leave_nothing_behind", restarts::many)
        .env("STAND_IN_REUSE_ADDRESSES", "1")
        // Freed memory in a live thread's cache would count as in use.
        .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
        .on(Rig::OURS)
        .once()
        .tallied();
    visible_devices(s);
}

fn entries(folder: &str) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// What the kernel says of each thread that the library has started.
fn our_threads() -> Vec<String> {
    let tasks = entries("/proc/self/task").into_iter();
    let statuses = tasks.filter_map(|task| fs::read_to_string(task.join("status")).ok());
    let is_ours = |it: &String| it.starts_with("Name:\tol-") || it.starts_with("Name:\toffload-");
    statuses.filter(is_ours).collect()
}

fn assert_clean_exit(ended: &Ended) {
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(7), ""));
}

/// Leaves a running kernel, a blocked host function, and backlogs behind both.
fn make_busy(d: Device) -> (Hold, Gate, [Queue; 2], Block) {
    let (basic, state) = (Basic::on(d), word(d, OL_ALLOC_TYPE_HOST));
    let queues = [d.queue(), d.queue()];
    let (hold, gate) = (basic.hold(&queues[0], &state, 0), queues[1].gate());
    queues[1].wait_for([&queues[0].event()]);
    (0..200).for_each(|value| basic.mix(&queues[1], &state, value));
    gate.wait_until_entered();
    (hold, gate, queues, state)
}

fn exit_while_busy(d: Device, in_host_function: bool) {
    let (program, queue) = (d.program("model_rpc"), d.queue());
    let (blend, state) = (program.kernel("blend"), word(d, OL_ALLOC_TYPE_DEVICE));
    let _busy = make_busy(d);
    let arguments = args![state.ptr(), state.ptr(), 0u64, 1u32];
    (0..200).for_each(|_| d.launch(&queue, blend, Grid::ONE, arguments));
    if in_host_function {
        let last = d.queue();
        last.host_function(|| std::process::exit(7));
        last.sync();
    } else {
        std::process::exit(7);
    }
}

fn after_dlclose() {
    static OPEN: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn take_first(device: ol_device_handle_t, slot: *mut c_void) -> bool {
        // SAFETY: the slot is the local below.
        unsafe { slot.cast::<ol_device_handle_t>().write(device) };
        false
    }
    extern "C" fn wait_and_count(_: *mut c_void) {
        eventually(|| OPEN.load(SeqCst) > 0);
        OPEN.fetch_add(1, SeqCst);
    }
    let (mut device, mut queue): (ol_device_handle_t, _) = (null_mut(), null_mut());
    // SAFETY: these are the header's functions, with pointers to locals. The harness has not
    // loaded the library, so dropping `ol` closes the only reference to it.
    unsafe {
        let ol = Functions::new(paths::library()).unwrap();
        let results = [
            (ol.olInit)(),
            (ol.olIterateDevices)(Some(take_first), (&raw mut device).cast()),
            (ol.olCreateQueue)(device, &mut queue),
            (ol.olLaunchHostFunction)(queue, Some(wait_and_count), null_mut()),
            (ol.olLaunchHostFunction)(queue, Some(wait_and_count), null_mut()),
        ];
        assert_eq!(results, [null(); 5]);
    }
    OPEN.store(1, SeqCst);
    eventually(|| OPEN.load(SeqCst) == 3);
    Queue::from_raw(queue).sync();
    Basic::on(Device::from_raw(device)).check();
    ok!(olShutDown());
}

fn eight_processes() {
    each_seed(|seed| {
        let children = Vec::from_iter((0..8).map(|index| {
            Child::fork(|| {
                let d = start();
                model::run_here(seed.rotate_left(8) ^ index, 100);
                shut_down_leaving_nothing(d);
                String::new()
            })
        }));
        children.into_iter().for_each(|child| drop(child.finish()));
    });
}

/// The drivers read these settings, and the library must follow their numbering.
fn visible_devices(s: &mut Suite) {
    for (setting, rigs) in [
        ("CUDA_VISIBLE_DEVICES", &[Rig::Cuda]),
        ("ROCR_VISIBLE_DEVICES", &[Rig::Hsa]),
    ] {
        let identities = || {
            ok!(olInit());
            let identities = devices().into_iter().map(|d| d.text(OL_DEVICE_INFO_UID));
            Vec::from_iter(identities).join("\n")
        };
        s.unstarted(format!("{setting}_picks_and_orders_devices"), move || {
            let all = Child::fork(identities).finish();
            let all = Vec::from_iter(all.lines());
            assert_ne!(all[0], all[1]);
            for (value, picked) in [("1", &[all[1]][..]), ("1,0", &[all[1], all[0]]), ("", &[])] {
                let child = Child::fork(|| {
                    // SAFETY: this process has no other thread yet.
                    unsafe { std::env::set_var(setting, value) };
                    let listed = identities();
                    if !listed.is_empty() {
                        model::run_here(1, 100);
                    }
                    listed
                });
                assert_eq!(child.finish(), picked.join("\n"), "{setting}={value}");
            }
        })
        .on(rigs)
        .once();
    }
}
