//! The harness of the test suite. `README.md` shows how to run it and how to add a test.

pub mod c_program;
pub mod driver;
pub mod ol;
pub mod paths;
pub mod process;
mod registry;
mod rig;
mod runner;

pub use registry::{Suite, Test};
pub use rig::Rig;
pub use runner::{release, rig, run, skip};

/// The header's types and constants, and a table of its functions.
#[allow(nonstandard_style, unpredictable_function_pointer_comparisons)]
#[allow(clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]
#[allow(clippy::too_many_arguments)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/api.rs"));
    include!(concat!(env!("OUT_DIR"), "/ext.rs"));
    pub use ol_errc_t::*;

    /// What the header for LLVM 23 adds or changes, but for the calls that have `olx` twins.
    pub mod v23 {
        use super::*;

        include!(concat!(env!("OUT_DIR"), "/api23.rs"));
    }
}

/// What nearly every file of tests needs.
pub mod prelude {
    pub use std::ffi::c_void;
    pub use std::ptr::{null, null_mut};

    pub use crate::c_program::CProgram;
    pub use crate::driver::Driver;
    pub use crate::ol::*;
    pub use crate::process::Ended;
    pub use crate::sys::*;
    pub use crate::{
        Rig, Suite, args, call, call23, cuda, driver, ok, paths, process, refused, release, rig,
        skip,
    };
}
