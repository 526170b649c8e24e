// Usage: program IMAGE KERNEL ITEMS...
// For each count, launches one group of the kernel on a block of ten words, and prints the outcome.
#include <OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ol_result_t result) {
  if (result) {
    puts(result->Details);
    exit(2);
  }
}

static bool take_first(ol_device_handle_t device, void *out) {
  *(ol_device_handle_t *)out = device;
  return false;
}

int main(int argc, char **argv) {
  static char image[1 << 20];
  FILE *file = fopen(argv[1], "rb");
  if (!file)
    return 2;
  size_t size = fread(image, 1, sizeof image, file);
  fclose(file);

  ol_device_handle_t device;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  void *words;
  check(olInit());
  check(olIterateDevices(take_first, &device));
  check(olCreateProgram(device, image, size, &program));
  check(olGetSymbol(program, argv[2], OL_SYMBOL_KIND_KERNEL, &kernel));
  check(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, 40, &words));
  for (int i = 3; i < argc; i++) {
    ol_kernel_launch_size_args_t grid = {1, {1, 1, 1}, {atoi(argv[i]), 1, 1}, 0};
    ol_result_t result = olLaunchKernel(NULL, device, kernel, &words, sizeof words, &grid);
    puts(result ? result->Details : "done");
    // A race with the kernel, but for the wait.
    ++*(volatile int *)words;
  }
  check(olMemFree(words));
  check(olShutDown());
}
