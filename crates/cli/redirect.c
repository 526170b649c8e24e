// The hook behind `offload run`. Named in LD_AUDIT, it answers the dynamic linker's every search
// for libLLVMOffload with the library of that release in its own folder, ahead of any run path.
// It also tells the watcher (src/watcher.rs) what the program loads.
//
// It links to nothing. A C library in the audit namespace would be a second one in the process,
// with its own heap and thread-local storage. The dynamic linker calls it under a lock.
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

// The Makefile defines HOOK, the name of this file once built, and SONAMES, the oldest first.
#define LINK_NAME "libLLVMOffload.so"
static const char sonames[][32] = {SONAMES};
enum { RELEASES = sizeof sonames / sizeof *sonames };

static struct library {
  char path[PATH_MAX + sizeof *sonames];
  // While it goes by `path`: its entry, and the name that the dynamic linker gave it.
  struct link_map *renamed;
  char *given_name;
} libraries[RELEASES];

static struct sockaddr_un watcher = {.sun_family = AF_UNIX};
static size_t watcher_name_length;

// Returns minus the error's number on failure.
static long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

// What follows `prefix` in `text`, or NULL if `text` starts with something else.
static const char *after(const char *prefix, const char *text) {
  while (*prefix)
    if (*prefix++ != *text++)
      return NULL;
  return text;
}

static int is_same(const char *a, const char *b) {
  const char *rest = after(a, b);
  return rest && !*rest;
}

// Where the file's name starts.
static size_t folder_length(const char *path) {
  size_t length = 0;
  for (size_t i = 0; path[i]; i++)
    if (path[i] == '/')
      length = i + 1;
  return length;
}

static const char *file_name(const char *path) { return path + folder_length(path); }

// Copies what comes before `end` or the NUL, as far as there is room, and returns that length.
static size_t copy(char *to, size_t room, const char *from, char end) {
  size_t length = 0;
  for (; length + 1 < room && from[length] && from[length] != end; length++)
    to[length] = from[length];
  to[length] = 0;
  return length;
}

// The libraries lie beside the first of a list of paths that names this hook.
static void find_libraries(const char *list) {
  static char hook[PATH_MAX];
  do {
    list += *list == ':';
    list += copy(hook, sizeof hook, list, ':');
  } while (*list && !is_same(HOOK, file_name(hook)));

  for (int i = 0; i < RELEASES && is_same(HOOK, file_name(hook)); i++) {
    size_t folder = copy(libraries[i].path, folder_length(hook) + 1, hook, 0);
    copy(libraries[i].path + folder, sizeof *sonames, sonames[i], 0);
  }
}

// glibc passes a constructor the arguments of `main`.
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
  (void)argc, (void)argv;
  for (const char *value; environment && *environment; environment++) {
    if ((value = after("LD_AUDIT=", *environment)))
      find_libraries(value);
    // The name of an abstract socket follows a NUL.
    if ((value = after("LIBOFFLOAD_WATCHER=", *environment)))
      watcher_name_length = copy(watcher.sun_path + 1, sizeof watcher.sun_path - 1, value, 0);
  }
}

// The watcher may be gone, so this never waits and ignores failures.
static void tell_watcher(char news) {
  if (!watcher_name_length)
    return;
  long socket = system_call(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, 0, 0, 0);
  if (socket < 0)
    return;
  size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + watcher_name_length;
  system_call(SYS_sendto, socket, (long)&news, 1, MSG_DONTWAIT, (long)&watcher, size);
  system_call(SYS_close, socket, 0, 0, 0, 0, 0);
}

static struct library *with_soname(const char *name) {
  for (int i = 0; i < RELEASES; i++)
    if (is_same(sonames[i], name))
      return &libraries[i];
  return NULL;
}

// Follows symbolic links to the last name that has a release's number, and gives our library of
// that release, or NULL if we have none. Where there is no such name, that is the oldest.
static struct library *behind_link(const char *link, int *exists) {
  static char path[2 * PATH_MAX], target[PATH_MAX];
  struct library *library = &libraries[0];
  copy(path, sizeof path, link, 0);
  // Linux gives up after as many.
  for (int hops = 0; hops < 40; hops++) {
    long length = system_call(SYS_readlink, (long)path, (long)target, sizeof target - 1, 0, 0, 0);
    *exists = length == -EINVAL;
    if (length < 0)
      break;
    target[length] = 0;
    if (after(LINK_NAME ".", file_name(target)))
      library = with_soname(file_name(target));
    size_t kept = *target == '/' ? 0 : folder_length(path);
    copy(path + kept, sizeof path - kept, target, 0);
  }
  return library;
}

// The callbacks below are the same in every version of the interface.
unsigned la_version(unsigned newest) { return newest < LAV_CURRENT ? newest : LAV_CURRENT; }

// The answer to the latest search, if that is ours.
static struct library *answer;

// It is called with the name that was asked for, and if that has no slash, with each path that the
// dynamic linker tries. A name with another release's number stands for another ABI.
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned step) {
  (void)cookie;
  const char *file = file_name(name);
  answer = with_soname(file);
  if (is_same(LINK_NAME, file) && (file != name || step != LA_SER_ORIG)) {
    int exists;
    answer = behind_link(name, &exists);
    // The system's own folders come last, and it may have no such library.
    if (!exists && step != LA_SER_ORIG && step != LA_SER_DEFAULT)
      answer = NULL;
  }
  if (answer && !answer->path[0])
    answer = NULL;
  return answer ? answer->path : (char *)name;
}

unsigned la_objopen(struct link_map *object, Lmid_t namespace, uintptr_t *cookie) {
  (void)namespace, (void)cookie;
  const char *file = file_name(object->l_name);
  if (answer && after(LINK_NAME, file)) {
    tell_watcher('L');
    // After a search it bears the path that was tried, where a debugger would read another file.
    if (!is_same(answer->path, object->l_name) && !answer->renamed) {
      answer->renamed = object;
      answer->given_name = object->l_name;
      object->l_name = answer->path;
    }
  } else if (after(LINK_NAME, file)) {
    tell_watcher('R');
  } else if (after("libomptarget.so", file)) {
    tell_watcher('O');
  }
  return 0;
}

// The dynamic linker frees the name that it gave. A cookie starts as the object's entry.
unsigned la_objclose(uintptr_t *cookie) {
  for (struct library *it = libraries; it < libraries + RELEASES; it++)
    if ((uintptr_t)it->renamed == *cookie) {
      it->renamed->l_name = it->given_name;
      it->renamed = NULL;
    }
  return 0;
}
