//===- RegionInference.h - Regions from the reads that need them ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_BOUNDS_REGIONINFERENCE_H
#define WEFT_LIB_TRANSFORMS_BOUNDS_REGIONINFERENCE_H

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Utils/Checks.h"

namespace mlir::weft {

/// Recomputes every region and storage within a function's loops, consumers
/// first. A subclass may have a stage compute less than is required of it.
///
/// Regions here may be too large, but never leave their limits. That is safe:
/// a producer's region comes from its consumers' loops, not from their needs.
class RegionInference {
public:
  RegionInference() : indices(/*stopAtAssumptions=*/true) {}
  virtual ~RegionInference() = default;

  LogicalResult run(Operation *function);

protected:
  /// The part of `required` that the stage must compute. `last` is the region
  /// of its last definition. `required` may be made larger, within the limit.
  virtual Box chooseRegion(nest::RegionOp last, Box &required) {
    return required;
  }

  /// Called in program order, for the first definition of each stage. `live`
  /// holds all points that are written or read before it runs again.
  virtual LogicalResult verifyRegion(nest::RegionOp first, const Box &live) {
    return success();
  }

  /// Called when a bound of `region` grew so complex that its limit replaced
  /// it.
  virtual void noteCoarsened(nest::RegionOp region, unsigned dim) {}

  /// The conditions of the branches around `op` within `scope`.
  SmallVector<Expr> getGuards(Operation *op, Block *scope);

  /// The part of `box` within the region's limit. Its condition omits what the
  /// branches around the region have settled.
  Box confine(nest::RegionOp region, const Box &box);

  Box getLimit(nest::RegionOp region) {
    return indices.readBox(region.getLimitLower(), region.getLimitUpper(),
                           region.getLimitCondition());
  }

  IndexEmitter indices;

private:
  void inferWithin(Block &block);
  void coarsen(nest::RegionOp region, Box &box);
  void inferRegion(nest::RegionOp region);
  void inferPrefetch(nest::PrefetchOp prefetch);
  std::optional<Box> getFootprint(Value buffer, Block *scope,
                                  function_ref<bool(Operation *)> counts);
  std::optional<Interval> getRangeWithin(Block *scope, Expr symbol);
  LogicalResult writeBack(Operation *op);

  /// The new box of each region, storage and prefetch.
  DenseMap<Operation *, Box> boxes;
  /// For each stage, the region that was inferred last, and what stays live.
  struct StageState {
    nest::RegionOp latest;
    Box live;
  };
  DenseMap<Value, StageState> stages;
  DenseMap<std::pair<Block *, Expr>, Interval> assumedRanges;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_BOUNDS_REGIONINFERENCE_H
