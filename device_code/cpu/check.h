// What an image that is built with --check tells the host. `offload-lower` adds the calls.
#pragma once
#include "requests.h"

// Where the host does not check, as in the stand-in drivers, the answer is always NO.
bool __offload_note(uint32_t kind, const void *address, uint64_t size, uint64_t value,
                    const void *origin, const char *place) {
  const Launch *launch = now.launch;
  if (!launch->checker)
    return false;
  Event event = {kind, address, size, value, origin, place};
  Verdict verdict = launch->note(launch->checker, now.item, &event);
  if (verdict == STOP)
    __offload_trap();
  if (verdict == SUSPEND)
    __offload_suspend();
  return verdict == YES;
}
