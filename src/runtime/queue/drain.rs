//! Working the backlog off: on a worker, or on a thread that waits for it.

use super::backlog::{BACKLOG_BYTES, Entry, Run};
use super::batch::WORTHWHILE;
use super::op::{HostStep, Op, RpcLaunch};
use super::{LockedBacklog, Queue};
use crate::backend::LONGEST_BATCH;
use crate::backend::owned::Command;
use crate::backoff::{self, Backoff};
use crate::error::Result;
use crate::panics;
use crate::runtime::timeline::{Issuer, Point, Ticket, Waiter};
use crate::runtime::tracker::HostStepGuard;
use crate::workers::Job;

/// What the front of the backlog waits for. It takes no thread meanwhile.
enum Blocked {
    UntilIssued(Point),
    UntilReached(Point),
    ByHold,
}

impl Job for Queue {
    fn run(&'static self) {
        let mut backlog = self.backlog.lock();
        while backlog.is_gathering && !backlog.is_being_issued && backlog.starts_on_device() {
            LockedBacklog::unlocked(&mut backlog, || self.let_gather());
            if self
                .drain(&mut backlog, self.timeline.issued() + 1)
                .is_some()
            {
                break;
            }
        }
        let blocked = self.drain(&mut backlog, Ticket::MAX);
        // If another thread is issuing, that one schedules the rest.
        backlog.is_scheduled = blocked.is_some();
        if !self.timeline.has_backlog() {
            self.judge_batches(&mut backlog);
        }
        drop(backlog);
        let waiter = Waiter::Job(self.tracker.workers, self);
        match blocked {
            Some(Blocked::UntilIssued(point)) => point.wake_when_issued(waiter),
            Some(Blocked::UntilReached(point)) => {
                self.tracker.monitor.run_when_reached(point, self)
            }
            Some(Blocked::ByHold) => self.releases.wake_after_hold(waiter),
            None => {}
        }
    }
}

impl Queue {
    /// A waiting thread issues what it can by itself, sooner than a worker could.
    #[inline]
    pub(super) fn help_issue(&'static self, ticket: Ticket) {
        if self.timeline.issued() < ticket {
            self.issue_up_to(ticket);
        }
    }

    #[inline(never)]
    fn issue_up_to(&'static self, ticket: Ticket) {
        let mut backlog = self.backlog.lock();
        let is_wanted = |backlog: &LockedBacklog<'_>| {
            self.timeline.issued() < ticket
                && !backlog.is_being_issued
                && backlog.starts_on_device()
        };
        while is_wanted(&backlog)
            && self
                .drain(&mut backlog, self.timeline.issued() + 1)
                .is_none()
        {}
        if std::mem::take(&mut backlog.longest_run) as u64 >= WORTHWHILE {
            self.batching.note_hit();
        }
        self.schedule(&mut backlog);
    }

    pub(super) fn schedule(&'static self, backlog: &mut LockedBacklog<'_>) {
        if !backlog.is_being_issued && !backlog.is_scheduled && !backlog.is_empty() {
            backlog.is_scheduled = true;
            self.tracker.workers.run(self);
        }
    }

    /// Whether work that ends with `ticket` may go to the device now. The caller holds the stream.
    pub(super) fn admits(&'static self, rpc: Option<&RpcLaunch>, ticket: Ticket) -> bool {
        match rpc {
            Some(rpc) => {
                let end = self.timeline.point(ticket);
                (self.releases).admits_rpc_kernel(&rpc.image, end, rpc.submitted_at)
            }
            None => !self.releases.holds(self.device()),
        }
    }

    /// Returns when the device runs dry, a batch is full, the application pauses, or it waits.
    fn let_gather(&'static self) {
        let (timeline, issued) = (&self.timeline, self.timeline.issued());
        let (mut seen, mut backoff) = (timeline.submitted(), Backoff::default());
        while seen - issued < LONGEST_BATCH as Ticket
            && timeline.issued() == issued
            && timeline
                .try_lock()
                .is_some_and(|mut issuer| !issuer.is_idle())
        {
            let submitted = timeline.submitted();
            if submitted != std::mem::replace(&mut seen, submitted) {
                backoff = Backoff::default();
            } else if backoff.elapsed() >= backoff::scheduling_delay() {
                return;
            } else {
                backoff.pause();
            }
        }
    }

    /// The worker has emptied the backlog before the application came to wait.
    fn judge_batches(&self, backlog: &mut LockedBacklog<'_>) {
        match std::mem::take(&mut backlog.longest_run) as u64 {
            WORTHWHILE.. => self.batching.note_hit(),
            1.. if backlog.is_gathering => self.batching.note_miss(self.timeline.issued()),
            _ => {}
        }
    }

    /// Works on the front until `last` is issued, unless another thread is doing that.
    fn drain(&'static self, backlog: &mut LockedBacklog<'_>, last: Ticket) -> Option<Blocked> {
        if std::mem::replace(&mut backlog.is_being_issued, true) {
            return None;
        }
        let mut blocked = None;
        while blocked.is_none() && !backlog.is_empty() && self.timeline.issued() < last {
            blocked = match backlog.starts_on_device() {
                true => self.issue_run(backlog),
                false => self.work_on_host(backlog),
            };
        }
        backlog.is_being_issued = false;
        if backlog.is_empty() {
            self.timeline.end_backlog();
            backlog.shrink(2 * BACKLOG_BYTES);
        }
        blocked
    }

    fn issue_run(&'static self, backlog: &mut LockedBacklog<'_>) -> Option<Blocked> {
        let mut run = backlog.take_run(!self.device().batches());
        let (first, len) = (self.timeline.issued() + 1, run.commands.len());
        let blocked = LockedBacklog::unlocked(backlog, || {
            let mut issuer = self.timeline.lock();
            let (rpc, place) = run.rpc.as_ref().map_or((None, 0), |it| (Some(&it.0), it.1));
            if !self.admits(rpc, first + place as Ticket) {
                return Some(Blocked::ByHold);
            }
            let last = first + len as Ticket - 1;
            if let Err(cause) = panics::catch(|| self.hand_over(&mut issuer, &mut run)) {
                self.timeline.fail(first..=last, cause);
            }
            run.commands.clear();
            run.rpc = None;
            issuer.publish(last);
            None
        });
        backlog.longest_run = backlog.longest_run.max(len);
        backlog.return_run(run);
        blocked
    }

    fn hand_over(&self, issuer: &mut Issuer, run: &mut Run) -> Result<()> {
        let fenced = issuer.fence_before_work(run.after_fence);
        let is_alone = run.commands.len() == 1;
        fenced.and(match run.commands.pop_if(|_| is_alone) {
            Some(command) => self.issue(issuer, command, &run.arguments),
            None => (issuer.stream()?).submit_batch(&mut run.commands, &run.arguments),
        })
    }

    /// The front is not for the stream.
    fn work_on_host(&'static self, backlog: &mut LockedBacklog<'_>) -> Option<Blocked> {
        let Entry { op, after_fence } = backlog.pop()?;
        let (left, blocked) = LockedBacklog::unlocked(backlog, || match op {
            Op::Follow(point) => self.resolve(point, after_fence),
            Op::Host(step) => self.run_host_step(step),
            Op::Device(..) => unreachable!("it is for the stream"),
        });
        backlog.host_entries -= usize::from(blocked.is_none());
        if let Some(op) = left {
            backlog.put_back(Entry { op, after_fence });
        }
        blocked
    }

    /// Gives what is left to do of a `Follow`, which may be a wait on the device.
    fn resolve(&'static self, point: Point, after_fence: bool) -> (Option<Op>, Option<Blocked>) {
        if !point.is_issued() {
            return (Some(Op::Follow(point)), Some(Blocked::UntilIssued(point)));
        }
        if self.can_wait_on_device_for(point)
            && let Ok(Some(fence)) = point.fence()
        {
            return (Some(Command::WaitFor(fence).into()), None);
        }
        if !point.poll() {
            return (Some(Op::Follow(point)), Some(Blocked::UntilReached(point)));
        }
        let (mut issuer, ticket) = (self.timeline.lock(), self.timeline.issued() + 1);
        if let Some(cause) = issuer
            .fence_before_work(after_fence)
            .err()
            .or(point.failure())
        {
            self.timeline.fail(ticket..=ticket, cause);
        }
        self.track().inspect(|track| track.skip(ticket));
        issuer.publish(ticket);
        (None, None)
    }

    fn run_host_step(&'static self, step: HostStep) -> (Option<Op>, Option<Blocked>) {
        let before = self.timeline.point(self.timeline.issued());
        if !before.poll() {
            return (Some(Op::Host(step)), Some(Blocked::UntilReached(before)));
        }
        crate::rpc::drain();
        let (ticket, work) = (before.ticket + 1, step.kind.described());
        let guard = HostStepGuard::new(self.timeline.point(ticket));
        if let Err(cause) = self.timed_at(ticket, work, || panics::catch(step.run)) {
            self.timeline.fail(ticket..=ticket, cause);
        }
        drop(guard);
        self.timeline.lock().publish_done(ticket);
        (None, None)
    }
}
