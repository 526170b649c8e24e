// Kernels in HIP, whose warp is the device's whole wave.
#include <hip/hip_runtime.h>

extern "C" {
__global__ void blend(float4 *a, const float4 *b, float share) {
  unsigned i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  a[i] = (1 - share) * a[i] + b[i] * share;
}

__global__ void largest(int *result, const int *values) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = warpSize / 2; step; step /= 2)
    value = max(value, __shfl_xor(value, step));
  if (__lane_id() == 0)
    atomicMax(result, value);
}

__global__ void countOdd(int *count, const int *values) {
  unsigned long long odd = __ballot(values[blockIdx.x * blockDim.x + threadIdx.x] & 1);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(count, __popcll(odd));
}
}

void launch(float4 *a, hipStream_t stream) {
  hipLaunchKernelGGL(blend, dim3(4), dim3(64), 0, stream, a, a, 0.5f);
  (void)hipStreamSynchronize(stream);
}
