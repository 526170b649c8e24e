//! The runtime's settings, read at each start of the library.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use crate::error::Result;
use crate::{profiler, settings};

const UNSET: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Batching {
    Off,
    /// On, unless the application can wait for a device through its driver.
    Auto,
    On,
}

pub struct Config {
    memory_cache: AtomicUsize,
    batching: AtomicU8,
    least_dynamic_local: AtomicUsize,
}

impl Config {
    pub const fn new() -> Self {
        Self {
            memory_cache: AtomicUsize::new(UNSET),
            batching: AtomicU8::new(Batching::Auto as u8),
            least_dynamic_local: AtomicUsize::new(0),
        }
    }

    pub fn read(&self, batches: Option<bool>) -> Result<()> {
        let threshold = settings::llvm_size("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD");
        let cache = settings::size("OFFLOAD_MEMORY_CACHE")?.or(threshold.filter(|&n| n == 0));
        self.memory_cache.store(cache.unwrap_or(UNSET), Relaxed);
        let batching = match settings::switch_or_auto("OFFLOAD_BATCH")?.unwrap_or(batches) {
            Some(false) => Batching::Off,
            Some(true) => Batching::On,
            None => Batching::Auto,
        };
        self.batching.store(batching as u8, Relaxed);
        let local = settings::llvm_size("LIBOMPTARGET_SHARED_MEMORY_SIZE");
        self.least_dynamic_local.store(local.unwrap_or(0), Relaxed);
        if profiler::is_on() {
            log::info!("launches are not batched: a kernel in a graph has no time of its own");
        }
        Ok(())
    }

    /// The freed bytes to keep for each device and kind of memory, if the user chose.
    pub fn memory_cache(&self) -> Option<usize> {
        Some(self.memory_cache.load(Relaxed)).filter(|&bytes| bytes != UNSET)
    }

    pub fn batching(&self) -> Batching {
        [Batching::Off, Batching::Auto, Batching::On][usize::from(self.batching.load(Relaxed))]
    }

    pub fn least_dynamic_local(&self) -> usize {
        self.least_dynamic_local.load(Relaxed)
    }
}
