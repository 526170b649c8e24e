//! The one owner of the questions "what is in flight?" and "what may go, and when?".
//!
//! What the application gives up goes in two stages. The [`log`] keeps it until the work that may
//! use it is done. A block or a queue is then used again at once, while a pin or a module goes to
//! its platform's [`Releases`], since the driver's call for it may wait for every kernel.

mod housekeeper;
mod log;
mod monitor;
mod release;
mod usage;
mod wait;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::device::{Device, Platform};
use super::sync::{Mutex, rank};
use super::timeline::Timeline;
use crate::backoff::Backoff;
use crate::workers::Workers;
pub use housekeeper::Chores;
use housekeeper::Housekeeper;
use log::Log;
pub use log::{Position, Precision, Retired, Reuse};
use monitor::Monitor;
pub use release::{Patience, Releasable, Releases, Scope};
pub use usage::Usage;
pub use wait::{HostStepGuard, in_callback};

pub struct Tracker {
    pub workers: &'static Workers,
    pub housekeeper: Housekeeper,
    pub monitor: Monitor,
    /// By the platform's `id`.
    platforms: boxcar::Vec<Releases>,
    log: Mutex<Log, { rank::LOG }>,
    /// Whether any timeline has had work since its last point in the log.
    has_unlogged: AtomicBool,
    next_position: AtomicU64,
    /// Items that have left the log, and are not yet where they go next.
    in_transit: AtomicUsize,
    /// Those whose stream the application adds work to.
    native: Mutex<Vec<&'static Timeline>, { rank::LEAF }>,
    has_native: AtomicBool,
    /// Those whose stream has bound kernels.
    bound: Mutex<BTreeMap<usize, &'static Timeline>, { rank::BOUND }>,
    /// The loaded images that make RPC calls.
    rpc_images: Mutex<Vec<Arc<Usage>>, { rank::LEAF }>,
    rpc_image_count: AtomicUsize,
}

impl Tracker {
    /// The housekeeper calls `chores` at each tick.
    pub const fn new(workers: &'static Workers, chores: fn() -> Chores) -> Self {
        Self {
            workers,
            housekeeper: Housekeeper::new(workers, chores),
            monitor: Monitor::new(workers),
            platforms: boxcar::Vec::new(),
            log: Mutex::new(Log::new()),
            has_unlogged: AtomicBool::new(false),
            next_position: AtomicU64::new(0),
            in_transit: AtomicUsize::new(0),
            native: Mutex::new(Vec::new()),
            has_native: AtomicBool::new(false),
            bound: Mutex::new(BTreeMap::new()),
            rpc_images: Mutex::new(Vec::new()),
            rpc_image_count: AtomicUsize::new(0),
        }
    }

    /// Devices come by rising `id`, at every start.
    pub fn add_device(&'static self, device: &'static Device) {
        if device.platform().id == self.platforms.count() {
            self.platforms.push(Releases::new(self, device));
        }
    }

    pub fn releases(&'static self, platform: &Platform) -> &'static Releases {
        &self.platforms[platform.id]
    }

    pub fn all_releases(&'static self) -> impl Iterator<Item = &'static Releases> {
        self.platforms.iter().map(|(_, releases)| releases)
    }

    /// Comes with each submission. The caller holds the stream's lock and has yet to take the
    /// ticket, or else has just reserved the ticket.
    #[inline]
    pub fn note_submission(&'static self, timeline: &'static Timeline) {
        let listing = &timeline.listing;
        if !(listing.unlogged.load(SeqCst) && listing.active.load(Relaxed)) {
            self.list(timeline);
        }
    }

    #[cold]
    fn list(&'static self, timeline: &'static Timeline) {
        if !timeline.listing.active.load(Relaxed) {
            self.releases(timeline.device.platform()).activate(timeline);
        }
        self.note_unlogged(&mut self.log.lock(), timeline);
    }

    /// From now on the application adds work of its own to the timeline's stream. False if its
    /// queue no longer `exists`.
    pub fn begin_native_use(
        &'static self,
        timeline: &'static Timeline,
        exists: impl FnOnce() -> bool,
    ) -> bool {
        let mut native = self.native.lock();
        if !exists() {
            return false;
        }
        if !timeline.is_native() {
            timeline.set_native(true);
            native.push(timeline);
            self.has_native.store(true, Release);
        }
        drop(native);
        self.releases(timeline.device.platform()).activate(timeline);
        true
    }

    /// The timeline's queue no longer exists.
    pub fn end_native_use(&'static self, timeline: &'static Timeline) {
        let mut native = self.native.lock();
        if timeline.is_native() {
            native.retain(|other| other.id != timeline.id);
            self.has_native.store(!native.is_empty(), Release);
            drop(native);
            self.ticket_foreign_work(timeline);
            timeline.set_native(false);
        }
    }

    /// Gives all work that the application has added to our streams a ticket.
    #[inline]
    pub fn ticket_all_foreign_work(&'static self) {
        if self.has_native.load(Acquire) {
            let native = self.native.lock().clone();
            native
                .into_iter()
                .for_each(|it| self.ticket_foreign_work(it));
        }
    }

    fn ticket_foreign_work(&'static self, timeline: &'static Timeline) {
        timeline.ticket_foreign_work();
        self.list(timeline);
    }

    /// Comes before the first kernel is bound to the stream of `timeline`, which the caller holds.
    pub fn note_binding(&self, timeline: &'static Timeline) {
        self.bound.lock().insert(timeline.id, timeline);
    }

    /// Some kernels have lost their handles. No stream launches one by its key after this, and
    /// each lets go of them once its work is done.
    pub fn unbind_kernels(&'static self) {
        let mut bound = self.bound.lock();
        let timelines = std::mem::take(&mut *bound);
        timelines.values().for_each(|it| it.unbind_kernels());
        drop(bound);
        for timeline in timelines.into_values() {
            // Taking the lock unbinds them. Whoever holds it now leaves that to the housekeeper.
            self.releases(timeline.device.platform()).activate(timeline);
            drop(timeline.try_lock());
        }
    }

    /// Learns how far all devices have come, and lets go of what their finished work has kept.
    pub fn poll_all(&'static self) {
        self.all_releases().for_each(Releases::poll_active);
        self.collect(usize::MAX);
        Backoff::default().until(|| self.in_transit.load(SeqCst) == 0);
    }
}
