//===- LaunchKernels.cpp - Block loops as launches ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LAUNCHKERNELSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using nest::LoopKind;

namespace {
class Launcher {
public:
  explicit Launcher(nest::ForOp kernel)
      : kernel(kernel), b(kernel.getLoc(), kernel) {}
  LogicalResult run();

private:
  LogicalResult emitGrid();
  int64_t getBlockSize();
  void claimStorage();
  Value getIteration(nest::ForOp loop);
  void lower(nest::ForOp loop);

  nest::ForOp kernel;
  ImplicitLocOpBuilder b;
  gpu::LaunchOp launch;
  /// For each axis, the extent of one launch, and where in the grid it starts.
  std::array<Value, 3> extents, starts;
  /// The block loops that fill the grid along their axis.
  DenseSet<Operation *> full;
};
} // namespace

/// Leaves the builder inside the host's loops over the parts of the grid.
LogicalResult Launcher::emitGrid() {
  IndexEmitter indices;
  std::array<Expr, 3> grid;
  SmallVector<std::pair<nest::ForOp, Expr>> loops;
  kernel.walk([&](nest::ForOp loop) {
    if (loop.getKind() == LoopKind::Blocks)
      loops.emplace_back(
          loop,
          indices.readRange(loop.getLower(), loop.getUpper()).getExtent());
  });
  for (auto [loop, extent] : loops) {
    Expr largest = getRangeWithin(kernel, extent).max;
    if (!largest || loop.getAxis() >= grid.size())
      return emitError(loop.getLoc(), "cannot map '")
             << loop.getLoopName() << "' of '" << loop.getOwner()
             << "' onto blocks: its extent is not known before the kernel "
                "starts";
    Expr &axis = grid[loop.getAxis()];
    axis = axis ? max(axis, largest) : largest;
  }
  for (auto [loop, extent] : loops)
    if (extent == grid[loop.getAxis()])
      full.insert(loop);

  Location loc = kernel.getLoc();
  for (size_t axis : llvm::reverse(llvm::seq(grid.size()))) {
    Expr extent = grid[axis] ? grid[axis] : indices.getConstant(1);
    Expr start = indices.getConstant(0);
    int64_t limit = maxGridExtents[axis];
    if (!holds(extent - 1) || !holds(-extent + limit)) {
      SmallVector<Value> ends =
          indices.emit(b, loc, {start, ceilDiv(extent, limit)});
      auto parts = nest::ForOp::create(b, LoopKind::Serial, ends[0], ends[1]);
      b.setInsertionPointToEnd(parts.getBody());
      start = indices.read(parts.getVariable()) * limit;
    }
    starts[axis] = indices.emit(b, loc, start);
    extents[axis] = indices.emit(b, loc, min(extent - start, limit));
  }
  return success();
}

int64_t Launcher::getBlockSize() {
  uint64_t size = 1, multiple = 1;
  kernel.walk([&](Operation *op) {
    if (auto loop = dyn_cast<nest::ForOp>(op))
      size = std::max(size, loop.getIdStride() * loop.getIdCount());
    if (isa<gpu::ShuffleOp>(op))
      multiple = warpSize;
  });
  return int64_t(llvm::alignTo(size, multiple));
}

/// Gives the launch its own copy of the storage that stands for a kernel's.
void Launcher::claimStorage() {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  b.setInsertionPointToStart(&launch.getBody().front());
  for (Value value : captured) {
    auto alloc = value.getDefiningOp<nest::AllocOp>();
    if (!alloc || (alloc.getMemory() != nest::Memory::Shared &&
                   alloc.getMemory() != nest::Memory::Registers))
      continue;
    b.setLoc(alloc.getLoc());
    MemRefType type = alloc.getType();
    Value own;
    if (alloc.getMemory() == nest::Memory::Registers) {
      own = memref::AllocaOp::create(b, type,
                                     b.getI64IntegerAttr(maxGpuVectorBytes));
    } else {
      // The views of it keep their types. LLVM finds the address space again.
      MemRefType shared = MemRefType::Builder(type).setMemorySpace(
          b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
      own = memref::MemorySpaceCastOp::create(
          b, type, launch.addWorkgroupAttribution(shared, alloc.getLoc()));
    }
    replaceAllUsesInRegionWith(value, own, launch.getBody());
    if (alloc->use_empty())
      alloc.erase();
  }
}

/// How far from its start this block or thread is in `loop`.
Value Launcher::getIteration(nest::ForOp loop) {
  if (loop.getKind() == LoopKind::Blocks) {
    gpu::KernelDim3 ids = launch.getBlockIds();
    return b.createOrFold<arith::AddIOp>(
        std::array{ids.x, ids.y, ids.z}[loop.getAxis()],
        starts[loop.getAxis()]);
  }
  auto constant = [&](uint64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, int64_t(value));
  };
  Value id = b.createOrFold<arith::DivUIOp>(launch.getThreadIds().x,
                                            constant(loop.getIdStride()));
  // Threads beyond the nest must miss the outermost loop.
  if (getEnclosingThreads(loop).empty())
    return id;
  return arith::RemUIOp::create(b, id, constant(loop.getIdCount()));
}

/// Inner loops must come first.
void Launcher::lower(nest::ForOp loop) {
  b.setInsertionPoint(loop);
  b.setLoc(loop.getLoc());
  Value variable;
  if (!isOnGpu(loop.getKind())) {
    auto serial = scf::ForOp::create(b, loop.getLower(), loop.getUpper(),
                                     arith::ConstantIndexOp::create(b, 1));
    variable = serial.getInductionVar();
    b.setInsertionPointToStart(serial.getBody());
  } else {
    Value iteration = getIteration(loop);
    variable = affine::AffineApplyOp::create(
        b, AffineMap::get(2, 0, b.getAffineDimExpr(0) + b.getAffineDimExpr(1)),
        ValueRange{loop.getLower(), iteration});
    if (!full.contains(loop)) {
      Value extent =
          b.createOrFold<arith::SubIOp>(loop.getUpper(), loop.getLower());
      b.setInsertionPoint(scf::IfOp::create(b, arith::CmpIOp::create(
                                                   b, arith::CmpIPredicate::slt,
                                                   iteration, extent))
                              .thenYield());
    }
  }
  loop.getVariable().replaceAllUsesWith(variable);
  b.getInsertionBlock()->getOperations().splice(
      b.getInsertionPoint(), loop.getBody()->getOperations());
  loop.erase();
}

LogicalResult Launcher::run() {
  WalkResult unready = kernel.walk([](nest::ForOp loop) -> WalkResult {
    bool isMapped = loop.getIdStride() > 0 && loop.getIdCount() > 0;
    if (loop.getKind() == LoopKind::Serial ||
        loop.getKind() == LoopKind::Blocks ||
        (loop.getKind() == LoopKind::Threads && isMapped))
      return WalkResult::advance();
    return emitError(loop.getLoc(), "run weft-map-threads, weft-unroll-loops "
                                    "and weft-vectorize-loops first");
  });
  if (unready.wasInterrupted() || failed(emitGrid()))
    return failure();

  Value one = arith::ConstantIndexOp::create(b, 1);
  Value size = arith::ConstantIndexOp::create(b, getBlockSize());
  launch = gpu::LaunchOp::create(b, extents[0], extents[1], extents[2], size,
                                 one, one);
  if (!kernel.getOwner().empty())
    launch.setFunctionAttr(FlatSymbolRefAttr::get(kernel.getOwnerAttr()));
  b.setInsertionPointToEnd(&launch.getBody().front());
  kernel->moveBefore(gpu::TerminatorOp::create(b));
  claimStorage();
  launch.walk([&](nest::ForOp loop) { lower(loop); });
  return success();
}

namespace {
struct LaunchKernelsPass final
    : weft::impl::LaunchKernelsPassBase<LaunchKernelsPass> {
  void runOnOperation() override {
    for (nest::ForOp kernel : findGrids(getOperation()))
      if (failed(Launcher(kernel).run()))
        return signalPassFailure();
    // The storage of kernels that were proved never to run.
    getOperation().walk([](nest::AllocOp alloc) {
      if (alloc->use_empty())
        alloc.erase();
    });
  }
};
} // namespace
