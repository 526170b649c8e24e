//! What a kernel takes of a device, as far as its image says.

use std::fmt;

use offload_images::{amdgpu, cpu, nvidia};
use serde::Serialize;

/// A figure that the format does not have is `None`.
#[derive(Default, Serialize)]
pub struct Resources {
    /// Per work-item.
    registers: Option<u64>,
    /// Per wave.
    scalar_registers: Option<u64>,
    spilled_registers: Option<u64>,
    spill_instructions: Option<u64>,
    /// Per work-item, spills included and recursion left out.
    stack_bytes: Option<u64>,
    /// The static share, per group.
    local_memory_bytes: Option<u64>,
}

impl From<&nvidia::Resources> for Resources {
    fn from(kernel: &nvidia::Resources) -> Self {
        Self {
            registers: Some(kernel.registers.into()),
            spill_instructions: Some(kernel.spill_instructions.into()),
            stack_bytes: Some(kernel.stack.into()),
            local_memory_bytes: Some(kernel.shared_memory),
            ..Self::default()
        }
    }
}

impl From<&amdgpu::Kernel> for Resources {
    fn from(kernel: &amdgpu::Kernel) -> Self {
        let spilled = [
            kernel.spilled_vector_registers,
            kernel.spilled_scalar_registers,
        ];
        Self {
            registers: Some(kernel.vector_registers.into()),
            scalar_registers: Some(kernel.scalar_registers.into()),
            spilled_registers: Some(spilled.into_iter().map(u64::from).sum()),
            spill_instructions: None,
            stack_bytes: Some(kernel.private_segment_size.into()),
            local_memory_bytes: Some(kernel.group_segment_size.into()),
        }
    }
}

impl From<&cpu::Kernel> for Resources {
    fn from(kernel: &cpu::Kernel) -> Self {
        Self {
            local_memory_bytes: Some(kernel.static_local.into()),
            ..Self::default()
        }
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            ("registers", self.registers, ""),
            ("scalar registers", self.scalar_registers, ""),
            ("spilled registers", self.spilled_registers, ""),
            ("spill instructions", self.spill_instructions, ""),
            ("stack", self.stack_bytes, " bytes"),
            ("local memory", self.local_memory_bytes, " bytes"),
        ];
        let known = figures.map(|(name, figure, unit)| Some(format!("{name} {}{unit}", figure?)));
        match Vec::from_iter(known.into_iter().flatten()).join(", ") {
            line if line.is_empty() => f.write_str("resources are decided when it is compiled"),
            line => f.write_str(&line),
        }
    }
}
