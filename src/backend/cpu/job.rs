//! One operation, shared among the workers that come to help with it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use cpu_exec::{Check, Runner, show_order_to_sanitizer};
use parking_lot::{Mutex, RwLock};

use super::pool::Pool;
use super::work::Work;
use crate::error::{Error, Result};
use crate::os;

/// Work that is over sooner than this is not worth the system call that wakes a worker.
const WORTH_WAKING: Duration = Duration::from_micros(30);

/// What a worker keeps for running operations.
#[derive(Default)]
pub struct Worker {
    pub runner: Runner,
    job: Arc<Job>,
}

/// Helpers hold the read lock while they work, so the owner waits for them by writing.
#[derive(Default)]
pub struct Job(RwLock<Shared>);

#[derive(Default)]
struct Shared {
    work: Option<Work>,
    arguments: Vec<u8>,
    check: Option<Box<Check>>,
    /// The first unit that nobody has taken.
    next: AtomicU64,
    failure: OnceLock<Error>,
}

impl Worker {
    /// Returns when all of `work` is over.
    pub fn run(&mut self, work: Work, arguments: &[u8], pool: &Pool) -> Result<()> {
        let (units, check) = (work.units(), work.check());
        if units == 1 || os::cores() == 1 {
            return work.run(
                0..units,
                arguments,
                check.as_deref(),
                &mut self.runner,
                || false,
            );
        }
        // Two cooperative launches could each get half of the stacks, and wait for the rest.
        static COOPERATIVE: Mutex<()> = Mutex::new(());
        let _turn = work.is_cooperative().then(|| COOPERATIVE.lock());
        let mut shared = self.job.0.write();
        (shared.work, shared.check, *shared.next.get_mut()) = (Some(work), check, 0);
        shared.arguments.clear();
        shared.arguments.extend_from_slice(arguments);
        show_order_to_sanitizer();
        drop(shared);

        // The guess can be wrong, so the work is on offer even when nobody is woken for it.
        let helpers = (units - 1).min(os::cores() as u64 - 1) as usize;
        let at_once = work.is_cooperative() || work.estimate() > WORTH_WAKING;
        pool.offer(&self.job, helpers, at_once);
        let start = Instant::now();
        let share = self.job.help(&mut self.runner);
        work.record(share, start.elapsed());
        pool.withdraw(&self.job);

        let mut shared = self.job.0.write();
        (shared.work, shared.check) = (None, None);
        shared.failure.take().map_or(Ok(()), Err)
    }
}

impl Job {
    /// Whether it cannot end without its helpers.
    pub fn needs_helpers(&self) -> bool {
        let work = self.0.try_read().and_then(|shared| shared.work);
        work.is_some_and(|work| work.is_cooperative())
    }

    /// Takes units until none is left, and returns how many.
    pub fn help(&self, runner: &mut Runner) -> u64 {
        let shared = self.0.read();
        let Some(work) = shared.work else { return 0 };
        show_order_to_sanitizer();
        let (units, mut share) = (work.units(), 0);
        // Pieces shrink as the end nears, so that all finish together, but stay long enough for
        // groups to merge. With no more groups than cores each gets its own, and they can wait for
        // each other.
        let cores = os::cores() as u64;
        let size = |left: u64| left.div_ceil(2 * cores).max(units / (16 * cores));
        let end_from = |start: u64| units.min(start + size(units - start));
        let failed = || shared.failure.get().is_some();
        let claim = |start| (start < units && !failed()).then(|| end_from(start));
        while let Ok(start) = shared.next.fetch_update(Relaxed, Relaxed, claim) {
            let piece = start..end_from(start);
            share += piece.end - piece.start;
            if let Err(cause) = work.run(
                piece,
                &shared.arguments,
                shared.check.as_deref(),
                runner,
                failed,
            ) {
                // The first failure stands: it is what cancelled the others.
                _ = shared.failure.set(cause);
            }
        }
        show_order_to_sanitizer();
        share
    }
}
