// What code can reach through calls, tables and function pointers.
#include "lower.h"

Reaches::Reaches(Module &module) {
  // Any of these may be behind a pointer, since another kernel may have stored it.
  for (Function &function : module)
    if (function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      behindPointers.push_back(&function);
}

const Reach &Reaches::of(Function &function) {
  auto [place, isNew] = known.try_emplace(&function);
  if (isNew) {
    SetVector<Constant *> start;
    start.insert(&function);
    place->second = explore(start);
  }
  return place->second;
}

const Reach &Reaches::of(CallBase &call) {
  static const Reach nothing;
  if (call.isInlineAsm())
    return nothing;
  if (auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases()))
    return of(*callee);
  auto [place, isNew] = known.try_emplace(nullptr);
  if (isNew)
    place->second = explore({behindPointers.begin(), behindPointers.end()});
  return place->second;
}

Reach Reaches::explore(SetVector<Constant *> found) {
  Reach reach;
  auto addOperands = [&](User &user) {
    for (Value *operand : user.operands())
      if (isa<Constant>(operand) && !isa<ConstantData>(operand))
        found.insert(cast<Constant>(operand));
  };
  for (size_t next = 0; next < found.size(); next++) {
    Constant *constant = found[next];
    addOperands(*constant);
    auto *variable = dyn_cast<GlobalVariable>(constant);
    if (variable && variable->getAddressSpace() == LOCAL)
      reach.locals.insert(variable);
    auto *function = dyn_cast<Function>(constant);
    if (!function)
      continue;
    StringRef name = function->getName();
    reach.uses |=
        StringSwitch<uint32_t>(name)
            .Case("__offload_barrier", BARRIER)
            .Case("__offload_lanes", LANES)
            .Case("__offload_suspend", SUSPEND)
            .Case("__offload_exit", EXIT)
            .Cases({"__offload_library_lanes", "__offload_library_suspend"}, LIBRARY_LANES)
            .Default(0);
    reach.holdsLock |= name == "olx_rpc_open" || name == "__cxa_guard_acquire";
    if (name.starts_with("__offload_"))
      continue;
    for (Instruction &instruction : instructions(*function)) {
      addOperands(instruction);
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->isIndirectCall())
        found.insert_range(behindPointers);
    }
  }
  return reach;
}
