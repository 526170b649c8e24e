//! How long the server spins and sleeps while kernels run but make no call.

use std::time::Duration;

use crate::backoff::Backoff;
use crate::error::Result;
use crate::settings;

#[derive(Clone, Copy)]
pub struct Pace {
    spin: Duration,
    longest_nap: Duration,
}

impl Pace {
    pub fn from_settings() -> Result<Self> {
        let time = |name, least, default| -> Result<Duration> {
            let micros = settings::number(name, least..=1_000_000)?;
            Ok(Duration::from_micros(micros.unwrap_or(default)))
        };
        Ok(Self {
            spin: time("OFFLOAD_RPC_SPIN_US", 0, 25)?,
            longest_nap: time("OFFLOAD_RPC_SLEEP_US", 1, 300)?,
        })
    }

    pub fn spin(self) -> Backoff {
        Backoff::new(self.spin)
    }

    /// Calls come in bursts, so naps are short at first.
    pub fn nap(self, quiet: Duration) -> Duration {
        const BURST: Duration = Duration::from_millis(2);
        let in_burst = (quiet / 3).clamp(Duration::from_micros(10), Duration::from_micros(100));
        self.longest_nap
            .min(if quiet < BURST { in_burst } else { quiet / 8 })
    }

    /// Even with a doorbell the server looks now and then: a client need not ring it.
    pub fn patience_with_doorbell(quiet: Duration) -> Duration {
        quiet.clamp(Duration::from_millis(2), Duration::from_millis(100))
    }
}
