// The source of version2.cpu.so, from the first release that wrote that version. Never build it
// again. It adds a kernel whose vectors are waves.
#include "version1.c"

__gpu_kernel void lanes(uint8_t add, uint32_t *out) {
  out[__gpu_thread_id(0)] = __gpu_lane_sum_u32(__gpu_lane_mask(), add);
}
