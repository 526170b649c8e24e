//! What a dispatch packet and its kernargs tell a kernel. Nothing else reaches it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cpu_exec::Launch;
use hsa_sys::*;
use offload_images::amdgpu::ArgumentKind;
use stand_in_common::grid::{self, Fault};
use stand_in_common::stop;

use crate::executable::Kernel;
use crate::memory::{Memory, Span};
use crate::runtime::Runtime;
use crate::topology::{Agent, KERNARG, LOCAL_MEMORY, MAX_GROUP_SIZE, SETTINGS};

pub struct Dispatch {
    pub kernel: Arc<Kernel>,
    groups: [u32; 3],
    group_size: [u32; 3],
    resident: u64,
    /// As they were when the doorbell rang.
    pub kernargs: Vec<u8>,
    source: Option<Span>,
    /// What it takes of the GPU's pool of scratch memory.
    pub scratch: u64,
    /// The error that the hardware gives in place of running it.
    pub refusal: Option<hsa_status_t>,
}

impl Dispatch {
    pub fn new(runtime: &Runtime, gpu: Agent, packet: &hsa_kernel_dispatch_packet_t) -> Self {
        let kernel = runtime.loader.kernel(packet.kernel_object, gpu);
        let (groups, group_size) = geometry(packet, &kernel);
        let source = kernarg_span(&runtime.memory, gpu, packet, &kernel);
        let (per_item, lanes) = (
            packet.private_segment_size.into(),
            kernel.facts.wavefront_size,
        );
        let too_large =
            packet.group_segment_size > LOCAL_MEMORY || !gpu.allows_scratch(per_item, lanes);
        let per_group = group_size.iter().product::<u32>().div_ceil(lanes);
        let waves = groups.into_iter().fold(per_group, u32::saturating_mul);
        let waves = waves.min(32 * gpu.model().compute_units);
        // ROCr runs fewer waves of a kernel that is too large by itself.
        let scratch = (per_item * u64::from(lanes * waves)).min(gpu.scratch_pool());
        let dispatch = Self {
            kernel,
            groups,
            group_size,
            resident: match SETTINGS.full_occupancy {
                true => (32 / per_group * gpu.model().compute_units).into(),
                false => grid::RESIDENT_GROUPS,
            },
            kernargs: source.as_ref().map(Span::read).unwrap_or_default(),
            source,
            scratch,
            refusal: too_large.then_some(HSA_STATUS_ERROR_INVALID_ALLOCATION),
        };
        dispatch.check_segments(packet);
        dispatch.check_hidden_arguments(packet);
        dispatch
    }

    fn check_segments(&self, packet: &hsa_kernel_dispatch_packet_t) {
        let facts = &self.kernel.facts;
        let name = &facts.name;
        let (given, needed) = (packet.group_segment_size, facts.group_segment_size);
        if given < needed {
            stop!("kernel {name} has {needed} bytes of static LDS, but its packet gives {given}");
        }
        let (given, fixed) = (packet.private_segment_size, facts.private_segment_size);
        if given < fixed || given == 0 && facts.uses_dynamic_stack {
            stop!("kernel {name} overflows a private segment of {given} bytes; {fixed} are fixed");
        }
    }

    /// Kernels take their geometry from these. The offsets are the ABI's own rather than the
    /// metadata's, so that this shares no mistake with a client that reads the metadata.
    fn check_hidden_arguments(&self, packet: &hsa_kernel_dispatch_packet_t) {
        let facts = &self.kernel.facts;
        let has = |kind| facts.arguments.iter().any(|argument| argument.kind == kind);
        let block = facts.explicit_size().next_multiple_of(8) as usize;
        let check = |field: &str, offset: usize, size: usize, expected: u32| {
            let Some(bytes) = self.kernargs.get(block + offset..block + offset + size) else {
                return;
            };
            let found = (bytes.iter().rev()).fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            if found != u64::from(expected) {
                let (name, at) = (&facts.name, block + offset);
                stop!("kernel {name}: hidden_{field} at byte {at} is {found}, not {expected}");
            }
        };
        if self.kernel.code_object_version == 4 {
            return (0..3).for_each(|axis| check("global_offset", 8 * axis, 8, 0));
        }
        for axis in 0..3 {
            check("block_count", 4 * axis, 4, self.groups[axis]);
            check("group_size", 12 + 2 * axis, 2, self.group_size[axis]);
            check("remainder", 18 + 2 * axis, 2, 0);
            check("global_offset", 40 + 8 * axis, 8, 0);
        }
        if has(ArgumentKind::DynamicLdsSize) {
            let dynamic = packet.group_segment_size - facts.group_segment_size;
            check("dynamic_lds_size", 120, 4, dynamic);
        }
        // It may count axes of size 1, but must count every other.
        if let Some(&[low, high]) = self.kernargs.get(block + 64..block + 66) {
            let given = u16::from_le_bytes([low, high]);
            check("grid_dims", 64, 2, given.clamp(self.axes_used(), 3).into());
        }
    }

    fn axes_used(&self) -> u16 {
        let is_used = |&axis: &usize| self.groups[axis] > 1 || self.group_size[axis] > 1;
        (1..3).rfind(is_used).map_or(1, |axis| axis as u16 + 1)
    }

    /// The explicit arguments that are as large as a pointer.
    pub fn pointers(&self) -> impl Iterator<Item = usize> {
        let arguments = self.kernel.facts.arguments.iter();
        let explicit = arguments.filter(|argument| argument.kind == ArgumentKind::Explicit);
        explicit.filter_map(|argument| {
            let bytes = &self.kernargs[argument.offset as usize..argument.end() as usize];
            bytes.try_into().ok().map(usize::from_le_bytes)
        })
    }

    pub fn check_kernargs_unchanged(&self) {
        let Some(source) = &self.source else { return };
        source.check_not_released();
        if source.read() != self.kernargs {
            let name = &self.kernel.facts.name;
            stop!("the kernargs of kernel {name} were reused before it completed");
        }
    }

    /// The arguments for the CPU build, which sees locked memory at the host's addresses.
    pub fn arguments(&self, memory: &Memory, gpu: Agent) -> Vec<u8> {
        let facts = &self.kernel.facts;
        for pointer in self.pointers() {
            if memory.at(pointer).is_some_and(|region| !region.admits(gpu)) {
                let name = &facts.name;
                stop!("kernel {name} was given {pointer:#x}, which is not accessible to {gpu}");
            }
        }
        let mut arguments = self.kernargs[..facts.explicit_size() as usize].to_vec();
        for word in arguments.as_chunks_mut().0 {
            *word = memory.on_host(usize::from_le_bytes(*word)).to_le_bytes();
        }

        arguments
    }

    pub fn run(&self, arguments: &[u8], cancel: &AtomicBool) -> Result<(), Fault> {
        let Some(body) = &self.kernel.body else {
            return Ok(());
        };
        let launch = Launch {
            groups: self.groups,
            group_size: self.group_size,
            lanes: Some(self.kernel.facts.wavefront_size),
            check: None,
            arguments,
        };
        // SAFETY: the client vouches for a kernel and its arguments, as it does on a GPU.
        unsafe { grid::run(body, &launch, self.resident, cancel) }
    }
}

/// The number of groups and their size.
fn geometry(packet: &hsa_kernel_dispatch_packet_t, kernel: &Kernel) -> ([u32; 3], [u32; 3]) {
    let (p, name, dimensions) = (packet, &kernel.facts.name, usize::from(packet.setup));
    let grid = [p.grid_size_x, p.grid_size_y, p.grid_size_z];
    let group = [p.workgroup_size_x, p.workgroup_size_y, p.workgroup_size_z].map(u32::from);
    let refuse = |why: &str| -> ! {
        stop!("kernel {name}: {why}: grid {grid:?}, group {group:?}, {dimensions} dimensions")
    };
    if dimensions == 0 || grid.contains(&0) || group.contains(&0) {
        refuse("a size is 0");
    }
    if (dimensions..3).any(|axis| grid[axis] != 1 || group[axis] != 1) {
        refuse("an unused axis is not 1");
    }
    // Compilers assume whole groups in code from C.
    if (0..3).any(|axis| !grid[axis].is_multiple_of(group[axis])) {
        refuse("the grid counts work-items, and must hold whole groups");
    }
    let limit = kernel.facts.max_group_size.min(MAX_GROUP_SIZE.into());
    if group.map(u64::from).iter().product::<u64>() > limit.into() {
        refuse(&format!("a group may have {limit} work-items"));
    }
    ([0, 1, 2].map(|axis| grid[axis] / group[axis]), group)
}

fn kernarg_span(
    memory: &Memory,
    gpu: Agent,
    packet: &hsa_kernel_dispatch_packet_t,
    kernel: &Kernel,
) -> Option<Span> {
    let (name, size) = (&kernel.facts.name, kernel.facts.kernarg_size as usize);
    let address = packet.kernarg_address as usize;
    let alignment = kernel.facts.kernarg_align.max(16) as usize;
    if !address.is_multiple_of(alignment) {
        stop!("the kernargs of kernel {name} at {address:#x} are not aligned to {alignment}");
    }
    (size > 0).then(|| {
        let span = memory.span(address, size);
        span.check_reach(gpu, "a kernarg block");
        if span.flags() & KERNARG == 0 {
            stop!("the kernargs of kernel {name} at {address:#x} are not from a kernarg pool");
        }
        span
    })
}
