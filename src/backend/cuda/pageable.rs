//! Staging memory that is not pinned. The driver then stages it again, in buffers of its own.

use std::{io, ptr};

use super::pin;
use crate::backend::Memory;
use crate::error::{Result, bail};
use crate::extent::Extent;

pub struct Pageable(Extent);

impl Pageable {
    pub fn new(size: usize) -> Result<Self> {
        // A pin that is not undone yet would lead the driver to the pages that were there before.
        // Such ranges are kept until the end, so that the system has to find another.
        let mut refused = Vec::new();
        loop {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: a new anonymous mapping disturbs nothing.
            let start = unsafe { libc::mmap(ptr::null_mut(), size, access, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                let cause = io::Error::last_os_error();
                bail!(
                    OutOfResources,
                    "cannot allocate {size} bytes to stage a copy: {cause}"
                );
            }
            let memory = Self(Extent::new(start.expose_provenance(), size));
            if !pin::touches(memory.0) {
                return Ok(memory);
            }
            refused.push(memory);
        }
    }
}

impl Memory for Pageable {
    fn extent(&self) -> Extent {
        self.0
    }
}

impl Drop for Pageable {
    fn drop(&mut self) {
        // SAFETY: `new` mapped it, and no work uses it any more.
        unsafe { libc::munmap(self.0.as_ptr(), self.0.len()) };
    }
}
