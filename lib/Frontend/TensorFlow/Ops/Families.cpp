//===- Families.cpp - The families of stateless ops -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// Returns what `type` should be, or nothing if it is of that kind.
static StringRef findMismatch(Operand::Kind kind, Type type) {
  bool isReal = isa<FloatType>(type), isCondition = type.isInteger(1);
  switch (kind) {
  case Operand::Kind::Any:
    return "";
  case Operand::Kind::Number:
    return isCondition ? "a number" : "";
  case Operand::Kind::Real:
    return isReal ? "" : "a float";
  case Operand::Kind::Integer:
    return isReal || isCondition ? "an integer" : "";
  case Operand::Kind::Condition:
    return isCondition ? "" : "a bool";
  }
  llvm_unreachable("unknown kind of operand");
}

static Type getDeclaredType(OpContext &op, unsigned position) {
  Type type = op.getInputType(position).getElementType();
  if (!op.isInputUnsigned(position))
    return type;
  return op.getIntegerType(type.getIntOrFloatBitWidth(), /*isSigned=*/false);
}

static LogicalResult checkInput(OpContext &op, unsigned position,
                                const Operand &operand) {
  Type type = getDeclaredType(op, position);
  if (StringRef needed = findMismatch(operand.kind, type); !needed.empty())
    return op.emitError() << "input " << position << " has the type " << type
                          << ", but needs " << needed;

  ArrayRef<int64_t> shape = op.getInputShape(position);
  int64_t rank = shape.size();
  int64_t nearest = std::clamp(rank, operand.minRank, operand.maxRank);
  if (rank == nearest)
    return success();
  return op.emitError() << "input " << position << " has the shape "
                        << toString(shape) << ", but needs a rank of "
                        << (operand.minRank == operand.maxRank ? ""
                            : rank < nearest                   ? "at least "
                                                               : "at most ")
                        << nearest;
}

static LogicalResult checkInputs(OpContext &op, ArrayRef<Operand> operands) {
  std::optional<unsigned> model;
  for (unsigned position : llvm::seq(op.getNumInputs())) {
    const Operand &operand = operands.front();
    if (op.getNumInputs() - position == operands.size() || !operand.repeats)
      operands = operands.drop_front();
    if (failed(checkInput(op, position, operand)))
      return failure();
    if (!operand.sharesType)
      continue;
    model = model.value_or(position);
    if (getDeclaredType(op, position) != getDeclaredType(op, *model))
      return op.emitError() << "input " << position << " has the type "
                            << getDeclaredType(op, position) << ", but input "
                            << *model << " has " << getDeclaredType(op, *model);
  }
  return success();
}

OpDefinition &tensorflow::define(OpTable &table, StringRef name,
                                 ArrayRef<Operand> operands,
                                 OpDefinition::Import import) {
  bool isVariadic = llvm::any_of(operands, std::mem_fn(&Operand::repeats));
  return table.add(
      name,
      isVariadic ? Arity::atLeast(operands.size()) : Arity(operands.size()),
      [operands = operands.vec(), import = std::move(import)](OpContext &op) {
        return failed(checkInputs(op, operands)) ? failure() : import(op);
      });
}

OpDefinition &tensorflow::defineMap(OpTable &table, StringRef name,
                                    Operand operand,
                                    Scalar (*formula)(Scalar)) {
  return define(table, name, {operand}, [=](OpContext &op) {
    return finish(op, map(op, formula, getWideInput(op, 0)));
  });
}

OpDefinition &tensorflow::defineMap(OpTable &table, StringRef name,
                                    Operand operand,
                                    Scalar (*formula)(Scalar, Scalar)) {
  return define(table, name, {operand, operand}, [=](OpContext &op) {
    // A gradient has the shape of its function's result.
    if (op.getOpName().ends_with("Grad") && failed(checkSameInputShapes(op)))
      return failure();
    Tensor lhs = getWideInput(op, 0);
    return finish(op, map(op, formula, lhs, getWideInput(op, 1)));
  });
}

void tensorflow::addStatelessOps(OpTable &table) {
  for (auto addFamily :
       {addActivationOps, addArithmeticOps, addBlockOps, addCheckOps,
        addConvolutionOps, addEinsumOps, addImageOps, addIndexingOps,
        addLayoutOps, addListOps, addLogicOps, addMatrixOps,
        addNormalizationOps, addPoolingOps, addRandomOps, addReductionOps,
        addShapeOps, addSliceOps, addSoftmaxOps})
    addFamily(table);
}
