//! How many waves of a kernel fit on the GPU, worked out from its registers and local memory.
//!
//! A group runs on one unit of four SIMDs: a compute unit up to gfx9 and on gfx125x, and a pair of
//! them otherwise.

use offload_images::amdgpu as image;

use crate::backend::DeviceInfo;

const SIMDS_PER_UNIT: u32 = 4;
/// Each group of several waves takes one of a compute unit's barriers.
const BARRIERS_PER_COMPUTE_UNIT: u32 = 16;
/// Per SIMD, up to gfx9. Later ones have enough for every wave.
const SCALAR_REGISTERS: u32 = 800;
/// Local memory is handed out in blocks, whose size is one of these.
const LOCAL_BLOCKS: [u32; 4] = [512, 1024, 1280, 2048];

pub struct Occupancy {
    lanes: u32,
    compute_units: u32,
    /// The waves of this kernel that one unit has slots and registers for.
    waves: u32,
    barriers: u32,
    local_memory: u32,
    static_local: u32,
}

impl Occupancy {
    pub fn new(device: &DeviceInfo, kernel: &image::Kernel, static_local: u32) -> Self {
        let (generation, lanes) = (generation(&device.name), kernel.wavefront_size);
        let is_paired = generation >= 10 && !device.name.starts_with("gfx125");
        let compute_units = if is_paired { 2 } else { 1 };
        let slots = device.parallelism.waves / device.compute_units.max(1) * compute_units;

        let (registers, granule) = vector_registers(&device.name, lanes);
        let granules = kernel.vector_registers.div_ceil(granule).max(1);
        let mut per_simd = registers / granule / granules;
        if generation < 10 {
            per_simd = per_simd.min(SCALAR_REGISTERS / kernel.scalar_registers.max(1));
        }
        Self {
            lanes,
            compute_units,
            waves: slots.min(per_simd * SIMDS_PER_UNIT),
            barriers: BARRIERS_PER_COMPUTE_UNIT * compute_units,
            local_memory: device.local_memory as u32 * compute_units,
            static_local,
        }
    }

    /// The largest of the sizes that keep the most work-items resident.
    pub fn best_group_size(&self, largest: u32, dynamic_local: u32) -> u32 {
        let local = self.static_local.saturating_add(dynamic_local);
        let resident = |size: &u32| size * self.groups_per_unit(*size, local);
        let whole_waves = (self.lanes..largest).step_by(self.lanes as usize);
        let best = whole_waves.chain([largest]).max_by_key(resident);
        best.unwrap_or(largest)
    }

    /// The groups that are sure to be resident together on that many compute units. Too high a
    /// count would hang a kernel, so each doubt lowers it.
    pub fn resident_groups(&self, size: u32, dynamic_local: u32, compute_units: u32) -> u32 {
        let local = self.static_local + dynamic_local;
        let rounded = LOCAL_BLOCKS.map(|block| local.next_multiple_of(block));
        let rounded = rounded.into_iter().fold(local, u32::max);
        let each = self.groups_per_unit(size, rounded.min(self.local_memory / self.compute_units));
        // A kernel may be built to keep each group on one compute unit of a pair.
        let each = (each - each % self.compute_units).max(each.min(1));
        each * (compute_units / self.compute_units)
    }

    fn groups_per_unit(&self, size: u32, local: u32) -> u32 {
        let waves = size.div_ceil(self.lanes);
        let by_memory = self.local_memory.checked_div(local).unwrap_or(u32::MAX);
        let by_barriers = if waves > 1 { self.barriers } else { u32::MAX };
        (self.waves / waves).min(by_memory).min(by_barriers)
    }
}

/// 9 for `gfx90a`, 11 for `gfx1100`.
pub fn generation(processor: &str) -> u32 {
    let digits = processor.get(3..processor.len().saturating_sub(2));
    digits.and_then(|text| text.parse().ok()).unwrap_or(9)
}

/// The vector registers per lane that a SIMD shares among its waves, and the step in which a wave
/// takes them.
fn vector_registers(processor: &str, lanes: u32) -> (u32, u32) {
    let (registers, granule) = match processor {
        "gfx90a" | "gfx942" | "gfx950" => return (512, 8),
        _ if generation(processor) < 10 => return (256, 4),
        "gfx1100" | "gfx1101" | "gfx1151" | "gfx1200" | "gfx1201" => (1536, 24),
        _ if processor.starts_with("gfx101") => (1024, 8),
        _ => (1024, 16),
    };
    // From gfx10 a SIMD is 32 lanes wide, and a wave of 64 takes each register twice.
    (registers * 32 / lanes, granule * 32 / lanes)
}
