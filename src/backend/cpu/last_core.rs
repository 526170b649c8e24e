//! Callers and workers spin while they wait for each other. On one core that only delays the other,
//! and the system often puts them there: just after a wake-up, or when the machine is busy.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use crate::backoff::{self, Spin};

/// The core on which another thread was last seen.
#[derive(Default)]
pub struct LastCore(CachePadded<AtomicI32>);

impl LastCore {
    pub fn note(&self) {
        // A store would take the cache line from the thread that polls it.
        if !self.is_here() {
            self.0.store(this_core(), Relaxed);
        }
    }

    pub fn is_here(&self) -> bool {
        self.0.load(Relaxed) == this_core()
    }

    /// Gives way if the other thread needs this core. On a loaded machine only sleeping does that.
    pub fn give_way(&self) -> Spin {
        match self.is_here() {
            true if backoff::machine_is_loaded() => return Spin::Over,
            true => backoff::yield_core(),
            false => {}
        }
        Spin::Again
    }
}

fn this_core() -> i32 {
    // SAFETY: `sched_getcpu` has no preconditions. It makes no system call on x86-64.
    unsafe { libc::sched_getcpu() }
}
