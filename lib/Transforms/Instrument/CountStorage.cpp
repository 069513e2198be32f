//===- CountStorage.cpp - Records the largest allocations -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"
#include "Transforms/Utils/Storage.h"

namespace mlir::weft {
#define GEN_PASS_DEF_COUNTSTORAGEPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void recordSize(nest::AllocOp alloc, Value counters, int64_t row) {
  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Value bytes = constant(getElementBytes(alloc.getType().getElementType()));
  for (Value extent : getExtents(builder, alloc))
    bytes = arith::MulIOp::create(builder, bytes, extent);
  bytes = arith::IndexCastOp::create(builder, builder.getI64Type(), bytes);
  SmallVector<Value> counter = {constant(row), constant(1)};
  nest::AccumulateOp::create(builder, arith::AtomicRMWKind::maxs, bytes,
                             counters, counter, /*atomic=*/true);
}

namespace {
struct CountStoragePass final
    : weft::impl::CountStoragePassBase<CountStoragePass> {
  void runOnOperation() override {
    nest::EntryOp entry = getOperation();
    Value counters = entry.findArgument(nest::Role::Counters);
    ArrayAttr names =
        nest::NestDialect::CountersAttrHelper(&getContext()).getAttr(entry);
    if (!counters || !names)
      return;
    DenseMap<Attribute, int64_t> rows;
    for (auto [row, name] : llvm::enumerate(names))
      rows[name] = int64_t(row);
    entry.walk([&](nest::AllocOp alloc) {
      if (auto row = rows.find(alloc.getStageAttr());
          row != rows.end() && !alloc->use_empty())
        recordSize(alloc, counters, row->second);
    });
  }
};
} // namespace
