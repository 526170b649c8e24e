//! Copies and fills, and when each returns to its caller.

use std::sync::Arc;

use stand_in_common::memory::is_mapped;
use stand_in_common::stop;

use crate::error::{INVALID_VALUE, Result, require};
use crate::handles::Handle;
use crate::memory::{self, Kind, Region};
use crate::settings::SETTINGS;
use crate::stream::{self, Operation};
use crate::{context, entry};

/// A pageable source up to this size is staged at once. A larger one makes the caller wait.
const STAGING_SIZE: usize = 1 << 20;

/// Bytes in a row, rows in a slice, and slices.
pub type Extent = [usize; 3];

/// One side of a copy.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    /// The caller called it device memory, so the driver must know the address.
    pub must_be_known: bool,
}

impl Place {
    pub fn any(address: usize) -> Self {
        Self {
            address,
            row_pitch: 0,
            slice_pitch: 0,
            must_be_known: false,
        }
    }

    pub fn device(address: usize) -> Self {
        Self {
            must_be_known: true,
            ..Self::any(address)
        }
    }

    fn rows(self, [_, height, depth]: Extent) -> impl Iterator<Item = *mut u8> {
        let slices = (0..depth).map(move |z| self.address + z * self.slice_pitch);
        slices.flat_map(move |slice| (0..height).map(move |y| (slice + y * self.row_pitch) as _))
    }

    /// Checks a non-empty extent against the allocations. `None` stands for pageable memory.
    pub fn resolve(self, [width, height, depth]: Extent) -> Result<Option<Arc<Region>>> {
        require(height == 1 || self.row_pitch >= width, INVALID_VALUE)?;
        let steps = |count: usize, pitch: usize| (count - 1).saturating_mul(pitch);
        let slice = steps(height, self.row_pitch).saturating_add(width);
        require(depth == 1 || self.slice_pitch >= slice, INVALID_VALUE)?;
        let span = steps(depth, self.slice_pitch).saturating_add(slice);

        let region = memory::resolve(self.address, span)?;
        require(region.is_some() || !self.must_be_known, INVALID_VALUE)?;
        if region.is_none() && !is_mapped(self.address, span) {
            let (function, address) = (entry::function(), self.address);
            stop!("{function}: the {span} bytes at {address:#x} are not all mapped");
        }
        Ok(region)
    }
}

/// # Safety
/// Both places hold the extent.
unsafe fn copy_rows(to: Place, from: Place, extent: Extent) {
    for (to, from) in to.rows(extent).zip(from.rows(extent)) {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, extent[0]) };
    }
}

/// Copies on `stream`; with none, on the default stream, and waits.
pub fn copy(to: Place, mut from: Place, extent: Extent, stream: Option<Handle>) -> Result {
    context::current()?;
    let queue = stream::get(stream.unwrap_or(0))?;
    if extent.contains(&0) {
        return Ok(());
    }
    let (target, source) = (to.resolve(extent)?, from.resolve(extent)?);
    let on_host = |side: &Option<Arc<Region>>| side.as_ref().is_none_or(|r| r.kind.on_host());
    let size = extent.iter().product();
    let waits = stream.is_none()
        || target.is_none()
        || (on_host(&target) && on_host(&source))
        || (source.is_none() && size > STAGING_SIZE);

    let mut staged = Vec::new();
    if source.is_none() && !waits {
        staged.resize(size, 0_u8);
        let packed = Place {
            row_pitch: extent[0],
            slice_pitch: extent[0] * extent[1],
            ..Place::any(staged.as_mut_ptr() as usize)
        };
        // SAFETY: the source is mapped, and `staged` has the extent's size.
        unsafe { copy_rows(packed, from, extent) };
        from = packed;
    }
    let mark = queue.submit(Operation::device(move |_| {
        // SAFETY: regions and `staged` are kept until here, and a pageable side's owner waits.
        unsafe { copy_rows(to, from, extent) };
        drop((target, source, staged));
    }));
    if waits {
        mark.wait();
        queue.context.check()?;
    }
    Ok(())
}

/// Fills `height` rows of `width` values.
pub fn fill<T: Copy + Send + 'static>(
    address: usize,
    row_pitch: usize,
    value: T,
    [width, height]: [usize; 2],
    stream: Handle,
) -> Result {
    context::current()?;
    let stream = stream::get(stream)?;
    let extent = [width.saturating_mul(size_of::<T>()), height, 1];
    if extent.contains(&0) {
        return Ok(());
    }
    require(
        (address | row_pitch).is_multiple_of(size_of::<T>()),
        INVALID_VALUE,
    )?;
    let place = Place {
        row_pitch,
        ..Place::device(address)
    };
    let region = place.resolve(extent)?;
    let on_peer = |it: &Region| it.kind == Kind::Device && !it.context.is(&stream.context);
    require(
        !(SETTINGS.refuses_peer_fills && region.as_deref().is_some_and(on_peer)),
        INVALID_VALUE,
    )?;
    stream.submit(Operation::device(move |_| {
        for row in place.rows(extent) {
            // SAFETY: the row is aligned and lies in the region, which is kept until below.
            unsafe { fill_row(row.cast(), value, width) };
        }
        drop(region);
    }));
    Ok(())
}

/// Doubles what is written so far, which is quick in an unoptimised build too.
///
/// # Safety
/// `row` holds `width` values, and at least one.
pub unsafe fn fill_row<T: Copy>(row: *mut T, value: T, width: usize) {
    // SAFETY: the caller's promise.
    unsafe { row.write(value) };
    let mut done = 1;
    while done < width {
        let more = done.min(width - done);
        // SAFETY: both halves lie in the row.
        unsafe { row.add(done).copy_from_nonoverlapping(row, more) };
        done += more;
    }
}
