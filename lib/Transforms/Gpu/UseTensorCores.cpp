//===- UseTensorCores.cpp - Tiles of products on tensor cores -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The products lag behind the copies, and need only the rings. So the loops
// around a tile stay as they are, whatever their number and their bounds:
//
//   sums = stage[...]; step = 0
//   for ...:
//     wait for the slab of step - lag; barrier
//     start to copy this slab into slot step
//     if step >= lag: sums += product of slot step - lag
//     step += 1
//   sums += products of the last slots; stage[...] = sums
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"

#include "Dialect/Offload/OffloadOps.h"
#include "FactorRing.h"
#include "Fragments.h"
#include "Support/Chip.h"
#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_USETENSORCORESPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// The bytes of terms that one instruction takes of each factor.
static constexpr int64_t termBytes = 2 * FactorRing::chunkBytes;

namespace {
class Multiplier {
public:
  Multiplier(const TileProduct &product, Fragments fragments, int64_t depth,
             IndexEmitter &indices)
      : product(product), fragments(fragments), depth(depth), indices(indices),
        b(product.store->getLoc(), product.scope),
        type(product.factors[0].getType()),
        sumType(type.isFloat() ? Type(b.getF32Type()) : b.getI32Type()) {}

  void run();

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  void allocate();
  void moveSums(bool loads);
  void waitForCopies(int64_t numPending);
  Expr getSlot(Value step);
  void multiply(Value step);
  void accumulate(Value left, Value right, int64_t row, int64_t square);

  const TileProduct &product;
  Fragments fragments;
  int64_t depth, numSlots = 0;
  IndexEmitter &indices;
  ImplicitLocOpBuilder b;
  Type type, sumType;
  /// Each thread's own: its sums, and how many slabs have entered the rings.
  Value sums, counter;
  SmallVector<FactorRing, 2> rings;
};
} // namespace

void Multiplier::allocate() {
  nest::ForOp grid = nest::getEnclosingGrid(product.scope);
  double room = maxSharedBytes;
  grid.walk([&](nest::AllocOp alloc) {
    MemRefType own = alloc.getType();
    if (alloc.getMemory() != nest::Memory::Registers && own.hasStaticShape() &&
        getEnclosingThreads(alloc).empty())
      room -= getBytes(own.getShape(), own.getElementType());
  });
  // A third slot hides more of the memory's latency.
  double slotBytes =
      getBytes({fragments.extents[0] + fragments.extents[1], depth}, type);
  numSlots = 3 * slotBytes <= room ? 3 : 2;
  for (auto [axis, width] : llvm::enumerate(fragments.extents))
    rings.emplace_back(b, indices, product, axis, width, depth, numSlots);

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(grid);
  auto allocateOwn = [&](StringRef name, ArrayRef<int64_t> shape,
                         Type element) {
    return nest::AllocOp::create(
        b, MemRefType::get(shape, element), name, ValueRange(),
        b.getAttr<nest::MemoryAttr>(nest::Memory::Registers));
  };
  sums = allocateOwn("cores.sums",
                     {fragments.countSquares(0), 2 * fragments.countSquares(1)},
                     sumType);
  counter = allocateOwn("cores.step", {}, b.getIndexType());
}

/// Between the threads' registers and the stage's storage.
void Multiplier::moveSums(bool loads) {
  OpBuilder::InsertionGuard guard(b);
  auto [row, column] = fragments.open(b, indices);
  auto unroll = [&](int64_t count) {
    return openLoop(b, indices, LoopKind::Unrolled, indices.getConstant(count));
  };
  Expr down = unroll(fragments.countSquares(0)),
       across = unroll(fragments.countSquares(1)), element = unroll(2);
  TileProduct::Point point = {row + down * fragments.getStep(0),
                              column + across * fragments.getStep(1) + element,
                              {}};
  SmallVector<Value> own =
      indices.emit(b, b.getLoc(), {down, across * 2 + element});
  memref::StoreOp store = product.store;
  Type stored = store.getValue().getType();
  Value outside =
      loads ? arith::ConstantOp::create(b, b.getZeroAttr(sumType)) : Value();
  Value value = product.emitAt(
      b, point, outside, [&](TileProduct::Instance &instance) -> Value {
        auto subscripts =
            llvm::map_to_vector(store.getIndices(), [&](Value index) {
              return instance.get(index);
            });
        Value memref = instance.get(store.getMemref());
        if (loads) {
          Value sum = memref::LoadOp::create(b, memref, subscripts);
          return stored == sumType ? sum
                                   : arith::ExtFOp::create(b, sumType, sum);
        }
        Value sum = memref::LoadOp::create(b, sums, own);
        if (stored != sumType)
          sum = arith::TruncFOp::create(b, stored, sum);
        memref::StoreOp::create(b, sum, memref, subscripts);
        return nullptr;
      });
  if (loads)
    memref::StoreOp::create(b, value, sums, own);
}

/// Ends a group of copies, and waits for all but the last groups of all
/// threads.
void Multiplier::waitForCopies(int64_t numPending) {
  Value group = nvgpu::DeviceAsyncCreateGroupOp::create(
      b, b.getType<nvgpu::DeviceAsyncTokenType>(), ValueRange());
  nvgpu::DeviceAsyncWaitOp::create(b, group,
                                   b.getI32IntegerAttr(int32_t(numPending)));
  gpu::BarrierOp::create(b);
}

Expr Multiplier::getSlot(Value step) {
  // A wider division would be slow. No loop runs so long.
  Value slot = arith::RemUIOp::create(
      b, arith::IndexCastUIOp::create(b, b.getI32Type(), step),
      arith::ConstantIntOp::create(b, numSlots, 32));
  return indices.read(arith::IndexCastUIOp::create(b, b.getIndexType(), slot));
}

/// One instruction, for two squares above each other.
void Multiplier::accumulate(Value left, Value right, int64_t row,
                            int64_t square) {
  auto forEachSum = [&](auto visit) {
    for (int64_t down : {0, 1})
      for (int64_t element : {0, 1})
        visit(SmallVector<int64_t>{down, element},
              SmallVector<Value>{constant(row + down),
                                 constant(2 * square + element)});
  };
  Value tile = arith::ConstantOp::create(
      b, b.getZeroAttr(VectorType::get({2, 2}, sumType)));
  forEachSum([&](ArrayRef<int64_t> position, ValueRange own) {
    tile = vector::InsertOp::create(b, memref::LoadOp::create(b, sums, own),
                                    tile, position);
  });
  auto multiply = nvgpu::MmaSyncOp::create(
      b, left, right, tile,
      ArrayRef<int64_t>{2 * Fragments::side, Fragments::side,
                        termBytes / getElementBytes(type)});
  if (type.isInteger())
    offload::OffloadDialect::IsUnsignedAttrHelper(b.getContext())
        .setAttr(multiply, b.getDenseBoolArrayAttr(product.isUnsigned));
  forEachSum([&](ArrayRef<int64_t> position, ValueRange own) {
    memref::StoreOp::create(b, vector::ExtractOp::create(b, multiply, position),
                            sums, own);
  });
}

/// Two of the four matrices that one load gives.
static Value takePair(ImplicitLocOpBuilder &b, Value matrices, int64_t first) {
  auto type = cast<VectorType>(matrices.getType());
  Value pair = arith::ConstantOp::create(
      b, b.getZeroAttr(
             VectorType::get({2, type.getDimSize(1)}, type.getElementType())));
  for (int64_t half : {0, 1})
    pair = vector::InsertOp::create(
        b, vector::ExtractOp::create(b, matrices, first + half), pair, half);
  return pair;
}

/// It stands in no thread loop, since later passes could let those diverge.
void Multiplier::multiply(Value step) {
  OpBuilder::InsertionGuard guard(b);
  Value id = gpu::ThreadIdOp::create(b, gpu::Dimension::x);
  b.setInsertionPoint(
      scf::IfOp::create(
          b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, id,
                                   constant(fragments.countThreads())))
          .thenYield());
  Expr slot = getSlot(step), thread = indices.read(id);
  Expr lane = mod(thread, warpSize), warp = floorDiv(thread, warpSize);
  auto [downWarps, acrossWarps] = fragments.warps;
  Expr low = mod(floorDiv(lane, Fragments::side), 2),
       high = floorDiv(lane, 2 * Fragments::side);
  for (int64_t chunk = 0;
       chunk * FactorRing::chunkBytes < depth * getElementBytes(type);
       chunk += 2) {
    SmallVector<Value> rights;
    for (int64_t square = 0; square < fragments.countSquares(1); square += 2) {
      Value four = rings[1].load(
          slot, lane, (high + square) * acrossWarps + floorDiv(warp, downWarps),
          low + chunk);
      rights.append({takePair(b, four, 0), takePair(b, four, 2)});
    }
    for (int64_t row = 0; row < fragments.countSquares(0); row += 2) {
      Value left = rings[0].load(slot, lane,
                                 (low + row) * downWarps + mod(warp, downWarps),
                                 high + chunk);
      for (auto [square, right] : llvm::enumerate(rights))
        accumulate(left, right, row, int64_t(square));
    }
  }
}

void Multiplier::run() {
  allocate();
  memref::StoreOp::create(b, constant(0), counter);
  moveSums(/*loads=*/true);

  // A group ends where the next step starts, so the newest is that of the last.
  int64_t lag = numSlots - 1;
  b.setInsertionPoint(product.loops.front());
  waitForCopies(lag - 1);
  Value step = memref::LoadOp::create(b, counter);
  memref::StoreOp::create(b, arith::AddIOp::create(b, step, constant(1)),
                          counter);
  Expr slot = getSlot(step);
  Expr thread = openThreads(b, indices, fragments.countThreads());
  for (FactorRing &ring : rings)
    ring.fill(slot, thread, fragments.countThreads());
  b.setInsertionPoint(product.loops.front());
  Value isFull =
      arith::CmpIOp::create(b, arith::CmpIPredicate::sge, step, constant(lag));
  b.setInsertionPoint(scf::IfOp::create(b, isFull).thenYield());
  multiply(arith::SubIOp::create(b, step, constant(lag)));

  b.setInsertionPointAfter(product.scope);
  waitForCopies(0);
  Value end = memref::LoadOp::create(b, counter);
  Value start = arith::MaxSIOp::create(
      b, arith::SubIOp::create(b, end, constant(lag)), constant(0));
  auto rest = nest::ForOp::create(b, LoopKind::Serial, start, end);
  b.setInsertionPointToEnd(rest.getBody());
  multiply(rest.getVariable());
  b.setInsertionPointAfter(rest);
  moveSums(/*loads=*/false);
}

/// Runs the body of `loop` where `b` stands, `offset` iterations from the
/// start.
static void inlineAt(ImplicitLocOpBuilder &b, IndexEmitter &indices,
                     nest::ForOp loop, Expr offset) {
  loop.getVariable().replaceAllUsesWith(
      indices.emit(b, b.getLoc(), indices.read(loop.getLower()) + offset));
  b.getBlock()->getOperations().splice(b.getInsertionPoint(),
                                       loop.getBody()->getOperations());
  indices.discard(loop);
}

static void distribute(nest::ForOp rows, nest::ForOp columns,
                       const Fragments &fragments, IndexEmitter &indices) {
  ImplicitLocOpBuilder b(rows.getLoc(), rows);
  auto getExtent = [&](nest::ForOp loop) {
    return indices.read(loop.getUpper()) - indices.read(loop.getLower());
  };
  auto step = [&](unsigned axis) {
    return openLoop(b, indices, LoopKind::Unrolled,
                    indices.getConstant(fragments.countSquares(axis))) *
           fragments.getStep(axis);
  };
  auto [row, column] = fragments.open(b, indices);
  row = row + step(0);
  openBranch(b, indices, getExtent(rows) - 1 - row);
  inlineAt(b, indices, rows, row);

  b.setInsertionPoint(columns);
  column = column + step(1);
  column = column + openLoop(b, indices, LoopKind::Vector,
                             min(getExtent(columns) - column, 2));
  inlineAt(b, indices, columns, column);
}

static LogicalResult lower(nest::ForOp outermost, nest::ForOp grid) {
  SmallVector<nest::ForOp, 3> loops;
  outermost.walk<WalkOrder::PreOrder>(
      [&](nest::ForOp loop) { loops.push_back(loop); });
  IndexEmitter indices;
  // Some loop never runs.
  if (loops.size() < 2 || outermost.getBody()->empty()) {
    outermost.erase();
    return success();
  }
  std::optional<Fragments> fragments =
      Fragments::plan(loops[0], loops[1], indices);
  if (!fragments)
    return failure();
  if (loops.size() == 2) {
    distribute(loops[0], loops[1], *fragments, indices);
    return indices.finish(grid);
  }

  std::optional<TileProduct> product = TileProduct::read(loops, indices);
  if (!product)
    return failure();
  std::optional<int64_t> depth = findTileExtent(
      loops[2], termBytes / getElementBytes(product->factors[0].getType()),
      indices);
  if (!depth)
    return failure();
  Multiplier(*product, *fragments, *depth, indices).run();
  indices.discard(outermost);
  return indices.finish(grid);
}

namespace {
struct UseTensorCoresPass final
    : weft::impl::UseTensorCoresPassBase<UseTensorCoresPass> {
  using Base::Base;

  void runOnOperation() override {
    for (nest::ForOp loop :
         findOutermostLoops(getOperation(), LoopKind::Cores)) {
      std::optional<Chip> found = Chip::lookup(&getContext(), chip);
      if (found && !found->hasTensorCores())
        emitError(loop.getLoc(), "'tensor_cores' needs the chip sm_")
            << Chip::withTensorCores << " or a later one, and not "
            << found->name;
      if (!found || !found->hasTensorCores() ||
          failed(lower(loop, nest::getEnclosingGrid(loop))))
        return signalPassFailure();
    }
  }
};
} // namespace
