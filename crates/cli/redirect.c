// The hook behind `offload run`. Named in LD_AUDIT, it answers the dynamic linker's every search
// for libLLVMOffload with the library in its own folder, ahead of any run path.
//
// It links to nothing. A C library in the audit namespace would be a second one in the process,
// with its own heap and thread-local storage.
#define _GNU_SOURCE
#include <limits.h>
#include <link.h>
#include <stddef.h>

// The Makefile defines HOOK, the name of this file once built, and SONAME.
static char library[PATH_MAX + sizeof SONAME];

// What follows `prefix` in `text`, or NULL if `text` starts with something else.
static const char *after(const char *prefix, const char *text) {
  while (*prefix)
    if (*prefix++ != *text++)
      return NULL;
  return text;
}

static int is_named(const char *name, const char *path) {
  const char *file = path;
  while (*path)
    if (*path++ == '/')
      file = path;
  const char *rest = after(name, file);
  return rest && !*rest;
}

// Leaves in `library` the first of a list of paths that names this hook, if there is one.
static size_t copy_own_path(const char *list) {
  while (*list) {
    size_t length = 0;
    for (; *list && *list != ':'; list++)
      if (length < PATH_MAX)
        library[length++] = *list;
    library[length] = 0;
    if (is_named(HOOK, library))
      return length;
    list += *list == ':';
  }
  return library[0] = 0;
}

// glibc passes a constructor the arguments of `main`.
__attribute__((constructor)) static void find_library(int argc, char **argv, char **environment) {
  (void)argc, (void)argv;
  for (; environment && *environment; environment++) {
    const char *list = after("LD_AUDIT=", *environment);
    size_t length = list ? copy_own_path(list) : 0;
    if (length) {
      char *file = library + length - (sizeof HOOK - 1);
      for (size_t i = 0; i < sizeof SONAME; i++)
        file[i] = SONAME[i];
      return;
    }
  }
}

// The one callback below is the same in every version of the interface.
unsigned la_version(unsigned newest) { return newest < LAV_CURRENT ? newest : LAV_CURRENT; }

// A name with another release's number stands for another ABI, and is left alone.
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned step) {
  (void)cookie;
  int is_ours = step == LA_SER_ORIG && library[0] &&
                (is_named(SONAME, name) || is_named("libLLVMOffload.so", name));
  return is_ours ? library : (char *)name;
}
