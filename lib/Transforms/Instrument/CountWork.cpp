//===- CountWork.cpp - Counting stored points -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Dialect/Nest/NestOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_COUNTWORKPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
struct CountWorkPass final : weft::impl::CountWorkPassBase<CountWorkPass> {
  using Base::Base;

  void runOnOperation() override {
    nest::EntryOp function = getOperation();
    if (function.findArgument(nest::Role::Extents))
      return;
    llvm::MapVector<Attribute, SmallVector<nest::StoreOp>> stores;
    function.walk([&](nest::StoreOp store) {
      stores[store.getDefinitionAttr()].push_back(store);
    });

    OpBuilder builder(&getContext());
    auto type =
        MemRefType::get({int64_t(stores.size()), 2}, builder.getI64Type());
    Value counters = function.appendArgument(type, nest::Role::Counters);
    nest::NestDialect::CountersAttrHelper(&getContext())
        .setAttr(function,
                 builder.getArrayAttr(llvm::to_vector(stores.keys())));

    for (auto [row, sites] : llvm::enumerate(stores.values())) {
      for (nest::StoreOp store : sites) {
        ImplicitLocOpBuilder ops(store.getLoc(), store);
        Value one = arith::ConstantIntOp::create(ops, 1, 64);
        SmallVector<Value> counter = {arith::ConstantIndexOp::create(ops, row),
                                      arith::ConstantIndexOp::create(ops, 0)};
        nest::AccumulateOp::create(ops, arith::AtomicRMWKind::addi, one,
                                   counters, counter,
                                   /*atomic=*/true);
      }
    }
  }
};
} // namespace
