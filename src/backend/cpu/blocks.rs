//! The memory that kernels may touch, for the checker. It is followed from the start, since an
//! application may allocate before it loads an image that was built with `--check`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use cpu_exec::{Block, Blocks};
use parking_lot::RwLock;

use crate::backend::Ledger;
use crate::extent::Extent;

static KNOWN: Known = Known {
    areas: RwLock::new(BTreeMap::new()),
    next_number: AtomicU64::new(1),
    is_watched: AtomicBool::new(false),
    generation: AtomicU64::new(0),
};

struct Known {
    /// By start and number. A registered range may overlap others.
    areas: RwLock<BTreeMap<(usize, u64), Arc<Area>>>,
    next_number: AtomicU64,
    /// Until a launch is checked, nobody needs to hear of changes.
    is_watched: AtomicBool,
    generation: AtomicU64,
}

/// An allocation, a registered range or an image's variable.
struct Area {
    bytes: Range<usize>,
    number: u64,
    /// With their stride, once the runtime has cut it into blocks.
    slots: OnceLock<(usize, Box<[Slot]>)>,
}

#[derive(Default)]
struct Slot {
    size: AtomicUsize,
    /// How often it was handed out or taken back, so it is odd while the block is live.
    changes: AtomicU64,
}

/// Kernels may touch the memory while this lasts.
pub struct Listing(Arc<Area>);

pub fn for_checker() -> &'static dyn Blocks {
    KNOWN.is_watched.store(true, Relaxed);
    &KNOWN
}

fn note_change() {
    if KNOWN.is_watched.load(Relaxed) {
        KNOWN.generation.fetch_add(1, Release);
    }
}

impl Listing {
    pub fn new(extent: Extent) -> Self {
        let area = Arc::new(Area {
            bytes: extent.range(),
            number: KNOWN.next_number.fetch_add(1, Relaxed),
            slots: OnceLock::new(),
        });
        KNOWN.areas.write().insert(area.key(), area.clone());
        Self(area)
    }

    /// From now on kernels may touch only the blocks that the ledger has as live.
    pub fn divide(&self, stride: usize) -> Arc<dyn Ledger> {
        let slots = (0..self.0.bytes.len() / stride).map(|_| Slot::default());
        self.0.slots.get_or_init(|| (stride, slots.collect()));
        self.0.clone()
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        KNOWN.areas.write().remove(&self.0.key());
        note_change();
    }
}

impl Area {
    fn key(&self) -> (usize, u64) {
        (self.bytes.start, self.number)
    }

    fn nearest(&self, address: usize) -> Option<Block> {
        let block = |bytes, changes: u64| Block {
            bytes,
            serial: (self.number << 32).wrapping_add(changes),
            is_freed: changes.is_multiple_of(2),
        };
        let Some((stride, slots)) = self.slots.get() else {
            return Some(block(self.bytes.clone(), 1));
        };
        let own = (address.saturating_sub(self.bytes.start) / stride).min(slots.len() - 1);
        let around = (own.saturating_sub(1)..slots.len().min(own + 2)).filter_map(|index| {
            let (changes, start) = (
                slots[index].changes.load(Acquire),
                self.bytes.start + index * stride,
            );
            (changes > 0).then(|| block(start..start + slots[index].size.load(Relaxed), changes))
        });
        around.min_by_key(|block| block.distance_to(address))
    }
}

impl Ledger for Area {
    fn note(&self, index: usize, size: Option<usize>) {
        let Some((_, slots)) = self.slots.get() else {
            return;
        };
        let slot = &slots[index];
        size.inspect(|&size| slot.size.store(size, Relaxed));
        let changes = slot.changes.load(Relaxed);
        // A block may come back that the application never had.
        if size.is_some() == changes.is_multiple_of(2) {
            slot.changes.store(changes + 1, Release);
        }
        note_change();
    }
}

impl Blocks for Known {
    fn nearest(&self, address: usize) -> Option<Block> {
        let areas = self.areas.read();
        let mut below = areas.range(..=(address, u64::MAX)).map(|(_, area)| area);
        let (last, next) = (
            below.clone().next_back(),
            areas.range((address, u64::MAX)..).next(),
        );
        let holder = below.rfind(|area| area.bytes.contains(&address));
        let candidates = [holder, last, next.map(|(_, area)| area)]
            .into_iter()
            .flatten();
        let blocks = candidates.filter_map(|area| area.nearest(address));
        blocks.min_by_key(|block| block.distance_to(address))
    }

    fn generation(&self) -> u64 {
        self.generation.load(Acquire)
    }
}
