//! Fences, as untimed events.
//!
//! An event that the host can sleep on raises an interrupt when it is reached, and that must be
//! chosen when it is recorded. Most are only polled or awaited by streams, and go without.

use std::ffi::c_uint;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use cuda_driver_sys::{CUevent, CUevent_flags, CUstream};
use once_cell::sync::OnceCell;

use super::context::Context;
use super::driver::{Driver, Raw, call};
use crate::backend::{self, Expect};
use crate::backoff::Backoff;
use crate::error::Result;

pub struct Fence {
    context: Arc<Context>,
    /// The plain event and the waking one, each made when it is first needed.
    events: [OnceCell<Raw<CUevent>>; 2],
    wakes: AtomicBool,
    /// The runtime said that it would sleep on it.
    planned: AtomicBool,
}

/// Once the program has slept on a fence that was meant for polling, the next ones can all wake it.
#[derive(Default)]
pub struct SleepForecast(AtomicU32);

impl SleepForecast {
    const FENCES: u32 = 256;

    fn note_sleep(&self) {
        self.0.store(Self::FENCES, Relaxed);
    }

    fn expects_sleep(&self) -> bool {
        self.0
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .is_ok()
    }
}

impl Fence {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            events: Default::default(),
            wakes: AtomicBool::new(false),
            planned: AtomicBool::new(false),
        }
    }

    /// The caller has entered the context, which is also the stream's.
    pub fn record(&self, stream: &Raw<CUstream>, expect: Expect) -> Result<()> {
        let driver = self.context.driver;
        let wakes = expect == Expect::Sleeping || self.context.sleeps.expects_sleep();
        let event = self.events[usize::from(wakes)].get_or_try_init(|| {
            let waking = if wakes {
                CUevent_flags::CU_EVENT_BLOCKING_SYNC as c_uint
            } else {
                0
            };
            let mut event = ptr::null_mut();
            // SAFETY: the context is current, and the pointer leads to a local.
            unsafe {
                call!(
                    driver,
                    cuEventCreate(
                        &mut event,
                        CUevent_flags::CU_EVENT_DISABLE_TIMING as c_uint | waking
                    )
                )
            }
            .map(|()| Raw(event))
        })?;
        self.wakes.store(wakes, Relaxed);
        self.planned.store(expect == Expect::Sleeping, Relaxed);
        // SAFETY: both are live and belong to the current context.
        unsafe { call!(driver, cuEventRecord(event.0, stream.0)) }
    }

    /// The event that was last recorded.
    pub fn event(&self) -> CUevent {
        self.events[usize::from(self.wakes.load(Relaxed))]
            .get()
            .expect("the fence is armed")
            .0
    }
}

impl backend::Fence for Fence {
    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event lives as long as the fence.
        self.context.await_status("cuEventQuery", |driver| unsafe {
            (driver.cuEventQuery)(self.event())
        })
    }

    fn sleep(&self) -> Result<()> {
        if !self.planned.load(Relaxed) {
            self.context.sleeps.note_sleep();
        }
        if self.wakes.load(Relaxed) {
            // SAFETY: the event lives as long as the fence.
            let wait = |driver: &Driver| unsafe { (driver.cuEventSynchronize)(self.event()) };
            if self.context.await_status("cuEventSynchronize", wait)? {
                return Ok(());
            }
        }
        // The driver would spin on a plain event. A waking one on a second stream is no way out:
        // streams share hardware queues, so it could end up behind later work.
        let mut backoff = Backoff::default();
        while !self.is_reached()? {
            std::thread::sleep(backoff.nap());
        }
        Ok(())
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        for event in self.events.iter().filter_map(OnceCell::get) {
            // SAFETY: we made the event. The driver lets one go that work still refers to.
            self.context
                .release(|driver| unsafe { call!(driver, cuEventDestroy_v2(event.0)) });
        }
    }
}
