// It compiles only if our header agrees. docs/llvm23.md names the sources of these facts.
#include <OffloadExt.h>

#define FACT(condition) _Static_assert(condition, #condition)

typedef ol_device_handle_t device;
typedef ol_queue_handle_t queue;
typedef ol_event_handle_t event;
typedef const ol_kernel_launch_size_args_t *shape;

// A redeclaration with another type is an error, and so is the use of a name before its declaration.
#define FUNCTION(name, ...)                                                                        \
  FACT(sizeof &name == sizeof &name##WithCodeLoc);                                                 \
  ol_result_t name(__VA_ARGS__), name##WithCodeLoc(__VA_ARGS__, ol_code_location_t *)

FUNCTION(olInit, const ol_init_args_t *);
FUNCTION(olCreateEvent, queue, ol_event_flags_t, event *);
FUNCTION(olLaunchKernel, queue, device, ol_symbol_handle_t, shape, const ol_kernel_launch_prop_t *,
         size_t, void **, const size_t *);
FUNCTION(olMemUnregister, device, void *, uint32_t);
FUNCTION(olQueryQueue, queue, bool *);
FUNCTION(olGetEventElapsedTime, event, event, float *);
FUNCTION(olGetKernelMaxCooperativeGroupCount, device, ol_symbol_handle_t, shape, uint32_t *);
FUNCTION(olMemAllocAligned, device, ol_alloc_type_t, size_t, size_t, void **);
FUNCTION(olMemPrefetch, queue, size_t, const void **, const size_t *, uint32_t);
FUNCTION(olPlatformRegisterRPCCallback, ol_platform_handle_t, unsigned (*)(void *, unsigned));

FACT(sizeof(ol_init_args_t) == 24 && offsetof(ol_init_args_t, NumPlatforms) == 8);
FACT(offsetof(ol_init_args_t, Platforms) == 16);
FACT(sizeof(ol_kernel_launch_prop_t) == 16 && offsetof(ol_kernel_launch_prop_t, data) == 8);
FACT(OL_KERNEL_LAUNCH_PROP_TYPE_NONE == 0 && OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE == 1);
FACT(OL_EVENT_FLAGS_NONE == 0 && OL_EVENT_FLAGS_ENABLE_PROFILING == 1);
FACT(OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY == 1 && OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY == 2);
FACT(OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE == 1 && OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST == 2);
FACT(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF == 28 && OL_DEVICE_INFO_SINGLE_FP_SUPPORT == 29);
FACT(OL_DEVICE_INFO_DOUBLE_FP_SUPPORT == 30 && OL_DEVICE_INFO_HALF_FP_SUPPORT == 31);
FACT(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT == 32 && OL_DEVICE_INFO_LAST == 33);
FACT(OL_ERRC_SYMBOL_KIND == 24);

ol_init_args_t no_choice = OL_INIT_ARGS_INIT;
ol_kernel_launch_prop_t none[] = {OL_KERNEL_LAUNCH_PROP_END};
olx_kernel_launch_prop_t none_for_the_twin[] = {OLX_KERNEL_LAUNCH_PROP_END};
