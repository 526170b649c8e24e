// The work-item that this thread is running. Only code that is not inlined into a loop over
// work-items asks for it here.
#pragma once
#include "abi.h"

#define INLINE __attribute__((always_inline))

static _Thread_local struct {
  const Launch *launch;
  Item *item;
  // Whether the host schedules the work-items, and so must hear of each lane operation.
  bool scheduled;
} now;

INLINE const void *__offload_arguments(const Launch *launch) { return launch->arguments; }

void __offload_begin_item(const Launch *launch, Item *item) {
  now.launch = launch;
  now.item = item;
  now.scheduled = true;
}

// These are volatile for the sake of the host's signal handler. They store as little as they can,
// since each store takes the place of one that a kernel could have in flight to memory.
INLINE void __offload_set_id(Item *item, uint32_t x, uint32_t y, uint32_t z) {
  typedef uint64_t Pair __attribute__((aligned(4), may_alias));
  *(volatile Pair *)item->id = (uint64_t)y << 32 | x;
  if (__builtin_expect(item->id[2] != z, 0))
    *(volatile uint32_t *)&item->id[2] = z;
}

INLINE void __offload_set_lanes(Item *item, uint64_t lanes) {
  if (__builtin_expect(item->idle != ~lanes, 0))
    *(volatile uint64_t *)&item->idle = ~lanes;
}

static uint32_t lane(void) {
  const uint32_t *id = now.item->id, *size = now.launch->group_size;
  return ((id[2] * size[1] + id[1]) * size[0] + id[0]) & (now.launch->lanes - 1);
}

INLINE uint32_t __offload_query(uint32_t query) {
  if (query < __OFFLOAD_GROUP)
    return now.item->id[query - __OFFLOAD_ID];
  if (query < __OFFLOAD_GROUP_COUNT)
    return now.item->group[query - __OFFLOAD_GROUP];
  if (query < __OFFLOAD_GROUP_SIZE)
    return now.launch->groups[query - __OFFLOAD_GROUP_COUNT];
  if (query < __OFFLOAD_LANE_COUNT)
    return now.launch->group_size[query - __OFFLOAD_GROUP_SIZE];
  return query == __OFFLOAD_LANE ? lane() : now.launch->lanes;
}

int __offload_is_private(void *pointer) {
  return now.launch->stacks_start <= (uintptr_t)pointer &&
         (uintptr_t)pointer < now.launch->stacks_end;
}
