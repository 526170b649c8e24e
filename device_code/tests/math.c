// Every function of <math.h> and <complex.h>. A function's number is its place in `names`.
#include <complex.h>
#include <gpuintrin.h>
#include <math.h>

// F(name, statement), where x, y, z and u, v are the arguments, and r and s the results.
#define UNARY(F, f, name) F(name, r = name##f(x))
#define BINARY(F, f, name) F(name, r = name##f(x, y))
#define COMPLEX(F, name, value) F(name, w = value; r = __real__ w; s = __imag__ w)
#define OF_COMPLEX(F, f, name) COMPLEX(F, name, name##f(u))
#define FUNCTIONS(F, f)                                                                            \
  UNARY(F, f, acos) UNARY(F, f, acosh) UNARY(F, f, asin) UNARY(F, f, asinh) UNARY(F, f, atan)      \
  UNARY(F, f, atanh) UNARY(F, f, cbrt) UNARY(F, f, ceil) UNARY(F, f, cos) UNARY(F, f, cosh)        \
  UNARY(F, f, erf) UNARY(F, f, erfc) UNARY(F, f, exp) UNARY(F, f, exp10) UNARY(F, f, exp2)         \
  UNARY(F, f, expm1) UNARY(F, f, fabs) UNARY(F, f, floor) UNARY(F, f, ilogb) UNARY(F, f, lgamma)   \
  UNARY(F, f, llrint) UNARY(F, f, llround) UNARY(F, f, log) UNARY(F, f, log10) UNARY(F, f, log1p)  \
  UNARY(F, f, log2) UNARY(F, f, logb) UNARY(F, f, lrint) UNARY(F, f, lround)                       \
  UNARY(F, f, nearbyint) UNARY(F, f, rint) UNARY(F, f, round) UNARY(F, f, rsqrt) UNARY(F, f, sin)  \
  UNARY(F, f, sinh) UNARY(F, f, sqrt) UNARY(F, f, tan) UNARY(F, f, tanh) UNARY(F, f, tgamma)       \
  UNARY(F, f, trunc) BINARY(F, f, atan2) BINARY(F, f, copysign) BINARY(F, f, fdim)                 \
  BINARY(F, f, fmax) BINARY(F, f, fmin) BINARY(F, f, fmod) BINARY(F, f, hypot)                     \
  BINARY(F, f, ldexp) BINARY(F, f, nextafter) BINARY(F, f, nexttoward) BINARY(F, f, pow)           \
  BINARY(F, f, remainder) BINARY(F, f, scalbln) BINARY(F, f, scalbn)                               \
  F(fma, r = fma##f(x, y, z))                                                                      \
  F(frexp, r = frexp##f(x, &n); s = isfinite(x) ? n : 0)                                           \
  F(modf, r = modf##f(x, &s))                                                                      \
  F(remquo, r = remquo##f(x, y, &n); s = isnan(r) ? 0 : n % 8)                                     \
  F(sincos, sincos##f(x, &r, &s))                                                                  \
  F(cabs, r = cabs##f(u)) F(carg, r = carg##f(u))                                                  \
  OF_COMPLEX(F, f, cacos) OF_COMPLEX(F, f, cacosh) OF_COMPLEX(F, f, casin)                         \
  OF_COMPLEX(F, f, casinh) OF_COMPLEX(F, f, catan) OF_COMPLEX(F, f, catanh)                        \
  OF_COMPLEX(F, f, ccos) OF_COMPLEX(F, f, ccosh) OF_COMPLEX(F, f, cexp) OF_COMPLEX(F, f, clog)     \
  OF_COMPLEX(F, f, conj) OF_COMPLEX(F, f, cproj) OF_COMPLEX(F, f, csin) OF_COMPLEX(F, f, csinh)    \
  OF_COMPLEX(F, f, csqrt) OF_COMPLEX(F, f, ctan) OF_COMPLEX(F, f, ctanh)                           \
  COMPLEX(F, cpow, cpow##f(u, v)) COMPLEX(F, multiply, u * v) COMPLEX(F, divide, u / v)

#define NAME(name, ...) #name " "
const char names[] = FUNCTIONS(NAME, );

#define BRANCH(name, ...) if (function == number++) { __VA_ARGS__; }
#define KERNEL(T, f)                                                                               \
  __gpu_kernel void apply_##T(T(*results)[2], const T(*arguments)[4], int function) {              \
    uint32_t i = __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);                    \
    T x = arguments[i][0], y = arguments[i][1], z = arguments[i][2], r = 0, s = 0;                 \
    T complex u = __builtin_complex(x, y), v = __builtin_complex(z, arguments[i][3]), w;           \
    int number = 0, n;                                                                             \
    FUNCTIONS(BRANCH, f)                                                                           \
    results[i][0] = r, results[i][1] = s;                                                          \
  }
KERNEL(float, f)
KERNEL(double, )
