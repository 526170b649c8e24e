//! Recognises and parses device images.
//!
//! Images come from users and may be cut short or damaged, so nothing here reads past the bytes
//! it is given, and nothing panics on them.

#![forbid(unsafe_code)]

pub mod amdgpu;
pub mod bitcode;
pub mod bundle;
mod compression;
pub mod cpu;
pub mod elf;
mod error;
mod format;
pub mod nvidia;

pub use error::{Error, Result};
pub use format::Format;

/// An image that defines this variable makes RPC calls.
pub const RPC_CLIENT: &str = "__llvm_rpc_client";
