// Usage: bench-checker IMAGE CHECKED_IMAGE
// Prints what --check costs on three kernels of peer_kernels.c, each at three sizes.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static const struct {
  const char *kernel;
  // The arrays that it goes through.
  int arrays;
  uint32_t group[2];
} CASES[] = {
    {"triad", 3, {256, 1}}, {"sum_by_halves", 1, {256, 1}}, {"tiled_stencil", 2, {16, 16}}};

static double peak_mebibytes(void) {
  struct rusage usage;
  REQUIRE(!getrusage(RUSAGE_SELF, &usage));
  return usage.ru_maxrss / 1024.0;
}

// The launch has `side` times `side` work-items.
static void measure(int number, uint32_t side, char **paths) {
  const char *name = CASES[number].kernel;
  const uint32_t *group = CASES[number].group, items = side * side;
  const uint32_t rows = group[1] > 1 ? side : 1;
  ol_kernel_launch_size_args_t grid = {
      2, {items / rows / group[0], rows / group[1], 1}, {group[0], group[1], 1}, 0};
  ol_device_handle_t device = start();
  Arguments arguments = random_arguments(device, items);
  arguments.n = items / rows;

  double best[2] = {1e9, 1e9}, before = 0;
  for (int is_checked = 0; is_checked < 2; is_checked++) {
    ol_symbol_handle_t kernel;
    REQUIRE(!olGetSymbol(load(device, paths[is_checked]), name, OL_SYMBOL_KIND_KERNEL, &kernel));
    before = peak_mebibytes();
    for (int repeat = 0; repeat < (is_checked ? 1 : 20); repeat++) {
      double time = -milliseconds();
      REQUIRE(!olLaunchKernel(NULL, device, kernel, &arguments, sizeof arguments, &grid));
      time += milliseconds();
      best[is_checked] = time < best[is_checked] ? time : best[is_checked];
    }
  }
  printf("| %s | %u | %.2f | %.3f | %.0f | %.0fx | %.0f |\n", name, items,
         CASES[number].arrays * 4.0 * items / MI, best[0], best[1], best[1] / best[0],
         peak_mebibytes() - before);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  puts("| kernel | work-items | data, MiB | plain, ms | checked, ms | slowdown | more memory, MiB "
       "|\n|---|--:|--:|--:|--:|--:|--:|");
  for (size_t number = 0; number < sizeof CASES / sizeof *CASES; number++)
    for (uint32_t side = 512; side <= 2048; side *= 2) {
      // Each has a process of its own, for the sake of the peak.
      fflush(stdout);
      if (!fork())
        return measure(number, side, argv + 1), 0;
      int status;
      REQUIRE(wait(&status) > 0 && status == 0);
    }
}
