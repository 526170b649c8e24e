// Single calls in a loop: on a driver that does nothing, the library's own cost.
#include "bench.h"

enum { REPEATS = 20000 };

static ol_queue_handle_t queue, other_queue;
static struct counter counter;
static size_t size;
static char *block;

static void launch_only(void) { count_on(queue, &counter); }

static void launch_and_wait(void) {
  count_on(queue, &counter);
  OK(olSyncQueue(queue));
}

static void launch_and_await_event(void) {
  count_on(queue, &counter);
  ol_event_handle_t event = new_event(queue);
  OK(olSyncEvent(event));
  OK(olDestroyEvent(event));
}

static void launch_and_change_queue(void) {
  count_on(queue, &counter);
  ol_event_handle_t event = new_event(queue);
  ol_queue_handle_t next = other_queue;
  OK(olWaitEvents(next, &event, 1));
  OK(olDestroyEvent(event));
  other_queue = queue, queue = next;
}

static void allocate_and_free(void) { OK(olMemFree(device_memory(size))); }

static void make_queue(void) { OK(olDestroyQueue(new_queue())); }

static void look_up(void) {
  char *base;
  OK(olGetMemInfo(block + size / 2, OL_MEM_INFO_BASE, sizeof base, &base));
  EXPECT(base == block);
}

enum call { LAUNCH_ONLY, WAIT, EVENT, HOP, ALLOCATE, QUEUE, LOOK_UP };
static void (*const steps[])(void) = {
    [LAUNCH_ONLY] = launch_only,     [WAIT] = launch_and_wait,       [EVENT] = launch_and_await_event,
    [HOP] = launch_and_change_queue, [ALLOCATE] = allocate_and_free, [QUEUE] = make_queue,
    [LOOK_UP] = look_up,
};

static void repeat(void *call) {
  for (int i = 0; i < REPEATS; i++)
    steps[*(size_t *)call]();
  OK(olSyncQueue(queue));
}

static void time_call(size_t call, size_t bytes) {
  queue = new_queue(), other_queue = new_queue();
  counter = new_counter();
  size = bytes, block = device_memory(size + 1);
  report("", median_time(repeat, &call) / REPEATS * 1e9, "ns");
  check_counter(&counter);
}

const struct bench_case calls[] = {
    {"launch", time_call, LAUNCH_ONLY, 0},
    {"launch, wait", time_call, WAIT, 0},
    {"launch, event, wait", time_call, EVENT, 0},
    {"launch, event, another queue waits", time_call, HOP, 0},
    {"allocate and free 1,000 B", time_call, ALLOCATE, 1000},
    {"create and destroy a queue", time_call, QUEUE, 0},
    {"look up a block", time_call, LOOK_UP, 1000},
    {0},
};
