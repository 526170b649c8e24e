// Guesses from a kernel's accesses how its work-items run fastest. No guess changes a result.
#include "shapes.h"

#include <cmath>

// Rough cycles for 16 work-items, as lanes of a vector and one after another.
static constexpr double VECTOR_STEP = 0.5, GATHER = 32, SCATTER = 64, STORE_WITH_GAPS = 32;
static constexpr double SCALAR_STEP = 4, SCALAR_CHAIN = 64, SCALAR_BRANCH = 32;
// How often a loop is taken to turn, and how many of its turns LLVM's own vectors take at once.
static constexpr double TURNS = 16, TURNS_AT_ONCE = 8;

// The values that are far apart in neighbouring lanes. Others that vary, such as a clamped index,
// usually turn out to be neighbours.
static DenseSet<Value *> findScattered(Shapes &shapes) {
  DenseSet<Value *> scattered;
  for (size_t before = -1; std::exchange(before, scattered.size()) != scattered.size();)
    for (BasicBlock *block : shapes.order)
      for (Instruction &instruction : *block) {
        auto isSource = [&](Value *operand) {
          return scattered.contains(operand) ||
                 (instruction.getOpcode() == Instruction::Mul && shapes.of(operand).stride) ||
                 std::abs(shapes.of(operand).stride) > MAX_STEP;
        };
        if (shapes.of(&instruction).kind == Shape::Varying && !isa<CmpInst>(instruction) &&
            (isa<LoadInst>(instruction) || any_of(instruction.operands(), isSource)))
          scattered.insert(&instruction);
      }
  return scattered;
}

static double costAsLanes(Instruction &access, Shapes &shapes, const DenseSet<Value *> &scattered) {
  Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || isa<AllocaInst>(getUnderlyingObject(pointer)))
    return VECTOR_STEP;
  int64_t size = access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
  int64_t step = std::abs(shapes.of(pointer).stride) / size;
  // x86 gathers nothing smaller than a word.
  if (scattered.contains(pointer) || step > MAX_STEP)
    return isa<StoreInst>(access) || size < 4 ? SCATTER : GATHER;
  return step > 1 && isa<StoreInst>(access) ? STORE_WITH_GAPS : VECTOR_STEP;
}

// Whether each turn must wait for a result of the one before.
static bool isChained(Loop &loop, Shapes &shapes) {
  return any_of(loop.getHeader()->phis(), [&](PHINode &phi) {
    RecurrenceDescriptor reduction;
    InductionDescriptor induction;
    return phi.getType()->isFloatingPointTy() ||
           (!InductionDescriptor::isInductionPHI(&phi, &loop, &shapes.evolution, induction) &&
            !RecurrenceDescriptor::isReductionPHI(&phi, &loop, reduction));
  });
}

// Whether all its accesses go through memory element by element, or stay in one place.
static bool walksMemory(Loop &loop, Shapes &shapes) {
  ScalarEvolution &evolution = shapes.evolution;
  auto walks = [&](Instruction &access) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (!pointer)
      return !access.mayReadOrWriteMemory();
    // An index that may wrap round hides the step from analysis, so look past its extension.
    PredicatedScalarEvolution assuming(evolution, loop);
    const SCEVAddRecExpr *walk = assuming.getAsAddRec(pointer);
    auto *step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
    return step ? step->getAPInt().abs().ule(8) : loop.isLoopInvariant(pointer);
  };
  return loop.isInnermost() &&
         all_of(loop.blocks(), [&](BasicBlock *block) { return all_of(*block, walks); });
}

// Whether a scattered store of the kernel's would be a run if work-items followed each other in y.
static bool storesAlongColumns(Function &wave, ArrayRef<Instruction *> stores) {
  Shapes shapes(wave, ID + 1);
  return !stores.empty() && all_of(stores, [&](Instruction *store) {
    int64_t stride = shapes.of(getLoadStorePointerOperand(store)).stride;
    return stride && std::abs(stride) <= 16;
  });
}

Advice advise(Function &wave) {
  Shapes shapes(wave);
  DenseSet<Value *> scattered = findScattered(shapes);
  double asLanes = 0, oneByOne = 0;
  SmallVector<Instruction *> scatteredStores;
  bool scatters = false;
  for (BasicBlock *block : shapes.order) {
    double vector = 0, scalar = 0;
    for (Instruction &instruction : *block) {
      double cost = costAsLanes(instruction, shapes, scattered);
      vector += cost;
      scalar += isa<PHINode, GetElementPtrInst>(instruction) ? 0 : SCALAR_STEP;
      scatters |= cost > VECTOR_STEP;
      if (cost == SCATTER && isa<StoreInst>(instruction))
        scatteredStores.push_back(&instruction);
    }
    if (Loop *loop = shapes.loops.getLoopFor(block)) {
      bool chained = isChained(*loop, shapes);
      if (!chained && walksMemory(*loop, shapes))
        scalar /= TURNS_AT_ONCE;
      if (chained && block == loop->getHeader())
        scalar = std::max(scalar, SCALAR_CHAIN);
      // About half of the lanes idle in a loop that they leave at different times.
      if (!shapes.waitingAt(*block).empty() && !shapes.branchesTogether(*loop->getLoopLatch()))
        vector *= 2;
      if (!shapes.branchesTogether(*block) && !loop->isLoopExiting(block))
        scalar += SCALAR_BRANCH;
    }
    double weight = std::pow(TURNS, shapes.loops.getLoopDepth(block));
    asLanes += weight * vector, oneByOne += weight * scalar;
  }
  bool byColumns =
      shapes.loops.empty() && callsOnlyHost(wave) && storesAlongColumns(wave, scatteredStores);
  return {/*oneByOne=*/oneByOne < asLanes, byColumns,
          /*streams=*/!scatters && shapes.loops.empty()};
}

void pauseInGridLoops(Function &wave) {
  DominatorTree dominators(wave);
  LoopInfo loops(dominators);
  std::function<bool(Value *, unsigned)> isGridSize = [&](Value *value, unsigned depth) {
    return value == wave.getArg(GROUP_COUNT) ||
           (depth && isa<CastInst, MulOperator, ShlOperator>(value) &&
            any_of(cast<User>(value)->operands(),
                   [&](Value *operand) { return isGridSize(operand, depth - 1); }));
  };
  for (Loop *loop : loops) {
    auto stepsByGrid = [&](PHINode &phi) {
      BinaryOperator *next;
      Value *start, *step;
      return matchSimpleRecurrence(&phi, next, start, step) && isGridSize(step, 4);
    };
    // Where a turn is long, a wave's next line of memory is not what it waits for.
    if (loop->isInnermost() && any_of(loop->getHeader()->phis(), stepsByGrid))
      pauseBetweenTurns(*loop);
  }
}
