//! The functions of `OffloadExt.h`.

mod inspect;
mod rpc;
mod strided;

use std::ffi::c_void;
use std::ptr;

use crate::backend::Native;
use crate::error::{Result, bail};
use crate::runtime::{Device, Handle, Queue, RUNTIME};
pub use inspect::{check_backend, check_binary, device_property, parameter, parameter_count};
pub use rpc::{register_rpc_handler, unregister_rpc_handler};
pub use strided::{copy_2d, copy_3d};

pub fn empty_cache() -> Result<()> {
    RUNTIME.memory.empty_caches()
}

pub fn cuda_context(device: Handle<Device>) -> Result<*mut c_void> {
    let device = RUNTIME.devices.get(device)?;
    let Some(Native::CudaContext(context)) = device.native()? else {
        bail!(Unsupported, "{device} has no CUDA context")
    };
    RUNTIME.lend_device(device);
    Ok(ptr::with_exposed_provenance_mut(context))
}

pub fn cuda_stream(queue: Handle<Queue>) -> Result<*mut c_void> {
    let stream = RUNTIME.queues.native_stream(queue)?;
    Ok(ptr::with_exposed_provenance_mut(stream))
}

pub fn hsa_agent(device: Handle<Device>) -> Result<u64> {
    let device = RUNTIME.devices.get(device)?;
    let Some(Native::HsaAgent(agent)) = device.native()? else {
        bail!(Unsupported, "{device} has no HSA agent")
    };
    Ok(agent)
}
