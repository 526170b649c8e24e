//! Fences that the host sleeps on, and at which other streams stop without holding a worker.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use cpu_exec::show_order_to_sanitizer;
use parking_lot::{Condvar, Mutex};

use super::failure::Failures;
use super::fifo::Fifo;
use super::pool::Pool;
use crate::backend::Fence;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct CpuFence {
    /// Changes only under the lock. Polling reads it without.
    reached: AtomicBool,
    state: Mutex<State>,
    sleepers: Condvar,
}

#[derive(Default)]
struct State {
    failures: Failures,
    /// Fixed when first asked for, so that all who wait on this fence hear the same.
    outcome: Option<Result<()>>,
    /// FIFOs that have stopped here, and hold no worker meanwhile.
    followers: Vec<Arc<Fifo>>,
}

impl State {
    fn outcome(&mut self) -> Result<()> {
        show_order_to_sanitizer();
        self.outcome
            .get_or_insert_with(|| self.failures.report())
            .clone()
    }
}

pub enum FenceState {
    Blocked,
    /// Perhaps by work that failed.
    Reached(Option<Error>),
}

impl CpuFence {
    pub fn arm(&self) {
        self.reached.store(false, Relaxed);
    }

    /// To other threads, `also` happens in the same instant.
    pub fn reach(&self, failures: Failures, pool: &Pool, also: impl FnOnce()) {
        let mut state = self.state.lock();
        (state.failures, state.outcome) = (failures, None);
        self.reached.store(true, Release);
        also();
        state.followers.drain(..).for_each(|fifo| pool.enlist(fifo));
        drop(state);
        self.sleepers.notify_all();
    }

    /// A `follower` that is blocked goes back to the pool once the fence is reached.
    pub fn pass(&self, follower: Option<&Arc<Fifo>>) -> FenceState {
        let mut state = self.state.lock();
        if self.reached.load(Relaxed) {
            return FenceState::Reached(state.failures.first());
        }
        state.followers.extend(follower.cloned());
        FenceState::Blocked
    }
}

impl Fence for CpuFence {
    fn is_reached(&self) -> Result<bool> {
        if !self.reached.load(Acquire) {
            return Ok(false);
        }
        self.state.lock().outcome().map(|()| true)
    }

    fn is_clean(&self) -> bool {
        self.reached.load(Acquire) && self.state.lock().failures.first().is_none()
    }

    fn sleep(&self) -> Result<()> {
        let mut state = self.state.lock();
        self.sleepers
            .wait_while(&mut state, |_| !self.reached.load(Relaxed));
        state.outcome()
    }
}
