//! Copies and fills.

use crate::context;
use crate::entry::driver;
use crate::error::{INVALID_CONTEXT, INVALID_VALUE, Result, require};
use crate::handles::Handle;
use crate::transfer::{Place, copy, fill};

const MEMORY_HOST: u32 = 1;
const MEMORY_DEVICE: u32 = 2;
const MEMORY_UNIFIED: u32 = 4;

/// The fields that say where one side of a strided copy lies.
#[repr(C)]
struct Location {
    memory_type: u32,
    host: usize,
    device: usize,
    array: Handle,
}

#[repr(C)]
struct Side2D {
    x: usize,
    y: usize,
    location: Location,
    pitch: usize,
}

#[repr(C)]
pub struct Side3D {
    x: usize,
    y: usize,
    z: usize,
    level: usize,
    location: Location,
    reserved: usize,
    pitch: usize,
    height: usize,
}

/// `CUDA_MEMCPY2D` or `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct Strided<Side, const DIMENSIONS: usize> {
    from: Side,
    to: Side,
    extent: [usize; DIMENSIONS],
}

impl Location {
    fn place(&self, [x, y, z]: [usize; 3], row_pitch: usize, rows: usize) -> Result<Place> {
        let base = match self.memory_type {
            MEMORY_HOST => Place::any(self.host),
            MEMORY_DEVICE => Place::device(self.device),
            MEMORY_UNIFIED => Place::any(self.device),
            _ => return Err(INVALID_VALUE),
        };
        require(row_pitch <= i32::MAX as usize, INVALID_VALUE)?;
        Ok(Place {
            address: base.address + (z * rows + y) * row_pitch + x,
            row_pitch,
            slice_pitch: rows * row_pitch,
            ..base
        })
    }
}

impl Side2D {
    fn place(&self) -> Result<Place> {
        self.location.place([self.x, self.y, 0], self.pitch, 0)
    }
}

impl Side3D {
    fn place(&self) -> Result<Place> {
        require(self.level == 0 && self.reserved == 0, INVALID_VALUE)?;
        self.location
            .place([self.x, self.y, self.z], self.pitch, self.height)
    }
}

impl Strided<Side3D, 3> {
    /// The destination, the source and the extent.
    pub fn parts(&self) -> Result<(Place, Place, [usize; 3])> {
        Ok((self.to.place()?, self.from.place()?, self.extent))
    }
}

driver! { Work:
    fn cuMemcpyHtoD_v2(to: usize, from: usize, size: usize) {
        copy(Place::device(to), Place::any(from), [size, 1, 1], None)
    }

    fn cuMemcpyDtoH_v2(to: usize, from: usize, size: usize) {
        copy(Place::any(to), Place::device(from), [size, 1, 1], None)
    }

    fn cuMemcpyAsync(to: usize, from: usize, size: usize, stream: Handle) {
        copy(Place::any(to), Place::any(from), [size, 1, 1], Some(stream))
    }

    fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        copy(Place::device(to), Place::any(from), [size, 1, 1], Some(stream))
    }

    fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        copy(Place::any(to), Place::device(from), [size, 1, 1], Some(stream))
    }

    fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, size: usize, stream: Handle) {
        copy(Place::device(to), Place::device(from), [size, 1, 1], Some(stream))
    }

    fn cuMemcpyPeerAsync(
        to: usize,
        to_context: Handle,
        from: usize,
        from_context: Handle,
        size: usize,
        stream: Handle,
    ) {
        for handle in [to_context, from_context] {
            context::active(context::device_of(handle)).ok_or(INVALID_CONTEXT)?.check()?;
        }
        copy(Place::device(to), Place::device(from), [size, 1, 1], Some(stream))
    }

    fn cuMemcpy2DAsync_v2(request: Option<&Strided<Side2D, 2>>, stream: Handle) {
        let Strided { from, to, extent: [width, height] } = request.ok_or(INVALID_VALUE)?;
        copy(to.place()?, from.place()?, [*width, *height, 1], Some(stream))
    }

    fn cuMemcpy3DAsync_v2(request: Option<&Strided<Side3D, 3>>, stream: Handle) {
        let (to, from, extent) = request.ok_or(INVALID_VALUE)?.parts()?;
        copy(to, from, extent, Some(stream))
    }

    fn cuMemsetD8Async(to: usize, value: u8, count: usize, stream: Handle) {
        fill(to, 0, value, [count, 1], stream)
    }

    fn cuMemsetD16Async(to: usize, value: u16, count: usize, stream: Handle) {
        fill(to, 0, value, [count, 1], stream)
    }

    fn cuMemsetD32Async(to: usize, value: u32, count: usize, stream: Handle) {
        fill(to, 0, value, [count, 1], stream)
    }

    fn cuMemsetD2D8Async(to: usize, pitch: usize, value: u8, x: usize, y: usize, stream: Handle) {
        fill(to, pitch, value, [x, y], stream)
    }

    fn cuMemsetD2D16Async(to: usize, pitch: usize, value: u16, x: usize, y: usize, stream: Handle) {
        fill(to, pitch, value, [x, y], stream)
    }

    fn cuMemsetD2D32Async(to: usize, pitch: usize, value: u32, x: usize, y: usize, stream: Handle) {
        fill(to, pitch, value, [x, y], stream)
    }
}
