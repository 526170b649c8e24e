//! Queues: the order of work on a timeline.
//!
//! An operation goes to the device on the caller's thread if nothing is ahead of it in software.
//! Otherwise it joins the backlog, which a worker drains, or a thread that waits for it. Streams
//! share hardware queues, so a device is only ever told to wait for work that a device already has.

mod backlog;
mod batch;
mod drain;
mod op;
mod slots;
mod submit;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::device::Device;
use super::handle::{Handle, Object};
use super::sync::{Guard, Mutex, rank};
use super::timeline::{Point, Ticket, Timeline};
use super::tracker::{Releases, Tracker};
use crate::error::Result;
use crate::profiler::{self, Track, Transfer, Work};
use crate::rpc;
use crate::types::Errc;
use backlog::Backlog;
use batch::BatchPolicy;
pub(super) use op::{HostWork, Op, RpcLaunch};
pub use slots::Queues;

type LockedBacklog<'a> = Guard<'a, Backlog, { rank::BACKLOG }>;

pub struct Queue {
    pub(super) timeline: Timeline,
    tracker: &'static Tracker,
    releases: &'static Releases,
    handle: AtomicUsize,
    next_handle: AtomicUsize,
    has_events: AtomicBool,
    batching: BatchPolicy,
    backlog: Mutex<Backlog, { rank::BACKLOG }>,
    /// The bytes of the staging buffers that its work holds.
    pub(super) staged: AtomicUsize,
}

impl Object for Queue {
    const KIND: usize = 3;
    const NAME: &'static str = "queue";
    const INVALID: Errc = Errc::InvalidQueue;
}

impl Queue {
    fn new(
        slot: usize,
        device: &'static Device,
        tracker: &'static Tracker,
        [handle, next_handle]: [usize; 2],
    ) -> Self {
        Self {
            timeline: Timeline::new(slot, device),
            tracker,
            releases: tracker.releases(device.platform()),
            handle: handle.into(),
            next_handle: next_handle.into(),
            has_events: false.into(),
            batching: BatchPolicy::default(),
            backlog: Mutex::default(),
            staged: 0.into(),
        }
    }

    #[inline]
    pub fn device(&self) -> &'static Device {
        self.timeline.device
    }

    /// Whether all work so far is done. After a yes, its kernels' calls have been served.
    pub fn is_empty(&'static self) -> bool {
        if self.timeline.is_native() {
            self.timeline.ticket_foreign_work();
        }
        self.query(self.timeline.end())
    }

    /// Waits for all work so far, and reports what failed.
    #[inline]
    pub(super) fn sync(&'static self) -> Result<()> {
        self.sync_to(self.mark(), None)
    }

    /// All work so far, and never any later work. It ends a step.
    #[inline]
    pub(super) fn mark(&'static self) -> Point {
        let end = self.timeline.exact_end();
        self.batching.end_step(end.ticket);
        end
    }

    /// Like [`mark`](Self::mark), on behalf of `handle`. If another thread has destroyed that, the
    /// point could be one of the slot's next queue.
    #[inline]
    pub(super) fn mark_for(&'static self, handle: Handle<Self>) -> Result<Point> {
        let end = self.mark();
        self.has_handle(handle)
            .then_some(end)
            .ok_or_else(|| handle.invalid())
    }

    #[inline]
    pub(super) fn note_event(&self) {
        self.has_events.store(true, Relaxed);
    }

    /// Waits for a point of this queue, and reports what failed. `implicit` is as for
    /// [`Tracker::wait`].
    #[inline]
    pub(super) fn sync_to(&'static self, point: Point, implicit: Option<&str>) -> Result<()> {
        self.wait(point, implicit)?;
        point.report()
    }

    /// Leaves any failure for the application's next wait.
    #[inline]
    pub(super) fn wait(&'static self, point: Point, implicit: Option<&str>) -> Result<()> {
        self.help_issue(point.ticket);
        self.tracker.wait(point, implicit)
    }

    /// A poll on the application's behalf.
    pub(super) fn query(&self, point: Point) -> bool {
        let is_reached = point.poll();
        if is_reached {
            rpc::drain();
        }
        is_reached
    }

    /// Holds later work back until a point of `other` is reached.
    #[inline]
    pub(super) fn follow_queue(&'static self, other: &'static Self, point: Point) -> Result<()> {
        if !std::ptr::eq(self, other) {
            // What has only gathered is issued now, so that the device can do the waiting.
            other.help_issue(point.ticket);
        }
        self.follow(point)
    }

    #[inline]
    pub(super) fn track(&self) -> Option<Arc<Track>> {
        profiler::is_on().then(|| self.timeline.track())?
    }

    /// Runs a transfer that the caller does by itself, having found the queue idle.
    pub(super) fn timed<T>(&self, transfer: Transfer, run: impl FnOnce() -> T) -> T {
        self.timed_at(
            self.timeline.completed(),
            Some(Work::Transfer(transfer)),
            run,
        )
    }

    /// Runs work that the host does for this queue.
    fn timed_at<T>(&self, ticket: Ticket, work: Option<Work>, run: impl FnOnce() -> T) -> T {
        match (self.track(), work) {
            (Some(track), Some(work)) => track.on_host(ticket, work, run),
            (Some(track), None) => {
                track.skip(ticket);
                run()
            }
            (None, _) => run(),
        }
    }

    #[inline]
    fn has_handle(&self, handle: Handle<Self>) -> bool {
        self.handle.load(SeqCst) == handle.bits()
    }

    fn close(&'static self) {
        self.backlog.lock().shrink(0);
        self.timeline.close();
    }
}
