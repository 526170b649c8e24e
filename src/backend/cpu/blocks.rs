//! The memory that kernels may touch, for the checker. It is followed from the start, since an
//! application may allocate before it loads an image that was built with `--check`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use cpu_exec::{Block, Blocks};
use parking_lot::RwLock;

use crate::backend::{BlockChange, BlockObserver};
use crate::extent::Extent;

static KNOWN: Known = Known {
    areas: RwLock::new(BTreeMap::new()),
    next_number: AtomicU64::new(1),
    is_watched: AtomicBool::new(false),
    generation: AtomicU64::new(0),
    launches: AtomicU64::new(0),
};

struct Known {
    /// By start and number. A registered range may overlap others.
    areas: RwLock<BTreeMap<(usize, u64), Arc<Area>>>,
    next_number: AtomicU64,
    /// Until a kernel that is checked has been looked up, nobody needs to hear of changes.
    is_watched: AtomicBool,
    generation: AtomicU64,
    /// How many checked launches the streams have been given.
    launches: AtomicU64,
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
    /// How often it has been handed out.
    lives: AtomicU64,
    /// To checked launches from this number on, it is freed.
    freed_from: AtomicU64,
}

/// The memory as one checked launch may use it.
#[derive(Clone, Copy)]
pub struct View {
    launch: u64,
}

/// Kernels may touch the memory while this lasts.
pub struct Listing(Arc<Area>);

pub fn watch() {
    KNOWN.is_watched.store(true, Relaxed);
}

impl View {
    pub fn of_next_launch() -> Self {
        Self {
            launch: KNOWN.launches.fetch_add(1, Relaxed),
        }
    }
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

    /// From now on kernels may touch only the blocks that the observer has heard are live.
    pub fn divide(&self, stride: usize) -> Arc<dyn BlockObserver> {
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

    fn nearest(&self, address: usize, view: View) -> Option<Block> {
        let serial = self.number << 32;
        let Some((stride, slots)) = self.slots.get() else {
            return Some(Block {
                bytes: self.bytes.clone(),
                serial,
                is_freed: false,
            });
        };
        let own = (address.saturating_sub(self.bytes.start) / stride).min(slots.len() - 1);
        let around = (own.saturating_sub(1)..slots.len().min(own + 2)).filter_map(|index| {
            let (slot, start) = (&slots[index], self.bytes.start + index * stride);
            let lives = slot.lives.load(Acquire);
            (lives > 0).then(|| Block {
                bytes: start..start + slot.size.load(Relaxed),
                serial: serial.wrapping_add(lives),
                is_freed: view.launch >= slot.freed_from.load(Relaxed),
            })
        });
        around.min_by_key(|block| block.distance_to(address))
    }
}

impl BlockObserver for Area {
    fn note(&self, index: usize, change: BlockChange) {
        let Some((_, slots)) = self.slots.get() else {
            return;
        };
        let slot = &slots[index];
        match change {
            BlockChange::HandedOut(size) => {
                slot.size.store(size, Relaxed);
                slot.freed_from.store(u64::MAX, Relaxed);
                slot.lives.store(slot.lives.load(Relaxed) + 1, Release);
            }
            BlockChange::FreedBehindWork => {
                slot.freed_from.store(KNOWN.launches.load(Relaxed), Relaxed)
            }
            BlockChange::Returned => slot.freed_from.store(0, Relaxed),
        }
        note_change();
    }

    fn is_watched(&self) -> bool {
        KNOWN.is_watched.load(Relaxed)
    }
}

impl Blocks for View {
    fn nearest(&self, address: usize) -> Option<Block> {
        let areas = KNOWN.areas.read();
        let mut below = areas.range(..=(address, u64::MAX)).map(|(_, area)| area);
        let (last, next) = (
            below.clone().next_back(),
            areas.range((address, u64::MAX)..).next(),
        );
        let holder = below.rfind(|area| area.bytes.contains(&address));
        let candidates = [holder, last, next.map(|(_, area)| area)]
            .into_iter()
            .flatten();
        let blocks = candidates.filter_map(|area| area.nearest(address, *self));
        blocks.min_by_key(|block| block.distance_to(address))
    }

    fn generation(&self) -> u64 {
        KNOWN.generation.load(Acquire)
    }
}
