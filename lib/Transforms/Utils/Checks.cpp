//===- Checks.cpp - Checks that can fail a run ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Checks.h"

#include "Dialect/Nest/NestOps.h"

using namespace mlir;
using namespace mlir::weft;

Failure &Failure::operator<<(const Twine &text) {
  pieces.back() += text.str();
  return *this;
}

Failure &Failure::operator<<(Expr number) {
  if (std::optional<int64_t> constant = number.getConstant())
    return *this << Twine(*constant);
  numbers.push_back(number);
  pieces.emplace_back();
  return *this;
}

Failure &Failure::operator<<(StringAttr name) {
  return *this << "'" + name.getValue() + "'";
}

Failure &Failure::operator<<(ArrayRef<Expr> shape) {
  *this << "[";
  llvm::interleave(
      shape, [&](Expr extent) { *this << extent; }, [&] { *this << ", "; });
  return *this << "]";
}

Failure &Failure::operator<<(ArrayRef<Interval> ranges) {
  *this << "[";
  llvm::interleave(
      ranges,
      [&](Interval range) { *this << range.min << " to " << range.max + 1; },
      [&] { *this << ", "; });
  return *this << "]";
}

Failure &Failure::attachNote(Location noteLoc, const Twine &text) {
  note = NameLoc::get(StringAttr::get(loc.getContext(), text), noteLoc);
  return *this;
}

void Failure::unless(OpBuilder &builder, IndexEmitter &indices, Value flag,
                     bool deferred) const {
  nest::CheckOp::create(
      builder, loc, flag, static_cast<uint32_t>(status),
      builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(pieces)),
      indices.emit(builder, loc, numbers), deferred, note);
}

LogicalResult Failure::unless(OpBuilder &builder, IndexEmitter &indices,
                              Expr condition) const {
  if (holds(condition))
    return success();
  if (numbers.empty() && holds(negate(condition))) {
    nest::FailureAttr::get(builder.getContext(), static_cast<int32_t>(status),
                           loc, builder.getStrArrayAttr({pieces.front()}), note)
        .emit({});
    return failure();
  }
  unless(builder, indices, indices.emitCondition(builder, loc, condition));
  return success();
}

//===----------------------------------------------------------------------===//
// Overflow
//===----------------------------------------------------------------------===//

/// Leaves room for the sums and differences that loops form of coordinates.
constexpr double maxMagnitude = double(int64_t(1) << 60);

namespace {
/// Bounds the size of every intermediate result of an expression, in floating
/// point so that the bound itself cannot wrap. `Math` supplies the numbers.
template <typename Math>
class Magnitudes {
public:
  using Number = typename Math::Number;
  explicit Magnitudes(Math math) : math(math) {}

  Number get(Expr expr) {
    if (auto found = known.find(expr); found != known.end())
      return found->second;
    Number magnitude = compute(expr);
    known[expr] = magnitude;
    return magnitude;
  }

  Number getLargest(ArrayRef<Expr> exprs) {
    Number largest = math.constant(1);
    for (Expr expr : exprs)
      largest = math.max(largest, get(expr));
    return largest;
  }

private:
  Number compute(Expr expr) {
    switch (expr.getKind()) {
    case ExprKind::Symbol:
      // A stage's variable exists only within its body.
      if (isa<BlockArgument>(expr.getValue()))
        return getLargest({expr.getBounds().min, expr.getBounds().max});
      return math.symbol(expr);
    case ExprKind::Constant:
    case ExprKind::Sum: {
      Number total = math.constant(std::abs(double(expr.getOffset())));
      for (auto [atom, factor] : expr.getTerms()) {
        Number scale = math.constant(std::abs(double(factor)));
        total = math.add(total, math.multiply(scale, get(atom)));
      }
      return total;
    }
    case ExprKind::Product: {
      // A factor of 0 or 1 selects, however large what it is made from.
      if (llvm::any_of(expr.getOperands(), [](Expr factor) {
            return factor.getNode()->least >= -1 &&
                   factor.getNode()->greatest <= 1;
          }))
        return getLargest(expr.getOperands());
      Number lhs = getLargest(expr.getOperands()[0]);
      return math.multiply(lhs, getLargest(expr.getOperands()[1]));
    }
    case ExprKind::Overflow:
      return math.constant(2 * maxMagnitude);
    default:
      return getLargest(expr.getOperands());
    }
  }

  Math math;
  DenseMap<Expr, Number> known;
};

/// With each symbol as large, or as small, as it can be.
struct StaticMath {
  using Number = double;
  bool isWorstCase;

  static double constant(double value) { return value; }
  static double add(double lhs, double rhs) { return lhs + rhs; }
  static double multiply(double lhs, double rhs) { return lhs * rhs; }
  static double max(double lhs, double rhs) { return std::max(lhs, rhs); }
  double symbol(Expr expr) const {
    const ExprNode &node = *expr.getNode();
    return isWorstCase ? std::max(-double(node.least), double(node.greatest))
                       : 0;
  }
};

struct RunTimeMath {
  using Number = Value;
  ImplicitLocOpBuilder &builder;

  Value constant(double value) const {
    return arith::ConstantOp::create(builder, builder.getF64FloatAttr(value));
  }
  Value add(Value lhs, Value rhs) const {
    return arith::AddFOp::create(builder, lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) const {
    return arith::MulFOp::create(builder, lhs, rhs);
  }
  Value max(Value lhs, Value rhs) const {
    return arith::MaximumFOp::create(builder, lhs, rhs);
  }
  Value symbol(Expr expr) const {
    Value integer = arith::IndexCastOp::create(builder, builder.getI64Type(),
                                               expr.getValue());
    Value real =
        arith::SIToFPOp::create(builder, builder.getF64Type(), integer);
    return max(real, arith::NegFOp::create(builder, real));
  }
};
} // namespace

LogicalResult weft::checkNoOverflow(OpBuilder &builder, IndexEmitter &indices,
                                    Location loc, ArrayRef<Expr> exprs,
                                    const Twine &what) {
  if (Magnitudes(StaticMath{true}).getLargest(exprs) <= maxMagnitude)
    return success();
  Failure tooLarge(Status::TooLarge, loc);
  tooLarge << what << " overflow: they must stay within 2^60 of zero";
  if (Magnitudes(StaticMath{false}).getLargest(exprs) > maxMagnitude)
    return tooLarge.unless(builder, indices, indices.getContext().getFalse());

  ImplicitLocOpBuilder located(loc, builder);
  RunTimeMath math{located};
  Value largest = Magnitudes(math).getLargest(exprs);
  tooLarge.unless(builder, indices,
                  arith::CmpFOp::create(located, arith::CmpFPredicate::OLE,
                                        largest, math.constant(maxMagnitude)));
  return success();
}
