//! The clock that everything is mapped onto.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use crate::error::Result;
use crate::os;

/// Nanoseconds of `CLOCK_MONOTONIC`, which other processes and other profilers share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u64);

impl Time {
    pub fn now() -> Self {
        Self(os::monotonic_nanoseconds())
    }

    pub fn plus(self, nanoseconds: i64) -> Self {
        Self(self.0.saturating_add_signed(nanoseconds))
    }

    /// In nanoseconds, and negative if `other` is later.
    pub fn since(self, other: Self) -> i64 {
        self.0.wrapping_sub(other.0) as i64
    }

    pub(super) fn microseconds(self) -> f64 {
        self.0 as f64 / 1e3
    }
}

/// A point in a stream, and the time at which the device passed it. It may be dropped before then.
pub trait Stamp: Any + Send + Sync {
    /// `None` until the point is passed, and an error if it never will be. Waits for no work.
    fn time(&self) -> Result<Option<Time>>;

    /// Nanoseconds on the device's own clock, where [`time`](Self::time) is only an estimate. Both
    /// points are passed, and are of one device.
    fn since(&self, earlier: &dyn Stamp) -> Result<i64> {
        let times = self.time()?.zip(earlier.time()?);
        Ok(times.map_or(0, |(own, earlier)| own.since(earlier)))
    }
}

/// For work that the host does. Clones share the time.
#[derive(Clone, Default)]
pub struct HostStamp(Arc<OnceLock<Time>>);

impl HostStamp {
    pub fn pass(&self) {
        self.0.get_or_init(Time::now);
    }
}

impl Stamp for HostStamp {
    fn time(&self) -> Result<Option<Time>> {
        Ok(self.0.get().copied())
    }
}
