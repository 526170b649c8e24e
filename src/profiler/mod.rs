//! `OFFLOAD_TIMELINE` and `OFFLOAD_SUMMARY`: a record of what the program and its devices did, and
//! when. It knows no backend and nothing of the runtime, which both report to it.
//!
//! One recording spans all starts and stops of the library, and ends with the process. Locks are
//! taken in the order track, anchor, recorder, and the last two are never held across a driver
//! call, so the RPC server can always record.

mod arrow;
mod collector;
mod event;
mod exit;
mod file;
mod recorder;
mod signature;
mod span;
mod summary;
mod time;
mod track;
mod work;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Result;
use crate::settings;
pub use arrow::Anchor;
pub use event::Fields;
pub use exit::finish;
pub use span::{Source, Span, note_transfer};
pub use summary::{LiveObjects, Tally};
pub use time::{HostStamp, Stamp, Time};
pub use track::Track;
pub use work::{Transfer, Work, word_for};

static ON: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn is_on() -> bool {
    ON.load(Relaxed)
}

/// The library is starting, and has opened no device yet. `live_objects` counts what the program holds.
pub fn configure(live_objects: fn() -> LiveObjects) -> Result<()> {
    let path = settings::path("OFFLOAD_TIMELINE");
    let overwrite = settings::switch("OFFLOAD_TIMELINE_OVERWRITE")?.unwrap_or(true);
    let summary = settings::switch("OFFLOAD_SUMMARY")?.unwrap_or(false);
    let on = path.is_some() || summary;
    if on {
        recorder::configure(path, overwrite, summary.then_some(live_objects))?;
    }
    ON.store(on, Relaxed);
    Ok(())
}

/// The library has started, and its drivers are loaded.
pub fn start() {
    if is_on() {
        exit::watch();
        collector::start();
    }
}

/// The last `olShutDown` is about to release what the program still holds.
pub fn count_live_objects() {
    if is_on() {
        recorder::count_live_objects();
    }
}

/// The devices are about to close.
pub fn stop() {
    if is_on() {
        collector::stop();
    }
}

/// In the child of a `fork`: the recording is the parent's, and any lock may be held.
pub fn disown() {
    ON.store(false, Relaxed);
}
