//===- Address.h - The elements that the lanes of an access touch ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_ADDRESS_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_ADDRESS_H

#include "Lanes.h"

namespace mlir::weft {

/// A memref, and subscripts that may differ between lanes.
struct Address {
  TypedValue<MemRefType> memref;
  SmallVector<Expr> subscripts;

  Type getElementType() const { return memref.getType().getElementType(); }

  /// The outermost dimension in which lanes differ, or else the rank.
  size_t findVaryingDim(const Lanes &lanes) const;

  /// The stride of `dim`, if the dimensions inside it are static and dense.
  std::optional<int64_t> getDenseStride(size_t dim) const;

  /// The subscript in a row that joins `dim` and the dimensions inside it. The
  /// stride of `dim` must be dense.
  Expr getJoinedSubscript(size_t dim) const;

  /// The same elements, in a view whose innermost dimension is that row.
  Address joinFrom(ImplicitLocOpBuilder &builder, size_t dim) const;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_ADDRESS_H
