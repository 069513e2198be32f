//===- ScheduleOps.cpp - Verifiers of schedule ops ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Schedule/ScheduleOps.h"
#include "Dialect/Graph/GraphOps.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::schedule;

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

/// Each op of this dialect checks its parent, so only strangers are left.
static LogicalResult verifyOnlyScheduleOps(Block &body) {
  for (Operation &op : body)
    if (!isa_and_present<ScheduleDialect>(op.getDialect()))
      return emitError(op.getLoc())
             << "a schedule cannot hold '" << op.getName() << "'";
  return success();
}

LogicalResult ScheduleOp::verify() {
  if (!getGenerated() && (getName() == noneName || getName() == autoName))
    return mlir::emitError(getLoc())
           << "the schedule name '" << getName() << "' is reserved";
  return success();
}

LogicalResult ScheduleOp::verifyRegions() {
  DenseMap<Attribute, StageOp> blocks;
  for (StageOp block : getOps<StageOp>()) {
    auto [first, isNew] = blocks.try_emplace(block.getStageAttr(), block);
    if (isNew)
      continue;
    InFlightDiagnostic error = mlir::emitError(block.getLoc());
    error << "the schedule '" << getName() << "' has two blocks for '"
          << block.getStage() << "'";
    error.attachNote(first->second.getLoc()) << "the first is here";
    return error;
  }
  return failure(failed(verifyOnlyScheduleOps(*getBody())) ||
                 failed(graph::verifySpelling(*this)));
}

LogicalResult StageOp::verifyRegions() {
  return verifyOnlyScheduleOps(*getBody());
}

LogicalResult SpecializeOp::verify() {
  if (getConditions().empty())
    return mlir::emitError(getLoc(), "a specialization needs a condition");
  return success();
}

LogicalResult SpecializeOp::verifyRegions() {
  return verifyOnlyScheduleOps(*getBody());
}

//===----------------------------------------------------------------------===//
// Directives
//===----------------------------------------------------------------------===//

static LogicalResult verifyLoopList(Location loc, ArrayAttr loops) {
  if (loops.empty())
    return emitError(loc, "expected at least one loop");
  return graph::verifyDistinctLoopNames(loc, loops);
}

template <typename OpT>
static LogicalResult verifyOuterAndInner(OpT op) {
  return verifyLoopList(
      op.getLoc(),
      ArrayAttr::get(op.getContext(), {op.getOuterAttr(), op.getInnerAttr()}));
}

template <typename OpT>
static LogicalResult verifyOptionalSplit(OpT op) {
  if (op.getTail() && !op.getFactor())
    return emitError(op.getLoc(),
                     "a tail needs a split; add 'by' and a factor");
  return success();
}

static LogicalResult verifyGpuLoops(Location loc, ArrayAttr loops) {
  if (loops.size() > 3)
    return emitError(loc) << "a GPU has 3 dimensions, but this names "
                          << loops.size() << " loops";
  return verifyLoopList(loc, loops);
}

LogicalResult SplitOp::verify() { return verifyOuterAndInner(*this); }

LogicalResult FuseOp::verify() { return verifyOuterAndInner(*this); }

LogicalResult TileOp::verify() {
  size_t count = getLoops().size();
  if (getResultLoops().size() != 2 * count || getFactors().size() != count)
    return mlir::emitError(getLoc())
           << "each tiled loop needs two new names and one factor: expected "
           << 2 * count << " and " << count << ", but got "
           << getResultLoops().size() << " and " << getFactors().size();
  return success(succeeded(verifyLoopList(getLoc(), getLoops())) &&
                 succeeded(verifyLoopList(getLoc(), getResultLoops())));
}

LogicalResult ReorderOp::verify() {
  return verifyLoopList(getLoc(), getLoops());
}

LogicalResult ParallelOp::verify() { return verifyOptionalSplit(*this); }

LogicalResult VectorizeOp::verify() { return verifyOptionalSplit(*this); }

LogicalResult UnrollOp::verify() { return verifyOptionalSplit(*this); }

Operation *mlir::weft::schedule::findGpuDirective(ScheduleOp schedule) {
  for (StageOp block : schedule.getOps<StageOp>())
    for (Operation &directive : block.getOps())
      if (isa<GpuBlocksOp, GpuSingleBlockOp, GpuThreadsOp, TensorCoresOp>(
              directive))
        return &directive;
  return nullptr;
}

LogicalResult GpuBlocksOp::verify() {
  return verifyGpuLoops(getLoc(), getLoops());
}

LogicalResult GpuThreadsOp::verify() {
  return verifyGpuLoops(getLoc(), getLoops());
}

LogicalResult TensorCoresOp::verify() {
  if (getLoops().size() != 2 && getLoops().size() != 3)
    return mlir::emitError(getLoc(),
                           "'tensor_cores' names the loops over rows and "
                           "columns, and for a product that over terms");
  return verifyLoopList(getLoc(), getLoops());
}

LogicalResult ReorderStorageOp::verify() {
  return verifyLoopList(getLoc(), getDimensions());
}

LogicalResult PrefetchOp::verify() {
  int64_t distance = getDistanceAttr().getInt();
  if (distance < 1 || distance > FactorAttr::maxValue)
    return mlir::emitError(getLoc())
           << "the distance must be from 1 to " << FactorAttr::maxValue
           << ", but is " << distance;
  return success();
}

LogicalResult WinogradOp::verify() {
  if (int64_t size = getSizeAttr().getInt(); size != 2 && size != 4)
    return mlir::emitError(getLoc())
           << "the size of a tile must be 2 or 4, but is " << size;
  return success();
}

LogicalResult DotOp::verify() {
  auto isByte = [](Type type) {
    return type.isSignlessInteger(8) || type.isUnsignedInteger(8);
  };
  if ((isByte(getLeft()) && isByte(getRight())) ||
      (getLeft().isSignlessInteger(16) && getLeft() == getRight()))
    return success();
  return mlir::emitError(getLoc())
         << "the factors must both be 'i16', or each 'i8' or 'ui8', but are "
         << getLeft() << " and " << getRight();
}

LogicalResult CacheOp::verify() {
  return graph::verifyDistinctLoopNames(getLoc(), getLoopNames());
}

FlatSymbolRefAttr RFactorOp::getDerivedUpdateAttr() {
  return FlatSymbolRefAttr::get(
      StringAttr::get(getContext(), getDerived() + "_update"));
}

FlatSymbolRefAttr CloneOp::getDerivedUpdateAttr(StringRef update) {
  return FlatSymbolRefAttr::get(
      StringAttr::get(getContext(), getDerived() + "_" + update));
}
