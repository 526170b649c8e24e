// Makes a kernel one optimised function that still runs one work-item, with its position as
// parameters, and decides how its work-items can share a thread.
#include "lower.h"

using namespace PatternMatch;

static constexpr size_t INLINE_LIMIT = 20'000;
// The bytes of variables that a work-item may keep in memory and still be part of a vector.
static constexpr uint64_t MAX_PRIVATE = 4 << 10;
// Copies and fills of up to this many bytes become loads and stores, which can be widened.
static constexpr uint64_t SMALL_COPY = 128;
static constexpr uint32_t JOINT = BARRIER | LANES | EXIT;

static bool isPrimitive(const Function *function) {
  return function && function->getName().starts_with("__offload_");
}

static bool shouldInline(CallBase &call, bool hasRoom, Reaches &reaches) {
  Function *callee = call.getCalledFunction();
  if (!callee || callee->isDeclaration() || callee->isVarArg() || isPrimitive(callee))
    return false;
  const Reach &reach = reaches.of(*callee);
  if (reach.uses & JOINT)
    return true;
  // A call of the host holds a port, so the work-items must make theirs one after another.
  bool callsHost = callee->hasFnAttribute("offload-library") && reach.uses & LIBRARY_LANES;
  return !callsHost && !callee->hasOptNone() &&
         (hasRoom || callee->hasFnAttribute(Attribute::AlwaysInline));
}

size_t inlineCalls(Function &wave, Reaches &reaches, size_t limit) {
  // Each call, with the functions whose inlining brought it here.
  std::vector<std::pair<CallBase *, SmallVector<Function *>>> pending;
  for (Instruction &instruction : instructions(wave))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      pending.push_back({call, {}});
  size_t size = wave.getInstructionCount(), inlined = 0;
  for (size_t next = 0; next < pending.size(); next++) {
    auto [call, path] = pending[next];
    Function *callee = call->getCalledFunction();
    if (!shouldInline(*call, size < limit, reaches) || is_contained(path, callee))
      continue;
    if (!callee->hasOptNone() && !callee->hasFnAttribute("offload-simplified")) {
      runPasses(*callee, "sroa,simplifycfg");
      callee->addFnAttr("offload-simplified");
    }
    InlineFunctionInfo info;
    if (!InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
      continue;
    size += callee->getInstructionCount();
    inlined++;
    path.push_back(callee);
    for (CallBase *inner : info.InlinedCallSites)
      pending.push_back({inner, path});
  }
  return inlined;
}

// `lanes` is the width of a wave, where the code is compiled for one.
static void answerQueries(Function &wave, std::optional<unsigned> lanes) {
  for (Instruction &instruction : make_early_inc_range(instructions(wave))) {
    if (!calls(instruction, "__offload_query"))
      continue;
    auto *query = dyn_cast<ConstantInt>(instruction.getOperand(0));
    if (!query)
      refuse("__offload_query takes a constant");
    IRBuilder<> builder(&instruction);
    unsigned parameter = ID + query->getZExtValue();
    Value *answer = wave.getArg(parameter);
    if (parameter == LANE_COUNT && lanes)
      answer = builder.getInt32(*lanes);
    if (parameter == LANE && !lanes) {
      answer = wave.getArg(ID + 2);
      for (unsigned axis : {1, 0})
        answer = builder.CreateAdd(builder.CreateMul(answer, wave.getArg(GROUP_SIZE + axis)),
                                   wave.getArg(ID + axis));
      answer = builder.CreateAnd(answer,
                                 builder.CreateSub(wave.getArg(LANE_COUNT), builder.getInt32(1)));
    }
    instruction.replaceAllUsesWith(answer);
    instruction.eraseFromParent();
  }
}

static void stateRanges(Function &wave, unsigned lanes, bool mayMerge) {
  auto state = [&](unsigned parameter, uint32_t least, uint32_t most) {
    ConstantRange range(APInt(32, least), APInt(32, most + 1));
    wave.addParamAttr(parameter, Attribute::get(wave.getContext(), Attribute::Range, range));
  };
  for (unsigned axis = 0; axis < 3; axis++) {
    state(ID + axis, 0, (axis == 0 && mayMerge ? MAX_MERGED_ROW : MAX_ROW) - 1);
    state(GROUP_SIZE + axis, 1, MAX_ROW);
  }
  state(LANE, 0, lanes - 1);
}

static void expandSmallCopy(MemIntrinsic &copy) {
  auto *length = dyn_cast<ConstantInt>(copy.getLength());
  if (!length || length->getZExtValue() > SMALL_COPY || length->getZExtValue() % 4 ||
      copy.isVolatile())
    return;
  IRBuilder<> builder(&copy);
  auto word = [&](Value *start, uint64_t index) {
    return builder.CreateConstGEP1_64(builder.getInt32Ty(), start, index);
  };
  SmallVector<Value *> values;
  for (uint64_t index = 0; index < length->getZExtValue() / 4; index++) {
    if (auto *transfer = dyn_cast<MemTransferInst>(&copy))
      values.push_back(
          builder.CreateAlignedLoad(builder.getInt32Ty(), word(transfer->getRawSource(), index),
                                    commonAlignment(transfer->getSourceAlign().valueOrOne(), 4)));
    else
      values.push_back(builder.CreateMul(
          builder.CreateZExt(cast<MemSetInst>(copy).getValue(), builder.getInt32Ty()),
          builder.getInt32(0x01010101)));
  }
  for (auto [index, value] : enumerate(values))
    builder.CreateAlignedStore(value, word(copy.getRawDest(), index),
                               commonAlignment(copy.getDestAlign().valueOrOne(), 4));
  copy.eraseFromParent();
}

// Leaves one block that returns, and no hints that hold for only one work-item.
static void normalise(Function &wave) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(wave)))) {
    instruction->dropDbgRecords();
    auto *intrinsic = dyn_cast<IntrinsicInst>(instruction);
    if (intrinsic &&
        (intrinsic->isAssumeLikeIntrinsic() ||
         intrinsic->getIntrinsicID() == Intrinsic::prefetch) &&
        intrinsic->use_empty())
      intrinsic->eraseFromParent();
    else if (isa<MemTransferInst, MemSetInst>(instruction))
      expandSmallCopy(*cast<MemIntrinsic>(instruction));
    else
      instruction->dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa, LLVMContext::MD_loop});
  }
  runPasses(wave, "scalarizer<load-store>,early-cse,adce,lower-switch");

  BasicBlock *end = BasicBlock::Create(wave.getContext(), "end", &wave);
  for (BasicBlock &block : wave) {
    if (&block == end || !succ_empty(&block))
      continue;
    block.getTerminator()->eraseFromParent();
    if (!block.empty() && calls(block.back(), "__offload_exit"))
      block.back().eraseFromParent();
    BranchInst::Create(end, &block);
  }
  IRBuilder<> builder(end);
  builder.CreateRet(builder.getInt32(FINISHED));
}

// Whether a loop could be asking again and again for something that another work-item will do. A
// compare-and-swap that retries with a new value, or a counter that hands out work, never waits.
static bool mayBeSpinning(Instruction &instruction, const Loop *loop) {
  bool polls = instruction.isAtomic() || (instruction.isVolatile() && isa<LoadInst>(instruction) &&
                                          !pointsToLocal(getLoadStorePointerOperand(&instruction)));
  if (!loop || !polls || instruction.use_empty())
    return false;
  if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return loop->isLoopInvariant(swap->getCompareOperand());
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return match(update->getValOperand(), m_Zero()) ||
           is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Or, AtomicRMWInst::And},
                        update->getOperation());
  return loop->hasLoopInvariantOperands(&instruction);
}

static Execution classify(Function &wave, Reaches &reaches, bool hasLanes) {
  DominatorTree dominators(wave);
  LoopInfo loops(dominators);
  bool holdsLock = false;
  SetVector<Loop *> spins;
  uint64_t privateSize = 0;
  for (Instruction &instruction : instructions(wave)) {
    if (Loop *loop = loops.getLoopFor(instruction.getParent()); mayBeSpinning(instruction, loop))
      spins.insert(loop);
    if (instruction.isTerminator() && !isa<BranchInst, ReturnInst>(instruction))
      return Execution::Unsuited;
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      if (!variable->isStaticAlloca())
        return Execution::Unsuited;
      privateSize += *variable->getAllocationSize(wave.getDataLayout());
    }
    // Older CUDA code counts on a warp's lockstep, and says so with `volatile`.
    if (isa<StoreInst>(instruction) && instruction.isVolatile())
      hasLanes |= pointsToLocal(getLoadStorePointerOperand(&instruction));
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call && !yields(*call) && !calls(*call, "__offload_lanes")) {
      if (reaches.of(*call).uses & JOINT)
        return Execution::Unsuited;
      holdsLock |= reaches.of(*call).holdsLock;
    }
  }
  // What a work-item waits for may come from a later one in its group. But that one could then
  // wait inside the library for a lock that the first holds.
  if (!holdsLock && !hasLanes)
    for (Loop *loop : spins)
      pauseBetweenTurns(*loop);
  bool isScalar = holdsLock || !spins.empty() || privateSize > MAX_PRIVATE;
  if (hasLanes)
    return isScalar ? Execution::Unsuited : Execution::Lockstep;
  // Where all work-items of a row do the same, the kernel is meant for one.
  return isScalar || wave.getArg(ID)->use_empty() ? Execution::OneByOne : Execution::Independent;
}

Flattened flatten(Function &wave, Reaches &reaches, const Options &options) {
  bool hasLanes = false;
  for (Instruction &instruction : instructions(wave))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      hasLanes |= reaches.of(*call).uses & LANES;
  std::optional<uint32_t> pitch;
  // The second round takes the calls through pointers that the first has made direct.
  for (int round = 0; round < 2 && inlineCalls(wave, reaches, INLINE_LIMIT); round++) {
    answerQueries(wave, hasLanes ? std::optional(options.lanes) : std::nullopt);
    runPasses(wave, "sroa,early-cse,simplifycfg,adce");
    pitch = round == 0 ? mergingPitch(wave) : std::nullopt;
    stateRanges(wave, options.lanes, pitch.has_value());
    // No pass here threads jumps or sinks code, which would keep lanes apart that were together.
    runPasses(wave,
              "early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
              "loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa,gvn<no-pre;no-load-pre>,"
              "instcombine<no-verify-fixpoint>,simplifycfg");
  }
  normalise(wave);
  markAtomics(wave);
  Execution execution = classify(wave, reaches, hasLanes);
  if (execution != Execution::Unsuited)
    runPasses(wave, "unreachableblockelim,fix-irreducible,loop-simplify,lcssa");
  return {execution, pitch};
}
