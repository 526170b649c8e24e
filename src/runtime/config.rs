//! The runtime's settings, read at each start of the library.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::error::Result;
use crate::{profiler, settings};

const UNSET: usize = usize::MAX;

static MEMORY_CACHE: AtomicUsize = AtomicUsize::new(UNSET);
static BATCH: AtomicBool = AtomicBool::new(true);
static LEAST_DYNAMIC_LOCAL: AtomicUsize = AtomicUsize::new(0);

pub fn read() -> Result<()> {
    let no_pool = settings::llvm_size("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD").filter(|&n| n == 0);
    let cache = settings::size("OFFLOAD_MEMORY_CACHE")?.or(no_pool);
    MEMORY_CACHE.store(cache.unwrap_or(UNSET), Relaxed);
    let batch = settings::switch("OFFLOAD_BATCH")?.unwrap_or(true);
    // A kernel inside a graph has no time of its own.
    BATCH.store(batch && !profiler::is_on(), Relaxed);
    let local = settings::llvm_size("LIBOMPTARGET_SHARED_MEMORY_SIZE");
    LEAST_DYNAMIC_LOCAL.store(local.unwrap_or(0), Relaxed);
    Ok(())
}

/// The freed bytes to keep for each device and kind of memory, if the user chose.
pub fn memory_cache() -> Option<usize> {
    Some(MEMORY_CACHE.load(Relaxed)).filter(|&bytes| bytes != UNSET)
}

pub fn batch() -> bool {
    BATCH.load(Relaxed)
}

pub fn least_dynamic_local() -> usize {
    LEAST_DYNAMIC_LOCAL.load(Relaxed)
}
