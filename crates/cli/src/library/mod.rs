//! The installed library, through its C ABI: the command reports what a program would see.

mod abi;

use std::ffi::{CStr, c_void};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::installation;
use crate::types::{
    DeviceHandle, DeviceInfo, DeviceProperty, DeviceType, PlatformBackend, PlatformHandle,
    PlatformInfo, Raw,
};
use abi::{Functions, check};

/// A library that has started. It runs until the process ends.
pub struct Library {
    functions: Functions,
}

/// A backend that has no devices.
#[derive(Serialize)]
pub struct Absent {
    pub backend: &'static str,
    pub reason: String,
}

#[derive(Clone, Copy)]
pub struct Device<'a> {
    functions: &'a Functions,
    handle: DeviceHandle,
}

impl Library {
    /// With the backends that a program would get.
    pub fn start() -> Result<Self> {
        let path = installation::library()?;
        let functions =
            Functions::load(&path).with_context(|| format!("cannot load {}", path.display()))?;
        // SAFETY: `olInit` has no preconditions.
        unsafe { check((functions.init)()) }.context("the library does not start")?;
        Ok(Self { functions })
    }

    pub fn absent(&self) -> Vec<Absent> {
        let backends = [
            ("amdgpu", PlatformBackend::Amdgpu),
            ("cpu", PlatformBackend::Unknown),
            ("cuda", PlatformBackend::Cuda),
        ];
        let absent = backends.into_iter().filter_map(|(backend, kind)| {
            // SAFETY: the function takes no pointer.
            let cause = unsafe { check((self.functions.check_backend)(kind.into())) }.err()?;
            let reason = cause.to_string();
            Some(Absent { backend, reason })
        });
        absent.collect()
    }

    /// With the backends that are off by default too, unless the user has chosen.
    pub fn start_with_every_backend() -> Result<Self> {
        let chosen = std::env::var("OFFLOAD_BACKENDS").unwrap_or_default();
        match chosen.trim() {
            "" => Self::start_with("all"),
            _ => Self::start(),
        }
    }

    /// `backends` is a value of `OFFLOAD_BACKENDS`.
    pub fn start_with(backends: &str) -> Result<Self> {
        set("OFFLOAD_BACKENDS", backends);
        Self::start()
    }

    /// Those that run kernels, which the virtual host device does not.
    pub fn devices(&self) -> Result<Vec<Device<'_>>> {
        unsafe extern "C-unwind" fn push(handle: DeviceHandle, handles: *mut c_void) -> bool {
            // SAFETY: the one caller passes this vector, and does not touch it meanwhile.
            unsafe { (*handles.cast::<Vec<DeviceHandle>>()).push(handle) };
            true
        }
        let (functions, mut handles) = (&self.functions, Vec::<DeviceHandle>::new());
        // SAFETY: `push` gets the vector that it expects.
        unsafe { check((functions.iterate_devices)(push, (&raw mut handles).cast())) }?;
        let mut devices = Vec::new();
        for handle in handles {
            let device = Device { functions, handle };
            if !device.is(DeviceType::Host)? {
                devices.push(device);
            }
        }
        Ok(devices)
    }
}

fn set(name: &str, value: &str) {
    // SAFETY: the command has one thread until it starts the library, which it does once.
    unsafe { std::env::set_var(name, value) };
}

impl Device<'_> {
    pub fn is(self, kind: DeviceType) -> Result<bool> {
        Ok(self.number(DeviceInfo::Type)? == kind as u64)
    }

    pub fn text(self, what: DeviceInfo) -> Result<String> {
        text(&self.functions.device_info.get(self.handle, what.into())?)
    }

    pub fn number(self, what: DeviceInfo) -> Result<u64> {
        number(&self.functions.device_info.get(self.handle, what.into())?)
    }

    /// What to pass to `offload cc --target`.
    pub fn architecture(self) -> Result<String> {
        text(&self.property(DeviceProperty::Architecture)?)
    }

    pub fn free_memory(self) -> Result<u64> {
        number(&self.property(DeviceProperty::FreeMemory)?)
    }

    fn property(self, what: DeviceProperty) -> Result<Vec<u8>> {
        self.functions.device_property.get(self.handle, what.into())
    }

    pub fn platform_name(self) -> Result<String> {
        let platform = PlatformHandle(self.number(DeviceInfo::Platform)? as usize);
        let what = Raw::from(PlatformInfo::Name);
        text(&self.functions.platform_info.get(platform, what)?)
    }

    /// Why the device cannot load the image, or `None` if it can.
    pub fn refusal(self, image: &[u8]) -> Option<String> {
        let (check_binary, bytes) = (self.functions.check_binary, image.as_ptr().cast());
        // SAFETY: the pointer leads to a slice of this length.
        let checked = unsafe { check(check_binary(self.handle, bytes, image.len())) };
        checked.err().map(|cause| cause.to_string())
    }
}

/// A value of 32 or 64 bits.
fn number(bytes: &[u8]) -> Result<u64> {
    match bytes.try_into() {
        Ok(word) => Ok(u32::from_ne_bytes(word).into()),
        Err(_) => Ok(u64::from_ne_bytes(bytes.try_into()?)),
    }
}

fn text(bytes: &[u8]) -> Result<String> {
    Ok(CStr::from_bytes_until_nul(bytes)?.to_string_lossy().into())
}
