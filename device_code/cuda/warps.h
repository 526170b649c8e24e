// Shuffles, votes and matches.
//
// In a HIP source a warp is the device's wave. CUDA sources count on 32 lanes, so there a wave of 64
// is two warps, and masks and lane numbers are moved to the caller's half.

#ifdef __OFFLOAD_HIP__
static constexpr struct __offload_warp_size {
  __OFFLOAD_DEVICE operator int() const { return __gpu_num_lanes(); }
} warpSize{};
#else
static constexpr int warpSize = 32;
#endif

namespace __offload {
#ifdef __OFFLOAD_HIP__
using __mask = unsigned long long;
#else
using __mask = unsigned;
#endif

__OFFLOAD_DEVICE unsigned __lane() { return __gpu_lane_id() & (warpSize - 1); }
__OFFLOAD_DEVICE unsigned __warp_start() { return __gpu_lane_id() - __lane(); }
__OFFLOAD_DEVICE __mask __in_warp(uint64_t __lanes) { return __mask(__lanes >> __warp_start()); }
__OFFLOAD_DEVICE uint64_t __in_wave(__mask __lanes) {
  return (__lanes & ~0ull >> (64 - warpSize)) << __warp_start();
}

// The value that the warp's lane `__source` has.
template <class _T> __OFFLOAD_DEVICE _T __read(__mask __lanes, _T __value, unsigned __source) {
  uint32_t __words[(sizeof(_T) + 3) / 4] = {};
  __builtin_memcpy(__words, &__value, sizeof(_T));
  for (uint32_t &__word : __words)
    __word = __gpu_shuffle_idx_u32(__in_wave(__lanes), __warp_start() + __source, __word,
                                   __gpu_num_lanes());
  __builtin_memcpy(&__value, __words, sizeof(_T));
  return __value;
}

template <class _T, class _Combine>
__OFFLOAD_DEVICE _T __reduce(__mask __lanes, _T __value, _Combine __combine) {
  _T __result = __read(__lanes, __value, __builtin_ctzll(__lanes));
  for (__mask __rest = __lanes; __rest &= __rest - 1;)
    __result = __combine(__result, __read(__lanes, __value, __builtin_ctzll(__rest)));
  return __result;
}
} // namespace __offload

__OFFLOAD_DEVICE __offload::__mask __activemask() { return __offload::__in_warp(__gpu_lane_mask()); }

__OFFLOAD_DEVICE void __syncwarp(__offload::__mask __lanes = -1) {
  __gpu_sync_lane(__offload::__in_wave(__lanes));
}

// The warp is cut into segments of `__width` lanes, and `__first` starts the caller's. A lane whose
// source is out of reach keeps its own value. The forms with no mask are HIP's and old CUDA's.
#define __SHUFFLE(name, N, source)                                                                 \
  template <class _T>                                                                              \
  __OFFLOAD_DEVICE _T name##_sync(__offload::__mask __lanes, _T __value, N __n,                    \
                                  int __width = warpSize) {                                        \
    unsigned __me = __offload::__lane(), __first = __me & -__width;                                \
    return __offload::__read(__lanes, __value, source);                                            \
  }                                                                                                \
  template <class _T> __OFFLOAD_DEVICE _T name(_T __value, N __n, int __width = warpSize) {        \
    return name##_sync(__activemask(), __value, __n, __width);                                     \
  }
__SHUFFLE(__shfl, int, __first + (__n & (__width - 1)))
__SHUFFLE(__shfl_up, unsigned, __n <= __me - __first ? __me - __n : __me)
__SHUFFLE(__shfl_down, unsigned, __n < __first + __width - __me ? __me + __n : __me)
__SHUFFLE(__shfl_xor, int, (__me ^ __n) < __first + __width ? __me ^ __n : __me)
#undef __SHUFFLE

__OFFLOAD_DEVICE __offload::__mask __ballot_sync(__offload::__mask __lanes, int __predicate) {
  return __offload::__in_warp(__gpu_ballot(__offload::__in_wave(__lanes), __predicate));
}
__OFFLOAD_DEVICE int __any_sync(__offload::__mask __lanes, int __predicate) {
  return __ballot_sync(__lanes, __predicate) != 0;
}
__OFFLOAD_DEVICE int __all_sync(__offload::__mask __lanes, int __predicate) {
  return !__any_sync(__lanes, !__predicate);
}
__OFFLOAD_DEVICE int __uni_sync(__offload::__mask __lanes, int __predicate) {
  return __all_sync(__lanes, __predicate) | __all_sync(__lanes, !__predicate);
}
__OFFLOAD_DEVICE __offload::__mask __ballot(int __p) { return __ballot_sync(__activemask(), __p); }
__OFFLOAD_DEVICE int __any(int __predicate) { return __any_sync(__activemask(), __predicate); }
__OFFLOAD_DEVICE int __all(int __predicate) { return __all_sync(__activemask(), __predicate); }

template <class _T>
__OFFLOAD_DEVICE __offload::__mask __match_any_sync(__offload::__mask __lanes, _T __value) {
  static_assert(sizeof(_T) <= 8, "a match compares at most 64 bits");
  uint64_t __bits = 0, __wave = __offload::__in_wave(__lanes);
  __builtin_memcpy(&__bits, &__value, sizeof(_T));
  return __offload::__in_warp(__wave & __gpu_match_any_u64(__wave, __bits));
}

template <class _T>
__OFFLOAD_DEVICE __offload::__mask __match_all_sync(__offload::__mask __lanes, _T __value, int *__same) {
  *__same = __match_any_sync(__lanes, __value) == __ballot_sync(__lanes, true);
  return *__same ? __lanes : 0;
}

#define __REDUCE(name, combined)                                                                   \
  template <class _T> __OFFLOAD_DEVICE _T name(__offload::__mask __lanes, _T __value) {            \
    return __offload::__reduce(__ballot_sync(__lanes, true), __value,                              \
                               [](_T __a, _T __b) { return combined; });                           \
  }
__REDUCE(__reduce_add_sync, __a + __b)
__REDUCE(__reduce_min_sync, min(__a, __b))
__REDUCE(__reduce_max_sync, max(__a, __b))
__REDUCE(__reduce_and_sync, __a & __b)
__REDUCE(__reduce_or_sync, __a | __b)
__REDUCE(__reduce_xor_sync, __a ^ __b)
#undef __REDUCE

#ifdef __OFFLOAD_HIP__
__OFFLOAD_DEVICE unsigned __lane_id() { return __gpu_lane_id(); }
#endif
