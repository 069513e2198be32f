//===- FindSizes.cpp - Scalars that follow from shapes --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A size is an exact integer. Where an op would wrap, or take a negative
// operand for an unsigned one, a run that relies on its size fails.
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

/// Everything that handles an extent recurses over it.
static constexpr unsigned maxTerms = 128;

static unsigned countTerms(graph::ExtentAttr extent) {
  unsigned count = 0;
  extent.getExpr().walk([&](AffineExpr part) {
    count += !isa<AffineBinaryOpExpr>(part);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
      for (Attribute operand :
           extent.getAtoms()[symbol.getPosition()].getOperands())
        count += countTerms(cast<graph::ExtentAttr>(operand));
  });
  return count;
}

static int64_t toInteger(const APInt &value) {
  return value.getBitWidth() == 1 ? int64_t(value.getZExtValue())
                                  : value.getSExtValue();
}

static Size compare(Sizes &sizes, arith::CmpIPredicate predicate, Size lhs,
                    Size rhs) {
  using Predicate = arith::CmpIPredicate;
  // As unsigned, a negative number is greater than any other.
  auto isAtLeastUnsigned = [&](Size a, Size b) {
    Size zero = sizes.get(0),
         signs = sizes.isAtLeast(b, zero) - sizes.isAtLeast(a, zero);
    return sizes.isAtLeast(a, b) + signs;
  };
  switch (predicate) {
  case Predicate::eq:
    return sizes.isEqual(lhs, rhs);
  case Predicate::ne:
    return 1 - sizes.isEqual(lhs, rhs);
  case Predicate::sge:
    return sizes.isAtLeast(lhs, rhs);
  case Predicate::sgt:
    return sizes.isAtLeast(lhs, rhs + 1);
  case Predicate::sle:
    return sizes.isAtLeast(rhs, lhs);
  case Predicate::slt:
    return sizes.isAtLeast(rhs, lhs + 1);
  case Predicate::uge:
    return isAtLeastUnsigned(lhs, rhs);
  case Predicate::ugt:
    return 1 - isAtLeastUnsigned(rhs, lhs);
  case Predicate::ule:
    return isAtLeastUnsigned(rhs, lhs);
  case Predicate::ult:
    return 1 - isAtLeastUnsigned(lhs, rhs);
  }
  llvm_unreachable("unknown predicate");
}

static Size divide(Sizes &sizes, Operation *op, Size dividend, Size divisor) {
  if (getConstant(divisor).value_or(1) < 1)
    return nullptr;
  divisor = sizes.max(divisor, sizes.get(1));
  if (isa<arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return (dividend + divisor - 1).floorDiv(divisor);
  Size quotient = dividend.floorDiv(divisor);
  if (isa<arith::DivSIOp, arith::RemSIOp>(op) &&
      !sizes.isKnownAtLeast(dividend, 0))
    quotient = sizes.max(dividend, sizes.get(0)).floorDiv(divisor) -
               sizes.max(-dividend, sizes.get(0)).floorDiv(divisor);
  return isa<arith::RemSIOp, arith::RemUIOp>(op) ? dividend - quotient * divisor
                                                 : quotient;
}

/// The result of `op`, whose operands are the sizes `in`, or null.
static Size apply(Sizes &sizes, Operation *op, ArrayRef<Size> in) {
  bool isTruth = op->getResult(0).getType().isInteger(1);
  bool takesTruth = !in.empty() && op->getOperand(0).getType().isInteger(1);
  if (takesTruth || isTruth)
    return TypeSwitch<Operation *, Size>(op)
        .Case([&](arith::CmpIOp cmp) {
          return takesTruth ? Size()
                            : compare(sizes, cmp.getPredicate(), in[0], in[1]);
        })
        .Case([&](arith::AndIOp) { return sizes.min(in[0], in[1]); })
        .Case([&](arith::OrIOp) { return sizes.max(in[0], in[1]); })
        .Case([&](arith::XOrIOp) { return 1 - sizes.isEqual(in[0], in[1]); })
        .Case(
            [&](arith::SelectOp) { return sizes.select(in[0], in[1], in[2]); })
        .Case([&](arith::ExtUIOp) { return in[0]; })
        .Default(Size());
  return TypeSwitch<Operation *, Size>(op)
      .Case([&](arith::AddIOp) { return in[0] + in[1]; })
      .Case([&](arith::SubIOp) { return in[0] - in[1]; })
      .Case([&](arith::MulIOp) { return in[0] * in[1]; })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::RemSIOp,
            arith::RemUIOp>(
          [&](Operation *) { return divide(sizes, op, in[0], in[1]); })
      .Case<arith::MaxSIOp, arith::MaxUIOp>(
          [&](Operation *) { return sizes.max(in[0], in[1]); })
      .Case<arith::MinSIOp, arith::MinUIOp>(
          [&](Operation *) { return sizes.min(in[0], in[1]); })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
            arith::ExtUIOp, arith::TruncIOp>([&](Operation *) { return in[0]; })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [&](auto affine) {
            AffineMap map = affine.getAffineMap();
            Size result;
            for (AffineExpr expr : map.getResults()) {
              Size next =
                  expr.replaceDimsAndSymbols(in.take_front(map.getNumDims()),
                                             in.drop_front(map.getNumDims()));
              result = !result                        ? next
                       : isa<affine::AffineMinOp>(op) ? sizes.min(result, next)
                                                      : sizes.max(result, next);
            }
            return result;
          })
      .Default(Size());
}

/// What must not be negative for `result` to be what `op` gives, or null.
static Size getSlack(Sizes &sizes, Operation *op, ArrayRef<Size> in,
                     Size result) {
  Size slack = sizes.get(0);
  if (isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, arith::MaxUIOp,
          arith::MinUIOp, arith::ExtUIOp, arith::IndexCastUIOp>(op))
    for (Size operand : in)
      slack = sizes.min(slack, operand);
  if (isa<arith::DivSIOp, arith::FloorDivSIOp, arith::CeilDivSIOp,
          arith::RemSIOp>(op))
    slack = sizes.min(slack, in[1]);
  if (auto type = dyn_cast<IntegerType>(op->getResult(0).getType());
      type && type.getWidth() < 64 &&
      isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp,
          arith::IndexCastOp, arith::IndexCastUIOp>(op))
    slack =
        sizes.min(slack, sizes.min(result - llvm::minIntN(type.getWidth()),
                                   llvm::maxIntN(type.getWidth()) - result));
  return slack == 0 ? Size() : slack;
}

OpFoldResult Decomposer::findElement(Value tensor, int64_t position) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.hasStaticShape() || position < 0 ||
      position >= type.getNumElements())
    return nullptr;
  if (auto list = tensor.getDefiningOp<tensor::FromElementsOp>())
    return list.getElements()[position];
  if (DenseIntElementsAttr values; matchPattern(tensor, m_Constant(&values)))
    return values.getValues<Attribute>()[position];
  return lookup(tensor).splat;
}

Size Decomposer::findElementSize(Value tensor, int64_t position) {
  OpFoldResult element = findElement(tensor, position);
  return element ? findSize(element) : Size();
}

Decomposer::Scalar Decomposer::computeScalar(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex() ||
      !getStoredType(op->getResult(0).getType()))
    return {};
  if (APInt value; matchPattern(op, m_ConstantInt(&value)))
    return {sizes.get(toInteger(value))};
  if (auto rank = dyn_cast<tensor::RankOp>(op))
    return {sizes.get(lookup(rank.getTensor()).getRank())};

  SmallVector<OpFoldResult, 2> inputs(
      op->getOperands().drop_front(isa<tensor::DimOp, tensor::ExtractOp>(op)));
  SmallVector<Size> operands;
  for (OpFoldResult input : inputs)
    if (!operands.emplace_back(evaluate(input)))
      return {};
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    ArrayRef<Size> extents = lookup(dim.getSource()).extents;
    uint64_t position = getConstant(operands.front()).value_or(-1);
    return {position < extents.size() ? extents[position] : Size()};
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    FlatSymbolRefAttr node = lookup(extract.getTensor()).tensor;
    if (operands.empty() && parameters.contains(node))
      return {sizes.getSymbol(graph::ExtentAtomAttr::get(node, std::nullopt))};
    if (operands.size() > 1)
      return {};
    OpFoldResult element = findElement(
        extract.getTensor(),
        operands.empty() ? 0 : getConstant(operands.front()).value_or(-1));
    return {element ? evaluate(element) : Size(), nullptr, {element}};
  }
  Size size = apply(sizes, op, operands);
  if (!size || countTerms(sizes.toExtent(size)) > maxTerms)
    return {};
  size = sizes.simplify(size);
  Size slack = getSlack(sizes, op, operands, size);
  // What is sure to wrap is left to the arithmetic of bodies.
  if (slack && getConstant(slack))
    return {};
  return {size, slack, inputs};
}

Size Decomposer::evaluate(OpFoldResult scalar) {
  if (auto attr = dyn_cast<Attribute>(scalar)) {
    auto integer = dyn_cast<IntegerAttr>(attr);
    return integer ? sizes.get(toInteger(integer.getValue())) : Size();
  }
  // Ops at the top of a compute are asked in order, so this recurses little.
  auto value = cast<Value>(scalar);
  if (auto known = scalars.find(value); known != scalars.end())
    return known->second.size;
  Operation *op = value.getDefiningOp();
  Scalar result = op ? computeScalar(op) : Scalar();
  return (scalars[value] = std::move(result)).size;
}

Size Decomposer::findSize(OpFoldResult scalar) {
  Size size = evaluate(scalar);
  SmallVector<OpFoldResult> pending = {scalar};
  while (size && !pending.empty()) {
    auto value = dyn_cast<Value>(pending.pop_back_val());
    if (!value || !exact.insert({value, guard}).second)
      continue;
    const Scalar &known = scalars.at(value);
    llvm::append_range(pending, known.inputs);
    if (known.slack)
      require(value.getLoc(), known.slack,
              {"a shape depends on this op, which overflows, or has a negative "
               "divisor or unsigned operand"});
  }
  return size;
}

FailureOr<SmallVector<Size>>
Decomposer::getExtents(Operation *user, ArrayRef<OpFoldResult> list) {
  SmallVector<Size> extents;
  for (OpFoldResult scalar : list) {
    Size extent = extents.emplace_back(findSize(scalar));
    if (!extent) {
      InFlightDiagnostic error =
          refuse(user)
          << ": a size must follow from shapes, constants and scalar arguments";
      error.attachNote(cast<Value>(scalar).getLoc())
          << "this one does not, or by too long a formula";
      return error;
    }
    require(user->getLoc(), extent,
            {"this op would give a shape with the extent ", extent});
  }
  return extents;
}
