//! Keeps a thread serving, whatever the calls do.
//!
//! Nearly any call can block: a read, a host function, a write to a full pipe. Passing each to a
//! worker would cost more than most calls take. So the serving thread makes them itself, while a
//! second thread stands by and takes over if one lasts. The first ends when its call does.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::backoff::Backoff;
use crate::error::Result;
use crate::os;

const THREAD_NAME: &str = "ol-rpc";

/// A call that is found running at two looks this far apart is blocked.
const TICK: Duration = Duration::from_millis(5);

/// The count once the server has stopped.
const STOPPED: u64 = u64::MAX - 1;

pub struct Failover {
    job: Box<dyn Fn(Lease) + Send + Sync>,
    /// Rises at the start and at the end of each call, so it is odd inside one. Whoever moves it
    /// from under the serving thread has replaced that thread.
    count: AtomicU64,
    /// Whether the standby is ticking. It sleeps while there are no calls.
    alert: AtomicBool,
    threads: Mutex<Threads>,
    alarm: Condvar,
}

#[derive(Default)]
struct Threads {
    serving: Option<JoinHandle<()>>,
    standby: Option<JoinHandle<()>>,
}

/// One thread's time as the server.
pub struct Lease {
    failover: Arc<Failover>,
    count: u64,
}

/// The lease is over: another thread has taken over, or the server has stopped.
pub struct Replaced;

impl Lease {
    pub fn check(&self) -> ControlFlow<Replaced> {
        match self.failover.count.load(SeqCst) == self.count {
            true => Continue(()),
            false => Break(Replaced),
        }
    }

    pub fn may_block<T>(&mut self, call: impl FnOnce() -> T) -> ControlFlow<Replaced, T> {
        self.advance()?;
        if !self.failover.alert.load(SeqCst) {
            self.failover.alert_standby();
        }
        let result = call();
        self.advance()?;
        Continue(result)
    }

    fn advance(&mut self) -> ControlFlow<Replaced> {
        if !self.failover.advance(self.count) {
            return Break(Replaced);
        }
        self.count += 1;
        Continue(())
    }
}

impl Failover {
    /// Starts a thread on `job`, which must return once its lease is over.
    pub fn start(job: impl Fn(Lease) + Send + Sync + 'static) -> Result<Arc<Self>> {
        let failover = Arc::new(Self {
            job: Box::new(job),
            count: AtomicU64::new(0),
            alert: AtomicBool::new(false),
            threads: Mutex::default(),
            alarm: Condvar::new(),
        });
        let (mut threads, own) = (failover.threads.lock(), failover.clone());
        threads.serving = Some(os::spawn(THREAD_NAME, move || own.work(0))?);
        drop(threads);
        Ok(failover)
    }

    /// Ends the threads, but does not wait for one that is blocked in a call. `wake` must bring
    /// the job to check its lease.
    pub fn stop(&self, wake: impl FnOnce()) {
        Backoff::default().within(TICK, || !in_call(self.count.load(SeqCst)));
        let mut threads = self.threads.lock();
        let blocked = in_call(self.count.swap(STOPPED, SeqCst));
        let Threads { serving, standby } = std::mem::take(&mut *threads);
        drop(threads);
        self.alarm.notify_one();
        wake();
        for thread in [serving.filter(|_| !blocked), standby]
            .into_iter()
            .flatten()
        {
            // A panic has been reported already, and there is no caller to tell.
            let _ = thread.join();
        }
    }

    fn work(self: &Arc<Self>, count: u64) {
        let failover = self.clone();
        (self.job)(Lease { failover, count });
    }

    fn advance(&self, from: u64) -> bool {
        self.count
            .compare_exchange(from, from + 1, SeqCst, SeqCst)
            .is_ok()
    }

    #[cold]
    fn alert_standby(self: &Arc<Self>) {
        let mut threads = self.threads.lock();
        if threads.standby.is_none() && self.count.load(SeqCst) != STOPPED {
            let failover = self.clone();
            let standby = os::spawn(THREAD_NAME, move || {
                if let Some(count) = failover.stand_by() {
                    failover.work(count);
                }
            });
            threads.standby = standby.inspect_err(|cause| log::info!("{cause}")).ok();
        }
        self.alert.store(threads.standby.is_some(), SeqCst);
        self.alarm.notify_one();
    }

    /// Returns the count at which this thread takes over, unless the server stops first.
    fn stand_by(&self) -> Option<u64> {
        let mut threads = self.threads.lock();
        loop {
            let count = self.count.load(SeqCst);
            if count == STOPPED {
                return None;
            }
            let ticked = self.alarm.wait_for(&mut threads, TICK).timed_out();
            if !ticked || self.count.load(SeqCst) != count {
                continue;
            }
            // The serving thread counts and then reads `alert`; we do the reverse, so that one of
            // the two sees the other.
            self.alert.store(false, SeqCst);
            if in_call(count) && self.advance(count) {
                threads.serving = threads.standby.take();
                return Some(count + 1);
            }
            if self.count.load(SeqCst) == count {
                self.alarm.wait(&mut threads);
            }
            self.alert.store(true, SeqCst);
        }
    }
}

fn in_call(count: u64) -> bool {
    count % 2 == 1
}
