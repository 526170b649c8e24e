// Local memory is thread-local storage, since a group stays on one thread.
#include "lower.h"

// Every `extern` array names this one buffer.
static constexpr const char *DYNAMIC = "__offload_dynamic_local";
// DYNAMIC_LOCAL in crates/images/src/cpu.
static constexpr uint64_t DYNAMIC_SIZE = 256 << 10;

bool isDynamicLocal(const GlobalVariable &variable) { return variable.getName() == DYNAMIC; }

// The function behind `__gpu_is_ptr_local`.
static void defineTest(Function &test, ArrayRef<GlobalVariable *> variables) {
  IRBuilder<> builder(BasicBlock::Create(test.getContext(), "", &test));
  auto number = [&](Value *pointer) {
    return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  };
  Value *inside = builder.getFalse();
  for (GlobalVariable *variable : variables) {
    Value *offset = builder.CreateSub(number(test.getArg(0)),
                                      number(builder.CreateThreadLocalAddress(variable)));
    uint64_t size = test.getDataLayout().getTypeAllocSize(variable->getValueType());
    inside = builder.CreateOr(inside, builder.CreateICmpULT(offset, builder.getInt64(size)));
  }
  builder.CreateRet(builder.CreateZExt(inside, test.getReturnType()));
  test.setLinkage(Function::InternalLinkage);
}

void placeLocalMemory(Module &module) {
  auto *type = ArrayType::get(Type::getInt8Ty(module.getContext()), DYNAMIC_SIZE);
  auto *buffer =
      new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                         DYNAMIC, nullptr, GlobalValue::NotThreadLocal, LOCAL);
  buffer->setAlignment(Align(256));
  std::vector<GlobalVariable *> variables;
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != LOCAL)
      continue;
    if (variable.isDeclaration()) {
      variable.replaceAllUsesWith(buffer);
      variable.eraseFromParent();
      continue;
    }
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setComdat(nullptr);
    variable.setThreadLocal(true);
    // A vector of neighbouring elements then lies in one cache line.
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(64)));
    variables.push_back(&variable);
  }
  if (Function *test = module.getFunction("__offload_is_local"))
    defineTest(*test, variables);
}

// Each mention of a thread-local variable would be a call of the dynamic loader, in whatever loop
// it is. One call at the start can leave all loops.
void findLocalMemoryOnce(Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  DenseMap<Constant *, Value *> found;
  std::function<Value *(Value *)> rebuild = [&](Value *value) -> Value * {
    if (!isa<GlobalVariable, ConstantExpr, ConstantAggregate>(value) ||
        !cast<Constant>(value)->isThreadDependent())
      return value;
    auto *constant = cast<Constant>(value);
    if (Value *known = found.lookup(constant))
      return known;
    Value *result = PoisonValue::get(value->getType());
    if (isa<GlobalVariable>(constant)) {
      result = builder.CreateThreadLocalAddress(constant);
    } else if (auto *expression = dyn_cast<ConstantExpr>(constant)) {
      Instruction *copy = expression->getAsInstruction();
      for (Use &operand : copy->operands())
        operand = rebuild(operand);
      result = builder.Insert(copy);
    } else {
      for (Use &element : constant->operands())
        result = isa<ConstantVector>(constant)
                     ? builder.CreateInsertElement(result, rebuild(element), element.getOperandNo())
                     : builder.CreateInsertValue(result, rebuild(element), element.getOperandNo());
    }
    return found[constant] = result;
  };
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function))))
    if (!PatternMatch::match(instruction,
                             PatternMatch::m_Intrinsic<Intrinsic::threadlocal_address>()))
      for (Use &operand : instruction->operands())
        operand = rebuild(operand);
}
