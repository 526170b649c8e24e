#include "shapes.h"

using namespace PatternMatch;

static constexpr Shape UNIFORM{Shape::Strided, 0}, VARYING{Shape::Varying, 0};
// Strides stay below this, so that their products and sums cannot overflow.
static constexpr int64_t MAX_STRIDE = 1 << 20;

static Shape either(Shape a, Shape b) {
  if (a.kind == Shape::Unknown || b.kind == Shape::Unknown)
    return a.kind == Shape::Unknown ? b : a;
  return a.hasStride() && b.hasStride() && a.stride == b.stride
             ? Shape{std::max(a.kind, b.kind), a.stride}
             : VARYING;
}

static Shape sum(Shape a, Shape b, int64_t factor) {
  if (!a.hasStride() || !b.hasStride() ||
      (b.stride && (factor > MAX_STRIDE || factor < -MAX_STRIDE)))
    return VARYING;
  int64_t stride = a.stride + b.stride * factor;
  return std::abs(stride) > MAX_STRIDE ? VARYING : Shape{std::max(a.kind, b.kind), stride};
}

uint64_t laneStride(AllocaInst &variable) {
  if (MDNode *mark = variable.getMetadata(INTERLEAVED))
    return mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue();
  return alignTo(std::max<uint64_t>(*variable.getAllocationSize(variable.getDataLayout()), 1),
                 variable.getAlign());
}

Shapes::Shapes(Function &wave, unsigned axis)
    : dominators(wave), loops(dominators), libraryFacts(wave.getParent()->getTargetTriple()),
      library(libraryFacts, &wave), assumptions(wave),
      evolution(wave, library, assumptions, dominators, loops) {
  appendLoop(nullptr, to_vector(ReversePostOrderTraversal<Function *>(&wave)));
  if (auto end = find_if(order, [](BasicBlock *block) { return succ_empty(block); });
      end != order.end())
    std::rotate(end, end + 1, order.end());
  for (auto [index, block] : enumerate(order))
    place[block] = index;
  waiting.resize(order.size());
  shapes[wave.getArg(axis)] = shapes[wave.getArg(LANE)] = {Shape::Strided, 1};
  // Everything starts as the same in all lanes, and changes only towards varying.
  do {
    changed = false;
    for (BasicBlock *block : order)
      for (Instruction &instruction : *block) {
        Shape before = of(&instruction), after = either(before, derive(instruction));
        changed |= before != after;
        shapes[&instruction] = after;
      }
    followBranches();
  } while (changed);
}

void Shapes::appendLoop(Loop *loop, ArrayRef<BasicBlock *> topological) {
  for (auto [index, block] : enumerate(topological)) {
    Loop *own = loops.getLoopFor(block);
    if (own == loop)
      order.push_back(block);
    else if (own && own->getParentLoop() == loop && own->getHeader() == block)
      appendLoop(own, topological.drop_front(index));
    if (loop && block == loop->getLoopLatch())
      return;
  }
}

Shape Shapes::of(Value *value) const {
  return shapes.lookup_or(value, isa<Instruction>(value) ? Shape{} : UNIFORM);
}

bool Shapes::branchesTogether(BasicBlock &block) const {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  return !branch || !branch->isConditional() || of(branch->getCondition()).isUniform();
}

void Shapes::followBranches() {
  for (BasicBlock *block : order) {
    auto leaveFor = [&](ArrayRef<BasicBlock *> targets) {
      std::set<unsigned> all = waitingAt(*block);
      for (BasicBlock *target : targets)
        all.insert(place[target]);
      for (unsigned later : all)
        if (later != *all.begin())
          changed |= waiting[*all.begin()].insert(later).second;
    };
    // The wave skips a block that no lane has reached.
    leaveFor({});
    if (branchesTogether(*block))
      for (BasicBlock *target : successors(block))
        leaveFor(target);
    else
      leaveFor(to_vector(successors(block)));
  }
}

Shape Shapes::derive(Instruction &instruction) {
  if (auto *phi = dyn_cast<PHINode>(&instruction)) {
    Shape shape;
    for (auto [value, from] : zip(phi->incoming_values(), phi->blocks())) {
      // Lanes that arrive at different times bring different values.
      if (waitingAt(*from).count(place[phi->getParent()]))
        return VARYING;
      shape = either(shape, of(value));
    }
    return shape;
  }
  if (auto *variable = dyn_cast<AllocaInst>(&instruction))
    return {Shape::Strided, int64_t(laneStride(*variable))};
  if (calls(instruction, "__offload_lanes")) {
    LaneCall call(instruction);
    bool isPerLane = call.operation >= LaneOperation::MatchAny || !of(call.mask).isUniform() ||
                     !of(call.source).isUniform();
    return isPerLane && call.operation != LaneOperation::Sync ? VARYING : UNIFORM;
  }
  bool operandsAgree =
      all_of(instruction.operands(), [&](Value *operand) { return of(operand).isUniform(); });
  // Other calls may have effects, or ask which work-item makes them.
  bool onceIsEnough = isa<CallBase>(instruction)
                          ? !instruction.mayReadOrWriteMemory() || yields(instruction)
                          : !isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(instruction);
  if (operandsAgree && onceIsEnough)
    return UNIFORM;
  Type *type = instruction.getType();
  if (!type->isPointerTy() && !type->isIntegerTy(32) && !type->isIntegerTy(64))
    return VARYING;
  if (Shape shape = deriveLinear(instruction); shape.hasStride())
    return shape;
  tested.insert(&instruction);
  return deriveMonotonic(instruction);
}

// Operations that keep a stride whatever wraps round.
Shape Shapes::deriveLinear(Instruction &instruction) {
  Value *a, *b;
  const APInt *constant;
  if (match(&instruction, m_AddLike(m_Value(a), m_Value(b))))
    return sum(of(a), of(b), 1);
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b))))
    return sum(of(a), of(b), -1);
  if (match(&instruction, m_Not(m_Value(a))))
    return sum(UNIFORM, of(a), -1);
  if (match(&instruction, m_Mul(m_Value(a), m_APInt(constant))))
    return sum(UNIFORM, of(a), constant->getSExtValue());
  if (match(&instruction, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(32))
    return sum(UNIFORM, of(a), int64_t(1) << constant->getZExtValue());
  if (isa<TruncInst, AddrSpaceCastInst, FreezeInst>(instruction) ||
      (isa<ZExtInst, SExtInst>(instruction) && extendsExactly(cast<CastInst>(instruction))) ||
      (isa<PtrToIntInst>(instruction) && instruction.getType()->isIntegerTy(64)) ||
      (isa<IntToPtrInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(64)))
    return of(instruction.getOperand(0));
  if (auto *select = dyn_cast<SelectInst>(&instruction);
      select && of(select->getCondition()).isUniform())
    return either(of(select->getTrueValue()), of(select->getFalseValue()));
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    Shape shape = of(address->getPointerOperand());
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      Shape index = of(step.getOperand());
      if (!index.isUniform())
        shape =
            step.getOperand()->getType()->isIntegerTy(64)
                ? sum(shape, index, step.getSequentialElementStride(instruction.getDataLayout()))
                : VARYING;
    }
    return shape;
  }
  return VARYING;
}

// Whether sign-extending the base gives every active lane's value. The base belongs to lane 0,
// which may be inactive, but it is never far from a lane that is active.
bool Shapes::extendsExactly(CastInst &extension) {
  ConstantRange range = evolution.getSignedRange(evolution.getSCEV(extension.getOperand(0)));
  bool isNonNegative =
      range.isAllNonNegative() || (isa<ZExtInst>(extension) && extension.hasNonNeg());
  if (isNonNegative && of(extension.getOperand(0)).stride > 0)
    return true;
  if (range.getMinSignedBits() < 31 && (isNonNegative || isa<SExtInst>(extension)))
    return true;
  // An index into local memory is small, or else the access is outside of it.
  return all_of(extension.users(),
                [](User *user) { return isa<GetElementPtrInst>(user) && pointsToLocal(user); });
}

// Operations whose first and last lanes tell whether all the lanes between have a stride.
Shape Shapes::deriveMonotonic(Instruction &instruction) {
  if (!isa<BinaryOperator, MinMaxIntrinsic, ZExtInst, SExtInst>(instruction))
    return VARYING;
  Shape first = of(instruction.getOperand(0));
  if (!first.hasStride())
    return VARYING;
  if (isa<CastInst>(instruction))
    return {Shape::Likely, first.stride};
  Value *second = instruction.getOperand(1);
  if (!of(second).isUniform() || first.stride < 0)
    return VARYING;
  const APInt *constant = nullptr;
  match(second, m_APInt(constant));
  switch (instruction.getOpcode()) {
  case Instruction::And:
    if (constant && constant->isNegatedPowerOf2())
      return {Shape::Likely, 0};
    // A mask that is not constant is most often a power of two less one.
    if (constant && !constant->isMask())
      return VARYING;
    [[fallthrough]];
  case Instruction::Call:
  case Instruction::URem:
  case Instruction::SRem:
    return {Shape::Likely, first.stride};
  case Instruction::LShr:
  case Instruction::AShr:
    if (constant && constant->ult(32) &&
        first.stride % (int64_t(1) << constant->getZExtValue()) == 0)
      return {Shape::Likely, first.stride >> constant->getZExtValue()};
    [[fallthrough]];
  case Instruction::UDiv:
  case Instruction::SDiv:
    return {Shape::Likely, 0};
  default:
    return VARYING;
  }
}
