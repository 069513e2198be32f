//===- GenerateUpdate.cpp - Random sums, scans and scatters ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The subscripts of an update are drawn like those of a stencil. Storing at one
// tap and reading another makes a scan, and a lookup makes a histogram.
//
//===----------------------------------------------------------------------===//

#include "GraphGenerator.h"

namespace mlir::weft::fuzz {

static std::vector<Expr> readSelf(const Node &stage,
                                  const std::vector<Expr> &subscripts) {
  std::vector<Expr> reads;
  for (auto [value, type] : llvm::enumerate(stage.types))
    reads.push_back({Opcode::Read, type, subscripts, stage.name, value});
  return reads;
}

static Opcode pickAccumulator(Random &random, ScalarType type) {
  using Op = Opcode;
  if (isFloat(type))
    return random.oneOf({Op::AddF, Op::AddF, Op::AddF, Op::MinimumF,
                         Op::MaximumF, Op::MinNumF, Op::MaxNumF});
  if (random.percent(65))
    return Op::AddI;
  return random.oneOf({Op::XOrI, Op::XOrI, Op::MulI, Op::AndI, Op::OrI,
                       Op::MinSI, Op::MaxSI, Op::MinUI, Op::MaxUI, Op::SubI});
}

/// Chooses what `update` stores, given its reads of the stage itself.
void GraphGenerator::generateStore(const Node &stage, Scope &scope,
                                   ArrayRef<Expr> previous, Style style,
                                   Definition &update) {
  std::vector<Expr> terms = generateTerms(scope, random.oneOf({1, 1, 2}));
  if (style == Style::ArgMax) {
    ScalarType type = stage.types[0];
    Expr value = generateFormula(random, terms, type);
    Expr position =
        makeOp(Opcode::IndexCast, stage.types[1],
               {makeLeaf(Opcode::Variable, scope.pickReduction()->name)});
    Opcode compare = isFloat(type) ? random.oneOf({Opcode::Ogt, Opcode::Olt})
                                   : random.oneOf({Opcode::Sgt, Opcode::Slt});
    Expr wins = makeOp(compare, ScalarType::I1, {value, previous[0]});
    update.freedom = Freedom::Associative;
    update.values = {value, position};
    if (random.percent(50))
      update.condition = wins;
    else
      for (auto [result, old] : llvm::zip_equal(update.values, previous))
        result = makeOp(Opcode::Select, {wins, result, old});
    return;
  }

  if (style == Style::Recur)
    terms.insert(terms.begin(), previous.begin(), previous.end());
  if (style == Style::Accumulate)
    update.freedom = Freedom::Commutative;
  for (const Expr &old : previous) {
    Expr value = generateFormula(random, terms, old.type);
    if (style == Style::Accumulate) {
      Opcode opcode = pickAccumulator(random, old.type);
      value = random.percent(80) ? makeOp(opcode, {old, value})
                                 : makeOp(opcode, {value, old});
      if (opcode == Opcode::AddF || opcode == Opcode::SubI)
        update.freedom = Freedom::None;
    }
    update.values.push_back(value);
  }
  if (!random.percent(20))
    return;
  bool readsSelf = random.percent(15);
  update.condition =
      generateCondition(random, readsSelf ? previous[0] : random.pick(terms));
  if (readsSelf)
    update.freedom = Freedom::None;
}

Definition GraphGenerator::generateUpdate(const Node &stage,
                                          std::vector<Variable> &dims,
                                          Style style) {
  Definition update;
  update.name = stage.name + "_u" + std::to_string(stage.definitions.size());

  // A recurrence runs along some dimension; the other styles may scatter.
  size_t scanned = style == Style::Recur && !dims.empty()
                       ? random.below(dims.size())
                       : dims.size();
  unsigned scatterChance = style == Style::Overwrite ? 60 : 18;
  std::vector<Variable> variables;
  for (auto [dim, variable] : llvm::enumerate(dims)) {
    if (dim == scanned || random.percent(scatterChance))
      continue;
    variables.push_back(variable);
    update.pureVariables.push_back(variable.name);
  }
  unsigned numReductions = random.percent(12) && style != Style::ArgMax
                               ? 0
                               : random.oneOf({1, 1, 1, 2});
  for (unsigned i = 0; i < numReductions; ++i)
    variables.push_back({i ? "s" : "r", std::nullopt, /*isReduction=*/true});
  Scope scope(random, inventory, variables);

  std::vector<Expr> behind;
  for (Variable &dim : dims) {
    if (llvm::is_contained(update.pureVariables, dim.name)) {
      update.subscripts.push_back(makeLeaf(Opcode::Variable, dim.name));
      behind.push_back(update.subscripts.back());
      continue;
    }
    int64_t distance = style == Style::Recur ? random.oneOf({1, 1, 2}) : 0;
    Taps taps =
        style != Style::Recur && random.percent(50)
            ? scope.generateLookup(dim.limit)
            : scope.generateTaps(dim.limit, scope.pickReduction(), distance);
    bool looksAhead = random.percent(15);
    update.subscripts.push_back(taps(looksAhead ? 0 : distance));
    behind.push_back(taps(looksAhead ? distance : 0));
    dim.isFixed = true;
  }
  generateStore(stage, scope, readSelf(stage, behind), style, update);
  if (style != Style::Recur && numReductions == 1 &&
      update.freedom == Freedom::None &&
      llvm::is_contained(update.subscripts, makeLeaf(Opcode::Variable, "r")))
    update.freedom = Freedom::Disjoint;

  for (const Variable &variable : scope.variables) {
    if (!variable.isReduction) {
      *llvm::find_if(dims, [&](const Variable &dim) {
        return dim.name == variable.name;
      }) = variable;
      continue;
    }
    int64_t lower = random.oneOf({0, 0, 0, 0, 1, variable.limit ? 0 : -1});
    Expr upper =
        random.percent(50) ? makeIndex(random.between(0, 6)) : pickExtent();
    update.reductions.push_back(
        {variable.name, makeIndex(lower),
         variable.limit ? variable.limit->getExtent() : upper});
  }
  return update;
}

} // namespace mlir::weft::fuzz
