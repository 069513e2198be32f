//===- CheckOps.cpp - Ops that check their input and pass it on -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static LogicalResult importCheckNumerics(OpContext &op) {
  Tensor x = getInput(op, 0);
  Loops loops(op, "finite");
  Subscripts point = llvm::map_to_vector(
      x.getShape(), [&](int64_t extent) { return loops.reduction(extent); });
  Tensor areFinite =
      loops.reduce(Reduction::Min, abs(loops.read(x, point)) <
                                       std::numeric_limits<double>::infinity());
  auto check = cf::AssertOp::create(
      op, tensor::ExtractOp::create(op, areFinite, ValueRange()),
      ("'" + op.getNodeName() +
       "' has a NaN or an infinity: " + op.getString("message"))
          .str());
  check->setDiscardableAttr(graph::GraphDialect::NameAttrHelper::getNameStr(),
                            op.getStringAttr(op.getNodeName() + "/assert"));
  return finish(op, x);
}

static LogicalResult importEnsureShape(OpContext &op) {
  std::optional<Shape> expected = op.getShape("shape");
  if (expected &&
      failed(verifyCompatibleShape(op.getInputShape(0), *expected))) {
    llvm::replace(*expected, ShapedType::kDynamic, int64_t(-1));
    return checkInputShape(op, 0, *expected);
  }
  return finish(op, getInput(op, 0));
}

void tensorflow::addCheckOps(OpTable &table) {
  define(table, "CheckNumerics", {takes::real}, importCheckNumerics);
  define(table, "EnsureShape", {takes::any}, importEnsureShape);
}
