//===- SkewRecurrences.cpp - Run recurrences along diagonals --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Schedule/Passes.h"

#include "Analysis/Recurrences.h"
#include "Rewrites.h"
#include "Transforms/Utils/Graphs.h"
#include "Transforms/Utils/Sizes.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SKEWRECURRENCESPASS
#include "Transforms/Schedule/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::weft::graph;

namespace {
class Skewer {
public:
  Skewer(Nodes &nodes, const Recurrence &recurrence);

  void skew(ArrayRef<int64_t> tiles);
  void fold();

private:
  Value emit(Size size) {
    return emitExtent(builder, nodes, sizes.toExtent(size));
  }
  Value apply(AffineExpr expr, ValueRange dims) {
    return expandWrapping(builder, builder.getLoc(), expr, dims);
  }
  Value both(Value lhs, Value rhs) {
    return lhs ? arith::AndIOp::create(builder, lhs, rhs) : rhs;
  }
  Value isWithin(Value index, Size first, Size end);
  Value isInDomain(ValueRange point);
  SmallVector<Value> select(Value condition, ValueRange ifTrue,
                            ValueRange ifFalse, bool isLikely);
  UpdateOp createUpdate(FlatSymbolRefAttr target, ArrayRef<StringRef> loops,
                        ArrayRef<Size> firsts, ArrayRef<Size> counts);
  Value enterBody(UpdateOp skewed, ValueRange point, IRMapping &mapping);
  UpdateOp createDiagonals(FlatSymbolRefAttr target, IRMapping &mapping,
                           Value &isInside);
  void mergeIntoStage(UpdateOp earlier);
  AffineMap getFrontMap(int64_t diagonalsBack) const;
  ValueRange readFront(StageOp front, ValueRange pure, Value diagonal,
                       int64_t diagonalsBack, Value lane);

  Nodes &nodes;
  const Recurrence &recurrence;
  UpdateOp update;
  StageOp stage;
  ImplicitLocOpBuilder builder;
  Sizes sizes;
  /// The range of the loop of each axis.
  std::array<Size, 2> lower, upper;
  unsigned laneAxis, otherAxis;
};
} // namespace

Skewer::Skewer(Nodes &nodes, const Recurrence &recurrence)
    : nodes(nodes), recurrence(recurrence), update(recurrence.update),
      stage(nodes.lookup<StageOp>(update.getStageAttr())),
      builder(update.getLoc(), update), sizes(update.getContext()),
      laneAxis(recurrence.laneAxis), otherAxis(1 - laneAxis) {
  for (unsigned axis : {0, 1}) {
    auto get = [&](ArrayAttr ends) {
      return sizes.fromExtent(
          cast<ExtentAttr>(ends.getValue().take_back(2)[axis]));
    };
    lower[axis] = get(update.getLowerBounds());
    upper[axis] = get(update.getUpperBounds());
  }
}

Value Skewer::isWithin(Value index, Size first, Size end) {
  using arith::CmpIPredicate;
  Value isAbove =
      arith::CmpIOp::create(builder, CmpIPredicate::sge, index, emit(first));
  return both(isAbove, arith::CmpIOp::create(builder, CmpIPredicate::slt, index,
                                             emit(end)));
}

/// `point` has the values of the two loops.
Value Skewer::isInDomain(ValueRange point) {
  Value hasRow = isWithin(point[0], lower[0], upper[0]);
  return both(hasRow, isWithin(point[1], lower[1], upper[1]));
}

SmallVector<Value> Skewer::select(Value condition, ValueRange ifTrue,
                                  ValueRange ifFalse, bool isLikely) {
  SmallVector<Value> values;
  for (auto [first, second] : llvm::zip_equal(ifTrue, ifFalse)) {
    auto choice = arith::SelectOp::create(builder, condition, first, second);
    if (isLikely)
      choice->setDiscardableAttr(likelyAttrName, builder.getUnitAttr());
    values.push_back(choice);
  }
  return values;
}

/// An update like the old one, with `loops` for its last two. Its `diagonal` is
/// empty if one of those is.
UpdateOp Skewer::createUpdate(FlatSymbolRefAttr target,
                              ArrayRef<StringRef> loops, ArrayRef<Size> firsts,
                              ArrayRef<Size> counts) {
  SmallVector<Attribute> names(update.getLoopNames().getValue().drop_back(2)),
      starts(update.getLowerBounds().getValue().drop_back(2)),
      ends(update.getUpperBounds().getValue().drop_back(2));
  Size least = sizes.min(upper[0] - lower[0], upper[1] - lower[1]);
  for (auto [position, name, first, count] :
       llvm::enumerate(loops, firsts, counts)) {
    names.push_back(builder.getStringAttr(name));
    starts.push_back(sizes.toExtent(first));
    Size runs = sizes.min(sizes.max(least, sizes.get(0)), sizes.get(1));
    ends.push_back(sizes.toExtent(
        position + 2 == loops.size() ? first + count * runs : first + count));
  }
  builder.setInsertionPoint(update);
  auto skewed = UpdateOp::create(
      builder, update.getSymName(), target, builder.getArrayAttr(names),
      builder.getArrayAttr(starts), builder.getArrayAttr(ends));
  GraphDialect::IndependentAttrHelper(builder.getContext())
      .setAttr(skewed, builder.getStrArrayAttr({"block", "lane"}));
  builder.setInsertionPointToEnd(skewed.getBody());
  return skewed;
}

/// Maps the old variables, and returns whether `point` lies in their ranges.
/// They are clamped, so that what is read stays in the same bounds.
Value Skewer::enterBody(UpdateOp skewed, ValueRange point, IRMapping &mapping) {
  Block::BlockArgListType old = update.getBody()->getArguments();
  mapping.map(old.drop_back(2), skewed.getBody()->getArguments());
  for (auto [axis, variable] : llvm::enumerate(old.take_back(2))) {
    Value clamped = point[axis];
    if (!isa<BlockArgument>(clamped)) {
      clamped = arith::MaxSIOp::create(builder, clamped, emit(lower[axis]));
      clamped = arith::MinSIOp::create(builder, clamped, emit(upper[axis] - 1));
    }
    mapping.map(variable, clamped);
  }
  return isInDomain(point);
}

UpdateOp Skewer::createDiagonals(FlatSymbolRefAttr target, IRMapping &mapping,
                                 Value &isInside) {
  int64_t slope = recurrence.slope;
  Size numLanes = upper[laneAxis] - lower[laneAxis];
  UpdateOp skewed = createUpdate(
      target, {"diagonal", "lane"},
      {lower[laneAxis] * slope + lower[otherAxis], lower[laneAxis]},
      {(numLanes - 1) * slope + upper[otherAxis] - lower[otherAxis], numLanes});
  Block::BlockArgListType loops = skewed.getBody()->getArguments().take_back(2);
  std::array<Value, 2> point;
  point[laneAxis] = loops[1];
  point[otherAxis] = apply(
      builder.getAffineDimExpr(0) - builder.getAffineDimExpr(1) * slope, loops);
  isInside = enterBody(skewed, point, mapping);
  return skewed;
}

void Skewer::skew(ArrayRef<int64_t> tiles) {
  IRMapping mapping;
  Value isInside;
  UpdateOp skewed;
  if (tiles.empty()) {
    skewed = createDiagonals(update.getStageAttr(), mapping, isInside);
  } else {
    // A block needs one more tile of the block above than its own place there.
    int64_t rows = tiles[0], columns = tiles[1], slope = recurrence.slope;
    Size numBlocks = (upper[0] - lower[0]).ceilDiv(rows), zero = sizes.get(0);
    Size numTiles = (upper[1] - lower[1] + slope * (rows - 1)).ceilDiv(columns);
    skewed = createUpdate(update.getStageAttr(),
                          {"wave", "block", "diagonal", "lane"},
                          {zero, zero, zero, zero},
                          {numTiles + (numBlocks - 1) * 2, numBlocks,
                           zero + columns, zero + rows});
    AffineExpr wave, block, diagonal, lane, first;
    bindDims(builder.getContext(), wave, block, diagonal, lane, first);
    auto locate = [&](AffineExpr expr, unsigned axis) {
      SmallVector<Value> dims(skewed.getBody()->getArguments().take_back(4));
      dims.push_back(emit(lower[axis]));
      return apply(first + expr, dims);
    };
    Value row = locate(block * rows + lane, 0);
    Value column =
        locate((wave - block * 2) * columns + diagonal - lane * slope, 1);
    isInside = enterBody(skewed, {row, column}, mapping);
  }
  for (Operation &op : *update.getBody())
    builder.clone(op, mapping);
  StoreOp store = skewed.getStore();
  builder.setInsertionPoint(store);
  store.getConditionMutable().assign(both(store.getCondition(), isInside));

  // It keeps its place among the updates of its stage.
  update.getBodyRegion().takeBody(skewed.getBodyRegion());
  update->setAttrs(skewed->getAttrDictionary());
  skewed.erase();
}

void Skewer::mergeIntoStage(UpdateOp earlier) {
  YieldOp yield = stage.getYield();
  StoreOp store = earlier.getStore();
  builder.setInsertionPoint(yield);
  SmallVector<StorePlace, 4> places = *StorePlace::match(earlier);
  Block::BlockArgListType point = stage.getBody()->getArguments();
  IRMapping mapping;
  Value isStored = arith::ConstantIntOp::create(builder, 1, 1);
  for (auto [place, coordinate] : llvm::zip_equal(places, point)) {
    if (!place.loop)
      continue;
    Value variable =
        apply(builder.getAffineDimExpr(0) - place.offset, coordinate);
    mapping.map(earlier.getBody()->getArgument(*place.loop), variable);
    if (*place.loop < earlier.getNumPureVariables())
      continue;
    auto get = [&, loop = *place.loop -
                          earlier.getNumPureVariables()](ArrayAttr ends) {
      return sizes.fromExtent(cast<ExtentAttr>(ends[loop]));
    };
    isStored = both(isStored, isWithin(variable, get(earlier.getLowerBounds()),
                                       get(earlier.getUpperBounds())));
  }
  for (Operation &op : earlier.getBody()->without_terminator())
    builder.clone(op, mapping);
  auto lookup = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return mapping.lookup(value); });
  };
  for (auto [place, coordinate, subscript] :
       llvm::zip_equal(places, point, store.getMap().getResults()))
    if (!place.loop)
      isStored = both(
          isStored,
          arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, coordinate,
                                apply(subscript, lookup(store.getIndices()))));
  yield->setOperands(select(isStored, lookup(store.getValues()),
                            yield.getOperands(), /*isLikely=*/false));
}

/// From the pure variables, a diagonal and a lane, to the point of the front.
AffineMap Skewer::getFrontMap(int64_t diagonalsBack) const {
  UpdateOp old = update;
  unsigned numPure = old.getNumPureVariables();
  SmallVector<AffineExpr> subscripts(
      AffineMap::getMultiDimIdentityMap(numPure + 2, old.getContext())
          .getResults());
  subscripts[numPure] =
      (subscripts[numPure] - diagonalsBack) % recurrence.numFronts;
  return AffineMap::get(numPure + 2, 0, subscripts, old.getContext());
}

ValueRange Skewer::readFront(StageOp front, ValueRange pure, Value diagonal,
                             int64_t diagonalsBack, Value lane) {
  SmallVector<Value> indices(pure);
  indices.append({diagonal, lane});
  return AtOp::create(builder, nodes.getResultTypes(stage),
                      Nodes::getRef(front), getFrontMap(diagonalsBack), indices)
      .getValues();
}

void Skewer::fold() {
  auto earlier = llvm::to_vector(nodes.getUpdates(stage).drop_back());
  llvm::for_each(earlier, [&](UpdateOp op) { mergeIntoStage(op); });
  SmallVector<Type> types = nodes.getResultTypes(stage);
  builder.setInsertionPoint(stage);
  auto start = cast<StageOp>(builder.clone(*stage));
  start.setSymName((stage.getSymName() + "_start").str());
  nodes.insert(start);
  SmallVector<Attribute> loops(update.getLoopNames().getValue().drop_back(2));
  loops.append(
      {builder.getStringAttr("diagonal"), builder.getStringAttr("lane")});
  auto front = StageOp::create(builder, (stage.getSymName() + "_front").str(),
                               builder.getArrayAttr(loops), types);
  nodes.insert(front);
  builder.setInsertionPointToEnd(front.getBody());
  YieldOp::create(builder, llvm::map_to_vector(types, [&](Type type) -> Value {
                    return arith::ConstantOp::create(builder,
                                                     builder.getZeroAttr(type));
                  }));

  // The values of the two loops at which the update stores to `subscripts`.
  auto locate = [&](AffineMap subscripts, ValueRange indices) {
    return llvm::map_to_vector(llvm::seq(2), [&](int axis) {
      return apply(subscripts.getResult(recurrence.dims[axis]) -
                       recurrence.offsets[axis],
                   indices);
    });
  };
  IRMapping mapping;
  Value isInside;
  UpdateOp skewed = createDiagonals(Nodes::getRef(front), mapping, isInside);
  Value diagonal = skewed.getReductionVariables().front();
  for (Operation &op : update.getBody()->without_terminator()) {
    auto copy = dyn_cast<AtOp>(builder.clone(op, mapping));
    if (!copy || copy.getSourceAttr() != update.getStageAttr())
      continue;
    copy.setSourceAttr(Nodes::getRef(start));
    const Recurrence::Read *read =
        llvm::find_if(recurrence.reads, [&](const Recurrence::Read &own) {
          return own.op == &op;
        });
    if (!read->isEarlier())
      continue;
    SmallVector<Value> point = locate(copy.getMap(), copy.getIndices());
    int64_t back = recurrence.slope * read->distances[laneAxis].value_or(0) +
                   *read->distances[otherAxis];
    ValueRange computed = readFront(front, skewed.getPureVariables(), diagonal,
                                    back, point[laneAxis]);
    mapping.map(op.getResults(), select(isInDomain(point), computed,
                                        copy.getValues(), /*isLikely=*/true));
  }
  auto store = cast<StoreOp>(builder.clone(*update.getStore(), mapping));
  // The stage had to have each point that was stored, and so has the start.
  builder.setInsertionPoint(store);
  AtOp::create(builder, types, Nodes::getRef(start), store.getMap(),
               store.getIndices());
  store.setMap(getFrontMap(0));
  store.getIndicesMutable().assign(skewed.getBody()->getArguments());
  store.getConditionMutable().assign(isInside);

  Block &body = *stage.getBody();
  body.clear();
  builder.setInsertionPointToEnd(&body);
  SmallVector<Value> point = locate(
      builder.getMultiDimIdentityMap(stage.getRank()), body.getArguments());
  auto pure = llvm::map_to_vector(
      update.getPureDimensions(),
      [&](unsigned dim) -> Value { return body.getArgument(dim); });
  Value own = apply(builder.getAffineDimExpr(laneAxis) * recurrence.slope +
                        builder.getAffineDimExpr(otherAxis),
                    point);
  ValueRange computed = readFront(front, pure, own, 0, point[laneAxis]);
  ValueRange before =
      AtOp::create(builder, types, Nodes::getRef(start), body.getArguments())
          .getValues();
  YieldOp::create(
      builder, select(isInDomain(point), computed, before, /*isLikely=*/true));
  nodes.erase(update);
  for (UpdateOp merged : earlier)
    nodes.erase(merged);
  nodes.insert(skewed);
}

static LogicalResult skewRecurrences(GraphOp graph,
                                     schedule::ScheduleOp schedule) {
  if (schedule.getOps<schedule::WavefrontOp>().empty())
    return success();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();
  Nodes nodes(graph);
  ExprContext context;
  TensorTable tensors(dependencies->getNodes(), context);
  tensors.addUnknowns();
  auto getTiles = [](schedule::WavefrontOp directive) {
    return directive.getTiles().value_or(ArrayRef<int64_t>());
  };
  auto matches = matchRewrites<schedule::WavefrontOp, Recurrence>(
      nodes, schedule,
      [&](auto directive, UpdateOp update, StringRef &obstacle) {
        return Recurrence::match(update, *dependencies, tensors,
                                 getTiles(directive), obstacle);
      });
  if (failed(matches))
    return failure();
  for (const auto &[directive, recurrence] : *matches) {
    Skewer skewer(nodes, recurrence);
    if (recurrence.numFronts == 0)
      skewer.skew(getTiles(directive));
    else
      skewer.fold();
  }
  return success();
}

namespace {
struct SkewRecurrencesPass final
    : weft::impl::SkewRecurrencesPassBase<SkewRecurrencesPass> {
  void runOnOperation() override {
    if (failed(forEachScheduledGraph(getOperation(), skewRecurrences)))
      signalPassFailure();
  }
};
} // namespace
