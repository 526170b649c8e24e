//! The library's own `src/runtime/`, compiled against a `std` whose threads, locks, atomics and
//! clock a seeded scheduler controls. Only the drivers and the RPC server are mocks.
//!
//! `backend/` links to the library's files, and has a mock in the place of each vendor's folder.

extern crate std as crossbeam_utils;
// The prelude still has the real macro.
#[macro_use(thread_local)]
extern crate std as parking_lot;

/// Each is a module of the library, whose own build finds what nothing uses.
macro_rules! from_the_library {
    ($($module:item)*) => {$(
        #[allow(dead_code, unused_imports, reason = "the C API is not compiled here")]
        $module
    )*};
}

from_the_library! {
    mod backend;
    #[path = "../../../src/backoff.rs"] mod backoff;
    #[path = "../../../src/doorbell.rs"] mod doorbell;
    #[path = "../../../src/error.rs"] mod error;
    #[path = "../../../src/exit.rs"] mod exit;
    #[path = "../../../src/extent.rs"] mod extent;
    #[path = "../../../src/host_bytes.rs"] mod host_bytes;
    #[path = "../../../src/lock.rs"] mod lock;
    #[path = "../../../src/os/mod.rs"] mod os;
    #[path = "../../../src/panics.rs"] mod panics;
    #[path = "../../../src/runtime/mod.rs"] mod runtime;
    #[path = "../../../src/settings.rs"] mod settings;
    #[path = "../../../src/shape/mod.rs"] mod shape;
    #[path = "../../../src/start.rs"] mod start;
    #[path = "../../../src/profiler/mod.rs"] mod profiler;
    #[path = "../../../src/types.rs"] mod types;
    #[path = "../../../src/workers.rs"] mod workers;
}

mod explore;
mod mock;
mod scenarios;

use mock::rpc;

/// A thread that waits for one of these is blocked in the scheduler's sight.
mod raw_lock {
    pub use parking_lot::RawLock;
}

/// Its callers look again after any wait, so a sleep will do.
mod futex {
    use std::sync::atomic::AtomicU32;

    pub fn wait(_: &AtomicU32, _expected: u32, timeout: std::time::Duration) {
        std::thread::sleep(timeout);
    }

    pub fn wake_all(_: &AtomicU32) {}
}

fn main() {
    explore::all(scenarios::all())
}
