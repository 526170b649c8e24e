//! How a device wakes the RPC server. Backends provide it and the server sleeps on it.

use std::time::Duration;

/// Serves, on this thread, those calls from the doorbell's device that cannot block.
pub type Helper = fn(&dyn Doorbell) -> Helped;

/// The best that came of any port.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helped {
    NoCall,
    /// A call is waiting for another thread.
    LeftWaiting,
    Answered,
}

pub trait Doorbell: Send + Sync {
    /// The `value`, `mailbox` and `event_id` words for a client whose layout has a doorbell.
    /// `None` where the device wakes the host by itself, whatever the client.
    fn client_words(&self) -> Option<[u64; 3]>;

    /// Sleeps until the device or [`ring`](Self::ring) has rung since the last return, or for
    /// `timeout`. It may return early.
    fn wait(&self, timeout: Duration);

    /// Rings from the host.
    fn ring(&self);

    /// For a device whose kernels run on host threads. They can try `helper` before they ring, which
    /// is faster, and does not need two threads to have a core at the same moment.
    fn offer(&self, _helper: Helper) {}

    /// A port has gone back to its client.
    fn port_answered(&self) {}

    /// The server has finished one call of a client that uses the words.
    fn call_finished(&self) {}
}
