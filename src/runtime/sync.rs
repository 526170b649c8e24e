//! The order of the runtime's locks, and the one way in which its threads sleep.

use std::time::Duration;

pub use crate::lock::{Guard, Mutex};

/// A thread takes locks in rising order. The lifecycle's lock comes before all of these, and those
/// of the address table, a [`Signal`] and the worker pool after them.
pub mod rank {
    /// A program's symbols, held across a look-up in the driver.
    pub const SYMBOLS: usize = 1;
    /// Held across a registration, which may pin.
    pub const REGISTRATION: usize = 2;
    /// The right to make a platform's calls that wait for every kernel.
    pub const WAITING_CALLS: usize = 3;
    pub const BACKLOG: usize = 4;
    /// Held while work is added to a stream, which can block.
    pub const STREAM: usize = 5;
    /// The tracker's list of the streams that have bound kernels.
    pub const BOUND: usize = 6;
    /// A timeline's fences, failures and waiters.
    pub const PROGRESS: usize = 7;
    /// Held while a device opens.
    pub const CONTEXT: usize = 8;
    /// The tracker's log.
    pub const LOG: usize = 9;
    /// A memory cache, or a device's registered ranges.
    pub const POOL: usize = 10;
    /// Lists and tables under which no other ranked lock is taken.
    pub const LEAF: usize = 11;
}

/// Wakes one thread. A notice that comes before the wait is kept for it.
#[derive(Default)]
pub struct Signal {
    notified: parking_lot::Mutex<bool>,
    sleeper: parking_lot::Condvar,
}

#[derive(PartialEq, Eq)]
pub enum Woken {
    ByNotice,
    ByTimeout,
}

impl Signal {
    pub const fn new() -> Self {
        Self {
            notified: parking_lot::Mutex::new(false),
            sleeper: parking_lot::Condvar::new(),
        }
    }

    pub fn notify(&self) {
        *self.notified.lock() = true;
        self.sleeper.notify_one();
    }

    pub fn clear(&self) {
        *self.notified.lock() = false;
    }

    pub fn wait(&self) {
        let mut notified = self.notified.lock();
        self.sleeper.wait_while(&mut notified, |it| !*it);
        *notified = false;
    }

    pub fn wait_for(&self, timeout: Duration) -> Woken {
        let mut notified = self.notified.lock();
        self.sleeper
            .wait_while_for(&mut notified, |it| !*it, timeout);
        match std::mem::take(&mut *notified) {
            true => Woken::ByNotice,
            false => Woken::ByTimeout,
        }
    }
}
