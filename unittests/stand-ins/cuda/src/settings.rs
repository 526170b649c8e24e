//! What a test can set, in the environment or through `stand_in_cuda_*`.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use stand_in_common::{flag, setting};

pub const DRIVER_VERSION: i32 = if cfg!(cuda11) { 11_080 } else { 13_000 };
pub const NEWEST_PTX: (u32, u32) = if cfg!(cuda11) { (7, 8) } else { (9, 0) };

pub struct Settings {
    pub instant: bool,
    pub peers: bool,
    pub is_cooperative: bool,
    pub is_mig: bool,
    pub is_wsl: bool,
    pub queries_need_context: bool,
    pub refuses_pageable: bool,
    pub claims_pageable: bool,
    pub tears_down: bool,
    pub refuses_peer_fills: bool,
    pub queue_depth: u64,
    pub delay: Option<Duration>,
    pub hardware_queues: usize,
    pub device_memory: AtomicUsize,
    pub pinned_memory: AtomicUsize,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    instant: flag("STAND_IN_CUDA_INSTANT"),
    peers: !flag("STAND_IN_CUDA_NO_PEERS"),
    is_cooperative: !flag("STAND_IN_CUDA_NO_COOPERATION"),
    is_wsl: flag("STAND_IN_CUDA_WSL"),
    is_mig: flag("STAND_IN_CUDA_MIG"),
    queries_need_context: flag("STAND_IN_CUDA_QUERIES_NEED_CONTEXT"),
    refuses_pageable: flag("STAND_IN_CUDA_REFUSE_PAGEABLE"),
    claims_pageable: flag("STAND_IN_CUDA_CLAIM_PAGEABLE"),
    refuses_peer_fills: flag("STAND_IN_CUDA_REFUSE_PEER_FILLS"),
    tears_down: flag("STAND_IN_CUDA_TEAR_DOWN"),
    queue_depth: setting("STAND_IN_CUDA_QUEUE_DEPTH").unwrap_or(1024).max(1),
    delay: setting("STAND_IN_CUDA_DELAY_US").map(Duration::from_micros),
    hardware_queues: setting("CUDA_DEVICE_MAX_CONNECTIONS").unwrap_or(0),
    device_memory: AtomicUsize::new(setting("STAND_IN_CUDA_MEMORY").unwrap_or(16 << 30)),
    pinned_memory: AtomicUsize::new(setting("STAND_IN_CUDA_PINNED").unwrap_or(16 << 30)),
});

#[unsafe(no_mangle)]
extern "C" fn stand_in_cuda_set_memory(bytes: usize) {
    SETTINGS.device_memory.store(bytes, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn stand_in_cuda_set_pinned(bytes: usize) {
    SETTINGS.pinned_memory.store(bytes, Relaxed);
}
