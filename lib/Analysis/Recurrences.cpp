//===- Recurrences.cpp - Updates that need their own neighbours -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Recurrences.h"

#include "Analysis/Products.h"
#include "Analysis/RootRegions.h"
#include "Analysis/ValueRanges.h"
#include "Support/Diagnostics.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

/// How far a read may lie from the store, and how many rows a front may keep.
constexpr int64_t maxDistance = 64;

std::optional<SmallVector<StorePlace, 4>> StorePlace::match(UpdateOp update) {
  StoreOp store = update.getStore();
  if (store.getCondition() || !update.getSelfReads().empty())
    return std::nullopt;
  SmallVector<StorePlace, 4> places;
  llvm::SmallBitVector used(update.getLoopNames().size());
  for (AffineExpr subscript : store.getMap().getResults()) {
    StorePlace &place = places.emplace_back();
    if (llvm::none_of(llvm::enumerate(store.getIndices()), [&](auto index) {
          return subscript.isFunctionOfDim(index.index()) &&
                 getLoops(index.value()).any();
        }))
      continue;
    if (auto sum = dyn_cast<AffineBinaryOpExpr>(subscript);
        sum && sum.getKind() == AffineExprKind::Add &&
        isa<AffineConstantExpr>(sum.getRHS())) {
      place.offset = cast<AffineConstantExpr>(sum.getRHS()).getValue();
      subscript = sum.getLHS();
    }
    auto dim = dyn_cast<AffineDimExpr>(subscript);
    auto loop =
        dim ? dyn_cast<BlockArgument>(store.getIndices()[dim.getPosition()])
            : nullptr;
    if (!loop || used.test(loop.getArgNumber()) ||
        !llvm::isInt<32>(place.offset))
      return std::nullopt;
    place.loop = loop.getArgNumber();
    used.set(*place.loop);
  }
  if (!used.all())
    return std::nullopt;
  return places;
}

/// Finds the axes and the distances. Returns what stands in the way.
static StringRef findDistances(Recurrence &found, const TensorTable &tensors) {
  UpdateOp update = found.update;
  if (update.getNumReductionVariables() < 2 || hasLoops(update))
    return "it needs two reduction loops, and no loop in its body";
  ValueRanges values(tensors);
  auto getPoint = [&](auto access) {
    return llvm::map_to_vector(
        values.getSubscripts(access.getMap(), access.getIndices()),
        [](IntegerRange range) {
          return range.isPoint() ? range.min : Expr();
        });
  };
  SmallVector<Expr> stored = getPoint(update.getStore());
  auto loops = llvm::map_to_vector(
      update.getReductionVariables().take_back(2),
      [&](Value loop) { return values.getRange(loop).min; });
  for (auto [axis, loop] : llvm::enumerate(loops)) {
    auto uses = [loop = loop](Expr subscript) {
      return !subscript || subscript.dependsOn(loop);
    };
    const Expr *own = llvm::find_if(stored, uses);
    if (llvm::count_if(stored, uses) != 1 || !*own ||
        !llvm::isInt<32>((*own - loop).getConstant().value_or(INT64_MAX)))
      return "each of its last two loops must be one subscript of the store, "
             "up to a constant";
    found.dims[axis] = own - stored.begin();
    found.offsets[axis] = (*own - loop).getOffset();
  }

  for (AtOp op : update.getSelfReads()) {
    Recurrence::Read read = {op, {}};
    for (auto [dim, subscript] : llvm::enumerate(getPoint(op))) {
      std::optional<int64_t> distance =
          subscript ? (stored[dim] - subscript).getConstant() : std::nullopt;
      if (const unsigned *axis = llvm::find(found.dims, dim);
          axis == found.dims.end()) {
        if (distance != 0)
          return "it reads its stage in a third direction";
      } else if (distance >= -maxDistance && distance <= maxDistance) {
        read.distances[axis - found.dims.begin()] = distance;
      }
    }
    if (!read.distances[0] || (!read.distances[1] && *read.distances[0] <= 0))
      return "it reads its stage at a distance that is no constant up to 64";
    found.reads.push_back(read);
  }
  if (llvm::all_of(found.reads, [](const Recurrence::Read &read) {
        return read.distances[0] == 0 && read.distances[1] == 0;
      }))
    return "no point needs another";
  return {};
}

/// The least slope at which each of `reads` lies on a diagonal before that of
/// its store, or behind it if it comes later.
static std::optional<int64_t> findSlope(ArrayRef<Recurrence::Read> reads,
                                        unsigned laneAxis) {
  for (int64_t slope : llvm::seq_inclusive<int64_t>(0, maxDistance + 1))
    if (llvm::all_of(reads, [&](const Recurrence::Read &read) {
          std::optional<int64_t> lanes = read.distances[laneAxis],
                                 others = read.distances[1 - laneAxis];
          if (!others || (!lanes && slope != 0))
            return false;
          int64_t diagonals = slope * lanes.value_or(0) + *others;
          return read.isEarlier()
                     ? diagonals > 0
                     : diagonals < 0 || (lanes == 0 && others == 0);
        }))
      return slope;
  return std::nullopt;
}

/// Whether `definition` may be evaluated at any point, such as a ramp.
static bool isTotal(Operation *definition, const Nodes &nodes,
                    unsigned &budget) {
  return !hasLoops(definition) &&
         llvm::all_of(getReads(definition), [&](AtOp read) {
           Operation *source = nodes.lookup(read.getSourceAttr());
           if (!isa<StageOp>(source))
             return read.getMap().getNumResults() == 0;
           budget -= budget > 0;
           return budget > 0 && !getShapeAttr(source) &&
                  nodes.getUpdates(source).empty() &&
                  isTotal(source, nodes, budget);
         });
}

/// Whether merging `update` into its stage, which leaves its points outside the
/// region that the rest needs uncomputed, hides no failure.
static bool canMerge(UpdateOp update, const RootRegions &regions,
                     const TensorTable &tensors) {
  const Nodes &nodes = tensors.getNodes();
  auto stage = nodes.lookup<StageOp>(update.getStageAttr());
  unsigned budget = 64;
  if (!StorePlace::match(update) || !isTotal(update, nodes, budget) ||
      !isTotal(stage, nodes, budget))
    return false;
  return llvm::all_of(
      regions.stageDemands, [&](const RootRegions::StageDemand &demand) {
        if (getDefinition(demand.access) != update)
          return true;
        // Along a pure loop, it stores only where others need it.
        SmallVector<unsigned> pure = update.getPureDimensions();
        return llvm::all_of(llvm::enumerate(demand.box.dims), [&](auto range) {
          std::optional<Expr> extent = tensors.evaluate(
              cast<ExtentAttr>(getShapeAttr(stage)[range.index()]),
              stage.getLoc());
          return llvm::is_contained(pure, range.index()) ||
                 (extent &&
                  holds(contains({*extent * 0, *extent - 1}, range.value())));
        });
      });
}

/// Chooses a front, if what reads the stage needs only its last rows or
/// columns.
static void findFront(Recurrence &found, const NodeGraph &graph,
                      const TensorTable &tensors) {
  UpdateOp update = found.update;
  Operation *stage = graph.getNodes().lookup(update.getStageAttr());
  ArrayRef<UpdateOp> updates = graph.getNodes().getUpdates(stage);
  if (updates.back() != update || update.getStore().getCondition() ||
      update.getNumReductionVariables() != 2 ||
      update.getNumPureVariables() + 2 != graph.getNodes().getRank(stage))
    return;
  // What is wrong with the graph is reported later.
  ThreadDiagnosticHandler silence(update.getContext());
  std::optional<RootRegions> regions =
      RootRegions::compute(graph, tensors, /*schedule=*/nullptr, [&](Expr) {
        return tensors.getContext().createSymbol({});
      });
  if (!regions || !regions->regions.contains(update) ||
      !llvm::all_of(updates.drop_back(), [&](UpdateOp earlier) {
        return canMerge(earlier, *regions, tensors);
      }))
    return;

  auto earlier = llvm::filter_to_vector(
      found.reads, std::mem_fn(&Recurrence::Read::isEarlier));
  for (unsigned laneAxis : {1, 0}) {
    unsigned axis = 1 - laneAxis;
    std::optional<int64_t> slope = findSlope(earlier, laneAxis);
    std::optional<Interval> range =
        tensors.evaluate(update.getLowerBounds()[axis],
                         update.getUpperBounds()[axis], update.getLoc());
    if (!slope || !range)
      continue;
    Expr first = regions->regions[update].dims[found.dims[axis]].min -
                 found.offsets[axis];
    int64_t kept =
        getConstantUpperBound(range->max + 1 - first).value_or(INT64_MAX);
    if (kept > maxDistance)
      continue;
    for (const Recurrence::Read &read : earlier)
      kept = std::max(kept, *slope * read.distances[laneAxis].value_or(0) +
                                *read.distances[axis] + 1);
    found.laneAxis = laneAxis;
    found.slope = *slope;
    found.numFronts = std::max<int64_t>(kept, 1);
    return;
  }
}

std::optional<Recurrence> Recurrence::match(UpdateOp update,
                                            const NodeGraph &graph,
                                            const TensorTable &tensors,
                                            ArrayRef<int64_t> tiles,
                                            StringRef &obstacle) {
  auto refuse = [&](StringRef why) {
    obstacle = why;
    return std::nullopt;
  };
  Recurrence found = {update};
  if (StringRef why = findDistances(found, tensors); !why.empty())
    return refuse(why);
  for (auto name : update.getLoopNames().getValue().drop_back(2))
    if (llvm::is_contained({"wave", "block", "diagonal", "lane"},
                           cast<StringAttr>(name).getValue()))
      return refuse(
          "it has a loop named 'wave', 'block', 'diagonal' or 'lane'");
  if (tiles.empty())
    findFront(found, graph, tensors);
  if (found.numFronts != 0)
    return found;

  std::optional<int64_t> slope = findSlope(found.reads, /*laneAxis=*/0);
  if (!slope)
    return refuse(
        "it reads its stage at a distance that is no constant up to 64");
  found.slope = *slope;
  if (!tiles.empty() && (tiles.size() != 2 || !llvm::isUInt<20>(tiles[0]) ||
                         !llvm::isUInt<20>(tiles[1]) || tiles[0] == 0 ||
                         tiles[1] < std::max<int64_t>(*slope * tiles[0], 1)))
    return refuse("a tile needs rows, and as many columns as its diagonals "
                  "cross, below 2^20");
  return found;
}
