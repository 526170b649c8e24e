// Kernels that are both OpenCL C and C for `offload cc`. All take the same parameters, and hold
// small whole numbers as floats, so that the order of a sum does not change it.
#ifdef __OPENCL_VERSION__
#define KERNEL(name) kernel void name(global float *out, global const float *a, global const float *b, int n)
#define SHARED local
#define ID(axis) (int)get_local_id(axis)
#define GROUP(axis) (int)get_group_id(axis)
#define SIZE(axis) (int)get_local_size(axis)
#define GROUPS(axis) (int)get_num_groups(axis)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define COUNTS ((global int *)out)
#define ADD(place, value) atomic_add(place, value)
#else
#include <gpuintrin.h>
#define KERNEL(name) __gpu_kernel void name(float *out, const float *a, [[maybe_unused]] const float *b, [[maybe_unused]] int n)
#define SHARED static __gpu_local
#define ID(axis) (int)__gpu_thread_id(axis)
#define GROUP(axis) (int)__gpu_block_id(axis)
#define SIZE(axis) (int)__gpu_num_threads(axis)
#define GROUPS(axis) (int)__gpu_num_blocks(axis)
#define BARRIER() __gpu_sync_threads()
#define COUNTS ((int *)out)
#define ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)
#endif
#define GLOBAL(axis) (GROUP(axis) * SIZE(axis) + ID(axis))

KERNEL(triad) {
  int i = GLOBAL(0);
  if (i < n)
    out[i] = a[i] + 3 * b[i];
}

KERNEL(stencil) {
  int x = GLOBAL(0), y = GLOBAL(1), i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i];
}

KERNEL(blur) {
  int x = GLOBAL(0) % n, y = GLOBAL(0) / n;
  float sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      int u = x + dx < 0 ? 0 : x + dx > n - 1 ? n - 1 : x + dx;
      int v = y + dy < 0 ? 0 : y + dy > n - 1 ? n - 1 : y + dy;
      sum += a[v * n + u];
    }
  out[y * n + x] = sum;
}

KERNEL(product) {
  int x = GLOBAL(0), y = GLOBAL(1);
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[y * n + k] * b[k * n + x];
  out[y * n + x] = sum;
}

KERNEL(transpose) { out[GLOBAL(0) * n + GLOBAL(1)] = a[GLOBAL(1) * n + GLOBAL(0)]; }

KERNEL(triad_by_grid_stride) {
  for (int i = GLOBAL(0); i < n; i += GROUPS(0) * SIZE(0))
    out[i] = a[i] + 3 * b[i];
}

KERNEL(triad_by_pieces) {
  int piece = n / (GROUPS(0) * SIZE(0));
  for (int i = GLOBAL(0) * piece; i < GLOBAL(0) * piece + piece; i++)
    out[i] = a[i] + 3 * b[i];
}

KERNEL(matrix_by_vector) {
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[GLOBAL(0) * n + k] * b[k];
  out[GLOBAL(0)] = sum;
}

// Each work-item takes its own number of steps.
KERNEL(collatz) {
  unsigned value = GLOBAL(0) + 1 + (unsigned)a[GLOBAL(0)];
  int steps = 0;
  for (; value != 1 && steps < 200; steps++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  out[GLOBAL(0)] = steps;
}

KERNEL(sum_by_halves) {
  SHARED float part[1024];
  int me = ID(0);
  part[me] = a[GLOBAL(0)];
  for (int step = SIZE(0) / 2; step; step /= 2) {
    BARRIER();
    if (me < step)
      part[me] += part[me + step];
  }
  if (!me)
    out[GROUP(0)] = part[0];
}

KERNEL(sum_by_pairs) {
  SHARED float part[1024];
  int me = ID(0);
  part[me] = a[GLOBAL(0)];
  for (int step = 1; step < SIZE(0); step *= 2) {
    BARRIER();
    if (me % (2 * step) == 0)
      part[me] += part[me + step];
  }
  if (!me)
    out[GROUP(0)] = part[0];
}

KERNEL(sum_by_one) {
  SHARED float part[1024];
  part[ID(0)] = a[GLOBAL(0)];
  BARRIER();
  if (ID(0))
    return;
  float sum = 0;
  for (int k = 0; k < SIZE(0); k++)
    sum += part[k];
  out[GROUP(0)] = sum;
}

KERNEL(dot_product) {
  SHARED float part[1024];
  float sum = 0;
  for (int i = GLOBAL(0); i < n; i += GROUPS(0) * SIZE(0))
    sum += a[i] * b[i];
  part[ID(0)] = sum;
  for (int step = SIZE(0) / 2; step; step /= 2) {
    BARRIER();
    if (ID(0) < step)
      part[ID(0)] += part[ID(0) + step];
  }
  if (!ID(0))
    out[GROUP(0)] = part[0];
}

KERNEL(scan_by_doubling) {
  SHARED float part[1024];
  int me = ID(0);
  part[me] = a[GLOBAL(0)];
  for (int step = 1; step < SIZE(0); step *= 2) {
    BARRIER();
    float before = me >= step ? part[me - step] : 0;
    BARRIER();
    part[me] += before;
  }
  out[GLOBAL(0)] = part[me];
}

KERNEL(scan_by_tree) {
  SHARED float part[2048];
  int me = ID(0), size = 2 * SIZE(0), gap = 1;
  part[2 * me] = a[2 * GLOBAL(0)];
  part[2 * me + 1] = a[2 * GLOBAL(0) + 1];
  for (int busy = size / 2; busy; busy /= 2, gap *= 2) {
    BARRIER();
    if (me < busy)
      part[gap * (2 * me + 2) - 1] += part[gap * (2 * me + 1) - 1];
  }
  if (!me)
    part[size - 1] = 0;
  for (int busy = 1; busy < size; busy *= 2) {
    gap /= 2;
    BARRIER();
    if (me < busy) {
      int left = gap * (2 * me + 1) - 1, right = gap * (2 * me + 2) - 1;
      float carried = part[left];
      part[left] = part[right];
      part[right] += carried;
    }
  }
  BARRIER();
  out[2 * GLOBAL(0)] = part[2 * me];
  out[2 * GLOBAL(0) + 1] = part[2 * me + 1];
}

#define TILED_PRODUCT(name, T)                                                                     \
  KERNEL(name) {                                                                                   \
    SHARED float left[T][T], right[T][T];                                                          \
    int x = ID(0), y = ID(1);                                                                      \
    float sum = 0;                                                                                 \
    for (int start = 0; start < n; start += T) {                                                   \
      left[y][x] = a[GLOBAL(1) * n + start + x];                                                   \
      right[y][x] = b[(start + y) * n + GLOBAL(0)];                                                \
      BARRIER();                                                                                   \
      for (int k = 0; k < T; k++)                                                                  \
        sum += left[y][k] * right[k][x];                                                           \
      BARRIER();                                                                                   \
    }                                                                                              \
    out[GLOBAL(1) * n + GLOBAL(0)] = sum;                                                          \
  }
TILED_PRODUCT(tiled_product_8, 8)
TILED_PRODUCT(tiled_product_16, 16)
TILED_PRODUCT(tiled_product_32, 32)

// For square groups.
KERNEL(tiled_transpose) {
  SHARED float tile[32][33];
  tile[ID(1)][ID(0)] = a[GLOBAL(1) * n + GLOBAL(0)];
  BARRIER();
  out[(GROUP(0) * SIZE(0) + ID(1)) * n + GROUP(1) * SIZE(1) + ID(0)] = tile[ID(0)][ID(1)];
}

KERNEL(tiled_stencil) {
  SHARED float tile[34][34];
  int x = GLOBAL(0), y = GLOBAL(1), i = y * n + x, u = ID(0) + 1, v = ID(1) + 1;
  tile[v][u] = a[i];
  if (u == 1)
    tile[v][0] = x > 0 ? a[i - 1] : 0;
  if (u == SIZE(0))
    tile[v][u + 1] = x < n - 1 ? a[i + 1] : 0;
  if (v == 1)
    tile[0][u] = y > 0 ? a[i - n] : 0;
  if (v == SIZE(1))
    tile[v + 1][u] = y < n - 1 ? a[i + n] : 0;
  BARRIER();
  out[i] = tile[v][u - 1] + tile[v][u + 1] + tile[v - 1][u] + tile[v + 1][u] - 4 * tile[v][u];
}

#define BIN(i) ((int)(a[i] * 16 + b[i]))

KERNEL(local_histogram) {
  SHARED int bins[256];
  for (int bin = ID(0); bin < 256; bin += SIZE(0))
    bins[bin] = 0;
  BARRIER();
  for (int i = GLOBAL(0); i < n; i += GROUPS(0) * SIZE(0))
    ADD(&bins[BIN(i)], 1);
  BARRIER();
  for (int bin = ID(0); bin < 256; bin += SIZE(0))
    ADD(&COUNTS[bin], bins[bin]);
}

KERNEL(global_histogram) { ADD(&COUNTS[BIN(GLOBAL(0))], 1); }

KERNEL(bitonic_sort) {
  SHARED float keys[1024];
  int me = ID(0);
  keys[me] = a[GLOBAL(0)];
  for (int run = 2; run <= SIZE(0); run *= 2)
    for (int gap = run / 2; gap; gap /= 2) {
      BARRIER();
      int other = me ^ gap;
      if (other > me && (keys[me] > keys[other]) == !(me & run)) {
        float own = keys[me];
        keys[me] = keys[other];
        keys[other] = own;
      }
    }
  BARRIER();
  out[GLOBAL(0)] = keys[me];
}

KERNEL(all_pairs) {
  SHARED float tile[1024];
  float own = a[GLOBAL(0)], sum = 0;
  for (int start = 0; start < n; start += SIZE(0)) {
    tile[ID(0)] = b[start + ID(0)];
    BARRIER();
    for (int k = 0; k < SIZE(0); k++)
      sum += (tile[k] - own) * (tile[k] - own);
    BARRIER();
  }
  out[GLOBAL(0)] = sum;
}

#ifndef __OPENCL_VERSION__
KERNEL(lane_sum) {
  uint64_t lanes = __gpu_lane_mask();
  int sum = __gpu_lane_sum_u32(lanes, (int)a[GLOBAL(0)]);
  if (__gpu_is_first_in_lane(lanes))
    ADD(COUNTS, sum);
}
#endif
