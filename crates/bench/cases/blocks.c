// Allocating and freeing among many blocks. Where a library calls the driver for each, this times
// the driver.
#include "bench.h"

// They are freed in a scattered order.
static void free_all(void **blocks, size_t count) {
  for (size_t i = 0; i < count; i++)
    OK(olMemFree(blocks[i * 7919 % count]));
}

static void **allocate_all(size_t count, size_t least_bytes) {
  void **blocks = malloc(count * sizeof *blocks);
  for (size_t i = 0; i < count; i++)
    blocks[i] = device_memory(least_bytes + i % 700);
  return blocks;
}

static void live_blocks(size_t count, size_t least_bytes) {
  double start = NOW();
  free_all(allocate_all(count, least_bytes), count);
  report_each(start, count);
}

// Together they are more than a cache keeps.
static void full_cache(size_t count, size_t least_bytes) {
  void **blocks = allocate_all(count, least_bytes);
  double start = NOW();
  free_all(blocks, count);
  report_each(start, count);
}

const struct bench_case blocks[] = {
    {"10,000 live blocks", live_blocks, 10000, 1},
    {"100,000 live blocks", live_blocks, 100000, 1},
    {"18,000 frees into a full cache", full_cache, 18000, 300 * KIB},
    {0},
};
