// Generated from api-spec/ by `make generated`. Do not edit.

/// cbindgen:ignore
type ol_device_handle_t = DeviceHandle;

/// cbindgen:ignore
type ol_queue_handle_t = QueueHandle;

/// cbindgen:ignore
type ol_result_t = Result;

/// cbindgen:ignore
type olx_rpc_handler_cb_t = Option<RpcHandlerCb>;

/// cbindgen:ignore
type olx_shape_2d_t = Shape2d;

/// cbindgen:ignore
type olx_shape_3d_t = Shape3d;

/// Like olMemcpy, for rows with gaps between them. The gaps are neither read nor written.
///
/// Each side lies in one allocation, from its first byte to its last. The two may overlap. No alignment
/// is needed, and a size of 0 copies nothing.
///
/// @param Queue (may be NULL) orders the copy; with none, it is done on return
/// @param DstPtr the first byte to write
/// @param DstDevice whose memory that is
/// @param SrcPtr the first byte to read
/// @param SrcDevice whose memory that is
/// @param Shape the sizes and pitches, read at once
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Shape`
/// @retval OL_ERRC_INVALID_SIZE if a pitch is less than the width, or a side runs past the end of its allocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxMemcpy2D(
    Queue: ol_queue_handle_t,
    DstPtr: *mut std::ffi::c_void,
    DstDevice: ol_device_handle_t,
    SrcPtr: *const std::ffi::c_void,
    SrcDevice: ol_device_handle_t,
    Shape: *const olx_shape_2d_t,
) -> ol_result_t {
    enter(
        calls::Memcpy2D {
            Queue,
            DstPtr,
            DstDevice,
            SrcPtr,
            SrcDevice,
            Shape,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxMemcpy2D, olxMemcpy2D@@@OLX1.0");

/// Like olxMemcpy2D, for several slices of rows.
///
/// @param Queue (may be NULL) orders the copy; with none, it is done on return
/// @param DstPtr the first byte to write
/// @param DstDevice whose memory that is
/// @param SrcPtr the first byte to read
/// @param SrcDevice whose memory that is
/// @param Shape the sizes and pitches, read at once
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Shape`
/// @retval OL_ERRC_INVALID_SIZE if a row or a slice reaches into the next, or a side runs past the end of its allocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxMemcpy3D(
    Queue: ol_queue_handle_t,
    DstPtr: *mut std::ffi::c_void,
    DstDevice: ol_device_handle_t,
    SrcPtr: *const std::ffi::c_void,
    SrcDevice: ol_device_handle_t,
    Shape: *const olx_shape_3d_t,
) -> ol_result_t {
    enter(
        calls::Memcpy3D {
            Queue,
            DstPtr,
            DstDevice,
            SrcPtr,
            SrcDevice,
            Shape,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxMemcpy3D, olxMemcpy3D@@@OLX1.0");

/// Gives freed memory back to the drivers now, on all devices, for another library or process to use.
///
/// It waits for the work that may use the freed blocks, but passes over those whose work is behind a host
/// function. CUDA's driver also waits for every running kernel. A freed block of up to 256 KiB
/// stays cached while it shares a driver's allocation with a live one.
///
/// @retval OL_ERRC_UNSUPPORTED if it is called from a kernel's host call, and the driver would wait for that kernel
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxEmptyMemCache() -> ol_result_t {
    enter(calls::EmptyMemCache {}, std::ptr::null())
}

std::arch::global_asm!(".symver olxEmptyMemCache, olxEmptyMemCache@@@OLX1.0");

/// Gives a CUDA device's primary context, and makes it current on this thread. It is the library's
/// until the last olShutDown. Unless OFFLOAD_BATCH is on, the device's later launches are not batched,
/// so cuCtxSynchronize covers them.
///
/// @param Device a CUDA device
/// @param[out] Context its CUcontext
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Context`
/// @retval OL_ERRC_UNSUPPORTED if Device is of another kind
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetCudaContext(
    Device: ol_device_handle_t,
    Context: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        calls::GetCudaContext {
            Device,
            Context,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxGetCudaContext, olxGetCudaContext@@@OLX1.0");

/// Gives the stream of a queue on a CUDA device, valid until the queue is destroyed. Work that the
/// program adds to it counts as the queue's: it comes after the queue's earlier work, and later work,
/// waits, events and olMemFree come after it. The stream must not be destroyed or captured.
///
/// From now on, a call that adds work to the queue returns only once the stream has that work. So
/// olLaunchHostFunction waits for the function to return, and so does olWaitEvents for any host
/// function ahead of its events.
///
/// @param Queue a queue of a CUDA device
/// @param[out] Stream its CUstream
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Stream`
/// @retval OL_ERRC_UNSUPPORTED if the queue's device is of another kind
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetCudaStream(
    Queue: ol_queue_handle_t,
    Stream: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        calls::GetCudaStream {
            Queue,
            Stream,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxGetCudaStream, olxGetCudaStream@@@OLX1.0");

/// Gives an AMD device's HSA agent. Work that the program gives it is ordered against no queue.
///
/// @param Device an AMD device
/// @param[out] Agent the handle of its hsa_agent_t
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Agent`
/// @retval OL_ERRC_UNSUPPORTED if Device is of another kind
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetHsaAgent(
    Device: ol_device_handle_t,
    Agent: *mut u64,
) -> ol_result_t {
    enter(
        calls::GetHsaAgent {
            Device,
            Agent,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxGetHsaAgent, olxGetHsaAgent@@@OLX1.0");

/// Has a function serve an opcode, for the kernels of all devices, until the last olShutDown.
///
/// A client may close its port after a send without waiting for the answer, but only if OneWay is set.
/// Then every wait for a queue also waits for such calls, so their handler must neither block nor call
/// the library.
///
/// @param Opcode any number but the C library's, 0x63000000 to 0x63ffffff, and 0x6f000000
/// @param Handler what to run, on a thread of the library's
/// @param UserData (may be NULL) passed to it
/// @param OneWay whether a kernel may end before its call is served
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Handler`
/// @retval OL_ERRC_INVALID_ARGUMENT if Opcode is reserved, or has a handler
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxRegisterRpcHandler(
    Opcode: u32,
    Handler: olx_rpc_handler_cb_t,
    UserData: *mut std::ffi::c_void,
    OneWay: bool,
) -> ol_result_t {
    enter(
        calls::RegisterRpcHandler {
            Opcode,
            Handler,
            UserData,
            OneWay,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxRegisterRpcHandler, olxRegisterRpcHandler@@@OLX1.0");

/// Undoes olxRegisterRpcHandler. Calls that have begun keep their handler to their end.
///
/// @param Opcode one that has a handler
/// @retval OL_ERRC_NOT_FOUND if Opcode has no handler
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxUnregisterRpcHandler(Opcode: u32) -> ol_result_t {
    enter(
        calls::UnregisterRpcHandler {
            Opcode,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxUnregisterRpcHandler, olxUnregisterRpcHandler@@@OLX1.0"
);
