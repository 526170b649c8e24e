// Loads and stores. Lanes with neighbouring addresses share one vector access.
#include "widen.h"

bool fillsMemory(Type *type) {
  return type->isPointerTy() || ((type->isIntegerTy() || type->isFloatingPointTy()) &&
                                 is_contained({8u, 16u, 32u, 64u}, type->getScalarSizeInBits()));
}

Value *Widener::emitAccess(Instruction &access) {
  Value *pointer = getLoadStorePointerOperand(&access);
  Type *type = getLoadStoreType(&access);
  if (!fillsMemory(type) || access.isAtomic() || (access.isVolatile() && !pointsToLocal(pointer)))
    return emitSerially(access);
  int64_t size = scalar.getDataLayout().getTypeAllocSize(type);
  Shape shape = shapes.of(pointer);
  Parts parts = partsOf(pointer);
  auto anywhere = [&] { return accessAnywhere(access); };
  if (shape.hasStride()) {
    if (shape.stride % size || std::abs(shape.stride / size) > MAX_STEP)
      return anywhere();
    auto run = [&] { return accessRun(access, parts.base, shape.stride / size); };
    return parts.holds ? choose(parts.holds, run, anywhere) : run();
  }
  // Addresses that come from memory or from a branch are often neighbours all the same, and finding
  // that out costs much less than a gather.
  Value *pointers = builder.CreateFreeze(parts.lanes), *first = lowestOf(bits(mask));
  Value *base = advance(builder.CreateExtractElement(pointers, first), first, -size);
  Value *strays =
      builder.CreateAnd(mask, builder.CreateICmpNE(pointers, advance(base, laneNumbers(), size)));
  return choose(
      builder.CreateNot(any(strays)), [&] { return accessRun(access, base, 1); }, anywhere);
}

// Lane n accesses the element at n times `step` from `base`.
Value *Widener::accessRun(Instruction &access, Value *base, int64_t step) {
  Type *type = getLoadStoreType(&access);
  int64_t size = scalar.getDataLayout().getTypeAllocSize(type);
  Align alignment = commonAlignment(getLoadStoreAlignment(&access), size);
  auto *store = dyn_cast<StoreInst>(&access);
  if (step == 0 && store) {
    builder.CreateAlignedStore(
        builder.CreateExtractElement(lanesOf(store->getValueOperand()), lowestOf(bits(mask))), base,
        alignment);
    return nullptr;
  }
  if (step == 0)
    return splat(builder.CreateAlignedLoad(type, base, alignment));

  // Where each lane's element is in the run, and whose each element is. `width` stands for nobody.
  SmallVector<int> places, owners(width * std::abs(step), width);
  for (unsigned lane = 0; lane < width; lane++) {
    places.push_back(step > 0 ? lane * step : (width - 1 - lane) * -step);
    owners[places.back()] = lane;
  }
  Value *start = step > 0 ? base : advance(base, builder.getInt32(width - 1), step * size);
  auto spread = [&](Value *lanes) {
    return step == 1 ? lanes
                     : builder.CreateShuffleVector(lanes, Constant::getNullValue(lanes->getType()),
                                                   owners);
  };
  auto tagged = [&](Instruction *copy) {
    copy->copyMetadata(access, LLVMContext::MD_tbaa);
    return copy;
  };
  Value *values = store ? spread(lanesOf(store->getValueOperand())) : nullptr;
  auto emitUnder = [&](Value *lanes) -> Value * {
    if (store) {
      tagged(builder.CreateMaskedStore(values, start, alignment, spread(lanes)));
      return nullptr;
    }
    Value *run = tagged(builder.CreateMaskedLoad(FixedVectorType::get(type, owners.size()), start,
                                                 alignment, spread(lanes)));
    return step == 1 ? run : builder.CreateShuffleVector(run, places);
  };
  Value *all = Constant::getAllOnesValue(mask->getType());
  auto emitForAll = [&]() -> Value * {
    if (store || std::abs(step) == 1)
      return emitUnder(all);
    // Reading the gaps does no harm. The two halves overlap, to end with the last lane's element.
    int half = owners.size() / 2, overlap = std::abs(step) - 1;
    auto load = [&](int first) {
      return builder.CreateAlignedLoad(FixedVectorType::get(type, half),
                                       builder.CreateConstGEP1_32(type, start, first), alignment);
    };
    return builder.CreateShuffleVector(
        load(0), load(half - overlap),
        map_to_vector(places, [&](int place) { return place < half ? place : place + overlap; }));
  };
  // Masked accesses stream from memory more slowly than plain ones, even if no lane is off.
  if (!touchesGlobalMemory(access))
    return emitUnder(mask);
  return choose(builder.CreateICmpEQ(bits(mask), bits(all)), emitForAll,
                [&] { return emitUnder(mask); });
}

// Computes the lanes of a value that likely has a stride here, from at most `depth` steps back. The
// work then stays on the path that is seldom taken.
Value *Widener::lanesAnew(Value *value, unsigned depth) {
  auto *instruction = dyn_cast<Instruction>(value);
  bool isCheap = isa<GetElementPtrInst, CastInst, AddOperator>(value);
  // Another block's operands may not have been kept.
  if (!depth || !isCheap || !current.contains(value) || shapes.of(value).kind != Shape::Likely)
    return lanesOf(value);
  return emitElementwise(*instruction,
                         [&](Value *operand) { return lanesAnew(operand, depth - 1); });
}

Value *Widener::accessAnywhere(Instruction &access) {
  Type *type = getLoadStoreType(&access);
  auto *store = dyn_cast<StoreInst>(&access);
  // Where x86 has no instruction, LLVM would write out a branch for each lane.
  if (scalar.getDataLayout().getTypeAllocSize(type) < 4 ||
      (store && vectors.set != Vectors::AVX512))
    return emitSerially(access);
  Value *pointers = lanesAnew(getLoadStorePointerOperand(&access), 4);
  if (!store)
    return builder.CreateMaskedGather(wide(type), pointers, getLoadStoreAlignment(&access), mask);
  builder.CreateMaskedScatter(lanesOf(store->getValueOperand()), pointers, store->getAlign(), mask);
  return nullptr;
}

// Collects the addresses inside a variable. Returns the size of its elements, if all that happens
// to them is a load or a store of one whole element.
static std::optional<uint64_t> elementSize(AllocaInst &variable,
                                           std::vector<GetElementPtrInst *> &addresses) {
  std::optional<uint64_t> size;
  for (SmallVector<Value *> pending{&variable}; !pending.empty();) {
    for (Use &use : pending.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (auto *address = dyn_cast<GetElementPtrInst>(user)) {
        addresses.push_back(address);
        pending.push_back(address);
        continue;
      }
      if (!isa<LoadInst>(user) &&
          !(isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        return std::nullopt;
      uint64_t own = variable.getDataLayout().getTypeAllocSize(getLoadStoreType(user));
      if (!fillsMemory(getLoadStoreType(user)) || getLoadStoreAlignment(user) < own ||
          own != size.value_or(own))
        return std::nullopt;
      size = own;
    }
  }
  return size && variable.getAlign() >= *size ? size : std::nullopt;
}

// Puts the lanes' copies of each element of a work-item's array side by side, so that an index
// which all lanes share makes one vector access.
void interleaveVariables(Function &scalar, unsigned width) {
  for (AllocaInst *variable :
       to_vector(map_range(make_filter_range(scalar.getEntryBlock(), IsaPred<AllocaInst>),
                           [](Instruction &it) { return cast<AllocaInst>(&it); }))) {
    std::vector<GetElementPtrInst *> addresses;
    std::optional<uint64_t> size = elementSize(*variable, addresses);
    if (!size)
      continue;
    IRBuilder<> builder(variable);
    variable->setMetadata(
        INTERLEAVED,
        MDNode::get(scalar.getContext(), ConstantAsMetadata::get(builder.getInt64(*size))));
    for (GetElementPtrInst *address : addresses) {
      builder.SetInsertPoint(address);
      Value *offset =
          emitGEPOffset(&builder, scalar.getDataLayout(), address, /*NoAssumptions=*/true);
      address->replaceAllUsesWith(builder.CreatePtrAdd(
          address->getPointerOperand(), builder.CreateMul(offset, builder.getInt64(width))));
      address->eraseFromParent();
    }
    // The alignment that the source knows holds only for lane 0 now.
    for (Instruction &access : instructions(scalar))
      if (Value *pointer = getLoadStorePointerOperand(&access);
          pointer && getUnderlyingObject(pointer, 0) == variable)
        setLoadStoreAlignment(&access, Align(*size));
  }
}
