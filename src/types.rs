//! The API's types under their Rust names, for every layer. They are generated from `api-spec/`.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

include!(concat!(env!("OUT_DIR"), "/generated/types.rs"));

static RELEASE: AtomicU32 = AtomicU32::new(OLDEST_RELEASE);

/// The release of LLVM whose ABI this copy of the library has, once `olInit` has been called.
#[inline]
pub(crate) fn release() -> u32 {
    RELEASE.load(Relaxed)
}

pub(crate) fn set_release(release: u32) {
    RELEASE.store(release, Relaxed);
}

/// An enum of the C API. A value's number follows from its place, which a release may change.
pub trait CEnum: Copy + PartialEq + 'static {
    const C_TYPE: &str;
    /// The numbers are 1, 2, 4… instead of 0, 1, 2…
    const IS_BITS: bool = false;

    /// Those of this library's release, in order.
    fn values() -> &'static [Self];

    fn c_name(self) -> &'static str;

    #[inline]
    fn from_number(number: u32) -> Option<Self> {
        let place = match Self::IS_BITS {
            true => number.is_power_of_two().then(|| number.ilog2())?,
            false => number,
        };
        Self::values().get(place as usize).copied()
    }

    fn number(self) -> u32 {
        let place = Self::values().iter().position(|it| *it == self);
        let place = place.expect("the library answers with values of its own release") as u32;
        if Self::IS_BITS { 1 << place } else { place }
    }
}

/// An enum as C holds it: any number at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Raw<E>(pub u32, PhantomData<E>);

impl<E: CEnum> From<E> for Raw<E> {
    fn from(value: E) -> Self {
        Self(value.number(), PhantomData)
    }
}

impl Dimensions {
    pub fn axes(self) -> [u32; 3] {
        [self.x, self.y, self.z]
    }

    /// The product of the axes, or `u64::MAX` if that is more.
    pub fn volume(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(self.z.into())
    }
}

impl From<[u32; 3]> for Dimensions {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// What C can pass as `NULL`, other than a raw pointer.
pub trait Nullable {
    fn is_null(&self) -> bool;
}

impl<Callback> Nullable for Option<Callback> {
    fn is_null(&self) -> bool {
        self.is_none()
    }
}
