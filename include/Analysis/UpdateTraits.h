//===- UpdateTraits.h - Which orders an update may run in -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_UPDATETRAITS_H
#define WEFT_ANALYSIS_UPDATETRAITS_H

#include "Analysis/TensorTable.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft {

/// An update that folds new values into the point that it stores to, in a way
/// that gives the same bits however the values are grouped.
struct Reduction {
  /// `stored = stored <kind> operand`, or `stored - operand`.
  struct Combiner {
    Operation *op;
    arith::AtomicRMWKind kind;
    Value operand;
    bool subtracts;
  };

  /// One for each value of the tuple, unless the update is a search.
  SmallVector<Combiner, 1> combiners;

  /// A search, like argmax, replaces the whole tuple when a strict comparison
  /// favours the new key over the stored one.
  struct Search {
    Operation *compare;
    /// The key's position in the tuple, and the stored key's in `compare`.
    unsigned key, storedOperand;
    /// Finds the key that wins every comparison.
    arith::AtomicRMWKind kind;
  };
  std::optional<Search> search;

  bool isCommutative = true;

  /// The value that leaves position `index` of the tuple unchanged.
  TypedAttr getIdentity(unsigned index, Type type) const;
};

struct UpdateTraits {
  UpdateTraits(graph::UpdateOp update, const TensorTable &tensors);

  /// The reduction variables for which different values never touch one point,
  /// in any order of loops that the update allows.
  llvm::SmallBitVector independent;

  std::optional<Reduction> reduction;

  /// Why the update is no reduction, or no commutative one, and where.
  std::string obstacle;
  Operation *obstacleOp;

  bool isCommutative() const { return reduction && reduction->isCommutative; }

  void attachObstacle(InFlightDiagnostic &error) const {
    error.attachNote(obstacleOp->getLoc()) << obstacle;
  }
};

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_UPDATETRAITS_H
