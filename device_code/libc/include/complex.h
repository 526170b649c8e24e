// Complex numbers for kernels, with the same code on every device.
#pragma once

#define complex _Complex
#define _Complex_I __builtin_complex(0.0f, 1.0f)
#define I _Complex_I
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#ifdef __cplusplus
extern "C" {
#endif

#define __DECLARE_ALL(T, f)                                                                        \
  static __inline__ T creal##f(T _Complex __z) { return __real__ __z; }                            \
  static __inline__ T cimag##f(T _Complex __z) { return __imag__ __z; }                            \
  static __inline__ T _Complex conj##f(T _Complex __z) { return __extension__ ~__z; }              \
  T cabs##f(T _Complex), carg##f(T _Complex);                                                      \
  T _Complex cproj##f(T _Complex), csqrt##f(T _Complex), cpow##f(T _Complex, T _Complex);          \
  T _Complex cexp##f(T _Complex), clog##f(T _Complex);                                             \
  T _Complex ccos##f(T _Complex), csin##f(T _Complex), ctan##f(T _Complex);                        \
  T _Complex ccosh##f(T _Complex), csinh##f(T _Complex), ctanh##f(T _Complex);                     \
  T _Complex cacos##f(T _Complex), casin##f(T _Complex), catan##f(T _Complex);                     \
  T _Complex cacosh##f(T _Complex), casinh##f(T _Complex), catanh##f(T _Complex);
__DECLARE_ALL(float, f)
__DECLARE_ALL(double, )
__DECLARE_ALL(long double, l)
#undef __DECLARE_ALL

#ifdef __cplusplus
}
#endif
