// Builds only with the header of LLVM 23, and links only with a library of that ABI.
#include <OffloadExt.h>
#include <offload/OffloadAPI.h>
#include <stdio.h>

static bool print_name(ol_device_handle_t device, void *unused) {
  char name[256];
  ol_queue_handle_t queue;
  bool is_idle = false;
  if (!olGetDeviceInfo(device, OL_DEVICE_INFO_UID, sizeof name, name) &&
      !olCreateQueue(device, &queue) && !olQueryQueue(queue, &is_idle) && is_idle)
    puts(name);
  return unused;
}

int main(void) { return olInit(NULL) || olIterateDevices(print_name, NULL) || olShutDown(); }
