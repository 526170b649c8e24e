// Kernels that mean on the CPU device what they mean on a GPU, however it runs them.
#include <gpuintrin.h>
#include <math.h>

#define ME __gpu_thread_id(0)
#define ALL (__gpu_block_id(0) * __gpu_num_threads(0) + ME)
#define ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)

__gpu_kernel void butterfly(uint32_t *out) {
  uint32_t sum = __gpu_lane_id();
  for (uint32_t step = 1; step < __gpu_num_lanes(); step *= 2)
    sum += __gpu_shuffle_idx_u32(~0ull, __gpu_lane_id() ^ step, sum, __gpu_num_lanes());
  out[ME] = sum;
}

static void put(uint32_t *place, uint32_t value) { *place = value; }

__gpu_kernel void local_as_plain_pointer(uint32_t *out) {
  static __gpu_local uint32_t tile[64];
  put(tile + ME, ME);
  __gpu_sync_threads();
  out[ME] = tile[63 - ME];
}

// 1 + 2^-8 is halfway between two numbers of this type, so the least excess decides.
__gpu_kernel void brain_floats(uint32_t *out) {
  __bf16 tie = 1 + 0x1p-8f + ME * 0x1p-20f, near_tie = 1 + 0x1p-8 + ME * 0x1p-40;
  __bf16 sum = tie + near_tie;
  out[ME] = (float)sum * 128;
}

__gpu_kernel void host_math(uint32_t *out) {
  float sine, cosine;
  sincosf(ME, &sine, &cosine);
  out[ME] = lrintf(ME + 0.5f) + lroundf(ME + 0.5f) + lroundf(sine * sine + cosine * cosine);
}

__gpu_kernel void math_by_pointer(uint32_t *out) {
  static float (*volatile for_floats[])(float) = {rsqrtf, sqrtf};
  static double (*volatile for_doubles)(double) = rsqrt;
  out[ME] = 8 * for_floats[ME % 2](4) + 8 * for_doubles(64);
}

__gpu_kernel void simd_loop(uint32_t *out) {
  uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (uint32_t i = 0; i <= ME; i++)
    sum += i;
  out[ME] = sum;
}

__gpu_kernel void odd_name(uint32_t *out) __asm__("odd\\5Cname\\");
__gpu_kernel void odd_name(uint32_t *out) { out[ME] = 7; }

// Lanes in lockstep would wait for ever on the one that has the lock.
__gpu_kernel void spin_lock(uint32_t *out) {
  static uint32_t lock, count;
  while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
  }
  count++;
  __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
  __gpu_sync_threads();
  out[ME] = count;
}

__gpu_kernel void large_arrays(uint32_t *out) {
  uint32_t own[5000];
  for (uint32_t i = 0; i < 5000; i++)
    own[i] = i + ME;
  __gpu_sync_threads();
  out[ME] = own[out[ME] + 4000];
}

__gpu_kernel void reads_its_additions(uint32_t *out) {
  static uint32_t count;
  ADD(&count, ME);
  __gpu_sync_threads();
  out[ME] = count;
}

// More bins than a thread keeps sums for, and one of 64 bits.
__gpu_kernel void histogram(uint32_t *bins, uint64_t *total) {
  ADD(&bins[ALL * 7 % 3000], 1);
  ADD(total, (uint64_t)ALL << 20);
}

__gpu_kernel void tickets(uint32_t *taken, uint32_t *next) {
  if (ALL % 3)
    taken[ADD(next, 1)] += 1;
}

#define ALL_Y (__gpu_block_id(1) * __gpu_num_threads(1) + __gpu_thread_id(1))
// Each marks its place in a table of 1,000 columns with its column and row.
#define MARK(name, column, place)                                                                  \
  __gpu_kernel void name(uint32_t *out) {                                                          \
    uint64_t x = column, y = ALL_Y;                                                                \
    out[place] += 1 + x + 1000 * y;                                                                \
  }
MARK(by_rows, ALL, 1000 * y + x)
MARK(by_columns, ALL, 1000 * x + y)
MARK(by_tiles_of_8, __gpu_block_id(0) * 8 + ME, 1000 * y + x)
MARK(mirrored_in_groups, ALL + __gpu_num_threads(0) - 1 - 2 * ME, 1000 * y + x)

__gpu_kernel void extremes(int *out) {
  int value = ALL * 7919 % 3001 - 1000;
  __atomic_fetch_min(&out[ALL % 2], value, __ATOMIC_RELAXED);
  out[3 + ALL] = __atomic_fetch_max(&out[2], value, __ATOMIC_RELAXED) < value;
}

__gpu_kernel void float_mode(float *out, float zero, float tiny) {
  out[0] = 1 / zero;
  out[1] = tiny * 0.5f;
  out[2] = 1 + tiny;
}

__attribute__((noinline)) static uint32_t descend(uint32_t depth) {
  volatile char page[3000];
  page[depth] = 1;
  return depth ? descend(depth - 1) + page[depth] : 0;
}

// Once the gate opens, the last work-item takes about `depth` times 3,000 bytes of stack.
__gpu_kernel void deep(uint32_t *started, uint32_t *gate, uint32_t depth) {
  if (!ME) {
    ADD(started, 1);
    while (!__atomic_load_n(gate, __ATOMIC_RELAXED))
      __gpu_thread_suspend();
  }
  __gpu_sync_threads();
  if (ME + 1 == __gpu_num_threads(0))
    started[1] = descend(depth);
}

__gpu_kernel void wild_without_barrier(uint32_t *out, uint32_t culprit) {
  if (ALL == culprit)
    *out = 1;
}

__gpu_kernel void wild(uint32_t *out, uint32_t culprit) {
  __gpu_sync_threads();
  if (ALL == culprit)
    *out = ME;
}
