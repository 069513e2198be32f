//===- UpdateReverser.h - The adjoint of one update -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_UPDATEREVERSER_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_UPDATEREVERSER_H

#include "Sweep.h"

namespace mlir::weft::gradients {

/// One iteration of an update, within some body.
struct UpdateIteration {
  struct Old {
    SmallVector<Expr> place;
    SmallVector<Value> values;
  };
  /// Its reads of its own stage.
  SmallVector<Old, 1> olds;
  /// Under a false `if`, it stores the old values.
  SmallVector<Value> stored;
  SmallVector<Expr> place;
};

/// Takes adjoints from after an update to before it.
class UpdateReverser {
public:
  /// `getVersion` gives a stage with the values from before the update, or with
  /// `true` from after it.
  UpdateReverser(Sweep &sweep, graph::UpdateOp update,
                 function_ref<Operation *(bool)> getVersion,
                 Adjoints &adjoints);

  LogicalResult run();

private:
  using OldValues = function_ref<SmallVector<Value>(unsigned, ArrayRef<Expr>)>;
  struct Scan;

  std::shared_ptr<Term> startTerm();
  ArrayRef<Variable> getPure() const {
    return ArrayRef(variables).take_front(pureDims.size());
  }
  ArrayRef<Variable> getReductions() const {
    return ArrayRef(variables).drop_front(pureDims.size());
  }
  /// An update over the same iterations, and then over `inner`.
  void addUpdate(const Twine &name, graph::StageOp stage,
                 function_ref<Store(BodyWriter &)> body,
                 ArrayRef<Variable> inner = {});
  /// The iteration at `point` of such an update, if the update ran backward.
  SmallVector<Expr> reverse(ArrayRef<Expr> point) const;
  UpdateIteration emitIteration(BodyWriter &b, ArrayRef<Expr> point,
                                OldValues getOld);

  // ReverseUpdates.cpp
  std::optional<SmallVector<Operation *>> findCombiners();
  Adjoint splitAmongTies(unsigned position, Operation *combiner,
                         Adjoint &share);
  LogicalResult reverseReduction(ArrayRef<Operation *> combiners);

  // Recurrences.cpp
  SmallVector<Value> readAdjoints(BodyWriter &b, ArrayRef<Expr> point);
  Zeros findZeros() const;
  Seeds makeSeeds(const UpdateIteration &iteration, ValueRange cotangents,
                  Zeros zeros) const;
  FailureOr<SmallVector<SmallVector<Value>>>
  pullBackToOlds(Term &term, const UpdateIteration &iteration,
                 const Seeds &seeds);
  void setAdjoints(const Box &domain, Zeros zeros,
                   GraphWriter::StageBody getValues);
  Expr getStep(ArrayRef<Expr> point) const;
  std::optional<Scan> findScan(Term &term, const UpdateIteration &iteration);
  LogicalResult reverseScan(const Scan &scan);
  LogicalResult reverseFold();
  LogicalResult reverseAnyUpdate(Term &probe, const UpdateIteration &probed);
  LogicalResult reverseRecurrence();

  Sweep &sweep;
  GraphWriter &writer;
  graph::UpdateOp update;
  graph::StageOp stage;
  function_ref<Operation *(bool)> getVersion;
  Adjoints &adjoints;
  std::string name;
  SmallVector<unsigned> pureDims;
  SmallVector<Variable> variables;
  /// The values of the tuple that vary.
  SmallVector<unsigned> positions;
};

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_UPDATEREVERSER_H
