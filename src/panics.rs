//! Turning a bug of ours into an error, so that it does not end the program.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Error, Result, error};

#[inline(always)]
pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(explain(payload)))
}

/// Sends panic messages to the log. The hook belongs to this library's copy of `std`, so a Rust
/// program that loads us keeps its own.
pub fn log_them() {
    panic::set_hook(Box::new(|panic| log::error!("internal error: {panic}")));
}

#[cold]
fn explain(payload: Box<dyn Any + Send>) -> Error {
    let message = panic_message(&*payload);
    error!(Unknown, "internal error in liboffload: {message}")
}

pub fn panic_message(payload: &dyn Any) -> &str {
    (payload.downcast_ref::<&str>().copied())
        .or(payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no message")
}
