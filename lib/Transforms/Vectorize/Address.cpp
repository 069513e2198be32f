//===- Address.cpp - The elements that the lanes of an access touch -------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Address.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;

size_t Address::findVaryingDim(const Lanes &lanes) const {
  return llvm::find_if(
             subscripts,
             [&](Expr subscript) { return lanes.varies(subscript); }) -
         subscripts.begin();
}

std::optional<int64_t> Address::getDenseStride(size_t dim) const {
  MemRefType type = memref.getType();
  SmallVector<int64_t> strides;
  int64_t offset = 0, dense = 1;
  if (dim >= subscripts.size() ||
      failed(type.getStridesAndOffset(strides, offset)))
    return std::nullopt;
  for (size_t inner = strides.size() - 1; inner > dim; --inner)
    if (strides[inner] != dense || type.getDimSize(inner) <= 0 ||
        llvm::MulOverflow(dense, type.getDimSize(inner), dense))
      return std::nullopt;
  // Storage of a static size that overflows is never allocated.
  if (int64_t size = 0; strides[dim] != dense ||
                        (!type.isDynamicDim(dim) &&
                         llvm::MulOverflow(dense, type.getDimSize(dim), size)))
    return std::nullopt;
  return dense;
}

Expr Address::getJoinedSubscript(size_t dim) const {
  Expr joined = subscripts[dim];
  for (size_t inner = dim + 1; inner < subscripts.size(); ++inner)
    joined = joined * memref.getType().getDimSize(inner) + subscripts[inner];
  return joined;
}

Address Address::joinFrom(ImplicitLocOpBuilder &builder, size_t dim) const {
  if (dim + 1 == subscripts.size())
    return *this;
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  SmallVector<OpFoldResult> sizes = layout.getConstifiedMixedSizes();
  SmallVector<OpFoldResult> strides = layout.getConstifiedMixedStrides();
  sizes.truncate(dim + 1);
  strides.truncate(dim + 1);
  strides.back() = builder.getIndexAttr(1);
  int64_t stride = *getDenseStride(dim);
  sizes.back() = getAsOpFoldResult(builder.createOrFold<arith::MulIOp>(
      getValueOrCreateConstantIndexOp(builder, builder.getLoc(), sizes.back()),
      arith::ConstantIndexOp::create(builder, stride)));

  Value view = memref::ReinterpretCastOp::create(
      builder, layout.getBaseBuffer(), layout.getOffset(), sizes, strides);
  Address joined = {cast<TypedValue<MemRefType>>(view), subscripts};
  joined.subscripts.truncate(dim);
  joined.subscripts.push_back(getJoinedSubscript(dim));
  return joined;
}
