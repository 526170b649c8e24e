// The operations that need the host's scheduler.
#pragma once
#include "state.h"

// Lanes are together when their chains of return addresses agree, so each call keeps its own.
__attribute__((noinline, nomerge, not_tail_called)) static uint64_t
ask(enum __offload_request kind, uint64_t mask, uint64_t value, uint32_t source) {
  Item *item = now.item;
  Request request = {kind, source, mask, value, __builtin_frame_address(0)};
  uint64_t answer = item->ask(item, &request);
  now.item = item;
  return answer;
}

__attribute__((noreturn, cold)) void __offload_trap(void) {
  ask(__OFFLOAD_TRAP, 0, 0, 0);
  __builtin_unreachable();
}

void __offload_exit(void) {
  ask(__OFFLOAD_EXIT, 0, 0, 0);
  __builtin_unreachable();
}

INLINE void __offload_suspend(void) { ask(__OFFLOAD_SUSPEND, 0, 0, 0); }

INLINE void __offload_barrier(void) { ask(__OFFLOAD_BARRIER, 0, 0, 0); }

// `offload-lower` marks with this where other waves of the group should get a turn.
void __offload_pause(void) { __asm__ volatile("" ::: "memory"); }

INLINE uint64_t __offload_lanes(enum __offload_request kind, uint64_t mask, uint64_t value,
                                uint32_t source) {
  return ask(kind, mask, value, source);
}

// The device library's calls go to the next two. It never waits for a work-item that has yet to
// start, and each work-item can call the host alone. So a kernel that prints or asserts can do
// without the scheduler.
INLINE void __offload_library_suspend(void) { __offload_suspend(); }

INLINE uint64_t __offload_library_lanes(enum __offload_request kind, uint64_t mask, uint64_t value,
                                        uint32_t source) {
  if (now.scheduled)
    return ask(kind, mask, value, source);
  switch (kind) {
  case __OFFLOAD_READ_FIRST:
    return value;
  case __OFFLOAD_SHUFFLE:
    return source == lane() ? value : 0;
  case __OFFLOAD_BALLOT:
    return mask & (uint64_t)(value != 0) << lane();
  default:
    return (uint64_t)1 << lane();
  }
}

// AddressSanitizer calls this before a trap, and would warn about the stack, which is not the
// thread's. The host does its work instead.
__attribute__((used, weak)) void __asan_handle_no_return(void) {}
