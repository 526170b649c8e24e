//! Adding work and fences to a timeline's stream.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::progress::Recorded;
use super::{Point, Ticket, Timeline};
use crate::backend::Expect;
use crate::backend::owned::{Fence, FenceRef, Stream};
use crate::backoff::Backoff;
use crate::error::Result;
use crate::runtime::device::Device;
use crate::runtime::sync::{Guard, rank};

/// A stream that nobody waits for gets a fence each time that it keeps this many more things, and
/// is polled each time that it has this many more fences. So what it keeps stays bounded.
const BETWEEN_CHECKS: usize = 64;

#[derive(Default)]
pub struct StreamState {
    /// Made at the first use.
    stream: Option<Stream>,
    next_fence: Option<Fence>,
}

/// The sole right to use a timeline's stream, and to advance `issued`.
pub struct Issuer {
    timeline: &'static Timeline,
    state: Guard<'static, StreamState, { rank::STREAM }>,
}

impl Timeline {
    /// May wait for a thread that has found the device's own queue full.
    #[inline]
    pub fn lock(&'static self) -> Issuer {
        Issuer::new(self, self.stream.lock())
    }

    #[inline]
    pub fn try_lock(&'static self) -> Option<Issuer> {
        Some(Issuer::new(self, self.stream.try_lock()?))
    }

    pub fn is_locked(&self) -> bool {
        self.stream.is_locked()
    }

    /// No later launch finds a kernel that is bound now.
    pub fn unbind_kernels(&self) {
        self.must_unbind.store(true, Release);
    }

    pub fn must_unbind(&self) -> bool {
        self.must_unbind.load(Acquire)
    }

    /// Gives what the application has added to the stream a ticket and a fence of its own, so that
    /// every count is as right for that work as for ours.
    #[cold]
    pub fn ticket_foreign_work(&'static self) {
        Backoff::default().until(|| {
            // An operation that is still to be issued follows that work, and so stands for it.
            if self.has_backlog() {
                return self.issued() < self.submitted();
            }
            let Some(mut issuer) = self.try_lock().filter(|_| !self.has_backlog()) else {
                return false;
            };
            issuer.advance();
            if let Some(track) = self.track() {
                track.skip(self.issued());
            }
            if let Err(cause) = issuer.fence(Expect::Polling) {
                log::debug!("a wait on {} may cover later work: {cause}", self.device);
            }
            true
        });
    }
}

impl Point {
    #[inline]
    pub fn lacks_fence(self) -> bool {
        !self.is_known_reached() && self.timeline.fenced.load(Acquire) < self.ticket
    }

    /// What another stream can wait for, of a point that is issued. `None` if it is reached.
    pub fn fence(self) -> Result<Option<FenceRef>> {
        let (timeline, mut backoff) = (self.timeline, Backoff::default());
        while self.lacks_fence() {
            match timeline.try_lock() {
                Some(mut issuer) if self.lacks_fence() => {
                    return issuer.record(Expect::Polling, |fence| Ok(Some(fence.share())));
                }
                Some(_) => {}
                None => backoff.pause(),
            }
        }
        let mut progress = timeline.progress.lock();
        let recorded = progress.covering(self.ticket);
        Ok((recorded.filter(|_| !self.is_known_reached())).map(|it| it.fence.share()))
    }
}

impl Issuer {
    #[inline]
    fn new(
        timeline: &'static Timeline,
        state: Guard<'static, StreamState, { rank::STREAM }>,
    ) -> Self {
        let mut issuer = Self { timeline, state };
        if timeline.must_unbind() {
            issuer.unbind();
        }
        issuer
    }

    #[cold]
    fn unbind(&mut self) {
        self.timeline.must_unbind.swap(false, Acquire);
        self.state.stream.iter_mut().for_each(Stream::unbind_all);
        self.is_idle();
    }

    #[inline]
    pub fn existing_stream(&mut self) -> Option<&mut Stream> {
        self.state.stream.as_mut()
    }

    #[inline]
    pub fn stream(&mut self) -> Result<&mut Stream> {
        #[cold]
        fn create<'a>(slot: &'a mut Option<Stream>, device: &Device) -> Result<&'a mut Stream> {
            Ok(slot.insert(Stream::new(device.context()?)?))
        }
        match &mut self.state.stream {
            Some(stream) => Ok(stream),
            none => create(none, self.timeline.device),
        }
    }

    pub(super) fn take_stream(&mut self) -> StreamState {
        std::mem::take(&mut self.state)
    }

    /// Counts an operation that has gone straight to the stream. There is no backlog.
    #[inline]
    pub fn advance(&mut self) -> Ticket {
        // In this order nobody sees a ticket that is not issued, and so nobody needs waking.
        let ticket = self.timeline.issued.load(Relaxed) + 1;
        self.timeline.issued.store(ticket, Release);
        self.timeline.submitted.store(ticket, Release);
        ticket
    }

    pub fn begin_backlog(&mut self) {
        self.timeline.has_backlog.store(true, Release);
    }

    /// Counts reserved tickets, up to this one, as issued.
    pub fn publish(&mut self, ticket: Ticket) {
        self.timeline.issued.store(ticket, Release);
        self.timeline.wake_waiters(ticket);
    }

    /// The host has done the operation with this reserved ticket, after all before it.
    pub fn publish_done(&mut self, ticket: Ticket) {
        // The application may have added work meanwhile, which only the stream knows of.
        if !self.timeline.is_native() {
            self.timeline.completed.store(ticket, Release);
        }
        self.publish(ticket);
    }

    /// Asks the device once whether all issued work is done.
    #[inline]
    pub fn is_idle(&mut self) -> bool {
        let answer = self.existing_stream().map_or(Ok(true), Stream::is_idle);
        let (timeline, issued) = (self.timeline, self.timeline.issued());
        match answer {
            Ok(false) => return false,
            Ok(true) if timeline.fenced.load(Relaxed) <= timeline.completed() => {
                timeline.completed.store(issued, Release);
            }
            _ => timeline.complete(&mut timeline.progress.lock(), issued, answer.map(drop)),
        }
        true
    }

    /// Gives the end of the stream a fence, unless it has one or is known to be reached.
    #[inline]
    pub fn fence(&mut self, expect: Expect) -> Result<()> {
        let timeline = self.timeline;
        let fenced = match expect {
            Expect::Polling => timeline.fenced.load(Relaxed),
            Expect::Sleeping => 0,
        };
        match timeline.completed().max(fenced) < timeline.issued() {
            true => self.add_fence(expect),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn add_fence(&mut self, expect: Expect) -> Result<()> {
        self.record(expect, |_| Ok(()))
    }

    /// Comes before new work, and records the fence that is `wanted` or due.
    #[inline]
    pub fn fence_before_work(&mut self, wanted: bool) -> Result<()> {
        let keeps_much = |stream: &mut Stream| stream.unfenced() >= BETWEEN_CHECKS;
        if wanted || self.existing_stream().is_some_and(keeps_much) {
            self.fence(Expect::Polling)?;
        }
        Ok(())
    }

    /// Gives the end of the stream a new fence, and shows that to `with`.
    #[inline(always)]
    pub fn record<T>(
        &mut self,
        expect: Expect,
        with: impl FnOnce(&Fence) -> Result<T>,
    ) -> Result<T> {
        let (timeline, ticket) = (self.timeline, self.timeline.issued());
        let spare = self.state.next_fence.take();
        let fence = self.stream()?.signal(spare, expect)?;
        let result = with(&fence);
        let mut progress = timeline.progress.lock();
        progress.fences.push_back(Recorded { ticket, fence });
        timeline.fenced.store(ticket, Release);
        if timeline.completed() >= ticket {
            // Another thread has just seen an older fence at this place reached.
            timeline.complete(&mut progress, ticket, Ok(()));
        } else if progress.fences.len().is_multiple_of(BETWEEN_CHECKS) {
            let halfway = progress.fences[progress.fences.len() / 2].ticket;
            timeline.poll_fence(&mut progress, halfway);
        }
        self.state.next_fence = progress.spare_fences.pop();
        result
    }
}
