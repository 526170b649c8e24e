// Writes the image's descriptor as a constant, so that the linker fills in the addresses.
// docs/cpu.md gives the format, and crates/images/src/cpu reads it.
#include "lower.h"

static constexpr uint32_t VERSION = 2, NOTE_KIND = 1;
static constexpr StringRef OWNER("Offload\0", 8);

Variables exposeVariables(Module &module) {
  Variables variables;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.isDeclarationForLinker() || variable.hasLocalLinkage() ||
        variable.hasAppendingLinkage() || variable.hasHiddenVisibility() ||
        variable.getAddressSpace() == LOCAL)
      continue;
    // The host may copy to any variable that it can find. On a GPU, a constant one does not crash
    // it.
    if (variable.isConstant() && !variable.hasSection())
      variable.setSection(".data.constants");
    variables.emplace_back(&variable,
                           module.getDataLayout().getTypeAllocSize(variable.getValueType()));
  }
  return variables;
}

void addDescriptor(Module &module, ArrayRef<Kernel> kernels, const Variables &variables,
                   const Options &options) {
  IRBuilder<> builder(module.getContext());
  // Each word is a number, or else a symbol to which it gives the distance.
  std::vector<std::pair<uint32_t, GlobalValue *>> words;
  auto number = [&](uint64_t value) { words.emplace_back(value, nullptr); };
  auto address = [&](GlobalValue *symbol) { words.emplace_back(0, symbol); };
  auto bytes = [&](StringRef text) {
    for (; !text.empty(); text = text.substr(4)) {
      uint32_t word = 0;
      memcpy(&word, text.data(), text.take_front(4).size());
      number(word);
    }
  };
  auto name = [&](StringRef text) {
    number(text.size());
    bytes(text);
  };

  number(OWNER.size());
  number(0);
  number(NOTE_KIND);
  bytes(OWNER);
  size_t start = words.size();
  number(VERSION);
  // The checksum comes after linking.
  number(0);
  number(options.lanes);
  number(kernels.size());
  for (const Kernel &kernel : kernels) {
    name(kernel.name);
    number(kernel.reach.uses);
    number(kernel.staticLocal);
    address(kernel.itemEntry);
    address(kernel.groupsEntry);
    number(kernel.parameters.size());
    for (Parameter parameter : kernel.parameters) {
      number(parameter.offset);
      number(parameter.size);
    }
  }
  number(variables.size());
  for (auto [variable, size] : variables) {
    name(GlobalValue::dropLLVMManglingEscape(variable->getName()));
    number(size);
    address(variable);
  }
  words[1].first = 4 * (words.size() - start);

  auto *type = ArrayType::get(builder.getInt32Ty(), words.size());
  auto *note = new GlobalVariable(module, type, true, GlobalValue::ExternalLinkage, nullptr,
                                  "__offload_note");
  auto integer = [&](Constant *pointer) {
    return ConstantExpr::getPtrToInt(pointer, builder.getInt64Ty());
  };
  Constant *origin =
      integer(ConstantExpr::getGetElementPtr(builder.getInt32Ty(), note, builder.getInt64(start)));
  note->setInitializer(ConstantArray::get(type, map_to_vector(words, [&](auto word) -> Constant * {
                                            if (!word.second)
                                              return builder.getInt32(word.first);
                                            return ConstantExpr::getTrunc(
                                                ConstantExpr::getSub(integer(word.second), origin),
                                                builder.getInt32Ty());
                                          })));
  note->setVisibility(GlobalValue::HiddenVisibility);
  note->setSection(".note.offload");
  note->setAlignment(Align(4));
  GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = true;
  note->setSanitizerMetadata(unchecked);
}
