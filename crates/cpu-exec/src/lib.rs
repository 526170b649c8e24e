//! Loads CPU images and runs their kernels' groups on the calling thread.
//!
//! The CPU device runs waves of the width that an image was built for. The stand-in drivers run the
//! same images in waves of their own width.

mod abi;
mod check;
mod crash;
mod fibre;
mod float_mode;
mod group;
mod image;
mod loader;
mod runner;
mod sanitizers;
mod stacks;
mod wave;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use check::{Block, Blocks, Check, Finding};
pub use crash::CrashReports;
pub use image::{Global, Image, Kernel, LoadError};
pub use offload_images::cpu::{DYNAMIC_LOCAL as MAX_DYNAMIC_LOCAL, Parameter};
pub use runner::{Launch, Runner, Stop, Wait};
pub use sanitizers::{memory_is_checked, show_order_to_sanitizer};
pub use stacks::most_resident_groups;

/// Work-items in a group.
pub const MAX_GROUP_SIZE: u32 = 1024;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
