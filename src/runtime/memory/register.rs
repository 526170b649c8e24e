//! Registered ranges of the program's own memory. Pinning them is best effort.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};

use super::{table, trim};
use crate::backend::Memory;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::os;
use crate::profiler::Tally;
use crate::runtime::device::Device;
use crate::runtime::ledger::{self, Retired};
use crate::types::AllocType;

/// Held across a whole registration, so that look-ups need not wait for the driver to pin. It
/// guards the pins that were unregistered but may not be undone yet.
static CHANGING: Mutex<Vec<(Extent, Weak<dyn Memory>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct Registry(RwLock<Ranges>);

#[derive(Default)]
struct Ranges {
    by_host: BTreeMap<usize, Registration>,
    /// Host addresses by device address, where the two differ.
    aliases: BTreeMap<usize, usize>,
}

struct Registration {
    host: Extent,
    pin: Option<Arc<dyn Memory>>,
    users: usize,
}

/// Part of a registered range.
#[derive(Clone, Copy)]
pub struct Registered {
    pub host: Extent,
    /// Where the device sees it, if it is pinned.
    pub pinned: Option<Extent>,
}

impl Registration {
    fn part(&self, offset: usize, len: usize) -> Registered {
        let pinned = self.pin.as_ref().map(|pin| pin.extent().slice(offset, len));
        Registered {
            host: self.host.slice(offset, len),
            pinned,
        }
    }
}

impl Registered {
    fn device_address(self) -> usize {
        self.pinned.unwrap_or(self.host).address()
    }
}

impl Ranges {
    /// The registration that holds `address` on the host or on the device, and the offset in it.
    fn find(&self, address: usize) -> Option<(&Registration, usize)> {
        let on_host = self
            .by_host
            .range(..=address)
            .next_back()
            .map(|(start, found)| (found, address - start));
        let alias = self.aliases.range(..=address).next_back();
        let on_device = alias.map(|(start, host)| (&self.by_host[host], address - start));
        on_host
            .into_iter()
            .chain(on_device)
            .find(|(found, offset)| *offset < found.host.len())
    }
}

/// `extent` may be given by either of its addresses, and must lie wholly in one registration.
pub fn registered(device: &Device, extent: Extent) -> Option<Registered> {
    let ranges = device.memory.registry.0.read();
    let (found, offset) = ranges.find(extent.address())?;
    (extent.len() <= found.host.len() - offset).then(|| found.part(offset, extent.len()))
}

/// Gives the address at which the device sees the range.
pub fn register(device: &'static Device, host: Extent) -> Result<usize> {
    // As on LLVM, ranges in one host block all count as users of the block, and so may overlap.
    let whole = table::find(host.address())
        .filter(|block| block.kind == AllocType::Host && block.extent.contains(host))
        .map_or(host, |block| block.extent);
    Ok(add_user(device, whole)? + (host.address() - whole.address()))
}

fn add_user(device: &'static Device, host: Extent) -> Result<usize> {
    let context = device.open()?.context.clone();
    let mut unpinning = CHANGING.lock();
    let registry = &device.memory.registry.0;
    if let Some((_, known)) = registry.write().by_host.range_mut(..host.end()).next_back() {
        if known.host.contains(host) {
            known.users += 1;
            return Ok(known
                .part(host.address() - known.host.address(), host.len())
                .device_address());
        }
        if known.host.overlaps(host) {
            bail!(
                InvalidArgument,
                "{:#x?} partly overlaps the registered range {:#x?}",
                host.range(),
                known.host.range()
            );
        }
    }
    let pin = if table::find(host.address()).is_some() {
        None
    } else if !clear_old_pins(device, host, &mut unpinning) {
        log::info!(
            "{:#x?} is not pinned: unfinished work keeps an earlier pin of its pages alive",
            host.range()
        );
        None
    } else {
        context
            .pin(host)
            .inspect_err(|cause| log::info!("{:#x?} is not pinned: {cause}", host.range()))
            .ok()
    };
    let registration = Registration {
        host,
        pin: pin.map(Arc::from),
        users: 1,
    };
    let address = registration.part(0, host.len()).device_address();
    let mut ranges = registry.write();
    ranges.by_host.insert(host.address(), registration);
    if address != host.address() {
        ranges.aliases.insert(address, host.address());
    }
    Ok(address)
}

/// Any address inside the range will do.
pub fn unregister(device: &'static Device, address: usize) -> Result<()> {
    let mut unpinning = CHANGING.lock();
    let mut ranges = device.memory.registry.0.write();
    let start = ranges.find(address).map(|(found, _)| found.host.address());
    let Some(Entry::Occupied(mut entry)) = start.map(|start| ranges.by_host.entry(start)) else {
        bail!(
            InvalidArgument,
            "{address:#x} is not in a range that is registered with {device}"
        );
    };
    entry.get_mut().users -= 1;
    if entry.get().users == 0
        && let Registration {
            host,
            pin: Some(pin),
            ..
        } = entry.remove()
    {
        ranges.aliases.remove(&pin.extent().address());
        drop(ranges);
        unpinning.retain(|(_, pin)| pin.strong_count() > 0);
        unpinning.push((host, Arc::downgrade(&pin)));
        let platform = device.platform();
        ledger::retire(Retired::Garbage(platform, Box::new(pin)));
        ledger::collect();
        platform.gate.release_if_idle(platform);
    }
    Ok(())
}

pub fn held(device: &Device) -> Tally {
    let ranges = device.memory.registry.0.read();
    Tally::of(ranges.by_host.values().map(|range| range.host.len()))
}

pub fn retire_all(device: &'static Device) {
    let ranges = std::mem::take(&mut *device.memory.registry.0.write());
    for pin in ranges
        .by_host
        .into_values()
        .filter_map(|registration| registration.pin)
    {
        ledger::retire(Retired::Garbage(device.platform(), Box::new(pin)));
    }
}

/// After `olMemUnregister` the program may unmap its pages and get others at the same address. A
/// pin whose release was put off would still lead the device to the old ones, so it must go first.
fn clear_old_pins(
    device: &Device,
    host: Extent,
    unpinning: &mut Vec<(Extent, Weak<dyn Memory>)>,
) -> bool {
    let page = os::page_size();
    let shares_page = |old: Extent| {
        old.address() / page < host.end().div_ceil(page)
            && host.address() / page < old.end().div_ceil(page)
    };
    let mut is_clear = || {
        unpinning.retain(|(_, pin)| pin.strong_count() > 0);
        !unpinning.iter().any(|(old, _)| shares_page(*old))
    };
    if !device.behaviour().releases_wait_for_kernels || is_clear() {
        return true;
    }
    if trim::await_device_briefly(device.platform()) {
        ledger::collect();
        drop(device.platform().gate.release_now());
    }
    is_clear()
}
