// What speed could be hiding: the tail of the latency, CPU time, threads and memory.
#include <stdio.h>
#include <unistd.h>

#include "bench.h"
#include "holdings.h"

static void tail(size_t samples, size_t) {
  ol_queue_handle_t queue = new_queue();
  struct counter counter = new_counter();
  double *times = malloc(samples * sizeof *times);
  for (size_t i = 0; i < samples; i++) {
    times[i] = -NOW();
    count_on(queue, &counter);
    OK(olSyncQueue(queue));
    times[i] += NOW();
  }
  check_counter(&counter);
  report("median", percentile(times, samples, 50) * 1e6, "µs");
  report("99th percentile", percentile(times, samples, 99) * 1e6, "µs");
}

// Microseconds of CPU time that the whole process uses in each millisecond of `work`.
static void report_cpu_share(const char *what, void (*work)(void)) {
  double start = NOW(), cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  work();
  report(what, (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (NOW() - start) * 1e3, "µs/ms");
}

static volatile uint64_t *flags;
static ol_queue_handle_t lingering;

static void *wait_or_release(void *index) {
  if (index)
    sleep(1), flags[0] = 1;
  else
    OK(olSyncQueue(lingering));
  return NULL;
}

static void wait_for_a_second(void) { on_threads(2, wait_or_release); }

// On the CPU device and the stand-ins, this counts the kernel too.
static void waiting(size_t, size_t) {
  void *memory;
  OK(olMemAlloc(device, OL_ALLOC_TYPE_HOST, 16, &memory));
  flags = memset(memory, 0, 16), lingering = new_queue();
  LAUNCH(lingering, kernel("linger"), 1, AT(flags), AT(flags + 1));
  report_cpu_share("CPU time", wait_for_a_second);
  EXPECT(flags[1] == 1);
}

static size_t free_at_start;
static double resident_at_start;

static void report_holdings(const char *when) {
  size_t free_now;
  uint64_t (*stand_in_bytes)(const char *) = from_driver("stand_in_live_bytes");
  report_at("threads", when, process_status("Threads: %lf"), "");
  if (free_device_memory(&free_now))
    report_at("cached device memory", when, ((double)free_at_start - free_now) / MIB, "MiB");
  // A real driver does not say what it has pinned, but pinned memory is resident.
  if (stand_in_bytes)
    report_at("pinned memory", when, (double)stand_in_bytes("pinned") / MIB, "MiB");
  else
    report_at("resident host memory", when, (process_status("VmRSS: %lf") - resident_at_start) / KIB, "MiB");
}

static void rest(void) { sleep(3); }

static void after_work(size_t bytes, size_t launches) {
  ol_queue_handle_t queue = new_queue();
  struct counter counter = new_counter();
  uint32_t *words = host_words(bytes / 4);
  free_device_memory(&free_at_start);
  resident_at_start = process_status("VmRSS: %lf");
  void *block = device_memory(bytes);
  UPLOAD(queue, block, words, bytes);
  while (launches--)
    count_on(queue, &counter);
  DOWNLOAD(queue, words, block, bytes);
  OK(olSyncQueue(queue));
  OK(olMemFree(block));
  check_counter(&counter);
  report_holdings("at once");
  report_cpu_share("CPU time in the next 3 s", rest);
  report_holdings("3 s later");
  report_cpu_share("CPU time from then on", rest);
}

const struct bench_case resources[] = {
    {"launch and wait", tail, 20000, 0},
    {"waiting for a long kernel", waiting, 0, 0},
    {"after copies of 200 MiB and 5,000 launches", after_work, 200 * MIB, 5000},
    {0},
};
