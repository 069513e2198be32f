//===- Shapes.cpp - Extents as symbols, and back --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shapes.h"

#include "Analysis/IndexReader.h"
#include "Analysis/LoopScopes.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

Expr gradients::substituteAll(Expr expr, ArrayRef<Expr> from,
                              ArrayRef<Expr> to) {
  return rewrite(expr, [&](Expr part, Expr rebuilt) {
    const Expr *found = llvm::find(from, part);
    return found == from.end() ? rebuilt : to[found - from.begin()];
  });
}

bool gradients::dependsOnAny(Expr expr, ArrayRef<Expr> symbols) {
  return llvm::any_of(symbols,
                      [&](Expr symbol) { return expr.dependsOn(symbol); });
}

Expr Shapes::createSymbol(Origin origin, Interval bounds) {
  Expr symbol = context.createSymbol({}, bounds);
  origins[symbol] = origin;
  return symbol;
}

/// Completes what is not known of `tensor`.
TensorInfo Shapes::record(Operation *tensor, TensorInfo info) {
  StringAttr name = Nodes::getName(tensor);
  RankedTensorType type = nodes.getTensorType(tensor);
  info.extents.resize(type.getRank());
  for (auto [dim, extent] : llvm::enumerate(info.extents)) {
    if (!type.isDynamicDim(dim))
      extent = get(type.getDimSize(dim));
    else if (!extent || extent.getSize() > maxInvariantSize)
      extent = createSymbol({name, dim}, {get(0), get(maxTensorExtent)});
  }
  if (isIntegerScalar(type) && !info.parameter)
    info.parameter = createSymbol({name, std::nullopt},
                                  {isa<LoopOp>(tensor) ? get(0) : Expr(), {}});
  tensors.add(name, info);
  described.push_back(name);
  return info;
}

TensorInfo Shapes::describeAsOpaque(Operation *tensor) {
  return record(tensor, {});
}

TensorInfo Shapes::describe(Operation *tensor) {
  if (const TensorInfo *known = tensors.lookup(Nodes::getName(tensor)))
    return *known;
  TensorInfo info;
  if (fed.contains(tensor))
    return record(tensor, info);
  if (FlatSymbolRefAttr source = getShapeSource(tensor)) {
    info = describe(nodes.lookup(source));
    if (!isa<AliasOp>(tensor))
      info.parameter = {};
  } else if (auto realize = dyn_cast<RealizeOp>(tensor)) {
    for (Attribute extent : realize.getExtents())
      info.extents.push_back(max(evaluate(extent, realize.getLoc()), 0));
  } else if (auto constant = dyn_cast<ConstantOp>(tensor);
             constant && isIntegerScalar(nodes.getTensorType(tensor))) {
    APInt value = *constant.getValue().value_begin<APInt>();
    if (value.isSignedIntN(60))
      info.parameter = get(value.getSExtValue());
  }
  return record(tensor, info);
}

Expr Shapes::evaluate(Attribute extent, Location loc) {
  for (ExtentAtomAttr atom : cast<ExtentAttr>(extent).getLeaves())
    describe(nodes.lookup(atom.getNode()));
  std::optional<Expr> value;
  if (!hasFailed)
    value = tensors.evaluate(cast<ExtentAttr>(extent), loc);
  hasFailed = !value;
  return value.value_or(get(0));
}

bool Shapes::isKnownBeforeRun(Expr expr) const {
  return llvm::all_of(expr.getSymbols(), [&](Expr symbol) {
    const Origin *origin = getOrigin(symbol);
    if (!origin || origin->dimension)
      return origin != nullptr;
    Operation *node = nodes.lookup(origin->node);
    auto placeholder = dyn_cast<PlaceholderOp>(node);
    return placeholder ? !placeholder.getDefaultValue()
                       : isa<LoopOp, CarryOp>(node);
  });
}

/// A parameter is signed, whereas `value()` heeds the type.
Size Shapes::getAtom(Expr symbol) {
  Origin origin = origins.at(symbol);
  Operation *node = nodes.lookup(origin.node);
  Type type = nodes.getTensorType(node).getElementType();
  if (!origin.dimension &&
      (!isa<PlaceholderOp, LoopOp, CarryOp>(node) || type.isUnsignedInteger()))
    node = addAlias(node);
  Size atom = sizes.getSymbol(
      ExtentAtomAttr::get(Nodes::getRef(node), origin.dimension));
  return !origin.dimension && type.isInteger(1) ? -atom : atom;
}

void Shapes::reportOverflow(Location loc) {
  if (!std::exchange(hasFailed, true))
    emitError(loc, "the coordinates of this gradient overflow 64 bits; use "
                   "smaller factors or subscripts");
}

Size Shapes::toSize(Expr expr, Location loc) {
  if (Size known = converted.lookup(expr))
    return known;
  auto operands = llvm::map_to_vector(
      expr.getOperands(), [&](Expr operand) { return toSize(operand, loc); });
  Size size = sizes.get(0);
  switch (expr.getKind()) {
  case ExprKind::Symbol:
    size = getAtom(expr);
    break;
  case ExprKind::Constant:
  case ExprKind::Sum:
    for (auto [atom, coefficient] : expr.getTerms())
      size = size + toSize(atom, loc) * coefficient;
    size = size + expr.getOffset();
    break;
  case ExprKind::Min:
  case ExprKind::Max:
    size = operands.front();
    for (Size operand : llvm::drop_begin(operands))
      size = expr.is(ExprKind::Min) ? sizes.min(size, operand)
                                    : sizes.max(size, operand);
    break;
  case ExprKind::FloorDiv:
    size = operands[0].floorDiv(sizes.max(operands[1], sizes.get(1)));
    break;
  case ExprKind::Mod:
    size = operands[0] % sizes.max(operands[1], sizes.get(1));
    break;
  case ExprKind::Product:
    size = operands[0] * operands[1];
    break;
  case ExprKind::Select:
    size = sizes.select(sizes.isAtLeast(operands[0], sizes.get(0)), operands[1],
                        operands[2]);
    break;
  case ExprKind::Overflow:
    reportOverflow(loc);
    break;
  }
  converted[expr] = size;
  return size;
}

ExtentAttr Shapes::toExtent(Expr expr, Location loc) {
  return sizes.toExtent(toSize(expr, loc));
}

Shapes::Snapshot Shapes::assume(ArrayRef<Expr> conditions) {
  DenseMap<Expr, Expr> equals;
  std::function<Expr(Expr)> apply = [&](Expr expr) {
    return rewrite(expr, [&](Expr part, Expr rebuilt) {
      Expr equal = equals.lookup(part);
      return equal ? apply(equal) : rebuilt;
    });
  };
  for (Expr condition : conditions) {
    SmallVector<Expr> parts = distribute(condition, ExprKind::Min);
    for (Expr part : parts) {
      Expr zero = apply(part);
      if (zero.getConstant() || !llvm::is_contained(parts, -part))
        continue;
      // The youngest symbol gives way, so no chain comes round.
      Expr symbol = zero.getSymbols().front();
      for (Expr rest : {symbol - zero, symbol + zero})
        if (!rest.dependsOn(symbol) && origins.at(symbol).dimension &&
            holds(rest))
          equals[symbol] = rest;
    }
  }
  Snapshot snapshot;
  if (equals.empty())
    return snapshot;
  for (StringAttr name : described) {
    TensorInfo info = *tensors.lookup(name);
    snapshot.emplace_back(name, info);
    llvm::transform(info.extents, info.extents.begin(), apply);
    tensors.add(name, info);
  }
  return snapshot;
}

void Shapes::forget(const Snapshot &snapshot) {
  for (const auto &[name, info] : snapshot)
    tensors.add(name, info);
}
