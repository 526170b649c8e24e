//! Streams that are ordered against nothing else, the program's default stream included.

use std::any::Any;
use std::ffi::c_uint;
use std::ptr;
use std::sync::Arc;

use cuda_driver_sys::{CUdevice, CUstream, CUstream_flags};

use super::context::Context;
use super::driver::{Raw, call};
use super::fence::Fence;
use super::kernel::ArgumentPointers;
use super::memory::device_pointer;
use super::stamp::Stamp;
use super::{graph, pin, strided};
use crate::backend::{self, Expect, Home, Launch, Place, Word, Work};
use crate::error::Result;
use crate::extent::Extent;
use crate::profiler;
use crate::shape::Shape;

pub struct Stream {
    context: Arc<Context>,
    raw: Raw<CUstream>,
    pointers: ArgumentPointers,
}

impl Stream {
    pub fn new(context: Arc<Context>) -> Result<Self> {
        context.enter()?;
        let mut raw = ptr::null_mut();
        // SAFETY: the context is current, and the pointer leads to a local.
        unsafe {
            call!(
                context.driver,
                cuStreamCreate(&mut raw, CUstream_flags::CU_STREAM_NON_BLOCKING as c_uint)
            )?
        };
        Ok(Self {
            context,
            raw: Raw(raw),
            pointers: ArgumentPointers::default(),
        })
    }

    /// The caller has entered the context.
    pub fn copy_on_device(&self, to: Extent, from: Extent) -> Result<()> {
        // SAFETY: the stream's caller keeps the memory alive, and the driver checks both.
        unsafe {
            call!(
                self.context.driver,
                cuMemcpyDtoDAsync_v2(
                    device_pointer(to),
                    device_pointer(from),
                    to.len(),
                    self.raw.0
                )
            )
        }
    }

    /// The caller has entered the context.
    pub fn write_and_wait(&self, to: Extent, bytes: &[u8]) -> Result<()> {
        let driver = self.context.driver;
        // SAFETY: the driver checks the target, and has read pageable memory when it returns.
        unsafe {
            call!(
                driver,
                cuMemcpyHtoDAsync_v2(
                    device_pointer(to),
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    self.raw.0
                )
            )?;
            call!(driver, cuStreamSynchronize(self.raw.0))
        }
    }

    /// The caller has entered the context.
    #[inline]
    fn launch_plainly(&mut self, launch: &Launch<'_>) -> Result<()> {
        let node = self.pointers.describe(launch)?;
        macro_rules! launch_with {
            ($function:ident $(, $extra:expr)?) => {
                call!(
                    self.context.driver,
                    $function(
                        node.func,
                        node.gridDimX,
                        node.gridDimY,
                        node.gridDimZ,
                        node.blockDimX,
                        node.blockDimY,
                        node.blockDimZ,
                        node.sharedMemBytes,
                        self.raw.0,
                        node.kernelParams,
                        $($extra)?
                    )
                )
            };
        }
        // SAFETY: the context is current, the kernel is live, and `node` points at each argument.
        unsafe {
            match launch.grid.is_cooperative {
                false => launch_with!(cuLaunchKernel, node.extra),
                true => launch_with!(cuLaunchCooperativeKernel),
            }
        }
    }

    fn enter_for(&self, to: Place, from: Place) -> Result<()> {
        self.context.enter()?;
        for place in [to, from] {
            if let Home::Device(ordinal) = place.home {
                self.context.reach_peer(ordinal);
            }
        }
        Ok(())
    }

    /// The caller has entered the context. A pinned side lies in one run of pages.
    fn copy_contiguous(&self, to: Place, from: Place) -> Result<()> {
        let (driver, len) = (self.context.driver, to.extent.len());
        match (to.home, from.home) {
            // SAFETY: the stream's caller keeps the memory alive, and the driver checks both.
            (_, Home::Host | Home::Pageable | Home::Pinned) => unsafe {
                call!(
                    driver,
                    cuMemcpyHtoDAsync_v2(
                        device_pointer(to.extent),
                        from.extent.as_ptr(),
                        len,
                        self.raw.0
                    )
                )
            },
            // SAFETY: as above.
            (Home::Host | Home::Pageable | Home::Pinned, _) => unsafe {
                call!(
                    driver,
                    cuMemcpyDtoHAsync_v2(
                        to.extent.as_ptr(),
                        device_pointer(from.extent),
                        len,
                        self.raw.0
                    )
                )
            },
            _ => self.copy_on_device(to.extent, from.extent),
        }
    }
}

impl backend::Stream for Stream {
    unsafe fn launch(&mut self, launch: Launch<'_>) -> Result<()> {
        self.context.enter()?;
        self.launch_plainly(&launch)
    }

    unsafe fn submit_batch(&mut self, mut batch: &[Work<'_>]) -> Result<()> {
        self.context.enter()?;
        let mut result = Ok(());
        while !batch.is_empty() {
            let chained = graph::launch_chain(&self.context, &self.raw, &mut self.pointers, batch);
            let plain = || graph::plain_prefix(&self.context, batch);
            let (done, rest) = batch.split_at(chained.unwrap_or_else(plain));
            // Work that the driver refuses must not take its neighbours with it.
            for work in done.iter().filter(|_| chained.is_none()) {
                // SAFETY: it is the caller's work.
                result = result.and(unsafe { self.submit(*work) });
            }
            batch = rest;
        }
        result
    }

    unsafe fn copy(&mut self, to: Place, from: Place) -> Result<()> {
        self.enter_for(to, from)?;
        let pinned = [to, from]
            .into_iter()
            .find(|place| place.home == Home::Pinned);
        let mut at = 0;
        while at < to.extent.len() {
            let run = pinned.and_then(|place| pin::contiguous_from(place.extent.address() + at));
            let len = run.unwrap_or(usize::MAX).min(to.extent.len() - at);
            self.copy_contiguous(to.slice(at, len), from.slice(at, len))?;
            at += len;
        }
        Ok(())
    }

    unsafe fn copy_strided(&mut self, to: Place, from: Place, shape: &Shape) -> Result<()> {
        self.enter_for(to, from)?;
        // SAFETY: each row is a part of the caller's copy.
        let copy_rows = |stream: &mut Self| unsafe {
            (shape.single_rows()).try_for_each(|row| stream.copy(row.to(to), row.from(from)))
        };
        match strided::describe(to, from, shape) {
            Some(copy) => {
                // SAFETY: the stream's caller keeps the memory alive, and the rows stay inside.
                unsafe { call!(self.context.driver, cuMemcpy3DAsync_v2(&copy, self.raw.0)) }
                    .or_else(|cause| {
                        // NVIDIA allows itself to refuse pitches that its allocator did not choose.
                        log::info!("copying row by row: {cause}");
                        copy_rows(self)
                    })
            }
            None if shape.slices == 1 => copy_rows(self),
            // SAFETY: so is each plane.
            None => shape.planes().try_for_each(|it| unsafe {
                self.copy_strided(it.to(to), it.from(from), &it.shape)
            }),
        }
    }

    unsafe fn fill(&mut self, to: Place, word: Word) -> Result<()> {
        self.context.enter()?;
        let (driver, address, len) = (
            self.context.driver,
            device_pointer(to.extent),
            to.extent.len(),
        );
        // SAFETY: the caller keeps the memory alive, and the counts stay inside it.
        unsafe {
            match word {
                Word::U8(word) => call!(driver, cuMemsetD8Async(address, word, len, self.raw.0)),
                Word::U16(word) => {
                    call!(driver, cuMemsetD16Async(address, word, len / 2, self.raw.0))
                }
                Word::U32(word) => {
                    call!(driver, cuMemsetD32Async(address, word, len / 4, self.raw.0))
                }
            }
        }
    }

    unsafe fn prefetch(&mut self, range: Extent, to_host: bool) -> Result<()> {
        const CU_DEVICE_CPU: CUdevice = -1;
        let (context, address) = (&self.context, device_pointer(range));
        let to = if to_host {
            CU_DEVICE_CPU
        } else {
            context.device.raw
        };
        context.enter()?;
        // SAFETY: the caller keeps the memory alive, and the driver checks the range.
        let moved = unsafe {
            call!(
                context.driver,
                cuMemPrefetchAsync(address, range.len(), to, self.raw.0)
            )
        };
        // The memory moves at its first use instead. A fault comes from the next wait.
        moved.unwrap_or_else(|cause| log::info!("a prefetch is left out: {cause}"));
        Ok(())
    }

    fn signal(&mut self, fence: &Arc<dyn backend::Fence>, expect: Expect) -> Result<()> {
        self.context.enter()?;
        own(fence).record(&self.raw, expect)
    }

    fn wait_for(&mut self, fence: &Arc<dyn backend::Fence>) -> Result<()> {
        self.context.enter()?;
        // SAFETY: both are live, and the event may belong to any context.
        unsafe {
            call!(
                self.context.driver,
                cuStreamWaitEvent(self.raw.0, own(fence).event(), 0)
            )
        }
    }

    fn stamp(&mut self) -> Result<Box<dyn profiler::Stamp>> {
        self.context.enter()?;
        Ok(Box::new(Stamp::record(self.context.clone(), &self.raw)?))
    }

    fn is_idle(&mut self) -> Result<bool> {
        // SAFETY: the stream is live.
        self.context.await_status("cuStreamQuery", |driver| unsafe {
            (driver.cuStreamQuery)(self.raw.0)
        })
    }

    fn native(&self) -> Result<usize> {
        self.context.device.platform.note_application_calls();
        Ok(self.raw.0.expose_provenance())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.context.chains.forget_stream(&self.raw);
        // SAFETY: we made it, and use it no more.
        self.context
            .release(|driver| unsafe { call!(driver, cuStreamDestroy_v2(self.raw.0)) });
    }
}

fn own(fence: &Arc<dyn backend::Fence>) -> &Fence {
    (fence.as_ref() as &dyn Any)
        .downcast_ref()
        .expect("a stream gets its own platform's fences")
}
