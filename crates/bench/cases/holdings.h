// What the process holds, as the system and the CUDA driver report it.
#ifndef HOLDINGS_H
#define HOLDINGS_H

#include <dlfcn.h>
#include <stdio.h>

static inline double process_status(const char *format) {
  char line[256];
  double value = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status) && sscanf(line, format, &value) != 1)
    continue;
  if (status)
    fclose(status);
  return value;
}

// A function of the CUDA driver, if the library has loaded that. A program that imports `dlopen`
// might wait through the driver, and so gets no batching. This one only asks it for figures.
static inline void *from_driver(const char *name) {
  void *(*open_library)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
  void *driver = open_library("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver ? dlsym(driver, name) : NULL;
}

// False if the driver cannot say.
static inline bool free_device_memory(size_t *bytes) {
  int (*get_info)(size_t *, size_t *) = from_driver("cuMemGetInfo_v2");
  return get_info && !get_info(bytes, &(size_t){0});
}

#endif
