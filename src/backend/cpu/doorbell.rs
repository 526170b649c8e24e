//! How kernels wake the RPC server, and how it wakes them.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, fence};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::doorbell::{Doorbell, Helped, Helper};

#[derive(Default)]
pub struct CpuDoorbell {
    rung: AtomicBool,
    lock: Mutex<()>,
    sleepers: Condvar,
    helper: OnceLock<Helper>,
    answers: AtomicU64,
    /// Kernels' threads that sleep until a call is answered.
    callers: Condvar,
    has_callers: AtomicBool,
}

impl CpuDoorbell {
    /// For a kernel that may be waiting for a call.
    pub fn serve_or_ring(&self) -> Helped {
        let helped = self.helper.get().map_or(Helped::NoCall, |help| help(self));
        if helped == Helped::LeftWaiting {
            self.ring();
        }
        helped
    }

    /// Changes whenever a port goes back to its client.
    pub fn answers(&self) -> u64 {
        self.answers.load(SeqCst)
    }

    /// Sleeps until the count of answers is no longer `seen`, or for `timeout`.
    pub fn await_answer(&self, seen: u64, timeout: Duration) {
        let mut lock = self.lock.lock();
        self.has_callers.store(true, SeqCst);
        if self.answers() == seen {
            self.callers.wait_for(&mut lock, timeout);
        }
    }
}

impl Doorbell for CpuDoorbell {
    fn client_words(&self) -> Option<[u64; 3]> {
        None
    }

    fn wait(&self, timeout: Duration) {
        let mut lock = self.lock.lock();
        if !self.rung.load(Relaxed) {
            self.sleepers.wait_for(&mut lock, timeout);
        }
        self.rung.store(false, Relaxed);
        // With the fence in `ring`: the server sees the call, or the caller sees the doorbell silent.
        fence(SeqCst);
    }

    fn offer(&self, helper: Helper) {
        self.helper.get_or_init(|| helper);
    }

    fn port_answered(&self) {
        self.answers.fetch_add(1, SeqCst);
        if self.has_callers.load(SeqCst) {
            let lock = self.lock.lock();
            self.has_callers.store(false, SeqCst);
            drop(lock);
            self.callers.notify_all();
        }
    }

    fn ring(&self) {
        fence(SeqCst);
        if !self.rung.load(Relaxed) {
            let lock = self.lock.lock();
            self.rung.store(true, Relaxed);
            drop(lock);
            self.sleepers.notify_all();
        }
    }
}
