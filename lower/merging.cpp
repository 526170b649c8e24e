// Finds the kernels that cannot tell their group from its neighbours along x. They use their place
// only as `group * size + id`, so several groups can run as one with ids past the real size.
#include "lower.h"

using namespace PatternMatch;

// Whether it is a cast that keeps every id and size as it is.
static bool isResizing(Value *value) {
  return isa<ZExtInst, SExtInst, TruncInst>(value) && value->getType()->getScalarSizeInBits() >= 32;
}

static Value *withoutResizing(Value *value) {
  while (isResizing(value))
    value = cast<CastInst>(value)->getOperand(0);
  return value;
}

std::optional<uint32_t> mergingPitch(Function &wave) {
  // How a value changes if the work-item is counted from the next group: 1 for the group's first
  // work-item, -1 for the id, and 0 for their sum. The group's number has no such factor.
  constexpr int GROUP_NUMBER = INT_MIN;
  DenseMap<Value *, int> drift{{wave.getArg(ID), -1}, {wave.getArg(GROUP), GROUP_NUMBER}};
  std::set<uint64_t> pitches;
  DenseSet<Value *> absorbed;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&wave)) {
    for (Instruction &instruction : *block) {
      Value *a, *b;
      int own = 0;
      if (isResizing(&instruction)) {
        own = drift.lookup(instruction.getOperand(0));
      } else if (match(&instruction, m_Mul(m_Value(a), m_Value(b)))) {
        if (drift.lookup(b))
          std::swap(a, b);
        auto *constant = dyn_cast<ConstantInt>(b);
        bool isPitch = constant ? constant->getValue().ule(1024) && !constant->isZero()
                                : withoutResizing(b) == wave.getArg(GROUP_SIZE);
        if (drift.lookup(a) != GROUP_NUMBER || !isPitch)
          continue;
        pitches.insert(constant ? constant->getZExtValue() : 0);
        own = 1;
      } else if (match(&instruction, m_Add(m_Value(a), m_Value(b)))) {
        if (drift.lookup(a) == GROUP_NUMBER || drift.lookup(b) == GROUP_NUMBER)
          continue;
        own = drift.lookup(a) + drift.lookup(b);
      } else {
        continue;
      }
      // A sum may have wrapped round in one count and not in the other, which extension would show.
      if (own && isResizing(&instruction) && isa<AddOperator>(withoutResizing(&instruction)))
        return std::nullopt;
      absorbed.insert(&instruction);
      if (own)
        drift[&instruction] = own;
    }
  }
  for (Value *value : make_first_range(drift))
    if (!all_of(value->users(), [&](User *user) { return absorbed.contains(user); }))
      return std::nullopt;
  if (!callsOnlyHost(wave))
    return std::nullopt;
  if (pitches.size() > 1)
    pitches.erase(0);
  return pitches.size() == 1 ? std::optional<uint32_t>(*pitches.begin()) : std::nullopt;
}
