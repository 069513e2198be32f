//===- TensorTable.cpp - What is known of each tensor node ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/TensorTable.h"

using namespace mlir;
using namespace mlir::weft;

Box TensorInfo::getBox(ExprContext &context) const {
  Box box = {{}, context.getTrue()};
  for (Expr extent : extents)
    box.dims.push_back({context.getConstant(0), extent - 1});
  return box;
}

Box TensorInfo::getStoredBox(ExprContext &context) const {
  Box box = getBox(context);
  for (auto [dim, held] : llvm::zip(box.dims, part))
    dim.max = held.max - held.min;
  return box;
}

Box TensorInfo::getWindow(ExprContext &context) const {
  Box box = getBox(context);
  // Where the box has points, `max(extent, 0)` is just the extent.
  Expr empty = context.getConstant(-1);
  for (Interval &dim : box.dims)
    if (SmallVector<Expr> parts = distribute(dim.max, ExprKind::Max);
        parts.size() == 2 && llvm::is_contained(parts, empty))
      dim.max = parts[0] == empty ? parts[1] : parts[0];
  for (auto [dim, part] : llvm::zip(box.dims, window))
    dim = intersect(dim, part);
  box.condition = box.getNonEmptyCondition();
  return box;
}

void TensorTable::addUnknowns() {
  Interval anyExtent = {context.getConstant(0),
                        context.getConstant(maxTensorExtent)};
  for (Operation &node : *nodes.getGraph().getBody()) {
    RankedTensorType type = nodes.getTensorType(&node);
    if (!type)
      continue;
    TensorInfo info;
    for (int64_t extent : type.getShape())
      info.extents.push_back(ShapedType::isDynamic(extent)
                                 ? context.createSymbol({}, anyExtent)
                                 : context.getConstant(extent));
    if (isIntegerScalar(type))
      info.parameter = context.createSymbol({});
    add(graph::Nodes::getName(&node), std::move(info));
  }
}

LogicalResult TensorTable::addBindings(nest::PipelineOp pipeline,
                                       IndexReader &indices) {
  for (auto tensor : pipeline.getOps<nest::TensorOp>()) {
    Value parameter = tensor.getParameter();
    TensorInfo info = {tensor.getMemref(), indices.read(tensor.getExtents()),
                       parameter ? indices.read(parameter) : Expr()};
    auto readRanges = [&](ValueRange ends) {
      SmallVector<Interval, 0> ranges;
      for (; !ends.empty(); ends = ends.drop_front(2))
        ranges.push_back(indices.readRange(ends[0], ends[1]));
      return ranges;
    };
    info.window = readRanges(tensor.getWindow());
    info.part = readRanges(tensor.getPart());
    add(tensor.getNodeAttr().getAttr(), std::move(info));
  }
  for (Operation &node : *nodes.getGraph().getBody()) {
    RankedTensorType type = nodes.getTensorType(&node);
    const TensorInfo *info = lookup(graph::Nodes::getName(&node));
    if (type ? !info || int64_t(info->extents.size()) != type.getRank()
             : !!info)
      return emitError(pipeline.getLoc(), "the pipeline does not bind '")
             << graph::Nodes::getName(&node).getValue()
             << "' as it is declared";
  }
  return success();
}

FailureOr<Expr> TensorTable::evaluate(graph::ExtentAttr extent,
                                      Location loc) const {
  SmallVector<Expr> atoms;
  for (graph::ExtentAtomAttr atom : extent.getAtoms()) {
    if (!atom.getNode()) {
      Expr &extreme = atoms.emplace_back();
      for (Attribute operand : atom.getOperands()) {
        FailureOr<Expr> next = evaluate(cast<graph::ExtentAttr>(operand), loc);
        if (failed(next))
          return failure();
        extreme = !extreme          ? *next
                  : atom.getIsMin() ? min(extreme, *next)
                                    : max(extreme, *next);
      }
      continue;
    }
    StringRef name = atom.getNode().getValue();
    FailureOr<Operation *> node = nodes.resolve(name, loc);
    if (failed(node))
      return failure();
    const TensorInfo *info = lookup(atom.getNode().getAttr());
    if (std::optional<unsigned> dim = atom.getDimension()) {
      if (!info || *dim >= info->extents.size())
        return emitError(loc, "'")
               << name << "' is no tensor with a dimension " << *dim;
      atoms.push_back(info->extents[*dim]);
      continue;
    }
    if (!info || !info->parameter)
      return emitError(loc, "the value of '")
             << name
             << "' is not known before the run; use an integer scalar that is "
                "fed, or whose default is a constant";
    auto type = cast<IntegerType>(nodes.getTensorType(*node).getElementType());
    bool needsZeroExtension =
        type.getWidth() == 1 || (type.isUnsigned() && type.getWidth() < 64);
    atoms.push_back(needsZeroExtension
                        ? mod(info->parameter, int64_t(1) << type.getWidth())
                        : info->parameter);
  }
  if (Expr result = fromAffine(context, extent.getExpr(), {}, atoms))
    return result;
  return emitError(loc, "this extent divides by something that may not be "
                        "positive");
}

FailureOr<Interval> TensorTable::evaluate(Attribute lower, Attribute upper,
                                          Location loc) const {
  FailureOr<Expr> start = evaluate(cast<graph::ExtentAttr>(lower), loc);
  if (failed(start))
    return failure();
  FailureOr<Expr> end = evaluate(cast<graph::ExtentAttr>(upper), loc);
  if (failed(end))
    return failure();
  return Interval{*start, *end - 1};
}
