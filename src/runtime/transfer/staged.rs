//! Pageable copies, through staging buffers: the host fills or empties one while the device works
//! on another.

use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;

use super::plan::MOST_STAGED;
use super::side::{Known, Side};
use super::{COPY, Transfers};
use crate::backend::owned::{Buffer, Command};
use crate::backoff::Backoff;
use crate::error::Result;
use crate::host_bytes::HostBytes;
use crate::runtime::queue::Queue;
use crate::runtime::timeline::Point;
use crate::shape::{Piece, Shape};

const SMALLEST_CHUNK: usize = 128 << 10;
const LARGEST_CHUNK: usize = 4 << 20;
/// Chunks on their way at once.
const DEPTH: usize = 3;

/// Several chunks even for a modest copy, so that the two halves of the work overlap.
fn chunk_size(len: usize) -> usize {
    let size = (len / 8).next_power_of_two();
    size.clamp(SMALLEST_CHUNK, LARGEST_CHUNK).min(len)
}

impl Transfers {
    /// Returns once `from` has been read.
    pub(super) fn upload(
        &'static self,
        queue: &'static Queue,
        to: &Known,
        from: HostBytes<'_>,
        shape: &Shape,
    ) -> Result<()> {
        let size = chunk_size(shape.bytes());
        let (mut sent, mut keeps_up) = ([None::<Point>; DEPTH], true);
        let chunks = shape.pieces(size);
        let count = chunks.len();
        for (index, chunk) in chunks.enumerate() {
            // A buffer that is about to come back is cheaper than pinning another.
            if let Some(oldest) = sent[index % DEPTH].take() {
                keeps_up = keeps_up && Backoff::default().poll_until(|| oldest.poll());
            }
            let buffer = self
                .source_buffer(queue, size)?
                .narrow(0, chunk.shape.bytes());
            self.copy_on_host(buffer.on_host(), chunk.from(from), &chunk.shape.packing());
            let device = queue.device();
            let target = Side::Known(to.with(chunk.to(&to.buffer)));
            let source = Side::Known(Known { device, buffer });
            self.copy_on(queue, &target, &source, &chunk.shape.unpacking())?;
            if count - index > DEPTH {
                sent[index % DEPTH] = Some(queue.mark());
            }
        }
        Ok(())
    }

    /// A staging buffer for the queue to keep, once it holds few enough.
    pub(super) fn source_buffer(
        &'static self,
        queue: &'static Queue,
        size: usize,
    ) -> Result<Buffer> {
        let is_full = || queue.staged.load(Relaxed) + size > MOST_STAGED;
        if is_full() {
            // The oldest work goes first, so that the device has more to do meanwhile.
            let end = queue.mark();
            while is_full() && !end.is_known_reached() {
                let next = queue.timeline.point(queue.timeline.completed() + 1);
                queue.wait(next, Some(COPY))?;
            }
        }
        self.staging_for(queue, size)
    }

    /// Returns once `to` has been written.
    pub(super) fn download(
        &'static self,
        queue: &'static Queue,
        to: HostBytes<'_>,
        from: &Buffer,
        shape: &Shape,
    ) -> Result<()> {
        let size = chunk_size(shape.bytes());
        let mut on_the_way = ArrayVec::<_, DEPTH>::new();
        let land = |(buffer, chunk, point): (Buffer, Piece, Point)| {
            queue.sync_to(point, Some(COPY))?;
            self.copy_on_host(chunk.to(to), buffer.on_host(), &chunk.shape.unpacking());
            Ok(())
        };
        for chunk in shape.pieces(size) {
            if on_the_way.is_full() {
                land(on_the_way.remove(0))?;
            }
            let buffer = self
                .staging_for(queue, size)?
                .narrow(0, chunk.shape.bytes());
            let copy = Command::copy(buffer.clone(), chunk.from(from), &chunk.shape.packing());
            queue.submit(copy.into(), &[])?;
            on_the_way.push((buffer, chunk, queue.mark()));
        }
        on_the_way.into_iter().try_for_each(land)
    }

    fn staging_for(&self, queue: &'static Queue, size: usize) -> Result<Buffer> {
        let user = Some((&queue.timeline, &queue.staged));
        self.memory.staging(queue.device(), user, size)
    }
}
