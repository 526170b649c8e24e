use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering::Relaxed;

use crate::device::{self, DEVICES};
use crate::entry::{self, Out, driver};
use crate::error::{self, INVALID_VALUE, NO_DEVICE, Result, require};
use crate::settings::{DRIVER_VERSION, SETTINGS};

fn put_text(out: Out<*const c_char>, text: Option<&'static CStr>) -> Result {
    out.set(text.map_or(std::ptr::null(), CStr::as_ptr))?;
    require(text.is_some(), INVALID_VALUE)
}

driver! { Early:
    fn cuInit(flags: u32) {
        require(flags == 0, INVALID_VALUE)?;
        require(!DEVICES.is_empty(), NO_DEVICE)?;
        entry::initialise();
        Ok(())
    }

    fn cuDriverGetVersion(version: Out<i32>) {
        version.set(DRIVER_VERSION)
    }

    fn cuGetErrorName(code: i32, out: Out<*const c_char>) {
        put_text(out, error::describe(code).map(|(name, _)| name))
    }

    fn cuGetErrorString(code: i32, out: Out<*const c_char>) {
        put_text(out, error::describe(code).map(|(_, text)| text))
    }
}

driver! { Plain:
    fn cuDeviceGetCount(count: Out<i32>) {
        count.set(DEVICES.len() as i32)
    }

    fn cuDeviceGet(out: Out<i32>, ordinal: i32) {
        out.set(device::get(ordinal)?.ordinal)
    }

    fn cuDeviceGetName(out: *mut u8, room: i32, ordinal: i32) {
        let name = format!("Stand-in sm_{}", device::get(ordinal)?.sm);
        require(!out.is_null() && room > 0, INVALID_VALUE)?;
        let size = name.len().min(room as usize - 1);
        // SAFETY: the caller gave `room` bytes.
        unsafe {
            out.copy_from(name.as_ptr(), size);
            out.add(size).write(0);
        }
        Ok(())
    }

    fn cuDeviceGetUuid(out: Out<[u8; 16]>, ordinal: i32) {
        let whole_gpu = if SETTINGS.is_mig { 0 } else { ordinal };
        device::get(ordinal).and_then(|_| out.set(device::get(whole_gpu)?.uuid()))
    }

    fn cuDeviceGetUuid_v2(out: Out<[u8; 16]>, ordinal: i32) {
        out.set(device::get(ordinal)?.uuid())
    }

    fn cuDeviceGetAttribute(out: Out<u32>, attribute: i32, ordinal: i32) {
        out.set(device::get(ordinal)?.attribute(attribute)?)
    }

    fn cuDeviceTotalMem_v2(out: Out<usize>, ordinal: i32) {
        device::get(ordinal)?;
        out.set(SETTINGS.device_memory.load(Relaxed))
    }

    fn cuDeviceCanAccessPeer(out: Out<i32>, ordinal: i32, peer: i32) {
        let differ = device::get(ordinal)?.ordinal != device::get(peer)?.ordinal;
        out.set((differ && SETTINGS.peers).into())
    }
}
