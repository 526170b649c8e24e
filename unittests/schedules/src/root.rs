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
    #[path = "../../../src/doorbell.rs"] mod doorbell;
    #[path = "../../../src/error.rs"] mod error;
    #[path = "../../../src/exit.rs"] mod exit;
    #[path = "../../../src/extent.rs"] mod extent;
    #[path = "../../../src/os.rs"] mod os;
    #[path = "../../../src/panics.rs"] mod panics;
    #[path = "../../../src/runtime/mod.rs"] mod runtime;
    #[path = "../../../src/settings.rs"] mod settings;
    #[path = "../../../src/shape/mod.rs"] mod shape;
    #[path = "../../../src/spin.rs"] mod spin;
    #[path = "../../../src/profiler/mod.rs"] mod profiler;
    #[path = "../../../src/types.rs"] mod types;
}

mod explore;
mod mock;
mod scenarios;

use mock::rpc;

fn main() {
    explore::all(scenarios::all())
}
