//===- PartBinder.cpp - The boxes of an entry with windows ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PartBinder.h"

#include "Support/Diagnostics.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

/// A symbol that is known to be a valid extent.
Expr PartBinder::limit(Value value, Operation *node, StringRef what,
                       size_t dim) {
  return indices.read(arith::MinUIOp::create(
      builder, nameAs(node, what, ", " + Twine(dim)), value,
      indices.emit(builder, builder.getLoc(), maxTensorExtent)));
}

SmallVector<Expr> PartBinder::readFrame(Operation *node, StringRef what) {
  Location loc = node->getLoc();
  SmallVector<Expr> given, numbers;
  Value areValid;
  while (given.size() < nodes.getRank(node)) {
    Value word = memref::LoadOp::create(builder, frames,
                                        indices.emit(builder, loc, numRead++));
    Value number =
        arith::IndexCastOp::create(builder, builder.getIndexType(), word);
    Value isValid =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, number,
                              indices.emit(builder, loc, maxTensorExtent));
    areValid =
        areValid ? arith::AndIOp::create(builder, areValid, isValid) : isValid;
    given.push_back(indices.read(number));
    numbers.push_back(limit(number, node, what, numbers.size()));
  }
  Failure invalid(Status::WrongShape, loc);
  invalid << "origins and extents must lie between 0 and 2^44, but "
          << Nodes::getName(node) << " gets " << given;
  if (areValid)
    invalid.unless(builder, indices, areValid);
  return numbers;
}

static Expr containsAll(ArrayRef<Interval> outer, ArrayRef<Interval> inner,
                        ExprContext &context) {
  Expr fits = context.getTrue();
  for (auto [around, within] : llvm::zip_equal(outer, inner))
    fits = both(fits, contains(around, within));
  return fits;
}

LogicalResult PartBinder::bindFeed(Operation *node, Value argument) {
  feedOrigins[node] = readFrame(node, "origin");
  return nodes.getRank(node) == 0
             ? binder.bindFeed(node, argument)
             : binder.bindFeed(node, readFrame(node, "dim"));
}

FailureOr<PartBinder::Ranges> PartBinder::addWindow(Operation *node) {
  SmallVector<Expr> origin = readFrame(node, "origin"),
                    extents = readFrame(node, "window");
  Ranges window;
  for (auto [start, extent] : llvm::zip_equal(origin, extents))
    window.push_back({start, start + extent - 1});
  Box all = getWhole(node);
  Failure outside(Status::WrongShape, node->getLoc());
  outside << "the window " << window << " does not lie within "
          << Nodes::getName(node) << ", which has " << all.dims;
  if (failed(
          outside.unless(builder, indices,
                         containsAll(all.dims, window, indices.getContext()))))
    return failure();

  for (Operation *typed : {node, binder.getOrigin(node)})
    for (auto [range, full, extent] : llvm::zip_equal(
             window, all.dims, nodes.getTensorType(typed).getShape()))
      if (isNeverCut(extent))
        range = full;
  Box box = {llvm::to_vector<4>(window), indices.getContext().getTrue()};
  box.condition = box.getNonEmptyCondition();
  auto [entry, isFirst] = asked.try_emplace(binder.getOrigin(node), box);
  if (!isFirst)
    entry->second = hull(entry->second, box);
  return window;
}

/// What a loop touches or, unless the graph `hasBounds`, what anything reads.
DenseSet<Operation *> PartBinder::findWhole(bool hasBounds) const {
  DenseSet<Operation *> found;
  for (Operation *node : llvm::reverse(scopes.getGraph().getOrder())) {
    if (scopes.getLoop(node) || isa<graph::RepeatOp, graph::LoopOp>(node) ||
        (!hasBounds && isa<graph::DefinitionOpInterface>(node)))
      found.insert(node);
    if (found.contains(node))
      for (const Dependency &edge : scopes.getGraph().getDependencies(node))
        if (edge.kind != Dependency::Kind::Shape)
          found.insert(edge.node);
  }
  return found;
}

/// A box that is valid even if it is not needed: it is then empty.
PartBinder::Ranges PartBinder::settle(Operation *node,
                                      const RootRegions::Uses &uses) {
  Box all = getWhole(node);
  Ranges ranges(all.dims.begin(), all.dims.end());
  if (whole.contains(node))
    return ranges;
  const auto *use = uses.find(node);
  Expr zero = indices.getConstant(0);
  for (auto [dim, range] : llvm::enumerate(ranges)) {
    if (isNeverCut(nodes.getTensorType(node).getDimSize(dim)))
      continue;
    auto ifNeeded = [&, dim = dim](Expr number, StringRef what) {
      Expr settled = select(use->second.condition, number, zero);
      return limit(indices.emit(builder, node->getLoc(), settled), node, what,
                   dim);
    };
    if (use == uses.end()) {
      range = {zero, zero - 1};
      continue;
    }
    Expr start = ifNeeded(use->second.dims[dim].min, "origin");
    range = {start,
             start + ifNeeded(use->second.dims[dim].getExtent(), "window") - 1};
  }
  return ranges;
}

void PartBinder::findParts(schedule::ScheduleOp schedule) {
  whole = findWhole(/*hasBounds=*/true);
  DenseSet<Operation *> realizes;
  SmallVector<Operation *> uncut;
  for (Operation *node : scopes.getNodes(nullptr)) {
    if (isa<graph::RealizeOp>(node) && !whole.contains(node))
      realizes.insert(node);
    if (Nodes::isTensor(node) && !canCut(node))
      uncut.push_back(node);
  }
  for (Operation *node : uncut)
    asked[node] = binder.getInfo(node).getWindow(indices.getContext());

  std::optional<RootRegions::Uses> uses;
  {
    // A range may depend on a computed scalar. Any other fault is reported
    // later.
    ThreadDiagnosticHandler silence(builder.getContext());
    uses = RootRegions::findUses(
        scopes.getGraph(), binder.tensors, schedule,
        [&](Expr large) {
          return indices.read(indices.emit(builder, builder.getLoc(), large));
        },
        realizes, asked);
  }
  if (!uses) {
    whole = findWhole(/*hasBounds=*/false);
    uses = asked;
  }
  whole.insert_range(uncut);

  for (Operation *feed : feedOrigins.keys())
    needs[feed] = settle(feed, *uses);
  for (Operation *node : scopes.getNodes(nullptr)) {
    if (!isa<graph::RealizeOp>(node) || whole.contains(node))
      continue;
    // An output can hold a realize of which nothing needs more.
    const auto *own = asked.find(node);
    TensorInfo info = binder.getInfo(node);
    if (own != asked.end() &&
        llvm::equal(own->second.dims, uses->lookup(node).dims, isSame))
      info.part.assign(own->second.dims.begin(), own->second.dims.end());
    else
      info.part = settle(node, *uses);
    binder.tensors.add(Nodes::getName(node), std::move(info));
  }
}

LogicalResult PartBinder::bindPart(Operation *node, Value argument) {
  if (nodes.getRank(node) == 0)
    return success();
  Location loc = node->getLoc();
  ExprContext &context = indices.getContext();
  Box all = getWhole(node);
  Ranges part;
  for (auto [dim, start] : llvm::enumerate(feedOrigins[node]))
    part.push_back(
        {start, start +
                    limit(memref::DimOp::create(builder, argument, dim), node,
                          "part", dim) -
                    1});
  Failure outside(Status::WrongShape, loc), tooSmall(Status::OutOfBounds, loc);
  outside << "the part " << part << " does not lie within "
          << Nodes::getName(node) << ", which has " << all.dims;
  tooSmall << "the windows need " << needs[node] << " of "
           << Nodes::getName(node) << ", but its part has just " << part;

  Expr isNeeded = context.getTrue(), hasUncut = isNeeded;
  for (auto [range, needed, extent] : llvm::zip_equal(
           part, needs[node], nodes.getTensorType(node).getShape())) {
    if (!whole.contains(node) && !isNeverCut(extent)) {
      isNeeded = both(isNeeded, needed.max - needed.min);
      continue;
    }
    hasUncut = both(hasUncut, contains(range, needed));
  }
  if (failed(outside.unless(builder, indices,
                            containsAll(all.dims, part, context))) ||
      failed(tooSmall.unless(
          builder, indices,
          both(hasUncut, either(negate(isNeeded),
                                containsAll(part, needs[node], context))))))
    return failure();

  TensorInfo info = binder.getInfo(node);
  if (!whole.contains(node))
    for (auto [range, full, extent] :
         llvm::zip_equal(part, all.dims, nodes.getTensorType(node).getShape()))
      info.part.push_back(isNeverCut(extent) ? full : range);
  info.memref = binder.checkArgument(node, argument, "feed", info.part);
  binder.tensors.add(Nodes::getName(node), std::move(info));
  return success();
}
