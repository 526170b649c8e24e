//! Runs each test in a worker process, so that a crash or a hang fails that test alone.

mod plan;
mod pool;
mod serve;

use std::process::ExitCode;

pub(crate) use serve::{current_device, current_setup};
pub use serve::{release, rig, skip};

use crate::Suite;

/// Set in a worker, to the name of its setup or to nothing.
const WORKER: &str = "SUITE_WORKER";

// The protocol is a line each way. A request is a device's index and a test's name, or
// `COUNT_DEVICES`. The reply is a count, `PASSED`, or `SKIPPED` and a reason. A worker whose test
// fails just ends.
const COUNT_DEVICES: &str = "devices";
const PASSED: &str = "passed";
const SKIPPED: &str = "skipped: ";

/// The whole of a test binary's `main`.
pub fn run(suite: Suite) -> ExitCode {
    match std::env::var(WORKER) {
        Ok(rig) => serve::serve(&suite, &rig),
        Err(_) => plan::run(Box::leak(Box::new(suite))),
    }
}
