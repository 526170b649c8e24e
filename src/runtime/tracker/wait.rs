//! Waits on the application's behalf. One that provably cannot end is an error; no clock ends one.

use std::cell::Cell;
use std::sync::Arc;

use super::{Tracker, Usage};
use crate::backoff::Backoff;
use crate::error::{Result, bail};
use crate::rpc::{self, Connection};
use crate::runtime::time::WARN_AFTER;
use crate::runtime::timeline::Point;

thread_local! {
    /// The end of the host step that this thread is running.
    static HOST_STEP: Cell<Option<Point>> = const { Cell::new(None) };
}

/// While it exists, this thread is running the host step that ends at a point.
pub struct HostStepGuard(());

impl HostStepGuard {
    pub fn new(end: Point) -> Self {
        HOST_STEP.set(Some(end));
        Self(())
    }
}

impl Drop for HostStepGuard {
    fn drop(&mut self) {
        HOST_STEP.set(None);
    }
}

/// Whether queued work is waiting for this thread: it runs a host step, or a kernel's call.
pub fn in_callback() -> bool {
    HOST_STEP.get().is_some() || rpc::in_call()
}

/// The text of the warning that a wait logs if a host function holds it up for long.
fn warn(what: &str) {
    log::warn!(
        "{what} has waited {WARN_AFTER:?} for a host function to return, and goes on waiting. If \
         that function is waiting for this thread, let it go on first; copies of \
         OL_ALLOC_TYPE_HOST memory never block"
    );
}

impl Tracker {
    /// Waits until `point` is reached, and its kernels' calls are served. A call that has to wait
    /// for host functions without being asked to gives its name in `implicit`, for the warning.
    #[inline]
    pub fn wait(&self, point: Point, implicit: Option<&str>) -> Result<()> {
        if !point.poll() {
            self.block(point, implicit, || point.poll(), || point.wait_for_device())?;
        }
        rpc::drain();
        Ok(())
    }

    /// Like [`wait`](Self::wait), but only until the work has left the backlog.
    pub fn wait_until_issued(&self, point: Point, implicit: Option<&str>) -> Result<()> {
        if point.is_issued() {
            return Ok(());
        }
        self.block(point, implicit, || point.is_issued(), || ())
    }

    /// Waits until the host functions that `point` is behind have returned.
    pub fn wait_for_host_functions(&self, point: Point, what: &str) -> Result<()> {
        if point.is_issued() {
            return Ok(());
        }
        let mut ends = point.upstream().host_functions.into_iter();
        ends.try_for_each(|end| self.wait_until_issued(end, Some(what)))
    }

    /// Polls until `done`, which work on any queue may bring about.
    pub fn wait_for(&self, what: &str, mut done: impl FnMut() -> bool) {
        if done() {
            return;
        }
        rpc::while_waiting(|| {
            let mut backoff = Backoff::default();
            if !backoff.within(WARN_AFTER, &mut done) {
                if self.awaited().iter().any(|it| it.is_behind_host_function()) {
                    warn(what);
                }
                backoff.until(done);
            }
        });
    }

    /// Whether `point` may be waiting for this very thread.
    pub fn may_wait_for_caller(&self, point: Point) -> bool {
        match (HOST_STEP.get(), self.calling_image()) {
            (Some(own), _) => point.upstream().includes(own),
            (_, Some(image)) => !suspects(point, &image.running()).is_empty(),
            _ => false,
        }
    }

    #[cold]
    fn block(
        &self,
        point: Point,
        implicit: Option<&str>,
        done: impl Fn() -> bool,
        after_issue: impl FnOnce(),
    ) -> Result<()> {
        if let Some(image) = self.calling_image() {
            return rpc::while_waiting(|| poll_in_host_call(&image, point, done));
        }
        // A circle of waits closes when its last one starts, and each announces itself before it
        // looks. So one of them sees the circle.
        let own = HOST_STEP.get();
        own.inspect(|own| own.timeline.note_host_wait(own.ticket, Some(point)));
        let is_deadlock = own.is_some_and(|own| point.upstream().includes(own));
        if !is_deadlock {
            point.wait_until_issued(|| {
                implicit
                    .filter(|_| point.is_behind_host_function())
                    .map(warn);
            });
            after_issue();
        }
        own.inspect(|own| own.timeline.note_host_wait(own.ticket, None));
        if is_deadlock {
            bail!(
                InvalidQueue,
                "a host function cannot wait for work that is queued behind it"
            );
        }
        Ok(())
    }

    /// The image of the kernel whose call this thread is running.
    fn calling_image(&self) -> Option<Arc<Usage>> {
        let is_caller =
            |image: &&Arc<Usage>| image.connection.get().is_some_and(Connection::is_caller);
        rpc::in_call().then(|| self.rpc_images().iter().find(is_caller).cloned())?
    }
}

/// The timelines, by `id`, on which `point` waits for one of the `running` kernels.
fn suspects(point: Point, running: &[Point]) -> Vec<usize> {
    let is_running = |point: &Point| running.iter().any(|it| it.is_on(point.timeline));
    let upstream = point.upstream();
    let unfinished = upstream.latest().filter(|it| is_running(it) && !it.poll());
    Vec::from_iter(unfinished.map(|point| point.timeline.id))
}

/// A call tells its image but not its queue. So the wait cannot end for certain only once the
/// image's calls are waiting for all the timelines on which it runs.
fn poll_in_host_call(image: &Usage, point: Point, done: impl Fn() -> bool) -> Result<()> {
    let (mut backoff, mut own) = (Backoff::default(), Vec::new());
    let mut is_deadlock = false;
    let mut announce = |new: Vec<usize>, running: &[Point]| {
        let mut awaited = image.awaited.lock();
        for old in std::mem::replace(&mut own, new) {
            let place = awaited.iter().position(|id| *id == old);
            place.map(|place| awaited.swap_remove(place));
        }
        awaited.extend(&own);
        !own.is_empty() && running.iter().all(|it| awaited.contains(&it.timeline.id))
    };
    backoff.until(|| {
        done() || {
            let running = image.running();
            is_deadlock = announce(suspects(point, &running), &running);
            is_deadlock
        }
    });
    announce(Vec::new(), &[]);
    if is_deadlock {
        bail!(
            InvalidQueue,
            "a host call cannot wait for the kernel that made it, or for work behind that"
        );
    }
    Ok(())
}
