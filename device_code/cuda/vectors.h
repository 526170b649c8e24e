// The vector types, with CUDA's sizes and alignments, and `dim3`.

namespace __offload {
// The number of elements in a vector type, and otherwise 0.
template <class> constexpr int __length = 0;
} // namespace __offload

// CUDA aligns no vector past 16 bytes.
#ifdef __OFFLOAD_HIP__
#define __ALIGNMENT_OF_FOUR(T) (4 * sizeof(T))
#else
#define __ALIGNMENT_OF_FOUR(T) (sizeof(T) > 4 ? 16 : 4 * sizeof(T))
#endif

#define __VECTORS(name, T)                                                                         \
  struct name##1 { T x; };                                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  struct name##3 { T x, y, z; };                                                                   \
  struct alignas(__ALIGNMENT_OF_FOUR(T)) name##4 { T x, y, z, w; };                                \
  template <> constexpr inline int __offload::__length<name##1> = 1;                               \
  template <> constexpr inline int __offload::__length<name##2> = 2;                               \
  template <> constexpr inline int __offload::__length<name##3> = 3;                               \
  template <> constexpr inline int __offload::__length<name##4> = 4;                               \
  constexpr name##1 make_##name##1(T __x) { return {__x}; }                                        \
  constexpr name##2 make_##name##2(T __x, T __y) { return {__x, __y}; }                            \
  constexpr name##3 make_##name##3(T __x, T __y, T __z) { return {__x, __y, __z}; }                \
  constexpr name##4 make_##name##4(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }
__VECTORS(char, signed char)
__VECTORS(uchar, unsigned char)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(long, long)
__VECTORS(ulong, unsigned long)
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float)
__VECTORS(double, double)
#undef __VECTORS
#undef __ALIGNMENT_OF_FOUR

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

// Only HIP has arithmetic on vectors. CUDA sources bring their own.
#ifdef __OFFLOAD_HIP__
namespace __offload {
template <class _V, class _R = _V> using __if_vector = std::enable_if_t<__length<_V> != 0, _R>;

// A scalar stands for a vector that has it in every element.
template <class _V> __OFFLOAD_BOTH auto &__element(_V &__v, int __i) {
  if constexpr (__length<_V> == 0)
    return __v;
  else
    return reinterpret_cast<decltype(__v.x) *>(&__v)[__i];
}
} // namespace __offload

#define __OPERATOR(op)                                                                             \
  template <class _V, class _S>                                                                    \
  __OFFLOAD_BOTH __offload::__if_vector<_V, _V &> operator op##=(_V &__a, _S __b) {                \
    for (int __i = 0; __i < __offload::__length<_V>; __i++)                                        \
      __offload::__element(__a, __i) op## = __offload::__element(__b, __i);                        \
    return __a;                                                                                    \
  }                                                                                                \
  template <class _V, class _S>                                                                    \
  __OFFLOAD_BOTH __offload::__if_vector<_V> operator op(_V __a, _S __b) {                          \
    return __a op## = __b;                                                                         \
  }                                                                                                \
  template <class _S, class _V, class = std::enable_if_t<std::is_arithmetic_v<_S>>>                \
  __OFFLOAD_BOTH __offload::__if_vector<_V> operator op(_S __a, _V __b) {                          \
    return (_V{} + __a) op __b;                                                                    \
  }
__OPERATOR(+)
__OPERATOR(-)
__OPERATOR(*)
__OPERATOR(/)
#undef __OPERATOR

template <class _V> __OFFLOAD_BOTH __offload::__if_vector<_V> operator-(_V __a) { return __a *= -1; }
#endif
