//! The pins of registered ranges. Pinning is best effort.
//!
//! After `olMemUnregister` the application may unmap its pages and get others at the same address.
//! A pin whose release has been put off would still lead the device to the old ones. So a new
//! range that shares a page with such a *dead* pin is not pinned until that is gone.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use once_cell::sync::OnceCell;

use crate::backend::owned::Buffer;
use crate::extent::Extent;
use crate::os;
use crate::runtime::device::Device;
use crate::runtime::sync::{Guard, Mutex, rank};
use crate::runtime::tracker::Releasable;

pub struct Pin {
    pub device: &'static Device,
    pub host: Buffer,
    /// Registrations and their ends are numbered in order.
    number: u64,
    /// Where the device sees the range, or `None` if it is not to be pinned. Unset while deferred.
    pinned: OnceCell<Option<Buffer>>,
}

/// Whoever holds it may register, unregister and pin.
pub type Changing<'a> = Guard<'a, Deferred, { rank::REGISTRATION }>;

pub struct Deferred {
    pins: Vec<Weak<Pin>>,
    next_number: u64,
}

pub struct Pins {
    changing: Mutex<Deferred, { rank::REGISTRATION }>,
    /// The length of `Deferred::pins`, which every launch looks at.
    deferred: AtomicUsize,
    /// The end of each dead pin's pages.
    dead: Mutex<BTreeMap<DeadKey, usize>, { rank::LEAF }>,
    pinned_bytes: AtomicUsize,
}

/// The power of two that a pin's length is below, its start, and the number of its end.
type DeadKey = (u32, usize, u64);

/// The pin of a range that is no longer registered.
pub struct DeadPin {
    /// Declared first, so that the pages are unpinned before they count as clear.
    pin: Arc<Pin>,
    _listed: Listed,
}

struct Listed {
    pins: &'static Pins,
    key: DeadKey,
}

impl Pin {
    pub fn pinned(&self) -> Option<&Buffer> {
        self.pinned.get()?.as_ref()
    }

    pub fn is_deferred(&self) -> bool {
        self.pinned.get().is_none()
    }

    fn pages(&self) -> Extent {
        let (host, page) = (self.host.extent(), os::page_size());
        let start = host.address() / page * page;
        Extent::new(start, host.end().next_multiple_of(page) - start)
    }
}

impl Pins {
    pub const fn new() -> Self {
        Self {
            changing: Mutex::new(Deferred {
                pins: Vec::new(),
                next_number: 0,
            }),
            deferred: AtomicUsize::new(0),
            dead: Mutex::new(BTreeMap::new()),
            pinned_bytes: AtomicUsize::new(0),
        }
    }

    pub fn lock(&self) -> Changing<'_> {
        self.changing.lock()
    }

    pub fn any_is_pinned(&self) -> bool {
        self.pinned_bytes.load(Relaxed) > 0
    }

    #[inline]
    pub fn any_is_deferred(&self) -> bool {
        self.deferred.load(Relaxed) > 0
    }

    /// A pin that is still to be [made](Self::make), unless `is_needed` is false.
    pub fn create(
        changing: &mut Changing<'_>,
        device: &'static Device,
        host: Buffer,
        is_needed: bool,
    ) -> Arc<Pin> {
        changing.next_number += 1;
        Arc::new(Pin {
            device,
            host,
            number: changing.next_number,
            pinned: (!is_needed)
                .then_some(None)
                .map_or_else(OnceCell::new, OnceCell::with_value),
        })
    }

    /// Whether a pin of its pages that died before it was registered has yet to be undone.
    pub fn is_blocked(&self, pin: &Pin) -> bool {
        let (dead, pages) = (self.dead.lock(), pin.pages());
        let overlaps = |power: u32| {
            let first = pages.address().saturating_sub(1 << power);
            let mut near = dead.range((power, first, 0)..(power, pages.end(), 0));
            near.any(|((.., number), end)| *number < pin.number && *end > pages.address())
        };
        let powers = dead.first_key_value().zip(dead.last_key_value());
        pin.device.behaviour().releases_wait_for_kernels
            && powers.is_some_and(|((least, _), (most, _))| (least.0..=most.0).any(overlaps))
    }

    /// Pins the range now, or else as soon as nothing blocks that.
    pub fn make(&'static self, changing: &mut Changing<'_>, pin: &Arc<Pin>) {
        if pin.is_deferred() && self.is_blocked(pin) {
            changing.pins.push(Arc::downgrade(pin));
        } else {
            pin.pinned.get_or_init(|| self.pin_pages(pin));
        }
        self.deferred.store(changing.pins.len(), Relaxed);
    }

    pub fn make_deferred(&'static self) {
        if self.any_is_deferred() {
            let mut changing = self.lock();
            let pins = std::mem::take(&mut changing.pins);
            for pin in pins.iter().filter_map(Weak::upgrade) {
                self.make(&mut changing, &pin);
            }
            self.deferred.store(changing.pins.len(), Relaxed);
        }
    }

    /// What is to be released of a pin whose registration has ended.
    pub fn kill(&'static self, changing: &mut Changing<'_>, pin: Arc<Pin>) -> Option<DeadPin> {
        // A launch that waits for a deferred pin has a reference to it.
        let is_awaited = pin.is_deferred() && Arc::strong_count(&pin) > 1;
        if !is_awaited && pin.pinned().is_none() {
            changing.pins.pop_if(|it| it.as_ptr() == Arc::as_ptr(&pin));
            self.deferred.store(changing.pins.len(), Relaxed);
            return None;
        }
        changing.next_number += 1;
        let pages = pin.pages();
        let key = (
            pages.len().ilog2() + 1,
            pages.address(),
            changing.next_number,
        );
        self.dead.lock().insert(key, pages.end());
        let _listed = Listed { pins: self, key };
        Some(DeadPin { pin, _listed })
    }

    fn pin_pages(&'static self, pin: &Pin) -> Option<Buffer> {
        let (range, bytes) = (pin.host.extent().range(), pin.host.extent().len());
        // The rest is left to allocations, and to the system.
        if self.pinned_bytes.load(Relaxed) + bytes > os::physical_memory() / 2 {
            log::info!("{range:#x?} is not pinned: pins may take half of the host's memory");
            return None;
        }
        let pinned = pin.device.context().and_then(|it| pin.host.pin(&it));
        let pinned = pinned.inspect_err(|cause| log::info!("{range:#x?} is not pinned: {cause}"));
        Some(
            pinned
                .ok()?
                .guarded_by(Counted::new(&self.pinned_bytes, bytes)),
        )
    }
}

impl Releasable for DeadPin {
    fn is_unused(&self) -> bool {
        Arc::strong_count(&self.pin) == 1 && self.pin.pinned().is_none_or(Buffer::is_last_owner)
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        self.pins.dead.lock().remove(&self.key);
    }
}

/// Bytes that count towards a total for as long as this exists.
pub struct Counted(&'static AtomicUsize, usize);

impl Counted {
    pub fn new(total: &'static AtomicUsize, bytes: usize) -> Self {
        total.fetch_add(bytes, Relaxed);
        Self(total, bytes)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Relaxed);
    }
}
