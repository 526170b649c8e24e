//! Launching kernels.

use super::queue;
use crate::error::Result;
use crate::runtime::{Device, Handle, LaunchShape, Queue, RUNTIME, Symbol};
use crate::types::KernelLaunchSizeArgs;

#[inline]
pub fn launch(
    queue: Option<Handle<Queue>>,
    device: Handle<Device>,
    kernel: Handle<Symbol>,
    arguments: &[u8],
    shape: KernelLaunchSizeArgs,
) -> Result<()> {
    let shape = LaunchShape {
        groups: shape.num_groups,
        group_size: shape.group_size,
        dynamic_local: shape.dyn_shared_memory,
    };
    let (queue, device) = (queue::if_given(queue)?, RUNTIME.devices.get(device)?);
    RUNTIME
        .programs
        .launch(queue, device, kernel, arguments, shape)
}

pub fn best_group_size(
    device: Handle<Device>,
    kernel: Handle<Symbol>,
    dynamic_local: usize,
) -> Result<usize> {
    // LLVM answers for the kernel's own device, whichever one is named.
    RUNTIME.devices.get(device)?;
    RUNTIME.programs.best_group_size(kernel, dynamic_local)
}
