//! Finding the devices, and listing those that the settings ask for.

use std::sync::atomic::Ordering::Relaxed;

use super::{Device, Platform};
use crate::backend::{BACKENDS, Backend, DriverAccess, HOST};
use crate::error::Result;
use crate::runtime::config::Config;
use crate::runtime::handle::Handle;
use crate::runtime::sync::{Mutex, rank};
use crate::{os, settings};

pub struct Devices {
    config: &'static Config,
    platforms: boxcar::Vec<Platform>,
    devices: boxcar::Vec<Device>,
    listed: Mutex<Vec<&'static Device>, { rank::LEAF }>,
}

impl Devices {
    pub const fn new(config: &'static Config) -> Self {
        Self {
            config,
            platforms: boxcar::Vec::new(),
            devices: boxcar::Vec::new(),
            listed: Mutex::new(Vec::new()),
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

    /// Every device that any start of the library has found, by rising `id`.
    pub(in crate::runtime) fn all(&'static self) -> impl Iterator<Item = &'static Device> {
        self.devices.iter().map(|(_, device)| device)
    }

    /// Makes the list for this run of the library. A broken driver costs only its own devices.
    pub(in crate::runtime) fn start(&'static self) -> Result<()> {
        os::note_application_objects();
        let mut listed = Vec::new();
        for backend in chosen_backends()?.into_iter().chain([&HOST]) {
            match self.platform_of(backend) {
                Ok(platform) => listed.extend(self.all().filter(|d| d.platform() == platform)),
                Err(cause) => log::info!("no {} devices: {cause}", backend.setting),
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

fn chosen_backends() -> Result<Vec<&'static Backend>> {
    const ALL: &str = "all";
    let names: Vec<_> = BACKENDS.iter().map(|backend| backend.setting).collect();
    let expected = format_args!(
        "a list of {}, separated by commas, or all",
        names.join(", ")
    );
    let words = settings::parsed("OFFLOAD_BACKENDS", expected, |value| {
        let words = value.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
        let known = |word| {
            names
                .iter()
                .chain([&HOST.setting, &ALL])
                .find(|name| **name == word)
                .copied()
        };
        words
            .filter(|word| !word.is_empty())
            .map(known)
            .collect::<Option<Vec<_>>>()
    })?;
    let is_chosen = |backend: &&Backend| {
        let chosen = words.as_ref().map_or(backend.on_by_default, |w| {
            w.contains(&backend.setting) || w.contains(&ALL)
        });
        if !chosen {
            log::info!(
                "no {0} devices: OFFLOAD_BACKENDS does not name them; set it to {0}, or to all",
                backend.setting
            );
        }
        chosen
    };
    Ok(BACKENDS.iter().filter(is_chosen).collect())
}
