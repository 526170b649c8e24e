// Runs whole groups as loops over their waves. Here a wave is the work-items that one call of a
// `Wave` runs: a vector of them from one row of the group, or a single one.
#pragma once
#include "state.h"

// Runs from the start, where `state` is 0, or from the barrier with that number, to the next
// barrier. Returns that barrier's number, or FINISHED. `active` work-items from `x` on exist.
typedef uint32_t Wave(const void *arguments, void *frame, uint32_t state, uint32_t active,
                      uint32_t x, uint32_t y, uint32_t z, uint32_t group_x, uint32_t group_y,
                      uint32_t group_z, uint32_t groups_x, uint32_t groups_y, uint32_t groups_z,
                      uint32_t size_x, uint32_t size_y, uint32_t size_z, uint32_t lanes,
                      uint32_t lane);
enum : uint32_t { FINISHED = ~0u };

// Runs `count` groups from the item's group on.
typedef void Entry(const Launch *launch, Item *item, uint64_t count);

#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// Inlined into each variant of each kernel, with constants from `wave` on. `across_rows` takes the
// whole group as one row. `frame_size` is 0 for a kernel with no barrier.
INLINE void __offload_run_groups(const Launch *launch, volatile Item *item, uint64_t count,
                                 const void *arguments, Wave *wave, uint32_t width,
                                 uint32_t across_rows, uint64_t frame_size) {
  const Launch own = *launch;
  const uint32_t *size = own.group_size;
  const uint32_t rows = across_rows ? 1 : size[1] * size[2];
  const uint32_t row = across_rows ? size[0] * size[1] * size[2] : size[0];
  const uint32_t waves = (row + width - 1) / width * rows;
  char *const frames = frame_size ? __builtin_alloca_with_align(waves * frame_size, 512) : 0;
  uint32_t group_x = item->group[0], group_y = item->group[1], group_z = item->group[2];
  now.launch = launch;
  now.item = (Item *)item;
  now.scheduled = false;
  item->width = width;

  ROLLED for (; count; count--) {
    // The item says where a trap or a bad access happened.
    item->group[0] = group_x, item->group[1] = group_y, item->group[2] = group_z;
    // Each round takes every wave to its next barrier.
    uint32_t started = 0, finished;
    ROLLED do {
      finished = FINISHED;
      char *frame = frames;
      uint32_t x = 0, y = 0, z = 0;
      ROLLED for (uint32_t left = waves; left; left--, frame += frame_size) {
        uint32_t state = frame_size ? started & *(uint32_t *)frame : 0;
        if (state != FINISHED) {
          item->id[0] = x, item->id[1] = y, item->id[2] = z;
          state = wave(arguments, frame, state, row - x, x, y, z, group_x, group_y, group_z,
                       own.groups[0], own.groups[1], own.groups[2], size[0], size[1], size[2],
                       own.lanes, 0);
          finished &= state;
          if (frame_size)
            *(uint32_t *)frame = state;
        }
        if ((x += width) >= row && (x = 0, ++y == size[1]))
          y = 0, z++;
      }
      started = ~0u;
    } while (frame_size && finished != FINISHED);
    if (++group_x == own.groups[0] && (group_x = 0, ++group_y == own.groups[1]))
      group_y = 0, group_z++;
  }
}

// Takes the widest vectors that the processor has and a row fills.
void __offload_choose(const Launch *launch, Item *item, uint64_t count, Entry *avx512, Entry *avx2,
                      Entry *scalar) {
  uint32_t row = launch->group_size[0];
  Entry *entry = launch->vectors >= AVX512 && row > 8 ? avx512
                 : launch->vectors >= AVX2 && row > 2 ? avx2
                                                      : scalar;
  entry(launch, item, count);
}

// For a kernel whose vectors are its real waves. The host calls it only where there is AVX2.
void __offload_choose_for_lanes(const Launch *launch, Item *item, uint64_t count, Entry *avx512,
                                Entry *avx2, Entry *across_rows) {
  const uint32_t *size = launch->group_size;
  bool waves_stay_in_rows = size[0] % launch->lanes == 0 || size[1] * size[2] == 1;
  Entry *entry = !waves_stay_in_rows ? across_rows : launch->vectors >= AVX512 ? avx512 : avx2;
  entry(launch, item, count);
}
