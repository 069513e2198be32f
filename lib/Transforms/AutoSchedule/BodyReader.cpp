//===- BodyReader.cpp - Subscripts and work of a body ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyReader.h"

#include "Analysis/DotProducts.h"
#include "Analysis/Products.h"
#include "Analysis/ValueRanges.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

//===----------------------------------------------------------------------===//
// Work
//===----------------------------------------------------------------------===//

Work weft::autoschedule::getWork(Operation *op) {
  double bytes = 1;
  for (Type type : llvm::concat<Type>(llvm::to_vector(op->getOperandTypes()),
                                      llvm::to_vector(op->getResultTypes())))
    bytes = std::max(bytes,
                     type.isIndex() ? 4.0 : type.getIntOrFloatBitWidth() / 8.0);
  auto inVectors = [&](double cycles) {
    return Work{cycles, cycles * bytes, 0, 1};
  };
  auto byLane = [](double cycles) { return Work{0, 0, cycles, 1}; };

  using namespace arith;
  return TypeSwitch<Operation *, Work>(op)
      .Case<arith::ConstantOp, BitcastOp, graph::OpaqueOp>(
          [](auto) { return Work(); })
      .Case<DivFOp, math::SqrtOp, math::RsqrtOp>(
          [&](auto) { return inVectors(3.5); })
      .Case<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp,
            CeilDivUIOp>([&](auto division) {
        return matchPattern(division.getRhs(), m_Constant()) ? inVectors(2)
                                                             : byLane(8);
      })
      .Case<FPToSIOp, FPToUIOp, TruncIOp, MaximumFOp, MinimumFOp>(
          [&](auto) { return inVectors(1); })
      .Case<math::ExpOp, math::ExpM1Op, math::LogOp, math::Log2Op,
            math::Log1pOp, math::TanhOp, math::ErfOp>(
          [&](auto) { return inVectors(bytes > 4 ? 22 : 9); })
      .Case<math::AbsFOp, math::AbsIOp, math::FloorOp, math::CeilOp,
            math::RoundEvenOp, math::TruncOp, math::FmaOp, math::CopySignOp>(
          [&](auto) { return inVectors(0.5); })
      .Default([&](Operation *) {
        if (isa<RemFOp>(op))
          return byLane(30);
        return inVectors(isa<math::MathDialect>(op->getDialect()) ? 25 : 0.35);
      });
}

//===----------------------------------------------------------------------===//
// Subscripts
//===----------------------------------------------------------------------===//

/// The minimum or the maximum of two values.
static Subscript getExtreme(const Subscript &lhs, const Subscript &rhs,
                            bool isMin) {
  Subscript extreme = lhs.hasSlopes() || !rhs.hasSlopes() ? lhs : rhs;
  extreme.isAffine = false;
  if (extreme.hasSlopes()) {
    extreme.isClamped = true;
    extreme.nesting = 1;
    return extreme;
  }
  auto pick = [&](double a, double b) {
    return isMin ? std::min(a, b) : std::max(a, b);
  };
  extreme.offset = {pick(lhs.offset.min, rhs.offset.min),
                    pick(lhs.offset.max, rhs.offset.max)};
  extreme.irregular |= rhs.irregular;
  extreme.isLookup |= rhs.isLookup;
  extreme.identity += rhs.identity;
  return extreme;
}

/// A choice between a plain subscript and a mirrored or wrapped one is taken
/// for a boundary condition.
static std::optional<Subscript> getChoice(const Subscript &lhs,
                                          const Subscript &rhs) {
  auto isPlain = [](const Subscript &branch) {
    return branch.hasSlopes() && !branch.period && branch.irregular.empty() &&
           llvm::none_of(branch.slopes, [](double slope) { return slope < 0; });
  };
  if (!isPlain(lhs) && !isPlain(rhs))
    return std::nullopt;
  Subscript choice =
      isPlain(rhs) && (!isPlain(lhs) || rhs.isAffine) ? rhs : lhs;
  choice.isAffine = false;
  choice.isClamped = true;
  choice.nesting = 1;
  return choice;
}

Subscript BodyReader::getEstimate(Expr expr) const {
  Subscript estimate =
      Subscript::getConstant(numLoops, estimates.evaluate(expr));
  estimate.isAffine = expr.getConstant().has_value();
  return estimate;
}

/// The integer that `op` computes, unless that is anyone's guess.
std::optional<Subscript> BodyReader::follow(Operation *op) const {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex() ||
      isa<graph::ExternOp>(op))
    return std::nullopt;
  if (APInt value; matchPattern(op, m_ConstantInt(&value)))
    return Subscript::getConstant(numLoops, value.signedRoundToDouble());
  const TensorTable &tensors = estimates.getTensors();
  if (auto dim = dyn_cast<graph::DimOp>(op))
    return getEstimate(tensors.lookup(dim.getSourceAttr().getAttr())
                           ->extents[dim.getDimension()]);
  if (auto read = dyn_cast<graph::AtOp>(op)) {
    const TensorInfo *tensor = tensors.lookup(read.getSourceAttr().getAttr());
    if (tensor && tensor->parameter)
      return getEstimate(tensor->parameter);
    return std::nullopt;
  }

  using namespace arith;
  Subscript lhs = values.at(op->getOperand(0));
  const Subscript &rhs = values.at(op->getOperands().back());
  // These may wrap around, which the compiler cannot always rule out.
  lhs.isAffine = false;
  if (isa<IndexCastOp, IndexCastUIOp, ExtSIOp, ExtUIOp, TruncIOp,
          graph::OpaqueOp>(op))
    return lhs;
  // A remainder may be spelled out, as in `x - x floordiv 2 * 2`.
  if (auto product = op->getOperands().back().getDefiningOp<MulIOp>();
      product && isa<SubIOp>(op))
    if (auto quotient = product.getLhs().getDefiningOp<FloorDivSIOp>();
        quotient && quotient.getLhs() == op->getOperand(0) &&
        getConstantIntValue(product.getRhs()).value_or(0) > 0 &&
        getConstantIntValue(product.getRhs()) ==
            getConstantIntValue(quotient.getRhs()))
      return lhs.modulo(*values.at(product.getRhs()).getConstant());
  if (isa<AddIOp, SubIOp>(op))
    return lhs + rhs * (isa<SubIOp>(op) ? -1 : 1);
  if (isa<MinSIOp, MinUIOp, MaxSIOp, MaxUIOp>(op))
    return getExtreme(lhs, rhs, isa<MinSIOp, MinUIOp>(op));
  if (isa<SelectOp>(op))
    return getChoice(values.at(op->getOperand(1)), rhs);
  if (std::optional<double> factor = lhs.getConstant();
      factor && isa<MulIOp>(op))
    return rhs * *factor + lhs * 0;

  double constant = rhs.getConstant().value_or(0);
  if (constant <= 0)
    return std::nullopt;
  if (isa<ShLIOp, ShRSIOp, ShRUIOp>(op))
    constant = std::exp2(std::min(constant, 62.0));
  if (isa<MulIOp, ShLIOp>(op))
    return lhs * constant;
  if (isa<DivSIOp, DivUIOp, FloorDivSIOp, ShRSIOp, ShRUIOp>(op))
    return lhs.divide(constant);
  if (isa<RemSIOp, RemUIOp, AndIOp>(op))
    return lhs.modulo(constant + isa<AndIOp>(op));
  return std::nullopt;
}

void BodyReader::visitLoop(scf::WhileOp loop) {
  // What a loop without a counter is taken to need.
  constexpr double usualSteps = 32;
  LoopSet loops;
  for (Value input : graph::getInputs(loop))
    loops |= values.at(input).getLoops();
  auto getUnknown = [&](Value value) {
    return Subscript::getUnknown(numLoops, loops,
                                 llvm::hash_value(value.getAsOpaquePointer()));
  };
  double steps = usualSteps;
  Work outside = std::exchange(work, Work());
  for (Region &region : loop->getRegions()) {
    for (Value carried : region.getArguments()) {
      std::optional<Counter> counter = Counter::match(carried);
      values[carried] = getUnknown(carried);
      if (!counter)
        continue;
      steps = std::max(
          values.at(counter->end).getConstant().value_or(usualSteps), 1.0);
      Subscript start = values.at(counter->start);
      start.offset.max += steps - 1;
      start.isAffine = false;
      values[carried] = start;
    }
    for (Operation &op : region.front())
      visit(&op);
  }
  // Reads and the test of the lanes count here, as no access knows the steps.
  work.narrow += 2 + double(graph::getReads(loop).size());
  outside += {work.narrow * steps, work.bytes * steps, work.perLane * steps,
              work.numOps};
  work = outside;
  for (Value result : loop.getResults())
    values[result] = getUnknown(result);
}

void BodyReader::visit(Operation *op) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return visitLoop(loop);
  if (isa<scf::ConditionOp, scf::YieldOp>(op))
    return;
  LoopSet loops;
  bool isAboutData = isa<graph::AtOp>(op);
  for (Value operand : op->getOperands()) {
    const Subscript &value = values.at(operand);
    loops |= value.getLoops();
    isAboutData |= !value.irregular.empty();
    if (isa<arith::CmpIOp>(op) && value.hasSlopes())
      comparedLoops |= value.getLoops();
  }

  if (isa<arith::CmpIOp>(op) && !isAboutData &&
      values.at(op->getOperand(0)).period == 2)
    parityLoops |= values.at(op->getOperand(0)).getLoops();

  std::optional<Subscript> followed = follow(op);
  for (Value result : op->getResults())
    values[result] = followed.value_or(Subscript::getUnknown(
        numLoops, loops, llvm::hash_value(result.getAsOpaquePointer())));

  if (absorbed.contains(op))
    return;
  // Arithmetic on just loops dissolves into addresses and loop bounds.
  bool isIndexing = !isAboutData &&
                    llvm::all_of(op->getResultTypes(),
                                 [](Type type) { return type.isIntOrIndex(); });
  if (!isa<graph::GraphDialect>(op->getDialect()) && !loops.empty() &&
      !isIndexing)
    work += autoschedule::getWork(op);
  else if (!isa<arith::ConstantOp, graph::YieldOp>(op))
    ++work.numOps;
}

BodyReader::BodyReader(Block &body, Estimates &estimates)
    : estimates(estimates), numLoops(body.getNumArguments()) {
  for (BlockArgument loop : body.getArguments())
    values[loop] = Subscript::getLoop(numLoops, loop.getArgNumber());
  // A dot product is one instruction.
  for (auto sum : body.getOps<arith::AddIOp>()) {
    std::optional<DotProduct> dot = DotProduct::match(sum);
    if (!dot)
      continue;
    SetVector<Operation *> parts = getSlice(sum);
    parts.pop_back();
    for (Value word : dot->words)
      parts.set_subtract(getSlice(word));
    absorbed.insert_range(parts);
  }
  for (Operation &op : body)
    visit(&op);
}

Subscript BodyReader::evaluate(AffineExpr expr, ValueRange indices) const {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return values.at(indices[dim.getPosition()]);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Subscript::getConstant(numLoops,
                                  static_cast<double>(constant.getValue()));

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Subscript lhs = evaluate(binary.getLHS(), indices);
  Subscript rhs = evaluate(binary.getRHS(), indices);
  double constant = rhs.getConstant().value_or(1);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * constant;
  case AffineExprKind::Mod:
    return lhs.modulo(constant);
  default:
    return lhs.divide(constant);
  }
}

Point BodyReader::getPoint(AffineMap map, ValueRange indices) const {
  Point point;
  for (AffineExpr subscript : map.getResults())
    point.push_back(evaluate(subscript, indices));
  return point;
}
