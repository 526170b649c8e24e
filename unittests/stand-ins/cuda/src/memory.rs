//! The ranges of addresses that the driver knows.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use parking_lot::Mutex;
use stand_in_common::live::Live;
use stand_in_common::memory::{Block, Reach, is_mapped, page_size};
use stand_in_common::stop;

use crate::context::Context;
use crate::entry;
use crate::error::{HOST_MEMORY_ALREADY_REGISTERED, INVALID_VALUE, OUT_OF_MEMORY, Result, require};
use crate::settings::SETTINGS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    /// Device memory from `cuMemAllocAsync`.
    Pooled,
    Managed,
    Pinned,
    Registered,
    /// A module's variable.
    Global,
}

impl Kind {
    pub fn on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }
}

pub struct Region {
    pub start: usize,
    pub size: usize,
    pub kind: Kind,
    pub context: Arc<Context>,
    /// A device's ordinal, -1 for the host, or -2 before any prefetch.
    pub prefetched_to: AtomicI32,
    _block: Option<Block>,
    _charge: Option<Charge>,
}

/// Bytes taken from a device's memory or from the pinned memory, until dropped.
struct Charge {
    used: &'static AtomicUsize,
    size: usize,
    _live: Live,
}

impl Charge {
    fn new(context: &Context, kind: Kind, size: usize) -> Result<Self> {
        static PINNED_USED: AtomicUsize = AtomicUsize::new(0);
        let (used, limit) = match kind.on_host() {
            true => (&PINNED_USED, &SETTINGS.pinned_memory),
            false => (&context.device.memory_used, &SETTINGS.device_memory),
        };
        let add = |used: usize| {
            used.checked_add(size)
                .filter(|&sum| sum <= limit.load(Relaxed))
        };
        used.fetch_update(Relaxed, Relaxed, add)
            .map_err(|_| OUT_OF_MEMORY)?;
        let name = match kind {
            Kind::Device | Kind::Pooled | Kind::Global => "device",
            Kind::Managed => "managed",
            Kind::Pinned => "pinned",
            Kind::Registered => "registered",
        };
        let _live = Live::new(name, size);
        Ok(Self { used, size, _live })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.used.fetch_sub(self.size, Relaxed);
    }
}

/// Set in the address at which kernels see registered memory, where that is not the host's. No
/// address of the process has it.
const ALIAS_BIT: usize = 1 << 60;

static REGIONS: Mutex<BTreeMap<usize, Arc<Region>>> = Mutex::new(BTreeMap::new());

impl Region {
    fn over(context: Arc<Context>, kind: Kind, start: usize, size: usize) -> Self {
        Self {
            start,
            size,
            kind,
            context,
            prefetched_to: AtomicI32::new(-2),
            _block: None,
            _charge: None,
        }
    }

    /// Where kernels see `address`, which is inside the region.
    pub fn for_kernels(&self, address: usize) -> usize {
        match self.kind == Kind::Registered && SETTINGS.is_wsl {
            true => address | ALIAS_BIT,
            false => address,
        }
    }

    fn end(&self) -> usize {
        self.start + self.size
    }
}

pub fn allocate(context: Arc<Context>, kind: Kind, size: usize) -> Result<usize> {
    require(size > 0, INVALID_VALUE)?;
    let charge = Charge::new(&context, kind, size)?;
    let reach = match kind {
        Kind::Device | Kind::Pooled => Reach::DeviceOnly,
        Kind::Managed if SETTINGS.is_wsl => Reach::DeviceOnly,
        _ => Reach::HostToo,
    };
    let block = Block::new(size, reach).ok_or(OUT_OF_MEMORY)?;
    let start = block.address();
    let region = Region {
        _block: Some(block),
        _charge: Some(charge),
        ..Region::over(context, kind, start, size)
    };
    REGIONS.lock().insert(start, Arc::new(region));
    Ok(start)
}

pub fn add_global(context: Arc<Context>, start: usize, size: usize) {
    let region = Region::over(context, Kind::Global, start, size);
    REGIONS.lock().insert(start, Arc::new(region));
}

/// Pinning is by the page, so two ranges that share one overlap.
pub fn register(context: Arc<Context>, start: usize, size: usize, read_only: bool) -> Result {
    require(start != 0 && size > 0, INVALID_VALUE)?;
    let first = start - start % page_size();
    let end = start.checked_add(size);
    let end = end
        .and_then(|end| end.checked_next_multiple_of(page_size()))
        .ok_or(INVALID_VALUE)?;

    let mut regions = REGIONS.lock();
    match regions
        .range(..end)
        .next_back()
        .filter(|(_, other)| other.end() > first)
    {
        Some((_, other)) if other.kind == Kind::Registered => Err(HOST_MEMORY_ALREADY_REGISTERED),
        Some(_) => Err(INVALID_VALUE),
        None => Ok(()),
    }?;
    let charge = Charge::new(&context, Kind::Registered, size)?;
    require(can_pin(first, end - first, read_only), INVALID_VALUE)?;
    let region = Region {
        _charge: Some(charge),
        ..Region::over(context, Kind::Registered, start, size)
    };
    regions.insert(start, Arc::new(region));
    Ok(())
}

/// Faults the pages in, as pinning does, which fails if they lack the permission.
fn can_pin(start: usize, size: usize, read_only: bool) -> bool {
    let advice = if read_only {
        libc::MADV_POPULATE_READ
    } else {
        libc::MADV_POPULATE_WRITE
    };
    // SAFETY: this advice changes no contents.
    let populate = |size| unsafe { libc::madvise(start as _, size, advice) == 0 };
    // An empty range fails only on kernels before Linux 5.14, which lack the advice.
    is_mapped(start, size) && (populate(size) || !populate(0))
}

pub fn containing(address: usize) -> Option<Arc<Region>> {
    let regions = REGIONS.lock();
    let (_, region) = regions.range(..=address).next_back()?;
    (address < region.end()).then(|| region.clone())
}

/// A kernel's argument as its CPU build needs it. An alias becomes the host's address, and the
/// host's address one that faults.
pub fn swap_alias(word: usize) -> usize {
    let host = word & !ALIAS_BIT;
    match containing(host) {
        Some(region) if region.for_kernels(host) != host => word ^ ALIAS_BIT,
        _ => word,
    }
}

/// The region that holds a whole range, or `None` for pageable memory.
pub fn resolve(address: usize, size: usize) -> Result<Option<Arc<Region>>> {
    require(address != 0, INVALID_VALUE)?;
    let Some(region) = containing(address) else {
        return Ok(None);
    };
    require(size <= region.end() - address, INVALID_VALUE)?;
    if region.kind == Kind::Registered && !is_mapped(address, size) {
        let function = entry::function();
        stop!("{function}: the memory at {address:#x} was unmapped while it was registered");
    }
    Ok(Some(region))
}

/// The region of one of these kinds that starts at `address`.
pub fn starting_at(address: usize, kinds: &[Kind]) -> Option<Arc<Region>> {
    containing(address).filter(|region| region.start == address && kinds.contains(&region.kind))
}

/// The memory goes when the last operation that uses it has run.
pub fn remove(start: usize) {
    REGIONS.lock().remove(&start);
}

/// Frees what a context owns, and gives the sizes.
pub fn free_all(context: &Context) -> Vec<usize> {
    let mut regions = REGIONS.lock();
    let freed = regions.extract_if(.., |_, region| context.is(&region.context));
    freed.map(|(_, region)| region.size).collect()
}
