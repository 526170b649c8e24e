//! A lock that takes one atomic read-modify-write where others take two, which is a fifth of the
//! cost of a launch.
//!
//! Unlocking is a plain store, followed by a look for sleepers. A thread that goes to sleep at that
//! very moment can be missed, so sleepers also wake by themselves, within a millisecond.

use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};

use lock_api::{GuardNoSend, RawMutex};

use crate::backoff::{BUSY, Backoff, Spin};
use crate::futex;

const UNLOCKED: u32 = 0;
const LOCKED: u32 = 1;

/// Taking it, and asking whether it is taken, are sequentially consistent.
pub struct RawLock {
    state: AtomicU32,
    has_sleepers: AtomicBool,
}

// SAFETY: a thread holds the lock only after it has changed `state` from unlocked to locked.
unsafe impl RawMutex for RawLock {
    const INIT: Self = Self {
        state: AtomicU32::new(UNLOCKED),
        has_sleepers: AtomicBool::new(false),
    };

    type GuardMarker = GuardNoSend;

    #[inline]
    fn lock(&self) {
        if !self.try_lock() {
            self.wait_and_lock();
        }
    }

    #[inline]
    fn try_lock(&self) -> bool {
        self.state.swap(LOCKED, SeqCst) == UNLOCKED
    }

    #[inline]
    unsafe fn unlock(&self) {
        self.state.store(UNLOCKED, Release);
        if self.has_sleepers.load(Relaxed) {
            self.wake_sleepers();
        }
    }

    fn is_locked(&self) -> bool {
        self.state.load(SeqCst) == LOCKED
    }
}

impl RawLock {
    #[cold]
    fn wait_and_lock(&self) {
        let mut backoff = Backoff::new(BUSY / 4);
        while self.is_locked() || !self.try_lock() {
            if backoff.spin() == Spin::Over {
                self.has_sleepers.store(true, SeqCst);
                futex::wait(&self.state, LOCKED, backoff.nap());
            }
        }
    }

    #[cold]
    fn wake_sleepers(&self) {
        self.has_sleepers.store(false, SeqCst);
        futex::wake_all(&self.state);
    }
}
