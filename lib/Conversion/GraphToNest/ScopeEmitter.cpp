//===- ScopeEmitter.cpp - Emit a graph's pipelines ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScopeEmitter.h"

#include "Transforms/Graph/Subgraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

Value ScopeEmitter::allocate(Operation *node) {
  MemRefType type = getDenseType(nodes.getTensorType(node));
  SmallVector<Value> extents;
  for (auto [dim, extent] : llvm::enumerate(binder.getInfo(node).extents))
    if (type.isDynamicDim(dim))
      extents.push_back(indices.emit(builder, node->getLoc(), extent));
  return nest::AllocOp::create(builder, node->getLoc(), type,
                               Nodes::getName(node).getValue(), extents,
                               nest::MemoryAttr());
}

/// The lanes of a copy fill the widest vector. LLVM splits that where it must.
static int64_t getCopyLanes(MemRefType type) {
  constexpr int64_t vectorBits = 512;
  return vectorBits / std::max<int64_t>(type.getElementTypeBitWidth(), 8);
}

void ScopeEmitter::emitCopy(Operation *node, Value source, Value target) {
  Location loc = node->getLoc();
  auto type = cast<MemRefType>(target.getType());
  if (offloads || (source.getType() == type && type.hasStaticShape() &&
                   type.getLayout().isIdentity())) {
    memref::CopyOp::create(builder, loc, source, target);
    return;
  }

  auto copyPoint = [&](OpBuilder &body, ValueRange point) {
    Value value = memref::LoadOp::create(body, loc, source, point);
    memref::StoreOp::create(body, loc, value, target, point);
  };
  SmallVector<Interval> ranges =
      binder.getInfo(node).getBox(indices.getContext()).dims;
  constexpr int64_t maxScalarWidth = 4;
  if (ranges.empty() || holds(-ranges.back().getExtent() + maxScalarWidth))
    return emitLoopsOver(builder, indices, loc, ranges, copyPoint);

  int64_t lanes = getCopyLanes(type);
  Expr width = ranges.back().getExtent();
  ranges.back().max = ceilDiv(width, lanes) - 1;
  emitLoopsOver(
      builder, indices, loc, ranges, [&](OpBuilder &body, ValueRange outer) {
        Expr first = indices.read(outer.back()) * lanes;
        Value zero = indices.emit(body, loc, 0);
        auto loop = nest::ForOp::create(
            body, loc, nest::LoopKind::Vector, zero,
            indices.emit(body, loc, min(width - first, lanes)));
        body.setInsertionPointToEnd(loop.getBody());
        SmallVector<Value> point(outer);
        point.back() =
            indices.emit(body, loc, first + indices.read(loop.getVariable()));
        copyPoint(body, point);
      });
}

void ScopeEmitter::bindMemRef(Operation *node, Value memref) {
  TensorInfo info = binder.getInfo(node);
  info.memref = memref;
  if (isa<graph::AliasOp>(node))
    info.parameter = binder.getInfo(binder.getOrigin(node)).parameter;
  else if (isa<graph::CarryOp, graph::FinalOp>(node) &&
           isIntegerScalar(nodes.getTensorType(node)))
    info.parameter = binder.loadParameter(node, memref);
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
    SmallVector<Value> extents = indices.emit(inside, loc, info.extents), ends;
    if (isa<graph::RealizeOp>(node))
      for (Interval range : window)
        ends.append(indices.emit(inside, loc, {range.min, range.max + 1}));
    nest::TensorOp::create(
        inside, loc, Nodes::getRef(&node), info.memref, extents,
        info.parameter ? indices.emit(inside, loc, info.parameter) : Value(),
        ends);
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
