// The kernels of the examples in the documentation.
#include <gpuintrin.h>

[[gnu::visibility("default")]] float offset;

__gpu_kernel void scale(float *numbers, float factor, unsigned count) {
  unsigned i = __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);
  if (i < count)
    numbers[i] = numbers[i] * factor + offset;
}
