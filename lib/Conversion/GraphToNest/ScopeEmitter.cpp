//===- ScopeEmitter.cpp - Emit a graph's pipelines ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScopeEmitter.h"

#include "BoxLoops.h"
#include "Transforms/Graph/Subgraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

Value ScopeEmitter::allocate(Operation *node) {
  const TensorInfo &info = binder.getInfo(node);
  RankedTensorType whole = nodes.getTensorType(node);
  MemRefType type =
      getDenseType(info.part.empty() ? whole : getPartType(whole));
  SmallVector<Value> extents;
  Box box = info.getStoredBox(indices.getContext());
  for (auto [dim, range] : llvm::enumerate(box.dims))
    if (type.isDynamicDim(dim))
      extents.push_back(
          indices.emit(builder, node->getLoc(), range.getExtent()));
  return nest::AllocOp::create(builder, node->getLoc(), type,
                               Nodes::getName(node).getValue(), extents,
                               nest::MemoryAttr());
}

void ScopeEmitter::emitCopy(Operation *node, Value source, Value target) {
  Location loc = node->getLoc();
  auto type = cast<MemRefType>(target.getType());
  SmallVector<Interval> box =
      binder.getInfo(node).getBox(indices.getContext()).dims;
  auto copyPoint = [&](OpBuilder &body, ValueRange point) {
    Value value = memref::LoadOp::create(body, loc, source, point);
    memref::StoreOp::create(body, loc, value, target, point);
  };
  // A launch can fail, and so must not write a variable.
  if (isCopiedOnGpu(node) && !target.getDefiningOp<nest::VariableOp>())
    emitGridOver(builder, indices, loc, box, copyPoint);
  else if (offloads || (source.getType() == type && type.hasStaticShape() &&
                        type.getLayout().isIdentity()))
    memref::CopyOp::create(builder, loc, source, target);
  else
    emitCopyLoops(builder, indices, loc, box, type.getElementType(),
                  [&](OpBuilder &body, ArrayRef<Expr> point) {
                    copyPoint(body, indices.emit(body, loc, point));
                  });
}

void ScopeEmitter::emitCrop(Operation *node, ArrayRef<Interval> window,
                            Value target) {
  Location loc = node->getLoc();
  const TensorInfo &source = binder.getInfo(node);
  emitCopyLoops(builder, indices, loc, window, getElementTypeOrSelf(target),
                [&](OpBuilder &body, ArrayRef<Expr> point) {
                  SmallVector<Expr> from, to;
                  for (auto [dim, coordinate] : llvm::enumerate(point)) {
                    from.push_back(source.getPosition(dim, coordinate));
                    to.push_back(coordinate - window[dim].min);
                  }
                  Value value = memref::LoadOp::create(
                      body, loc, source.memref, indices.emit(body, loc, from));
                  memref::StoreOp::create(body, loc, value, target,
                                          indices.emit(body, loc, to));
                });
}

void ScopeEmitter::bindMemRef(Operation *node, Value memref) {
  TensorInfo info = binder.getInfo(node);
  info.memref = memref;
  if (isa<graph::AliasOp>(node)) {
    const TensorInfo &origin = binder.getInfo(binder.getOrigin(node));
    info.parameter = origin.parameter;
    info.part = origin.part;
  } else if (isa<graph::CarryOp, graph::FinalOp>(node) &&
             isIntegerScalar(nodes.getTensorType(node))) {
    info.parameter = binder.loadParameter(node, memref);
  }
  binder.tensors.add(Nodes::getName(node), info);
}

void ScopeEmitter::bindMemRefs(ArrayRef<Operation *> order,
                               const MemRefs &places) {
  for (Operation *node : order) {
    if (isa<graph::AliasOp>(node))
      bindMemRef(node, binder.getInfo(binder.getOrigin(node)).memref);
    else if (isa<graph::RealizeOp>(node))
      bindMemRef(node,
                 places.contains(node) ? places.at(node) : allocate(node));
  }
}

/// Later pipelines take the integer scalars of this one for parameters.
void ScopeEmitter::loadParameters(ArrayRef<Operation *> order) {
  for (Operation *node : order) {
    if (isa<graph::AliasOp>(node)) {
      bindMemRef(node, binder.getInfo(node).memref);
    } else if (auto realize = dyn_cast<graph::RealizeOp>(node);
               realize && isIntegerScalar(realize.getType())) {
      TensorInfo info = binder.getInfo(node);
      info.parameter = binder.loadParameter(node, info.memref);
      binder.tensors.add(realize.getSymNameAttr(), info);
    }
  }
}

/// A graph of `realizes` and their stages, which is fed what was computed
/// before.
FailureOr<graph::GraphOp>
ScopeEmitter::extractPipeline(ArrayRef<Operation *> realizes) {
  SetVector<Operation *> reached(llvm::from_range, realizes);
  DenseSet<Operation *> computed(llvm::from_range, realizes);
  schedule.getBody()->walk([&](Operation *directive) {
    directive->getAttrDictionary().walk([&](graph::ExtentAtomAttr atom) {
      const TensorInfo *info =
          atom.getNode() ? binder.tensors.lookup(atom.getNode().getAttr())
                         : nullptr;
      if (info && info->memref && !scopes.getLoop(nodes.lookup(atom.getNode())))
        reached.insert(nodes.lookup(atom.getNode()));
    });
  });
  SmallVector<Attribute> feeds, fetches;
  for (size_t next = 0; next < reached.size(); ++next) {
    Operation *node = reached[next];
    // What follows from constants and variables is worth recognizing.
    bool isFed =
        Nodes::isTensor(node) && !computed.contains(binder.getOrigin(node)) &&
        !isa<graph::ConstantOp, graph::VariableOp>(binder.getOrigin(node));
    (isFed ? feeds : fetches).push_back(Nodes::getRef(node));
    if (!isFed)
      for (const Dependency &edge : scopes.getGraph().getDependencies(node))
        reached.insert(edge.node);
  }

  graph::GraphOp whole = nodes.getGraph();
  std::string name = (whole.getSymName() + "/" + Twine(numPipelines++)).str();
  while (symbols.lookup(name))
    name += '_';
  OpBuilder before(whole);
  FailureOr<Subgraph> part = extractSubgraph(
      before, builder.getStringAttr(name), scopes.getGraph(), schedule,
      builder.getArrayAttr(feeds), builder.getArrayAttr(fetches));
  if (failed(part))
    return failure();
  symbols.insert(part->graph);
  return part->graph;
}

LogicalResult ScopeEmitter::emitPipeline(ArrayRef<Operation *> realizes,
                                         ArrayRef<Interval> window) {
  if (scopes.hasLoops() && realizes.empty())
    return success();
  FailureOr<graph::GraphOp> graph =
      scopes.hasLoops() ? extractPipeline(realizes) : nodes.getGraph();
  if (failed(graph))
    return failure();
  auto pipeline = nest::PipelineOp::create(builder, Nodes::getRef(*graph));
  auto inside = OpBuilder::atBlockEnd(pipeline.getBody());
  for (Operation &node : graph->getOps()) {
    if (!Nodes::isTensor(&node))
      continue;
    const TensorInfo &info = *binder.tensors.lookup(Nodes::getName(&node));
    Location loc = node.getLoc();
    auto emitEnds = [&](ArrayRef<Interval> ranges) {
      SmallVector<Value> ends;
      for (Interval range : ranges)
        ends.append(indices.emit(inside, loc, {range.min, range.max + 1}));
      return ends;
    };
    SmallVector<Value> extents = indices.emit(inside, loc, info.extents), ends,
                       part = emitEnds(info.part);
    if (isa<graph::RealizeOp>(node))
      ends = part.empty() ? emitEnds(window) : part;
    nest::TensorOp::create(
        inside, loc, Nodes::getRef(&node), info.memref, extents,
        info.parameter ? indices.emit(inside, loc, info.parameter) : Value(),
        ends, part);
  }
  return success();
}

LogicalResult ScopeEmitter::emitScope(ArrayRef<Operation *> order,
                                      const MemRefs &places) {
  std::map<unsigned, SmallVector<Operation *>> phases;
  for (Operation *node : order)
    phases[scopes.getPhase(node)].push_back(node);
  phases.try_emplace(0);
  for (ArrayRef<Operation *> phase : llvm::make_second_range(phases)) {
    bindMemRefs(phase, places);
    if (failed(emitPipeline(
            llvm::filter_to_vector(phase, llvm::IsaPred<graph::RealizeOp>))))
      return failure();
    if (scopes.hasLoops())
      loadParameters(phase);
    for (Operation *node : phase)
      if (auto repeat = dyn_cast<graph::RepeatOp>(node);
          repeat && failed(emitLoop(repeat)))
        return failure();
  }
  return success();
}
