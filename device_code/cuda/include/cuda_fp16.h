// Half precision. `__half` is clang's `_Float16`, so it has every operator and conversion.
#pragma once

typedef _Float16 __half, half;
typedef struct alignas(4) __half2 {
  __half x, y;
} half2;

constexpr __half __float2half(float __x) { return __half(__x); }
constexpr __half __float2half_rn(float __x) { return __half(__x); }
constexpr float __half2float(__half __x) { return __x; }
constexpr __half __ushort_as_half(unsigned short __x) { return __builtin_bit_cast(__half, __x); }
constexpr unsigned short __half_as_ushort(__half __x) { return __builtin_bit_cast(unsigned short, __x); }
constexpr __half2 make_half2(__half __x, __half __y) { return {__x, __y}; }
constexpr __half2 __halves2half2(__half __x, __half __y) { return {__x, __y}; }
constexpr __half2 __floats2half2_rn(float __x, float __y) { return {__half(__x), __half(__y)}; }
constexpr __half2 __float2half2_rn(float __x) { return {__half(__x), __half(__x)}; }
constexpr __half2 __float22half2_rn(float2 __v) { return {__half(__v.x), __half(__v.y)}; }
constexpr float2 __half22float2(__half2 __v) { return {__v.x, __v.y}; }
constexpr float __low2float(__half2 __v) { return __v.x; }
constexpr float __high2float(__half2 __v) { return __v.y; }

#define __ARITHMETIC(name, name2, op)                                                              \
  constexpr __half name(__half __a, __half __b) { return __a op __b; }                             \
  constexpr __half2 name2(__half2 __a, __half2 __b) { return {name(__a.x, __b.x), name(__a.y, __b.y)}; } \
  constexpr __half2 operator op(__half2 __a, __half2 __b) { return name2(__a, __b); }
__ARITHMETIC(__hadd, __hadd2, +)
__ARITHMETIC(__hsub, __hsub2, -)
__ARITHMETIC(__hmul, __hmul2, *)
__ARITHMETIC(__hdiv, __h2div, /)
#undef __ARITHMETIC

__OFFLOAD_DEVICE __half __hfma(__half __a, __half __b, __half __c) {
  return __builtin_elementwise_fma(__a, __b, __c);
}
__OFFLOAD_DEVICE __half2 __hfma2(__half2 __a, __half2 __b, __half2 __c) {
  return {__hfma(__a.x, __b.x, __c.x), __hfma(__a.y, __b.y, __c.y)};
}
