// A thread's place in the grid, barriers and fences.

// Each use reads a register. These are variables and not macros, since host code has its own
// `blockDim` and `gridDim`.
#define __PLACE(name, source)                                                                      \
  static constexpr struct __offload_##name {                                                       \
    __declspec(property(get = __x)) unsigned x;                                                    \
    __declspec(property(get = __y)) unsigned y;                                                    \
    __declspec(property(get = __z)) unsigned z;                                                    \
    static __OFFLOAD_DEVICE unsigned __x() { return source##_x(); }                                \
    static __OFFLOAD_DEVICE unsigned __y() { return source##_y(); }                                \
    static __OFFLOAD_DEVICE unsigned __z() { return source##_z(); }                                \
    __OFFLOAD_DEVICE operator uint3() const { return {x, y, z}; }                                  \
    __OFFLOAD_DEVICE operator dim3() const { return {x, y, z}; }                                   \
  } name{};
__PLACE(threadIdx, __gpu_thread_id)
__PLACE(blockIdx, __gpu_block_id)
__PLACE(blockDim, __gpu_num_threads)
__PLACE(gridDim, __gpu_num_blocks)
#undef __PLACE

#ifdef __OFFLOAD_HIP__
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif

namespace __offload {
__OFFLOAD_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__OFFLOAD_DEVICE unsigned __thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
} // namespace __offload

// A macro, since clang has a built-in function of this name for NVIDIA.
#define __syncthreads __gpu_sync_threads

__OFFLOAD_DEVICE int __syncthreads_count(int __predicate) {
#ifdef __OFFLOAD_NVIDIA__
  return __nvvm_bar0_popc(__predicate);
#else
  __shared__ int __count;
  if (__offload::__thread_rank() == 0)
    __count = 0;
  __syncthreads();
  if (__predicate)
    atomicAdd_block(&__count, 1);
  __syncthreads();
  int __result = __count;
  __syncthreads();
  return __result;
#endif
}

__OFFLOAD_DEVICE int __syncthreads_or(int __predicate) { return __syncthreads_count(__predicate) != 0; }
__OFFLOAD_DEVICE int __syncthreads_and(int __predicate) { return !__syncthreads_or(!__predicate); }

#ifdef __OFFLOAD_NVIDIA__
// Clang gives a scoped fence the whole system's scope there.
#define __FENCE(name, scope, nvidia) __OFFLOAD_DEVICE void name() { nvidia(); }
#else
#define __FENCE(name, scope, nvidia)                                                               \
  __OFFLOAD_DEVICE void name() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, scope); }
#endif
__FENCE(__threadfence_block, __MEMORY_SCOPE_WRKGRP, __nvvm_membar_cta)
__FENCE(__threadfence, __MEMORY_SCOPE_DEVICE, __nvvm_membar_gl)
__FENCE(__threadfence_system, __MEMORY_SCOPE_SYSTEM, __nvvm_membar_sys)
#undef __FENCE

// Any time from none to twice the given one is allowed. The CPU device runs other threads meanwhile.
__OFFLOAD_DEVICE void __nanosleep(unsigned) { __gpu_thread_suspend(); }
__OFFLOAD_DEVICE long long clock64() { return __builtin_readcyclecounter(); }
__OFFLOAD_DEVICE clock_t clock() { return clock64(); }
[[noreturn]] __OFFLOAD_DEVICE void __trap() { __builtin_trap(); }

// The cache hints change no result.
template <class _T> __OFFLOAD_DEVICE _T __ldg(const _T *__p) { return *__p; }
template <class _T> __OFFLOAD_DEVICE _T __ldca(const _T *__p) { return *__p; }
template <class _T> __OFFLOAD_DEVICE _T __ldcs(const _T *__p) { return *__p; }
