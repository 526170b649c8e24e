//! Keeps our own threads out of a driver while `exit` tears it down.
//!
//! The program cannot join threads that it does not know of. So an exit handler that runs just
//! before the driver's waits for them to come out, and holds them at their next call. Later
//! handlers may still need them: a call of the API ends the hold, and so does time.

use std::cell::Cell;
use std::process;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::Duration;

use crate::backoff::Backoff;
use crate::os;

/// A thread may be waiting for a kernel that never ends.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// After this the process is gone, or the driver only answers that it has shut down.
const LONGEST_HOLD: Duration = Duration::from_secs(3);

/// A child of `fork` inherits the handler and the count, but not the threads.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static INSIDE: AtomicUsize = AtomicUsize::new(0);
static HOLDING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Only ever set on the thread that runs the exit handlers.
    static HOLDS_AGAIN: Cell<bool> = const { Cell::new(false) };
}

/// Handlers run in reverse, so this comes after the driver has started.
pub fn watch() {
    PROCESS.store(process::id(), Relaxed);
    os::at_exit(hold);
}

/// Makes a driver call.
#[inline(always)]
pub fn guard<T>(call: impl FnOnce() -> T) -> T {
    if !os::is_own_thread() {
        return call();
    }
    go_in();
    let result = call();
    INSIDE.fetch_sub(1, SeqCst);
    result
}

#[cold]
fn go_in() {
    // We count and then look, and the handler does the reverse, so one sees the other.
    INSIDE.fetch_add(1, SeqCst);
    while HOLDING.load(SeqCst) {
        sit_out();
    }
}

/// The program has called the API.
#[inline]
pub fn note_call() {
    if HOLDING.load(Relaxed) {
        resume();
    }
}

extern "C" fn hold() {
    if PROCESS.load(Relaxed) == process::id() {
        HOLDING.store(true, SeqCst);
        // A wait that has failed is not repeated after each later handler.
        HOLDS_AGAIN.set(Backoff::default().within(LONGEST_WAIT, || INSIDE.load(SeqCst) == 0));
    }
}

#[cold]
fn sit_out() {
    INSIDE.fetch_sub(1, SeqCst);
    if !Backoff::default().within(LONGEST_HOLD, || !HOLDING.load(SeqCst)) {
        HOLDING.store(false, SeqCst);
    }
    INSIDE.fetch_add(1, SeqCst);
}

#[cold]
fn resume() {
    HOLDING.store(false, SeqCst);
    // The driver's handler may still be to come. This one runs as soon as the caller's returns.
    if HOLDS_AGAIN.get() {
        os::at_exit(hold);
    }
}
