// Kernels in the style of Rodinia, and others from finance and physics.
#include <complex.h>
#include <gpuintrin.h>
#include <math.h>

enum { TILE = 16 };

static int item(int axis) {
  return __gpu_block_id(axis) * __gpu_num_threads(axis) + __gpu_thread_id(axis);
}

static int clamp(int i, int count) { return i < 0 ? 0 : i >= count ? count - 1 : i; }

// A step of heat flow on a square, through a tile with a border.
__gpu_kernel void hotspot(float *next, const float *heat, const float *power, int side) {
  static __gpu_local float tile[TILE + 2][TILE + 2];
  int tx = __gpu_thread_id(0), ty = __gpu_thread_id(1), x = item(0), y = item(1);
  for (int j = ty; j < TILE + 2; j += TILE)
    for (int i = tx; i < TILE + 2; i += TILE)
      tile[j][i] = heat[clamp(y - ty + j - 1, side) * side + clamp(x - tx + i - 1, side)];
  __gpu_sync_threads();
  if (x >= side || y >= side)
    return;
  float around = tile[ty][tx + 1] + tile[ty + 2][tx + 1] + tile[ty + 1][tx] + tile[ty + 1][tx + 2];
  float here = tile[ty + 1][tx + 1];
  next[y * side + x] = here + 0.1f * (around - 4 * here + power[y * side + x]);
}

// The cheapest way down a wall, by one group that is as wide as the wall.
__gpu_kernel void pathfinder(int *cost, const int *wall, int rows) {
  extern __gpu_local int above[];
  int me = __gpu_thread_id(0), width = __gpu_num_threads(0), mine = wall[me];
  for (int row = 1; row < rows; row++) {
    above[me] = mine;
    __gpu_sync_threads();
    int left = above[clamp(me - 1, width)], right = above[clamp(me + 1, width)];
    mine = left < mine ? left : mine;
    mine = (right < mine ? right : mine) + wall[row * width + me];
    __gpu_sync_threads();
  }
  cost[me] = mine;
}

// One level of a breadth-first search. Each node has `degree` edges.
__gpu_kernel void bfs(int *depth, int *found, const int *edges, int degree, int level) {
  if (__atomic_load_n(&depth[item(0)], __ATOMIC_RELAXED) != level)
    return;
  for (int k = 0; k < degree; k++) {
    int unseen = -1, *other = &depth[edges[item(0) * degree + k]];
    if (__atomic_compare_exchange_n(other, &unseen, level + 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      __atomic_fetch_add(found, 1, __ATOMIC_RELAXED);
  }
}

__gpu_kernel void kmeans(int *cluster, const float *points, const float *centres, int clusters,
                         int features) {
  float least = INFINITY;
  for (int c = 0; c < clusters; c++) {
    float distance = 0;
    for (int f = 0; f < features; f++)
      distance += powf(points[item(0) * features + f] - centres[c * features + f], 2);
    if (distance < least)
      least = distance, cluster[item(0)] = c;
  }
}

// The alignment score of two sequences, a diagonal at a time, by one group as long as they are.
__gpu_kernel void needleman_wunsch(int *score, const int *a, const int *b) {
  static __gpu_local int table[65][65];
  int row = __gpu_thread_id(0) + 1, length = __gpu_num_threads(0);
  table[row][0] = table[0][row] = -2 * row;
  if (row == 1)
    table[0][0] = 0;
  for (int diagonal = 2; diagonal <= 2 * length; diagonal++) {
    __gpu_sync_threads();
    int column = diagonal - row;
    if (column < 1 || column > length)
      continue;
    int up = table[row - 1][column], left = table[row][column - 1];
    int gap = (up > left ? up : left) - 2;
    int pair = table[row - 1][column - 1] + (a[row - 1] == b[column - 1] ? 3 : -1);
    table[row][column] = pair > gap ? pair : gap;
  }
  score[row - 1] = table[row][length];
}

// A layer of a neural network, with a group for each neuron and a sum across each wave.
__gpu_kernel void backprop_forward(float *outputs, const float *inputs, const float *weights) {
  static __gpu_local float sums[32];
  uint32_t me = __gpu_thread_id(0), lanes = __gpu_num_lanes();
  float sum = __gpu_lane_sum_f32(~0ull >> (64 - lanes), inputs[me] * weights[item(0)]);
  if (__gpu_lane_id() == 0)
    sums[me / lanes] = sum;
  __gpu_sync_threads();
  if (me != 0)
    return;
  for (uint32_t wave = 1; wave < __gpu_num_threads(0) / lanes; wave++)
    sum += sums[wave];
  outputs[__gpu_block_id(0)] = 1 / (1 + expf(-sum));
}

// The angle between each place and the target, from latitudes and longitudes.
__gpu_kernel void nearest_neighbour(float *angles, const float *places, float north, float east) {
  float latitude = places[2 * item(0)], longitude = places[2 * item(0) + 1];
  float a = sinf((latitude - north) / 2), b = sinf((longitude - east) / 2);
  angles[item(0)] = 2 * asinf(sqrtf(a * a + cosf(latitude) * cosf(north) * b * b));
}

static double normal(double x) { return erfc(-x * M_SQRT1_2) / 2; }

__gpu_kernel void black_scholes(double *calls, const double *prices, const double *years,
                                double strike, double rate, double volatility) {
  double price = prices[item(0)], t = years[item(0)], spread = volatility * sqrt(t);
  double d = (log(price / strike) + rate * t) / spread + spread / 2;
  calls[item(0)] = price * normal(d) - strike * exp(-rate * t) * normal(d - spread);
}

// Steps of Newton's method towards a cube root of 1.
__gpu_kernel void newton(double complex *points, int steps) {
  double complex z = points[item(0)];
  while (steps--)
    z -= (z * z * z - 1) / (3 * z * z);
  points[item(0)] = z;
}

// Turns each point, and gives the pixel that it lands on.
__gpu_kernel void rotate(long *pixels, const float *points, float angle) {
  float sine, cosine, x = points[2 * item(0)], y = points[2 * item(0) + 1];
  sincosf(angle, &sine, &cosine);
  pixels[2 * item(0)] = lrintf(x * cosine - y * sine);
  pixels[2 * item(0) + 1] = lroundf(x * sine + y * cosine);
}

__gpu_kernel void bfloat_axpy(__bf16 *y, const __bf16 *x, float a) {
  __bf16 product = (__bf16)a * x[item(0)];
  y[item(0)] += product;
}

// Multiplies by a sparse matrix in compressed rows.
__gpu_kernel void spmv(float *y, const int *starts, const int *columns, const float *values,
                       const float *x) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = starts[item(0)]; k < starts[item(0) + 1]; k++)
    sum += values[k] * x[columns[k]];
  y[item(0)] = sum;
}
