//===- RegionInference.cpp - Regions from the reads that need them --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegionInference.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

static std::optional<ValueRange> getSubscripts(Operation *op) {
  return TypeSwitch<Operation *, std::optional<ValueRange>>(op)
      .Case<nest::LoadOp, nest::StoreOp, memref::LoadOp>(
          [](auto access) { return ValueRange(access.getIndices()); })
      .Default([](Operation *) { return std::nullopt; });
}

static bool isAtRoot(Operation *op) {
  return !op->getParentOfType<nest::ForOp>();
}

/// The range of `symbol` while `scope` runs once, if it varies there.
std::optional<Interval> RegionInference::getRangeWithin(Block *scope,
                                                        Expr symbol) {
  Value value = symbol.getValue();
  Operation *owner = value.getDefiningOp();
  if (!owner)
    owner = value.getParentBlock()->getParentOp();
  if (!scope->findAncestorOpInBlock(*owner))
    return std::nullopt;
  auto assume = dyn_cast<nest::AssumeOp>(owner);
  if (!assume)
    return symbol.getBounds();
  if (auto found = assumedRanges.find({scope, symbol});
      found != assumedRanges.end())
    return found->second;

  auto within = [&](Expr inner) { return getRangeWithin(scope, inner); };
  Interval range = getRange(symbol.getBounds(), within);
  // A coordinate covers its whole range, unless the scope is one of its loops.
  if (auto produce = assume->getParentOfType<nest::ProduceOp>();
      produce && produce->isAncestor(scope->getParentOp()))
    range = intersect(getRange(indices.read(assume.getValue()), within), range);
  assumedRanges[{scope, symbol}] = range;
  return range;
}

SmallVector<Expr> RegionInference::getGuards(Operation *op, Block *scope) {
  SmallVector<Expr> guards;
  for (; op->getBlock() != scope && op->getParentOp(); op = op->getParentOp()) {
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (!branch)
      continue;
    Expr condition = indices.readCondition(branch.getCondition());
    if (condition && op->getBlock() == branch.elseBlock())
      condition = negate(condition);
    guards.push_back(condition);
  }
  return guards;
}

/// The box of the accesses to `buffer` that `counts`, while `scope` runs once.
/// `counts` is given the access's ancestor in `scope`.
std::optional<Box>
RegionInference::getFootprint(Value buffer, Block *scope,
                              function_ref<bool(Operation *)> counts) {
  // The accesses of one body are merged first, while they still differ by
  // constants.
  llvm::MapVector<Block *, Box> bodies;
  for (Operation *user : buffer.getUsers()) {
    std::optional<ValueRange> subscripts = getSubscripts(user);
    Operation *ancestor =
        subscripts ? scope->findAncestorOpInBlock(*user) : nullptr;
    if (!ancestor || !counts(ancestor))
      continue;
    Box point = {{}, indices.getContext().getTrue()};
    for (Expr subscript : indices.read(*subscripts))
      point.dims.push_back({subscript, subscript});
    auto [entry, isFirst] = bodies.try_emplace(user->getBlock(), point);
    if (!isFirst)
      entry->second = hull(entry->second, point);
  }

  std::optional<Box> footprint;
  for (auto &[body, points] : bodies) {
    // A user's own conditions, and specializations, do not narrow regions.
    for (Operation *op = &body->front(); op->getBlock() != scope;
         op = op->getParentOp()) {
      auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
      Expr guard = branch && !branch.elseBlock()
                       ? indices.readCondition(branch.getCondition())
                       : Expr();
      if (guard && llvm::none_of(guard.getSymbols(), [](Expr symbol) {
            return symbol.getValue().getDefiningOp<nest::AssumeOp>();
          }))
        points.condition = both(points.condition, guard);
    }
    Box box = getRange(
        points, [&](Expr symbol) { return getRangeWithin(scope, symbol); });
    footprint = footprint ? hull(*footprint, box) : box;
  }
  return footprint;
}

/// Drops the bounds that have grown too large. They can grow with each stage of
/// a chain, and the cost of proofs with their square.
namespace {
/// Bounds an expression without its selections, by taking the worse side.
class Relaxer {
public:
  Expr relax(Expr expr, bool isUpper) {
    if (Expr known = relaxed[isUpper].lookup(expr))
      return known;
    Expr result = expr.getContext().getConstant(expr.getOffset());
    for (auto [atom, coefficient] : expr.getTerms())
      result =
          result + relaxAtom(atom, isUpper == (coefficient > 0)) * coefficient;
    return relaxed[isUpper][expr] = result;
  }

private:
  Expr relaxAtom(Expr atom, bool isUpper) {
    bool isSelect = atom.is(ExprKind::Select);
    if (!isSelect && !atom.is(ExprKind::Min) && !atom.is(ExprKind::Max))
      return atom;
    bool takesMax = isSelect ? isUpper : atom.is(ExprKind::Max);
    Expr result;
    for (Expr operand : atom.getOperands().drop_front(isSelect)) {
      Expr part = relax(operand, isUpper);
      result = !result    ? part
               : takesMax ? max(result, part)
                          : min(result, part);
    }
    return result;
  }

  std::array<DenseMap<Expr, Expr>, 2> relaxed;
};
} // namespace

void RegionInference::coarsen(nest::RegionOp region, Box &box) {
  constexpr unsigned maxSize = 96;
  for (auto [dim, range] : llvm::enumerate(box.dims)) {
    bool isCoarser = false;
    for (Expr *end : {&range.min, &range.max}) {
      if (!*end || end->getSize() <= maxSize)
        continue;
      isCoarser = true;
      *end = Relaxer().relax(*end, end == &range.max);
      if (end->getSize() > maxSize || end->is(ExprKind::Overflow))
        *end = {};
    }
    if (isCoarser)
      noteCoarsened(region, dim);
  }
  if (box.condition.getSize() > maxSize)
    box.condition = indices.getContext().getTrue();
}

Box RegionInference::confine(nest::RegionOp region, const Box &box) {
  Box kept = box;
  for (int32_t dim : region.getFixed())
    kept.dims[dim] = {};
  Box result = intersect(kept, getLimit(region));
  for (Expr guard : getGuards(region, nullptr))
    if (guard)
      result.condition = assuming(guard, result.condition);
  return result;
}

void RegionInference::inferRegion(nest::RegionOp region) {
  Block *scope = region->getBlock();
  Value buffer = region.getBuffer();
  Box limit = getLimit(region);

  Box box;
  StageState &stage = stages[buffer];
  if (isAtRoot(region)) {
    stage.live = box = limit;
  } else if (!stage.latest) {
    // This is the last definition, so it serves the consumers.
    Operation *own = region.getProduce();
    std::optional<Box> reads = getFootprint(
        buffer, scope, [&](Operation *op) { return own->isBeforeInBlock(op); });
    if (reads)
      coarsen(region, *reads);
    stage.live = confine(
        region,
        reads.value_or(Box{limit.dims, indices.getContext().getFalse()}));
    box = chooseRegion(region, stage.live);
  } else {
    Operation *next = stage.latest.getProduce();
    box = boxes.at(stage.latest);
    if (std::optional<Box> touched = getFootprint(
            buffer, scope, [&](Operation *op) { return op == next; })) {
      coarsen(region, *touched);
      // An update stays within its region in the dimensions that are pure.
      for (auto [dim, range] : llvm::enumerate(touched->dims))
        if (!llvm::is_contained(stage.latest.getImpure(), int32_t(dim)))
          range = box.dims[dim];
      touched->condition = box.condition;
      box = hull(box, *touched);
    }
    box = confine(region, box);
    for (int32_t dim : stage.latest.getImpure())
      stage.live.dims[dim] = hull(stage.live.dims[dim], box.dims[dim]);
  }
  stage.latest = region;

  boxes[region] = box;
  indices.bind(region.getNeeded(), box.condition);
  for (auto [dim, range] : llvm::enumerate(box.dims)) {
    indices.bind(region.getBounds()[2 * dim], range.min);
    indices.bind(region.getBounds()[2 * dim + 1], range.max + 1);
  }
}

void RegionInference::inferPrefetch(nest::PrefetchOp prefetch) {
  std::optional<Box> box =
      getFootprint(prefetch.getSource(), prefetch->getBlock(),
                   [](Operation *) { return true; });
  if (!box || prefetch.getDistance() == 0)
    return;
  Box limit = indices.readBox(prefetch.getLower(), prefetch.getUpper());
  for (auto [range, fallback] : llvm::zip(box->dims, limit.dims))
    range = range.isBounded() ? range : fallback;
  Expr variable =
      indices.read(cast<nest::ForOp>(prefetch->getParentOp()).getVariable());
  boxes[prefetch] = intersect(
      substitute(*box, variable, variable + int64_t(prefetch.getDistance())),
      limit);
}

/// Consumers follow their producers, so the walk runs backwards. It settles a
/// group's regions before it enters the loops that use them.
void RegionInference::inferWithin(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    if (isa<nest::ProduceOp>(op))
      for (Operation *before = op.getPrevNode();
           before && !isa<nest::ProduceOp>(before);
           before = before->getPrevNode())
        if (auto region = dyn_cast<nest::RegionOp>(before))
          inferRegion(region);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        inferWithin(inner);

    if (auto prefetch = dyn_cast<nest::PrefetchOp>(op))
      inferPrefetch(prefetch);
    auto storage = dyn_cast<nest::StorageOp>(op);
    if (!storage || isAtRoot(storage) || !stages.contains(storage))
      continue;
    const StageState &stage = stages.at(storage);
    Box all = stage.live;
    if (stage.latest->getBlock() != &block)
      all = intersect(
          getRange(all,
                   [&](Expr symbol) { return getRangeWithin(&block, symbol); }),
          getLimit(stage.latest));
    boxes[storage] = all;
  }
}

LogicalResult RegionInference::writeBack(Operation *op) {
  auto assign = [&](auto owner) {
    OpBuilder builder(op);
    BoxValues box = indices.emit(builder, op->getLoc(), boxes.at(op));
    owner.getLowerMutable().assign(box.lower);
    owner.getUpperMutable().assign(box.upper);
    return box.condition;
  };
  if (auto prefetch = dyn_cast<nest::PrefetchOp>(op)) {
    if (prefetch.getDistance() != 0 && !boxes.contains(op))
      return emitError(op->getLoc(), "nothing in this loop reads what it would "
                                     "prefetch");
    if (prefetch.getDistance() != 0)
      assign(prefetch);
    prefetch.setDistance(0);
  } else if (!boxes.contains(op)) {
    return success();
  } else if (auto storage = dyn_cast<nest::StorageOp>(op)) {
    storage.getConditionMutable().assign(assign(storage));
  } else if (auto region = dyn_cast<nest::RegionOp>(op)) {
    region.getConditionMutable().assign(assign(region));
    if (const StageState &stage = stages.at(region.getBuffer());
        stage.latest == region)
      return verifyRegion(region, stage.live);
  }
  return success();
}

LogicalResult RegionInference::run(Operation *function) {
  inferWithin(function->getRegion(0).front());
  WalkResult walk = function->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { return WalkResult(writeBack(op)); });
  return failure(walk.wasInterrupted() || failed(indices.finish(function)));
}
