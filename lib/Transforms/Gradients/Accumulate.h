//===- Accumulate.h - Sum the sites of a node into its adjoint ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_ACCUMULATE_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_ACCUMULATE_H

#include "Term.h"

namespace mlir::weft::gradients {

/// The adjoint that is wanted.
struct Target {
  std::string name;
  SmallVector<std::string> loops;
  Type type;
  Box domain;
  /// What it means that no site reads a point.
  Zeros unread = Zeros::Masked;
  /// A carried tensor to add to. All sites then become updates, which change
  /// it in place.
  Operation *base = nullptr;
};

/// Always creates a stage, even without sites.
Adjoint sumSites(GraphWriter &writer, const Target &target,
                 ArrayRef<Site> sites);

/// Sites for a node that `padded` extends. Along each dimension, it is the node
/// itself within `insides`, and `getSubscript` maps the other points.
Sites foldBorders(GraphWriter &writer, const Adjoint &padded,
                  ArrayRef<Interval> insides,
                  function_ref<Value(BodyWriter &, unsigned dim)> getSubscript);

/// Replaces the sites with clamped subscripts by ones that can be inverted, and
/// by sites for the borders.
Sites removeClamps(GraphWriter &writer, const Target &target,
                   ArrayRef<Site> sites);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_ACCUMULATE_H
