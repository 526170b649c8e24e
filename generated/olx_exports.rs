// Generated from api-spec/ by `make generated`. Do not edit.

/// cbindgen:ignore
type ol_alloc_type_t = Raw<AllocType>;

/// cbindgen:ignore
type ol_device_handle_t = DeviceHandle;

/// cbindgen:ignore
type ol_event_handle_t = EventHandle;

/// cbindgen:ignore
type ol_kernel_launch_size_args_t = KernelLaunchSizeArgs;

/// cbindgen:ignore
type ol_platform_backend_t = Raw<PlatformBackend>;

/// cbindgen:ignore
type ol_queue_handle_t = QueueHandle;

/// cbindgen:ignore
type ol_result_t = Result;

/// cbindgen:ignore
type ol_symbol_handle_t = SymbolHandle;

/// cbindgen:ignore
type olx_device_property_t = Raw<DeviceProperty>;

/// cbindgen:ignore
type olx_event_flags_t = Raw<EventFlags>;

/// cbindgen:ignore
type olx_kernel_launch_prop_t = KernelLaunchProp;

/// cbindgen:ignore
type olx_kernel_parameter_t = KernelParameter;

/// cbindgen:ignore
type olx_mem_migration_flags_t = MemMigrationFlags;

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
        RELEASE,
        || calls::Memcpy2DExt {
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
        RELEASE,
        || calls::Memcpy3DExt {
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
    enter(RELEASE, || calls::EmptyMemCacheExt {}, std::ptr::null())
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
        RELEASE,
        || calls::GetCudaContextExt {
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
        RELEASE,
        || calls::GetCudaStreamExt {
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
        RELEASE,
        || calls::GetHsaAgentExt {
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
        RELEASE,
        || calls::RegisterRpcHandlerExt {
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
        RELEASE,
        || calls::UnregisterRpcHandlerExt {
            Opcode,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxUnregisterRpcHandler, olxUnregisterRpcHandler@@@OLX1.0"
);

/// Succeeds if a backend has devices. Otherwise the error's details say why it has none.
///
/// @param Backend UNKNOWN stands for the CPU device's
/// @retval OL_ERRC_NOT_FOUND if it has none
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxCheckBackend(Backend: ol_platform_backend_t) -> ol_result_t {
    enter(RELEASE, || calls::CheckBackendExt { Backend }, std::ptr::null())
}

std::arch::global_asm!(".symver olxCheckBackend, olxCheckBackend@@@OLX1.0");

/// Succeeds where olIsValidBinary says yes. Otherwise it gives the error that olCreateProgram would.
///
/// @param Device the device that would load it
/// @param ProgData the image
/// @param ProgDataSize its length in bytes
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
/// @retval OL_ERRC_INVALID_BINARY if the image is damaged, or is for another device
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxCheckBinary(
    Device: ol_device_handle_t,
    ProgData: *const std::ffi::c_void,
    ProgDataSize: usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CheckBinaryExt {
            Device,
            ProgData,
            ProgDataSize,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxCheckBinary, olxCheckBinary@@@OLX1.0");

/// Counts a kernel's parameters.
///
/// @param Kernel the kernel to ask about
/// @param[out] Count how many arguments a launch takes
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Count`
/// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetKernelParameterCount(
    Kernel: ol_symbol_handle_t,
    Count: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetKernelParameterCountExt {
            Kernel,
            Count,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxGetKernelParameterCount, olxGetKernelParameterCount@@@OLX1.0"
);

/// Describes one of a kernel's parameters.
///
/// @param Kernel the kernel to ask about
/// @param Index which parameter, from 0
/// @param[out] Parameter its place
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Parameter`
/// @retval OL_ERRC_NOT_FOUND if the kernel has fewer
/// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetKernelParameter(
    Kernel: ol_symbol_handle_t,
    Index: usize,
    Parameter: *mut olx_kernel_parameter_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetKernelParameterExt {
            Kernel,
            Index,
            Parameter,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxGetKernelParameter, olxGetKernelParameter@@@OLX1.0");

/// Reads a property. Only the bytes of its value are written.
///
/// @param Device the device to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetDeviceProperty(
    Device: ol_device_handle_t,
    PropName: olx_device_property_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDevicePropertyExt {
            Device,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxGetDeviceProperty, olxGetDeviceProperty@@@OLX1.0");

/// Says how much room olxGetDeviceProperty needs for a property.
///
/// @param Device the device to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetDevicePropertySize(
    Device: ol_device_handle_t,
    PropName: olx_device_property_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDevicePropertySizeExt {
            Device,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxGetDevicePropertySize, olxGetDevicePropertySize@@@OLX1.0"
);

/// Marks the present end of a queue.
///
/// A plain event on an idle queue is complete at once. A profiled one is work for the device, and
/// ends a batch of launches.
///
/// @param Queue the queue to mark
/// @param Flags whether to profile it; any other value means NONE
/// @param[out] Event the new event
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Event`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxCreateEvent(
    Queue: ol_queue_handle_t,
    Flags: olx_event_flags_t,
    Event: *mut ol_event_handle_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateEventExt {
            Queue,
            Flags,
            Event,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxCreateEvent, olxCreateEvent@@@OLX1.0");

/// Waits for two profiled events, and gives the time between them on their device's clock.
///
/// @param StartEvent where the interval starts
/// @param EndEvent where it ends, in any queue of the same device
/// @param[out] ElapsedTime milliseconds, negative if EndEvent came first
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == StartEvent`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == EndEvent`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ElapsedTime`
/// @retval OL_ERRC_BACKEND_FAILURE if work before an event faulted or trapped
/// @retval OL_ERRC_INVALID_ARGUMENT if an event is not profiled
/// @retval OL_ERRC_INVALID_DEVICE if the events are of two devices
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetEventElapsedTime(
    StartEvent: ol_event_handle_t,
    EndEvent: ol_event_handle_t,
    ElapsedTime: *mut f32,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventElapsedTimeExt {
            StartEvent,
            EndEvent,
            ElapsedTime,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxGetEventElapsedTime, olxGetEventElapsedTime@@@OLX1.0"
);

/// Like olMemAlloc, at any alignment. One above 256 takes up to that many bytes more of the device.
///
/// @param Device the device that will use it
/// @param Type where it lives
/// @param Size its length in bytes
/// @param Alignment a power of two, which its address will be a multiple of
/// @param[out] AllocationOut its address
/// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT if `Alignment == 0`
/// @retval OL_ERRC_INVALID_ARGUMENT if `(Alignment & (Alignment - 1)) != 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == AllocationOut`
/// @retval OL_ERRC_OUT_OF_RESOURCES if there is not that much memory
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxMemAllocAligned(
    Device: ol_device_handle_t,
    Type: ol_alloc_type_t,
    Size: usize,
    Alignment: usize,
    AllocationOut: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemAllocAlignedExt {
            Device,
            Type,
            Size,
            Alignment,
            AllocationOut,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxMemAllocAligned, olxMemAllocAligned@@@OLX1.0");

/// Moves managed memory to a queue's device or to the host, in the queue's order, ahead of its use.
///
/// It changes only speed. Other memory is passed over, and so is all memory on a device whose driver
/// does not move it.
///
/// @param Queue orders the move
/// @param Count how many ranges there are
/// @param Mems (may be NULL) the first byte of each
/// @param Sizes (may be NULL) the bytes of each, which may be 0
/// @param Flags which way they move
/// @retval OL_ERRC_INVALID_NULL_POINTER if `Count > 0 && Mems == NULL`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `Count > 0 && Sizes == NULL`
/// @retval OL_ERRC_INVALID_ENUMERATION if `Flags > 3`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_SIZE if a range runs past the end of its allocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxMemPrefetch(
    Queue: ol_queue_handle_t,
    Count: usize,
    Mems: *mut *const std::ffi::c_void,
    Sizes: *const usize,
    Flags: olx_mem_migration_flags_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemPrefetchExt {
            Queue,
            Count,
            Mems,
            Sizes,
            Flags,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxMemPrefetch, olxMemPrefetch@@@OLX1.0");

/// Runs a kernel over a grid.
///
/// There is one argument for each of the kernel's parameters, of that parameter's size and at any
/// alignment. A size of 0 stands for a value of all zeros, whose pointer is not read. The arguments
/// are read before the call returns. A shape beyond the limits of the device or the kernel is refused,
/// never cut down.
///
/// @param Queue (may be NULL) orders the launch; with none, it is done on return
/// @param Device the device of the kernel and the queue
/// @param Kernel the kernel to run
/// @param LaunchSizeArgs the shape of the launch
/// @param Properties (may be NULL) a list that ends with OLX_KERNEL_LAUNCH_PROP_END
/// @param NumArgs how many arguments there are
/// @param ArgPtrs (may be NULL) the address of each
/// @param ArgSizes (may be NULL) the bytes of each
/// @retval OL_ERRC_INVALID_ARGUMENT if `(ArgPtrs == NULL) != (ArgSizes == NULL)`
/// @retval OL_ERRC_INVALID_ARGUMENT if `NumArgs > 0 && ArgPtrs == NULL`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == LaunchSizeArgs`
/// @retval OL_ERRC_INVALID_ARGUMENT if the count or a size is not the kernel's, or an argument with a size is NULL
/// @retval OL_ERRC_INVALID_DEVICE if the queue or the kernel belongs to another device
/// @retval OL_ERRC_INVALID_ENUMERATION if a property is unknown
/// @retval OL_ERRC_INVALID_NULL_POINTER if a property has no data
/// @retval OL_ERRC_INVALID_SIZE if a size of the shape is 0 or beyond a limit, or a cooperative launch has too many groups
/// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
/// @retval OL_ERRC_UNSUPPORTED if the launch is cooperative, and the device has no such launches
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxLaunchKernel(
    Queue: ol_queue_handle_t,
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    Properties: *const olx_kernel_launch_prop_t,
    NumArgs: usize,
    ArgPtrs: *mut *mut std::ffi::c_void,
    ArgSizes: *const usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::LaunchKernelExt {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olxLaunchKernel, olxLaunchKernel@@@OLX1.0");

/// Finds the most groups that a cooperative launch of a kernel can have.
///
/// The answer is 0 if the kernel cannot have a group of that size, or that much local memory.
///
/// @param Device any device: the answer is for the kernel's own
/// @param Kernel the kernel to launch
/// @param LaunchSizeArgs the local memory and the group size, whose y counts if Dimensions is 2 or more, and z if it is 3
/// @param[out] MaxGroupCount the groups, over all three axes
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == LaunchSizeArgs`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == MaxGroupCount`
/// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
/// @retval OL_ERRC_UNSUPPORTED if the device has no cooperative launches
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olxGetKernelMaxCooperativeGroupCount(
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    MaxGroupCount: *mut u32,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetKernelMaxCooperativeGroupCountExt {
            Device,
            Kernel,
            LaunchSizeArgs,
            MaxGroupCount,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olxGetKernelMaxCooperativeGroupCount, olxGetKernelMaxCooperativeGroupCount@@@OLX1.0"
);
