//===- BodyBuilder.cpp - Indices and reads in imported stages -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"

#include "Transforms/Utils/Graphs.h"

using namespace mlir;
using namespace mlir::weft;
using arith::CmpIPredicate;

BodyBuilder::BodyBuilder(Decomposer &decomposer,
                         graph::DefinitionOpInterface definition)
    : ImplicitLocOpBuilder(
          atBlockEnd(definition.getLoc(), definition.getBody())),
      decomposer(decomposer) {
  for (Value variable : definition.getBody()->getArguments())
    point.push_back(toIndex(variable));
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

Index BodyBuilder::toIndex(Value value) {
  if (!llvm::is_contained(indices, value))
    indices.push_back(value);
  return getAffineDimExpr(llvm::find(indices, value) - indices.begin());
}

Value BodyBuilder::toValue(Index index) {
  return expandWrapping(*this, getLoc(), index, indices);
}

Value BodyBuilder::emit(graph::ExtentAtomAttr atom) {
  if (Value known = atoms.lookup(atom))
    return known;
  Value value;
  if (std::optional<unsigned> dimension = atom.getDimension()) {
    value = graph::DimOp::create(*this, atom.getNode(), int64_t(*dimension));
  } else if (atom.getNode()) {
    value = createRead(decomposer.getParameterType(atom.getNode()),
                       atom.getNode(), {})
                .getResult(0);
    value =
        value.getType().isInteger(1)
            ? Value(arith::IndexCastUIOp::create(*this, getIndexType(), value))
            : convert(value, getIndexType());
  }
  for (Attribute operand : atom.getOperands()) {
    Value next = emit(cast<graph::ExtentAttr>(operand));
    if (!value)
      value = next;
    else if (atom.getIsMin())
      value = arith::MinSIOp::create(*this, value, next);
    else
      value = arith::MaxSIOp::create(*this, value, next);
  }
  return atoms[atom] = value;
}

Value BodyBuilder::emit(graph::ExtentAttr extent) {
  auto symbols =
      llvm::map_to_vector(extent.getAtoms(), [&](graph::ExtentAtomAttr atom) {
        return emit(atom);
      });
  return expandWrapping(*this, getLoc(), extent.getExpr(), {}, symbols);
}

Index BodyBuilder::fromSize(Size size) {
  size = decomposer.sizes.simplify(size);
  return getConstant(size) ? size
                           : toIndex(emit(decomposer.sizes.toExtent(size)));
}

Index BodyBuilder::fromScalar(OpFoldResult scalar) {
  if (Size size = decomposer.findSize(scalar))
    return fromSize(size);
  Value value = translate(cast<Value>(scalar));
  return value ? toIndex(value) : Index();
}

Index BodyBuilder::multiply(Index lhs, Index rhs) {
  if (getConstant(lhs) || getConstant(rhs))
    return lhs * rhs;
  Value left = toValue(lhs);
  return toIndex(arith::MulIOp::create(*this, left, toValue(rhs)));
}

std::pair<Index, Index> BodyBuilder::divide(Index dividend, Index divisor) {
  // Nothing is read of a tensor with an extent of 0.
  if (std::optional<int64_t> constant = getConstant(divisor)) {
    int64_t positive = std::max<int64_t>(*constant, 1);
    return {dividend.floorDiv(positive), dividend % positive};
  }
  Value lhs = toValue(dividend), rhs = toValue(divisor);
  return {toIndex(arith::DivSIOp::create(*this, lhs, rhs)),
          toIndex(arith::RemSIOp::create(*this, lhs, rhs))};
}

Value BodyBuilder::isWithin(Index index, Index extent) {
  Value isAbove = isAtLeast(index, getAffineConstantExpr(0));
  return both(isAbove, isAtLeast(extent - 1, index));
}

Value BodyBuilder::isAtLeast(Index lhs, Index rhs) {
  Value left = toValue(lhs);
  return arith::CmpIOp::create(*this, CmpIPredicate::sge, left, toValue(rhs));
}

Value BodyBuilder::isEqual(Index lhs, Index rhs) {
  Value left = toValue(lhs);
  return arith::CmpIOp::create(*this, CmpIPredicate::eq, left, toValue(rhs));
}

Value BodyBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return arith::AndIOp::create(*this, lhs, rhs);
}

Value BodyBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  if (!ifTrue || !ifFalse)
    return nullptr;
  return condition ? arith::SelectOp::create(*this, condition, ifTrue, ifFalse)
                   : ifTrue;
}

Index BodyBuilder::clamp(Index index, Size extent) {
  Value value = toValue(index);
  value = arith::MinSIOp::create(*this, value, toValue(fromSize(extent - 1)));
  return toIndex(
      arith::MaxSIOp::create(*this, value, toValue(getAffineConstantExpr(0))));
}

//===----------------------------------------------------------------------===//
// Reads and stores
//===----------------------------------------------------------------------===//

AffineMap BodyBuilder::getMap(ArrayRef<Index> subscripts,
                              SmallVectorImpl<Value> &operands) {
  auto map = AffineMap::get(indices.size(), 0, subscripts, getContext());
  llvm::SmallBitVector unused = getUnusedDimsBitVector(map);
  for (auto [position, index] : llvm::enumerate(indices))
    if (!unused[position])
      operands.push_back(index);
  return compressDims(map, unused);
}

graph::AtOp BodyBuilder::createRead(TypeRange types, FlatSymbolRefAttr source,
                                    ArrayRef<Index> subscripts) {
  SmallVector<Value> operands;
  AffineMap map = getMap(subscripts, operands);
  return graph::AtOp::create(*this, types, source, map, operands);
}

graph::AtOp BodyBuilder::readStage(graph::StageOp stage,
                                   ArrayRef<Index> subscripts) {
  SmallVector<Type> types(stage.getValueTypes().getAsValueRange<TypeAttr>());
  return createRead(types, graph::Nodes::getRef(stage), subscripts);
}

Value BodyBuilder::read(const TensorValue &source, ArrayRef<Index> subscripts) {
  return readClamped(source, subscripts, [](unsigned) { return false; });
}

Value BodyBuilder::readInside(const TensorValue &source,
                              ArrayRef<Index> subscripts) {
  // A stencil's weights then cost no loads.
  auto position = llvm::map_to_vector(subscripts, [](Index subscript) {
    return uint64_t(getConstant(subscript).value_or(-1));
  });
  if (source.elements && ElementsAttr::isValidIndex(source.elements, position))
    return arith::ConstantOp::create(
        *this,
        cast<TypedAttr>(source.elements.getValues<Attribute>()[position]));
  if (source.stage)
    return readStage(source.stage, subscripts).getResult(source.position);
  if (source.tensor)
    return createRead(source.element, source.tensor, subscripts).getResult(0);
  if (auto scalar = dyn_cast_if_present<Value>(source.splat))
    return convert(translate(scalar), source.element);
  return arith::ConstantOp::create(
      *this, source.splat ? cast<TypedAttr>(cast<Attribute>(source.splat))
                          : getZeroAttr(source.element));
}

Value BodyBuilder::readClamped(const TensorValue &source,
                               ArrayRef<Index> subscripts,
                               function_ref<bool(unsigned)> mayLeave) {
  if (!source.stage && !source.tensor)
    return readInside(source, subscripts);
  SmallVector<Index> clamped(subscripts);
  // Even the clamped point is outside a tensor that is empty, or whose extents
  // are in doubt.
  bool mayBeOutside = decomposer.isDoubtful && !subscripts.empty();
  for (auto [dim, extent] : llvm::enumerate(source.extents)) {
    if (!mayLeave(dim) && !(decomposer.isDoubtful && source.stage))
      continue;
    clamped[dim] = clamp(clamped[dim], extent);
    mayBeOutside |= !decomposer.sizes.isKnownAtLeast(extent, 1);
  }
  Value value = readInside(source, clamped);
  if (mayBeOutside && source.stage)
    decomposer.tolerateOverrun(source.stage);
  else if (auto at =
               mayBeOutside ? value.getDefiningOp<graph::AtOp>() : nullptr)
    at.setFillAttr(getZeroAttr(source.element));
  return value;
}

FailureOr<Value> BodyBuilder::isTaken(Operation *op) {
  Value all;
  for (; op && !isa<graph::ComputeOp>(op); op = op->getParentOp()) {
    // A loop in a body has no step where its own branch is not taken.
    if (isa<scf::ForOp, scf::WhileOp>(op->getParentOp()) &&
        !decomposer.graphLoops.contains(op->getParentOp()))
      break;
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (!branch)
      continue;
    Value condition = translate(branch.getCondition());
    if (!condition)
      return failure();
    if (op->getParentRegion() != &branch.getThenRegion())
      condition = arith::XOrIOp::create(
          *this, condition, arith::ConstantIntOp::create(*this, 1, 1));
    all = both(all, condition);
  }
  return all;
}

Value BodyBuilder::readChecked(TensorValue &source, ArrayRef<Index> subscripts,
                               Operation *user) {
  // Only a tensor node knows its extents.
  FailureOr<Value> isNeeded = isTaken(user);
  if (failed(isNeeded) || failed(decomposer.ensureTensor(source, getLoc())))
    return nullptr;
  if (subscripts.empty())
    return createRead(source.element, source.tensor, {}).getResult(0);

  SmallVector<Index> marked(subscripts);
  if (*isNeeded) {
    Value skip = arith::ConstantIndexOp::create(*this, INT64_MIN);
    Value first = toValue(marked.front());
    first = arith::MaxSIOp::create(
        *this, first, arith::ConstantIndexOp::create(*this, INT64_MIN + 1));
    marked.front() = toIndex(select(*isNeeded, first, skip));
  }
  graph::AtOp at = createRead(source.element, source.tensor, marked);
  at.setChecked(llvm::to_vector(llvm::seq<int32_t>(subscripts.size())));
  if (*isNeeded)
    cast<graph::GraphDialect>(at->getDialect())
        ->getOptionalAttrHelper()
        .setAttr(at, getUnitAttr());
  return at.getResult(0);
}

void BodyBuilder::store(ValueRange values, ArrayRef<Index> subscripts) {
  SmallVector<Value> operands;
  AffineMap map = getMap(subscripts, operands);
  graph::StoreOp::create(*this, values, map, operands, /*condition=*/nullptr);
}

Value BodyBuilder::convert(Value value, Type type) {
  if (!value || value.getType().isIndex() == type.isIndex())
    return value;
  return arith::IndexCastOp::create(*this, type, value);
}

void BodyBuilder::bindElement(Value scalar, Value stored) {
  mapping.map(scalar, convert(stored, scalar.getType()));
}

void BodyBuilder::forgetResultsIn(Block &block) {
  block.walk([&](Operation *op) {
    for (Value result : op->getResults())
      mapping.erase(result);
  });
}
