//! Checking a launch against the device's and the kernel's limits, and submitting it.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::{KernelRef, Programs, Symbol};
use crate::backend::owned::{Arguments, Command};
use crate::backend::{DeviceInfo, Grid, GridUnit, KernelInfo};
use crate::error::{Error, Result, bail, error};
use crate::runtime::device::Device;
use crate::runtime::handle::Handle;
use crate::runtime::queue::{HostWork, Op, Queue, RpcLaunch};
use crate::types::Dimensions;

/// A launch's size as the application asks for it.
#[derive(Clone, Copy, Debug)]
pub struct LaunchShape {
    pub groups: Dimensions,
    pub group_size: Dimensions,
    /// Bytes of dynamic local memory for each group.
    pub dynamic_local: usize,
    pub is_cooperative: bool,
}

impl Programs {
    /// With no queue, the kernel has finished on return.
    #[inline(always)]
    pub fn launch(
        &'static self,
        queue: Option<&'static Queue>,
        device: &'static Device,
        kernel: Handle<Symbol>,
        arguments: impl Arguments,
        mut shape: LaunchShape,
    ) -> Result<()> {
        shape.dynamic_local = shape.dynamic_local.max(self.config.least_dynamic_local());
        if let Some(queue) = queue
            && queue.device() == device
            && !shape.is_cooperative
            && !self.memory.has_deferred_pins()
            && let Some(result) = queue.launch_bound(
                kernel.bits(),
                arguments,
                #[inline(always)]
                |kernel| fit(device.info(), kernel, shape).ok(),
            )
        {
            return result;
        }
        // Copies, so that the way above can keep the originals in registers.
        self.launch_unbound(queue, device, kernel, &{ arguments }, &{ shape })
    }

    /// `dynamic_local` is in bytes for each group. Gives 0 if no group can have that much.
    pub fn best_group_size(&self, kernel: Handle<Symbol>, dynamic_local: usize) -> Result<usize> {
        let code = self.symbol(kernel)?.code()?;
        match local_memory(&code.info, dynamic_local) {
            Ok(bytes) => Ok(code.best_group_size(bytes)? as usize),
            Err(_) => Ok(0),
        }
    }

    /// The most groups that a cooperative launch of this shape can have.
    pub fn resident_groups(&self, kernel: Handle<Symbol>, shape: LaunchShape) -> Result<u32> {
        let local = shape.dynamic_local.max(self.config.least_dynamic_local());
        (self.symbol(kernel)?.code()?).resident_groups(shape.group_size, local)
    }

    /// Launches constructors or destructors.
    pub(super) fn launch_one(
        &'static self,
        queue: &'static Queue,
        kernel: KernelRef,
    ) -> Result<()> {
        let shape = LaunchShape {
            groups: [1; 3].into(),
            group_size: [1; 3].into(),
            dynamic_local: self.config.least_dynamic_local(),
            is_cooperative: false,
        };
        let mut room = Room::new();
        let (grid, arguments) = check(&kernel, &[][..], &mut room, shape)?;
        self.submit(queue, kernel, grid, arguments)
    }

    #[inline(never)]
    fn launch_unbound(
        &'static self,
        queue: Option<&'static Queue>,
        device: &'static Device,
        handle: Handle<Symbol>,
        arguments: &impl Arguments,
        shape: &LaunchShape,
    ) -> Result<()> {
        let symbol = self.symbol(handle)?;
        if let Some(own) = queue.map(Queue::device).filter(|own| *own != device) {
            bail!(InvalidDevice, "the queue belongs to {own}, not to {device}");
        }
        let kernel = symbol.into_kernel()?;
        if kernel.device != device {
            let (name, own) = (&kernel.code.name, kernel.device);
            bail!(
                InvalidDevice,
                "kernel {name:?} is loaded on {own}, not on {device}"
            );
        }
        let mut room = Room::new();
        let (grid, arguments) = check(&kernel, *arguments, &mut room, *shape)?;
        let Some(queue) = queue else {
            return (self.queues).run_now(device, |it| self.submit(it, kernel, grid, arguments));
        };
        if kernel.usage.is_none() {
            queue.bind(handle.bits(), &kernel.code, || self.symbol(handle).is_ok());
        }
        self.submit(queue, kernel, grid, arguments)
    }

    fn submit(
        &'static self,
        queue: &'static Queue,
        KernelRef { code, usage, .. }: KernelRef,
        grid: Grid,
        arguments: &[u8],
    ) -> Result<()> {
        if let Some(pins) = self.memory.deferred_pins_in(queue.device(), arguments) {
            queue.submit_on_host(HostWork::Wait, || {
                self.memory.await_pins(pins);
                Ok(())
            })?;
        }
        let makes_calls = usage.as_ref().filter(|it| it.connection.get().is_some());
        let rpc = makes_calls.map(|image| RpcLaunch {
            image: image.clone(),
            submitted_at: self.tracker.position(),
        });
        let end = queue.submit(Op::Device(Command::Launch(code, grid), rpc), arguments)?;
        if let Some(usage) = usage.filter(|it| it.has_destructors.load(Relaxed)) {
            usage.note_submitted(end);
            // They must not wait for later work. Where LLVM's unload does, batches are worth more.
            if !queue.device().behaviour().releases_wait_for_kernels {
                queue.timeline.want_fence();
            }
        }
        Ok(())
    }
}

/// Holds as many arguments as every NVIDIA GPU takes, with no allocation.
type Room = SmallVec<[u8; 4096]>;

/// Gives the grid, and the kernel's block of arguments.
fn check<'a>(
    kernel: &KernelRef,
    arguments: impl Arguments + 'a,
    room: &'a mut Room,
    shape: LaunchShape,
) -> Result<(Grid, &'a [u8])> {
    let code = &kernel.code;
    let block = arguments.block(&code.info, |size| {
        room.resize(size, 0);
        Some(room)
    });
    let block = block.map_err(|cause| error!(InvalidArgument, "kernel {:?} {cause}", code.name))?;
    let grid = fit(kernel.device.info(), &code.info, shape);
    let grid = grid.map_err(|breach| explain(breach, kernel, shape))?;
    code.check_residency(grid).map(|()| (grid, block))
}

/// A limit that a launch breaks. Saying so is kept apart, so that checking costs little.
enum Breach {
    GroupAxis(usize),
    GridAxis(usize),
    GroupItems,
    RequiredGroup(Dimensions),
    LocalMemory,
}

fn axes(size: Dimensions) -> [u64; 3] {
    size.axes().map(u64::from)
}

#[inline(always)]
fn fit(device: &DeviceInfo, kernel: &KernelInfo, shape: LaunchShape) -> Result<Grid, Breach> {
    let (groups, group_size) = (shape.groups, shape.group_size);
    let (counts, sizes) = (axes(groups), axes(group_size));
    for axis in 0..3 {
        // A size of 0 wraps round, and so fails the same comparison.
        if group_size.axes()[axis].wrapping_sub(1) >= device.max_group_dimensions.axes()[axis] {
            return Err(Breach::GroupAxis(axis));
        }
        let length = grid_length(device, counts[axis], sizes[axis]);
        if length.wrapping_sub(1) >= axes(device.max_grid_dimensions)[axis] {
            return Err(Breach::GridAxis(axis));
        }
    }
    if sizes.iter().product::<u64>() > kernel.max_group_size.into() {
        return Err(Breach::GroupItems);
    }
    if let Some(required) = kernel.required_group_size.filter(|it| *it != group_size) {
        return Err(Breach::RequiredGroup(required));
    }
    Ok(Grid {
        groups,
        group_size,
        dynamic_local: local_memory(kernel, shape.dynamic_local)?,
        is_cooperative: shape.is_cooperative,
    })
}

#[inline(always)]
fn local_memory(kernel: &KernelInfo, bytes: usize) -> Result<u32, Breach> {
    let fitting = u32::try_from(bytes)
        .ok()
        .filter(|it| *it <= kernel.max_dynamic_local);
    fitting.ok_or(Breach::LocalMemory)
}

fn grid_length(device: &DeviceInfo, groups: u64, group_size: u64) -> u64 {
    match device.grid_unit {
        GridUnit::Groups => groups,
        GridUnit::WorkItems => groups * group_size,
    }
}

#[cold]
fn explain(breach: Breach, kernel: &KernelRef, shape: LaunchShape) -> Error {
    const AXES: [char; 3] = ['x', 'y', 'z'];
    let (device, name) = (kernel.device, &kernel.code.name);
    let (info, counts, sizes) = (device.info(), axes(shape.groups), axes(shape.group_size));
    match breach {
        Breach::GroupAxis(axis) => error!(
            InvalidSize,
            "GroupSize.{} is {}, but {device} takes 1 to {}",
            AXES[axis],
            sizes[axis],
            axes(info.max_group_dimensions)[axis]
        ),
        Breach::GridAxis(axis) => error!(
            InvalidSize,
            "NumGroups.{} is {}, a grid of {} {}, but {device} takes 1 to {}",
            AXES[axis],
            counts[axis],
            grid_length(info, counts[axis], sizes[axis]),
            if info.grid_unit == GridUnit::Groups {
                "groups"
            } else {
                "work-items"
            },
            axes(info.max_grid_dimensions)[axis]
        ),
        Breach::GroupItems => error!(
            InvalidSize,
            "a group of {} work-items is more than the {} that kernel {name:?} can have on {device}",
            sizes.iter().product::<u64>(),
            kernel.code.info.max_group_size
        ),
        Breach::RequiredGroup(required) => error!(
            InvalidSize,
            "GroupSize is {sizes:?}, but kernel {name:?} is compiled for {:?} alone",
            axes(required)
        ),
        Breach::LocalMemory => error!(
            InvalidSize,
            "{} bytes of dynamic local memory are more than the {} that kernel {name:?} can have on {device}",
            shape.dynamic_local,
            kernel.code.info.max_dynamic_local
        ),
    }
}
