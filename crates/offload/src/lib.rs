//! Runs kernels on NVIDIA and AMD GPUs, and on the CPU. The runtime of `libLLVMOffload` is linked
//! into the program, and finds the drivers when it starts.
//!
//! ```
//! use offload::{Device, LaunchConfig};
//! # let image = &offload_build::Kernels::new().file("examples/scale.c").targets(["cpu"]).build()?;
//!
//! let device = Device::cpu()?; // or Device::gpu(0)
//! let (queue, scale) = (device.queue()?, device.load(image)?.kernel("scale")?);
//! let numbers = queue.upload(&[1.0f32, 2.0, 3.0])?;
//! // SAFETY: the kernel takes a `float *`, a `float` and a count, and stays within that count.
//! unsafe { queue.launch(&scale, LaunchConfig::for_items(3), (&numbers, 2.0f32, 3u32)) }?;
//! assert_eq!(queue.download(&numbers)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate `offload-build` compiles kernels in a build script, and [`include_kernels!`] embeds them.
//!
//! # Order and lifetimes
//!
//! A [`Queue`] runs its work in order, and queues run side by side unless one
//! [waits](Queue::wait) for another's [`Event`]. Two queues that use a buffer with no such order
//! leave unspecified values in it.
//!
//! Anything may be dropped while work still uses it: the runtime keeps it until that work is done.
//! Work that is unfinished when the process ends is lost, so [synchronize](Queue::synchronize) first.
//!
//! # Settings
//!
//! The runtime reads the `OFFLOAD_*` variables of the C library, but for `OFFLOAD_TRACE` and
//! `OFFLOAD_LOG`: messages go to the program's own logger of the `log` crate. Launches are batched,
//! so a wait through the CUDA driver may miss them; [`Options`] turns that off.

#![warn(missing_docs)]

mod arguments;
mod buffer;
mod device;
mod error;
mod event;
mod program;
mod queue;
mod start;

pub use arguments::{Argument, Arguments};
pub use buffer::{Buffer, MemoryKind, Slice};
pub use bytemuck::{self, Pod};
pub use device::{Backend, Device};
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use program::{Kernel, LaunchConfig, Program};
pub use queue::Queue;
pub use start::Options;

/// The image that `offload_build::Kernels::compile` wrote under this name, as a `&[u8]`.
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        &include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".image"))[..]
    };
}
