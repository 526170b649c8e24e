// Memory-bound kernels in the style of BabelStream.
#include <gpuintrin.h>

enum { GROUP = 256 };

static uint32_t item(void) { return __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0); }

__gpu_kernel void copy(double *c, const double *a) { c[item()] = a[item()]; }

__gpu_kernel void triad(double *a, const double *b, const double *c, double scalar) {
  a[item()] = b[item()] + scalar * c[item()];
}

__gpu_kernel void nstream(double *a, const double *b, const double *c, double scalar) {
  a[item()] += b[item()] + scalar * c[item()];
}

// Takes a plain pointer, and is given local memory.
static void fold(double *sums) {
  for (uint32_t half = GROUP / 2, me = __gpu_thread_id(0); half; half /= 2) {
    __gpu_sync_threads();
    if (me < half)
      sums[me] += sums[me + half];
  }
}

// Leaves one sum for each group.
__gpu_kernel void dot(double *sums, const double *a, const double *b, uint32_t count) {
  static __gpu_local double partial[GROUP];
  double sum = 0;
  for (uint32_t i = item(); i < count; i += __gpu_num_blocks(0) * GROUP)
    sum += a[i] * b[i];
  partial[__gpu_thread_id(0)] = sum;
  fold(partial);
  if (__gpu_thread_id(0) == 0)
    sums[__gpu_block_id(0)] = partial[0];
}
