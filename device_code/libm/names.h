// `c_expf` is C's `expf`. That leaves the plain names free for OpenCL's overloaded functions.
#pragma once
#include <__offload_math.h>

#define DECLARE(name, f, result, parameters, arguments) result c_##name##f parameters asm(#name #f);
__OFFLOAD_LIBRARY_MATH(float, f, DECLARE, DECLARE)
__OFFLOAD_ADAPTED_MATH(float, f, DECLARE, DECLARE)
__OFFLOAD_LIBRARY_MATH(double, , DECLARE, DECLARE)
__OFFLOAD_ADAPTED_MATH(double, , DECLARE, DECLARE)
