//! What differs from one kind of device to the next. Everything else is in `runtime`, which
//! validates each request before a backend sees it. This file has devices and what is loaded on
//! them, `stream` has the work that they run, and `owned` is the safe interface to both.
//!
//! Every object here may be used and dropped on any thread, at any time up to the end of the
//! process: from `atexit` and from thread-local destructors too.

mod amdgpu;
mod cpu;
mod cuda;
mod host;
mod info;
pub mod owned;
mod stream;

use std::any::Any;
use std::sync::Arc;

use offload_compiler::Target;

use crate::doorbell::Doorbell;
use crate::error::Result;
use crate::extent::Extent;
use crate::types::{AllocType, PlatformBackend};
pub use host::{HOST, HOST_WITH_QUEUES};
pub use info::{
    Behaviour, DeviceInfo, DriverAccess, Figure, GridUnit, KernelInfo, Parallelism, Parameter,
};
pub use stream::{Expect, Fence, Grid, Home, LONGEST_BATCH, Launch, Place, Stream, Word, Work};

/// One kind of device, and the platform that the API shows for it.
pub struct Backend {
    /// Its word in `OFFLOAD_BACKENDS`.
    pub setting: &'static str,
    pub on_by_default: bool,
    pub platform_name: &'static str,
    pub platform_backend: PlatformBackend,
    /// Loads the driver and lists the devices, opening none. The runtime keeps a list for the
    /// life of the process. An error says why there is none and what to do about it; the next
    /// start of the library tries again.
    pub discover: fn() -> Result<Vec<Box<dyn Device>>>,
}

/// In the order in which devices are listed.
pub static BACKENDS: &[Backend] = &[amdgpu::BACKEND, cuda::BACKEND, cpu::BACKEND];

/// A device that need not be open.
pub trait Device: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Succeeds for exactly the images that [`Context::load`] takes. Otherwise `InvalidBinary`,
    /// with what the image is and what the device needs. Reads nothing outside `image`.
    fn check_image(&self, image: &[u8]) -> Result<()>;

    /// Checks the image as [`check_image`](Self::check_image) does. A backend whose check is
    /// costly keeps what that found for the load.
    fn parse<'a>(&self, image: &'a [u8]) -> Result<Loader<'a>> {
        self.check_image(image)?;
        Ok(Box::new(|context| context.load(image)))
    }

    /// What LLVM bitcode may be compiled for, the best first.
    fn bitcode_targets(&self) -> Vec<Target> {
        Vec::new()
    }

    /// Called at the first use, and again at the first use after each shutdown.
    fn open(&'static self) -> Result<Arc<dyn Context>>;

    /// Whether it has mapped another device's memory. Freeing that may then wait for its kernels.
    fn has_mapped_peers(&self) -> bool {
        false
    }

    /// Asked at each start of the library.
    fn application_access(&self) -> DriverAccess {
        DriverAccess::None
    }
}

/// Loads an image that has been parsed, on a context of the device that parsed it.
pub type Loader<'a> = Box<dyn Fn(Arc<dyn Context>) -> Result<Box<dyn Module>> + 'a>;

/// An open device. What it makes keeps it open: it closes when the last of them is dropped.
pub trait Context: Any + Send + Sync {
    /// At least 256-aligned, and not cached: the runtime does that. `Host` and `Managed` memory is
    /// reachable from the host and from all of the platform's devices at the same address. Never
    /// waits for a kernel. `OutOfResources` when memory is short.
    fn allocate(self: Arc<Self>, kind: AllocType, size: usize) -> Result<Box<dyn Memory>>;

    /// Host memory that is not pinned, for staging when pinned memory has run out. `None` if
    /// streams cannot copy from and to such. Dropping it never waits.
    fn allocate_pageable(&self, _size: usize) -> Result<Option<Box<dyn Memory>>> {
        Ok(None)
    }

    /// Pins the application's memory. The result's extent is where this device sees it. Ranges may
    /// share pages with earlier ones, and overlap those of other devices. After an error the
    /// runtime stages copies instead.
    fn pin(self: Arc<Self>, host: Extent) -> Result<Box<dyn Memory>>;

    /// What the driver knows of memory that the runtime neither allocated nor registered, such as
    /// a global or the program's own driver allocation. `None` for pageable host memory.
    fn locate(&self, extent: Extent) -> Result<Option<Home>>;

    /// The image has passed [`Device::check_image`], and is gone when this returns.
    fn load(self: Arc<Self>, image: &[u8]) -> Result<Box<dyn Module>>;

    /// The runtime pools streams, and drops one only when it is idle.
    fn create_stream(self: Arc<Self>) -> Result<Box<dyn Stream>>;

    /// The runtime pools fences.
    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn Fence>>;

    /// Fails once a fault has made the device useless. Every wait asks, so it must be cheap.
    fn check_alive(&self) -> Result<()>;

    /// The bytes of device memory that can still be allocated.
    fn free_memory(&self) -> Result<u64> {
        crate::os::available_memory()
    }

    /// Makes the device current on this thread for the program's own driver calls.
    fn leave_current(&self) -> Result<()> {
        Ok(())
    }

    fn native(&self) -> Option<Native> {
        None
    }
}

/// What the device's driver knows it by.
pub enum Native {
    CudaContext(usize),
    HsaAgent(u64),
}

/// Allocated or pinned memory. Dropping it gives it back; no work uses it by then.
pub trait Memory: Send + Sync {
    fn extent(&self) -> Extent;

    /// Keeps the drop from freeing it, where the application has [loaded](DriverAccess::Loaded)
    /// the driver.
    fn leave_to_application(&self) {}

    /// The runtime cuts it into blocks of `stride` bytes. A device that checks its kernels' accesses
    /// gives an observer of them.
    fn divide(&self, _stride: usize) -> Option<Arc<dyn BlockObserver>> {
        None
    }
}

pub trait BlockObserver: Send + Sync {
    fn note(&self, index: usize, change: BlockChange);

    /// Whether a [`BlockChange::FreedBehindWork`] would be of use.
    fn is_watched(&self) -> bool;
}

#[derive(Clone, Copy)]
pub enum BlockChange {
    /// With the size that was asked for.
    HandedOut(usize),
    /// It is freed, and the streams already have all the work that may still use it.
    FreedBehindWork,
    /// It is freed, and that work is done.
    Returned,
}

/// A loaded image. Dropping it unloads it; none of its kernels is in flight by then, or launched
/// afterwards.
pub trait Module: Send + Sync {
    /// `None` if the image has no kernel of this name.
    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>>;

    fn kernel_names(&self) -> Vec<&str>;

    /// `None` if the image has no variable of this name.
    fn global(&self, name: &str) -> Result<Option<Extent>>;

    /// The kernel that runs the image's constructors or destructors, if it has any. The runtime
    /// launches it with one work-item and no arguments.
    fn lifetime_kernel(&self, stage: Stage) -> Result<Option<Box<dyn Kernel>>>;

    /// The widest wave among the kernels.
    fn lanes(&self) -> u32;

    /// Does now any loading that [`kernel`](Self::kernel) would do later.
    fn finish_loading(&self) -> Result<()> {
        Ok(())
    }

    /// How this image's kernels wake the RPC server, where they can. Asked once.
    fn doorbell(&self) -> Result<Option<Arc<dyn Doorbell>>> {
        Ok(None)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Constructors,
    Destructors,
}

pub trait Kernel: Any + Send + Sync {
    fn info(&self) -> &KernelInfo;

    /// The group size that fills the device best, given this much dynamic local memory a group.
    fn best_group_size(&self, dynamic_local: u32) -> Result<u32>;

    /// The most groups of a cooperative launch, for sizes within the kernel's limits. Asked only
    /// where [`cooperates`](Behaviour::cooperates) is set.
    fn resident_groups(&self, group_size: u32, dynamic_local: u32) -> Result<u32>;
}
