// Lane operations, in a vector that is one whole wave. The lanes that take part are those that are
// active and in the call's mask, and a shuffle reads 0 from any other.
#include "widen.h"

// Lane n of the result is lane `sources[n]` of `values`. x86 permutes one register at a time.
Value *Widener::permute(Value *values, Value *sources) {
  bool isWide = vectors.set == Vectors::AVX512;
  unsigned size = isWide ? 16 : 8;
  auto part = [&](Value *lanes, unsigned start) {
    return builder.CreateShuffleVector(lanes, createSequentialMask(start, size, 0));
  };
  sources = builder.CreateFreeze(sources);
  SmallVector<Value *> parts;
  for (unsigned to = 0; to < width; to += size) {
    Value *indices = part(sources, to), *chosen = Constant::getNullValue(indices->getType());
    for (unsigned from = 0; from < width; from += size) {
      Value *moved = builder.CreateIntrinsic(isWide ? Intrinsic::x86_avx512_permvar_si_512
                                                    : Intrinsic::x86_avx2_permd,
                                             {part(values, from), indices});
      Value *isHere = builder.CreateICmpEQ(builder.CreateAnd(indices, ~(size - 1)),
                                           ConstantInt::get(indices->getType(), from));
      chosen = builder.CreateSelect(isHere, moved, chosen);
    }
    parts.push_back(chosen);
  }
  return concatenateVectors(builder, parts);
}

// The result is a scalar where the call's shape is uniform.
Value *Widener::emitLaneOperation(Instruction &instruction) {
  LaneCall call(instruction);
  bool isUniform = shapes.of(&instruction).isUniform();
  Type *type = isUniform ? instruction.getType() : wide(instruction.getType());
  auto operand = [&](Value *value) {
    return builder.CreateFreeze(isUniform ? baseOf(value) : lanesOf(value));
  };
  auto asSet = [&](Value *lanes) {
    Value *set = builder.CreateZExt(bits(builder.CreateAnd(mask, builder.CreateFreeze(lanes))),
                                    instruction.getType());
    return isUniform ? set : splat(set);
  };
  auto members = [&] { return builder.CreateAnd(asSet(mask), operand(call.mask)); };
  auto valueIn = [&](Value *source) {
    Value *words = builder.CreateTrunc(lanesOf(call.value), wide(builder.getInt32Ty()));
    words = blend(mask, words, Constant::getNullValue(words->getType()));
    if (isUniform)
      return builder.CreateZExt(
          builder.CreateExtractElement(words, builder.CreateAnd(source, width - 1)), type);
    Value *moved = permute(words, source);
    // Lanes with different masks make separate shuffles.
    for (unsigned bit = 0; bit < width && !shapes.of(call.mask).isUniform(); bit += 32) {
      Value *half =
          builder.CreateTrunc(builder.CreateLShr(operand(call.mask), bit), words->getType());
      moved = blend(builder.CreateICmpEQ(half, permute(half, source)), moved,
                    Constant::getNullValue(words->getType()));
    }
    return builder.CreateZExt(moved, type);
  };
  // For each lane, the active lanes that have its value.
  auto peers = [&] {
    Value *values = builder.CreateFreeze(lanesOf(call.value));
    auto reader = readerOf(call.value);
    return forEachLane(Constant::getNullValue(values->getType()), [&](Value *lane, Value *soFar) {
      Value *equal = builder.CreateAnd(mask, builder.CreateICmpEQ(values, splat(reader(lane))));
      return blend(equal, splat(builder.CreateZExt(bits(equal), instruction.getType())), soFar);
    });
  };

  switch (call.operation) {
  case LaneOperation::Mask:
    return asSet(mask);
  case LaneOperation::Sync:
    return Constant::getNullValue(type);
  case LaneOperation::ReadFirst:
    if (shapes.of(call.value).isUniform())
      return operand(call.value);
    return valueIn(builder.CreateFreeze(lowestOf(members())));
  case LaneOperation::Ballot:
    return builder.CreateAnd(asSet(builder.CreateIsNotNull(lanesOf(call.value))),
                             operand(call.mask));
  case LaneOperation::Shuffle:
    return valueIn(operand(call.source));
  case LaneOperation::MatchAny:
    return builder.CreateAnd(peers(), operand(call.mask));
  case LaneOperation::MatchAll:
    Value *all = members(), *equal = builder.CreateAnd(peers(), all);
    return builder.CreateSelect(builder.CreateICmpEQ(equal, all), all,
                                Constant::getNullValue(type));
  }
  refuse("a lane operation of an unknown kind");
}
