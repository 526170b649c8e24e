// Memory and process control for kernels, served by the host.
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

// Device memory, as from `olMemAlloc`: it outlives the kernel, and the host may copy or free it.
void *malloc(size_t __size);
void *calloc(size_t __count, size_t __size);
void free(void *__block);

// These end the host process. Only `exit` flushes its streams; none runs its `atexit` handlers.
__attribute__((__noreturn__)) void exit(int __status);
__attribute__((__noreturn__)) void _Exit(int __status);
__attribute__((__noreturn__)) void abort(void);

int system(const char *__command);

static __inline__ int abs(int __x) { return __builtin_abs(__x); }
static __inline__ long labs(long __x) { return __builtin_labs(__x); }
static __inline__ long long llabs(long long __x) { return __builtin_llabs(__x); }

#define __DIVISION(name, T)                                                                        \
  typedef struct {                                                                                 \
    T quot, rem;                                                                                   \
  } name##_t;                                                                                      \
  static __inline__ name##_t name(T __x, T __y) {                                                  \
    name##_t __result = {__x / __y, __x % __y};                                                    \
    return __result;                                                                               \
  }
__DIVISION(div, int)
__DIVISION(ldiv, long)
__DIVISION(lldiv, long long)
#undef __DIVISION

#ifdef __cplusplus
}
#endif
