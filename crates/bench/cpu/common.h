// What the programs that time peer_kernels.c share.
#pragma once
#include <OffloadAPI.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MI = 1 << 20 };

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

typedef struct {
  float *out, *a, *b;
  int n;
} Arguments;

// On one core the process's own time is the time that it takes, and other processes do not add to
// it.
static double milliseconds(void) {
  static cpu_set_t cores;
  REQUIRE(CPU_COUNT(&cores) || !sched_getaffinity(0, sizeof cores, &cores));
  struct timespec now;
  clock_gettime(CPU_COUNT(&cores) == 1 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  REQUIRE(file && !fseek(file, 0, SEEK_END));
  char *bytes = malloc(*size = ftell(file));
  rewind(file);
  REQUIRE(fread(bytes, 1, *size, file) == *size && !fclose(file));
  return bytes;
}

static bool take_first(ol_device_handle_t first, void *out) {
  *(ol_device_handle_t *)out = first;
  return false;
}

static ol_device_handle_t start(void) {
  ol_device_handle_t device;
  REQUIRE(!olInit() && !olIterateDevices(take_first, &device));
  return device;
}

static ol_program_handle_t load(ol_device_handle_t device, const char *path) {
  size_t size;
  char *bytes = read_file(path, &size);
  ol_program_handle_t program;
  REQUIRE(!olCreateProgram(device, bytes, size, &program));
  free(bytes);
  return program;
}

static Arguments random_arguments(ol_device_handle_t device, size_t words) {
  float *blocks[3];
  for (int i = 0; i < 3; i++) {
    REQUIRE(!olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, 4 * words, (void **)&blocks[i]));
    for (size_t word = 0; word < words; word++)
      blocks[i][word] = rand() % 16;
  }
  return (Arguments){blocks[0], blocks[1], blocks[2], 0};
}
