//===- PromoteAccumulators.cpp - Tiles of sums in registers ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for k                         tile[i][j] = sums[y + i][x + j], for all i, j
//     unrolled i, vector j   =>   for k
//       sums[y + i][x + j] += ..    unrolled i, vector j: tile[i][j] += ..
//                                 sums[y + i][x + j] = tile[i][j], for all i, j
//
//===----------------------------------------------------------------------===//

#include "Transforms/Loops/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Invariance.h"
#include "Transforms/Utils/Storage.h"
#include "Transforms/Utils/WideLoops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PROMOTEACCUMULATORSPASS
#include "Transforms/Loops/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// The size of the largest register file.
constexpr double maxTileBytes = 2048;

namespace {
/// One loop along a tile.
struct Axis {
  nest::ForOp loop;
  Expr variable;
  Interval range;
  int64_t maxExtent;
};

struct Tile {
  memref::StoreOp store;
  SmallVector<memref::LoadOp, 1> loads;
  SmallVector<Expr> position;
  /// Outermost first.
  SmallVector<Axis, 3> axes;
  /// The outermost loop that comes back to the tile, and whether all of them
  /// run.
  nest::ForOp outermost;
  Expr isUpdated;
};

class Promoter {
public:
  std::optional<Tile> findTile(memref::StoreOp store);
  void promote(const Tile &tile);

  IndexEmitter indices;

private:
  void emitCopy(OpBuilder builder, const Tile &tile, Value copy, bool isBack);
};
} // namespace

/// The loop around `op`, if all else in its body only computes or loads.
static nest::ForOp getLoopAround(Operation *op) {
  auto loop = dyn_cast<nest::ForOp>(op->getParentOp());
  if (!loop || !llvm::all_of(*loop.getBody(), [&](Operation &other) {
        return &other == op ||
               (other.getNumRegions() == 0 && isMemoryEffectFree(&other)) ||
               (isa<memref::LoadOp>(other) && isa<memref::StoreOp>(op));
      }))
    return nullptr;
  return loop;
}

/// Whether different iterations along `axes` have different positions.
static bool areDistinct(ArrayRef<Axis> axes, ArrayRef<Expr> position) {
  DenseSet<Expr> settled;
  for (Expr subscript : position) {
    SmallVector<std::pair<int64_t, int64_t>> steps;
    for (const Axis &axis : axes) {
      for (auto [atom, coefficient] : subscript.getTerms()) {
        if (!atom.dependsOn(axis.variable))
          continue;
        if (atom != axis.variable || coefficient < 1 || coefficient > 1 << 20)
          return false;
        steps.emplace_back(coefficient, axis.maxExtent);
        settled.insert(atom);
      }
    }
    llvm::sort(steps);
    int64_t reach = 0;
    for (auto [step, count] : steps) {
      if (step <= reach)
        return false;
      reach += step * (count - 1);
    }
  }
  return settled.size() == axes.size();
}

std::optional<Tile> Promoter::findTile(memref::StoreOp store) {
  Tile tile = {store, {},      indices.read(store.getIndices()),
               {},    nullptr, indices.getContext().getTrue()};
  Value buffer = getBuffer(store.getMemref());
  if (auto alloc = buffer.getDefiningOp<nest::AllocOp>();
      alloc && alloc.getType().hasStaticShape() &&
      getBytes(alloc.getType().getShape(), store.getValue().getType()) <=
          2 * maxTileBytes)
    return std::nullopt;
  for (auto load : store->getBlock()->getOps<memref::LoadOp>()) {
    if (getBuffer(load.getMemref()) != buffer)
      continue;
    if (load.getMemref() != store.getMemref() ||
        indices.read(load.getIndices()) != tile.position)
      return std::nullopt;
    tile.loads.push_back(load);
  }

  // What the copies compute, which the loops in between must not change.
  SmallVector<Expr> needed = tile.position;
  double bytes = getBytes({}, store.getValue().getType());
  for (nest::ForOp loop = getLoopAround(store); loop;
       loop = getLoopAround(loop)) {
    Expr variable = indices.read(loop.getVariable());
    Interval range = indices.readRange(loop.getLower(), loop.getUpper());
    if (llvm::none_of(needed, [&](Expr e) { return e.dependsOn(variable); })) {
      if (loop.getKind() != LoopKind::Serial &&
          loop.getKind() != LoopKind::Unrolled)
        break;
      tile.outermost = loop;
      tile.isUpdated = both(tile.isUpdated, range.max - range.min);
    } else {
      std::optional<int64_t> extent =
          isWide(loop) && !tile.outermost ? getMaxExtent(loop, indices) : 0;
      if (extent.value_or(0) < 1 || double(*extent) > maxTileBytes ||
          (loop.getKind() == LoopKind::Vector && !tile.axes.empty()))
        break;
      tile.axes.insert(tile.axes.begin(), {loop, variable, range, *extent});
      bytes *= double(*extent);
    }
    needed.append({range.min, range.max});
  }

  auto isInvariant = [&](Expr symbol) {
    return !variesWithin(tile.outermost, symbol) ||
           llvm::any_of(tile.axes, [&](const Axis &axis) {
             return axis.variable == symbol;
           });
  };
  if (tile.loads.empty() || !tile.outermost || tile.axes.empty() ||
      tile.axes.front().loop.getKind() != LoopKind::Unrolled ||
      bytes > maxTileBytes ||
      llvm::any_of(nest::getEnclosingLoops(tile.outermost), isWide) ||
      isWide(tile.outermost) || !areDistinct(tile.axes, tile.position) ||
      !llvm::all_of(needed, [&](Expr expr) {
        return llvm::all_of(expr.getSymbols(), isInvariant);
      }))
    return std::nullopt;
  return tile;
}

/// The copy has room for whole vectors, so it needs no masks.
static void allowOverrun(Operation *access, Value copy) {
  nest::NestDialect::OverrunAttrHelper(access->getContext())
      .setAttr(access, Builder(access).getI64IntegerAttr(
                           cast<MemRefType>(copy.getType()).getShape().back()));
}

void Promoter::emitCopy(OpBuilder builder, const Tile &tile, Value copy,
                        bool isBack) {
  memref::StoreOp store = tile.store;
  Location loc = store.getLoc();
  DenseMap<Expr, Expr> variables;
  auto translate = [&](Expr expr) {
    return rewrite(expr, [&](Expr part, Expr rebuilt) {
      return variables.lookup_or(part, rebuilt);
    });
  };
  SmallVector<Expr> place;
  for (const Axis &axis : tile.axes) {
    Expr first = translate(axis.range.min);
    auto loop = cast<nest::ForOp>(builder.cloneWithoutRegions(*axis.loop));
    loop.getBodyRegion().emplaceBlock().addArgument(builder.getIndexType(),
                                                    loc);
    builder.setInsertionPoint(loop);
    loop->setOperands(
        indices.emit(builder, loc, {first, translate(axis.range.max) + 1}));
    loop.setMaxExtent(axis.maxExtent);
    builder.setInsertionPointToEnd(loop.getBody());
    variables[axis.variable] = indices.read(loop.getVariable());
    place.push_back(variables[axis.variable] - first);
  }
  SmallVector<Value> inCopy = indices.emit(builder, loc, place);
  SmallVector<Value> inBuffer =
      indices.emit(builder, loc, llvm::map_to_vector(tile.position, translate));
  if (isBack) {
    auto load = memref::LoadOp::create(builder, loc, copy, inCopy);
    allowOverrun(load, copy);
    auto back = cast<memref::StoreOp>(builder.clone(*store));
    back.getValueMutable().assign(load);
    back.getIndicesMutable().assign(inBuffer);
  } else {
    auto load = cast<memref::LoadOp>(builder.clone(*tile.loads.front()));
    load.getIndicesMutable().assign(inBuffer);
    allowOverrun(memref::StoreOp::create(builder, loc, load, copy, inCopy),
                 copy);
  }
}

void Promoter::promote(const Tile &tile) {
  memref::StoreOp store = tile.store;
  Location loc = store.getLoc();
  OpBuilder builder(tile.outermost);
  indices.forgetValues();
  // Otherwise the positions might lie outside the buffer.
  if (!holds(tile.isUpdated)) {
    auto branch = scf::IfOp::create(
        builder, loc, indices.emitCondition(builder, loc, tile.isUpdated));
    tile.outermost->moveBefore(branch.thenYield());
    builder.setInsertionPoint(tile.outermost);
  }
  SmallVector<int64_t> shape;
  SmallVector<Expr> place;
  for (const Axis &axis : tile.axes) {
    shape.push_back(axis.maxExtent);
    place.push_back(axis.variable - axis.range.min);
  }
  if (nest::ForOp last = tile.axes.back().loop;
      last.getKind() == LoopKind::Vector)
    shape.back() = int64_t(llvm::PowerOf2Ceil(shape.back()));
  nest::ForOp outermost = tile.outermost;
  Value copy = nest::AllocOp::create(
      builder, loc, MemRefType::get(shape, store.getValue().getType()),
      outermost.getOwner(), ValueRange(), nest::MemoryAttr());
  emitCopy(builder, tile, copy, /*isBack=*/false);

  OpBuilder body = OpBuilder::atBlockBegin(store->getBlock());
  SmallVector<Value> position = indices.emit(body, loc, place);
  builder.setInsertionPointAfter(outermost);
  indices.forgetValues();
  emitCopy(builder, tile, copy, /*isBack=*/true);
  auto redirect = [&](auto access) {
    access.getMemrefMutable().assign(copy);
    access.getIndicesMutable().assign(position);
    access.setNontemporal(false);
    allowOverrun(access, copy);
  };
  llvm::for_each(tile.loads, redirect);
  redirect(store);
}

namespace {
struct PromoteAccumulatorsPass final
    : weft::impl::PromoteAccumulatorsPassBase<PromoteAccumulatorsPass> {
  void runOnOperation() override {
    Promoter promoter;
    SmallVector<Tile, 1> tiles;
    getOperation().walk([&](memref::StoreOp store) {
      if (std::optional<Tile> tile = promoter.findTile(store))
        tiles.push_back(std::move(*tile));
    });
    if (tiles.empty())
      return markAllAnalysesPreserved();
    for (const Tile &tile : tiles)
      promoter.promote(tile);
    if (failed(promoter.indices.finish(getOperation())))
      signalPassFailure();
  }
};
} // namespace
