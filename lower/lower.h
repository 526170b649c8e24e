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

// The work-items in a row of a group, and in one of merged groups.
constexpr uint32_t MAX_ROW = 1024, MAX_MERGED_ROW = 1 << 20;

// The parameters of a wave function: `Wave` in device_code/cpu/groups.h. From ID on they are in the
// order of the queries in offload_cpu.h, with three axes each up to LANE_COUNT.
enum WaveParameter : unsigned {
  ARGUMENTS,
  FRAME,
  ITEM,
  SUMS,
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
// What a wave function returns at the kernel's end. Any other result says where to go on, and has
// AT_BARRIER unless the wave only pauses there.
constexpr uint32_t FINISHED = ~0u, AT_BARRIER = 1;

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

// How the loop over a group's waves runs one variant. device_code/cpu/groups.h has the same fields.
struct Plan {
  uint32_t width = 1, acrossRows = false;
  // Every lane of every wave has a work-item.
  uint32_t wholeWaves = false;
  // Waves lie along y. The wave function then has its first two ids the other way round.
  uint32_t byColumns = false;
  // Neighbouring groups may be merged into rows of up to `span` work-items, which is 0 if they may
  // not. Their real rows must have `pitch` work-items, unless that is 0.
  uint32_t span = 0, pitch = 0;
  uint32_t hasSums = false, hasPauses = false;
  // The bytes that a wave keeps, or 0 for a kernel with no barrier or pause.
  uint32_t frameSize = 0;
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
// Whether it is a barrier or a pause, at which other waves run.
bool yields(const Instruction &instruction);
// Whether the callee is an intrinsic or a function of the host's C library.
bool isExternal(const CallBase &call);
// Whether it calls none of the image's functions, which may ask what work-item calls them.
bool callsOnlyHost(Function &function);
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
  // Work-items run alone, since one may wait for another or they gain nothing from vectors.
  OneByOne,
  // Each work-item needs a stack.
  Unsuited,
};
// Returns how many calls it inlined. Recursive ones stay. Past `limit` instructions it takes only
// those that ask for it, and those with barriers or lane operations.
size_t inlineCalls(Function &function, Reaches &reaches, size_t limit);
struct Flattened {
  Execution execution;
  // What `mergingPitch` says.
  std::optional<uint32_t> pitch;
};
Flattened flatten(Function &wave, Reaches &reaches, const Options &options);

// merging.cpp: if neighbouring groups can run as one, the length that their rows must have for
// that, or 0 for any. It must see the arithmetic before the optimiser does.
std::optional<uint32_t> mergingPitch(Function &wave);

// costs.cpp
struct Advice {
  // Vectors would spend more on gathers and scatters than they save.
  bool oneByOne;
  bool byColumns;
  // The kernel goes through its arrays in order, so long rows are faster than small tiles.
  bool streams;
};
Advice advise(Function &wave);
// In a grid-stride loop, neighbouring waves use neighbouring memory in the same turn. With a pause
// after each turn they take it together.
void pauseInGridLoops(Function &wave);

// atomics.cpp
// Whether a wave function's instruction may touch memory that its group shares with others.
bool touchesGlobalMemory(Instruction &instruction);
// The marks must be made before widening, and acted on after it.
void markAtomics(Function &wave);
void cheapenAtomics(Function &wave);

// widen.cpp: replaces `wave`.
Function *widen(Function &wave, Vectors vectors);

// barriers.cpp
// Lets the group's other waves run after each turn.
void pauseBetweenTurns(Loop &loop);
// Returns the size of a wave's frame.
uint64_t cutAtBarriers(Function &wave);
// Marks a variable whose contents never outlive a barrier.
constexpr const char *SCRATCH = "offload.scratch";

// check.cpp
void instrument(Module &module, MutableArrayRef<Kernel> kernels, Reaches &reaches);

// descriptor.cpp
// The variables that the host can find, each with its size.
using Variables = std::vector<std::pair<GlobalVariable *, uint64_t>>;
Variables exposeVariables(Module &module);
void addDescriptor(Module &module, ArrayRef<Kernel> kernels, const Variables &variables,
                   const Options &options);
