//! A device's memory for one use: handing out blocks, from its pool or from the driver.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Memory;
use super::class::LARGEST_SMALL;
use super::pin::Counted;
use super::pool::{Block, Layout, OwnedSpan, Pool};
use super::table::{Claimed, Span};
use crate::backend::owned::Buffer;
use crate::backend::{BlockChange, DriverAccess};
use crate::error::{Result, bail};
use crate::os;
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::tracker::{Precision, Releases, Retired, Reuse, Scope};
use crate::types::{AllocType, Errc};

/// Beyond every address space.
const LARGEST_BLOCK: usize = 1 << 56;
/// How often a driver may return an address that another driver's block has.
const MOST_CLASHES: usize = 64;
const HOST_LIMIT: usize = 1 << 30;
const DEVICE_LIMIT: usize = 4 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Application(AllocType),
    /// Pinned memory of the runtime's own. The address table does not know it.
    Staging,
}

impl Use {
    pub const ALL: [Self; 4] = [
        Self::Application(AllocType::Host),
        Self::Application(AllocType::Device),
        Self::Application(AllocType::Managed),
        Self::Staging,
    ];

    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Application(AllocType::Host) => 0,
            Self::Application(AllocType::Device) => 1,
            Self::Application(AllocType::Managed) => 2,
            Self::Staging => 3,
        }
    }
}

pub struct Cache {
    pub memory: &'static Memory,
    pub device: &'static Device,
    pub purpose: Use,
    pub pool: Mutex<Pool, { rank::POOL }>,
    /// Bytes that come back by themselves once work in flight is done.
    pub held: AtomicUsize,
    /// How many of those an allocation accepts before it waits, where that is more than usual.
    pub most_held: AtomicUsize,
    /// Bytes on their way back to the driver.
    pub releasing: AtomicUsize,
    /// The device's loaded images that make RPC calls.
    pub rpc_images: AtomicUsize,
}

impl Reuse for Cache {
    /// For a block that counts as held.
    fn reuse(&'static self, token: u64) {
        // In this order, a thread that is short of memory finds the block in one place or both.
        let (stride, _) = self.put(token.into());
        self.held.fetch_sub(stride, SeqCst);
    }
}

impl Cache {
    pub fn new(memory: &'static Memory, device: &'static Device, purpose: Use) -> Self {
        Self {
            memory,
            device,
            purpose,
            pool: Mutex::default(),
            held: 0.into(),
            most_held: 0.into(),
            releasing: 0.into(),
            rpc_images: 0.into(),
        }
    }

    pub fn kind(&self) -> AllocType {
        match self.purpose {
            Use::Application(kind) => kind,
            Use::Staging => AllocType::Host,
        }
    }

    pub fn releases(&self) -> &'static Releases {
        self.memory.tracker.releases(self.device.platform())
    }

    pub fn scope(&self) -> Scope {
        match self.kind() {
            AllocType::Device => Scope::Device(self.device.id),
            AllocType::Host | AllocType::Managed => Scope::Platform,
        }
    }

    /// Whether others allocate from the device who cannot have the cache emptied: the application
    /// through the driver, or a kernel.
    #[inline]
    pub fn has_rivals(&self) -> bool {
        self.purpose != Use::Staging
            && (self.device.access() != DriverAccess::None
                || (self.rpc_images.load(Relaxed) > 0 && self.kind() != AllocType::Host))
    }

    /// The most bytes to keep in unused spans.
    #[inline]
    pub fn limit(&self) -> usize {
        let total = self.device.info().global_memory as usize;
        let default = match self.purpose {
            Use::Staging => return HOST_LIMIT,
            _ if self.device.behaviour().exact_allocations => return 0,
            Use::Application(AllocType::Host) if self.has_rivals() => HOST_LIMIT.min(total / 64),
            Use::Application(AllocType::Host) => HOST_LIMIT,
            Use::Application(_) if self.has_rivals() => total / 64,
            Use::Application(_) => (total / 8).min(DEVICE_LIMIT),
        };
        self.memory.config.memory_cache().unwrap_or(default)
    }

    /// With the two kinds that take room on the device, this keeps the waste below 1% of it.
    #[inline]
    fn waste_budget(&self) -> usize {
        self.device.info().global_memory as usize / 256
    }

    /// Shows `with` a block from the pool.
    #[inline]
    pub fn take<T>(&self, size: usize, with: impl FnOnce(Block, &Span) -> T) -> Option<T> {
        if size > LARGEST_BLOCK || self.limit() == 0 {
            return None;
        }
        let mut pool = self.pool.lock();
        let (block, span) = pool.take(size, self.waste_budget())?;
        Some(with(block, span))
    }

    /// Refuses what can never fit, before anything is waited for or asked of the driver.
    pub fn check_size(&self, size: usize) -> Result<()> {
        let (device, info) = (self.device, self.device.info());
        let most = match self.kind() {
            _ if device.is_virtual_host() => LARGEST_BLOCK,
            AllocType::Device => info.max_allocation as usize,
            AllocType::Host => os::physical_memory(),
            AllocType::Managed => info.global_memory as usize + os::physical_memory(),
        };
        if size > most {
            bail!(
                OutOfResources,
                "{size} bytes are more than the {most} that {device} can allocate"
            );
        }
        Ok(())
    }

    /// Takes a block from the pool, or else new memory from the driver. It never waits for work.
    pub fn take_or_grow<T>(
        &'static self,
        size: usize,
        with: impl Fn(Block, &Span) -> T,
    ) -> Result<T> {
        if let Some(found) = self.take(size, &with) {
            return Ok(found);
        }
        // An IPC handle stands for a whole allocation of the driver's.
        let shares_medium =
            self.kind() != AllocType::Device || self.device.access() == DriverAccess::None;
        let layout = match self.limit() {
            0 => Layout::unshared(size),
            _ => (self.pool.lock()).layout_for(size, self.waste_budget(), shares_medium),
        };
        match self.grow(self.kind(), layout, size, &with) {
            Err(cause) if cause.code() == Errc::OutOfResources && layout.bytes() > size => {
                self.grow(self.kind(), Layout::unshared(size), size, with)
            }
            result => result,
        }
    }

    /// Adds a span of the driver's memory of this `kind`, and shows `with` its first block.
    pub fn grow<T>(
        &'static self,
        kind: AllocType,
        layout: Layout,
        size: usize,
        with: impl FnOnce(Block, &Span) -> T,
    ) -> Result<T> {
        let context = self.device.context()?;
        // Kept until the end, so that the driver has to find another address.
        let mut clashes = Vec::new();
        let find_span = || {
            while clashes.len() < MOST_CLASHES {
                let allocate = || Buffer::allocate(&context, kind, layout.bytes());
                let (buffer, memory) = self.memory.growths.count(allocate)?;
                let mut pool = self.pool.lock();
                let span = Arc::new(Span::new(self, pool.next_key(), buffer, &memory, layout));
                if self.purpose == Use::Staging || self.memory.table.insert(&span) {
                    let (block, span) = pool.add(span, memory, layout, size);
                    return Ok(with(block, span));
                }
                clashes.push(span.buffer.clone());
            }
            let device = self.device;
            bail!(
                OutOfResources,
                "{device} gives only addresses that another device has"
            )
        };
        let result = find_span();
        clashes.into_iter().for_each(|it| self.release(it));
        result
    }

    /// Gives the block's stride, and the bytes that are cached now. Never calls a driver.
    #[inline]
    pub fn put(&'static self, block: Block) -> (usize, usize) {
        let mut pool = self.pool.lock();
        let (stride, cached) = (pool.put(block), pool.cached);
        drop(pool);
        if cached > 0 {
            self.memory.tracker.housekeeper.wake();
        }
        (stride, cached)
    }

    /// Takes a block back once the work since its allocation is done. Gives the bytes that the
    /// cache now has, free or held.
    #[inline]
    pub fn retire(&'static self, claimed: Claimed) -> usize {
        let tracker = self.memory.tracker;
        if tracker.is_quiet_since(claimed.allocated_at) {
            return self.put(claimed.block).1 + self.held.load(Relaxed);
        }
        if claimed.is_watched && tracker.is_issued_since(claimed.allocated_at) {
            (self.pool.lock().span_of(claimed.block))
                .note(claimed.block, BlockChange::FreedBehindWork);
        }
        self.held.fetch_add(claimed.stride, SeqCst);
        // A fence for each small block would cost more than the block.
        let precision = match claimed.stride > LARGEST_SMALL {
            true => Precision::Exact,
            false => Precision::Lazy,
        };
        let item = Retired::Reuse(self, claimed.block.into());
        tracker.retire(claimed.allocated_at, precision, item);
        self.idle_bytes()
    }

    pub fn cached(&self) -> usize {
        self.pool.lock().cached
    }

    pub fn idle_bytes(&self) -> usize {
        // Under the lock, no block can pass from the pool to being held unseen.
        let pool = self.pool.lock();
        pool.cached + self.held.load(SeqCst)
    }

    /// Has the spans that `choose` removes from the pool released.
    pub fn evict(&'static self, choose: impl FnOnce(&mut Pool) -> Vec<OwnedSpan>) {
        // Held to the end, so that each span is always in the pool or among the pending releases.
        let mut pool = self.pool.lock();
        for owned in choose(&mut pool) {
            if self.purpose != Use::Staging {
                self.memory.table.remove(&owned.span);
            }
            let buffer = owned.span.buffer.clone();
            drop(owned);
            self.release(buffer);
        }
    }

    fn release(&'static self, buffer: Buffer) {
        let counted = Counted::new(&self.releasing, buffer.extent().len());
        self.releases()
            .push(self.scope(), Box::new((buffer, counted)));
    }
}
