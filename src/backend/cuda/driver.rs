//! `libcuda`, loaded at run time. `cuda-driver-sys` supplies the types and constants.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::ptr;

use cuda_driver_sys::{
    CUDA_KERNEL_NODE_PARAMS, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS, CUcontext, CUdevice,
    CUdevice_attribute, CUdeviceptr, CUevent, CUfunction, CUfunction_attribute, CUgraph,
    CUgraphExec, CUgraphNode, CUjit_option, CUlimit, CUmodule, CUoccupancyB2DSize,
    CUpointer_attribute, CUstream, CUstreamCaptureMode, CUuuid,
};
use libloading::Library;

use super::status::Status;
use crate::error::{Error, Result, error};
use crate::exit;

/// A handle of the driver's. All of them may be used from any thread.
#[derive(Debug)]
pub struct Raw<P>(pub P);

// SAFETY: the driver API is thread-safe, and its handles are not tied to a thread.
unsafe impl<T> Send for Raw<*mut T> {}
// SAFETY: as above; graphs, the one exception, are only used behind `&mut`.
unsafe impl<T> Sync for Raw<*mut T> {}

macro_rules! functions {
    (
        required { $($name:ident($($type:ty),*);)* }
        optional { $($new_name:ident($($new_type:ty),*);)* }
    ) => {
        #[allow(non_snake_case, reason = "each field has the name of its function")]
        pub struct Driver {
            $(pub $name: unsafe extern "C" fn($($type),*) -> Status,)*
            $(pub $new_name: Option<unsafe extern "C" fn($($new_type),*) -> Status>,)*
        }

        impl Driver {
            fn resolve(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of `cuda.h`, and the library is never unloaded.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        $($new_name: library.get(stringify!($new_name).as_bytes()).ok().map(|f| *f),)*
                    })
                }
            }
        }
    };
}

functions! {
    required {
        cuInit(c_uint);
        cuDriverGetVersion(*mut c_int);
        cuGetErrorName(Status, *mut *const c_char);
        cuGetErrorString(Status, *mut *const c_char);

        cuDeviceGetCount(*mut c_int);
        cuDeviceGet(*mut CUdevice, c_int);
        cuDeviceGetName(*mut c_char, c_int, CUdevice);
        cuDeviceGetUuid_v2(*mut CUuuid, CUdevice);
        cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
        cuDeviceTotalMem_v2(*mut usize, CUdevice);
        cuDeviceCanAccessPeer(*mut c_int, CUdevice, CUdevice);
        cuDevicePrimaryCtxGetState(CUdevice, *mut c_uint, *mut c_int);
        cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
        cuDevicePrimaryCtxRelease_v2(CUdevice);

        cuCtxSetCurrent(CUcontext);
        cuCtxPushCurrent_v2(CUcontext);
        cuCtxPopCurrent_v2(*mut CUcontext);
        cuCtxSetLimit(CUlimit, usize);
        cuCtxEnablePeerAccess(CUcontext, c_uint);

        cuMemAlloc_v2(*mut CUdeviceptr, usize);
        cuMemAllocManaged(*mut CUdeviceptr, usize, c_uint);
        cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
        cuMemGetInfo_v2(*mut usize, *mut usize);
        // Without a version in its name, it takes a device and no location.
        cuMemPrefetchAsync(CUdeviceptr, usize, CUdevice, CUstream);
        cuMemFree_v2(CUdeviceptr);
        cuMemFreeHost(*mut c_void);
        cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, c_uint);
        cuMemHostRegister_v2(*mut c_void, usize, c_uint);
        cuMemHostUnregister(*mut c_void);
        cuPointerGetAttributes(c_uint, *mut CUpointer_attribute, *mut *mut c_void, CUdeviceptr);
        cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
        cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
        cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
        cuMemcpy3DAsync_v2(*const CUDA_MEMCPY3D, CUstream);
        cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);
        cuMemsetD16Async(CUdeviceptr, u16, usize, CUstream);
        cuMemsetD32Async(CUdeviceptr, u32, usize, CUstream);

        cuModuleLoadDataEx(*mut CUmodule, *const c_void, c_uint, *mut CUjit_option, *mut *mut c_void);
        cuModuleUnload(CUmodule);
        cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
        cuModuleGetGlobal_v2(*mut CUdeviceptr, *mut usize, CUmodule, *const c_char);
        cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
        cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
        cuOccupancyMaxPotentialBlockSize(*mut c_int, *mut c_int, CUfunction, CUoccupancyB2DSize, usize, c_int);
        cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, CUfunction, c_int, usize);
        cuLaunchCooperativeKernel(
            CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
            *mut *mut c_void
        );
        cuLaunchKernel(
            CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
            *mut *mut c_void, *mut *mut c_void
        );

        cuStreamCreate(*mut CUstream, c_uint);
        cuStreamDestroy_v2(CUstream);
        cuStreamQuery(CUstream);
        cuStreamSynchronize(CUstream);
        cuStreamWaitEvent(CUstream, CUevent, c_uint);
        cuEventCreate(*mut CUevent, c_uint);
        cuEventDestroy_v2(CUevent);
        cuEventRecord(CUevent, CUstream);
        cuEventQuery(CUevent);
        cuEventSynchronize(CUevent);

        // Without a version in their names, these take the first version of the node's struct.
        cuGraphAddKernelNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_KERNEL_NODE_PARAMS);
        cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_KERNEL_NODE_PARAMS);
        cuGraphAddMemsetNode(
            *mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_MEMSET_NODE_PARAMS, CUcontext
        );
        cuGraphAddMemcpyNode(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_MEMCPY3D, CUcontext);
        cuGraphExecMemsetNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_MEMSET_NODE_PARAMS, CUcontext);
        cuGraphExecMemcpyNodeSetParams(CUgraphExec, CUgraphNode, *const CUDA_MEMCPY3D, CUcontext);
        cuGraphCreate(*mut CUgraph, c_uint);
        cuGraphDestroy(CUgraph);
        cuGraphInstantiateWithFlags(*mut CUgraphExec, CUgraph, u64);
        cuGraphLaunch(CUgraphExec, CUstream);
        cuGraphExecDestroy(CUgraphExec);
    }
    optional {
        cuEventElapsedTime(*mut f32, CUevent, CUevent);
        cuFuncGetParamInfo(CUfunction, usize, *mut usize, *mut usize);
        cuThreadExchangeStreamCaptureMode(*mut CUstreamCaptureMode);
    }
}

/// `call!(driver, cuInit(0))` makes the call and turns its status into a `Result`.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $driver.check($crate::exit::guard(|| ($driver.$name)($($argument),*)), stringify!($name))
    };
}

pub(super) use call;

impl Driver {
    pub fn load() -> Result<Self> {
        // SAFETY: the driver's initialisers make no demands on the caller.
        let open = |name| unsafe { Library::new(name) };
        let library = open("libcuda.so.1")
            .or_else(|cause| open("libcuda.so").or(Err(cause)))
            .map_err(|cause| {
                error!(
                    NotFound,
                    "{cause}; an NVIDIA GPU needs NVIDIA's driver installed"
                )
            })?;
        // Objects of ours may call it until the process ends.
        Self::resolve(&ManuallyDrop::new(library)).map_err(|cause| {
            error!(
                Unsupported,
                "{cause}; the driver must support CUDA 11.8 or later"
            )
        })
    }

    #[inline]
    pub fn check(&self, status: Status, function: &str) -> Result<()> {
        if status == Status::SUCCESS {
            Ok(())
        } else {
            Err(self.error(status, function))
        }
    }

    #[cold]
    pub fn error(&self, status: Status, function: &str) -> Error {
        let text = |describe: unsafe extern "C" fn(Status, *mut *const c_char) -> Status| {
            let mut text = ptr::null();
            // SAFETY: on success the driver points `text` at a static string.
            unsafe {
                let found = exit::guard(|| describe(status, &mut text));
                let known = found == Status::SUCCESS && !text.is_null();
                known.then(|| CStr::from_ptr(text).to_string_lossy())
            }
        };
        let name =
            text(self.cuGetErrorName).unwrap_or_else(|| format!("error {}", status.0).into());
        let meaning = text(self.cuGetErrorString).map_or(String::new(), |text| format!(": {text}"));
        Error::new(
            status.code(),
            format_args!("{function} failed with {name}{meaning}"),
        )
    }
}
