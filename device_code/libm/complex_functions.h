// Complex functions for one type, on the real ones. The formulas are those of Kahan's "Branch Cuts
// for Complex Elementary Functions", and infinities, NaNs and zeros follow C's Annex G.
#define number real _Complex
#define MAKE(x, y) __builtin_complex((real)(x), (real)(y))
#define PARTS(z) real x = __real__ z, y = __imag__ z
#define ABS F(fabs)
#define WITH_SIGN F(copysign)
// Past this, adding 1 to the square changes nothing.
#define LARGE (1 / LIMIT(EPSILON))
// Past this, `cosh` and `sinh` are half of `exp`.
#define STEEP ((real)LIMIT(MANT_DIG) / 2)

// Multiplies by i and reflects, which turns each odd hyperbolic function into its circular one.
static number F(swap)(number z) { return MAKE(__imag__ z, __real__ z); }

// (a + bi) scale e^x, where e^x alone may overflow.
static number F(times_exp)(real x, real a, real b, real scale) {
  if (x < (LIMIT(MAX_EXP) - 1) * (real)M_LN2) {
    real whole = scale * F(exp)(x);
    return MAKE(whole * a, whole * b);
  }
  real root = F(exp)(x / 2);
  return MAKE(scale * root * a * root, scale * root * b * root);
}

real F(cabs)(number z) { return F(hypot)(__real__ z, __imag__ z); }
real F(carg)(number z) { return F(atan2)(__imag__ z, __real__ z); }

number F(cproj)(number z) {
  PARTS(z);
  return isinf(x) || isinf(y) ? MAKE(INFINITY, WITH_SIGN(0, y)) : z;
}

number F(cexp)(number z) {
  PARTS(z);
  if (y == 0)
    return MAKE(F(exp)(x), y);
  if (isinf(x) && !isfinite(y))
    return x > 0 ? MAKE(x, NAN) : MAKE(0, 0);
  return F(times_exp)(x, F(cos)(y), F(sin)(y), 1);
}

// log |z|, where |z| may overflow, be subnormal or be close to 1.
static real F(log_abs)(number z) {
  PARTS(z);
  real a = F(fmax)(ABS(x), ABS(y)), b = ABS(x) == a ? y : x;
  if (a > (real)0.5 && a < 2)
    return F(log1p)(F(fma)(a - 1, a + 1, b * b)) / 2;
  real scale = a > LIMIT(MAX) / 2 ? (real)0.5 : a < LIMIT(MIN) ? LARGE : 1;
  return F(log)(F(hypot)(x * scale, y * scale)) - F(log)(scale);
}

number F(clog)(number z) { return MAKE(F(log_abs)(z), F(carg)(z)); }
number F(cpow)(number z, number w) { return F(cexp)(w * F(clog)(z)); }

number F(csqrt)(number z) {
  PARTS(z);
  if (isinf(y))
    return MAKE(INFINITY, y);
  if (isinf(x)) {
    real other = isnan(y) ? y : 0;
    return x > 0 ? MAKE(x, WITH_SIGN(other, y)) : MAKE(other, WITH_SIGN(x, y));
  }
  if (x == 0 && y == 0)
    return MAKE(0, y);
  real size = F(fmax)(ABS(x), ABS(y));
  real scale = size > LIMIT(MAX) / 4 ? (real)0.5 : size < LIMIT(MIN) * 2 ? LARGE : 1;
  real a = ABS(x) * scale * scale, b = y * scale * scale;
  real root = F(sqrt)((a + F(hypot)(a, b)) / 2) / scale, other = y / (2 * root);
  return x >= 0 ? MAKE(root, other) : MAKE(ABS(other), WITH_SIGN(root, y));
}

number F(csinh)(number z) {
  PARTS(z);
  if (y == 0)
    return MAKE(F(sinh)(x), y);
  if (!isfinite(y))
    return MAKE(x == 0 || isinf(x) ? x : NAN, NAN);
  real c = F(cos)(y), s = F(sin)(y);
  return ABS(x) > STEEP ? F(times_exp)(ABS(x), WITH_SIGN(1, x) * c, s, 0.5)
                        : MAKE(F(sinh)(x) * c, F(cosh)(x) * s);
}

number F(ccosh)(number z) {
  PARTS(z);
  if (y == 0)
    return MAKE(F(cosh)(x), WITH_SIGN(1, x) * y);
  if (!isfinite(y))
    return MAKE(isinf(x) ? INFINITY : NAN, x == 0 ? 0 : NAN);
  real c = F(cos)(y), s = F(sin)(y);
  return ABS(x) > STEEP ? F(times_exp)(ABS(x), c, WITH_SIGN(1, x) * s, 0.5)
                        : MAKE(F(cosh)(x) * c, F(sinh)(x) * s);
}

number F(ctanh)(number z) {
  PARTS(z);
  if (y == 0)
    return MAKE(F(tanh)(x), y);
  if (!isfinite(y))
    return isinf(x) ? MAKE(WITH_SIGN(1, x), 0) : MAKE(x == 0 ? x : NAN, NAN);
  if (ABS(x) > STEEP)
    return MAKE(WITH_SIGN(1, x), 4 * F(sin)(y) * F(cos)(y) * F(exp)(-2 * ABS(x)));
  real t = F(tan)(y), s = F(sinh)(x), secant_squared = 1 + t * t;
  real divisor = 1 + secant_squared * s * s;
  return MAKE(secant_squared * F(sqrt)(1 + s * s) * s / divisor, t / divisor);
}

// The real parts of asin z and acos z are angles, and they share the size of the imaginary part.
typedef struct {
  real sine, cosine, imaginary;
} F(Arcs);

static F(Arcs) F(arcs_of)(number z) {
  PARTS(z);
  if (x == 0 && isnan(y))
    return (F(Arcs)){x, (real)M_PI_2, y};
  if (!(ABS(x) < LARGE && ABS(y) < LARGE))
    return (F(Arcs)){F(atan2)(x, ABS(y)), F(atan2)(ABS(y), x), F(log_abs)(z) + (real)M_LN2};
  number below = F(csqrt)(MAKE(1 - x, -y)), above = F(csqrt)(MAKE(1 + x, y));
  real a = __real__ below, b = __imag__ below, c = __real__ above, d = __imag__ above;
  return (F(Arcs)){F(atan2)(x, a * c - b * d), 2 * F(atan2)(a, c), F(asinh)(a * d - b * c)};
}

number F(casin)(number z) {
  F(Arcs) arcs = F(arcs_of)(z);
  return MAKE(arcs.sine, WITH_SIGN(arcs.imaginary, __imag__ z));
}

number F(cacos)(number z) {
  F(Arcs) arcs = F(arcs_of)(z);
  return MAKE(arcs.cosine, WITH_SIGN(arcs.imaginary, -__imag__ z));
}

number F(cacosh)(number z) {
  F(Arcs) arcs = F(arcs_of)(z);
  return MAKE(ABS(arcs.imaginary), WITH_SIGN(arcs.cosine, __imag__ z));
}

number F(catanh)(number z) {
  PARTS(z);
  if (x == 0)
    return MAKE(x, F(atan)(y));
  real a = ABS(x), right_angle = isnan(y) ? y : WITH_SIGN((real)M_PI_2, y);
  if (isinf(x) || isinf(y))
    return MAKE(WITH_SIGN(0, x), right_angle);
  if (a > LARGE || ABS(y) > LARGE) {
    real half = F(hypot)(x / 2, y / 2);
    return MAKE(x / 4 / half / half, isnan(x) ? x : right_angle);
  }
  real size = a == 1 && ABS(y) < LIMIT(EPSILON) ? ((real)M_LN2 - F(log)(ABS(y))) / 2
                                                : F(log1p)(4 * a / ((1 - a) * (1 - a) + y * y)) / 4;
  // At 1, both arguments of the angle have the factor |y|, which could underflow when squared.
  real angle = a == 1 && y != 0 ? F(atan2)(WITH_SIGN(2, y), -ABS(y))
                                : F(atan2)(2 * y, (1 - a) * (1 + a) - y * y);
  return MAKE(WITH_SIGN(size, x), angle / 2);
}

number F(ccos)(number z) { return F(ccosh)(MAKE(-__imag__ z, __real__ z)); }
number F(csin)(number z) { return F(swap)(F(csinh)(F(swap)(z))); }
number F(ctan)(number z) { return F(swap)(F(ctanh)(F(swap)(z))); }
number F(casinh)(number z) { return F(swap)(F(casin)(F(swap)(z))); }
number F(catan)(number z) { return F(swap)(F(catanh)(F(swap)(z))); }

#ifdef MULTIPLY
// The direction of an infinite number, or else the number with 0 for each NaN.
static number F(direction)(real x, real y) {
  if (isinf(x) || isinf(y))
    return MAKE(WITH_SIGN(isinf(x) != 0, x), WITH_SIGN(isinf(y) != 0, y));
  return MAKE(isnan(x) ? WITH_SIGN(0, x) : x, isnan(y) ? WITH_SIGN(0, y) : y);
}

// Spelled out, since `*` would call MULTIPLY. The products are rounded as in clang's inline code.
static number F(product)(number z, number w, real scale) {
  PARTS(z);
  real xu = x * __real__ w, xv = x * __imag__ w, yu = y * __real__ w, yv = y * __imag__ w;
  return MAKE(scale * (xu - yv), scale * (xv + yu));
}

static bool F(is_lost)(number z) { return isnan(__real__ z) && isnan(__imag__ z); }

// An infinite factor or an overflow makes the product infinite, even if its parts cancel to NaN.
number MULTIPLY(real a, real b, real c, real d) {
  number plain = F(product)(MAKE(a, b), MAKE(c, d), 1);
  bool is_infinite = isinf(a) || isinf(b) || isinf(c) || isinf(d) || isinf(a * c) ||
                     isinf(a * d) || isinf(b * c) || isinf(b * d);
  if (!F(is_lost)(plain) || !is_infinite)
    return plain;
  return F(product)(F(direction)(a, b), F(direction)(c, d), INFINITY);
}

// The power of two that brings the larger part close to 1.
static int F(exponent)(real x, real y) {
  real size = F(fmax)(ABS(x), ABS(y));
  return isfinite(size) && size != 0 ? F(ilogb)(size) : 0;
}

// Both numbers are scaled first, so that only the quotient itself can overflow or underflow.
number DIVIDE(real a, real b, real c, real d) {
  int top = F(exponent)(a, b), bottom = F(exponent)(c, d);
  real u = F(ldexp)(c, -bottom), v = F(ldexp)(d, -bottom), norm = u * u + v * v;
  number scaled = F(product)(MAKE(F(ldexp)(a, -top), F(ldexp)(b, -top)), MAKE(u, -v), 1);
  number plain = MAKE(F(ldexp)(__real__ scaled / norm, top - bottom),
                      F(ldexp)(__imag__ scaled / norm, top - bottom));
  if (!F(is_lost)(plain))
    return plain;
  if (norm == 0)
    return MAKE(WITH_SIGN(INFINITY, c) * a, WITH_SIGN(INFINITY, c) * b);
  if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d))
    return F(product)(F(direction)(a, b), MAKE(c, -d), INFINITY);
  if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b))
    return F(product)(MAKE(a / 2, b / 2), F(direction)(c, -d), 0);
  return plain;
}
#endif

#undef real
#undef F
#undef LIMIT
#undef MULTIPLY
#undef DIVIDE
