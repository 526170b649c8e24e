//! The handlers that `api-spec/` names, a file per object. Each gets validated arguments in their
//! Rust form, and makes one typed call on the runtime.

pub mod device;
pub mod event;
pub mod ext;
pub mod kernel;
pub mod library;
pub mod memory;
pub mod platform;
pub mod program;
mod query;
pub mod queue;
mod rpc_callback;
pub mod symbol;

pub use query::Query;

use crate::error::{Result, error};
use crate::runtime::{Device, Event, Handle, Platform, Program, Queue, Symbol};
use crate::types::{
    CEnum, DeviceHandle, EventHandle, PlatformHandle, ProgramHandle, QueueHandle, Raw, SymbolHandle,
};

/// An item of one of the program's arrays, which may start at any address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(T);

impl<E: CEnum> Raw<E> {
    pub fn check(self) -> Result<E> {
        let (number, name) = (self.0, E::C_TYPE);
        E::from_number(number).ok_or_else(|| {
            error!(
                InvalidEnumeration,
                "{} is not a value of {name}", number as i32
            )
        })
    }
}

/// Says which object of the runtime each kind of C handle names.
macro_rules! handles {
    ($($raw:ident => $object:ident),*) => {$(
        impl From<$raw> for Handle<$object> {
            fn from(raw: $raw) -> Self {
                Self::from_bits(raw.0)
            }
        }

        impl From<Handle<$object>> for $raw {
            fn from(handle: Handle<$object>) -> Self {
                Self(handle.bits())
            }
        }
    )*};
}

handles! {
    PlatformHandle => Platform,
    DeviceHandle => Device,
    QueueHandle => Queue,
    EventHandle => Event,
    ProgramHandle => Program,
    SymbolHandle => Symbol
}
