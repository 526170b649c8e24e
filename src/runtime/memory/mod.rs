//! The three kinds of memory, staging buffers, registered ranges, and what lies at an address.

mod cache;
mod class;
mod for_kernel;
mod pin;
mod pool;
mod register;
mod shortage;
mod staging;
mod table;
mod trim;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::config::Config;
use super::device::Device;
use super::sync::{Mutex, rank};
use super::tracker::Tracker;
use crate::backend::DriverAccess;
use crate::backend::owned::Buffer;
use crate::error::{Result, bail, error};
use crate::extent::Extent;
use crate::profiler::{self, LiveObjects, Tally};
use crate::types::AllocType;
use cache::{Cache, Use};
use pin::Pins;
use pool::Layout;
pub use register::Registered;
use register::Registry;
use shortage::{Growths, is_short};
use table::{Claimed, Span, Table};

pub struct Memory {
    config: &'static Config,
    tracker: &'static Tracker,
    /// By the device's `id`.
    devices: boxcar::Vec<DeviceMemory>,
    table: Table,
    /// The variables of loaded images that the application has looked up, by address.
    globals: Mutex<BTreeMap<usize, (&'static Device, Buffer)>, { rank::LEAF }>,
    pins: Pins,
    growths: Growths,
    /// Work in flight has kept a cache that has rivals above its limit.
    has_excess: AtomicBool,
    /// Kernels' requests that were given up, and are still in the driver.
    overdue_mallocs: AtomicUsize,
}

struct DeviceMemory {
    caches: [Cache; Use::ALL.len()],
    registry: Registry,
}

#[derive(Clone, Copy)]
pub struct BlockInfo {
    pub device: &'static Device,
    pub kind: AllocType,
    /// Of the size that was asked for.
    pub extent: Extent,
}

impl Memory {
    pub(super) const fn new(config: &'static Config, tracker: &'static Tracker) -> Self {
        Self {
            config,
            tracker,
            devices: boxcar::Vec::new(),
            table: Table::new(),
            globals: Mutex::new(BTreeMap::new()),
            pins: Pins::new(),
            growths: Growths::new(),
            has_excess: AtomicBool::new(false),
            overdue_mallocs: AtomicUsize::new(0),
        }
    }

    /// Devices come by rising `id`, at every start.
    pub(super) fn add_device(&'static self, device: &'static Device) {
        if device.id == self.devices.count() {
            self.devices.push(DeviceMemory {
                caches: Use::ALL.map(|purpose| Cache::new(self, device, purpose)),
                registry: Registry::default(),
            });
        }
    }

    /// Gives the block's address.
    #[inline]
    pub fn allocate(&'static self, device: &Device, kind: AllocType, size: usize) -> Result<usize> {
        device.leave_current();
        let (cache, now) = (
            self.cache(device, Use::Application(kind)),
            self.tracker.position(),
        );
        let hand_out = |block, span: &Span| span.hand_out(block, size, now);
        if let Some(address) = cache.take(size, hand_out) {
            return Ok(address);
        }
        cache.check_size(size)?;
        cache.relieve();
        let grow = |other| match other == kind {
            true => cache.take_or_grow(size, hand_out),
            false => cache.grow(other, Layout::unshared(size), size, hand_out),
        };
        self.making_room(device, kind, size, || self.past_pins(device, kind, grow))
    }

    /// Our pins must not cost an allocation its room, and kernels may be relying on them. So where
    /// they have used up the pinned memory, this has `allocate` take managed memory instead.
    pub(super) fn past_pins<T>(
        &self,
        device: &Device,
        kind: AllocType,
        allocate: impl Fn(AllocType) -> Result<T>,
    ) -> Result<T> {
        let result = allocate(kind);
        let managed_will_do = kind == AllocType::Host && !device.behaviour().owns_managed_memory;
        if is_short(&result) && managed_will_do && self.pins.any_is_pinned() {
            log::info!("registered ranges have used up the pinned memory; using managed memory");
            return allocate(AllocType::Managed).or(result);
        }
        result
    }

    /// `alignment` is a power of two.
    pub fn allocate_aligned(
        &'static self,
        device: &Device,
        kind: AllocType,
        size: usize,
        alignment: usize,
    ) -> Result<usize> {
        let padding = alignment.saturating_sub(class::ALIGNMENT);
        let start = self.allocate(device, kind, size.saturating_add(padding))?;
        let block = Extent::new(start.next_multiple_of(alignment), size);
        self.table.narrow(start, block);
        Ok(block.address())
    }

    /// The block is used again only after the work that was submitted since its allocation.
    #[inline]
    pub fn free(&'static self, address: usize) -> Result<()> {
        let claimed = self.claim(address)?;
        let (cache, size) = (claimed.cache, claimed.stride);
        if cache.retire(claimed) + cache.cached_beside() > cache.limit() {
            cache.trim_after_free(size);
        }
        Ok(())
    }

    #[inline]
    pub fn block_info(&self, address: usize) -> Result<BlockInfo> {
        let describe = |span: &Span, extent| BlockInfo {
            device: span.cache.device,
            kind: span.cache.kind(),
            extent,
        };
        let not_found = || {
            error!(
                NotFound,
                "{address:#x} is not inside a live olMemAlloc block"
            )
        };
        self.table.find(address, describe).ok_or_else(not_found)
    }

    /// The block that `extent` starts in, and its device.
    pub(super) fn block_buffer(&self, extent: Extent) -> Option<(&'static Device, Buffer)> {
        self.table.find(extent.address(), |span, block| {
            let offset = block.address() - span.extent().address();
            (span.cache.device, span.buffer.slice(offset, block.len()))
        })
    }

    /// `extent`, if it lies in a variable of a loaded image, and its device.
    pub(super) fn global_buffer(&self, extent: Extent) -> Option<(&'static Device, Buffer)> {
        let globals = self.globals.lock();
        let (start, (device, variable)) = globals.range(..=extent.address()).next_back()?;
        let part = || variable.slice(extent.address() - start, extent.len());
        variable
            .extent()
            .contains(extent)
            .then(|| (*device, part()))
    }

    pub(super) fn add_global(&self, device: &'static Device, variable: Buffer) {
        let address = variable.extent().address();
        self.globals.lock().insert(address, (device, variable));
    }

    pub(super) fn remove_global(&self, variable: Extent) {
        self.globals.lock().remove(&variable.address());
    }

    /// An image that makes RPC calls is being loaded, under a hold. Its kernels cannot have the
    /// cache emptied, so from now on that keeps less.
    pub(super) fn add_rpc_image(&'static self, device: &Device) {
        for cache in &self.devices[device.id].caches {
            cache.rpc_images.fetch_add(1, Relaxed);
        }
    }

    pub(super) fn remove_rpc_image(&'static self, device: &Device) {
        for cache in &self.devices[device.id].caches {
            cache.rpc_images.fetch_sub(1, Relaxed);
        }
    }

    /// Brings the device's caches within their limits, which have just fallen.
    pub(super) fn apply_limits(&'static self, device: &Device) {
        for cache in &self.devices[device.id].caches {
            if cache.idle_bytes() + cache.cached_beside() > cache.limit() {
                cache.trim_after_free(usize::MAX);
            }
        }
    }

    pub(super) fn registry(&'static self, device: &Device) -> &'static Registry {
        &self.devices[device.id].registry
    }

    /// The blocks and the registered ranges that the application holds.
    pub(super) fn live_objects(&'static self) -> LiveObjects {
        let mut live = Vec::new();
        for cache in self.caches().filter(|it| it.purpose != Use::Staging) {
            let (kind, pool) = (profiler::word_for(cache.kind()), cache.pool.lock());
            let tally = Tally::of(pool.spans().flat_map(|it| it.span.live_sizes()));
            live.push((
                format!("blocks of {kind} memory on {}", cache.device),
                tally,
            ));
        }
        for (_, memory) in &self.devices {
            let name = format!("ranges registered with {}", memory.caches[0].device);
            live.push((name, memory.registry.tally()));
        }
        live.into_iter().collect()
    }

    /// The last shutdown takes everything back from the application. All work is done.
    pub(super) fn retire_all(&'static self) {
        for (_, memory) in &self.devices {
            self.unregister_all(memory.caches[0].device);
        }
        self.pins.make_deferred();
        for cache in self.caches().filter(|it| it.purpose != Use::Staging) {
            let mut live = Vec::new();
            for owned in cache.pool.lock().spans() {
                let before = live.len();
                live.extend((0..owned.span.blocks()).filter_map(|it| owned.span.claim(it)));
                // The application's own hold on the driver keeps such blocks usable.
                if live.len() > before && cache.device.access() == DriverAccess::Loaded {
                    owned
                        .memory
                        .upgrade()
                        .inspect(|it| it.leave_to_application());
                }
            }
            live.into_iter().for_each(|it| _ = cache.put(it.block));
        }
    }

    #[inline]
    fn cache(&'static self, device: &Device, purpose: Use) -> &'static Cache {
        &self.devices[device.id].caches[purpose.index()]
    }

    fn caches(&'static self) -> impl Iterator<Item = &'static Cache> {
        self.devices.iter().flat_map(|(_, device)| &device.caches)
    }

    #[inline]
    fn claim(&self, address: usize) -> Result<Claimed> {
        if let Some(claimed) = self.table.claim(address) {
            return Ok(claimed);
        }
        match self.table.find(address, |_, block| block.address()) {
            Some(start) => bail!(
                InvalidArgument,
                "{address:#x} is inside the block at {start:#x}, not its start"
            ),
            None => bail!(
                InvalidArgument,
                "{address:#x} is not from olMemAlloc, or has already been freed"
            ),
        }
    }
}
