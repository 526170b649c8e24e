//! In the place of `src/rpc/`: a server for kernels that could make calls, but never do.

use std::sync::Arc;

use crate::backend::owned::Buffer;
use crate::doorbell::Doorbell;
use crate::error::Result;

#[expect(dead_code, reason = "the runtime provides these for calls")]
pub trait Device: Send + Sync {
    fn allocate(&self, size: usize) -> Result<usize>;
    fn free(&self, address: usize) -> Result<()>;
    fn platform(&self) -> usize;
    fn in_flight(&self) -> bool;
}

#[derive(Clone, Copy)]
pub struct Layout;

impl Layout {
    pub fn new(_client: usize, _lanes: u32, _waves: u32, _port_per_wave: bool) -> Result<Self> {
        Ok(Self)
    }

    pub fn buffer_size(self) -> usize {
        64
    }
}

pub struct Connection {
    _device: Box<dyn Device>,
}

impl Connection {
    pub fn new(
        _: Layout,
        _: Buffer,
        device: Box<dyn Device>,
        _: Option<Arc<dyn Doorbell>>,
    ) -> Result<Self> {
        Ok(Self { _device: device })
    }

    pub fn client(&self) -> Vec<u8> {
        vec![0]
    }

    pub fn close(&self) {}

    pub fn expect_calls(&self) {}

    pub fn is_caller(&self) -> bool {
        false
    }
}

pub fn in_call() -> bool {
    false
}

pub fn while_waiting<T>(wait: impl FnOnce() -> T) -> T {
    wait()
}

pub fn drain() {}

pub fn stop() {}
