// The argument block: a kernel's parameters, laid out as a C struct.
#include "lower.h"

static Type *typeOf(const Argument &parameter) {
  return parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
}

static Align alignmentOf(const Argument &parameter) {
  if (parameter.hasByValAttr())
    return parameter.getParamAlign().valueOrOne();
  return parameter.getParent()->getDataLayout().getABITypeAlign(parameter.getType());
}

std::vector<Parameter> layOutParameters(Function &kernel) {
  std::vector<Parameter> parameters;
  uint64_t end = 0;
  for (Argument &parameter : kernel.args()) {
    uint64_t offset = alignTo(end, alignmentOf(parameter));
    uint64_t size = kernel.getDataLayout().getTypeAllocSize(typeOf(parameter));
    parameters.push_back({offset, size});
    end = offset + size;
  }
  if (end > UINT32_MAX)
    refuse("the kernel " + demangle(kernel.getName()) + " takes more than 4 GiB of arguments");
  return parameters;
}

Align blockAlignment(const Kernel &kernel) {
  Align strictest(16);
  for (Argument &parameter : kernel.code->args())
    strictest = std::max(strictest, alignmentOf(parameter));
  return strictest;
}

// The block must have `blockAlignment`.
CallInst *callWithBlock(IRBuilder<> &builder, const Kernel &kernel, Value *block) {
  SmallVector<Value *> values;
  for (auto [parameter, place] : zip(kernel.code->args(), kernel.parameters)) {
    Value *address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, place.offset);
    Type *type = parameter.getType();
    if (parameter.hasByValAttr())
      values.push_back(address);
    else if (type->isIntegerTy(1))
      values.push_back(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), address)));
    else
      values.push_back(builder.CreateLoad(type, address));
  }
  CallInst *call = builder.CreateCall(kernel.code, values);
  call->setAttributes(kernel.code->getAttributes().removeFnAttributes(builder.getContext()));
  return call;
}
