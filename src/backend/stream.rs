//! Streams and fences, and the work that the runtime gives them.

use std::any::Any;
use std::sync::Arc;

use super::Kernel;
use crate::error::{Result, bail};
use crate::extent::Extent;
use crate::profiler::Stamp;
use crate::shape::{Shape, Span};
use crate::types::{AllocType, Dimensions};

/// The shape of a launch. No size is 0, and all are within the device's and the kernel's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub groups: Dimensions,
    pub group_size: Dimensions,
    /// Bytes of dynamic local memory for each group.
    pub dynamic_local: u32,
    /// All groups must be resident together. They are at most
    /// [`resident_groups`](Kernel::resident_groups).
    pub is_cooperative: bool,
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// A kernel of the stream's own device. It outlives the launch's work.
    pub kernel: &'a dyn Kernel,
    pub grid: Grid,
    /// Exactly [`argument_size`](super::KernelInfo::argument_size) bytes, at any alignment.
    pub arguments: &'a [u8],
}

/// Where a stream finds memory: always somewhere that its platform can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// On the platform's device with this index, which need not be the stream's.
    Device(usize),
    Managed,
    /// Allocated as [`AllocType::Host`], or by the application from the same driver.
    Host,
    /// Not pinned. A stream gets only what [`allocate_pageable`](super::Context::allocate_pageable)
    /// has returned.
    Pageable,
    /// Inside the extent that one [`pin`](super::Context::pin) of the stream's device returned. On
    /// a device that shares the host's memory, any host memory.
    Pinned,
}

impl Home {
    pub fn kind(self) -> AllocType {
        match self {
            Self::Device(_) => AllocType::Device,
            Self::Managed => AllocType::Managed,
            Self::Host | Self::Pageable | Self::Pinned => AllocType::Host,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub extent: Extent,
    pub home: Home,
}

impl Place {
    pub fn slice(self, offset: usize, len: usize) -> Self {
        Self {
            extent: self.extent.slice(offset, len),
            ..self
        }
    }
}

impl Span for Place {
    type Part = Self;

    fn part(self, offset: usize, len: usize) -> Self {
        self.slice(offset, len)
    }
}

/// A fill pattern of a width that devices write by themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    U8(u8),
    U16(u16),
    U32(u32),
}

impl Word {
    pub fn width(self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::U16(_) => 2,
            Self::U32(_) => 4,
        }
    }

    pub fn value(self) -> u32 {
        match self {
            Self::U8(value) => value.into(),
            Self::U16(value) => value.into(),
            Self::U32(value) => value,
        }
    }
}

/// The most work that a stream is given at once.
pub const LONGEST_BATCH: usize = 64;

/// What can be part of a batch.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    Launch(Launch<'a>),
    Copy { to: Place, from: Place },
    Fill(Place, Word),
}

/// Whether the host expects to sleep on a fence, where a device has a cheaper kind for polling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Polling,
    Sleeping,
}

/// Work that a device runs in order, and finishes with no further call. A method that adds work
/// returns without waiting for it, but may block while the device's own queue is full.
pub trait Stream: Any + Send {
    /// # Safety
    /// Here and in the other methods that add work: the kernels and the memory that the work names
    /// stay alive until it is done. [`owned::Stream`](super::owned::Stream) sees to that.
    unsafe fn launch(&mut self, launch: Launch<'_>) -> Result<()>;

    /// The extents have one length, which is not 0, and do not overlap. Unless the device shares
    /// the host's memory, at least one is on a device or managed.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()>;

    /// Like [`copy`](Self::copy), for several rows. The sides may interleave, and at least one is
    /// on a device or managed. Never called on a device that shares the host's memory.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn copy_strided(&mut self, to: Place, from: Place, shape: &Shape) -> Result<()> {
        // SAFETY: each row is a part of the caller's copy.
        (shape.single_rows()).try_for_each(|row| unsafe { self.copy(row.to(to), row.from(from)) })
    }

    /// Called only where [`fills`](super::Behaviour::fills) is set, on memory whose address and
    /// length are multiples of the word's width.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn fill(&mut self, _to: Place, _word: Word) -> Result<()> {
        bail!(Unsupported, "the device has no fill of its own")
    }

    /// Moves managed memory to this stream's device, or to the host. Called only where
    /// [`prefetches`](super::Behaviour::prefetches) is set.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn prefetch(&mut self, _range: Extent, _to_host: bool) -> Result<()> {
        bail!(Unsupported, "the device does not move memory")
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    #[inline]
    unsafe fn submit(&mut self, work: Work<'_>) -> Result<()> {
        // SAFETY: it is the caller's work.
        unsafe {
            match work {
                Work::Launch(launch) => self.launch(launch),
                Work::Copy { to, from } => self.copy(to, from),
                Work::Fill(to, word) => self.fill(to, word),
            }
        }
    }

    /// Adds up to [`LONGEST_BATCH`] pieces of work, in as few driver calls as the device allows.
    /// One that fails does not keep the others from running.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn submit_batch(&mut self, batch: &[Work<'_>]) -> Result<()> {
        // SAFETY: it is the caller's work.
        let each = batch.iter().map(|work| unsafe { self.submit(*work) });
        each.fold(Ok(()), Result::and)
    }

    /// Arms `fence`, one of this context's, to be reached when all work so far is done. It is new,
    /// or it was reached and the runtime holds its only reference.
    fn signal(&mut self, fence: &Arc<dyn Fence>, expect: Expect) -> Result<()>;

    /// Holds later work back until `fence` is reached. The fence is armed, on any device of this
    /// platform. It may be armed again once it is reached, unless this stream keeps a reference.
    fn wait_for(&mut self, fence: &Arc<dyn Fence>) -> Result<()>;

    /// Has the device note the time at which all work so far is done.
    fn stamp(&mut self) -> Result<Box<dyn Stamp>>;

    /// Whether all work so far is done, and so all of its fences are reached. Called in a spin
    /// loop; never blocks. Errors are as for [`Fence`].
    fn is_idle(&mut self) -> Result<bool>;

    /// The driver's handle. Called only where
    /// [`lends_streams`](super::Behaviour::lends_streams) is set.
    fn native(&self) -> Result<usize> {
        bail!(Unsupported, "the driver has no streams")
    }
}

/// A point in a stream. An error from either method means that work before the point failed, and
/// that none of that work will run any more.
pub trait Fence: Any + Send + Sync {
    /// Called in a spin loop, by several threads at once; never blocks.
    fn is_reached(&self) -> Result<bool>;

    /// Whether it is known to have been reached with no failure ahead of it that was still to be
    /// reported. A GPU's fault tells no such thing.
    fn is_clean(&self) -> bool {
        false
    }

    /// Sleeps until the point is reached, and waits for no later work. The runtime has already
    /// spun. Several threads may sleep at once.
    fn sleep(&self) -> Result<()>;
}
