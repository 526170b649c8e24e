//! One image's buffer, with the device at its other end.

use std::fmt::Display;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::affinity::Affinity;
use super::buffer::Buffer;
use super::{Layout, opcode};
use crate::backend::owned;
use crate::doorbell::Doorbell;
use crate::rpc::{Device, handlers};

pub struct Channel {
    pub(super) buffer: Buffer,
    device: Box<dyn Device>,
    doorbell: Option<Arc<dyn Doorbell>>,
    affinity: Box<[Affinity]>,
    complaints: AtomicU64,
}

impl Channel {
    pub fn new(
        layout: Layout,
        ports: owned::Buffer,
        device: Box<dyn Device>,
        doorbell: Option<Arc<dyn Doorbell>>,
    ) -> Self {
        let buffer = Buffer::new(ports, layout);
        let doorbell =
            doorbell.filter(|bell| layout.client.has_doorbell || bell.client_words().is_none());
        if let Some(words) = doorbell.as_ref().and_then(|bell| bell.client_words()) {
            for (place, word) in buffer.doorbell().iter().zip(words) {
                place.store(word, Relaxed);
            }
        }
        Self {
            buffer,
            device,
            doorbell,
            affinity: (0..layout.ports).map(|_| Affinity::default()).collect(),
            complaints: AtomicU64::new(0),
        }
    }

    /// The client structure: the port count, pointers into the buffer, and cleared locks.
    pub fn client(&self) -> Vec<u8> {
        let layout = self.buffer.layout();
        let parts = [
            layout.answers_at(),
            layout.requests_at(),
            layout.headers_at(),
            layout.slots_at(),
        ];
        let doorbell = layout.client.has_doorbell.then_some(0);
        let pointers = doorbell.into_iter().chain(parts);
        let mut bytes: Vec<u8> = std::iter::once(layout.ports)
            .chain(pointers.map(|offset| self.buffer.address() + offset))
            .flat_map(|word| (word as u64).to_le_bytes())
            .collect();
        bytes.resize(layout.client.size, 0);
        bytes
    }

    pub fn ports(&self) -> usize {
        self.buffer.layout().ports
    }

    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    pub fn affinity(&self, port: usize) -> &Affinity {
        &self.affinity[port]
    }

    /// The doorbell, if this image's kernels ring it.
    pub fn doorbell(&self) -> Option<&Arc<dyn Doorbell>> {
        self.doorbell.as_ref()
    }

    /// Whether the port is the server's, and what the client wrote visible.
    pub fn is_ours(&self, port: usize) -> bool {
        self.buffer.requests()[port].load(Acquire) != self.answer_flag(port)
    }

    /// Changes each time that the server hands the port back.
    pub fn answer_flag(&self, port: usize) -> u32 {
        self.buffer.answers()[port].load(Acquire)
    }

    /// Copies the client's flag rather than inverting ours, which also settles a flag that is
    /// neither 0 nor 1.
    pub(super) fn hand_back(&self, port: usize) {
        let request = self.buffer.requests()[port].load(Relaxed);
        self.buffer.answers()[port].store(request, Release);
    }

    /// Whether the port holds a packet whose sender may have gone.
    pub fn may_be_left_behind(&self, port: usize) -> bool {
        self.is_ours(port) && {
            // A call past its first turn has its opcode inverted.
            let code = self.buffer.header(port).opcode.load(Relaxed);
            let is_one_way = |code| opcode::may_end_with_send(code) || handlers::is_one_way(code);
            is_one_way(code) || is_one_way(!code)
        }
    }

    /// Visits the ports that are the server's. Quiet ones are passed over in blocks, then by the
    /// cache line.
    pub fn for_each_of_ours<B>(
        &self,
        mut visit: impl FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.stirring(0..self.ports(), 512)
            .flat_map(|block| self.stirring(block, 16))
            .flatten()
            .try_for_each(|port| match self.is_ours(port) {
                true => visit(port),
                false => ControlFlow::Continue(()),
            })
    }

    fn stirring(&self, ports: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
        let end = ports.end;
        ports
            .step_by(size)
            .map(move |start| start..end.min(start + size))
            .filter(|part| self.buffer.flags_differ(part.clone()))
    }

    /// Logs what a kernel did wrong. A million work-items can make one mistake, so not for ever.
    #[cold]
    pub fn complain(&self, opcode: u32, cause: impl Display) {
        const MOST: u64 = 100;
        match self.complaints.fetch_add(1, Relaxed) {
            ..MOST => log::error!("RPC call {opcode:#010x} from a kernel failed: {cause}"),
            MOST => log::error!("further failed RPC calls from this image are not logged"),
            _ => {}
        }
    }
}
