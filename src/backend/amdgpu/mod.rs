//! AMD GPUs, through the HSA runtime (ROCr). `docs/amdgpu.md` describes the design.

mod agent;
mod context;
mod describe;
mod doorbell;
mod driver;
mod fault;
mod fence;
mod in_flight;
mod kernargs;
mod kernel;
mod mark;
mod memory;
mod module;
mod occupancy;
mod order;
mod packet;
mod platform;
mod pool;
mod queue;
mod queue_set;
mod rect;
mod route;
mod scratch;
mod signal;
mod stamp;
mod stream;
mod unfinished;

use std::sync::Arc;

use offload_compiler::Target;
use offload_images::amdgpu::CodeObject;

use super::{Backend, Context, Device, DeviceInfo, DriverAccess};
use crate::error::Result;
use crate::os;
use crate::types::PlatformBackend;
use agent::Agent;
use context::AmdContext;
use platform::Platform;

pub const BACKEND: Backend = Backend {
    setting: "amdgpu",
    on_by_default: true,
    platform_name: "AMDGPU",
    platform_backend: PlatformBackend::Amdgpu,
    discover,
};

fn discover() -> Result<Vec<Box<dyn Device>>> {
    let gpus = Platform::start()?.gpus.iter();
    Ok(gpus.map(|gpu| Box::new(gpu) as _).collect())
}

impl Device for &'static Agent {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        Ok(CodeObject::select(image, &self.isas).map(drop)?)
    }

    fn bitcode_targets(&self) -> Vec<Target> {
        let mut isas = self.isas.clone();
        isas.sort_by_key(|isa| isa.is_generic());
        // With its features left open, the code runs under any setting of them.
        Vec::from_iter(isas.into_iter().map(|isa| Target::Amd(isa.processor)))
    }

    fn application_access(&self) -> DriverAccess {
        match os::application_can_reach("libhsa-runtime64.so") {
            true => DriverAccess::Possible,
            false => DriverAccess::None,
        }
    }

    fn open(&'static self) -> Result<Arc<dyn Context>> {
        Ok(AmdContext::open(self)?)
    }
}
