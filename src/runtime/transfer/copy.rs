//! Copies: carrying out the [plan](super::plan).

use super::plan::{Facts, Location, Route, plan};
use super::side::{Known, Operand, Side};
use super::{COPY, Transfers};
use crate::backend::Home;
use crate::backend::owned::{Buffer, Command};
use crate::error::Result;
use crate::profiler;
use crate::runtime::device::Device;
use crate::runtime::queue::{HostWork, Queue};
use crate::runtime::tracker;
use crate::shape::{Piece, Shape};

/// The piece of a copy that takes a turn through host memory at once.
const RELAY_BYTES: usize = 32 << 20;

impl Transfers {
    /// With no queue, the copy is done on return. Each operand is the span of its side of `shape`.
    pub fn copy(
        &'static self,
        queue: Option<&'static Queue>,
        to: Operand<'_>,
        from: Operand<'_>,
        shape: &Shape,
    ) -> Result<()> {
        if to.extent().is_empty() {
            return Ok(());
        }
        let (to_device, from_device) = (to.device(), from.device());
        let asked = |other: Option<&'static Device>| {
            let own = queue.map(Queue::device).filter(|own| Some(*own) != other);
            own.into_iter().chain(other)
        };
        let to = self.side(to, asked(from_device), "destination")?;
        let from = self.side(from, asked(to_device), "source")?;
        match queue {
            _ if to.extent() == from.extent() && shape.to == shape.from => {
                let waits = queue.filter(|_| to.known().is_none());
                waits.map_or(Ok(()), |queue| queue.sync_to(queue.mark(), Some(COPY)))
            }
            Some(queue) => self.copy_on(queue, &to, &from, shape),
            None => self.copy_now(&to, &from, shape),
        }?;
        profiler::note_transfer(|| to.transfer(Some(&from), shape.bytes()));
        Ok(())
    }

    /// Passes over all but managed memory that the queue's device can move.
    pub fn prefetch(&self, queue: &'static Queue, range: Operand<'_>, to_host: bool) -> Result<()> {
        let device = queue.device();
        let side = self.side(range, [device], "prefetched range")?;
        let moves = |it: &Buffer| it.home() == Home::Managed && device.behaviour().prefetches;
        match side.buffer_for(device).cloned().filter(moves) {
            Some(range) => queue
                .submit(Command::Prefetch { range, to_host }.into(), &[])
                .map(drop),
            None => Ok(()),
        }
    }

    pub(super) fn copy_on(
        &'static self,
        queue: &'static Queue,
        to: &Side<'_>,
        from: &Side<'_>,
        shape: &Shape,
    ) -> Result<()> {
        let device = queue.device();
        // A callback's wait may be refused, and must then leave no work on the pinned pages.
        let location = |side: &Side<'_>| match side.location(device) {
            Location::Pinned if tracker::in_callback() => Location::Pageable,
            location => location,
        };
        let facts = Facts {
            bytes: shape.bytes(),
            is_linear: shape.is_linear(),
            overlaps: shape.overlaps(to.extent(), from.extent()),
            runs_on_host: device.behaviour().shares_host_memory,
        };
        if to.known().and(from.known()).is_none() {
            self.tracker
                .wait_for_host_functions(queue.timeline.end(), COPY)?;
        }
        let route = plan(location(to), location(from), facts, || queue.is_empty());
        let submit = || {
            let buffer =
                |side: &Side<'_>| side.buffer_for(device).expect("it is planned so").clone();
            queue.submit(Command::copy(buffer(to), buffer(from), shape).into(), &[])
        };
        let known = |side: &Side<'_>| side.known().expect("it is planned so").clone();
        let sync = || queue.sync_to(queue.mark(), Some(COPY));
        match route {
            Route::Stream => submit().map(drop),
            Route::Worker => {
                let kind = HostWork::Transfer(to.transfer(Some(from), shape.bytes()));
                let (to, from, shape) = (Side::Known(known(to)), Side::Known(known(from)), *shape);
                queue.submit_on_host(kind, move || self.copy_now(&to, &from, &shape))
            }
            // After a failure the device may still have a part of the copy.
            Route::Direct => submit().map(drop).and(sync()),
            Route::Upload => {
                if self.is_registered(from) {
                    queue.wait(queue.mark(), Some(COPY))?;
                }
                self.upload(queue, &known(to), from.on_host(), shape)
            }
            Route::Download => self.download(queue, to.on_host(), &known(from).buffer, shape),
            Route::Caller => {
                sync()?;
                let transfer = to.transfer(Some(from), shape.bytes());
                queue.timed(transfer, || self.copy_now(to, from, shape))
            }
        }
    }

    /// Copies on no queue, and waits for it.
    fn copy_now(&'static self, to: &Side<'_>, from: &Side<'_>, shape: &Shape) -> Result<()> {
        let overlaps = shape.overlaps(to.extent(), from.extent());
        let is_known_to =
            |side: &Side<'_>, device| side.known().and(side.buffer_for(device)).is_some();
        let device = match (to.sole_gpu(), from.sole_gpu()) {
            (Some(a), Some(b)) if overlaps || a.platform() != b.platform() => {
                let (to, from) = to.known().zip(from.known()).expect("both are on GPUs");
                return self.relay(to, from, shape, overlaps);
            }
            (Some(device), _) | (_, Some(device)) => device,
            _ if overlaps => return shape.host_move(to.on_host(), from.on_host()),
            // A device moves managed memory faster than page faults do.
            _ => match to.gpu().or(from.gpu()) {
                Some(gpu) if is_known_to(to, gpu) && is_known_to(from, gpu) => gpu,
                _ => {
                    self.copy_on_host(to.on_host(), from.on_host(), shape);
                    return Ok(());
                }
            },
        };
        // To this device, another platform's host memory is like the application's.
        let foreign = [to, from].map(|side| {
            (side.location(device) == Location::Foreign).then(|| Side::Pageable(side.on_host()))
        });
        let [to, from] = [
            foreign[0].as_ref().unwrap_or(to),
            foreign[1].as_ref().unwrap_or(from),
        ];
        (self.queues).run_now(device, |queue| self.copy_on(queue, to, from, shape))
    }

    /// Copies through host memory, in a way that is right if the sides overlap.
    fn relay(&'static self, to: &Known, from: &Known, shape: &Shape, overlaps: bool) -> Result<()> {
        // With unlike pitches, neither direction reads each row before it is overwritten.
        let size = match overlaps && shape.to != shape.from {
            true => shape.bytes(),
            false => shape.bytes().min(RELAY_BYTES),
        };
        let buffer = self.memory.staging(from.device, None, size)?;
        let relay_piece = |piece: Piece| {
            let middle = Side::Known(from.with(buffer.slice(0, piece.shape.bytes())));
            let source = Side::Known(from.with(piece.from(&from.buffer)));
            self.copy_now(&middle, &source, &piece.shape.packing())?;
            let target = Side::Known(to.with(piece.to(&to.buffer)));
            self.copy_now(&target, &middle, &piece.shape.unpacking())
        };
        let mut pieces = shape.pieces(size);
        if to.buffer.extent().address() < from.buffer.extent().address() {
            pieces.try_for_each(relay_piece)
        } else {
            pieces.rev().try_for_each(relay_piece)
        }
    }
}
