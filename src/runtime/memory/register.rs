//! Registered ranges of the application's own memory.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Memory;
use super::pin::{Changing, Pin, Pins};
use super::trim::POLLS_PER_MISS;
use crate::backend::owned::Buffer;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::profiler::Tally;
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::tracker::{self, Patience, Position, Precision, Retired, Scope};
use crate::types::AllocType;

/// One device's ranges.
#[derive(Default)]
pub struct Registry {
    ranges: Mutex<Ranges, { rank::POOL }>,
    /// Spares copies the lock while there are none.
    count: AtomicUsize,
}

#[derive(Default)]
struct Ranges {
    by_host: BTreeMap<usize, Registration>,
    /// Host addresses by device address, where the two differ.
    aliases: BTreeMap<usize, usize>,
}

struct Registration {
    pin: Arc<Pin>,
    users: usize,
    since: Position,
}

/// Part of a registered range.
pub struct Registered {
    pub host: Buffer,
    /// Where the device sees it, if it is pinned.
    pub pinned: Option<Buffer>,
}

/// The pins that a launch must wait for.
pub struct DeferredPins(Vec<Arc<Pin>>);

impl Registration {
    fn host(&self) -> Extent {
        self.pin.host.extent()
    }

    fn device_address(&self) -> usize {
        let on_device = self.pin.pinned().unwrap_or(&self.pin.host);
        on_device.extent().address()
    }
}

impl Ranges {
    /// The registration that holds `address` on the host or on the device, and the offset in it.
    fn find(&self, address: usize) -> Option<(&Registration, usize)> {
        let on_host = self.by_host.range(..=address).next_back();
        let on_host = on_host.map(|(start, found)| (found, address - start));
        let alias = self.aliases.range(..=address).next_back();
        let on_device = alias.map(|(start, host)| (&self.by_host[host], address - start));
        let mut candidates = on_host.into_iter().chain(on_device);
        candidates.find(|(found, offset)| *offset < found.host().len())
    }
}

impl Registry {
    fn with_ranges<T>(&self, read: impl FnOnce(&Ranges) -> Option<T>) -> Option<T> {
        (self.count.load(Relaxed) > 0).then(|| read(&self.ranges.lock()))?
    }

    /// `extent` may be given by either of its addresses, and must lie wholly in one registration.
    pub fn find(&self, extent: Extent) -> Option<Registered> {
        self.with_ranges(|ranges| {
            let (found, offset) = ranges.find(extent.address())?;
            let part = |buffer: &Buffer| buffer.slice(offset, extent.len());
            (extent.len() <= found.host().len() - offset).then(|| Registered {
                host: part(&found.pin.host),
                pinned: found.pin.pinned().map(part),
            })
        })
    }

    pub fn overlaps(&self, host: Extent) -> bool {
        let last = |ranges: &Ranges| Some(ranges.by_host.range(..host.end()).next_back()?.1.host());
        self.with_ranges(last).is_some_and(|it| it.overlaps(host))
    }

    pub fn tally(&self) -> Tally {
        Tally::of(
            self.ranges
                .lock()
                .by_host
                .values()
                .map(|it| it.host().len()),
        )
    }
}

impl Memory {
    /// Gives the address at which the device sees the range.
    pub fn register(
        &'static self,
        device: &'static Device,
        host: Buffer,
        pins: bool,
    ) -> Result<usize> {
        let address = host.extent().address();
        let block = self
            .table
            .find(address, |span, block| (span.cache.kind(), block));
        // As on LLVM, ranges in one host block all count as users of the block, and so may overlap.
        let whole = match block {
            Some((AllocType::Host, block)) if block.contains(host.extent()) => {
                self.block_buffer(block).map_or(host, |it| it.1)
            }
            _ => host,
        };
        let offset = address - whole.extent().address();
        Ok(self.add_user(device, whole, pins && block.is_none())? + offset)
    }

    fn add_user(&'static self, device: &'static Device, host: Buffer, pins: bool) -> Result<usize> {
        device.context()?;
        let (mut changing, registry, extent) =
            (self.pins.lock(), self.registry(device), host.extent());
        if let Some((_, known)) = registry
            .ranges
            .lock()
            .by_host
            .range_mut(..extent.end())
            .next_back()
        {
            if known.host().contains(extent) {
                known.users += 1;
                return Ok(known.device_address() + (extent.address() - known.host().address()));
            }
            if known.host().overlaps(extent) {
                bail!(
                    InvalidArgument,
                    "{:#x?} partly overlaps the registered range {:#x?}",
                    extent.range(),
                    known.host().range()
                );
            }
        }
        let pin = Pins::create(&mut changing, device, host, pins);
        if self.pins.is_blocked(&pin) {
            self.release_dead_pins(device, Patience::IfIdle);
            // The caller must be told the address, so this pin cannot be put off.
            if device.behaviour().relocates_pins && !tracker::in_callback() {
                self.tracker.wait_for("a registration", || {
                    self.release_dead_pins(device, Patience::Brief);
                    !self.pins.is_blocked(&pin)
                });
            }
        }
        self.pins.make(&mut changing, &pin);
        let registration = Registration {
            pin,
            users: 1,
            since: self.tracker.position(),
        };
        let (address, mut ranges) = (registration.device_address(), registry.ranges.lock());
        ranges.by_host.insert(extent.address(), registration);
        if address != extent.address() {
            ranges.aliases.insert(address, extent.address());
        }
        registry.count.store(ranges.by_host.len(), Relaxed);
        Ok(address)
    }

    /// Any address inside the range will do.
    pub fn unregister(&'static self, device: &'static Device, address: usize) -> Result<()> {
        let (mut changing, registry) = (self.pins.lock(), self.registry(device));
        let mut ranges = registry.ranges.lock();
        let start = ranges.find(address).map(|it| it.0.host().address());
        let Some(Entry::Occupied(mut entry)) = start.map(|it| ranges.by_host.entry(it)) else {
            bail!(
                InvalidArgument,
                "{address:#x} is not in a range that is registered with {device}"
            );
        };
        entry.get_mut().users -= 1;
        if entry.get().users == 0 {
            let registration = entry.remove();
            ranges.aliases.remove(&registration.device_address());
            registry.count.store(ranges.by_host.len(), Relaxed);
            drop(ranges);
            self.retire_pin(&mut changing, registration);
            drop(changing);
            self.release_dead_pins(device, Patience::IfIdle);
        }
        Ok(())
    }

    pub(super) fn unregister_all(&'static self, device: &Device) {
        let (mut changing, registry) = (self.pins.lock(), self.registry(device));
        let ranges = std::mem::take(&mut *registry.ranges.lock());
        registry.count.store(0, Relaxed);
        (ranges.by_host.into_values()).for_each(|it| self.retire_pin(&mut changing, it));
    }

    #[inline]
    pub fn has_deferred_pins(&self) -> bool {
        self.pins.any_is_deferred()
    }

    /// The deferred pins of the ranges that a launch's `arguments` point into.
    pub fn deferred_pins_in(
        &'static self,
        device: &Device,
        arguments: &[u8],
    ) -> Option<DeferredPins> {
        self.has_deferred_pins().then_some(())?;
        self.registry(device).with_ranges(|ranges| {
            let words = arguments
                .array_windows()
                .map(|it| usize::from_ne_bytes(*it));
            let named = words.filter_map(|word| Some(&ranges.find(word)?.0.pin));
            let pins = Vec::from_iter(named.filter(|pin| pin.is_deferred()).cloned());
            (!pins.is_empty()).then_some(DeferredPins(pins))
        })
    }

    /// Waits until the dead pins in the way can be undone, and makes the new ones.
    pub fn await_pins(&'static self, DeferredPins(pins): DeferredPins) {
        for pin in pins {
            self.tracker.wait_for("a launch on registered memory", || {
                self.release_dead_pins(pin.device, Patience::Brief);
                self.pins.make_deferred();
                !pin.is_deferred()
            });
        }
    }

    fn retire_pin(&'static self, changing: &mut Changing<'_>, registration: Registration) {
        let device = registration.pin.device;
        if let Some(dead) = self.pins.kill(changing, registration.pin) {
            let item = Retired::Release(device, Scope::Platform, Box::new(dead));
            self.tracker
                .retire(registration.since, Precision::Exact, item);
        }
    }

    fn release_dead_pins(&'static self, device: &Device, patience: Patience) {
        self.tracker.collect(POLLS_PER_MISS);
        let releases = self.tracker.releases(device.platform());
        if releases.pending_scopes().contains(&Scope::Platform) {
            releases.try_release(Scope::Platform, patience, || ());
        }
    }
}
