//! An open GPU: a hold on its primary context, which the program's own CUDA calls share.

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use cuda_driver_sys::{CUcontext, CUlimit, CUstreamCaptureMode};
use once_cell::sync::OnceCell;

use super::device::Device;
use super::driver::{Driver, Raw, call};
use super::fence::{Fence, SleepForecast};
use super::graph::Chains;
use super::memory::{self, Allocation};
use super::module::{Module, Parsed};
use super::pageable::Pageable;
use super::pin::Pin;
use super::stamp::Clock;
use super::status::Status;
use super::stream::Stream;
use crate::backend::{self, Home, Native};
use crate::error::{Error, Result, error};
use crate::extent::Extent;
use crate::types::AllocType;
use crate::{exit, os, settings};

thread_local! {
    /// The `id` of the context that we last made current on this thread.
    static CURRENT: Cell<u64> = const { Cell::new(0) };
}

pub struct Context {
    /// It is never used again, and is not 0.
    id: u64,
    pub device: &'static Device,
    pub driver: &'static Driver,
    pub chains: Chains,
    pub clock: Clock,
    pub sleeps: SleepForecast,
    raw: Raw<CUcontext>,
    lost: OnceCell<Error>,
    /// By ordinal: set once access to that GPU has been tried.
    peers: Vec<OnceCell<()>>,
}

impl Context {
    pub fn open(device: &'static Device) -> Result<Arc<Self>> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let driver = &device.platform.driver;
        let mut raw = ptr::null_mut();
        device.holds.fetch_add(1, SeqCst);
        // SAFETY: the pointer leads to a local. `drop` releases the context.
        let retained = unsafe { call!(driver, cuDevicePrimaryCtxRetain(&mut raw, device.raw)) };
        if let Err(cause) = retained {
            device.holds.fetch_sub(1, SeqCst);
            return Err(cause);
        }
        let mut contexts = device.platform.contexts.lock();
        let context = Arc::new(Self {
            id: OPENED.fetch_add(1, Relaxed) + 1,
            device,
            driver,
            chains: Chains::default(),
            clock: Clock::default(),
            sleeps: SleepForecast::default(),
            raw: Raw(raw),
            lost: OnceCell::new(),
            peers: vec![OnceCell::new(); contexts.len()],
        });
        contexts[device.ordinal] = Arc::downgrade(&context);
        drop(contexts);
        context.enter()?;
        context.set_limit(CUlimit::CU_LIMIT_STACK_SIZE, "LIBOMPTARGET_STACK_SIZE")?;
        context.set_limit(CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE, "LIBOMPTARGET_HEAP_SIZE")?;
        Ok(context)
    }

    pub fn raw(&self) -> CUcontext {
        self.raw.0
    }

    /// Makes the context current on this thread and, like LLVM, leaves it so.
    /// A lost device takes no more calls: a load, for one, could wait for a kernel that never ends.
    #[inline(always)]
    pub fn enter(&self) -> Result<()> {
        let is_current =
            CURRENT.get() == self.id && !self.device.platform.application_calls.load(Relaxed);
        match is_current && self.lost.get().is_none() {
            true => Ok(()),
            false => self.set_current(),
        }
    }

    #[inline(never)]
    fn set_current(&self) -> Result<()> {
        backend::Context::check_alive(self)?;
        self.ignore_captures();
        // SAFETY: we hold the context.
        unsafe { call!(self.driver, cuCtxSetCurrent(self.raw.0)) }?;
        CURRENT.set(self.id);
        Ok(())
    }

    /// Has the context current only for `calls`. They can come inside a call that concerns another
    /// GPU, so the thread's own context is put back.
    fn visit<T>(&self, calls: impl FnOnce(&Driver) -> T) -> T {
        self.ignore_captures();
        // SAFETY: we hold the context.
        let pushed = unsafe { call!(self.driver, cuCtxPushCurrent_v2(self.raw.0)) };
        let result = calls(self.driver);
        // SAFETY: this pops what was pushed above, into a local.
        let popped = pushed
            .and_then(|()| unsafe { call!(self.driver, cuCtxPopCurrent_v2(&mut ptr::null_mut())) });
        if let Err(cause) = popped {
            log::debug!("{cause}");
        }
        result
    }

    /// Gives something back to the driver.
    pub fn release(&self, release: impl FnOnce(&Driver) -> Result<()>) {
        if let Err(cause) = self.visit(release) {
            log::debug!("{cause}");
        }
    }

    /// Like [`release`](Self::release), for a call that waits for every kernel. On a lost device
    /// one may never end, so the object is left to go with the context.
    pub fn release_unless_lost(&self, release: impl FnOnce(&Driver) -> Result<()>) {
        if self.lost.get().is_none() {
            self.release(release);
        }
    }

    /// Asks about an object that the question names, which should need no current context. NVIDIA
    /// does not promise that, so after an error it asks again inside ours.
    #[inline]
    pub fn query(&self, mut ask: impl FnMut(&Driver) -> Status) -> Status {
        self.ignore_captures();
        let mut ask = |driver: &Driver| exit::guard(|| ask(driver));
        match ask(self.driver) {
            answer @ (Status::SUCCESS | Status::NOT_READY) => answer,
            _ => self.visit(ask),
        }
    }

    /// Interprets the answer to a wait or a query: true if the work is done. A kernel's fault is
    /// the answer to every later call too, so an error that does not recur says nothing of the
    /// work. One that does leaves the work's state unknown, and the device counts as lost.
    #[inline]
    pub fn await_status(&self, function: &str, ask: impl Fn(&Driver) -> Status) -> Result<bool> {
        backend::Context::check_alive(self)?;
        match self.query(ask) {
            Status::SUCCESS => Ok(true),
            Status::NOT_READY => Ok(false),
            status => Err(self.lose(status, function)),
        }
    }

    /// Lets copies go straight between the two GPUs. Without it the driver goes through the host.
    pub fn reach_peer(&self, ordinal: usize) {
        let Some(tried) = self
            .peers
            .get(ordinal)
            .filter(|_| ordinal != self.device.ordinal)
        else {
            return;
        };
        if tried.get().is_some() {
            return;
        }
        let Some(peer) = self.device.platform.contexts.lock()[ordinal].upgrade() else {
            return;
        };
        tried.get_or_init(|| {
            if let Err(cause) = self.enable_access_to(&peer) {
                log::info!(
                    "copies between CUDA devices {} and {ordinal} go through the host: {cause}",
                    self.device.ordinal
                );
            }
        });
    }

    fn enable_access_to(&self, peer: &Self) -> Result<()> {
        let mut possible = 0;
        // SAFETY: the pointer leads to a local.
        unsafe {
            call!(
                self.driver,
                cuDeviceCanAccessPeer(&mut possible, self.device.raw, peer.device.raw)
            )?
        };
        if possible == 0 {
            return Err(error!(Unsupported, "they have no peer access"));
        }
        self.device.has_mapped_peers.store(true, SeqCst);
        // SAFETY: we hold both contexts, and the caller has entered ours.
        match exit::guard(|| unsafe { (self.driver.cuCtxEnablePeerAccess)(peer.raw.0, 0) }) {
            Status::PEER_ALREADY_ENABLED => Ok(()),
            status => self.driver.check(status, "cuCtxEnablePeerAccess"),
        }
    }

    #[cold]
    fn lose(&self, status: Status, function: &str) -> Error {
        let describe = || {
            let (ordinal, cause) = (self.device.ordinal, self.driver.error(status, function));
            error!(
                BackendFailure,
                "CUDA device {ordinal} is lost, and only a new process is sure to get it back: {cause}"
            )
        };
        self.lost.get_or_init(describe).clone()
    }

    fn set_limit(&self, limit: CUlimit, setting: &str) -> Result<()> {
        let Some(bytes) = settings::llvm_size(setting) else {
            return Ok(());
        };
        // SAFETY: the context is current.
        unsafe { call!(self.driver, cuCtxSetLimit(limit, bytes)) }
            .map_err(|cause| cause.context(format_args!("{setting} is {bytes}")))
    }

    /// By default, a query or a free on any thread spoils a graph that the program is capturing
    /// on a stream of its own. Ours come at times that it cannot know, so our threads opt out.
    fn ignore_captures(&self) {
        thread_local! {
            static DECIDED: Cell<bool> = const { Cell::new(false) };
        }
        if !DECIDED.replace(true)
            && os::is_own_thread()
            && let Some(exchange) = self.driver.cuThreadExchangeStreamCaptureMode
        {
            // SAFETY: the pointer leads to a temporary.
            exit::guard(|| unsafe {
                exchange(&mut CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)
            });
        }
    }
}

impl backend::Context for Context {
    fn allocate(self: Arc<Self>, kind: AllocType, size: usize) -> Result<Box<dyn backend::Memory>> {
        Ok(Box::new(Allocation::new(self, kind, size)?))
    }

    fn allocate_pageable(&self, size: usize) -> Result<Option<Box<dyn backend::Memory>>> {
        Ok(Some(Box::new(Pageable::new(size)?)))
    }

    fn pin(self: Arc<Self>, host: Extent) -> Result<Box<dyn backend::Memory>> {
        Ok(Box::new(Pin::new(&self, host)?))
    }

    fn locate(&self, extent: Extent) -> Result<Option<Home>> {
        memory::locate(self, extent)
    }

    fn load(self: Arc<Self>, image: &[u8]) -> Result<Box<dyn backend::Module>> {
        Ok(Box::new(Module::load(
            self.clone(),
            &Parsed::new(self.device, image)?,
        )?))
    }

    fn create_stream(self: Arc<Self>) -> Result<Box<dyn backend::Stream>> {
        Ok(Box::new(Stream::new(self)?))
    }

    fn create_fence(self: Arc<Self>) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::new(Fence::new(self)))
    }

    fn check_alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |cause| Err(cause.clone()))
    }

    fn free_memory(&self) -> Result<u64> {
        self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current, and the pointers lead to locals.
        unsafe { call!(self.driver, cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok(free as u64)
    }

    fn leave_current(&self) -> Result<()> {
        self.enter()
    }

    fn native(&self) -> Option<Native> {
        self.device.platform.note_application_calls();
        Some(Native::CudaContext(self.raw.0.expose_provenance()))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.clock.destroy_events(self);
        // SAFETY: `open` retained it, and all that was made in it is gone.
        let released = unsafe { call!(self.driver, cuDevicePrimaryCtxRelease_v2(self.device.raw)) };
        match released {
            Ok(()) => _ = self.device.holds.fetch_sub(1, SeqCst),
            Err(cause) => log::debug!("{cause}"),
        }
    }
}
