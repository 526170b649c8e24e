//! A drop-in replacement for LLVM 22.1's `libLLVMOffload`. `docs/architecture.md` is the map.

#![deny(unsafe_code)]
#![allow(non_snake_case, reason = "the crate is named after the library file")]

#[expect(unsafe_code, reason = "it takes the program's pointers and callbacks")]
mod api;
#[expect(unsafe_code, reason = "it calls the drivers")]
mod backend;
mod doorbell;
#[expect(unsafe_code, reason = "it is the C boundary")]
mod entry;
mod error;
mod exit;
#[expect(unsafe_code, reason = "it reads and writes memory that is not Rust's")]
mod extent;
mod logging;
#[expect(unsafe_code, reason = "it calls the C library")]
mod os;
mod panics;
mod profiler;
mod rpc;
mod runtime;
mod settings;
mod shape;
mod spin;
mod types;
