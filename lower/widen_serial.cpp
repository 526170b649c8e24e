// What the active lanes do one after another: calls, atomics, and whatever has no vector form.
#include "widen.h"

// Folds `step` over the active lanes, of which there is always one. `initial` may be null.
Value *Widener::forEachLane(Value *initial, function_ref<Value *(Value *lane, Value *soFar)> step) {
  Value *all = bits(mask);
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(scalar.getContext(), "lane", result);
  BasicBlock *after = BasicBlock::Create(scalar.getContext(), "", result);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode *left = builder.CreatePHI(all->getType(), 2);
  PHINode *soFar = initial ? builder.CreatePHI(initial->getType(), 2) : nullptr;
  Value *next = step(lowestOf(left), soFar);
  Value *rest =
      builder.CreateAnd(left, builder.CreateSub(left, ConstantInt::get(all->getType(), 1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, builder.GetInsertBlock());
  if (soFar) {
    soFar->addIncoming(initial, before);
    soFar->addIncoming(next, builder.GetInsertBlock());
  }
  Instruction *latch = builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  // Unrolled, these loops would be most of the code.
  MDNode *hint = MDNode::get(scalar.getContext(),
                             MDString::get(scalar.getContext(), "llvm.loop.unroll.disable"));
  latch->setMetadata(LLVMContext::MD_loop,
                     makePostTransformationMetadata(scalar.getContext(), nullptr, {}, hint));
  builder.SetInsertPoint(after);
  return next;
}

static Value *laneOf(IRBuilder<> &builder, Value *lanes, Value *lane, Type *type) {
  if (lanes->getType()->isVectorTy())
    return builder.CreateExtractElement(lanes, lane);
  return mapMembers(builder, type, [&](unsigned index) {
    return laneOf(builder, memberOf(builder, lanes, index), lane,
                  GetElementPtrInst::getTypeAtIndex(type, index));
  });
}

// Prepares, before a loop over lanes, to get one lane's value inside it.
std::function<Value *(Value *lane)> Widener::readerOf(Value *value) {
  Shape shape = shapes.of(value);
  Parts parts = partsOf(value);
  Type *type = value->getType();
  if (shape.kind == Shape::Strided)
    return [=](Value *lane) {
      return shape.stride ? advance(parts.base, lane, shape.stride) : parts.base;
    };
  if (!fillsMemory(type))
    return [=](Value *lane) { return laneOf(builder, parts.lanes, lane, type); };
  AllocaInst *copy = variable(parts.lanes->getType());
  copy->setMetadata(SCRATCH, MDNode::get(scalar.getContext(), {}));
  builder.CreateAlignedStore(parts.lanes, copy, copy->getAlign());
  return [=](Value *lane) { return builder.CreateLoad(type, builder.CreateGEP(type, copy, lane)); };
}

Value *Widener::withLane(Value *lanes, Value *lane, Value *value) {
  return blend(builder.CreateICmpEQ(laneNumbers(), splat(lane)), splat(value), lanes);
}

// Tells the host's record of the thread which work-items are running: `lanes`, counted from
// `place`. An empty `place` leaves that as it is.
void Widener::announce(ArrayRef<Value *> place, Value *lanes) {
  Module &module = *scalar.getParent();
  Value *item = result->getArg(ITEM);
  if (!place.empty())
    builder.CreateCall(runtime(module, "__offload_set_id"), {item, place[0], place[1], place[2]});
  builder.CreateCall(runtime(module, "__offload_set_lanes"),
                     {item, builder.CreateZExt(lanes, builder.getInt64Ty())});
}

Value *Widener::emitSerially(Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  // The image's own functions may ask which work-item calls them.
  bool mayAsk = call && !isExternal(*call);
  std::map<Value *, std::function<Value *(Value *)>> readers;
  for (Value *value : concat<Value *const>(to_vector(instruction.operand_values()),
                                           ArrayRef(ids).take_front(mayAsk ? 3 : 0)))
    readers[value] = readerOf(value);
  Value *initial =
      instruction.use_empty() ? nullptr : PoisonValue::get(wide(instruction.getType()));
  Value *results = forEachLane(initial, [&](Value *lane, Value *soFar) -> Value * {
    auto own = [&](Value *value) { return readers[value](lane); };
    if (mayAsk)
      announce(map_to_vector(ids, own), builder.getInt64(1));
    Value *value = copyWith(instruction, own);
    return soFar ? withLane(soFar, lane, value) : nullptr;
  });
  if (mayAsk)
    announce({result->getArg(ID), result->getArg(ID + 1), result->getArg(ID + 2)}, bits(mask));
  return results;
}

static Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
    return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And:
    return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or:
    return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor:
    return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Max:
    return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::Min:
    return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::UMax:
    return Intrinsic::vector_reduce_umax;
  case AtomicRMWInst::UMin:
    return Intrinsic::vector_reduce_umin;
  default:
    return Intrinsic::not_intrinsic;
  }
}

// Lanes that update one address combine their values first, and make one update.
Value *Widener::emitAtomic(AtomicRMWInst &update) {
  Intrinsic::ID reduction = reductionFor(update.getOperation());
  if (!reduction || !shapes.of(update.getPointerOperand()).isUniform())
    return emitSerially(update);
  Value *identity = getReductionIdentity(reduction, update.getType(), {});
  Value *values = blend(mask, lanesOf(update.getValOperand()), splat(identity));
  Value *total = builder.CreateUnaryIntrinsic(reduction, values);
  Instruction *old = copyWith(update, [&](Value *operand) {
    return operand == update.getValOperand() ? total : baseOf(operand);
  });
  if (update.use_empty())
    return nullptr;
  // Each lane sees the old value with those of the lanes before it.
  auto shifted = [&](Value *lanes, Value *filler, int by) {
    return builder.CreateShuffleVector(splat(filler), lanes,
                                       createSequentialMask(width - by, width, 0));
  };
  Value *seen = shifted(values, old, 1);
  for (unsigned by = 1; by < width; by *= 2)
    seen = buildAtomicRMWValue(update.getOperation(), builder, seen, shifted(seen, identity, by));
  return seen;
}
