//! An agent's attributes, as the device info that the API shows.

use hsa_sys::*;

use super::driver::query;
use super::pool::{self, Pool};
use crate::backend::{Behaviour, DeviceInfo, Figure, GridUnit, Parallelism};
use crate::error::Result;
use crate::os;
use crate::types::DeviceType;

/// The PCI vendor of AMD's processors. Its GPUs have 0x1002, but this is what LLVM reports.
const VENDOR_ID: u32 = 0x1022;
/// The UUID of a GPU that has none.
const NO_UUID: &str = "GPU-XX";

pub fn describe(agent: hsa_agent_t, index: usize, memory: &Pool) -> Result<DeviceInfo> {
    let compute_units = number(agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?;
    let uuid = text(agent, HSA_AMD_AGENT_INFO_UUID)?;
    let is_small = number(agent, HSA_AGENT_INFO_MACHINE_MODEL)? == HSA_MACHINE_MODEL_SMALL;
    // SAFETY: the header gives these attributes' types.
    let (group, major, minor) = unsafe {
        (
            query!(
                [u16; 3],
                hsa_agent_get_info(agent, HSA_AGENT_INFO_WORKGROUP_MAX_DIM)
            )?,
            query!(u16, hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR))?,
            query!(u16, hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MINOR))?,
        )
    };
    Ok(DeviceInfo {
        kind: DeviceType::Gpu,
        name: text(agent, HSA_AGENT_INFO_NAME)?,
        architecture: text(agent, HSA_AGENT_INFO_NAME)?,
        product_name: text(agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME)?,
        uid: match uuid.as_str() {
            NO_UUID => format!("AMDGPU-{index}"),
            _ => format!("AMDGPU-{uuid}"),
        },
        vendor: text(agent, HSA_AGENT_INFO_VENDOR_NAME)?,
        vendor_id: VENDOR_ID,
        driver_version: format!("{major}.{minor}"),
        max_group_size: number(agent, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)?,
        max_group_dimensions: group.map(u32::from).into(),
        max_work_size: number(agent, HSA_AGENT_INFO_GRID_MAX_SIZE)?,
        // The packet's fields. ROCm 7's `GRID_MAX_DIM` gives HIP's limits on groups instead.
        max_grid_dimensions: [u32::MAX; 3].into(),
        grid_unit: GridUnit::WorkItems,
        compute_units,
        clock_mhz: Figure::Known(number(agent, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)?),
        memory_clock_mhz: Figure::Known(number(agent, HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY)?),
        address_bits: if is_small { 32 } else { 64 },
        max_allocation: memory.largest_block()?,
        global_memory: memory.size()?,
        local_memory: pool::local_memory(agent)?,
        parallelism: Parallelism {
            waves: compute_units * number(agent, HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU)?,
            needs_port_per_wave: true,
        },
        // In particular no fills: the runtime's own blocks the caller and ignores queue order.
        behaviour: Behaviour {
            cooperates: cooperative_units(agent)? > 0,
            ..Behaviour::default()
        },
    })
}

/// The compute units that a cooperative launch can count on. Under a mask of them it may be none.
pub fn cooperative_units(agent: hsa_agent_t) -> Result<u32> {
    number(agent, HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT)
}

/// An attribute that the header gives as `uint32_t` or as an enum.
pub fn number(agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<u32> {
    let [a, b, c, d, ..] = attribute_bytes(agent, attribute)?;
    Ok(u32::from_ne_bytes([a, b, c, d]))
}

fn text(agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<String> {
    Ok(os::text_in(&attribute_bytes(agent, attribute)?))
}

fn attribute_bytes(agent: hsa_agent_t, attribute: hsa_agent_info_t) -> Result<[u8; 128]> {
    #[repr(align(8))]
    struct Largest([u8; 128]);
    // SAFETY: no attribute of an agent is larger, or more strictly aligned.
    unsafe { query!(Largest, hsa_agent_get_info(agent, attribute)) }.map(|value| value.0)
}
