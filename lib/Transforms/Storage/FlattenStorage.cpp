//===- FlattenStorage.cpp - From coordinates to memrefs -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Transforms/Utils/ConstantExtent.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_FLATTENSTORAGEPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// The block of `index`, and its position there. The lanes of a vector that
/// provably stays in one block are left out of the division.
static std::pair<Expr, Expr> splitIndex(Expr index, int64_t block) {
  int64_t unit = block;
  if (mod(index, block).is(ExprKind::Mod))
    for (unit = block & -block; unit > 1 && mod(index, unit).is(ExprKind::Mod);)
      unit /= 2;
  Expr units = floorDiv(index, unit);
  return {floorDiv(units, block / unit),
          mod(units, block / unit) * unit + mod(index, unit)};
}

namespace {
/// How a stage's coordinates map to memrefs.
struct Layout {
  /// The stage's dimensions, from the outermost in memory.
  SmallVector<int64_t> order;
  /// By dimension: the coordinate at position 0, and the fold and the size of a
  /// block, or 0.
  SmallVector<Expr> origins;
  SmallVector<int64_t> folds, splits;
  /// The lane in each vector loop that the storage moved out of.
  SmallVector<Expr> lanes;
  SmallVector<Value, 1> memrefs;

  int64_t getInnermostBlock() const {
    for (int64_t dim : llvm::reverse(order))
      if (splits[dim])
        return splits[dim];
    return 0;
  }
  bool isSplit() const { return getInnermostBlock() != 0; }

  SmallVector<Expr> getPosition(ArrayRef<Expr> point) const {
    SmallVector<Expr> position, inBlocks;
    for (int64_t dim : order) {
      Expr index =
          folds[dim] ? mod(point[dim], folds[dim]) : point[dim] - origins[dim];
      if (splits[dim])
        std::tie(index, inBlocks.emplace_back()) =
            splitIndex(index, splits[dim]);
      position.push_back(index);
    }
    llvm::append_range(position, inBlocks);
    llvm::append_range(position, lanes);
    return position;
  }
};

class Flattener {
public:
  LogicalResult run(nest::EntryOp function);

private:
  void plan(nest::StorageOp storage);
  LogicalResult allocate(nest::StorageOp storage, Operation *position);
  int64_t allowOverruns(nest::StorageOp storage, const Box &box, size_t place);
  void rewrite(nest::LoadOp load);
  void rewrite(nest::StoreOp store);
  void rewrite(nest::PrefetchOp prefetch);
  template <typename OpT>
  SmallVector<Value> emitPosition(OpBuilder &builder, OpT access);

  IndexEmitter indices;
  DenseMap<Value, Layout> layouts;
  /// The storage to allocate just before an op.
  DenseMap<Operation *, SmallVector<nest::StorageOp>> allocatedBefore;
};
} // namespace

/// Removes the ops that only serve bounds inference.
static void removeRegions(nest::EntryOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](Operation *op) {
    if (auto assume = dyn_cast<nest::AssumeOp>(op)) {
      rewriter.replaceOp(op, assume.getValue());
    } else if (auto region = dyn_cast<nest::RegionOp>(op)) {
      rewriter.replaceOp(op,
                         llvm::map_to_vector(op->getResults(), [&](OpResult r) {
                           return region.getSource(r);
                         }));
    } else if (auto produce = dyn_cast<nest::ProduceOp>(op);
               produce && op->getParentOp() != function) {
      rewriter.inlineBlockBefore(produce.getBody(), op);
      rewriter.eraseOp(op);
    }
  });
}

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

void Flattener::plan(nest::StorageOp storage) {
  Operation *position = storage;
  SmallVector<nest::ForOp> loops = nest::getEnclosingLoops(storage);
  for (auto [depth, loop] : llvm::enumerate(llvm::reverse(loops)))
    if (depth < storage.getHoist() || loop.getKind() == LoopKind::Vector)
      position = loop;
  allocatedBefore[position].push_back(storage);
}

static bool isUsedInKernel(nest::StorageOp storage) {
  return llvm::any_of(storage->getUsers(), nest::getEnclosingGrid);
}

/// The place of the dimension that vectors run along: the last, or the one
/// before a few channels.
static size_t getRowPlace(const Layout &layout, const Box &box) {
  constexpr int64_t maxChannels = 4;
  size_t last = layout.order.size() - 1;
  std::optional<int64_t> channels =
      box.dims[layout.order[last]].getExtent().getConstant();
  return last - (last > 0 && !layout.isSplit() && channels &&
                 *channels <= maxChannels);
}

/// Whether `expr` may differ between the lanes of `loop`, also through a value
/// that the algebra cannot follow.
static bool variesByLane(nest::ForOp loop, Expr expr) {
  auto isWrittenInLoop = [&](Value storage) {
    return llvm::any_of(storage.getUsers(), [&](Operation *user) {
      return !isa<nest::LoadOp, nest::PrefetchOp>(user) &&
             loop->isAncestor(user);
    });
  };
  SetVector<Value> values;
  for (Expr symbol : expr.getSymbols())
    values.insert(symbol.getValue());
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    Operation *op = value.getDefiningOp();
    Operation *owner = value.getParentBlock()->getParentOp();
    if (!loop->isAncestor(owner))
      continue;
    // All lanes take the steps of an inner loop together.
    if (auto inner = dyn_cast<nest::ForOp>(owner);
        !op && inner && inner != loop) {
      values.insert(inner.getLower());
      continue;
    }
    auto load = dyn_cast_if_present<nest::LoadOp>(op);
    if (!op || op->getNumRegions() != 0 ||
        (load ? isWrittenInLoop(load.getBuffer()) : !isMemoryEffectFree(op)))
      return true;
    values.insert_range(op->getOperands());
  }
  return false;
}

/// Marks the accesses whose surplus lanes are harmless in a `round_up` loop,
/// and returns by how many points they may overrun the dimension at `place`.
int64_t Flattener::allowOverruns(nest::StorageOp storage, const Box &box,
                                 size_t place) {
  const Layout &layout = layouts[storage];
  if (!layout.lanes.empty() || isUsedInKernel(storage) ||
      layout.folds[layout.order[place]])
    return 0;
  int64_t along = layout.order[place], overrun = 0;
  for (Operation *user : storage->getUsers()) {
    auto load = dyn_cast<nest::LoadOp>(user);
    auto store = dyn_cast<nest::StoreOp>(user);
    SmallVector<nest::ForOp> loops = nest::getEnclosingLoops(user);
    llvm::erase_if(loops, [](nest::ForOp loop) {
      return loop.getKind() != LoopKind::Vector;
    });
    if ((!load && !store) || loops.empty() || !loops.front().getRoundUp())
      continue;

    Expr lane = indices.read(loops.front().getVariable());
    SmallVector<Expr> point =
        indices.read(load ? load.getIndices() : store.getIndices());
    SmallVector<Expr> position = layout.getPosition(point);
    Expr &start = layout.isSplit() ? position.back() : position[place];
    start = start - lane;
    std::optional<int64_t> width =
        getConstantUpperBound(lane.getBounds().getExtent());
    if (!width || *width > maxLanes || (store && layout.isSplit()) ||
        llvm::any_of(position,
                     [&](Expr e) { return variesByLane(loops.front(), e); }))
      continue;
    // The vectorizer rounds a varying width up to a power of two.
    width = llvm::PowerOf2Ceil(std::max<int64_t>(*width, 1));
    // Further vector loops may run over the channels, if they have no tails.
    int64_t numLanes = *width;
    for (nest::ForOp inner : llvm::drop_begin(loops)) {
      Expr channel = indices.read(inner.getVariable());
      int64_t count = channel.getBounds().getExtent().getConstant().value_or(0);
      bool fits =
          !layout.isSplit() && !variesByLane(inner, start) && count <= maxLanes;
      numLanes = std::min<int64_t>(numLanes * (fits ? count : 0), maxLanes);
    }
    // A store's surplus lanes must lie past the end of the row.
    Expr lastHarmful = min(lane.getBounds().min + (*width - 1),
                           box.dims[along].max - point[along] + lane);
    if (numLanes <= 0 ||
        (store && !isAtMost(lastHarmful, lane.getBounds().max)))
      continue;
    // Blocks get no padding.
    if (layout.isSplit() &&
        !isAtMost(start + lane.getBounds().min + *width,
                  indices.getConstant(layout.getInnermostBlock())))
      continue;
    nest::NestDialect::OverrunAttrHelper(user->getContext())
        .setAttr(user, Builder(user).getI64IntegerAttr(numLanes));
    if (layout.isSplit())
      continue;
    Expr last = point[along] - lane + lane.getBounds().min + (*width - 1);
    std::optional<int64_t> reach =
        getConstantUpperBound(last - box.dims[along].max);
    overrun = std::max(overrun, std::min(reach.value_or(*width), *width - 1));
  }
  return overrun;
}

static bool hasVectorizedRows(nest::StorageOp storage, const Layout &layout) {
  auto isVectorized = [](Operation *user) {
    return llvm::any_of(nest::getEnclosingLoops(user), [](nest::ForOp loop) {
      return loop.getKind() == LoopKind::Vector;
    });
  };
  return layout.order.size() >= 2 && layout.lanes.empty() &&
         !layout.isSplit() && !layout.folds[layout.order.back()] &&
         llvm::any_of(storage->getUsers(), isVectorized);
}

LogicalResult Flattener::allocate(nest::StorageOp storage,
                                  Operation *position) {
  Location loc = storage.getLoc();
  Box box = indices.readBox(storage.getLower(), storage.getUpper(),
                            storage.getCondition());
  Layout &layout = layouts[storage];
  for (auto [dim, range] : llvm::enumerate(box.dims)) {
    layout.order.push_back(storage.getOrder() ? (*storage.getOrder())[dim]
                                              : dim);
    layout.origins.push_back(storage.getTensor() ? indices.getConstant(0)
                                                 : range.min);
    layout.folds.push_back(storage.getFold(dim));
    layout.splits.push_back(storage.getSplit(dim));
  }
  if (storage.getTensor()) {
    layout.memrefs = {storage.getTensor()};
    llvm::copy(indices.read(storage.getOrigin()), layout.origins.begin());
    return success();
  }

  SmallVector<Expr> extents;
  for (int64_t dim : layout.order)
    extents.push_back(layout.folds[dim] ? indices.getConstant(layout.folds[dim])
                                        : max(box.dims[dim].getExtent(), 0));
  for (int64_t dim : layout.order)
    if (layout.splits[dim])
      extents.push_back(indices.getConstant(layout.splits[dim]));
  for (nest::ForOp loop : nest::getEnclosingLoops(storage)) {
    if (loop.getKind() != LoopKind::Vector)
      continue;
    Expr variable = indices.read(loop.getVariable());
    layout.lanes.push_back(variable - variable.getBounds().min);
    extents.push_back(max(variable.getBounds().getExtent(), 0));
  }
  if (!layout.order.empty())
    for (size_t place :
         llvm::seq(getRowPlace(layout, box), layout.order.size()))
      extents[place] = extents[place] + allowOverruns(storage, box, place);

  // Hoisted storage must do for every iteration that it was moved out of.
  SmallVector<int64_t> bounds;
  for (Expr &extent : extents) {
    bounds.push_back(getConstantUpperBound(extent).value_or(plusInfinity));
    Expr largest = getRangeWithin(position, extent).max;
    if (!largest && bounds.back() == plusInfinity)
      return emitError(loc, "the storage of '")
             << storage.getStage()
             << "' cannot move out of its loops, as its size has no bound "
                "there";
    extent = largest ? max(largest, 0) : indices.getConstant(bounds.back());
  }
  bool isInKernel = nest::getEnclosingGrid(storage);
  // Rounding comes last, as the bounds of a rounded extent would be loose.
  auto align = [&](size_t position, int64_t alignment, int64_t from) {
    auto roundUp = [&](Expr extent) {
      return select(extent - from, ceilDiv(extent, alignment) * alignment,
                    extent);
    };
    extents[position] = roundUp(extents[position]);
    if (bounds[position] <= maxTensorExtent)
      bounds[position] =
          roundUp(indices.getConstant(bounds[position])).getOffset();
  };
  if (std::optional<ArrayRef<int64_t>> alignments = storage.getAlignments()) {
    for (auto [position, dim] : llvm::enumerate(layout.order))
      if (int64_t alignment = (*alignments)[dim])
        align(position, alignment, /*from=*/0);
  } else if (hasVectorizedRows(storage, layout)) {
    // Rows start on cache lines, unless they are shorter than one. A kernel has
    // less room, and only its vectors to align.
    int64_t perLine =
        (isInKernel ? maxGpuVectorBytes : cacheLineBytes) /
        getElementBytes(storage.getType().getValueTypes().front());
    align(extents.size() - 1, perLine, /*from=*/perLine);
    // Rows a multiple of so many lines apart would crowd into a few cache sets.
    constexpr int64_t crowdingLines = 16;
    if (Expr &row = extents.back(); !isInKernel && !row.getConstant())
      row = select(mod(row, perLine * crowdingLines) - 1, row, row + perLine);
  }
  for (auto [place, dim] : llvm::enumerate(layout.order)) {
    int64_t block = layout.splits[dim];
    if (!block)
      continue;
    extents[place] = ceilDiv(extents[place], block);
    if (bounds[place] <= maxTensorExtent)
      bounds[place] = llvm::divideCeilSigned(bounds[place], block);
  }
  Expr needed = getRangeWithin(position, box.condition).max;

  OpBuilder builder(position);
  for (Type type : storage.getType().getValueTypes()) {
    // A small constant bound is better than the exact size: it fits the stack.
    bool isSmall =
        getBytes(bounds, type) <= maxAutomaticStackBytes ||
        ((isInKernel || storage.getMemory() == nest::Memory::Stack) &&
         getBytes(bounds, type) <= double(maxTensorExtent));
    SmallVector<int64_t> shape;
    SmallVector<Value> sizes;
    for (auto [extent, bound] : llvm::zip(extents, bounds)) {
      shape.push_back(
          isSmall ? std::max<int64_t>(bound, 0)
                  : extent.getConstant().value_or(ShapedType::kDynamic));
      // The box of storage that is not needed could be of any size.
      if (ShapedType::isDynamic(shape.back()))
        sizes.push_back(
            indices.emit(builder, loc,
                         needed && sizes.empty()
                             ? select(needed, extent, indices.getConstant(0))
                             : extent));
    }
    layout.memrefs.push_back(nest::AllocOp::create(
        builder, loc, MemRefType::get(shape, type), storage.getStage(), sizes,
        storage.getMemoryAttr()));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

template <typename OpT>
SmallVector<Value> Flattener::emitPosition(OpBuilder &builder, OpT access) {
  return indices.emit(builder, access.getLoc(),
                      layouts.at(access.getBuffer())
                          .getPosition(indices.read(access.getIndices())));
}

void Flattener::rewrite(nest::LoadOp load) {
  OpBuilder builder(load);
  SmallVector<Value> position = emitPosition(builder, load);
  for (auto [value, memref] :
       llvm::zip(load.getValues(), layouts.at(load.getBuffer()).memrefs)) {
    auto element =
        memref::LoadOp::create(builder, load.getLoc(), memref, position);
    element->setDiscardableAttrs(load->getDiscardableAttrDictionary());
    value.replaceAllUsesWith(element);
  }
}

void Flattener::rewrite(nest::StoreOp store) {
  OpBuilder builder(store);
  Location loc = store.getLoc();
  SmallVector<Value> position = emitPosition(builder, store);
  for (auto [index, value, memref] : llvm::enumerate(
           store.getValues(), layouts.at(store.getBuffer()).memrefs)) {
    if (std::optional<ArrayAttr> kinds = store.getCombiners()) {
      auto kind = cast<arith::AtomicRMWKindAttr>((*kinds)[index]).getValue();
      nest::AccumulateOp::create(builder, loc, kind, value, memref, position,
                                 store.getAtomic());
      continue;
    }
    auto element =
        memref::StoreOp::create(builder, loc, value, memref, position);
    element.setNontemporal(store.getStream());
    element->setDiscardableAttrs(store->getDiscardableAttrDictionary());
  }
}

void Flattener::rewrite(nest::PrefetchOp prefetch) {
  Location loc = prefetch.getLoc();
  Box box = indices.readBox(prefetch.getLower(), prefetch.getUpper());
  Layout layout = layouts.lookup(prefetch.getSource());
  if (layout.memrefs.empty()) {
    layout.order = llvm::to_vector(llvm::seq<int64_t>(box.dims.size()));
    layout.origins.assign(box.dims.size(), indices.getConstant(0));
    layout.folds.assign(box.dims.size(), 0);
    layout.splits = layout.folds;
    layout.memrefs = {prefetch.getSource()};
  }
  for (Value memref : layout.memrefs) {
    OpBuilder builder(prefetch);
    int64_t perLine =
        cacheLineBytes / getElementBytes(getElementTypeOrSelf(memref));
    SmallVector<Expr> point(box.dims.size());
    for (int64_t dim : layout.order) {
      int64_t step = dim == layout.order.back() ? perLine : 1;
      SmallVector<Value> ends = indices.emit(
          builder, loc,
          {indices.getConstant(0), ceilDiv(box.dims[dim].getExtent(), step)});
      auto loop =
          nest::ForOp::create(builder, loc, LoopKind::Serial, ends[0], ends[1]);
      builder.setInsertionPointToEnd(loop.getBody());
      point[dim] = box.dims[dim].min + indices.read(loop.getVariable()) * step;
    }
    memref::PrefetchOp::create(
        builder, loc, memref,
        indices.emit(builder, loc, layout.getPosition(point)),
        /*isWrite=*/false, /*localityHint=*/3, /*isDataCache=*/true);
  }
}

LogicalResult Flattener::run(nest::EntryOp function) {
  removeRegions(function);
  SmallVector<Operation *> ops;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa_and_present<nest::NestDialect>(op->getDialect()))
      ops.push_back(op);
    if (auto storage = dyn_cast<nest::StorageOp>(op))
      plan(storage);
  });

  for (Operation *op : ops) {
    for (nest::StorageOp storage : allocatedBefore.lookup(op))
      if (failed(allocate(storage, op)))
        return failure();
    for (Value operand : op->getOperands())
      if (isa<nest::BufferType>(operand.getType()) &&
          !layouts.contains(operand))
        return emitError(op->getLoc(), "this buffer is no 'nest.storage'");
    TypeSwitch<Operation *>(op)
        .Case<nest::LoadOp, nest::StoreOp, nest::PrefetchOp>(
            [&](auto access) { rewrite(access); });
  }
  for (Operation *op : ops)
    if (isa<nest::LoadOp, nest::StoreOp, nest::PrefetchOp, nest::StorageOp>(op))
      indices.discard(op);
  return indices.finish(function);
}

namespace {
struct FlattenStoragePass final
    : weft::impl::FlattenStoragePassBase<FlattenStoragePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(Flattener().run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
