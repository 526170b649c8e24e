// What every CPU image holds beside its kernels. `offload-lower` links this in, and writes each
// kernel's entries as calls of these functions.
#include "check.h"
#include "groups.h"
#include "requests.h"

// x86-64 calls this to round to `__bf16`, and only recent C runtimes have it.
__attribute__((used, weak)) __bf16 __truncsfbf2(float value) {
  uint32_t bits = __builtin_bit_cast(uint32_t, value);
  bits = value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_bit_cast(__bf16, (uint16_t)(bits >> 16));
}

// A float that is inexact is made odd, so that the second rounding is the only one that counts.
__attribute__((used, weak)) __bf16 __truncdfbf2(double value) {
  float near = (float)value;
  uint32_t bits = __builtin_bit_cast(uint32_t, near);
  if (near != value && value == value)
    bits = (bits - (__builtin_fabs(near) > __builtin_fabs(value))) | 1;
  return __truncsfbf2(__builtin_bit_cast(float, bits));
}
