//! In-order work, made of packets in an HSA queue and of copies, which are outside every queue.
//!
//! The barrier bit orders packet after packet. Everything else is ordered by signals, which the
//! next operation waits for: a copy in its list of dependencies, a kernel in barrier packets.

use std::ptr;
use std::sync::Arc;

use hsa_sys::hsa_signal_t;
use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::context::AmdContext;
use super::driver::call;
use super::fence::AmdFence;
use super::in_flight::{self, Operation};
use super::kernel::AmdKernel;
use super::mark::Mark;
use super::packet::MAX_DEPENDENCIES;
use super::platform::Platform;
use super::pool::Allocation;
use super::queue::Writer;
use super::queue_set::QueueSet;
use super::rect::{self, Rect};
use super::route::{Agents, Route};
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

/// What the stream's next operation must come after.
#[derive(Default)]
struct Order {
    /// The queue of the latest packet. The stream stays there until that packet is done.
    queue: usize,
    last_packet: Option<Mark>,
    /// Set while the latest operation is a copy, which then also stands for `last_packet`.
    last_copy: Option<Mark>,
    /// Points in other streams that no packet or copy waits for yet.
    awaited: Vec<Mark>,
}

impl Order {
    fn forget_finished(&mut self) {
        self.last_packet.take_if(|mark| mark.is_reached());
        self.last_copy.take_if(|mark| mark.is_reached());
        self.awaited.retain(|mark| !mark.is_reached());
    }

    fn last_operation(&self) -> Option<&Mark> {
        self.last_copy.as_ref().or(self.last_packet.as_ref())
    }

    fn lock_queue<'a>(&mut self, queues: &'a QueueSet) -> Result<MutexGuard<'a, Writer>> {
        if let Some(packet) = &self.last_packet {
            let writer = queues.lock(self.queue);
            // Once the packet is done, another stream may have claimed the queue.
            if !packet.is_reached() {
                return Ok(writer);
            }
        }
        queues.claim(&mut self.queue)
    }

    /// Makes the queue wait for all that is not in it. With `awaitable` there is at least one
    /// packet, and the last has a signal of its own.
    fn add_barriers(&mut self, writer: &mut Writer, awaitable: bool) -> Result<()> {
        self.awaited.extend(self.last_copy.take());
        if self.awaited.is_empty() && !awaitable {
            return Ok(());
        }
        loop {
            let rest = self.awaited.len().saturating_sub(MAX_DEPENDENCIES);
            let done = writer.barrier(&self.awaited[rest..], awaitable && rest == 0)?;
            self.last_packet = Some(done);
            self.awaited.truncate(rest);
            if rest == 0 {
                return Ok(());
            }
        }
    }

    /// Makes the latest operation an awaitable one, and leaves at most `loose` marks in `awaited`.
    fn make_awaitable(&mut self, queues: &QueueSet, loose: usize) -> Result<()> {
        self.forget_finished();
        if self.awaited.len() <= loose && self.last_operation().is_none_or(Mark::is_awaitable) {
            return Ok(());
        }
        let mut writer = self.lock_queue(queues)?;
        self.add_barriers(&mut writer, true)
    }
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
        agents.source.check_alive()?;
        order.make_awaitable(&self.context.queues, MAX_DEPENDENCIES - 1)?;
        let after = order.awaited.iter().chain(order.last_operation());
        let after: SmallVec<_> = after.cloned().collect();
        let signals: SmallVec<[hsa_signal_t; MAX_DEPENDENCIES]> = after
            .iter()
            .map(|mark: &Mark| mark.signal().handle())
            .collect();
        let done = Mark::awaitable(agents.source)?;
        // ROCr refuses a pointer to no signals, whatever its header says.
        let waits = signals.first().map_or(ptr::null(), |_| signals.as_ptr());
        let (count, completion) = (signals.len() as u32, done.signal().handle());
        // SAFETY: the runtime vouches for the extents until the copy is done, both agents reach
        // both, a rectangle stays inside them, and the list of operations keeps the signals.
        unsafe {
            match rect {
                None => call!(hsa_amd_memory_async_copy(
                    to.as_ptr(),
                    agents.destination.handle,
                    from.as_ptr(),
                    agents.source.handle,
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
                    agents.source.handle,
                    rect.direction,
                    count,
                    waits,
                    completion,
                )),
            }
        }?;
        order.awaited.clear();
        order.last_copy = Some(done.clone());
        in_flight::add(Operation {
            owner,
            sides: Some([to, from]),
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
    fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        let kernel = AmdKernel::of(launch.kernel);
        let order = &mut self.order;
        order.forget_finished();
        let mut writer = order.lock_queue(&self.context.queues)?;
        order.add_barriers(&mut writer, false)?;
        order.last_packet = Some(writer.dispatch(kernel, launch)?);
        Ok(())
    }

    fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        self.copy_strided(to, from, &Shape::linear(to.extent.len()))
    }

    fn copy_strided(&mut self, to: Place, from: Place, shape: &Shape) -> Result<()> {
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
        self.order.make_awaitable(&self.context.queues, 0)?;
        AmdFence::of(fence).arm(self.order.last_operation().cloned());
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
        order.forget_finished();
        let mut writer = order.lock_queue(&self.context.queues)?;
        order.add_barriers(&mut writer, true)?;
        let mark = order.last_packet.clone().expect("a barrier was added");
        Ok(Box::new(AmdStamp { mark, context }))
    }

    fn is_idle(&mut self) -> Result<bool> {
        self.order.forget_finished();
        let order = &self.order;
        for mark in order.last_operation().into_iter().chain(&order.awaited) {
            if !self.context.poll(mark)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
