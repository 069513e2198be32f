//===- TensorBinder.cpp - Memrefs and extents for tensor nodes ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorBinder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

static MemRefType getStridedType(ArrayRef<int64_t> shape, Type elementType,
                                 int64_t innermostStride) {
  SmallVector<int64_t> strides(shape.size(), ShapedType::kDynamic);
  if (!strides.empty())
    strides.back() = innermostStride;
  return MemRefType::get(shape, graph::getSignlessType(elementType),
                         StridedLayoutAttr::get(elementType.getContext(),
                                                ShapedType::kDynamic, strides));
}

MemRefType weft::getArgumentType(RankedTensorType type) {
  return getStridedType(
      SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic),
      type.getElementType(), ShapedType::kDynamic);
}

RankedTensorType weft::getPartType(RankedTensorType type) {
  return type.clone(llvm::map_to_vector(type.getShape(), [](int64_t extent) {
    return isNeverCut(extent) ? extent : ShapedType::kDynamic;
  }));
}

Location weft::nameAs(Operation *node, StringRef function, const Twine &rest) {
  std::string name;
  llvm::raw_string_ostream(name)
      << function << '(' << Nodes::getRef(node) << rest << ')';
  return NameLoc::get(StringAttr::get(node->getContext(), name),
                      node->getLoc());
}

Expr TensorBinder::loadParameter(Operation *node, Value memref) {
  Value value = memref::LoadOp::create(builder, node->getLoc(), memref);
  return indices.read(arith::IndexCastOp::create(
      builder, nameAs(node, "value", ""), builder.getIndexType(), value));
}

Value TensorBinder::checkArgument(Operation *node, Value argument,
                                  StringRef role, ArrayRef<Interval> part) {
  ImplicitLocOpBuilder ops(node->getLoc(), builder);
  SmallVector<Expr> extents = getInfo(node).extents;
  RankedTensorType type = graph.getNodes().getTensorType(node);
  if (!part.empty()) {
    extents = llvm::map_to_vector(part, std::mem_fn(&Interval::getExtent));
    type = getPartType(type);
  }
  auto layout = memref::ExtractStridedMetadataOp::create(ops, argument);
  SmallVector<OpFoldResult> sizes,
      strides = getAsOpFoldResult(layout.getStrides());
  if (!extents.empty()) {
    auto isEqual = [&](Value value, Expr expected) -> Value {
      return arith::CmpIOp::create(ops, arith::CmpIPredicate::eq, value,
                                   indices.emit(ops, ops.getLoc(), expected));
    };
    // The stride does not matter where there is no second element.
    Expr hasRows = extents.back() - 2;
    for (Expr extent : extents)
      hasRows = both(hasRows, extent - 1);
    Value fits = arith::OrIOp::create(
        ops, isEqual(layout.getStrides().back(), indices.getConstant(1)),
        indices.emitCondition(ops, ops.getLoc(), negate(hasRows)));
    for (auto [size, extent] : llvm::zip(layout.getSizes(), extents))
      fits = arith::AndIOp::create(ops, fits, isEqual(size, extent));

    Failure wrongShape(Status::WrongShape, ops.getLoc());
    wrongShape << "the " << role << " " << Nodes::getName(node)
               << " has the shape " << indices.read(layout.getSizes())
               << ", but needs " << extents << " and an innermost stride of 1";
    wrongShape.unless(ops, indices, fits);
    strides.back() = ops.getIndexAttr(1);
  }

  for (auto [declared, size] : llvm::zip(type.getShape(), layout.getSizes()))
    sizes.push_back(ShapedType::isDynamic(declared)
                        ? OpFoldResult(size)
                        : ops.getIndexAttr(declared));
  return memref::ReinterpretCastOp::create(
      ops, getStridedType(type.getShape(), type.getElementType(), 1),
      layout.getBaseBuffer(), layout.getOffset(), sizes, strides);
}

LogicalResult TensorBinder::bindFeed(Operation *node, Value argument) {
  RankedTensorType type = graph.getNodes().getTensorType(node);
  Location loc = node->getLoc();
  fed.insert(node);
  TensorInfo info;
  for (auto [dim, declared] : llvm::enumerate(type.getShape())) {
    if (!ShapedType::isDynamic(declared)) {
      info.extents.push_back(indices.getConstant(declared));
      continue;
    }
    // An extent beyond the limit differs from this, and fails the check.
    Value size = memref::DimOp::create(builder, loc, argument, dim);
    info.extents.push_back(indices.read(arith::MinUIOp::create(
        builder, nameAs(node, "dim", ", " + Twine(dim)), size,
        indices.emit(builder, loc, maxTensorExtent))));
  }
  if (failed(bindDeclared(node, info)))
    return failure();
  info.memref = checkArgument(node, argument, "feed");
  if (isIntegerScalar(type))
    info.parameter = loadParameter(node, info.memref);
  tensors.add(Nodes::getName(node), info);
  return success();
}

FailureOr<SmallVector<Expr>>
TensorBinder::getRealizedExtents(graph::RealizeOp realize) {
  SmallVector<Expr> extents;
  for (auto attr : realize.getExtents().getAsRange<graph::ExtentAttr>()) {
    FailureOr<Expr> extent = tensors.evaluate(attr, realize.getLoc());
    if (failed(extent))
      return failure();
    extents.push_back(max(*extent, 0));
  }
  if (failed(checkNoOverflow(builder, indices, realize.getLoc(), extents,
                             "the extents of '" + realize.getSymName() + "'")))
    return failure();
  return extents;
}

LogicalResult TensorBinder::bindDeclared(Operation *node, TensorInfo info) {
  RankedTensorType type = graph.getNodes().getTensorType(node);
  Failure wrongShape(Status::WrongShape, node->getLoc());
  Failure tooLarge(Status::TooLarge, node->getLoc());
  std::string declaredType;
  llvm::raw_string_ostream(declaredType) << type;
  wrongShape << Nodes::getName(node) << " gets the shape " << info.extents
             << ", which does not fit " << declaredType;
  tooLarge << "the shape " << info.extents << " of " << Nodes::getName(node)
           << " is too large: no extent may exceed 2^44";

  Expr matches = indices.getContext().getTrue(), isSmall = matches;
  for (auto [extent, declared] : llvm::zip(info.extents, type.getShape())) {
    isSmall = both(isSmall, -extent + maxTensorExtent);
    if (ShapedType::isDynamic(declared))
      continue;
    Expr expected = indices.getConstant(declared);
    matches = both(matches, both(extent - expected, expected - extent));
    extent = expected;
  }
  // What is built on a long extent sees only a symbol. So it does for a tensor
  // without elements, which can serve only to name its extents.
  bool isEmpty = llvm::is_contained(type.getShape(), 0);
  for (Expr &extent : info.extents) {
    if (!isa<graph::RealizeOp>(node) ||
        extent.getSize() <= (isEmpty ? 1 : maxInvariantSize))
      continue;
    Value value = indices.emit(builder, node->getLoc(), extent);
    extent = indices.read(arith::MinUIOp::create(
        builder, node->getLoc(), value,
        indices.emit(builder, node->getLoc(), maxTensorExtent)));
  }
  tensors.add(Nodes::getName(node), info);
  return failure(failed(tooLarge.unless(builder, indices, isSmall)) ||
                 failed(wrongShape.unless(builder, indices, matches)));
}

LogicalResult TensorBinder::check(graph::RequireOp require) {
  Location loc = require.getLoc();
  SmallVector<Expr> values;
  for (auto extent : require.getExtents().getAsRange<graph::ExtentAttr>()) {
    FailureOr<Expr> value = tensors.evaluate(extent, loc);
    if (failed(value))
      return failure();
    values.push_back(*value);
  }
  Failure wrongShape(Status::WrongShape, loc);
  const Expr *number = values.begin();
  for (Attribute piece : require.getMessage())
    if (auto text = dyn_cast<StringAttr>(piece))
      wrongShape << Twine(text.getValue());
    else
      wrongShape << *++number;
  return failure(failed(checkNoOverflow(builder, indices, loc, values,
                                        "the extents of this op")) ||
                 failed(wrongShape.unless(builder, indices, values.front())));
}

LogicalResult TensorBinder::bindExtents(ArrayRef<Operation *> order) {
  const Nodes &nodes = graph.getNodes();
  for (Operation *node : order) {
    if (auto require = dyn_cast<graph::RequireOp>(node);
        require && failed(check(require)))
      return failure();
    RankedTensorType type = nodes.getTensorType(node);
    // A loop binds its counter and its carries itself.
    if (!type || fed.contains(node) || isa<graph::LoopOp, graph::CarryOp>(node))
      continue;
    TensorInfo info;
    if (auto alias = dyn_cast<graph::AliasOp>(node)) {
      Operation *source = nodes.lookup(alias.getSourceAttr());
      Operation *origin = getOrigin(source);
      origins[node] = origin;
      info = getInfo(source);
    } else if (auto final = dyn_cast<graph::FinalOp>(node)) {
      auto carry = nodes.lookup<graph::CarryOp>(final.getCarryAttr());
      info.extents = getInfo(nodes.lookup(carry.getStartAttr())).extents;
    } else if (auto realize = dyn_cast<graph::RealizeOp>(node)) {
      FailureOr<SmallVector<Expr>> extents = getRealizedExtents(realize);
      if (failed(extents))
        return failure();
      info.extents = *extents;
    } else if (isa<graph::ConstantOp, graph::VariableOp,
                   graph::IsInitializedOp>(node)) {
      for (int64_t extent : type.getShape())
        info.extents.push_back(indices.getConstant(extent));
    } else {
      return emitError(node->getLoc(), "this node has no value here; run "
                                       "weft-prune-to-entries and "
                                       "weft-order-state first");
    }
    if (auto constant = dyn_cast<graph::ConstantOp>(node);
        constant && isIntegerScalar(type))
      if (auto values = constant.getValue().tryGetValues<APInt>())
        info.parameter = indices.read(arith::ConstantIndexOp::create(
            builder, node->getLoc(), (*values->begin()).getSExtValue()));
    if (failed(bindDeclared(node, info)))
      return failure();
  }
  return success();
}

SmallVector<Value> weft::emitPosition(OpBuilder &builder, IndexEmitter &indices,
                                      Location loc, const TensorInfo &tensor,
                                      ValueRange point) {
  SmallVector<Value> position(point);
  for (size_t dim : llvm::seq(tensor.part.size()))
    position[dim] = indices.emit(
        builder, loc, tensor.getPosition(dim, indices.read(point[dim])));
  return position;
}
