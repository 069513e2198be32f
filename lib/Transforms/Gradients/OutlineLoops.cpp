//===- OutlineLoops.cpp - Loops in bodies, as updates ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sweep.h"

#include "Transforms/Utils/Graphs.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

/// A stage cannot hold an `index`.
static Value convert(ImplicitLocOpBuilder &b, Value value, Type type) {
  return value.getType() == type ? value
                                 : arith::IndexCastOp::create(b, type, value);
}

static Value toStored(ImplicitLocOpBuilder &b, Value value) {
  return value.getType().isIndex() ? convert(b, value, b.getI64Type()) : value;
}

/// Runs `loop` in each point, and gives the most steps that any takes.
static Expr countSteps(Term &term, scf::WhileOp loop) {
  GraphWriter &writer = term.writer;
  Type type = writer.builder.getI64Type();
  StageOp most = writer.addZeros(term.name + "/loop/steps", {}, type);
  writer.addUpdate(
      getName(most, "/max"), most, {}, term.variables, writer.shapes.get(0),
      term.condition, [&](BodyWriter &b) {
        auto plain = term.at(b, b.point)
                         .get(loop.getResult(0))
                         .getDefiningOp<scf::WhileOp>();
        SmallVector<Value> starts(plain.getInits());
        starts.push_back(b.getNumber(type, 0));
        Value one = b.getNumber(type, 1);
        auto counted =
            scf::WhileOp::create(b, TypeRange(ValueRange(starts)), starts);
        counted.getBefore().takeBody(plain.getBefore());
        counted.getAfter().takeBody(plain.getAfter());
        plain.erase();
        counted.getConditionOp().getArgsMutable().append(
            counted.getBefore().addArgument(type, b.getLoc()));
        OpBuilder step(counted.getYieldOp());
        counted.getYieldOp().getResultsMutable().append(
            arith::AddIOp::create(
                step, b.getLoc(),
                counted.getAfter().addArgument(type, b.getLoc()), one)
                .getResult());
        return Store{{arith::MaxSIOp::create(b, b.read(most, {}).getResult(0),
                                             counted.getResults().back())},
                     {}};
      });
  Operation *count = writer.addRealize(getName(most, "/most"), most, {});
  return writer.shapes.describe(count).parameter;
}

/// The update also runs the steps that a point does not take. What they read of
/// a stage must stay within what the loop did.
static void confineReads(Term &term, scf::WhileOp loop, BodyWriter &b,
                         const IRMapping &mapping) {
  for (AtOp read : getReads(loop)) {
    auto copy =
        cast_if_present<AtOp>(mapping.lookupOrNull(read.getOperation()));
    if (!copy ||
        Nodes::isTensor(term.writer.nodes.lookup(read.getSourceAttr())))
      continue;
    SmallVector<Interval> allowed =
        term.b.getRanges(read.getMap(), read.getIndices());
    SmallVector<Interval> reached =
        b.getRanges(copy.getMap(), copy.getIndices());
    SmallVector<Value> indices(copy.getIndices());
    SmallVector<AffineExpr> subscripts(copy.getMap().getResults());
    ImplicitLocOpBuilder before(copy.getLoc(), copy);
    for (auto [subscript, has, wants] :
         llvm::zip_equal(subscripts, allowed, reached)) {
      if (!has.isBounded() ||
          (wants.isBounded() && b.proves(contains(has, wants))))
        continue;
      auto emitEnd = [&](Expr end) {
        return emitExtent(before, term.writer.nodes,
                          b.shapes.toExtent(end, copy.getLoc()));
      };
      Value at = expandWrapping(before, copy.getLoc(), subscript, indices);
      at = arith::MinSIOp::create(before, at, emitEnd(has.max));
      subscript = before.getAffineDimExpr(indices.size());
      indices.push_back(arith::MaxSIOp::create(before, at, emitEnd(has.min)));
    }
    copy.setMap(AffineMap::get(indices.size(), 0, subscripts, b.getContext()));
    copy.getIndicesMutable().assign(indices);
  }
}

StageOp gradients::outlineLoop(Term &term, scf::WhileOp loop) {
  GraphWriter &writer = term.writer;
  BodyWriter &outer = term.b;
  Value test = loop.getConditionOp().getCondition();

  // A counter gives the most steps, and subscripts that have an inverse.
  std::optional<unsigned> counter;
  Expr start, end;
  for (BlockArgument argument : loop.getAfterArguments()) {
    std::optional<Counter> match = Counter::match(argument);
    if (!match || counter || !argument.getType().isIndex())
      continue;
    start = outer.getFormula(outer.analyze(match->start));
    end = outer.getFormula(outer.analyze(match->end));
    if (start)
      counter = argument.getArgNumber();
  }
  bool onlyCounts = counter && end && test.getDefiningOp<arith::CmpIOp>();
  Expr steps =
      onlyCounts ? outer.getRange(end - start).max : countSteps(term, loop);

  StageOp state = writer.addStage(
      term.name + "/loop", getNames(term.variables), [&](BodyWriter &b) {
        return llvm::map_to_vector(
            term.at(b, b.point).get(loop.getInits()),
            [&](Value value) { return toStored(b, value); });
      });
  auto writeStep = [&](BodyWriter &b) {
    Store store = {{}, SmallVector<Expr>(ArrayRef(b.point).drop_back())};
    Instance instance = term.at(b, store.subscripts);
    for (auto [old, tested, carried] :
         llvm::zip_equal(b.read(state, store.subscripts).getValues(),
                         loop.getBeforeArguments(), loop.getAfterArguments())) {
      Value value = convert(b, old, carried.getType());
      instance.mapping.map(tested, value);
      instance.mapping.map(carried, value);
    }
    Expr at;
    if (counter) {
      at = substituteAll(start, outer.point, store.subscripts) + b.point.back();
      instance.mapping.map(loop.getAfterArguments()[*counter], b.emit(at));
    }
    // A point that has finished reads nothing, and fails no check.
    store.condition =
        onlyCounts
            ? b.emitCondition(
                  substituteAll(end, outer.point, store.subscripts) - at - 1)
            : instance.get(test);
    instance.isLenient = bool(store.condition);
    for (Value next : instance.get(loop.getYieldOp().getOperands()))
      store.values.push_back(toStored(b, next));
    confineReads(term, loop, b, instance.mapping);
    return store;
  };
  writer.addUpdate(getName(state, "/step"), state, term.variables,
                   Variable{"step", {writer.shapes.get(0), steps - 1}},
                   term.condition, term.condition, writeStep);

  OpBuilder::InsertionGuard guard(outer);
  outer.setInsertionPoint(loop);
  for (auto [result, last] : llvm::zip_equal(
           loop.getResults(), outer.read(state, outer.point).getValues()))
    result.replaceAllUsesWith(convert(outer, last, result.getType()));
  return state;
}
