// What the kernels compute, for the device and for the host that checks it.
#ifndef BENCH_ARITHMETIC_H
#define BENCH_ARITHMETIC_H

#include <stdint.h>

static inline uint32_t scrambled(uint32_t word, uint64_t salt) {
  return word * 747796405u + (uint32_t)salt;
}

// A three-point stencil on a ring.
static inline uint32_t stepped(const uint32_t *ring, uint64_t i, uint64_t cells) {
  return ring[i ? i - 1 : cells - 1] + 3 * ring[i] + ring[i + 1 < cells ? i + 1 : 0];
}

#endif
