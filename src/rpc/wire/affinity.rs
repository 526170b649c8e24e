//! Which threads may serve a port.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thread {
    /// Another takes over if it blocks.
    Server,
    /// It runs kernels, not always the one that made the call, so it must never block.
    Helper,
}

/// Written only by the thread that is serving the port.
#[derive(Default)]
pub struct Affinity {
    helped: AtomicBool,
    reserved: AtomicBool,
}

impl Affinity {
    pub fn admit(&self, thread: Thread) -> bool {
        thread == Thread::Server || !self.reserved.load(Relaxed)
    }

    /// Notes who serves the port now. False if that thread may not.
    pub fn take(&self, thread: Thread) -> bool {
        self.helped.store(thread == Thread::Helper, Relaxed);
        self.admit(thread)
    }

    pub fn is_helped(&self) -> bool {
        self.helped.load(Relaxed)
    }

    pub fn reserve_for_server(&self, reserved: bool) {
        self.reserved.store(reserved, Relaxed);
    }
}
