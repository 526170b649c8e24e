//! Start, shutdown and what concerns the whole system.

use std::ffi::{CStr, c_char, c_void};

use hsa_sys::*;
use stand_in_common::calls;

use super::{Out, call};
use crate::events::Callback;
use crate::topology::{Rocm, SETTINGS, TICK_RATE};
use crate::{profiling, runtime};

#[unsafe(no_mangle)]
extern "C" fn hsa_init() -> hsa_status_t {
    if let Some(code) = calls::enter("hsa_init") {
        return code as hsa_status_t;
    }
    runtime::start();
    HSA_STATUS_SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_shut_down() -> hsa_status_t {
    call("hsa_shut_down", |runtime| {
        drop(runtime);
        runtime::shut_down();
        Ok(())
    })
}

/// Works at any time, and is never made to fail: clients call it to report a failure.
#[unsafe(no_mangle)]
extern "C" fn hsa_status_string(status: hsa_status_t, text: Out<*const c_char>) -> hsa_status_t {
    macro_rules! name_among {
        ($($name:ident),*) => {
            match status {
                $($name => concat!(stringify!($name), ": from the stand-in\0"),)*
                _ => return HSA_STATUS_ERROR_INVALID_ARGUMENT,
            }
        };
    }
    calls::count("hsa_status_string");
    let name = name_among!(
        HSA_STATUS_SUCCESS,
        HSA_STATUS_ERROR,
        HSA_STATUS_ERROR_INVALID_ARGUMENT,
        HSA_STATUS_ERROR_INVALID_QUEUE_CREATION,
        HSA_STATUS_ERROR_INVALID_ALLOCATION,
        HSA_STATUS_ERROR_OUT_OF_RESOURCES,
        HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
        HSA_STATUS_ERROR_NOT_INITIALIZED,
        HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
        HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
        HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
        HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
        HSA_STATUS_ERROR_EXCEPTION,
        HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
        HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
        HSA_STATUS_ERROR_MEMORY_FAULT
    );
    let name = CStr::from_bytes_with_nul(name.as_bytes()).expect("it ends with a NUL");
    text.put(name.as_ptr()).err().unwrap_or(HSA_STATUS_SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_info(attribute: hsa_system_info_t, value: Out) -> hsa_status_t {
    call("hsa_system_get_info", |_| match attribute {
        HSA_SYSTEM_INFO_VERSION_MAJOR => value.put_as(1u16),
        HSA_SYSTEM_INFO_VERSION_MINOR => value.put_as::<u16>(match SETTINGS.rocm {
            Rocm::V6_0 => 1,
            Rocm::V6_3 => 14,
            Rocm::V7_0 | Rocm::V7_1 => 18,
        }),
        HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR => value.put_as::<u16>(match SETTINGS.rocm {
            Rocm::V6_0 => return Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
            Rocm::V6_3 => 6,
            Rocm::V7_0 => 11,
            Rocm::V7_1 => 14,
        }),
        HSA_SYSTEM_INFO_TIMESTAMP => value.put_as(profiling::ticks()),
        HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY => value.put_as(TICK_RATE),
        HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT => value.put_as(u64::MAX),
        HSA_SYSTEM_INFO_MACHINE_MODEL => value.put_as(HSA_MACHINE_MODEL_LARGE),
        _ => Err(HSA_STATUS_ERROR_INVALID_ARGUMENT),
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_register_system_event_handler(
    callback: hsa_amd_system_event_callback_t,
    data: *mut c_void,
) -> hsa_status_t {
    call("hsa_amd_register_system_event_handler", |mut runtime| {
        let function = callback.ok_or(HSA_STATUS_ERROR_INVALID_ARGUMENT)?;
        let data = data as usize;
        (runtime.events.system_handlers).push(Callback { function, data });
        Ok(())
    })
}
