// Cooperative groups: the block, and tiles of at most a warp.
#pragma once

namespace cooperative_groups {
struct thread_block {
  static __OFFLOAD_DEVICE void sync() { __syncthreads(); }
  static __OFFLOAD_DEVICE unsigned thread_rank() { return __offload::__thread_rank(); }
  static __OFFLOAD_DEVICE unsigned num_threads() { return __offload::__block_size(); }
  static __OFFLOAD_DEVICE unsigned size() { return num_threads(); }
  static __OFFLOAD_DEVICE dim3 group_index() { return blockIdx; }
  static __OFFLOAD_DEVICE dim3 thread_index() { return threadIdx; }
  static __OFFLOAD_DEVICE dim3 dim_threads() { return blockDim; }
  static __OFFLOAD_DEVICE dim3 group_dim() { return blockDim; }
};

template <unsigned __n, class _Parent = void> class thread_block_tile {
  static_assert(__n && !(__n & (__n - 1)) && __n <= 8 * sizeof(__offload::__mask),
                "a tile has a power of two of threads, and at most a warp");
  static __OFFLOAD_DEVICE unsigned __start() { return __offload::__lane() & -__n; }
  static __OFFLOAD_DEVICE __offload::__mask __lanes() { return ~0ull >> (64 - __n) << __start(); }
  unsigned __rank, __count;

public:
  template <class _Group>
  __OFFLOAD_DEVICE explicit thread_block_tile(const _Group &__parent)
      : __rank(__parent.thread_rank() / __n), __count((__parent.size() + __n - 1) / __n) {}
  static constexpr unsigned size() { return __n; }
  static constexpr unsigned num_threads() { return __n; }
  static __OFFLOAD_DEVICE unsigned thread_rank() { return __offload::__lane() % __n; }
  __OFFLOAD_DEVICE unsigned meta_group_rank() const { return __rank; }
  __OFFLOAD_DEVICE unsigned meta_group_size() const { return __count; }
  static __OFFLOAD_DEVICE void sync() { __syncwarp(__lanes()); }
  static __OFFLOAD_DEVICE int any(int __p) { return __any_sync(__lanes(), __p); }
  static __OFFLOAD_DEVICE int all(int __p) { return __all_sync(__lanes(), __p); }
  static __OFFLOAD_DEVICE __offload::__mask ballot(int __p) {
    return __ballot_sync(__lanes(), __p) >> __start();
  }
#define __SHUFFLE(name)                                                                            \
  template <class _T> static __OFFLOAD_DEVICE _T name(_T __value, unsigned __by) {                 \
    return __##name##_sync(__lanes(), __value, __by, __n);                                         \
  }
  __SHUFFLE(shfl) __SHUFFLE(shfl_up) __SHUFFLE(shfl_down) __SHUFFLE(shfl_xor)
#undef __SHUFFLE
};

__OFFLOAD_DEVICE thread_block this_thread_block() { return {}; }
template <class _Group> __OFFLOAD_DEVICE void sync(const _Group &__group) { __group.sync(); }
template <unsigned __n, class _Group>
__OFFLOAD_DEVICE thread_block_tile<__n> tiled_partition(const _Group &__parent) {
  return thread_block_tile<__n>(__parent);
}

template <class _T> struct plus {
  constexpr _T operator()(_T __a, _T __b) const { return __a + __b; }
};
template <class _T> struct less {
  constexpr _T operator()(_T __a, _T __b) const { return __b < __a ? __b : __a; }
};
template <class _T> struct greater {
  constexpr _T operator()(_T __a, _T __b) const { return __a < __b ? __b : __a; }
};

template <unsigned __n, class _T, class _Combine>
__OFFLOAD_DEVICE _T reduce(const thread_block_tile<__n> &__tile, _T __value, _Combine __combine) {
  for (unsigned __step = __n / 2; __step; __step /= 2)
    __value = __combine(__value, __tile.shfl_xor(__value, __step));
  return __value;
}

struct __attribute__((unavailable("groups that span the grid are not supported"))) grid_group {};
__attribute__((unavailable("groups that span the grid are not supported"))) __device__ int this_grid();
} // namespace cooperative_groups
