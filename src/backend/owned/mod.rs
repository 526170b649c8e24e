//! The safe face of the backends, and the only way in which the runtime reaches memory or runs work.
//!
//! A [`Buffer`] or a [`Kernel`] keeps alive what it names. A [`Stream`] keeps the owners of all that
//! its work uses until the device has reported that work done. So a mistake in the runtime can
//! reorder work or delay a release, but it cannot make a device or the host use freed memory.

mod arguments;
mod buffer;
mod module;
mod stream;
mod timestamp;

use std::sync::Arc;

use super::{Behaviour, Device, Native};
use crate::error::Result;
pub use arguments::{Arguments, Separate, Values};
pub use buffer::Buffer;
pub use module::{Image, Kernel, Module, WeakModule};
pub use stream::{Command, Fence, FenceRef, Stream};
pub use timestamp::Timestamp;

/// Keeps a driver's object alive.
type Owner = Arc<dyn Send + Sync>;

/// An open device.
#[derive(Clone)]
pub struct Context {
    raw: Arc<dyn super::Context>,
    /// Among the platform's devices.
    index: usize,
    behaviour: Behaviour,
}

impl Context {
    pub fn open(device: &'static dyn Device, index: usize) -> Result<Self> {
        Ok(Self {
            raw: device.open()?,
            index,
            behaviour: device.info().behaviour,
        })
    }

    pub fn check_alive(&self) -> Result<()> {
        self.raw.check_alive()
    }

    pub fn free_memory(&self) -> Result<u64> {
        self.raw.free_memory()
    }

    pub fn leave_current(&self) -> Result<()> {
        self.raw.leave_current()
    }

    pub fn native(&self) -> Option<Native> {
        self.raw.native()
    }
}
