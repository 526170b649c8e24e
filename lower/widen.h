// Turns a wave function for one work-item into one for a vector of them, each in a lane.
#pragma once
#include "shapes.h"

class Widener {
public:
  // `ids` are the values in `scalar` that give a work-item's place in its group.
  Widener(Function &scalar, Vectors vectors, std::array<Value *, 3> ids);
  Function *run();

private:
  // What stands for a value. `base` is present if it has a stride, `holds` if that is only likely,
  // and `lanes` unless the stride is certain.
  struct Parts {
    Value *base = nullptr, *holds = nullptr, *lanes = nullptr;
  };

  // widen.cpp: control flow.
  void emitBlock(BasicBlock &block);
  void emitBranch(BasicBlock &block);
  void sendLanes(BasicBlock &from, BasicBlock &to, Value *lanes);
  void forgetAtLoopHeaders();
  Parts &slotsFor(DenseMap<Value *, Parts> &slots, Instruction &value);
  AllocaInst *variable(Type *type);
  Parts read(Parts slots);
  void write(Parts slots, Parts parts);
  Value *choose(Value *likely, function_ref<Value *()> fast, function_ref<Value *()> slow);

  // widen_values.cpp: the forms of values, and arithmetic.
  Parts partsOf(Value *value);
  Parts partsAs(Shape shape, Value *value);
  Value *baseOf(Value *value) { return partsOf(value).base; }
  Value *lanesOf(Value *value);
  Type *wide(Type *type);
  Value *splat(Value *value);
  Value *blend(Value *lanes, Value *fresh, Value *old);
  Value *advance(Value *base, Value *lanes, int64_t stride);
  Value *laneNumbers();
  Value *bits(Value *lanes);
  Value *any(Value *lanes) { return builder.CreateIsNotNull(bits(lanes)); }
  Value *lowestOf(Value *set);
  Parts emit(Instruction &instruction);
  Instruction *copyWith(Instruction &instruction, function_ref<Value *(Value *)> operand);
  void emitStride(Instruction &instruction, Parts &parts);
  Value *emitLanes(Instruction &instruction);
  Value *emitElementwise(Instruction &instruction, function_ref<Value *(Value *)> lanes);
  Value *emitDivision(BinaryOperator &division);
  Value *emitIntrinsic(IntrinsicInst &call);

  // widen_serial.cpp: what the lanes do one after another.
  Value *forEachLane(Value *initial, function_ref<Value *(Value *lane, Value *soFar)> step);
  std::function<Value *(Value *lane)> readerOf(Value *value);
  Value *withLane(Value *lanes, Value *lane, Value *value);
  void announce(ArrayRef<Value *> place, Value *lanes);
  Value *emitSerially(Instruction &instruction);
  Value *emitAtomic(AtomicRMWInst &update);

  // widen_memory.cpp
  Value *emitAccess(Instruction &access);
  Value *accessRun(Instruction &access, Value *base, int64_t step);
  Value *lanesAnew(Value *value, unsigned depth);
  Value *accessAnywhere(Instruction &access);

  // widen_lanes.cpp
  Value *emitLaneOperation(Instruction &call);
  Value *permute(Value *values, Value *sources);

  Function &scalar, *result;
  const Vectors vectors;
  const unsigned width;
  const std::array<Value *, 3> ids;
  Shapes shapes;
  IRBuilder<> builder;

  // For each block in the order: the test for lanes, its code, and the lanes that wait there.
  std::vector<BasicBlock *> tests, bodies;
  std::vector<AllocaInst *> masks;
  // The lanes that have a work-item, and those that are running the current block.
  Value *present = nullptr, *mask = nullptr;
  // The current block's values. Others pass through variables, which LLVM then promotes.
  DenseMap<Value *, Parts> current, values, arrivals;
};

// widen_values.cpp: the members of a struct, an array or a vector.
Value *memberOf(IRBuilder<> &builder, Value *value, unsigned index);
Value *mapMembers(IRBuilder<> &builder, Type *type, function_ref<Value *(unsigned)> member);

// widen_memory.cpp
// Whether a vector of this type is laid out like an array of it.
bool fillsMemory(Type *type);
void interleaveVariables(Function &scalar, unsigned width);
