//! The operations that a stream has been given, and how far they have come.
//!
//! The stream adds to one batch while a worker runs the other, so the two meet only to swap them.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use cpu_exec::show_order_to_sanitizer;
use crossbeam_utils::CachePadded;
use parking_lot::{Condvar, Mutex};

use super::failure::Failures;
use super::fence::{CpuFence, FenceState};
use super::job::Worker;
use super::last_core::LastCore;
use super::pool::Pool;
use super::work::Work;
use crate::backoff::Backoff;
use crate::error::{Error, Result};
use crate::profiler::HostStamp;

/// A stream waits for room when its batch has this many operations, or bytes of arguments.
const MAX_OPERATIONS: usize = 16 << 10;
const MAX_ARGUMENTS: usize = 4 << 20;

/// How long a worker stays with a FIFO that has run dry: a caller that has just seen it idle is
/// likely to add more, and the way through the pool is slower.
const LINGER: Duration = Duration::from_micros(3);
/// Each swap of batches takes cache lines from the caller, so a worker that keeps up with a busy
/// caller lets this much time's operations gather.
const GATHER: Duration = Duration::from_micros(2);
const BUSY_BATCHES: u32 = 3;

pub enum Op {
    Run(Work),
    Signal(Arc<CpuFence>),
    Wait(Arc<CpuFence>),
    Stamp(HostStamp),
}

#[derive(Default)]
struct Batch {
    /// Each with the place of its arguments.
    ops: VecDeque<(Op, Range<usize>)>,
    arguments: Vec<u8>,
}

#[derive(Default)]
struct Pending {
    batch: Batch,
    /// Whether the pool, a worker or a fence has the FIFO, and so will come to this batch.
    claimed: bool,
}

#[derive(Default)]
pub struct Fifo {
    pub worker: LastCore,
    pending: CachePadded<Mutex<Pending>>,
    /// Whether the pending batch holds anything, for a worker to poll.
    has_pending: CachePadded<AtomicBool>,
    room: Condvar,
    running: CachePadded<Mutex<Batch>>,
    done: CachePadded<AtomicU64>,
    failures: Mutex<Failures>,
    /// Saves taking that lock while it guards nothing.
    has_failures: AtomicBool,
}

impl Fifo {
    /// True if the FIFO was at rest, and now waits for a worker.
    pub fn push(self: &Arc<Self>, op: Op, arguments: &[u8], pool: &Pool) -> bool {
        let mut pending = self.pending.lock();
        self.room.wait_while(&mut pending, |Pending { batch, .. }| {
            batch.ops.len() >= MAX_OPERATIONS || batch.arguments.len() >= MAX_ARGUMENTS
        });
        if pending.batch.ops.is_empty() {
            self.has_pending.store(true, Relaxed);
            pool.caller.note();
        }
        let start = pending.batch.arguments.len();
        pending.batch.arguments.extend_from_slice(arguments);
        pending
            .batch
            .ops
            .push_back((op, start..start + arguments.len()));
        show_order_to_sanitizer();
        let was_at_rest = !mem::replace(&mut pending.claimed, true);
        drop(pending);
        if was_at_rest {
            pool.submit(self.clone());
        }
        was_at_rest
    }

    /// How many operations are over.
    pub fn done(&self) -> u64 {
        self.done.load(Acquire)
    }

    /// Runs operations until there are none, one must wait, or other FIFOs are owed a turn.
    pub fn drain(self: &Arc<Self>, worker: &mut Worker, pool: &Pool) {
        let mut running = self.running.lock();
        if running.ops.is_empty() {
            self.refill(&mut running);
        }
        let mut back_to_back = 0;
        while self.run_batch(&mut running, worker, pool) {
            self.await_pending(&mut back_to_back, pool);
            if !self.refill(&mut running) {
                return;
            }
            if pool.has_fifos_waiting() {
                drop(running);
                return pool.submit(self.clone());
            }
        }
    }

    /// `back_to_back` counts the batches in a row that were followed at once by another.
    fn await_pending(&self, back_to_back: &mut u32, pool: &Pool) {
        let has_pending = || self.has_pending.load(Relaxed);
        *back_to_back = if has_pending() {
            back_to_back.saturating_add(1)
        } else {
            0
        };
        match *back_to_back {
            _ if pool.caller.is_here() => {}
            BUSY_BATCHES.. => _ = Backoff::new(GATHER).spin_until(|| pool.has_fifos_waiting()),
            _ => _ = Backoff::new(LINGER).spin_until(|| has_pending() || pool.has_fifos_waiting()),
        }
    }

    /// False if there is nothing more, and the FIFO is no longer claimed.
    fn refill(&self, running: &mut Batch) -> bool {
        self.worker.note();
        running.arguments.clear();
        let mut pending = self.pending.lock();
        mem::swap(&mut pending.batch, running);
        self.has_pending.store(false, Relaxed);
        pending.claimed = !running.ops.is_empty();
        drop(pending);
        self.room.notify_one();
        !running.ops.is_empty()
    }

    /// False if the FIFO has stopped at a fence.
    fn run_batch(self: &Arc<Self>, batch: &mut Batch, worker: &mut Worker, pool: &Pool) -> bool {
        let count = || self.done.store(self.done.load(Relaxed) + 1, Release);
        // This worker may be free in a moment, so nobody is woken yet for FIFOs that a fence frees.
        let mut freed_fifos = false;
        while let Some((op, arguments)) = batch.ops.front() {
            show_order_to_sanitizer();
            match op {
                Op::Run(work) => {
                    if mem::take(&mut freed_fifos) {
                        pool.wake_workers();
                    }
                    self.fail(
                        worker
                            .run(*work, &batch.arguments[arguments.clone()], pool)
                            .err(),
                    );
                    show_order_to_sanitizer();
                    count();
                }
                // Whoever sees the stream idle must see the fence reached, and the reverse.
                Op::Signal(fence) => {
                    fence.reach(self.share_failures(), pool, count);
                    freed_fifos = pool.has_fifos_waiting();
                }
                Op::Stamp(stamp) => {
                    stamp.pass();
                    count();
                }
                Op::Wait(fence) => match fence.pass(Some(self)) {
                    FenceState::Blocked => return false,
                    FenceState::Reached(failure) => {
                        self.fail(failure);
                        count();
                    }
                },
            }
            batch.ops.pop_front();
        }
        true
    }

    fn fail(&self, cause: Option<Error>) {
        if let Some(cause) = cause {
            let mut failures = self.failures.lock();
            failures.add(cause);
            self.has_failures.store(true, Relaxed);
        }
    }

    pub fn share_failures(&self) -> Failures {
        if !self.has_failures.load(Relaxed) {
            return Failures::default();
        }
        self.failures.lock().share()
    }

    /// Only for a FIFO with nothing left to run.
    pub fn report_failures(&self) -> Result<()> {
        if !self.has_failures.load(Relaxed) {
            return Ok(());
        }
        self.has_failures.store(false, Relaxed);
        mem::take(&mut *self.failures.lock()).report()
    }
}
