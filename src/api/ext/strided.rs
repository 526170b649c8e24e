//! Strided copies.

use std::ffi::c_void;

use crate::api::memory;
use crate::entry::extent;
use crate::error::Result;
use crate::runtime::{Device, Handle, Queue};
use crate::shape::{Pitch, Shape};
use crate::types::{Shape2d, Shape3d};

/// # Safety
/// As for [`copy_3d`].
pub unsafe fn copy_2d(
    queue: Option<Handle<Queue>>,
    to: *mut c_void,
    to_device: Handle<Device>,
    from: *const c_void,
    from_device: Handle<Device>,
    shape: Shape2d,
) -> Result<()> {
    let shape = Shape3d {
        width: shape.width,
        height: shape.height,
        depth: 1,
        dst_row_pitch: shape.dst_row_pitch,
        dst_slice_pitch: 0,
        src_row_pitch: shape.src_row_pitch,
        src_slice_pitch: 0,
    };
    // SAFETY: it is the same copy.
    unsafe { copy_3d(queue, to, to_device, from, from_device, shape) }
}

/// # Safety
/// Each pointer leads to as much memory as the shape says, unless that is plainly impossible.
pub unsafe fn copy_3d(
    queue: Option<Handle<Queue>>,
    to: *mut c_void,
    to_device: Handle<Device>,
    from: *const c_void,
    from_device: Handle<Device>,
    shape: Shape3d,
) -> Result<()> {
    let pitch = |row, slice| Pitch { row, slice };
    let shape = Shape::new(
        [shape.width, shape.height, shape.depth],
        pitch(shape.dst_row_pitch, shape.dst_slice_pitch),
        pitch(shape.src_row_pitch, shape.src_slice_pitch),
    )?;
    let to = extent("DstPtr", to, shape.span(shape.to))?;
    let from = extent("SrcPtr", from, shape.span(shape.from))?;
    // SAFETY: the caller vouches for both.
    unsafe { memory::copy_shape(queue, to, to_device, from, from_device, &shape) }
}
