//! The shared buffer, seen as atomics so that no client can cause a data race here.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::layout::{LINE, Layout};
use crate::backend::owned;

#[repr(C)]
pub struct Header {
    pub mask: AtomicU64,
    pub opcode: AtomicU32,
}

pub type Slot = [AtomicU64; 8];

pub struct Buffer {
    memory: owned::Buffer,
    layout: Layout,
}

impl Buffer {
    /// Clears all but the slots, which are written before they are read.
    pub fn new(memory: owned::Buffer, layout: Layout) -> Self {
        let extent = memory.extent();
        assert!(extent.len() >= layout.buffer_size() && extent.address().is_multiple_of(LINE));
        memory.on_host().slice(0, layout.slots_at()).fill(&[0]);
        Self { memory, layout }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn address(&self) -> usize {
        self.memory.extent().address()
    }

    pub fn doorbell(&self) -> &[AtomicU64] {
        self.array(0, 3)
    }

    pub fn answers(&self) -> &[AtomicU32] {
        self.array(self.layout.answers_at(), self.layout.ports)
    }

    pub fn requests(&self) -> &[AtomicU32] {
        self.array(self.layout.requests_at(), self.layout.ports)
    }

    pub fn header(&self, port: usize) -> &Header {
        &self.array(self.layout.headers_at(), self.layout.ports)[port]
    }

    pub fn slots(&self, port: usize) -> &[Slot] {
        let Layout { ports, lanes, .. } = self.layout;
        &self.array(self.layout.slots_at(), ports * lanes)[port * lanes..][..lanes]
    }

    /// Whether any of these ports' two flags differ. Only a hint, since it orders nothing, but
    /// the C library compares with the widest vectors that the processor has.
    pub fn flags_differ(&self, ports: Range<usize>) -> bool {
        let (ours, theirs) = (&self.answers()[ports.clone()], &self.requests()[ports]);
        // SAFETY: both slices are readable, and of one length.
        unsafe {
            libc::memcmp(
                ours.as_ptr().cast(),
                theirs.as_ptr().cast(),
                size_of_val(ours),
            ) != 0
        }
    }

    /// `T` is made of atomic integers, and `offset` is one of the layout's.
    fn array<T>(&self, offset: usize, count: usize) -> &[T] {
        let part = self.memory.extent().slice(offset, count * size_of::<T>());
        // SAFETY: the part lies in host memory that `self` keeps, and starts on a cache line.
        // Atomics may hold any bits, and change under a shared reference.
        unsafe { slice::from_raw_parts(part.as_ptr(), count) }
    }
}
