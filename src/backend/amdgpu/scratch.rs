//! Scratch memory, which holds the kernels' stacks.
//!
//! ROCr gives it to queues from one pool per GPU, as their kernels start. A queue that finds too
//! little left does not wait: it fails, and the GPU is lost. So kernels whose stacks do not fit side
//! by side take turns here.

use std::collections::BTreeMap;

use hsa_sys::*;
use parking_lot::{Mutex, MutexGuard};

use super::describe::number;
use super::driver::query;
use super::mark::Mark;
use super::occupancy::generation;
use crate::backend::{DeviceInfo, Grid};
use crate::error::Result;

/// The waves of a compute unit that can have scratch at once.
const WAVES_PER_COMPUTE_UNIT: u64 = 32;
/// The pool's size is the lesser of these two. An MI300X has eight XCCs, and older GPUs one.
const POOL_PER_COMPUTE_UNIT: u64 = 512 << 20;
const POOL_PER_XCC: u64 = 4 << 30;
/// The widths of the register that holds a wave's share, before gfx12 and from then on.
const WAVE_LIMIT: u32 = ((1 << 13) - 1) * 1024;
const WAVE_LIMIT_GFX12: u32 = ((1 << 16) - 2) * 1024;
/// The minor version of AMD's extensions in ROCm 7.0, the last to hold gfx12 to the older limit.
const LAST_WITH_ONE_LIMIT: u16 = 11;

pub struct ScratchLimits {
    pool: u64,
    waves: u64,
    /// For a wave of any size.
    hardware_per_wave: u32,
    /// ROCr's own check, which takes the GPU's usual wave size for the kernel's.
    runtime_per_item: u32,
}

impl ScratchLimits {
    pub fn new(agent: hsa_agent_t, info: &DeviceInfo) -> Result<Self> {
        let units = u64::from(info.compute_units);
        let xccs = u64::from(number(agent, HSA_AMD_AGENT_INFO_NUM_XCC)?).max(1);
        let (mut hardware_per_wave, mut runtime_per_wave) = (WAVE_LIMIT, WAVE_LIMIT);
        if generation(&info.name) >= 12 {
            hardware_per_wave = WAVE_LIMIT_GFX12;
            let minor = HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR;
            // SAFETY: the header gives this attribute's type.
            if unsafe { query!(u16, hsa_system_get_info(minor)) }? > LAST_WITH_ONE_LIMIT {
                runtime_per_wave = WAVE_LIMIT_GFX12;
            }
        }
        Ok(Self {
            pool: (units * POOL_PER_COMPUTE_UNIT).min(xccs * POOL_PER_XCC),
            waves: units * WAVES_PER_COMPUTE_UNIT,
            hardware_per_wave,
            runtime_per_item: runtime_per_wave / number(agent, HSA_AGENT_INFO_WAVEFRONT_SIZE)?,
        })
    }

    /// The stack that a work-item can have in waves of `lanes`. More would be a queue error.
    pub fn per_item(&self, lanes: u32) -> u32 {
        self.runtime_per_item.min(self.hardware_per_wave / lanes)
    }

    /// The waves that can have their stacks at once. ROCr holds any more back.
    pub fn most_waves(&self, per_item: u32, lanes: u32) -> u32 {
        let by_pool = self
            .budget()
            .checked_div(u64::from(per_item) * u64::from(lanes));
        by_pool.map_or(u32::MAX, |waves| waves.min(self.waves) as u32)
    }

    /// The rest is for ROCr's own reserve, and for the launches that take no turn.
    fn budget(&self) -> u64 {
        self.pool / 8 * 7
    }

    /// What a launch takes of the pool, or `None` if that is too little to need a turn.
    pub fn large_need(&self, grid: Grid, per_item: u32, lanes: u32) -> Option<u64> {
        let per_wave = u64::from(per_item) * u64::from(lanes);
        let negligible = self.pool / 32;
        if per_wave * self.waves <= negligible {
            return None;
        }
        let items: u32 = grid.group_size.axes().into_iter().product();
        let factors = grid.groups.axes().map(u64::from).into_iter();
        let waves = factors.fold(items.div_ceil(lanes).into(), u64::saturating_mul);
        Some(per_wave * waves.min(self.waves)).filter(|&need| need > negligible)
    }
}

/// By queue, the most that one of its unfinished kernels needs, and when it has given that back.
#[derive(Default)]
pub struct ScratchUsers(Mutex<BTreeMap<usize, (u64, Mark)>>);

/// No other large launch is sent to the GPU while this exists.
pub struct Turn<'a> {
    users: MutexGuard<'a, BTreeMap<usize, (u64, Mark)>>,
    queue: usize,
    need: u64,
}

impl ScratchUsers {
    /// Adds to `awaited` what a launch in `queue` must come after.
    pub fn turn(
        &self,
        limits: &ScratchLimits,
        queue: usize,
        need: u64,
        awaited: &mut Vec<Mark>,
    ) -> Turn<'_> {
        let mut users = self.0.lock();
        users.retain(|_, (_, returned)| !returned.is_reached());
        let others = || users.iter().filter(|(other, _)| **other != queue);
        if need + others().map(|(_, (bytes, _))| bytes).sum::<u64>() > limits.budget() {
            awaited.extend(others().map(|(_, (_, returned))| returned.clone()));
        }
        Turn { users, queue, need }
    }

    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }
}

impl Turn<'_> {
    /// A queue gives its scratch back between a kernel and the next packet, so `returned` is that
    /// of a barrier packet behind the launch.
    pub fn end(mut self, returned: Mark) {
        let earlier = self.users.get(&self.queue).map_or(0, |(bytes, _)| *bytes);
        (self.users).insert(self.queue, (self.need.max(earlier), returned));
    }
}
