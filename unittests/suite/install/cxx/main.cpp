// Usage: main [IMAGE]
// Runs the kernel `answer` on the first device.
#include <offload/OffloadAPI.h>

#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

extern const unsigned char embedded[];
extern const size_t embedded_size;

static void check(ol_result_t result) {
  if (result)
    throw std::runtime_error(result->Details);
}

int main(int argc, char **argv) {
  std::vector<char> image(embedded, embedded + embedded_size);
  if (argc == 2) {
    std::ifstream file(argv[1], std::ios::binary);
    image.assign(std::istreambuf_iterator<char>(file), {});
  }

  check(olInit());
  std::vector<ol_device_handle_t> devices;
  auto add = [](ol_device_handle_t device, void *list) {
    static_cast<decltype(devices) *>(list)->push_back(device);
    return true;
  };
  check(olIterateDevices(add, &devices));

  ol_program_handle_t program;
  check(olCreateProgram(devices[0], image.data(), image.size(), &program));
  ol_symbol_handle_t kernel;
  check(olGetSymbol(program, "answer", OL_SYMBOL_KIND_KERNEL, &kernel));
  ol_kernel_launch_size_args_t grid{1, {1, 1, 1}, {1, 1, 1}, 0};
  check(olLaunchKernel(nullptr, devices[0], kernel, nullptr, 0, &grid));
  check(olShutDown());
}
