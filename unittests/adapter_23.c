// Lets tests that are written for LLVM 22's prototypes run on the library for 23. It is loaded in
// front of that library, and defines the calls whose prototype or meaning differs.
#define _GNU_SOURCE
#include <dlfcn.h>

// The header's prototypes keep their types under other names.
#define olInit init_23
#define olCreateEvent create_event_23
#define olLaunchKernel launch_23
#define olMemRegister register_23
#define olMemUnregister unregister_23
#include <OffloadExt.h>
#undef olInit
#undef olCreateEvent
#undef olLaunchKernel
#undef olMemRegister
#undef olMemUnregister

static struct {
  __typeof__(init_23) *init;
  __typeof__(create_event_23) *create_event;
  __typeof__(launch_23) *launch;
  __typeof__(register_23) *register_range;
  __typeof__(unregister_23) *unregister_range;
} library;

__attribute__((constructor)) static void find_functions(void) {
  library.init = dlsym(RTLD_NEXT, "olInit");
  library.create_event = dlsym(RTLD_NEXT, "olCreateEvent");
  library.launch = dlsym(RTLD_NEXT, "olLaunchKernel");
  library.register_range = dlsym(RTLD_NEXT, "olMemRegister");
  library.unregister_range = dlsym(RTLD_NEXT, "olMemUnregister");
}

ol_result_t olInit(void) { return library.init(NULL); }

ol_result_t olCreateEvent(ol_queue_handle_t queue, ol_event_handle_t *event) {
  return library.create_event(queue, OL_EVENT_FLAGS_NONE, event);
}

ol_result_t olMemRegister(ol_device_handle_t device, void *start, size_t size, uint32_t ignored,
                          void **pinned) {
  uint32_t flags = ignored | OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY;
  return library.register_range(device, start, size, flags, pinned);
}

ol_result_t olMemUnregister(ol_device_handle_t device, void *inside) {
  return library.unregister_range(device, inside, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY);
}

// Passes the parameters that lie wholly in the block, so a short one gives too few arguments.
ol_result_t olLaunchKernel(ol_queue_handle_t queue, ol_device_handle_t device,
                           ol_symbol_handle_t kernel, char *block, size_t size,
                           const ol_kernel_launch_size_args_t *shape) {
  if (!block)
    return library.launch(queue, device, kernel, shape, NULL, size, NULL, NULL);
  size_t count = 0, given = 0;
  // If this fails, the launch gives the error.
  olxGetKernelParameterCount(kernel, &count);
  void *pointers[count + 1];
  size_t sizes[count + 1];
  for (olx_kernel_parameter_t it; given < count; given++) {
    if (olxGetKernelParameter(kernel, given, &it) || it.Offset + it.Size > size)
      break;
    pointers[given] = block + it.Offset;
    sizes[given] = it.Size;
  }
  return library.launch(queue, device, kernel, shape, NULL, given, pointers, sizes);
}
