// C's functions on libclc's, for GPUs.
#include "names.h"
#include <limits.h>

#define OVERLOAD __attribute__((overloadable))
#define DECLARE_LIBCLC(name, f, result, parameters, arguments) OVERLOAD result name parameters;
#define LIBCLC(T)                                                                                  \
  __OFFLOAD_LIBRARY_MATH(T, , DECLARE_LIBCLC, DECLARE_LIBCLC)                                      \
  OVERLOAD int ilogb(T);                                                                           \
  OVERLOAD T sincos(T, T *), sinpi(T);
LIBCLC(float)
LIBCLC(double)

#include "libclc_repairs.h"

#define FORWARD(name, f, result, parameters, arguments)                                            \
  result c_##name##f parameters { return name arguments; }
#define DEFINE_ALL(T, f)                                                                           \
  __OFFLOAD_LIBRARY_MATH(T, f, FORWARD, FORWARD)                                                   \
  int c_ilogb##f(T x) { return x != x ? INT_MIN : ilogb(x); }                                      \
  void c_sincos##f(T x, T *sine, T *cosine) { T s = sincos(x, cosine); *sine = ODD(x, s); }        \
  T c_scalbn##f(T x, int exponent) { return c_ldexp##f(x, exponent); }                             \
  T c_scalbln##f(T x, long exponent) { return c_ldexp##f(x, CLAMP(exponent, INT_MAX)); }
DEFINE_ALL(float, f)
DEFINE_ALL(double, )
