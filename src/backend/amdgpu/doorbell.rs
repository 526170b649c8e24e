//! The signal on which the RPC server sleeps. Its value counts the calls that are open: a client
//! adds 1, and raises an interrupt if it was 0.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Arc, Weak};
use std::time::Duration;

use hsa_sys::HSA_SIGNAL_CONDITION_NE;
use parking_lot::Mutex;

use super::signal::{Signal, SignalKind};
use crate::doorbell::Doorbell;
use crate::error::Result;

pub struct SignalDoorbell {
    signal: Signal,
    /// Whether the value includes 1 for a ring by the host.
    rung: AtomicBool,
}

/// The one doorbell of all images on all GPUs, since a thread can sleep on only one.
pub fn shared() -> Result<Arc<SignalDoorbell>> {
    static SHARED: Mutex<Weak<SignalDoorbell>> = Mutex::new(Weak::new());
    let mut shared = SHARED.lock();
    if let Some(doorbell) = shared.upgrade() {
        return Ok(doorbell);
    }
    let doorbell = Arc::new(SignalDoorbell {
        signal: Signal::new(0, SignalKind::Interrupt)?,
        rung: AtomicBool::new(false),
    });
    *shared = Arc::downgrade(&doorbell);
    Ok(doorbell)
}

impl Doorbell for SignalDoorbell {
    fn client_words(&self) -> Option<[u64; 3]> {
        let value = self.signal.value().as_ptr().expose_provenance() as u64;
        let (mailbox, event) = self.signal.mailbox();
        Some([value, mailbox, event.into()])
    }

    fn wait(&self, timeout: Duration) {
        self.signal.sleep(HSA_SIGNAL_CONDITION_NE, 0, timeout);
        if self.rung.swap(false, AcqRel) {
            self.signal.value().fetch_sub(1, AcqRel);
        }
    }

    fn ring(&self) {
        if !self.rung.swap(true, AcqRel) {
            self.signal.add_and_wake(1);
        }
    }

    fn call_finished(&self) {
        self.signal.value().fetch_sub(1, AcqRel);
    }
}
