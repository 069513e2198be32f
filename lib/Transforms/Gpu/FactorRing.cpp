//===- FactorRing.cpp - A factor's way through shared memory --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FactorRing.h"

#include "Dialect/Offload/OffloadOps.h"
#include "Fragments.h"
#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::weft;

/// The first load behind `factor` that moves along `axis` or along the terms in
/// its last subscript.
static memref::LoadOp findLeadingLoad(const TileProduct &product, Value factor,
                                      unsigned axis) {
  SetVector<Value> values;
  values.insert(factor);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op || !product.loops.front()->isProperAncestor(op))
      continue;
    if (auto load = dyn_cast<memref::LoadOp>(op);
        load && !load.getIndices().empty() &&
        (product.variesAlong(load.getIndices().back(), axis) ||
         product.variesAlong(load.getIndices().back(), TileProduct::Terms)))
      return load;
    op->walk(
        [&](Operation *inner) { values.insert_range(inner->getOperands()); });
  }
  return nullptr;
}

void FactorRing::findSource() {
  Value factor = product.factors[axis];
  memref::LoadOp load = findLeadingLoad(product, factor, axis);
  if (!load)
    return;
  if (!product.variesAlong(load.getIndices().back(), TileProduct::Terms))
    memoryAxis = axis;
  // Only 16-bit elements can be transposed on their way out.
  if (type.isFloat())
    lineAxis = memoryAxis;

  Value guard;
  if (auto branch = factor.getDefiningOp<scf::IfOp>()) {
    unsigned number = cast<OpResult>(factor).getResultNumber();
    Value other = branch.elseYield().getOperand(number);
    if (!matchPattern(other, m_PosZeroFloat()) &&
        !matchPattern(other, m_Zero()))
      return;
    guard = branch.getCondition();
    factor = branch.thenYield().getOperand(number);
  }
  nest::ForOp along = product.loops[lineAxis];
  Expr variable = indices.read(along.getVariable());
  auto varies = [&](Value value) {
    return product.variesAlong(value, lineAxis);
  };
  auto alloc = getBuffer(load.getMemref()).getDefiningOp<nest::AllocOp>();
  if (factor != load.getResult() || (guard && varies(guard)) ||
      product.isGuardedAlong(lineAxis) ||
      (alloc && nest::getEnclosingGrid(alloc)) ||
      !load.getMemRefType().isLastDimUnitStride() ||
      llvm::any_of(load.getIndices().drop_back(), varies))
    return;
  Expr rest = indices.read(load.getIndices().back()) - variable;
  if (llvm::any_of(rest.getSymbols(),
                   [&](Expr symbol) { return varies(symbol.getValue()); }))
    return;
  source = load;
  condition = guard;
}

FactorRing::FactorRing(ImplicitLocOpBuilder &b, IndexEmitter &indices,
                       const TileProduct &product, unsigned axis, int64_t width,
                       int64_t depth, int64_t numSlots)
    : b(b), indices(indices), product(product), axis(axis),
      type(product.factors[axis].getType()),
      chunkSize(chunkBytes / getElementBytes(type)) {
  findSource();
  numLines = lineAxis == axis ? depth : width;
  chunksInLine = width * depth / numLines / chunkSize;

  nest::ForOp rows = product.loops.front();
  auto ringType = MemRefType::get(numSlots * width * depth, type);
  ring = nest::AllocOp::create(
      b, ringType, (rows.getOwner() + (axis ? ".right" : ".left")).str(),
      ValueRange(), b.getAttr<nest::MemoryAttr>(nest::Memory::Shared));
  offload::OffloadDialect::OrderedAttrHelper(b.getContext())
      .setAttr(ring.getDefiningOp(), b.getUnitAttr());
  shared = memref::MemorySpaceCastOp::create(
      b,
      MemRefType(MemRefType::Builder(ringType).setMemorySpace(
          b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup))),
      ring);
}

Value FactorRing::locate(Expr slot, Expr line, Expr chunk) {
  // The banks repeat after so many chunks.
  constexpr int64_t period = 8;
  Expr twist = mod(floorDiv(line, std::max<int64_t>(period / chunksInLine, 1)),
                   std::min(chunksInLine, period));
  Value swizzled = arith::XOrIOp::create(b, indices.emit(b, b.getLoc(), chunk),
                                         indices.emit(b, b.getLoc(), twist));
  return indices.emit(
      b, b.getLoc(),
      ((slot * numLines + line) * chunksInLine + indices.read(swizzled)) *
          chunkSize);
}

TileProduct::Point FactorRing::getPoint(Expr line, Expr position) const {
  TileProduct::Point point;
  point[axis] = lineAxis == axis ? position : line;
  point[TileProduct::Terms] = lineAxis == axis ? line : position;
  return point;
}

/// What lies outside the loops is zero, and so adds nothing.
void FactorRing::copyElements(Value target, Expr line, Expr start,
                              nest::LoopKind kind) {
  OpBuilder::InsertionGuard guard(b);
  Expr element = openLoop(b, indices, kind, indices.getConstant(chunkSize));
  Value value =
      product.emitAt(b, getPoint(line, start + element),
                     arith::ConstantOp::create(b, b.getZeroAttr(type)),
                     [&](TileProduct::Instance &instance) {
                       return instance.get(product.factors[axis]);
                     });
  memref::StoreOp::create(
      b, value, ring,
      indices.emit(b, b.getLoc(), indices.read(target) + element));
}

static Value isAligned(ImplicitLocOpBuilder &b, Value memref,
                       ValueRange subscripts) {
  auto constant = [&](int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value offset = layout.getOffset();
  for (auto [subscript, stride] :
       llvm::zip_equal(subscripts, layout.getStrides()))
    offset = arith::AddIOp::create(b, offset,
                                   arith::MulIOp::create(b, subscript, stride));
  Value address = arith::AddIOp::create(
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref),
      arith::MulIOp::create(
          b, offset,
          constant(getElementBytes(
              cast<MemRefType>(memref.getType()).getElementType()))));
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq,
      arith::AndIOp::create(b, address, constant(FactorRing::chunkBytes - 1)),
      constant(0));
}

namespace {
enum ChunkState : uint8_t { Zeros, Copied, Ragged };
} // namespace

static Value emitState(ImplicitLocOpBuilder &b, ChunkState state) {
  return arith::ConstantIntOp::create(b, state, 32);
}

/// Takes the chunk's first point, and returns its state.
Value FactorRing::copyChunk(Value target, TileProduct::Instance &instance) {
  nest::ForOp along = product.loops[lineAxis];
  auto subscripts =
      llvm::map_to_vector(source.getIndices(), [&](Value subscript) {
        return instance.get(subscript);
      });
  Value memref = instance.get(source.getMemref());
  Expr room = indices.read(instance.get(along.getUpper())) -
              indices.read(instance.get(along.getVariable()));
  Value isWhole = arith::AndIOp::create(
      b, indices.emitCondition(b, b.getLoc(), room - chunkSize),
      isAligned(b, memref, subscripts));
  Value state = arith::SelectOp::create(b, isWhole, emitState(b, Copied),
                                        emitState(b, Ragged));
  if (condition) {
    isWhole = arith::AndIOp::create(b, isWhole, instance.get(condition));
    state = arith::SelectOp::create(b, instance.get(condition), state,
                                    emitState(b, Zeros));
  }
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(scf::IfOp::create(b, isWhole).thenYield());
  nvgpu::DeviceAsyncCopyOp::create(
      b, b.getType<nvgpu::DeviceAsyncTokenType>(), shared, target, memref,
      subscripts, b.getIndexAttr(chunkSize), /*srcElements=*/Value(),
      /*bypassL1=*/b.getUnitAttr());
  return state;
}

void FactorRing::fill(Expr slot, Expr thread, int64_t numThreads) {
  OpBuilder::InsertionGuard guard(b);
  int64_t numChunks = numLines * chunksInLine;
  Expr number = thread + openLoop(b, indices, nest::LoopKind::Unrolled,
                                  indices.getConstant(llvm::divideCeilSigned(
                                      numChunks, numThreads))) *
                             numThreads;
  openBranch(b, indices, -number + (numChunks - 1));
  // Neighbouring threads read neighbouring memory.
  bool isAcross = memoryAxis != lineAxis;
  Expr line = isAcross ? mod(number, numLines) : floorDiv(number, chunksInLine);
  Expr chunk =
      isAcross ? floorDiv(number, numLines) : mod(number, chunksInLine);
  Value target = locate(slot, line, chunk);
  if (!source)
    return copyElements(target, line, chunk * chunkSize,
                        nest::LoopKind::Unrolled);

  Value state =
      product.emitAt(b, getPoint(line, chunk * chunkSize), emitState(b, Zeros),
                     [&](TileProduct::Instance &instance) {
                       return copyChunk(target, instance);
                     });
  auto branchOn = [&](ChunkState wanted) {
    return scf::IfOp::create(
        b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, state,
                                 emitState(b, wanted)));
  };
  scf::IfOp zeros = branchOn(Zeros), ragged = branchOn(Ragged);
  b.setInsertionPoint(zeros.thenYield());
  vector::StoreOp::create(
      b,
      arith::ConstantOp::create(
          b, b.getZeroAttr(VectorType::get(chunkSize, type))),
      ring, target)
      .setAlignment(chunkBytes);
  b.setInsertionPoint(ragged.thenYield());
  copyElements(target, line, chunk * chunkSize, nest::LoopKind::Serial);
}

Value FactorRing::load(Expr slot, Expr lane, Expr square, Expr chunk) {
  constexpr int64_t numMatrices = 4, lanesInRow = 4;
  bool transposes = lineAxis == axis;
  if (transposes)
    std::swap(square, chunk);
  return nvgpu::LdMatrixOp::create(
      b, VectorType::get({numMatrices, chunkSize / lanesInRow}, type), shared,
      locate(slot, square * Fragments::side + mod(lane, Fragments::side),
             chunk),
      transposes, numMatrices);
}
