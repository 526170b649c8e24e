// What the cases share. They use the public API alone, so one binary measures any library.
#ifndef BENCH_H
#define BENCH_H

#include <OffloadAPI.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "arithmetic.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define LENGTH(array) (sizeof(array) / sizeof *(array))

// A case runs in a process of its own. Each list ends with an empty one.
struct bench_case {
  const char *name;
  void (*run)(size_t first, size_t second);
  size_t first, second;
};
extern const struct bench_case programs[], calls[], scale[], blocks[], loaded[], resources[],
    service[];

extern ol_device_handle_t host, device;

#define OK(call) require_success(call, #call)
void require_success(ol_result_t result, const char *call);

// Passes without looking on a driver that runs no kernels.
#define EXPECT(result) expect(result, #result)
void expect(bool holds, const char *claim);

// Gives the runner one figure. Lower is better. `what` may be empty.
void report(const char *what, double value, const char *unit);
void report_at(const char *what, const char *when, double value, const char *unit);

// Reports the nanoseconds since `start` for each of `count` operations.
void report_each(double start, size_t count);

double seconds_on(clockid_t clock);
#define NOW() seconds_on(CLOCK_MONOTONIC)

// Sorts the values.
double percentile(double *values, size_t count, int percent);

// The median seconds of several runs of `work`, after one that warms up.
enum { RUNS = 6 };
double median_time(void (*work)(void *state), void *state);

void on_threads(size_t count, void *(*work)(void *index));

// Loads the first image of NAME.c that suits the device. `kernel` looks in the last one loaded.
ol_program_handle_t load_program(const char *name);
ol_symbol_handle_t kernel(const char *name);
ol_queue_handle_t new_queue(void);
ol_event_handle_t new_event(ol_queue_handle_t queue);
void *device_memory(size_t bytes);

// Pageable memory that holds a fixed sequence of words.
uint32_t *host_words(size_t words);

#define UPLOAD(queue, to, from, bytes) OK(olMemcpy(queue, to, device, from, host, bytes))
#define DOWNLOAD(queue, to, from, bytes) OK(olMemcpy(queue, to, host, from, device, bytes))

// Launches at least `items` work-items. Every argument is a pointer or a 64-bit number.
#define LAUNCH(queue, symbol, items, ...)                                                          \
  launch(queue, symbol, items, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))
#define AT(pointer) ((uint64_t)(uintptr_t)(pointer))
void launch(ol_queue_handle_t queue, ol_symbol_handle_t symbol, size_t items, void *arguments,
            size_t size);

// A word on the device that a chain of launches counts up.
struct counter {
  ol_symbol_handle_t kernel;
  uint64_t *word, launches;
};
struct counter new_counter(void);
void count_on(ol_queue_handle_t queue, struct counter *counter);
void check_counter(const struct counter *counter);

#endif
