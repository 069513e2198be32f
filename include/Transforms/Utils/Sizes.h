//===- Sizes.h - Symbolic extents of imported tensors -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_SIZES_H
#define WEFT_TRANSFORMS_UTILS_SIZES_H

#include "Dialect/Graph/GraphAttrs.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::weft {

/// An integer that is known when a run starts. Its symbols are the atoms of a
/// `Sizes`. A truth value is 0 or 1.
using Size = AffineExpr;

inline std::optional<int64_t> getConstant(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  return std::nullopt;
}

/// Builds sizes, and converts them to extents.
class Sizes {
public:
  explicit Sizes(MLIRContext *context) : context(context) {}

  Size get(int64_t value) const {
    return getAffineConstantExpr(value, context);
  }
  Size getSymbol(graph::ExtentAtomAttr atom);
  Size fromExtent(graph::ExtentAttr extent);
  graph::ExtentAttr toExtent(Size size) const;
  ArrayAttr toExtents(ArrayRef<Size> list) const;

  Size simplify(Size size) const;
  Size max(Size lhs, Size rhs) { return getExtreme(lhs, rhs, /*isMin=*/false); }
  Size min(Size lhs, Size rhs) { return getExtreme(lhs, rhs, /*isMin=*/true); }
  Size product(ArrayRef<Size> factors) const;
  Size isAtLeast(Size lhs, Size rhs);
  Size isEqual(Size lhs, Size rhs);
  Size select(Size condition, Size ifTrue, Size ifFalse) const;

  /// Whether `size` is provably at least `bound`.
  bool isKnownAtLeast(Size size, int64_t bound) const;

private:
  Size getExtreme(Size lhs, Size rhs, bool isMin);
  std::optional<int64_t> getLowerBound(Size size) const;

  MLIRContext *context;
  SmallVector<graph::ExtentAtomAttr> atoms;
  DenseMap<Attribute, unsigned> positions;
  /// For each atom, its operands if it is a `max` or a `min`.
  SmallVector<SmallVector<Size, 2>> operands;
};

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_SIZES_H
