//! Learning how far the device has come.
//!
//! While a point is the end of its stream, asking the stream whether it is idle is enough. A point
//! gets a fence only when someone wants it and more work follows, or another stream waits for it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::dependencies::Dependencies;
use super::failures::Failures;
use super::{Point, Ticket, Timeline, Waiter};
use crate::backend::owned::{Context, Fence};
use crate::error::{Error, Result};
use crate::profiler::Track;

const MOST_SPARE_FENCES: usize = 256;

#[derive(Default)]
pub struct Progress {
    pub context: Option<Context>,
    pub track: Option<Arc<Track>>,
    /// Those not known to be reached, in order.
    pub fences: VecDeque<Recorded>,
    pub spare_fences: Vec<Fence>,
    pub failures: Failures,
    /// By the ticket that each waits to see issued.
    pub waiters: VecDeque<(Ticket, Waiter)>,
    pub dependencies: Dependencies,
}

pub struct Recorded {
    pub ticket: Ticket,
    pub fence: Fence,
}

impl Progress {
    /// The earliest fence at or after `ticket`; of several at one place, the newest.
    pub fn covering(&mut self, ticket: Ticket) -> Option<&mut Recorded> {
        let first = self.fences.partition_point(|it| it.ticket < ticket);
        let place = self.fences.get(first)?.ticket;
        let same = self.fences.range_mut(first..);
        same.take_while(|it| it.ticket == place).last()
    }

    pub fn take_resources(&mut self) -> impl Sized + use<> {
        let fences = std::mem::take(&mut self.spare_fences);
        (fences, self.context.take(), self.track.take())
    }
}

impl Point {
    /// Asks the device once. It never waits for a thread that is adding work.
    #[inline]
    pub fn poll(self) -> bool {
        let Self { timeline, ticket } = self;
        if self.is_known_reached() {
            return true;
        }
        if !self.is_issued() {
            return false;
        }
        if timeline.fenced.load(Acquire) < ticket {
            // Whoever held the stream last may have recorded a fence, and added later work.
            let issuer = timeline.try_lock();
            if timeline.fenced.load(Acquire) < ticket {
                let is_idle = issuer.is_some_and(|mut issuer| issuer.is_idle());
                if !is_idle {
                    // Without a fence, a stream that never runs dry would show no progress.
                    timeline.want_fence();
                }
                return is_idle;
            }
        }
        timeline.poll_fence(&mut timeline.progress.lock(), ticket);
        self.is_known_reached()
    }
}

impl Timeline {
    /// Lets go of all that finished work has kept.
    pub fn reclaim(&'static self) {
        while self.completed() < self.issued() && self.point(self.completed() + 1).poll() {}
    }

    /// An error that the application's next wait is to report.
    pub fn fail(&self, tickets: RangeInclusive<Ticket>, cause: Error) {
        self.progress.lock().failures.add(tickets, cause);
    }

    /// Keeps an error that the queue never reported from the next one, but for its `events`.
    pub fn end_queue(&'static self, has_events: bool) {
        if self.progress.lock().failures.any_is_current() {
            let mut issuer = self.lock();
            let last = has_events.then(|| self.submitted());
            self.progress.lock().failures.end_queue(last);
            // Even the next queue's empty start is then a point of its own.
            issuer.advance();
            issuer.is_idle();
        }
    }

    /// No queue or event of it is left, and its device closes.
    pub fn forget_failures(&self) {
        self.progress.lock().failures = Failures::default();
    }

    pub(super) fn poll_fence(&self, progress: &mut Progress, ticket: Ticket) {
        if self.completed() < ticket
            && let Some(recorded) = progress.covering(ticket)
        {
            let (ticket, answer) = (recorded.ticket, recorded.fence.is_reached());
            if !matches!(answer, Ok(false)) {
                self.complete(progress, ticket, answer.map(drop));
            }
        }
    }

    /// Records that the work up to `ticket` is over.
    pub(super) fn complete(&self, progress: &mut Progress, ticket: Ticket, outcome: Result<()>) {
        let mut first = self.completed() + 1;
        while let Some(mut passed) = progress.fences.pop_front_if(|it| it.ticket <= ticket) {
            // Only its own answer frees what it keeps. A thread that sleeps on it may also have
            // been told of an error, and not have recorded that yet.
            if !passed.fence.is_reusable()
                && let Err(cause) = passed.fence.is_reached()
            {
                progress.failures.add(first..=passed.ticket, cause);
            }
            if outcome.is_err() && passed.fence.is_clean() {
                first = first.max(passed.ticket + 1);
            }
            if progress.spare_fences.len() < MOST_SPARE_FENCES {
                progress.spare_fences.push(passed.fence);
            }
        }
        if let (Err(cause), true) = (outcome, first <= ticket) {
            progress.failures.add(first..=ticket, cause);
        }
        self.completed.fetch_max(ticket, AcqRel);
    }
}
