//===- FindSizes.cpp - Scalars that follow from shapes --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Arithmetic on shapes is taken not to wrap, and its unsigned operands not to
// be negative.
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
  switch (predicate) {
  case Predicate::eq:
    return sizes.isEqual(lhs, rhs);
  case Predicate::ne:
    return 1 - sizes.isEqual(lhs, rhs);
  case Predicate::sge:
  case Predicate::uge:
    return sizes.isAtLeast(lhs, rhs);
  case Predicate::sgt:
  case Predicate::ugt:
    return sizes.isAtLeast(lhs, rhs + 1);
  case Predicate::sle:
  case Predicate::ule:
    return sizes.isAtLeast(rhs, lhs);
  case Predicate::slt:
  case Predicate::ult:
    return sizes.isAtLeast(rhs, lhs + 1);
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
      // Narrower integers would wrap at sizes that do occur.
      .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
            arith::ExtUIOp, arith::TruncIOp>([&](Operation *) {
        auto isWide = [](Type type) {
          return type.isIndex() || type.getIntOrFloatBitWidth() >= 32;
        };
        return isWide(op->getResult(0).getType()) &&
                       isWide(op->getOperand(0).getType())
                   ? in[0]
                   : Size();
      })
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

Size Decomposer::findElementSize(Value tensor, int64_t position) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.hasStaticShape() || position < 0 ||
      position >= type.getNumElements())
    return nullptr;
  if (auto list = tensor.getDefiningOp<tensor::FromElementsOp>())
    return findSize(list.getElements()[position]);
  if (DenseIntElementsAttr values; matchPattern(tensor, m_Constant(&values)))
    return sizes.get(toInteger(values.getValues<APInt>()[position]));
  const TensorValue &value = lookup(tensor);
  if (type.getRank() == 0 && parameters.contains(value.tensor))
    return sizes.getSymbol(
        graph::ExtentAtomAttr::get(value.tensor, std::nullopt));
  return value.splat ? findSize(value.splat) : Size();
}

Size Decomposer::computeSize(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex() ||
      !getStoredType(op->getResult(0).getType()))
    return nullptr;
  if (APInt value; matchPattern(op, m_ConstantInt(&value)))
    return sizes.get(toInteger(value));
  if (auto rank = dyn_cast<tensor::RankOp>(op))
    return sizes.get(lookup(rank.getTensor()).getRank());

  SmallVector<Size> operands;
  for (Value operand :
       op->getOperands().drop_front(isa<tensor::DimOp, tensor::ExtractOp>(op)))
    if (!operands.emplace_back(findSize(operand)))
      return nullptr;
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    ArrayRef<Size> extents = lookup(dim.getSource()).extents;
    uint64_t position = getConstant(operands.front()).value_or(-1);
    return position < extents.size() ? extents[position] : Size();
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    if (operands.size() > 1)
      return nullptr;
    return findElementSize(
        extract.getTensor(),
        operands.empty() ? 0 : getConstant(operands.front()).value_or(-1));
  }
  Size size = apply(sizes, op, operands);
  return size && countTerms(sizes.toExtent(size)) <= maxTerms
             ? sizes.simplify(size)
             : Size();
}

Size Decomposer::findSize(OpFoldResult scalar) {
  if (auto attr = dyn_cast<Attribute>(scalar)) {
    auto integer = dyn_cast<IntegerAttr>(attr);
    return integer ? sizes.get(toInteger(integer.getValue())) : Size();
  }
  // Ops at the top of a compute are asked in order, so this recurses little.
  auto value = cast<Value>(scalar);
  if (auto known = scalars.find(value); known != scalars.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  Size size = op ? computeSize(op) : Size();
  return scalars[value] = size;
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
