//! One job that polls for all the jobs that wait for a device, so that those take no thread.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::backoff::{Backoff, Spin};
use crate::futex;
use crate::runtime::sync::{Mutex, rank};
use crate::runtime::timeline::Point;
use crate::workers::{Job, Workers};

/// With many points, polling takes at most one part in this many of the time.
const IDLE_PER_BUSY: u32 = 16;

type Watch = (Point, &'static dyn Job);

pub struct Monitor {
    workers: &'static Workers,
    state: Mutex<State, { rank::LEAF }>,
    /// 1 if `State::new` is not empty. The job sleeps on it between polls.
    has_new: AtomicU32,
}

struct State {
    /// Those that the job has not taken yet.
    new: Vec<Watch>,
    /// The job's own list between its runs, which saves allocating it.
    spare: Option<Vec<Watch>>,
}

impl Monitor {
    pub(super) const fn new(workers: &'static Workers) -> Self {
        Self {
            workers,
            state: Mutex::new(State {
                new: Vec::new(),
                spare: Some(Vec::new()),
            }),
            has_new: AtomicU32::new(0),
        }
    }

    /// Runs `job` once `point`, which is issued, is reached. The caller is a job about to return.
    pub fn run_when_reached(&'static self, point: Point, job: &'static dyn Job) {
        let mut state = self.state.lock();
        let is_idle = state.spare.is_some() && state.new.is_empty();
        state.new.push((point, job));
        self.has_new.store(1, Relaxed);
        drop(state);
        match is_idle {
            true => self.workers.continue_with(self),
            false => futex::wake_all(&self.has_new),
        }
    }
}

impl Job for Monitor {
    fn run(&'static self) {
        let mut watched = self.state.lock().spare.take().unwrap_or_default();
        let (mut backoff, mut ready) = (Backoff::default(), None);
        loop {
            if watched.is_empty() || self.has_new.load(Relaxed) == 1 {
                let mut state = self.state.lock();
                self.has_new.store(0, Relaxed);
                watched.append(&mut state.new);
                if watched.is_empty() {
                    state.spare = Some(watched);
                    break;
                }
                backoff = Backoff::default();
            }
            ready
                .take()
                .into_iter()
                .for_each(|job| self.workers.run(job));
            let start = Instant::now();
            for (_, job) in watched.extract_if(.., |(point, _)| point.poll()) {
                ready
                    .replace(job)
                    .into_iter()
                    .for_each(|job| self.workers.run(job));
            }
            let busy = start.elapsed();
            if ready.is_none() && backoff.spin() == Spin::Over {
                futex::wait(&self.has_new, 0, backoff.nap().max(busy * IDLE_PER_BUSY));
            }
        }
        ready
            .into_iter()
            .for_each(|job| self.workers.continue_with(job));
    }
}
