//! Borrowed host memory that belongs to the application or to a driver, and not to Rust.

use std::marker::PhantomData;
use std::{ptr, slice};

use crate::extent::Extent;

/// Memory that the host can read and write during `'a`. Two of them may overlap.
#[derive(Clone, Copy)]
pub struct HostBytes<'a>(Extent, PhantomData<&'a ()>);

impl HostBytes<'_> {
    /// # Safety
    /// During `'a` the range stays mapped on the host and no Rust reference covers it. It is
    /// writable unless the result is only ever the source of a copy.
    pub unsafe fn new(extent: Extent) -> Self {
        Self(extent, PhantomData)
    }

    pub fn extent(self) -> Extent {
        self.0
    }

    /// The `len` bytes at `offset`, which must lie inside.
    pub fn slice(self, offset: usize, len: usize) -> Self {
        Self(self.0.slice(offset, len), PhantomData)
    }

    /// Copies a source of the same length, which may overlap this range.
    pub fn copy_from(self, source: HostBytes<'_>) {
        assert_eq!(self.0.len(), source.0.len());
        // SAFETY: both ranges are borrowed, and the lengths agree.
        unsafe { ptr::copy(source.0.as_ptr::<u8>(), self.0.as_ptr(), self.0.len()) }
    }

    pub fn append_to(self, bytes: &mut Vec<u8>) {
        // SAFETY: the range is borrowed, and the slice ends with this call.
        bytes.extend_from_slice(unsafe { slice::from_raw_parts(self.0.as_ptr(), self.0.len()) });
    }

    /// Repeats `pattern` from the first byte on; the last repeat may be cut short.
    pub fn fill(self, pattern: &[u8]) {
        /// Doubling stops here, so that the source of each copy stays in the cache.
        const LARGEST_STEP: usize = 32 << 10;
        let (start, whole) = (self.0.as_ptr::<u8>(), self.0.len());
        if let [byte] = *pattern {
            // SAFETY: the range is borrowed.
            return unsafe { ptr::write_bytes(start, byte, whole) };
        }
        let mut done = pattern.len().min(whole);
        // SAFETY: `done` bytes fit both, and no slice covers the range.
        unsafe { ptr::copy_nonoverlapping(pattern.as_ptr(), start, done) };
        let mut step = done;
        while done < whole {
            let len = step.min(whole - done);
            self.slice(done, len).copy_from(self.slice(0, len));
            done += len;
            if step < LARGEST_STEP {
                step = done;
            }
        }
    }
}
