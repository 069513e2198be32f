//===- ValueRanges.cpp - Ranges of the integers in a body -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ValueRanges.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::weft;

/// Ranges pass from stage to stage, and could double in size each time. A large
/// one gives way to its constant bounds, or if it is huge, to none.
static Interval limitSize(Interval range) {
  constexpr unsigned maxSize = 256, maxUnboundedSize = 4096;
  auto limit = [](Expr end, bool upper) -> Expr {
    if (!end || end.is(ExprKind::Overflow))
      return {};
    if (end.getSize() <= maxSize)
      return end;
    std::optional<int64_t> bound =
        upper ? getConstantUpperBound(end) : getConstantLowerBound(end);
    if (bound)
      return end.getContext().getConstant(*bound);
    return end.getSize() <= maxUnboundedSize ? end : Expr();
  };
  return {limit(range.min, false), limit(range.max, true)};
}

/// The loop that carries `value`, or gives it as a result.
static scf::WhileOp getLoopOf(Value value) {
  return dyn_cast<scf::WhileOp>(isa<OpResult>(value)
                                    ? value.getDefiningOp()
                                    : value.getParentBlock()->getParentOp());
}

std::optional<Counter> Counter::match(Value value) {
  scf::WhileOp loop = getLoopOf(value);
  if (!loop || value.getParentBlock() != loop.getAfterBody())
    return std::nullopt;
  auto tested = dyn_cast<BlockArgument>(
      loop.getConditionOp()
          .getArgs()[cast<BlockArgument>(value).getArgNumber()]);
  if (!tested || tested.getOwner() != loop.getBeforeBody())
    return std::nullopt;
  unsigned position = tested.getArgNumber();
  auto next =
      loop.getYieldOp().getOperand(position).getDefiningOp<arith::AddIOp>();
  if (!next || next.getLhs() != value || !isOneInteger(next.getRhs()))
    return std::nullopt;

  SetVector<Value> tests;
  tests.insert(loop.getConditionOp().getCondition());
  size_t visited = 0;
  while (visited < tests.size()) {
    Value test = tests[visited++];
    if (auto both = test.getDefiningOp<arith::AndIOp>())
      tests.insert_range(both->getOperands());
    if (auto less = test.getDefiningOp<arith::CmpIOp>();
        less && less.getPredicate() == arith::CmpIPredicate::slt &&
        less.getLhs() == tested && loop.isDefinedOutsideOfLoop(less.getRhs()))
      return Counter{loop.getInits()[position], less.getRhs()};
  }
  return std::nullopt;
}

graph::StageOp ValueRanges::getStageWithoutUpdates(graph::AtOp read) const {
  const graph::Nodes &nodes = tensors.getNodes();
  auto stage = nodes.lookup<graph::StageOp>(read.getSourceAttr());
  return stage && nodes.getUpdates(stage).empty() ? stage : nullptr;
}

SmallVector<Value> ValueRanges::getInputs(Value value) const {
  if (std::optional<Counter> counter = Counter::match(value))
    return {counter->start, counter->end};
  Operation *op = value.getDefiningOp();
  if (!op || getLoopOf(value))
    return {};
  SmallVector<Value> inputs =
      llvm::filter_to_vector(ValueRange(op->getOperands()), [](Value operand) {
        return operand.getType().isIntOrIndex();
      });
  if (auto read = dyn_cast<graph::AtOp>(op)) {
    graph::StageOp stage = getStageWithoutUpdates(read);
    if (!stage)
      return {};
    if (holdsStageRanges)
      inputs.push_back(
          stage.getYield().getOperand(cast<OpResult>(value).getResultNumber()));
  }
  return inputs;
}

IntegerRange ValueRanges::computeRead(graph::AtOp read, unsigned position) {
  Interval anyValue =
      getTypeRange(tensors.getContext(), read.getType(position));
  if (const TensorInfo *tensor = tensors.lookup(read.getSourceAttr().getAttr());
      tensor && tensor->parameter)
    return {{tensor->parameter, tensor->parameter}};
  graph::StageOp stage = getStageWithoutUpdates(read);
  if (!stage)
    return {anyValue, /*dependsOnData=*/true};

  if (!holdsStageRanges && !stageRanges) {
    stageRanges = std::make_unique<ValueRanges>(tensors);
    stageRanges->holdsStageRanges = true;
  }
  IntegerRange body = (holdsStageRanges ? *this : *stageRanges)
                          .getRange(stage.getYield().getOperand(position));
  SmallVector<IntegerRange> subscripts =
      getSubscripts(read.getMap(), read.getIndices());
  bool dependsOnData = body.dependsOnData;
  Interval range = weft::getRange(body, [&](Expr symbol) {
    auto variable = dyn_cast_if_present<BlockArgument>(symbol.getValue());
    if (!variable || variable.getOwner() != stage.getBody())
      return std::optional<Interval>();
    dependsOnData |= subscripts[variable.getArgNumber()].dependsOnData;
    return std::optional<Interval>(subscripts[variable.getArgNumber()]);
  });
  return {range, dependsOnData};
}

std::optional<Interval> ValueRanges::follow(arith::SelectOp op) const {
  using Predicate = arith::CmpIPredicate;
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || !test.getLhs().getType().isIndex())
    return std::nullopt;
  auto getExact = [&](Value value) {
    IntegerRange range = ranges.lookup(value);
    return range.isPoint() ? range.min : Expr();
  };

  // A remainder that is made not to be negative.
  auto rest = test.getLhs().getDefiningOp<arith::RemSIOp>();
  auto raised = op.getTrueValue().getDefiningOp<arith::AddIOp>();
  if (rest && raised && test.getPredicate() == Predicate::slt &&
      isZeroInteger(test.getRhs()) && op.getFalseValue() == rest &&
      raised.getLhs() == rest) {
    Expr dividend = getExact(rest.getLhs()), period = getExact(rest.getRhs()),
         step = getExact(raised.getRhs());
    if (dividend && period && step && holds(period - 1) &&
        (step == period || max(step, 1) == period)) {
      Expr phase = mod(dividend, period);
      return Interval{phase, phase};
    }
  }

  Expr lhs = getExact(test.getLhs()), rhs = getExact(test.getRhs());
  IntegerRange first = ranges.lookup(op.getTrueValue()),
               second = ranges.lookup(op.getFalseValue());
  if (!lhs || !rhs || !first.isBounded() || !second.isBounded())
    return std::nullopt;
  Expr condition;
  if (test.getPredicate() == Predicate::slt ||
      test.getPredicate() == Predicate::sle)
    condition = rhs - lhs - int64_t(test.getPredicate() == Predicate::slt);
  else if (test.getPredicate() == Predicate::sgt ||
           test.getPredicate() == Predicate::sge)
    condition = lhs - rhs - int64_t(test.getPredicate() == Predicate::sgt);
  else
    return std::nullopt;
  return Interval{select(condition, first.min, second.min),
                  select(condition, first.max, second.max)};
}

IntegerRange ValueRanges::compute(Value value) {
  if (getLoopOf(value)) {
    std::optional<Counter> counter = Counter::match(value);
    if (!counter)
      return {{}, /*dependsOnData=*/true};
    Expr end = ranges.lookup(counter->end).max;
    return {{ranges.lookup(counter->start).min, end ? end - 1 : end},
            /*dependsOnData=*/true};
  }
  auto result = dyn_cast<OpResult>(value);
  if (!result) {
    Expr symbol = tensors.getContext().createSymbol(value);
    return {{symbol, symbol}};
  }
  if (auto read = dyn_cast<graph::AtOp>(result.getOwner()))
    return computeRead(read, result.getResultNumber());
  if (auto dim = dyn_cast<graph::DimOp>(result.getOwner())) {
    Expr extent = tensors.lookup(dim.getSourceAttr().getAttr())
                      ->extents[dim.getDimension()];
    return {{extent, extent}};
  }

  SmallVector<Interval> operands;
  bool dependsOnData = false;
  for (Value operand : result.getOwner()->getOperands()) {
    IntegerRange range = ranges.lookup(operand);
    operands.push_back(range);
    dependsOnData |= range.dependsOnData || !operand.getType().isIntOrIndex();
  }
  auto choice = dyn_cast<arith::SelectOp>(result.getOwner());
  if (std::optional<Interval> range =
          choice && followsSelects ? follow(choice) : std::nullopt)
    return {*range, dependsOnData};
  return {inferResultRange(tensors.getContext(), result, operands),
          dependsOnData};
}

IntegerRange ValueRanges::getRange(Value value) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    size_t depth = pending.size();
    if (!ranges.contains(next))
      for (Value input : getInputs(next))
        if (!ranges.contains(input))
          pending.push_back(input);
    if (pending.size() > depth)
      continue;
    pending.pop_back();
    if (ranges.contains(next))
      continue;
    IntegerRange range = compute(next);
    Interval bounds = limitSize(range);
    Interval anyValue = getTypeRange(tensors.getContext(), next.getType());
    ranges[next] = {{bounds.min ? bounds.min : anyValue.min,
                     bounds.max ? bounds.max : anyValue.max},
                    range.dependsOnData};
  }
  return ranges.lookup(value);
}

SmallVector<IntegerRange> ValueRanges::getSubscripts(AffineMap map,
                                                     ValueRange indices) {
  ExprContext &context = tensors.getContext();
  auto operands = llvm::map_to_vector(
      indices, [&](Value index) { return getRange(index); });

  // An inexact operand stands in as a symbol, so that `z - z` is still 0.
  SmallVector<Expr> dims;
  for (const IntegerRange &operand : operands)
    dims.push_back(operand.isPoint() ? operand.min : context.createSymbol({}));

  SmallVector<IntegerRange> subscripts;
  for (AffineExpr affine : map.getResults()) {
    Expr expr = fromAffine(context, affine, dims);
    bool dependsOnData = false;
    Interval range = weft::getRange(expr, [&](Expr symbol) {
      size_t position = llvm::find(dims, symbol) - dims.begin();
      if (position == dims.size() || operands[position].isPoint())
        return std::optional<Interval>();
      dependsOnData |= operands[position].dependsOnData;
      // Arithmetic on a value that is bounded on one side only could wrap.
      return std::optional(operands[position].isBounded() ? operands[position]
                                                          : Interval());
    });
    subscripts.push_back({range, dependsOnData});
  }
  return subscripts;
}
