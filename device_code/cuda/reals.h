// What CUDA adds to <math.h>: more functions, fast approximations, and conversions.

// Some releases of the host's headers declare these, so they are C functions like the others there.
#define __FUNCTION __OFFLOAD_INLINE __host__ __device__
#define __FUNCTIONS(T, f)                                                                          \
  /* Whole quarter turns come off exactly, so the result is as good for any argument. */           \
  __FUNCTION void sincospi##f(T __x, T *__sine, T *__cosine) {                                     \
    T __angle = __x - 2 * trunc##f(__x / 2), __quarters = rint##f(2 * __angle), __s, __c;          \
    sincos##f((__angle - __quarters / 2) * T(M_PI), &__s, &__c);                                   \
    int __quarter = __quarters == __quarters ? int(__quarters) & 3 : 0;                            \
    T __sines[] = {__s, __c, -__s, -__c}, __new_sine = __sines[__quarter];                         \
    *__sine = __new_sine == 0 ? copysign##f(0, __x) : __new_sine;                                  \
    *__cosine = __sines[(__quarter + 1) & 3] + 0;                                                  \
  }                                                                                                \
  __FUNCTION T sinpi##f(T __x) { T __s, __c; return sincospi##f(__x, &__s, &__c), __s; }           \
  __FUNCTION T cospi##f(T __x) { T __s, __c; return sincospi##f(__x, &__s, &__c), __c; }           \
  __FUNCTION T rcbrt##f(T __x) { return 1 / cbrt##f(__x); }                                        \
  __FUNCTION T rhypot##f(T __x, T __y) { return 1 / hypot##f(__x, __y); }                          \
  __FUNCTION T norm3d##f(T __x, T __y, T __z) { return hypot##f(hypot##f(__x, __y), __z); }        \
  __FUNCTION T rnorm3d##f(T __x, T __y, T __z) { return 1 / norm3d##f(__x, __y, __z); }            \
  __FUNCTION T normcdf##f(T __x) { return erfc##f(-__x * T(M_SQRT1_2)) / 2; }

#ifdef __OFFLOAD_NVIDIA__
#define __FAST_EXP2 __nvvm_ex2_approx_f
#define __FAST_LOG2 __nvvm_lg2_approx_f
#define __FAST_SIN __nvvm_sin_approx_f
#define __FAST_COS __nvvm_cos_approx_f
#define __FAST_DIVIDE __nvvm_div_approx_f
#elif defined(__AMDGPU__)
#define __FAST_EXP2 __builtin_elementwise_exp2
#define __FAST_LOG2 __builtin_elementwise_log2
#define __FAST_SIN __builtin_elementwise_sin
#define __FAST_COS __builtin_elementwise_cos
#define __FAST_DIVIDE(x, y) x * __builtin_amdgcn_rcpf(y)
#else
#define __FAST_EXP2 exp2f
#define __FAST_LOG2 log2f
#define __FAST_SIN sinf
#define __FAST_COS cosf
#define __FAST_DIVIDE(x, y) x / y
#endif

extern "C" {
__FUNCTIONS(float, f)
__FUNCTIONS(double, )
__FUNCTION float __fdividef(float __x, float __y) { return __FAST_DIVIDE(__x, __y); }
__FUNCTION float fdividef(float __x, float __y) { return __x / __y; }
__FUNCTION float __expf(float __x) { return __FAST_EXP2(__x * float(M_LOG2E)); }
__FUNCTION float __exp10f(float __x) { return __FAST_EXP2(__x * float(M_LN10 / M_LN2)); }
__FUNCTION float __log2f(float __x) { return __FAST_LOG2(__x); }
__FUNCTION float __logf(float __x) { return __log2f(__x) * float(M_LN2); }
__FUNCTION float __log10f(float __x) { return __log2f(__x) * float(M_LN2 / M_LN10); }
__FUNCTION float __powf(float __x, float __y) { return __FAST_EXP2(__y * __log2f(__x)); }
__FUNCTION float __sinf(float __x) { return __FAST_SIN(__x); }
__FUNCTION float __cosf(float __x) { return __FAST_COS(__x); }
__FUNCTION float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__FUNCTION void __sincosf(float __x, float *__s, float *__c) { *__s = __sinf(__x), *__c = __cosf(__x); }
__FUNCTION float __saturatef(float __x) { return fminf(fmaxf(__x, 0), 1); }
}
#undef __FAST_EXP2
#undef __FAST_LOG2
#undef __FAST_SIN
#undef __FAST_COS
#undef __FAST_DIVIDE
#undef __FUNCTIONS
#undef __FUNCTION

// Overloads for `float`. Those in `std` are the ones that libstdc++ offers only to the host.
__OFFLOAD_BOTH float rsqrt(float __x) { return rsqrtf(__x); }
__OFFLOAD_BOTH float exp10(float __x) { return exp10f(__x); }
__OFFLOAD_BOTH float sinpi(float __x) { return sinpif(__x); }
__OFFLOAD_BOTH float cospi(float __x) { return cospif(__x); }
__OFFLOAD_BOTH void sincos(float __x, float *__s, float *__c) { sincosf(__x, __s, __c); }
namespace std {
__OFFLOAD_DEVICE float frexp(float __x, int *__exponent) { return frexpf(__x, __exponent); }
__OFFLOAD_DEVICE float modf(float __x, float *__whole) { return modff(__x, __whole); }
__OFFLOAD_DEVICE float remquo(float __x, float __y, int *__q) { return remquof(__x, __y, __q); }
} // namespace std
using std::frexp, std::modf, std::remquo;

// Rounded to nearest, and never fused with a neighbour.
#define __UNFUSED(T, name, op)                                                                     \
  __OFFLOAD_DEVICE T name(T __x, T __y) { _Pragma("clang fp contract(off)") return __x op __y; }
#define __ROUNDED(T, letter, f)                                                                    \
  __UNFUSED(T, __##letter##add_rn, +)                                                              \
  __UNFUSED(T, __##letter##sub_rn, -)                                                              \
  __UNFUSED(T, __##letter##mul_rn, *)                                                              \
  __UNFUSED(T, __##letter##div_rn, /)                                                              \
  __OFFLOAD_DEVICE T __##letter##rcp_rn(T __x) { return 1 / __x; }                                 \
  __OFFLOAD_DEVICE T __##letter##sqrt_rn(T __x) { return sqrt##f(__x); }                           \
  __OFFLOAD_DEVICE T __fma##f##_rn(T __x, T __y, T __z) { return fma##f(__x, __y, __z); }
__ROUNDED(float, f, f)
__ROUNDED(double, d, )
__OFFLOAD_DEVICE float __frsqrt_rn(float __x) { return float(rsqrt(double(__x))); }
#undef __ROUNDED
#undef __UNFUSED

#define __SAME_BITS(from, From, to, To)                                                            \
  __OFFLOAD_DEVICE To __##from##_as_##to(From __x) { return __builtin_bit_cast(To, __x); }         \
  __OFFLOAD_DEVICE From __##to##_as_##from(To __x) { return __builtin_bit_cast(From, __x); }
__SAME_BITS(float, float, int, int)
__SAME_BITS(float, float, uint, unsigned)
__SAME_BITS(double, double, longlong, long long)
#undef __SAME_BITS
__OFFLOAD_DEVICE int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
__OFFLOAD_DEVICE int __double2loint(double __x) { return int(__double_as_longlong(__x)); }
__OFFLOAD_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(uint64_t(__high) << 32 | unsigned(__low));
}

// A value out of range gives the nearest integer in range, and NaN gives 0.
#define __TO_INTEGER(T, name, Integer, least, most, round)                                         \
  __OFFLOAD_DEVICE Integer name(T __x) {                                                           \
    T __whole = round(__x);                                                                        \
    return __x != __x ? 0 : __whole <= T(least) ? least : __whole >= T(most) ? most : (Integer)__whole; \
  }
#define __CONVERSIONS(T, integer, Integer, least, most)                                            \
  __TO_INTEGER(T, __##T##2##integer##_rn, Integer, least, most, rint)                              \
  __TO_INTEGER(T, __##T##2##integer##_rz, Integer, least, most, trunc)                             \
  __TO_INTEGER(T, __##T##2##integer##_ru, Integer, least, most, ceil)                              \
  __TO_INTEGER(T, __##T##2##integer##_rd, Integer, least, most, floor)                             \
  __OFFLOAD_DEVICE T __##integer##2##T##_rn(Integer __x) { return T(__x); }
#define __ALL_CONVERSIONS(T)                                                                       \
  __CONVERSIONS(T, int, int, INT_MIN, INT_MAX)                                                     \
  __CONVERSIONS(T, uint, unsigned, 0, UINT_MAX)                                                    \
  __CONVERSIONS(T, ll, long long, LLONG_MIN, LLONG_MAX)                                            \
  __CONVERSIONS(T, ull, unsigned long long, 0, ULLONG_MAX)
__ALL_CONVERSIONS(float)
__ALL_CONVERSIONS(double)
__OFFLOAD_DEVICE float __double2float_rn(double __x) { return float(__x); }
#undef __ALL_CONVERSIONS
#undef __CONVERSIONS
#undef __TO_INTEGER
