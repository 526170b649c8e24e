//! The runtime, and the C boundary of `libLLVMOffload`. `docs/architecture.md` is the map.
//!
//! It exports no symbol. What is public here is for `crates/abi` and `crates/offload` alone, and
//! may change with any release.

#![deny(unsafe_code)]

#[expect(unsafe_code, reason = "it takes the program's pointers and callbacks")]
mod api;
#[expect(unsafe_code, reason = "it calls the drivers")]
mod backend;
mod backoff;
mod doorbell;
#[expect(unsafe_code, reason = "it is the C boundary")]
pub mod entry;
mod error;
mod exit;
mod extent;
#[expect(unsafe_code, reason = "it makes system calls")]
mod futex;
#[expect(unsafe_code, reason = "it reads and writes memory that is not Rust's")]
mod host_bytes;
#[expect(unsafe_code, reason = "it implements a lock")]
mod lock;
mod logging;
#[expect(unsafe_code, reason = "it calls the C library")]
mod os;
mod panics;
mod profiler;
#[expect(unsafe_code, reason = "it implements a lock")]
mod raw_lock;
mod rpc;
mod runtime;
mod settings;
mod shape;
mod start;
pub mod types;
#[expect(unsafe_code, reason = "it lends borrowed work to other threads")]
mod workers;

pub use api::memory::operand_on;
pub use backend::owned::{Separate, Values};
pub use error::Error;
pub use extent::Extent;
pub use host_bytes::HostBytes;
pub use panics::panic_message;
pub use runtime::{
    Device, Event, Handle, LaunchShape, Operand, Program, Queue, RUNTIME, Runtime, Symbol,
};
pub use shape::Shape;
pub use start::Start;
