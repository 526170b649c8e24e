// What an image and the host hand each other. It is part of the image format, so fields are only
// ever added at the end. crates/cpu-exec/src/abi.rs is the host's side.
#pragma once
#include "include/offload_cpu.h"

typedef enum { BASELINE, AVX2, AVX512 } Vectors;

typedef struct Item Item;

// For images built with --check. The host's side says what each kind carries.
typedef struct {
  uint32_t kind;
  const void *address;
  uint64_t size, value;
  const void *origin;
  const char *place;
} Event;

typedef enum { NO, YES, STOP, SUSPEND } Verdict;

typedef struct {
  uint32_t groups[3], group_size[3];
  uint32_t lanes;
  Vectors vectors;
  // At any alignment.
  const void *arguments;
  // For version 1: the top of each work-item's stack. Entries start on the first.
  char *const *stacks;
  // All stacks lie in this range.
  uintptr_t stacks_start, stacks_end;
  // Null unless the host checks this launch.
  void *checker;
  Verdict (*note)(void *checker, const Item *, const Event *);
} Launch;

typedef struct {
  enum __offload_request kind;
  uint32_t source;
  uint64_t mask, value;
  // The head of a chain of frame pointers, which tells where in the kernel the work-item is.
  void *frame;
} Request;

struct Item {
  uint32_t group[3], id[3];
  union {
    // For version 1.
    uint32_t lane;
    // A bit for each of the `width` work-items that is not running.
    uint64_t idle;
  };
  // Other work-items may run on this thread before it returns.
  uint64_t (*ask)(Item *, const Request *);
  // How many work-items from `id` on are running at once, and along which axis. The host sets
  // these to 1 and 0.
  uint16_t width, axis;
};
