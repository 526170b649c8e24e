//! How every wait passes its time: it spins, then yields its core, and then sleeps.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{hint, thread};

use crate::os;

/// How long a wait spins before it also offers its core to the thread that it may be waiting for.
pub const BUSY: Duration = Duration::from_micros(20);
/// The usual budget. It is many times the cost of a sleep and a wake-up, so those add little to
/// any wait that outlasts it.
pub const SPIN: Duration = Duration::from_micros(250);
/// A poll at this interval costs about a thousandth of a core.
const LONGEST_NAP: Duration = Duration::from_millis(1);
/// A yield that takes this long has given another thread a whole time slice.
const TIME_SLICE: Duration = Duration::from_micros(500);

/// On a loaded machine a yield loses the core for a time slice, while a sleeping thread gets it
/// back as soon as it wakes. So after such a yield, this many waits sleep instead of yielding.
static SLEEPS_DUE: AtomicUsize = AtomicUsize::new(0);
/// What `SLEEPS_DUE` is set to next. It grows while slow yields recur, so a single one costs little.
static PENALTY: AtomicUsize = AtomicUsize::new(LEAST_PENALTY);
const LEAST_PENALTY: usize = 4;
const MOST_PENALTY: usize = 16384;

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
    started: Option<Instant>,
    has_yielded: bool,
}

/// Whether yields have lately lost the core, so that other threads are unlikely to run at once.
pub fn machine_is_loaded() -> bool {
    SLEEPS_DUE.load(Relaxed) > LEAST_PENALTY
}

impl Backoff {
    /// `budget` is the longest that it spins and yields.
    pub const fn new(budget: Duration) -> Self {
        Self {
            budget,
            started: None,
            has_yielded: false,
        }
    }

    /// Pauses for an instant, without sleeping.
    pub fn spin(&mut self) -> Spin {
        let spent = self.elapsed();
        if spent >= self.budget {
            return Spin::Over;
        }
        if spent >= BUSY || os::cores() == 1 {
            return self.yield_core();
        }
        hint::spin_loop();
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

    fn yield_core(&mut self) -> Spin {
        let take_one = |due: usize| due.checked_sub(1);
        if SLEEPS_DUE.fetch_update(Relaxed, Relaxed, take_one).is_ok() {
            self.budget = Duration::ZERO;
            return Spin::Over;
        }
        let (before, penalty) = (Instant::now(), PENALTY.load(Relaxed));
        thread::yield_now();
        if before.elapsed() >= TIME_SLICE {
            SLEEPS_DUE.store(penalty, Relaxed);
            PENALTY.store((4 * penalty).min(MOST_PENALTY), Relaxed);
        } else if !std::mem::replace(&mut self.has_yielded, true) && penalty > LEAST_PENALTY {
            PENALTY.store(penalty - penalty.div_ceil(64), Relaxed);
        }
        Spin::Again
    }
}

impl Default for Backoff {
    fn default() -> Self {
        Self::new(SPIN)
    }
}
