//===- Requirements.cpp - What imported ops assume ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::weft;
using graph::Nodes;

static std::string spell(graph::ExtentAttr extent) {
  std::string text;
  llvm::raw_string_ostream(text) << extent;
  return StringRef(text).split('<').second.drop_back().str();
}

void Decomposer::require(Location loc, Size slack, ArrayRef<Piece> message) {
  if (sizes.isKnownAtLeast(slack, 0))
    return;
  if (guard != 1 || dependsOnData)
    isDoubtful = hasDoubts = true;
  if (dependsOnData) {
    // The message of such a failure is fixed, so it has formulas for numbers.
    std::string text;
    for (const Piece &piece : message) {
      const auto *words = std::get_if<std::string>(&piece);
      text += words ? *words : spell(sizes.toExtent(std::get<Size>(piece)));
    }
    hasFailed |=
        failed(requireOfData(current, loc, text, {}, [&](BodyBuilder &b) {
          return b.isAtLeast(b.fromSize(slack), b.getAffineConstantExpr(0));
        }));
    return;
  }
  if (guard != 1)
    slack = sizes.max(slack, -guard);
  if (sizes.isKnownAtLeast(slack, 0))
    return;
  graph::ExtentAttr condition = sizes.toExtent(slack);
  FlatSymbolRefAttr &name = knownRequirements[condition];
  if (!name) {
    SmallVector<Attribute> pieces;
    for (const Piece &piece : message)
      if (const auto *text = std::get_if<std::string>(&piece))
        pieces.push_back(builder.getStringAttr(*text));
      else
        pieces.push_back(sizes.toExtent(std::get<Size>(piece)));
    name = Nodes::getRef(
        graph::RequireOp::create(builder, loc, names.take("shape_check"),
                                 condition, builder.getArrayAttr(pieces)));
  }
  requirements.insert(name);
}

void Decomposer::requireEqual(Location loc, Size actual, Size expected,
                              const Twine &what) {
  require(loc, sizes.min(actual - expected, expected - actual),
          {("the shapes do not fit: " + what + " has the extent ").str(),
           actual, ", but needs ", expected});
}

void Decomposer::requireExtents(OpOperand &operand, ArrayRef<Size> expected) {
  for (auto [dim, extent, needed] :
       llvm::enumerate(lookup(operand.get()).extents, expected))
    requireEqual(operand.getOwner()->getLoc(), extent, needed,
                 "dimension " + Twine(dim) + " of operand " +
                     Twine(operand.getOperandNumber()));
}

LogicalResult
Decomposer::requireOfData(Operation *op, const Twine &claim,
                          ArrayRef<Size> extents,
                          function_ref<Value(BodyBuilder &)> holds) {
  return requireOfData(op, op->getLoc(), "an assertion fails: " + claim,
                       extents, holds);
}

/// Only a read can fail a run on account of data. So a reduction finds out
/// whether the claim is broken anywhere, and that is the subscript into a
/// tensor of one element.
LogicalResult
Decomposer::requireOfData(Operation *op, Location loc, const Twine &message,
                          ArrayRef<Size> extents,
                          function_ref<Value(BodyBuilder &)> holds) {
  Type flag = builder.getI8Type();
  ArrayAttr noLoops = builder.getArrayAttr({});
  auto scalarType = RankedTensorType::get({}, flag);
  std::string prefix;
  if (isa<cf::AssertOp>(op) && op->hasAttr(stageNameAttrName))
    prefix = getStageName(op) + "_";
  graph::StageOp isBroken =
      createStage(loc, prefix + "is_broken", noLoops, flag);
  BodyBuilder start(*this, isBroken);
  graph::YieldOp::create(
      start, arith::ConstantIntOp::create(start, flag, 0).getResult());

  BodyBuilder b(
      *this, createUpdate(isBroken,
                          getDefaultLoopNames(op->getContext(), extents.size()),
                          extents));
  Value isFine = holds(b);
  FailureOr<Value> isTaken = b.isTaken(op);
  if (!isFine || failed(isTaken))
    return failure();
  isFine = b.select(*isTaken, isFine, arith::ConstantIntOp::create(b, 1, 1));
  Value zero = arith::ConstantIntOp::create(b, flag, 0);
  Value here = b.select(isFine, zero, arith::ConstantIntOp::create(b, flag, 1));
  Value before = b.readStage(isBroken, {}).getResult(0);
  b.store(arith::OrIOp::create(b, before, here).getResult(), {});

  TensorValue target;
  target.element = flag;
  target.tensor = Nodes::getRef(graph::ConstantOp::create(
      builder, loc, names.take("assertion"),
      DenseElementsAttr::get(scalarType.clone(1), int8_t(0)),
      /*after=*/nullptr));
  TensorValue verdict;
  verdict.element = flag;
  verdict.stage = createStage(loc, prefix + "check", noLoops, flag);
  BodyBuilder last(*this, verdict.stage);
  Value subscript = last.convert(last.readStage(isBroken, {}).getResult(0),
                                 last.getIndexType());
  Value read =
      last.readChecked(target, last.toIndex(subscript), /*user=*/nullptr);
  builder.getContext()
      ->getLoadedDialect<graph::GraphDialect>()
      ->getFailureAttrHelper()
      .setAttr(read.getDefiningOp(), builder.getStringAttr(message));
  graph::YieldOp::create(last, read);
  if (failed(ensureTensor(verdict, loc)))
    return failure();
  requirements.insert(verdict.tensor);
  return success();
}
