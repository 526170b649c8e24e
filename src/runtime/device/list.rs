//! Finding the devices, and listing those that the settings ask for.

use std::sync::atomic::Ordering::Relaxed;

use super::{Device, Platform};
use crate::backend::{Backend, DriverAccess};
use crate::error::{Error, Result, error};
use crate::os;
use crate::runtime::config::Config;
use crate::runtime::handle::Handle;
use crate::runtime::sync::{Mutex, rank};
use crate::start::Start;
use crate::types::PlatformBackend;

pub struct Devices {
    config: &'static Config,
    platforms: boxcar::Vec<Platform>,
    devices: boxcar::Vec<Device>,
    listed: Mutex<Vec<&'static Device>, { rank::LEAF }>,
    /// The backends that have no devices in this run, and why.
    absent: Mutex<Vec<(PlatformBackend, Error)>, { rank::LEAF }>,
}

impl Devices {
    pub const fn new(config: &'static Config) -> Self {
        Self {
            config,
            platforms: boxcar::Vec::new(),
            devices: boxcar::Vec::new(),
            listed: Mutex::new(Vec::new()),
            absent: Mutex::new(Vec::new()),
        }
    }

    #[inline]
    pub fn get(&'static self, handle: Handle<Device>) -> Result<&'static Device> {
        let is_live = |device: &&Device| handle.is_generation(0) && device.listed.load(Relaxed);
        let found = self.devices.get(handle.index()).filter(is_live);
        found.ok_or_else(|| handle.invalid())
    }

    pub fn platform(&'static self, handle: Handle<Platform>) -> Result<&'static Platform> {
        let found = self.platforms.get(handle.index());
        (found.filter(|_| handle.is_generation(0))).ok_or_else(|| handle.invalid())
    }

    /// The devices that `olIterateDevices` visits, in order.
    pub fn listed(&self) -> Vec<&'static Device> {
        self.listed.lock().clone()
    }

    /// Says why the backend has no devices, if it has none.
    pub fn check(&self, backend: PlatformBackend) -> Result<()> {
        let absent = self.absent.lock();
        let cause = absent.iter().find(|it| it.0 == backend);
        cause.map_or(Ok(()), |(_, cause)| Err(error!(NotFound, "{cause}")))
    }

    /// Every device that any start of the library has found, by rising `id`.
    pub(in crate::runtime) fn all(&'static self) -> impl Iterator<Item = &'static Device> {
        self.devices.iter().map(|(_, device)| device)
    }

    /// Makes the list for this run of the library. A broken driver costs only its own devices.
    pub(in crate::runtime) fn start(&'static self, start: &Start<'_>) -> Result<()> {
        os::note_application_objects();
        let (mut listed, mut absent) = (Vec::new(), Vec::new());
        for (backend, chosen) in start.backends()? {
            match chosen.and_then(|()| self.platform_of(backend)) {
                Ok(platform) => listed.extend(self.all().filter(|d| d.platform() == platform)),
                Err(cause) => {
                    log::info!("no {} devices: {cause}", backend.setting);
                    absent.push((backend.platform_backend, cause));
                }
            }
        }
        for device in &listed {
            device.listed.store(true, Relaxed);
            device.set_access(device.backend.application_access());
        }
        // The first device of a platform is the one left current, so it goes last.
        let has_loaded = |device: &&&Device| device.access() == DriverAccess::Loaded;
        (listed.iter().rev().filter(has_loaded)).for_each(|device| device.leave_current());
        *self.listed.lock() = listed;
        *self.absent.lock() = absent;
        Ok(())
    }

    pub(in crate::runtime) fn close_all(&'static self) {
        self.listed.lock().clear();
        for device in self.all() {
            device.listed.store(false, Relaxed);
            let context = device.context.lock().take();
            drop(context);
        }
    }

    fn platform_of(&'static self, backend: &'static Backend) -> Result<&'static Platform> {
        let mut known = self.platforms.iter().map(|(_, platform)| platform);
        if let Some(known) = known.find(|platform| platform.backend.setting == backend.setting) {
            return Ok(known);
        }
        let devices = (backend.discover)()?;
        let platform = &self.platforms[self.platforms.push_with(|id| Platform { id, backend })];
        for (index, backend) in devices.into_iter().enumerate() {
            let backend = &*Box::leak(backend);
            self.devices.push_with(|id| Device {
                id,
                index,
                backend,
                platform,
                info: backend.info(),
                config: self.config,
                listed: false.into(),
                access: Default::default(),
                context: Mutex::new(None),
            });
        }
        Ok(platform)
    }
}
