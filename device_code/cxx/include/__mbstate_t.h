// libc++ names this type in <iosfwd>, and would look for it in the C library.
#pragma once

typedef struct {
  int __state;
} mbstate_t;
