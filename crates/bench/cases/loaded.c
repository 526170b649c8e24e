// Work that needs a second thread, on a machine whose cores are all taken.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "bench.h"

static ol_queue_handle_t queue;
static size_t repeats, size;

static void *spin(void *) {
  for (volatile bool forever = true; forever;)
    continue;
  return NULL;
}

// Two busy threads for each core run until the process ends.
static void time_under_load(void (*work)(void *), void *state) {
  queue = new_queue();
  for (long i = 0; i < 2 * sysconf(_SC_NPROCESSORS_ONLN); i++)
    EXPECT(pthread_create(&(pthread_t){0}, NULL, spin, NULL) == 0);
  report("", median_time(work, state) / repeats * 1e6, "µs");
}

static void call_the_host(void *file) {
  uint64_t *on_device = device_memory(sizeof *on_device), sum = 0;
  LAUNCH(queue, kernel("ask_position"), 1, AT(file), repeats, AT(on_device));
  OK(olSyncQueue(queue));
  DOWNLOAD(NULL, &sum, on_device, sizeof sum);
  EXPECT(sum == 3 * repeats);
}

static void rpc_calls(size_t calls, size_t) {
  FILE *file = tmpfile();
  EXPECT(file && fputs("abc", file) >= 0);
  load_program("bench_rpc_kernels");
  repeats = calls;
  time_under_load(call_the_host, file);
}

static void count_one(void *count) { ++*(size_t *)count; }

static void run_host_functions(void *count) {
  for (size_t i = 0; i < repeats; i++) {
    OK(olLaunchHostFunction(queue, count_one, count));
    OK(olSyncQueue(queue));
  }
}

static void host_functions(size_t functions, size_t) {
  size_t count = 0;
  repeats = functions;
  time_under_load(run_host_functions, &count);
  EXPECT(count == RUNS * repeats);
}

static uint32_t *source, *copied;

static void copy_both_ways(void *block) {
  for (size_t i = 0; i < repeats / 2; i++) {
    UPLOAD(queue, block, source, size);
    DOWNLOAD(queue, copied, block, size);
    OK(olSyncQueue(queue));
  }
}

static void pageable_copies(size_t copies, size_t bytes) {
  repeats = copies, size = bytes;
  source = host_words(size / 4), copied = calloc(size, 1);
  time_under_load(copy_both_ways, device_memory(size));
  EXPECT(memcmp(source, copied, size) == 0);
}

const struct bench_case loaded[] = {
    {"an RPC call", rpc_calls, 200, 0},
    {"a host function and its wait", host_functions, 200, 0},
    {"a pageable copy of 8 MiB", pageable_copies, 20, 8 * MIB},
    {0},
};
