// Generated from api-spec/ by `make generated`. Do not edit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Extensions of the offload API, which LLVM's library lacks. The rules at the top of OffloadAPI.h
// hold for them too.
//
// A program that must also start on LLVM's library finds these functions with dlsym.

#ifndef OFFLOAD_EXT_H
#define OFFLOAD_EXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include "OffloadAPI.h"

// The entry that closes a list of launch properties.
#ifndef OLX_KERNEL_LAUNCH_PROP_END
#define OLX_KERNEL_LAUNCH_PROP_END {OLX_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}
#endif

// What a handler asks for next. After NEXT_TURN, RECEIVE and SEND it is called again.
typedef enum olx_rpc_step_t {
  // Hands the port back with the words as they are, and ends the call.
  OLX_RPC_STEP_DONE = 0,
  // Hands the port back with the words as they are, and awaits the next packet.
  OLX_RPC_STEP_NEXT_TURN = 1,
  // Fills Strings with the strings that start in the packet at hand.
  OLX_RPC_STEP_RECEIVE = 2,
  // Copies Strings, and sends them, starting in the packet at hand.
  OLX_RPC_STEP_SEND = 3,
  // Logs the call, and answers all of its packets with a first word of -1.
  OLX_RPC_STEP_FAIL = 4,
  // Not a value: where they end.
  OLX_RPC_STEP_LAST = 5,
  // Not a value: makes the enum 32 bits wide.
  OLX_RPC_STEP_FORCE_UINT32 = 2147483647,
} olx_rpc_step_t;

// What ol_device_info_t does not tell of a device.
typedef enum olx_device_property_t {
  // [char[]] What to compile for, as `offload cc --target` takes it: sm_90, gfx90a or cpu. The virtual host device has an empty one.
  OLX_DEVICE_PROPERTY_ARCHITECTURE = 0,
  // [uint64_t] Bytes that its driver can still allocate; olxEmptyMemCache adds the freed blocks that the library keeps. Asking opens the device.
  OLX_DEVICE_PROPERTY_FREE_MEMORY = 1,
  // Not a value: where they end.
  OLX_DEVICE_PROPERTY_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OLX_DEVICE_PROPERTY_FORCE_UINT32 = 2147483647,
} olx_device_property_t;

// What an event records.
typedef enum olx_event_flags_t {
  // Only whether it is complete.
  OLX_EVENT_FLAGS_NONE = 0,
  // Also the device's time at that point.
  OLX_EVENT_FLAGS_ENABLE_PROFILING = 1,
  // Not a value: where they end.
  OLX_EVENT_FLAGS_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OLX_EVENT_FLAGS_FORCE_UINT32 = 2147483647,
} olx_event_flags_t;

// The properties of a launch.
typedef enum olx_kernel_launch_prop_type_t {
  // Closes the list.
  OLX_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
  // Points to a bool: whether all groups are resident together, so that they can wait for each other.
  OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,
  // Not a value: where they end.
  OLX_KERNEL_LAUNCH_PROP_TYPE_LAST = 2,
  // Not a value: makes the enum 32 bits wide.
  OLX_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 2147483647,
} olx_kernel_launch_prop_type_t;

// Which way managed memory moves.
typedef enum olx_mem_migration_flag_t {
  // To the queue's device, as it does with no bit set.
  OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1,
  // To the host, whatever the other bit says.
  OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2,
  // Not a value: where they end.
  OLX_MEM_MIGRATION_FLAG_LAST = 4,
  // Not a value: makes the enum 32 bits wide.
  OLX_MEM_MIGRATION_FLAG_FORCE_UINT32 = 2147483647,
} olx_mem_migration_flag_t;

// The rows that olxMemcpy2D copies. All but Height are in bytes.
typedef struct olx_shape_2d_t {
  // The length of a row.
  size_t Width;
  // How many rows.
  size_t Height;
  // From the start of one row to the next, in the destination.
  size_t DstRowPitch;
  // The same in the source.
  size_t SrcRowPitch;
} olx_shape_2d_t;

// The slices of rows that olxMemcpy3D copies. All but Height and Depth are in bytes.
typedef struct olx_shape_3d_t {
  // The length of a row.
  size_t Width;
  // How many rows a slice has.
  size_t Height;
  // How many slices.
  size_t Depth;
  // From the start of one row to the next, in the destination.
  size_t DstRowPitch;
  // From the start of one slice to the next, in the destination.
  size_t DstSlicePitch;
  // As DstRowPitch, in the source.
  size_t SrcRowPitch;
  // As DstSlicePitch, in the source.
  size_t SrcSlicePitch;
} olx_shape_3d_t;

// Any bytes of one lane.
typedef struct olx_rpc_string_t {
  // The first byte. It may be NULL if Size is 0.
  void *Data;
  // How many, up to 1 GiB.
  size_t Size;
} olx_rpc_string_t;

// The call of one wave. What it points to is valid until the handler returns.
typedef struct olx_rpc_port_t {
  // What the client opened the port with.
  uint32_t Opcode;
  // How often the handler has already run for this call.
  uint32_t Steps;
  // A bit for each lane that takes part.
  uint64_t Lanes;
  // The packet, to read and to write: lane N has the 8 words from 8 * N.
  uint64_t *Words;
  // By lane: what was last received or sent. The handler may change them, or point them elsewhere.
  struct olx_rpc_string_t *Strings;
  // The handler's own: NULL at first, then kept from step to step.
  void *State;
} olx_rpc_port_t;

// Takes a call one step further. Handlers and host calls run one at a time, unless one blocks.
//
// @param Port the call
// @param UserData what olxRegisterRpcHandler was given
typedef enum olx_rpc_step_t (*olx_rpc_handler_cb_t)(struct olx_rpc_port_t *Port, void *UserData);

// Where one parameter lies among a kernel's arguments.
typedef struct olx_kernel_parameter_t {
  // Its first byte in the struct of all of them.
  size_t Offset;
  // Its length in bytes.
  size_t Size;
} olx_kernel_parameter_t;

// A set of olx_mem_migration_flag_t bits.
typedef uint32_t olx_mem_migration_flags_t;

// One property of a launch.
typedef struct olx_kernel_launch_prop_t {
  // Which one.
  enum olx_kernel_launch_prop_type_t type;
  // Its value.
  void *data;
} olx_kernel_launch_prop_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Like olMemcpy, for rows with gaps between them. The gaps are neither read nor written.
//
// Each side lies in one allocation, from its first byte to its last. The two may overlap. No alignment
// is needed, and a size of 0 copies nothing.
//
// @param Queue (may be NULL) orders the copy; with none, it is done on return
// @param DstPtr the first byte to write
// @param DstDevice whose memory that is
// @param SrcPtr the first byte to read
// @param SrcDevice whose memory that is
// @param Shape the sizes and pitches, read at once
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Shape`
// @retval OL_ERRC_INVALID_SIZE if a pitch is less than the width, or a side runs past the end of its allocation
OL_APIEXPORT
ol_result_t olxMemcpy2D(ol_queue_handle_t Queue,
                        void *DstPtr,
                        ol_device_handle_t DstDevice,
                        const void *SrcPtr,
                        ol_device_handle_t SrcDevice,
                        const struct olx_shape_2d_t *Shape);

// Like olxMemcpy2D, for several slices of rows.
//
// @param Queue (may be NULL) orders the copy; with none, it is done on return
// @param DstPtr the first byte to write
// @param DstDevice whose memory that is
// @param SrcPtr the first byte to read
// @param SrcDevice whose memory that is
// @param Shape the sizes and pitches, read at once
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == DstDevice`
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == SrcDevice`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == DstPtr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == SrcPtr`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Shape`
// @retval OL_ERRC_INVALID_SIZE if a row or a slice reaches into the next, or a side runs past the end of its allocation
OL_APIEXPORT
ol_result_t olxMemcpy3D(ol_queue_handle_t Queue,
                        void *DstPtr,
                        ol_device_handle_t DstDevice,
                        const void *SrcPtr,
                        ol_device_handle_t SrcDevice,
                        const struct olx_shape_3d_t *Shape);

// Gives freed memory back to the drivers now, on all devices, for another library or process to use.
//
// It waits for the work that may use the freed blocks, but passes over those whose work is behind a host
// function. CUDA's driver also waits for every running kernel. A freed block of up to 256 KiB
// stays cached while it shares a driver's allocation with a live one.
//
// @retval OL_ERRC_UNSUPPORTED if it is called from a kernel's host call, and the driver would wait for that kernel
OL_APIEXPORT
ol_result_t olxEmptyMemCache(void);

// Gives a CUDA device's primary context, and makes it current on this thread. It is the library's
// until the last olShutDown. Unless OFFLOAD_BATCH is on, the device's later launches are not batched,
// so cuCtxSynchronize covers them.
//
// @param Device a CUDA device
// @param[out] Context its CUcontext
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Context`
// @retval OL_ERRC_UNSUPPORTED if Device is of another kind
OL_APIEXPORT
ol_result_t olxGetCudaContext(ol_device_handle_t Device,
                              void **Context);

// Gives the stream of a queue on a CUDA device, valid until the queue is destroyed. Work that the
// program adds to it counts as the queue's: it comes after the queue's earlier work, and later work,
// waits, events and olMemFree come after it. The stream must not be destroyed or captured.
//
// From now on, a call that adds work to the queue returns only once the stream has that work. So
// olLaunchHostFunction waits for the function to return, and so does olWaitEvents for any host
// function ahead of its events.
//
// @param Queue a queue of a CUDA device
// @param[out] Stream its CUstream
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Queue`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Stream`
// @retval OL_ERRC_UNSUPPORTED if the queue's device is of another kind
OL_APIEXPORT
ol_result_t olxGetCudaStream(ol_queue_handle_t Queue,
                             void **Stream);

// Gives an AMD device's HSA agent. Work that the program gives it is ordered against no queue.
//
// @param Device an AMD device
// @param[out] Agent the handle of its hsa_agent_t
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Agent`
// @retval OL_ERRC_UNSUPPORTED if Device is of another kind
OL_APIEXPORT ol_result_t olxGetHsaAgent(ol_device_handle_t Device, uint64_t *Agent);

// Has a function serve an opcode, for the kernels of all devices, until the last olShutDown.
//
// A client may close its port after a send without waiting for the answer, but only if OneWay is set.
// Then every wait for a queue also waits for such calls, so their handler must neither block nor call
// the library.
//
// @param Opcode any number but the C library's, 0x63000000 to 0x63ffffff, and 0x6f000000
// @param Handler what to run, on a thread of the library's
// @param UserData (may be NULL) passed to it
// @param OneWay whether a kernel may end before its call is served
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Handler`
// @retval OL_ERRC_INVALID_ARGUMENT if Opcode is reserved, or has a handler
OL_APIEXPORT
ol_result_t olxRegisterRpcHandler(uint32_t Opcode,
                                  olx_rpc_handler_cb_t Handler,
                                  void *UserData,
                                  bool OneWay);

// Undoes olxRegisterRpcHandler. Calls that have begun keep their handler to their end.
//
// @param Opcode one that has a handler
// @retval OL_ERRC_NOT_FOUND if Opcode has no handler
OL_APIEXPORT ol_result_t olxUnregisterRpcHandler(uint32_t Opcode);

// Succeeds if a backend has devices. Otherwise the error's details say why it has none.
//
// @param Backend UNKNOWN stands for the CPU device's
// @retval OL_ERRC_NOT_FOUND if it has none
OL_APIEXPORT ol_result_t olxCheckBackend(ol_platform_backend_t Backend);

// Succeeds where olIsValidBinary says yes. Otherwise it gives the error that olCreateProgram would.
//
// @param Device the device that would load it
// @param ProgData the image
// @param ProgDataSize its length in bytes
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == ProgData`
// @retval OL_ERRC_INVALID_BINARY if the image is damaged, or is for another device
OL_APIEXPORT
ol_result_t olxCheckBinary(ol_device_handle_t Device,
                           const void *ProgData,
                           size_t ProgDataSize);

// Counts a kernel's parameters.
//
// @param Kernel the kernel to ask about
// @param[out] Count how many arguments a launch takes
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Count`
// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
OL_APIEXPORT ol_result_t olxGetKernelParameterCount(ol_symbol_handle_t Kernel, size_t *Count);

// Describes one of a kernel's parameters.
//
// @param Kernel the kernel to ask about
// @param Index which parameter, from 0
// @param[out] Parameter its place
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Kernel`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == Parameter`
// @retval OL_ERRC_NOT_FOUND if the kernel has fewer
// @retval OL_ERRC_SYMBOL_KIND if Kernel is a variable
OL_APIEXPORT
ol_result_t olxGetKernelParameter(ol_symbol_handle_t Kernel,
                                  size_t Index,
                                  struct olx_kernel_parameter_t *Parameter);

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
ol_result_t olxGetDeviceProperty(ol_device_handle_t Device,
                                 enum olx_device_property_t PropName,
                                 size_t PropSize,
                                 void *PropValue);

// Says how much room olxGetDeviceProperty needs for a property.
//
// @param Device the device to ask about
// @param PropName which property
// @param[out] PropSizeRet the bytes, a string's final NUL included
// @retval OL_ERRC_INVALID_NULL_HANDLE if `NULL == Device`
// @retval OL_ERRC_INVALID_NULL_POINTER if `NULL == PropSizeRet`
OL_APIEXPORT
ol_result_t olxGetDevicePropertySize(ol_device_handle_t Device,
                                     enum olx_device_property_t PropName,
                                     size_t *PropSizeRet);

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
ol_result_t olxCreateEvent(ol_queue_handle_t Queue,
                           enum olx_event_flags_t Flags,
                           ol_event_handle_t *Event);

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
ol_result_t olxGetEventElapsedTime(ol_event_handle_t StartEvent,
                                   ol_event_handle_t EndEvent,
                                   float *ElapsedTime);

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
ol_result_t olxMemAllocAligned(ol_device_handle_t Device,
                               ol_alloc_type_t Type,
                               size_t Size,
                               size_t Alignment,
                               void **AllocationOut);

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
ol_result_t olxMemPrefetch(ol_queue_handle_t Queue,
                           size_t Count,
                           const void **Mems,
                           const size_t *Sizes,
                           olx_mem_migration_flags_t Flags);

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
// @param Properties (may be NULL) a list that ends with OLX_KERNEL_LAUNCH_PROP_END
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
ol_result_t olxLaunchKernel(ol_queue_handle_t Queue,
                            ol_device_handle_t Device,
                            ol_symbol_handle_t Kernel,
                            const ol_kernel_launch_size_args_t *LaunchSizeArgs,
                            const struct olx_kernel_launch_prop_t *Properties,
                            size_t NumArgs,
                            void **ArgPtrs,
                            const size_t *ArgSizes);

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
ol_result_t olxGetKernelMaxCooperativeGroupCount(ol_device_handle_t Device,
                                                 ol_symbol_handle_t Kernel,
                                                 const ol_kernel_launch_size_args_t *LaunchSizeArgs,
                                                 uint32_t *MaxGroupCount);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OFFLOAD_EXT_H */
