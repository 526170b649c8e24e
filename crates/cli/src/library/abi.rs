//! The few C functions that the command calls.

use std::ffi::{CStr, c_void};
use std::path::Path;

use anyhow::{Result, bail};
use libloading::Library;

use crate::types::{
    DeviceHandle, DeviceInfo, DeviceIterateCb, DeviceProperty, ErrorStruct, PlatformBackend,
    PlatformHandle, PlatformInfo, Raw,
};

type Outcome = *const ErrorStruct;

pub struct Functions {
    pub init: unsafe extern "C" fn() -> Outcome,
    pub iterate_devices: unsafe extern "C" fn(DeviceIterateCb, *mut c_void) -> Outcome,
    pub check_backend: unsafe extern "C" fn(Raw<PlatformBackend>) -> Outcome,
    pub check_binary: unsafe extern "C" fn(DeviceHandle, *const c_void, usize) -> Outcome,
    pub device_property: Query<DeviceHandle, DeviceProperty>,
    pub device_info: Query<DeviceHandle, DeviceInfo>,
    pub platform_info: Query<PlatformHandle, PlatformInfo>,
}

/// An `olGet*InfoSize` and its `olGet*Info`.
pub struct Query<Handle, What> {
    size: unsafe extern "C" fn(Handle, Raw<What>, *mut usize) -> Outcome,
    value: unsafe extern "C" fn(Handle, Raw<What>, usize, *mut c_void) -> Outcome,
}

impl Functions {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: this is our library, each field has its function's type in the header, and the
        // leak keeps the functions loaded.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            Ok(Self {
                init: *library.get(b"olInit")?,
                iterate_devices: *library.get(b"olIterateDevices")?,
                check_backend: *library.get(b"olxCheckBackend")?,
                check_binary: *library.get(b"olxCheckBinary")?,
                device_property: Query {
                    size: *library.get(b"olxGetDevicePropertySize")?,
                    value: *library.get(b"olxGetDeviceProperty")?,
                },
                device_info: Query {
                    size: *library.get(b"olGetDeviceInfoSize")?,
                    value: *library.get(b"olGetDeviceInfo")?,
                },
                platform_info: Query {
                    size: *library.get(b"olGetPlatformInfoSize")?,
                    value: *library.get(b"olGetPlatformInfo")?,
                },
            })
        }
    }
}

impl<Handle: Copy, What: Copy> Query<Handle, What> {
    pub fn get(&self, handle: Handle, what: Raw<What>) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the library checks handles, and the pointer leads to a local.
        unsafe { check((self.size)(handle, what, &mut size)) }?;
        let mut bytes = vec![0; size];
        // SAFETY: the buffer has `size` bytes.
        unsafe { check((self.value)(handle, what, size, bytes.as_mut_ptr().cast())) }?;
        Ok(bytes)
    }
}

/// # Safety
/// `outcome` is what a function of the library returned.
pub unsafe fn check(outcome: Outcome) -> Result<()> {
    // SAFETY: a result is null or stays readable for ever, and so do its details.
    match unsafe { outcome.as_ref().map(|error| CStr::from_ptr(error.details)) } {
        Some(details) => bail!("{}", details.to_string_lossy()),
        None => Ok(()),
    }
}
