//! Choosing the way for a copy.

use std::sync::Arc;

use super::side::Side;
use super::staged::{self, SNAPSHOT_BYTES};
use super::{host, submit_on_host};
use crate::backend::{Home, Place};
use crate::error::Result;
use crate::extent::Extent;
use crate::profiler;
use crate::runtime::device::Device;
use crate::runtime::memory::{self, Scratch};
use crate::runtime::queue::{Kept, Op, Queue};
use crate::shape::{Piece, Shape};

/// Below this, staging registered memory is faster than waiting for the device to read it.
const SMALLEST_DIRECT_UPLOAD: usize = 128 << 10;
/// The piece of a copy that takes a turn through host memory at once.
const RELAY_BYTES: usize = 32 << 20;

/// With no queue, the copy is done on return. Each extent is the span of its side of `shape`.
pub fn copy(
    queue: Option<&Arc<Queue>>,
    to: Extent,
    to_device: &'static Device,
    from: Extent,
    from_device: &'static Device,
    shape: &Shape,
) -> Result<()> {
    if to.is_empty() {
        return Ok(());
    }
    let asked = |other: &'static Device| {
        queue
            .map(|queue| queue.device())
            .filter(|device| *device != other)
            .into_iter()
            .chain([other])
    };
    let to = Side::of(to, Some(to_device), asked(from_device), "destination")?;
    let from = Side::of(from, Some(from_device), asked(to_device), "source")?;
    match queue {
        _ if to.extent() == from.extent() && shape.to == shape.from => Ok(()),
        Some(queue) => on_queue(queue, to, from, shape),
        None => now(to, from, shape),
    }?;
    profiler::note_transfer(|| to.transfer(Some(from), shape.bytes()));
    Ok(())
}

fn on_queue(queue: &Arc<Queue>, to: Side, from: Side, shape: &Shape) -> Result<()> {
    if let (Side::Known(..), Side::Known(..)) = (to, from) {
        return submit(queue, to, from, shape, None);
    }
    let transfer = to.transfer(Some(from), shape.bytes());
    if !queue.pass_host_writes() {
        return submit_on_host(queue, transfer, true, None, later(to, from, *shape));
    }
    let device = queue.device();
    let on_this_gpu = |side: Side| side.gpu().and(side.place_for(device));
    // Pinned pages come in runs that no one copy may cross, so rows are packed instead.
    let pinned = |host| {
        Some(Place {
            extent: memory::registered(device, host)?
                .pinned
                .filter(|_| shape.is_linear())?,
            home: Home::Pinned,
        })
    };
    let directly = |to, from| {
        queue
            .submit(Op::Copy { to, from }, &[], None)
            .and_then(|()| queue.sync())
    };
    let by_caller = || {
        queue
            .sync()
            .and_then(|()| queue.timed(transfer, || now(to, from, shape)))
    };
    match (to, from) {
        (Side::Known(..), Side::Program(source)) => {
            // A caller is kept waiting for earlier work only if the snapshot would be too large.
            let may_wait = || shape.bytes() > SNAPSHOT_BYTES || queue.is_empty();
            match (on_this_gpu(to), pinned(source)) {
                (Some(to), Some(from)) if shape.bytes() >= SMALLEST_DIRECT_UPLOAD && may_wait() => {
                    directly(to, from)
                }
                (None, _) if may_wait() => by_caller(),
                _ => staged::upload(queue, to, source, shape),
            }
        }
        (Side::Program(target), _) if let Some(from) = on_this_gpu(from) => match pinned(target) {
            Some(to) => directly(to, from),
            None => staged::download(queue, target, from, shape),
        },
        _ => by_caller(),
    }
}

/// Queues a copy between two known sides.
pub(super) fn submit(
    queue: &Arc<Queue>,
    to: Side,
    from: Side,
    shape: &Shape,
    kept: Option<Kept>,
) -> Result<()> {
    let device = queue.device();
    let on_cpu = device.behaviour().shares_host_memory && shape.is_linear();
    let suits_stream = on_cpu || to.gpu().or(from.gpu()).is_some();
    let transfer = to.transfer(Some(from), shape.bytes());
    match (to.place_for(device), from.place_for(device)) {
        (Some(to), Some(from)) if suits_stream && !shape.overlaps(to.extent, from.extent) => {
            queue.submit(Op::copy(to, from, shape), &[], kept)
        }
        _ => submit_on_host(queue, transfer, false, kept, later(to, from, *shape)),
    }
}

fn later(to: Side, from: Side, shape: Shape) -> impl FnOnce() -> Result<()> {
    move || now(to, from, &shape)
}

/// Copies on no queue, and waits for it.
fn now(to: Side, from: Side, shape: &Shape) -> Result<()> {
    let overlap = shape.overlaps(to.extent(), from.extent());
    let device = match (to.sole_gpu(), from.sole_gpu()) {
        (Some(a), Some(b)) if overlap || a.platform() != b.platform() => {
            return relay(b, to, from, shape, overlap);
        }
        (Some(device), _) | (_, Some(device)) => device,
        // A device moves managed memory faster than page faults do.
        (None, None) => match to.gpu().or(from.gpu()) {
            Some(device)
                if !overlap && to.place_for(device).and(from.place_for(device)).is_some() =>
            {
                device
            }
            _ if overlap => return shape.host_move(to.extent(), from.extent()),
            _ => {
                host::copy(to.extent(), from.extent(), *shape);
                return Ok(());
            }
        },
    };
    // To this device, another platform's host memory is like the program's.
    let seen = |side: Side| {
        side.place_for(device)
            .map_or(Side::Program(side.extent()), |_| side)
    };
    device.run_now(|queue| on_queue(queue, seen(to), seen(from), shape))
}

/// Copies through host memory, in a way that is right if the sides overlap.
fn relay(
    device: &'static Device,
    to: Side,
    from: Side,
    shape: &Shape,
    overlap: bool,
) -> Result<()> {
    // With unlike pitches, neither direction reads each row before it is overwritten.
    let size = match overlap && shape.to != shape.from {
        true => shape.bytes(),
        false => shape.bytes().min(RELAY_BYTES),
    };
    let buffer = Scratch::new(device, size)?;
    let relay_piece = |piece: Piece| {
        let middle = Side::Known(device, buffer.place(piece.shape.bytes()));
        now(middle, piece.from(from), &piece.shape.packing())?;
        now(piece.to(to), middle, &piece.shape.unpacking())
    };
    let mut pieces = shape.pieces(size);
    if to.extent().address() < from.extent().address() {
        pieces.try_for_each(relay_piece)
    } else {
        pieces.rev().try_for_each(relay_piece)
    }
}
