//! Devices.

use std::ffi::c_void;

use super::query::{DeviceInfoSlot, Query};
use crate::error::Result;
use crate::panics;
use crate::runtime::{Device, Handle, RUNTIME};
use crate::types::{DeviceFpCapabilityFlag as Fp, DeviceInfo, DeviceIterateCb};

/// Every device here has IEEE 754 floats and doubles in hardware.
const IEEE_754: u32 = Fp::CorrectlyRoundedDivideSqrt as u32
    | Fp::RoundToNearest as u32
    | Fp::RoundToZero as u32
    | Fp::RoundToInf as u32
    | Fp::InfNan as u32
    | Fp::Denorm as u32
    | Fp::Fma as u32;

/// # Safety
/// `visit` may be called with `user_data`.
pub unsafe fn iterate(visit: DeviceIterateCb, user_data: *mut c_void) -> Result<()> {
    // The entry point catches nothing, so that the visitor's exceptions can pass.
    for device in panics::catch(|| Ok(RUNTIME.devices.listed()))? {
        // SAFETY: the caller vouches for both.
        if !unsafe { visit(device.handle().into(), user_data) } {
            break;
        }
    }
    Ok(())
}

pub fn info(device: Handle<Device>, query: Query<DeviceInfo>) -> Result<()> {
    use DeviceInfoSlot::*;
    let device = RUNTIME.devices.get(device)?;
    let info = device.info();
    match query.slot()? {
        Type(slot) => slot.put(info.kind),
        Platform(slot) => slot.put(device.platform().handle().into()),
        Name(slot) => slot.put(&info.name),
        ProductName(slot) => slot.put(&info.product_name),
        Uid(slot) => slot.put(&info.uid),
        Vendor(slot) => slot.put(&info.vendor),
        DriverVersion(slot) => slot.put(&info.driver_version),
        MaxWorkGroupSize(slot) => slot.put(info.max_group_size),
        MaxWorkGroupSizePerDimension(slot) => slot.put(info.max_group_dimensions),
        MaxWorkSize(slot) => slot.put(info.max_work_size),
        MaxWorkSizePerDimension(slot) => slot.put(info.max_grid_dimensions),
        VendorId(slot) => slot.put(info.vendor_id),
        NumComputeUnits(slot) => slot.put(info.compute_units),
        MaxClockFrequency(slot) => slot.put(info.clock_mhz.get()?),
        MemoryClockRate(slot) => slot.put(info.memory_clock_mhz.get()?),
        AddressBits(slot) => slot.put(info.address_bits),
        MaxMemAllocSize(slot) => slot.put(info.max_allocation),
        GlobalMemSize(slot) => slot.put(info.global_memory),
        WorkGroupLocalMemSize(slot) => slot.put(info.local_memory),
        SingleFpConfig(slot) | DoubleFpConfig(slot) => slot.put(IEEE_754),
        // LLVM claims no half precision on any device, and programs choose their code by that.
        HalfFpConfig(slot) | NativeVectorWidthHalf(slot) => slot.put(0),
        NativeVectorWidthChar(slot)
        | NativeVectorWidthShort(slot)
        | NativeVectorWidthInt(slot)
        | NativeVectorWidthLong(slot)
        | NativeVectorWidthFloat(slot)
        | NativeVectorWidthDouble(slot) => slot.put(1),
        SingleFpSupport(slot) | DoubleFpSupport(slot) => slot.put(true),
        HalfFpSupport(slot) => slot.put(false),
        CooperativeLaunchSupport(slot) => slot.put(info.behaviour.cooperates),
    }
}
