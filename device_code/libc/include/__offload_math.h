// The part of <math.h> that CUDA sources and the device library share: the functions that are a few
// instructions on every device, and the list of those that come from a library.
#pragma once

// These define no symbol: where a processor lacks the instruction, clang calls the host's function
// of the same name.
#ifndef __OFFLOAD_INLINE
#define __OFFLOAD_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#endif

#define __OFFLOAD_INLINE_MATH(T, f)                                                                \
  __OFFLOAD_INLINE T ceil##f(T __x) { return __builtin_elementwise_ceil(__x); }                    \
  __OFFLOAD_INLINE T copysign##f(T __x, T __y) { return __builtin_elementwise_copysign(__x, __y); }\
  __OFFLOAD_INLINE T fabs##f(T __x) { return __builtin_elementwise_abs(__x); }                     \
  __OFFLOAD_INLINE T fdim##f(T __x, T __y) { return __x <= __y ? 0 : __x - __y; }                  \
  __OFFLOAD_INLINE T floor##f(T __x) { return __builtin_elementwise_floor(__x); }                  \
  __OFFLOAD_INLINE T fma##f(T __x, T __y, T __z) { return __builtin_elementwise_fma(__x, __y, __z); } \
  __OFFLOAD_INLINE T fmax##f(T __x, T __y) { return __builtin_elementwise_maxnum(__x, __y); }      \
  __OFFLOAD_INLINE T fmin##f(T __x, T __y) { return __builtin_elementwise_minnum(__x, __y); }      \
  __OFFLOAD_INLINE T nan##f(const char *__tag) { return (void)__tag, __builtin_nanf(""); }         \
  __OFFLOAD_INLINE T nearbyint##f(T __x) { return __builtin_elementwise_nearbyint(__x); }          \
  __OFFLOAD_INLINE T rint##f(T __x) { return __builtin_elementwise_rint(__x); }                    \
  __OFFLOAD_INLINE T round##f(T __x) { return __builtin_elementwise_round(__x); }                  \
  __OFFLOAD_INLINE T sqrt##f(T __x) { return __builtin_elementwise_sqrt(__x); }                    \
  __OFFLOAD_INLINE T trunc##f(T __x) { return __builtin_elementwise_trunc(__x); }                  \
  __OFFLOAD_INLINE T rsqrt##f(T __x) { return 1 / sqrt##f(__x); }                                  \
  __OFFLOAD_INLINE long lrint##f(T __x) { return (long)rint##f(__x); }                             \
  __OFFLOAD_INLINE long lround##f(T __x) { return (long)round##f(__x); }                           \
  __OFFLOAD_INLINE long long llrint##f(T __x) { return lrint##f(__x); }                            \
  __OFFLOAD_INLINE long long llround##f(T __x) { return lround##f(__x); }

// Calls F(name, suffix, result, parameters, arguments) for each function that libclc and the host's
// library both have, in the same form. PURE is for those that write no memory.
#define __OFFLOAD_LIBRARY_MATH(T, f, PURE, F)                                                      \
  PURE(acos, f, T, (T __x), (__x))                                                                 \
  PURE(acosh, f, T, (T __x), (__x))                                                                \
  PURE(asin, f, T, (T __x), (__x))                                                                 \
  PURE(asinh, f, T, (T __x), (__x))                                                                \
  PURE(atan, f, T, (T __x), (__x))                                                                 \
  PURE(atan2, f, T, (T __y, T __x), (__y, __x))                                                    \
  PURE(atanh, f, T, (T __x), (__x))                                                                \
  PURE(cbrt, f, T, (T __x), (__x))                                                                 \
  PURE(cos, f, T, (T __x), (__x))                                                                  \
  PURE(cosh, f, T, (T __x), (__x))                                                                 \
  PURE(erf, f, T, (T __x), (__x))                                                                  \
  PURE(erfc, f, T, (T __x), (__x))                                                                 \
  PURE(exp, f, T, (T __x), (__x))                                                                  \
  PURE(exp10, f, T, (T __x), (__x))                                                                \
  PURE(exp2, f, T, (T __x), (__x))                                                                 \
  PURE(expm1, f, T, (T __x), (__x))                                                                \
  PURE(fmod, f, T, (T __x, T __y), (__x, __y))                                                     \
  PURE(hypot, f, T, (T __x, T __y), (__x, __y))                                                    \
  PURE(ldexp, f, T, (T __x, int __exponent), (__x, __exponent))                                    \
  PURE(lgamma, f, T, (T __x), (__x))                                                               \
  PURE(log, f, T, (T __x), (__x))                                                                  \
  PURE(log10, f, T, (T __x), (__x))                                                                \
  PURE(log1p, f, T, (T __x), (__x))                                                                \
  PURE(log2, f, T, (T __x), (__x))                                                                 \
  PURE(logb, f, T, (T __x), (__x))                                                                 \
  PURE(nextafter, f, T, (T __x, T __y), (__x, __y))                                                \
  PURE(pow, f, T, (T __x, T __y), (__x, __y))                                                      \
  PURE(remainder, f, T, (T __x, T __y), (__x, __y))                                                \
  PURE(sin, f, T, (T __x), (__x))                                                                  \
  PURE(sinh, f, T, (T __x), (__x))                                                                 \
  PURE(tan, f, T, (T __x), (__x))                                                                  \
  PURE(tanh, f, T, (T __x), (__x))                                                                 \
  PURE(tgamma, f, T, (T __x), (__x))                                                               \
  F(frexp, f, T, (T __x, int *__exponent), (__x, __exponent))                                      \
  F(modf, f, T, (T __x, T *__whole), (__x, __whole))                                               \
  F(remquo, f, T, (T __x, T __y, int *__quotient), (__x, __y, __quotient))

// The same for those that libclc lacks, or has in another form.
#define __OFFLOAD_ADAPTED_MATH(T, f, PURE, F)                                                      \
  PURE(ilogb, f, int, (T __x), (__x))                                                              \
  PURE(nexttoward, f, T, (T __x, long double __y), (__x, __y))                                     \
  PURE(scalbln, f, T, (T __x, long __exponent), (__x, __exponent))                                 \
  PURE(scalbn, f, T, (T __x, int __exponent), (__x, __exponent))                                   \
  F(sincos, f, void, (T __x, T *__sine, T *__cosine), (__x, __sine, __cosine))
