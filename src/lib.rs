//! A drop-in replacement for LLVM 22.1's `libLLVMOffload`. `docs/architecture.md` is the map.

#![deny(unsafe_code)]
#![allow(non_snake_case, reason = "the crate is named after the library file")]

#[expect(unsafe_code, reason = "it takes the program's pointers and callbacks")]
mod api;
#[expect(unsafe_code, reason = "it calls the drivers")]
mod backend;
mod backoff;
mod doorbell;
#[expect(unsafe_code, reason = "it is the C boundary")]
mod entry;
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
mod types;
#[expect(unsafe_code, reason = "it lends borrowed work to other threads")]
mod workers;
