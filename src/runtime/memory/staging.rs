//! Host buffers that pageable memory passes through on its way to or from a device.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::Memory;
use super::cache::{Cache, Use};
use super::pin::Counted;
use super::pool::Block;
use super::shortage::is_short;
use super::table::Span;
use crate::backend::owned::Buffer;
use crate::error::Result;
use crate::runtime::device::Device;
use crate::runtime::timeline::Timeline;
use crate::runtime::tracker::Reuse;
use crate::types::AllocType;

/// Its drop frees the block at once, since no work uses that any more.
struct Lease(&'static Cache, Block);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.reuse(self.1.into());
    }
}

impl Cache {
    /// The block, what frees it, and the bytes that it takes.
    fn lease(
        &'static self,
        block: Block,
        span: &Span,
        size: usize,
    ) -> (Buffer, Option<Lease>, usize) {
        self.held.fetch_add(span.stride, SeqCst);
        (
            span.buffer.slice(span.offset(block), size),
            Some(Lease(self, block)),
            span.stride,
        )
    }
}

impl Memory {
    /// Device memory for a queue's own use, which is freed once all work that uses it is gone.
    pub fn temporary(&'static self, device: &Device, size: usize) -> Result<Buffer> {
        let cache = self.cache(device, Use::Application(AllocType::Device));
        let (buffer, lease, _) =
            cache.take_or_grow(size, |block, span| cache.lease(block, span, size))?;
        self.tracker.housekeeper.wake();
        Ok(buffer.guarded_by(lease))
    }

    /// A buffer with whatever its last user left in it. `user` is the timeline that it is for, and
    /// a total that it counts towards until it and all work that uses it are gone.
    pub fn staging(
        &'static self,
        device: &'static Device,
        user: Option<(&'static Timeline, &'static AtomicUsize)>,
        size: usize,
    ) -> Result<Buffer> {
        let cache = self.cache(device, Use::Staging);
        let cut = |block, span: &Span| cache.lease(block, span, size);
        let mut found = cache.take(size, cut).map_or_else(
            || {
                user.inspect(|(timeline, _)| timeline.reclaim());
                cache.take_or_grow(size, cut)
            },
            Ok,
        );
        if is_short(&found) {
            found = match Buffer::pageable(&device.context()?, size)? {
                Some(pageable) => Ok((pageable, None, size)),
                None => self.making_room(device, AllocType::Host, size, || {
                    cache.take_or_grow(size, cut)
                }),
            };
        }
        let (buffer, lease, bytes) = found?;
        // If nobody waits for the work, only the housekeeper will see it end.
        self.tracker.housekeeper.wake();
        Ok(buffer.guarded_by((lease, user.map(|(_, total)| Counted::new(total, bytes)))))
    }
}
