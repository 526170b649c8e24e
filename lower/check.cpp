// For --check: has each access, fence, barrier and lane operation tell the host of itself. This
// comes before the optimiser, so the host sees the accesses that the source makes and no others.
#include "shapes.h"

using namespace PatternMatch;

// The bytes after each variable that belong to nothing, so that an overrun lands in no neighbour.
static constexpr uint64_t RED_ZONE = 256;
// A large function that is full of reports takes the back end very long.
static constexpr size_t INLINE_LIMIT = 1000;

// Marks the accesses that the source makes. The others are pieces into which a struct's
// copy was split, and may be padding or members that are not in use.
static constexpr const char *WRITTEN = "offload.written";

namespace {
// `Event` in crates/cpu-exec/src/abi.rs says what each of these carries.
enum class Event {
  Begin,
  Global,
  Local,
  DynamicLocal,
  Read,
  Write,
  Fill,
  Copy,
  AtomicRead,
  AtomicWrite,
  AtomicUpdate,
  Observe,
  Fence,
  IsLocal,
  ReachBarrier,
  PassBarrier,
  ReachLanes,
  PassLanes,
  IgnoredRead,
  VolatileRead,
  Misaligned,
};

class Instrumenter {
public:
  explicit Instrumenter(Module &module) : module(module), builder(module.getContext()) {}
  void instrument(Function &function);
  Function *declareVariables();
  void begin(Function &kernel, Function &declarations);

private:
  Value *note(Event event, Value *address = nullptr, Value *size = nullptr, Value *value = nullptr,
              Value *origin = nullptr);
  void access(Event event, Value *pointer, Value *size, Value *value = nullptr);
  void atomic(Instruction &instruction, Event event, Value *pointer, Type *type,
              AtomicOrdering ordering);
  void instrument(Instruction &instruction);
  void checkAlignment(Value *pointer, MaybeAlign alignment);
  void call(CallInst &call);
  Value *sizeOf(Type *type) {
    return builder.getInt64(module.getDataLayout().getTypeStoreSize(type));
  }
  Constant *text(const std::string &text);

  Module &module;
  IRBuilder<> builder;
  std::string place;
  StringMap<Constant *> texts;
  uint64_t barriers = 0;
  // What each of the current function's loads is to the host.
  DenseMap<LoadInst *, Event> loads;
  // The pointers that it compares or subtracts.
  DenseSet<Value *> ends;
};
} // namespace

// The innermost line that is the user's own, or else the function.
static std::string placeOf(Instruction &instruction) {
  for (DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
    if (at->getLine() && !at->getFilename().starts_with("device_code/") &&
        !at->getFilename().contains("/include/"))
      return (" at " + at->getFilename() + ":" + Twine(at->getLine())).str();
  return " in " + demangle(instruction.getFunction()->getName());
}

// Whether it is the first guess of a compare-and-swap loop, which may be stale and do no harm.
static bool isFirstGuess(Value *value, bool isPastPhi = false, unsigned depth = 6) {
  return depth && any_of(value->uses(), [&](Use &use) {
           User *user = use.getUser();
           if (auto *swap = dyn_cast<AtomicCmpXchgInst>(user))
             return isPastPhi && swap->getCompareOperand() == value;
           return isa<PHINode, CastInst>(user) &&
                  isFirstGuess(user, isPastPhi || isa<PHINode>(user), depth - 1);
         });
}

// Whether each turn of the loop computes the same, as the address of a poll does.
static bool staysTheSame(Value *value, const Loop &loop, unsigned depth = 8) {
  return loop.isLoopInvariant(value) || (depth && !isa<PHINode, LoadInst>(value) &&
                                         all_of(cast<User>(value)->operands(), [&](Value *operand) {
                                           return staysTheSame(operand, loop, depth - 1);
                                         }));
}

static bool isOnlyMoved(Value *value, unsigned depth = 4) {
  return depth && all_of(value->users(), [&](User *user) {
           return (isa<StoreInst>(user) && !cast<StoreInst>(user)->hasMetadata(WRITTEN)) ||
                  (isa<PHINode, SelectInst, InsertValueInst>(user) && isOnlyMoved(user, depth - 1));
         });
}

static Event eventFor(LoadInst &load, const LoopInfo &loops) {
  if (load.isAtomic() || isFirstGuess(&load))
    return Event::AtomicRead;
  if (load.isVolatile()) {
    const Loop *loop = loops.getLoopFor(load.getParent());
    return loop && staysTheSame(load.getPointerOperand(), *loop) ? Event::AtomicRead
                                                                 : Event::VolatileRead;
  }
  // Clang loads a whole word to set one of its bit-fields.
  bool setsBitField = load.hasOneUse() && load.user_back()->hasOneUse() &&
                      match(load.user_back()->user_back(),
                            m_Or(m_And(m_Specific(&load), m_Constant()), m_Value())) &&
                      all_of(load.user_back()->user_back()->users(), IsaPred<StoreInst>);
  bool isSpare = load.use_empty() || (!load.hasMetadata(WRITTEN) && isOnlyMoved(&load));
  return isSpare || setsBitField ? Event::IgnoredRead : Event::Read;
}

Constant *Instrumenter::text(const std::string &text) {
  Constant *&known = texts[text];
  return known = known ? known : builder.CreateGlobalString(text, "", 0, &module);
}

Value *Instrumenter::note(Event event, Value *address, Value *size, Value *value, Value *origin) {
  auto pointer = [&](Value *own) {
    return own ? builder.CreateAddrSpaceCast(own, builder.getPtrTy())
               : ConstantPointerNull::get(builder.getPtrTy());
  };
  auto word = [&](Value *own) {
    return own ? builder.CreateZExtOrTrunc(own, builder.getInt64Ty()) : builder.getInt64(0);
  };
  return builder.CreateCall(runtime(module, "__offload_note"),
                            {builder.getInt32(unsigned(event)), pointer(address), word(size),
                             word(value), pointer(origin), text(place)});
}

void Instrumenter::access(Event event, Value *pointer, Value *size, Value *value) {
  Value *origin = const_cast<Value *>(getUnderlyingObjectAggressive(pointer));
  if (isa<AllocaInst>(origin))
    return;
  // The end of one block may be the start of another. So an access below its origin is held to the
  // origin's block only if that is a variable, or a parameter that does not act as an end.
  auto *load = dyn_cast<LoadInst>(origin);
  auto *parameter =
      dyn_cast<Argument>(load ? getUnderlyingObject(load->getPointerOperand()) : origin);
  bool isStart = isa<GlobalVariable>(origin) ||
                 (parameter && parameter->getParent()->hasFnAttribute("offload-kernel") &&
                  (!load || parameter->hasByValAttr()) && !ends.contains(origin));
  origin = builder.CreateAddrSpaceCast(origin, builder.getPtrTy());
  if (!isStart)
    origin = builder.CreateSelect(
        builder.CreateICmpULE(origin, builder.CreateAddrSpaceCast(pointer, builder.getPtrTy())),
        origin, ConstantPointerNull::get(builder.getPtrTy()));
  note(event, pointer, size, value, origin);
}

// x86 allows what a GPU faults on.
void Instrumenter::checkAlignment(Value *pointer, MaybeAlign alignment) {
  uint64_t bytes = std::min<uint64_t>(alignment.valueOrOne().value(), 16);
  if (bytes == 1 || isa<AllocaInst>(getUnderlyingObject(pointer)))
    return;
  Instruction *access = &*builder.GetInsertPoint();
  Value *excess =
      builder.CreateAnd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), bytes - 1);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(excess), access, false));
  note(Event::Misaligned, pointer, builder.getInt64(bytes));
  builder.SetInsertPoint(access);
}

// The host hears of a release before it happens and of an acquire afterwards, so it never misses an
// order that another thread has seen.
void Instrumenter::atomic(Instruction &instruction, Event event, Value *pointer, Type *type,
                          AtomicOrdering ordering) {
  // Older CUDA code counts on a warp's lockstep, and says so with `volatile`.
  if (instruction.isVolatile()) {
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(note(Event::IsLocal, pointer), &instruction, false));
    builder.CreateCall(runtime(module, "__offload_lanes"),
                       {builder.getInt32(unsigned(LaneOperation::Mask)), builder.getInt64(0),
                        builder.getInt64(0), builder.getInt32(0)});
    builder.SetInsertPoint(&instruction);
  }
  if (!isa<LoadInst, StoreInst>(instruction))
    checkAlignment(pointer, Align(module.getDataLayout().getTypeStoreSize(type)));
  if (!isa<LoadInst>(instruction) && isReleaseOrStronger(ordering))
    note(Event::Fence);
  access(event, pointer, sizeOf(type));
  builder.SetInsertPoint(instruction.getNextNode());
  if (event != Event::AtomicWrite)
    note(Event::Observe, pointer);
}

void Instrumenter::call(CallInst &call) {
  bool isFill = isa<MemSetInst>(call) || calls(call, "memset");
  if (isFill || isa<MemTransferInst>(call) || calls(call, "memcpy") || calls(call, "memmove")) {
    if (!isFill) {
      checkAlignment(call.getArgOperand(1), call.getParamAlign(1));
      access(call.hasMetadata(WRITTEN) ? Event::Copy : Event::IgnoredRead, call.getArgOperand(1),
             call.getArgOperand(2));
    }
    checkAlignment(call.getArgOperand(0), call.getParamAlign(0));
    access(Event::Fill, call.getArgOperand(0), call.getArgOperand(2));
  } else if (calls(call, "__offload_barrier")) {
    note(Event::ReachBarrier, nullptr, nullptr, builder.getInt64(barriers++));
    builder.SetInsertPoint(call.getNextNode());
    note(Event::PassBarrier);
  } else if (calls(call, "__offload_lanes") || calls(call, "__offload_library_lanes")) {
    LaneCall lanes(call);
    if (lanes.operation == LaneOperation::Mask)
      return;
    note(Event::ReachLanes);
    builder.SetInsertPoint(call.getNextNode());
    note(Event::PassLanes, nullptr, nullptr, lanes.mask);
  } else {
    for (Use &argument : call.args())
      if (Type *type = call.getParamByValType(argument.getOperandNo()))
        access(Event::Copy, argument, sizeOf(type));
  }
}

void Instrumenter::instrument(Instruction &instruction) {
  builder.SetInsertPoint(&instruction);
  place = placeOf(instruction);
  if (isa<LoadInst, StoreInst>(instruction))
    checkAlignment(getLoadStorePointerOperand(&instruction), getLoadStoreAlignment(&instruction));
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    Event event = loads.at(load);
    if (event == Event::AtomicRead || event == Event::VolatileRead)
      return atomic(*load, event, load->getPointerOperand(), load->getType(), load->getOrdering());
    access(event, load->getPointerOperand(), sizeOf(load->getType()));
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    Value *value = store->getValueOperand();
    Type *type = value->getType();
    if (!store->isSimple())
      return atomic(*store, Event::AtomicWrite, store->getPointerOperand(), type,
                    store->getOrdering());
    if (!type->isIntOrPtrTy() && !type->isFloatingPointTy())
      return access(Event::Fill, store->getPointerOperand(), sizeOf(type));
    Type *bits = builder.getIntNTy(module.getDataLayout().getTypeSizeInBits(type));
    access(bits->getIntegerBitWidth() > 64 ? Event::Fill : Event::Write, store->getPointerOperand(),
           sizeOf(type), builder.CreateBitOrPointerCast(value, bits));
  } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    // An exchange whose result is unused is how CUDA spells an atomic store.
    bool isStore = update->getOperation() == AtomicRMWInst::Xchg && update->use_empty();
    atomic(*update, isStore ? Event::AtomicWrite : Event::AtomicUpdate, update->getPointerOperand(),
           update->getType(), update->getOrdering());
  } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    atomic(*swap, Event::AtomicUpdate, swap->getPointerOperand(),
           swap->getNewValOperand()->getType(), swap->getSuccessOrdering());
  } else if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
    if (isReleaseOrStronger(fence->getOrdering()))
      note(Event::Fence);
  } else if (auto *own = dyn_cast<CallInst>(&instruction)) {
    call(*own);
  }
}

// The loads are told apart first, since the reports change the function's blocks and uses.
void Instrumenter::instrument(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  std::vector<Instruction *> accesses;
  loads.clear(), ends.clear();
  for (Instruction &instruction : instructions(function)) {
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      loads[load] = eventFor(*load, loops);
    if (isa<ICmpInst, PtrToIntInst>(instruction))
      ends.insert_range(instruction.operand_values());
    if (instruction.mayReadOrWriteMemory())
      accesses.push_back(&instruction);
  }
  for (Instruction *access : accesses)
    instrument(*access);
}

// A function that names every variable. Local memory has other addresses on each thread.
Function *Instrumenter::declareVariables() {
  auto *function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                    Function::InternalLinkage, "__offload_declare", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  for (GlobalVariable *variable : to_vector(make_pointer_range(module.globals()))) {
    bool isLocal = variable->getAddressSpace() == LOCAL;
    if (variable->isDeclarationForLinker() || variable->getName().starts_with("llvm.") ||
        (variable->isThreadLocal() && !isLocal))
      continue;
    place = isDynamicLocal(*variable) ? "the dynamic local memory" : demangle(variable->getName());
    note(isDynamicLocal(*variable) ? Event::DynamicLocal
         : isLocal                 ? Event::Local
                                   : Event::Global,
         variable,
         builder.getInt64(module.getDataLayout().getTypeAllocSize(variable->getValueType())));
    Constant *gap = Constant::getNullValue(ArrayType::get(builder.getInt8Ty(), RED_ZONE));
    variable->replaceInitializer(ConstantStruct::getAnon({variable->getInitializer(), gap}));
    variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  }
  builder.CreateRetVoid();
  return function;
}

void Instrumenter::begin(Function &kernel, Function &declarations) {
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram *source = kernel.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(module.getContext(), 0, 0, source));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(note(Event::Begin), builder.GetInsertPoint(), false));
  builder.CreateCall(&declarations);
}

void instrument(Module &module, MutableArrayRef<Kernel> kernels, Reaches &reaches) {
  std::vector<Function *> functions;
  for (Function &function : module)
    if (!function.isDeclaration() && !function.getName().starts_with("__offload_"))
      functions.push_back(&function);
  for (Kernel &kernel : kernels) {
    kernel.reach.uses |= CHECKED;
    kernel.code->addFnAttr("offload-kernel");
  }
  for (Function *function : functions)
    for (Instruction &instruction : instructions(*function))
      instruction.setMetadata(WRITTEN, MDNode::get(module.getContext(), {}));
  // Inlining gives each barrier a place of its own, and shows which block a pointer came from.
  for (Function *function : functions) {
    inlineCalls(*function, reaches, INLINE_LIMIT);
    runPasses(*function, "sroa");
  }
  Instrumenter instrumenter(module);
  Function *declarations = instrumenter.declareVariables();
  for (Function *function : functions)
    instrumenter.instrument(*function);
  for (Kernel &kernel : kernels)
    instrumenter.begin(*kernel.code, *declarations);
}
