//! The end of the process, with or without an `olShutDown`.
//!
//! It takes two steps. The devices' times are fetched before the drivers' own exit handlers run.
//! The summary comes after the program's, which may yet free things.

use std::sync::Once;
use std::time::Duration;

use super::{collector, is_on, recorder, span};
use crate::{os, panics};

const PATIENCE: Duration = Duration::from_secs(5);

#[expect(unsafe_code, reason = "no exit handler runs as late")]
// SAFETY: the loader calls what this section holds, as functions of this type.
#[unsafe(link_section = ".fini_array")]
#[used]
static AFTER_THE_PROGRAM: extern "C" fn() = finish;

/// Handlers run in reverse, so this comes after the drivers are loaded.
pub fn watch() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        os::at_exit(leave_devices);
        os::at_quick_exit(finish);
    });
}

extern "C" fn leave_devices() {
    if is_on() {
        collector::stop_within(PATIENCE);
    }
}

/// Writes all that is still to be written. The process is about to end.
pub extern "C" fn finish() {
    leave_devices();
    if is_on() {
        // A panic has been logged, and must not change how the program ends.
        _ = panics::catch(|| {
            report();
            Ok(())
        });
    }
}

fn report() {
    let summary = recorder::with_patience(PATIENCE, |recorder| {
        span::record_unfinished(recorder);
        recorder.flush();
        recorder.summary.take()
    });
    if let Some(mut summary) = summary.flatten() {
        summary.add_leftovers((summary.live_objects)());
        os::write_to_stderr(&summary.to_string());
    }
}
