//! `OFFLOAD_TRACE`: a line on stderr for each call. Scripts read these, so the format is LLVM's to
//! the byte, its oddities included. Unlike LLVM, we never read past what the program gave us.

use std::ffi::{c_char, c_void};

use crate::error::Result;
use crate::os::write_to_stderr;
use crate::types::{CEnum, Raw};
use crate::{api, runtime};

const UNKNOWN: &str = "unknown enumerator";

type Fields<'a> = Vec<(&'a str, String)>;

/// The name is written before the call, so that a hang or a crash shows where it is.
pub struct Line {
    /// The name, if it has not been written yet.
    unwritten: String,
}

impl Line {
    pub fn begin(call: &str) -> Self {
        let mut unwritten = format!("---> {call}");
        if is_on() {
            write_to_stderr(&std::mem::take(&mut unwritten));
        }
        Self { unwritten }
    }

    pub fn end(self, arguments: &dyn Fn() -> Fields<'static>, outcome: &Result<()>) {
        if !is_on() {
            return;
        }
        let outcome = match outcome {
            Ok(()) => "OL_SUCCESS".into(),
            Err(error) => format!("{}\n     *Error Details* {error} ", error.code().c_name()),
        };
        write_to_stderr(&format!(
            "{}({})-> {outcome}\n",
            self.unwritten,
            list(&arguments())
        ));
    }
}

fn is_on() -> bool {
    api::library::trace_was_asked_for() && runtime::RUNTIME.check_running().is_ok()
}

fn list(fields: &[(&str, String)]) -> String {
    let fields = fields
        .iter()
        .map(|(name, value)| format!(".{name} = {value}"));
    Vec::from_iter(fields).join(", ")
}

fn structure(c_type: &str, fields: &[(&str, String)]) -> String {
    format!("(struct {c_type}){{{}}}", list(fields))
}

pub fn address(address: usize) -> String {
    match address {
        0 => "nullptr".into(),
        _ => Hex(address).show(),
    }
}

/// A value whose every bit pattern is valid, and its text.
pub trait Show: Copy {
    fn show(self) -> String;
}

macro_rules! show_in_decimal {
    ($($number:ty),*) => {$(
        impl Show for $number {
            fn show(self) -> String {
                self.to_string()
            }
        }
    )*};
}
show_in_decimal!(u8, u32, u64, usize, f32);

impl Show for bool {
    fn show(self) -> String {
        u8::from(self).show()
    }
}

/// An address that shows as `0x0` when it is NULL.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Hex(pub usize);

impl Show for Hex {
    fn show(self) -> String {
        format!("{:#x}", self.0)
    }
}

impl Show for *const c_void {
    fn show(self) -> String {
        address(self.addr())
    }
}

impl Show for *mut c_void {
    fn show(self) -> String {
        address(self.addr())
    }
}

impl<E: CEnum> Show for Raw<E> {
    fn show(self) -> String {
        E::from_number(self.0).map_or(UNKNOWN, E::c_name).into()
    }
}

/// `ADDRESS (VALUE)`, or only the address if it is NULL or not `readable`.
fn pointer_and(pointer: usize, readable: bool, value: impl FnOnce() -> String) -> String {
    match pointer != 0 && readable {
        true => format!("{pointer:#x} ({})", value()),
        false => address(pointer),
    }
}

/// # Safety
/// If `readable`, the pointer is NULL or points to a `T`.
pub unsafe fn pointee<T: Show>(pointer: *const T, readable: bool) -> String {
    // SAFETY: the caller vouches for it.
    let read = || unsafe { pointer.read_unaligned() };
    pointer_and(pointer.addr(), readable, || read().show())
}

/// # Safety
/// The pointer is NULL, or points to a C string or to `capacity` bytes.
pub unsafe fn text(pointer: *const c_char, capacity: usize) -> String {
    pointer_and(pointer.addr(), true, || {
        // SAFETY: the reads end at the first NUL or at the capacity.
        let bytes = (0..capacity).map(|at| unsafe { pointer.cast::<u8>().add(at).read() });
        String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into()
    })
}

/// An enum of properties, each of which knows the type of its value.
pub trait ShowValue: CEnum {
    /// # Safety
    /// `value` points to `capacity` bytes.
    unsafe fn show_value(self, value: *const c_void, capacity: usize) -> String;
}

/// # Safety
/// `value` is NULL or points to `capacity` bytes.
pub unsafe fn property_value<P: ShowValue>(
    property: Raw<P>,
    value: *const c_void,
    capacity: usize,
) -> String {
    match P::from_number(property.0) {
        _ if value.is_null() => value.show(),
        // SAFETY: the caller vouches for it.
        Some(property) => unsafe { property.show_value(value, capacity) },
        None => UNKNOWN.into(),
    }
}

unsafe fn sized_value<T: Show>(value: *const c_void, capacity: usize) -> String {
    // SAFETY: a `T` is read only if it fits in the `capacity` bytes of `show_value`.
    unsafe { pointee(value.cast::<T>(), size_of::<T>() <= capacity) }
}

/// LLVM prints such a value's place twice, and then the result of its own printing function.
unsafe fn address_value(value: *const c_void, capacity: usize) -> String {
    pointer_and(value.addr(), size_of::<*const c_void>() <= capacity, || {
        // SAFETY: as for `sized_value`.
        let inner = unsafe { sized_value::<*const c_void>(value, capacity) };
        inner + "0x0"
    })
}

#[allow(
    unsafe_op_in_unsafe_fn,
    reason = "each passes on the promise of `show_value`"
)]
mod generated {
    use super::*;
    use crate::types::*;

    include!(concat!(env!("OUT_DIR"), "/generated/trace.rs"));
}
