//! Times that the application asks a device for.

use std::sync::Arc;

use once_cell::sync::OnceCell;

use crate::error::{Result, error};
use crate::profiler::Stamp;

/// The time at which a stream passes the command that holds a clone of this.
#[derive(Clone, Default)]
pub struct Timestamp(Arc<OnceCell<Box<dyn Stamp>>>);

impl Timestamp {
    pub(super) fn set(&self, stamp: Box<dyn Stamp>) {
        self.0.get_or_init(|| stamp);
    }

    /// In nanoseconds. Both are of one device, and their commands are done.
    pub fn since(&self, earlier: &Self) -> Result<i64> {
        let stamps = self.0.get().zip(earlier.0.get());
        let (own, earlier) = stamps
            .ok_or_else(|| error!(BackendFailure, "the device took no time for the event"))?;
        own.since(&**earlier)
    }
}
