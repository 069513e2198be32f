//===- Shuffles.cpp - Joining and cutting vectors -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Shuffles.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

static int64_t getLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Value weft::rearrange(ImplicitLocOpBuilder &builder, Value vector,
                      ArrayRef<int64_t> sources) {
  if (llvm::equal(sources, llvm::seq(getLanes(vector))))
    return vector;
  if (!llvm::is_contained(sources, -1))
    return vector::ShuffleOp::create(builder, vector, vector, sources);
  SmallVector<int64_t> picks(sources);
  llvm::replace(picks, int64_t(-1), getLanes(vector));
  Value zeros =
      arith::ConstantOp::create(builder, builder.getZeroAttr(vector.getType()));
  return vector::ShuffleOp::create(builder, vector, zeros, picks);
}

Value weft::slice(ImplicitLocOpBuilder &builder, Value vector, int64_t first,
                  int64_t count) {
  return rearrange(builder, vector,
                   llvm::to_vector(llvm::seq(first, first + count)));
}

// Only a shuffle of two equal types becomes one LLVM instruction.
Value weft::concatenate(ImplicitLocOpBuilder &builder,
                        ArrayRef<Value> vectors) {
  int64_t total = getLanes(vectors.front()) * int64_t(vectors.size());
  SmallVector<Value> parts(vectors);
  while (parts.size() > 1) {
    auto picks = llvm::to_vector(
        llvm::seq(std::min(2 * getLanes(parts.front()), total)));
    SmallVector<Value> joined;
    for (size_t i = 0; i < parts.size(); i += 2)
      joined.push_back(vector::ShuffleOp::create(
          builder, parts[i], parts[std::min(i + 1, parts.size() - 1)], picks));
    parts = std::move(joined);
  }
  return parts.front();
}

Value weft::zipLanes(ImplicitLocOpBuilder &builder, ArrayRef<Value> vectors) {
  auto count = int64_t(vectors.size());
  // LLVM has good code for up to four.
  if (count > 4 && count % 2 == 0)
    return zipLanes(
        builder, llvm::map_to_vector(llvm::seq(count / 2), [&](auto i) {
          return zipLanes(builder, {vectors[i], vectors[i + count / 2]});
        }));
  int64_t width = cast<VectorType>(vectors.front().getType()).getNumElements();
  return rearrange(builder, concatenate(builder, vectors),
                   llvm::map_to_vector(llvm::seq(count * width), [&](auto i) {
                     return i % count * width + i / count;
                   }));
}
