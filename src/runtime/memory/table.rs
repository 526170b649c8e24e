//! Finds the block at an address. The map changes only when a span comes or goes; a block's own
//! state is atomic, so readers on different threads write no shared memory.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, PoisonError, Weak};

use crossbeam_utils::sync::ShardedLock;
use once_cell::sync::Lazy;

use super::cache::Cache;
use super::pool::{Block, Layout};
use crate::backend::owned::Buffer;
use crate::backend::{BlockChange, BlockObserver, Memory};
use crate::extent::Extent;
use crate::runtime::tracker::Position;

/// One allocation from the driver, cut into equal blocks.
pub struct Span {
    pub cache: &'static Cache,
    pub buffer: Buffer,
    pub stride: usize,
    key: u32,
    slots: Box<[Slot]>,
    observer: Option<Arc<dyn BlockObserver>>,
}

#[derive(Default)]
struct Slot {
    /// The size that was asked for, or 0 if the application does not hold the block.
    size: AtomicUsize,
    /// The bytes in front of an aligned block.
    padding: AtomicUsize,
    allocated_at: AtomicU64,
}

/// A block that neither the application nor its cache has.
pub struct Claimed {
    pub cache: &'static Cache,
    pub block: Block,
    pub stride: usize,
    pub allocated_at: Position,
    pub is_watched: bool,
}

impl Span {
    pub fn new(
        cache: &'static Cache,
        key: u32,
        buffer: Buffer,
        memory: &Weak<dyn Memory>,
        layout: Layout,
    ) -> Self {
        Self {
            cache,
            buffer,
            stride: layout.stride,
            key,
            slots: (0..layout.blocks).map(|_| Slot::default()).collect(),
            observer: memory.upgrade().and_then(|it| it.divide(layout.stride)),
        }
    }

    pub fn blocks(&self) -> usize {
        self.slots.len()
    }

    pub fn extent(&self) -> Extent {
        self.buffer.extent()
    }

    pub fn offset(&self, block: Block) -> usize {
        block.slot as usize * self.stride
    }

    /// Gives the block to the application, and returns its address.
    #[inline]
    pub fn hand_out(&self, block: Block, size: usize, now: Position) -> usize {
        let slot = &self.slots[block.slot as usize];
        slot.allocated_at.store(now, Relaxed);
        slot.padding.store(0, Relaxed);
        slot.size.store(size, Release);
        self.note(block, BlockChange::HandedOut(size));
        self.extent().address() + self.offset(block)
    }

    #[inline]
    pub fn note(&self, block: Block, change: BlockChange) {
        if let Some(observer) = &self.observer {
            observer.note(block.slot as usize, change);
        }
    }

    /// The sizes of the blocks that the application holds.
    pub fn live_sizes(&self) -> impl Iterator<Item = usize> {
        let sizes = self.slots.iter().map(|slot| slot.size.load(Acquire));
        sizes.filter(|size| *size != 0)
    }

    /// Takes a block from the application. Of two frees, one succeeds.
    #[inline]
    pub fn claim(&self, index: usize) -> Option<Claimed> {
        let slot = &self.slots[index];
        (slot.size.swap(0, AcqRel) != 0).then(|| Claimed {
            cache: self.cache,
            block: Block {
                span: self.key,
                slot: index as u32,
            },
            stride: self.stride,
            allocated_at: slot.allocated_at.load(Relaxed),
            is_watched: self.observer.as_ref().is_some_and(|it| it.is_watched()),
        })
    }
}

pub struct Table(Lazy<ShardedLock<BTreeMap<usize, Arc<Span>>>>);

impl Table {
    pub const fn new() -> Self {
        Self(Lazy::new(ShardedLock::default))
    }

    /// False if another span overlaps it, as one from another vendor's driver can.
    pub fn insert(&self, span: &Arc<Span>) -> bool {
        let mut spans = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let before = spans.range(..span.extent().end()).next_back();
        let is_free = before.is_none_or(|(_, other)| !other.extent().overlaps(span.extent()));
        if is_free {
            spans.insert(span.extent().address(), span.clone());
        }
        is_free
    }

    /// Comes before the driver gets the memory back and can hand its address out again.
    pub fn remove(&self, span: &Span) {
        let mut spans = self.0.write().unwrap_or_else(PoisonError::into_inner);
        spans.remove(&span.extent().address());
    }

    /// Shows `read` the live block that holds `address`, at the size that was asked for.
    #[inline]
    pub fn find<T>(&self, address: usize, read: impl FnOnce(&Span, Extent) -> T) -> Option<T> {
        self.with_slot(address, |span, index, offset| {
            let size = span.slots[index].size.load(Acquire);
            (offset < size).then(|| read(span, Extent::new(address - offset, size)))
        })
    }

    /// Leaves the application only `part` of the new block at `start`.
    pub fn narrow(&self, start: usize, part: Extent) {
        self.with_slot(start, |span, index, _| {
            span.slots[index]
                .padding
                .store(part.address() - start, Relaxed);
            span.slots[index].size.store(part.len(), Release);
            None::<()>
        });
    }

    /// Takes the block that starts at `address` from the application.
    #[inline]
    pub fn claim(&self, address: usize) -> Option<Claimed> {
        self.with_slot(address, |span, index, offset| {
            (offset == 0).then(|| span.claim(index))?
        })
    }

    #[inline]
    fn with_slot<T>(
        &self,
        address: usize,
        read: impl FnOnce(&Span, usize, usize) -> Option<T>,
    ) -> Option<T> {
        let spans = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let (start, span) = spans.range(..=address).next_back()?;
        let (index, offset) = (
            (address - start) / span.stride,
            (address - start) % span.stride,
        );
        let padding = span.slots.get(index)?.padding.load(Relaxed);
        read(span, index, offset.checked_sub(padding)?)
    }
}
