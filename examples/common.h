// What every example needs: checking results, and finding a device that takes an image.
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static void check(ol_result_t result, const char *call) {
  if (result != OL_SUCCESS) {
    fprintf(stderr, "%s\n  failed: %s\n", call, result->Details);
    exit(1);
  }
}

static inline void *read_image(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long end = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void *image = end < 0 ? NULL : malloc(end + 1);
  if (!image || fseek(file, 0, SEEK_SET) != 0 || fread(image, 1, end, file) != (size_t)end) {
    perror(path);
    exit(1);
  }
  fclose(file);
  *size = end;
  return image;
}

struct target {
  const void *image;
  size_t image_size;
  ol_device_handle_t host, device;
  ol_program_handle_t program;
  char name[256];
};

static bool consider(ol_device_handle_t device, void *data) {
  struct target *target = data;
  ol_device_type_t type;
  CHECK(olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, sizeof type, &type));
  if (type == OL_DEVICE_TYPE_HOST) {
    target->host = device;
    return true;
  }
  if (target->device)
    return true;

  CHECK(olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, sizeof target->name, target->name));
  bool suits;
  CHECK(olIsValidBinary(device, target->image, target->image_size, &suits));
  if (suits) {
    CHECK(olCreateProgram(device, target->image, target->image_size, &target->program));
    target->device = device;
  } else {
    fprintf(stderr, "The image has no code for %s; `offload cc --target` adds it.\n", target->name);
  }
  return true;
}

// Loads the image on the first device that takes it. GPUs come first.
static inline struct target load_on_first_device(const void *image, size_t size) {
  struct target target = {.image = image, .image_size = size};
  CHECK(olIterateDevices(consider, &target));
  if (!target.device) {
    fprintf(stderr, "No device to run on. Set OFFLOAD_BACKENDS=cpu to use the CPU device, or\n"
                    "OFFLOAD_LOG=info to see why no GPU was found.\n");
    exit(1);
  }
  return target;
}

// The same for an image in a file.
static inline struct target find_target(const char *path) {
  size_t size;
  void *image = read_image(path, &size);
  struct target target = load_on_first_device(image, size);
  free(image);
  return target;
}

#endif
