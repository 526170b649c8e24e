//! The host's side of `device_code/cpu/abi.h`.

use std::ffi::c_char;
use std::fmt;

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
    pub checker: *mut (),
    pub note: unsafe extern "C" fn(*mut (), *const Item, *const Event) -> Verdict,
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

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "work-item {:?} of group {:?}", self.id, self.group)
    }
}

#[repr(C)]
pub struct Item {
    pub position: Position,
    /// Version 1 reads its lane here. Later images write a bit for each of the `width` work-items
    /// that is not running.
    pub lane_or_idle: u64,
    pub ask: unsafe extern "C" fn(*mut Item, *const Request) -> u64,
    pub width: u16,
    /// 1 if they follow each other along y, and 0 for x.
    pub axis: u16,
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

/// What an image that was built with `--check` reports. Fields that a kind does not use are 0.
#[repr(C)]
pub struct Event {
    pub kind: EventKind,
    pub address: usize,
    pub size: usize,
    pub value: u64,
    /// The pointer that `address` was computed from.
    pub origin: usize,
    /// Where in the source it is, or a variable's name.
    pub place: *const c_char,
}

#[derive(Clone, Copy)]
#[repr(u32)]
#[expect(dead_code, reason = "only images report events")]
pub enum EventKind {
    /// A work-item starts. If the answer is yes, it declares each variable by the next three.
    Begin,
    Global,
    Local,
    DynamicLocal,
    /// Each access is reported just before it is made.
    Read,
    /// With the bytes that it stores in `value`.
    Write,
    /// A write of other bytes.
    Fill,
    /// A read that only moves the bytes.
    Copy,
    /// `volatile` stores and polls count as atomic.
    AtomicRead,
    AtomicWrite,
    AtomicUpdate,
    /// An atomic has just been read.
    Observe,
    /// A fence that releases, or the release of an atomic that follows.
    Fence,
    /// Asks whether `address` is in local memory.
    IsLocal,
    /// With the barrier's number in `value`.
    ReachBarrier,
    PassBarrier,
    ReachLanes,
    /// With the operation's mask in `value`.
    PassLanes,
    /// A read whose value does not matter.
    IgnoredRead,
    /// A `volatile` read that is no poll.
    VolatileRead,
    /// The next access needs an alignment of `size`.
    Misaligned,
}

#[repr(u32)]
pub enum Verdict {
    No,
    Yes,
    /// The work-item must trap.
    Stop,
    /// It seems to be waiting, so others should get a turn.
    Suspend,
}

impl From<bool> for Verdict {
    fn from(answer: bool) -> Self {
        if answer { Self::Yes } else { Self::No }
    }
}
