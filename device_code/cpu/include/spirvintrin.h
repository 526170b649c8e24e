// The CPU device's primitives for <gpuintrin.h>, which says why this file has this name.
#pragma once
#include <offload_cpu.h>

// `offload cc` makes address space 3 thread-local: a group stays on one thread.
#define __gpu_private __attribute__((address_space(5)))
#define __gpu_constant __attribute__((address_space(4)))
#define __gpu_local __attribute__((address_space(3)))
#define __gpu_global __attribute__((address_space(1)))
#define __gpu_generic __attribute__((address_space(0)))

#define __gpu_kernel __attribute__((nvptx_kernel, visibility("protected")))

#define __PRIMITIVE static __inline__ __attribute__((always_inline, nodebug))

#define __QUERY(__name, __query) __PRIMITIVE uint32_t __name(void) { return __offload_query(__query); }
#define __AXIS(__name, __index)                                                                    \
  __QUERY(__gpu_num_blocks_##__name, __OFFLOAD_GROUP_COUNT + __index)                              \
  __QUERY(__gpu_block_id_##__name, __OFFLOAD_GROUP + __index)                                      \
  __QUERY(__gpu_num_threads_##__name, __OFFLOAD_GROUP_SIZE + __index)                              \
  __QUERY(__gpu_thread_id_##__name, __OFFLOAD_ID + __index)
__AXIS(x, 0)
__AXIS(y, 1)
__AXIS(z, 2)
__QUERY(__gpu_num_lanes, __OFFLOAD_LANE_COUNT)
__QUERY(__gpu_lane_id, __OFFLOAD_LANE)
#undef __AXIS
#undef __QUERY

__PRIMITIVE bool __gpu_is_ptr_local(void *__p) { return __offload_is_local(__p); }
__PRIMITIVE bool __gpu_is_ptr_private(void *__p) { return __offload_is_private(__p); }
__PRIMITIVE void __gpu_sync_threads(void) { __offload_barrier(); }
__PRIMITIVE void __gpu_thread_suspend(void) { __offload_suspend(); }
__PRIMITIVE __attribute__((noreturn)) void __gpu_exit(void) { __offload_exit(); }

__PRIMITIVE uint64_t __gpu_lane_mask(void) {
  return __offload_lanes(__OFFLOAD_LANE_MASK, 0, 0, 0);
}

__PRIMITIVE void __gpu_sync_lane(uint64_t __mask) {
  __offload_lanes(__OFFLOAD_SYNC_LANE, __mask, 0, 0);
}

__PRIMITIVE uint32_t __gpu_read_first_lane_u32(uint64_t __mask, uint32_t __x) {
  return (uint32_t)__offload_lanes(__OFFLOAD_READ_FIRST, __mask, __x, 0);
}

__PRIMITIVE uint64_t __gpu_ballot(uint64_t __mask, bool __x) {
  return __offload_lanes(__OFFLOAD_BALLOT, __mask, __x, 0);
}

// The wave is cut into segments of `__width` lanes, and `__index` counts from the segment's start.
__PRIMITIVE uint32_t __gpu_shuffle_idx_u32(uint64_t __mask, uint32_t __index, uint32_t __x,
                                           uint32_t __width) {
  uint32_t __source = (__gpu_lane_id() & ~(__width - 1)) | (__index & (__width - 1));
  return (uint32_t)__offload_lanes(__OFFLOAD_SHUFFLE, __mask, __x, __source);
}

#define __MATCH(__name, __type, __kind)                                                            \
  __PRIMITIVE uint64_t __name(uint64_t __mask, __type __x) {                                       \
    return __offload_lanes(__kind, __mask, __x, 0);                                                \
  }
__MATCH(__gpu_match_any_u32, uint32_t, __OFFLOAD_MATCH_ANY)
__MATCH(__gpu_match_any_u64, uint64_t, __OFFLOAD_MATCH_ANY)
__MATCH(__gpu_match_all_u32, uint32_t, __OFFLOAD_MATCH_ALL)
__MATCH(__gpu_match_all_u64, uint64_t, __OFFLOAD_MATCH_ALL)
#undef __MATCH
#undef __PRIMITIVE
