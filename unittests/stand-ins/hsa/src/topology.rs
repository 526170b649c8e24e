//! The machine: two CPU sockets, two GPUs and a neural processor, with their memory pools.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use hsa_sys::*;
use stand_in_common::{flag, setting, stop};

pub const MAX_GROUP_SIZE: u16 = 1024;
pub const LOCAL_MEMORY: u32 = 64 << 10;
pub const QUEUE_SIZES: std::ops::RangeInclusive<u32> = 64..=131_072;
/// Timestamps and time-outs count these in a second.
pub const TICK_RATE: u64 = 1_000_000_000;

pub const KERNARG: u32 = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
const FINE: u32 = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
pub const COARSE: u32 = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
const EXTENDED: u32 = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED;

/// The releases whose differences the stand-in knows.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rocm {
    V6_0,
    V6_3,
    V7_0,
    V7_1,
}

impl FromStr for Rocm {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "6.0" => Self::V6_0,
            "6.3" => Self::V6_3,
            "7.0" => Self::V7_0,
            "7.1" => Self::V7_1,
            _ => return Err("it must be 6.0, 6.3, 7.0 or 7.1"),
        })
    }
}

/// What a test may change about the machine.
pub struct Settings {
    pub rocm: Rocm,
    pub pcie_atomics: bool,
    pub full_occupancy: bool,
    pub is_cooperative: bool,
    pub copies_in_order: bool,
    radeon: String,
    pub device_memory: usize,
    pub queues_max: u32,
    pub peers: bool,
    pub lock_in_place: bool,
    pub seed: u64,
    xnack: bool,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    rocm: setting("STAND_IN_HSA_ROCM").unwrap_or(Rocm::V6_3),
    full_occupancy: flag("STAND_IN_HSA_FULL_OCCUPANCY"),
    is_cooperative: !flag("STAND_IN_HSA_NO_COOPERATION"),
    pcie_atomics: !flag("STAND_IN_HSA_NO_ATOMICS"),
    copies_in_order: flag("STAND_IN_HSA_COPIES_IN_ORDER"),
    radeon: setting("STAND_IN_HSA_RADEON").unwrap_or("gfx1100".into()),
    device_memory: setting("STAND_IN_HSA_MEMORY").unwrap_or(16 << 30),
    queues_max: setting("STAND_IN_HSA_QUEUES").unwrap_or(128),
    peers: !flag("STAND_IN_HSA_NO_PEERS"),
    lock_in_place: flag("STAND_IN_HSA_LOCK_IN_PLACE"),
    seed: setting("STAND_IN_HSA_SEED").unwrap_or(1),
    xnack: flag("HSA_XNACK"),
});

pub struct Model {
    pub kind: hsa_device_type_t,
    pub name: &'static str,
    pub product: &'static str,
    pub uuid: &'static str,
    pub wavefront_size: u32,
    /// Few, because clients size RPC buffers by them.
    pub compute_units: u32,
    generic_isa: &'static str,
}

const CPU: Model = Model {
    kind: HSA_DEVICE_TYPE_CPU,
    name: "Stand-in processor",
    product: "Stand-in processor",
    uuid: "CPU-XX",
    wavefront_size: 0,
    compute_units: 8,
    generic_isa: "",
};

/// In the order in which ROCr lists agents.
static MODELS: LazyLock<[Model; 5]> = LazyLock::new(|| {
    [
        CPU,
        CPU,
        Model {
            kind: HSA_DEVICE_TYPE_GPU,
            name: "gfx90a",
            product: "Stand-in Instinct",
            uuid: "GPU-00000000000a090a",
            wavefront_size: 64,
            compute_units: 8,
            generic_isa: "gfx9-generic",
        },
        Model {
            kind: HSA_DEVICE_TYPE_GPU,
            name: &SETTINGS.radeon,
            product: "Stand-in Radeon",
            uuid: "GPU-00000000000b1100",
            wavefront_size: 32,
            compute_units: 6,
            generic_isa: match SETTINGS.radeon.starts_with("gfx12") {
                true => "gfx12-generic",
                false => "gfx11-generic",
            },
        },
        Model {
            kind: HSA_DEVICE_TYPE_AIE,
            name: "aie2",
            product: "Stand-in neural processor",
            uuid: "AIE-XX",
            ..CPU
        },
    ]
});

const AGENT_HANDLES: u64 = 0xA6E0_0000;
const POOL_HANDLES: u64 = 0x9001_0000;
const ISA_HANDLES: u64 = 0x15A0_0000;
/// More than any agent has pools or ISAs.
const HANDLES_PER_AGENT: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Agent(usize);

impl Agent {
    pub const HOST: Self = Self(0);

    fn all() -> impl Iterator<Item = Self> {
        (0..MODELS.len()).map(Self)
    }

    /// With the GPUs that `ROCR_VISIBLE_DEVICES` picks, in its order. Like ROCr, this reads
    /// indices and the starts of UUIDs, up to the first entry that is bad or a repeat.
    pub fn visible() -> Vec<Self> {
        let of_kind = |kind| Self::all().filter(move |agent| agent.model().kind == kind);
        let mut gpus = Vec::from_iter(of_kind(HSA_DEVICE_TYPE_GPU));
        if let Ok(list) = std::env::var("ROCR_VISIBLE_DEVICES") {
            let present = std::mem::take(&mut gpus);
            for entry in list.split(',') {
                match Self::named(&present, entry.trim()) {
                    Some(gpu) if !gpus.contains(&gpu) => gpus.push(gpu),
                    _ => break,
                }
            }
        }
        let (cpus, others) = (of_kind(HSA_DEVICE_TYPE_CPU), of_kind(HSA_DEVICE_TYPE_AIE));
        cpus.chain(gpus).chain(others).collect()
    }

    fn named(gpus: &[Self], entry: &str) -> Option<Self> {
        if let Ok(index) = entry.parse::<usize>() {
            return gpus.get(index).copied();
        }
        let start = entry.to_uppercase();
        let fits = |gpu: &&Self| gpu.model().uuid.to_uppercase().starts_with(&start);
        match Vec::from_iter(gpus.iter().filter(fits))[..] {
            [&only] => Some(only),
            _ => None,
        }
    }

    pub fn from_handle(agent: hsa_agent_t) -> Self {
        let found = Self::all().find(|known| known.handle() == agent);
        found.unwrap_or_else(|| stop!("{:#x} is not an agent", agent.handle))
    }

    pub fn handle(self) -> hsa_agent_t {
        let handle = AGENT_HANDLES + self.node();
        hsa_agent_t { handle }
    }

    pub fn node(self) -> u64 {
        self.0 as u64
    }

    pub fn model(self) -> &'static Model {
        &MODELS[self.0]
    }

    pub fn is_gpu(self) -> bool {
        self.model().kind == HSA_DEVICE_TYPE_GPU
    }

    pub fn pools(self) -> impl Iterator<Item = Pool> {
        // On a GPU the pool that a client wants is not the first, and the last is local memory.
        let kinds: &[u32] = match self.model().kind {
            HSA_DEVICE_TYPE_CPU => &[FINE, FINE | KERNARG, COARSE, EXTENDED],
            HSA_DEVICE_TYPE_GPU => &[EXTENDED, COARSE, FINE, 0],
            _ => &[COARSE],
        };
        kinds.iter().map(move |&flags| Pool { owner: self, flags })
    }

    /// The processor's own ISA, then the generic one.
    pub fn isas(self) -> impl Iterator<Item = Isa> {
        let both = [false, true].map(|generic| Isa {
            agent: self,
            generic,
        });
        let is_listed = |isa: &Isa| !isa.generic || SETTINGS.rocm > Rocm::V6_0;
        both.into_iter()
            .filter(move |isa| self.is_gpu() && is_listed(isa))
    }

    pub fn scratch_pool(self) -> u64 {
        (u64::from(self.model().compute_units) << 29).min(4 << 30)
    }

    /// Whether a work-item may have this much scratch, in waves of `lanes`.
    pub fn allows_scratch(self, per_item: u64, lanes: u32) -> bool {
        let limit = |is_wide| if is_wide { 67_106_816 } else { 8_387_584 };
        let (model, is_gfx12) = (self.model(), self.model().name.starts_with("gfx12"));
        let in_rocr = limit(is_gfx12 && SETTINGS.rocm >= Rocm::V7_1);
        per_item * u64::from(lanes) <= limit(is_gfx12)
            && per_item * u64::from(model.wavefront_size) <= in_rocr
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.model().name)
    }
}

#[derive(Clone, Copy)]
pub struct Isa {
    agent: Agent,
    generic: bool,
}

impl Isa {
    pub fn from_handle(isa: hsa_isa_t) -> Self {
        let mut all = Agent::all().flat_map(Agent::isas);
        let found = all.find(|known| known.handle() == isa);
        found.unwrap_or_else(|| stop!("{:#x} is not an ISA", isa.handle))
    }

    pub fn handle(self) -> hsa_isa_t {
        let handle = ISA_HANDLES + self.agent.node() * HANDLES_PER_AGENT + u64::from(self.generic);
        hsa_isa_t { handle }
    }

    pub fn name(self) -> String {
        let model = self.agent.model();
        let xnack = if SETTINGS.xnack { '+' } else { '-' };
        let target = match (model.name, self.generic) {
            ("gfx90a", false) => format!("gfx90a:sramecc+:xnack{xnack}"),
            ("gfx90a", true) => format!("{}:xnack{xnack}", model.generic_isa),
            (name, false) => name.into(),
            (_, true) => model.generic_isa.into(),
        };
        format!("amdgcn-amd-amdhsa--{target}")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pool {
    pub owner: Agent,
    /// The flags of a global pool, or 0 for a GPU's local memory.
    pub flags: u32,
}

impl Pool {
    pub fn from_handle(pool: hsa_amd_memory_pool_t) -> Self {
        let mut all = Agent::all().flat_map(Agent::pools);
        let found = all.find(|known| known.handle() == pool);
        found.unwrap_or_else(|| stop!("{:#x} is not a memory pool", pool.handle))
    }

    pub fn handle(self) -> hsa_amd_memory_pool_t {
        let handle = POOL_HANDLES + self.owner.node() * HANDLES_PER_AGENT + u64::from(self.flags);
        hsa_amd_memory_pool_t { handle }
    }

    pub fn is_global(self) -> bool {
        self.flags != 0
    }

    pub fn size(self) -> usize {
        match (self.is_global(), self.owner.is_gpu()) {
            (false, _) => LOCAL_MEMORY as usize,
            (true, true) => SETTINGS.device_memory,
            (true, false) => 64 << 30,
        }
    }

    /// As over PCIe, where only a GPU's coarse memory is open to its peers.
    pub fn access(self, agent: Agent) -> hsa_amd_memory_pool_access_t {
        let kinds = (self.owner.model().kind, agent.model().kind);
        let on_request = match kinds {
            _ if agent == self.owner => return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT,
            (HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_CPU) => {
                return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
            }
            (HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_GPU) => true,
            (HSA_DEVICE_TYPE_GPU, HSA_DEVICE_TYPE_GPU) => self.flags == COARSE && SETTINGS.peers,
            _ => false,
        };
        match on_request {
            true => HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT,
            false => HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
        }
    }
}
