//! The host's side of RPC: kernels ask for C library calls through a shared buffer of ports.
//!
//! From the bottom up: `wire` is the protocol, `clib` the C library, `calls` what each opcode
//! does, `image` the ports of one loaded image, and `server` the thread that looks after them all.
//! Nothing here knows a vendor or the runtime; they come in as a [`Device`] and a `Doorbell`.

pub mod callbacks;
mod calls;
#[expect(unsafe_code, reason = "it calls the C library and the program")]
mod clib;
pub mod handlers;
mod image;
mod server;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use crate::backend::owned::Buffer;
use crate::backoff::Backoff;
use crate::doorbell::Doorbell;
use crate::error::Result;
pub use calls::while_waiting;
use image::Image;
pub use image::in_call;
pub use server::{drain, stop};
use wire::Channel;
pub use wire::Layout;

/// What the server needs from the device that an image is loaded on.
pub trait Device: Send + Sync {
    /// Device memory for a running kernel.
    fn allocate(&self, size: usize) -> Result<usize>;

    fn free(&self, address: usize) -> Result<()>;

    /// What its platform's [`callbacks`] are registered under.
    fn platform(&self) -> usize;

    /// Whether a kernel of the image may be running, or run without another
    /// [`Connection::expect_calls`].
    fn in_flight(&self) -> bool;
}

/// One image's place at the server. The first one starts the server.
pub struct Connection(Arc<Image>);

impl Connection {
    /// `ports` is pinned memory of [`Layout::buffer_size`] bytes, 64-aligned, at one address for
    /// host and device.
    pub fn new(
        layout: Layout,
        ports: Buffer,
        device: Box<dyn Device>,
        doorbell: Option<Arc<dyn Doorbell>>,
    ) -> Result<Self> {
        server::start()?;
        if let Some(doorbell) = &doorbell {
            doorbell.offer(server::help);
        }
        let channel = Channel::new(layout, ports, device, doorbell);
        Ok(Self(Arc::new(Image::new(channel))))
    }

    /// What the image's client variable must hold before any of its code runs.
    pub fn client(&self) -> Vec<u8> {
        self.0.channel().client()
    }

    /// Has the ports watched until [`Device::in_flight`] is false. One atomic operation if they
    /// already are.
    pub fn expect_calls(&self) {
        if self.0.note_launch() {
            server::watch(&self.0);
        }
    }

    /// Whether this thread is inside a call from one of the image's kernels, which therefore
    /// cannot finish before the thread returns.
    pub fn is_caller(&self) -> bool {
        self.0.is_served_here()
    }

    /// No kernel of the image is in flight, or launched later.
    pub fn close(&self) {
        drain();
        server::forget(&self.0);
        // The server lets go as soon as it wakes, and then the buffer is released in this call.
        // A thread that is blocked in a call keeps it for as long as that takes.
        Backoff::default().within(Duration::from_millis(2), || Arc::strong_count(&self.0) == 1);
    }
}
