//! A pool of threads. A job may block for as long as it likes: while jobs are waiting, some thread
//! is always on its way to them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::backoff::Backoff;
use crate::error::Result;
use crate::{os, panics};

const MOST_SLEEPING: usize = 16;

thread_local! {
    /// The job that this worker runs as soon as its present one returns.
    static NEXT: Cell<Option<&'static dyn Job>> = const { Cell::new(None) };
}

/// Work that is run again and again, and so needs no allocation each time.
pub trait Job: Sync {
    fn run(&'static self);
}

enum Task {
    Job(&'static dyn Job),
    Once(Box<dyn FnOnce() + Send>),
}

pub struct Workers {
    state: Mutex<State>,
    work: Condvar,
    /// What seeking threads spin on, instead of the lock.
    has_tasks: AtomicBool,
    /// How long a spare thread sleeps before it ends.
    idle_lifetime: Duration,
}

struct State {
    tasks: VecDeque<Task>,
    alive: usize,
    /// Threads that are awake and have no task.
    seeking: usize,
    sleeping: usize,
    /// Threads start one at a time, so that a burst of short jobs needs few.
    starting: bool,
    stopping: bool,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub const fn new(idle_lifetime: Duration) -> Self {
        Self {
            state: Mutex::new(State {
                tasks: VecDeque::new(),
                alive: 0,
                seeking: 0,
                sleeping: 0,
                starting: false,
                stopping: false,
                threads: Vec::new(),
            }),
            work: Condvar::new(),
            has_tasks: AtomicBool::new(false),
            idle_lifetime,
        }
    }

    /// Makes sure that later jobs have a thread even if no more can be started. The last thread
    /// stays until [`stop`](Self::stop).
    pub fn prepare(&'static self) -> Result<()> {
        let mut state = self.state.lock();
        match state.alive {
            0 => self.start_thread(&mut state),
            _ => Ok(()),
        }
    }

    pub fn run(&'static self, job: &'static dyn Job) {
        self.push(Task::Job(job));
    }

    pub fn run_once(&'static self, work: impl FnOnce() + Send + 'static) {
        self.push(Task::Once(Box::new(work)));
    }

    /// For a job that is about to return: its own thread goes on with `job`, and none is woken.
    pub fn continue_with(&'static self, job: &'static dyn Job) {
        if let Some(earlier) = NEXT.take() {
            self.run(earlier);
        }
        NEXT.set(Some(job));
    }

    /// Calls `work` with each number below `count`, on this thread and on up to `helpers` others.
    /// This thread works too, so it never waits for one that has yet to wake.
    pub fn share(&'static self, count: usize, helpers: usize, work: &(dyn Fn(usize) + Sync)) {
        let shared = Arc::new(Shared {
            // SAFETY: it is called only for a number that has been claimed, and this function does
            // not return or unwind before all of those are done.
            work: unsafe { std::mem::transmute::<*const Piece<'_>, *const Piece<'static>>(work) },
            count,
            claimed: AtomicUsize::new(0),
            done: AtomicUsize::new(0),
        });
        for shared in std::iter::repeat_n(shared.clone(), helpers) {
            self.run_once(move || shared.help());
        }
        shared.help();
        Backoff::default().until(|| shared.done.load(Acquire) == count);
    }

    /// Ends the threads, once they have finished all jobs. Later jobs start new ones.
    pub fn stop(&self) {
        let mut state = self.state.lock();
        state.stopping = true;
        state.seeking += self.work.notify_all();
        while let Some(thread) = state.threads.pop() {
            drop(MutexGuard::unlocked(&mut state, || thread.join()));
        }
        state.stopping = false;
    }

    fn push(&'static self, task: Task) {
        let mut state = self.state.lock();
        state.tasks.push_back(task);
        self.has_tasks.store(true, Relaxed);
        self.find_thread(&mut state);
    }

    fn find_thread(&'static self, state: &mut State) {
        if state.tasks.len() <= state.seeking {
            return;
        }
        if self.work.notify_one() {
            state.seeking += 1;
        } else if !state.starting
            && let Err(cause) = self.start_thread(state)
        {
            log::warn!("{cause}");
        }
    }

    fn start_thread(&'static self, state: &mut State) -> Result<()> {
        state.threads.retain(|thread| !thread.is_finished());
        state.threads.push(os::spawn("ol-worker", || self.work())?);
        state.starting = true;
        state.alive += 1;
        state.seeking += 1;
        Ok(())
    }

    fn work(&'static self) {
        let mut state = self.state.lock();
        state.starting = false;
        while let Some(task) = self.next_task(&mut state) {
            self.has_tasks.store(!state.tasks.is_empty(), Relaxed);
            state.seeking -= 1;
            self.find_thread(&mut state);
            MutexGuard::unlocked(&mut state, || {
                match task {
                    Task::Job(job) => NEXT.set(Some(job)),
                    Task::Once(work) => survive(work),
                }
                while let Some(job) = NEXT.take() {
                    survive(|| job.run());
                }
            });
            state.seeking += 1;
        }
        state.seeking -= 1;
        state.alive -= 1;
    }

    /// `None` when this thread should end.
    fn next_task(&self, state: &mut MutexGuard<'_, State>) -> Option<Task> {
        let mut may_spin = true;
        while state.tasks.is_empty() {
            if state.stopping || state.sleeping >= MOST_SLEEPING {
                return None;
            }
            // One spinning thread is enough to find the next task.
            if may_spin && state.seeking == 1 {
                let spin = || Backoff::default().spin_until(|| self.has_tasks.load(Relaxed));
                may_spin = MutexGuard::unlocked(state, spin);
                continue;
            }
            state.seeking -= 1;
            state.sleeping += 1;
            let timed_out = if state.alive == 1 {
                self.work.wait(state);
                false
            } else {
                self.work.wait_for(state, self.idle_lifetime).timed_out()
            };
            state.sleeping -= 1;
            // Whoever wakes a thread has counted it as seeking.
            state.seeking += usize::from(timed_out);
            if timed_out && state.tasks.is_empty() && state.alive > 1 {
                return None;
            }
        }
        state.tasks.pop_front()
    }
}

/// A panic has been logged, and the pool goes on.
fn survive(work: impl FnOnce()) {
    _ = panics::catch(|| {
        work();
        Ok(())
    });
}

type Piece<'a> = dyn Fn(usize) + Sync + 'a;

struct Shared {
    work: *const Piece<'static>,
    count: usize,
    claimed: AtomicUsize,
    done: AtomicUsize,
}

// SAFETY: the pointer stands for a shared reference to a closure that is `Sync`.
unsafe impl Send for Shared {}
// SAFETY: as for `Send`.
unsafe impl Sync for Shared {}

impl Shared {
    fn help(&self) {
        loop {
            let number = self.claimed.fetch_add(1, Relaxed);
            if number >= self.count {
                return;
            }
            // SAFETY: `share` waits until this number is done.
            survive(|| unsafe { (*self.work)(number) });
            self.done.fetch_add(1, Release);
        }
    }
}
