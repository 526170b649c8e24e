//! The host's cores as a device. `cpu-exec` runs the kernels; this module gives it streams and
//! threads.
//!
//! A stream's operations wait in its [`fifo`]. A worker of the [`pool`] runs them in order, and
//! offers each large one to the other workers as a [`job`].

mod blocks;
mod client;
mod describe;
mod doorbell;
mod failure;
mod fence;
mod fifo;
mod job;
mod last_core;
mod memory;
mod module;
mod pool;
mod stream;
mod suspension;
mod work;

use std::sync::Arc;

use super::{Backend, Context, Device, DeviceInfo, Fence, Home, Memory, Module, Stream};
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::types::{AllocType, PlatformBackend};
use doorbell::CpuDoorbell;
use pool::Pool;

pub const BACKEND: Backend = Backend {
    setting: "cpu",
    on_by_default: false,
    platform_name: "CPU",
    platform_backend: PlatformBackend::Unknown,
    discover,
};

fn discover() -> Result<Vec<Box<dyn Device>>> {
    if cfg!(not(target_arch = "x86_64")) {
        bail!(Unsupported, "the CPU device needs an x86-64 processor");
    }
    Ok(vec![Box::new(CpuDevice(describe::device()))])
}

struct CpuDevice(DeviceInfo);

impl Device for CpuDevice {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        module::check(image)
    }

    fn open(&'static self) -> Result<Arc<dyn Context>> {
        Ok(Arc::new(CpuContext {
            info: &self.0,
            pool: Arc::default(),
            doorbell: Arc::default(),
        }))
    }
}

struct CpuContext {
    info: &'static DeviceInfo,
    pool: Arc<Pool>,
    doorbell: Arc<CpuDoorbell>,
}

impl Drop for CpuContext {
    fn drop(&mut self) {
        self.pool.close();
    }
}

impl Context for CpuContext {
    fn allocate(self: Arc<Self>, _: AllocType, size: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(memory::Allocation::new(size, self.info)?))
    }

    fn pin(self: Arc<Self>, host: Extent) -> Result<Box<dyn Memory>> {
        Ok(Box::new(memory::Borrowed::new(host)))
    }

    fn locate(&self, _: Extent) -> Result<Option<Home>> {
        Ok(None)
    }

    fn load(self: Arc<Self>, image: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(module::CpuModule::load(
            image,
            self.doorbell.clone(),
        )?))
    }

    fn create_stream(self: Arc<Self>) -> Result<Box<dyn Stream>> {
        self.pool.start()?;
        Ok(Box::new(stream::CpuStream::new(self)))
    }

    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn Fence>> {
        Ok(Arc::new(fence::CpuFence::default()))
    }

    /// A trap ends only its own kernel.
    fn check_alive(&self) -> Result<()> {
        Ok(())
    }
}
