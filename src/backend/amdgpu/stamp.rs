//! Stamps, as barrier packets. In a queue with profiling on, the GPU writes the time of every
//! packet into its signal. The header promises that for kernels; HIP's events rely on it for
//! barriers too.

use std::any::Any;
use std::sync::Arc;

use hsa_sys::*;
use once_cell::sync::OnceCell;

use super::context::AmdContext;
use super::driver::query;
use super::mark::Mark;
use super::platform::Platform;
use crate::error::Result;
use crate::profiler::{Stamp, Time};

pub struct AmdStamp {
    /// The barrier's own.
    pub mark: Mark,
    pub context: Arc<AmdContext>,
    pub end: OnceCell<u64>,
}

impl AmdStamp {
    /// The packet has completed.
    fn ticks(&self) -> Result<u64> {
        let (agent, signal) = (self.context.agent.handle, self.mark.signal().handle());
        // SAFETY: the mark keeps its signal from being used again.
        let ask = || unsafe {
            query!(
                hsa_amd_profiling_dispatch_time_t,
                hsa_amd_profiling_get_dispatch_time(agent, signal)
            )
        };
        // ROCr converts the GPU's clock anew for each question, and may then answer differently.
        self.end.get_or_try_init(|| Ok(ask()?.end)).copied()
    }
}

impl Stamp for AmdStamp {
    fn time(&self) -> Result<Option<Time>> {
        if !self.context.poll(&self.mark)? {
            return Ok(None);
        }
        Platform::get().time_at(self.ticks()?).map(Some)
    }

    fn since(&self, earlier: &dyn Stamp) -> Result<i64> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>();
        let earlier = earlier.expect("it is this device's");
        // After a fault the runtime counts work as over that never ran.
        for stamp in [self, earlier] {
            stamp.context.poll(&stamp.mark)?;
        }
        Ok(Platform::get().nanoseconds(earlier.ticks()?, self.ticks()?))
    }
}
