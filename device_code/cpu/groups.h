// Runs whole groups as loops over their waves. Here a wave is the work-items that one call of a
// `Wave` runs: a vector of them from one row of the group, or a single one.
#pragma once
#include "sums.h"

// Runs from the start, where `state` is 0, or from where it last returned that state. `active`
// work-items from `x` on exist.
typedef uint32_t Wave(const void *arguments, void *frame, Item *item, Sum *sums, uint32_t state,
                      uint32_t active, uint32_t x, uint32_t y, uint32_t z, uint32_t group_x,
                      uint32_t group_y, uint32_t group_z, uint32_t groups_x, uint32_t groups_y,
                      uint32_t groups_z, uint32_t size_x, uint32_t size_y, uint32_t size_z,
                      uint32_t lanes, uint32_t lane);
// A state without this bit is a pause, after which the wave can go on whatever the others do.
enum : uint32_t { AT_BARRIER = 1, FINISHED = ~0u };

// Runs `count` groups, at least one, from the item's group on.
typedef void Entry(const Launch *launch, Item *item, uint64_t count);

// The constants of one variant of a kernel: `Plan` in lower/lower.h, which explains them.
typedef const struct {
  uint32_t width, across_rows, whole_waves, by_columns, span, pitch, has_sums, has_pauses;
  uint32_t frame_size;
} Plan;

// Groups merge only so far that their waves' frames stay in the cache.
enum : uint32_t { MAX_MERGED_ROW = 1 << 20, MAX_MERGED_FRAMES = 256 << 10 };

#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// How many groups that lie side by side may run as one wide group.
static INLINE uint32_t most_merged(const Launch *launch, Plan *plan) {
  const uint32_t size = launch->group_size[0];
  const bool fits = !plan->pitch || plan->pitch == size;
  const bool never_wraps = (uint64_t)launch->groups[0] * size <= INT32_MAX;
  // A group of one row has no tile whose data could stay in the cache.
  const bool is_row = launch->group_size[1] * launch->group_size[2] == 1;
  const uint32_t span = is_row && plan->span ? MAX_MERGED_ROW : plan->span;
  return size < span && fits && never_wraps ? span / size : 1;
}

// Inlined into each variant of each kernel, with constants for `wave` and `plan`.
INLINE void __offload_run_groups(const Launch *launch, Item *item, uint64_t count,
                                 const void *arguments, Wave *wave, Plan *plan) {
  const Launch own = *launch;
  const uint32_t *size = own.group_size, width = plan->width, frame_size = plan->frame_size;
  const uint32_t height = plan->across_rows ? 1 : size[1], depth = plan->across_rows ? 1 : size[2];
  const uint32_t group_row = plan->across_rows ? size[0] * size[1] * size[2] : size[0];
  const uint32_t group_frames = (group_row + width - 1) / width * height * depth * frame_size;
  const uint32_t room = frame_size ? MAX_MERGED_FRAMES / group_frames + 1 : ~0u;
  const uint32_t most = __builtin_elementwise_min(most_merged(&own, plan), room);
  char *const frames = frame_size ? __builtin_alloca_with_align(most * group_frames, 512) : 0;
  Sum *const sums = plan->has_sums ? __builtin_alloca(SUMS * sizeof(Sum)) : 0;
  if (sums)
    __builtin_memset(sums, 0, SUMS * sizeof(Sum));
  uint32_t group_x = item->group[0], group_y = item->group[1], group_z = item->group[2];
  // The item says where a trap or a bad access happened.
  volatile uint32_t *const group = item->group, *const id = item->id;
  item->width = width, item->axis = plan->by_columns;
  now.launch = launch;
  now.item = item;
  now.scheduled = false;

#define RUN(frame, state, active, x, y)                                                            \
  wave(arguments, frame, item, sums, state, plan->whole_waves ? width : active, x, y, z, group_x,  \
       group_y, group_z, own.groups[0], own.groups[1], own.groups[2], size[0], size[1], size[2],   \
       own.lanes, 0)
#define EACH(name, axis, end, step)                                                                \
  ROLLED for (uint32_t name = 0; name < end && (id[axis] = name, true); name += step)

  ROLLED do {
    const uint32_t beside = __builtin_elementwise_min(most, own.groups[0] - group_x);
    const uint32_t merged = !plan->span ? 1 : count < beside ? count : beside;
    const uint32_t row = merged * group_row;
    __builtin_assume(row && height && depth);
    group[0] = group_x, group[1] = group_y, group[2] = group_z;
    if (frame_size) {
      // Each round takes every wave to its next barrier or pause. It is one loop, since the
      // optimiser would move the work of every stretch of the kernel out of an inner one.
      uint32_t started = 0, all = FINISHED;
      ROLLED do {
        const uint32_t held = plan->has_pauses ? ~all & AT_BARRIER : 0;
        uint32_t x = 0, y = 0, z = 0;
        all = FINISHED;
        ROLLED for (char *frame = frames;; frame += frame_size) {
          uint32_t state = started & *(uint32_t *)frame;
          if (state != FINISHED && !(state & held)) {
            __offload_set_id(item, x, y, z);
            *(uint32_t *)frame = state = RUN(frame, state, row - x, x, y);
          }
          all &= state;
          if ((x += width) >= row && (x = 0, ++y == height) && (y = 0, ++z == depth))
            break;
        }
        started = ~0u;
      }
      while (all != FINISHED)
        ;
    } else if (plan->by_columns) {
      EACH(z, 2, depth, 1) EACH(x, 0, row, 1) EACH(y, 1, height, width) RUN(0, 0, height - y, y, x);
    } else {
      EACH(z, 2, depth, 1) EACH(y, 1, height, 1) EACH(x, 0, row, width) RUN(0, 0, row - x, x, y);
    }
    count -= merged;
    if ((group_x += merged) == own.groups[0] && (group_x = 0, ++group_y == own.groups[1]))
      group_y = 0, group_z++;
  }
  while (count)
    ;
  if (sums)
    settle_all(sums);
}

// Takes the widest vectors that the processor has and a row fills.
INLINE void __offload_choose(const Launch *launch, Item *item, uint64_t count, Plan *plan,
                             Entry *avx512, Entry *avx2, Entry *scalar) {
  uint32_t merged = __builtin_elementwise_min(most_merged(launch, plan), launch->groups[0]);
  uint32_t row = plan->by_columns ? launch->group_size[1] : launch->group_size[0] * merged;
  bool fills_avx512 = plan->whole_waves ? row % 16 == 0 : row > 8;
  Entry *entry = launch->vectors >= AVX512 && fills_avx512 ? avx512
                 : launch->vectors >= AVX2 && row > 2      ? avx2
                                                           : scalar;
  entry(launch, item, count);
}

// For a kernel that runs one work-item at a time. Its own loops may still become vectors.
INLINE void __offload_choose_for_items(const Launch *launch, Item *item, uint64_t count, Plan *,
                                       Entry *avx2, Entry *baseline) {
  (launch->vectors >= AVX2 ? avx2 : baseline)(launch, item, count);
}

// For a kernel whose vectors are its real waves. The host calls it only where there is AVX2.
INLINE void __offload_choose_for_lanes(const Launch *launch, Item *item, uint64_t count, Plan *,
                                       Entry *avx512, Entry *avx2, Entry *across_rows) {
  bool rows_are_whole_waves = launch->group_size[0] % launch->lanes == 0;
  Entry *entry = !rows_are_whole_waves ? across_rows : launch->vectors >= AVX512 ? avx512 : avx2;
  entry(launch, item, count);
}
