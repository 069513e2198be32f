//===- Requirements.cpp - What imported ops assume ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::weft;
using graph::Nodes;

void Decomposer::require(Location loc, Size slack, ArrayRef<Piece> message) {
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

/// Only a read can fail a run on account of data. So a reduction finds out
/// whether the claim is broken anywhere, and that is the subscript into a
/// tensor of one element, which the error then names.
LogicalResult
Decomposer::requireOfData(Operation *op, const Twine &claim,
                          ArrayRef<Size> extents,
                          function_ref<Value(BodyBuilder &)> holds) {
  Location loc = op->getLoc();
  Type flag = builder.getI8Type();
  ArrayAttr noLoops = builder.getArrayAttr({});
  auto scalarType = RankedTensorType::get({}, flag);
  graph::StageOp isBroken = createStage(loc, "is_broken", noLoops, flag);
  BodyBuilder start(*this, isBroken);
  graph::YieldOp::create(
      start, arith::ConstantIntOp::create(start, flag, 0).getResult());

  BodyBuilder b(
      *this, createUpdate(isBroken,
                          getDefaultLoopNames(op->getContext(), extents.size()),
                          extents));
  Value isFine = holds(b);
  if (!isFine)
    return failure();
  // A branch that is not taken claims nothing.
  for (Region *side = op->getParentRegion();
       !isa<graph::ComputeOp>(side->getParentOp());
       side = side->getParentRegion()) {
    auto branch = dyn_cast<scf::IfOp>(side->getParentOp());
    if (!branch)
      continue;
    Value condition = b.translate(branch.getCondition());
    if (!condition)
      return failure();
    Value always = arith::ConstantIntOp::create(b, 1, 1);
    isFine = side == &branch.getThenRegion()
                 ? b.select(condition, isFine, always)
                 : b.select(condition, always, isFine);
  }
  Value zero = arith::ConstantIntOp::create(b, flag, 0);
  Value here = b.select(isFine, zero, arith::ConstantIntOp::create(b, flag, 1));
  Value before = b.readStage(isBroken, {}).getResult(0);
  b.store(arith::OrIOp::create(b, before, here).getResult(), {});
  if (guard != 1)
    tolerateOverrun(isBroken);

  TensorValue target;
  target.element = flag;
  target.tensor = Nodes::getRef(graph::ConstantOp::create(
      builder, loc, names.take("assertion: " + claim),
      DenseElementsAttr::get(scalarType.clone(1), int8_t(0)),
      /*after=*/nullptr));
  TensorValue verdict;
  verdict.element = flag;
  verdict.stage = createStage(loc, "check", noLoops, flag);
  BodyBuilder last(*this, verdict.stage);
  Value subscript = last.convert(last.readStage(isBroken, {}).getResult(0),
                                 last.getIndexType());
  llvm::SaveAndRestore certain(isSpeculative, false);
  graph::YieldOp::create(last,
                         last.readChecked(target, last.toIndex(subscript)));
  if (failed(ensureTensor(verdict, loc)))
    return failure();
  requirements.insert(verdict.tensor);
  return success();
}
