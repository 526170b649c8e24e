//! Events.

use std::fmt;
use std::time::Duration;

use offload_core::Handle;

use crate::Result;
use crate::start::{release, runtime};

/// A point in a [`Queue`](crate::Queue). It is complete once the work before it is done.
///
/// ```
/// # use std::time::Duration;
/// let queue = offload::Device::cpu()?.queue()?;
/// let start = queue.timed_event()?;
/// queue.host_function(|| std::thread::sleep(Duration::from_millis(2)))?;
/// assert!(queue.timed_event()?.duration_since(&start)? >= Duration::from_millis(2));
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Event(pub(crate) Handle<offload_core::Event>);

impl Event {
    /// Waits until it is complete, and reports a fault of the work before it.
    pub fn synchronize(&self) -> Result<()> {
        Ok(runtime()?.sync_event(self.0)?)
    }

    /// Whether it is complete, without waiting. Work that failed is complete too.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(runtime()?.events.get(self.0)?.is_complete())
    }

    /// Waits for two [timed](crate::Queue::timed_event) events of one device, and gives the time
    /// between them on its clock. That is zero if `start` came later.
    pub fn duration_since(&self, start: &Self) -> Result<Duration> {
        let events = &runtime()?.events;
        let nanoseconds = events.get(self.0)?.since(&events.get(start.0)?)?;
        Ok(Duration::from_nanos(nanoseconds.max(0) as u64))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        release(|runtime| runtime.events.destroy(self.0));
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "event {:#x}", self.0.bits())
    }
}
