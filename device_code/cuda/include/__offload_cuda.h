// What every CUDA or HIP source starts with. The device's part stands on <gpuintrin.h>. The host's
// part has the host's own C and C++ headers, so that clang can parse it and then drop it.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

#ifdef __OFFLOAD_NVIDIA__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#elif defined(__AMDGPU__)
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
#define __launch_bounds__(...)
#endif

// Sources pick their device code by these.
#ifdef __OFFLOAD_HIP__
#define __HIPCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#ifdef __OFFLOAD_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#else
#define __HIP_PLATFORM_AMD__ 1
#undef __CUDA_ARCH__
#endif
#else
#define __CUDACC__ 1
#define CUDA_VERSION 11080
#define CUDART_VERSION CUDA_VERSION
#ifndef __OFFLOAD_NVIDIA__
// Volta has all that these headers offer, and less than later GPUs that needs inline PTX.
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 700
#endif
#endif

// Kernels may call these headers' functions, which the device library then supplies by name. The
// macro leads past libstdc++'s headers of the same names.
#pragma clang force_cuda_host_device begin
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <assert.h>
#include <gpuintrin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <__offload_math.h>
extern "C" {
__OFFLOAD_INLINE_MATH(float, f)
__OFFLOAD_INLINE_MATH(double, )
}
#pragma clang force_cuda_host_device end

#include <limits.h>
#include <math.h>
#include <new>
#include <stdlib.h>
#include <time.h>
#include <type_traits>

#define __OFFLOAD_DEVICE __device__ __inline__ __attribute__((always_inline, nodebug))
#define __OFFLOAD_BOTH __host__ __OFFLOAD_DEVICE

#include "../vectors.h"

#include "../atomics.h"
#include "../grid.h"
#include "../host_api.h"
#include "../integers.h"
#include "../reals.h"
#include "../warps.h"
