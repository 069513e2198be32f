//===- KeepFactors.cpp - One form for the products of tensor cores --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/NarrowProduct.h"
#include "Transforms/Utils/Graphs.h"

namespace mlir::weft {
#define GEN_PASS_DEF_KEEPFACTORSPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static Value hide(ImplicitLocOpBuilder &b, NarrowProduct::Factor factor,
                  Type narrow) {
  Value value = factor.value;
  if (value.getType() != narrow && narrow.isFloat())
    value = arith::TruncFOp::create(b, narrow, value);
  else if (value.getType() != narrow)
    value = arith::TruncIOp::create(b, narrow, value);
  return graph::OpaqueOp::create(b, value);
}

static void keepFactors(const NarrowProduct &product) {
  Operation *sum = product.sum.op;
  Type type = sum->getResult(0).getType();
  ImplicitLocOpBuilder b(sum->getLoc(), sum);
  SmallVector<Value, 2> factors;
  for (NarrowProduct::Factor factor : product.factors) {
    Value value = hide(b, factor, product.narrowType);
    if (factor.isUnsigned)
      value = arith::ExtUIOp::create(b, type, value);
    else if (type.isInteger())
      value = arith::ExtSIOp::create(b, type, value);
    else if (type != product.narrowType)
      value = arith::ExtFOp::create(b, type, value);
    factors.push_back(value);
  }
  Value stored = sum->getOperand(sum->getOperand(0) == product.sum.operand);
  Value term = type.isInteger()
                   ? Value(arith::MulIOp::create(b, factors[0], factors[1]))
                   : arith::MulFOp::create(b, factors[0], factors[1]);
  sum->setOperands({stored, graph::OpaqueOp::create(b, term)});
}

static LogicalResult keepAllFactors(graph::GraphOp graph,
                                    schedule::ScheduleOp schedule) {
  SmallVector<schedule::TensorCoresOp> directives;
  schedule.walk([&](schedule::TensorCoresOp op) {
    if (op.getLoops().size() == 3)
      directives.push_back(op);
  });
  if (directives.empty())
    return success();
  graph::Nodes nodes(graph);
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  for (schedule::TensorCoresOp op : directives) {
    auto update = nodes.lookup<graph::UpdateOp>(
        op->getParentOfType<schedule::StageOp>().getStageAttr());
    StringRef obstacle = "it is no update";
    std::optional<NarrowProduct> product;
    if (update)
      product = NarrowProduct::match(update, nodes,
                                     UpdateTraits(update, tensors), obstacle);
    if (!product)
      return emitError(op.getLoc(), "tensor cores cannot compute this: ")
             << obstacle;
    keepFactors(*product);
  }
  return success();
}

namespace {
struct KeepFactorsPass final
    : weft::impl::KeepFactorsPassBase<KeepFactorsPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), keepAllFactors)))
      signalPassFailure();
  }
};
} // namespace
