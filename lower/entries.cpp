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
  Function *loopOver(Function &wave, Vectors vectors, uint64_t frameSize);
  Function *variant(Function &flattened, Vectors vectors);
  Function *chooser(StringRef name, ArrayRef<Function *> variants);

  Kernel &kernel;
  Module &module;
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
  parameters[ARGUMENTS] = parameters[FRAME] = builder.getPtrTy();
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

Function *Entries::loopOver(Function &wave, Vectors vectors, uint64_t frameSize) {
  static const char *const NAMES[] = {"scalar", "avx2", "avx512"};
  static const char *const FEATURES[] = {"", "+avx2,+fma,+bmi,+bmi2",
                                         "+avx512f,+avx512vl,+avx512bw,+avx512dq,+fma,+bmi,+bmi2"};
  Function *entry = startForGroups(vectors.acrossRows ? "rows" : NAMES[vectors.set]);
  entry->addFnAttr(Attribute::NoInline);
  entry->removeFnAttr(Attribute::SanitizeThread);
  if (vectors.set != Vectors::SSE2) {
    entry->addFnAttr("target-cpu", "x86-64");
    entry->addFnAttr("target-features", FEATURES[vectors.set]);
    entry->addFnAttr("min-legal-vector-width", "512");
  }
  Value *launch = entry->getArg(0);
  CallInst *loop =
      builder.CreateCall(runtime(module, "__offload_run_groups"),
                         {launch, entry->getArg(1), entry->getArg(2), copyArguments(launch), &wave,
                          builder.getInt32(vectors.width), builder.getInt32(vectors.acrossRows),
                          builder.getInt64(frameSize)});
  builder.CreateRetVoid();
  inlineCall(*loop);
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
  uint64_t frameSize = cutAtBarriers(*wave);
  if (frameSize > MAX_FRAME_PER_ITEM * vectors.width)
    return nullptr;
  findLocalMemoryOnce(*wave);
  return loopOver(*wave, vectors, frameSize);
}

Function *Entries::chooser(StringRef name, ArrayRef<Function *> variants) {
  if (is_contained(variants, nullptr))
    return nullptr;
  Function *entry = startForGroups("groups");
  SmallVector<Value *> arguments(make_pointer_range(entry->args()));
  append_range(arguments, variants);
  builder.CreateCall(runtime(module, name), arguments);
  builder.CreateRetVoid();
  return entry;
}

// Null if the host must give each work-item a stack.
Function *Entries::forGroups(Reaches &reaches, const Options &options) {
  if (kernel.reach.uses & (SUSPEND | CHECKED))
    return nullptr;
  // Debuggers and sanitizers need the kernel as it was written.
  bool isObserved = any_of(ArrayRef{Attribute::OptimizeNone, Attribute::SanitizeAddress,
                                    Attribute::SanitizeThread, Attribute::SanitizeMemory},
                           [&](auto kind) { return kernel.code->hasFnAttribute(kind); });
  const Vectors scalar{Vectors::SSE2, 1};
  Function *entry = nullptr;
  if (!isObserved) {
    Function &flattened = *wave();
    Execution execution = flatten(flattened, reaches, options);
    if (execution == Execution::Lockstep) {
      kernel.reach.uses |= LANES;
      entry = chooser("__offload_choose_for_lanes",
                      {variant(flattened, {Vectors::AVX512, options.lanes}),
                       variant(flattened, {Vectors::AVX2, options.lanes}),
                       variant(flattened, {Vectors::AVX2, options.lanes, true})});
    } else if (execution == Execution::Independent) {
      entry = chooser("__offload_choose",
                      {variant(flattened, {Vectors::AVX512, 16}),
                       variant(flattened, {Vectors::AVX2, 8}), variant(flattened, scalar)});
    } else if (execution == Execution::OneByOne) {
      entry = variant(flattened, scalar);
    }
    flattened.eraseFromParent();
  }
  if (!entry && !(kernel.reach.uses & (BARRIER | LANES | EXIT)))
    entry = loopOver(*wave(), scalar, 0);
  return entry;
}

void addEntries(Kernel &kernel, Reaches &reaches, const Options &options) {
  Entries entries(kernel);
  kernel.groupsEntry = entries.forGroups(reaches, options);
  // The host may ask for waves of another width than the vectors have.
  if (!kernel.groupsEntry || kernel.reach.uses & (LANES | LIBRARY_LANES))
    kernel.itemEntry = entries.forItem();
}
