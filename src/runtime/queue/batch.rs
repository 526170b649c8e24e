//! Decides when operations gather in the backlog, to reach the driver as one batch.
//!
//! A *step* is the operations between two waits or events. Its first always goes to the device at
//! once. The rest may gather if recent steps were long, or once this one has proved to be.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::runtime::timeline::Ticket;

/// A shorter batch does not pay for handing it to another thread.
pub const WORTHWHILE: u64 = 8;
/// A long step is remembered over this many short ones, such as reading its result back.
const MEMORY: u64 = 4;
/// The most operations that go straight to the device after gathering has not paid.
const LONGEST_PAUSE: u64 = 256;

/// Threads may race on it, which costs only speed.
#[derive(Default)]
pub struct BatchPolicy {
    /// The first ticket that may gather.
    gather_from: AtomicU64,
    /// The last ticket of the step before this one.
    step_start: AtomicU64,
    /// For how many more steps a long one is expected.
    expectation: AtomicU64,
    paused_until: AtomicU64,
    pause: AtomicU64,
}

impl BatchPolicy {
    /// For a new queue, whose tickets come after `last`.
    pub fn reset(&self, last: Ticket, is_enabled: bool) {
        let paused_until = if is_enabled { 0 } else { Ticket::MAX };
        self.paused_until.store(paused_until, Relaxed);
        self.pause.store(0, Relaxed);
        self.expectation.store(0, Relaxed);
        self.begin_step(last);
    }

    #[inline]
    pub fn may_gather(&self, ticket: Ticket) -> bool {
        ticket >= self.gather_from.load(Relaxed)
    }

    /// The application waits for the work up to `last`, or makes an event of it.
    #[inline]
    pub fn end_step(&self, last: Ticket) {
        let expectation = match last.saturating_sub(self.step_start.load(Relaxed)) {
            0 => return,
            1..=WORTHWHILE => self.expectation.load(Relaxed).saturating_sub(1),
            _ => MEMORY,
        };
        self.expectation.store(expectation, Relaxed);
        self.begin_step(last);
    }

    /// The device keeps up with the application, so gathering at `ticket` gained nothing.
    pub fn note_miss(&self, ticket: Ticket) {
        let pause = (2 * self.pause.load(Relaxed)).clamp(WORTHWHILE, LONGEST_PAUSE);
        self.pause.store(pause, Relaxed);
        self.paused_until.fetch_max(ticket + pause, Relaxed);
        self.gather_from.fetch_max(ticket + pause, Relaxed);
    }

    /// A batch that was worth it has gone to the device.
    pub fn note_hit(&self) {
        self.pause.store(0, Relaxed);
    }

    #[inline]
    fn begin_step(&self, last: Ticket) {
        let direct = match self.expectation.load(Relaxed) {
            0 => WORTHWHILE,
            _ => 1,
        };
        let first = (last + direct + 1).max(self.paused_until.load(Relaxed));
        self.step_start.store(last, Relaxed);
        self.gather_from.store(first, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many operations of each step go straight to the device.
    fn direct(policy: &BatchPolicy, steps: &[u64]) -> Vec<usize> {
        let mut last = policy.step_start.load(Relaxed);
        Vec::from_iter(steps.iter().map(|len| {
            let direct = (last + 1..=last + len).filter(|it| !policy.may_gather(*it));
            let count = direct.count();
            last += len;
            policy.end_step(last);
            count
        }))
    }

    fn policy(is_enabled: bool) -> BatchPolicy {
        let policy = BatchPolicy::default();
        policy.reset(100, is_enabled);
        policy
    }

    #[test]
    fn a_repeated_step_gathers_all_but_its_first_operation() {
        assert_eq!(direct(&policy(true), &[12, 12, 24]), [8, 1, 1]);
    }

    #[test]
    fn a_long_step_is_remembered_over_a_few_short_ones_only() {
        assert_eq!(direct(&policy(true), &[20, 1, 0, 1, 20]), [8, 1, 0, 1, 1]);
        assert_eq!(
            direct(&policy(true), &[20, 1, 1, 1, 1, 5]),
            [8, 1, 1, 1, 1, 5]
        );
    }

    #[test]
    fn misses_pause_it_for_longer_each_time_up_to_a_bound() {
        let policy = policy(true);
        let pauses = (1..=7).map(|turn| {
            policy.note_miss(1000 * turn);
            (0..)
                .find(|later| policy.may_gather(1000 * turn + later))
                .unwrap()
        });
        assert_eq!(Vec::from_iter(pauses), [8, 16, 32, 64, 128, 256, 256]);
        policy.note_hit();
        policy.note_miss(9000);
        assert!(policy.may_gather(9008));
    }

    #[test]
    fn a_disabled_policy_never_gathers() {
        let policy = policy(false);
        policy.note_miss(101);
        assert_eq!(direct(&policy, &[5000, 5000]), [5000, 5000]);
    }
}
