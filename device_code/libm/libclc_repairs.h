// Where libclc 22 falls short of C or of OpenCL's limits of error. Each macro at the end takes the
// place of a function of its name, and may call that.
#define ABS __builtin_elementwise_abs
#define INF __builtin_inff()
#define CLAMP(x, most) (x < -most ? -most : x > most ? most : x)

// Gamma(1 + x) for x > -1, as the product of two factors that do not overflow before it does.
typedef struct {
  double large, rest;
} Factorial;

// Stirling's series, once the argument has been raised to 10.
static Factorial factorial(double x) {
  double steps = x < 10 ? __builtin_elementwise_ceil(10 - x) : 0, z = x + steps, divisor = 1;
  for (double step = 1; step <= steps; step++)
    divisor *= x + step;
  static const double terms[] = {-3617. / 122400, 1. / 156,  -691. / 360360, 1. / 1188,
                                 -1. / 1680,      1. / 1260, -1. / 360,      1. / 12};
  double series = 0, lost = x - (z - steps), root = pow(z, z / 2);
  for (int i = 0; i < 8; i++)
    series = series / (z * z) + terms[i];
  double rest = __builtin_elementwise_sqrt(6.283185307179586 * z) * exp(series / z + lost * log(z + 0.5));
  return (Factorial){root, root * exp(-z) * rest / divisor};
}

static double accurate_tgamma(double x) {
  bool is_whole = x == __builtin_elementwise_floor(x);
  if (x == 0 || !(x < 172))
    return x == 0 ? 1 / x : x * INF;
  if (x < 0 && (is_whole || x < -200))
    return is_whole ? __builtin_nan("") : 0 * sinpi(x);
  if (is_whole && x < 24) {
    double exact = 1;
    while (--x > 1)
      exact *= x;
    return exact;
  }
  Factorial f = factorial(ABS(x));
  if (x > 0)
    return f.rest / x * f.large;
  return x > -0x1p-60 ? 1 / x : 3.141592653589793 / (sinpi(x) * f.rest) / f.large;
}

static float gradual_exp(float x) {
  float root_or_whole = exp(x < -87 ? x / 2 : x);
  return x < -87 ? root_or_whole * root_or_whole : root_or_whole;
}

// This one is `exp(lgamma(x))` there, which is hundreds of units off.
#define tgamma(x) accurate_tgamma(x)

// These index a table by the argument, and NaN would take them out of its bounds.
#define cosh(x) (ABS(x) < 1000 ? cosh(x) : ABS(x) * INF)
#define sinh(x) (ABS(x) < 1000 ? sinh(x) : x * INF)

// These overflow on the way, or lose a NaN.
#define lgamma(x) (ABS(x) == INF ? INF : ABS(x) < 0x1p-60f ? -log(ABS(x)) : lgamma(x))
#define pow(x, y) pow(x, CLAMP(y, 0x1p64f))
#define ldexp(x, n) (ABS(x) < INF ? ldexp((double)x, CLAMP(n, 2200)) : x)

// These lose the sign of zero.
#define ODD(x, value) (x == 0 ? x : value)
#define asin(x) ODD(x, asin(x))
#define atan(x) ODD(x, atan(x))
#define erf(x) ODD(x, erf(x))
#define expm1(x) ODD(x, expm1(x))
#define sin(x) ODD(x, sin(x))
#define tan(x) ODD(x, tan(x))

// For `float`, these and `ldexp` take subnormal numbers for zero, or give zero in their place.
#define IS_FLOAT(x) (sizeof x == sizeof(float))
#define exp(x) (IS_FLOAT(x) ? gradual_exp(x) : exp(x))
#define exp2(x) (IS_FLOAT(x) ? exp2(x < -126 ? x + 64 : x) * (x < -126 ? 0x1p-64f : 1) : exp2(x))
#define erfc(x) (IS_FLOAT(x) && x > 9 && x < 11 ? erfc((double)x) : erfc(x))
#define WIDER_IF_TINY(name, x, y, ...)                                                             \
  (IS_FLOAT(x) && (ABS(x) < 0x1p-100f || ABS(y) < 0x1p-100f)                                       \
       ? (name)((double)x, (double)y __VA_OPT__(, ) __VA_ARGS__)                                   \
       : (name)(x, y __VA_OPT__(, ) __VA_ARGS__))
#define fmod(x, y) WIDER_IF_TINY(fmod, x, y)
#define remainder(x, y) WIDER_IF_TINY(remainder, x, y)
#define remquo(x, y, quotient) WIDER_IF_TINY(remquo, x, y, quotient)
