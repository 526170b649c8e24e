// Intrinsics on integers and their bits.

#define __INTRINSIC(result, signature, value) __OFFLOAD_DEVICE result signature { return value; }
__INTRINSIC(int, __popc(unsigned __x), __builtin_popcount(__x))
__INTRINSIC(int, __popcll(unsigned long long __x), __builtin_popcountll(__x))
__INTRINSIC(int, __clz(int __x), __builtin_clzg(unsigned(__x), 32))
__INTRINSIC(int, __clzll(long long __x), __builtin_clzg(uint64_t(__x), 64))
__INTRINSIC(int, __ffs(int __x), __builtin_ffs(__x))
__INTRINSIC(int, __ffsll(long long __x), __builtin_ffsll(__x))
__INTRINSIC(unsigned, __brev(unsigned __x), __builtin_bitreverse32(__x))
__INTRINSIC(unsigned long long, __brevll(unsigned long long __x), __builtin_bitreverse64(__x))

__INTRINSIC(int, __mul24(int __x, int __y),
            int(unsigned(int(unsigned(__x) << 8) >> 8) * unsigned(int(unsigned(__y) << 8) >> 8)))
__INTRINSIC(unsigned, __umul24(unsigned __x, unsigned __y), (__x & 0xffffff) * (__y & 0xffffff))
__INTRINSIC(int, __mulhi(int __x, int __y), int64_t(__x) * __y >> 32)
__INTRINSIC(unsigned, __umulhi(unsigned __x, unsigned __y), uint64_t(__x) * __y >> 32)
__INTRINSIC(long long, __mul64hi(long long __x, long long __y), __int128(__x) * __y >> 64)
__INTRINSIC(unsigned long long, __umul64hi(unsigned long long __x, unsigned long long __y),
            __uint128_t(__x) * __y >> 64)

__INTRINSIC(int, __hadd(int __x, int __y), (int64_t(__x) + __y) >> 1)
__INTRINSIC(int, __rhadd(int __x, int __y), (int64_t(__x) + __y + 1) >> 1)
__INTRINSIC(unsigned, __uhadd(unsigned __x, unsigned __y), (uint64_t(__x) + __y) >> 1)
__INTRINSIC(unsigned, __urhadd(unsigned __x, unsigned __y), (uint64_t(__x) + __y + 1) >> 1)
__INTRINSIC(unsigned, __sad(int __x, int __y, unsigned __sum),
            __sum + (__x > __y ? unsigned(__x) - __y : unsigned(__y) - __x))
__INTRINSIC(unsigned, __usad(unsigned __x, unsigned __y, unsigned __sum),
            __sum + (__x > __y ? __x - __y : __y - __x))

__INTRINSIC(unsigned, __funnelshift_l(unsigned __low, unsigned __high, unsigned __n),
            __builtin_elementwise_fshl(__high, __low, __n))
__INTRINSIC(unsigned, __funnelshift_r(unsigned __low, unsigned __high, unsigned __n),
            __builtin_elementwise_fshr(__high, __low, __n))
__INTRINSIC(unsigned, __funnelshift_lc(unsigned __low, unsigned __high, unsigned __n),
            __n < 32 ? __funnelshift_l(__low, __high, __n) : __low)
__INTRINSIC(unsigned, __funnelshift_rc(unsigned __low, unsigned __high, unsigned __n),
            __n < 32 ? __funnelshift_r(__low, __high, __n) : __high)
#undef __INTRINSIC

// Each of the selector's four low nibbles picks one of the eight bytes.
__OFFLOAD_DEVICE unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __selector) {
  uint64_t __bytes = uint64_t(__high) << 32 | __low;
  unsigned __result = 0;
  for (int __i = 0; __i < 4; __i++)
    __result |= unsigned(uint8_t(__bytes >> 8 * (__selector >> 4 * __i & 7))) << 8 * __i;
  return __result;
}

#define __DOT_PRODUCT(T, Byte)                                                                     \
  __OFFLOAD_DEVICE T __dp4a(T __x, T __y, T __sum) {                                               \
    for (int __shift = 0; __shift < 32; __shift += 8)                                              \
      __sum = unsigned(__sum) + Byte(__x >> __shift) * Byte(__y >> __shift);                       \
    return __sum;                                                                                  \
  }
__DOT_PRODUCT(int, int8_t)
__DOT_PRODUCT(unsigned, uint8_t)
#undef __DOT_PRODUCT

// For any two numbers. Wherever `std::min` or a source's own `min` also fits, that is chosen.
#define __EXTREME(name, op)                                                                        \
  template <class _A, class _B, class _C = decltype(+_A() + +_B())>                                \
  __OFFLOAD_BOTH std::enable_if_t<std::is_arithmetic<_C>::value, _C> name(_A __a, _B __b) {        \
    if constexpr (std::is_floating_point<_C>::value)                                               \
      return __builtin_elementwise_##name##num(_C(__a), _C(__b));                                  \
    else                                                                                           \
      return _C(__a) op _C(__b) ? __a : __b;                                                       \
  }                                                                                                \
  __OFFLOAD_BOTH unsigned u##name(unsigned __a, unsigned __b) { return name(__a, __b); }           \
  __OFFLOAD_BOTH long long ll##name(long long __a, long long __b) { return name(__a, __b); }       \
  __OFFLOAD_BOTH unsigned long long ull##name(unsigned long long __a, unsigned long long __b) {    \
    return name(__a, __b);                                                                         \
  }
__EXTREME(min, <)
__EXTREME(max, >)
#undef __EXTREME

// The host's headers declare these, and the device library has no symbols for them.
extern "C" {
__OFFLOAD_INLINE __host__ __device__ int abs(int __x) { return __builtin_elementwise_abs(__x); }
__OFFLOAD_INLINE __host__ __device__ long labs(long __x) { return __builtin_elementwise_abs(__x); }
__OFFLOAD_INLINE __host__ __device__ long long llabs(long long __x) { return __builtin_elementwise_abs(__x); }
}

namespace std {
__OFFLOAD_DEVICE long abs(long __x) { return labs(__x); }
__OFFLOAD_DEVICE long long abs(long long __x) { return llabs(__x); }
} // namespace std
using std::abs;
