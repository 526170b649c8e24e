// The cost of one operation among many, at a usual count and at ten times that.
#include "bench.h"

static void queued_launches(size_t count, size_t) {
  ol_queue_handle_t queue = new_queue();
  struct counter counter = new_counter();
  double start = NOW();
  for (size_t i = 0; i < count; i++)
    count_on(queue, &counter);
  OK(olSyncQueue(queue));
  report_each(start, count);
  check_counter(&counter);
}

// One chain of launches passes through `count` live events, and through `queue_count` queues.
static double run_chain(size_t count, size_t queue_count) {
  ol_queue_handle_t *queues = malloc(queue_count * sizeof *queues);
  ol_event_handle_t *events = malloc(count * sizeof *events);
  struct counter counter = new_counter();
  double start = NOW();
  for (size_t i = 0; i < queue_count; i++)
    queues[i] = new_queue();
  for (size_t i = 0; i < count; i++) {
    ol_queue_handle_t queue = queues[i % queue_count];
    if (i)
      OK(olWaitEvents(queue, &events[i - 1], 1));
    count_on(queue, &counter);
    events[i] = new_event(queue);
  }
  OK(olSyncEvent(events[count - 1]));
  for (size_t i = 0; i < count; i++)
    OK(olDestroyEvent(events[i]));
  for (size_t i = 0; i < queue_count; i++)
    OK(olDestroyQueue(queues[i]));
  double nanoseconds = (NOW() - start) / count * 1e9;
  check_counter(&counter);
  free(queues), free(events);
  return nanoseconds;
}

// The first run also pays for the driver's objects, and for touching new pages of the heap.
static void chain(size_t count, size_t queue_count) {
  report("first time", run_chain(count, queue_count), "ns");
  report("again", run_chain(count, queue_count), "ns");
}

const struct bench_case scale[] = {
    {"100,000 queued launches", queued_launches, 100000, 0},
    {"1,000,000 queued launches", queued_launches, 1000000, 0},
    {"1,000 queues", chain, 1000, 1000},
    {"10,000 queues", chain, 10000, 10000},
    {"10,000 events", chain, 10000, 2},
    {"100,000 events", chain, 100000, 2},
    {0},
};
