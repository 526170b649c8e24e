// The functions through which the host runs a kernel. Their loops are in device_code/cpu/groups.h.
#include "lower.h"

// The bytes that a work-item may keep across a barrier, so that a group's fit on the host's stack.
static constexpr uint64_t MAX_FRAME_PER_ITEM = 8 << 10;

namespace {
class Entries {
public:
  explicit Entries(Kernel &kernel)
      : kernel(kernel), module(*kernel.code->getParent()), builder(module.getContext()) {}

  Function *forItem();
  Function *forGroups(Reaches &reaches, const Options &options);

private:
  Function *start(StringRef suffix, ArrayRef<Type *> parameters, Type *result);
  Function *startForGroups(StringRef suffix);
  Value *copyArguments(Value *launch);
  Function *wave();
  Value *constant(const Plan &plan);
  Function *loopOver(Function &wave, Vectors::Set set, Plan plan);
  Function *variant(Function &flattened, Vectors vectors);
  Function *variants(Function &flattened, Flattened facts, const Options &options);
  Function *chooser(StringRef name, ArrayRef<Function *> variants);

  Kernel &kernel;
  Module &module;
  // What the variants' plans have in common.
  Plan common;
  IRBuilder<> builder;
};
} // namespace

// Profilers show these names, and demangle one that ends in a dot and a word.
Function *Entries::start(StringRef suffix, ArrayRef<Type *> parameters, Type *result) {
  return createLike(*kernel.code, FunctionType::get(result, parameters, false),
                    kernel.name + "." + suffix, builder);
}

Function *Entries::startForGroups(StringRef suffix) {
  return start(suffix, {builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty()},
               builder.getVoidTy());
}

// The host's block has any alignment. No store can change this copy, so it can stay in registers.
Value *Entries::copyArguments(Value *launch) {
  uint64_t size = kernel.parameters.empty()
                      ? 0
                      : kernel.parameters.back().offset + kernel.parameters.back().size;
  AllocaInst *copy = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size));
  copy->setAlignment(blockAlignment(kernel));
  Value *block = builder.CreateCall(runtime(module, "__offload_arguments"), launch);
  builder.CreateMemCpy(copy, copy->getAlign(), block, Align(), size);
  return copy;
}

Function *Entries::forItem() {
  Function *entry = start("item", {builder.getPtrTy(), builder.getPtrTy()}, builder.getVoidTy());
  // What a sanitizer would see here is the host's business, and so is the order of it.
  entry->removeFnAttr(Attribute::SanitizeThread);
  Value *arguments = copyArguments(entry->getArg(0));
  builder.CreateCall(runtime(module, "__offload_begin_item"), {entry->getArg(0), entry->getArg(1)});
  callWithBlock(builder, kernel, arguments);
  builder.CreateRetVoid();
  return entry;
}

// A wave function for one work-item, which only calls the kernel.
Function *Entries::wave() {
  SmallVector<Type *> parameters(WAVE_PARAMETERS, builder.getInt32Ty());
  std::fill_n(parameters.begin(), STATE, builder.getPtrTy());
  Function *wave = start("wave", parameters, builder.getInt32Ty());
  AttrBuilder block(module.getContext());
  block.addAttribute(Attribute::NoAlias)
      .addAttribute(Attribute::ReadOnly)
      .addAlignmentAttr(blockAlignment(kernel));
  if (!kernel.parameters.empty())
    block.addDereferenceableAttr(kernel.parameters.back().offset + kernel.parameters.back().size);
  wave->addParamAttrs(ARGUMENTS, block);
  callWithBlock(builder, kernel, wave->getArg(ARGUMENTS));
  builder.CreateRet(builder.getInt32(FINISHED));
  return wave;
}

Value *Entries::constant(const Plan &plan) {
  auto words = bit_cast<std::array<uint32_t, sizeof plan / 4>>(plan);
  Constant *contents = ConstantDataArray::get(module.getContext(), words);
  return new GlobalVariable(module, contents->getType(), true, GlobalValue::PrivateLinkage,
                            contents);
}

Function *Entries::loopOver(Function &wave, Vectors::Set set, Plan plan) {
  static const char *const NAMES[] = {"scalar", "avx2", "avx512"};
  static const char *const FEATURES[] = {"", "+avx2,+fma,+bmi,+bmi2",
                                         "+avx512f,+avx512vl,+avx512bw,+avx512dq,+fma,+bmi,+bmi2"};
  Function *entry = startForGroups(plan.acrossRows ? "rows" : NAMES[set]);
  entry->addFnAttr(Attribute::NoInline);
  entry->removeFnAttr(Attribute::SanitizeThread);
  if (set != Vectors::SSE2) {
    entry->addFnAttr("target-cpu", "x86-64");
    entry->addFnAttr("target-features", FEATURES[set]);
    entry->addFnAttr("min-legal-vector-width", "512");
  }
  plan.hasSums = !wave.getArg(SUMS)->use_empty();
  Value *launch = entry->getArg(0);
  CallInst *loop = builder.CreateCall(
      runtime(module, "__offload_run_groups"),
      {launch, entry->getArg(1), entry->getArg(2), copyArguments(launch), &wave, constant(plan)});
  builder.CreateRetVoid();
  inlineCall(*loop);
  // The plan leaves one call of the wave.
  runPasses(*entry, "instsimplify,simplifycfg");
  for (User *call : to_vector(wave.users()))
    inlineCall(*cast<CallBase>(call));
  wave.eraseFromParent();
  return entry;
}

// Null if the work-items keep too much across barriers.
Function *Entries::variant(Function &flattened, Vectors vectors) {
  ValueToValueMapTy map;
  Function *wave = CloneFunction(&flattened, map);
  if (vectors.width > 1)
    wave = widen(*wave, vectors);
  cheapenAtomics(*wave);
  Plan plan = common;
  plan.hasPauses =
      any_of(instructions(*wave), [](Instruction &it) { return calls(it, "__offload_pause"); });
  uint64_t frameSize = cutAtBarriers(*wave);
  if (frameSize > MAX_FRAME_PER_ITEM * vectors.width)
    return nullptr;
  findLocalMemoryOnce(*wave);
  plan.width = vectors.width, plan.acrossRows = vectors.acrossRows, plan.frameSize = frameSize;
  // The other variants take the rows that end inside a wave.
  plan.wholeWaves &=
      kernel.reach.uses & LANES ? !vectors.acrossRows : vectors.set == Vectors::AVX512;
  return loopOver(*wave, vectors.set, plan);
}

Function *Entries::chooser(StringRef name, ArrayRef<Function *> variants) {
  if (is_contained(variants, nullptr))
    return nullptr;
  Function *entry = startForGroups("groups");
  SmallVector<Value *> arguments(make_pointer_range(entry->args()));
  arguments.push_back(constant(common));
  append_range(arguments, variants);
  builder.CreateCall(runtime(module, name), arguments);
  builder.CreateRetVoid();
  return entry;
}

static void swapIds(Function &wave) {
  Argument *x = wave.getArg(ID), *y = wave.getArg(ID + 1);
  auto usesOfY = to_vector(make_pointer_range(y->uses()));
  x->replaceAllUsesWith(y);
  for (Use *use : usesOfY)
    use->set(x);
  // A merged row may be longer than any column.
  wave.removeParamAttr(ID + 1, Attribute::Range);
}

Function *Entries::variants(Function &flattened, Flattened facts, const Options &options) {
  auto make = [&](Vectors::Set set, unsigned width, bool acrossRows = false) {
    return variant(flattened, {set, width, acrossRows});
  };
  bool oneByOne = facts.execution == Execution::OneByOne;
  if (facts.execution == Execution::Independent && !(kernel.reach.uses & BARRIER)) {
    Advice advice = advise(flattened);
    oneByOne = advice.oneByOne && !advice.byColumns;
    if ((common.byColumns = advice.byColumns))
      swapIds(flattened);
    if (facts.pitch && kernel.reach.locals.empty())
      common.span = advice.streams ? MAX_MERGED_ROW : 16, common.pitch = *facts.pitch;
  }
  if (oneByOne)
    return chooser("__offload_choose_for_items", {make(Vectors::AVX2, 1), make(Vectors::SSE2, 1)});

  pauseInGridLoops(flattened);
  common.wholeWaves = facts.execution == Execution::Lockstep || kernel.reach.uses & BARRIER;
  // Long rows fill two registers at once, which halves the scalar work for each work-item.
  unsigned registers = common.span == MAX_MERGED_ROW ? 2 : 1;
  if (facts.execution == Execution::Independent)
    return chooser("__offload_choose",
                   {make(Vectors::AVX512, 16 * registers), make(Vectors::AVX2, 8 * registers),
                    make(Vectors::SSE2, 1)});
  kernel.reach.uses |= LANES;
  return chooser("__offload_choose_for_lanes",
                 {make(Vectors::AVX512, options.lanes), make(Vectors::AVX2, options.lanes),
                  make(Vectors::AVX2, options.lanes, true)});
}

// Null if the host must give each work-item a stack.
Function *Entries::forGroups(Reaches &reaches, const Options &options) {
  if (kernel.reach.uses & (SUSPEND | CHECKED))
    return nullptr;
  // Debuggers and sanitizers need the kernel as it was written.
  bool isObserved = any_of(ArrayRef{Attribute::OptimizeNone, Attribute::SanitizeAddress,
                                    Attribute::SanitizeThread, Attribute::SanitizeMemory},
                           [&](auto kind) { return kernel.code->hasFnAttribute(kind); });
  Function *entry = nullptr;
  if (!isObserved) {
    Function &flattened = *wave();
    Flattened facts = flatten(flattened, reaches, options);
    if (facts.execution != Execution::Unsuited)
      entry = variants(flattened, facts, options);
    flattened.eraseFromParent();
  }
  if (!entry && !(kernel.reach.uses & (BARRIER | LANES | EXIT)))
    entry = loopOver(*wave(), Vectors::SSE2, {});
  return entry;
}

void addEntries(Kernel &kernel, Reaches &reaches, const Options &options) {
  Entries entries(kernel);
  kernel.groupsEntry = entries.forGroups(reaches, options);
  // The host may ask for waves of another width than the vectors have.
  if (!kernel.groupsEntry || kernel.reach.uses & (LANES | LIBRARY_LANES))
    kernel.itemEntry = entries.forItem();
}
