//===- BodyEmitter.h - One point of a stage or an update ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_BODYEMITTER_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_BODYEMITTER_H

#include "Analysis/SchedulePlan.h"
#include "Analysis/ValueRanges.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {

/// Copies the body of a definition into its loops. Reads and stores become
/// accesses to buffers and memrefs, with subscripts that later passes can read.
class BodyEmitter {
public:
  BodyEmitter(const TensorTable &tensors, IndexEmitter &indices,
              const DenseMap<StringAttr, Value> &buffers)
      : tensors(tensors), indices(indices), buffers(buffers), ranges(tensors) {}

  /// `coordinates` are the definition's variables; `limits` bounds them in
  /// every iteration of every loop.
  void emit(OpBuilder builder, const DefinitionPlan &definition,
            const LoopPlan &loops, ValueRange coordinates, const Box &limits);

  /// Has the function of an extern stage compute `box`, which has points.
  LogicalResult emitExtern(OpBuilder outer, const DefinitionPlan &definition,
                           ArrayRef<Interval> box);

private:
  FailureOr<SmallVector<Interval>> getFootprint(ArrayRef<Value> corners,
                                                ArrayRef<Expr> variables);
  std::pair<ArrayAttr, SmallVector<Value>>
  emitText(ImplicitLocOpBuilder &builder, StringRef text, ValueRange values);
  void emitOp(OpBuilder &builder, Operation *op);
  void emitTensorRead(OpBuilder &builder, graph::AtOp read);
  void emitStore(OpBuilder &builder, const DefinitionPlan &definition,
                 const LoopPlan &loops);
  SmallVector<Value> emitSubscripts(OpBuilder &builder, Location loc,
                                    AffineMap map, ValueRange operands);

  const TensorTable &tensors;
  IndexEmitter &indices;
  const DenseMap<StringAttr, Value> &buffers;
  ValueRanges ranges;
  IRMapping mapping;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_BODYEMITTER_H
