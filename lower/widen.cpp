// The control flow of a widened function. shapes.h says how a wave goes through the blocks.
#include "widen.h"

// For waves that cross rows, ID is the work-item's number in the group. Divides it into three.
static std::array<Value *, 3> splitNumber(Function &wave) {
  auto uses = [&](unsigned axis) {
    return to_vector(make_pointer_range(wave.getArg(ID + axis)->uses()));
  };
  std::array before = {uses(0), uses(1), uses(2)};
  IRBuilder<> builder(&*wave.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  std::array<Value *, 3> ids = {nullptr, nullptr, wave.getArg(ID)};
  for (unsigned axis : {0, 1}) {
    // Exact for numbers and sizes up to 1,024.
    Value *size = wave.getArg(GROUP_SIZE + axis);
    Value *reciprocal = builder.CreateAdd(builder.CreateUDiv(builder.getInt32((1 << 20) - 1), size),
                                          builder.getInt32(1));
    Value *quotient = builder.CreateLShr(builder.CreateMul(ids[2], reciprocal), 20);
    ids[axis] = builder.CreateSub(ids[2], builder.CreateMul(quotient, size));
    ids[2] = quotient;
  }
  for (unsigned axis = 0; axis < 3; axis++)
    for (Use *use : before[axis])
      use->set(ids[axis]);
  return ids;
}

Function *widen(Function &wave, Vectors vectors) {
  interleaveVariables(wave, vectors.width);
  std::array<Value *, 3> ids = {wave.getArg(ID), wave.getArg(ID + 1), wave.getArg(ID + 2)};
  Function *result = Widener(wave, vectors, vectors.acrossRows ? splitNumber(wave) : ids).run();
  wave.eraseFromParent();
  // Whatever is dead must go now, or it would be kept across barriers. It goes before duplicates
  // do, so that what `lanesAnew` computes stays where it is.
  runPasses(*result, "mem2reg,sccp,adce,early-cse,simplifycfg,instsimplify,adce");
  return result;
}

Widener::Widener(Function &scalar, Vectors vectors, std::array<Value *, 3> ids)
    : scalar(scalar), vectors(vectors), width(vectors.width), ids(ids), shapes(scalar),
      builder(scalar.getContext()) {
  result = Function::Create(scalar.getFunctionType(), scalar.getLinkage(), "", scalar.getParent());
  result->addParamAttrs(
      ARGUMENTS, AttrBuilder(scalar.getContext(), scalar.getAttributes().getParamAttrs(ARGUMENTS)));
  result->setSubprogram(scalar.getSubprogram());
  scalar.setSubprogram(nullptr);
}

Function *Widener::run() {
  LLVMContext &context = scalar.getContext();
  builder.SetInsertPoint(BasicBlock::Create(context, "", result));
  present = builder.CreateICmpULT(laneNumbers(), splat(result->getArg(ACTIVE)));
  for (BasicBlock *block : shapes.order) {
    tests.push_back(BasicBlock::Create(context, "", result));
    bodies.push_back(BasicBlock::Create(context, block->getName(), result));
    masks.push_back(variable(present->getType()));
    builder.CreateStore(Constant::getNullValue(present->getType()), masks.back());
  }
  builder.CreateBr(tests[0]);
  for (BasicBlock *block : shapes.order)
    emitBlock(*block);
  forgetAtLoopHeaders();
  return result;
}

AllocaInst *Widener::variable(Type *type) {
  BasicBlock &entry = result->getEntryBlock();
  Align alignment = std::min(scalar.getDataLayout().getPrefTypeAlign(type), Align(64));
  return IRBuilder<>(&entry, entry.begin()).Insert(new AllocaInst(type, 0, nullptr, alignment));
}

Widener::Parts &Widener::slotsFor(DenseMap<Value *, Parts> &slots, Instruction &value) {
  auto [place, isNew] = slots.try_emplace(&value);
  Shape shape = shapes.of(&value);
  if (isNew)
    place->second = {shape.hasStride() ? variable(value.getType()) : nullptr,
                     shape.kind == Shape::Likely ? variable(builder.getInt1Ty()) : nullptr,
                     shape.kind != Shape::Strided ? variable(wide(value.getType())) : nullptr};
  return place->second;
}

Widener::Parts Widener::read(Parts slots) {
  auto load = [&](Value *slot) {
    return slot ? builder.CreateLoad(cast<AllocaInst>(slot)->getAllocatedType(), slot) : nullptr;
  };
  return {load(slots.base), load(slots.holds), load(slots.lanes)};
}

// A part that is missing is written as poison.
void Widener::write(Parts slots, Parts parts) {
  for (auto part : {&Parts::base, &Parts::holds, &Parts::lanes})
    if (auto *slot = cast_or_null<AllocaInst>(slots.*part))
      builder.CreateStore(parts.*part ? parts.*part : PoisonValue::get(slot->getAllocatedType()),
                          slot);
}

void Widener::emitBlock(BasicBlock &block) {
  unsigned place = shapes.place[&block];
  const std::set<unsigned> &others = shapes.waitingAt(block);
  Type *maskType = present->getType();
  builder.SetInsertPoint(tests[place]);
  if (others.empty())
    builder.CreateBr(bodies[place]);
  else
    builder.CreateCondBr(any(builder.CreateLoad(maskType, masks[place])), bodies[place],
                         tests[*others.begin()]);

  builder.SetInsertPoint(bodies[place]);
  mask = others.empty() ? present : builder.CreateLoad(maskType, masks[place]);
  builder.CreateStore(Constant::getNullValue(maskType), masks[place]);
  current.clear();
  // So that a crash can name its work-items, the first access under each mask is announced.
  bool isAnnounced = false;
  for (Instruction &instruction : make_range(block.begin(), block.getTerminator()->getIterator())) {
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (yields(instruction))
      isAnnounced = false;
    else if (touchesGlobalMemory(instruction) && !std::exchange(isAnnounced, true))
      announce({}, bits(mask));
    Parts parts =
        isa<PHINode>(instruction) ? read(slotsFor(arrivals, instruction)) : emit(instruction);
    current[&instruction] = parts;
    if (instruction.isUsedOutsideOfBlock(&block) || is_contained(ids, &instruction))
      write(slotsFor(values, instruction), parts);
  }
  emitBranch(block);
}

void Widener::emitBranch(BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch) {
    builder.CreateRet(builder.getInt32(FINISHED));
    return;
  }
  const std::set<unsigned> &others = shapes.waitingAt(block);
  unsigned earliest = others.empty() ? UINT_MAX : *others.begin();
  if (!shapes.branchesTogether(block)) {
    // The condition may be poison in lanes that are not running.
    Value *taken = builder.CreateFreeze(lanesOf(branch->getCondition()));
    for (auto [target, lanes] :
         zip(successors(&block), std::array{taken, builder.CreateNot(taken)})) {
      bool isOnlyWay = branch->getSuccessor(0) == branch->getSuccessor(1);
      sendLanes(block, *target, isOnlyWay ? mask : builder.CreateAnd(mask, lanes));
      earliest = std::min(earliest, shapes.place[target]);
    }
    builder.CreateBr(tests[earliest]);
    return;
  }
  auto *jump = cast<BranchInst>(copyWith(
      *branch, [&](Value *value) { return isa<BasicBlock>(value) ? value : baseOf(value); }));
  for (unsigned index = 0; index < jump->getNumSuccessors(); index++) {
    BasicBlock *target = branch->getSuccessor(index);
    jump->setSuccessor(index, BasicBlock::Create(scalar.getContext(), "", result));
    builder.SetInsertPoint(jump->getSuccessor(index));
    sendLanes(block, *target, mask);
    builder.CreateBr(shapes.place[target] <= earliest ? bodies[shapes.place[target]]
                                                      : tests[earliest]);
  }
}

void Widener::sendLanes(BasicBlock &from, BasicBlock &to, Value *lanes) {
  unsigned place = shapes.place[&to];
  bool joinsOthers = shapes.waitingAt(from).count(place);
  for (PHINode &phi : to.phis()) {
    Parts parts = partsAs(shapes.of(&phi), phi.getIncomingValueForBlock(&from));
    if (joinsOthers)
      parts.lanes = blend(lanes, parts.lanes, read(slotsFor(arrivals, phi)).lanes);
    write(slotsFor(arrivals, phi), parts);
  }
  if (joinsOthers)
    lanes = builder.CreateOr(lanes, builder.CreateLoad(lanes->getType(), masks[place]));
  builder.CreateStore(lanes, masks[place]);
}

// A block that the wave skips leaves its variables as they were, so they would seem to live from
// one turn of a loop to the next.
void Widener::forgetAtLoopHeaders() {
  for (BasicBlock *block : shapes.order) {
    Loop *loop = shapes.loops.getLoopFor(block);
    if (!loop)
      continue;
    BasicBlock *header = bodies[shapes.place[loop->getHeader()]];
    if (block == loop->getHeader())
      continue;
    builder.SetInsertPoint(header, header->begin());
    builder.CreateStore(Constant::getNullValue(present->getType()), masks[shapes.place[block]]);
    for (Instruction &instruction : *block) {
      write(values.lookup(&instruction), {});
      write(arrivals.lookup(&instruction), {});
    }
  }
}

// Emits both ways of getting a value, which may be null, and takes the first where it is `likely`.
Value *Widener::choose(Value *likely, function_ref<Value *()> fast, function_ref<Value *()> slow) {
  auto block = [&] { return BasicBlock::Create(scalar.getContext(), "", result); };
  BasicBlock *ways[] = {block(), block()}, *end = block();
  builder.CreateCondBr(likely, ways[0], ways[1],
                       MDBuilder(scalar.getContext()).createLikelyBranchWeights());
  PHINode *phi = nullptr;
  for (auto [way, emitWay] : zip(ways, std::array{fast, slow})) {
    builder.SetInsertPoint(way);
    if (Value *value = emitWay()) {
      phi = phi ? phi : PHINode::Create(value->getType(), 2, "", end);
      phi->addIncoming(value, builder.GetInsertBlock());
    }
    builder.CreateBr(end);
  }
  builder.SetInsertPoint(end);
  return phi;
}
