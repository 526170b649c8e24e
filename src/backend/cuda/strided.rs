//! Strided copies, in the driver's terms.

use std::ptr;

use cuda_driver_sys::CUDA_MEMCPY3D;
use cuda_driver_sys::CUmemorytype::{self, *};

use super::memory::device_pointer;
use crate::backend::{Home, Place};
use crate::shape::{Pitch, Shape};

/// `CU_DEVICE_ATTRIBUTE_MAX_PITCH`, which is an `int`.
const LARGEST_PITCH: usize = i32::MAX as usize;

/// `None` unless each slice is a whole number of rows after the last, and the pitches fit.
pub fn describe(to: Place, from: Place, shape: &Shape) -> Option<CUDA_MEMCPY3D> {
    let height = |Pitch { row, slice }| {
        (row <= LARGEST_PITCH && slice.is_multiple_of(row)).then(|| slice / row)
    };
    Some(CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: memory_type(from),
        srcHost: from.extent.as_ptr(),
        srcDevice: device_pointer(from.extent),
        srcArray: ptr::null_mut(),
        reserved0: ptr::null_mut(),
        srcPitch: shape.from.row,
        srcHeight: height(shape.from)?,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: memory_type(to),
        dstHost: to.extent.as_ptr(),
        dstDevice: device_pointer(to.extent),
        dstArray: ptr::null_mut(),
        reserved1: ptr::null_mut(),
        dstPitch: shape.to.row,
        dstHeight: height(shape.to)?,
        WidthInBytes: shape.width,
        Height: shape.rows,
        Depth: shape.slices,
    })
}

/// It says which of the two addresses the driver reads. A unified one may be any GPU's.
fn memory_type(place: Place) -> CUmemorytype {
    match place.home {
        Home::Host | Home::Pageable | Home::Pinned => CU_MEMORYTYPE_HOST,
        Home::Device(_) | Home::Managed => CU_MEMORYTYPE_UNIFIED,
    }
}
