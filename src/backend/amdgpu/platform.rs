//! Starting the HSA runtime, and what all of its GPUs share.

use std::time::Duration;

use hsa_sys::*;
use once_cell::sync::OnceCell;

use super::agent::Agent;
use super::driver::{self, call, list, query};
use super::pool::{self, Pool};
use crate::error::{Result, bail, error};
use crate::profiler::Time;

/// Handles die with the runtime and devices stay listed, so a good start is never undone.
static PLATFORM: OnceCell<Platform> = OnceCell::new();

pub struct Platform {
    pub gpus: Vec<Agent>,
    pub cpus: Vec<hsa_agent_t>,
    /// Fine-grained host memory, for host and managed blocks.
    pub host_pool: Pool,
    pub kernarg_pool: Pool,
    ticks_per_second: u64,
}

impl Platform {
    pub fn start() -> Result<&'static Self> {
        PLATFORM.get_or_try_init(|| {
            driver::load()?;
            // SAFETY: `hsa_init` has no preconditions.
            unsafe { call!(hsa_init()) }.map_err(|cause| {
                error!(
                    BackendFailure,
                    "the HSA runtime found no AMD GPU; it needs the amdgpu kernel driver and \
                     access to /dev/kfd: {cause}"
                )
            })?;
            Self::survey().inspect_err(|_| {
                // SAFETY: this undoes the `hsa_init` above, and no handle outlives `survey`.
                driver::log_failure(unsafe { call!(hsa_shut_down()) });
            })
        })
    }

    pub fn get() -> &'static Self {
        PLATFORM.get().expect("a device was listed")
    }

    fn survey() -> Result<Self> {
        let (cpus, gpus) = agents()?;
        if gpus.is_empty() {
            bail!(
                NotFound,
                "the HSA runtime lists no AMD GPU; check ROCR_VISIBLE_DEVICES"
            );
        }
        let find_pool = |flags, what| {
            for &cpu in &cpus {
                if let Some(pool) = pool::with_flags(cpu, flags)? {
                    return Pool::new(pool, &gpus);
                }
            }
            bail!(BackendFailure, "the HSA runtime has no pool for {what}")
        };
        let fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
        let kernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
        let kernarg_pool = find_pool(fine | kernarg, "kernel arguments")?;
        let host_pool = find_pool(fine, "fine-grained host memory")?;
        Ok(Self {
            gpus: (0..gpus.len())
                .map(|index| Agent::new(index, &gpus, &host_pool))
                .collect::<Result<_>>()?,
            host_pool,
            kernarg_pool,
            cpus,
            // SAFETY: the header gives this attribute's type.
            ticks_per_second: unsafe {
                query!(
                    u64,
                    hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)
                )
            }?,
        })
    }

    pub fn gpu(&self, handle: hsa_agent_t) -> Option<&Agent> {
        self.gpus.iter().find(|gpu| gpu.handle == handle)
    }

    /// When the runtime's clock showed `ticks`, which is not long ago.
    pub fn time_at(&self, ticks: u64) -> Result<Time> {
        const TRIES: usize = 8;
        const CLOSE_ENOUGH_NANOSECONDS: i64 = 5_000;
        let mut best = (i64::MAX, Time::default());
        // The thread may lose its core between reading one clock and the other.
        for _ in 0..TRIES {
            let before = Time::now();
            // SAFETY: the header gives this attribute's type.
            let now = unsafe { query!(u64, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP)) }?;
            let doubt = Time::now().since(before);
            best = best.min((doubt, before.plus(self.nanoseconds(now, ticks))));
            if doubt <= CLOSE_ENOUGH_NANOSECONDS {
                break;
            }
        }
        Ok(best.1)
    }

    /// Between two readings of the runtime's clock.
    pub fn nanoseconds(&self, from: u64, to: u64) -> i64 {
        (to.wrapping_sub(from) as i64 as f64 * 1e9 / self.ticks_per_second as f64) as i64
    }

    /// A time-out in the unit that signal waits take.
    pub fn ticks(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * self.ticks_per_second as f64) as u64
    }
}

/// The CPU agents, and the GPU agents that run kernels. Agents of other types are left out.
fn agents() -> Result<(Vec<hsa_agent_t>, Vec<hsa_agent_t>)> {
    let (mut cpus, mut gpus) = (Vec::new(), Vec::new());
    // SAFETY: the runtime has started.
    for agent in unsafe { list!(hsa_agent_t, hsa_iterate_agents()) }? {
        // SAFETY: both attributes below are 32-bit enums.
        let ask = |attribute| unsafe { query!(u32, hsa_agent_get_info(agent, attribute)) };
        let kind = ask(HSA_AGENT_INFO_DEVICE)?;
        if kind == HSA_DEVICE_TYPE_CPU {
            cpus.push(agent);
        } else if kind == HSA_DEVICE_TYPE_GPU
            && ask(HSA_AGENT_INFO_FEATURE)? & HSA_AGENT_FEATURE_KERNEL_DISPATCH != 0
        {
            gpus.push(agent);
        }
    }
    Ok((cpus, gpus))
}
