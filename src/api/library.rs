//! Starting and stopping.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Result;
use crate::runtime::RUNTIME;
use crate::{logging, panics, profiler};

static TRACE: AtomicBool = AtomicBool::new(false);
static WATCHED: AtomicBool = AtomicBool::new(false);

/// Whether calls are traced or timed: all that an entry point asks when they are not.
#[inline]
pub fn calls_are_watched() -> bool {
    WATCHED.load(Relaxed)
}

pub fn trace_was_asked_for() -> bool {
    TRACE.load(Relaxed)
}

pub fn init() -> Result<()> {
    if !RUNTIME.is_running() {
        logging::start();
        panics::log_them();
        // As in LLVM, any value counts, even an empty one.
        TRACE.store(std::env::var_os("OFFLOAD_TRACE").is_some(), Relaxed);
    }
    let started = RUNTIME.start();
    WATCHED.store(trace_was_asked_for() || profiler::is_on(), Relaxed);
    started
}

pub fn shut_down() -> Result<()> {
    RUNTIME.stop()
}
