//! Counting the library's users, and knowing whether it runs.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU8};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::tracker::in_callback;
use crate::error::{Error, Result, bail, error};

const STOPPED: u8 = 0;
const RUNNING: u8 = 1;
const CHANGING: u8 = 2;
/// Our threads and the drivers' state stayed behind in the parent, and any lock may be held.
const FORKED: u8 = 3;

pub struct Lifecycle {
    phase: AtomicU8,
    /// A GPU's driver has been started. It stays so, and would not work in a child.
    has_driver: AtomicBool,
    users: Mutex<Users>,
    finished: Condvar,
}

struct Users {
    count: usize,
    /// The last stop is waiting for the work in flight, with the lock released.
    finishing: bool,
}

impl Lifecycle {
    pub const fn new() -> Self {
        Self {
            phase: AtomicU8::new(STOPPED),
            has_driver: AtomicBool::new(false),
            users: Mutex::new(Users {
                count: 0,
                finishing: false,
            }),
            finished: Condvar::new(),
        }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.phase.load(Acquire) == RUNNING
    }

    #[cold]
    pub fn not_running(&self) -> Error {
        match self.phase.load(Acquire) {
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

    pub fn note_driver(&self) {
        self.has_driver.store(true, Release);
    }

    /// In the child of a `fork`.
    pub fn note_fork(&self) {
        if self.phase.load(Acquire) != STOPPED || self.has_driver.load(Acquire) {
            self.phase.store(FORKED, Release);
        }
    }

    /// The first user calls `start`. If that fails, the user counts for nothing.
    pub fn add_user(&self, start: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.phase.load(Acquire) == FORKED {
            return Err(self.not_running());
        }
        let mut users = self.users();
        if users.count == 0 {
            self.phase.store(CHANGING, Release);
            let started = start();
            let phase = if started.is_ok() { RUNNING } else { STOPPED };
            self.phase.store(phase, Release);
            started?;
        }
        users.count += 1;
        Ok(())
    }

    /// The last user calls `finish` and then `wind_down`, while host functions and host calls can
    /// still use the API. One of those may add a user. Otherwise it goes on to `stop`.
    pub fn remove_user(
        &self,
        finish: impl FnOnce(),
        wind_down: impl FnOnce(),
        stop: impl FnOnce(),
    ) -> Result<()> {
        let mut users = self.users();
        match users.count {
            0 => return Err(self.not_running()),
            1 if in_callback() => bail!(
                InvalidArgument,
                "the last olShutDown waits for host functions and host calls, so none of them can make it"
            ),
            1 => self.while_finishing(&mut users, finish),
            _ => {}
        }
        if users.count == 1 {
            self.while_finishing(&mut users, wind_down);
        }
        users.count -= 1;
        if users.count > 0 {
            return Ok(());
        }
        self.phase.store(CHANGING, Release);
        stop();
        self.phase.store(STOPPED, Release);
        Ok(())
    }

    /// Waits out a stop in progress, unless that is waiting for the caller.
    fn users(&self) -> MutexGuard<'_, Users> {
        let mut users = self.users.lock();
        (self.finished).wait_while(&mut users, |users| users.finishing && !in_callback());
        users
    }

    fn while_finishing(&self, users: &mut MutexGuard<'_, Users>, work: impl FnOnce()) {
        users.finishing = true;
        MutexGuard::unlocked(users, work);
        users.finishing = false;
        self.finished.notify_all();
    }
}
