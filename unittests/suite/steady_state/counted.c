// Usage: counted IMAGE STEP REPEATS. Repeats one step of work, once to warm up and once more to
// count the process's heap allocations and this thread's system calls.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
static atomic_long allocations;
void *malloc(size_t size) { return (void)allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return (void)allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return (void)allocations++, __libc_realloc(old, size); }
int posix_memalign(void **out, size_t alignment, size_t size) {
  return (void)allocations++, (*out = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}

static struct target target;
static ol_queue_handle_t queues[2];
static ol_symbol_handle_t store;

static void step(const char *name, long index) {
  ol_queue_handle_t queue = queues[strcmp(name, "hop") ? 0 : index % 2];
  struct { void *out; long value; } arguments = {NULL, index};
  ol_kernel_launch_size_args_t one = {1, {1, 1, 1}, {1, 1, 1}, 0};
  ol_event_handle_t event;
  if (!strcmp(name, "control"))
    return free(strdup(name)), (void)getppid();
  if (strstr(name, "block"))
    CHECK(olMemAlloc(target.device, OL_ALLOC_TYPE_DEVICE, 1000 << index % 14, &arguments.out));
  if (strcmp(name, "block"))
    CHECK(olLaunchKernel(queue, target.device, store, &arguments, sizeof arguments, &one));
  if (strstr(name, "block"))
    CHECK(olMemFree(arguments.out));
  if (strstr(name, "wait"))
    CHECK(olSyncQueue(queue));
  if (!strcmp(name, "event") || !strcmp(name, "hop")) {
    CHECK(olCreateEvent(queue, &event));
    CHECK(*name == 'e' ? olSyncEvent(event) : olWaitEvents(queues[!(index % 2)], &event, 1));
    CHECK(olDestroyEvent(event));
  }
}

static void work(char *image, const char *name, long repeats) {
  CHECK(olInit());
  target = find_target(image);
  CHECK(olGetSymbol(target.program, "store", OL_SYMBOL_KIND_KERNEL, &store));
  CHECK(olCreateQueue(target.device, &queues[0]));
  CHECK(olCreateQueue(target.device, &queues[1]));
  for (long i = 0; i < repeats; i++)
    step(name, i);
  raise(SIGUSR1);
  long before = allocations;
  for (long i = 0; i < repeats; i++)
    step(name, i);
  long during = allocations - before;
  raise(SIGUSR1);
  printf("%ld ", during);
}

int main(int argc, char **argv) {
  enum { CANNOT_TRACE = 77 };
  if (argc != 4)
    return 2;
  pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
      return CANNOT_TRACE;
    work(argv[1], argv[2], atol(argv[3]));
    return 0;
  }
  // Each SIGUSR1 turns the counting on or off. A system call stops the child twice.
  long stops = 0;
  int status;
  for (bool counting = false; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
    long signal = WSTOPSIG(status);
    counting ^= signal == SIGUSR1;
    stops += signal == SIGTRAP;
    ptrace(counting ? PTRACE_SYSCALL : PTRACE_CONT, child, NULL,
           (void *)(signal == SIGUSR1 || signal == SIGTRAP ? 0 : signal));
  }
  printf("%ld\n", stops / 2);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
