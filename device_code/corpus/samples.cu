// Kernels in the style of NVIDIA's samples, in a file that has its host code too.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace cg = cooperative_groups;

#define ALL_LANES 0xffffffffu
constexpr int TILE = 16, RADIUS = 3, BINS = 64;

__global__ void vectorAdd(float *c, const float *__restrict__ a, const float *b, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    c[i] = __ldg(&a[i]) + b[i];
}

template <int Tile>
__global__ void __launch_bounds__(Tile *Tile) matrixMul(float *c, const float *a, const float *b, int n) {
  __shared__ float left[Tile][Tile], right[Tile][Tile];
  int row = blockIdx.y * Tile + threadIdx.y, column = blockIdx.x * Tile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < n; start += Tile) {
    left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Tile; k++)
      sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__device__ __forceinline__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ int warpSum(int value) {
  for (int offset = 16; offset > 0; offset >>= 1)
    value += __shfl_down_sync(ALL_LANES, value, offset);
  return value;
}

__constant__ float weights[2 * RADIUS + 1];
__device__ unsigned blocksDone;

extern "C" {
__global__ void transpose(int *out, const int *in, int width, int height) {
  __shared__ int tile[TILE][TILE + 1];
  uint3 me = threadIdx;
  tile[me.y][me.x] = in[(blockIdx.y * TILE + me.y) * width + blockIdx.x * TILE + me.x];
  __syncthreads();
  out[(blockIdx.x * TILE + me.y) * height + blockIdx.y * TILE + me.x] = tile[me.x][me.y];
}

__global__ void reduceWarps(int *total, const int *values) {
  int sum = warpSum(values[rank()]);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(total, sum);
}

// The block that finishes last adds up what the others left.
__global__ void reduceInOnePass(volatile int *sums, const int *values) {
  __shared__ bool isLast;
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  int sum = cg::reduce(warp, values[rank()], cg::plus<int>());
  if (warp.thread_rank() == 0)
    sums[blockIdx.x * warp.meta_group_size() + warp.meta_group_rank()] = sum;
  __threadfence();
  block.sync();
  if (block.thread_rank() == 0)
    isLast = atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1;
  cg::sync(block);
  if (isLast && block.thread_rank() == 0) {
    __threadfence();
    for (unsigned i = 1; i < gridDim.x * warp.meta_group_size(); i++)
      sums[0] = sums[0] + sums[i];
  }
}

// An inclusive sum within each block.
__global__ void scan(long long *values) {
  extern __shared__ long long totals[];
  unsigned lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  long long sum = values[rank()];
  for (unsigned step = 1; step < 32; step *= 2) {
    long long below = __shfl_up_sync(ALL_LANES, sum, step);
    sum += lane >= step ? below : 0;
  }
  if (lane == 31)
    totals[warp] = sum;
  __syncthreads();
  while (warp--)
    sum += totals[warp];
  values[rank()] = sum;
}

__global__ void histogram(unsigned *bins, const uchar4 *pixels) {
  __shared__ unsigned own[BINS];
  if (threadIdx.x < BINS)
    own[threadIdx.x] = 0;
  __syncthreads();
  uchar4 pixel = pixels[rank()];
  for (unsigned char level : {pixel.x, pixel.y, pixel.z, pixel.w})
    atomicAdd(&own[level / 4], 1);
  __syncthreads();
  if (threadIdx.x < BINS)
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void convolve(float *out, const float *in, int count) {
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; k++)
    sum = fmaf(weights[k + RADIUS], in[min(max(rank() + k, 0), count - 1)], sum);
  out[rank()] = sum;
}

// `w` is a body's mass.
__global__ void nbody(float4 *pulls, const float4 *bodies) {
  extern __shared__ float4 others[];
  float4 me = bodies[rank()];
  float3 pull = make_float3(0, 0, 0);
  for (unsigned tile = 0; tile < gridDim.x; tile++) {
    others[threadIdx.x] = bodies[tile * blockDim.x + threadIdx.x];
    __syncthreads();
    for (unsigned i = 0; i < blockDim.x; i++) {
      float3 d = {others[i].x - me.x, others[i].y - me.y, others[i].z - me.z};
      float near = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.1f);
      float scale = others[i].w * near * near * near;
      pull.x += d.x * scale, pull.y += d.y * scale, pull.z += d.z * scale;
    }
    __syncthreads();
  }
  pulls[rank()] = make_float4(pull.x, pull.y, pull.z, 0);
}

__global__ void bitonicSort(int *values) {
  extern __shared__ int keys[];
  unsigned me = threadIdx.x;
  keys[me] = values[rank()];
  for (unsigned size = 2; size <= blockDim.x; size *= 2)
    for (unsigned stride = size / 2; stride; stride /= 2) {
      __syncthreads();
      int mine = keys[me], other = keys[me ^ stride];
      __syncthreads();
      keys[me] = !(me & size) == !(me & stride) ? min(mine, other) : max(mine, other);
    }
  values[rank()] = keys[me];
}

// Keeps the positive values, with one atomic for each warp.
__global__ void compact(int *kept, int *count, const int *values) {
  int value = values[rank()], lane = threadIdx.x % 32, start = 0;
  unsigned keepers = __ballot_sync(ALL_LANES, value > 0);
  if (value <= 0)
    return;
  int leader = __ffs(keepers) - 1;
  if (lane == leader)
    start = atomicAdd(count, __popc(keepers));
  kept[__shfl_sync(keepers, start, leader) + __popc(keepers & ((1u << lane) - 1))] = value;
}

// Counts hashed points that fall inside a quarter circle.
__global__ void monteCarlo(unsigned long long *hits) {
  unsigned x = __brev(rank()), y = rank() * 0x9e3779b9u;
  int inside = __syncthreads_count(__umulhi(x, x) < ~__umulhi(y, y));
  if (threadIdx.x == 0)
    atomicAdd(hits, inside);
}

// Two normal deviates from two uniform ones, with the fast intrinsics.
__global__ void boxMuller(float2 *pairs) {
  float2 pair = pairs[rank()];
  float radius = sqrt(-2 * __logf(pair.x)), sine, cosine;
  __sincosf(float(2 * M_PI) * (pair.y - 0.5f), &sine, &cosine);
  pairs[rank()] = make_float2(radius * cosine, radius * sine);
}

__global__ void halfDot(float *total, const float2 *a, const float2 *b) {
  float2 product = __half22float2(__hmul2(__float22half2_rn(a[rank()]), __float22half2_rn(b[rank()])));
  atomicAdd(total, product.x + product.y);
}
}

static void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

int main() try {
  const int n = 64;
  std::vector<float> host(n * n, rand());
  float *matrix;
  check(cudaMalloc(&matrix, host.size() * sizeof(float)));
  check(cudaMemcpy(matrix, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
  check(cudaMemcpyToSymbol(weights, host.data(), sizeof weights));
  dim3 blockDim(TILE, TILE), gridDim(n / TILE, n / TILE);
  matrixMul<TILE><<<gridDim, blockDim>>>(matrix, matrix, matrix, n);
  vectorAdd<<<4, 256, 0, 0>>>(matrix, matrix, matrix, n * n);
  check(cudaDeviceSynchronize());
} catch (const std::exception &error) {
  std::cerr << error.what() << std::endl;
  return EXIT_FAILURE;
}
