//! Memory that devices use.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;
use offload_core::{Extent, Operand};

use crate::start::{release, runtime};
use crate::{Device, Error, ErrorKind, Result};

/// Where a buffer lives: on the device, in pinned host memory, or wherever the driver moves it.
pub use offload_core::types::AllocType as MemoryKind;

/// An array that kernels can use. It owns its memory, and the host reaches it through a
/// [`Queue`](crate::Queue).
///
/// ```
/// let queue = offload::Device::cpu()?.queue()?;
/// let buffer = queue.zeros::<u32>(5)?;
/// queue.fill(buffer.slice(1..3), 7)?;
/// queue.write(buffer.slice(4..), &[9])?;
/// assert_eq!(queue.download(&buffer)?, [0, 7, 7, 0, 9]);
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Buffer<T: 'static> {
    pub(crate) whole: Slice<'static, T>,
}

/// A part of a [`Buffer`], or a program's variable. A kernel gets it as a pointer to its first item.
pub struct Slice<'a, T> {
    /// 0 for all of an empty buffer.
    pub(crate) address: usize,
    len: usize,
    device: Device,
    owner: PhantomData<&'a T>,
}

impl<T: Pod> Buffer<T> {
    /// Allocates `len` items, aligned for `T` and to at least 256 bytes.
    /// [`Queue::zeros`](crate::Queue::zeros) and [`Queue::upload`](crate::Queue::upload) are safe.
    ///
    /// # Safety
    /// The items are not initialised, so none may be read before it is written.
    pub unsafe fn uninit(device: Device, kind: MemoryKind, len: usize) -> Result<Self> {
        let Some(size) = len.checked_mul(size_of::<T>()) else {
            let cause = format_args!("{len} items of {} bytes fit no memory", size_of::<T>());
            return Err(Error::new(ErrorKind::OutOfResources, cause));
        };
        let address = match size {
            0 => 0,
            _ => (runtime()?.memory).allocate_aligned(device.0, kind, size, align_of::<T>())?,
        };
        let whole = Slice::new(device, address, len);
        Ok(Self { whole })
    }

    /// How many items it has.
    pub fn len(&self) -> usize {
        self.whole.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty()
    }

    /// The device that it was made for.
    pub fn device(&self) -> Device {
        self.whole.device
    }

    /// As [`Slice::slice`].
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.whole.slice(range)
    }

    /// As [`Slice::as_ptr`].
    pub fn as_ptr(&self) -> *mut T {
        self.whole.as_ptr()
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.whole.address != 0 {
            release(|runtime| runtime.memory.free(self.whole.address));
        }
    }
}

impl<T: Pod> Slice<'_, T> {
    /// The runtime knows the memory, which the result's lifetime keeps allocated.
    pub(crate) fn new(device: Device, address: usize, len: usize) -> Self {
        Self {
            address,
            len,
            device,
            owner: PhantomData,
        }
    }

    /// How many items it has.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The items in `range`.
    ///
    /// # Panics
    /// If the range does not lie inside, as a slice's index does.
    #[track_caller]
    #[must_use]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let after = |index: &usize| index.saturating_add(1);
        let start = match range.start_bound() {
            Bound::Included(index) => *index,
            Bound::Excluded(index) => after(index),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(index) => after(index),
            Bound::Excluded(index) => *index,
            Bound::Unbounded => self.len,
        };
        let len = self.len;
        assert!(
            start <= end && end <= len,
            "{start}..{end} is out of range for {len} items"
        );
        Self::new(
            self.device,
            self.address + start * size_of::<T>(),
            end - start,
        )
    }

    /// The address that kernels see. The host can use it too for [`MemoryKind::Host`] and
    /// [`MemoryKind::Managed`], while no work does.
    pub fn as_ptr(self) -> *mut T {
        self.extent().as_ptr()
    }

    pub(crate) fn extent(self) -> Extent {
        Extent::new(self.address, self.len * size_of::<T>())
    }

    pub(crate) fn operand(self) -> Operand<'static> {
        // SAFETY: the memory is allocated during the call, and the runtime keeps its own blocks and
        // variables for the work that uses them.
        unsafe { offload_core::operand_on(self.extent(), self.device.0) }
    }
}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<'a, T> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.whole
    }
}

impl<T> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} items at {:#x} on {:?}",
            self.len, self.address, self.device
        )
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.whole.fmt(f)
    }
}
