//===- InlineStages.cpp - Copying stages into their consumers -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each consumer is expanded straight from the original bodies. Expanding stage
// by stage would copy a long chain once for each of its links.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/IndexReader.h"
#include "Analysis/SchedulePlan.h"
#include "Transforms/Utils/EquivalentOps.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_INLINESTAGESPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {

/// Builds one consumer's new body.
class Expansion {
public:
  Expansion(const SchedulePlan &plan, graph::DefinitionOpInterface consumer,
            size_t budget)
      : plan(plan), consumer(consumer), budget(budget),
        builder(consumer.getContext()) {}

  LogicalResult run();
  size_t getCost() const { return ops.size() + results.size() + loopCost; }

private:
  /// One body at one point.
  struct Frame {
    Operation *next;
    ArrayRef<Expr> point;
    IRMapping values;
  };

  Expr getSymbol(Value value);
  Expr getIndex(Frame &frame, Value index);
  Value compute(Expr coordinate, Location loc);
  Value getValue(Frame &frame, Value value);
  Operation *share(Operation *op);
  LogicalResult visitRead(Frame &frame, graph::AtOp read);
  LogicalResult visitLoop(Frame &frame, scf::WhileOp loop, ValueRange starts);
  /// Goes on until the innermost frame has reached the end of its block.
  LogicalResult finishBlock();
  LogicalResult reportExplosion();

  const SchedulePlan &plan;
  graph::DefinitionOpInterface consumer;
  size_t budget;
  OpBuilder builder;

  ExprContext context;
  DenseMap<Value, Expr> symbols;
  llvm::MapVector<Expr, Value> coordinates;
  llvm::BumpPtrAllocator allocator;
  DenseSet<Operation *, EquivalentOps> ops;
  /// What has been expanded within loops, and then forgotten.
  size_t loopCost = 0;
  std::deque<Frame> stack;
  /// The values of each stage at each point where it was expanded.
  llvm::MapVector<std::pair<Operation *, ArrayRef<Expr>>, SmallVector<Value, 1>>
      results;
};
} // namespace

Expr Expansion::getSymbol(Value value) {
  Expr &symbol = symbols[value];
  if (!symbol)
    symbol = context.createSymbol(value);
  return symbol;
}

Expr Expansion::getIndex(Frame &frame, Value index) {
  if (Value copy = frame.values.lookupOrNull(index))
    return getSymbol(copy);
  return frame.point[cast<BlockArgument>(index).getArgNumber()];
}

Value Expansion::compute(Expr coordinate, Location loc) {
  Value &known = coordinates[coordinate];
  if (!known) {
    SmallVector<Value> operands;
    AffineMap map = toAffineMap(builder.getContext(), coordinate, operands,
                                [](Expr symbol) { return symbol.getValue(); });
    known = expandWrapping(builder, loc, map.getResult(0), operands);
  }
  return known;
}

Value Expansion::getValue(Frame &frame, Value value) {
  Value copy = frame.values.lookupOrNull(value);
  return copy ? copy : compute(getIndex(frame, value), value.getLoc());
}

Operation *Expansion::share(Operation *op) {
  auto [twin, isNew] = ops.insert(op);
  if (!isNew)
    op->erase();
  return *twin;
}

/// Finishes `read`, or else starts the frame that it waits for.
LogicalResult Expansion::visitRead(Frame &frame, graph::AtOp read) {
  // A subscript copies a coordinate for each use, so a large one becomes a
  // value.
  auto dims = llvm::map_to_vector(read.getIndices(), [&](Value index) {
    Expr coordinate = getIndex(frame, index);
    return coordinate.getSize() > maxInvariantSize
               ? getSymbol(compute(coordinate, read.getLoc()))
               : coordinate;
  });
  SmallVector<Expr> point;
  for (AffineExpr subscript : read.getMap().getResults()) {
    point.push_back(fromAffine(context, subscript, dims));
    if (point.back().is(ExprKind::Overflow))
      return emitError(read.getLoc(), "once inlined, this subscript overflows");
  }

  DefinitionPlan *source =
      plan.lookup(plan.getNodes().lookup(read.getSourceAttr()));
  if (!source || !source->stage->isInlined()) {
    SmallVector<Value> operands;
    auto copy = cast<graph::AtOp>(builder.clone(*read));
    copy.setMap(toAffineMap(builder.getContext(), point, operands,
                            [](Expr symbol) { return symbol.getValue(); }));
    copy->setOperands(operands);
    frame.values.map(read.getValues(), share(copy)->getResults());
  } else if (auto *found = results.find({source->op, point});
             found != results.end()) {
    frame.values.map(read.getValues(), found->second);
  } else {
    stack.push_back(
        {&source->op.getBody()->front(), ArrayRef(point).copy(allocator), {}});
    return success();
  }
  frame.next = read->getNextNode();
  return success();
}

LogicalResult Expansion::reportExplosion() {
  llvm::MapVector<Operation *, unsigned> copies;
  for (Operation *node : plan.getGraph().getOrder())
    copies[node] = 0;
  for (auto &entry : results)
    ++copies[entry.first.first];
  auto *worst = llvm::max_element(copies, llvm::less_second());
  InFlightDiagnostic error = emitError(consumer.getLoc(), "inlining into '")
                             << consumer.getSymNameAttr().getValue()
                             << "' takes more than " << budget
                             << " ops; place some of its producers with "
                                "'compute_root' or 'compute_at'";
  error.attachNote(worst->first->getLoc())
      << "'" << graph::Nodes::getName(worst->first).getValue()
      << "' was copied " << worst->second << " times so far";
  return error;
}

LogicalResult Expansion::visitLoop(Frame &frame, scf::WhileOp loop,
                                   ValueRange starts) {
  auto copy = scf::WhileOp::create(
      builder, loop.getLoc(), loop.getResultTypes(), starts, nullptr, nullptr);
  for (auto [from, to] :
       llvm::zip_equal(loop->getRegions(), copy->getRegions())) {
    size_t cost = getCost(), numCoordinates = coordinates.size(),
           numResults = results.size();
    frame.values.map(from.getArguments(), to.getArguments());
    frame.next = &from.front().front();
    builder.setInsertionPointToEnd(&to.front());
    if (failed(finishBlock()))
      return failure();

    // Nothing outside the region can share its values.
    size_t spent = getCost() - cost;
    for (Operation &op : to.front())
      ops.erase(&op);
    while (coordinates.size() > numCoordinates)
      coordinates.pop_back();
    while (results.size() > numResults)
      results.pop_back();
    loopCost += cost + spent - getCost();
  }
  builder.setInsertionPointAfter(copy);
  frame.values.map(loop.getResults(), copy.getResults());
  frame.next = loop->getNextNode();
  return success();
}

LogicalResult Expansion::finishBlock() {
  size_t depth = stack.size();
  while (Operation *op = stack.back().next) {
    Frame &frame = stack.back();
    if (getCost() > budget)
      return reportExplosion();
    if (auto read = dyn_cast<graph::AtOp>(op)) {
      if (failed(visitRead(frame, read)))
        return failure();
      continue;
    }
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return getValue(frame, value); });
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      if (failed(visitLoop(frame, loop, operands)))
        return failure();
      continue;
    }
    if (isa<graph::YieldOp>(op) && stack.size() > depth) {
      results[{op->getParentOp(), frame.point}].assign(operands);
      stack.pop_back();
      continue;
    }
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    if (!op->hasTrait<OpTrait::IsTerminator>())
      frame.values.map(op->getResults(), share(copy)->getResults());
    frame.next = op->getNextNode();
  }
  return success();
}

LogicalResult Expansion::run() {
  auto body = std::make_unique<Block>();
  SmallVector<Expr> variables;
  for (BlockArgument variable : consumer.getBody()->getArguments())
    variables.push_back(context.createSymbol(
        body->addArgument(variable.getType(), variable.getLoc())));
  builder.setInsertionPointToEnd(body.get());
  stack.push_back({&consumer.getBody()->front(), variables, {}});
  if (failed(finishBlock()))
    return failure();

  Region &region = consumer->getRegion(0);
  region.front().erase();
  region.push_back(body.release());
  return success();
}

static LogicalResult inlineStages(graph::GraphOp graph,
                                  schedule::ScheduleOp schedule,
                                  size_t maxOps) {
  auto plan = SchedulePlan::create(graph, schedule);
  if (failed(plan))
    return failure();
  size_t budget = maxOps;
  graph.walk([&](Operation *) { ++budget; });

  // Many bodies that each stay within the budget could still add up.
  constexpr size_t fullBodies = 10;
  size_t remaining = fullBodies * budget;
  for (const DefinitionPlan &definition : (*plan)->getDefinitions()) {
    if (definition.stage->isInlined())
      continue;
    Expansion expansion(**plan, definition.op, std::min(budget, remaining));
    if (failed(expansion.run()))
      return failure();
    remaining -= std::min(remaining, expansion.getCost());
  }
  for (const DefinitionPlan &definition : (*plan)->getDefinitions()) {
    if (!definition.stage->isInlined())
      continue;
    if (definition.block)
      definition.block->erase();
    definition.op->erase();
  }
  return success();
}

namespace {
struct InlineStagesPass final
    : weft::impl::InlineStagesPassBase<InlineStagesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(forEachScheduledGraph(
            getOperation(),
            [&](graph::GraphOp graph, schedule::ScheduleOp schedule) {
              return inlineStages(graph, schedule, maxOps);
            })))
      signalPassFailure();
  }
};
} // namespace
