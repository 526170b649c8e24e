//! The host's side of `device_code/cpu/abi.h`.

pub type ItemEntry = unsafe extern "C" fn(*const Launch, *mut Item);
pub type GroupsEntry = unsafe extern "C" fn(*const Launch, *mut Item, u64);

#[repr(C)]
pub struct Launch {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    pub lanes: u32,
    pub vectors: Vectors,
    pub arguments: *const u8,
    pub stacks: *const usize,
    pub stacks_start: usize,
    pub stacks_end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Vectors {
    Baseline,
    Avx2,
    Avx512,
}

impl Vectors {
    /// The widest of an image's loops that this processor can run.
    pub fn widest() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") {
                let wide = has!("avx512f") && has!("avx512vl");
                let wide = wide && has!("avx512bw") && has!("avx512dq");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Position {
    pub group: [u32; 3],
    pub id: [u32; 3],
}

#[repr(C)]
pub struct Item {
    pub position: Position,
    pub lane: u32,
    pub ask: unsafe extern "C" fn(*mut Item, *const Request) -> u64,
    pub width: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Request {
    pub kind: Kind,
    pub source: u32,
    pub mask: u64,
    pub value: u64,
    pub frame: *const Frame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[expect(dead_code, reason = "only images make requests")]
pub enum Kind {
    Trap,
    Exit,
    Suspend,
    Barrier,
    LaneMask,
    SyncLane,
    ReadFirst,
    Ballot,
    Shuffle,
    MatchAny,
    MatchAll,
}

/// What a frame pointer points to.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub caller: *const Frame,
    pub return_address: usize,
}
