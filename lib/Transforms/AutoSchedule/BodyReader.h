//===- BodyReader.h - Subscripts and work of a body -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_BODYREADER_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_BODYREADER_H

#include "Estimates.h"
#include "Pipeline.h"

namespace mlir::weft::autoschedule {

/// Follows the values of one definition's body, in order.
class BodyReader {
public:
  BodyReader(Block &body, Estimates &estimates);

  /// The subscripts of a `graph.at` or a `graph.store`.
  Point getPoint(AffineMap map, ValueRange indices) const;
  const Work &getWork() const { return work; }
  /// The loops that are compared with something.
  LoopSet getComparedLoops() const { return comparedLoops; }
  /// Those of which only the remainder by 2 is.
  LoopSet getParityLoops() const { return parityLoops; }

private:
  void visit(Operation *op);
  void visitLoop(scf::WhileOp loop);
  std::optional<Subscript> follow(Operation *op) const;
  Subscript evaluate(AffineExpr expr, ValueRange indices) const;
  Subscript getEstimate(Expr expr) const;

  Estimates &estimates;
  unsigned numLoops;
  /// A float is an unknown, which knows only its loops.
  DenseMap<Value, Subscript> values;
  /// The ops that are part of a later one's instruction.
  DenseSet<Operation *> absorbed;
  Work work;
  LoopSet comparedLoops, parityLoops;
};

/// What an `arith` or `math` op costs.
Work getWork(Operation *op);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_BODYREADER_H
