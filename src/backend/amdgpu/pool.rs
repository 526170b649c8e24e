//! Finding memory pools, and allocating from them.

use std::ffi::c_void;
use std::ptr;

use hsa_sys::*;

use super::driver::{self, call, list, query};
use super::in_flight;
use crate::error::Result;
use crate::extent::Extent;

/// A pool of global memory.
pub struct Pool {
    handle: hsa_amd_memory_pool_t,
    /// The GPUs that can be given access to it.
    readers: Vec<hsa_agent_t>,
}

/// Memory from a pool, which goes back when this is dropped.
pub struct Allocation(Extent);

impl Pool {
    pub fn new(handle: hsa_amd_memory_pool_t, gpus: &[hsa_agent_t]) -> Result<Self> {
        let mut readers = Vec::new();
        for &gpu in gpus {
            let attribute = HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS;
            // SAFETY: the attribute is a 32-bit enum.
            let access = unsafe {
                query!(
                    u32,
                    hsa_amd_agent_memory_pool_get_info(gpu, handle, attribute)
                )
            }?;
            if access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED {
                readers.push(gpu);
            }
        }
        Ok(Self { handle, readers })
    }

    /// Page-aligned memory that every GPU with a path to the pool can use.
    pub fn allocate(&self, size: usize) -> Result<Allocation> {
        // SAFETY: the function stores a pointer.
        let start = unsafe {
            query!(
                *mut c_void,
                hsa_amd_memory_pool_allocate(self.handle, size, 0)
            )
        }
        .map_err(|cause| cause.context(format_args!("cannot allocate {size} bytes")))?;
        let allocation = Allocation(Extent::new(start.expose_provenance(), size));
        let (count, readers) = (self.readers.len() as u32, self.readers.as_ptr());
        // SAFETY: `start` is an allocation's base, and the list has `count` agents.
        unsafe {
            call!(hsa_amd_agents_allow_access(
                count,
                readers,
                ptr::null(),
                start
            ))
        }?;
        Ok(allocation)
    }

    /// Whether every link on the way from `gpu` carries 64-bit atomic operations.
    pub fn takes_atomics_from(&self, gpu: hsa_agent_t) -> Result<bool> {
        let (pool, hops) = (self.handle, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS);
        // SAFETY: the count is a `u32`, and the second attribute has at most that many links.
        unsafe {
            let hops = query!(u32, hsa_amd_agent_memory_pool_get_info(gpu, pool, hops))?;
            if hops == 0 {
                return Ok(true);
            }
            // ROCr writes one link, which sums up the way.
            let mut links = vec![hsa_amd_memory_pool_link_info_t::default(); hops as usize];
            let (info, first) = (HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links.as_mut_ptr());
            call!(hsa_amd_agent_memory_pool_get_info(
                gpu,
                pool,
                info,
                first.cast()
            ))?;
            Ok(links[0].atomic_support_64bit)
        }
    }

    pub fn size(&self) -> Result<u64> {
        bytes(self.handle, HSA_AMD_MEMORY_POOL_INFO_SIZE)
    }

    pub fn largest_block(&self) -> Result<u64> {
        bytes(self.handle, HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE)
    }
}

impl Allocation {
    pub fn extent(&self) -> Extent {
        self.0
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if in_flight::is_stranded(|side| side.overlaps(self.0)) {
            return;
        }
        // SAFETY: the pointer came from a pool, and its owner has no work left that uses it.
        driver::log_failure(unsafe { call!(hsa_amd_memory_pool_free(self.0.as_ptr())) });
    }
}

/// The agent's first pool of global memory that has all of `flags`.
pub fn with_flags(agent: hsa_agent_t, flags: u32) -> Result<Option<hsa_amd_memory_pool_t>> {
    for pool in in_segment(agent, HSA_AMD_SEGMENT_GLOBAL)? {
        let attribute = HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS;
        // SAFETY: the header gives this attribute's type.
        if unsafe { query!(u32, hsa_amd_memory_pool_get_info(pool, attribute)) }? & flags == flags {
            return Ok(Some(pool));
        }
    }
    Ok(None)
}

/// The bytes of local memory that one group can have.
pub fn local_memory(agent: hsa_agent_t) -> Result<u64> {
    let pools = in_segment(agent, HSA_AMD_SEGMENT_GROUP)?;
    let size = |&pool| bytes(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
    pools.first().map_or(Ok(0), size)
}

fn in_segment(agent: hsa_agent_t, segment: u32) -> Result<Vec<hsa_amd_memory_pool_t>> {
    let mut found = Vec::new();
    // SAFETY: the agent is the runtime's, and a segment is a 32-bit enum.
    unsafe {
        for pool in list!(
            hsa_amd_memory_pool_t,
            hsa_amd_agent_iterate_memory_pools(agent)
        )? {
            let attribute = HSA_AMD_MEMORY_POOL_INFO_SEGMENT;
            if query!(u32, hsa_amd_memory_pool_get_info(pool, attribute))? == segment {
                found.push(pool);
            }
        }
    }
    Ok(found)
}

fn bytes(pool: hsa_amd_memory_pool_t, attribute: hsa_amd_memory_pool_info_t) -> Result<u64> {
    // SAFETY: this file asks only for attributes of type `size_t`.
    unsafe { query!(usize, hsa_amd_memory_pool_get_info(pool, attribute)) }.map(|size| size as u64)
}
