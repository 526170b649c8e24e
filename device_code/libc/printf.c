// The host does the formatting. It asks for the arguments' bytes, and then for each string.
#include "client.h"
#include <stdio.h>

// A pass over a format and its arguments, by the same rules as the host's.
typedef struct {
  va_list list;
  // A string, and the most bytes of it that the format prints.
  const char *string;
  size_t printed;
} Pass;

static int take_int(Pass *pass) { return va_arg(pass->list, int); }

static uint64_t take_word(Pass *pass) { return va_arg(pass->list, uint64_t); }

static bool skip(const char **at, const char *any_of) {
  for (; *any_of; any_of++)
    if (**at == *any_of)
      return ++*at, true;
  return false;
}

static int64_t number(const char **at) {
  int64_t value = 0;
  for (; **at >= '0' && **at <= '9'; ++*at)
    value = value < INT32_MAX ? value * 10 + (**at - '0') : value;
  return value;
}

static int64_t amount(Pass *pass, const char **at) {
  return skip(at, "*") ? take_int(pass) : number(at);
}

// Reads the length modifier, and returns the bits of the integer that it means.
static int64_t integer_bits(const char **at) {
  if (skip(at, "h"))
    return skip(at, "h"), 32;
  if (skip(at, "l"))
    return skip(at, "l"), 64;
  if (skip(at, "w"))
    return skip(at, "f"), number(at);
  return skip(at, "Ljzt") ? 64 : 32;
}

// Takes the arguments of the conversion after a `%`, and returns what follows it.
static const char *conversion(Pass *pass, const char *at) {
  while (skip(&at, "-+ #0")) {
  }
  amount(pass, &at);
  int64_t precision = skip(&at, ".") ? amount(pass, &at) : -1;
  int64_t bits = integer_bits(&at);
  if (skip(&at, "s")) {
    size_t most = precision < 0 ? SIZE_MAX : (size_t)precision;
    if (take_word(pass) == (uintptr_t)pass->string && most > pass->printed)
      pass->printed = most;
  } else if (skip(&at, "fFeEgGaA")) {
    // On every device, `long double` is `double`.
    (void)va_arg(pass->list, double);
  } else if (skip(&at, "pn") || (bits > 32 && skip(&at, "diouxXbB"))) {
    take_word(pass);
  } else if (skip(&at, "c") || (bits > 0 && skip(&at, "diouxXbB"))) {
    take_int(pass);
  } else if (*at) {
    at++;
  }
  return at;
}

static void walk(Pass *pass, const char *format, va_list list) {
  va_copy(pass->list, list);
  while (*format)
    format = *format == '%' ? conversion(pass, format + 1) : format + 1;
  va_end(pass->list);
}

// With a precision, `%s` takes an array that has no NUL, so we read no more than is printed.
static void write_string(Port *port, const char *string, const char *format, va_list list) {
  size_t length = 0;
  if (string) {
    Pass pass = {.string = string};
    walk(&pass, format, list);
    while (length < pass.printed && string[length])
      length++;
  }
  port_write(port, string, length, string ? length + 1 : 0);
}

ONE_OPCODE_AT_A_TIME static int print_as(Opcode opcode, FILE *stream, const char *format,
                                         va_list list) {
  Port port = port_open(opcode);
  if (opcode == OP_PRINTF_STREAM) {
    port.word[0] = (uintptr_t)stream;
    port_exchange(&port);
  }
  port_write_text(&port, format);
  port_exchange(&port);
  // A host that refuses the format answers -1 to this and to all that follows.
  int64_t size = (int64_t)port.word[0];
  size_t bytes = size < 0 ? 0 : (size_t)size;
  // The list points to a block that is laid out as the host expects.
  port_write(&port, list, bytes, bytes);
  for (;;) {
    port_exchange(&port);
    int written = (int)port.word[0];
    const char *string = (const char *)port.word[1];
    if (!__gpu_ballot(port.lanes, string != NULL)) {
      port_close(&port);
      return written;
    }
    write_string(&port, string, format, list);
  }
}

REPLACEABLE int vfprintf(FILE *stream, const char *format, va_list list) {
  if (stream == stdout)
    return print_as(OP_PRINTF_STDOUT, stream, format, list);
  if (stream == stderr)
    return print_as(OP_PRINTF_STDERR, stream, format, list);
  return stream == stdin ? EOF : print_as(OP_PRINTF_STREAM, stream, format, list);
}

REPLACEABLE int vprintf(const char *format, va_list list) { return vfprintf(stdout, format, list); }

REPLACEABLE int fprintf(FILE *stream, const char *format, ...) {
  va_list list;
  va_start(list, format);
  int written = vfprintf(stream, format, list);
  va_end(list);
  return written;
}

REPLACEABLE int printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  int written = vfprintf(stdout, format, list);
  va_end(list);
  return written;
}
