//! Keeping the caches bounded: when memory goes back to the driver.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Memory;
use super::cache::{Cache, Use};
use super::class::LARGEST_SMALL;
use crate::backoff::Backoff;
use crate::runtime::time::{IDLE_LIFETIME, TICK};
use crate::runtime::tracker::{self, Chores, Patience};
use crate::types::AllocType;

const LIFETIME_TICKS: u32 = (IDLE_LIFETIME.as_millis() / TICK.as_millis()) as u32;
/// What work in flight may hold of freed blocks, and how far a cache may pass its limit while the
/// device is busy: half of the limit, or this much.
const LEAST_SLACK: usize = 256 << 20;
/// The timelines that one allocation polls for retired blocks, however many are busy.
pub const POLLS_PER_MISS: usize = 8;

impl Cache {
    /// The bytes of the device that the other of the two kinds which take room on it has cached.
    #[inline]
    pub fn cached_beside(&self) -> usize {
        let other = match self.kind() {
            _ if !self.has_rivals() => return 0,
            AllocType::Host => return 0,
            AllocType::Device => AllocType::Managed,
            AllocType::Managed => AllocType::Device,
        };
        self.memory
            .cache(self.device, Use::Application(other))
            .cached()
    }

    /// What the cache may keep now. Where it has rivals, two kinds share one limit.
    fn room(&self) -> usize {
        self.limit().saturating_sub(self.cached_beside())
    }

    /// The free of a block of `size` bytes has taken the cache past its limit.
    #[cold]
    pub fn trim_after_free(&'static self, size: usize) {
        // A rival may ask the driver for this memory as soon as the call returns. LLVM's free of such
        // a block waits for every kernel too.
        let must_wait = self.has_rivals()
            && size > LARGEST_SMALL
            && self.releases().calls_wait()
            && self.memory.config.memory_cache().is_none();
        if must_wait && !tracker::in_callback() {
            self.memory.await_device_work(self);
            self.evict_excess();
            _ = self.releases().release_now(|scope| *scope == self.scope());
        } else {
            self.trim(Patience::IfIdle);
        }
        if self.has_rivals() && self.idle_bytes() > self.room() {
            self.memory.has_excess.store(true, Relaxed);
        }
    }

    /// Before growing: takes back the blocks whose work is done. An application that frees faster
    /// than its device works is also held up here, so that the cache stays bounded.
    pub fn relieve(&'static self) {
        let held = || {
            if self.held.load(SeqCst) > 0 {
                self.memory.tracker.collect(POLLS_PER_MISS);
            }
            self.held.load(SeqCst)
        };
        let usual = LEAST_SLACK.max(self.limit() / 2);
        if held() <= usual {
            self.most_held.store(0, Relaxed);
        } else if !tracker::in_callback() {
            // The work may be waiting for the caller. So each time that it outlasts the wait, twice
            // as much may be held. The next wait is twice as long too, if only kernels are slow.
            let most = usual.max(self.most_held.load(Relaxed));
            let is_blocked = || {
                self.memory
                    .tracker
                    .awaited()
                    .iter()
                    .any(|it| it.is_behind_host_function())
            };
            let ticks = match most > usual && !is_blocked() {
                true => LIFETIME_TICKS.min((most / usual) as u32),
                false => 1,
            };
            if !Backoff::default().within(TICK * ticks, || held() <= most) {
                self.most_held.store(2 * held(), Relaxed);
            }
        }
        if self.cached() > self.limit() + usual {
            self.trim(Patience::Brief);
        }
    }

    /// A span is of use in the cache and of none while it waits to be released, so it leaves the
    /// cache only when it can go at once.
    fn trim(&'static self, patience: Patience) {
        if patience == Patience::Brief || self.cached() > self.room() {
            self.releases().try_release(self.scope(), patience, || {
                if self.held.load(SeqCst) > 0 {
                    self.memory.tracker.collect(POLLS_PER_MISS);
                }
                self.evict_excess();
            });
        }
    }

    pub fn evict_excess(&'static self) {
        let room = self.room();
        self.evict(|pool| pool.evict(room));
    }
}

impl Memory {
    /// The application has waited for some work. If that kept memory from its rivals, it goes now.
    #[inline]
    pub fn after_wait(&'static self) {
        if self.has_excess.load(Relaxed) {
            self.trim_excess();
        }
    }

    #[cold]
    fn trim_excess(&'static self) {
        self.tracker.collect(POLLS_PER_MISS);
        let mut any_is_left = false;
        self.has_excess.store(false, Relaxed);
        for cache in self.caches().filter(|cache| cache.has_rivals()) {
            cache.trim(Patience::IfIdle);
            any_is_left |= cache.idle_bytes() > cache.room();
        }
        if any_is_left {
            self.has_excess.store(true, Relaxed);
        }
    }

    /// One tick of the housekeeper: gives back what is old or too much, with all else that is
    /// pending, and pins what had to wait for that.
    pub fn tick(&'static self) -> Chores {
        let is_due = |cache: &&Cache| {
            let any_is_old = cache.pool.lock().age(LIFETIME_TICKS);
            any_is_old || cache.cached() > cache.room()
        };
        let due = Vec::from_iter(self.caches().filter(is_due));
        let mut chores = Chores::Done;
        for releases in self.tracker.all_releases() {
            let due = || {
                due.iter()
                    .filter(|it| std::ptr::eq(it.releases(), releases))
            };
            let mut scopes = releases.pending_scopes();
            scopes.extend(due().map(|cache| cache.scope()));
            scopes.sort();
            scopes.dedup();
            for scope in scopes {
                releases.try_release(scope, Patience::Background, || {
                    self.tracker.collect(usize::MAX);
                    for cache in due().filter(|cache| cache.scope() == scope) {
                        cache.evict(|pool| pool.evict_old(LIFETIME_TICKS));
                        cache.evict_excess();
                    }
                });
            }
            chores = chores.max(Chores::left_if(!releases.pending_scopes().is_empty()));
        }
        self.pins.make_deferred();
        chores.max(Chores::left_if(self.caches().any(|it| it.idle_bytes() > 0)))
    }
}
