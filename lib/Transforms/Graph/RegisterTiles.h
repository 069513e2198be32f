//===- RegisterTiles.h - Register tiles for reductions ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRAPH_REGISTERTILES_H
#define WEFT_LIB_TRANSFORMS_GRAPH_REGISTERTILES_H

#include "Dialect/Graph/Nodes.h"
#include "Support/Processor.h"
#include "Transforms/Graph/UniqueNames.h"

namespace mlir::weft {

/// The stages to inline, with their number of ops after inlining.
using InlinedStages = DenseMap<Operation *, size_t>;

/// The subscripts of `read` in terms of the loops around it, or null if one
/// depends on any other value.
AffineMap getLoopSubscripts(graph::AtOp read);

/// A few rows of vectors of an update's stage, which stay in registers while
/// the reduction loops run around them. Only pure loops move, so each point
/// still sees its terms in order.
class RegisterTile {
public:
  /// Gives nothing if a tile would not pay. `lengths` estimates the loops.
  static std::optional<RegisterTile> choose(const graph::Nodes &nodes,
                                            graph::UpdateOp update,
                                            ArrayRef<double> lengths,
                                            const InlinedStages &inlined,
                                            const Processor &processor);

  /// Whether the first reduction loop runs around the serial loops over the
  /// tiles, which then share its operands in the cache. That rules out
  /// `computeIn`.
  bool isBlocked() const;

  /// Computes each tile inside the loops of `stage`, the only consumer, which
  /// reads each point at its own coordinates. The tile then never leaves the
  /// registers.
  void computeIn(graph::StageOp stage) { consumer = stage; }

  /// Writes the directives of `definition` at `builder`, which is in its block.
  /// It is the update or, after `computeIn`, also its stage or the consumer.
  /// The blocks of transposed copies go before the update's.
  void emit(OpBuilder &builder, graph::DefinitionOpInterface definition,
            UniqueNames &names) const;

private:
  RegisterTile(graph::UpdateOp update, ArrayRef<double> lengths)
      : update(update), lengths(lengths), factors(lengths.size(), 1) {}

  void chooseFactors(std::optional<unsigned> rowLoop, unsigned vectorLoop,
                     int64_t numRegisters);
  double countPoints(graph::AtOp read) const;
  void chooseThreads();

  StringAttr getLoopName(graph::DefinitionOpInterface definition,
                         unsigned loop) const;
  void emitTileLoops(OpBuilder &builder,
                     graph::DefinitionOpInterface definition) const;
  void emitOneTile(OpBuilder &builder,
                   graph::DefinitionOpInterface definition) const;
  void emitVectors(OpBuilder &builder, ArrayRef<Attribute> order) const;

  mutable graph::UpdateOp update;
  graph::StageOp consumer;
  /// Loops are numbered as in the update.
  SmallVector<double> lengths;
  /// The tile's extent along each loop.
  SmallVector<int64_t> factors;
  /// The pure loops over the tiles, and within one. The last is vectorized.
  SmallVector<unsigned> outerLoops, innerLoops;
  /// The adjacent outer loops that are fused and run in parallel.
  SmallVector<unsigned> parallelLoops;
  int64_t lanes = 1;
  /// Reads that would gather, with the dimension that the lanes run along.
  SmallVector<std::pair<graph::AtOp, unsigned>> transposed;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_GRAPH_REGISTERTILES_H
