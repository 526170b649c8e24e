//! Ranges of addresses.

use std::ops::Range;
use std::ptr;

/// A range of host or device addresses. It gives no access to the memory there: that takes a
/// [`HostBytes`](crate::host_bytes::HostBytes) or a [`Buffer`](crate::backend::owned::Buffer).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    address: usize,
    len: usize,
}

impl Extent {
    pub fn new(address: usize, len: usize) -> Self {
        assert!(address.checked_add(len).is_some());
        Self { address, len }
    }

    pub fn address(self) -> usize {
        self.address
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn end(self) -> usize {
        self.address + self.len
    }

    pub fn range(self) -> Range<usize> {
        self.address..self.end()
    }

    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address)
    }

    pub fn contains(self, other: Self) -> bool {
        self.address <= other.address && other.end() <= self.end()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.address < other.end() && other.address < self.end()
    }

    /// The `len` bytes at `offset`, which must lie inside.
    pub fn slice(self, offset: usize, len: usize) -> Self {
        assert!(offset <= self.len && len <= self.len - offset);
        Self {
            address: self.address + offset,
            len,
        }
    }

    /// Consecutive pieces of `size` bytes; the last may be shorter.
    pub fn chunks(self, size: usize) -> impl ExactSizeIterator<Item = Self> {
        (0..self.len)
            .step_by(size)
            .map(move |at| self.slice(at, size.min(self.len - at)))
    }
}
