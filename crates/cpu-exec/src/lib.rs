//! Loads CPU images and runs their kernels' groups on the calling thread.
//!
//! The CPU device runs waves of the width that an image was built for. The stand-in drivers run the
//! same images in waves of their own width.

mod abi;
mod checker;
mod fibre;
mod float_mode;
mod group;
mod image;
mod loader;
mod runner;
mod stacks;
mod wave;

pub use checker::memory_is_checked;
pub use image::{Global, Image, Kernel, LoadError};
pub use offload_images::cpu::{DYNAMIC_LOCAL as MAX_DYNAMIC_LOCAL, Parameter};
pub use runner::{Launch, Runner, Stop, Wait};

/// Work-items in a group.
pub const MAX_GROUP_SIZE: u32 = 1024;
