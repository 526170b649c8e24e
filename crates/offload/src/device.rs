//! Devices.

use std::fmt;

use offload_core::types::PlatformBackend;

use crate::start::{runtime, started};
use crate::{Error, ErrorKind, Program, Queue, Result};

/// What drives a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// AMD's HSA runtime.
    Amdgpu,
    /// NVIDIA's CUDA driver.
    Cuda,
    /// The host's own cores.
    Cpu,
}

/// A GPU, or the CPU. It is opened at its first use.
///
/// ```
/// for device in offload::Device::all()? {
///     let free = device.free_memory()? >> 20;
///     println!("{}: {}, {free} MiB free", device.name(), device.architecture());
/// }
/// # Ok::<(), offload::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Device(pub(crate) &'static offload_core::Device);

impl Eq for Device {}

impl Device {
    /// AMD's GPUs, then NVIDIA's, then the CPU. `OFFLOAD_BACKENDS` can leave some out.
    pub fn all() -> Result<Vec<Self>> {
        let listed = started()?.devices.listed().into_iter();
        Ok(listed
            .filter(|it| !it.is_virtual_host())
            .map(Self)
            .collect())
    }

    /// The GPU at this place of [`all`](Self::all). An error says why a vendor has none.
    pub fn gpu(ordinal: usize) -> Result<Self> {
        let mut gpus = Self::all()?;
        gpus.retain(|device| device.backend() != Backend::Cpu);
        if let Some(gpu) = gpus.get(ordinal) {
            return Ok(*gpu);
        }
        let mut cause = format!("there is no GPU {ordinal} among {}", gpus.len());
        for (vendor, backend) in [
            ("AMD", PlatformBackend::Amdgpu),
            ("NVIDIA", PlatformBackend::Cuda),
        ] {
            if let Err(reason) = runtime()?.devices.check(backend) {
                cause += &format!("\nno {vendor} GPUs: {reason}");
            }
        }
        Err(Error::new(ErrorKind::NotFound, format_args!("{cause}")))
    }

    /// The device that runs kernels on the host's cores.
    pub fn cpu() -> Result<Self> {
        let listed = started()?.devices.check(PlatformBackend::Unknown);
        listed.map_err(|cause| cause.context("no CPU devices"))?;
        Ok(Self::all()?.pop().expect("the CPU device is listed last"))
    }

    /// What drives it.
    pub fn backend(self) -> Backend {
        match self.0.platform().backend() {
            PlatformBackend::Amdgpu => Backend::Amdgpu,
            PlatformBackend::Cuda => Backend::Cuda,
            _ => Backend::Cpu,
        }
    }

    /// What it is sold as.
    #[expect(clippy::misnamed_getters, reason = "the C API's NAME is often a code")]
    pub fn name(self) -> &'static str {
        &self.0.info().product_name
    }

    /// The target to compile its kernels for: `sm_90`, `gfx90a` or `cpu`.
    pub fn architecture(self) -> &'static str {
        &self.0.info().architecture
    }

    /// Its multiprocessors, compute units or cores.
    pub fn compute_units(self) -> u32 {
        self.0.info().compute_units
    }

    /// The most work-items in a group.
    pub fn max_group_size(self) -> u32 {
        self.0.info().max_group_size
    }

    /// Bytes of memory in all.
    pub fn total_memory(self) -> u64 {
        self.0.info().global_memory
    }

    /// Bytes that its driver can still allocate. Dropped buffers count after two idle seconds.
    pub fn free_memory(self) -> Result<u64> {
        runtime()?;
        Ok(self.0.free_memory()?)
    }

    /// Makes an empty queue.
    pub fn queue(self) -> Result<Queue> {
        Queue::new(self)
    }

    /// Loads a cubin, a fatbin, PTX, an AMD code object, a CPU image, LLVM bitcode or a bundle, and
    /// runs its constructors. An image is code, and is trusted as a library of the program is.
    pub fn load(self, image: &[u8]) -> Result<Program> {
        Program::new(self, image)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.0, f)
    }
}
