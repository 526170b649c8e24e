//! What happens when a driver has no memory left, or the application wants it for something else.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::Memory;
use super::cache::{Cache, Use};
use crate::error::Result;
use crate::runtime::device::Device;
use crate::runtime::timeline::{Point, Timeline};
use crate::runtime::tracker::Scope;
use crate::types::{AllocType, Errc};

/// Ends the attempts at what can never fit, while other threads keep allocating.
const MOST_RETRIES: usize = 16;

/// The calls that take memory from a driver.
pub struct Growths {
    succeeded: AtomicUsize,
    under_way: AtomicUsize,
}

impl Growths {
    pub const fn new() -> Self {
        Self {
            succeeded: AtomicUsize::new(0),
            under_way: AtomicUsize::new(0),
        }
    }

    pub fn count<T>(&self, allocate: impl FnOnce() -> Result<T>) -> Result<T> {
        self.under_way.fetch_add(1, SeqCst);
        let result = allocate();
        self.succeeded.fetch_add(result.is_ok().into(), SeqCst);
        self.under_way.fetch_sub(1, SeqCst);
        result
    }
}

pub fn is_short<T>(result: &Result<T>) -> bool {
    (result.as_ref()).is_err_and(|cause| cause.code() == Errc::OutOfResources)
}

impl Cache {
    /// Whether its blocks take the room that memory of this `kind` for `device` needs.
    fn competes_with(&self, device: &Device, kind: AllocType) -> bool {
        let is_on_host = |device: &Device, kind| {
            kind != AllocType::Device || device.behaviour().shares_host_memory
        };
        (self.device == device && self.kind() != AllocType::Host && kind != AllocType::Host)
            || (is_on_host(self.device, self.kind()) && is_on_host(device, kind))
    }
}

impl Memory {
    /// Fails for lack of memory only if `attempt` does so with all unused memory given back, and
    /// with all the freed blocks back that can come back while this thread waits. `size` is the least
    /// that it needs.
    pub fn making_room<T>(
        &'static self,
        device: &Device,
        kind: AllocType,
        size: usize,
        attempt: impl Fn() -> Result<T>,
    ) -> Result<T> {
        let competing = || self.caches().filter(|it| it.competes_with(device, kind));
        let held = || -> usize { competing().map(|it| it.held.load(SeqCst)).sum() };
        let (mut result, mut retries) = (attempt(), 0);
        while is_short(&result) && retries < MOST_RETRIES {
            let growths = self.growths.succeeded.load(SeqCst);
            // Other threads may take the room that is made.
            let was_overtaken = || {
                self.growths.under_way.load(SeqCst) > 0
                    || self.growths.succeeded.load(SeqCst) != growths
            };
            self.tracker.poll_all();
            // Each is read before the one that its bytes go to next.
            let unused = |it: &Cache| it.idle_bytes() + it.releasing.load(SeqCst);
            let (held_before, unused) = (held(), competing().map(unused).sum::<usize>());
            if kind == AllocType::Device
                && !device.behaviour().shares_host_memory
                && device
                    .free_memory()
                    .is_ok_and(|free| free as usize + unused < size)
                && !was_overtaken()
            {
                break;
            }
            // Device memory goes first, since its release waits for no other device.
            for is_shared in [false, true] {
                let caches = Vec::from_iter(
                    competing().filter(|it| is_shared == (it.scope() == Scope::Platform)),
                );
                caches.iter().for_each(|it| it.evict(|pool| pool.evict(0)));
                for cache in caches {
                    _ = cache
                        .releases()
                        .release_now(|scope| *scope == cache.scope());
                }
                result = attempt();
                if !is_short(&result) {
                    return result;
                }
            }
            let was_overtaken = was_overtaken();
            retries += usize::from(was_overtaken);
            self.tracker.wait_for("an allocation", || {
                let can_come_back = held_before > 0 && self.can_come_back(competing());
                self.tracker.poll_all();
                !can_come_back || held() != held_before
            });
            if !was_overtaken && held() == held_before {
                break;
            }
        }
        result
    }

    /// Whether work that does not wait for this thread keeps some of these caches' blocks.
    fn can_come_back(&'static self, caches: impl Iterator<Item = &'static Cache>) -> bool {
        let can_finish = |point: Point| !self.tracker.may_wait_for_caller(point);
        let (staging, blocks): (Vec<_>, Vec<_>) = caches
            .filter(|cache| cache.held.load(SeqCst) > 0)
            .partition(|cache| cache.purpose == Use::Staging);
        // Streams keep the staging buffers.
        let active = staging.iter().flat_map(|cache| cache.releases().active());
        let mut ends = active
            .map(Timeline::end)
            .filter(|end| !end.is_known_reached());
        let keeps =
            |cache: &&'static Cache| self.tracker.awaited_by(*cache).into_iter().any(can_finish);
        ends.any(can_finish) || blocks.iter().any(keeps)
    }

    /// Gives the drivers all memory that the application does not hold, after the work that may
    /// use it. It does not wait for host functions.
    pub fn empty_caches(&'static self) -> Result<()> {
        self.caches().for_each(|it| self.await_device_work(it));
        self.tracker.poll_all();
        self.release_unused()
    }

    /// Waits for the work that keeps the cache's blocks, as far as that needs no host function.
    pub(super) fn await_device_work(&'static self, cache: &'static Cache) {
        let can_wait =
            |it: &Point| !it.is_behind_host_function() && !self.tracker.may_wait_for_caller(*it);
        if cache.held.load(SeqCst) > 0 {
            self.tracker.wait_for("a release of memory", || {
                self.tracker.collect(usize::MAX);
                !self.tracker.awaited_by(cache).iter().any(can_wait)
            });
        }
    }

    /// Host memory is common to all platforms, so this covers them all.
    pub(in crate::runtime) fn release_unused(&'static self) -> Result<()> {
        self.caches().for_each(|it| it.evict(|pool| pool.evict(0)));
        let released = self
            .tracker
            .all_releases()
            .map(|it| it.release_now(|_| true));
        released.fold(Ok(()), Result::and)
    }
}
