//! Queues, and all work that can be added to one.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use bytemuck::Pod;
use offload_core::{Extent, Handle, HostBytes, Operand, Separate, Shape};

use crate::arguments::Given;
use crate::start::{release, runtime};
use crate::{Arguments, Buffer, Device, Error, ErrorKind, Event, Kernel, LaunchConfig};
use crate::{MemoryKind, Result, Slice};

/// Work for one device that runs in order. A method that adds work returns without waiting for it,
/// unless it reads or writes a slice of the host: that is finished with on return.
///
/// ```
/// let device = offload::Device::cpu()?;
/// let (first, second) = (device.queue()?, device.queue()?);
/// let (from, to) = (first.upload(&[1, 2, 3])?, second.zeros(3)?);
/// second.wait(&first.event()?)?;
/// second.copy(&to, &from)?;
/// assert_eq!(second.download(&to)?, [1, 2, 3]);
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Queue {
    handle: Handle<offload_core::Queue>,
    raw: &'static offload_core::Queue,
}

impl Queue {
    pub(crate) fn new(device: Device) -> Result<Self> {
        let queues = &runtime()?.queues;
        let handle = queues.create(device.0)?;
        let raw = queues.get(handle)?;
        Ok(Self { handle, raw })
    }

    /// The device that it feeds.
    pub fn device(&self) -> Device {
        Device(self.raw.device())
    }

    /// Runs a kernel over a grid. The count and the sizes of the arguments are checked.
    ///
    /// # Safety
    /// Each argument has the type of its parameter, and the kernel uses no memory but what it may.
    /// Memory that it reaches through a bare address is allocated at least until this call returns,
    /// if it is a [`Buffer`]'s, and otherwise until the kernel has ended.
    #[inline]
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        config: LaunchConfig,
        arguments: impl Arguments,
    ) -> Result<()> {
        let (programs, arguments) = (&runtime()?.programs, Separate(Given(&arguments)));
        Ok(programs.launch(
            Some(self.raw),
            self.raw.device(),
            kernel.handle,
            arguments,
            config.0,
        )?)
    }

    /// Allocates `len` items on the device, and has them set to zero.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.zeros_in(MemoryKind::Device, len)
    }

    /// The same in any kind of memory.
    pub fn zeros_in<T: Pod>(&self, kind: MemoryKind, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the fill comes before any work that is ordered after this call.
        let buffer = unsafe { Buffer::uninit(self.device(), kind, len) }?;
        (runtime()?.transfers).fill(Some(self.raw), buffer.whole.operand(), &[0])?;
        Ok(buffer)
    }

    /// Allocates a buffer on the device, and has `items` copied into it.
    pub fn upload<T: Pod>(&self, items: &[T]) -> Result<Buffer<T>> {
        // SAFETY: the copy comes before any work that is ordered after this call.
        let buffer = unsafe { Buffer::uninit(self.device(), MemoryKind::Device, items.len()) }?;
        self.write(&buffer, items).map(|()| buffer)
    }

    /// Waits for the work so far, and gives the items.
    pub fn download<'a, T: Pod>(&self, from: impl Into<Slice<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        let mut items = bytemuck::try_zeroed_vec(from.len()).map_err(|()| {
            Error::new(
                ErrorKind::OutOfResources,
                format_args!("the host has no room for {from:?}"),
            )
        })?;
        self.read(&mut items, from).map(|()| items)
    }

    /// Has `from` copied into a slice of the same length.
    pub fn write<'a, T: Pod>(&self, to: impl Into<Slice<'a, T>>, from: &[T]) -> Result<()> {
        // SAFETY: it is only the source, which the runtime is finished with on return.
        self.transfer(to.into().operand(), unsafe {
            on_host(from.as_ptr(), from.len())
        })
    }

    /// Waits for the work so far, and copies `from` into a slice of the same length.
    pub fn read<'a, T: Pod>(&self, to: &mut [T], from: impl Into<Slice<'a, T>>) -> Result<()> {
        // SAFETY: the slice is not used until the runtime is finished with it, on return.
        self.transfer(
            unsafe { on_host(to.as_mut_ptr(), to.len()) },
            from.into().operand(),
        )
    }

    /// Has `from` copied into a slice of the same length, on any device. The two may overlap.
    pub fn copy<'a, T: Pod>(
        &self,
        to: impl Into<Slice<'a, T>>,
        from: impl Into<Slice<'a, T>>,
    ) -> Result<()> {
        self.transfer(to.into().operand(), from.into().operand())
    }

    /// Has every item set to `value`.
    pub fn fill<'a, T: Pod>(&self, to: impl Into<Slice<'a, T>>, value: T) -> Result<()> {
        let (to, pattern) = (to.into().operand(), bytemuck::bytes_of(&value));
        Ok(runtime()?.transfers.fill(Some(self.raw), to, pattern)?)
    }

    /// Has [managed](MemoryKind::Managed) memory moved to this queue's device. It changes only speed.
    pub fn prefetch<'a, T: Pod>(&self, range: impl Into<Slice<'a, T>>) -> Result<()> {
        self.move_managed(range.into().operand(), false)
    }

    /// The same, to the host.
    pub fn prefetch_to_host<'a, T: Pod>(&self, range: impl Into<Slice<'a, T>>) -> Result<()> {
        self.move_managed(range.into().operand(), true)
    }

    /// Has a thread of the runtime call `function` in the queue's order. It may block, which stalls
    /// only the work that depends on it. A panic in it is an error from the next wait.
    ///
    /// ```
    /// let (queue, (send, receive)) = (offload::Device::cpu()?.queue()?, std::sync::mpsc::channel());
    /// queue.host_function(move || send.send("done").unwrap())?;
    /// assert_eq!(receive.recv(), Ok("done"));
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn host_function(&self, function: impl FnOnce() + Send + 'static) -> Result<()> {
        let run = || {
            panic::catch_unwind(AssertUnwindSafe(function)).map_err(|payload| {
                let cause = format_args!(
                    "a host function panicked: {}",
                    offload_core::panic_message(&*payload)
                );
                Error::new(ErrorKind::Unknown, cause).0
            })
        };
        runtime()?;
        Ok(self.raw.launch_host_function(run)?)
    }

    /// Marks the present end of the queue.
    pub fn event(&self) -> Result<Event> {
        Ok(Event(runtime()?.events.create(
            self.raw,
            self.handle,
            false,
        )?))
    }

    /// The same, and has the device note its time there, for [`Event::duration_since`].
    pub fn timed_event(&self) -> Result<Event> {
        Ok(Event(runtime()?.events.create(
            self.raw,
            self.handle,
            true,
        )?))
    }

    /// Holds later work back until an event of any queue is complete. The caller does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        Ok(runtime()?
            .events
            .hold_back(self.raw, [event.0].into_iter())?)
    }

    /// Waits for all work so far, and reports a fault of it.
    pub fn synchronize(&self) -> Result<()> {
        Ok(runtime()?.sync_queue(self.handle)?)
    }

    /// Whether all work so far is done, without waiting.
    pub fn is_idle(&self) -> Result<bool> {
        runtime().map(|_| self.raw.is_empty())
    }

    fn transfer(&self, to: Operand<'_>, from: Operand<'_>) -> Result<()> {
        let (room, size) = (to.extent().len(), from.extent().len());
        if room != size {
            let cause = format_args!("the source has {size} bytes, but the destination {room}");
            return Err(Error::new(ErrorKind::InvalidSize, cause));
        }
        Ok((runtime()?.transfers).copy(Some(self.raw), to, from, &Shape::linear(size))?)
    }

    fn move_managed(&self, range: Operand<'_>, to_host: bool) -> Result<()> {
        if !range.extent().is_empty() {
            runtime()?.transfers.prefetch(self.raw, range, to_host)?;
        }
        Ok(())
    }
}

/// # Safety
/// As for [`HostBytes::new`].
unsafe fn on_host<'a, T>(start: *const T, len: usize) -> Operand<'a> {
    let extent = Extent::new(start.expose_provenance(), len * size_of::<T>());
    // SAFETY: the caller vouches for it.
    Operand::Host(unsafe { HostBytes::new(extent) })
}

/// It does not wait: the work runs on.
impl Drop for Queue {
    fn drop(&mut self) {
        release(|runtime| runtime.queues.destroy(self.handle));
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "queue {:#x} on {:?}", self.handle.bits(), self.device())
    }
}
