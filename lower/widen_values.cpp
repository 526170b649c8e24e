// The forms that values take in a widened function, and their arithmetic.
#include "widen.h"

// A vector of the source's own becomes an array with a vector for each of its elements.
Type *Widener::wide(Type *type) {
  if (auto *record = dyn_cast<StructType>(type))
    return StructType::get(type->getContext(), map_to_vector(record->elements(), [&](Type *field) {
                             return wide(field);
                           }));
  if (auto *array = dyn_cast<ArrayType>(type))
    return ArrayType::get(wide(array->getElementType()), array->getNumElements());
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return ArrayType::get(wide(vector->getElementType()), vector->getNumElements());
  return FixedVectorType::get(type, width);
}

static unsigned memberCount(Type *type) {
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Value *memberOf(IRBuilder<> &builder, Value *value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index)
                                        : builder.CreateExtractValue(value, index);
}

Value *mapMembers(IRBuilder<> &builder, Type *type, function_ref<Value *(unsigned)> member) {
  Value *whole = PoisonValue::get(type);
  auto *vector = dyn_cast<FixedVectorType>(type);
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : memberCount(type)); index++)
    whole = vector ? builder.CreateInsertElement(whole, member(index), index)
                   : builder.CreateInsertValue(whole, member(index), index);
  return whole;
}

Value *Widener::splat(Value *value) {
  Type *type = wide(value->getType());
  if (type->isVectorTy())
    return builder.CreateVectorSplat(width, value);
  return mapMembers(builder, type,
                    [&](unsigned index) { return splat(memberOf(builder, value, index)); });
}

Value *Widener::blend(Value *lanes, Value *fresh, Value *old) {
  if (fresh->getType()->isVectorTy())
    return builder.CreateSelect(lanes, fresh, old);
  return mapMembers(builder, fresh->getType(), [&](unsigned index) {
    return blend(lanes, memberOf(builder, fresh, index), memberOf(builder, old, index));
  });
}

Value *Widener::laneNumbers() { return builder.CreateStepVector(wide(builder.getInt32Ty())); }

Value *Widener::bits(Value *lanes) {
  return builder.CreateBitCast(lanes, builder.getIntNTy(width));
}

Value *Widener::lowestOf(Value *set) {
  Value *index = builder.CreateBinaryIntrinsic(Intrinsic::cttz, set, builder.getTrue());
  return builder.CreateZExtOrTrunc(index, set->getType()->getWithNewType(builder.getInt32Ty()));
}

// `base` plus `stride` for each of `lanes`, which is one lane's number or a vector of them.
Value *Widener::advance(Value *base, Value *lanes, int64_t stride) {
  bool isPointer = base->getType()->isPointerTy();
  Type *type = lanes->getType()->getWithNewType(isPointer ? builder.getInt64Ty() : base->getType());
  Value *offset = builder.CreateMul(builder.CreateZExtOrTrunc(lanes, type),
                                    ConstantInt::getSigned(type, stride));
  if (isPointer)
    return builder.CreatePtrAdd(base, offset);
  return builder.CreateAdd(type->isVectorTy() ? splat(base) : base, offset);
}

Widener::Parts Widener::partsOf(Value *value) {
  if (auto *parameter = dyn_cast<Argument>(value)) {
    Value *own = result->getArg(parameter->getArgNo());
    // Says that a wave starts at a multiple of its width, from which LLVM settles many tests.
    if (parameter->getArgNo() == ID)
      return {builder.CreateAnd(own, MAX_MERGED_ROW - width)};
    return {parameter->getArgNo() == LANE ? builder.getInt32(0) : own};
  }
  if (!isa<Instruction>(value))
    return {value};
  auto known = current.find(value);
  return known != current.end() ? known->second : read(slotsFor(values, *cast<Instruction>(value)));
}

Value *Widener::lanesOf(Value *value) {
  Parts parts = partsOf(value);
  if (parts.lanes)
    return parts.lanes;
  int64_t stride = shapes.of(value).stride;
  return stride ? advance(parts.base, laneNumbers(), stride) : splat(parts.base);
}

// The parts of `value` for a place of a more general shape.
Widener::Parts Widener::partsAs(Shape shape, Value *value) {
  Parts parts = partsOf(value);
  if (shape.kind == Shape::Likely && !parts.holds)
    parts.holds = builder.getTrue();
  if (shape.kind != Shape::Strided)
    parts.lanes = lanesOf(value);
  return parts;
}

Instruction *Widener::copyWith(Instruction &instruction, function_ref<Value *(Value *)> operand) {
  Instruction *copy = instruction.clone();
  for (Use &use : copy->operands())
    use = operand(use);
  return builder.Insert(copy);
}

Widener::Parts Widener::emit(Instruction &instruction) {
  Shape shape = shapes.of(&instruction);
  Parts parts;
  if (auto *original = dyn_cast<AllocaInst>(&instruction)) {
    uint64_t size =
        alignTo(*original->getAllocationSize(scalar.getDataLayout()), original->getAlign());
    AllocaInst *copies = variable(
        ArrayType::get(builder.getInt8Ty(), width * std::max<uint64_t>(size, shape.stride)));
    copies->setAlignment(std::max(original->getAlign(), Align(64)));
    parts.base = copies;
  } else if (calls(instruction, "__offload_lanes")) {
    (shape.isUniform() ? parts.base : parts.lanes) = emitLaneOperation(instruction);
  } else if (shape.isUniform() && all_of(instruction.operands(), [&](Value *operand) {
               return shapes.of(operand).isUniform();
             })) {
    parts.base = copyWith(instruction, [&](Value *operand) { return baseOf(operand); });
  } else {
    if (shape.hasStride())
      emitStride(instruction, parts);
    auto fromBase = [&] { return advance(parts.base, laneNumbers(), shape.stride); };
    auto fromOperands = [&] { return emitLanes(instruction); };
    bool isSlow = instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1));
    if (shape.kind != Shape::Strided)
      parts.lanes =
          parts.holds && isSlow ? choose(parts.holds, fromBase, fromOperands) : fromOperands();
  }
  return parts;
}

// Lane 0 may be inactive, so its value must be computed without the promises that the source makes.
void Widener::emitStride(Instruction &instruction, Parts &parts) {
  Shape shape = shapes.of(&instruction);
  Value *holds = builder.getTrue();
  auto require = [&](Value *condition) { holds = builder.CreateAnd(condition, holds); };
  SmallVector<Value *> bases;
  for (Value *operand : instruction.operands()) {
    Parts own = partsOf(operand);
    bases.push_back(own.base);
    if (own.holds)
      require(own.holds);
  }
  unsigned opcode = instruction.getOpcode();
  auto apply = [&](Value *first) -> Value * {
    if (opcode == Instruction::Or)
      return builder.CreateAdd(first, bases[1]);
    if (opcode == Instruction::SDiv || opcode == Instruction::SRem)
      return builder.CreateBinOp(
          opcode == Instruction::SDiv ? Instruction::UDiv : Instruction::URem, first, bases[1]);
    if (opcode == Instruction::ZExt && !shapes.needsTest(instruction))
      return builder.CreateSExt(first, instruction.getType());
    unsigned index = 0;
    Instruction *copy =
        copyWith(instruction, [&](Value *) { return index++ ? bases[index - 1] : first; });
    copy->dropPoisonGeneratingAnnotations();
    return copy;
  };
  parts.base = apply(bases[0]);

  if (shapes.needsTest(instruction)) {
    int64_t stride = shapes.of(instruction.getOperand(0)).stride;
    Value *lastLane = builder.getInt32(width - 1);
    Value *first = bases[0], *last = advance(first, lastLane, stride);
    if (isa<CastInst>(instruction)) {
      // Nothing wraps round from the first lane to the last.
      auto order = stride < 0 ? CmpInst::ICMP_UGE : CmpInst::ICMP_ULE;
      require(builder.CreateICmp(
          opcode == Instruction::SExt ? ICmpInst::getSignedPredicate(order) : order, first, last));
    } else {
      require(builder.CreateICmpEQ(apply(last), advance(parts.base, lastLane, shape.stride)));
      // Between two ends that are not negative, signed and unsigned agree and nothing wraps round.
      require(builder.CreateIsNotNeg(builder.CreateOr(first, last)));
    }
    if (opcode == Instruction::SDiv || opcode == Instruction::SRem)
      require(builder.CreateIsNotNeg(bases[1]));
    if (opcode == Instruction::And && !isa<Constant>(bases[1]))
      require(builder.CreateIsNull(
          builder.CreateAnd(bases[1], advance(bases[1], builder.getInt32(1), 1))));
  }
  if (shape.kind == Shape::Likely)
    parts.holds = holds;
}

Value *Widener::emitLanes(Instruction &instruction) {
  auto isPlain = [&](Type *type) { return VectorType::isValidElementType(type); };
  if (isa<LoadInst, StoreInst>(instruction))
    return emitAccess(instruction);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return emitAtomic(*update);
  if (auto *member = dyn_cast<ExtractValueInst>(&instruction))
    return builder.CreateExtractValue(lanesOf(member->getAggregateOperand()), member->getIndices());
  if (auto *member = dyn_cast<InsertValueInst>(&instruction))
    return builder.CreateInsertValue(lanesOf(member->getOperand(0)), lanesOf(member->getOperand(1)),
                                     member->getIndices());
  if (!isPlain(instruction.getType()) ||
      !all_of(instruction.operands(), [&](Value *operand) { return isPlain(operand->getType()); }))
    return emitSerially(instruction);
  if (instruction.isIntDivRem())
    return emitDivision(cast<BinaryOperator>(instruction));
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return emitIntrinsic(*call);
  if (!isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst,
           GetElementPtrInst>(instruction))
    return emitSerially(instruction);
  return emitElementwise(instruction, [&](Value *operand) { return lanesOf(operand); });
}

Value *Widener::emitElementwise(Instruction &instruction, function_ref<Value *(Value *)> lanes) {
  // An address keeps its uniform parts scalar, which a gather can then take as its base.
  bool keepsScalars = isa<GetElementPtrInst>(instruction) &&
                      any_of(instruction.operands(),
                             [&](Value *operand) { return !shapes.of(operand).isUniform(); });
  Instruction *copy = copyWith(instruction, [&](Value *operand) {
    return keepsScalars && shapes.of(operand).isUniform() ? baseOf(operand) : lanes(operand);
  });
  copy->mutateType(wide(instruction.getType()));
  return copy;
}

// x86 has no vector division of integers, but doubles divide those of 32 bits exactly.
Value *Widener::emitDivision(BinaryOperator &division) {
  Value *dividend = lanesOf(division.getOperand(0)), *divisor = lanesOf(division.getOperand(1));
  Type *type = dividend->getType();
  unsigned opcode = division.getOpcode();
  if (auto *constant = dyn_cast<ConstantInt>(division.getOperand(1));
      constant && !constant->isMinusOne())
    return builder.CreateBinOp(division.getOpcode(), dividend, divisor);
  if (type->getScalarSizeInBits() > 32)
    return emitSerially(division);
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  auto real = [&](Value *value) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                              wide(builder.getDoubleTy()));
  };
  Value *quotient = builder.CreateFreeze(
      builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI,
                         builder.CreateFDiv(real(dividend), real(divisor)), type));
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
    return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value *Widener::emitIntrinsic(IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  if (!isTriviallyVectorizable(id))
    return emitSerially(call);
  SmallVector<Value *> operands;
  for (Use &operand : call.args()) {
    bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr);
    if (staysScalar && !shapes.of(operand).isUniform())
      return emitSerially(call);
    operands.push_back(staysScalar ? baseOf(operand) : lanesOf(operand));
  }
  return builder.CreateIntrinsic(wide(call.getType()), id, operands,
                                 isa<FPMathOperator>(call) ? &call : nullptr);
}
