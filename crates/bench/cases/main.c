// `cases` lists the cases. `cases TABLE NAME IMAGE...` runs one and prints its figures.
#include <pthread.h>
#include <stdio.h>

#include "../../../examples/common.h"
#include "bench.h"

ol_device_handle_t host, device;
static ol_program_handle_t program;
static char **images;

void require_success(ol_result_t result, const char *call) { check(result, call); }

void expect(bool holds, const char *claim) {
  if (!holds && !getenv("STAND_IN_CUDA_INSTANT")) {
    fprintf(stderr, "wrong result: %s\n", claim);
    exit(1);
  }
}

void report(const char *what, double value, const char *unit) {
  printf("figure\t%s\t%s\t%g\n", what, unit, value);
}

void report_at(const char *what, const char *when, double value, const char *unit) {
  char label[64];
  snprintf(label, sizeof label, "%s %s", what, when);
  report(label, value, unit);
}

void report_each(double start, size_t count) { report("", (NOW() - start) / count * 1e9, "ns"); }

double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static int by_value(const void *a, const void *b) {
  double first = *(const double *)a, second = *(const double *)b;
  return first < second ? -1 : first > second;
}

double percentile(double *values, size_t count, int percent) {
  qsort(values, count, sizeof *values, by_value);
  return values[count * percent / 100];
}

double median_time(void (*work)(void *), void *state) {
  double times[RUNS];
  for (int run = 0; run < RUNS; run++) {
    times[run] = -NOW();
    work(state);
    times[run] += NOW();
  }
  return percentile(times + 1, RUNS - 1, 50);
}

void on_threads(size_t count, void *(*work)(void *)) {
  pthread_t *threads = malloc(count * sizeof *threads);
  for (size_t i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, work, (void *)i))
      fputs("cannot start a thread\n", stderr), exit(1);
  while (count--)
    pthread_join(threads[count], NULL);
  free(threads);
}

ol_symbol_handle_t kernel(const char *name) {
  ol_symbol_handle_t found;
  OK(olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &found));
  return found;
}

ol_queue_handle_t new_queue(void) {
  ol_queue_handle_t queue;
  OK(olCreateQueue(device, &queue));
  return queue;
}

ol_event_handle_t new_event(ol_queue_handle_t queue) {
  ol_event_handle_t event;
  OK(olCreateEvent(queue, &event));
  return event;
}

void *device_memory(size_t bytes) {
  void *block;
  OK(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, bytes, &block));
  return block;
}

uint32_t *host_words(size_t words) {
  uint32_t *memory = malloc(words * sizeof *memory);
  if (!memory)
    perror("host memory"), exit(1);
  for (size_t i = 0; i < words; i++)
    memory[i] = scrambled(i, 1);
  return memory;
}

void launch(ol_queue_handle_t queue, ol_symbol_handle_t symbol, size_t items, void *arguments,
            size_t size) {
  uint32_t group = items < 256 ? items : 256;
  ol_kernel_launch_size_args_t shape = {1, {(items + group - 1) / group, 1, 1}, {group, 1, 1}, 0};
  OK(olLaunchKernel(queue, device, symbol, arguments, size, &shape));
}

struct counter new_counter(void) {
  struct counter counter = {kernel("count"), device_memory(sizeof(uint64_t)), 0};
  UPLOAD(NULL, counter.word, &counter.launches, sizeof(uint64_t));
  return counter;
}

void count_on(ol_queue_handle_t queue, struct counter *counter) {
  LAUNCH(queue, counter->kernel, 1, AT(counter->word));
  counter->launches++;
}

void check_counter(const struct counter *counter) {
  uint64_t counted = 0;
  DOWNLOAD(NULL, &counted, counter->word, sizeof counted);
  EXPECT(counted == counter->launches);
}

static bool note_device(ol_device_handle_t candidate, void *) {
  ol_device_type_t type;
  OK(olGetDeviceInfo(candidate, OL_DEVICE_INFO_TYPE, sizeof type, &type));
  if (type == OL_DEVICE_TYPE_HOST)
    host = candidate;
  else if (!device)
    device = candidate;
  return true;
}

static void *do_nothing(void *) { return NULL; }

ol_program_handle_t load_program(const char *source) {
  program = NULL;
  for (char **path = images; !program && *path; path++) {
    const char *slash = strrchr(*path, '/');
    if (strncmp(slash ? slash + 1 : *path, source, strlen(source)))
      continue;
    size_t size;
    bool suits;
    char *image = read_image(*path, &size);
    OK(olIsValidBinary(device, image, size, &suits));
    // LLVM's library loads PTX that ends with a NUL, although it calls it invalid.
    image[size] = 0;
    if (suits || strstr(*path, ".ptx"))
      olCreateProgram(device, image, size + !suits, &program);
    free(image);
  }
  if (!program)
    fprintf(stderr, "no image of %s loads on the device\n", source), exit(1);
  return program;
}

static void start(void) {
  // Every real driver starts threads. Until there is one, the C library's locks skip their atomics.
  on_threads(1, do_nothing);
  OK(olInit());
  OK(olIterateDevices(note_device, NULL));
  if (!device)
    fputs("no device\n", stderr), exit(1);
  load_program("bench_kernels");
  char name[256];
  OK(olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, sizeof name, name));
  printf("device\t%s\n", name);
}

static const struct {
  const char *name;
  const struct bench_case *cases;
} tables[] = {{"programs", programs}, {"calls", calls}, {"scale", scale},
              {"blocks", blocks}, {"loaded", loaded}, {"resources", resources},
              {"service", service}};

int main(int argc, char **argv) {
  for (size_t t = 0; t < LENGTH(tables); t++)
    for (const struct bench_case *c = tables[t].cases; c->name; c++) {
      if (argc == 1)
        printf("%s\t%s\n", tables[t].name, c->name);
      if (argc < 4 || strcmp(argv[1], tables[t].name) || strcmp(argv[2], c->name))
        continue;
      images = argv + 3;
      start();
      c->run(c->first, c->second);
      fflush(stdout);
      // Tearing down is no part of any figure, and takes minutes with some libraries.
      _Exit(0);
    }
  if (argc > 1)
    fputs("usage: cases [TABLE NAME IMAGE...]\n", stderr);
  return argc > 1;
}
