//! The caller's end of a stream. Workers take its operations from the FIFO.

use std::any::Any;
use std::mem;
use std::sync::Arc;

use cpu_exec::show_order_to_sanitizer;

use super::CpuContext;
use super::fence::{CpuFence, FenceState};
use super::fifo::{Fifo, Op};
use super::work::{KernelRef, Work};
use crate::backend::{Expect, Fence, Launch, Place, Stream, Word};
use crate::error::{Result, error};
use crate::host_bytes::HostBytes;
use crate::profiler::{HostStamp, Stamp};

/// An idle stream copies this much on the caller's thread, sooner than a worker would hear of it.
const SMALL_COPY: usize = 32 << 10;

pub struct CpuStream {
    context: Arc<CpuContext>,
    fifo: Arc<Fifo>,
    submitted: u64,
    /// Whether the FIFO has gone to the pool since the last poll.
    just_started: bool,
}

impl CpuStream {
    pub(super) fn new(context: Arc<CpuContext>) -> Self {
        Self {
            context,
            fifo: Arc::default(),
            submitted: 0,
            just_started: false,
        }
    }

    fn push(&mut self, op: Op, arguments: &[u8]) {
        self.submitted += 1;
        self.just_started |= self.fifo.push(op, arguments, &self.context.pool);
    }

    fn is_drained(&self) -> bool {
        let is_drained = self.fifo.done() == self.submitted;
        if is_drained {
            show_order_to_sanitizer();
        }
        is_drained
    }
}

impl Stream for CpuStream {
    unsafe fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let kernel = (launch.kernel as &dyn Any).downcast_ref();
        let kernel = kernel.ok_or_else(|| error!(InvalidDevice, "the kernel is not the CPU's"))?;
        // SAFETY: a launch's kernel outlives its work.
        let kernel = unsafe { KernelRef::new(kernel) };
        self.push(Op::Run(Work::Launch(kernel, launch.grid)), launch.arguments);
        Ok(())
    }

    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        let (to, from) = (to.extent, from.extent);
        if to.len() <= SMALL_COPY && self.is_drained() {
            // SAFETY: the caller keeps both alive, and this device's memory is the host's.
            unsafe { HostBytes::new(to).copy_from(HostBytes::new(from)) };
        } else {
            self.push(Op::Run(Work::Copy { to, from }), &[]);
        }
        Ok(())
    }

    unsafe fn fill(&mut self, to: Place, word: Word) -> Result<()> {
        self.push(Op::Run(Work::Fill(to.extent, word)), &[]);
        Ok(())
    }

    fn signal(&mut self, fence: &Arc<dyn Fence>, _: Expect) -> Result<()> {
        let fence = ours(fence)?;
        if self.is_drained() {
            fence.reach(self.fifo.share_failures(), &self.context.pool, || ());
        } else {
            fence.arm();
            self.push(Op::Signal(fence), &[]);
        }
        Ok(())
    }

    fn wait_for(&mut self, fence: &Arc<dyn Fence>) -> Result<()> {
        let fence = ours(fence)?;
        if !matches!(fence.pass(None), FenceState::Reached(None)) {
            self.push(Op::Wait(fence), &[]);
        }
        Ok(())
    }

    fn stamp(&mut self) -> Result<Box<dyn Stamp>> {
        // Even on an idle stream, or the time that a worker takes to wake would count as work.
        let stamp = HostStamp::default();
        self.push(Op::Stamp(stamp.clone()), &[]);
        Ok(Box::new(stamp))
    }

    fn is_idle(&mut self) -> Result<bool> {
        // Only once: a poll must not lose a time slice to a long kernel again and again.
        if mem::take(&mut self.just_started) && !self.is_drained() {
            self.fifo.worker.give_way();
        }
        if !self.is_drained() {
            return Ok(false);
        }
        self.fifo.report_failures().map(|()| true)
    }
}

fn ours(fence: &Arc<dyn Fence>) -> Result<Arc<CpuFence>> {
    let fence: Arc<dyn Any + Send + Sync> = fence.clone();
    fence
        .downcast()
        .map_err(|_| error!(InvalidDevice, "the fence is not the CPU's"))
}
