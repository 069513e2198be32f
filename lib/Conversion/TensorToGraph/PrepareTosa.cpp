//===- PrepareTosa.cpp - Guards for upstream's tosa patterns --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Computes.h"
#include "Decomposer.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::weft;

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static Type getSignless(Type tensor) {
  return cast<ShapedType>(tensor).clone(
      getStoredType(getElementTypeOrSelf(tensor)));
}

/// Puts `op` on signless tensors, between casts.
static void dropSigns(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    if (Value value = operand.get(); isUnsigned(value.getType()))
      operand.set(UnrealizedConversionCastOp::create(
                      b, getSignless(value.getType()), value)
                      .getResult(0));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    auto cast = UnrealizedConversionCastOp::create(b, result.getType(), result);
    result.replaceAllUsesExcept(cast.getResult(0), cast);
    result.setType(getSignless(result.getType()));
  }
}

/// Upstream's pattern extends the sign of unsigned bounds, so that 200 would
/// count as negative.
static void widenUnsignedBounds(tosa::ClampOp clamp) {
  for (StringAttr name : {clamp.getMinValAttrName(), clamp.getMaxValAttrName()})
    if (auto bound = clamp->getAttrOfType<IntegerAttr>(name);
        bound && bound.getType().isUnsignedInteger())
      clamp->setAttr(name, Builder(clamp).getI64IntegerAttr(int64_t(
                               bound.getValue().getLimitedValue(INT64_MAX))));
}

/// `tosa` itself has unsigned integers only at the ends of a `rescale`, and
/// most patterns take them for signed.
static LogicalResult prepareUnsigned(Operation *op) {
  using namespace tosa;
  if (auto clamp = dyn_cast<ClampOp>(op))
    widenUnsignedBounds(clamp);
  else if (isa<AddOp, SubOp, BitwiseAndOp, BitwiseOrOp, BitwiseXorOp,
               BitwiseNotOp, LogicalLeftShiftOp, LogicalRightShiftOp, EqualOp,
               SelectOp, ReduceSumOp, ConcatOp, PadOp, ReshapeOp, ReverseOp,
               SliceOp, TransposeOp, GatherOp, IdentityOp>(op) ||
           (isa<CastOp>(op) &&
            getElementTypeOrSelf(op->getOperand(0)).isSignlessInteger()))
    dropSigns(op);
  else if (!isa<ConstOp, RescaleOp, MaxPool2dOp, TileOp, ScatterOp, IfOp,
                YieldOp>(op) &&
           !(isa<CastOp>(op) && isUnsigned(op->getOperand(0).getType())))
    return refuse(op) << ": it has no meaning for unsigned integers";
  return success();
}

/// Upstream's pattern expects a condition of rank 0.
static void flattenCondition(tosa::IfOp branch) {
  auto type = cast<RankedTensorType>(branch.getCondition().getType());
  if (type.getRank() == 0)
    return;
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  branch.getConditionMutable().assign(tensor::CollapseShapeOp::create(
      b, type.clone(ArrayRef<int64_t>()), branch.getCondition(),
      ArrayRef<ReassociationIndices>()));
}

LogicalResult weft::prepareTosaOp(Operation *op) {
  if (!isa_and_present<tosa::TosaDialect>(op->getDialect()))
    return success();
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types)
    if (isa<TensorType>(type) && !isSupportedTensor(type))
      return refuse(op) << ": it computes with the type " << type;
  for (Value operand : op->getOperands())
    if (isa<tosa::shapeType>(operand.getType()) &&
        !operand.getDefiningOp<tosa::ConstShapeOp>())
      return refuse(op) << ": a shape must be a 'tosa.const_shape'";
  if (auto branch = dyn_cast<tosa::IfOp>(op))
    flattenCondition(branch);
  return llvm::any_of(types, isUnsigned) ? prepareUnsigned(op) : success();
}
