//! A queue's ring of kernel arguments.

use offload_images::amdgpu::Kernel;

use super::platform::Platform;
use super::pool::Allocation;
use crate::error::Result;
use crate::extent::Extent;

/// Space is reclaimed a segment at a time, and any kernel's arguments fit in one.
const SEGMENT_SIZE: usize = Kernel::MAX_KERNARG_SIZE as usize;
const SEGMENTS: usize = 4;
/// Blocks share no cache line, so writing one does not disturb a kernel that reads another.
const MIN_ALIGN: usize = 64;

pub struct KernargRing {
    memory: Allocation,
    segment: usize,
    /// The bytes handed out from the current segment.
    used: usize,
}

impl KernargRing {
    pub fn new() -> Result<Self> {
        let pool = &Platform::get().kernarg_pool;
        Ok(Self {
            memory: pool.allocate(SEGMENTS * SEGMENT_SIZE)?,
            segment: 0,
            used: 0,
        })
    }

    /// A block that no kernel is reading, or `None` while the ring is full. `is_read` tells whether
    /// an unfinished kernel has its arguments in a segment.
    pub fn take(
        &mut self,
        size: usize,
        align: usize,
        is_read: impl Fn(Extent) -> bool,
    ) -> Option<Extent> {
        let mut start = self.used.next_multiple_of(align.max(MIN_ALIGN));
        if start + size > SEGMENT_SIZE {
            // In a shared queue one kernel may outlast thousands, so its segment is passed over.
            let mut next = (1..=SEGMENTS).map(|step| (self.segment + step) % SEGMENTS);
            let whole = self.memory.extent();
            self.segment =
                next.find(|it| !is_read(whole.slice(it * SEGMENT_SIZE, SEGMENT_SIZE)))?;
            start = 0;
        }
        self.used = start + size;
        let offset = self.segment * SEGMENT_SIZE + start;
        Some(self.memory.extent().slice(offset, size))
    }
}
