//! Finds the block at an address. The map changes only when a span comes or goes; a block's own
//! state is one atomic word, so readers on different threads write no shared memory.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, PoisonError};

use crossbeam_utils::sync::ShardedLock;
use once_cell::sync::Lazy;

use super::BlockInfo;
use super::cache::{Cache, FreedBlock};
use super::pool::{Block, SpanId};
use crate::extent::Extent;
use crate::profiler::Tally;

static SPANS: Lazy<ShardedLock<BTreeMap<usize, Arc<Span>>>> = Lazy::new(ShardedLock::default);

/// One allocation from the driver, cut into equal blocks.
pub struct Span {
    pub cache: Cache,
    pub id: SpanId,
    pub extent: Extent,
    pub stride: usize,
    /// For each block, the size that was asked for, or 0 if the program does not hold it.
    sizes: Box<[AtomicUsize]>,
}

impl Span {
    pub fn new(cache: Cache, id: SpanId, extent: Extent, stride: usize) -> Self {
        let sizes = (0..extent.len() / stride)
            .map(|_| AtomicUsize::new(0))
            .collect();
        Self {
            cache,
            id,
            extent,
            stride,
            sizes,
        }
    }

    pub fn blocks(&self) -> usize {
        self.sizes.len()
    }

    pub fn hand_out(&self, slot: usize, size: usize) -> Extent {
        self.sizes[slot].store(size, Release);
        self.extent.slice(slot * self.stride, size)
    }

    pub fn has_live_blocks(&self) -> bool {
        self.sizes.iter().any(|size| size.load(Acquire) != 0)
    }
}

/// False if another span overlaps it, as one from another vendor's driver can.
pub fn insert(span: &Arc<Span>) -> bool {
    let mut spans = SPANS.write().unwrap_or_else(PoisonError::into_inner);
    let before = spans.range(..span.extent.end()).next_back();
    let is_free = before.is_none_or(|(_, other)| !other.extent.overlaps(span.extent));
    if is_free {
        spans.insert(span.extent.address(), span.clone());
    }
    is_free
}

/// Comes before the driver gets the memory back and can hand its address out again.
pub fn remove(span: &Span) {
    SPANS
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .remove(&span.extent.address());
}

pub fn find(address: usize) -> Option<BlockInfo> {
    with_slot(address, |span, slot, offset| {
        let size = span.sizes[slot].load(Acquire);
        (offset < size).then(|| BlockInfo {
            device: span.cache.device,
            kind: span.cache.kind(),
            extent: span.extent.slice(slot * span.stride, size),
        })
    })
}

/// The program's blocks in each span.
pub fn held() -> Vec<(Cache, Tally)> {
    let spans = SPANS.read().unwrap_or_else(PoisonError::into_inner);
    let tally = |span: &Span| {
        let sizes = span.sizes.iter().map(|size| size.load(Acquire));
        Tally::of(sizes.filter(|&size| size != 0))
    };
    spans
        .values()
        .map(|span| (span.cache, tally(span)))
        .collect()
}

/// Takes the block that starts at `address` from the program. Of two frees, one succeeds.
pub fn claim(address: usize) -> Option<FreedBlock> {
    with_slot(address, |span, slot, offset| {
        (offset == 0 && span.sizes[slot].swap(0, AcqRel) != 0).then(|| {
            FreedBlock::new(
                span.cache,
                Block {
                    span: span.id,
                    slot,
                },
                span.stride,
            )
        })
    })
}

fn with_slot<T>(address: usize, read: impl FnOnce(&Span, usize, usize) -> Option<T>) -> Option<T> {
    let spans = SPANS.read().unwrap_or_else(PoisonError::into_inner);
    let (start, span) = spans.range(..=address).next_back()?;
    let (slot, offset) = (
        (address - start) / span.stride,
        (address - start) % span.stride,
    );
    if slot < span.blocks() {
        read(span, slot, offset)
    } else {
        None
    }
}
