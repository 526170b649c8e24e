// The functions of <complex.h>, and those that clang calls to multiply and divide, for each type.
#include <complex.h>
#include <float.h>
#include <math.h>

#define real float
#define F(name) name##f
#define LIMIT(name) FLT_##name
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#include "complex_functions.h"

#define real double
#define F(name) name
#define LIMIT(name) DBL_##name
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#include "complex_functions.h"

// It is `double` by another name, so clang calls the same two functions for it.
#define real long double
#define F(name) name##l
#define LIMIT(name) LDBL_##name
#include "complex_functions.h"
