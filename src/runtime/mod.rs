//! Everything that is the same on every device. `api` calls what this file exports.

#![forbid(unsafe_code)]

mod bitcode;
mod config;
mod device;
mod event;
mod gate;
mod handle;
mod housekeeper;
mod image;
mod launch;
mod ledger;
mod lifecycle;
mod live_objects;
mod memory;
mod open;
mod platform;
mod program;
mod queue;
mod rpc_link;
mod symbol;
mod transfer;
mod workers;

pub use device::Device;
pub use event::Event;
pub use handle::Handle;
pub use launch::{best_group_size, launch};
pub use lifecycle::{check_running, is_running, start, stop};
pub use memory::{allocate, block_info, empty_cache, free, register, unregister};
pub use platform::{Platform, listed_devices};
pub use program::Program;
pub use queue::Queue;
pub use symbol::Symbol;
pub use transfer::{copy, fill};
