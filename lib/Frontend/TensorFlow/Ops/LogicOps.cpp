//===- LogicOps.cpp - Comparisons and selections --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Traits.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// `Equal` and `NotEqual` may take tensors that do not fit for unequal.
static LogicalResult importEquality(OpContext &op, bool isEqual) {
  Shape shape;
  if (!op.getBool("incompatible_shape_error") &&
      !OpTrait::util::getBroadcastedShape(op.getInputShape(0),
                                          op.getInputShape(1), shape))
    return finish(op, fill(op, {}, op.getBoolAttr(!isEqual)));
  auto compare = [&](Scalar x, Scalar y) { return isEqual ? x == y : x != y; };
  return finish(op, map(op, compare, getInput(op, 0), getInput(op, 1)));
}

static LogicalResult selectBy(OpContext &op, Tensor condition) {
  return finish(op, map(op, tensorflow::select, condition, getInput(op, 1),
                        getInput(op, 2)));
}

/// The first version does not broadcast, but a vector selects whole rows.
static LogicalResult importSelect(OpContext &op) {
  ArrayRef<int64_t> shape = op.getInputShape(1);
  Tensor condition = getInput(op, 0);
  size_t rank = condition.getRank() <= 1 ? condition.getRank() : shape.size();
  if (failed(checkInputShape(op, 2, shape)) ||
      failed(checkInputShape(op, 0, shape.take_front(rank))))
    return failure();
  Shape aligned(condition.getShape());
  aligned.resize(shape.size(), 1);
  return selectBy(op, reshape(op, condition, aligned));
}

void tensorflow::addLogicOps(OpTable &table) {
  using takes::any, takes::condition, takes::number, takes::real;
  auto addTest = [&](StringRef name, Operand operand, auto formula) {
    defineMap(table, name, operand, formula);
  };
  addTest("Less", number, [](Scalar x, Scalar y) { return x < y; });
  addTest("LessEqual", number, [](Scalar x, Scalar y) { return x <= y; });
  addTest("Greater", number, [](Scalar x, Scalar y) { return x > y; });
  addTest("GreaterEqual", number, [](Scalar x, Scalar y) { return x >= y; });
  addTest("LogicalAnd", condition, [](Scalar x, Scalar y) { return x & y; });
  addTest("LogicalOr", condition, [](Scalar x, Scalar y) { return x | y; });
  addTest("LogicalNot", condition, [](Scalar x) { return x == 0; });

  constexpr double infinity = std::numeric_limits<double>::infinity();
  addTest("IsFinite", real, [](Scalar x) { return abs(x) < +infinity; });
  addTest("IsInf", real, [](Scalar x) { return abs(x) == +infinity; });
  addTest("IsNan", real, [](Scalar x) { return (abs(x) >= 0) == 0; });

  define(table, "Equal", {any, any},
         [](OpContext &op) { return importEquality(op, /*isEqual=*/true); });
  define(table, "NotEqual", {any, any},
         [](OpContext &op) { return importEquality(op, /*isEqual=*/false); });

  define(table, "Select", {condition, any, any}, importSelect);
  define(table, "SelectV2", {condition, any, any},
         [](OpContext &op) { return selectBy(op, getInput(op, 0)); });
}
