//===- PinDecisions.cpp - No fast math in what decides --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/Nodes.h"
#include "Transforms/Arithmetic/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PINDECISIONSPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static bool areSame(Value lhs, Value rhs) {
  Attribute first, second;
  return lhs == rhs ||
         (matchPattern(lhs, m_Constant(&first)) &&
          matchPattern(rhs, m_Constant(&second)) && first == second);
}

/// Such a result moves no further than its operands do.
static bool isMinOrMax(arith::CmpFOp compare) {
  return llvm::all_of(compare->getUsers(), [&](Operation *user) {
    auto select = dyn_cast<arith::SelectOp>(user);
    auto chooses = [&](Value first, Value second) {
      return areSame(select.getTrueValue(), first) &&
             areSame(select.getFalseValue(), second);
    };
    return select && (chooses(compare.getLhs(), compare.getRhs()) ||
                      chooses(compare.getRhs(), compare.getLhs()));
  });
}

namespace {
class Pinner {
public:
  explicit Pinner(graph::GraphOp graph);
  void run();

private:
  bool isFinalSample(Operation *rounding) const;
  bool decides(Operation *op) const;

  graph::Nodes nodes;
  mutable graph::GraphDialect::DecidesAttrHelper marks;
  /// The stages that a body reads, and those with updates.
  DenseSet<Attribute> read, updated;
};
} // namespace

Pinner::Pinner(graph::GraphOp graph) : nodes(graph), marks(graph.getContext()) {
  graph.walk([&](graph::AtOp at) { read.insert(at.getSourceAttr()); });
  for (auto update : graph.getOps<graph::UpdateOp>())
    updated.insert(update.getStageAttr());
}

/// Whether `rounding` only gives the sample of a picture that no stage reads.
/// There is one copy of that, and so nothing that could disagree with it.
bool Pinner::isFinalSample(Operation *rounding) const {
  constexpr unsigned maxSampleBits = 16;
  Value value = rounding->getResult(0);
  auto isClamp =
      llvm::IsaPred<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
                    arith::MaxUIOp, arith::MinimumFOp, arith::MaximumFOp,
                    arith::MinNumFOp, arith::MaxNumFOp>;
  auto isConversion =
      llvm::IsaPred<arith::FPToSIOp, arith::FPToUIOp, arith::TruncIOp>;
  while (value.hasOneUse() &&
         (isClamp(*value.user_begin()) || isConversion(*value.user_begin())))
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() && isa<graph::YieldOp>(*value.user_begin()) &&
         value.getType().isInteger() &&
         value.getType().getIntOrFloatBitWidth() <= maxSampleBits &&
         !read.contains(graph::Nodes::getRef(rounding->getParentOp()));
}

bool Pinner::decides(Operation *op) const {
  if (BoolAttr said = marks.getAttr(op))
    return said.getValue();
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return !isMinOrMax(compare);
  if (isa<arith::FPToSIOp, arith::FPToUIOp, math::CeilOp, math::FloorOp,
          math::RoundEvenOp, math::RoundOp, math::TruncOp>(op))
    return !isFinalSample(op);
  return isa<arith::RemFOp, math::CopySignOp>(op) ||
         (isa<arith::BitcastOp>(op) && op->getOperand(0).getType().isFloat());
}

void Pinner::run() {
  SetVector<Value> pinned;
  nodes.getGraph().walk([&](Operation *op) {
    if (decides(op))
      pinned.insert_range(op->getResults());
  });
  for (size_t i = 0; i < pinned.size(); ++i) {
    auto value = dyn_cast<OpResult>(pinned[i]);
    if (auto loop = dyn_cast<scf::WhileOp>(
            value ? value.getOwner()
                  : cast<BlockArgument>(pinned[i]).getOwner()->getParentOp())) {
      pinned.insert_range(loop.getInits());
      pinned.insert_range(loop.getConditionOp()->getOperands());
      pinned.insert_range(loop.getYieldOp()->getOperands());
    }
    if (!value)
      continue;
    Operation *op = value.getOwner();
    pinned.insert_range(op->getOperands());
    // A stage with updates is stored, and its readers share that.
    if (auto at = dyn_cast<graph::AtOp>(op);
        at && !updated.contains(at.getSourceAttr()))
      if (auto stage = nodes.lookup<graph::StageOp>(at.getSourceAttr()))
        pinned.insert(stage.getYield().getOperand(value.getResultNumber()));

    // Weft itself spends these two flags, and does so alike in each copy.
    using Flags = arith::FastMathFlags;
    if (auto loose = dyn_cast<arith::ArithFastMathInterface>(op))
      if (arith::FastMathFlagsAttr flags = loose.getFastMathFlagsAttr())
        op->setAttr(loose.getFastMathAttrName(),
                    arith::FastMathFlagsAttr::get(
                        op->getContext(),
                        flags.getValue() & (Flags::nnan | Flags::ninf)));
  }
}

namespace {
struct PinDecisionsPass final
    : weft::impl::PinDecisionsPassBase<PinDecisionsPass> {
  void runOnOperation() override {
    for (auto graph : getOperation().getOps<graph::GraphOp>())
      Pinner(graph).run();
  }
};
} // namespace
