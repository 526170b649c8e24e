//! NVIDIA GPUs, through the driver API of CUDA 11.8 and later.

mod context;
mod device;
mod driver;
mod fence;
mod graph;
mod kernel;
mod lifetime;
mod memory;
mod module;
mod node;
mod pageable;
mod pin;
mod stamp;
mod status;
mod stream;
mod strided;

use super::Backend;
use crate::types::PlatformBackend;

pub const BACKEND: Backend = Backend {
    setting: "cuda",
    on_by_default: true,
    platform_name: "CUDA",
    platform_backend: PlatformBackend::Cuda,
    discover: device::discover,
};
