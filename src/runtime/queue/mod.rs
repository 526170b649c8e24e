//! Queues. Each operation takes a rising ticket, and three counters tell where the queue stands:
//! `completed <= issued <= submitted`.
//!
//! An operation goes to the device on the caller's thread if nothing is ahead of it in software.
//! Otherwise it joins the backlog, which a worker drains, or a thread that waits for it. A device
//! is only ever told to wait for work that a device already has.

mod backlog;
mod destroy;
mod drain;
mod host_step;
mod in_flight;
mod native;
mod op;
mod point;
mod progress;
mod streak;
mod submit;
mod timed;
mod upstream;
mod wait;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, SeqCst};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::device::Device;
use super::handle::{Handle, Object, Table};
use super::ledger::Listing;
use super::open::Open;
use crate::backend::Stream;
use crate::error::Result;
use crate::profiler::Track;
use crate::types::Errc;
use backlog::Backlog;
pub(super) use destroy::{destroy_all, finish_destroyed, reap_destroyed};
use host_step::Stall;
pub(super) use host_step::in_host_step;
pub(super) use in_flight::InFlight;
pub(super) use native::note_all_foreign_work;
pub(super) use op::{HostStep, Kept, Op};
pub(super) use point::Point;
use progress::{Failure, Mark};
use streak::Streak;
pub(super) use wait::PATIENCE;

type Ticket = u64;
type Locked<'a> = MutexGuard<'a, State>;

static QUEUES: Table<Queue, Arc<Queue>> = Table::new();

pub struct Queue {
    device: &'static Device,
    open: Arc<Open>,
    // The counters change only under the lock.
    submitted: AtomicU64,
    issued: AtomicU64,
    completed: AtomicU64,
    /// Whether the program has the stream too.
    stream_use: native::StreamUse,
    state: Mutex<State>,
    /// Signalled when `issued` reaches `State::wake_at`.
    advanced: Condvar,
    pub(super) listing: Listing,
    track: Option<Arc<Track>>,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Program,
    Runtime,
}

#[derive(Default)]
struct State {
    stream: StreamSlot,
    /// A thread has the sole right to advance `issued`.
    issuing: bool,
    /// A worker will come for the backlog, now or when the queue that this one follows moves on.
    scheduled: bool,
    backlog: Backlog,
    streak: Streak,
    /// Someone may wait for the last submission. It needs a fence only if more work follows.
    end_wanted: bool,
    /// The stream needs a fence before its next work.
    fence_due: bool,
    marks: VecDeque<Mark>,
    /// What the work up to each ticket uses.
    kept: VecDeque<(Ticket, Kept)>,
    kept_scratch: usize,
    /// The last operation that is, or waits for, a step which may write the program's memory.
    last_host_write: Ticket,
    stall: Option<Stall>,
    /// Queues whose backlog waits for a ticket of this one to be issued.
    followers: Vec<(Ticket, Arc<Queue>)>,
    /// The lowest ticket that a follower or a sleeping thread waits to see issued.
    wake_at: Option<Ticket>,
    failure: Option<Failure>,
}

/// The lock is never held while work is added to a stream, since that can block.
#[derive(Default)]
enum StreamSlot {
    /// Streams are taken at the first use.
    #[default]
    Absent,
    Here(Box<dyn Stream>),
    Lent,
}

impl Object for Queue {
    const KIND: usize = 3;
    const NAME: &'static str = "queue";
    const INVALID: Errc = Errc::InvalidQueue;
}

impl Handle<Queue> {
    pub fn get(self) -> Result<Arc<Queue>> {
        QUEUES.get(self)
    }

    /// Never waits: the queue's work runs on.
    pub fn destroy(self) -> Result<()> {
        QUEUES.remove(self).map(Queue::abandon)
    }
}

impl Queue {
    pub fn create(device: &'static Device) -> Result<Handle<Self>> {
        device.open_if_shared();
        QUEUES.insert(Self::new(device, Owner::Program)?)
    }

    pub(super) fn count() -> usize {
        QUEUES.count()
    }

    pub fn device(&self) -> &'static Device {
        self.device
    }

    pub(super) fn new(device: &'static Device, owner: Owner) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            device,
            open: device.open()?,
            submitted: AtomicU64::new(0),
            issued: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            stream_use: native::StreamUse::default(),
            state: Mutex::default(),
            advanced: Condvar::new(),
            listing: Listing::default(),
            track: timed::track(device, owner),
        }))
    }

    /// Asks no driver, so it may say no for a queue that has finished.
    pub(super) fn is_known_idle(&self) -> bool {
        self.completed() >= self.submitted()
    }

    fn submitted(&self) -> Ticket {
        self.submitted.load(SeqCst)
    }

    fn issued(&self) -> Ticket {
        self.issued.load(Acquire)
    }

    fn completed(&self) -> Ticket {
        self.completed.load(Acquire)
    }
}
