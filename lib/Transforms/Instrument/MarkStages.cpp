//===- MarkStages.cpp - Tell a profiler what is computed ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Transforms/EntryABI.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MARKSTAGESPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
class StageMarker {
public:
  explicit StageMarker(nest::EntryOp function)
      : function(function), builder(function.getLoc(), function.getContext()) {}

  LogicalResult run();

private:
  /// Where an op runs: in which thread's record, and for which row.
  struct Place {
    Value record;
    int64_t row;
  };

  void markWithin(Block &block, Place place);
  void markRegion(nest::RegionOp region, Place place);
  void markStorage(nest::StorageOp storage, Place place);
  void markParallelLoop(nest::ForOp loop, Place place);
  void markFlops(nest::ProduceOp kernel, Place place);

  int64_t getRow(StringAttr name) {
    return rows.try_emplace(name, rows.size()).first->second;
  }
  Value emitRecord();
  Value emitSlot(Value record, int64_t slot);
  Value emitVolume(const Box &box, int64_t unit);
  void setCurrent(Place place);
  template <typename OpT>
  void combine(Value record, StringAttr name, ProfileColumn column,
               Value value);

  nest::EntryOp function;
  ImplicitLocOpBuilder builder;
  IndexEmitter indices;
  llvm::MapVector<Attribute, int64_t> rows;
  DenseMap<Attribute, Value> flops;
};
} // namespace

Value StageMarker::emitRecord() {
  // As an integer, it can pass through the branches around failed checks.
  Value address = LLVM::CallOp::create(builder, builder.getI64Type(),
                                       StringRef(profileFunctionName))
                      .getResult();
  return LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), address);
}

Value StageMarker::emitSlot(Value record, int64_t slot) {
  return LLVM::GEPOp::create(builder, record.getType(), builder.getI64Type(),
                             record, ArrayRef<LLVM::GEPArg>(int32_t(slot)));
}

void StageMarker::setCurrent(Place place) {
  auto store = LLVM::StoreOp::create(
      builder, arith::ConstantIntOp::create(builder, place.row, 64),
      place.record, /*alignment=*/8, /*isVolatile=*/true);
  store.setOrdering(LLVM::AtomicOrdering::monotonic);
}

template <typename OpT>
void StageMarker::combine(Value record, StringAttr name, ProfileColumn column,
                          Value value) {
  Value slot = emitSlot(record, getProfileSlot(getRow(name), column));
  Value old = LLVM::LoadOp::create(builder, builder.getI64Type(), slot);
  LLVM::StoreOp::create(builder, OpT::create(builder, old, value), slot);
}

Value StageMarker::emitVolume(const Box &box, int64_t unit) {
  return arith::IndexCastOp::create(builder, builder.getI64Type(),
                                    indices.emitVolume(builder, box, unit));
}

void StageMarker::markRegion(nest::RegionOp region, Place place) {
  StringAttr name = region.getDefinitionAttr();
  Box box = indices.readBox(region.getLower(), region.getUpper(),
                            region.getCondition());
  Box limit = indices.readBox(region.getLimitLower(), region.getLimitUpper(),
                              region.getLimitCondition());
  combine<arith::AddIOp>(place.record, name, ProfileColumn::Points,
                         emitVolume(box, 1));
  combine<arith::MaxSIOp>(place.record, name, ProfileColumn::PointsAtRoot,
                          emitVolume(limit, 1));
}

void StageMarker::markStorage(nest::StorageOp storage, Place place) {
  if (storage.getTensor())
    return;
  Box box = indices.readBox(storage.getLower(), storage.getUpper(),
                            storage.getCondition());
  for (auto [dim, range] : llvm::enumerate(box.dims))
    if (int64_t fold = storage.getFold(dim))
      range.max = range.min + (fold - 1);
  int64_t bytes = 0;
  for (Type type : storage.getType().getValueTypes())
    bytes += llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
  combine<arith::MaxSIOp>(place.record, storage.getStageAttr(),
                          ProfileColumn::Bytes, emitVolume(box, bytes));
}

/// They count only in the runs in which the kernel is called.
void StageMarker::markFlops(nest::ProduceOp kernel, Place place) {
  SetVector<StringAttr> names;
  kernel.walk(
      [&](nest::StoreOp store) { names.insert(store.getDefinitionAttr()); });
  for (StringAttr name : names)
    if (Value count = flops.lookup(name))
      combine<arith::MaxSIOp>(
          place.record, name, ProfileColumn::Flops,
          arith::IndexCastOp::create(builder, builder.getI64Type(), count));
}

/// A thread that waits for others is in no stage.
void StageMarker::markParallelLoop(nest::ForOp loop, Place place) {
  setCurrent({place.record, noProfileRow});
  builder.setInsertionPointAfter(loop);
  setCurrent(place);

  builder.setInsertionPointToStart(loop.getBody());
  Place inside = {emitRecord(), place.row};
  setCurrent(inside);
  markWithin(*loop.getBody(), inside);
  builder.setInsertionPointToEnd(loop.getBody());
  setCurrent({inside.record, noProfileRow});
}

void StageMarker::markWithin(Block &block, Place place) {
  // A fused group goes by its first member.
  StringAttr group;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    builder.setInsertionPoint(op);
    auto loop = dyn_cast<nest::ForOp>(op);
    if (auto region = dyn_cast<nest::RegionOp>(op)) {
      group = group ? group : region.getDefinitionAttr();
      markRegion(region, place);
    } else if (auto storage = dyn_cast<nest::StorageOp>(op)) {
      markStorage(storage, place);
    } else if (auto produce = dyn_cast<nest::ProduceOp>(op); produce && group) {
      // The marks go inside, so that they move with the loops. A kernel finds
      // the record itself, and so has the operands that it has unmarked.
      builder.setInsertionPointToStart(produce.getBody());
      Place inside = {&block == &function.front() ? emitRecord() : place.record,
                      getRow(std::exchange(group, nullptr))};
      setCurrent(inside);
      if (&block == &function.front() && findGrids(produce).empty())
        markFlops(produce, inside);
      markWithin(*produce.getBody(), inside);
      builder.setInsertionPointToEnd(produce.getBody());
      setCurrent({inside.record, place.row});
    } else if (loop && loop.getKind() == nest::LoopKind::Parallel) {
      markParallelLoop(loop, place);
    } else if (!loop || (loop.getKind() != nest::LoopKind::Vector &&
                         !isOnGpu(loop.getKind()))) {
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          markWithin(inner, place);
    }
  }
}

LogicalResult StageMarker::run() {
  function.walk([&](nest::FlopsOp op) {
    // A count within a loop would be that of one step.
    if (op->getParentOp() == function)
      flops[op.getDefinitionAttr()] = op.getCount();
    op.erase();
  });
  builder.setInsertionPointToStart(&function.front());
  markWithin(function.front(), {emitRecord(), noProfileRow});
  nest::NestDialect::ProfileAttrHelper(function.getContext())
      .setAttr(function, builder.getArrayAttr(llvm::to_vector(rows.keys())));
  return indices.finish(function);
}

namespace {
struct MarkStagesPass final : weft::impl::MarkStagesPassBase<MarkStagesPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (Operation *holder = module.lookupSymbol(profileFunctionName)) {
      emitError(holder->getLoc(), "the profiler needs this symbol's name");
      return signalPassFailure();
    }
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    LLVM::LLVMFuncOp::create(
        builder, module.getLoc(), profileFunctionName,
        LLVM::LLVMFunctionType::get(builder.getI64Type(), {}));
    for (auto function : module.getOps<nest::EntryOp>())
      if (!function.findArgument(nest::Role::Extents) &&
          failed(StageMarker(function).run()))
        return signalPassFailure();
  }
};
} // namespace
