//! The C boundary. Each function that `crates/abi` exports packs its arguments into a [`Call`] and hands that to
//! [`enter`]; both are generated from `api-spec/`.

mod arguments;
mod location;
mod results;
mod timing;
mod trace;

#[allow(
    non_snake_case,
    reason = "the fields have the names of the C parameters"
)]
#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each pointer is used as the spec says it may be"
)]
pub mod calls {
    use super::Call;
    use super::arguments::{extent, items, refuse_if, slice};
    use super::trace::{self, Show};
    use crate::api::{self, Query};
    use crate::error::Result;
    use crate::types::*;

    include!(concat!(env!("OUT_DIR"), "/generated/calls.rs"));
}

use std::ptr;

use crate::error::{Error, Result};
use crate::runtime::RUNTIME;
use crate::types::{self, CEnum, CodeLocation};
use crate::{api, panics};
pub(crate) use arguments::extent;
use location::Location;

/// The arguments of one function.
pub trait Call: Copy {
    const NAME: &str;
    /// It works while the library is not started.
    const STARTS_LIBRARY: bool = false;
    /// A C++ exception may pass through it, which catching panics would turn into an abort.
    const MAY_THROW: bool = false;

    /// Validates the arguments and does the work.
    ///
    /// # Safety
    /// Each pointer is NULL, or is what the header says.
    unsafe fn run(self) -> Result<()>;

    /// The name of each argument, and its text for the trace.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn arguments(self) -> Vec<(&'static str, String)>;
}

/// `release` is the one that the calling library is built for. Each export has its own closure for
/// `call`, and so its own copy of this, in which the arguments stay in registers.
///
/// # Safety
/// As for [`Call::run`], with `location` counted among the pointers.
#[inline(always)]
pub unsafe fn enter<C: Call>(
    release: u32,
    call: impl FnOnce() -> C,
    location: *const CodeLocation,
) -> types::Result {
    if C::STARTS_LIBRARY {
        types::set_release(release);
    }
    // SAFETY: each of these asks what this function asks.
    unsafe {
        // The call that starts the library is the one that may turn tracing on.
        if C::STARTS_LIBRARY || api::library::calls_are_watched() {
            return traced(call(), location);
        }
        match guarded(call) {
            Ok(()) => ptr::null(),
            Err(error) => failed(C::NAME, error, location),
        }
    }
}

#[inline(always)]
unsafe fn guarded<C: Call>(call: impl FnOnce() -> C) -> Result<()> {
    let run = || {
        if !C::STARTS_LIBRARY {
            RUNTIME.check_running()?;
        }
        // SAFETY: the caller of `enter` vouched for the arguments.
        unsafe { call().run() }
    };
    if C::MAY_THROW {
        run()
    } else {
        panics::catch(run)
    }
}

#[cold]
#[inline(never)]
unsafe fn traced<C: Call>(call: C, location: *const CodeLocation) -> types::Result {
    let line = trace::Line::begin(C::NAME);
    // SAFETY: the caller of `enter` vouched for the arguments and the location.
    unsafe {
        let outcome = timing::timed(C::NAME, || Location::read(location), || guarded(|| call));
        line.end(&|| call.arguments(), &outcome);
        outcome.map_or_else(|error| failed(C::NAME, error, location), |()| ptr::null())
    }
}

#[cold]
#[inline(never)]
unsafe fn failed(call: &str, error: Error, location: *const CodeLocation) -> types::Result {
    log::debug!(
        "{call}{} failed with {}: {error}",
        // SAFETY: the caller of `enter` vouched for the location.
        unsafe { Location::read(location) }.map_or(String::new(), |at| format!(" in {at}")),
        error.code().c_name()
    );
    results::intern(call, &error)
}
