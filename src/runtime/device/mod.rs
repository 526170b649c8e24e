//! Platforms and devices. Both live as long as the process, so no call counts references to them.
//! A device is open from its first use to the last shutdown.

mod list;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use super::config::{Batching, Config};
use super::handle::{Handle, Object};
use super::sync::{Mutex, rank};
use crate::backend::owned::Context;
use crate::backend::{self, Backend, Behaviour, DeviceInfo, DriverAccess, Native};
use crate::error::Result;
use crate::types::{DeviceType, Errc, PlatformBackend};
use crate::{os, profiler};
pub use list::Devices;

/// A backend whose driver has loaded.
pub struct Platform {
    pub(super) id: usize,
    backend: &'static Backend,
}

impl Object for Platform {
    const KIND: usize = 1;
    const NAME: &'static str = "platform";
    const INVALID: Errc = Errc::InvalidPlatform;
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Platform {
    pub fn handle(&self) -> Handle<Self> {
        Handle::new(self.id, 0)
    }

    pub fn name(&self) -> &'static str {
        self.backend.platform_name
    }

    pub fn backend(&self) -> PlatformBackend {
        self.backend.platform_backend
    }
}

pub struct Device {
    /// Among all devices.
    pub(super) id: usize,
    index: usize,
    pub(super) backend: &'static dyn backend::Device,
    platform: &'static Platform,
    info: &'static DeviceInfo,
    config: &'static Config,
    listed: AtomicBool,
    access: AtomicU8,
    context: Mutex<Option<Context>, { rank::CONTEXT }>,
}

impl Object for Device {
    const KIND: usize = 2;
    const NAME: &'static str = "device";
    const INVALID: Errc = Errc::InvalidDevice;
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (platform, name) = (self.platform.name(), &self.info.name);
        write!(f, "{platform} device {} ({name})", self.index)
    }
}

impl Device {
    pub fn handle(&self) -> Handle<Self> {
        Handle::new(self.id, 0)
    }

    pub fn platform(&self) -> &'static Platform {
        self.platform
    }

    /// Its place among the platform's devices.
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn info(&self) -> &'static DeviceInfo {
        self.info
    }

    pub fn behaviour(&self) -> Behaviour {
        self.info.behaviour
    }

    pub fn is_virtual_host(&self) -> bool {
        self.info.kind == DeviceType::Host
    }

    /// What the driver knows the device by, if it has a driver. Opens the device.
    pub fn native(&self) -> Result<Option<Native>> {
        if self.is_virtual_host() {
            return Ok(None);
        }
        Ok(self.context()?.native())
    }

    /// Opens the device.
    pub fn free_memory(&self) -> Result<u64> {
        match self.is_virtual_host() {
            true => os::available_memory(),
            false => self.context()?.free_memory(),
        }
    }

    #[inline]
    pub(super) fn access(&self) -> DriverAccess {
        match self.access.load(Relaxed) {
            0 => DriverAccess::None,
            1 => DriverAccess::Possible,
            _ => DriverAccess::Loaded,
        }
    }

    pub(super) fn set_access(&self, access: DriverAccess) {
        self.access.store(access as u8, Relaxed);
        if self.behaviour().batches && self.must_issue_on_return() {
            log::info!(
                "launches on {self} are not batched: the application can call the driver itself, \
                 and may wait through it; OFFLOAD_BATCH=on promises that it does not"
            );
        }
    }

    /// Whether the application may wait for its work through the driver as soon as a call returns.
    pub(super) fn must_issue_on_return(&self) -> bool {
        self.behaviour().lends_streams
            && self.access() != DriverAccess::None
            && self.config.batching() != Batching::On
    }

    pub(super) fn batches(&self) -> bool {
        self.behaviour().batches
            && self.config.batching() != Batching::Off
            && !self.must_issue_on_return()
            && !profiler::is_on()
    }

    /// Leaves the device current on this thread, if the application may call the driver itself.
    /// A failure is reported again by the first call that needs the device.
    #[inline]
    pub(super) fn leave_current(&self) {
        if self.access() != DriverAccess::None
            && let Err(cause) = self.context().and_then(|context| context.leave_current())
        {
            log::info!("cannot open {self}: {cause}");
        }
    }

    pub(super) fn context_if_open(&self) -> Option<Context> {
        self.context.lock().clone()
    }

    /// Opens the device.
    pub(super) fn context(&self) -> Result<Context> {
        let mut slot = self.context.lock();
        if let Some(context) = &*slot {
            return Ok(context.clone());
        }
        let context = Context::open(self.backend, self.index)?;
        log::debug!("opened {self}");
        Ok(slot.insert(context).clone())
    }
}
