// Usage: demo [IMAGE]    (a build of pipeline_kernels.c; by default, the embedded one)
//
// Counts Collatz steps for a million numbers. They pass through three queues in chunks, so that
// one chunk uploads while the last is computed and the one before that downloads.
#define _POSIX_C_SOURCE 200809L
#include "common.h"
#include <time.h>

// From `offload cc --embed pipeline_kernels`. They are weak so that the program also links without.
extern const unsigned char pipeline_kernels[] __attribute__((weak));
extern const size_t pipeline_kernels_size __attribute__((weak));

enum { CHUNKS = 16, CHUNK = 1 << 16, COUNT = CHUNKS * CHUNK, GROUP = 256 };

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// What `next` is given from now on runs after what `previous` has been given so far.
static void hand_over(ol_queue_handle_t previous, ol_queue_handle_t next) {
  ol_event_handle_t event;
  CHECK(olCreateEvent(previous, &event));
  CHECK(olWaitEvents(next, &event, 1));
  CHECK(olDestroyEvent(event));
}

// 1 takes no steps, and any other number as many as it needs to fall below itself, and then as many
// as the number that it falls to. So each count can be checked against an earlier one.
static bool is_right(const uint32_t *steps) {
  for (uint32_t start = 1; start <= COUNT; start++) {
    uint64_t n = start;
    uint32_t expected = 0;
    for (; n >= start && n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
      expected++;
    if (start > 1)
      expected += steps[n - 1];
    if (steps[start - 1] != expected) {
      fprintf(stderr, "Wrong: %u takes %u steps, not %u\n", start, expected, steps[start - 1]);
      return false;
    }
  }
  return true;
}

// With no queue, a launch returns once the kernel has finished and all that it printed is out.
static void print_from_device(const struct target *target, const uint32_t *steps) {
  ol_symbol_handle_t report;
  CHECK(olGetSymbol(target->program, "report", OL_SYMBOL_KIND_KERNEL, &report));
  struct {
    const uint32_t *steps;
    uint32_t first;
  } arguments = {steps, 25};
  ol_kernel_launch_size_args_t grid = {1, {1, 1, 1}, {4, 1, 1}, 0};
  CHECK(olLaunchKernel(NULL, target->device, report, &arguments, sizeof arguments, &grid));
}

int main(int argc, char **argv) {
  if (argc > 2 || (argc < 2 && !pipeline_kernels)) {
    fprintf(stderr, "Usage: %s IMAGE\n", argv[0]);
    return 2;
  }
  double began = milliseconds();
  CHECK(olInit());
  struct target target = argc == 2 ? find_target(argv[1])
                                   : load_on_first_device(pipeline_kernels, pipeline_kernels_size);
  ol_device_handle_t device = target.device, host = target.host;
  printf("Device: %s\n", target.name);

  ol_symbol_handle_t count_steps;
  CHECK(olGetSymbol(target.program, "count_steps", OL_SYMBOL_KIND_KERNEL, &count_steps));
  ol_queue_handle_t upload, compute, download;
  CHECK(olCreateQueue(device, &upload));
  CHECK(olCreateQueue(device, &compute));
  CHECK(olCreateQueue(device, &download));

  // Copies to and from pinned host memory do not hold the caller up.
  void *host_block, *device_block;
  CHECK(olMemAlloc(device, OL_ALLOC_TYPE_HOST, COUNT * sizeof(uint32_t), &host_block));
  CHECK(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, COUNT * sizeof(uint32_t), &device_block));
  uint32_t *on_host = host_block, *on_device = device_block;
  for (uint32_t i = 0; i < COUNT; i++)
    on_host[i] = i + 1;
  double ready = milliseconds();

  ol_kernel_launch_size_args_t grid = {1, {CHUNK / GROUP, 1, 1}, {GROUP, 1, 1}, 0};
  for (uint32_t first = 0; first < COUNT; first += CHUNK) {
    struct {
      uint32_t *numbers;
    } chunk = {on_device + first};
    size_t bytes = CHUNK * sizeof(uint32_t);
    CHECK(olMemcpy(upload, chunk.numbers, device, on_host + first, host, bytes));
    hand_over(upload, compute);
    CHECK(olLaunchKernel(compute, device, count_steps, &chunk, sizeof chunk, &grid));
    hand_over(compute, download);
    CHECK(olMemcpy(download, on_host + first, host, chunk.numbers, device, bytes));
  }
  double submitted = milliseconds();
  CHECK(olSyncQueue(download));
  double finished = milliseconds();

  print_from_device(&target, on_device);
  if (!is_right(on_host))
    return 1;
  printf("Checked: the step counts of all %d numbers are right\n", COUNT);
  printf("Times: %.2f ms to start, %.2f ms to submit %d chunks, %.2f ms until the last was back\n",
         ready - began, submitted - ready, CHUNKS, finished - ready);

  CHECK(olMemFree(host_block));
  CHECK(olMemFree(device_block));
  CHECK(olDestroyQueue(upload));
  CHECK(olDestroyQueue(compute));
  CHECK(olDestroyQueue(download));
  CHECK(olDestroyProgram(target.program));
  CHECK(olShutDown());
  return 0;
}
