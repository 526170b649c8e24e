// A service on a device that never idles. It compares its second fifth with its last, so a figure
// that grows shows a leak. It runs for SERVICE_SECONDS, or else for 20.
#include <sys/mman.h>

#include "bench.h"
#include "holdings.h"

static volatile bool is_over;
static ol_symbol_handle_t count, scramble;

// One launch is always queued behind the one that is awaited.
static void keep_busy(void) {
  ol_queue_handle_t queue = new_queue();
  struct counter counter = {count, device_memory(8), 0};
  for (ol_event_handle_t earlier = new_event(queue), later; !is_over; earlier = later) {
    for (int i = 0; i < 16; i++)
      count_on(queue, &counter);
    later = new_event(queue);
    OK(olSyncEvent(earlier));
    OK(olDestroyEvent(earlier));
  }
}

static void do_nothing(void *) {}

// Each has a queue, a block and a registered range of its own, and every eighth a program too.
static void serve(unsigned number) {
  size_t bytes = 8 << number % 20, words = 1 + number % 1000;
  // Every other range is at a new address, and the rest where the last one was.
  void *hint = number % 2 ? NULL : (void *)(1024 * GIB + number * 4 * KIB);
  uint32_t *own = mmap(hint, 4 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void *on_device, *block = device_memory(4 * KIB + bytes + number % 1000 * KIB);
  OK(olMemRegister(device, own, 4 * KIB, 0, &on_device));
  ol_queue_handle_t queue = new_queue();
  ol_program_handle_t loaded = number % 8 ? NULL : load_program("bench_kernels");
  own[0] = number;
  UPLOAD(queue, block, own, 4 * words);
  LAUNCH(queue, loaded ? kernel("scramble") : scramble, words, AT(block), AT(block), words, 3);
  OK(olLaunchHostFunction(queue, do_nothing, NULL));
  DOWNLOAD(queue, own, block, 4);
  EXPECT(own[0] == scrambled(number, 3));
  if (loaded)
    OK(olDestroyProgram(loaded));
  OK(olDestroyQueue(queue));
  OK(olMemFree(block));
  OK(olMemUnregister(device, own));
  munmap(own, 4 * KIB);
}

static void keep_peak(double *peak, double value) { *peak = value > *peak ? value : *peak; }

static void serve_for(double seconds, const char *when) {
  static unsigned number;
  static size_t free_at_start;
  if (!number)
    free_device_memory(&free_at_start);
  uint64_t (*live)(const char *) = from_driver("stand_in_live");
  double start = NOW(), first = number, resident = 0, threads = 0, on_device = 0, pins = 0, modules = 0;
  while (NOW() < start + seconds) {
    for (int i = 0; i < 64; i++)
      serve(number++);
    keep_peak(&resident, process_status("VmRSS: %lf") / KIB);
    keep_peak(&threads, process_status("Threads: %lf"));
    size_t free_now;
    if (free_device_memory(&free_now))
      keep_peak(&on_device, ((double)free_at_start - free_now) / MIB);
    if (live)
      keep_peak(&pins, live("registered")), keep_peak(&modules, live("module"));
  }
  if (!when)
    return;
  report_at("a request", when, (NOW() - start) / (number - first) * 1e6, "µs");
  report_at("most resident memory", when, resident, "MiB");
  report_at("most threads", when, threads, "");
  if (on_device)
    report_at("most device memory", when, on_device, "MiB");
  if (live)
    report_at("most pins", when, pins, ""), report_at("most modules", when, modules, "");
}

static void *serve_or_keep_busy(void *index) {
  if (index)
    return keep_busy(), NULL;
  const char *setting = getenv("SERVICE_SECONDS");
  double fifth = (setting ? atof(setting) : 20) / 5;
  // It makes the device's context current on this thread.
  OK(olMemFree(device_memory(MIB)));
  serve_for(fifth, NULL);
  serve_for(fifth, "early");
  serve_for(2 * fifth, NULL);
  serve_for(fifth, "at the end");
  is_over = true;
  return NULL;
}

static void run_service(size_t, size_t) {
  count = kernel("count"), scramble = kernel("scramble");
  on_threads(2, serve_or_keep_busy);
}

const struct bench_case service[] = {{"requests", run_service, 0, 0}, {0}};
