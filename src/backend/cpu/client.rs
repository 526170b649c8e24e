//! The RPC client of a loaded image.
//!
//! A trap stops a launch's other work-items where they are, perhaps with a port locked. Unlike a
//! GPU this device runs on, so the locks must be undone, or a few traps would leave no port.

use std::sync::Arc;

use parking_lot::Mutex;

use super::doorbell::CpuDoorbell;
use crate::extent::Extent;
use crate::host_bytes::HostBytes;

pub struct Client {
    pub doorbell: Arc<CpuDoorbell>,
    variable: Extent,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    threads: usize,
    cut_short: bool,
    /// The variable before any kernel ran.
    unlocked: Vec<u8>,
}

impl Client {
    pub fn new(doorbell: Arc<CpuDoorbell>, variable: Extent) -> Self {
        Self {
            doorbell,
            variable,
            state: Mutex::default(),
        }
    }

    fn bytes(&self) -> HostBytes<'_> {
        // SAFETY: only a launch calls this, and its module is loaded until it ends.
        unsafe { HostBytes::new(self.variable) }
    }

    /// `work` runs the image's code, and fails if it stops before the end.
    pub fn run<E>(&self, work: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let mut state = self.state.lock();
        if state.unlocked.is_empty() {
            // The runtime has filled the variable in, and no kernel has started yet.
            self.bytes().append_to(&mut state.unlocked);
        }
        state.threads += 1;
        drop(state);

        let outcome = work();

        let mut state = self.state.lock();
        state.threads -= 1;
        state.cut_short |= outcome.is_err();
        if state.threads == 0 && std::mem::take(&mut state.cut_short) {
            self.bytes().fill(&state.unlocked);
        }
        outcome
    }
}
