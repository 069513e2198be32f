//===- Term.cpp - One definition, with the ops that reverse it ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Term.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

Cotangent Adjoint::read(BodyWriter &b, ArrayRef<Expr> point) const {
  if (!node)
    return {};
  SmallVector<Expr> inside, conditions;
  for (auto [at, range] : llvm::zip_equal(point, domain.dims))
    inside.push_back(b.confine(at, range, conditions));
  return {b.mask(conditions, b.read(node, inside).getResult(position)),
          conditions.empty() ? zeros : Zeros::Masked};
}

static StageOp createScratch(ImplicitLocOpBuilder &builder, size_t rank) {
  SmallVector<Attribute> loops(rank, builder.getStringAttr("x"));
  return StageOp::create(builder, "term", builder.getArrayAttr(loops),
                         TypeRange());
}

Term::Term(GraphWriter &writer, std::string name, ArrayRef<Variable> variables,
           unsigned numPure, Expr condition)
    : scratch(createScratch(writer.builder, variables.size())), writer(writer),
      name(std::move(name)), variables(variables), numPure(numPure),
      condition(ifAllRun(condition, variables)),
      b(writer.shapes, getBody(), writer.builder.getLoc()) {
  b.fact = condition;
  b.restrict(getRanges(variables));
}

llvm::SmallBitVector Term::getVariables(Value value) const {
  if (Operation *op = value.getDefiningOp())
    return dependences.at(op);
  llvm::SmallBitVector one(variables.size());
  return one.set(cast<BlockArgument>(value).getArgNumber());
}

/// A stage costs about a store and a load.
constexpr unsigned maxCheapCost = 4;

static unsigned getOwnCost(Operation *op) {
  if (op->getResult(0).getType().isIndex() || isa<arith::ConstantOp>(op))
    return 0;
  bool isSlow = isa<arith::DivFOp, arith::RemFOp, scf::WhileOp>(op) ||
                (isa<math::MathDialect>(op->getDialect()) &&
                 !isa<math::AbsFOp, math::FloorOp, math::FmaOp>(op));
  return isSlow ? maxCheapCost + 1 : 1;
}

void Term::share(ArrayRef<SmallVector<Value>> uses, const StoredValues &known) {
  DenseMap<Operation *, unsigned> costs;
  for (Operation &op : *getBody()) {
    llvm::SmallBitVector all(variables.size());
    unsigned cost = op.getNumResults() ? getOwnCost(&op) : 0;
    for (Value input : getInputs(&op)) {
      all |= getVariables(input);
      cost += costs.lookup(input.getDefiningOp());
    }
    dependences[&op] = all;
    costs[&op] = std::min(cost, maxCheapCost + 1);
  }

  // The one use or the one new stage that needs each op, if there is just one.
  constexpr size_t several = SIZE_MAX;
  DenseMap<Operation *, size_t> owners;
  DenseSet<Value> needed;
  auto need = [&](Value value, size_t owner) {
    needed.insert(value);
    auto [entry, isNew] = owners.try_emplace(value.getDefiningOp(), owner);
    if (entry->second != owner)
      entry->second = several;
  };
  size_t numOwners = 0;
  for (ArrayRef<Value> use : uses) {
    for (Value value : use)
      need(value, numOwners);
    ++numOwners;
  }
  SmallVector<Operation *> cuts;
  for (Operation &op : llvm::reverse(*getBody())) {
    if (!owners.contains(&op))
      continue;
    size_t owner = owners.at(&op);
    bool isCostly = costs.at(&op) > maxCheapCost;
    if (isCostly && op.getNumResults() == 1 &&
        known.contains(op.getResult(0))) {
      stored[op.getResult(0)] = known.at(op.getResult(0));
      continue;
    }
    if (isCostly && owner == several &&
        llvm::none_of(op.getResults(), [&](Value result) {
          return needed.contains(result) && result.getType().isIndex();
        })) {
      cuts.push_back(&op);
      owner = numOwners++;
    }
    for (Value input : getInputs(&op))
      need(input, owner);
  }

  for (Operation *op : llvm::reverse(cuts)) {
    auto used = llvm::to_vector(dependences.at(op).set_bits());
    SmallVector<unsigned> kept(used.begin(), used.end());
    auto loops = llvm::map_to_vector(
        kept, [&](unsigned variable) { return variables[variable].name; });
    auto results =
        llvm::filter_to_vector(ValueRange(op->getResults()), [&](Value result) {
          return needed.contains(result);
        });
    StageOp stage =
        writer.addStage(name + "/shared", loops, [&](BodyWriter &body) {
          SmallVector<Expr> point(variables.size());
          for (auto [variable, at] : llvm::zip_equal(kept, body.point))
            point[variable] = at;
          return at(body, point).get(results);
        });
    for (auto [position, result] : llvm::enumerate(results))
      stored[result] = {stage, unsigned(position), kept};
  }
}
