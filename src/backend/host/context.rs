//! The host as an open device: memory from the heap, and streams that do their work at once.

use std::alloc::{self, Layout};
use std::sync::Arc;

use crate::backend::{Context, Expect, Fence, Home, Launch, Memory, Module, Place, Stream};
use crate::error::{Result, bail, error};
use crate::extent::Extent;
use crate::host_bytes::HostBytes;
use crate::os;
use crate::profiler::{HostStamp, Stamp};
use crate::types::AllocType;

/// The context, each of its streams and each of its fences. None has any state.
pub struct Host;

/// The layout is that of an allocation. Without one, the memory is the application's.
struct Range(Extent, Option<Layout>);

impl Context for Host {
    fn allocate(self: Arc<Self>, _: AllocType, size: usize) -> Result<Box<dyn Memory>> {
        let short = || error!(OutOfResources, "the host cannot allocate {size} bytes");
        let layout = Layout::from_size_align(size.max(1), 256).ok();
        let layout = (layout.filter(|_| size <= os::physical_memory())).ok_or_else(short)?;
        // SAFETY: the size is not 0.
        match unsafe { alloc::alloc(layout) }.expose_provenance() {
            0 => Err(short()),
            start => Ok(Box::new(Range(Extent::new(start, size), Some(layout)))),
        }
    }

    fn pin(self: Arc<Self>, host: Extent) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Range(host, None)))
    }

    fn locate(&self, _: Extent) -> Result<Option<Home>> {
        Ok(None)
    }

    fn load(self: Arc<Self>, _: &[u8]) -> Result<Box<dyn Module>> {
        bail!(InvalidDevice, "the virtual host device runs no programs")
    }

    fn create_stream(self: Arc<Self>) -> Result<Box<dyn Stream>> {
        Ok(Box::new(Self))
    }

    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn Fence>> {
        Ok(Arc::new(Self))
    }

    fn check_alive(&self) -> Result<()> {
        Ok(())
    }
}

impl Memory for Range {
    fn extent(&self) -> Extent {
        self.0
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        if let Some(layout) = self.1 {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.0.as_ptr(), layout) }
        }
    }
}

impl Stream for Host {
    unsafe fn launch(&mut self, _: Launch<'_>) -> Result<()> {
        bail!(InvalidDevice, "the virtual host device runs no kernels")
    }

    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        // SAFETY: the caller keeps both alive, and this device's memory is the host's.
        unsafe { HostBytes::new(to.extent).copy_from(HostBytes::new(from.extent)) };
        Ok(())
    }

    fn signal(&mut self, _: &Arc<dyn Fence>, _: Expect) -> Result<()> {
        Ok(())
    }

    fn wait_for(&mut self, _: &Arc<dyn Fence>) -> Result<()> {
        Ok(())
    }

    fn stamp(&mut self) -> Result<Box<dyn Stamp>> {
        let stamp = HostStamp::default();
        stamp.pass();
        Ok(Box::new(stamp))
    }

    fn is_idle(&mut self) -> Result<bool> {
        Ok(true)
    }
}

impl Fence for Host {
    fn is_reached(&self) -> Result<bool> {
        Ok(true)
    }

    fn sleep(&self) -> Result<()> {
        Ok(())
    }
}
