//! Points in a GPU's work, and the pool of signals behind them.
//!
//! Each packet and copy takes a signal of its own from 1 to 0. Counting one signal down many times
//! would be cheaper, but nothing says that firmware without PCIe atomics can.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::agent::Agent;
use super::signal::{Signal, SignalKind};
use crate::error::{Result, bail};

/// By kind, the signals that read 0 and that nothing refers to. A signal belongs to no one GPU.
static SPARE: [Mutex<Vec<Arc<Signal>>>; 2] = [const { Mutex::new(Vec::new()) }; 2];

/// The end of one packet or copy. Its signal is not reused while a clone of the mark exists.
#[derive(Clone)]
pub struct Mark {
    signal: Arc<Signal>,
    kind: SignalKind,
    /// The GPU that does the work.
    producer: &'static Agent,
}

impl Mark {
    pub fn new(producer: &'static Agent, kind: SignalKind) -> Result<Self> {
        let spare = SPARE[kind as usize].lock().pop();
        let signal = match spare {
            Some(signal) => {
                signal.value().store(1, Release);
                signal
            }
            None => Arc::new(Signal::new(1, kind)?),
        };
        Ok(Self {
            signal,
            kind,
            producer,
        })
    }

    pub fn wakes_sleepers(&self) -> bool {
        self.kind == SignalKind::Interrupt
    }

    pub fn signal(&self) -> &Signal {
        &self.signal
    }

    pub fn is_reached(&self) -> bool {
        self.signal.value().load(Acquire) == 0
    }

    /// Neither reached nor failed.
    pub fn is_pending(&self) -> bool {
        self.signal.value().load(Acquire) > 0
    }

    /// Fails if the mark will never be reached.
    pub fn check_reachable(&self) -> Result<()> {
        match self.signal.value().load(Acquire) {
            value @ ..0 => bail!(BackendFailure, "a copy failed, with signal value {value}"),
            0 => Ok(()),
            _ => self.producer.check_alive(),
        }
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        // If the last two clones go at once, neither sees itself as the last, and the signal is
        // merely destroyed.
        if Arc::get_mut(&mut self.signal).is_some() && self.is_reached() {
            SPARE[self.kind as usize].lock().push(self.signal.clone());
        }
    }
}

pub fn destroy_spare_signals() {
    for pool in &SPARE {
        let spare = std::mem::take(&mut *pool.lock());
        drop(spare);
    }
}
