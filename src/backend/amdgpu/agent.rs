//! A GPU, as it is known for the life of the process.

use std::fmt;
use std::sync::Weak;

use hsa_sys::*;
use offload_images::amdgpu::Target;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::context::AmdContext;
use super::describe::{cooperative_units, describe, number};
use super::driver::{call, list, query};
use super::fault::Halted;
use super::pool::{self, Pool};
use super::scratch::ScratchLimits;
use crate::backend::DeviceInfo;
use crate::error::{Error, Result, error};
use crate::os;

pub struct Agent {
    pub handle: hsa_agent_t,
    /// Its place among the platform's devices.
    pub index: usize,
    pub info: DeviceInfo,
    /// What it runs: its own processor, and in later runtimes a generic one.
    pub isas: Vec<Target>,
    pub memory: Pool,
    pub scratch: ScratchLimits,
    /// Whether its atomic operations work on host memory. Over PCIe they may not.
    pub has_host_atomics: bool,
    pub cooperative_units: u32,
    pub max_queues: u32,
    /// In packets.
    pub max_queue_size: u32,
    pub context: Mutex<Weak<AmdContext>>,
    pub halted: Halted,
    /// Why the GPU is lost. That lasts: a copy that waits for failed work cannot be cancelled,
    /// and blocks its engine.
    loss: OnceCell<Error>,
}

impl Agent {
    pub fn new(index: usize, gpus: &[hsa_agent_t], host_pool: &Pool) -> Result<Self> {
        let handle = gpus[index];
        let coarse = pool::with_flags(handle, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)?
            .ok_or_else(|| {
                error!(
                    BackendFailure,
                    "AMD GPU {index} has no pool of device memory"
                )
            })?;
        let memory = Pool::new(coarse, gpus)?;
        let info = describe(handle, index, &memory)?;
        Ok(Self {
            handle,
            index,
            scratch: ScratchLimits::new(handle, &info)?,
            has_host_atomics: host_pool.takes_atomics_from(handle)?,
            info,
            isas: isas(handle)?,
            memory,
            cooperative_units: cooperative_units(handle)?,
            max_queues: number(handle, HSA_AGENT_INFO_QUEUES_MAX)?,
            max_queue_size: number(handle, HSA_AGENT_INFO_QUEUE_MAX_SIZE)?,
            context: Mutex::default(),
            halted: Halted::default(),
            loss: OnceCell::new(),
        })
    }

    /// Only the first cause is kept.
    pub fn lose(&self, cause: impl fmt::Display) {
        self.loss.get_or_init(|| {
            let loss = error!(BackendFailure, "{self} is lost: {cause}");
            log::error!("{loss}");
            loss
        });
    }

    pub fn check_alive(&self) -> Result<()> {
        self.loss.get().cloned().map_or(Ok(()), Err)
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AMD GPU {} ({})", self.index, self.info.name)
    }
}

fn isas(agent: hsa_agent_t) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    // SAFETY: the length is a `u32`, and the name's buffer fits it whether or not it counts the
    // NUL, on which the runtime and its header disagree.
    unsafe {
        for isa in list!(hsa_isa_t, hsa_agent_iterate_isas(agent))? {
            let length = query!(u32, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH))?;
            let mut name = vec![0; length as usize + 1];
            let buffer = name.as_mut_ptr().cast();
            call!(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, buffer))?;
            targets.extend(Target::parse(&os::text_in(&name)));
        }
    }
    Ok(targets)
}
