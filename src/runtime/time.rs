//! The runtime's time constants. Each changes only speed or the log, except where it says so.

use std::time::Duration;

/// The housekeeper's period, which is long enough to cost nothing. It is also what counts as a
/// short kernel: the time for which launches are held so that a device can drain.
pub const TICK: Duration = Duration::from_millis(100);

/// Other processes share the machine, so cached memory and threads that lie unused this long go.
pub const IDLE_LIFETIME: Duration = Duration::from_secs(2);

/// A wait that a host function has held up for this long may be a deadlock, and logs a warning.
pub const WARN_AFTER: Duration = Duration::from_secs(5);

/// Far longer than a driver takes to allocate all of a device's memory. A kernel's `malloc` that
/// has had no answer by then gives NULL, which breaks a deadlock inside the driver.
pub const MALLOC_DEADLINE: Duration = Duration::from_secs(10);
