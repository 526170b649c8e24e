// The benchmark's kernels. They work on integers, so that every result can be checked exactly.
#include <gpuintrin.h>

#include "cases/arithmetic.h"

static uint64_t item(void) {
  return (uint64_t)__gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);
}

__gpu_kernel void count(uint64_t *counter) { ++*counter; }

__gpu_kernel void step(uint32_t *next, const uint32_t *now, uint64_t cells) {
  uint64_t i = item();
  if (i < cells)
    next[i] = stepped(now, i, cells);
}

__gpu_kernel void scramble(uint32_t *out, const uint32_t *in, uint64_t words, uint64_t salt) {
  uint64_t i = item();
  if (i < words)
    out[i] = scrambled(in[i], salt);
}

// `parts` arrays lie end to end in `in`.
__gpu_kernel void add_up(uint32_t *out, const uint32_t *in, uint64_t words, uint64_t parts) {
  uint64_t i = item();
  if (i >= words)
    return;
  uint32_t sum = 0;
  for (uint64_t part = 0; part < parts; part++)
    sum += in[part * words + i];
  out[i] = sum;
}

// Runs until the host raises the flag, or for a bounded time.
__gpu_kernel void linger(volatile uint64_t *flag, uint64_t *saw_flag) {
  for (uint64_t looks = 0; !*flag && looks < 100000000; looks++)
    __gpu_thread_suspend();
  *saw_flag = *flag;
}
