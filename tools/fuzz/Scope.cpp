//===- Scope.cpp - Random reads that stay in bounds -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scope.h"

#include "Formulas.h"

namespace mlir::weft::fuzz {

Limit Limit::get(const Expr &extent) {
  if (extent.isConstant())
    return {makeIndex(0), static_cast<int64_t>(extent.bits)};
  return {extent, 0};
}

static Expr use(const Variable &variable) {
  return makeLeaf(Opcode::Variable, variable.name);
}

static Expr floorDiv(const Expr &index, int64_t divisor) {
  if (index.isConstant())
    return makeIndex(
        llvm::divideFloorSigned(static_cast<int64_t>(index.bits), divisor));
  return makeOp(Opcode::FloorDivSI, {index, makeIndex(divisor)});
}

static Taps shifted(const Expr &index, int64_t offset = 0) {
  return [=](int64_t tap) { return makeAffine(index, 1, offset + tap); };
}

static Taps reversed(const Expr &index, const Limit &limit) {
  return [=](int64_t tap) {
    return makeOp(Opcode::SubI,
                  {makeAffine(limit.base, 1, limit.offset - 1 - tap), index});
  };
}

static Taps clamped(const Taps &taps, const std::optional<Limit> &limit) {
  if (!limit)
    return taps;
  Expr last = makeAffine(limit->base, 1, limit->offset - 1);
  return [=](int64_t tap) {
    return makeOp(Opcode::MaxSI,
                  {makeOp(Opcode::MinSI, {taps(tap), last}), makeIndex(0)});
  };
}

/// Keeps `variable + spread` below `limit`, if that can be expressed.
static bool tighten(Variable &variable, Limit limit, int64_t spread) {
  limit.offset -= spread;
  if (variable.limit && !(variable.limit->base == limit.base))
    return false;
  if (variable.limit && variable.limit->offset <= limit.offset)
    return true;
  if (!variable.isFixed)
    variable.limit = limit;
  return !variable.isFixed;
}

bool Scope::takeStride() {
  if (inventory.stridesLeft == 0)
    return false;
  --inventory.stridesLeft;
  return true;
}

Variable *Scope::pickReduction() {
  std::vector<Variable *> reductions;
  for (Variable &variable : variables)
    if (variable.isReduction)
      reductions.push_back(&variable);
  return reductions.empty() ? nullptr : random.pick(reductions);
}

Taps Scope::generateFreeTaps(Variable *variable) {
  int64_t offset = random.oneOf({0, 0, -1, -1, -2, 1});
  if (!variable)
    return shifted(inventory.parameter && random.percent(30)
                       ? *inventory.parameter
                       : makeIndex(1),
                   offset);
  Expr index = use(*variable);
  Taps plain = shifted(index, offset);
  if (random.percent(62))
    return plain;

  int64_t factor = random.oneOf({2, 2, 2, 3, 4});
  switch (random.below(11)) {
  case 0:
  case 1:
    return takeStride()
               ? shifted(makeAffine(index, random.oneOf({2, 2, 2, 3, -2}), 0),
                         offset)
               : plain;
  case 2:
    return shifted(floorDiv(index, factor), offset);
  case 3:
    return [=](int64_t tap) { return floorDiv(plain(tap), factor); };
  case 4:
    return [=](int64_t tap) {
      return makeOp(Opcode::Mod, {plain(tap), makeIndex(factor + 1)});
    };
  case 5:
    return reversed(index, Limit::get(makeIndex(offset)));
  case 6:
    return reversed(index, Limit::get(random.pick(inventory.sizes)));
  case 7:
    return shifted(makeOp(random.oneOf({Opcode::AddI, Opcode::SubI}),
                          {index, use(random.pick(variables))}));
  case 8:
    return clamped(plain, Limit::get(random.pick(inventory.sizes)));
  case 9:
    return shifted(
        makeOp(Opcode::AddI, {index, generateLookup(std::nullopt)(0)}));
  default:
    return inventory.parameter
               ? shifted(makeOp(Opcode::AddI, {index, *inventory.parameter}))
               : plain;
  }
}

Taps Scope::generateLimitedTaps(const Limit &limit, Variable &variable,
                                int64_t spread) {
  Expr index = use(variable);
  if (!variable.limit && !variable.isFixed) {
    Expr extent = limit.getExtent();
    if (random.percent(10) && takeStride()) {
      variable.limit =
          Limit::get(floorDiv(makeAffine(extent, 1, 1 - spread), 2));
      return shifted(makeAffine(index, 2, 0));
    }
    if (random.percent(10) && takeStride()) {
      variable.limit = Limit::get(makeAffine(extent, 2, -spread));
      return
          [=](int64_t tap) { return floorDiv(makeAffine(index, 1, tap), 2); };
    }
  }
  if (random.percent(92) && tighten(variable, limit, spread))
    return random.percent(15) ? reversed(index, limit) : shifted(index);
  return clamped(shifted(index, -random.between(0, spread)), limit);
}

Taps Scope::generateTaps(const std::optional<Limit> &limit, Variable *variable,
                         int64_t spread) {
  if (random.percent(4))
    return generateLookup(limit);
  if (limit && variable)
    return generateLimitedTaps(*limit, *variable, spread);
  return clamped(generateFreeTaps(variable), limit);
}

Taps Scope::generateLookup(const std::optional<Limit> &limit) {
  if (lookupsLeft == 0)
    return clamped(shifted(makeIndex(0)), limit);
  --lookupsLeft;
  return clamped(shifted(generateSmallIndex(random, generateRead())), limit);
}

Taps Scope::generateConvolution(const std::optional<Limit> &limit,
                                Variable &variable, Variable &reduction) {
  Expr sum = makeOp(Opcode::AddI, {use(variable), use(reduction)});
  Taps taps = [=](int64_t) { return sum; };
  if (!limit)
    return shifted(sum);
  int64_t width = random.between(2, 4);
  if (tighten(reduction, Limit::get(makeIndex(width)), 0) &&
      tighten(variable, *limit, width - 1))
    return taps;
  return clamped(taps, limit);
}

std::vector<Expr> Scope::generateBox(Source &source, int64_t rows,
                                     int64_t columns) {
  size_t rank = source.limits.size();
  if (rank < 2 || variables.size() < rank)
    return {};
  source.isRead = true;
  std::vector<Taps> dims;
  for (size_t dim = 0; dim < rank; ++dim) {
    int64_t extent = dim + 1 == rank ? columns : dim + 2 == rank ? rows : 1;
    dims.push_back(generateTaps(source.limits[dim],
                                &variables[variables.size() - rank + dim],
                                extent - 1));
  }
  std::vector<Expr> reads;
  for (int64_t point = 0; point < rows * columns; ++point) {
    Expr read = {Opcode::Read, source.types[0], {}, source.name, 0};
    for (size_t dim = 0; dim < rank; ++dim)
      read.operands.push_back(dims[dim](dim + 1 == rank   ? point % columns
                                        : dim + 2 == rank ? point / columns
                                                          : 0));
    reads.push_back(std::move(read));
  }
  return reads;
}

std::vector<Expr> Scope::generateReads(Source &source, unsigned count) {
  source.isRead = true;
  size_t rank = source.limits.size();

  // Match pure variables with dimensions from the innermost; the others are
  // broadcast, and a dimension without a variable is sliced.
  std::vector<Variable *> chosen(rank);
  for (Variable &variable : variables)
    if (!variable.isReduction)
      chosen.push_back(&variable);
  if (random.percent(15))
    random.shuffle(chosen);
  chosen.erase(chosen.begin(), chosen.end() - static_cast<ptrdiff_t>(rank));

  size_t reducedDim = rank ? random.below(rank) : 0;
  int64_t spread = count - 1;
  std::vector<Taps> dims;
  for (size_t dim = 0; dim < rank; ++dim) {
    const std::optional<Limit> &limit = source.limits[dim];
    Variable *variable = chosen[dim];
    Variable *reduction =
        dim == reducedDim || !variable ? pickReduction() : nullptr;
    if (!variable && !variables.empty() && random.percent(30))
      variable = &random.pick(variables);

    if (variable && reduction && variable != reduction && random.percent(50)) {
      dims.push_back(generateConvolution(limit, *variable, *reduction));
      continue;
    }
    // A stencil need not extend along every dimension.
    int64_t reach = dim == reducedDim || random.percent(50) ? spread : 0;
    Taps taps = generateTaps(limit, reduction ? reduction : variable, reach);
    bool descends = random.percent(30);
    dims.emplace_back([=](int64_t tap) {
      return taps(std::min(descends ? spread - tap : tap, reach));
    });
  }

  std::vector<Expr> reads;
  for (int64_t tap = 0; tap <= spread; ++tap) {
    size_t value = random.below(source.types.size());
    Expr read = {Opcode::Read, source.types[value], {}, source.name, value};
    for (const Taps &taps : dims)
      read.operands.push_back(taps(tap));
    reads.push_back(std::move(read));
  }
  return reads;
}

Expr Scope::generateRead() {
  return generateReads(random.pick(inventory.sources), 1).front();
}

std::optional<Expr> Scope::generateCheckedRead() {
  for (Source &source : llvm::reverse(inventory.sources)) {
    if (!source.holdsKeys)
      continue;
    Expr key =
        makeOp(Opcode::IndexCast, ScalarType::Index, generateReads(source, 1));
    return Expr{
        Opcode::Read, inventory.table->types[0], {key}, inventory.table->name};
  }
  return std::nullopt;
}

} // namespace mlir::weft::fuzz
