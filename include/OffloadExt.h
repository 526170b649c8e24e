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

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OFFLOAD_EXT_H */
