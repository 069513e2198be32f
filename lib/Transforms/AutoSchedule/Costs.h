//===- Costs.h - What inner loops cost --------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All costs are cycles of one core, with the data in its first cache.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_COSTS_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_COSTS_H

#include "Plan.h"

namespace mlir::weft::autoschedule {

/// Prices the iterations of one definition.
class LoopCosts {
public:
  LoopCosts(const Definition &definition, const InnerLoops &inner,
            const Machine &machine)
      : definition(definition), inner(inner), machine(machine) {}

  /// Of one vector in one row. `innermost` is the source's layout.
  double getLoadCost(const Access &read, unsigned innermost) const;
  double getWorkCost(const Work &work, bool varies) const;
  /// The share of one vector in moving all of `source` to another layout.
  double getMovingCost(const Stage &source) const;
  /// The factor that a whole body loses to latencies and to spills.
  double getStalls(const Work &work) const;
  /// Whether the lanes of a vector are at different points.
  bool varies(ArrayRef<Subscript> point) const;

  /// The cost of an iteration, given those of one vector in one row. `loads`
  /// leaves out the definition's own stage, whose layout is `innermost`.
  double getIterationCost(double work, double loads, unsigned innermost) const;

  double countIterations(ArrayRef<Span> loops) const;
  /// The cost of running over `loops` once.
  double getCost(ArrayRef<Span> loops, double iterationCost) const;

private:
  std::optional<double> getPixelStride(const Access &access,
                                       unsigned innermost) const;
  double countRegisters(const Stage &source) const;
  double getEdgeCost(const Access &access) const;
  double getPlanarCost(const Access &access, unsigned innermost) const;
  double getVectorCost(const Access &access, unsigned innermost) const;

  const Definition &definition;
  const InnerLoops &inner;
  const Machine &machine;
};

/// In which order register tiles cover some loops of an update with a packed
/// operand, and what each term of a tile then spends on caches.
struct Sweep {
  /// Whether each panel of that operand meets all rows before the next one
  /// does.
  bool panelsOutside;
  double cost;
};
Sweep chooseSweep(const Plan &plan, const Definition &update, Spans loops);

/// The layout of `stage` unless one is chosen.
inline unsigned getLastDimension(const Stage &stage) {
  return std::max(stage.getRank(), 1U) - 1;
}

/// The distance between neighbours along `dimension`; infinite unless static.
double getStride(const Stage &stage, unsigned dimension, unsigned innermost);

/// Whether lanes along `loop` touch consecutive elements.
bool isDense(const Access &access, unsigned loop, unsigned innermost);

/// The pure loop that runs along a row.
std::optional<unsigned> findInnermostLoop(const Definition &definition,
                                          const InnerLoops &inner);

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_COSTS_H
