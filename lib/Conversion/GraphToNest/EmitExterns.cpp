//===- EmitExterns.cpp - The call of an extern stage ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyEmitter.h"

#include "BoxLoops.h"
#include "TensorBinder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// A dense copy of a box. So the function need not know how a schedule folds
/// and orders storage, and cannot harm it.
struct Copy {
  Copy(ImplicitLocOpBuilder &builder, IndexEmitter &indices, StringRef stage,
       ArrayRef<Interval> box, Type element)
      : box(box) {
    auto extents = llvm::map_to_vector(
        box, [](Interval range) { return max(range.getExtent(), 0); });
    memref = nest::AllocOp::create(
        builder,
        MemRefType::get(SmallVector<int64_t>(box.size(), ShapedType::kDynamic),
                        element),
        stage, indices.emit(builder, builder.getLoc(), extents),
        nest::MemoryAttr());
  }

  SmallVector<Value> emitPosition(OpBuilder &builder, IndexEmitter &indices,
                                  ArrayRef<Expr> point) const {
    SmallVector<Expr> position;
    for (auto [coordinate, range] : llvm::zip_equal(point, box))
      position.push_back(coordinate - range.min);
    return indices.emit(builder, memref.getLoc(), position);
  }

  SmallVector<Interval> box;
  Value memref;
};
} // namespace

/// What the points that the stage's variables are bound to need of an input.
FailureOr<SmallVector<Interval>>
BodyEmitter::getFootprint(ArrayRef<Value> corners, ArrayRef<Expr> variables) {
  SmallVector<Interval> box;
  for (Value corner : corners) {
    auto read = corner.getDefiningOp<graph::AtOp>();
    if (!read)
      return emitError(corner.getLoc(),
                       "this input of an extern stage is no read");
    SmallVector<IntegerRange> subscripts =
        ranges.getSubscripts(read.getMap(), read.getIndices());
    for (auto [dim, subscript] : llvm::enumerate(subscripts)) {
      Interval range = getRange(subscript, [&](Expr symbol) {
        return llvm::is_contained(variables, symbol)
                   ? std::optional(symbol.getBounds())
                   : std::nullopt;
      });
      if (subscript.dependsOnData || !range.isBounded() || read.getFill())
        return emitError(read.getLoc(),
                         "the footprint of an extern stage can depend only on "
                         "coordinates, extents and scalar feeds");
      if (dim == box.size())
        box.push_back(range);
      box[dim] = hull(box[dim], range);
    }
  }
  return box;
}

LogicalResult BodyEmitter::emitExtern(OpBuilder outer,
                                      const DefinitionPlan &definition,
                                      ArrayRef<Interval> box) {
  graph::DefinitionOpInterface stage = definition.op;
  graph::ExternOp op = graph::getExtern(stage);
  Location loc = op.getLoc();
  StringRef name = definition.getName();
  ImplicitLocOpBuilder builder(loc, outer);
  // After a failure, no further call starts.
  builder.setInsertionPoint(
      scf::IfOp::create(builder,
                        nest::SavepointOp::create(builder, builder.getI1Type()))
          .thenYield());

  ranges.forget(*stage.getBody());
  SmallVector<Expr> variables;
  for (auto [variable, range] :
       llvm::zip_equal(stage.getBody()->getArguments(), box))
    ranges.bind(variable, variables.emplace_back(
                              indices.getContext().createSymbol({}, range)));

  SmallVector<Copy, 2> copies;
  SmallVector<int32_t> types;
  for (auto [first, last] : llvm::zip_equal(op.getFirsts(), op.getLasts())) {
    std::optional<SmallVector<Interval>> footprint =
        getFootprint({first, last}, variables);
    if (!footprint)
      return failure();
    auto read = first.getDefiningOp<graph::AtOp>();
    unsigned value = cast<OpResult>(first).getResultNumber();
    StringAttr source = read.getSourceAttr().getAttr();
    const TensorInfo *tensor = tensors.lookup(source);
    const graph::Nodes &nodes = tensors.getNodes();
    types.push_back(getTypeCode(
        tensor ? nodes.getTensorType(nodes.lookup(source)).getElementType()
               : first.getType()));
    const Copy &copy = copies.emplace_back(builder, indices, name, *footprint,
                                           first.getType());
    emitCopyLoops(
        builder, indices, loc, copy.box, first.getType(),
        [&](OpBuilder &body, ArrayRef<Expr> point) {
          SmallVector<Value> at = indices.emit(body, loc, point);
          Value element;
          if (tensor)
            element = memref::LoadOp::create(
                body, loc, tensor->memref,
                emitPosition(body, indices, loc, *tensor, at));
          else
            element = nest::LoadOp::create(body, loc, read.getResultTypes(),
                                           buffers.at(source), at)
                          .getResult(value);
          memref::StoreOp::create(body, loc, element, copy.memref,
                                  copy.emitPosition(body, indices, point));
        });
  }
  size_t numInputs = copies.size();
  for (Type type : op.getResultTypes()) {
    copies.emplace_back(builder, indices, name, box, type);
    types.push_back(getTypeCode(type));
  }

  SmallVector<Expr> origins;
  for (const Copy &copy : copies)
    for (Interval range : copy.box)
      origins.push_back(range.min);
  auto memrefs = llvm::map_to_vector(copies, std::mem_fn(&Copy::memref));
  Value status =
      nest::ExternOp::create(builder, builder.getI32Type(), op.getFunction(),
                             ArrayRef(memrefs).take_front(numInputs),
                             ArrayRef(memrefs).drop_front(numInputs),
                             indices.emit(builder, loc, origins), types);
  Failure refused(Status::ExternFailed, loc);
  refused << "the extern function " << op.getFunctionAttr() << " has returned "
          << indices.read(arith::IndexCastOp::create(
                 builder, builder.getIndexType(), status))
          << " for " << box << " of '" << name << "'";
  Value zero = arith::ConstantIntOp::create(builder, 0, 32);
  refused.unless(
      builder, indices,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, status, zero));

  emitCopyLoops(
      builder, indices, loc, box, op.getType(0),
      [&](OpBuilder &body, ArrayRef<Expr> point) {
        SmallVector<Value> values;
        for (const Copy &copy : llvm::drop_begin(copies, numInputs))
          values.push_back(memref::LoadOp::create(
              body, loc, copy.memref, copy.emitPosition(body, indices, point)));
        nest::StoreOp::create(
            body, loc, name, values, buffers.at(graph::Nodes::getName(stage)),
            indices.emit(body, loc, point), /*combiners=*/nullptr,
            /*atomic=*/false, definition.streams);
      });
  return success();
}
