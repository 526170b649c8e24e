//! How kernels wake the RPC server.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::doorbell::{Doorbell, Helper};

#[derive(Default)]
pub struct CpuDoorbell {
    rung: AtomicBool,
    lock: Mutex<()>,
    sleepers: Condvar,
    helper: OnceLock<Helper>,
}

impl CpuDoorbell {
    /// For a kernel that may be waiting for a call. True if this thread could answer one itself.
    pub fn serve_or_ring(&self) -> bool {
        let served = self.helper.get().is_some_and(|help| help(self));
        if !served {
            self.ring();
        }
        served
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

    fn ring(&self) {
        fence(SeqCst);
        if !self.rung.load(Relaxed) {
            let _lock = self.lock.lock();
            self.rung.store(true, Relaxed);
            self.sleepers.notify_all();
        }
    }
}
