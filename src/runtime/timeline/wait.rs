//! Waiting for a point: first until it is issued, and then for the device.

use std::sync::Arc;
use std::thread;

use super::{Point, Ticket, Timeline};
use crate::backend::Expect;
use crate::backoff::Backoff;
use crate::runtime::sync::{Signal, Woken};
use crate::runtime::time::WARN_AFTER;
use crate::workers::{Job, Workers};

pub enum Waiter {
    Thread(Arc<Signal>),
    /// It takes no thread until its turn.
    Job(&'static Workers, &'static dyn Job),
}

impl Waiter {
    pub fn wake(self) {
        match self {
            Self::Thread(signal) => signal.notify(),
            Self::Job(workers, job) => workers.run(job),
        }
    }
}

impl Timeline {
    pub(super) fn wake_waiters(&self, issued: Ticket) {
        let mut progress = self.progress.lock();
        while let Some((_, waiter)) = progress.waiters.pop_front_if(|it| it.0 <= issued) {
            waiter.wake();
        }
    }
}

impl Point {
    pub fn wake_when_issued(self, waiter: Waiter) {
        let mut progress = self.timeline.progress.lock();
        if self.is_issued() {
            return waiter.wake();
        }
        let place = progress.waiters.partition_point(|it| it.0 <= self.ticket);
        progress.waiters.insert(place, (self.ticket, waiter));
    }

    /// `if_long` is called once if that takes long.
    pub fn wait_until_issued(self, if_long: impl FnOnce()) {
        if Backoff::default().spin_until(|| self.is_issued()) {
            return;
        }
        let signal = Arc::new(Signal::new());
        self.wake_when_issued(Waiter::Thread(signal.clone()));
        if signal.wait_for(WARN_AFTER) == Woken::ByTimeout {
            if_long();
            signal.wait();
        }
    }

    /// The point is issued.
    pub fn wait_for_device(self) {
        let mut backoff = Backoff::default();
        while !backoff.poll_until(|| self.poll()) {
            self.sleep(&mut backoff);
        }
    }

    /// May return early.
    fn sleep(self, backoff: &mut Backoff) {
        let timeline = self.timeline;
        if let Some(mut issuer) = timeline.try_lock() {
            // In a stream that the application holds, a new fence could follow work of its own.
            let can_replace = |ticket| ticket == timeline.issued() && !timeline.is_native();
            let wants_fence = (timeline.progress.lock().covering(self.ticket))
                .is_none_or(|it| it.fence.expect() == Expect::Polling && can_replace(it.ticket));
            if wants_fence
                && !self.is_known_reached()
                && let Err(cause) = issuer.fence(Expect::Sleeping)
            {
                log::debug!("polling {}: {cause}", timeline.device);
            }
        }
        let mut progress = timeline.progress.lock();
        if self.is_known_reached() {
            return;
        }
        let covering = (progress.covering(self.ticket)).map(|it| (it.ticket, it.fence.share()));
        drop(progress);
        let Some((ticket, fence)) = covering else {
            return thread::sleep(backoff.nap());
        };
        let outcome = fence.sleep();
        let mut progress = timeline.progress.lock();
        drop(fence);
        timeline.complete(&mut progress, ticket, outcome);
    }
}
