// Clang's front end has compiled the sources as for NVPTX, so that they mean what they mean on a
// GPU. This step makes the module one for x86-64.
#include "lower.h"

// The attribute that `offload cc` gives to the functions of the device library.
static constexpr const char *LIBRARY = "offload-library";

// NVPTX's `va_arg` walks a buffer, which LLVM's own pass has each caller fill. The host's functions
// keep the host's convention, so calls of those hide behind stand-ins meanwhile.
static void expandVariadics(Module &module) {
  std::vector<std::tuple<Function *, FunctionType *, std::string, AttributeList>> hidden;
  for (Function &host : make_early_inc_range(module)) {
    if (host.isVarArg() && host.getCallingConv() == CallingConv::PTX_Kernel)
      refuse("the kernel " + demangle(host.getName()) + " must take a fixed list of arguments");
    if (!host.isVarArg() || !host.isDeclaration() || host.isIntrinsic())
      continue;
    for (User *user : make_early_inc_range(host.users())) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledOperand() != &host)
        continue;
      auto types = map_to_vector(call->args(), [](Use &use) { return use->getType(); });
      auto *standIn = Function::Create(FunctionType::get(call->getType(), types, false),
                                       Function::ExternalLinkage, "", module);
      hidden.emplace_back(standIn, call->getFunctionType(), host.getName(), host.getAttributes());
      call->setCalledFunction(standIn);
    }
    if (host.use_empty())
      host.eraseFromParent();
  }
  ModuleAnalysisManager unused;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(module, unused);
  for (auto &[standIn, type, name, attributes] : hidden) {
    cast<CallInst>(standIn->user_back())
        ->setCalledFunction(module.getOrInsertFunction(name, type, attributes));
    standIn->eraseFromParent();
  }
}

// As on a GPU, constructors and destructors are kernels. The dynamic loader must not run them: they
// may call the host, or ask which work-item they are.
static void addLifetimeKernel(Module &module, StringRef listName, StringRef name, bool backwards) {
  GlobalVariable *list = module.getNamedGlobal(listName);
  if (!list)
    return;
  std::multimap<uint64_t, Function *> byPriority;
  for (Use &element : list->getInitializer()->operands()) {
    auto *fields = cast<Constant>(element);
    byPriority.emplace(cast<ConstantInt>(fields->getOperand(0))->getZExtValue(),
                       cast<Function>(fields->getOperand(1)->stripPointerCasts()));
  }
  list->eraseFromParent();
  auto functions = to_vector(make_second_range(byPriority));
  if (functions.empty())
    return;
  if (backwards)
    std::reverse(functions.begin(), functions.end());
  IRBuilder<> builder(module.getContext());
  Function *kernel =
      createLike(*functions[0], FunctionType::get(builder.getVoidTy(), false), name, builder);
  kernel->setCallingConv(CallingConv::PTX_Kernel);
  for (Function *function : functions)
    builder.CreateCall(function);
  builder.CreateRetVoid();
}

static void redirectCalls(Function &function) {
  Module &module = *function.getParent();
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (call && call->isInlineAsm() &&
        !cast<InlineAsm>(call->getCalledOperand())->getAsmString().empty())
      refuse(demangle(function.getName()) +
             " has inline PTX or other assembly, which the CPU device cannot run");
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee)
      continue;
    auto redirect = [&](StringRef name) {
      call->setCalledFunction(module.getOrInsertFunction(name, call->getFunctionType()));
    };
    StringRef name = callee->getName();
    if (callee->getCallingConv() == CallingConv::PTX_Kernel)
      refuse(demangle(function.getName()) + " calls the kernel " + demangle(name) +
             ", which only the host can launch");
    else if (name.starts_with("llvm.nvvm."))
      refuse(demangle(function.getName()) + " uses " + name + ", which only NVIDIA's GPUs have");
    // A trap instruction would be a signal.
    else if (name == "llvm.trap")
      redirect("__offload_trap");
    else if (function.hasFnAttribute(LIBRARY) && name == "__offload_suspend")
      redirect("__offload_library_suspend");
    else if (function.hasFnAttribute(LIBRARY) && name == "__offload_lanes")
      redirect("__offload_library_lanes");
  }
}

std::vector<Kernel> retarget(Module &module) {
  expandVariadics(module);
  module.setTargetTriple(x86().getTargetTriple());
  module.setDataLayout(x86().createDataLayout());
  addLifetimeKernel(module, "llvm.global_ctors", "cpu.device.init", false);
  addLifetimeKernel(module, "llvm.global_dtors", "cpu.device.fini", true);
  for (Function &function : module) {
    for (const char *attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
    redirectCalls(function);
    // An inline definition stands for one in a library, which the host may lack, as it does
    // `rsqrt`. The name stays the host's, since the back end may turn the body into a call of that.
    if (function.hasAvailableExternallyLinkage()) {
      function.setLinkage(Function::InternalLinkage);
      function.setName(function.getName() + ".inline");
    }
  }
  // NVPTX describes a variable's address space in a way that only its own debugger knows.
  for (GlobalVariable &variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression *> descriptions;
    variable.getDebugInfo(descriptions);
    if (variable.getAddressSpace() != 0)
      for (DIGlobalVariableExpression *description : descriptions)
        description->replaceOperandWith(1, DIExpression::get(module.getContext(), {}));
  }

  std::vector<Kernel> kernels;
  for (Function &function : module) {
    if (function.getCallingConv() != CallingConv::PTX_Kernel || function.isDeclaration())
      continue;
    Kernel &kernel = kernels.emplace_back();
    kernel.name = GlobalValue::dropLLVMManglingEscape(function.getName());
    kernel.code = &function;
    kernel.parameters = layOutParameters(function);
    function.setCallingConv(CallingConv::C);
    function.setLinkage(Function::InternalLinkage);
    function.setComdat(nullptr);
  }
  return kernels;
}
