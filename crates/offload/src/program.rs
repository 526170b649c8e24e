//! Loaded images, their kernels, and the shape of a launch.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use offload_core::types::SymbolKind;
use offload_core::{Handle, LaunchShape, Symbol};

use crate::start::{release, runtime};
use crate::{Device, Error, ErrorKind, Result, Slice};

/// An image that is loaded on a device. Its clones and its kernels keep it loaded, and the last to
/// be dropped runs its destructors.
///
/// ```
/// # use offload::{Device, LaunchConfig};
/// # let image = &offload_build::Kernels::new().file("examples/scale.c").targets(["cpu"]).build()?;
/// let device = Device::cpu()?;
/// let (program, queue) = (device.load(image)?, device.queue()?);
/// queue.write(program.global("offset")?, &[0.5f32])?;
///
/// let (scale, numbers) = (program.kernel("scale")?, queue.upload(&[1.0f32])?);
/// // SAFETY: the kernel takes a `float *`, a `float` and a count, and stays within that count.
/// unsafe { queue.launch(&scale, LaunchConfig::new(1, 1), (&numbers, 2.0f32, 1u32)) }?;
/// assert_eq!(queue.download(&numbers)?, [2.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Program(Arc<Loaded>);

struct Loaded {
    handle: Handle<offload_core::Program>,
    device: Device,
}

/// A function of a [`Program`] that a [`Queue`](crate::Queue) can launch.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) handle: Handle<Symbol>,
    program: Program,
}

impl Program {
    pub(crate) fn new(device: Device, image: &[u8]) -> Result<Self> {
        let handle = runtime()?.programs.create(device.0, image)?;
        Ok(Self(Arc::new(Loaded { handle, device })))
    }

    /// The kernel of this name, which is mangled if it is C++.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (handle, program) = (self.symbol(SymbolKind::Kernel, name)?, self.clone());
        Ok(Kernel { handle, program })
    }

    /// The variable of this name, as items of `T`. Its size must be a multiple of theirs.
    pub fn global<T: Pod>(&self, name: &str) -> Result<Slice<'_, T>> {
        let handle = self.symbol(SymbolKind::GlobalVariable, name)?;
        let extent = runtime()?.programs.symbol(handle)?.global()?;
        let (size, each) = (extent.len(), size_of::<T>());
        if size.checked_rem(each) != Some(0) {
            let cause =
                format_args!("{name:?} has {size} bytes, which items of {each} do not fill");
            return Err(Error::new(ErrorKind::InvalidSize, cause));
        }
        Ok(Slice::new(self.0.device, extent.address(), size / each))
    }

    fn symbol(&self, kind: SymbolKind, name: &str) -> Result<Handle<Symbol>> {
        let programs = &runtime()?.programs;
        Ok(programs.look_up(&*programs.get(self.0.handle)?, kind, name)?)
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        release(|runtime| runtime.programs.destroy(self.handle));
    }
}

impl Kernel {
    /// The group size that fills the device best, given this many bytes of dynamic local memory for
    /// each group. It is 0 if no group can have that much.
    pub fn best_group_size(&self, local_memory: usize) -> Result<u32> {
        Ok(runtime()?
            .programs
            .best_group_size(self.handle, local_memory)? as u32)
    }

    /// The most groups that a [cooperative](LaunchConfig::cooperative) launch can have, with the
    /// group size and the local memory of `config`.
    pub fn max_cooperative_groups(&self, config: LaunchConfig) -> Result<u32> {
        Ok(runtime()?.programs.resident_groups(self.handle, config.0)?)
    }
}

/// The shape of a launch. A shape beyond a limit is refused, never cut down.
///
/// ```
/// let tiles = offload::LaunchConfig::new_3d([64, 64, 1], [16, 16, 1]).local_memory(1024);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LaunchConfig(pub(crate) LaunchShape);

impl LaunchConfig {
    /// `groups` groups of `group_size` work-items, along one axis.
    #[inline]
    pub fn new(groups: u32, group_size: u32) -> Self {
        Self::new_3d([groups, 1, 1], [group_size, 1, 1])
    }

    /// The same along three axes.
    #[inline]
    pub fn new_3d(groups: [u32; 3], group_size: [u32; 3]) -> Self {
        Self(LaunchShape {
            groups: groups.into(),
            group_size: group_size.into(),
            dynamic_local: 0,
            is_cooperative: false,
        })
    }

    /// Enough groups of 256 for `count` work-items, and at least one. The kernel must pass over the
    /// work-items beyond the count.
    #[inline]
    pub fn for_items(count: u32) -> Self {
        Self::new(count.div_ceil(256).max(1), 256)
    }

    /// With this many bytes of dynamic local memory, CUDA's shared memory, for each group.
    #[inline]
    #[must_use]
    pub fn local_memory(mut self, bytes: usize) -> Self {
        self.0.dynamic_local = bytes;
        self
    }

    /// With all groups resident together, so that they can wait for each other.
    #[inline]
    #[must_use]
    pub fn cooperative(mut self) -> Self {
        self.0.is_cooperative = true;
        self
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "program {:#x} on {:?}",
            self.0.handle.bits(),
            self.0.device
        )
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel {:#x} of {:?}", self.handle.bits(), self.program)
    }
}
