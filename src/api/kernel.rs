//! Launching kernels.

use std::ffi::c_void;
use std::slice;

use super::{Unaligned, queue};
use crate::backend::owned::{Separate, Values};
use crate::error::{Result, bail};
use crate::runtime::{Device, Handle, LaunchShape, Queue, RUNTIME, Symbol};
use crate::types::{KernelLaunchProp, KernelLaunchPropType, KernelLaunchSizeArgs};

#[inline]
fn shape_of(sizes: KernelLaunchSizeArgs, is_cooperative: bool) -> LaunchShape {
    LaunchShape {
        groups: sizes.num_groups,
        group_size: sizes.group_size,
        dynamic_local: sizes.dyn_shared_memory,
        is_cooperative,
    }
}

#[inline(always)]
pub fn launch_packed(
    queue: Option<Handle<Queue>>,
    device: Handle<Device>,
    kernel: Handle<Symbol>,
    arguments: &[u8],
    sizes: KernelLaunchSizeArgs,
) -> Result<()> {
    let (queue, device) = (queue::if_given(queue)?, RUNTIME.devices.get(device)?);
    (RUNTIME.programs).launch(queue, device, kernel, arguments, shape_of(sizes, false))
}

/// # Safety
/// `properties` is as the header says. Each pointer is NULL, or leads to as many bytes as its size
/// says, if that is the size of its parameter.
#[inline(always)]
pub unsafe fn launch(
    queue: Option<Handle<Queue>>,
    device: Handle<Device>,
    kernel: Handle<Symbol>,
    sizes: KernelLaunchSizeArgs,
    properties: *const KernelLaunchProp,
    pointers: &[Unaligned<*mut c_void>],
    lengths: &[Unaligned<usize>],
) -> Result<()> {
    let (queue, device) = (queue::if_given(queue)?, RUNTIME.devices.get(device)?);
    // SAFETY: the caller vouches for the list.
    let is_cooperative = unsafe { is_cooperative(properties) }.or_else(|cause| {
        // LLVM looks at the symbol first.
        RUNTIME.programs.symbol(kernel)?.code()?;
        Err(cause)
    })?;
    let arguments = Separate(Pointers { pointers, lengths });
    (RUNTIME.programs).launch(
        queue,
        device,
        kernel,
        arguments,
        shape_of(sizes, is_cooperative),
    )
}

#[inline]
unsafe fn is_cooperative(mut next: *const KernelLaunchProp) -> Result<bool> {
    let mut is_cooperative = false;
    // SAFETY: the list goes on up to its closing entry, and each entry's data is of its type.
    unsafe {
        while !next.is_null() {
            let property = next.read_unaligned();
            match property.r#type.check()? {
                KernelLaunchPropType::None => break,
                _ if property.data.is_null() => {
                    bail!(InvalidNullPointer, "a launch property's data is NULL")
                }
                KernelLaunchPropType::IsCooperative => {
                    is_cooperative = property.data.cast::<u8>().read() != 0;
                }
            }
            next = next.add(1);
        }
    }
    Ok(is_cooperative)
}

/// Only [`launch`] makes one, from what its caller vouches for.
#[derive(Clone, Copy)]
struct Pointers<'a> {
    pointers: &'a [Unaligned<*mut c_void>],
    lengths: &'a [Unaligned<usize>],
}

impl Values for Pointers<'_> {
    #[inline(always)]
    fn count(self) -> usize {
        self.lengths.len()
    }

    #[inline(always)]
    fn size(self, index: usize) -> usize {
        self.lengths[index].0
    }

    #[inline(always)]
    fn bytes(&self, index: usize) -> Option<&[u8]> {
        let start = self.pointers[index].0;
        // SAFETY: the size is that of the parameter, so the pointer leads to that many bytes.
        (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start.cast(), self.size(index)) })
    }
}

pub fn max_cooperative_groups(
    device: Handle<Device>,
    kernel: Handle<Symbol>,
    mut sizes: KernelLaunchSizeArgs,
) -> Result<u32> {
    RUNTIME.devices.get(device)?;
    if sizes.dimensions < 2 {
        sizes.group_size.y = 1;
    }
    if sizes.dimensions != 3 {
        sizes.group_size.z = 1;
    }
    RUNTIME
        .programs
        .resident_groups(kernel, shape_of(sizes, true))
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
