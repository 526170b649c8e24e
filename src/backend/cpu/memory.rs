//! All three kinds of memory come from `malloc`, so that memory checkers know their bounds.

use std::alloc::{self, Layout};
use std::sync::Arc;

use super::blocks::Listing;
use crate::backend::{BlockObserver, DeviceInfo, Memory};
use crate::error::{Result, error};
use crate::extent::Extent;

const ALIGNMENT: usize = 256;
const HUGE_PAGE: usize = 2 << 20;

pub struct Allocation {
    extent: Extent,
    layout: Layout,
    /// Empty only during `drop`.
    listing: Option<Listing>,
}

impl Allocation {
    pub fn new(size: usize, device: &DeviceInfo) -> Result<Self> {
        let total = device.global_memory;
        let short = || {
            error!(
                OutOfResources,
                "cannot allocate {size} bytes; the host has {total}"
            )
        };
        // Kernels sweep large blocks, where small pages cost a fault and a TLB miss each.
        let huge = size >= 2 * HUGE_PAGE;
        let layout = Layout::from_size_align(size.max(1), if huge { HUGE_PAGE } else { ALIGNMENT });
        // Linux may promise more than it has, and a sanitizer aborts on an absurd size.
        let layout = layout
            .ok()
            .filter(|_| size as u64 <= total)
            .ok_or_else(short)?;
        // SAFETY: the size is not 0.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(short());
        }
        if huge {
            // SAFETY: advice changes no contents.
            unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
        }
        let extent = Extent::new(start.expose_provenance(), size);
        Ok(Self {
            extent,
            layout,
            listing: Some(Listing::new(extent)),
        })
    }
}

impl Memory for Allocation {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn divide(&self, stride: usize) -> Option<Arc<dyn BlockObserver>> {
        Some(self.listing.as_ref()?.divide(stride))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // Before another allocation can get the address.
        self.listing = None;
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.extent.as_ptr(), self.layout) }
    }
}

/// The program's own memory, which kernels reach without pinning.
pub struct Borrowed {
    extent: Extent,
    _listing: Listing,
}

impl Borrowed {
    pub fn new(extent: Extent) -> Self {
        Self {
            extent,
            _listing: Listing::new(extent),
        }
    }
}

impl Memory for Borrowed {
    fn extent(&self) -> Extent {
        self.extent
    }
}
