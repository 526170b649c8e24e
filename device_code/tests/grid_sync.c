// A kernel that ends only if all of its groups are resident together.
#include "ids.h"

// Each group adds 1 to `words[0]`, waits for all others, and stores what it then sees.
__gpu_kernel void gather(uint32_t *words) {
  if (local_id() != 0)
    return;
  uint32_t count = __gpu_num_blocks(0) * __gpu_num_blocks(1), seen;
  __atomic_fetch_add(words, 1, __ATOMIC_RELEASE);
  while ((seen = __atomic_load_n(words, __ATOMIC_ACQUIRE)) % count)
    __gpu_thread_suspend();
  words[1 + __gpu_block_id(1) * __gpu_num_blocks(0) + __gpu_block_id(0)] = seen;
}
