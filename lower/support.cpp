// Small services that the steps share.
#include "lower.h"

void refuse(const Twine &cause) {
  errs() << cause << "\n";
  exit(1);
}

TargetMachine &x86() {
  static TargetMachine *machine = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    Triple triple("x86_64-pc-linux-gnu");
    std::string cause;
    const Target *target = TargetRegistry::lookupTarget(triple, cause);
    if (!target)
      refuse(cause);
    return target->createTargetMachine(triple, "x86-64", "", {}, Reloc::PIC_);
  }();
  return *machine;
}

namespace {
struct Passes {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder{&x86()};

  Passes() {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  template <class Unit>
  static void run(Unit &unit, StringRef pipeline, AnalysisManager<Unit> Passes::*analyses) {
    static Passes &passes = *new Passes;
    PassManager<Unit> manager;
    if (Error error = passes.builder.parsePassPipeline(manager, pipeline))
      refuse(toString(std::move(error)));
    manager.run(unit, passes.*analyses);
    // Our own changes between runs would leave the results stale.
    passes.loops.clear();
    passes.functions.clear();
    passes.modules.clear();
  }
};
} // namespace

void runPasses(Module &module, StringRef pipeline) {
  Passes::run(module, pipeline, &Passes::modules);
}

void runPasses(Function &function, StringRef pipeline) {
  Passes::run(function, pipeline, &Passes::functions);
}

Function *createLike(Function &model, FunctionType *type, const Twine &name, IRBuilder<> &builder) {
  LLVMContext &context = model.getContext();
  auto *function = Function::Create(type, Function::InternalLinkage, name, model.getParent());
  function->addFnAttrs(AttrBuilder(context, model.getAttributes().getFnAttrs()));
  for (auto kind : {Attribute::OptimizeNone, Attribute::NoInline, Attribute::AlwaysInline,
                    Attribute::NoReturn, Attribute::Memory})
    function->removeFnAttr(kind);
  builder.SetInsertPoint(BasicBlock::Create(context, "", function));
  builder.SetCurrentDebugLocation({});
  if (DISubprogram *source = model.getSubprogram()) {
    DIBuilder debug(*model.getParent(), true, source->getUnit());
    DISubprogram *own = debug.createFunction(
        source->getFile(), function->getName(), "", source->getFile(), source->getLine(),
        debug.createSubroutineType(debug.getOrCreateTypeArray({})), source->getLine(),
        DINode::FlagArtificial, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit);
    debug.finalizeSubprogram(own);
    function->setSubprogram(own);
    // Line 0, so that a breakpoint on the kernel's first line does not stop here too.
    builder.SetCurrentDebugLocation(DILocation::get(context, 0, 0, own));
  }
  return function;
}

void inlineCall(CallBase &call) {
  InlineFunctionInfo info;
  InlineResult result = InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false);
  if (!result.isSuccess())
    refuse(Twine("cannot inline a function: ") + result.getFailureReason());
}

bool calls(const Instruction &instruction, StringRef name) {
  auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledFunction() && call->getCalledFunction()->getName() == name;
}

bool yields(const Instruction &instruction) {
  return calls(instruction, "__offload_barrier") || calls(instruction, "__offload_pause");
}

bool isExternal(const CallBase &call) {
  return call.getCalledFunction() && call.getCalledFunction()->isDeclaration();
}

bool callsOnlyHost(Function &function) {
  return all_of(instructions(function), [](Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    return !call || isExternal(*call);
  });
}

bool pointsToLocal(const Value *pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/32);
  auto isLocal = [](const Value *value) {
    return value->getType()->getPointerAddressSpace() == LOCAL;
  };
  return isLocal(pointer) || all_of(objects, isLocal);
}

Function *runtime(Module &module, StringRef name) {
  Function *function = module.getFunction(name);
  if (!function || function->isDeclaration())
    refuse("the CPU device's runtime lacks " + name +
           ": offload and offload-lower are of different releases");
  return function;
}
