//! Allocations, copies, fills and registered ranges.

use std::borrow::Cow;
use std::ffi::c_void;
use std::{ptr, slice};

use super::query::{MemInfoSlot, Query};
use super::{Unaligned, queue};
use crate::backend::owned::Buffer;
use crate::backend::{Home, Place};
use crate::entry::extent;
use crate::error::Result;
use crate::extent::Extent;
use crate::host_bytes::HostBytes;
use crate::runtime::{Device, Handle, Operand, Queue, RUNTIME};
use crate::shape::Shape;
use crate::types::{
    AllocType, MemInfo, MemMigrationFlag, MemMigrationFlags, MemoryRegisterFlag,
    MemoryRegisterFlags,
};

pub fn allocate(device: Handle<Device>, kind: AllocType, size: usize) -> Result<*mut c_void> {
    let address = RUNTIME
        .memory
        .allocate(RUNTIME.devices.get(device)?, kind, size)?;
    Ok(ptr::with_exposed_provenance_mut(address))
}

pub fn allocate_aligned(
    device: Handle<Device>,
    kind: AllocType,
    size: usize,
    alignment: usize,
) -> Result<*mut c_void> {
    let address =
        (RUNTIME.memory).allocate_aligned(RUNTIME.devices.get(device)?, kind, size, alignment)?;
    Ok(ptr::with_exposed_provenance_mut(address))
}

pub fn free(block: *mut c_void) -> Result<()> {
    RUNTIME.memory.free(block.addr())
}

/// # Safety
/// As for [`copy_shape`].
pub unsafe fn copy(
    queue: Option<Handle<Queue>>,
    to: Extent,
    to_device: Handle<Device>,
    from: Extent,
    from_device: Handle<Device>,
) -> Result<()> {
    let shape = Shape::linear(to.len());
    // SAFETY: it is the same copy.
    unsafe { copy_shape(queue, to, to_device, from, from_device, &shape) }
}

/// # Safety
/// Each side is as [`operand`] asks.
pub(super) unsafe fn copy_shape(
    queue: Option<Handle<Queue>>,
    to: Extent,
    to_device: Handle<Device>,
    from: Extent,
    from_device: Handle<Device>,
    shape: &Shape,
) -> Result<()> {
    let queue = queue::if_given(queue)?;
    // SAFETY: the caller vouches for both.
    let (to, from) = unsafe { (operand(&to, to_device)?, operand(&from, from_device)?) };
    RUNTIME.transfers.copy(queue, to, from, shape)
}

/// # Safety
/// Memory that is stated to be a device's, or that a driver knows, stays allocated until the work
/// on it is done. Any other is mapped on the host during `'a`.
unsafe fn operand<'a>(extent: &'a Extent, device: Handle<Device>) -> Result<Operand<'a>> {
    let device = RUNTIME.devices.get(device)?;
    // SAFETY: the caller vouches for it.
    Ok(unsafe { operand_on(*extent, device) })
}

/// # Safety
/// As for [`operand`], and for all of `'a`.
#[inline]
pub unsafe fn operand_on<'a>(extent: Extent, device: &'static Device) -> Operand<'a> {
    let home = Home::Device(device.index());
    // SAFETY: the caller vouches for it, and the runtime asks the drivers before it touches it.
    unsafe {
        match device.is_virtual_host() {
            true => Operand::Host(HostBytes::new(extent)),
            false => Operand::Device(
                device,
                Buffer::of_application(Place { extent, home }, device.behaviour()),
            ),
        }
    }
}

/// # Safety
/// `to` is as [`operand`] asks of the host's memory, and `pattern` is on the host.
pub unsafe fn fill(queue: Option<Handle<Queue>>, to: Extent, pattern: Extent) -> Result<()> {
    let queue = queue::if_given(queue)?;
    // SAFETY: the pattern is on the host, and the slice is not used after anything writes to it.
    let mut bytes = Cow::from(unsafe { slice::from_raw_parts(pattern.as_ptr(), pattern.len()) });
    // An application may spread the first element of an array over the whole of it.
    if to.overlaps(pattern) {
        bytes = bytes.into_owned().into();
    }
    // SAFETY: as in `operand`.
    let to = Operand::Host(unsafe { HostBytes::new(to) });
    RUNTIME.transfers.fill(queue, to, &bytes)
}

/// # Safety
/// Each range is as [`operand`] asks of the host's memory.
pub unsafe fn prefetch(
    queue: Handle<Queue>,
    starts: &[Unaligned<*const c_void>],
    sizes: &[Unaligned<usize>],
    flags: MemMigrationFlags,
) -> Result<()> {
    let queue = RUNTIME.queues.get(queue)?;
    let to_host = flags & MemMigrationFlag::DeviceToHost as u32 != 0;
    for (start, size) in starts.iter().zip(sizes).filter(|(_, size)| size.0 > 0) {
        // SAFETY: as in `operand`.
        let range = unsafe { HostBytes::new(extent("an entry of Mems", start.0, size.0)?) };
        RUNTIME
            .transfers
            .prefetch(queue, Operand::Host(range), to_host)?;
    }
    Ok(())
}

/// # Safety
/// As for [`register`].
pub unsafe fn register_pinned(
    device: Handle<Device>,
    extent: Extent,
    _: MemoryRegisterFlags,
) -> Result<*mut c_void> {
    // SAFETY: it is the same range.
    unsafe { register(device, extent, MemoryRegisterFlag::LockMemory as u32) }
}

/// # Safety
/// The range stays mapped on the host until it is unregistered.
pub unsafe fn register(
    device: Handle<Device>,
    extent: Extent,
    flags: MemoryRegisterFlags,
) -> Result<*mut c_void> {
    let pins = flags & MemoryRegisterFlag::LockMemory as u32 != 0;
    let (device, home) = (RUNTIME.devices.get(device)?, Home::Pageable);
    // SAFETY: the caller vouches for it.
    let range = unsafe { Buffer::of_application(Place { extent, home }, device.behaviour()) };
    (RUNTIME.memory.register(device, range, pins)).map(ptr::with_exposed_provenance_mut)
}

pub fn unregister(device: Handle<Device>, inside: *mut c_void) -> Result<()> {
    (RUNTIME.memory).unregister(RUNTIME.devices.get(device)?, inside.addr())
}

pub fn info(inside: *const c_void, query: Query<MemInfo>) -> Result<()> {
    let block = RUNTIME.memory.block_info(inside.addr())?;
    match query.slot()? {
        MemInfoSlot::Device(slot) => slot.put(block.device.handle().into()),
        MemInfoSlot::Base(slot) => slot.put(block.extent.as_ptr()),
        MemInfoSlot::Size(slot) => slot.put(block.extent.len()),
        MemInfoSlot::Type(slot) => slot.put(block.kind),
    }
}
