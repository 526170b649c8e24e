// Cuts a wave function at its barriers and pauses. It then returns the number of the one that it
// gets to, and goes on from the one that its STATE names. What it needs later stays in its FRAME.
#include "lower.h"

// A value that takes at most this many instructions to compute again is not kept.
static constexpr int RECOMPUTE_LIMIT = 16;

namespace {
class Frame {
public:
  explicit Frame(Function &wave) : wave(wave) {}

  Value *add(uint64_t bytes, Align alignment) {
    IRBuilder<> builder(&*wave.getEntryBlock().getFirstInsertionPt());
    Value *start = wave.getArg(FRAME);
    // The frame itself is aligned to a cache line only.
    bool isStricter = alignment > LINE;
    uint64_t offset = alignTo(end, std::min(alignment, LINE));
    end = offset + bytes + (isStricter ? alignment.value() : 0);
    if (!isStricter)
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    Value *past =
        builder.CreateConstGEP1_64(builder.getInt8Ty(), start, offset + alignment.value() - 1);
    return builder.CreateIntrinsic(past->getType(), Intrinsic::ptrmask,
                                   {past, builder.getInt64(-alignment.value())});
  }

  uint64_t size() const { return alignTo(end, LINE); }

  static constexpr Align LINE = Align::Constant<64>();

private:
  Function &wave;
  // The loop over waves keeps the state in the first word.
  uint64_t end = 4;
};
} // namespace

static bool canRecompute(Value *value, Function &wave, int &budget) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent()->isEntryBlock())
    return true;
  auto *load = dyn_cast<LoadInst>(instruction);
  bool isPure = load ? getUnderlyingObject(load->getPointerOperand()) == wave.getArg(ARGUMENTS)
                     : !isa<PHINode>(instruction) && isSafeToSpeculativelyExecute(instruction);
  return isPure && budget-- > 0 && all_of(instruction->operands(), [&](Value *operand) {
           return canRecompute(operand, wave, budget);
         });
}

static Value *recompute(Value *value, Instruction *place, const DominatorTree &dominators) {
  if (dominators.dominates(value, place))
    return value;
  Instruction *copy = cast<Instruction>(value)->clone();
  for (Use &operand : copy->operands())
    operand = recompute(operand, place, dominators);
  copy->insertBefore(place->getIterator());
  return copy;
}

// Gives each use that a barrier has cut off from `value` what `fetch` makes just before it.
static void reconnect(Instruction &value, const DominatorTree &dominators,
                      function_ref<Value *(Instruction *)> fetch) {
  for (Use *use : to_vector(make_pointer_range(value.uses()))) {
    if (*use != &value || dominators.dominates(&value, *use))
      continue;
    if (auto *phi = dyn_cast<PHINode>(use->getUser()))
      phi->setIncomingValueForBlock(phi->getIncomingBlock(*use),
                                    fetch(phi->getIncomingBlock(*use)->getTerminator()));
    else
      use->set(fetch(cast<Instruction>(use->getUser())));
  }
}

void pauseBetweenTurns(Loop &loop) {
  SmallVector<BasicBlock *> latches;
  loop.getLoopLatches(latches);
  for (BasicBlock *latch : latches)
    IRBuilder<>(latch->getTerminator()).CreateCall(runtime(*latch->getModule(), "__offload_pause"));
}

uint64_t cutAtBarriers(Function &wave) {
  std::vector<Instruction *> barriers;
  for (Instruction &instruction : instructions(wave))
    if (yields(instruction))
      barriers.push_back(&instruction);
  if (barriers.empty())
    return 0;

  Frame frame(wave);
  const DataLayout &layout = wave.getDataLayout();
  BasicBlock *start = &wave.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(wave.getContext(), "resume", &wave, start));
  SwitchInst *resume = builder.CreateSwitch(wave.getArg(STATE), start);
  for (Instruction &instruction : make_early_inc_range(*start)) {
    auto *variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && variable->hasMetadata(SCRATCH)) {
      variable->moveBefore(wave.getEntryBlock().begin());
    } else if (variable) {
      variable->replaceAllUsesWith(
          frame.add(*variable->getAllocationSize(layout), variable->getAlign()));
      variable->eraseFromParent();
    }
  }
  for (auto [index, barrier] : enumerate(barriers)) {
    BasicBlock *before = barrier->getParent();
    ConstantInt *number =
        builder.getInt32(2 * (index + 1) + calls(*barrier, "__offload_barrier") * AT_BARRIER);
    resume->addCase(number, before->splitBasicBlock(barrier->getNextNode()));
    ReplaceInstWithInst(before->getTerminator(), ReturnInst::Create(wave.getContext(), number));
    barrier->eraseFromParent();
  }

  DominatorTree dominators(wave);
  std::vector<Instruction *> kept;
  for (Instruction *value : to_vector(make_pointer_range(instructions(wave)))) {
    int budget = RECOMPUTE_LIMIT;
    if (canRecompute(value, wave, budget))
      reconnect(*value, dominators,
                [&](Instruction *place) { return recompute(value, place, dominators); });
    else
      kept.push_back(value);
  }
  for (Instruction *value : kept) {
    Type *type = value->getType();
    Value *slot = nullptr;
    reconnect(*value, dominators, [&](Instruction *place) {
      Align alignment = std::min(layout.getPrefTypeAlign(type), Frame::LINE);
      if (!slot) {
        slot = frame.add(layout.getTypeAllocSize(type), alignment);
        new StoreInst(value, slot, false, alignment, *value->getInsertionPointAfterDef());
      }
      return new LoadInst(type, slot, "", false, alignment, place->getIterator());
    });
  }
  return frame.size();
}
