// Usage: main IMAGE
// Runs the kernel `answer`. The test adds common.h from examples/.
#include "common.h"

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  CHECK(olInit());
  struct target target = find_target(argv[1]);
  ol_symbol_handle_t kernel;
  CHECK(olGetSymbol(target.program, "answer", OL_SYMBOL_KIND_KERNEL, &kernel));
  ol_kernel_launch_size_args_t grid = {1, {1, 1, 1}, {1, 1, 1}, 0};
  CHECK(olLaunchKernel(NULL, target.device, kernel, NULL, 0, &grid));
  CHECK(olShutDown());
}
