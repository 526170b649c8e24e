// Usage: callbacks IMAGE SCENE
// Serves the kernels of rpc_custom.c as a client of LLVM 23 does: through the port's memory, with
// no call of the library. The scenes:
//   talk     several packets each way
//   tell     calls that no kernel waits for
//   decline  every callback leaves the call to the library
//   fail     a callback returns an error
#undef NDEBUG
#include <OffloadExt.h>

#include <atomic>
#include <cassert>
#include <cstddef>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>

#define OK(call) assert((call) == OL_SUCCESS)

constexpr unsigned SERVED = 0, FAILED = 0x1000, DECLINED = 0x1001, ITEMS = 96;

struct Header {
  uint64_t mask;
  uint32_t opcode;
};

struct Process {
  uint32_t port_count;
  void *doorbell;
  uint32_t *inbox, *outbox;
  Header *header;
  uint64_t (*packet)[8];
  uint32_t lock[512];
};

struct Port {
  Process *process;
  uint64_t lane_mask;
  uint32_t lane_size, index, out;
  bool has_received, owns_buffer;

  uint32_t opcode() const { return process->header[index].opcode; }

  // Two receives in a row hand the buffer back in between.
  template <class F> void receive(F use) {
    if (has_received)
      hand_back();
    on_each_lane(use);
    has_received = true;
  }

  template <class F> void send(F fill) {
    on_each_lane(fill);
    hand_back();
    has_received = false;
  }

  template <class F> void on_each_lane(F visit) {
    while (!owns_buffer && __atomic_load_n(&process->inbox[index], __ATOMIC_ACQUIRE) == out)
      std::this_thread::yield();
    owns_buffer = true;
    for (uint32_t lane = 0; lane < lane_size; lane++)
      if (process->header[index].mask >> lane & 1)
        visit(process->packet[index * lane_size + lane]);
  }

  void hand_back() {
    __atomic_store_n(&process->outbox[index], out = !out, __ATOMIC_RELEASE);
    owns_buffer = false;
  }
};

static_assert(sizeof(Process) == 2096 && offsetof(Process, packet) == 40);
static_assert(sizeof(Port) == 32 && offsetof(Port, owns_buffer) == 29);

static std::atomic<unsigned> seen, served, inside;
static std::atomic<uint64_t> sum;

static unsigned count_calls(void *, unsigned) { return seen++, DECLINED; }
static unsigned fail(void *, unsigned) { return FAILED; }
static unsigned never(void *, unsigned) { abort(); }

static unsigned serve(void *opened, unsigned lanes) {
  Port &port = *static_cast<Port *>(opened);
  assert(inside++ == 0 && seen == ++served);
  assert(lanes == port.lane_size && port.index < port.process->port_count);
  assert(port.owns_buffer && !port.has_received && port.out == port.process->outbox[port.index]);
  uint32_t opcode = port.opcode();
  if (opcode == 2) {
    // This leaves the buffer for the library to hand back.
    port.receive([](uint64_t *words) { sum += words[0]; });
  } else {
    for (uint64_t bias : {1000 + opcode, 5u}) {
      port.receive([](uint64_t *) {});
      port.send([&](uint64_t *words) { words[0] = words[7] + bias; });
    }
  }
  inside--;
  return SERVED;
}

int main(int, char **argv) {
  static ol_device_handle_t device, host;
  std::ifstream file(argv[1], std::ios::binary);
  std::string image(std::istreambuf_iterator<char>(file), {}), scene = argv[2];
  ol_init_args_t choice = OL_INIT_ARGS_INIT;
  OK(olInit(&choice));
  auto visit = [](ol_device_handle_t next, void *) { return device = device ? device : next, host = next, true; };
  OK(olIterateDevices(visit, nullptr));
  ol_program_handle_t program;
  OK(olCreateProgram(device, image.data(), image.size(), &program));

  auto add = [](ol_device_handle_t of, ol_platform_rpc_cb_t callback) {
    ol_platform_handle_t platform;
    OK(olGetDeviceInfo(of, OL_DEVICE_INFO_PLATFORM, sizeof platform, &platform));
    OK(olPlatformRegisterRPCCallback(platform, callback));
  };
  auto launch = [&](const char *name, auto argument) {
    ol_symbol_handle_t kernel;
    OK(olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &kernel));
    ol_kernel_launch_size_args_t shape = {1, {2, 1, 1}, {ITEMS / 2, 1, 1}, 0};
    ol_kernel_launch_prop_t none = OL_KERNEL_LAUNCH_PROP_END;
    void *pointer = &argument;
    size_t size = sizeof argument;
    OK(olLaunchKernel(nullptr, device, kernel, &shape, &none, 1, &pointer, &size));
  };
  add(host, never);
  add(device, count_calls);
  add(device, count_calls);
  if (scene != "decline") {
    add(device, scene == "fail" ? fail : serve);
    add(device, never);
  }

  uint64_t *answers;
  OK(olMemAlloc(device, OL_ALLOC_TYPE_HOST, 8 * ITEMS, reinterpret_cast<void **>(&answers)));
  for (unsigned round = 1; round <= 3; round++) {
    if (scene == "tell") {
      launch("tell", 2u);
      while (sum != round * ITEMS * (ITEMS - 1) / 2)
        std::this_thread::yield();
      continue;
    }
    if (scene == "decline" && round == 1) {
      auto handler = [](olx_rpc_port_t *port, void *) {
        for (unsigned lane = 0; lane < 64; lane++)
          port->Words[8 * lane] = port->Words[8 * lane + 7] + (port->Steps ? 5 : 1000 + port->Opcode);
        return port->Steps ? OLX_RPC_STEP_DONE : OLX_RPC_STEP_NEXT_TURN;
      };
      OK(olxRegisterRpcHandler(0, handler, nullptr, false));
      OK(olxRegisterRpcHandler(1, handler, nullptr, false));
    }
    launch("talk", answers);
    for (uint64_t id = 0; id < ITEMS; id++)
      assert(answers[id] == (scene == "fail" ? UINT64_MAX : 2 * (id + 1000 + id % 2) + 5));
  }
  assert(seen >= 6);
  OK(olShutDown());
}
