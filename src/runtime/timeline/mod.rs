//! A timeline tells how far one stream's work has come. Each operation takes a rising ticket, and
//! three counters follow them: `completed <= issued <= submitted`. An operation is *issued* once
//! the device has it, or the host has done it.
//!
//! A timeline lives as long as the process and serves one queue after another. Its tickets go on
//! rising, so a [`Point`] stays meaningful for ever without keeping anything alive.

mod dependencies;
mod failures;
mod issuer;
mod progress;
mod wait;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::device::Device;
use super::sync::{Mutex, rank};
use crate::backoff::Backoff;
use crate::error::{Error, Result};
use crate::profiler::Track;
pub use issuer::Issuer;
use issuer::StreamState;
use progress::Progress;
pub use wait::Waiter;

pub type Ticket = u64;

pub struct Timeline {
    /// Among all timelines.
    pub id: usize,
    pub device: &'static Device,
    submitted: AtomicU64,
    issued: AtomicU64,
    completed: AtomicU64,
    /// The ticket of the newest fence.
    fenced: AtomicU64,
    /// Someone may wait for exactly the work so far, so the next operation must follow a fence.
    fence_wanted: AtomicBool,
    /// While it is set, tickets are taken by [`reserve`](Self::reserve) and not by an [`Issuer`].
    has_backlog: AtomicBool,
    /// The application adds work to the stream by itself.
    is_native: AtomicBool,
    /// A kernel that is bound to the stream may have lost its handle.
    must_unbind: AtomicBool,
    pub listing: Listing,
    stream: Mutex<StreamState, { rank::STREAM }>,
    progress: Mutex<Progress, { rank::PROGRESS }>,
}

/// Which of the tracker's lists have the timeline. Only the tracker changes these.
#[derive(Default)]
pub struct Listing {
    pub active: AtomicBool,
    pub unlogged: AtomicBool,
    pub unfenced: AtomicBool,
    /// The ticket of its newest point in the log.
    pub logged: AtomicU64,
}

/// All of a timeline's work up to one ticket.
#[derive(Clone, Copy)]
pub struct Point {
    pub timeline: &'static Timeline,
    pub ticket: Ticket,
}

impl Timeline {
    pub fn new(id: usize, device: &'static Device) -> Self {
        Self {
            id,
            device,
            submitted: 0.into(),
            issued: 0.into(),
            completed: 0.into(),
            fenced: 0.into(),
            fence_wanted: false.into(),
            has_backlog: false.into(),
            is_native: false.into(),
            must_unbind: false.into(),
            listing: Listing::default(),
            stream: Mutex::default(),
            progress: Mutex::default(),
        }
    }

    /// Readies it for a new queue, whose work is recorded on `track`. Opens the device.
    pub fn open(&self, track: Option<Arc<Track>>) -> Result<()> {
        let mut progress = self.progress.lock();
        if progress.context.is_none() {
            progress.context = Some(self.device.context()?);
        }
        if let Some(track) = &track {
            track.skip(self.submitted());
        }
        progress.track = track;
        Ok(())
    }

    /// Gives the stream and the fences back to the driver, if all work is done.
    pub fn close(&'static self) {
        let mut issuer = self.lock();
        if self.is_known_idle() {
            // A stream may say so a moment after its last fence, and only then lets go of kernels.
            Backoff::default().until(|| issuer.is_idle());
            let parts = (issuer.take_stream(), self.progress.lock().take_resources());
            drop((issuer, parts));
        }
    }

    pub fn track(&self) -> Option<Arc<Track>> {
        self.progress.lock().track.clone()
    }

    #[inline]
    pub fn submitted(&self) -> Ticket {
        self.submitted.load(SeqCst)
    }

    #[inline]
    pub fn issued(&self) -> Ticket {
        self.issued.load(Acquire)
    }

    #[inline]
    pub fn completed(&self) -> Ticket {
        self.completed.load(Acquire)
    }

    /// Asks no driver, so it may say no for work that has finished.
    pub fn is_known_idle(&self) -> bool {
        self.completed() >= self.submitted()
    }

    pub fn point(&'static self, ticket: Ticket) -> Point {
        Point {
            timeline: self,
            ticket,
        }
    }

    /// All work so far. It costs the stream nothing, but a wait for it may cover later work too.
    pub fn end(&'static self) -> Point {
        self.point(self.submitted())
    }

    /// All work so far, the application's own included, and never any later work.
    #[inline]
    pub fn exact_end(&'static self) -> Point {
        if self.is_native() {
            self.ticket_foreign_work();
        }
        let end = self.end();
        // After the ticket is read, or another thread's submission could use the request up.
        self.want_fence();
        end
    }

    #[inline]
    pub fn want_fence(&self) {
        self.fence_wanted.store(true, Release);
    }

    /// Whether the operation that is being submitted must follow a fence.
    #[inline]
    pub fn take_fence_request(&self) -> bool {
        let wanted = self.fence_wanted.load(Acquire);
        if wanted {
            self.fence_wanted.store(false, Relaxed);
        }
        wanted
    }

    #[inline]
    pub fn has_backlog(&self) -> bool {
        self.has_backlog.load(Acquire)
    }

    /// Takes a ticket for an operation that is issued later. The caller keeps other callers out:
    /// it holds the stream, or a backlog that has [begun](Issuer::begin_backlog). `prepare` sees the ticket before any
    /// other thread can.
    pub fn reserve(&self, prepare: impl FnOnce(Ticket)) -> Ticket {
        let ticket = self.submitted() + 1;
        prepare(ticket);
        self.submitted.store(ticket, SeqCst);
        ticket
    }

    /// All reserved tickets are issued.
    pub fn end_backlog(&self) {
        self.has_backlog.store(false, Release);
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        self.is_native.load(Acquire)
    }

    pub fn set_native(&self, is_native: bool) {
        self.is_native.store(is_native, Release);
    }
}

impl Point {
    /// Asks no driver, so it may say no for work that has finished.
    #[inline]
    pub fn is_known_reached(self) -> bool {
        self.timeline.completed() >= self.ticket
    }

    #[inline]
    pub fn is_issued(self) -> bool {
        self.timeline.issued() >= self.ticket
    }

    pub fn is_on(self, timeline: &Timeline) -> bool {
        std::ptr::eq(self.timeline, timeline)
    }

    /// The error, not yet reported, that may concern this work.
    pub fn failure(self) -> Option<Error> {
        self.timeline.progress.lock().failures.up_to(self.ticket)
    }

    /// Tells the application what has failed, of work that is over.
    #[inline]
    pub fn report(self) -> Result<()> {
        let mut progress = self.timeline.progress.lock();
        progress.failures.report(self.ticket)?;
        (progress.context.as_ref()).map_or(Ok(()), |context| context.check_alive())
    }
}
