// Atomic additions that nothing in their kernel can observe. Cores would fight over the same few
// cache lines for them, so each thread sums them by address, and adds the sums when it is done.
#pragma once
#include "state.h"

enum { SUMS = 1024 };

typedef struct {
  // Its lowest bit says that the integer has 64 bits, and not 32.
  uintptr_t address;
  uint64_t amount;
} Sum;

static INLINE void settle(Sum sum) {
  if (sum.address & 1)
    __atomic_fetch_add((uint64_t *)(sum.address - 1), sum.amount, __ATOMIC_RELEASE);
  else if (sum.address)
    __atomic_fetch_add((uint32_t *)sum.address, (uint32_t)sum.amount, __ATOMIC_RELEASE);
}

INLINE void __offload_add_later(Sum *sums, char *place, uint64_t amount, uint64_t size) {
  uintptr_t address = (uintptr_t)place + (size == 8);
  Sum *sum = &sums[address / size % SUMS];
  if (__builtin_expect(sum->address != address, 0)) {
    settle(*sum);
    // An access that would fault must do so now, while the work-item is known.
    *sum = (Sum){address, 0};
    (void)*(volatile char *)place;
  }
  sum->amount += amount;
}

__attribute__((noinline)) static void settle_all(Sum *sums) {
  for (int i = 0; i < SUMS; i++)
    settle(sums[i]);
}
