//! The three kinds of memory, the runtime's own pinned scratch, and registered ranges.

mod cache;
mod class;
mod for_kernel;
mod pool;
mod register;
mod scratch;
mod shortage;
mod table;
mod trim;

use super::device::{self, Device};
use super::ledger::{self, Retired};
use crate::error::{Result, bail, error};
use crate::extent::Extent;
use crate::profiler::{self, LiveObjects};
use crate::types::AllocType;
pub(super) use cache::FreedBlock;
use cache::{Cache, Use};
pub(super) use for_kernel::{allocate_for_kernel, free_for_kernel};
use pool::Pool;
use register::Registry;
pub(super) use register::{Registered, registered};
pub use register::{register, unregister};
pub(super) use scratch::Scratch;
pub use shortage::empty_cache;
pub(super) use shortage::making_room;
pub(super) use table::find as find_block;

/// A device's share of all this.
#[derive(Default)]
pub(super) struct DeviceMemory {
    pools: [Pool; Use::ALL.len()],
    registry: Registry,
}

#[derive(Clone, Copy)]
pub struct BlockInfo {
    pub device: &'static Device,
    pub kind: AllocType,
    /// Of the size that was asked for.
    pub extent: Extent,
}

/// Gives the block's address.
pub fn allocate(device: &'static Device, kind: AllocType, size: usize) -> Result<usize> {
    device.open_if_shared();
    Ok(Cache::new(device, Use::Program(kind))
        .allocate(size)?
        .1
        .address())
}

/// The block is used again only after all work submitted so far.
pub fn free(address: usize) -> Result<()> {
    ledger::retire(Retired::Block(claim(address)?));
    trim::trim_if_over();
    Ok(())
}

pub fn block_info(address: usize) -> Result<BlockInfo> {
    table::find(address).ok_or_else(|| {
        error!(
            NotFound,
            "{address:#x} is not inside a live olMemAlloc block"
        )
    })
}

fn claim(address: usize) -> Result<FreedBlock> {
    if let Some(block) = table::claim(address) {
        return Ok(block);
    }
    match table::find(address) {
        Some(BlockInfo { extent, .. }) => {
            bail!(
                InvalidArgument,
                "{address:#x} is inside the block at {:#x}, not its start",
                extent.address()
            )
        }
        None => bail!(
            InvalidArgument,
            "{address:#x} is not from olMemAlloc, or has already been freed"
        ),
    }
}

/// The blocks and the registered ranges that the program holds.
pub(super) fn live_objects() -> LiveObjects {
    let blocks = table::held().into_iter().map(|(cache, tally)| {
        let kind = profiler::word_for(cache.kind());
        (
            format!("blocks of {kind} memory on {}", cache.device),
            tally,
        )
    });
    let ranges = device::all().map(|device| {
        (
            format!("ranges registered with {device}"),
            register::held(device),
        )
    });
    blocks.chain(ranges).collect()
}

/// One tick of the housekeeper. True if no cache holds anything.
pub(super) fn age_caches() -> bool {
    Cache::all().filter(|cache| !cache.age()).count() == 0
}

/// At the last shutdown, all memory goes once the work that may use it is done.
pub(super) fn retire_all() {
    device::all().for_each(register::retire_all);
    Cache::all().for_each(Cache::retire_all);
}
