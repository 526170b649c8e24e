// What kernels call on the CPU device. `offload cc` links these in, and picks the way to run each
// kernel by which of them it can reach.
#pragma once
#include <stdint.h>

// The values are part of the image format.
enum __offload_request {
  __OFFLOAD_TRAP,
  __OFFLOAD_EXIT,
  __OFFLOAD_SUSPEND,
  __OFFLOAD_BARRIER,
  __OFFLOAD_LANE_MASK,
  __OFFLOAD_SYNC_LANE,
  __OFFLOAD_READ_FIRST,
  __OFFLOAD_BALLOT,
  __OFFLOAD_SHUFFLE,
  __OFFLOAD_MATCH_ANY,
  __OFFLOAD_MATCH_ALL,
};

// What a work-item can ask about itself. The first four each have three axes.
enum {
  __OFFLOAD_ID = 0,
  __OFFLOAD_GROUP = 3,
  __OFFLOAD_GROUP_COUNT = 6,
  __OFFLOAD_GROUP_SIZE = 9,
  __OFFLOAD_LANE_COUNT = 12,
  __OFFLOAD_LANE,
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

uint32_t __offload_query(uint32_t __query);
int __offload_is_local(void *__pointer);
int __offload_is_private(void *__pointer);

void __offload_barrier(void);
void __offload_suspend(void);
__attribute__((noreturn)) void __offload_exit(void);
// `__source` is the lane that a shuffle reads.
uint64_t __offload_lanes(enum __offload_request __kind, uint64_t __mask, uint64_t __value,
                         uint32_t __source);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
