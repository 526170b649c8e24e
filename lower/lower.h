// The steps that turn a module of GPU kernels into one for x86-64. README.md explains them.
#pragma once
#include "llvm.h"

// The address space of local memory.
constexpr unsigned LOCAL = 3;

// Bits of a kernel's `uses` in the image format.
enum Uses : uint32_t {
  BARRIER = 1,
  LANES = 2,
  SUSPEND = 4,
  EXIT = 8,
  LIBRARY_LANES = 16,
  CHECKED = 32,
};

// The parameters of a wave function: `Wave` in device_code/cpu/groups.h. From ID on they are in the
// order of the queries in offload_cpu.h, with three axes each up to LANE_COUNT.
enum WaveParameter : unsigned {
  ARGUMENTS,
  FRAME,
  STATE,
  ACTIVE,
  ID,
  GROUP = ID + 3,
  GROUP_COUNT = GROUP + 3,
  GROUP_SIZE = GROUP_COUNT + 3,
  LANE_COUNT = GROUP_SIZE + 3,
  LANE,
  WAVE_PARAMETERS,
};
// What a wave function returns at the kernel's end. Any other result is a barrier's number.
constexpr uint32_t FINISHED = ~0u;

struct Options {
  // The width of a wave, for kernels with lane operations.
  unsigned lanes = 32;
  bool check = false;
};

struct Parameter {
  uint64_t offset, size;
};

// What code can reach through calls, tables and function pointers.
struct Reach {
  uint32_t uses = 0;
  // It can call a library function that returns with a lock held.
  bool holdsLock = false;
  SetVector<GlobalVariable *> locals;
};

struct Kernel {
  std::string name;
  Function *code = nullptr;
  Reach reach;
  std::vector<Parameter> parameters;
  uint64_t staticLocal = 0;
  Function *itemEntry = nullptr, *groupsEntry = nullptr;
};

// The instruction set of a variant, and the work-items that it runs at once.
struct Vectors {
  enum Set { SSE2, AVX2, AVX512 } set;
  unsigned width;
  // A wave is the next work-items of the group, and not a part of one row.
  bool acrossRows = false;
};

// support.cpp
[[noreturn]] void refuse(const Twine &cause);
TargetMachine &x86();
void runPasses(Module &module, StringRef pipeline);
void runPasses(Function &function, StringRef pipeline);
// A function with the attributes of `model`, which `builder` is set to fill. Code that is inlined
// into it keeps its source lines.
Function *createLike(Function &model, FunctionType *type, const Twine &name, IRBuilder<> &builder);
void inlineCall(CallBase &call);
bool calls(const Instruction &instruction, StringRef name);
bool pointsToLocal(const Value *pointer);
// A function of device_code/cpu.
Function *runtime(Module &module, StringRef name);

// retarget.cpp: returns the kernels.
std::vector<Kernel> retarget(Module &module);

// local_memory.cpp
void placeLocalMemory(Module &module);
bool isDynamicLocal(const GlobalVariable &variable);
void findLocalMemoryOnce(Function &function);

// reach.cpp
class Reaches {
public:
  explicit Reaches(Module &module);
  const Reach &of(Function &function);
  const Reach &of(CallBase &call);

private:
  Reach explore(SetVector<Constant *> found);
  std::vector<Constant *> behindPointers;
  // Null stands for a call through a pointer.
  std::map<Function *, Reach> known;
};

// arguments.cpp
std::vector<Parameter> layOutParameters(Function &kernel);
CallInst *callWithBlock(IRBuilder<> &builder, const Kernel &kernel, Value *block);
Align blockAlignment(const Kernel &kernel);

// entries.cpp
void addEntries(Kernel &kernel, Reaches &reaches, const Options &options);

// flatten.cpp
enum class Execution {
  // Work-items may run in any order between barriers, in vectors of any width.
  Independent,
  // The work-items of a wave must run together.
  Lockstep,
  // A work-item may wait for another, so each must run on to its next barrier alone.
  OneByOne,
  // Each work-item needs a stack.
  Unsuited,
};
Execution flatten(Function &wave, Reaches &reaches, const Options &options);

// widen.cpp: replaces `wave`.
Function *widen(Function &wave, Vectors vectors);

// barriers.cpp: returns the size of a wave's frame.
uint64_t cutAtBarriers(Function &wave);
// Marks a variable whose contents never outlive a barrier.
constexpr const char *SCRATCH = "offload.scratch";

// descriptor.cpp
void addDescriptor(Module &module, ArrayRef<Kernel> kernels, ArrayRef<GlobalVariable *> variables,
                   const Options &options);
std::vector<GlobalVariable *> exposeVariables(Module &module);
