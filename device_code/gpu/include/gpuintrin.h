// Clang's <gpuintrin.h> for GPUs, with what AMD's part of it lacks.
#pragma once
#include_next <gpuintrin.h>

#ifdef __AMDGPU__
// Clang's barriers lack the fence before them, so a lane could pass one with stores still in flight.
#define __gpu_sync_threads __offload_sync_threads
#define __gpu_sync_lane __offload_sync_lane
#define __BETWEEN_FENCES(scope, barrier)                                                           \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope), barrier(),                                      \
      __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)
static __inline__ __attribute__((always_inline)) void __offload_sync_threads(void) {
  __BETWEEN_FENCES("workgroup", __builtin_amdgcn_s_barrier);
}
static __inline__ __attribute__((always_inline)) void __offload_sync_lane(uint64_t __lanes) {
  __BETWEEN_FENCES("wavefront", __builtin_amdgcn_wave_barrier);
}
#undef __BETWEEN_FENCES

// For a source with kernel templates. crates/compiler/src/amd_templates.rs explains.
#ifdef __OFFLOAD_MARK_KERNELS
#undef __gpu_kernel
#define __gpu_kernel __attribute__((section("offload.kernel"), visibility("hidden"), always_inline))
#endif
#endif
