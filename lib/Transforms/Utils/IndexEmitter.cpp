//===- IndexEmitter.cpp - Expressions as index values ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/IndexEmitter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::weft;

/// Creates an op as far out from the insertion point as `operands` allow.
template <typename OpT, typename... Args>
static Value createHoisted(OpBuilder builder, Location loc, ValueRange operands,
                           Args &&...args) {
  auto definesOperand = [&](Block *block) {
    return llvm::any_of(operands, [&](Value operand) {
      return operand.getParentBlock() == block;
    });
  };
  while (!definesOperand(builder.getInsertionBlock())) {
    Operation *parent = builder.getInsertionBlock()->getParentOp();
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
      break;
    builder.setInsertionPoint(parent);
  }
  return OpT::create(builder, loc, std::forward<Args>(args)...);
}

Value IndexEmitter::create(OpBuilder &builder, Location loc, Expr expr) {
  if (std::optional<int64_t> constant = expr.getConstant())
    return createHoisted<arith::ConstantIndexOp>(builder, loc, {}, *constant);

  SmallVector<Value> operands;
  auto getMap = [&](ArrayRef<Expr> results) {
    return toAffineMap(builder.getContext(), results, operands,
                       [&](Expr leaf) { return emit(builder, loc, leaf); });
  };
  if (isAffineOperation(expr)) {
    AffineMap map = getMap(expr);
    return createHoisted<affine::AffineApplyOp>(builder, loc, operands, map,
                                                operands);
  }
  if (expr.is(ExprKind::Min) || expr.is(ExprKind::Max)) {
    AffineMap map = getMap(expr.getOperands());
    return expr.is(ExprKind::Min)
               ? createHoisted<affine::AffineMinOp>(builder, loc, operands, map,
                                                    operands)
               : createHoisted<affine::AffineMaxOp>(builder, loc, operands, map,
                                                    operands);
  }
  if (expr.is(ExprKind::Select)) {
    operands.push_back(emitCondition(builder, loc, expr.getOperands()[0]));
    llvm::append_range(operands,
                       emit(builder, loc, expr.getOperands().drop_front()));
    return createHoisted<arith::SelectOp>(builder, loc, operands, operands);
  }
  if (expr.is(ExprKind::Overflow)) {
    overflowLoc = loc;
    return emit(builder, loc, 0);
  }

  Expr lhs = expr.getOperands()[0], rhs = expr.getOperands()[1];
  if (expr.is(ExprKind::Mod) && !holds(lhs))
    return emit(builder, loc, lhs - floorDiv(lhs, rhs) * rhs);
  operands = emit(builder, loc, expr.getOperands());
  if (expr.is(ExprKind::Product))
    return createHoisted<arith::MulIOp>(builder, loc, operands, operands[0],
                                        operands[1],
                                        arith::IntegerOverflowFlags::nsw);
  if (expr.is(ExprKind::Mod))
    return createHoisted<arith::RemUIOp>(builder, loc, operands, operands);
  return createHoisted<arith::FloorDivSIOp>(builder, loc, operands, operands);
}

Value IndexEmitter::emit(OpBuilder &builder, Location loc, Expr expr) {
  if (expr.is(ExprKind::Symbol))
    return expr.getValue();
  if (Value value = values.lookup(expr))
    return value;
  Value value = create(builder, loc, expr);
  values[expr] = value;
  return value;
}

SmallVector<Value> IndexEmitter::emit(OpBuilder &builder, Location loc,
                                      ArrayRef<Expr> exprs) {
  return llvm::map_to_vector(
      exprs, [&](Expr expr) { return emit(builder, loc, expr); });
}

BoxValues IndexEmitter::emit(OpBuilder &builder, Location loc, const Box &box) {
  BoxValues result;
  for (Interval dim : box.dims) {
    result.lower.push_back(emit(builder, loc, dim.min));
    result.upper.push_back(emit(builder, loc, dim.max + 1));
  }
  result.condition = emit(builder, loc, box.condition);
  return result;
}

Value IndexEmitter::emitCondition(OpBuilder &builder, Location loc,
                                  Expr condition) {
  if (Value flag = flags.lookup(condition))
    return flag;
  Value flag;
  if (holds(condition) || holds(negate(condition))) {
    flag = createHoisted<arith::ConstantOp>(
        builder, loc, {}, builder.getBoolAttr(holds(condition)));
  } else {
    Value value = emit(builder, loc, condition);
    flag = createHoisted<arith::CmpIOp>(builder, loc, value,
                                        arith::CmpIPredicate::sge, value,
                                        emit(builder, loc, 0));
  }
  flags[condition] = flag;
  return flag;
}

void IndexEmitter::set(OpOperand &operand, Expr expr) {
  OpBuilder builder(operand.getOwner());
  Location loc = operand.getOwner()->getLoc();
  operand.set(operand.get().getType().isIndex()
                  ? emit(builder, loc, expr)
                  : emitCondition(builder, loc, expr));
}

void IndexEmitter::discard(Operation *op) {
  op->remove();
  op->dropAllReferences();
  discarded.emplace_back(op);
}

Value IndexEmitter::emitVolume(ImplicitLocOpBuilder &builder, const Box &box,
                               int64_t unit) {
  Location loc = builder.getLoc();
  Value volume = emit(builder, loc,
                      select(box.condition, getConstant(unit), getConstant(0)));
  for (Interval dim : box.dims)
    volume = builder.createOrFold<arith::MulIOp>(
        volume, emit(builder, loc, max(dim.getExtent(), 0)));
  return volume;
}

LogicalResult IndexEmitter::finish(Operation *root) {
  discarded.clear();
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
  if (overflowLoc)
    return emitError(*overflowLoc, "coordinates overflow 64 bits here; use "
                                   "smaller factors or subscripts");
  return success();
}
