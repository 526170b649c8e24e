// The functions of <math.h> under their C names. A program gets only those that it calls.
#define __OFFLOAD_INLINE
#include "names.h"

// On every device `long double` is `double`, so the host's functions for it would not do.
#define FROM_DOUBLE(name, l, result, parameters, arguments)                                        \
  result name##l parameters { return c_##name arguments; }
__OFFLOAD_LIBRARY_MATH(double, l, FROM_DOUBLE, FROM_DOUBLE)
__OFFLOAD_ADAPTED_MATH(double, l, FROM_DOUBLE, FROM_DOUBLE)
__OFFLOAD_INLINE_MATH(double, l)

float c_nexttowardf(float x, long double y) {
  if (x < y || x > y)
    return c_nextafterf(x, x < y ? __builtin_inff() : -__builtin_inff());
  return x == y ? y : x + y;
}

double c_nexttoward(double x, long double y) { return c_nextafter(x, y); }

// The CPU device takes the rest from the host's library.
#ifndef __OFFLOAD_CPU__
// For calls such as `__builtin_sqrtf`, which do not go through the header.
__OFFLOAD_INLINE_MATH(float, f)
__OFFLOAD_INLINE_MATH(double, )
#include "libclc.h"

// For `__builtin_powi`. The exponent may have more digits than a `float` holds.
double __powidf2(double x, int exponent) { return c_pow(x, exponent); }
float __powisf2(float x, int exponent) { return __powidf2(x, exponent); }
#endif
