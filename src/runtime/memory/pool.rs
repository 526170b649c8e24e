//! The bookkeeping of one cache: which blocks of which spans are free. It never calls a driver.
//!
//! Live blocks tie up more memory than was asked for, which nothing can reclaim: the rest of an
//! unshared span, and the free part of a span of medium blocks. The pool calls that *waste*, and
//! keeps it within a budget, so that whatever fits with no cache also fits with one.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Weak};

use slab::Slab;

use super::class::{Class, LARGEST_SMALL, SHARED_CLASSES};
use super::table::Span;
use crate::backend::{BlockChange, Memory};

#[derive(Clone, Copy)]
pub struct Block {
    pub span: u32,
    pub slot: u32,
}

impl From<Block> for u64 {
    fn from(block: Block) -> Self {
        Self::from(block.span) << 32 | Self::from(block.slot)
    }
}

impl From<u64> for Block {
    fn from(token: u64) -> Self {
        let (span, slot) = ((token >> 32) as u32, token as u32);
        Self { span, slot }
    }
}

/// How a new span is cut into blocks.
#[derive(Clone, Copy)]
pub struct Layout {
    pub stride: usize,
    pub blocks: usize,
    bin: Option<usize>,
}

impl Layout {
    pub fn unshared(size: usize) -> Self {
        Self {
            stride: size,
            blocks: 1,
            bin: None,
        }
    }

    pub fn bytes(self) -> usize {
        self.stride * self.blocks
    }
}

pub struct OwnedSpan {
    pub span: Arc<Span>,
    pub memory: Weak<dyn Memory>,
    bin: Option<usize>,
    free: Vec<u32>,
    /// Its place in its bin's `with_room`, while it has a free block.
    place: usize,
    /// What it adds to the pool's waste while it is in use.
    waste: usize,
    /// The housekeeper's ticks since a block of it was last in use.
    idle_ticks: u32,
    is_in_eviction_order: bool,
}

#[derive(Default)]
struct Bin {
    spans: usize,
    with_room: Vec<usize>,
}

#[derive(Default)]
pub struct Pool {
    spans: Slab<OwnedSpan>,
    bins: Vec<Bin>,
    /// The sizes and keys of the unshared spans that are free.
    unshared: BTreeSet<(usize, usize)>,
    /// Every unused span, the oldest first, among some that have been used again since.
    eviction_order: VecDeque<usize>,
    /// Bytes in spans with no block in use.
    pub cached: usize,
    waste: usize,
}

impl OwnedSpan {
    fn is_unused(&self) -> bool {
        self.free.len() == self.span.blocks()
    }
}

impl Pool {
    /// A free block for `size` bytes, if the waste stays within `budget`.
    #[inline]
    pub fn take(&mut self, size: usize, budget: usize) -> Option<(Block, &Arc<Span>)> {
        let class = Class::of(size);
        let shared = (class.bin()).and_then(|bin| self.bins.get(bin)?.with_room.last());
        let key = match shared {
            Some(&key) if size <= LARGEST_SMALL || !self.spans[key].is_unused() => key,
            Some(&key) if self.waste + self.spans[key].waste <= budget => key,
            _ => {
                let allowed = size.saturating_add(budget.saturating_sub(self.waste));
                self.smallest_unshared(size, class.largest_fit().min(allowed))?
            }
        };
        Some(self.take_from(key, size))
    }

    /// A free block of any size that is enough.
    pub fn take_any(&mut self, size: usize) -> Option<(Block, &Arc<Span>)> {
        let bins = self
            .bins
            .iter()
            .skip(Class::of(size).bin().unwrap_or(usize::MAX));
        let shared = bins.filter_map(|bin| bin.with_room.last()).next().copied();
        let key = shared.or_else(|| self.smallest_unshared(size, usize::MAX))?;
        Some(self.take_from(key, size))
    }

    /// The span to allocate for a block of `size` bytes.
    pub fn layout_for(&self, size: usize, budget: usize, shares_medium: bool) -> Layout {
        let (class, room) = (Class::of(size), budget.saturating_sub(self.waste));
        let shared = class.bin().map(|bin| Layout {
            stride: class.size,
            blocks: class.blocks_per_span(self.bins.get(bin).map_or(0, |bin| bin.spans)),
            bin: Some(bin),
        });
        match shared {
            Some(shared) if size <= LARGEST_SMALL => shared,
            Some(shared) if shares_medium && shared.bytes() <= room => shared,
            _ if class.size - size <= room => Layout::unshared(class.size),
            _ => Layout::unshared(size),
        }
    }

    pub fn next_key(&self) -> u32 {
        self.spans.vacant_key() as u32
    }

    /// Adds a span that was made with [`next_key`](Self::next_key), and takes its first block.
    pub fn add(
        &mut self,
        span: Arc<Span>,
        memory: Weak<dyn Memory>,
        layout: Layout,
        size: usize,
    ) -> (Block, &Arc<Span>) {
        let is_medium = layout.bin.is_some() && layout.stride > LARGEST_SMALL;
        let key = self.spans.insert(OwnedSpan {
            span,
            memory,
            bin: layout.bin,
            free: Vec::from_iter((0..layout.blocks as u32).rev()),
            place: 0,
            waste: if is_medium { layout.bytes() } else { 0 },
            idle_ticks: 0,
            is_in_eviction_order: false,
        });
        if let Some(bin) = layout.bin {
            self.bins.resize_with(SHARED_CLASSES, Bin::default);
            self.bins[bin].spans += 1;
        }
        self.cached += layout.bytes();
        self.offer(key);
        self.take_from(key, size)
    }

    /// Gives the block's stride.
    #[inline]
    pub fn put(&mut self, block: Block) -> usize {
        let key = block.span as usize;
        let owned = &mut self.spans[key];
        owned.span.note(block, BlockChange::Returned);
        owned.free.push(block.slot);
        let (stride, was_full) = (owned.span.stride, owned.free.len() == 1);
        if owned.is_unused() {
            owned.idle_ticks = 0;
            self.cached += owned.span.extent().len();
            self.waste -= owned.waste;
            if !std::mem::replace(&mut owned.is_in_eviction_order, true) {
                self.eviction_order.push_back(key);
            }
        }
        if was_full {
            self.offer(key);
        }
        stride
    }

    /// Counts a tick. True if some span has now been unused for `lifetime` of them.
    pub fn age(&mut self, lifetime: u32) -> bool {
        let mut any_is_old = false;
        for key in &self.eviction_order {
            let owned = &mut self.spans[*key];
            owned.idle_ticks = owned.idle_ticks.saturating_add(1);
            any_is_old |= owned.is_unused() && owned.idle_ticks >= lifetime;
        }
        any_is_old
    }

    /// Removes the spans that have been unused for `lifetime` ticks.
    pub fn evict_old(&mut self, lifetime: u32) -> Vec<OwnedSpan> {
        let is_old = |owned: &OwnedSpan| owned.is_unused() && owned.idle_ticks >= lifetime;
        let (old, young): (VecDeque<_>, _) =
            (self.eviction_order.drain(..)).partition(|key| is_old(&self.spans[*key]));
        self.eviction_order = young;
        Vec::from_iter(old.into_iter().map(|key| self.remove(key)))
    }

    /// Removes unused spans until at most `keep` bytes are cached, the oldest first.
    pub fn evict(&mut self, keep: usize) -> Vec<OwnedSpan> {
        // The newest would otherwise push all others out, and then have to go too.
        let is_too_large = |key: &mut usize| self.spans[*key].span.extent().len() > keep;
        let mut first = self.eviction_order.pop_back_if(is_too_large);
        let mut evicted = Vec::new();
        while let Some(key) = first
            .take()
            .or_else(|| (self.cached > keep).then(|| self.eviction_order.pop_front())?)
        {
            self.spans[key].is_in_eviction_order = false;
            if self.spans[key].is_unused() {
                evicted.push(self.remove(key));
            }
        }
        evicted
    }

    pub fn span_of(&self, block: Block) -> &Span {
        &self.spans[block.span as usize].span
    }

    pub fn spans(&self) -> impl Iterator<Item = &OwnedSpan> {
        self.spans.iter().map(|(_, owned)| owned)
    }

    fn smallest_unshared(&self, least: usize, most: usize) -> Option<usize> {
        let (size, key) = self.unshared.range((least, 0)..).next()?;
        (*size <= most).then_some(*key)
    }

    #[inline]
    fn take_from(&mut self, key: usize, size: usize) -> (Block, &Arc<Span>) {
        let owned = &mut self.spans[key];
        if owned.is_unused() {
            let bytes = owned.span.extent().len();
            if owned.bin.is_none() {
                owned.waste = bytes - size;
            }
            self.cached -= bytes;
            self.waste += owned.waste;
        }
        let slot = owned.free.pop().expect("the span has room");
        if owned.free.is_empty() {
            self.withdraw(key);
        }
        let span = key as u32;
        (Block { span, slot }, &self.spans[key].span)
    }

    fn remove(&mut self, key: usize) -> OwnedSpan {
        self.withdraw(key);
        let owned = self.spans.remove(key);
        self.cached -= owned.span.extent().len();
        if let Some(bin) = owned.bin {
            self.bins[bin].spans -= 1;
        }
        owned
    }

    fn offer(&mut self, key: usize) {
        let owned = &mut self.spans[key];
        match owned.bin {
            Some(bin) => {
                owned.place = self.bins[bin].with_room.len();
                self.bins[bin].with_room.push(key);
            }
            None => _ = self.unshared.insert((owned.span.stride, key)),
        }
    }

    fn withdraw(&mut self, key: usize) {
        let owned = &self.spans[key];
        let (Some(bin), place) = (owned.bin, owned.place) else {
            self.unshared.remove(&(owned.span.stride, key));
            return;
        };
        let with_room = &mut self.bins[bin].with_room;
        with_room.swap_remove(place);
        if let Some(moved) = with_room.get(place) {
            self.spans[*moved].place = place;
        }
    }
}
