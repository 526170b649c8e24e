// Programs to record: `scenes SCENE BASIC_IMAGE RPC_IMAGE [ARGUMENT]`.
#define _GNU_SOURCE
#include "common.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char **command_line;
static struct target target;
static ol_queue_handle_t queue;
static atomic_bool opened;

static void start_with(char *image) {
  CHECK(olInit());
  target = find_target(image);
  CHECK(olCreateQueue(target.device, &queue));
}

static void start(void) { start_with(command_line[2]); }

static void stop(void) {
  CHECK(olDestroyQueue(queue));
  CHECK(olDestroyProgram(target.program));
  CHECK(olShutDown());
}

static void launch(ol_queue_handle_t on, const char *name, uint64_t first, uint64_t second) {
  ol_symbol_handle_t kernel;
  CHECK(olGetSymbol(target.program, name, OL_SYMBOL_KIND_KERNEL, &kernel));
  ol_kernel_launch_size_args_t size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  CHECK(olLaunchKernel(on, target.device, kernel, (uint64_t[]){first, second}, 16, &size));
}

static void launch_and_wait(int count) {
  while (count--)
    launch(queue, "nothing", 0, 0);
  CHECK(olSyncQueue(queue));
}

static void *allocate(ol_alloc_type_t type, size_t size) {
  void *block;
  CHECK(olMemAlloc(target.device, type, size, &block));
  return block;
}

static void wait_until_opened(void *unused) {
  (void)unused;
  while (!opened)
    usleep(100);
}

static void *fail_elsewhere(void *unused) {
  pthread_setname_np(pthread_self(), "Second \"one\"");
  ol_code_location_t here = {"A\\b\n\"c\"", "Dir \xc3\xa9/\xff.c", 12, 34};
  olSyncQueueWithCodeLoc(NULL, &here);
  return unused;
}

static void pipeline(void) {
  static char pageable[4000];
  start();
  void *block = allocate(OL_ALLOC_TYPE_DEVICE, 4096);
  CHECK(olMemcpy(queue, block, target.device, pageable, target.host, 4000));
  CHECK(olMemFill(queue, block, 1, "x", 1024));
  CHECK(olLaunchHostFunction(queue, wait_until_opened, NULL));
  launch(queue, "store", (uintptr_t)block, 7);
  launch(queue, "nothing", 0, 0);
  opened = true;
  CHECK(olMemcpy(queue, pageable, target.host, block, target.device, 8));
  CHECK(olSyncQueue(queue));
  pthread_t thread;
  pthread_create(&thread, NULL, fail_elsewhere, NULL);
  pthread_join(thread, NULL);
  CHECK(olMemFree(block));
  stop();
}

// One wait for work that is still held back, and one for work that is long past.
static void waits(void) {
  start();
  uint64_t block = (uintptr_t)allocate(OL_ALLOC_TYPE_DEVICE, 8);
  ol_queue_handle_t second;
  ol_event_handle_t event;
  CHECK(olCreateQueue(target.device, &second));
  CHECK(olLaunchHostFunction(queue, wait_until_opened, NULL));
  launch(queue, "store", block, 1);
  CHECK(olCreateEvent(queue, &event));
  launch(second, "nothing", 0, 0);
  CHECK(olWaitEvents(second, &event, 1));
  launch(second, "mix", block, 2);
  opened = true;
  launch_and_wait(300);
  CHECK(olWaitEvents(second, &event, 1));
  launch(second, "iota", block, 0);
  CHECK(olSyncEvent(event));
  CHECK(olSyncQueue(second));
  CHECK(olShutDown());
}

static uint64_t allocate_slowly(void *unused) {
  (void)unused;
  CHECK(olMemFree(allocate(OL_ALLOC_TYPE_DEVICE, 8)));
  return usleep(30000);
}

static void rpc(void) {
  start_with(command_line[3]);
  launch(queue, "number_lines", 0, 0);
  launch(queue, "call_host_with", (uintptr_t)allocate_slowly, 0);
  stop();
}

static void leak(void) {
  static char range[100];
  void *pinned;
  ol_event_handle_t event;
  start();
  allocate(OL_ALLOC_TYPE_DEVICE, 1000);
  allocate(OL_ALLOC_TYPE_DEVICE, 24);
  CHECK(olMemFree(allocate(OL_ALLOC_TYPE_HOST, 50)));
  CHECK(olMemRegister(target.device, range, sizeof range, 0, &pinned));
  CHECK(olCreateEvent(queue, &event));
  launch_and_wait(3);
}

static void leak_and_shut_down(void) {
  leak();
  CHECK(olShutDown());
}

static void leak_and_quick_exit(void) {
  leak();
  quick_exit(0);
}

static void launch_and_stop(void) {
  launch(queue, "nothing", 0, 0);
  stop();
}

static void stop_at_exit(void) {
  atexit(launch_and_stop);
  start();
  launch_and_wait(1);
}

static void end_in(const char *kernel, uint64_t argument) {
  start_with(command_line[3]);
  launch(NULL, kernel, argument, 0);
  pause();
}

static void kernel_exit(void) { end_in("print_and_exit", 7); }
static void kernel_abort(void) { end_in("insist", 0); }

static void killed(void) {
  start();
  launch_and_wait(1);
  char text[1 << 16] = "";
  while (!strstr(text, "\"nothing\"")) {
    usleep(1000);
    FILE *file = fopen(getenv("OFFLOAD_TIMELINE"), "r");
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
  }
  raise(SIGKILL);
}

static void launches(void) {
  start();
  launch_and_wait(atoi(command_line[4]));
  stop();
}

static void cycles(void) {
  for (int i = 0; i < 3; i++)
    launches();
}

static long peak_kibibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

// Prints how much a long run adds to the memory that a short one takes.
static void long_run(void) {
  start();
  long peak = 0;
  for (int i = 0; i < 120; i++) {
    peak = i == 20 ? peak_kibibytes() : peak;
    launch_and_wait(500);
  }
  printf("%ld", peak_kibibytes() - peak);
  stop();
}

static void size_limit(void) {
  start();
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){300000, 300000});
  launch_and_wait(2000);
  stop();
}

static void become_two_launches(void) {
  execl(*command_line, "child", "launches", command_line[2], command_line[3], "2", (char *)NULL);
}

// A child that only exits, one that runs another program, and one that does so after our end.
static void children(void) {
  start();
  launch_and_wait(1);
  for (int execs = 0; execs < 2; execs++) {
    if (fork() == 0) {
      if (execs)
        become_two_launches();
      exit(olSyncQueue(queue) == OL_SUCCESS);
    }
    wait(NULL);
  }
  pid_t parent = getpid();
  if (fork() == 0) {
    while (getppid() == parent)
      usleep(1000);
    become_two_launches();
  }
  stop();
}

static void fork_after_shutdown(void) {
  launches();
  if (fork() == 0)
    cycles();
  wait(NULL);
}

int main(int count, char **arguments) {
#define SCENE(name) {#name, name}
  struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {
      SCENE(pipeline),     SCENE(waits),       SCENE(rpc),
      SCENE(leak),         SCENE(cycles),      SCENE(leak_and_shut_down),
      SCENE(stop_at_exit), SCENE(kernel_exit), SCENE(leak_and_quick_exit),
      SCENE(kernel_abort), SCENE(killed),      SCENE(fork_after_shutdown),
      SCENE(launches),     SCENE(long_run),    SCENE(size_limit),
      SCENE(children),
  };
  command_line = arguments;
  for (size_t i = 0; count > 3 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(arguments[1], scenes[i].name) == 0) {
      scenes[i].play();
      return 0;
    }
  }
  return 2;
}
