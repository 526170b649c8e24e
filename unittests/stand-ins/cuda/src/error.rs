use std::ffi::CStr;

/// A `CUresult` other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub i32);

pub type Result<T = ()> = std::result::Result<T, Error>;

pub fn require(condition: bool, otherwise: Error) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub fn code(result: Result) -> i32 {
    result.err().map_or(0, |error| error.0)
}

macro_rules! errors {
    (used { $($name:ident = $code:literal $text:literal,)* }
     injected { $($other:ident = $other_code:literal $other_text:literal,)* }) => {
        $(pub const $name: Error = Error($code);)*

        /// A code's name and description.
        pub fn describe(code: i32) -> Option<(&'static CStr, &'static CStr)> {
            let (name, text) = match code {
                0 => ("CUDA_SUCCESS\0", c"no error"),
                $($code => (concat!("CUDA_ERROR_", stringify!($name), "\0"), $text),)*
                $($other_code => (concat!("CUDA_ERROR_", stringify!($other), "\0"), $other_text),)*
                _ => return None,
            };
            Some((CStr::from_bytes_with_nul(name.as_bytes()).ok()?, text))
        }
    };
}

errors! {
    used {
        INVALID_VALUE = 1 c"invalid argument",
        OUT_OF_MEMORY = 2 c"out of memory",
        NOT_INITIALIZED = 3 c"the driver is not initialised",
        NO_DEVICE = 100 c"no CUDA device is visible",
        INVALID_DEVICE = 101 c"invalid device ordinal",
        INVALID_IMAGE = 200 c"the image is invalid",
        INVALID_CONTEXT = 201 c"invalid device context",
        NO_BINARY_FOR_GPU = 209 c"the image has no code for this device",
        UNSUPPORTED_LIMIT = 215 c"the device has no such limit",
        PEER_ACCESS_UNSUPPORTED = 217 c"these devices are not peers",
        INVALID_PTX = 218 c"the PTX did not compile",
        UNSUPPORTED_PTX_VERSION = 222 c"the PTX is newer than the driver",
        INVALID_HANDLE = 400 c"invalid resource handle",
        NOT_FOUND = 500 c"named symbol not found",
        NOT_READY = 600 c"device not ready",
        ILLEGAL_ADDRESS = 700 c"a kernel made an illegal memory access",
        LAUNCH_OUT_OF_RESOURCES = 701 c"the launch asks for too many resources",
        PEER_ACCESS_ALREADY_ENABLED = 704 c"peer access is already enabled",
        CONTEXT_IS_DESTROYED = 709 c"the context is destroyed",
        HOST_MEMORY_ALREADY_REGISTERED = 712 c"some of the memory is already registered",
        HOST_MEMORY_NOT_REGISTERED = 713 c"the memory is not registered",
        LAUNCH_FAILED = 719 c"unspecified launch failure",
        COOPERATIVE_LAUNCH_TOO_LARGE = 720 c"too many blocks in a cooperative launch",
        NOT_SUPPORTED = 801 c"operation not supported",
    }
    injected {
        DEINITIALIZED = 4 c"the driver is shutting down",
        STUB_LIBRARY = 34 c"the driver is a stub library",
        DEVICE_UNAVAILABLE = 46 c"the device is busy or unavailable",
        ECC_UNCORRECTABLE = 214 c"uncorrectable ECC error",
        OPERATING_SYSTEM = 304 c"a system call failed",
        LAUNCH_TIMEOUT = 702 c"the launch timed out",
        PRIMARY_CONTEXT_ACTIVE = 708 c"the primary context is already active",
        ASSERT = 710 c"an assertion failed on the device",
        ILLEGAL_INSTRUCTION = 715 c"a kernel met an illegal instruction",
        MISALIGNED_ADDRESS = 716 c"a kernel used a misaligned address",
        NOT_PERMITTED = 800 c"operation not permitted",
        SYSTEM_DRIVER_MISMATCH = 803 c"the driver and the kernel module differ in version",
        UNKNOWN = 999 c"unknown error",
    }
}
