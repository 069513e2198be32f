//===- ExpandPads.cpp - Pads as ordinary stages ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/Nodes.h"
#include "Transforms/Graph/Pads.h"
#include "Transforms/Graph/Passes.h"
#include "mlir/IR/Builders.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDPADSPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

namespace {
/// Maps coordinates into one dimension of a tensor.
class Dimension {
public:
  Dimension(ImplicitLocOpBuilder &builder, Value extent)
      : b(builder), extent(extent), zero(arith::ConstantIndexOp::create(b, 0)),
        one(arith::ConstantIndexOp::create(b, 1)),
        last(arith::SubIOp::create(builder, extent, one)) {}

  Value getSubscript(Value x, PadMode mode);

private:
  Value selectIfLess(Value lhs, Value rhs, Value ifLess, Value otherwise) {
    Value less = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, lhs, rhs);
    return arith::SelectOp::create(b, less, ifLess, otherwise);
  }
  Value fold(Value x, PadMode mode);

  ImplicitLocOpBuilder &b;
  Value extent, zero, one, last;
};
} // namespace

/// For an extent of 3, one period is `0 1 2` with `wrap`, `0 1 2 1` with
/// `reflect` and `0 1 2 2 1 0` with `symmetric`.
Value Dimension::fold(Value x, PadMode mode) {
  Value period = extent;
  if (mode != PadMode::Wrap) {
    Value half = mode == PadMode::Reflect ? last : extent;
    period = arith::AddIOp::create(b, half, half);
  }
  period = arith::MaxSIOp::create(b, period, one);

  Value remainder = arith::RemSIOp::create(b, x, period);
  Value raised = arith::AddIOp::create(b, remainder, period);
  Value phase = selectIfLess(remainder, zero, raised, remainder);
  if (mode == PadMode::Wrap)
    return phase;

  Value mirrored = arith::SubIOp::create(b, period, phase);
  if (mode == PadMode::Symmetric)
    mirrored = arith::SubIOp::create(b, mirrored, one);
  return arith::MinSIOp::create(b, phase, mirrored);
}

Value Dimension::getSubscript(Value x, PadMode mode) {
  if (mode != PadMode::Edge) {
    // Folding alone gives the same values. The selects let loop partitioning
    // drop the division from the interior.
    Value folded = fold(x, mode);
    x = selectIfLess(x, extent, selectIfLess(x, zero, folded, x), folded);
  }
  return arith::MaxSIOp::create(b, arith::MinSIOp::create(b, x, last), zero);
}

Value weft::emitPadSubscript(ImplicitLocOpBuilder &builder, Value x,
                             Value extent, PadMode mode) {
  return Dimension(builder, extent).getSubscript(x, mode);
}

static TypedAttr getSignlessFill(TypedAttr fill) {
  if (auto integer = dyn_cast<IntegerAttr>(fill))
    return IntegerAttr::get(getSignlessType(fill.getType()),
                            integer.getValue());
  return fill;
}

StageOp weft::expandPad(Nodes &nodes, PadOp pad, bool isMarked) {
  ImplicitLocOpBuilder b(pad.getLoc(), pad);
  SmallVector<Type> types = nodes.getResultTypes(pad);
  auto stage = StageOp::create(b, pad.getSymName(), pad.getLoopNames(), types);
  b.setInsertionPointToStart(stage.getBody());
  if (isMarked)
    stage->setDiscardableAttr(padAttrName, b.getUnitAttr());

  SmallVector<Value> subscripts(stage.getPureVariables());
  if (pad.getMode() != PadMode::Constant) {
    for (auto [i, subscript] : llvm::enumerate(subscripts)) {
      Value extent =
          DimOp::create(b, pad.getSourceAttr(), static_cast<int64_t>(i));
      subscript = emitPadSubscript(b, subscript, extent, pad.getMode());
    }
  }
  auto read = AtOp::create(b, types, pad.getSourceAttr(), subscripts);
  if (TypedAttr fill = pad.getFillAttr())
    read.setFillAttr(getSignlessFill(fill));
  YieldOp::create(b, read.getValues());

  nodes.erase(pad);
  nodes.insert(stage);
  return stage;
}

namespace {
struct ExpandPadsPass final : weft::impl::ExpandPadsPassBase<ExpandPadsPass> {
  void runOnOperation() override {
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      Nodes nodes(graph);
      bool hasLoops = !graph.getOps<LoopOp>().empty();
      for (PadOp pad : llvm::make_early_inc_range(graph.getOps<PadOp>()))
        expandPad(nodes, pad, hasLoops);
    }
  }
};
} // namespace
