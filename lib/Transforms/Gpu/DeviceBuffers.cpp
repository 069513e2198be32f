//===- DeviceBuffers.cpp - The device's twins of buffers ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceBuffers.h"

#include "Dialect/Offload/OffloadOps.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::offload;

//===----------------------------------------------------------------------===//
// Twins
//===----------------------------------------------------------------------===//

static gpu::AllocOp allocateLike(ImplicitLocOpBuilder &builder, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  SmallVector<Value> extents;
  if (auto alloc = buffer.getDefiningOp<nest::AllocOp>())
    extents = alloc.getDynamicExtents();
  else
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        extents.push_back(memref::DimOp::create(builder, buffer, dim));
  return gpu::AllocOp::create(builder, getDeviceType(type),
                              /*asyncToken=*/Type(), ValueRange(), extents,
                              ValueRange());
}

static gpu::MemcpyOp createCopy(OpBuilder &builder, Value target,
                                Value source) {
  return gpu::MemcpyOp::create(builder, source.getLoc(), /*asyncToken=*/Type(),
                               ValueRange(), target, source);
}

static Value createTwin(ImplicitLocOpBuilder &builder, Value buffer) {
  switch (getKind(buffer)) {
  case BufferKind::Tensor:
    return MirrorOp::create(builder, buffer);
  case BufferKind::Constant:
    return ConstantOp::create(builder, buffer);
  case BufferKind::Variable:
    return UseOp::create(builder, buffer);
  default:
    return allocateLike(builder, buffer).getMemref();
  }
}

Value DeviceBuffers::getTwin(OpBuilder &builder, Value buffer) {
  if (Value twin = twins.lookup(buffer))
    return twin;
  ImplicitLocOpBuilder outer(buffer.getLoc(), builder);
  while (outer.getBlock() != buffer.getParentBlock())
    outer.setInsertionPoint(outer.getBlock()->getParentOp());
  return twins[buffer] = createTwin(outer, buffer);
}

void DeviceBuffers::copyTo(Sides side, OpBuilder &builder, Value buffer) {
  BufferKind kind = getKind(buffer);
  if (kind == BufferKind::Variable && side == Host) {
    FetchOp::create(builder, buffer.getLoc(), buffer);
    return;
  }
  Value twin = getTwin(builder, buffer);
  if (kind == BufferKind::Variable || kind == BufferKind::Constant)
    return;
  gpu::MemcpyOp copy = side == Host ? createCopy(builder, buffer, twin)
                                    : createCopy(builder, twin, buffer);
  OffloadDialect::UncountedAttrHelper uncounted(builder.getContext());
  if (Operation *source = buffer.getDefiningOp();
      kind == BufferKind::Counters ||
      (source && uncounted.isAttrPresent(source)))
    uncounted.setAttr(copy, builder.getUnitAttr());
}

Value DeviceBuffers::prepareCommit(OpBuilder &builder, Value source,
                                   Value variable) {
  Value twin = twins.lookup(source);
  if (twin.getDefiningOp<gpu::AllocOp>() && committed.insert(twin).second)
    return twin;
  ImplicitLocOpBuilder ops(variable.getLoc(), builder);
  Value fresh = allocateLike(ops, variable).getMemref();
  createCopy(ops, fresh, twin);
  return fresh;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

/// Whether `result` is the same for a memref and for its twin.
static bool isExtent(OpResult result) {
  auto layout = dyn_cast<memref::ExtractStridedMetadataOp>(result.getOwner());
  return layout ? llvm::is_contained(layout.getSizes(), result)
                : isa<memref::DimOp>(result.getOwner());
}

/// Adds `buffer`, its views, and all that the host computes from their address
/// and strides.
static void findDerived(Value buffer, DenseSet<Value> &derived) {
  derived.insert(buffer);
  for (SmallVector<Value> pending = {buffer}; !pending.empty();)
    for (Operation *user : pending.pop_back_val().getUsers())
      if (isMemoryEffectFree(user) && !user->getParentOfType<gpu::LaunchOp>())
        for (OpResult result : user->getResults())
          if (!isExtent(result) && derived.insert(result).second)
            pending.push_back(result);
}

void DeviceBuffers::redirect(gpu::LaunchOp launch, ArrayRef<Value> buffers) {
  OpBuilder builder(launch);
  IRMapping mapping;
  DenseSet<Value> derived;
  for (Value buffer : buffers) {
    // The kernel keeps its types. LLVM knows that its arguments are global.
    Value twin = getTwin(builder, buffer);
    mapping.map(buffer, memref::MemorySpaceCastOp::create(
                            builder, buffer.getLoc(), buffer.getType(), twin));
    findDerived(buffer, derived);
  }

  // A twin has strides of its own, so the views are taken afresh.
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  SetVector<Operation *> slice;
  for (auto pending = llvm::to_vector(captured); !pending.empty();) {
    Value value = pending.pop_back_val();
    if (derived.contains(value) && !mapping.contains(value) &&
        slice.insert(value.getDefiningOp()))
      llvm::append_range(pending, value.getDefiningOp()->getOperands());
  }
  SmallVector<Operation *> ops = slice.takeVector();
  computeTopologicalSorting(ops);
  for (Operation *op : ops)
    builder.clone(*op, mapping);

  for (Value value : captured)
    if (derived.contains(value))
      replaceAllUsesInRegionWith(value, mapping.lookup(value),
                                 launch.getBody());
}

/// The last op in the block of `twin` that uses it or a view of it.
static Operation *findLastUse(Value twin) {
  DenseSet<Value> derived;
  findDerived(twin, derived);
  Operation *last = twin.getDefiningOp();
  for (Value value : derived) {
    for (Operation *user : value.getUsers()) {
      Operation *op = last->getBlock()->findAncestorOpInBlock(*user);
      last = last->isBeforeInBlock(op) ? op : last;
    }
  }
  return last;
}

/// Erases the views of `memref` that nothing uses.
static void eraseUnusedViews(Value memref) {
  SetVector<Operation *> users(memref.user_begin(), memref.user_end());
  for (Operation *user : users) {
    if (!isa<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(user))
      continue;
    eraseUnusedViews(user->getResult(0));
    if (user->use_empty())
      user->erase();
  }
}

void DeviceBuffers::finish() {
  for (auto [buffer, twin] : twins) {
    eraseUnusedViews(buffer);
    if (auto alloc = buffer.getDefiningOp<nest::AllocOp>();
        alloc && alloc->use_empty())
      alloc.erase();
    if (!isa<gpu::AllocOp, MirrorOp>(twin.getDefiningOp()) ||
        committed.contains(twin))
      continue;
    OpBuilder builder(twin.getContext());
    builder.setInsertionPointAfter(findLastUse(twin));
    gpu::DeallocOp::create(builder, twin.getLoc(), /*asyncToken=*/Type(),
                           ValueRange(), twin);
  }
}
