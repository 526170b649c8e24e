//! Starting and stopping the library.

use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU8};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    config, event, housekeeper, ledger, live_objects, memory, platform, program, queue, rpc_link,
    workers,
};
use crate::error::{Error, Result, bail, error};
use crate::{exit, os, profiler};

const STOPPED: u8 = 0;
const RUNNING: u8 = 1;
const CHANGING: u8 = 2;
/// Our threads and the drivers' state stayed behind in the parent, and any lock may be held.
const FORKED: u8 = 3;

static PHASE: AtomicU8 = AtomicU8::new(STOPPED);
/// Something has outlasted a stop that would not work in a child: a GPU's driver, or a thread.
static UNFORKABLE: AtomicBool = AtomicBool::new(false);
static USERS: Mutex<Users> = Mutex::new(Users {
    count: 0,
    finishing: false,
});
static FINISHED: Condvar = Condvar::new();

struct Users {
    count: usize,
    /// The last stop is waiting for the work in flight, with the lock released.
    finishing: bool,
}

fn in_callback() -> bool {
    queue::in_host_step() || rpc_link::in_host_call()
}

/// Waits out a stop in progress, unless that is waiting for the caller.
fn users() -> MutexGuard<'static, Users> {
    let mut users = USERS.lock();
    FINISHED.wait_while(&mut users, |users| users.finishing && !in_callback());
    users
}

pub fn is_running() -> bool {
    PHASE.load(Acquire) == RUNNING
}

/// Every call but `olInit` asks this first.
#[inline]
pub fn check_running() -> Result<()> {
    exit::note_call();
    if is_running() {
        Ok(())
    } else {
        Err(not_running())
    }
}

#[cold]
fn not_running() -> Error {
    match PHASE.load(Acquire) {
        FORKED => error!(
            Uninitialized,
            "this process was forked after liboffload was started, and cannot use it; \
             fork before the first olInit, or exec"
        ),
        _ => error!(
            Uninitialized,
            "liboffload is not initialized: call olInit first"
        ),
    }
}

extern "C" fn note_fork() {
    profiler::disown();
    if PHASE.load(Acquire) != STOPPED || UNFORKABLE.load(Acquire) {
        PHASE.store(FORKED, Release);
    }
}

/// Counted. A start that fails counts for nothing.
pub fn start() -> Result<()> {
    static WATCH_FORKS: Once = Once::new();
    if PHASE.load(Acquire) == FORKED {
        return Err(not_running());
    }
    let mut users = users();
    if users.count == 0 {
        WATCH_FORKS.call_once(|| os::on_fork_in_child(note_fork));
        PHASE.store(CHANGING, Release);
        workers::start();
        let started = profiler::configure(live_objects::take)
            .and_then(|()| config::read())
            .and_then(|()| platform::list_devices())
            .inspect(|()| profiler::start());
        PHASE.store(if started.is_ok() { RUNNING } else { STOPPED }, Release);
        started?;
    }
    users.count += 1;
    Ok(())
}

/// The last stop finishes the work in flight, and then releases everything.
pub fn stop() -> Result<()> {
    check_running()?;
    let mut users = users();
    if users.count == 0 {
        return Err(not_running());
    }
    if users.count == 1 && in_callback() {
        bail!(
            InvalidArgument,
            "the last olShutDown waits for host functions and host calls, so none of them can make it"
        );
    }
    // Host functions and host calls that are still to run may use the API, and `olInit` too.
    let mut finished = false;
    if users.count == 1 {
        finished = while_finishing(&mut users, || {
            queue::finish_destroyed();
            ledger::finish_all()
        });
    }
    if users.count > 1 {
        users.count -= 1;
        return Ok(());
    }
    profiler::count_live_objects();
    while_finishing(&mut users, program::destroy_all);

    users.count = 0;
    PHASE.store(CHANGING, Release);
    profiler::stop();
    housekeeper::stop();
    event::destroy_all();
    queue::destroy_all();
    memory::retire_all();
    ledger::let_go_of_queues();
    rpc_link::stop();
    platform::close_all();
    workers::stop(finished);
    if !finished || platform::any_has_driver() {
        UNFORKABLE.store(true, Release);
    }
    PHASE.store(STOPPED, Release);
    Ok(())
}

fn while_finishing<T>(users: &mut MutexGuard<'_, Users>, work: impl FnOnce() -> T) -> T {
    users.finishing = true;
    let result = MutexGuard::unlocked(users, work);
    users.finishing = false;
    FINISHED.notify_all();
    result
}
