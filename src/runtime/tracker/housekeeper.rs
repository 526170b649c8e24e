//! The job that gives back what no later call might. It runs only while there is such a thing.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crate::backoff::Backoff;
use crate::runtime::sync::{Signal, Woken};
use crate::runtime::time::TICK;
use crate::workers::{Job, Workers};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chores {
    Done,
    Left,
}

impl Chores {
    pub fn left_if(any: bool) -> Self {
        if any { Self::Left } else { Self::Done }
    }
}

pub struct Housekeeper {
    workers: &'static Workers,
    chores: fn() -> Chores,
    /// A round of chores is still to come.
    is_due: AtomicBool,
    /// The job is running, or must not start.
    is_claimed: AtomicBool,
    stop: Signal,
}

impl Housekeeper {
    pub(super) const fn new(workers: &'static Workers, chores: fn() -> Chores) -> Self {
        Self {
            workers,
            chores,
            is_due: AtomicBool::new(false),
            is_claimed: AtomicBool::new(true),
            stop: Signal::new(),
        }
    }

    /// There is something to clean up, now or soon. Any lock may be held.
    #[inline]
    pub fn wake(&'static self) {
        if !self.is_due.load(SeqCst) {
            self.is_due.store(true, SeqCst);
            if self.claim() {
                self.workers.run(self);
            }
        }
    }

    pub fn start(&self) {
        self.is_due.store(false, SeqCst);
        self.is_claimed.store(false, SeqCst);
    }

    /// Returns once the job has ended. It stays off until the next start.
    pub fn stop(&self) {
        Backoff::default().until(|| {
            self.stop.notify();
            self.claim()
        });
        self.stop.clear();
    }

    fn claim(&self) -> bool {
        !self.is_claimed.swap(true, SeqCst)
    }
}

impl Job for Housekeeper {
    fn run(&'static self) {
        while self.stop.wait_for(TICK) == Woken::ByTimeout {
            self.is_due.store(false, SeqCst);
            if (self.chores)() == Chores::Left {
                self.is_due.store(true, SeqCst);
            }
            self.is_claimed.store(false, SeqCst);
            if !self.is_due.load(SeqCst) || !self.claim() {
                return;
            }
        }
        self.is_claimed.store(false, SeqCst);
    }
}
