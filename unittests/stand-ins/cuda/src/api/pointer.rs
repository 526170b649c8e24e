//! What the driver says of an address.

use std::ffi::c_void;

use crate::context;
use crate::entry::driver;
use crate::error::{INVALID_VALUE, Result, require};
use crate::memory::{self, Kind, Region};
use crate::settings::SETTINGS;

const CONTEXT: i32 = 1;
const MEMORY_TYPE: i32 = 2;
const DEVICE_POINTER: i32 = 3;
const HOST_POINTER: i32 = 4;
const IS_MANAGED: i32 = 8;
const DEVICE_ORDINAL: i32 = 9;
const RANGE_START: i32 = 11;
const RANGE_SIZE: i32 = 12;

/// The ordinal of an address that belongs to no device.
const NO_ORDINAL: usize = -2_i32 as usize;

/// `None` where the region has no such property.
fn value(attribute: i32, region: &Region, address: usize) -> Option<usize> {
    let (on_host, managed) = (region.kind.on_host(), region.kind == Kind::Managed);
    match attribute {
        CONTEXT => Some(context::handle(region.context.device)),
        MEMORY_TYPE => Some(if on_host { 1 } else { 2 }),
        DEVICE_POINTER => Some(region.for_kernels(address)),
        HOST_POINTER => (on_host || managed).then_some(address),
        IS_MANAGED => Some(managed.into()),
        DEVICE_ORDINAL => Some(region.context.device.ordinal as usize),
        RANGE_START => Some(region.start),
        RANGE_SIZE => Some(region.size),
        _ => None,
    }
}

/// # Safety
/// `out` is NULL or has room for the attribute's type.
unsafe fn write(out: *mut c_void, attribute: i32, value: usize) -> Result {
    require(!out.is_null(), INVALID_VALUE)?;
    // SAFETY: the caller's promise.
    unsafe {
        match attribute {
            MEMORY_TYPE | IS_MANAGED | DEVICE_ORDINAL => out.cast::<u32>().write(value as u32),
            CONTEXT | DEVICE_POINTER | HOST_POINTER | RANGE_START | RANGE_SIZE => {
                out.cast::<usize>().write(value);
            }
            _ => return Err(INVALID_VALUE),
        }
    }
    Ok(())
}

driver! { Plain:
    fn cuPointerGetAttribute(out: *mut c_void, attribute: i32, address: usize) {
        let found = memory::containing(address).and_then(|r| value(attribute, &r, address));
        // SAFETY: the caller gave room for the attribute.
        unsafe { write(out, attribute, found.ok_or(INVALID_VALUE)?) }
    }

    fn cuPointerGetAttributes(
        count: u32,
        attributes: *const i32,
        outs: *const *mut c_void,
        address: usize,
    ) {
        require(!attributes.is_null() && !outs.is_null(), INVALID_VALUE)?;
        context::admit_query()?;
        let region = memory::containing(address);
        require(region.is_some() || !SETTINGS.refuses_pageable, INVALID_VALUE)?;
        (0..count as usize).try_for_each(|index| {
            // SAFETY: both lists have `count` entries.
            let (attribute, out) = unsafe { (*attributes.add(index), *outs.add(index)) };
            let found = region.as_ref().and_then(|region| value(attribute, region, address));
            let absent = match attribute {
                DEVICE_ORDINAL => NO_ORDINAL,
                MEMORY_TYPE | IS_MANAGED => (region.is_none() && SETTINGS.claims_pageable).into(),
                _ => 0,
            };
            // SAFETY: the caller gave room for each attribute.
            unsafe { write(out, attribute, found.unwrap_or(absent)) }
        })
    }
}
