//! In-order work, made of packets in an HSA queue and of copies, which are outside every queue.

use std::ptr;
use std::sync::Arc;

use hsa_sys::hsa_signal_t;
use smallvec::SmallVec;

use super::context::AmdContext;
use super::driver::call;
use super::fence::AmdFence;
use super::in_flight::{self, Operation, Transfer};
use super::kernel::AmdKernel;
use super::mark::Mark;
use super::order::Order;
use super::packet::MAX_DEPENDENCIES;
use super::platform::Platform;
use super::pool::Allocation;
use super::rect::{self, Rect};
use super::route::{Agents, Route};
use super::signal::SignalKind;
use super::stamp::AmdStamp;
use crate::backend::{Expect, Fence, Home, Launch, Place, Stream};
use crate::error::Result;
use crate::extent::Extent;
use crate::profiler::Stamp;
use crate::shape::Shape;

/// The piece in which a copy passes through the host, between GPUs that are not peers.
const RELAY_SIZE: usize = 4 << 20;

pub struct AmdStream {
    order: Order,
    /// Made at the first need. The stream's own order keeps its uses apart.
    relay: Option<Allocation>,
    /// Declared last, so that the context closes after the signals above are given back.
    context: Arc<AmdContext>,
}

impl AmdStream {
    pub fn new(context: Arc<AmdContext>) -> Self {
        Self {
            order: Order::default(),
            relay: None,
            context,
        }
    }

    fn submit_shape(
        &mut self,
        to: Place,
        from: Place,
        shape: &Shape,
        agents: Agents,
    ) -> Result<()> {
        if shape.is_linear() {
            return self.submit_copy(to.extent, from.extent, None, agents);
        }
        for plane in shape.planes() {
            for piece in plane.shape.pieces(rect::LARGEST_PIECE) {
                let (to, from) = (piece.to(plane.to(to)), piece.from(plane.from(from)));
                for it in rect::aligned_pieces(to, from, piece.shape) {
                    self.submit_plane(it.to(to), it.from(from), &it.shape, agents)?;
                }
            }
        }
        Ok(())
    }

    fn submit_plane(
        &mut self,
        to: Place,
        from: Place,
        plane: &Shape,
        agents: Agents,
    ) -> Result<()> {
        if let Some(rect) = Rect::new(to, from, plane).filter(|_| !plane.is_linear()) {
            match self.submit_copy(to.extent, from.extent, Some(&rect), agents) {
                Ok(()) => return Ok(()),
                // Rectangles need a copy engine, and a GPU's may be turned off.
                Err(cause) => log::info!("copying row by row: {cause}"),
            }
        }
        plane.single_rows().try_for_each(|row| {
            self.submit_copy(row.to(to.extent), row.from(from.extent), None, agents)
        })
    }

    fn submit_copy(
        &mut self,
        to: Extent,
        from: Extent,
        rect: Option<&Rect>,
        agents: Agents,
    ) -> Result<()> {
        let (order, owner) = (&mut self.order, self.context.agent);
        owner.check_alive()?;
        agents.gpu.check_alive()?;
        let after = order.dependencies(&self.context.queues)?;
        let signals: SmallVec<[hsa_signal_t; MAX_DEPENDENCIES]> = after
            .iter()
            .map(|mark: &Mark| mark.signal().handle())
            .collect();
        let done = Mark::new(agents.gpu, SignalKind::Interrupt)?;
        // ROCr refuses a pointer to no signals, whatever its header says.
        let waits = signals.first().map_or(ptr::null(), |_| signals.as_ptr());
        let (count, completion) = (signals.len() as u32, done.signal().handle());
        // SAFETY: the runtime vouches for the extents until the copy is done, both agents reach
        // both, a rectangle stays inside them, and the list of operations keeps the signals.
        unsafe {
            match rect {
                None => call!(hsa_amd_memory_async_copy(
                    to.as_ptr(),
                    agents.destination,
                    from.as_ptr(),
                    agents.source,
                    to.len(),
                    count,
                    waits,
                    completion,
                )),
                Some(rect) => call!(hsa_amd_memory_async_copy_rect(
                    &rect.to.grid,
                    &rect.to.offset,
                    &rect.from.grid,
                    &rect.from.offset,
                    &rect.size,
                    agents.gpu.handle,
                    rect.direction,
                    count,
                    waits,
                    completion,
                )),
            }
        }?;
        order.add_copy(done.clone());
        in_flight::add(Operation {
            owner,
            copy: Some(Transfer {
                sides: [to, from],
                engine: agents.engine(to.len(), rect),
            }),
            after,
            done,
        });
        Ok(())
    }

    fn relay(&mut self) -> Result<Extent> {
        let relay = match &mut self.relay {
            Some(relay) => relay,
            none => none.insert(Platform::get().host_pool.allocate(RELAY_SIZE)?),
        };
        Ok(relay.extent())
    }
}

impl Stream for AmdStream {
    unsafe fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let kernel = AmdKernel::of(launch.kernel);
        let (order, context) = (&mut self.order, &*self.context);
        let mut writer = order.lock_queue(&context.queues)?;
        let limits = &context.agent.scratch;
        let turn = (kernel.large_scratch(limits, launch.grid))
            .map(|need| (context.scratch).turn(limits, order.queue, need, &mut order.awaited));
        let cooperative = (launch.grid.is_cooperative).then(|| context.cooperative.lock());
        if let Some(before) = cooperative.as_deref().and_then(Option::as_ref) {
            order
                .awaited
                .extend((!before.is_reached()).then(|| before.clone()));
        }
        order.add_barriers(&mut writer)?;
        order.last_packet = Some(writer.dispatch(kernel, launch)?);
        if let Some(mut latest) = cooperative {
            latest.clone_from(&order.last_packet);
        }
        if let Some(turn) = turn {
            turn.end(order.close(&mut writer, SignalKind::Interrupt)?);
        }
        Ok(())
    }

    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        // SAFETY: it is the same copy.
        unsafe { self.copy_strided(to, from, &Shape::linear(to.extent.len())) }
    }

    unsafe fn copy_strided(&mut self, to: Place, from: Place, shape: &Shape) -> Result<()> {
        match Route::find(to, from, self.context.agent)? {
            Route::Direct(agents) => self.submit_shape(to, from, shape, agents),
            Route::ThroughHost { out, back } => {
                let (extent, home) = (self.relay()?, Home::Host);
                for piece in shape.pieces(RELAY_SIZE) {
                    let relay = Place { extent, home }.slice(0, piece.shape.bytes());
                    self.submit_shape(relay, piece.from(from), &piece.shape.packing(), out)?;
                    self.submit_shape(piece.to(to), relay, &piece.shape.unpacking(), back)?;
                }
                Ok(())
            }
        }
    }

    fn signal(&mut self, fence: &Arc<dyn Fence>, _: Expect) -> Result<()> {
        AmdFence::of(fence).arm(self.order.sole_mark(&self.context.queues)?);
        Ok(())
    }

    fn wait_for(&mut self, fence: &Arc<dyn Fence>) -> Result<()> {
        if let Some(mark) = AmdFence::of(fence).mark() {
            mark.check_reachable()?;
            self.order.awaited.push(mark);
        }
        Ok(())
    }

    fn stamp(&mut self) -> Result<Box<dyn Stamp>> {
        let (order, context) = (&mut self.order, self.context.clone());
        let mut writer = order.lock_queue(&self.context.queues)?;
        let mark = order.close(&mut writer, SignalKind::Interrupt)?;
        Ok(Box::new(AmdStamp {
            mark,
            context,
            end: Default::default(),
        }))
    }

    fn is_idle(&mut self) -> Result<bool> {
        self.order.forget_finished();
        for mark in self.order.marks() {
            if !self.context.poll(mark)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
