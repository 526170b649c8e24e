//! What LLVM's API does not tell of devices, backends, images and kernels.

use crate::api::query::{DevicePropertySlot, Query};
use crate::backend::Parameter;
use crate::error::{Result, bail};
use crate::runtime::{Device, Handle, RUNTIME, Symbol};
use crate::types::{DeviceProperty, KernelParameter, PlatformBackend};

pub fn device_property(device: Handle<Device>, query: Query<DeviceProperty>) -> Result<()> {
    let device = RUNTIME.devices.get(device)?;
    match query.slot()? {
        DevicePropertySlot::Architecture(slot) => slot.put(&device.info().architecture),
        DevicePropertySlot::FreeMemory(slot) => slot.put(device.free_memory()?),
    }
}

pub fn check_backend(backend: PlatformBackend) -> Result<()> {
    if backend == PlatformBackend::LevelZero {
        bail!(NotFound, "this library has no backend for Level Zero");
    }
    RUNTIME.devices.check(backend)
}

pub fn check_binary(device: Handle<Device>, image: &[u8]) -> Result<()> {
    (RUNTIME.programs).check_image(RUNTIME.devices.get(device)?, image)
}

pub fn parameter_count(kernel: Handle<Symbol>) -> Result<usize> {
    Ok(RUNTIME
        .programs
        .symbol(kernel)?
        .code()?
        .info
        .parameters
        .len())
}

pub fn parameter(kernel: Handle<Symbol>, index: usize) -> Result<KernelParameter> {
    let code = RUNTIME.programs.symbol(kernel)?.code()?;
    let (name, all) = (&code.name, &code.info.parameters);
    let Some(&Parameter { offset, size }) = all.get(index) else {
        let count = all.len();
        bail!(
            NotFound,
            "kernel {name:?} has {count} parameters, so none has the index {index}"
        )
    };
    Ok(KernelParameter { offset, size })
}
