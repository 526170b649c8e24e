//! How every wait passes its time: it spins, then yields its core, and then sleeps.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};
use std::{hint, thread};

use once_cell::sync::Lazy;

use crate::os;

/// How long a wait spins before it also offers its core to the thread that it may be waiting for.
pub const BUSY: Duration = Duration::from_micros(20);
/// The usual budget. It is many times the cost of a sleep and a wake-up, so those add little to
/// any wait that outlasts it.
pub const SPIN: Duration = Duration::from_micros(250);
/// A poll at this interval costs about a thousandth of a core.
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// A few times what one poll of a device takes.
const PAUSE_PER_POLLER: Duration = Duration::from_micros(2);
/// A yield that takes this long has given another thread a whole time slice.
const TIME_SLICE: Duration = Duration::from_micros(500);

/// How long a machine counts as loaded after one such yield, and at most while they recur. Finding
/// out again costs a time slice, which is little beside the latter.
const LOAD_MEMORY: RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(512);

/// Nanoseconds since `EPOCH`: when a yield last lost the core, and for how long that counts.
static LOAD_SEEN: AtomicU64 = AtomicU64::new(0);
static LOAD_LASTS: AtomicU64 = AtomicU64::new(0);
static EPOCH: Lazy<Instant> = Lazy::new(Instant::now);
/// The threads that are polling a device.
static POLLERS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spin {
    Again,
    /// The caller should now sleep.
    Over,
}

/// The state of one wait. Its clock starts at the first pause, so a wait that is already over
/// costs nothing.
pub struct Backoff {
    budget: Duration,
    /// On a loaded machine a yield loses the core for a time slice, and spinning uses up the
    /// thread's share of it, while a sleeping thread gets it back as soon as it wakes.
    budget_under_load: Duration,
    started: Option<Instant>,
}

/// Whether yields have lately lost the core, so that other threads are unlikely to run at once.
pub fn machine_is_loaded() -> bool {
    is_loaded_at(Instant::now())
}

/// Offers the core to other threads, and learns from that whether the machine is loaded.
pub fn yield_core() {
    let start = Instant::now();
    thread::yield_now();
    if start.elapsed() >= TIME_SLICE {
        note_load(start);
    }
}

/// How long a thread that is still at work may give no sign of it. It is long enough for the thread
/// that watches it to offer its own core, and on a loaded machine for several time slices.
pub fn scheduling_delay() -> Duration {
    match machine_is_loaded() {
        true => 20 * TIME_SLICE,
        false => 2 * BUSY,
    }
}

fn is_loaded_at(now: Instant) -> bool {
    let lasts = LOAD_LASTS.load(Relaxed);
    lasts > 0 && since_epoch(now) < LOAD_SEEN.load(Relaxed) + lasts
}

fn since_epoch(time: Instant) -> u64 {
    (time - *EPOCH).as_nanos() as u64
}

/// A yield from `start` until now has lost the core.
fn note_load(start: Instant) {
    let [least, most] = [LOAD_MEMORY.start(), LOAD_MEMORY.end()].map(|it| it.as_nanos() as u64);
    let (seen, lasts) = (LOAD_SEEN.load(Relaxed), LOAD_LASTS.load(Relaxed));
    let recurs = since_epoch(start) < seen + 2 * lasts + 4 * least;
    let lasts = if recurs { 4 * lasts } else { 0 };
    LOAD_SEEN.store(since_epoch(Instant::now()), Relaxed);
    LOAD_LASTS.store(lasts.clamp(least, most), Relaxed);
}

impl Backoff {
    /// `budget` is the longest that it spins and yields. On a loaded machine it only spins, for at
    /// most [`BUSY`].
    pub fn new(budget: Duration) -> Self {
        Self {
            budget,
            budget_under_load: budget.min(BUSY),
            started: None,
        }
    }

    /// Pauses for an instant, without sleeping.
    pub fn spin(&mut self) -> Spin {
        let now = Instant::now();
        let spent = now - *self.started.get_or_insert(now);
        if spent >= self.budget || (spent >= self.budget_under_load && is_loaded_at(now)) {
            self.budget = Duration::ZERO;
            return Spin::Over;
        }
        if spent < BUSY && os::cores() > POLLERS.load(Relaxed).max(1) {
            hint::spin_loop();
        } else if is_loaded_at(now) {
            return Spin::Over;
        } else {
            yield_core();
        }
        Spin::Again
    }

    /// Whether `done` came true before the spin was over.
    pub fn spin_until(&mut self, mut done: impl FnMut() -> bool) -> bool {
        while !done() {
            if self.spin() == Spin::Over {
                return false;
            }
        }
        true
    }

    /// The same for a question that takes the driver's lock. Threads that ask at the same time leave
    /// pauses, so that others can submit work, and yield at once if they fill the cores.
    pub fn poll_until(&mut self, mut done: impl FnMut() -> bool) -> bool {
        struct Polling;
        impl Drop for Polling {
            fn drop(&mut self) {
                POLLERS.fetch_sub(1, Relaxed);
            }
        }
        POLLERS.fetch_add(1, Relaxed);
        let (_polling, mut due) = (Polling, Duration::ZERO);
        loop {
            let (spent, others) = (self.elapsed(), POLLERS.load(Relaxed) as u32 - 1);
            if spent >= due {
                if done() {
                    return true;
                }
                due = spent + PAUSE_PER_POLLER * others;
            }
            if self.spin() == Spin::Over {
                return false;
            }
        }
    }

    /// How long to sleep before the next poll: short beside the time that the wait has taken.
    pub fn nap(&mut self) -> Duration {
        (self.elapsed() / 32).clamp(Duration::from_micros(1), LONGEST_NAP)
    }

    /// Spins, or naps once the spin is over.
    pub fn pause(&mut self) {
        if self.spin() == Spin::Over {
            thread::sleep(self.nap());
        }
    }

    /// Polls for something that can wake nobody.
    pub fn until(&mut self, mut done: impl FnMut() -> bool) {
        while !done() {
            self.pause();
        }
    }

    /// Whether `done` came true within `limit` of the start of the wait.
    pub fn within(&mut self, limit: Duration, mut done: impl FnMut() -> bool) -> bool {
        while !done() {
            if self.elapsed() >= limit {
                return false;
            }
            self.pause();
        }
        true
    }

    pub fn elapsed(&mut self) -> Duration {
        let now = Instant::now();
        now - *self.started.get_or_insert(now)
    }
}

impl Default for Backoff {
    /// On a loaded machine it does not spin at all.
    fn default() -> Self {
        Self {
            budget_under_load: Duration::ZERO,
            ..Self::new(SPIN)
        }
    }
}
