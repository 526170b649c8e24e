// Generated from api-spec/ by `make generated`. Do not edit.

/// cbindgen:ignore
const RELEASE: u32 = 23;

/// cbindgen:ignore
type ol_alloc_type_t = Raw<AllocType>;

/// cbindgen:ignore
type ol_code_location_t = CodeLocation;

/// cbindgen:ignore
type ol_device_handle_t = DeviceHandle;

/// cbindgen:ignore
type ol_device_info_t = Raw<DeviceInfo>;

/// cbindgen:ignore
type ol_device_iterate_cb_t = Option<DeviceIterateCb>;

/// cbindgen:ignore
type ol_event_flags_t = Raw<EventFlags>;

/// cbindgen:ignore
type ol_event_handle_t = EventHandle;

/// cbindgen:ignore
type ol_event_info_t = Raw<EventInfo>;

/// cbindgen:ignore
type ol_host_function_cb_t = Option<HostFunctionCb>;

/// cbindgen:ignore
type ol_init_args_t = InitArgs;

/// cbindgen:ignore
type ol_kernel_launch_prop_t = KernelLaunchProp;

/// cbindgen:ignore
type ol_kernel_launch_size_args_t = KernelLaunchSizeArgs;

/// cbindgen:ignore
type ol_mem_info_t = Raw<MemInfo>;

/// cbindgen:ignore
type ol_mem_migration_flags_t = MemMigrationFlags;

/// cbindgen:ignore
type ol_memory_register_flags_t = MemoryRegisterFlags;

/// cbindgen:ignore
type ol_platform_handle_t = PlatformHandle;

/// cbindgen:ignore
type ol_platform_info_t = Raw<PlatformInfo>;

/// cbindgen:ignore
type ol_platform_rpc_cb_t = Option<PlatformRpcCb>;

/// cbindgen:ignore
type ol_program_handle_t = ProgramHandle;

/// cbindgen:ignore
type ol_queue_handle_t = QueueHandle;

/// cbindgen:ignore
type ol_queue_info_t = Raw<QueueInfo>;

/// cbindgen:ignore
type ol_result_t = Result;

/// cbindgen:ignore
type ol_symbol_handle_t = SymbolHandle;

/// cbindgen:ignore
type ol_symbol_info_t = Raw<SymbolInfo>;

/// cbindgen:ignore
type ol_symbol_kind_t = Raw<SymbolKind>;

/// Starts the library and lists the devices. A device is opened only when it is first used.
///
/// Calls are counted, and each is undone by one olShutDown. A missing or broken driver only removes
/// its own devices from the list; OFFLOAD_LOG=info says why.
///
/// @param InitArgs (may be NULL) the backends; only the call that starts the library reads it
/// @retval OL_ERRC_INVALID_NULL_POINTER if InitArgs has a count of backends and no list
/// @retval OL_ERRC_INVALID_SIZE if the Size in InitArgs is less than the struct's
/// @retval OL_ERRC_INVALID_VALUE if an OFFLOAD_* setting has a bad value
/// @retval OL_ERRC_UNINITIALIZED if the process was forked while the library was started
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olInit(InitArgs: *const ol_init_args_t) -> ol_result_t {
    enter(RELEASE, || calls::Init23 { InitArgs }, std::ptr::null())
}

std::arch::global_asm!(".symver olInit, olInit@@@VERS1.0");

/// olInit, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olInitWithCodeLoc(
    InitArgs: *const ol_init_args_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::Init23 { InitArgs }, CodeLocation)
}

std::arch::global_asm!(".symver olInitWithCodeLoc, olInitWithCodeLoc@@@VERS1.0");

/// Undoes one olInit.
///
/// The last call finishes all queued work, however long its host functions take. It then runs the
/// destructors of the remaining programs, and ends all queues, events, programs and allocations. The
/// library can be started again afterwards.
///
/// @retval OL_ERRC_INVALID_ARGUMENT if the last call is made from a host function, which it would wait for
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olShutDown() -> ol_result_t {
    enter(RELEASE, || calls::ShutDown22 {}, std::ptr::null())
}

std::arch::global_asm!(".symver olShutDown, olShutDown@@@VERS1.0");

/// olShutDown, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olShutDownWithCodeLoc(
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::ShutDown22 {}, CodeLocation)
}

std::arch::global_asm!(".symver olShutDownWithCodeLoc, olShutDownWithCodeLoc@@@VERS1.0");

/// Has a function see every RPC call of a platform's kernels, until the last olShutDown.
///
/// Callbacks are asked in the order of their registration, before the library's own opcodes, and run
/// one at a time. Registering one again changes nothing.
///
/// @param Platform the platform whose kernels it serves
/// @param Callback what to run, on a thread of the library's
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olPlatformRegisterRPCCallback(
    Platform: ol_platform_handle_t,
    Callback: ol_platform_rpc_cb_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::PlatformRegisterRpcCallback23 {
            Platform,
            Callback,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olPlatformRegisterRPCCallback, olPlatformRegisterRPCCallback@@@VERS1.0"
);

/// olPlatformRegisterRPCCallback, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olPlatformRegisterRPCCallbackWithCodeLoc(
    Platform: ol_platform_handle_t,
    Callback: ol_platform_rpc_cb_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::PlatformRegisterRpcCallback23 {
            Platform,
            Callback,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olPlatformRegisterRPCCallbackWithCodeLoc, olPlatformRegisterRPCCallbackWithCodeLoc@@@VERS1.0"
);

/// Reads a property. Only the bytes of its value are written.
///
/// @param Platform the platform to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfo(
    Platform: ol_platform_handle_t,
    PropName: ol_platform_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetPlatformInfo22 {
            Platform,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetPlatformInfo, olGetPlatformInfo@@@VERS1.0");

/// olGetPlatformInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoWithCodeLoc(
    Platform: ol_platform_handle_t,
    PropName: ol_platform_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetPlatformInfo22 {
            Platform,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetPlatformInfoWithCodeLoc, olGetPlatformInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetPlatformInfo needs for a property.
///
/// @param Platform the platform to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoSize(
    Platform: ol_platform_handle_t,
    PropName: ol_platform_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetPlatformInfoSize22 {
            Platform,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetPlatformInfoSize, olGetPlatformInfoSize@@@VERS1.0");

/// olGetPlatformInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetPlatformInfoSizeWithCodeLoc(
    Platform: ol_platform_handle_t,
    PropName: ol_platform_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetPlatformInfoSize22 {
            Platform,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetPlatformInfoSizeWithCodeLoc, olGetPlatformInfoSizeWithCodeLoc@@@VERS1.0"
);

/// Calls Callback on this thread for each device, until it returns false.
///
/// The order is AMD GPUs, NVIDIA GPUs, the CPU device, and last the virtual host device. A C++
/// exception from Callback passes through to the caller.
///
/// @param Callback the visitor
/// @param UserData (may be NULL) passed on to Callback
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn olIterateDevices(
    Callback: ol_device_iterate_cb_t,
    UserData: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::IterateDevices22 {
            Callback,
            UserData,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olIterateDevices, olIterateDevices@@@VERS1.0");

/// olIterateDevices, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn olIterateDevicesWithCodeLoc(
    Callback: ol_device_iterate_cb_t,
    UserData: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::IterateDevices22 {
            Callback,
            UserData,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olIterateDevicesWithCodeLoc, olIterateDevicesWithCodeLoc@@@VERS1.0"
);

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
pub unsafe extern "C" fn olGetDeviceInfo(
    Device: ol_device_handle_t,
    PropName: ol_device_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDeviceInfo22 {
            Device,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetDeviceInfo, olGetDeviceInfo@@@VERS1.0");

/// olGetDeviceInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoWithCodeLoc(
    Device: ol_device_handle_t,
    PropName: ol_device_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDeviceInfo22 {
            Device,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetDeviceInfoWithCodeLoc, olGetDeviceInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetDeviceInfo needs for a property.
///
/// @param Device the device to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoSize(
    Device: ol_device_handle_t,
    PropName: ol_device_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDeviceInfoSize22 {
            Device,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetDeviceInfoSize, olGetDeviceInfoSize@@@VERS1.0");

/// olGetDeviceInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetDeviceInfoSizeWithCodeLoc(
    Device: ol_device_handle_t,
    PropName: ol_device_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetDeviceInfoSize22 {
            Device,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetDeviceInfoSizeWithCodeLoc, olGetDeviceInfoSizeWithCodeLoc@@@VERS1.0"
);

/// Makes an empty queue.
///
/// @param Device where its work will run
/// @param[out] Queue the new queue
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Queue`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateQueue(
    Device: ol_device_handle_t,
    Queue: *mut ol_queue_handle_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateQueue22 {
            Device,
            Queue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olCreateQueue, olCreateQueue@@@VERS1.0");

/// olCreateQueue, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateQueueWithCodeLoc(
    Device: ol_device_handle_t,
    Queue: *mut ol_queue_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateQueue22 {
            Device,
            Queue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olCreateQueueWithCodeLoc, olCreateQueueWithCodeLoc@@@VERS1.0"
);

/// Ends a queue's handle without waiting. Its work still runs, and its events stay usable.
///
/// @param Queue the queue to end
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyQueue(Queue: ol_queue_handle_t) -> ol_result_t {
    enter(RELEASE, || calls::DestroyQueue22 { Queue }, std::ptr::null())
}

std::arch::global_asm!(".symver olDestroyQueue, olDestroyQueue@@@VERS1.0");

/// olDestroyQueue, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyQueueWithCodeLoc(
    Queue: ol_queue_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::DestroyQueue22 { Queue }, CodeLocation)
}

std::arch::global_asm!(
    ".symver olDestroyQueueWithCodeLoc, olDestroyQueueWithCodeLoc@@@VERS1.0"
);

/// Waits for all the work that a queue has been given so far.
///
/// @param Queue the queue to wait for
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_BACKEND_FAILURE if some of that work faulted or trapped
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncQueue(Queue: ol_queue_handle_t) -> ol_result_t {
    enter(RELEASE, || calls::SyncQueue22 { Queue }, std::ptr::null())
}

std::arch::global_asm!(".symver olSyncQueue, olSyncQueue@@@VERS1.0");

/// olSyncQueue, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncQueueWithCodeLoc(
    Queue: ol_queue_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::SyncQueue22 { Queue }, CodeLocation)
}

std::arch::global_asm!(
    ".symver olSyncQueueWithCodeLoc, olSyncQueueWithCodeLoc@@@VERS1.0"
);

/// Says, without waiting, whether all of a queue's work is done. Failed work is done, and the next wait reports it.
///
/// @param Queue the queue to ask about
/// @param[out] IsQueueWorkCompleted (may be NULL) the answer
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olQueryQueue(
    Queue: ol_queue_handle_t,
    IsQueueWorkCompleted: *mut bool,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::QueryQueue23 {
            Queue,
            IsQueueWorkCompleted,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olQueryQueue, olQueryQueue@@@VERS1.0");

/// olQueryQueue, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olQueryQueueWithCodeLoc(
    Queue: ol_queue_handle_t,
    IsQueueWorkCompleted: *mut bool,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::QueryQueue23 {
            Queue,
            IsQueueWorkCompleted,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olQueryQueueWithCodeLoc, olQueryQueueWithCodeLoc@@@VERS1.0"
);

/// Holds a queue's later work back until some events are complete. The caller does not wait.
///
/// The events may come from any queue on any device, and may be destroyed straight after the call.
///
/// @param Queue the queue to hold back
/// @param Events what it waits for
/// @param NumEvents how many events there are
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NumEvents > 0 && NULL == Events`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if one of the events is NULL
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWaitEvents(
    Queue: ol_queue_handle_t,
    Events: *mut ol_event_handle_t,
    NumEvents: usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::WaitEvents22 {
            Queue,
            Events,
            NumEvents,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olWaitEvents, olWaitEvents@@@VERS1.0");

/// olWaitEvents, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olWaitEventsWithCodeLoc(
    Queue: ol_queue_handle_t,
    Events: *mut ol_event_handle_t,
    NumEvents: usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::WaitEvents22 {
            Queue,
            Events,
            NumEvents,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olWaitEventsWithCodeLoc, olWaitEventsWithCodeLoc@@@VERS1.0"
);

/// Adds a call of Callback to a queue.
///
/// It runs on a thread of the library, with a stack of the process's default size and the caller's signal
/// mask. It may block: that stalls only the work that depends on it.
///
/// @param Queue the queue to add it to
/// @param Callback the function to call
/// @param UserData (may be NULL) passed on to Callback
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchHostFunction(
    Queue: ol_queue_handle_t,
    Callback: ol_host_function_cb_t,
    UserData: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::LaunchHostFunction22 {
            Queue,
            Callback,
            UserData,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olLaunchHostFunction, olLaunchHostFunction@@@VERS1.0");

/// olLaunchHostFunction, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchHostFunctionWithCodeLoc(
    Queue: ol_queue_handle_t,
    Callback: ol_host_function_cb_t,
    UserData: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::LaunchHostFunction22 {
            Queue,
            Callback,
            UserData,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olLaunchHostFunctionWithCodeLoc, olLaunchHostFunctionWithCodeLoc@@@VERS1.0"
);

/// Reads a property. Only the bytes of its value are written.
///
/// @param Queue the queue to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfo(
    Queue: ol_queue_handle_t,
    PropName: ol_queue_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetQueueInfo22 {
            Queue,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetQueueInfo, olGetQueueInfo@@@VERS1.0");

/// olGetQueueInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoWithCodeLoc(
    Queue: ol_queue_handle_t,
    PropName: ol_queue_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetQueueInfo22 {
            Queue,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetQueueInfoWithCodeLoc, olGetQueueInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetQueueInfo needs for a property.
///
/// @param Queue the queue to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoSize(
    Queue: ol_queue_handle_t,
    PropName: ol_queue_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetQueueInfoSize22 {
            Queue,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetQueueInfoSize, olGetQueueInfoSize@@@VERS1.0");

/// olGetQueueInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetQueueInfoSizeWithCodeLoc(
    Queue: ol_queue_handle_t,
    PropName: ol_queue_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetQueueInfoSize22 {
            Queue,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetQueueInfoSizeWithCodeLoc, olGetQueueInfoSizeWithCodeLoc@@@VERS1.0"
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
pub unsafe extern "C" fn olCreateEvent(
    Queue: ol_queue_handle_t,
    Flags: ol_event_flags_t,
    Event: *mut ol_event_handle_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateEvent23 {
            Queue,
            Flags,
            Event,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olCreateEvent, olCreateEvent@@@VERS1.0");

/// olCreateEvent, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateEventWithCodeLoc(
    Queue: ol_queue_handle_t,
    Flags: ol_event_flags_t,
    Event: *mut ol_event_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateEvent23 {
            Queue,
            Flags,
            Event,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olCreateEventWithCodeLoc, olCreateEventWithCodeLoc@@@VERS1.0"
);

/// Ends an event's handle without waiting. Queues that already wait for it go on waiting.
///
/// @param Event the event to end
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyEvent(Event: ol_event_handle_t) -> ol_result_t {
    enter(RELEASE, || calls::DestroyEvent22 { Event }, std::ptr::null())
}

std::arch::global_asm!(".symver olDestroyEvent, olDestroyEvent@@@VERS1.0");

/// olDestroyEvent, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyEventWithCodeLoc(
    Event: ol_event_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::DestroyEvent22 { Event }, CodeLocation)
}

std::arch::global_asm!(
    ".symver olDestroyEventWithCodeLoc, olDestroyEventWithCodeLoc@@@VERS1.0"
);

/// Waits until an event is complete.
///
/// @param Event the event to wait for
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
/// @retval OL_ERRC_BACKEND_FAILURE if work before the event faulted or trapped
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncEvent(Event: ol_event_handle_t) -> ol_result_t {
    enter(RELEASE, || calls::SyncEvent22 { Event }, std::ptr::null())
}

std::arch::global_asm!(".symver olSyncEvent, olSyncEvent@@@VERS1.0");

/// olSyncEvent, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olSyncEventWithCodeLoc(
    Event: ol_event_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::SyncEvent22 { Event }, CodeLocation)
}

std::arch::global_asm!(
    ".symver olSyncEventWithCodeLoc, olSyncEventWithCodeLoc@@@VERS1.0"
);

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
pub unsafe extern "C" fn olGetEventElapsedTime(
    StartEvent: ol_event_handle_t,
    EndEvent: ol_event_handle_t,
    ElapsedTime: *mut f32,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventElapsedTime23 {
            StartEvent,
            EndEvent,
            ElapsedTime,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetEventElapsedTime, olGetEventElapsedTime@@@VERS1.0");

/// olGetEventElapsedTime, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventElapsedTimeWithCodeLoc(
    StartEvent: ol_event_handle_t,
    EndEvent: ol_event_handle_t,
    ElapsedTime: *mut f32,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventElapsedTime23 {
            StartEvent,
            EndEvent,
            ElapsedTime,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetEventElapsedTimeWithCodeLoc, olGetEventElapsedTimeWithCodeLoc@@@VERS1.0"
);

/// Reads a property. Only the bytes of its value are written.
///
/// @param Event the event to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfo(
    Event: ol_event_handle_t,
    PropName: ol_event_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventInfo22 {
            Event,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetEventInfo, olGetEventInfo@@@VERS1.0");

/// olGetEventInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoWithCodeLoc(
    Event: ol_event_handle_t,
    PropName: ol_event_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventInfo22 {
            Event,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetEventInfoWithCodeLoc, olGetEventInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetEventInfo needs for a property.
///
/// @param Event the event to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoSize(
    Event: ol_event_handle_t,
    PropName: ol_event_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventInfoSize22 {
            Event,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetEventInfoSize, olGetEventInfoSize@@@VERS1.0");

/// olGetEventInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetEventInfoSizeWithCodeLoc(
    Event: ol_event_handle_t,
    PropName: ol_event_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetEventInfoSize22 {
            Event,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetEventInfoSizeWithCodeLoc, olGetEventInfoSizeWithCodeLoc@@@VERS1.0"
);

/// Allocates memory, aligned to 256 bytes and not cleared.
///
/// @param Device the device that will use it
/// @param Type where it lives
/// @param Size its length in bytes
/// @param[out] AllocationOut its address
/// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == AllocationOut`
/// @retval OL_ERRC_OUT_OF_RESOURCES if there is not that much memory
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAlloc(
    Device: ol_device_handle_t,
    Type: ol_alloc_type_t,
    Size: usize,
    AllocationOut: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemAlloc22 {
            Device,
            Type,
            Size,
            AllocationOut,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemAlloc, olMemAlloc@@@VERS1.0");

/// olMemAlloc, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocWithCodeLoc(
    Device: ol_device_handle_t,
    Type: ol_alloc_type_t,
    Size: usize,
    AllocationOut: *mut *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemAlloc22 {
            Device,
            Type,
            Size,
            AllocationOut,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(".symver olMemAllocWithCodeLoc, olMemAllocWithCodeLoc@@@VERS1.0");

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
pub unsafe extern "C" fn olMemAllocAligned(
    Device: ol_device_handle_t,
    Type: ol_alloc_type_t,
    Size: usize,
    Alignment: usize,
    AllocationOut: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemAllocAligned23 {
            Device,
            Type,
            Size,
            Alignment,
            AllocationOut,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemAllocAligned, olMemAllocAligned@@@VERS1.0");

/// olMemAllocAligned, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemAllocAlignedWithCodeLoc(
    Device: ol_device_handle_t,
    Type: ol_alloc_type_t,
    Size: usize,
    Alignment: usize,
    AllocationOut: *mut *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemAllocAligned23 {
            Device,
            Type,
            Size,
            Alignment,
            AllocationOut,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olMemAllocAlignedWithCodeLoc, olMemAllocAlignedWithCodeLoc@@@VERS1.0"
);

/// Frees an allocation. Work that was submitted before the call may still use it: the memory is handed
/// out again only after that work. The call waits only on CUDA, when the memory must go back to the
/// driver for a kernel's malloc or for the program's own calls.
///
/// @param Address what olMemAlloc gave
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Address`
/// @retval OL_ERRC_INVALID_ARGUMENT if Address is not the start of a live allocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFree(Address: *mut std::ffi::c_void) -> ol_result_t {
    enter(RELEASE, || calls::MemFree22 { Address }, std::ptr::null())
}

std::arch::global_asm!(".symver olMemFree, olMemFree@@@VERS1.0");

/// olMemFree, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFreeWithCodeLoc(
    Address: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::MemFree22 { Address }, CodeLocation)
}

std::arch::global_asm!(".symver olMemFreeWithCodeLoc, olMemFreeWithCodeLoc@@@VERS1.0");

/// Copies between any two places on the host and the devices.
///
/// Where the source is the program's own host memory, registered or not, it has been read when the
/// call returns, and such a destination has been written. So the call waits for the host functions
/// ahead of it, however long they take, and with registered memory for the kernels too.
/// A range that starts in an allocation must end in it.
///
/// @param Queue (may be NULL) orders the copy; with none, it is done on return
/// @param DstPtr the first byte to write
/// @param DstDevice whose memory that is
/// @param SrcPtr the first byte to read
/// @param SrcDevice whose memory that is
/// @param Size how many bytes, which may be 0
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpy(
    Queue: ol_queue_handle_t,
    DstPtr: *mut std::ffi::c_void,
    DstDevice: ol_device_handle_t,
    SrcPtr: *const std::ffi::c_void,
    SrcDevice: ol_device_handle_t,
    Size: usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::Memcpy22 {
            Queue,
            DstPtr,
            DstDevice,
            SrcPtr,
            SrcDevice,
            Size,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemcpy, olMemcpy@@@VERS1.0");

/// olMemcpy, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemcpyWithCodeLoc(
    Queue: ol_queue_handle_t,
    DstPtr: *mut std::ffi::c_void,
    DstDevice: ol_device_handle_t,
    SrcPtr: *const std::ffi::c_void,
    SrcDevice: ol_device_handle_t,
    Size: usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::Memcpy22 {
            Queue,
            DstPtr,
            DstDevice,
            SrcPtr,
            SrcDevice,
            Size,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(".symver olMemcpyWithCodeLoc, olMemcpyWithCodeLoc@@@VERS1.0");

/// Repeats a pattern of any length over a range. One that starts in an allocation must end in it.
///
/// The program's own host memory has been filled when the call returns, after the work ahead of it.
///
/// @param Queue (may be NULL) orders the fill; with none, it is done on return
/// @param Ptr the first byte to write
/// @param PatternSize the pattern's length in bytes
/// @param PatternPtr the pattern, read at once; it may lie in the range
/// @param FillSize how many bytes to write, which may be 0
/// @retval OL_ERRC_INVALID_SIZE if `PatternSize == 0`
/// @retval OL_ERRC_INVALID_SIZE if `FillSize % PatternSize != 0`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PatternPtr`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFill(
    Queue: ol_queue_handle_t,
    Ptr: *mut std::ffi::c_void,
    PatternSize: usize,
    PatternPtr: *const std::ffi::c_void,
    FillSize: usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemFill22 {
            Queue,
            Ptr,
            PatternSize,
            PatternPtr,
            FillSize,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemFill, olMemFill@@@VERS1.0");

/// olMemFill, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemFillWithCodeLoc(
    Queue: ol_queue_handle_t,
    Ptr: *mut std::ffi::c_void,
    PatternSize: usize,
    PatternPtr: *const std::ffi::c_void,
    FillSize: usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemFill22 {
            Queue,
            Ptr,
            PatternSize,
            PatternPtr,
            FillSize,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(".symver olMemFillWithCodeLoc, olMemFillWithCodeLoc@@@VERS1.0");

/// Pins the program's own memory, as far as the system allows, so that copies need no staging.
///
/// A range inside a registered one adds a user to it. Each call is undone by one olMemUnregister.
/// In a program that calls CUDA itself, nothing is pinned for a CUDA device: the program decides that.
///
/// @param Device the device that will use it
/// @param Ptr the range's first byte
/// @param Size its length in bytes
/// @param Flags nothing is pinned without LOCK_MEMORY; other bits are ignored
/// @param[out] PinnedPtr where the device sees the range
/// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PinnedPtr`
/// @retval OL_ERRC_INVALID_ARGUMENT if the range lies partly in a registered one
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemRegister(
    Device: ol_device_handle_t,
    Ptr: *mut std::ffi::c_void,
    Size: usize,
    Flags: ol_memory_register_flags_t,
    PinnedPtr: *mut *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemRegister23 {
            Device,
            Ptr,
            Size,
            Flags,
            PinnedPtr,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemRegister, olMemRegister@@@VERS1.0");

/// olMemRegister, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemRegisterWithCodeLoc(
    Device: ol_device_handle_t,
    Ptr: *mut std::ffi::c_void,
    Size: usize,
    Flags: ol_memory_register_flags_t,
    PinnedPtr: *mut *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemRegister23 {
            Device,
            Ptr,
            Size,
            Flags,
            PinnedPtr,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olMemRegisterWithCodeLoc, olMemRegisterWithCodeLoc@@@VERS1.0"
);

/// Undoes one olMemRegister.
///
/// @param Device the device that the range was registered for
/// @param Ptr any address in the range
/// @param Flags ignored: a pin that outlived its registration could outlive the pages too
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
/// @retval OL_ERRC_INVALID_ARGUMENT if Ptr is in no registered range
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemUnregister(
    Device: ol_device_handle_t,
    Ptr: *mut std::ffi::c_void,
    Flags: ol_memory_register_flags_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemUnregister23 {
            Device,
            Ptr,
            Flags,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemUnregister, olMemUnregister@@@VERS1.0");

/// olMemUnregister, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemUnregisterWithCodeLoc(
    Device: ol_device_handle_t,
    Ptr: *mut std::ffi::c_void,
    Flags: ol_memory_register_flags_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemUnregister23 {
            Device,
            Ptr,
            Flags,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olMemUnregisterWithCodeLoc, olMemUnregisterWithCodeLoc@@@VERS1.0"
);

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
pub unsafe extern "C" fn olMemPrefetch(
    Queue: ol_queue_handle_t,
    Count: usize,
    Mems: *mut *const std::ffi::c_void,
    Sizes: *const usize,
    Flags: ol_mem_migration_flags_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemPrefetch23 {
            Queue,
            Count,
            Mems,
            Sizes,
            Flags,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olMemPrefetch, olMemPrefetch@@@VERS1.0");

/// olMemPrefetch, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olMemPrefetchWithCodeLoc(
    Queue: ol_queue_handle_t,
    Count: usize,
    Mems: *mut *const std::ffi::c_void,
    Sizes: *const usize,
    Flags: ol_mem_migration_flags_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::MemPrefetch23 {
            Queue,
            Count,
            Mems,
            Sizes,
            Flags,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olMemPrefetchWithCodeLoc, olMemPrefetchWithCodeLoc@@@VERS1.0"
);

/// Reads a property. Only the bytes of its value are written.
///
/// @param Ptr any address in the allocation to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
/// @retval OL_ERRC_NOT_FOUND if Ptr is in no allocation of olMemAlloc
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfo(
    Ptr: *const std::ffi::c_void,
    PropName: ol_mem_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetMemInfo22 {
            Ptr,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetMemInfo, olGetMemInfo@@@VERS1.0");

/// olGetMemInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoWithCodeLoc(
    Ptr: *const std::ffi::c_void,
    PropName: ol_mem_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetMemInfo22 {
            Ptr,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetMemInfoWithCodeLoc, olGetMemInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetMemInfo needs for a property.
///
/// @param Ptr any address in the allocation to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
/// @retval OL_ERRC_NOT_FOUND if Ptr is in no allocation of olMemAlloc
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoSize(
    Ptr: *const std::ffi::c_void,
    PropName: ol_mem_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetMemInfoSize22 {
            Ptr,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetMemInfoSize, olGetMemInfoSize@@@VERS1.0");

/// olGetMemInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetMemInfoSizeWithCodeLoc(
    Ptr: *const std::ffi::c_void,
    PropName: ol_mem_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetMemInfoSize22 {
            Ptr,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetMemInfoSizeWithCodeLoc, olGetMemInfoSizeWithCodeLoc@@@VERS1.0"
);

/// Loads an image and runs its constructors.
///
/// NVIDIA GPUs take cubins, fatbins and PTX, AMD GPUs take code objects, and the CPU device takes what
/// `offload cc --target cpu` writes. Each also takes its best entry from a clang offload bundle.
///
/// @param Device the device to load it on
/// @param ProgData the image, not needed after the call
/// @param ProgDataSize its length in bytes
/// @param[out] Program the new program
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Program`
/// @retval OL_ERRC_INVALID_BINARY if the image is damaged, or is for another device
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgram(
    Device: ol_device_handle_t,
    ProgData: *const std::ffi::c_void,
    ProgDataSize: usize,
    Program: *mut ol_program_handle_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateProgram22 {
            Device,
            ProgData,
            ProgDataSize,
            Program,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olCreateProgram, olCreateProgram@@@VERS1.0");

/// olCreateProgram, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCreateProgramWithCodeLoc(
    Device: ol_device_handle_t,
    ProgData: *const std::ffi::c_void,
    ProgDataSize: usize,
    Program: *mut ol_program_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CreateProgram22 {
            Device,
            ProgData,
            ProgDataSize,
            Program,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olCreateProgramWithCodeLoc, olCreateProgramWithCodeLoc@@@VERS1.0"
);

/// Says whether olCreateProgram takes an image. One that it would refuse is no error here.
///
/// @param Device the device that would load it
/// @param ProgData the image
/// @param ProgDataSize its length in bytes
/// @param[out] Valid the answer
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Valid`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIsValidBinary(
    Device: ol_device_handle_t,
    ProgData: *const std::ffi::c_void,
    ProgDataSize: usize,
    Valid: *mut bool,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::IsValidBinary22 {
            Device,
            ProgData,
            ProgDataSize,
            Valid,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olIsValidBinary, olIsValidBinary@@@VERS1.0");

/// olIsValidBinary, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olIsValidBinaryWithCodeLoc(
    Device: ol_device_handle_t,
    ProgData: *const std::ffi::c_void,
    ProgDataSize: usize,
    Valid: *mut bool,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::IsValidBinary22 {
            Device,
            ProgData,
            ProgDataSize,
            Valid,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olIsValidBinaryWithCodeLoc, olIsValidBinaryWithCodeLoc@@@VERS1.0"
);

/// Ends the handles of a program and its symbols, and runs its destructors. Kernels that were
/// already launched still run.
///
/// @param Program the program to end
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Program`
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyProgram(Program: ol_program_handle_t) -> ol_result_t {
    enter(RELEASE, || calls::DestroyProgram22 { Program }, std::ptr::null())
}

std::arch::global_asm!(".symver olDestroyProgram, olDestroyProgram@@@VERS1.0");

/// olDestroyProgram, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olDestroyProgramWithCodeLoc(
    Program: ol_program_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(RELEASE, || calls::DestroyProgram22 { Program }, CodeLocation)
}

std::arch::global_asm!(
    ".symver olDestroyProgramWithCodeLoc, olDestroyProgramWithCodeLoc@@@VERS1.0"
);

/// Finds a symbol by name. Asking again gives the same handle.
///
/// @param Program the program to search
/// @param Name the name in the image, mangled if it is C++
/// @param Kind what to look for
/// @param[out] Symbol what was found
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Program`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Name`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Symbol`
/// @retval OL_ERRC_NOT_FOUND if the program has no symbol of that name and kind
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbol(
    Program: ol_program_handle_t,
    Name: *const std::ffi::c_char,
    Kind: ol_symbol_kind_t,
    Symbol: *mut ol_symbol_handle_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbol22 {
            Program,
            Name,
            Kind,
            Symbol,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetSymbol, olGetSymbol@@@VERS1.0");

/// olGetSymbol, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolWithCodeLoc(
    Program: ol_program_handle_t,
    Name: *const std::ffi::c_char,
    Kind: ol_symbol_kind_t,
    Symbol: *mut ol_symbol_handle_t,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbol22 {
            Program,
            Name,
            Kind,
            Symbol,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetSymbolWithCodeLoc, olGetSymbolWithCodeLoc@@@VERS1.0"
);

/// Reads a property. Only the bytes of its value are written.
///
/// @param Symbol the symbol to ask about
/// @param PropName which property
/// @param PropSize the bytes of room at PropValue
/// @param[out] PropValue the value
/// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Symbol`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
/// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
/// @retval OL_ERRC_SYMBOL_KIND if a kernel is asked for a variable's property
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfo(
    Symbol: ol_symbol_handle_t,
    PropName: ol_symbol_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbolInfo22 {
            Symbol,
            PropName,
            PropSize,
            PropValue,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetSymbolInfo, olGetSymbolInfo@@@VERS1.0");

/// olGetSymbolInfo, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoWithCodeLoc(
    Symbol: ol_symbol_handle_t,
    PropName: ol_symbol_info_t,
    PropSize: usize,
    PropValue: *mut std::ffi::c_void,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbolInfo22 {
            Symbol,
            PropName,
            PropSize,
            PropValue,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetSymbolInfoWithCodeLoc, olGetSymbolInfoWithCodeLoc@@@VERS1.0"
);

/// Says how much room olGetSymbolInfo needs for a property.
///
/// @param Symbol the symbol to ask about
/// @param PropName which property
/// @param[out] PropSizeRet the bytes, a string's final NUL included
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Symbol`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
/// @retval OL_ERRC_SYMBOL_KIND if a kernel is asked for a variable's property
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoSize(
    Symbol: ol_symbol_handle_t,
    PropName: ol_symbol_info_t,
    PropSizeRet: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbolInfoSize22 {
            Symbol,
            PropName,
            PropSizeRet,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(".symver olGetSymbolInfoSize, olGetSymbolInfoSize@@@VERS1.0");

/// olGetSymbolInfoSize, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetSymbolInfoSizeWithCodeLoc(
    Symbol: ol_symbol_handle_t,
    PropName: ol_symbol_info_t,
    PropSizeRet: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetSymbolInfoSize22 {
            Symbol,
            PropName,
            PropSizeRet,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetSymbolInfoSizeWithCodeLoc, olGetSymbolInfoSizeWithCodeLoc@@@VERS1.0"
);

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
/// @param Properties (may be NULL) a list that ends with OL_KERNEL_LAUNCH_PROP_END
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
pub unsafe extern "C" fn olLaunchKernel(
    Queue: ol_queue_handle_t,
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    Properties: *const ol_kernel_launch_prop_t,
    NumArgs: usize,
    ArgPtrs: *mut *mut std::ffi::c_void,
    ArgSizes: *const usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::LaunchKernel23 {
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

std::arch::global_asm!(".symver olLaunchKernel, olLaunchKernel@@@VERS1.0");

/// olLaunchKernel, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olLaunchKernelWithCodeLoc(
    Queue: ol_queue_handle_t,
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    Properties: *const ol_kernel_launch_prop_t,
    NumArgs: usize,
    ArgPtrs: *mut *mut std::ffi::c_void,
    ArgSizes: *const usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::LaunchKernel23 {
            Queue,
            Device,
            Kernel,
            LaunchSizeArgs,
            Properties,
            NumArgs,
            ArgPtrs,
            ArgSizes,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olLaunchKernelWithCodeLoc, olLaunchKernelWithCodeLoc@@@VERS1.0"
);

/// Finds the group size with which a kernel fills its device best.
///
/// The answer is 0 if no group can have that much local memory.
///
/// @param Device any device: the answer is for the kernel's own
/// @param Kernel the kernel to size
/// @param SharedMemory bytes of dynamic local memory for each group
/// @param[out] GroupSize the work-items to put in a group
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
/// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
/// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == GroupSize`
/// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCalculateOptimalOccupancy(
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    SharedMemory: usize,
    GroupSize: *mut usize,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CalculateOptimalOccupancy22 {
            Device,
            Kernel,
            SharedMemory,
            GroupSize,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olCalculateOptimalOccupancy, olCalculateOptimalOccupancy@@@VERS1.0"
);

/// olCalculateOptimalOccupancy, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olCalculateOptimalOccupancyWithCodeLoc(
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    SharedMemory: usize,
    GroupSize: *mut usize,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::CalculateOptimalOccupancy22 {
            Device,
            Kernel,
            SharedMemory,
            GroupSize,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olCalculateOptimalOccupancyWithCodeLoc, olCalculateOptimalOccupancyWithCodeLoc@@@VERS1.0"
);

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
pub unsafe extern "C" fn olGetKernelMaxCooperativeGroupCount(
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    MaxGroupCount: *mut u32,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetKernelMaxCooperativeGroupCount23 {
            Device,
            Kernel,
            LaunchSizeArgs,
            MaxGroupCount,
        },
        std::ptr::null(),
    )
}

std::arch::global_asm!(
    ".symver olGetKernelMaxCooperativeGroupCount, olGetKernelMaxCooperativeGroupCount@@@VERS1.0"
);

/// olGetKernelMaxCooperativeGroupCount, told where it is called from. CodeLocation may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    Device: ol_device_handle_t,
    Kernel: ol_symbol_handle_t,
    LaunchSizeArgs: *const ol_kernel_launch_size_args_t,
    MaxGroupCount: *mut u32,
    CodeLocation: *mut ol_code_location_t,
) -> ol_result_t {
    enter(
        RELEASE,
        || calls::GetKernelMaxCooperativeGroupCount23 {
            Device,
            Kernel,
            LaunchSizeArgs,
            MaxGroupCount,
        },
        CodeLocation,
    )
}

std::arch::global_asm!(
    ".symver olGetKernelMaxCooperativeGroupCountWithCodeLoc, olGetKernelMaxCooperativeGroupCountWithCodeLoc@@@VERS1.0"
);
