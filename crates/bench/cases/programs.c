// Whole programs. Each reports the milliseconds of one run, and checks what all its runs computed.
#include "bench.h"

static size_t size, count;
static ol_symbol_handle_t scramble;
static ol_queue_handle_t queues[64];
static uint32_t *input, *output, *buffers[4];

static void prepare(size_t words, size_t queue_count) {
  scramble = kernel("scramble");
  input = host_words(words), output = host_words(words);
  for (size_t i = 0; i < queue_count; i++)
    queues[i] = new_queue();
}

static void time_program(void (*work)(void *)) { report("", median_time(work, NULL) * 1e3, "ms"); }

static void join(ol_queue_handle_t waiting, ol_queue_handle_t awaited) {
  ol_event_handle_t event = new_event(awaited);
  OK(olWaitEvents(waiting, &event, 1));
  OK(olDestroyEvent(event));
}

static bool all_scrambled(const uint32_t *out, const uint32_t *in, size_t words, uint64_t salt) {
  while (words--)
    if (out[words] != scrambled(in[words], salt))
      return false;
  return true;
}

// A simulation of `size` cells that looks at one of them every `count` steps.

static size_t steps;
static uint32_t probes;

static void simulate(void *) {
  ol_symbol_handle_t step = kernel("step");
  UPLOAD(queues[0], buffers[0], input, 4 * size);
  for (size_t s = 1; s <= steps; s++) {
    LAUNCH(queues[0], step, size, AT(buffers[s % 2]), AT(buffers[!(s % 2)]), size);
    if (s % count == 0) {
      uint32_t probe = 0;
      DOWNLOAD(queues[0], &probe, buffers[s % 2] + s % size, sizeof probe);
      OK(olSyncQueue(queues[0]));
      probes += probe;
    }
  }
}

static void time_steps(size_t cells, size_t steps_per_look) {
  size = cells, count = steps_per_look, steps = cells > MIB ? 20 : 1000;
  prepare(size, 1);
  buffers[0] = device_memory(4 * size), buffers[1] = device_memory(4 * size);
  time_program(simulate);
  uint32_t *rings[] = {input, output}, expected = 0;
  for (size_t s = 1; s <= steps; s++) {
    for (size_t i = 0; i < size; i++)
      rings[s % 2][i] = stepped(rings[!(s % 2)], i, size);
    expected += s % count ? 0 : rings[s % 2][s % size];
  }
  EXPECT(probes == RUNS * expected);
}

// Each iteration clears a sum, runs `count` kernels with a device copy after every sixth, and reads
// a word back, as a solver does.

enum { ITERATIONS = 200 };

static void solve(void *) {
  ol_symbol_handle_t step = kernel("step");
  UPLOAD(queues[0], buffers[0], input, 4 * size);
  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    OK(olMemFill(queues[0], buffers[2], 4, &(uint32_t){0}, 4 * size));
    for (size_t s = 1; s <= count; s++) {
      LAUNCH(queues[0], step, size, AT(buffers[s % 2]), AT(buffers[!(s % 2)]), size);
      if (s % 6 == 0)
        OK(olMemcpy(queues[0], buffers[2], device, buffers[0], device, 4 * size));
    }
    DOWNLOAD(queues[0], &probes, buffers[2], sizeof probes);
    OK(olSyncQueue(queues[0]));
  }
}

static void solver(size_t cells, size_t kernels) {
  size = cells, count = kernels;
  prepare(size, 1);
  for (int i = 0; i < 3; i++)
    buffers[i] = device_memory(4 * size);
  time_program(solve);
  uint32_t *rings[] = {input, output};
  for (size_t s = 1; s <= ITERATIONS * count; s++)
    for (size_t i = 0; i < size; i++)
      rings[s % 2][i] = stepped(rings[!(s % 2)], i, size);
  EXPECT(probes == input[0]);
}

// `count` pieces of `size` words pass an upload queue, a compute queue and a download queue.

static void run_pipeline(void *) {
  for (size_t piece = 0; piece <= count; piece++) {
    if (piece)
      join(queues[2], queues[1]);
    if (piece < count) {
      UPLOAD(queues[0], buffers[piece % 2], input + piece * size, 4 * size);
      join(queues[1], queues[0]);
      LAUNCH(queues[1], scramble, size, AT(buffers[2 + piece % 2]), AT(buffers[piece % 2]), size, 5);
    }
    if (piece) {
      DOWNLOAD(queues[2], output + (piece - 1) * size, buffers[2 + !(piece % 2)], 4 * size);
      OK(olSyncQueue(queues[2]));
    }
  }
}

static void pipeline(size_t piece_bytes, size_t pieces) {
  size = piece_bytes / 4, count = pieces;
  prepare(size * count, 3);
  for (size_t i = 0; i < LENGTH(buffers); i++)
    buffers[i] = device_memory(4 * size);
  time_program(run_pipeline);
  EXPECT(all_scrambled(output, input, size * count, 5));
}

// Each round, `count` queues work on one array of `size` words, and the first adds their results.

enum { FAN_ROUNDS = 20 };

static void run_fan(void *) {
  ol_symbol_handle_t add_up = kernel("add_up");
  UPLOAD(queues[0], buffers[0], input, 4 * size);
  for (int round = 0; round < FAN_ROUNDS; round++) {
    ol_event_handle_t events[LENGTH(queues)] = {new_event(queues[0])};
    for (size_t part = 1; part <= count; part++) {
      OK(olWaitEvents(queues[part], events, 1));
      LAUNCH(queues[part], scramble, size, AT(buffers[1] + (part - 1) * size), AT(buffers[0]), size, part);
      events[part] = new_event(queues[part]);
    }
    OK(olWaitEvents(queues[0], events + 1, count));
    LAUNCH(queues[0], add_up, size, AT(buffers[0]), AT(buffers[1]), size, count);
    OK(olSyncQueue(queues[0]));
    for (size_t part = 0; part <= count; part++)
      OK(olDestroyEvent(events[part]));
  }
  DOWNLOAD(NULL, output, buffers[0], 4 * size);
}

static void fan_out(size_t words, size_t parts) {
  size = words, count = parts;
  prepare(size, 1 + count);
  buffers[0] = device_memory(4 * size), buffers[1] = device_memory(4 * size * count);
  time_program(run_fan);
  for (size_t i = 0; i < size; i++) {
    uint32_t word = input[i];
    for (int round = 0; round < FAN_ROUNDS; round++)
      word = count * scrambled(word, 0) + count * (count + 1) / 2;
    EXPECT(output[i] == word);
  }
}

// `count` threads, each with a queue, share out requests of up to `size` words.

static void *serve(void *index) {
  unsigned seed = (size_t)index;
  ol_queue_handle_t queue = queues[(size_t)index];
  uint32_t *answer = host_words(size);
  for (size_t request = 0; request < 1024 / count; request++) {
    size_t words = 1 + rand_r(&seed) % size;
    uint32_t *block = device_memory(4 * words);
    UPLOAD(queue, block, input, 4 * words);
    LAUNCH(queue, scramble, words, AT(block), AT(block), words, request);
    DOWNLOAD(queue, answer, block, 4 * words);
    OK(olSyncQueue(queue));
    OK(olMemFree(block));
    EXPECT(all_scrambled(answer, input, words, request));
  }
  free(answer);
  return NULL;
}

static void run_server(void *) { on_threads(count, serve); }

static void server(size_t most_bytes, size_t threads) {
  size = most_bytes / 4, count = threads;
  prepare(size, count);
  time_program(run_server);
}

// A chain of `count` operations, each with a new temporary of a random size up to `size` bytes.
// One word travels along it.

static void run_chain(void *) {
  static unsigned seed = 1;
  uint32_t *before = device_memory(4), expected = 7, word = 0;
  UPLOAD(queues[0], before, &expected, 4);
  for (size_t i = 0; i < count; i++) {
    size_t most = size >> rand_r(&seed) % 12;
    uint32_t *after = device_memory(4 + most / 2 + rand_r(&seed) % (most / 2 + 1));
    LAUNCH(queues[0], scramble, 1, AT(after), AT(before), 1, i);
    OK(olSyncQueue(queues[0]));
    OK(olMemFree(before));
    before = after, expected = scrambled(expected, i);
  }
  DOWNLOAD(NULL, &word, before, 4);
  OK(olMemFree(before));
  EXPECT(word == expected);
}

static void temporaries(size_t most_bytes, size_t operations) {
  size = most_bytes, count = operations;
  prepare(1, 1);
  time_program(run_chain);
}

const struct bench_case programs[] = {
    {"time steps: 100 cells, read every step", time_steps, 100, 1},
    {"time steps: 4,096 cells, read every 250th", time_steps, 4096, 250},
    {"time steps: 100,003 cells, read every 10th", time_steps, 100003, 10},
    {"time steps: 16 Mi cells, read every 5th", time_steps, 16 * MIB, 5},
    {"solver: 12 kernels an iteration, 1,000 cells", solver, 1000, 12},
    {"solver: 24 kernels an iteration, 30,000 cells", solver, 30000, 24},
    {"pipeline: 500 pieces of 12 B", pipeline, 12, 500},
    {"pipeline: 200 pieces of 50,000 B", pipeline, 50000, 200},
    {"pipeline: 32 pieces of 3 MB", pipeline, 3000000, 32},
    {"pipeline: 8 pieces of 128 MiB", pipeline, 128 * MIB, 8},
    {"pipeline: 1 piece of 1 GiB", pipeline, GIB, 1},
    {"fan-out: 4 queues, 1 Mi words", fan_out, MIB, 4},
    {"fan-out: 30 queues, 1,000 words", fan_out, 1000, 30},
    {"requests: 4 threads, up to 256 B", server, 256, 4},
    {"requests: 32 threads, up to 100 kB", server, 100000, 32},
    {"temporaries: up to 8 KiB", temporaries, 8 * KIB, 1000},
    {"temporaries: up to 300 MB", temporaries, 300000000, 500},
    {0},
};
