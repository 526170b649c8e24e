// Atomics that cost less than the processor's own.
#include "lower.h"

static constexpr const char *UNOBSERVED = "offload.unobserved", *IN_GROUP = "offload.local";

static bool isBlindAddition(Instruction &instruction) {
  auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->getOperation() == AtomicRMWInst::Add && update->use_empty() &&
         !update->isVolatile() &&
         (update->getType()->isIntegerTy(32) || update->getType()->isIntegerTy(64));
}

bool touchesGlobalMemory(Instruction &instruction) {
  if (!instruction.mayReadOrWriteMemory() || yields(instruction) ||
      calls(instruction, "__offload_lanes"))
    return false;
  Value *pointer = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)
                       ? instruction.getOperand(0)
                       : getLoadStorePointerOperand(&instruction);
  if (!pointer)
    return true;
  Value *object = getUnderlyingObject(pointer);
  return !pointsToLocal(pointer) && !isa<AllocaInst>(object) &&
         object != instruction.getFunction()->getArg(ARGUMENTS);
}

// An addition can wait if its work-item touches no global memory afterwards but by relaxed
// additions, and if no later group on the thread can be waiting for it or end the run by a trap.
static void markUnobservedAdditions(Function &wave) {
  SetVector<BasicBlock *> leadToAccess;
  auto observes = [](Instruction &instruction) {
    bool isRelaxed = isBlindAddition(instruction) &&
                     cast<AtomicRMWInst>(instruction).getOrdering() == AtomicOrdering::Monotonic;
    return touchesGlobalMemory(instruction) && !isRelaxed;
  };
  for (Instruction &instruction : instructions(wave)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    bool polls = (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
    if (touchesGlobalMemory(instruction) && (polls || (call && !isExternal(*call))))
      return;
    if (observes(instruction))
      leadToAccess.insert_range(predecessors(instruction.getParent()));
  }
  for (size_t next = 0; next < leadToAccess.size(); next++)
    leadToAccess.insert_range(predecessors(leadToAccess[next]));
  for (BasicBlock &block : wave) {
    if (leadToAccess.contains(&block))
      continue;
    for (Instruction &instruction : reverse(block)) {
      if (isBlindAddition(instruction) && touchesGlobalMemory(instruction))
        instruction.setMetadata(UNOBSERVED, MDNode::get(wave.getContext(), {}));
      if (observes(instruction))
        break;
    }
  }
}

void markAtomics(Function &wave) {
  markUnobservedAdditions(wave);
  for (Instruction &instruction : instructions(wave))
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
        pointsToLocal(instruction.getOperand(0)))
      instruction.setMetadata(IN_GROUP, MDNode::get(wave.getContext(), {}));
}

static bool isRelaxedExtreme(AtomicRMWInst &update) {
  return update.getOrdering() == AtomicOrdering::Monotonic && !update.isVolatile() &&
         is_contained(
             {AtomicRMWInst::Max, AtomicRMWInst::Min, AtomicRMWInst::UMax, AtomicRMWInst::UMin},
             update.getOperation());
}

// Few values set a new maximum. For the others, a load is all that the update amounts to.
static void skipIfUnchanged(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  LoadInst *old =
      builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  old->setAtomic(AtomicOrdering::Monotonic);
  Value *fresh = buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Instruction *changes =
      SplitBlockAndInsertIfThen(builder.CreateICmpNE(fresh, old), &update, false);
  PHINode *seen = PHINode::Create(update.getType(), 2, "", update.getIterator());
  update.replaceAllUsesWith(seen);
  update.moveBefore(changes->getIterator());
  seen->addIncoming(old, old->getParent());
  seen->addIncoming(&update, update.getParent());
}

void cheapenAtomics(Function &wave) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(wave)))) {
    auto *update = dyn_cast<AtomicRMWInst>(instruction);
    if (update && update->hasMetadata(UNOBSERVED)) {
      IRBuilder<> builder(update);
      builder.CreateCall(
          runtime(*wave.getParent(), "__offload_add_later"),
          {wave.getArg(SUMS),
           builder.CreateAddrSpaceCast(update->getPointerOperand(), builder.getPtrTy()),
           builder.CreateZExt(update->getValOperand(), builder.getInt64Ty()),
           builder.getInt64(update->getType()->getIntegerBitWidth() / 8)});
      update->eraseFromParent();
    } else if (instruction->hasMetadata(IN_GROUP)) {
      // A group stays on one thread, so nothing can come between a load and a store of its memory.
      if (update)
        lowerAtomicRMWInst(update);
      else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(instruction));
    } else if (update && isRelaxedExtreme(*update)) {
      skipIfUnchanged(*update);
    }
  }
}
