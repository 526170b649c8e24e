// Kernels for the checker: each has one fault, or none if its name starts with `sound`. A comment
// at the end of a line names the kernels whose findings must give that line.
#include <gpuintrin.h>
#include <stdio.h>
#include <stdlib.h>

// `words` has 256 zeros, and `other` is what the test says.
#define KERNEL(name) __gpu_kernel void name(int *words, int *other)
#define ME __gpu_thread_id(0)
#define GROUP __gpu_block_id(0)
#define ALL (GROUP * __gpu_num_threads(0) + ME)
#define ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)
#define LOAD(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

static __gpu_local int tile[64], neighbour[64];
extern __gpu_local int dynamic[];
static int table[8];
typedef struct {
  char tag;
  double value;
} Padded;

KERNEL(no_barrier) {
  tile[ME] = ME; // no_barrier
  if (ME)
    words[ALL] = tile[ME - 1]; // no_barrier
}

KERNEL(no_second_barrier) {
  tile[ME] = ME;
  for (int round = 0; round < 2; round++) {
    __gpu_sync_threads();
    int next = tile[(ME + 1) % 64]; // no_second_barrier
    tile[ME] = next;                // no_second_barrier
  }
}

KERNEL(lane_sync_across_waves) {
  tile[ME] = ME;
  __gpu_sync_lane(__gpu_lane_mask());
  words[ALL] = ME < 32 ? 0 : tile[ME - 32]; // lane_sync_across_waves
}

KERNEL(lane_sync_of_half_a_wave) {
  tile[ME] = ME;
  __gpu_sync_lane(ME % 32 < 16 ? 0xffff : 0xffff0000);
  words[ALL] = tile[ME ^ 16]; // lane_sync_of_half_a_wave
}

KERNEL(plain_count) { words[GROUP] += 1; } // plain_count

KERNEL(groups_write_one_word) {
  if (!ME)
    words[0] = GROUP; // groups_write_one_word
}

KERNEL(barrier_across_groups) {
  words[ALL] = 1; // barrier_across_groups
  __gpu_sync_threads();
  other[ALL] = words[(ALL + 64) % 256]; // barrier_across_groups
}

KERNEL(plain_read_of_an_atomic) {
  ADD(&words[GROUP], 1);     // plain_read_of_an_atomic
  other[ALL] = words[GROUP]; // plain_read_of_an_atomic
}

KERNEL(byte_inside_a_word) {
  if (ALL == 1)
    words[0] = 1; // byte_inside_a_word
  if (ALL == 2)
    ((char *)words)[2] = 2; // byte_inside_a_word
}

KERNEL(overlapping_copies) { __builtin_memcpy(words + ALL / 2, other, 12); } // overlapping_copies

static void sum_in_last_group(int *words, int *other, bool fences) {
  if (!ME) {
    words[GROUP] = GROUP + 1; // no_fence
    if (fences)
      FENCE();
    tile[0] = ADD(other, 1) + 1 == (int)__gpu_num_blocks(0);
  }
  __gpu_sync_threads();
  if (tile[0] && ME < __gpu_num_blocks(0))
    ADD(&other[1], words[ME]); // no_fence
  if (tile[0] && !ME)
    *other = 0;
}

KERNEL(no_fence) { sum_in_last_group(words, other, false); }

KERNEL(write_after_the_fence) {
  if (ALL == 0) {
    FENCE();
    words[0] = 1; // write_after_the_fence
    ADD(other, 1);
  }
  if (ALL == 1 && LOAD(other))
    words[1] = words[0]; // write_after_the_fence
}

KERNEL(barrier_in_a_branch) {
  if (ME < 16)
    __gpu_sync_threads(); // barrier_in_a_branch
}

KERNEL(barrier_in_an_uneven_loop) {
  for (uint32_t i = 0; i <= ME / 32; i++)
    __gpu_sync_threads(); // barrier_in_an_uneven_loop
}

KERNEL(two_barriers) {
  if (ME % 2)
    __gpu_sync_threads(); // two_barriers
  else
    __gpu_sync_threads(); // two_barriers
}

__attribute__((noinline)) static void wait(void) { __gpu_sync_threads(); }

KERNEL(one_barrier_by_two_calls) {
  if (ME % 2)
    wait();
  else
    wait();
}

KERNEL(past_a_block) { words[ALL + 1] = 1; }                          // past_a_block
KERNEL(before_a_block) { other[ALL] = words[(int)ALL - 1]; }          // before_a_block
KERNEL(into_another_block) { words[other - &words[1] + 1] = 1; }      // into_another_block
KERNEL(astride_a_blocks_end) { __builtin_memset(words + 255, 0, 8); } // astride_a_blocks_end
KERNEL(past_a_global) { words[ALL] = table[ME]; }                     // past_a_global
KERNEL(past_local_memory) { neighbour[ME] = tile[ME + 1] = 0; }       // past_local_memory
KERNEL(past_dynamic_memory) { dynamic[2 * ME] = 0; }                  // past_dynamic_memory
KERNEL(null_pointer) { *(int *)(uintptr_t)words[0] = 1; }             // null_pointer
KERNEL(reads_other) { words[ALL] = *other; }                          // reads_other

KERNEL(after_its_own_free) {
  if (ALL)
    return;
  int *block = malloc(40);
  free(block);
  // The host has finished that call once it has answered this one.
  for (int i = 0; i < 64; i++)
    fflush(stdout);
  *block = 1; // after_its_own_free
}

KERNEL(half_of_a_tile) {
  if (ME < 32)
    tile[ME] = 1;
  __gpu_sync_threads();
  words[ALL] = tile[63 - ME]; // half_of_a_tile
}

KERNEL(counts_never_cleared) { ADD(&tile[ME % 4], 1); } // counts_never_cleared

KERNEL(left_by_the_last_group) {
  if (GROUP == 0)
    dynamic[ME] = 1;
  words[ALL] = dynamic[ME]; // left_by_the_last_group
}

KERNEL(volatile_across_waves) {
  volatile int *part = tile;
  part[ME] = 1;
  __gpu_sync_threads();
  for (uint32_t step = 32; step; step /= 2)
    part[ME] += part[ME ^ step]; // volatile_across_waves
}

// The groups that wait for the lock must end too.
KERNEL(lock_without_fences) {
  if (ME)
    return;
  while (__atomic_exchange_n(other, 1, __ATOMIC_RELAXED)) {
  }
  words[0]++; // lock_without_fences
  __atomic_store_n(other, 0, __ATOMIC_RELAXED);
}

KERNEL(past_a_chosen_block) {
  int *lower = words < other ? words : other, *higher = words < other ? other : words;
  lower[higher - lower] = 1; // past_a_chosen_block
}

KERNEL(misaligned) { *(uint64_t *)(words + 1) = 1; } // misaligned

KERNEL(sound_swap_loop) {
  int seen = other[1];
  while (!__atomic_compare_exchange_n(&other[1], &seen, seen + 1, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

KERNEL(sound_wait_for_a_later_work_item) {
  if (ME == 63) {
    words[GROUP] = 64;
    __atomic_store_n(&other[2 + GROUP], 1, __ATOMIC_RELEASE);
  }
  if (ME == 0) {
    while (!__atomic_load_n(&other[2 + GROUP], __ATOMIC_ACQUIRE)) {
    }
    ADD(&other[1], words[GROUP]);
  }
}

KERNEL(sound_members_not_in_use) {
  typedef struct {
    int used, spare;
    unsigned low : 4, high : 4;
  } Record;
  static __gpu_local Record records[64];
  Record *own = &records[ME];
  own->used = 1, own->low = 1;
  Record copy = *own;
  own[0] = copy;
  ADD(&other[1], copy.used * copy.low);
}

// A pointer to element -1 may lie in another block.
__gpu_kernel void sound_from_one(int *before) { before[ALL + 1] = 1; }

__gpu_kernel void touches_each_page(int *words) { words[256 * ALL] = 1; }

KERNEL(sound_last_group) { sum_in_last_group(words, other, true); }

KERNEL(sound_atomics) {
  if (ME < 4)
    tile[ME] = 0;
  __gpu_sync_threads();
  ADD(&tile[ME % 4], 1);
  __gpu_sync_threads();
  if (ME < 4)
    __atomic_fetch_add(&other[1], tile[ME], __ATOMIC_SEQ_CST);
}

KERNEL(sound_lock) {
  while (__atomic_exchange_n(other, 1, __ATOMIC_ACQUIRE))
    __gpu_thread_suspend();
  other[1]++;
  __atomic_store_n(other, 0, __ATOMIC_RELEASE);
}

// Each group hears of all earlier ones through the one before it.
KERNEL(sound_chain) {
  words[ALL] = 1;
  if (!ME)
    while (GROUP && !LOAD(&other[1 + GROUP]))
      __gpu_thread_suspend();
  __gpu_sync_threads();
  if (!ME) {
    FENCE();
    ADD(&other[2 + GROUP], 1);
  }
  ADD(&other[1], words[ME]);
}

KERNEL(sound_lane_syncs) {
  tile[ME] = 1;
  for (uint32_t step = 16; step; step /= 2) {
    __gpu_sync_lane(0xffffffff);
    if (ME % 32 < step)
      tile[ME] += tile[ME + step];
  }
  if (ME % 32 == 0)
    ADD(&other[1], tile[ME]);
}

static void fold_in_lockstep(volatile int *part) {
  for (uint32_t step = 32; step; step /= 2)
    part[ME] += part[ME + step];
}

KERNEL(sound_lockstep) {
  tile[ME] = 1;
  __gpu_sync_threads();
  if (ME < 32)
    fold_in_lockstep(tile);
  if (!ME)
    ADD(&other[1], tile[0]);
}

KERNEL(sound_bytes_flags_and_padding) {
  static __gpu_local Padded padded[64];
  Padded *own = &padded[ME];
  ((char *)words)[ALL] = ME;
  other[0] = 1;
  own->tag = 1, own->value = "text"[ME % 4] + table[ME % 8];
  Padded copy = *own;
  ADD(&other[1], copy.tag);
}

// The end of one block may be the start of another.
__gpu_kernel void sound_range(int *first, int *last) {
  if (ALL < last - first)
    last[-1 - (int)ALL] = 1;
}

KERNEL(sound_host_calls) {
  int *block = malloc(8);
  block[1] = ME;
  ADD(&other[1], block[1] == (int)ME);
  free(block);
  fprintf(stdout, "%s", "");
}
