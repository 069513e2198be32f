//===- BodyWriter.cpp - Write the body of a stage or an update ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyWriter.h"

#include "Analysis/IndexReader.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

bool gradients::isExact(Expr expr) {
  return llvm::none_of(expr.getSymbols(), [](Expr symbol) {
    return isa_and_present<OpResult>(symbol.getValue());
  });
}

BodyWriter::BodyWriter(Shapes &shapes, Block *body, Location loc)
    : ImplicitLocOpBuilder(loc, body, body->end()), shapes(shapes),
      fact(shapes.get(0)), values(shapes.tensors) {
  for (Value variable : body->getArguments()) {
    point.push_back(toExpr(variable));
    values.bind(variable, point.back());
  }
  bounded = point;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

void BodyWriter::restrict(ArrayRef<Interval> known, unsigned first) {
  for (auto [offset, range] : llvm::enumerate(known)) {
    size_t position = first + offset;
    Value variable = point[position].getValue();
    ranges[point[position]] = range;
    bounded[position] = shapes.context.createSymbol(variable, range);
    values.bind(variable, bounded[position]);
    fact = both(fact, range.max - range.min);
  }
}

Interval BodyWriter::getRange(Expr expr) const {
  return weft::getRange(expr, [&](Expr symbol) -> std::optional<Interval> {
    if (!symbol.getValue())
      return std::nullopt;
    return ranges.lookup(symbol);
  });
}

bool BodyWriter::proves(Expr condition) const {
  Expr least = getRange(condition).min;
  return least && holds(assuming(fact, least));
}

Expr BodyWriter::confine(Expr at, Interval allowed,
                         SmallVectorImpl<Expr> &conditions) const {
  Expr inside = at;
  if (!proves(allowed.max - at)) {
    conditions.push_back(allowed.max - at);
    inside = min(inside, allowed.max);
  }
  if (!proves(at - allowed.min)) {
    conditions.push_back(at - allowed.min);
    inside = max(inside, allowed.min);
  }
  return inside;
}

static Interval overAllPoints(Interval range) {
  return weft::getRange(range, [](Expr symbol) {
    return symbol.getValue() ? std::optional(symbol.getBounds()) : std::nullopt;
  });
}

SmallVector<Interval> BodyWriter::getRanges(AffineMap map, ValueRange indices) {
  return llvm::map_to_vector(values.getSubscripts(map, indices), overAllPoints);
}

Expr BodyWriter::getFormula(Interval range) const {
  if (!range.isPoint() ||
      !llvm::all_of(range.min.getSymbols(), [&](Expr symbol) {
        return shapes.getOrigin(symbol) || llvm::is_contained(bounded, symbol);
      }))
    return {};
  return substituteAll(range.min, bounded, point);
}

Expr BodyWriter::toExpr(Value index) {
  Expr &meaning = meanings[index];
  if (!meaning)
    meaning = shapes.context.createSymbol(index);
  return meaning;
}

SmallVector<Expr> BodyWriter::getSubscripts(AffineMap map, ValueRange indices) {
  SmallVector<Expr> subscripts;
  for (auto [affine, range] :
       llvm::zip_equal(map.getResults(), values.getSubscripts(map, indices))) {
    Expr subscript = getFormula(range);
    if (!subscript) {
      subscript = shapes.context.createSymbol(
          expandWrapping(*this, getLoc(), affine, indices));
      ranges[subscript] = overAllPoints(range);
    }
    subscripts.push_back(subscript);
  }
  return subscripts;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Value BodyWriter::create(Expr expr) {
  using namespace arith;
  if (const Origin *origin = shapes.getOrigin(expr)) {
    if (origin->dimension)
      return DimOp::create(*this, FlatSymbolRefAttr::get(origin->node),
                           *origin->dimension);
    Operation *node = shapes.tensors.getNodes().lookup(origin->node);
    return IndexCastOp::create(*this, getIndexType(),
                               read(node, {}).getResult(0));
  }
  if (isAffineOperation(expr)) {
    SmallVector<Value> leaves;
    AffineMap map = emitSubscripts(expr, leaves);
    return expandWrapping(*this, getLoc(), map.getResult(0), leaves);
  }
  if (expr.is(ExprKind::Overflow)) {
    shapes.reportOverflow(getLoc());
    return emit(shapes.get(0));
  }

  ArrayRef<Expr> operands = expr.getOperands();
  if (expr.is(ExprKind::Select)) {
    Value holds = emitCondition(operands[0]), first = emit(operands[1]);
    return holds ? SelectOp::create(*this, holds, first, emit(operands[2]))
                 : first;
  }
  Value result = emit(operands.front());
  for (Expr operand : operands.drop_front()) {
    Value next = emit(operand);
    if (expr.is(ExprKind::Min))
      result = MinSIOp::create(*this, result, next);
    else if (expr.is(ExprKind::Max))
      result = MaxSIOp::create(*this, result, next);
    else if (expr.is(ExprKind::Product))
      result = MulIOp::create(*this, result, next);
    else if (expr.is(ExprKind::FloorDiv))
      result = FloorDivSIOp::create(*this, result, next);
    else
      result = expandWrapping(*this, getLoc(),
                              getAffineDimExpr(0) % getAffineSymbolExpr(0),
                              result, next);
  }
  return result;
}

Value BodyWriter::emit(Expr expr) {
  if (expr.is(ExprKind::Symbol) && expr.getValue())
    return expr.getValue();
  if (Value known = emitted.lookup(expr))
    return known;
  Value value = create(expr);
  meanings.try_emplace(value, expr);
  return emitted[expr] = value;
}

Value BodyWriter::emitCondition(ArrayRef<Expr> conditions) {
  Value all;
  for (Expr condition : conditions) {
    for (Expr part : distribute(condition, ExprKind::Min)) {
      if (proves(part))
        continue;
      Value left = emit(part);
      Value next = arith::CmpIOp::create(*this, arith::CmpIPredicate::sge, left,
                                         emit(shapes.get(0)));
      all = all ? arith::AndIOp::create(*this, all, next) : next;
    }
  }
  return all;
}

AffineMap BodyWriter::emitSubscripts(ArrayRef<Expr> subscripts,
                                     SmallVectorImpl<Value> &indices) {
  return toAffineMap(getContext(), subscripts, indices,
                     [&](Expr leaf) { return emit(leaf); });
}

AtOp BodyWriter::read(Operation *node, ArrayRef<Expr> subscripts) {
  SmallVector<Value> indices;
  AffineMap map = emitSubscripts(subscripts, indices);
  return AtOp::create(*this, shapes.tensors.getNodes().getResultTypes(node),
                      Nodes::getRef(node), map, indices);
}

Value BodyWriter::getNumber(Type type, int64_t number) {
  return arith::ConstantOp::create(
      *this, type.isFloat() ? TypedAttr(getFloatAttr(type, double(number)))
                            : getIntegerAttr(type, number));
}

Value BodyWriter::mask(ArrayRef<Expr> conditions, Value value) {
  Value isInside = emitCondition(conditions);
  if (!isInside)
    return value;
  auto select = arith::SelectOp::create(*this, isInside, value,
                                        getNumber(value.getType(), 0));
  select->setDiscardableAttr(likelyAttrName, getUnitAttr());
  return select;
}

Value BodyWriter::choose(Expr which, ValueRange options) {
  Value chosen = options.front();
  for (int64_t position : llvm::seq<int64_t>(1, int64_t(options.size()))) {
    if (options[position] == chosen)
      continue;
    Value isReached = emitCondition(which - position);
    chosen = isReached ? arith::SelectOp::create(*this, isReached,
                                                 options[position], chosen)
                       : options[position];
  }
  return chosen;
}

//===----------------------------------------------------------------------===//
// Instance
//===----------------------------------------------------------------------===//

/// Maps `value` if that takes no copy of its op.
bool Instance::resolve(Value value) {
  if (mapping.contains(value))
    return true;
  if (auto variable = dyn_cast<BlockArgument>(value)) {
    mapping.map(value, b.emit(point[variable.getArgNumber()]));
    return true;
  }
  if (!stored || !stored->contains(value))
    return false;
  const StoredValue &place = stored->at(value);
  auto subscripts = llvm::map_to_vector(
      place.variables, [&](unsigned variable) { return point[variable]; });
  mapping.map(value, b.read(place.stage, subscripts).getResult(place.position));
  return true;
}

void Instance::copy(Operation *op) {
  Operation *clone = b.clone(*op, mapping);
  const Nodes &nodes = b.shapes.tensors.getNodes();
  op->walk([&](AtOp original) {
    auto isVariable = [&](Value index) {
      return isa<BlockArgument>(index) && index.getParentBlock() == source;
    };
    if (!isLenient || original.getFill() ||
        !Nodes::isTensor(nodes.lookup(original.getSourceAttr())) ||
        (!original.getChecked() &&
         llvm::all_of(original.getIndices(), isVariable)))
      return;
    auto read = cast<AtOp>(mapping.lookup(original.getOperation()));
    read.setFillAttr(b.getZeroAttr(read.getType(0)));
    read.removeCheckedAttr();
    read->setDiscardableAttrs(b.getDictionaryAttr({}));
  });

  // The scheduler knows stencils and products by their subscripts.
  auto read = dyn_cast<AtOp>(clone);
  if (!read)
    return;
  auto dims = llvm::map_to_vector(read.getIndices(),
                                  [&](Value index) { return b.toExpr(index); });
  auto subscripts =
      llvm::map_to_vector(read.getMap().getResults(), [&](AffineExpr affine) {
        return fromAffine(b.shapes.context, affine, dims);
      });
  if (llvm::any_of(subscripts,
                   [](Expr at) { return at.is(ExprKind::Overflow); }))
    return;
  SmallVector<Value> indices;
  read.setMap(b.emitSubscripts(subscripts, indices));
  read.getIndicesMutable().assign(indices);
  read->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
}

Value Instance::get(Value value) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    if (resolve(next)) {
      pending.pop_back();
      continue;
    }
    size_t depth = pending.size();
    SmallVector<Value> inputs = getInputs(next.getDefiningOp());
    for (Value input : llvm::reverse(inputs))
      if (!resolve(input))
        pending.push_back(input);
    if (pending.size() == depth)
      copy(next.getDefiningOp());
  }
  return mapping.lookup(value);
}
