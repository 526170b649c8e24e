//! What the generated code uses to check C arguments and give them Rust types.

use std::ffi::c_void;

use crate::api::Unaligned;
use crate::error::{Error, Result, error};
use crate::extent::Extent;
use crate::types::Errc;

#[inline(always)]
pub fn refuse_if(holds: bool, code: Errc, condition: &str) -> Result<()> {
    #[cold]
    fn refusal(code: Errc, condition: &str) -> Error {
        Error::new(code, format_args!("validation failure: {condition}"))
    }
    if holds {
        Err(refusal(code, condition))
    } else {
        Ok(())
    }
}

#[inline]
pub fn extent(name: &str, start: *const c_void, len: usize) -> Result<Extent> {
    check_range(name, start.cast::<u8>(), len)?;
    Ok(Extent::new(start.expose_provenance(), len))
}

/// # Safety
/// `start` points to `len` items that stay unchanged for `'a`, unless that is plainly impossible.
#[inline]
pub unsafe fn slice<'a, T>(name: &str, start: *const T, len: usize) -> Result<&'a [T]> {
    const { assert!(align_of::<T>() == 1) };
    if len == 0 {
        return Ok(&[]);
    }
    check_range(name, start, len)?;
    // SAFETY: any address is aligned, the size is possible, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, len) })
}

/// # Safety
/// As for [`slice`].
#[inline]
pub unsafe fn items<'a, T: Copy>(
    name: &str,
    start: *const T,
    len: usize,
) -> Result<&'a [Unaligned<T>]> {
    // SAFETY: `Unaligned<T>` is a `T` in all but alignment.
    unsafe { slice(name, start.cast(), len) }
}

/// Catches a negative length, which C turns into a huge one.
#[inline]
fn check_range<T>(name: &str, start: *const T, len: usize) -> Result<()> {
    let bytes = len.checked_mul(size_of::<T>());
    let bytes = bytes.filter(|&bytes| isize::try_from(bytes).is_ok());
    if bytes
        .and_then(|bytes| start.addr().checked_add(bytes))
        .is_none()
    {
        return Err(bad_range(name, start.cast(), len));
    }
    Ok(())
}

#[cold]
fn bad_range(name: &str, start: *const u8, len: usize) -> Error {
    error!(
        InvalidSize,
        "{name} is {start:p} with a length of {len}, which no address space holds"
    )
}
