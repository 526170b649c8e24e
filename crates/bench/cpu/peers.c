// Usage: bench-peers SOURCE IMAGE [FILTER]
// Times the kernels of peer_kernels.c on the CPU device, on PoCL, and as plain OpenMP loops where
// there is one. All must give the same bytes. Prints a table of the best times.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <string.h>

#include "common.h"

enum { WORDS = 4 << 20, BYTES = 4 * WORDS, ROUNDS = 3, REPEATS = 7 };

// The loops get the processor's own instructions, and their sizes only when they run.
#define LOOP(name)                                                                                 \
  __attribute__((noipa)) static void name(float *out, const float *a,                              \
                                          __attribute__((unused)) const float *b, int n)
#define PARALLEL _Pragma("omp parallel for")

LOOP(triad) { PARALLEL for (int i = 0; i < n; i++) out[i] = a[i] + 3 * b[i]; }

LOOP(stencil) {
  PARALLEL for (int y = 1; y < n - 1; y++) for (int i = y * n + 1; i < y * n + n - 1; i++) out[i] =
      a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i];
}

static int clamp(int value, int n) { return value < 0 ? 0 : value > n - 1 ? n - 1 : value; }

LOOP(blur) {
  PARALLEL for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        sum += a[clamp(y + dy, n) * n + clamp(x + dx, n)];
    out[y * n + x] = sum;
  }
}

LOOP(product) {
  PARALLEL for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
  }
}

LOOP(transpose) {
  PARALLEL for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) out[x * n + y] = a[y * n + x];
}

LOOP(matrix_by_vector) {
  PARALLEL for (int y = 0; y < n; y++) {
    float sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[y * n + k] * b[k];
    out[y] = sum;
  }
}

LOOP(collatz) {
  PARALLEL for (int i = 0; i < n; i++) {
    unsigned value = i + 1 + (unsigned)a[i];
    int steps = 0;
    for (; value != 1 && steps < 200; steps++)
      value = value % 2 ? 3 * value + 1 : value / 2;
    out[i] = steps;
  }
}

LOOP(total) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += (int)a[i];
  memcpy(out, &sum, sizeof sum);
}

typedef struct {
  const char *kernel;
  int n;
  size_t items[2], group[2];
  void (*loop)(float *, const float *, const float *, int);
} Case;

static const Case CASES[] = {
    {"triad", 4 * MI, {4 * MI, 1}, {256, 1}, triad},
    {"triad", 100000, {100000, 1}, {100, 1}, triad},
    {"triad_by_grid_stride", 4 * MI, {32768, 1}, {256, 1}, triad},
    {"triad_by_pieces", 4 * MI, {16384, 1}, {64, 1}, triad},
    {"stencil", 2048, {2048, 2048}, {32, 8}, stencil},
    {"stencil", 2000, {2000, 2000}, {16, 16}, stencil},
    {"stencil", 2000, {2000, 2000}, {8, 8}, stencil},
    {"blur", 1500, {1500 * 1500, 1}, {250, 1}, blur},
    {"product", 400, {400, 400}, {16, 16}, product},
    {"transpose", 2000, {2000, 2000}, {16, 16}, transpose},
    {"transpose", 2048, {2048, 2048}, {32, 8}, transpose},
    {"matrix_by_vector", 2000, {2000, 1}, {80, 1}, matrix_by_vector},
    {"collatz", MI / 8, {MI / 8, 1}, {128, 1}, collatz},
    {"sum_by_halves", 0, {MI, 1}, {64, 1}, NULL},
    {"sum_by_halves", 0, {MI, 1}, {256, 1}, NULL},
    {"sum_by_halves", 0, {MI, 1}, {1024, 1}, NULL},
    {"sum_by_pairs", 0, {MI, 1}, {256, 1}, NULL},
    {"sum_by_one", 0, {MI, 1}, {128, 1}, NULL},
    {"dot_product", 4 * MI, {65536, 1}, {256, 1}, NULL},
    {"scan_by_doubling", 0, {MI, 1}, {128, 1}, NULL},
    {"scan_by_doubling", 0, {MI, 1}, {512, 1}, NULL},
    {"scan_by_tree", 0, {MI / 2, 1}, {256, 1}, NULL},
    {"tiled_product_8", 384, {384, 384}, {8, 8}, NULL},
    {"tiled_product_16", 384, {384, 384}, {16, 16}, NULL},
    {"tiled_product_32", 384, {384, 384}, {32, 32}, NULL},
    {"tiled_transpose", 2000, {2000, 2000}, {16, 16}, NULL},
    {"tiled_transpose", 2048, {2048, 2048}, {32, 32}, NULL},
    {"tiled_stencil", 2000, {2000, 2000}, {16, 16}, NULL},
    {"tiled_stencil", 2048, {2048, 2048}, {32, 8}, NULL},
    {"local_histogram", 4 * MI, {65536, 1}, {128, 1}, NULL},
    {"global_histogram", 0, {MI, 1}, {256, 1}, NULL},
    {"bitonic_sort", 0, {MI / 4, 1}, {256, 1}, NULL},
    {"all_pairs", 4096, {4096, 1}, {128, 1}, NULL},
    {"lane_sum", 4 * MI, {4 * MI, 1}, {256, 1}, total},
};
enum { CASE_COUNT = sizeof CASES / sizeof *CASES };

// Every runner works on these.
static Arguments arguments;

static ol_device_handle_t device;
static ol_symbol_handle_t our_kernel;
static cl_command_queue queue;
static cl_kernel their_kernel;

static void run_ours(const Case *c) {
  ol_kernel_launch_size_args_t grid = {2,
                                       {c->items[0] / c->group[0], c->items[1] / c->group[1], 1},
                                       {c->group[0], c->group[1], 1},
                                       0};
  REQUIRE(!olLaunchKernel(NULL, device, our_kernel, &arguments, sizeof arguments, &grid));
}

static void run_pocl(const Case *c) {
  REQUIRE(!clEnqueueNDRangeKernel(queue, their_kernel, 2, NULL, c->items, c->group, 0, NULL, NULL));
  REQUIRE(!clFinish(queue));
}

static void run_loop(const Case *c) { c->loop(arguments.out, arguments.a, arguments.b, c->n); }

// The first runner of a case sets `expected`, and the others must match it.
static void measure(const Case *c, void (*run)(const Case *), double *best) {
  static char expected[BYTES];
  // The last runner's threads may still be spinning.
  nanosleep(&(struct timespec){0, 30000000}, NULL);
  memset(arguments.out, 0, BYTES);
  run(c);
  if (run == run_ours)
    memcpy(expected, arguments.out, BYTES);
  else if (memcmp(expected, arguments.out, BYTES))
    fprintf(stderr, "the results of %s differ\n", c->kernel), exit(1);
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    double start = milliseconds();
    run(c);
    double time = milliseconds() - start;
    *best = *best && *best < time ? *best : time;
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_peer(double theirs, double ours) {
  theirs ? printf(" %.3f | %.2fx |", theirs, theirs / ours) : printf(" | |");
}

int main(int argc, char **argv) {
  REQUIRE(argc >= 3);
  device = start();
  ol_program_handle_t ours = load(device, argv[2]);
  arguments = random_arguments(device, WORDS);

  cl_platform_id platform;
  cl_device_id cpu;
  REQUIRE(!clGetPlatformIDs(1, &platform, NULL) &&
          !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
  cl_context context = clCreateContext(NULL, 1, &cpu, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, cpu, NULL, NULL);
  size_t size;
  const char *bytes = read_file(argv[1], &size);
  cl_program theirs = clCreateProgramWithSource(context, 1, &bytes, &size, NULL);
  REQUIRE(!clBuildProgram(theirs, 0, NULL, NULL, NULL, NULL));

  float *blocks[] = {arguments.out, arguments.a, arguments.b};
  cl_mem buffers[3];
  for (int i = 0; i < 3; i++)
    buffers[i] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, blocks[i], NULL);

  double ratios[CASE_COUNT];
  int compared = 0;
  puts("| kernel | work-items | group | ours, ms | PoCL, ms | ratio | OpenMP, ms | ratio "
       "|\n|---|--:|--:|--:|--:|--:|--:|--:|");
  for (const Case *c = CASES; c < CASES + CASE_COUNT; c++) {
    if (argc > 3 && !strstr(c->kernel, argv[3]))
      continue;
    arguments.n = c->n;
    REQUIRE(!olGetSymbol(ours, c->kernel, OL_SYMBOL_KIND_KERNEL, &our_kernel));
    their_kernel = clCreateKernel(theirs, c->kernel, NULL);
    for (int i = 0; their_kernel && i < 4; i++)
      REQUIRE(!(i < 3 ? clSetKernelArg(their_kernel, i, sizeof *buffers, &buffers[i])
                      : clSetKernelArg(their_kernel, i, sizeof c->n, &c->n)));
    REQUIRE(their_kernel || c->loop);
    double our_time = 0, pocl_time = 0, loop_time = 0;
    for (int round = 0; round < ROUNDS; round++) {
      measure(c, run_ours, &our_time);
      if (their_kernel)
        measure(c, run_pocl, &pocl_time);
      if (c->loop)
        measure(c, run_loop, &loop_time);
    }
    printf("| %s | %zu | %zu x %zu | %.3f |", c->kernel, c->items[0] * c->items[1], c->group[0],
           c->group[1], our_time);
    print_peer(pocl_time, our_time);
    print_peer(loop_time, our_time);
    puts("");
    fflush(stdout);
    if (their_kernel)
      ratios[compared++] = pocl_time / our_time;
  }
  qsort(ratios, compared, sizeof *ratios, ascending);
  if (compared)
    printf("\nBeside PoCL: least %.2fx, median %.2fx.\n", ratios[0], ratios[compared / 2]);
}
