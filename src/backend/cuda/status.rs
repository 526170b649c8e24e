//! The driver's results. They arrive as integers, since newer drivers keep adding values.

use std::ffi::c_uint;

use cuda_driver_sys::CUresult;

use crate::types::Errc;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub c_uint);

macro_rules! statuses {
    ($($name:ident = $value:ident,)*) => {
        impl Status {
            $(pub const $name: Self = Self(CUresult::$value as c_uint);)*
        }
    };
}

statuses! {
    SUCCESS = CUDA_SUCCESS,
    INVALID_VALUE = CUDA_ERROR_INVALID_VALUE,
    OUT_OF_MEMORY = CUDA_ERROR_OUT_OF_MEMORY,
    NO_DEVICE = CUDA_ERROR_NO_DEVICE,
    INVALID_DEVICE = CUDA_ERROR_INVALID_DEVICE,
    INVALID_IMAGE = CUDA_ERROR_INVALID_IMAGE,
    INVALID_CONTEXT = CUDA_ERROR_INVALID_CONTEXT,
    NO_BINARY_FOR_GPU = CUDA_ERROR_NO_BINARY_FOR_GPU,
    INVALID_PTX = CUDA_ERROR_INVALID_PTX,
    JIT_COMPILER_NOT_FOUND = CUDA_ERROR_JIT_COMPILER_NOT_FOUND,
    INVALID_SOURCE = CUDA_ERROR_INVALID_SOURCE,
    SYMBOL_NOT_LINKED = CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND,
    NOT_FOUND = CUDA_ERROR_NOT_FOUND,
    NOT_READY = CUDA_ERROR_NOT_READY,
    LAUNCH_OUT_OF_RESOURCES = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
    PEER_ALREADY_ENABLED = CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
    COOPERATIVE_LAUNCH_TOO_LARGE = CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
    NOT_SUPPORTED = CUDA_ERROR_NOT_SUPPORTED,
}

impl Status {
    /// From CUDA 11.1, which is later than the bindings.
    const UNSUPPORTED_PTX_VERSION: Self = Self(222);

    pub fn code(self) -> Errc {
        match self {
            Self::INVALID_VALUE => Errc::InvalidValue,
            Self::OUT_OF_MEMORY | Self::LAUNCH_OUT_OF_RESOURCES => Errc::OutOfResources,
            Self::NO_DEVICE | Self::INVALID_DEVICE => Errc::InvalidDevice,
            Self::INVALID_IMAGE
            | Self::NO_BINARY_FOR_GPU
            | Self::INVALID_PTX
            | Self::INVALID_SOURCE
            | Self::UNSUPPORTED_PTX_VERSION => Errc::InvalidBinary,
            Self::JIT_COMPILER_NOT_FOUND => Errc::HostToolNotFound,
            Self::SYMBOL_NOT_LINKED => Errc::LinkFailure,
            Self::COOPERATIVE_LAUNCH_TOO_LARGE => Errc::InvalidSize,
            Self::NOT_FOUND => Errc::NotFound,
            Self::NOT_SUPPORTED => Errc::Unsupported,
            _ => Errc::BackendFailure,
        }
    }
}
