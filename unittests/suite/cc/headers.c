// Stores the line of a check that fails, or -1.
#include <float.h>
#include <gpuintrin.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define CHECK(condition) (*out = (condition) ? *out : __LINE__)
#define BOTH(name, expected, ...)                                                                  \
  CHECK(name(__VA_ARGS__) == (expected) && name##f(__VA_ARGS__) == (expected))

#ifdef __cplusplus
extern "C"
#endif
    __gpu_kernel void store(int *out) {
  volatile float x = -2.5f, y = 6.25f;
  *out = -1;
  BOTH(ceil, -2, x);
  BOTH(copysign, -6.25, y, x);
  BOTH(fabs, 2.5, x);
  BOTH(floor, -3, x);
  BOTH(fma, 12.5, x, x, y);
  BOTH(fmax, 6.25, x, y);
  BOTH(fmax, -2.5, x, NAN);
  BOTH(fmin, -2.5, x, y);
  BOTH(nearbyint, -2, x);
  BOTH(rint, -2, x);
  BOTH(round, -3, x);
  BOTH(sqrt, 2.5, y);
  BOTH(trunc, -2, x);
  CHECK(isnan(sqrtf(x)) && isinf(x * INFINITY) && isfinite(x) && signbit(x));
  CHECK(!strcmp(PRId32 " " PRIu64 " " PRIXPTR, "d llu lX"));
  BOTH(pow, 2.5, y, 0.5);
  BOTH(ldexp, -20, x, 3);
  CHECK(fabs(sin(M_PI / 6) - 0.5) < DBL_EPSILON && fabs(log(M_E) - 1) < DBL_EPSILON);
}
