//! Stamps, as barrier packets. In a queue with profiling on, the GPU writes the time of every
//! packet into its signal. The header promises that for kernels; HIP's events rely on it for
//! barriers too.

use std::sync::Arc;

use hsa_sys::*;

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
}

impl Stamp for AmdStamp {
    fn time(&self) -> Result<Option<Time>> {
        if !self.context.poll(&self.mark)? {
            return Ok(None);
        }
        let (agent, signal) = (self.context.agent.handle, self.mark.signal().handle());
        // SAFETY: the packet has completed, and the mark keeps its signal from being used again.
        let packet = unsafe {
            query!(
                hsa_amd_profiling_dispatch_time_t,
                hsa_amd_profiling_get_dispatch_time(agent, signal)
            )
        }?;
        Platform::get().time_at(packet.end).map(Some)
    }
}
