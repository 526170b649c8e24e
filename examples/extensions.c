// Usage: extensions IMAGE    (a build of extensions_kernels.c)
//
// Uses each extension of OffloadExt.h once.
#include "common.h"
#include <OffloadExt.h>
#include <ctype.h>
#include <dlfcn.h>

enum { ROWS = 3, COLUMNS = 4, CAPITALS = 0x78000001 };

static void copy_column(const struct target *target, ol_queue_handle_t queue, int *on_device) {
  int matrix[ROWS][COLUMNS] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}}, column[ROWS];
  CHECK(olMemcpy(queue, on_device, target->device, matrix, target->host, sizeof matrix));
  olx_shape_2d_t shape = {.Width = sizeof(int),
                          .Height = ROWS,
                          .DstRowPitch = sizeof(int),
                          .SrcRowPitch = sizeof matrix[0]};
  CHECK(olxMemcpy2D(queue, column, target->host, on_device + 2, target->device, &shape));
  printf("Column 2: %d %d %d\n", column[0], column[1], column[2]);
}

// Three steps: fetch each lane's text, send it back in capitals, and end.
static olx_rpc_step_t capitalise(olx_rpc_port_t *port, void *user_data) {
  (void)user_data;
  if (port->Steps != 1)
    return port->Steps == 0 ? OLX_RPC_STEP_RECEIVE : OLX_RPC_STEP_DONE;
  for (int lane = 0; lane < 64; lane++) {
    unsigned char *text = port->Strings[lane].Data;
    for (size_t i = 0; port->Lanes >> lane & 1 && i < port->Strings[lane].Size; i++)
      text[i] = toupper(text[i]);
  }
  return OLX_RPC_STEP_SEND;
}

static void serve_kernel(const struct target *target) {
  uint32_t opcode = CAPITALS;
  ol_symbol_handle_t greet;
  ol_kernel_launch_size_args_t one = {1, {1, 1, 1}, {1, 1, 1}, 0};
  CHECK(olxRegisterRpcHandler(opcode, capitalise, NULL, false));
  CHECK(olGetSymbol(target->program, "greet", OL_SYMBOL_KIND_KERNEL, &greet));
  CHECK(olLaunchKernel(NULL, target->device, greet, &opcode, sizeof opcode, &one));
}

// A real program would pass the stream to cublasSetStream. The driver's own fill needs no toolkit.
static void share_stream(const struct target *target, ol_queue_handle_t queue, int *on_device) {
  void *stream, *context;
  ol_result_t refusal = olxGetCudaStream(queue, &stream);
  if (refusal) {
    printf("%s\n", refusal->Details);
    return;
  }
  CHECK(olxGetCudaContext(target->device, &context));
  int (*fill)(void *to, unsigned value, size_t count, void *stream), stored;
  *(void **)&fill = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemsetD32Async");
  if (!fill || fill(on_device, 42, 1, stream) != 0) {
    fprintf(stderr, "cuMemsetD32Async failed\n");
    exit(1);
  }
  CHECK(olMemcpy(queue, &stored, target->host, on_device, target->device, sizeof stored));
  printf("The driver stored %d\n", stored);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "Usage: %s IMAGE\n", argv[0]);
    return 2;
  }
  CHECK(olInit());
  struct target target = find_target(argv[1]);
  ol_queue_handle_t queue;
  void *block;
  CHECK(olCreateQueue(target.device, &queue));
  CHECK(olMemAlloc(target.device, OL_ALLOC_TYPE_DEVICE, sizeof(int[ROWS][COLUMNS]), &block));

  copy_column(&target, queue, block);
  serve_kernel(&target);
  share_stream(&target, queue, block);

  // Another library can now have the block's memory.
  CHECK(olMemFree(block));
  CHECK(olxEmptyMemCache());
  CHECK(olShutDown());
}
