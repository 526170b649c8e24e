//! The devices, and what they say of themselves.

use std::sync::atomic::AtomicUsize;
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;
use stand_in_common::{setting, stop};

use crate::context::Primary;
use crate::error::{Error, INVALID_DEVICE, INVALID_VALUE, Result};
use crate::settings::SETTINGS;

pub const WARP_SIZE: u32 = 32;
pub const MULTIPROCESSORS: u32 = 4;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
/// The driver takes this much shared memory of each block for itself.
pub const RESERVED_SHARED: u32 = 1024;
pub const MAX_BLOCK_SIZE: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const DEFAULT_SHARED: u32 = 48 << 10;
pub const MAX_SHARED: u32 = 227 << 10;

pub struct Device {
    pub ordinal: i32,
    /// Its number before `CUDA_VISIBLE_DEVICES` is applied.
    pub slot: usize,
    pub sm: u32,
    pub primary: Mutex<Primary>,
    pub memory_used: AtomicUsize,
    /// A kernel's fault outlasts its context.
    pub fault: OnceLock<Error>,
}

pub static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let list = setting("STAND_IN_CUDA_DEVICES").unwrap_or_else(|| String::from("90,90"));
    let parse = |sm: &str| {
        let number = sm.trim().parse();
        number.unwrap_or_else(|_| stop!("STAND_IN_CUDA_DEVICES: `{sm}` is not a number like 90"))
    };
    let sms: Vec<u32> = list.split_terminator(',').map(parse).collect();
    let device = |(ordinal, slot)| Device {
        ordinal,
        slot,
        sm: sms[slot],
        primary: Mutex::default(),
        memory_used: AtomicUsize::new(0),
        fault: OnceLock::new(),
    };
    (0..).zip(visible_slots(sms.len())).map(device).collect()
});

/// The list ends at the first entry that names no device.
fn visible_slots(count: usize) -> Vec<usize> {
    let Some(list) = setting::<String>("CUDA_VISIBLE_DEVICES") else {
        return (0..count).collect();
    };
    let slot = |entry: &str| entry.trim().parse().ok().filter(|&slot| slot < count);
    list.split(',').map_while(slot).collect()
}

pub fn get(ordinal: i32) -> Result<&'static Device> {
    DEVICES.get(ordinal as usize).ok_or(INVALID_DEVICE)
}

impl Device {
    pub fn uuid(&self) -> [u8; 16] {
        let mut uuid = *b"stand-in device\0";
        uuid[15] = self.slot as u8 + 1;
        uuid
    }

    /// By `CUdevice_attribute`. A feature that is not listed is reported as absent.
    pub fn attribute(&self, attribute: i32) -> Result<u32> {
        const KNOWN: i32 = if cfg!(cuda11) { 124 } else { 147 };
        Ok(match attribute {
            1 => MAX_BLOCK_SIZE,
            2..=4 => MAX_BLOCK[attribute as usize - 2],
            5..=7 => MAX_GRID[attribute as usize - 5],
            8 => DEFAULT_SHARED,
            9 => 64 << 10, // constant memory
            10 => WARP_SIZE,
            11 => i32::MAX as u32, // pitch
            12 | 82 => 64 << 10,   // registers per block and per multiprocessor
            13 => 1_980_000,       // clock, in kHz
            14 => 512,             // texture alignment
            16 => MULTIPROCESSORS,
            33 => self.slot as u32 + 1, // PCI bus
            36 => 2_619_000,            // memory clock, in kHz
            37 => 5120,                 // memory bus width
            38 => 50 << 20,             // L2 cache
            39 => THREADS_PER_MULTIPROCESSOR,
            40 => 3, // copy engines
            75 => self.sm / 10,
            76 => self.sm % 10,
            81 => MAX_SHARED + RESERVED_SHARED, // shared memory per multiprocessor
            95 => SETTINGS.is_cooperative.into(),
            97 => MAX_SHARED,
            106 => BLOCKS_PER_MULTIPROCESSOR,
            // Concurrent access to managed memory, and host pointers to registered memory.
            89 | 91 => (!SETTINGS.is_wsl).into(),
            // Overlapped copies, mapped host memory, concurrent kernels, unified addressing,
            // managed memory, registration, read-only registration, and memory pools.
            15 | 19 | 31 | 41 | 83 | 99 | 113 | 115 => 1,
            17..=KNOWN => 0,
            _ => return Err(INVALID_VALUE),
        })
    }
}
