//! The worker threads.
//!
//! As many work at once as there are cores. But a kernel may spin until another stream has run, so
//! one more thread always stands by. It watches while work waits, and starts on a FIFO or a
//! cooperative launch that has been passed over for a while. It also finds the jobs that nobody was
//! woken for.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::thread::JoinHandle;
use std::time::Duration;

use cpu_exec::CrashReports;
use crossbeam_utils::CachePadded;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::fifo::Fifo;
use super::job::{Job, Worker};
use super::last_core::LastCore;
use crate::backoff::{Backoff, Spin};
use crate::error::Result;
use crate::os;

/// How long a worker stays awake for more.
const SPIN: Duration = Duration::from_micros(100);
/// The watcher's first interval. Each worker beyond the cores lengthens it, so that many streams of
/// merely slow kernels do not get a thread each.
const WATCH: Duration = Duration::from_micros(500);
const LONGEST_WATCH: Duration = Duration::from_millis(20);
/// Threads beyond the usual number end after this long without work.
const RETIREMENT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Pool {
    /// The last thread to start a batch.
    pub caller: LastCore,
    state: CachePadded<Mutex<State>>,
    sleepers: Condvar,
    /// Changes whenever spinning workers should look.
    calls: CachePadded<AtomicU64>,
    fifos_waiting: CachePadded<AtomicUsize>,
}

#[derive(Default)]
struct State {
    fifos: VecDeque<Arc<Fifo>>,
    /// Each with the number of helpers that it can still use.
    jobs: VecDeque<(Arc<Job>, usize)>,
    threads: Vec<JoinHandle<()>>,
    /// Threads in all, and those that are working or spinning. The rest sleep.
    alive: usize,
    working: usize,
    spinning: usize,
    /// How many more than the cores may work, since some seem to be stuck.
    extra: usize,
    watched: bool,
    /// What has happened since the watcher last looked.
    fifo_started: bool,
    job_offered: bool,
    closed: bool,
}

enum Task {
    Drain(Arc<Fifo>),
    Help(Arc<Job>),
}

impl State {
    fn free_places(&self) -> usize {
        (os::cores() + self.extra).saturating_sub(self.working)
    }

    fn has_work(&self) -> bool {
        !self.fifos.is_empty() || !self.jobs.is_empty()
    }
}

impl Pool {
    /// Makes sure of one thread, so that adding work cannot fail. That one starts the others.
    pub fn start(self: &Arc<Self>) -> Result<()> {
        let mut state = self.state.lock();
        if state.alive > 0 {
            return Ok(());
        }
        self.add_thread(&mut state)
    }

    /// Ends the threads. All streams are idle.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        let threads = mem::take(&mut state.threads);
        drop(state);
        self.calls.fetch_add(1, Relaxed);
        self.sleepers.notify_all();
        // A worker that panicked has already said so.
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }

    pub fn submit(&self, fifo: Arc<Fifo>) {
        let mut state = self.state.lock();
        self.push(&mut state, fifo);
        self.call(&state, state.fifos.len());
    }

    /// Wakes nobody. The caller is a worker, and will [`wake_workers`](Self::wake_workers) or come itself.
    pub fn enlist(&self, fifo: Arc<Fifo>) {
        self.push(&mut self.state.lock(), fifo);
    }

    pub fn wake_workers(&self) {
        let state = self.state.lock();
        self.call(&state, state.fifos.len());
    }

    fn push(&self, state: &mut State, fifo: Arc<Fifo>) {
        state.fifos.push_back(fifo);
        self.fifos_waiting.store(state.fifos.len(), Relaxed);
    }

    pub fn has_fifos_waiting(&self) -> bool {
        self.fifos_waiting.load(Relaxed) > 0
    }

    pub fn offer(&self, job: &Arc<Job>, helpers: usize, at_once: bool) {
        let mut state = self.state.lock();
        state.jobs.push_back((job.clone(), helpers));
        state.job_offered = true;
        self.call(&state, if at_once { helpers } else { 0 });
    }

    pub fn withdraw(&self, job: &Arc<Job>) {
        let mut state = self.state.lock();
        state.jobs.retain(|(other, _)| !Arc::ptr_eq(other, job));
    }

    /// Has up to `wanted` workers look for work, and a watcher for what must wait.
    fn call(&self, state: &State, wanted: usize) {
        let coming = wanted.min(state.free_places());
        if coming > 0 {
            self.calls.fetch_add(1, Relaxed);
        }
        let needs_watcher = (coming < wanted || wanted == 0) && !state.watched;
        for _ in 0..coming
            .saturating_sub(state.spinning)
            .max(needs_watcher.into())
        {
            self.sleepers.notify_one();
        }
    }

    fn add_thread(self: &Arc<Self>, state: &mut State) -> Result<()> {
        state.threads.retain(|thread| !thread.is_finished());
        let pool = self.clone();
        state
            .threads
            .push(os::spawn("offload-cpu", move || pool.work())?);
        state.alive += 1;
        Ok(())
    }

    fn work(self: &Arc<Self>) {
        let (_reports, mut worker) = (CrashReports::for_this_thread(), Worker::default());
        let mut state = self.state.lock();
        while let Some(task) = self.next_task(&mut state) {
            state.working += 1;
            if state.working == state.alive && !state.closed {
                // Without it the work still gets done, unless kernels wait for each other.
                _ = self
                    .add_thread(&mut state)
                    .inspect_err(|cause| log::warn!("{cause}"));
            }
            // This thread may have been the watcher, or called for more than it can do.
            if state.has_work() {
                self.call(&state, 1);
            }
            MutexGuard::unlocked(&mut state, || match task {
                Task::Drain(fifo) => fifo.drain(&mut worker, self),
                Task::Help(job) => _ = job.help(&mut worker.runner),
            });
            state.working -= 1;
            state.extra = state.extra.min(state.working);
        }
        state.alive -= 1;
    }

    /// `None` when the thread should end.
    fn next_task(&self, state: &mut MutexGuard<State>) -> Option<Task> {
        let (mut backoff, mut may_spin) = (Backoff::new(SPIN), true);
        while !state.closed {
            if let Some(task) = self.take(state) {
                return Some(task);
            }
            // Spinning workers leave a core to the thread that will bring the next work.
            if may_spin && state.spinning + state.working < (os::cores() - 1).max(1) + state.extra {
                let seen = self.calls.load(Relaxed);
                state.spinning += 1;
                MutexGuard::unlocked(state, || {
                    while may_spin && self.calls.load(Relaxed) == seen {
                        may_spin = self.caller.give_way() == Spin::Again
                            && (self.calls.load(Relaxed) != seen || backoff.spin() == Spin::Again);
                    }
                });
                state.spinning -= 1;
                continue;
            }
            may_spin = false;
            if !self.sleep(state) {
                break;
            }
        }
        None
    }

    fn take(&self, state: &mut State) -> Option<Task> {
        if state.free_places() == 0 {
            return None;
        }
        if let Some(fifo) = state.fifos.pop_front() {
            self.fifos_waiting.store(state.fifos.len(), Relaxed);
            state.fifo_started = true;
            return Some(Task::Drain(fifo));
        }
        let (job, helpers) = state.jobs.pop_front()?;
        if helpers > 1 {
            state.jobs.push_back((job.clone(), helpers - 1));
        }
        Some(Task::Help(job))
    }

    /// False if the thread is no longer needed.
    fn sleep(&self, state: &mut MutexGuard<State>) -> bool {
        if !state.watched && (state.has_work() || state.job_offered) {
            self.watch(state);
        } else if state.alive > os::cores() + 1 {
            let unneeded = self.sleepers.wait_for(state, RETIREMENT).timed_out();
            return !unneeded
                || state.has_work()
                || state.alive <= state.working.max(os::cores()) + 1;
        } else {
            self.sleepers.wait(state);
        }
        true
    }

    fn watch(&self, state: &mut MutexGuard<State>) {
        let was_waiting =
            !state.fifos.is_empty() || state.jobs.iter().any(|it| it.0.needs_helpers());
        let interval = LONGEST_WATCH.min(WATCH * (1 + state.extra as u32));
        (state.watched, state.fifo_started, state.job_offered) = (true, false, false);
        let timed_out = self.sleepers.wait_for(state, interval).timed_out();
        state.watched = false;
        if timed_out && was_waiting && !state.fifo_started && state.free_places() == 0 {
            state.extra += 1;
        }
    }
}
