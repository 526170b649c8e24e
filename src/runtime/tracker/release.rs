//! Giving memory, pins and modules back to a driver whose calls for that may wait for every kernel.
//!
//! Such a call also holds the driver's lock, so it stops the whole process for as long as a kernel
//! runs. If that kernel waits for the RPC server, which needs the lock to allocate, it never ends.
//! So these calls are made under a *hold*: new work waits in its backlog, while the work that the
//! devices already have is waited for in software.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::usage::Launches;
use super::{Position, Tracker, Usage};
use crate::backend::owned::Buffer;
use crate::backoff::Backoff;
use crate::error::{Result, bail};
use crate::rpc;
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::time::TICK;
use crate::runtime::timeline::{Point, Timeline, Waiter};

/// After a hold in the background, work runs free for this many times as long, or for
/// [`LONGEST_REST`] ticks. The device is not idle during a hold, but new work cannot reach it.
const FREE_PER_HELD: u32 = 20;
const LONGEST_REST: u32 = 10;

/// What `Releases::hold` keeps from the devices: nothing, RPC kernels, and besides those all work
/// in a scope, by its [`code`](Scope::code).
const NO_HOLD: usize = 0;
const RPC_HOLD: usize = 1;

/// Something that its drop gives back to the driver.
pub trait Releasable: Send {
    /// False while a stream or a call in progress still has a reference to it.
    fn is_unused(&self) -> bool;
}

/// With a guard that is dropped after it.
impl<G: Send> Releasable for (Buffer, G) {
    fn is_unused(&self) -> bool {
        self.0.is_last_owner()
    }
}

/// Whose kernels a release waits for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    /// The device with this `id`.
    Device(usize),
    Platform,
}

/// What a release does about devices that are busy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// It is put off.
    IfIdle,
    /// It waits briefly, unless the same work has outlasted such a wait before.
    Brief,
    /// It waits for as long as earlier ticks suggest, if they showed the kernels to be short.
    Background,
}

/// A platform's timelines with work in flight, and what waits to go back to its driver.
pub struct Releases {
    tracker: &'static Tracker,
    first_device: &'static Device,
    /// By `id`.
    active: Mutex<FxHashMap<usize, &'static Timeline>, { rank::LEAF }>,
    rpc_kernels: Mutex<Launches, { rank::LEAF }>,
    hold: AtomicUsize,
    /// Those that the hold has stopped.
    held: Mutex<Vec<Waiter>, { rank::LEAF }>,
    pending: Mutex<FxHashMap<Scope, Vec<Box<dyn Releasable>>>, { rank::LEAF }>,
    /// Its holder is the only one to set a hold or make a call that waits.
    calls: Mutex<FxHashMap<Scope, History>, { rank::WAITING_CALLS }>,
}

/// What earlier attempts have learnt about the work in a scope.
#[derive(Default)]
struct History {
    /// Some of the work that the last attempt found.
    busy: Option<Point>,
    /// The work that outlasted a brief wait.
    stalled: Vec<Point>,
    /// What is left of the work that was in flight `probe_ticks` ago.
    probe: Vec<Point>,
    probe_ticks: u32,
    /// The ticks to let pass before the next hold in the background.
    rest: u32,
}

impl Scope {
    fn covers(self, device: &Device) -> bool {
        self == Self::Platform
            || self == Self::Device(device.id)
            || device.backend.has_mapped_peers()
    }

    fn code(self) -> usize {
        match self {
            Self::Platform => RPC_HOLD + 1,
            Self::Device(id) => RPC_HOLD + 2 + id,
        }
    }
}

impl Releases {
    pub(super) fn new(tracker: &'static Tracker, first_device: &'static Device) -> Self {
        Self {
            tracker,
            first_device,
            active: Mutex::default(),
            rpc_kernels: Mutex::default(),
            hold: NO_HOLD.into(),
            held: Mutex::default(),
            pending: Mutex::default(),
            calls: Mutex::default(),
        }
    }

    /// The caller holds a stream's lock and has noted its submission. If this is false, either the
    /// next hold sees that lock taken, or it sees the work.
    #[inline]
    pub fn holds(&self, device: &Device) -> bool {
        let hold = self.hold.load(SeqCst);
        hold > RPC_HOLD
            && (hold == Scope::Device(device.id).code()
                || hold == Scope::Platform.code()
                || device.backend.has_mapped_peers())
    }

    /// Whether an RPC kernel, which ends at `launch` and was submitted at `since`, may go to the
    /// device now. If so it counts as running, and the server looks out for its calls.
    pub fn admits_rpc_kernel(&self, image: &Usage, launch: Point, since: Position) -> bool {
        let mut kernels = self.rpc_kernels.lock();
        // A hold that is waiting for the caller's own kernel would wait for ever.
        if self.hold.load(SeqCst) > if rpc::in_call() { RPC_HOLD } else { NO_HOLD } {
            return false;
        }
        kernels.note(launch, since);
        drop(kernels);
        image.issued.lock().note(launch, since);
        image.connection.get().inspect(|it| it.expect_calls());
        true
    }

    pub fn wake_after_hold(&self, waiter: Waiter) {
        let mut held = self.held.lock();
        match self.hold.load(SeqCst) == NO_HOLD {
            true => waiter.wake(),
            false => held.push(waiter),
        }
    }

    /// No work needs `item` any more. Never calls the driver.
    pub fn push(&self, scope: Scope, item: Box<dyn Releasable>) {
        self.pending.lock().entry(scope).or_default().push(item);
        self.tracker.housekeeper.wake();
    }

    pub fn pending_scopes(&self) -> Vec<Scope> {
        let pending = self.pending.lock();
        Vec::from_iter(pending.iter().filter(|it| !it.1.is_empty()).map(|it| *it.0))
    }

    /// The timelines that may have work in flight.
    pub fn active(&self) -> Vec<&'static Timeline> {
        Vec::from_iter(self.active.lock().values().copied())
    }

    /// Releases what is pending in `scope`, if that need not wait in the driver. `gather` runs
    /// first, when that is certain, and may push more.
    pub fn try_release(&'static self, scope: Scope, patience: Patience, gather: impl FnOnce()) {
        let limit = match patience {
            Patience::Brief if !rpc::in_call() => TICK,
            _ => Duration::ZERO,
        };
        let mut histories = None;
        Backoff::default().within(limit, || {
            histories = self.calls.try_lock();
            histories.is_some()
        });
        let Some(mut histories) = histories else {
            return;
        };
        let history = histories.entry(scope).or_default();
        // Where no call waits, a brief wait is still of use: it lets retired blocks come back.
        if !self.calls_wait() && limit.is_zero() {
            return self.release(scope, gather);
        }
        if patience == Patience::IfIdle && history.busy.is_some_and(|it| !it.poll()) {
            return;
        }
        let busy = self.in_flight(scope);
        history.busy = busy.last().copied();
        let limit = match patience {
            _ if busy.is_empty() => Some(Duration::ZERO),
            Patience::Background => history.limit_after_probe(busy),
            _ => {
                Some(limit).filter(|it| !it.is_zero() && history.stalled.iter().all(|it| it.poll()))
            }
        };
        if let Some(limit) = limit {
            let (_hold, mut backoff) = (self.hold(scope.code()), Backoff::default());
            let is_drained = backoff.within(limit, || self.in_flight(scope).is_empty());
            if patience == Patience::Background {
                let ticks = (backoff.elapsed() * FREE_PER_HELD).div_duration_f32(TICK);
                history.rest = LONGEST_REST.min(ticks as u32);
            }
            if is_drained {
                history.probe.clear();
                return self.release(scope, gather);
            }
            if !limit.is_zero() {
                history.stalled = self.in_flight(scope);
            }
        }
        if !self.calls_wait() {
            self.release(scope, gather);
        }
    }

    /// Releases what is pending in the scopes that `is_meant` picks, and lets the driver wait for
    /// the kernels that need no host.
    pub fn release_now(&'static self, is_meant: impl Fn(&Scope) -> bool) -> Result<()> {
        // Taking the lock waits for a release that another thread has begun.
        if !self.pending_scopes().iter().any(&is_meant) && self.calls.try_lock().is_some() {
            return Ok(());
        }
        self.without_rpc_kernels(|| {
            self.poll_active();
            let scopes = self.pending_scopes().into_iter().filter(is_meant);
            scopes.for_each(|scope| self.release(scope, || ()));
            Ok(())
        })
    }

    /// Makes driver calls that may wait for every kernel, at a time when none needs the host.
    pub fn without_rpc_kernels<T>(&self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.calls_wait() && rpc::in_call() {
            bail!(
                Unsupported,
                "the driver would wait for the kernel that is waiting for this host call"
            );
        }
        let _calls = self.calls.lock();
        let _hold = self.calls_wait().then(|| self.hold(RPC_HOLD));
        Backoff::default().until(|| !self.calls_wait() || self.running_rpc_kernels().is_empty());
        calls()
    }

    pub fn calls_wait(&self) -> bool {
        self.first_device.behaviour().releases_wait_for_kernels
    }

    pub(super) fn activate(&self, timeline: &'static Timeline) {
        let mut active = self.active.lock();
        timeline.listing.active.store(true, Relaxed);
        active.insert(timeline.id, timeline);
    }

    pub(super) fn poll_active(&self) {
        self.in_flight(Scope::Platform);
    }

    /// The work that keeps a call in `scope` waiting. Asks the devices, and takes the timelines
    /// that have no work at all off the list.
    fn in_flight(&self, scope: Scope) -> Vec<Point> {
        let mut busy = self.running_rpc_kernels();
        for timeline in self
            .active()
            .into_iter()
            .filter(|it| scope.covers(it.device))
        {
            let mut issuer = timeline.try_lock();
            if !issuer.as_mut().is_some_and(|issuer| issuer.is_idle()) {
                drop(issuer);
                timeline.reclaim();
                busy.push(timeline.point(timeline.issued()));
            } else if timeline.is_known_idle() && !timeline.is_native() {
                // It is still locked, so no submission can find it listed and rely on that.
                let mut active = self.active.lock();
                if !timeline.must_unbind() {
                    timeline.listing.active.store(false, Relaxed);
                    active.remove(&timeline.id);
                    let room = 4 * active.len() + 16;
                    active.shrink_to(room);
                }
            }
        }
        busy
    }

    fn running_rpc_kernels(&self) -> Vec<Point> {
        let mut kernels = self.rpc_kernels.lock().unfinished();
        kernels.retain(|point| !point.poll());
        kernels
    }

    fn release(&'static self, scope: Scope, gather: impl FnOnce()) {
        gather();
        let mut pending = self.pending.lock();
        let items = pending.entry(scope).or_default();
        let unused = Vec::from_iter(items.extract_if(.., |item| item.is_unused()));
        drop(pending);
        drop(unused);
    }

    fn hold(&self, hold: usize) -> HoldGuard<'_> {
        self.hold.store(hold, SeqCst);
        HoldGuard(self)
    }
}

struct HoldGuard<'a>(&'a Releases);

impl Drop for HoldGuard<'_> {
    fn drop(&mut self) {
        self.0.hold.store(NO_HOLD, SeqCst);
        self.0.held.lock().drain(..).for_each(Waiter::wake);
    }
}

impl History {
    /// One tick beside `busy` work. Once the work that an earlier tick saw has finished, this says
    /// how long to hold new work: a tick, and longer if a deep queue of short kernels took longer.
    fn limit_after_probe(&mut self, busy: Vec<Point>) -> Option<Duration> {
        self.rest = self.rest.saturating_sub(1);
        if self.probe.is_empty() {
            (self.probe, self.probe_ticks) = (busy, 0);
            return None;
        }
        self.probe_ticks += 1;
        let finished = self.probe.extract_if(.., |point| point.poll());
        let fewest_since = finished
            .map(|it| it.timeline.issued().saturating_sub(it.ticket))
            .min()?;
        let ticks = 1 + fewest_since.min(self.probe_ticks.into()) as u32;
        (self.probe.is_empty() && self.rest == 0).then(|| TICK * ticks)
    }
}
