//! A loaded kernel: what its packets and its argument blocks hold.

use std::any::Any;

use hsa_sys::hsa_kernel_dispatch_packet_t;
use offload_images::amdgpu::{self as image, Argument, ArgumentKind};

use super::agent::Agent;
use super::context::AmdContext;
use super::occupancy::Occupancy;
use super::scratch::ScratchLimits;
use crate::backend::{Grid, Kernel, KernelInfo, Launch, Parameter};
use crate::error::{Result, bail};
use crate::types::Dimensions;

/// Where `hidden_dynamic_lds_size` lies after `hidden_block_count_x`, from code object v5 on.
const DYNAMIC_LDS_OFFSET: u32 = 120;

/// What the loader read from the kernel's descriptor, which is what the GPU goes by.
pub struct Descriptor {
    pub address: u64,
    pub static_local: u32,
    /// Bytes per work-item, without a dynamic stack.
    pub private: u32,
    pub has_dynamic_stack: bool,
}

pub struct AmdKernel {
    agent: &'static Agent,
    info: KernelInfo,
    /// The fields that are the same in every launch.
    packet: hsa_kernel_dispatch_packet_t,
    kernarg_size: usize,
    kernarg_align: usize,
    /// The hidden arguments that are not 0. Each lies inside the block and is at most 8 bytes.
    hidden: Vec<Argument>,
    occupancy: Occupancy,
    lanes: u32,
}

// SAFETY: the only pointer is the packet's kernarg address, which is null.
unsafe impl Send for AmdKernel {}
// SAFETY: as above.
unsafe impl Sync for AmdKernel {}

impl AmdKernel {
    pub fn new(context: &AmdContext, kernel: &image::Kernel, code: Descriptor) -> Result<Self> {
        let (agent, name) = (context.agent, &kernel.name);
        let (needed, local) = (code.static_local, agent.info.local_memory as u32);
        let Some(max_dynamic_local) = local.checked_sub(needed) else {
            bail!(
                InvalidBinary,
                "kernel {name:?} needs {needed} bytes of local memory, but {agent} has {local}"
            );
        };
        let occupancy = Occupancy::new(&agent.info, kernel, code.static_local);
        let private = match code.has_dynamic_stack {
            true => context.stack_size.max(code.private as usize),
            false => code.private as usize,
        };
        let limit = agent.scratch.per_item(kernel.wavefront_size) as usize;
        if private > limit {
            bail!(
                OutOfResources,
                "kernel {name:?} would get {private} bytes of stack per work-item, but {agent} \
                 allows {limit}; check LIBOMPTARGET_STACK_SIZE"
            );
        }
        Ok(Self {
            agent,
            info: KernelInfo {
                parameters: parameters(kernel),
                argument_size: kernel.explicit_size() as usize,
                max_group_size: kernel.max_group_size.min(agent.info.max_group_size),
                required_group_size: kernel.required_group_size.map(Dimensions::from),
                max_dynamic_local,
            },
            packet: hsa_kernel_dispatch_packet_t {
                kernel_object: code.address,
                group_segment_size: code.static_local,
                private_segment_size: private as u32,
                ..Default::default()
            },
            kernarg_size: kernel.kernarg_size as usize,
            kernarg_align: kernel.kernarg_align as usize,
            hidden: hidden_arguments(kernel),
            occupancy,
            lanes: kernel.wavefront_size,
        })
    }

    pub fn of(kernel: &dyn Kernel) -> &Self {
        let kernel: &dyn Any = kernel;
        kernel.downcast_ref().expect("the kernel is this device's")
    }

    /// The size and the alignment of the whole argument block.
    pub fn kernarg_layout(&self) -> (usize, usize) {
        (self.kernarg_size, self.kernarg_align)
    }

    /// As [`ScratchLimits::large_need`].
    pub fn large_scratch(&self, limits: &ScratchLimits, grid: Grid) -> Option<u64> {
        limits.large_need(grid, self.packet.private_segment_size, self.lanes)
    }

    /// All but the header, the kernarg address and the signal.
    pub fn packet(&self, grid: Grid) -> hsa_kernel_dispatch_packet_t {
        let Grid {
            groups, group_size, ..
        } = grid;
        hsa_kernel_dispatch_packet_t {
            setup: dimension_count(grid),
            workgroup_size_x: group_size.x as u16,
            workgroup_size_y: group_size.y as u16,
            workgroup_size_z: group_size.z as u16,
            grid_size_x: groups.x * group_size.x,
            grid_size_y: groups.y * group_size.y,
            grid_size_z: groups.z * group_size.z,
            group_segment_size: self.packet.group_segment_size + grid.dynamic_local,
            ..self.packet
        }
    }

    pub fn write_kernargs(&self, block: &mut [u8], launch: Launch<'_>) {
        let (explicit, rest) = block.split_at_mut(launch.arguments.len());
        explicit.copy_from_slice(launch.arguments);
        rest.fill(0);
        let grid = launch.grid;
        for argument in &self.hidden {
            let value = match argument.kind {
                ArgumentKind::BlockCount(axis) => grid.groups.axes()[axis],
                ArgumentKind::GroupSize(axis) => grid.group_size.axes()[axis],
                ArgumentKind::GridDims => dimension_count(grid).into(),
                ArgumentKind::DynamicLdsSize => grid.dynamic_local,
                ArgumentKind::Explicit | ArgumentKind::OtherHidden => continue,
            };
            let (offset, size) = (argument.offset as usize, argument.size as usize);
            block[offset..][..size].copy_from_slice(&u64::from(value).to_le_bytes()[..size]);
        }
    }
}

impl Kernel for AmdKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn best_group_size(&self, dynamic_local: u32) -> Result<u32> {
        let largest = self.info.max_group_size;
        Ok(match self.info.required_group_size {
            Some(size) => size.axes().into_iter().fold(1, u32::saturating_mul),
            None => self.occupancy.best_group_size(largest, dynamic_local),
        })
    }

    fn resident_groups(&self, group_size: u32, dynamic_local: u32) -> Result<u32> {
        let (agent, private) = (self.agent, self.packet.private_segment_size);
        let groups =
            (self.occupancy).resident_groups(group_size, dynamic_local, agent.cooperative_units);
        let with_stacks =
            agent.scratch.most_waves(private, self.lanes) / group_size.div_ceil(self.lanes);
        Ok(groups.min(with_stacks))
    }
}

fn parameters(kernel: &image::Kernel) -> Vec<Parameter> {
    let explicit = (kernel.arguments.iter()).filter(|it| it.kind == ArgumentKind::Explicit);
    Vec::from_iter(explicit.map(|it| Parameter {
        offset: it.offset as usize,
        size: it.size as usize,
    }))
}

fn hidden_arguments(kernel: &image::Kernel) -> Vec<Argument> {
    use ArgumentKind::{BlockCount, DynamicLdsSize, Explicit, OtherHidden};
    let find = |kind| kernel.arguments.iter().find(|listed| listed.kind == kind);
    let mut hidden = kernel.arguments.clone();
    // The metadata lists this only for a kernel that names dynamic local memory, but any kernel
    // can read it through the hidden block's pointer.
    if let (None, Some(first)) = (find(DynamicLdsSize), find(BlockCount(0))) {
        hidden.push(Argument {
            offset: first.offset.saturating_add(DYNAMIC_LDS_OFFSET),
            size: 4,
            kind: DynamicLdsSize,
        });
    }
    hidden.retain(|argument| {
        !matches!(argument.kind, Explicit | OtherHidden)
            && argument.size <= 8
            && argument.end() <= kernel.kernarg_size.into()
    });
    hidden
}

/// Up to the highest axis that has more than one work-item.
fn dimension_count(grid: Grid) -> u16 {
    let is_used = |axis: usize| grid.groups.axes()[axis] > 1 || grid.group_size.axes()[axis] > 1;
    match (is_used(1), is_used(2)) {
        (_, true) => 3,
        (true, false) => 2,
        (false, false) => 1,
    }
}
