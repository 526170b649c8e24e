//! A kernel's `malloc` and `free`.
//!
//! A driver call that waits for the kernel may hold the lock that an allocation needs. The tracker
//! keeps out those of ours that are known to, but not the application's, nor a launch that finds its
//! stream full or needs a larger stack. A `malloc` that fails lets the kernel, and so that call, end.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Memory;
use super::cache::{Cache, Use};
use super::shortage::is_short;
use super::table::Span;
use crate::error::{Error, Result, error};
use crate::runtime::device::Device;
use crate::runtime::sync::{Mutex, Signal, rank};
use crate::runtime::time::MALLOC_DEADLINE;
use crate::runtime::tracker::Position;
use crate::types::AllocType;

#[derive(Default)]
struct Request {
    state: Mutex<State, { rank::LEAF }>,
    answered: Signal,
}

#[derive(Default)]
enum State {
    #[default]
    Open,
    Answered(Result<usize>),
    GivenUp,
}

impl Memory {
    /// `since` is when the kernel was submitted.
    pub fn allocate_for_kernel(
        &'static self,
        device: &'static Device,
        size: usize,
        since: Position,
    ) -> Result<usize> {
        let cache = self.cache(device, Use::Application(AllocType::Device));
        cache.check_size(size)?;
        if let Some(address) = cache.take(size, |block, span| span.hand_out(block, size, since)) {
            return Ok(address);
        }
        if !device.behaviour().releases_wait_for_kernels {
            return cache.allocate_beside_kernel(size, since);
        }
        // Further requests would only join those that are still in the driver.
        if self.overdue_mallocs.load(Relaxed) > 0 {
            return Err(driver_is_stuck());
        }
        let request = Arc::new(Request::default());
        let own = request.clone();
        self.tracker.workers.prepare()?;
        self.tracker.workers.run_once(move || {
            let answer = cache.allocate_beside_kernel(size, since);
            let mut state = own.state.lock();
            if !matches!(*state, State::GivenUp) {
                *state = State::Answered(answer);
                return own.answered.notify();
            }
            drop(state);
            _ = answer.and_then(|address| self.free_for_kernel(address));
            self.overdue_mallocs.fetch_sub(1, Relaxed);
        });
        request.answered.wait_for(MALLOC_DEADLINE);
        let mut state = request.state.lock();
        if let State::Answered(answer) = std::mem::replace(&mut *state, State::GivenUp) {
            return answer;
        }
        self.overdue_mallocs.fetch_add(1, Relaxed);
        let cause = driver_is_stuck();
        log::warn!("a kernel's malloc on {device} returns NULL: {cause}");
        Err(cause)
    }

    /// The block can be used again at once.
    pub fn free_for_kernel(&'static self, address: usize) -> Result<()> {
        let claimed = self.claim(address)?;
        if claimed.cache.put(claimed.block).1 > claimed.cache.limit() {
            self.has_excess.store(true, Relaxed);
        }
        Ok(())
    }
}

impl Cache {
    /// Waits for no work.
    fn allocate_beside_kernel(&'static self, size: usize, since: Position) -> Result<usize> {
        let hand_out = |block, span: &Span| span.hand_out(block, size, since);
        let result = self.take_or_grow(size, hand_out);
        if !is_short(&result) {
            return result;
        }
        self.memory.tracker.collect(usize::MAX);
        if !self.releases().calls_wait() {
            self.evict(|pool| pool.evict(0));
            self.releases().release_now(|_| true)?;
        }
        // Where nothing can go back to the driver now, a block that is too large beats NULL.
        self.take_or_grow(size, hand_out).or_else(|cause| {
            let mut pool = self.pool.lock();
            let (block, span) = pool.take_any(size).ok_or(cause)?;
            Ok(hand_out(block, span))
        })
    }
}

fn driver_is_stuck() -> Error {
    error!(
        OutOfResources,
        "the driver has not answered in {MALLOC_DEADLINE:?}; another call may be waiting in it for the kernel"
    )
}
