// C++'s `new` and `delete`, by their mangled names. With no exceptions, a failed `new` traps.
#include <stdlib.h>

#define REPLACEABLE __attribute__((weak))

REPLACEABLE void *_Znwm(size_t size) {
  void *block = malloc(size ? size : 1);
  if (!block)
    __builtin_trap();
  return block;
}

REPLACEABLE void *_Znam(size_t size) { return _Znwm(size); }
REPLACEABLE void _ZdlPv(void *block) { free(block); }
REPLACEABLE void _ZdaPv(void *block) { _ZdlPv(block); }
REPLACEABLE void _ZdlPvm(void *block, size_t) { _ZdlPv(block); }
REPLACEABLE void _ZdaPvm(void *block, size_t) { _ZdaPv(block); }

// `std::nothrow`, and the `new` that takes it.
REPLACEABLE const char _ZSt7nothrow;
REPLACEABLE void *_ZnwmRKSt9nothrow_t(size_t size, void *) { return malloc(size ? size : 1); }
REPLACEABLE void *_ZnamRKSt9nothrow_t(size_t size, void *) { return malloc(size ? size : 1); }
