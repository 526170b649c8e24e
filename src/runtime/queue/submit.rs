//! Adding work to a queue.

use std::sync::Arc;

use super::backlog::{BACKLOG_BYTES, Entry};
use super::op::{self, HostStep, HostWork, Op};
use super::{LockedBacklog, Queue};
use crate::backend::owned::{Arguments, Command, Kernel};
use crate::backend::{Expect, Grid, KernelInfo};
use crate::error::{Result, bail};
use crate::os::SignalMask;
use crate::runtime::timeline::{Issuer, Point};
use crate::runtime::tracker;
use crate::{profiler, rpc};

/// The application may be about to let a host function return, so behind one the backlog grows
/// to this before a caller waits.
const BLOCKED_BACKLOG_BYTES: usize = 256 << 20;

impl Queue {
    pub fn launch_host_function(
        &'static self,
        function: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let mask = SignalMask::of_this_thread();
        self.submit_on_host(HostWork::Function, move || mask.apply(function))
    }

    /// Has a worker do `run` in the queue's order.
    pub(in crate::runtime) fn submit_on_host(
        &'static self,
        kind: HostWork,
        run: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        if self.timeline.is_native() {
            self.timeline.ticket_foreign_work();
        }
        let run = Box::new(run);
        self.submit(Op::Host(HostStep { run, kind }), &[]).map(drop)
    }

    /// Adds `op`, and gives its end. An error that the device finds later comes from the next wait.
    #[inline]
    pub(in crate::runtime) fn submit(&'static self, op: Op, arguments: &[u8]) -> Result<Point> {
        match op {
            Op::Device(command, None) if let Some(mut issuer) = self.lock_if_direct() => {
                self.issue_directly(&mut issuer, command, arguments)
            }
            op => self.submit_with_backlog(op, arguments),
        }
    }

    /// The whole of a usual launch: one lock, and no reference counts. Does nothing, and gives
    /// `None`, unless a kernel is bound to `key` and `fit` accepts it.
    #[inline(always)]
    pub(in crate::runtime) fn launch_bound(
        &'static self,
        key: usize,
        arguments: impl Arguments,
        fit: impl FnOnce(&KernelInfo) -> Option<Grid>,
    ) -> Option<Result<()>> {
        let mut issuer = self.lock_if_direct()?;
        if self.timeline.take_fence_request()
            && let Err(cause) = issuer.fence_before_work(true)
        {
            return Some(Err(cause));
        }
        let result = issuer
            .existing_stream()?
            .launch_bound(key, arguments, fit)?;
        issuer.advance();
        Some(result)
    }

    /// Lets later launches find `kernel` by `key`, if that `is_valid` still.
    pub(in crate::runtime) fn bind(
        &'static self,
        key: usize,
        kernel: &Arc<Kernel>,
        is_valid: impl FnOnce() -> bool,
    ) {
        if !self.timeline.has_backlog()
            && !profiler::is_on()
            && let Some(mut issuer) = self.timeline.try_lock()
            && let Ok(stream) = issuer.stream()
            && !stream.is_bound(key)
        {
            if !stream.has_bound_kernels() {
                self.tracker.note_binding(&self.timeline);
            }
            // From here on, a program that is destroyed unbinds it.
            if is_valid() {
                stream.bind(key, kernel);
            }
        }
    }

    /// Holds later work back until `point` is reached.
    #[inline]
    pub(in crate::runtime) fn follow(&'static self, point: Point) -> Result<()> {
        if point.is_on(&self.timeline) {
            return Ok(());
        }
        if !point.is_known_reached() {
            if !point.is_issued() || !self.can_wait_on_device_for(point) {
                return self.submit(Op::Follow(point), &[]).map(drop);
            }
            let submit = |fence| self.submit(Command::WaitFor(fence).into(), &[]);
            let waited = self.follow_directly(point);
            if let Some(end) = waited.or_else(|| point.fence().transpose().map(|it| submit(it?))) {
                let end = end?;
                // Work that a device has can be held up only by a kernel's host call.
                if self.tracker.has_rpc_images() {
                    self.timeline.note_dependency(end.ticket, point);
                }
                return Ok(());
            }
        }
        // Work that depends on failed work fails too, and needs a ticket for that.
        match point.failure() {
            Some(_) => self.submit(Op::Follow(point), &[]).map(drop),
            None => Ok(()),
        }
    }

    /// The usual wait for another stream, for the end of it. `None` if this is not such a wait.
    #[inline]
    fn follow_directly(&'static self, point: Point) -> Option<Result<Point>> {
        let mut issuer =
            (point.lacks_fence() && !profiler::is_on()).then(|| self.lock_if_direct())??;
        let mut source = point.timeline.try_lock().filter(|_| point.lacks_fence())?;
        let fenced = issuer.fence_before_work(self.timeline.take_fence_request());
        let result = fenced
            .and_then(|()| source.record(Expect::Polling, |it| issuer.stream()?.wait_for(it)));
        let end = self.timeline.point(issuer.advance());
        Some(result.map(|()| end))
    }

    pub(super) fn can_wait_on_device_for(&self, point: Point) -> bool {
        point.timeline.device.platform() == self.device().platform()
    }

    /// The stream, if the next operation can plainly go straight to it.
    #[inline(always)]
    fn lock_if_direct(&'static self) -> Option<Issuer> {
        let timeline = &self.timeline;
        if timeline.has_backlog() || self.batching.may_gather(timeline.issued() + 1) {
            return None;
        }
        let issuer = timeline.lock();
        self.tracker.note_submission(timeline);
        (!timeline.has_backlog() && !self.releases.holds(timeline.device)).then_some(issuer)
    }

    #[inline]
    fn issue_directly(
        &'static self,
        issuer: &mut Issuer,
        command: Command,
        arguments: &[u8],
    ) -> Result<Point> {
        let fenced = issuer.fence_before_work(self.timeline.take_fence_request());
        let result = fenced.and_then(|()| self.issue(issuer, command, arguments));
        let end = self.timeline.point(issuer.advance());
        result.map(|()| end)
    }

    /// Gives the stream the operation with the next ticket.
    #[inline]
    pub(super) fn issue(
        &self,
        issuer: &mut Issuer,
        command: Command,
        arguments: &[u8],
    ) -> Result<()> {
        let stream = issuer.stream()?;
        let Some(track) = self.track() else {
            return stream.submit(command, arguments);
        };
        let ticket = self.timeline.issued() + 1;
        let Some(work) = op::describe(&command) else {
            track.skip(ticket);
            return stream.submit(command, arguments);
        };
        let slice = track.begin(ticket, work, || stream.stamp());
        let issued = stream.submit(command, arguments);
        slice.end(issued.clone().and_then(|()| stream.stamp()));
        issued
    }

    fn submit_with_backlog(&'static self, mut op: Op, arguments: &[u8]) -> Result<Point> {
        let (timeline, mut backlog) = (&self.timeline, self.backlog.lock());
        if backlog.bytes() >= BACKLOG_BYTES {
            self.wait_for_room(&mut backlog)?;
        }
        if !timeline.has_backlog() {
            // Taking the stream may wait for another caller, which a worker never does here.
            let mut issuer = timeline.lock();
            self.tracker.note_submission(timeline);
            backlog.is_gathering = matches!(op, Op::Device(..)) && self.should_gather(&mut issuer);
            op = match op {
                Op::Device(command, rpc)
                    if !backlog.is_gathering
                        && self.admits(rpc.as_ref(), timeline.issued() + 1) =>
                {
                    drop(backlog);
                    // The ticket comes first, so that a kernel's host call finds its own launch.
                    let after_fence = timeline.take_fence_request();
                    let end = timeline.point(timeline.reserve(|_| ()));
                    let fenced = issuer.fence_before_work(after_fence);
                    let result = fenced.and_then(|()| self.issue(&mut issuer, command, arguments));
                    issuer.publish(end.ticket);
                    return result.map(|()| end);
                }
                op => op,
            };
            self.tracker.workers.prepare()?;
            issuer.begin_backlog();
        }
        let (after_fence, is_for_device) =
            (timeline.take_fence_request(), matches!(op, Op::Device(..)));
        let end = timeline.point(timeline.reserve(|ticket| match &op {
            Op::Follow(point) => timeline.note_dependency(ticket, *point),
            Op::Host(step) if !matches!(step.kind, HostWork::Transfer(_)) => {
                timeline.note_host_function(ticket);
            }
            _ => {}
        }));
        self.tracker.note_submission(timeline);
        backlog.push(Entry { op, after_fence }, arguments);
        self.schedule(&mut backlog);
        drop(backlog);
        let must_issue = is_for_device && self.device().must_issue_on_return() && !rpc::in_call();
        // The application's own work must not overtake this, nor its wait in the driver miss it.
        if timeline.is_native() || (must_issue && !end.is_behind_host_function()) {
            self.help_issue(end.ticket);
            // Only a callback is refused, and its work then stays queued behind it.
            _ = self.tracker.wait_until_issued(end, None);
        }
        Ok(end)
    }

    /// Operations gather only while the device is busy.
    fn should_gather(&self, issuer: &mut Issuer) -> bool {
        let ticket = self.timeline.issued() + 1;
        if !self.batching.may_gather(ticket) {
            return false;
        }
        if !self.device().batches() || self.timeline.is_native() {
            self.batching.reset(ticket, false);
            return false;
        }
        let is_idle = issuer.is_idle();
        if is_idle {
            self.batching.note_miss(ticket);
        }
        !is_idle
    }

    /// Keeps the application from getting ever further ahead of the device.
    #[cold]
    fn wait_for_room(&'static self, backlog: &mut LockedBacklog<'_>) -> Result<()> {
        let may_be_blocked = backlog.host_entries > 0 || tracker::in_callback();
        if may_be_blocked && backlog.bytes() < BLOCKED_BACKLOG_BYTES {
            return Ok(());
        }
        let (issued, submitted) = (self.timeline.issued(), self.timeline.submitted());
        let halfway = self.timeline.point(issued.midpoint(submitted));
        let waited = LockedBacklog::unlocked(backlog, || {
            self.help_issue(halfway.ticket);
            (self.tracker).wait_until_issued(halfway, Some("a submission to a full queue"))
        });
        if waited.is_err() {
            let count = submitted - issued;
            bail!(
                OutOfResources,
                "{count} operations are queued behind the caller"
            );
        }
        Ok(())
    }
}
