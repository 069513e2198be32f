//===- IndexReader.cpp - Index values as expressions ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/IndexReader.h"

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Nest/NestOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

Expr weft::fromAffine(ExprContext &context, AffineExpr expr,
                      ArrayRef<Expr> dims, ArrayRef<Expr> symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return context.getConstant(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Expr lhs = fromAffine(context, binary.getLHS(), dims, symbols);
  Expr rhs = fromAffine(context, binary.getRHS(), dims, symbols);
  if (!lhs || !rhs)
    return {};
  if (expr.getKind() == AffineExprKind::Add)
    return lhs + rhs;
  if (expr.getKind() == AffineExprKind::Mul)
    return lhs * rhs;
  if (!holds(rhs - 1))
    return {};
  if (expr.getKind() == AffineExprKind::Mod)
    return mod(lhs, rhs);
  if (expr.getKind() == AffineExprKind::CeilDiv)
    lhs = lhs + rhs - 1;
  return floorDiv(lhs, rhs);
}

bool weft::isAffineOperation(Expr expr) {
  if (expr.is(ExprKind::FloorDiv) || expr.is(ExprKind::Mod))
    return expr.getOperands()[1].is(ExprKind::Constant);
  return expr.is(ExprKind::Sum) || expr.is(ExprKind::Constant);
}

AffineExpr weft::toAffine(MLIRContext *context, Expr expr,
                          function_ref<AffineExpr(Expr)> getLeaf) {
  if (!isAffineOperation(expr))
    return getLeaf(expr);
  if (expr.is(ExprKind::FloorDiv) || expr.is(ExprKind::Mod)) {
    AffineExpr dividend = toAffine(context, expr.getOperands()[0], getLeaf);
    int64_t divisor = expr.getOperands()[1].getOffset();
    return expr.is(ExprKind::Mod) ? dividend % divisor
                                  : dividend.floorDiv(divisor);
  }
  AffineExpr total = getAffineConstantExpr(0, context);
  for (auto [atom, coefficient] : expr.getTerms())
    total = total + toAffine(context, atom, getLeaf) * coefficient;
  return total + expr.getOffset();
}

AffineMap weft::toAffineMap(MLIRContext *context, ArrayRef<Expr> results,
                            SmallVectorImpl<Value> &operands,
                            function_ref<Value(Expr)> getValue) {
  auto getDim = [&](Expr leaf) {
    Value value = getValue(leaf);
    size_t position = llvm::find(operands, value) - operands.begin();
    if (position == operands.size())
      operands.push_back(value);
    return getAffineDimExpr(position, context);
  };
  auto affine = llvm::map_to_vector(
      results, [&](Expr result) { return toAffine(context, result, getDim); });
  return AffineMap::get(operands.size(), 0, affine, context);
}

Expr IndexReader::bindSymbol(Value value, Interval bounds) {
  Expr symbol = context.createSymbol(value, bounds);
  bind(value, symbol);
  return symbol;
}

/// Null for an infinity.
static Expr toBound(ExprContext &context, int64_t value) {
  bool isFinite = value != minusInfinity && value != plusInfinity;
  return isFinite ? context.getConstant(value) : Expr();
}

/// `expr`, unless it is so large that computing it might wrap.
static Expr ifModest(Expr expr) {
  constexpr int64_t limit = int64_t(1) << 60;
  auto isModest = [](Expr part) {
    return part.getNode()->least >= -limit && part.getNode()->greatest <= limit;
  };
  // Terms may be large although their sum is not.
  return isModest(expr) &&
                 llvm::all_of(expr.getTerms(),
                              [&](Expr::Term term) {
                                return isModest(term.atom * term.coefficient);
                              })
             ? expr
             : Expr();
}

/// The values that the last few ops before `integer` let through. Only ops that
/// mean the same in MLIR as in a graph count: none that could be poison.
static ConstantIntRanges inferRange(Value integer, unsigned depth = 4) {
  using namespace arith;
  auto result = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(integer.getType()));
  Operation *op = integer.getDefiningOp();
  if (auto opaque = dyn_cast_if_present<graph::OpaqueOp>(op))
    return inferRange(opaque.getValue(), depth);
  bool isHarmless =
      isa_and_present<ConstantOp, IndexCastOp, IndexCastUIOp, ExtSIOp, ExtUIOp,
                      AndIOp, MinSIOp, MaxSIOp, MinUIOp, MaxUIOp>(op);
  if (isa_and_present<ShRUIOp, ShRSIOp, RemUIOp>(op)) {
    int64_t constant = getConstantIntValue(op->getOperand(1)).value_or(0);
    isHarmless = constant > 0 &&
                 (isa<RemUIOp>(op) || constant < result.umin().getBitWidth());
  }
  if (!isHarmless || depth == 0)
    return result;
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return inferRange(operand, depth - 1);
  });
  cast<InferIntRangeInterface>(op).inferResultRanges(
      operands, [&](Value, const ConstantIntRanges &range) { result = range; });
  return result;
}

Expr IndexReader::readResult(OpResult result) {
  auto readMap = [&](auto op, Expr (*combine)(Expr, Expr)) -> Expr {
    SmallVector<Expr> operands = read(op->getOperands());
    AffineMap map = op.getMap();
    Expr combined;
    for (AffineExpr affine : map.getResults()) {
      Expr part = fromAffine(context, affine, operands,
                             ArrayRef(operands).drop_front(map.getNumDims()));
      if (!part)
        return {};
      combined = combined ? combine(combined, part) : part;
    }
    return combined;
  };
  auto readBinary = [&](Operation *op, Expr (*combine)(Expr, Expr)) {
    SmallVector<Expr> operands = read(op->getOperands());
    return combine(operands[0], operands[1]);
  };

  // The algebra moves sums into a `min`, where a huge operand would wrap.
  auto readClamp = [&](Operation *op, Expr (*combine)(Expr, Expr)) {
    Expr clamp = readBinary(op, combine);
    if (llvm::all_of(read(op->getOperands()),
                     [](Expr operand) { return bool(ifModest(operand)); }))
      return clamp;
    return bindSymbol(result, {toBound(context, clamp.getNode()->least),
                               toBound(context, clamp.getNode()->greatest)});
  };

  return TypeSwitch<Operation *, Expr>(result.getOwner())
      .Case([&](arith::ConstantOp op) {
        Expr constant = getConstant(cast<IntegerAttr>(op.getValue()).getInt());
        return constant.is(ExprKind::Overflow) ? Expr() : constant;
      })
      .Case<affine::AffineApplyOp, affine::AffineMinOp>(
          [&](auto op) { return readMap(op, min); })
      .Case([&](affine::AffineMaxOp op) { return readMap(op, max); })
      .Case(
          [&](arith::AddIOp op) { return ifModest(readBinary(op, operator+)); })
      .Case(
          [&](arith::SubIOp op) { return ifModest(readBinary(op, operator-)); })
      .Case([&](arith::MulIOp op) {
        Expr product = readBinary(op, operator*);
        return op.hasNoSignedWrap() ? product : ifModest(product);
      })
      .Case([&](arith::FloorDivSIOp op) {
        return holds(read(op.getRhs()) - 1) ? readBinary(op, floorDiv) : Expr();
      })
      .Case([&](arith::RemUIOp op) {
        bool isMod = holds(read(op.getLhs())) && holds(read(op.getRhs()) - 1);
        return isMod ? readBinary(op, mod) : Expr();
      })
      .Case([&](arith::RemSIOp op) -> Expr {
        Expr divisor = read(op.getRhs());
        if (!ifModest(divisor) || divisor.getNode()->least < 1)
          return {};
        Expr largest = getConstant(divisor.getNode()->greatest - 1);
        return bindSymbol(result, {-largest, largest});
      })
      .Case([&](arith::SelectOp op) -> Expr {
        Expr condition = readCondition(op.getCondition());
        if (!condition)
          return {};
        Expr ifTrue = read(op.getTrueValue());
        return select(condition, ifTrue, read(op.getFalseValue()));
      })
      .Case([&](arith::MinUIOp op) -> Expr {
        std::optional<int64_t> limit = read(op.getRhs()).getConstant();
        if (!limit || *limit < 0)
          return {};
        return bindSymbol(result, {getConstant(0), getConstant(*limit)});
      })
      .Case([&](arith::MinSIOp op) { return readClamp(op, min); })
      .Case([&](arith::MaxSIOp op) { return readClamp(op, max); })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>([&](auto op) -> Expr {
        ConstantIntRanges range = inferRange(result);
        if (!range.smin().isSignedIntN(60) || !range.smax().isSignedIntN(60))
          return {};
        return bindSymbol(result, {getConstant(range.smin().getSExtValue()),
                                   getConstant(range.smax().getSExtValue())});
      })
      .Case([&](nest::RegionOp op) { return read(op.getSource(result)); })
      .Case([&](nest::AssumeOp op) {
        if (!stopAtAssumptions)
          return read(op.getValue());
        return bindSymbol(result, readRange(op.getLower(), op.getUpper()));
      })
      .Default([](Operation *) { return Expr(); });
}

Expr IndexReader::read(Value index) {
  if (Expr expr = known.lookup(index))
    return expr;
  if (auto result = dyn_cast<OpResult>(index)) {
    Expr expr = readResult(result);
    if (!expr || expr.is(ExprKind::Overflow))
      return bindSymbol(index);
    bool isInvariant =
        !varying.contains(result.getOwner()) &&
        isa<FunctionOpInterface>(result.getOwner()->getParentOp());
    if (expr.getSize() > (isInvariant ? maxInvariantSize : maxVaryingSize)) {
      auto toExpr = [&](std::optional<int64_t> bound) {
        return bound ? getConstant(*bound) : Expr();
      };
      return bindSymbol(index, {toExpr(getConstantLowerBound(expr)),
                                toExpr(getConstantUpperBound(expr))});
    }
    bind(index, expr);
    return expr;
  }
  if (auto loop =
          dyn_cast<nest::ForOp>(index.getParentBlock()->getParentOp())) {
    Expr lower = readLoopBound<affine::AffineMaxOp>(loop.getLower(), max);
    Expr upper = readLoopBound<affine::AffineMinOp>(loop.getUpper(), min);
    return bindSymbol(index, {lower, upper - 1});
  }
  if (auto kernel =
          dyn_cast<nest::KernelOp>(index.getParentBlock()->getParentOp()))
    if (auto range = kernel.getArgAttrOfType<DenseI64ArrayAttr>(
            cast<BlockArgument>(index).getArgNumber(),
            nest::NestDialect::RangeAttrHelper::getNameStr()))
      return bindSymbol(
          index, {toBound(context, range[0]), toBound(context, range[1])});
  return bindSymbol(index);
}

/// Loop partitioning puts what it knows into a loop's bounds, so those are kept
/// beside the symbol that stands for a large one.
template <typename OpT>
Expr IndexReader::readLoopBound(Value bound, Expr (*combine)(Expr, Expr)) {
  Expr expr = read(bound);
  if (expr.getValue() != bound || !bound.getDefiningOp<OpT>())
    return expr;
  Expr parts = readResult(cast<OpResult>(bound));
  return parts && parts.getSize() <= 4 * maxInvariantSize ? combine(expr, parts)
                                                          : expr;
}

SmallVector<Expr> IndexReader::read(ValueRange indices) {
  return llvm::map_to_vector(indices, [&](Value index) { return read(index); });
}

Expr IndexReader::readCondition(Value flag) {
  if (std::optional<int64_t> constant = getConstantIntValue(flag))
    return *constant ? context.getTrue() : context.getFalse();
  if (auto conjunction = flag.getDefiningOp<arith::AndIOp>()) {
    Expr lhs = readCondition(conjunction.getLhs());
    Expr rhs = lhs ? readCondition(conjunction.getRhs()) : Expr();
    return rhs ? both(lhs, rhs) : Expr();
  }
  auto compare = flag.getDefiningOp<arith::CmpIOp>();
  if (!compare || !compare.getLhs().getType().isIndex())
    return {};
  Expr lhs = read(compare.getLhs()), rhs = read(compare.getRhs());
  switch (compare.getPredicate()) {
  case arith::CmpIPredicate::sge:
    return rhs.getConstant() == 0 ? lhs : ifModest(lhs - rhs);
  case arith::CmpIPredicate::sgt:
    return ifModest(lhs - rhs - 1);
  case arith::CmpIPredicate::sle:
    return ifModest(rhs - lhs);
  case arith::CmpIPredicate::slt:
    return ifModest(rhs - lhs - 1);
  default:
    return {};
  }
}

Box IndexReader::readBox(ValueRange lower, ValueRange upper, Value condition) {
  Box box = {{}, condition ? read(condition) : context.getTrue()};
  for (auto [low, high] : llvm::zip_equal(lower, upper))
    box.dims.push_back(readRange(low, high));
  return box;
}

Interval weft::getRangeWithin(Operation *scope, Expr expr) {
  return getRange(expr, [&](Expr symbol) {
    Operation *owner = symbol.getValue().getParentBlock()->getParentOp();
    return scope->isAncestor(owner) ? std::optional(symbol.getBounds())
                                    : std::nullopt;
  });
}
