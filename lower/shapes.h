// How a kernel's values and branches differ between the lanes of a wave.
#pragma once
#include "lower.h"

struct Shape {
  enum Kind {
    // Only while the analysis runs.
    Unknown,
    // In each active lane, the value is a base plus `stride` times the lane's number.
    Strided,
    // The same if a test passes when the code runs, as when no index wraps round.
    Likely,
    Varying,
  } kind = Unknown;
  int64_t stride = 0;

  bool isUniform() const { return kind == Strided && stride == 0; }
  bool hasStride() const { return kind == Strided || kind == Likely; }
  bool operator!=(Shape other) const { return kind != other.kind || stride != other.stride; }
};

// `enum __offload_request` in device_code/cpu/include/offload_cpu.h.
enum class LaneOperation { Mask = 4, Sync, ReadFirst, Ballot, Shuffle, MatchAny, MatchAll };

// The operands of a call of `__offload_lanes`.
struct LaneCall {
  explicit LaneCall(Instruction &call)
      : operation(LaneOperation(cast<ConstantInt>(call.getOperand(0))->getZExtValue())),
        mask(call.getOperand(1)), value(call.getOperand(2)), source(call.getOperand(3)) {}
  LaneOperation operation;
  Value *mask, *value, *source;
};

// A wave visits the blocks in one order, in which each loop is unbroken and ends with its latch.
// After each block it goes to the earliest one at which lanes are waiting. So a branch on which all
// lanes agree stays a jump, and lanes that parted meet again as soon as they can.
class Shapes {
public:
  // The function must be reducible, with simplified loops in LCSSA form.
  // Lanes differ in the parameter `axis`.
  explicit Shapes(Function &wave, unsigned axis = ID);

  Shape of(Value *value) const;
  // Whether this instruction's stride holds only if its own first and last lanes show it.
  bool needsTest(Instruction &instruction) const { return tested.contains(&instruction); }
  bool branchesTogether(BasicBlock &block) const;
  // The places in `order` of the blocks at which other lanes may be waiting while this one runs.
  const std::set<unsigned> &waitingAt(BasicBlock &block) const { return waiting[place.at(&block)]; }

  DominatorTree dominators;
  LoopInfo loops;
  std::vector<BasicBlock *> order;
  DenseMap<BasicBlock *, unsigned> place;

private:
  void appendLoop(Loop *loop, ArrayRef<BasicBlock *> topological);
  void followBranches();
  Shape derive(Instruction &instruction);
  Shape deriveLinear(Instruction &instruction);
  Shape deriveMonotonic(Instruction &instruction);
  bool extendsExactly(CastInst &extension);

  std::vector<std::set<unsigned>> waiting;
  DenseMap<Value *, Shape> shapes;
  DenseSet<Instruction *> tested;
  bool changed = false;
  TargetLibraryInfoImpl libraryFacts;
  TargetLibraryInfo library;
  AssumptionCache assumptions;

public:
  ScalarEvolution evolution;
};

// Lanes up to this many elements apart share an access, which leaves gaps.
constexpr int64_t MAX_STEP = 8;

// The bytes from one lane's copy of a variable to the next lane's.
uint64_t laneStride(AllocaInst &variable);
// Marks a variable whose copies are interleaved, with the size of its elements.
constexpr const char *INTERLEAVED = "offload.interleaved";
