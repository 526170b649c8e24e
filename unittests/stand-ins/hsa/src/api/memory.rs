//! Allocation, access, locking, copies and fills. Addresses arrive as integers.

use std::ffi::{c_int, c_void};

use hsa_sys::*;
use stand_in_common::memory::as_device;
use stand_in_common::stop;

use super::{Out, call, list};
use crate::copy::{CopyEngine, Route};
use crate::memory::{Kind, Region};
use crate::topology::{Agent, Pool};

/// # Safety
/// As for [`list`].
unsafe fn agent_list(first: *const hsa_agent_t, count: usize) -> Vec<Agent> {
    // SAFETY: the caller's promise.
    let handles = unsafe { list(first, count, "agents") };
    handles.into_iter().map(Agent::from_handle).collect()
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_allocate(
    pool: hsa_amd_memory_pool_t,
    size: usize,
    _flags: u32,
    address: Out<usize>,
) -> hsa_status_t {
    call("hsa_amd_memory_pool_allocate", |mut runtime| {
        address.put(runtime.memory.allocate(Pool::from_handle(pool), size)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_free(address: usize) -> hsa_status_t {
    call("hsa_amd_memory_pool_free", |mut runtime| {
        if address != 0 {
            runtime.memory.free(address);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_agents_allow_access(
    count: u32,
    agents: *const hsa_agent_t,
    flags: *const u32,
    address: usize,
) -> hsa_status_t {
    call("hsa_amd_agents_allow_access", |runtime| {
        if count == 0 || !flags.is_null() {
            stop!("hsa_amd_agents_allow_access needs at least one agent, and NULL flags");
        }
        // SAFETY: the client passes that many agents.
        let agents = unsafe { agent_list(agents, count as usize) };
        let region = runtime.memory.allocation(address);
        for &agent in &agents {
            if region.pool.access(agent) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED {
                stop!("{agent} is never allowed into the pool of {address:#x}");
            }
        }
        // The list replaces the earlier one.
        *region.guests.lock() = agents;
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_lock(
    host_address: usize,
    size: usize,
    agents: *const hsa_agent_t,
    count: c_int,
    address: Out<usize>,
) -> hsa_status_t {
    call("hsa_amd_memory_lock", |mut runtime| {
        if host_address == 0 || size == 0 {
            stop!("a lock of {size} bytes at {host_address:#x} is empty or NULL");
        }
        // SAFETY: the client passes that many agents.
        let mut gpus = unsafe { agent_list(agents, count as usize) };
        if gpus.is_empty() {
            gpus.extend(runtime.gpus());
        }
        address.put(runtime.memory.lock(host_address, size, &gpus)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_unlock(host_address: usize) -> hsa_status_t {
    call("hsa_amd_memory_unlock", |mut runtime| {
        runtime.memory.unlock(host_address);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_pointer_info(
    address: usize,
    info: *mut hsa_amd_pointer_info_t,
    allocate: Option<unsafe extern "C" fn(usize) -> *mut c_void>,
    count: Out<u32>,
    agents: Out<*mut hsa_agent_t>,
) -> hsa_status_t {
    call("hsa_amd_pointer_info", |runtime| {
        // SAFETY: every version of the struct starts with its size.
        let room = unsafe { info.cast::<u32>().read() } as usize;
        if !(8..=1024).contains(&room) {
            stop!("hsa_amd_pointer_info was given a struct whose size is not set: {room}");
        }
        let memory = &runtime.memory;
        let region = (memory.at(address)).or_else(|| memory.lock_over(address..address + 1));
        let mut answer = region.map(|it| describe(it)).unwrap_or_default();
        let size = room.min(size_of_val(&answer));
        answer.size = size as u32;
        // SAFETY: the client has stated that much room.
        unsafe { (info.cast::<u8>()).copy_from((&raw const answer).cast(), size) };

        let Some(allocate) = allocate.filter(|_| !count.0.is_null() && !agents.0.is_null()) else {
            return Ok(());
        };
        let admitted = |gpu: &Agent| region.is_some_and(|region| region.admits(*gpu));
        let handles = Vec::from_iter(runtime.gpus().filter(admitted).map(Agent::handle));
        // SAFETY: the client's function allocates like `malloc`.
        let first = unsafe { allocate(size_of_val(&*handles).max(1)) }.cast::<hsa_agent_t>();
        if first.is_null() {
            return Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
        }
        // SAFETY: it has just given room for them.
        unsafe { first.copy_from(handles.as_ptr(), handles.len()) };
        count.put(handles.len() as u32)?;
        agents.put(first)
    })
}

fn describe(region: &Region) -> hsa_amd_pointer_info_t {
    hsa_amd_pointer_info_t {
        type_: match region.kind {
            Kind::Locked => HSA_EXT_POINTER_TYPE_LOCKED,
            Kind::Allocated | Kind::Global => HSA_EXT_POINTER_TYPE_HSA,
        },
        agentBaseAddress: region.address as _,
        hostBaseAddress: region.host_address as _,
        sizeInBytes: region.size,
        agentOwner: region.pool.owner.handle(),
        global_flags: region.pool.flags,
        ..Default::default()
    }
}

/// Takes any memory, and is done on return.
#[unsafe(no_mangle)]
extern "C" fn hsa_memory_copy(to: usize, from: usize, size: usize) -> hsa_status_t {
    call("hsa_memory_copy", |mut runtime| {
        if size > 0 {
            let route = Route::new(&runtime.memory, to, from, size);
            runtime.caches.check_copy_from(&route.from.range);
            route.run();
            runtime.note_written(&route.to);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy(
    to: usize,
    to_agent: hsa_agent_t,
    from: usize,
    from_agent: hsa_agent_t,
    size: usize,
    count: u32,
    waits: *const hsa_signal_t,
    completion: hsa_signal_t,
) -> hsa_status_t {
    call("hsa_amd_memory_async_copy", |mut runtime| {
        // SAFETY: the client passes that many signals.
        let waits = unsafe { list(waits, count as usize, "dependencies") };
        let waits = Vec::from_iter(waits.into_iter().map(|it| runtime.signals.get(it)));
        let completion = runtime.signals.get(completion);
        if size == 0 {
            runtime.signals.abandon(completion);
            return Ok(());
        }
        let route = Route::new(&runtime.memory, to, from, size);
        let [to, from] = [to_agent, from_agent].map(Agent::from_handle);
        route.check_reach([to, from]);
        runtime.submit_copy(
            CopyEngine::between(to, from, size),
            route,
            waits,
            completion,
        );
        Ok(())
    })
}

/// Ignores every queue, and is done on return.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_fill(address: usize, value: u32, words: usize) -> hsa_status_t {
    call("hsa_amd_memory_fill", |mut runtime| {
        if !address.is_multiple_of(4) {
            stop!("a fill at {address:#x} is not aligned to 4");
        }
        if words == 0 {
            return Ok(());
        }
        let span = runtime.memory.span(address, words.saturating_mul(4));
        let region = (span.region.as_ref()).ok_or(HSA_STATUS_ERROR_INVALID_ALLOCATION)?;
        // Where no GPU can do it, ROCr calls `memset`.
        let word = match runtime.gpus().any(|gpu| region.admits(gpu)) {
            true => value,
            false => u32::from_ne_bytes([value as u8; 4]),
        };
        let first = span.on_host().start as *mut u32;
        // SAFETY: the span is inside a live region, and aligned.
        as_device(|| unsafe { std::slice::from_raw_parts_mut(first, words) }.fill(word));
        runtime.note_written(&span);
        Ok(())
    })
}
