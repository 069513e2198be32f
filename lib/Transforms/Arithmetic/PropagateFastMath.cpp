//===- PropagateFastMath.cpp - Flags from graphs to ops -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "Transforms/Arithmetic/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PROPAGATEFASTMATHPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static void addFlags(arith::ArithFastMathInterface op,
                     arith::FastMathFlags flags) {
  if (arith::FastMathFlagsAttr own = op.getFastMathFlagsAttr())
    flags = flags | own.getValue();
  op->setAttr(op.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(op->getContext(), flags));
}

static void dropIntegerFlags(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([](arith::ArithIntegerOverflowFlagsInterface wrapping) {
        wrapping->setAttr(
            wrapping.getIntegerOverflowAttrName(),
            arith::IntegerOverflowFlagsAttr::get(
                wrapping->getContext(), arith::IntegerOverflowFlags::none));
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto rounding) { rounding.setIsExact(false); });
}

namespace {
struct PropagateFastMathPass final
    : weft::impl::PropagateFastMathPassBase<PropagateFastMathPass> {
  void runOnOperation() override {
    for (auto graph : getOperation().getOps<graph::GraphOp>()) {
      graph.walk(dropIntegerFlags);
      arith::FastMathFlags flags = graph.getFastmath();
      if (flags == arith::FastMathFlags::none)
        continue;
      graph.walk(
          [&](arith::ArithFastMathInterface op) { addFlags(op, flags); });
      graph.setFastmath(arith::FastMathFlags::none);
    }
  }
};
} // namespace
