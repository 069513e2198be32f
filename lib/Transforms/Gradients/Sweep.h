//===- Sweep.h - Go from an output back to the inputs ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_SWEEP_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_SWEEP_H

#include "Accumulate.h"
#include "Activity.h"

namespace mlir::weft::gradients {

/// The adjoints of a stage's values, at some point among its updates.
struct Adjoints {
  SmallVector<Adjoint> values;
  Box domain;

  bool isZero() const {
    return llvm::none_of(values, std::mem_fn(&Adjoint::node));
  }
};

using Seeds = SmallVector<std::pair<Value, Cotangent>>;

/// Visits nodes after all that read them. The reads have left their sites by
/// then, so the node's adjoint can be written, and its own reads reversed.
class Sweep {
public:
  Sweep(GraphWriter &writer, Activity &activity)
      : writer(writer), nodes(writer.nodes), shapes(writer.shapes),
        activity(activity), runs(shapes.get(0)) {}

  /// Adds `adjoint` to that of `node`, point by point.
  LogicalResult seed(Operation *node, const Adjoint &adjoint);

  /// Visits `order` from its end.
  LogicalResult run(ArrayRef<Operation *> order);

  /// Sums the sites of a tensor node, also if it has none.
  Adjoint collectTensor(Operation *tensor, const Target &target);
  Target getTarget(Operation *tensor);
  /// Sums the sites of a stage or a pad.
  FailureOr<Adjoints> collectStage(Operation *stage);

  /// Reverses `term`, and leaves a site for each of its reads.
  LogicalResult pullBack(const std::shared_ptr<Term> &term, Seeds seeds,
                         const StoredValues &known = StoredValues());
  /// Whether `term` is a sum, and the program promises that it has no NaN.
  bool isFinite(const Term &term) const;

  GraphWriter &writer;
  graph::Nodes &nodes;
  Shapes &shapes;
  Activity &activity;

  llvm::MapVector<Operation *, Sites> sites;
  /// The tensor nodes whose adjoints are asked for.
  DenseMap<Operation *, Adjoint> wanted;
  /// Nodes that must run, since they fail where the forward run would.
  SmallVector<Operation *> checks;
  /// What holds if the loops around these nodes take any step.
  Expr runs;

  /// Finals, and the nodes that may take their places after the sweep.
  SmallVector<std::pair<Operation *, Operation *>> replacements;

private:
  LogicalResult visitTensor(Operation *tensor);
  LogicalResult visitPad(graph::PadOp pad);
  LogicalResult visitStage(graph::StageOp stage);
  void addBoundsCheck(Operation *tensor, ArrayRef<Site> reads);
};

/// Takes `adjoints` from after the updates of `stage` to before them.
LogicalResult reverseUpdates(Sweep &sweep, graph::StageOp stage,
                             Adjoints &adjoints);

/// Passes the sites of a loop's carries, which stand for their last values, to
/// what enters the loop.
LogicalResult reverseLoop(Sweep &sweep, graph::RepeatOp repeat);

/// Replaces a loop in the body of `term` by a stage with an update, whose
/// iterations can be taped and whose reads can be gathered.
graph::StageOp outlineLoop(Term &term, scf::WhileOp loop);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_SWEEP_H
