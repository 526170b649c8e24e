//! What agents, their ISAs and their pools say of themselves.

use std::ffi::c_void;

use hsa_sys::*;
use stand_in_common::memory::page_size;

use super::{Out, Visitor, call, visit_all};
use crate::topology::{
    Agent, COARSE, Isa, MAX_GROUP_SIZE, Pool, QUEUE_SIZES, Rocm, SETTINGS, TICK_RATE,
};

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_iterate_agents(
    visitor: Visitor<hsa_agent_t>,
    data: *mut c_void,
) -> hsa_status_t {
    call("hsa_iterate_agents", |runtime| {
        let agents = runtime.agents.clone();
        // SAFETY: the client's function takes its own data.
        visit_all(runtime, agents, |it| unsafe { visitor(it.handle(), data) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_get_info(agent: hsa_agent_t, attribute: u32, value: Out) -> hsa_status_t {
    call("hsa_agent_get_info", |runtime| {
        let owner = Agent::from_handle(agent);
        let model = owner.model();
        // Other agents give 0 for what only a GPU has.
        let on_gpu = |number: u32| if owner.is_gpu() { number } else { 0 };
        match attribute {
            HSA_AGENT_INFO_NAME => value.put_text(model.name, 64),
            HSA_AGENT_INFO_VENDOR_NAME => value.put_text("AMD", 64),
            HSA_AMD_AGENT_INFO_PRODUCT_NAME => value.put_text(model.product, 64),
            HSA_AMD_AGENT_INFO_UUID => value.put_text(model.uuid, 21),
            HSA_AGENT_INFO_DEVICE => value.put_as(model.kind),
            HSA_AGENT_INFO_FEATURE => value.put_as(match model.kind {
                HSA_DEVICE_TYPE_AIE => HSA_AGENT_FEATURE_AGENT_DISPATCH,
                _ => on_gpu(HSA_AGENT_FEATURE_KERNEL_DISPATCH),
            }),
            HSA_AGENT_INFO_MACHINE_MODEL => value.put_as(HSA_MACHINE_MODEL_LARGE),
            HSA_AGENT_INFO_PROFILE if owner.is_gpu() => value.put_as(HSA_PROFILE_BASE),
            HSA_AGENT_INFO_PROFILE => value.put_as(HSA_PROFILE_FULL),
            HSA_AGENT_INFO_FAST_F16_OPERATION => value.put_as(owner.is_gpu()),
            HSA_AGENT_INFO_WAVEFRONT_SIZE => value.put_as(model.wavefront_size),
            HSA_AGENT_INFO_WORKGROUP_MAX_SIZE => value.put_as(on_gpu(MAX_GROUP_SIZE.into())),
            HSA_AGENT_INFO_WORKGROUP_MAX_DIM => value.put_as([MAX_GROUP_SIZE; 3]),
            HSA_AGENT_INFO_GRID_MAX_SIZE => value.put_as(on_gpu(u32::MAX)),
            HSA_AGENT_INFO_GRID_MAX_DIM if SETTINGS.rocm >= Rocm::V7_0 => {
                value.put_as([i32::MAX as u32, 65_535, 65_535].map(on_gpu))
            }
            HSA_AGENT_INFO_GRID_MAX_DIM => value.put_as([on_gpu(u32::MAX); 3]),
            HSA_AGENT_INFO_FBARRIER_MAX_SIZE => value.put_as(on_gpu(32)),
            HSA_AGENT_INFO_QUEUES_MAX => value.put_as(on_gpu(SETTINGS.queues_max)),
            HSA_AGENT_INFO_QUEUE_MIN_SIZE => value.put_as(on_gpu(*QUEUE_SIZES.start())),
            HSA_AGENT_INFO_QUEUE_MAX_SIZE => value.put_as(on_gpu(*QUEUE_SIZES.end())),
            HSA_AGENT_INFO_QUEUE_TYPE => value.put_as(HSA_QUEUE_TYPE_MULTI),
            HSA_AGENT_INFO_CACHE_SIZE => value.put_as([16u32 << 10, 8 << 20, 0, 0]),
            HSA_AGENT_INFO_NODE | HSA_AMD_AGENT_INFO_DRIVER_NODE_ID => {
                value.put_as(owner.node() as u32)
            }
            HSA_AMD_AGENT_INFO_CACHELINE_SIZE => value.put_as(64u32),
            HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT => value.put_as(model.compute_units),
            HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT => {
                value.put_as(on_gpu(model.compute_units) * u32::from(SETTINGS.is_cooperative))
            }
            HSA_AMD_AGENT_INFO_NUM_XCC => value.put_as(on_gpu(1)),
            HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU if model.name == "gfx1250" => value.put_as(64u32),
            HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU => value.put_as(on_gpu(32)),
            HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU => value.put_as(model.wavefront_size / 16),
            HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY => value.put_as(1700u32),
            HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY => value.put_as(1600u32),
            HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY => value.put_as(TICK_RATE),
            HSA_AMD_AGENT_INFO_NEAREST_CPU => value.put_as(Agent::HOST.handle()),
            HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES => value.put_as([0u8; 8]),
            HSA_AMD_AGENT_INFO_MEMORY_AVAIL => {
                let flags = COARSE;
                value.put_as(runtime.memory.available(Pool { owner, flags }))
            }
            _ => Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_agent_iterate_isas(
    agent: hsa_agent_t,
    visitor: Visitor<hsa_isa_t>,
    data: *mut c_void,
) -> hsa_status_t {
    call("hsa_agent_iterate_isas", |runtime| {
        let isas = Agent::from_handle(agent).isas();
        // SAFETY: the client's function takes its own data.
        visit_all(runtime, isas, |isa| unsafe { visitor(isa.handle(), data) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_isa_get_info_alt(isa: hsa_isa_t, attribute: u32, value: Out) -> hsa_status_t {
    call("hsa_isa_get_info_alt", |_| {
        let name = Isa::from_handle(isa).name();
        // ROCr counts the NUL, though the header says otherwise.
        let size = name.len() + 1;
        match attribute {
            HSA_ISA_INFO_NAME_LENGTH => value.put_as(size as u32),
            HSA_ISA_INFO_NAME => value.put_text(&name, size),
            _ => Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_agent_iterate_memory_pools(
    agent: hsa_agent_t,
    visitor: Visitor<hsa_amd_memory_pool_t>,
    data: *mut c_void,
) -> hsa_status_t {
    call("hsa_amd_agent_iterate_memory_pools", |runtime| {
        let pools = Agent::from_handle(agent).pools();
        // SAFETY: the client's function takes its own data.
        visit_all(runtime, pools, |it| unsafe { visitor(it.handle(), data) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_get_info(
    pool: hsa_amd_memory_pool_t,
    attribute: hsa_amd_memory_pool_info_t,
    value: Out,
) -> hsa_status_t {
    call("hsa_amd_memory_pool_get_info", |_| {
        let pool = Pool::from_handle(pool);
        let if_global = |size: usize| if pool.is_global() { size } else { 0 };
        match attribute {
            HSA_AMD_MEMORY_POOL_INFO_SEGMENT => value.put_as(match pool.is_global() {
                true => HSA_AMD_SEGMENT_GLOBAL,
                false => HSA_AMD_SEGMENT_GROUP,
            }),
            HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS => value.put_as(pool.flags),
            HSA_AMD_MEMORY_POOL_INFO_SIZE => value.put_as(pool.size()),
            HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE => value.put_as(if_global(pool.size())),
            HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED => value.put_as(pool.is_global()),
            HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE
            | HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE
            | HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT => {
                value.put_as(if_global(page_size()))
            }
            HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL => value.put_as(!pool.owner.is_gpu()),
            _ => Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_agent_memory_pool_get_info(
    agent: hsa_agent_t,
    pool: hsa_amd_memory_pool_t,
    attribute: hsa_amd_agent_memory_pool_info_t,
    value: Out,
) -> hsa_status_t {
    call("hsa_amd_agent_memory_pool_get_info", |_| {
        let access = Pool::from_handle(pool).access(Agent::from_handle(agent));
        match attribute {
            HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS => value.put_as(access),
            HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS => value.put_as(1u32),
            HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO => {
                value.put_as(hsa_amd_memory_pool_link_info_t {
                    atomic_support_32bit: SETTINGS.pcie_atomics,
                    atomic_support_64bit: SETTINGS.pcie_atomics,
                    ..Default::default()
                })
            }
            _ => Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
        }
    })
}
