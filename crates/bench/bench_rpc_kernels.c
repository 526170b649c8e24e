// The benchmark's kernel that calls the host. An image with such a kernel costs more to launch, so it
// stands apart from the others.
#include <gpuintrin.h>
#include <stdio.h>

__gpu_kernel void ask_position(FILE *file, uint64_t calls, uint64_t *sum) {
  for (*sum = 0; calls > 0; calls--)
    *sum += ftell(file);
}
