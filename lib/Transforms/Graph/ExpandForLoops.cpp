//===- ExpandForLoops.cpp - Turn `scf.for` into `scf.while` ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/Passes.h"

#include "Dialect/Graph/GraphOps.h"
#include "Transforms/Graph/ForLoops.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDFORLOOPSPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

scf::ForOp weft::countFromZero(scf::ForOp loop) {
  using namespace arith;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Type type = loop.getInductionVar().getType(), index = b.getIndexType();
  bool startsAtZero = isZeroInteger(loop.getLowerBound());
  bool stepsByOne = isOneInteger(loop.getStep());
  if (type == index && startsAtZero && stepsByOne)
    return loop;
  auto toIndex = [&](Value value) -> Value {
    if (type == index)
      return value;
    if (loop.getUnsignedCmp())
      return IndexCastUIOp::create(b, index, value);
    return IndexCastOp::create(b, index, value);
  };
  Value start = toIndex(loop.getLowerBound()), step = toIndex(loop.getStep());
  Value count = toIndex(loop.getUpperBound());
  if (!startsAtZero)
    count = SubIOp::create(b, count, start);
  if (!stepsByOne)
    count = CeilDivSIOp::create(b, count, step);
  Value zero = ConstantIndexOp::create(b, 0),
        one = ConstantIndexOp::create(b, 1);
  auto counted =
      scf::ForOp::create(b, zero, count, one, loop.getInitArgs(),
                         [](OpBuilder &, Location, Value, ValueRange) {});
  counted->setDiscardableAttrs(loop->getDiscardableAttrDictionary());

  Block *body = counted.getBody();
  b.setInsertionPointToEnd(body);
  SmallVector<Value> arguments(body->getArguments());
  Value &variable = arguments.front();
  if (!stepsByOne)
    variable = MulIOp::create(b, variable, step);
  if (!startsAtZero)
    variable = AddIOp::create(b, variable, start);
  if (type != index)
    variable = IndexCastOp::create(b, type, variable);
  IRRewriter rewriter(b);
  rewriter.mergeBlocks(loop.getBody(), body, arguments);
  rewriter.replaceOp(loop, counted);
  return counted;
}

static void expand(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Value> starts = {loop.getLowerBound()};
  llvm::append_range(starts, loop.getInitArgs());
  auto expanded = scf::WhileOp::create(
      b, TypeRange(ValueRange(starts)), starts,
      [&](OpBuilder &test, Location loc, ValueRange carried) {
        Value goesOn =
            arith::CmpIOp::create(test, loc, arith::CmpIPredicate::slt,
                                  carried.front(), loop.getUpperBound());
        scf::ConditionOp::create(test, loc, goesOn, carried);
      },
      /*afterBuilder=*/nullptr);
  expanded.getAfter().takeBody(loop.getRegion());
  scf::YieldOp yield = expanded.getYieldOp();
  b.setInsertionPoint(yield);
  yield->insertOperands(
      0, arith::AddIOp::create(b, expanded.getAfterArguments().front(),
                               loop.getStep())
             .getResult());
  loop.replaceAllUsesWith(expanded.getResults().drop_front());
  loop.erase();
}

void weft::expandForLoops(Operation *root) {
  root->walk([](scf::ForOp loop) { expand(countFromZero(loop)); });
}

namespace {
struct ExpandForLoopsPass final
    : weft::impl::ExpandForLoopsPassBase<ExpandForLoopsPass> {
  void runOnOperation() override {
    for (auto graph : getOperation().getOps<graph::GraphOp>())
      for (auto definition : graph.getOps<graph::DefinitionOpInterface>())
        expandForLoops(definition);
  }
};
} // namespace
