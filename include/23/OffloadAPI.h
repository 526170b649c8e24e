// Generated from api-spec/ by `make generated`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The offload API, compatible with LLVM 23.1's in source and in binary.
//
// Every function returns OL_SUCCESS or an error, and may be called from any thread, from atexit
// handlers and from destructors. Before olInit and after the last olShutDown, all but olInit fail
// with OL_ERRC_UNINITIALIZED.
//
// A destroyed or foreign handle gives the OL_ERRC_INVALID_* code of its kind, or
// OL_ERRC_INVALID_ARGUMENT for a program or a symbol. A value outside its enum gives
// OL_ERRC_INVALID_ENUMERATION. A call that fails leaves its output untouched.

#ifndef OFFLOAD_API_H
#define OFFLOAD_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The calling convention: the platform's own.
#ifndef OL_APICALL
#define OL_APICALL
#endif

// Marks a function of the library.
#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

// The result of a call that worked.
#ifndef OL_SUCCESS
#define OL_SUCCESS NULL
#endif

// The API's version: first part.
#ifndef OL_VERSION_MAJOR
#define OL_VERSION_MAJOR 0
#endif

// The API's version: second part.
#ifndef OL_VERSION_MINOR
#define OL_VERSION_MINOR 0
#endif

// The API's version: third part.
#ifndef OL_VERSION_PATCH
#define OL_VERSION_PATCH 1
#endif

// An ol_init_args_t that chooses nothing.
#ifndef OL_INIT_ARGS_INIT
#define OL_INIT_ARGS_INIT { sizeof(ol_init_args_t), 0, NULL }
#endif

// The entry that closes a list of launch properties.
#ifndef OL_KERNEL_LAUNCH_PROP_END
#define OL_KERNEL_LAUNCH_PROP_END {OL_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}
#endif

// Why a call failed.
typedef enum ol_errc_t {
  // Never in an error: a call that works returns OL_SUCCESS.
  OL_ERRC_SUCCESS = 0,
  // A fault in the library, or one that no other code describes.
  OL_ERRC_UNKNOWN = 1,
  // The host could not read or write a file.
  OL_ERRC_HOST_IO = 2,
  // The image is damaged, or is for another device.
  OL_ERRC_INVALID_BINARY = 3,
  // A required pointer is NULL.
  OL_ERRC_INVALID_NULL_POINTER = 4,
  // An argument is wrong, alone or together with the others.
  OL_ERRC_INVALID_ARGUMENT = 5,
  // There is no such symbol or allocation.
  OL_ERRC_NOT_FOUND = 6,
  // The host or the device ran out of memory or another resource.
  OL_ERRC_OUT_OF_RESOURCES = 7,
  // A size is zero, too small or too large.
  OL_ERRC_INVALID_SIZE = 8,
  // A value is not one of its enum's.
  OL_ERRC_INVALID_ENUMERATION = 9,
  // A program that the call needs is not installed.
  OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
  // A value or a setting is outside what is allowed.
  OL_ERRC_INVALID_VALUE = 11,
  // The library lacks the operation.
  OL_ERRC_UNIMPLEMENTED = 12,
  // The device or its driver lacks the operation.
  OL_ERRC_UNSUPPORTED = 13,
  // An image could not be assembled.
  OL_ERRC_ASSEMBLE_FAILURE = 14,
  // An image could not be compiled.
  OL_ERRC_COMPILE_FAILURE = 15,
  // An image could not be linked.
  OL_ERRC_LINK_FAILURE = 16,
  // The driver failed, or work faulted on the device.
  OL_ERRC_BACKEND_FAILURE = 17,
  // The library is not started.
  OL_ERRC_UNINITIALIZED = 18,
  // A required handle is NULL.
  OL_ERRC_INVALID_NULL_HANDLE = 19,
  // The handle is not a platform.
  OL_ERRC_INVALID_PLATFORM = 20,
  // The handle is not a device, or is the wrong one.
  OL_ERRC_INVALID_DEVICE = 21,
  // The handle is not a live queue.
  OL_ERRC_INVALID_QUEUE = 22,
  // The handle is not a live event.
  OL_ERRC_INVALID_EVENT = 23,
  // A variable was given where a kernel is needed, or the reverse.
  OL_ERRC_SYMBOL_KIND = 24,
  // Not a value: where they end.
  OL_ERRC_LAST = 25,
  // Not a value: makes the enum 32 bits wide.
  OL_ERRC_FORCE_UINT32 = 2147483647,
} ol_errc_t;

// The driver behind a platform.
typedef enum ol_platform_backend_t {
  // None of the others: the CPU device's platform.
  OL_PLATFORM_BACKEND_UNKNOWN = 0,
  // NVIDIA's CUDA driver.
  OL_PLATFORM_BACKEND_CUDA = 1,
  // AMD's HSA runtime.
  OL_PLATFORM_BACKEND_AMDGPU = 2,
  // Intel's Level Zero, which this library does not drive.
  OL_PLATFORM_BACKEND_LEVEL_ZERO = 3,
  // The virtual host device's platform.
  OL_PLATFORM_BACKEND_HOST = 4,
  // Not a value: where they end.
  OL_PLATFORM_BACKEND_LAST = 5,
  // Not a value: makes the enum 32 bits wide.
  OL_PLATFORM_BACKEND_FORCE_UINT32 = 2147483647,
} ol_platform_backend_t;

// The properties of a platform. Each string fits in 24 bytes.
typedef enum ol_platform_info_t {
  // [char[]] What the platform is called.
  OL_PLATFORM_INFO_NAME = 0,
  // [char[]] Who provides it.
  OL_PLATFORM_INFO_VENDOR_NAME = 1,
  // [char[]] The API version that it serves.
  OL_PLATFORM_INFO_VERSION = 2,
  // [ol_platform_backend_t] Its driver.
  OL_PLATFORM_INFO_BACKEND = 3,
  // Not a value: where they end.
  OL_PLATFORM_INFO_LAST = 4,
  // Not a value: makes the enum 32 bits wide.
  OL_PLATFORM_INFO_FORCE_UINT32 = 2147483647,
} ol_platform_info_t;

// The properties of a device.
typedef enum ol_device_info_t {
  // [ol_device_type_t] Its kind.
  OL_DEVICE_INFO_TYPE = 0,
  // [ol_platform_handle_t] The platform that lists it.
  OL_DEVICE_INFO_PLATFORM = 1,
  // [char[]] What its driver calls it.
  OL_DEVICE_INFO_NAME = 2,
  // [char[]] What it is sold as.
  OL_DEVICE_INFO_PRODUCT_NAME = 3,
  // [char[]] Tells it from every other device.
  OL_DEVICE_INFO_UID = 4,
  // [char[]] Its maker.
  OL_DEVICE_INFO_VENDOR = 5,
  // [char[]] The version of its driver.
  OL_DEVICE_INFO_DRIVER_VERSION = 6,
  // [uint32_t] The most work-items in a group.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7,
  // [ol_dimensions_t] The same, by axis.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
  // [uint32_t] The most work-items in a launch, capped at 32 bits.
  OL_DEVICE_INFO_MAX_WORK_SIZE = 9,
  // [ol_dimensions_t] The largest grid; CUDA counts groups.
  OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10,
  // [uint32_t] Its maker's PCI number.
  OL_DEVICE_INFO_VENDOR_ID = 11,
  // [uint32_t] Its multiprocessors, compute units or cores.
  OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12,
  // [uint32_t] Their top clock rate, in MHz.
  OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13,
  // [uint32_t] The clock rate of its memory, in MHz.
  OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14,
  // [uint32_t] The width of its pointers.
  OL_DEVICE_INFO_ADDRESS_BITS = 15,
  // [uint64_t] Bytes in the largest allocation.
  OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16,
  // [uint64_t] Bytes of memory in all.
  OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17,
  // [uint64_t] Bytes of local memory for a group.
  OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18,
  // [ol_device_fp_capability_flags_t] What float offers.
  OL_DEVICE_INFO_SINGLE_FP_CONFIG = 19,
  // [ol_device_fp_capability_flags_t] What double offers.
  OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 20,
  // [ol_device_fp_capability_flags_t] What half offers: always 0.
  OL_DEVICE_INFO_HALF_FP_CONFIG = 21,
  // [uint32_t] Vector length for char: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 22,
  // [uint32_t] Vector length for short: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 23,
  // [uint32_t] Vector length for int: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 24,
  // [uint32_t] Vector length for long: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 25,
  // [uint32_t] Vector length for float: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 26,
  // [uint32_t] Vector length for double: always 1.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 27,
  // [uint32_t] Vector length for half: always 0.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 28,
  // [bool] Whether it has float: always true.
  OL_DEVICE_INFO_SINGLE_FP_SUPPORT = 29,
  // [bool] Whether it has double: always true.
  OL_DEVICE_INFO_DOUBLE_FP_SUPPORT = 30,
  // [bool] Whether it has half: always false.
  OL_DEVICE_INFO_HALF_FP_SUPPORT = 31,
  // [bool] Whether it can keep all groups of a launch resident together.
  OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT = 32,
  // Not a value: where they end.
  OL_DEVICE_INFO_LAST = 33,
  // Not a value: makes the enum 32 bits wide.
  OL_DEVICE_INFO_FORCE_UINT32 = 2147483647,
} ol_device_info_t;

// The properties of a queue.
typedef enum ol_queue_info_t {
  // [ol_device_handle_t] The device that it feeds.
  OL_QUEUE_INFO_DEVICE = 0,
  // [bool] Whether all of its work is done.
  OL_QUEUE_INFO_EMPTY = 1,
  // Not a value: where they end.
  OL_QUEUE_INFO_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OL_QUEUE_INFO_FORCE_UINT32 = 2147483647,
} ol_queue_info_t;

// What an event records.
typedef enum ol_event_flags_t {
  // Only whether it is complete.
  OL_EVENT_FLAGS_NONE = 0,
  // Also the device's time at that point.
  OL_EVENT_FLAGS_ENABLE_PROFILING = 1,
  // Not a value: where they end.
  OL_EVENT_FLAGS_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OL_EVENT_FLAGS_FORCE_UINT32 = 2147483647,
} ol_event_flags_t;

// The properties of an event.
typedef enum ol_event_info_t {
  // [ol_queue_handle_t] Its queue, which may since have been destroyed.
  OL_EVENT_INFO_QUEUE = 0,
  // [bool] Whether the work before it is done.
  OL_EVENT_INFO_IS_COMPLETE = 1,
  // Not a value: where they end.
  OL_EVENT_INFO_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OL_EVENT_INFO_FORCE_UINT32 = 2147483647,
} ol_event_info_t;

// Where an allocation lives.
typedef enum ol_alloc_type_t {
  // In pinned host memory, which kernels can reach too.
  OL_ALLOC_TYPE_HOST = 0,
  // On the device. The host reaches it by copies and fills.
  OL_ALLOC_TYPE_DEVICE = 1,
  // Wherever the driver moves it. Both sides use one address.
  OL_ALLOC_TYPE_MANAGED = 2,
  // Not a value: where they end.
  OL_ALLOC_TYPE_LAST = 3,
  // Not a value: makes the enum 32 bits wide.
  OL_ALLOC_TYPE_FORCE_UINT32 = 2147483647,
} ol_alloc_type_t;

// The properties of an allocation.
typedef enum ol_mem_info_t {
  // [ol_device_handle_t] The device that it was made for.
  OL_MEM_INFO_DEVICE = 0,
  // [void *] Its first byte.
  OL_MEM_INFO_BASE = 1,
  // [size_t] The bytes that were asked for.
  OL_MEM_INFO_SIZE = 2,
  // [ol_alloc_type_t] Where it lives.
  OL_MEM_INFO_TYPE = 3,
  // Not a value: where they end.
  OL_MEM_INFO_LAST = 4,
  // Not a value: makes the enum 32 bits wide.
  OL_MEM_INFO_FORCE_UINT32 = 2147483647,
} ol_mem_info_t;

// The kinds of symbol.
typedef enum ol_symbol_kind_t {
  // A function that olLaunchKernel can start.
  OL_SYMBOL_KIND_KERNEL = 0,
  // A variable in the device's memory.
  OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,
  // Not a value: where they end.
  OL_SYMBOL_KIND_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OL_SYMBOL_KIND_FORCE_UINT32 = 2147483647,
} ol_symbol_kind_t;

// The properties of a symbol.
typedef enum ol_symbol_info_t {
  // [ol_symbol_kind_t] Whether it is a kernel or a variable.
  OL_SYMBOL_INFO_KIND = 0,
  // [void *] Where a variable is on its device.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
  // [size_t] A variable's length in bytes.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,
  // Not a value: where they end.
  OL_SYMBOL_INFO_LAST = 3,
  // Not a value: makes the enum 32 bits wide.
  OL_SYMBOL_INFO_FORCE_UINT32 = 2147483647,
} ol_symbol_info_t;

// The properties of a launch.
typedef enum ol_kernel_launch_prop_type_t {
  // Closes the list.
  OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  // Points to a bool: whether all groups are resident together, so that they can wait for each other.
  OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  // Not a value: where they end.
  OL_KERNEL_LAUNCH_PROP_TYPE_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 2147483647,
} ol_kernel_launch_prop_type_t;

// The kinds of device.
typedef enum ol_device_type_t {
  // Reported by no device.
  OL_DEVICE_TYPE_DEFAULT = 0,
  // Reported by no device.
  OL_DEVICE_TYPE_ALL = 1,
  // An NVIDIA or AMD GPU.
  OL_DEVICE_TYPE_GPU = 2,
  // Runs kernels on the host's cores. Listed when OFFLOAD_BACKENDS names cpu.
  OL_DEVICE_TYPE_CPU = 3,
  // The virtual host device. It has memory and queues, and runs no kernels.
  OL_DEVICE_TYPE_HOST = 4,
  // Not a value: where they end.
  OL_DEVICE_TYPE_LAST = 5,
  // Not a value: makes the enum 32 bits wide.
  OL_DEVICE_TYPE_FORCE_UINT32 = 2147483647,
} ol_device_type_t;

// What a device's floating-point arithmetic offers.
typedef enum ol_device_fp_capability_flag_t {
  // Division and square root round exactly.
  OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1,
  // Rounding to the nearest value.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 2,
  // Rounding towards zero.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 4,
  // Rounding towards either infinity.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 8,
  // Infinities and NaNs.
  OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 16,
  // Subnormal numbers.
  OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 32,
  // Multiply and add with one rounding.
  OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 64,
  // The arithmetic is emulated.
  OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 128,
  // Not a value: where they end.
  OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 256,
  // Not a value: makes the enum 32 bits wide.
  OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = 2147483647,
} ol_device_fp_capability_flag_t;

// Options for olMemRegister and olMemUnregister.
typedef enum ol_memory_register_flag_t {
  // Pins the range.
  OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1,
  // Unpins it, which the last olMemUnregister does with or without this bit.
  OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 2,
  // Not a value: where they end.
  OL_MEMORY_REGISTER_FLAG_LAST = 4,
  // Not a value: makes the enum 32 bits wide.
  OL_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 2147483647,
} ol_memory_register_flag_t;

// Which way managed memory moves.
typedef enum ol_mem_migration_flag_t {
  // To the queue's device, as it does with no bit set.
  OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1,
  // To the host, whatever the other bit says.
  OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2,
  // Not a value: where they end.
  OL_MEM_MIGRATION_FLAG_LAST = 4,
  // Not a value: makes the enum 32 bits wide.
  OL_MEM_MIGRATION_FLAG_FORCE_UINT32 = 2147483647,
} ol_mem_migration_flag_t;

typedef struct ol_context_impl_t ol_context_impl_t;

typedef struct ol_device_impl_t ol_device_impl_t;

typedef struct ol_event_impl_t ol_event_impl_t;

typedef struct ol_platform_impl_t ol_platform_impl_t;

typedef struct ol_program_impl_t ol_program_impl_t;

typedef struct ol_queue_impl_t ol_queue_impl_t;

typedef struct ol_symbol_impl_t ol_symbol_impl_t;

// An error. It belongs to the library and stays readable until the process ends. Equal errors have
// one address. Once 4 MiB of different errors exist, new ones name only their call and code.
typedef struct ol_error_struct_t {
  // The kind of failure.
  enum ol_errc_t Code;
  // Its cause, for people to read.
  const char *Details;
} ol_error_struct_t;

// What every function returns: OL_SUCCESS or an error.
typedef const struct ol_error_struct_t *ol_result_t;

// Which backends olInit starts. Begin with OL_INIT_ARGS_INIT.
typedef struct ol_init_args_t {
  // The bytes of this struct.
  size_t Size;
  // The length of Platforms. With 0, OFFLOAD_BACKENDS alone decides.
  uint32_t NumPlatforms;
  // The backends, which OFFLOAD_BACKENDS may narrow. UNKNOWN asks for the CPU device, a value outside the enum is ignored, and HOST always starts.
  const enum ol_platform_backend_t *Platforms;
} ol_init_args_t;

// Where a program makes a call. OFFLOAD_LOG=debug shows it for calls that fail.
typedef struct ol_code_location_t {
  // The caller, or NULL.
  const char *FunctionName;
  // The caller's file, or NULL.
  const char *SourceFile;
  // The line in that file.
  uint32_t LineNumber;
  // The column in that line.
  uint32_t ColumnNumber;
} ol_code_location_t;

// The devices that one driver serves.
typedef struct ol_platform_impl_t *ol_platform_handle_t;

// Serves a kernel's call, or declines it. It returns 0 once it has served it, 0x1001 to leave it to
// the next callback, and any other value for a failure, which is logged.
//
// @param Port an open rpc::Server::Port of LLVM 23, which the library closes
// @param NumLanes the lanes of a wave, active or not
typedef uint32_t (*ol_platform_rpc_cb_t)(void *Port, uint32_t NumLanes);

// A GPU, the CPU device, or the virtual host device that stands for the program's own memory.
typedef struct ol_device_impl_t *ol_device_handle_t;

// Visits a device for olIterateDevices, and returns whether to go on.
//
// @param Device the device being visited
// @param UserData what olIterateDevices was given
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t Device, void *UserData);

// Work for one device that runs in order, and finishes with no further call.
typedef struct ol_queue_impl_t *ol_queue_handle_t;

// A point in a queue. It is complete once all work before it is done, whatever follows it.
typedef struct ol_event_impl_t *ol_event_handle_t;

// A step of a queue that runs on the host.
//
// @param UserData what olLaunchHostFunction was given
typedef void (*ol_host_function_cb_t)(void *UserData);

// A set of ol_memory_register_flag_t bits.
typedef uint32_t ol_memory_register_flags_t;

// A set of ol_mem_migration_flag_t bits.
typedef uint32_t ol_mem_migration_flags_t;

// An image that is loaded on a device, with its own copy of the image's variables.
typedef struct ol_program_impl_t *ol_program_handle_t;

// A kernel or a variable of a program. It lasts as long as the program.
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

// A size along three axes.
typedef struct ol_dimensions_t {
  // The first axis, which varies fastest.
  uint32_t x;
  // The second axis.
  uint32_t y;
  // The third axis.
  uint32_t z;
} ol_dimensions_t;

// The shape of a launch. An unused axis has the size 1.
typedef struct ol_kernel_launch_size_args_t {
  // A launch ignores it: all three axes count.
  size_t Dimensions;
  // Groups in the grid.
  struct ol_dimensions_t NumGroups;
  // Work-items in each group.
  struct ol_dimensions_t GroupSize;
  // Bytes of dynamic local memory for each group.
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

// One property of a launch.
typedef struct ol_kernel_launch_prop_t {
  // Which one.
  enum ol_kernel_launch_prop_type_t type;
  // Its value.
  void *data;
} ol_kernel_launch_prop_t;

// Reserved: no function takes one.
typedef struct ol_context_impl_t *ol_context_handle_t;

// A set of ol_device_fp_capability_flag_t bits.
typedef uint32_t ol_device_fp_capability_flags_t;

// Points to each argument of olInit.
typedef struct ol_init_params_t {
  const struct ol_init_args_t **pInitArgs;
} ol_init_params_t;

// Points to each argument of olPlatformRegisterRPCCallback.
typedef struct ol_platform_register_rpc_callback_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_rpc_cb_t *pCallback;
} ol_platform_register_rpc_callback_params_t;

// Points to each argument of olGetPlatformInfo.
typedef struct ol_get_platform_info_params_t {
  ol_platform_handle_t *pPlatform;
  enum ol_platform_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_platform_info_params_t;

// Points to each argument of olGetPlatformInfoSize.
typedef struct ol_get_platform_info_size_params_t {
  ol_platform_handle_t *pPlatform;
  enum ol_platform_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_platform_info_size_params_t;

// Points to each argument of olIterateDevices.
typedef struct ol_iterate_devices_params_t {
  ol_device_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_devices_params_t;

// Points to each argument of olGetDeviceInfo.
typedef struct ol_get_device_info_params_t {
  ol_device_handle_t *pDevice;
  enum ol_device_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_device_info_params_t;

// Points to each argument of olGetDeviceInfoSize.
typedef struct ol_get_device_info_size_params_t {
  ol_device_handle_t *pDevice;
  enum ol_device_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_device_info_size_params_t;

// Points to each argument of olCreateQueue.
typedef struct ol_create_queue_params_t {
  ol_device_handle_t *pDevice;
  ol_queue_handle_t **pQueue;
} ol_create_queue_params_t;

// Points to each argument of olDestroyQueue.
typedef struct ol_destroy_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_destroy_queue_params_t;

// Points to each argument of olSyncQueue.
typedef struct ol_sync_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_sync_queue_params_t;

// Points to each argument of olQueryQueue.
typedef struct ol_query_queue_params_t {
  ol_queue_handle_t *pQueue;
  bool **pIsQueueWorkCompleted;
} ol_query_queue_params_t;

// Points to each argument of olWaitEvents.
typedef struct ol_wait_events_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_handle_t **pEvents;
  size_t *pNumEvents;
} ol_wait_events_params_t;

// Points to each argument of olLaunchHostFunction.
typedef struct ol_launch_host_function_params_t {
  ol_queue_handle_t *pQueue;
  ol_host_function_cb_t *pCallback;
  void **pUserData;
} ol_launch_host_function_params_t;

// Points to each argument of olGetQueueInfo.
typedef struct ol_get_queue_info_params_t {
  ol_queue_handle_t *pQueue;
  enum ol_queue_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_queue_info_params_t;

// Points to each argument of olGetQueueInfoSize.
typedef struct ol_get_queue_info_size_params_t {
  ol_queue_handle_t *pQueue;
  enum ol_queue_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_queue_info_size_params_t;

// Points to each argument of olCreateEvent.
typedef struct ol_create_event_params_t {
  ol_queue_handle_t *pQueue;
  enum ol_event_flags_t *pFlags;
  ol_event_handle_t **pEvent;
} ol_create_event_params_t;

// Points to each argument of olDestroyEvent.
typedef struct ol_destroy_event_params_t {
  ol_event_handle_t *pEvent;
} ol_destroy_event_params_t;

// Points to each argument of olSyncEvent.
typedef struct ol_sync_event_params_t {
  ol_event_handle_t *pEvent;
} ol_sync_event_params_t;

// Points to each argument of olGetEventElapsedTime.
typedef struct ol_get_event_elapsed_time_params_t {
  ol_event_handle_t *pStartEvent;
  ol_event_handle_t *pEndEvent;
  float **pElapsedTime;
} ol_get_event_elapsed_time_params_t;

// Points to each argument of olGetEventInfo.
typedef struct ol_get_event_info_params_t {
  ol_event_handle_t *pEvent;
  enum ol_event_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_event_info_params_t;

// Points to each argument of olGetEventInfoSize.
typedef struct ol_get_event_info_size_params_t {
  ol_event_handle_t *pEvent;
  enum ol_event_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_event_info_size_params_t;

// Points to each argument of olMemAlloc.
typedef struct ol_mem_alloc_params_t {
  ol_device_handle_t *pDevice;
  enum ol_alloc_type_t *pType;
  size_t *pSize;
  void ***pAllocationOut;
} ol_mem_alloc_params_t;

// Points to each argument of olMemAllocAligned.
typedef struct ol_mem_alloc_aligned_params_t {
  ol_device_handle_t *pDevice;
  enum ol_alloc_type_t *pType;
  size_t *pSize;
  size_t *pAlignment;
  void ***pAllocationOut;
} ol_mem_alloc_aligned_params_t;

// Points to each argument of olMemFree.
typedef struct ol_mem_free_params_t {
  void **pAddress;
} ol_mem_free_params_t;

// Points to each argument of olMemcpy.
typedef struct ol_memcpy_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  size_t *pSize;
} ol_memcpy_params_t;

// Points to each argument of olMemFill.
typedef struct ol_mem_fill_params_t {
  ol_queue_handle_t *pQueue;
  void **pPtr;
  size_t *pPatternSize;
  const void **pPatternPtr;
  size_t *pFillSize;
} ol_mem_fill_params_t;

// Points to each argument of olMemRegister.
typedef struct ol_mem_register_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  size_t *pSize;
  ol_memory_register_flags_t *pFlags;
  void ***pPinnedPtr;
} ol_mem_register_params_t;

// Points to each argument of olMemUnregister.
typedef struct ol_mem_unregister_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  ol_memory_register_flags_t *pFlags;
} ol_mem_unregister_params_t;

// Points to each argument of olMemPrefetch.
typedef struct ol_mem_prefetch_params_t {
  ol_queue_handle_t *pQueue;
  size_t *pCount;
  const void ***pMems;
  const size_t **pSizes;
  ol_mem_migration_flags_t *pFlags;
} ol_mem_prefetch_params_t;

// Points to each argument of olGetMemInfo.
typedef struct ol_get_mem_info_params_t {
  const void **pPtr;
  enum ol_mem_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_mem_info_params_t;

// Points to each argument of olGetMemInfoSize.
typedef struct ol_get_mem_info_size_params_t {
  const void **pPtr;
  enum ol_mem_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_mem_info_size_params_t;

// Points to each argument of olCreateProgram.
typedef struct ol_create_program_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  ol_program_handle_t **pProgram;
} ol_create_program_params_t;

// Points to each argument of olIsValidBinary.
typedef struct ol_is_valid_binary_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  bool **pValid;
} ol_is_valid_binary_params_t;

// Points to each argument of olDestroyProgram.
typedef struct ol_destroy_program_params_t {
  ol_program_handle_t *pProgram;
} ol_destroy_program_params_t;

// Points to each argument of olGetSymbol.
typedef struct ol_get_symbol_params_t {
  ol_program_handle_t *pProgram;
  const char **pName;
  enum ol_symbol_kind_t *pKind;
  ol_symbol_handle_t **pSymbol;
} ol_get_symbol_params_t;

// Points to each argument of olGetSymbolInfo.
typedef struct ol_get_symbol_info_params_t {
  ol_symbol_handle_t *pSymbol;
  enum ol_symbol_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_symbol_info_params_t;

// Points to each argument of olGetSymbolInfoSize.
typedef struct ol_get_symbol_info_size_params_t {
  ol_symbol_handle_t *pSymbol;
  enum ol_symbol_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_symbol_info_size_params_t;

// Points to each argument of olLaunchKernel.
typedef struct ol_launch_kernel_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const struct ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  const struct ol_kernel_launch_prop_t **pProperties;
  size_t *pNumArgs;
  void ***pArgPtrs;
  const size_t **pArgSizes;
} ol_launch_kernel_params_t;

// Points to each argument of olCalculateOptimalOccupancy.
typedef struct ol_calculate_optimal_occupancy_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  size_t *pSharedMemory;
  size_t **pGroupSize;
} ol_calculate_optimal_occupancy_params_t;

// Points to each argument of olGetKernelMaxCooperativeGroupCount.
typedef struct ol_get_kernel_max_cooperative_group_count_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const struct ol_kernel_launch_size_args_t **pLaunchSizeArgs;
  uint32_t **pMaxGroupCount;
} ol_get_kernel_max_cooperative_group_count_params_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts the library and lists the devices. A device is opened only when it is first used.
//
// Calls are counted, and each is undone by one olShutDown. A missing or broken driver only removes
// its own devices from the list; OFFLOAD_LOG=info says why.
//
// @param InitArgs (may be NULL) the backends; only the call that starts the library reads it
// @retval OL_ERRC_INVALID_NULL_POINTER if InitArgs has a count of backends and no list
// @retval OL_ERRC_INVALID_SIZE if the Size in InitArgs is less than the struct's
// @retval OL_ERRC_INVALID_VALUE if an OFFLOAD_* setting has a bad value
// @retval OL_ERRC_UNINITIALIZED if the process was forked while the library was started
OL_APIEXPORT ol_result_t olInit(const struct ol_init_args_t *InitArgs);

// olInit, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olInitWithCodeLoc(const struct ol_init_args_t *InitArgs,
                              struct ol_code_location_t *CodeLocation);

// Undoes one olInit.
//
// The last call finishes all queued work, however long its host functions take. It then runs the
// destructors of the remaining programs, and ends all queues, events, programs and allocations. The
// library can be started again afterwards.
//
// @retval OL_ERRC_INVALID_ARGUMENT if the last call is made from a host function, which it would wait for
OL_APIEXPORT
ol_result_t olShutDown(void);

// olShutDown, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT ol_result_t olShutDownWithCodeLoc(struct ol_code_location_t *CodeLocation);

// Has a function see every RPC call of a platform's kernels, until the last olShutDown.
//
// Callbacks are asked in the order of their registration, before the library's own opcodes, and run
// one at a time. Registering one again changes nothing.
//
// @param Platform the platform whose kernels it serves
// @param Callback what to run, on a thread of the library's
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
OL_APIEXPORT
ol_result_t olPlatformRegisterRPCCallback(ol_platform_handle_t Platform,
                                          ol_platform_rpc_cb_t Callback);

// olPlatformRegisterRPCCallback, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olPlatformRegisterRPCCallbackWithCodeLoc(ol_platform_handle_t Platform,
                                                     ol_platform_rpc_cb_t Callback,
                                                     struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Platform the platform to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
OL_APIEXPORT
ol_result_t olGetPlatformInfo(ol_platform_handle_t Platform,
                              enum ol_platform_info_t PropName,
                              size_t PropSize,
                              void *PropValue);

// olGetPlatformInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetPlatformInfoWithCodeLoc(ol_platform_handle_t Platform,
                                         enum ol_platform_info_t PropName,
                                         size_t PropSize,
                                         void *PropValue,
                                         struct ol_code_location_t *CodeLocation);

// Says how much room olGetPlatformInfo needs for a property.
//
// @param Platform the platform to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Platform`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
OL_APIEXPORT
ol_result_t olGetPlatformInfoSize(ol_platform_handle_t Platform,
                                  enum ol_platform_info_t PropName,
                                  size_t *PropSizeRet);

// olGetPlatformInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetPlatformInfoSizeWithCodeLoc(ol_platform_handle_t Platform,
                                             enum ol_platform_info_t PropName,
                                             size_t *PropSizeRet,
                                             struct ol_code_location_t *CodeLocation);

// Calls Callback on this thread for each device, until it returns false.
//
// The order is AMD GPUs, NVIDIA GPUs, the CPU device, and last the virtual host device. A C++
// exception from Callback passes through to the caller.
//
// @param Callback the visitor
// @param UserData (may be NULL) passed on to Callback
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
OL_APIEXPORT ol_result_t olIterateDevices(ol_device_iterate_cb_t Callback, void *UserData);

// olIterateDevices, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olIterateDevicesWithCodeLoc(ol_device_iterate_cb_t Callback,
                                        void *UserData,
                                        struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Device the device to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
OL_APIEXPORT
ol_result_t olGetDeviceInfo(ol_device_handle_t Device,
                            enum ol_device_info_t PropName,
                            size_t PropSize,
                            void *PropValue);

// olGetDeviceInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetDeviceInfoWithCodeLoc(ol_device_handle_t Device,
                                       enum ol_device_info_t PropName,
                                       size_t PropSize,
                                       void *PropValue,
                                       struct ol_code_location_t *CodeLocation);

// Says how much room olGetDeviceInfo needs for a property.
//
// @param Device the device to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
OL_APIEXPORT
ol_result_t olGetDeviceInfoSize(ol_device_handle_t Device,
                                enum ol_device_info_t PropName,
                                size_t *PropSizeRet);

// olGetDeviceInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetDeviceInfoSizeWithCodeLoc(ol_device_handle_t Device,
                                           enum ol_device_info_t PropName,
                                           size_t *PropSizeRet,
                                           struct ol_code_location_t *CodeLocation);

// Makes an empty queue.
//
// @param Device where its work will run
// @param[out] Queue the new queue
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Queue`
OL_APIEXPORT ol_result_t olCreateQueue(ol_device_handle_t Device, ol_queue_handle_t *Queue);

// olCreateQueue, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olCreateQueueWithCodeLoc(ol_device_handle_t Device,
                                     ol_queue_handle_t *Queue,
                                     struct ol_code_location_t *CodeLocation);

// Ends a queue's handle without waiting. Its work still runs, and its events stay usable.
//
// @param Queue the queue to end
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
OL_APIEXPORT ol_result_t olDestroyQueue(ol_queue_handle_t Queue);

// olDestroyQueue, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olDestroyQueueWithCodeLoc(ol_queue_handle_t Queue,
                                      struct ol_code_location_t *CodeLocation);

// Waits for all the work that a queue has been given so far.
//
// @param Queue the queue to wait for
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_BACKEND_FAILURE if some of that work faulted or trapped
OL_APIEXPORT ol_result_t olSyncQueue(ol_queue_handle_t Queue);

// olSyncQueue, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olSyncQueueWithCodeLoc(ol_queue_handle_t Queue,
                                   struct ol_code_location_t *CodeLocation);

// Says, without waiting, whether all of a queue's work is done. Failed work is done, and the next wait reports it.
//
// @param Queue the queue to ask about
// @param[out] IsQueueWorkCompleted (may be NULL) the answer
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
OL_APIEXPORT
ol_result_t olQueryQueue(ol_queue_handle_t Queue,
                         bool *IsQueueWorkCompleted);

// olQueryQueue, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olQueryQueueWithCodeLoc(ol_queue_handle_t Queue,
                                    bool *IsQueueWorkCompleted,
                                    struct ol_code_location_t *CodeLocation);

// Holds a queue's later work back until some events are complete. The caller does not wait.
//
// The events may come from any queue on any device, and may be destroyed straight after the call.
//
// @param Queue the queue to hold back
// @param Events what it waits for
// @param NumEvents how many events there are
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NumEvents > 0 && NULL == Events`
// @retval OL_ERRC_INVALID_NULL_HANDLE if one of the events is NULL
OL_APIEXPORT
ol_result_t olWaitEvents(ol_queue_handle_t Queue,
                         ol_event_handle_t *Events,
                         size_t NumEvents);

// olWaitEvents, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olWaitEventsWithCodeLoc(ol_queue_handle_t Queue,
                                    ol_event_handle_t *Events,
                                    size_t NumEvents,
                                    struct ol_code_location_t *CodeLocation);

// Adds a call of Callback to a queue.
//
// It runs on a thread of the library, with a stack of the process's default size and the caller's signal
// mask. It may block: that stalls only the work that depends on it.
//
// @param Queue the queue to add it to
// @param Callback the function to call
// @param UserData (may be NULL) passed on to Callback
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Callback`
OL_APIEXPORT
ol_result_t olLaunchHostFunction(ol_queue_handle_t Queue,
                                 ol_host_function_cb_t Callback,
                                 void *UserData);

// olLaunchHostFunction, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olLaunchHostFunctionWithCodeLoc(ol_queue_handle_t Queue,
                                            ol_host_function_cb_t Callback,
                                            void *UserData,
                                            struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Queue the queue to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
OL_APIEXPORT
ol_result_t olGetQueueInfo(ol_queue_handle_t Queue,
                           enum ol_queue_info_t PropName,
                           size_t PropSize,
                           void *PropValue);

// olGetQueueInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetQueueInfoWithCodeLoc(ol_queue_handle_t Queue,
                                      enum ol_queue_info_t PropName,
                                      size_t PropSize,
                                      void *PropValue,
                                      struct ol_code_location_t *CodeLocation);

// Says how much room olGetQueueInfo needs for a property.
//
// @param Queue the queue to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
OL_APIEXPORT
ol_result_t olGetQueueInfoSize(ol_queue_handle_t Queue,
                               enum ol_queue_info_t PropName,
                               size_t *PropSizeRet);

// olGetQueueInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetQueueInfoSizeWithCodeLoc(ol_queue_handle_t Queue,
                                          enum ol_queue_info_t PropName,
                                          size_t *PropSizeRet,
                                          struct ol_code_location_t *CodeLocation);

// Marks the present end of a queue.
//
// A plain event on an idle queue is complete at once. A profiled one is work for the device, and
// ends a batch of launches.
//
// @param Queue the queue to mark
// @param Flags whether to profile it; any other value means NONE
// @param[out] Event the new event
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Event`
OL_APIEXPORT
ol_result_t olCreateEvent(ol_queue_handle_t Queue,
                          enum ol_event_flags_t Flags,
                          ol_event_handle_t *Event);

// olCreateEvent, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olCreateEventWithCodeLoc(ol_queue_handle_t Queue,
                                     enum ol_event_flags_t Flags,
                                     ol_event_handle_t *Event,
                                     struct ol_code_location_t *CodeLocation);

// Ends an event's handle without waiting. Queues that already wait for it go on waiting.
//
// @param Event the event to end
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
OL_APIEXPORT ol_result_t olDestroyEvent(ol_event_handle_t Event);

// olDestroyEvent, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olDestroyEventWithCodeLoc(ol_event_handle_t Event,
                                      struct ol_code_location_t *CodeLocation);

// Waits until an event is complete.
//
// @param Event the event to wait for
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
// @retval OL_ERRC_BACKEND_FAILURE if work before the event faulted or trapped
OL_APIEXPORT ol_result_t olSyncEvent(ol_event_handle_t Event);

// olSyncEvent, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olSyncEventWithCodeLoc(ol_event_handle_t Event,
                                   struct ol_code_location_t *CodeLocation);

// Waits for two profiled events, and gives the time between them on their device's clock.
//
// @param StartEvent where the interval starts
// @param EndEvent where it ends, in any queue of the same device
// @param[out] ElapsedTime milliseconds, negative if EndEvent came first
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == StartEvent`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == EndEvent`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ElapsedTime`
// @retval OL_ERRC_BACKEND_FAILURE if work before an event faulted or trapped
// @retval OL_ERRC_INVALID_ARGUMENT if an event is not profiled
// @retval OL_ERRC_INVALID_DEVICE if the events are of two devices
OL_APIEXPORT
ol_result_t olGetEventElapsedTime(ol_event_handle_t StartEvent,
                                  ol_event_handle_t EndEvent,
                                  float *ElapsedTime);

// olGetEventElapsedTime, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetEventElapsedTimeWithCodeLoc(ol_event_handle_t StartEvent,
                                             ol_event_handle_t EndEvent,
                                             float *ElapsedTime,
                                             struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Event the event to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
OL_APIEXPORT
ol_result_t olGetEventInfo(ol_event_handle_t Event,
                           enum ol_event_info_t PropName,
                           size_t PropSize,
                           void *PropValue);

// olGetEventInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetEventInfoWithCodeLoc(ol_event_handle_t Event,
                                      enum ol_event_info_t PropName,
                                      size_t PropSize,
                                      void *PropValue,
                                      struct ol_code_location_t *CodeLocation);

// Says how much room olGetEventInfo needs for a property.
//
// @param Event the event to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Event`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
OL_APIEXPORT
ol_result_t olGetEventInfoSize(ol_event_handle_t Event,
                               enum ol_event_info_t PropName,
                               size_t *PropSizeRet);

// olGetEventInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetEventInfoSizeWithCodeLoc(ol_event_handle_t Event,
                                          enum ol_event_info_t PropName,
                                          size_t *PropSizeRet,
                                          struct ol_code_location_t *CodeLocation);

// Allocates memory, aligned to 256 bytes and not cleared.
//
// @param Device the device that will use it
// @param Type where it lives
// @param Size its length in bytes
// @param[out] AllocationOut its address
// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == AllocationOut`
// @retval OL_ERRC_OUT_OF_RESOURCES if there is not that much memory
OL_APIEXPORT
ol_result_t olMemAlloc(ol_device_handle_t Device,
                       enum ol_alloc_type_t Type,
                       size_t Size,
                       void **AllocationOut);

// olMemAlloc, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemAllocWithCodeLoc(ol_device_handle_t Device,
                                  enum ol_alloc_type_t Type,
                                  size_t Size,
                                  void **AllocationOut,
                                  struct ol_code_location_t *CodeLocation);

// Like olMemAlloc, at any alignment. One above 256 takes up to that many bytes more of the device.
//
// @param Device the device that will use it
// @param Type where it lives
// @param Size its length in bytes
// @param Alignment a power of two, which its address will be a multiple of
// @param[out] AllocationOut its address
// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
// @retval OL_ERRC_INVALID_ARGUMENT if `Alignment == 0`
// @retval OL_ERRC_INVALID_ARGUMENT if `(Alignment & (Alignment - 1)) != 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == AllocationOut`
// @retval OL_ERRC_OUT_OF_RESOURCES if there is not that much memory
OL_APIEXPORT
ol_result_t olMemAllocAligned(ol_device_handle_t Device,
                              enum ol_alloc_type_t Type,
                              size_t Size,
                              size_t Alignment,
                              void **AllocationOut);

// olMemAllocAligned, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemAllocAlignedWithCodeLoc(ol_device_handle_t Device,
                                         enum ol_alloc_type_t Type,
                                         size_t Size,
                                         size_t Alignment,
                                         void **AllocationOut,
                                         struct ol_code_location_t *CodeLocation);

// Frees an allocation. Work that was submitted before the call may still use it: the memory is handed
// out again only after that work. The call waits only on CUDA, when the memory must go back to the
// driver for a kernel's malloc or for the program's own calls.
//
// @param Address what olMemAlloc gave
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Address`
// @retval OL_ERRC_INVALID_ARGUMENT if Address is not the start of a live allocation
OL_APIEXPORT
ol_result_t olMemFree(void *Address);

// olMemFree, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemFreeWithCodeLoc(void *Address,
                                 struct ol_code_location_t *CodeLocation);

// Copies between any two places on the host and the devices.
//
// Where the source is the program's own host memory, registered or not, it has been read when the
// call returns, and such a destination has been written. So the call waits for the host functions
// ahead of it, however long they take, and with registered memory for the kernels too.
// A range that starts in an allocation must end in it.
//
// @param Queue (may be NULL) orders the copy; with none, it is done on return
// @param DstPtr the first byte to write
// @param DstDevice whose memory that is
// @param SrcPtr the first byte to read
// @param SrcDevice whose memory that is
// @param Size how many bytes, which may be 0
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
OL_APIEXPORT
ol_result_t olMemcpy(ol_queue_handle_t Queue,
                     void *DstPtr,
                     ol_device_handle_t DstDevice,
                     const void *SrcPtr,
                     ol_device_handle_t SrcDevice,
                     size_t Size);

// olMemcpy, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemcpyWithCodeLoc(ol_queue_handle_t Queue,
                                void *DstPtr,
                                ol_device_handle_t DstDevice,
                                const void *SrcPtr,
                                ol_device_handle_t SrcDevice,
                                size_t Size,
                                struct ol_code_location_t *CodeLocation);

// Repeats a pattern of any length over a range. One that starts in an allocation must end in it.
//
// The program's own host memory has been filled when the call returns, after the work ahead of it.
//
// @param Queue (may be NULL) orders the fill; with none, it is done on return
// @param Ptr the first byte to write
// @param PatternSize the pattern's length in bytes
// @param PatternPtr the pattern, read at once; it may lie in the range
// @param FillSize how many bytes to write, which may be 0
// @retval OL_ERRC_INVALID_SIZE if `PatternSize == 0`
// @retval OL_ERRC_INVALID_SIZE if `FillSize % PatternSize != 0`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PatternPtr`
OL_APIEXPORT
ol_result_t olMemFill(ol_queue_handle_t Queue,
                      void *Ptr,
                      size_t PatternSize,
                      const void *PatternPtr,
                      size_t FillSize);

// olMemFill, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemFillWithCodeLoc(ol_queue_handle_t Queue,
                                 void *Ptr,
                                 size_t PatternSize,
                                 const void *PatternPtr,
                                 size_t FillSize,
                                 struct ol_code_location_t *CodeLocation);

// Pins the program's own memory, as far as the system allows, so that copies need no staging.
//
// A range inside a registered one adds a user to it. Each call is undone by one olMemUnregister.
// In a program that calls CUDA itself, nothing is pinned for a CUDA device: the program decides that.
//
// @param Device the device that will use it
// @param Ptr the range's first byte
// @param Size its length in bytes
// @param Flags nothing is pinned without LOCK_MEMORY; other bits are ignored
// @param[out] PinnedPtr where the device sees the range
// @retval OL_ERRC_INVALID_SIZE if `Size == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PinnedPtr`
// @retval OL_ERRC_INVALID_ARGUMENT if the range lies partly in a registered one
OL_APIEXPORT
ol_result_t olMemRegister(ol_device_handle_t Device,
                          void *Ptr,
                          size_t Size,
                          ol_memory_register_flags_t Flags,
                          void **PinnedPtr);

// olMemRegister, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemRegisterWithCodeLoc(ol_device_handle_t Device,
                                     void *Ptr,
                                     size_t Size,
                                     ol_memory_register_flags_t Flags,
                                     void **PinnedPtr,
                                     struct ol_code_location_t *CodeLocation);

// Undoes one olMemRegister.
//
// @param Device the device that the range was registered for
// @param Ptr any address in the range
// @param Flags ignored: a pin that outlived its registration could outlive the pages too
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
// @retval OL_ERRC_INVALID_ARGUMENT if Ptr is in no registered range
OL_APIEXPORT
ol_result_t olMemUnregister(ol_device_handle_t Device,
                            void *Ptr,
                            ol_memory_register_flags_t Flags);

// olMemUnregister, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemUnregisterWithCodeLoc(ol_device_handle_t Device,
                                       void *Ptr,
                                       ol_memory_register_flags_t Flags,
                                       struct ol_code_location_t *CodeLocation);

// Moves managed memory to a queue's device or to the host, in the queue's order, ahead of its use.
//
// It changes only speed. Other memory is passed over, and so is all memory on a device whose driver
// does not move it.
//
// @param Queue orders the move
// @param Count how many ranges there are
// @param Mems (may be NULL) the first byte of each
// @param Sizes (may be NULL) the bytes of each, which may be 0
// @param Flags which way they move
// @retval OL_ERRC_INVALID_NULL_POINTER if `Count > 0 && Mems == NULL`
// @retval OL_ERRC_INVALID_NULL_POINTER if `Count > 0 && Sizes == NULL`
// @retval OL_ERRC_INVALID_ENUMERATION if `Flags > 3`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_SIZE if a range runs past the end of its allocation
OL_APIEXPORT
ol_result_t olMemPrefetch(ol_queue_handle_t Queue,
                          size_t Count,
                          const void **Mems,
                          const size_t *Sizes,
                          ol_mem_migration_flags_t Flags);

// olMemPrefetch, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olMemPrefetchWithCodeLoc(ol_queue_handle_t Queue,
                                     size_t Count,
                                     const void **Mems,
                                     const size_t *Sizes,
                                     ol_mem_migration_flags_t Flags,
                                     struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Ptr any address in the allocation to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
// @retval OL_ERRC_NOT_FOUND if Ptr is in no allocation of olMemAlloc
OL_APIEXPORT
ol_result_t olGetMemInfo(const void *Ptr,
                         enum ol_mem_info_t PropName,
                         size_t PropSize,
                         void *PropValue);

// olGetMemInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetMemInfoWithCodeLoc(const void *Ptr,
                                    enum ol_mem_info_t PropName,
                                    size_t PropSize,
                                    void *PropValue,
                                    struct ol_code_location_t *CodeLocation);

// Says how much room olGetMemInfo needs for a property.
//
// @param Ptr any address in the allocation to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Ptr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
// @retval OL_ERRC_NOT_FOUND if Ptr is in no allocation of olMemAlloc
OL_APIEXPORT
ol_result_t olGetMemInfoSize(const void *Ptr,
                             enum ol_mem_info_t PropName,
                             size_t *PropSizeRet);

// olGetMemInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetMemInfoSizeWithCodeLoc(const void *Ptr,
                                        enum ol_mem_info_t PropName,
                                        size_t *PropSizeRet,
                                        struct ol_code_location_t *CodeLocation);

// Loads an image and runs its constructors.
//
// NVIDIA GPUs take cubins, fatbins and PTX, AMD GPUs take code objects, and the CPU device takes what
// `offload cc --target cpu` writes. Each also takes its best entry from a clang offload bundle.
//
// @param Device the device to load it on
// @param ProgData the image, not needed after the call
// @param ProgDataSize its length in bytes
// @param[out] Program the new program
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Program`
// @retval OL_ERRC_INVALID_BINARY if the image is damaged, or is for another device
OL_APIEXPORT
ol_result_t olCreateProgram(ol_device_handle_t Device,
                            const void *ProgData,
                            size_t ProgDataSize,
                            ol_program_handle_t *Program);

// olCreateProgram, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olCreateProgramWithCodeLoc(ol_device_handle_t Device,
                                       const void *ProgData,
                                       size_t ProgDataSize,
                                       ol_program_handle_t *Program,
                                       struct ol_code_location_t *CodeLocation);

// Says whether olCreateProgram takes an image. One that it would refuse is no error here.
//
// @param Device the device that would load it
// @param ProgData the image
// @param ProgDataSize its length in bytes
// @param[out] Valid the answer
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Valid`
OL_APIEXPORT
ol_result_t olIsValidBinary(ol_device_handle_t Device,
                            const void *ProgData,
                            size_t ProgDataSize,
                            bool *Valid);

// olIsValidBinary, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olIsValidBinaryWithCodeLoc(ol_device_handle_t Device,
                                       const void *ProgData,
                                       size_t ProgDataSize,
                                       bool *Valid,
                                       struct ol_code_location_t *CodeLocation);

// Ends the handles of a program and its symbols, and runs its destructors. Kernels that were
// already launched still run.
//
// @param Program the program to end
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Program`
OL_APIEXPORT ol_result_t olDestroyProgram(ol_program_handle_t Program);

// olDestroyProgram, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olDestroyProgramWithCodeLoc(ol_program_handle_t Program,
                                        struct ol_code_location_t *CodeLocation);

// Finds a symbol by name. Asking again gives the same handle.
//
// @param Program the program to search
// @param Name the name in the image, mangled if it is C++
// @param Kind what to look for
// @param[out] Symbol what was found
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Program`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Name`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Symbol`
// @retval OL_ERRC_NOT_FOUND if the program has no symbol of that name and kind
OL_APIEXPORT
ol_result_t olGetSymbol(ol_program_handle_t Program,
                        const char *Name,
                        enum ol_symbol_kind_t Kind,
                        ol_symbol_handle_t *Symbol);

// olGetSymbol, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetSymbolWithCodeLoc(ol_program_handle_t Program,
                                   const char *Name,
                                   enum ol_symbol_kind_t Kind,
                                   ol_symbol_handle_t *Symbol,
                                   struct ol_code_location_t *CodeLocation);

// Reads a property. Only the bytes of its value are written.
//
// @param Symbol the symbol to ask about
// @param PropName which property
// @param PropSize the bytes of room at PropValue
// @param[out] PropValue the value
// @retval OL_ERRC_INVALID_SIZE if `PropSize == 0`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Symbol`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropValue`
// @retval OL_ERRC_INVALID_SIZE if the value is longer than PropSize
// @retval OL_ERRC_SYMBOL_KIND if a kernel is asked for a variable's property
OL_APIEXPORT
ol_result_t olGetSymbolInfo(ol_symbol_handle_t Symbol,
                            enum ol_symbol_info_t PropName,
                            size_t PropSize,
                            void *PropValue);

// olGetSymbolInfo, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetSymbolInfoWithCodeLoc(ol_symbol_handle_t Symbol,
                                       enum ol_symbol_info_t PropName,
                                       size_t PropSize,
                                       void *PropValue,
                                       struct ol_code_location_t *CodeLocation);

// Says how much room olGetSymbolInfo needs for a property.
//
// @param Symbol the symbol to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Symbol`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
// @retval OL_ERRC_SYMBOL_KIND if a kernel is asked for a variable's property
OL_APIEXPORT
ol_result_t olGetSymbolInfoSize(ol_symbol_handle_t Symbol,
                                enum ol_symbol_info_t PropName,
                                size_t *PropSizeRet);

// olGetSymbolInfoSize, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetSymbolInfoSizeWithCodeLoc(ol_symbol_handle_t Symbol,
                                           enum ol_symbol_info_t PropName,
                                           size_t *PropSizeRet,
                                           struct ol_code_location_t *CodeLocation);

// Runs a kernel over a grid.
//
// There is one argument for each of the kernel's parameters, of that parameter's size and at any
// alignment. A size of 0 stands for a value of all zeros, whose pointer is not read. The arguments
// are read before the call returns. A shape beyond the limits of the device or the kernel is refused,
// never cut down.
//
// @param Queue (may be NULL) orders the launch; with none, it is done on return
// @param Device the device of the kernel and the queue
// @param Kernel the kernel to run
// @param LaunchSizeArgs the shape of the launch
// @param Properties (may be NULL) a list that ends with OL_KERNEL_LAUNCH_PROP_END
// @param NumArgs how many arguments there are
// @param ArgPtrs (may be NULL) the address of each
// @param ArgSizes (may be NULL) the bytes of each
// @retval OL_ERRC_INVALID_ARGUMENT if `(ArgPtrs == NULL) != (ArgSizes == NULL)`
// @retval OL_ERRC_INVALID_ARGUMENT if `NumArgs > 0 && ArgPtrs == NULL`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == LaunchSizeArgs`
// @retval OL_ERRC_INVALID_ARGUMENT if the count or a size is not the kernel's, or an argument with a size is NULL
// @retval OL_ERRC_INVALID_DEVICE if the queue or the kernel belongs to another device
// @retval OL_ERRC_INVALID_ENUMERATION if a property is unknown
// @retval OL_ERRC_INVALID_NULL_POINTER if a property has no data
// @retval OL_ERRC_INVALID_SIZE if a size of the shape is 0 or beyond a limit, or a cooperative launch has too many groups
// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
// @retval OL_ERRC_UNSUPPORTED if the launch is cooperative, and the device has no such launches
OL_APIEXPORT
ol_result_t olLaunchKernel(ol_queue_handle_t Queue,
                           ol_device_handle_t Device,
                           ol_symbol_handle_t Kernel,
                           const struct ol_kernel_launch_size_args_t *LaunchSizeArgs,
                           const struct ol_kernel_launch_prop_t *Properties,
                           size_t NumArgs,
                           void **ArgPtrs,
                           const size_t *ArgSizes);

// olLaunchKernel, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olLaunchKernelWithCodeLoc(ol_queue_handle_t Queue,
                                      ol_device_handle_t Device,
                                      ol_symbol_handle_t Kernel,
                                      const struct ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                      const struct ol_kernel_launch_prop_t *Properties,
                                      size_t NumArgs,
                                      void **ArgPtrs,
                                      const size_t *ArgSizes,
                                      struct ol_code_location_t *CodeLocation);

// Finds the group size with which a kernel fills its device best.
//
// The answer is 0 if no group can have that much local memory.
//
// @param Device any device: the answer is for the kernel's own
// @param Kernel the kernel to size
// @param SharedMemory bytes of dynamic local memory for each group
// @param[out] GroupSize the work-items to put in a group
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == GroupSize`
// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
OL_APIEXPORT
ol_result_t olCalculateOptimalOccupancy(ol_device_handle_t Device,
                                        ol_symbol_handle_t Kernel,
                                        size_t SharedMemory,
                                        size_t *GroupSize);

// olCalculateOptimalOccupancy, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olCalculateOptimalOccupancyWithCodeLoc(ol_device_handle_t Device,
                                                   ol_symbol_handle_t Kernel,
                                                   size_t SharedMemory,
                                                   size_t *GroupSize,
                                                   struct ol_code_location_t *CodeLocation);

// Finds the most groups that a cooperative launch of a kernel can have.
//
// The answer is 0 if the kernel cannot have a group of that size, or that much local memory.
//
// @param Device any device: the answer is for the kernel's own
// @param Kernel the kernel to launch
// @param LaunchSizeArgs the local memory and the group size, whose y counts if Dimensions is 2 or more, and z if it is 3
// @param[out] MaxGroupCount the groups, over all three axes
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == LaunchSizeArgs`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == MaxGroupCount`
// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
// @retval OL_ERRC_UNSUPPORTED if the device has no cooperative launches
OL_APIEXPORT
ol_result_t olGetKernelMaxCooperativeGroupCount(ol_device_handle_t Device,
                                                ol_symbol_handle_t Kernel,
                                                const struct ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                                uint32_t *MaxGroupCount);

// olGetKernelMaxCooperativeGroupCount, told where it is called from. CodeLocation may be NULL.
OL_APIEXPORT
ol_result_t olGetKernelMaxCooperativeGroupCountWithCodeLoc(ol_device_handle_t Device,
                                                           ol_symbol_handle_t Kernel,
                                                           const struct ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                                           uint32_t *MaxGroupCount,
                                                           struct ol_code_location_t *CodeLocation);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OFFLOAD_API_H */
