// Usage: offload-lower KERNELS RUNTIME [--lanes-64] [--check] -o OUTPUT
// `offload cc` runs this between clang's front end and its optimiser.
#include "lower.h"

static std::unique_ptr<Module> read(StringRef path, LLVMContext &context) {
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseIRFile(path, diagnostic, context);
  if (!module)
    refuse("LLVM " LLVM_VERSION_STRING " cannot read what clang wrote: " + diagnostic.getMessage() +
           "\nUse the clang of that release, or build offload again with LLVM_CONFIG set to "
           "the llvm-config of yours");
  return module;
}

// The runtime's functions become internal, so that the optimiser drops those that nothing calls.
static void link(Module &module, std::unique_ptr<Module> runtime) {
  runPasses(*runtime, "function(sroa,early-cse,simplifycfg)");
  std::vector<std::string> names;
  for (Function &function : *runtime) {
    // The other steps know the runtime's functions by this prefix.
    if (function.hasLocalLinkage())
      function.setName("__offload_" + function.getName());
    else if (function.hasExternalLinkage() && !function.isDeclaration())
      names.push_back(function.getName().str());
  }
  if (Linker::linkModules(module, std::move(runtime)))
    refuse("cannot link the CPU device's runtime");
  for (const std::string &name : names)
    module.getFunction(name)->setLinkage(Function::InternalLinkage);
}

int main(int count, char **words) {
  std::vector<StringRef> arguments(words + 1, words + count);
  if (arguments.size() < 4 || arguments.end()[-2] != "-o")
    refuse("offload-lower is a step of `offload cc --target cpu`, and not for use on its own");
  Options options;
  options.lanes = is_contained(arguments, "--lanes-64") ? 64 : 32;
  options.check = is_contained(arguments, "--check");

  LLVMContext context;
  std::unique_ptr<Module> module = read(arguments[0], context);
  std::vector<Kernel> kernels = retarget(*module);
  Variables variables = exposeVariables(*module);
  placeLocalMemory(*module);
  link(*module, read(arguments[1], context));

  Reaches reaches(*module);
  for (Kernel &kernel : kernels) {
    kernel.reach = reaches.of(*kernel.code);
    for (GlobalVariable *local : kernel.reach.locals)
      if (!isDynamicLocal(*local))
        kernel.staticLocal += module->getDataLayout().getTypeAllocSize(local->getValueType());
  }
  if (options.check)
    instrument(*module, kernels, reaches);
  for (Kernel &kernel : kernels)
    addEntries(kernel, reaches, options);
  addDescriptor(*module, kernels, variables, options);
  runPasses(*module, "globaldce");
  if (verifyModule(*module, &errs()))
    refuse("offload-lower made invalid IR, which is a bug in it");

  std::error_code error;
  raw_fd_ostream output(arguments.back(), error);
  if (error)
    refuse(arguments.back() + ": " + error.message());
  WriteBitcodeToFile(*module, output);
}
