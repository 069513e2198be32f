//===- Gather.cpp - Accesses with an address for each lane ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gather.h"

#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::weft;

/// Sixteen of the widest registers.
constexpr int64_t maxWindowBytes = 1024;

namespace {
/// The operands of a gather or a scatter, which run along a single row.
struct RowAccess {
  Value row, start, offsets, mask;
};
} // namespace

static Value getMaskOrAll(ImplicitLocOpBuilder &builder, Lanes &lanes,
                          Value mask) {
  return mask ? mask
              : lanes.getMask(builder, lanes.indices.getContext().getTrue());
}

/// Adds the elements that `subscript` skips to `start`.
static Value advance(ImplicitLocOpBuilder &builder, Lanes &lanes, Value start,
                     Expr subscript, Value stride) {
  Value steps = lanes.indices.emit(builder, builder.getLoc(), subscript);
  return arith::AddIOp::create(builder, start,
                               arith::MulIOp::create(builder, steps, stride));
}

static Value emitGather(ImplicitLocOpBuilder &builder, Lanes &lanes,
                        RowAccess access) {
  VectorType type = lanes.getType(getElementTypeOrSelf(access.row));
  return vector::GatherOp::create(
      builder, type, access.row, access.start, access.offsets, access.mask,
      arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
}

namespace {
/// A stretch of a row that holds what all lanes read.
struct Window {
  Expr first;
  int64_t size;
  /// Whether it cannot reach past the end of the row.
  bool isInside;
};
} // namespace

/// The window within the row that joins `dim` and the dimensions inside it.
static std::optional<Window> findWindow(Lanes &lanes, const Address &address,
                                        size_t dim, bool isMasked) {
  std::optional<int64_t> stride = address.getDenseStride(dim);
  if (!stride)
    return std::nullopt;
  Interval range = lanes.getRange(address.getJoinedSubscript(dim));
  Window tight = {{}, plusInfinity, false};
  if (range.isBounded())
    tight = {max(range.min, 0),
             getConstantUpperBound(range.getExtent()).value_or(plusInfinity),
             false};

  // Whole slices of `dim` need no mask, and accesses to them share their loads.
  MemRefType type = address.memref.getType();
  Window whole = {lanes.indices.getConstant(0), plusInfinity, true};
  if (!type.isDynamicDim(dim))
    whole.size = type.getDimSize(dim) * *stride;
  if (auto slices =
          isMasked ? std::nullopt : lanes.getOffsets(address.subscripts[dim])) {
    auto [least, most] =
        std::minmax_element(slices->offsets.begin(), slices->offsets.end());
    if ((double(*most) - double(*least) + 1) * double(*stride) <=
        maxWindowBytes)
      whole = {(slices->base + *least) * *stride,
               (*most - *least + 1) * *stride, true};
  }

  int64_t elementBytes = getElementBytes(type.getElementType());
  auto countPermutes = [&](Window window) {
    return llvm::divideCeilSigned(window.size,
                                  2 * cacheLineBytes / elementBytes);
  };
  Window best = countPermutes(whole) <= countPermutes(tight) ? whole : tight;
  if (best.size < 1 || best.size > maxWindowBytes / elementBytes)
    return std::nullopt;
  return best;
}

Value weft::gatherFromWindow(ImplicitLocOpBuilder &builder, Lanes &lanes,
                             const Address &address, Value mask) {
  size_t dim = address.findVaryingDim(lanes);
  std::optional<Window> found = findWindow(lanes, address, dim, bool(mask));
  if (!found)
    return {};
  auto [first, size, isInside] = *found;
  auto layout =
      memref::ExtractStridedMetadataOp::create(builder, address.memref);
  Value start = layout.getOffset();
  for (size_t outer : llvm::seq(dim))
    start = advance(builder, lanes, start, address.subscripts[outer],
                    layout.getStrides()[outer]);
  Value skipped = lanes.indices.emit(builder, builder.getLoc(), first);
  start = arith::AddIOp::create(builder, start, skipped);

  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  OpFoldResult length = builder.getIndexAttr(size);
  if (!isInside) {
    Value end = arith::MulIOp::create(builder, layout.getSizes()[dim],
                                      constant(*address.getDenseStride(dim)));
    length = arith::MinSIOp::create(
                 builder, arith::SubIOp::create(builder, end, skipped),
                 constant(size))
                 .getResult();
  }
  Value window = memref::ReinterpretCastOp::create(
      builder, layout.getBaseBuffer(), start, ArrayRef(length),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));
  Value offsets =
      lanes.getNarrowVector(builder, address.getJoinedSubscript(dim) - first);
  return emitGather(
      builder, lanes,
      {window, constant(0), offsets, getMaskOrAll(builder, lanes, mask)});
}

/// Whether the distance that the varying subscripts make fits 32 bits.
static bool hasShortOffsets(const Lanes &lanes, const Address &address) {
  MemRefType type = address.memref.getType();
  double distance = 0;
  for (auto [subscript, size, stride] :
       llvm::zip(address.subscripts, type.getShape(),
                 type.getStridesAndOffset().first)) {
    if (!lanes.varies(subscript))
      continue;
    int64_t last = ShapedType::isDynamic(size)
                       ? getConstantUpperBound(subscript).value_or(plusInfinity)
                       : size;
    if (ShapedType::isDynamic(stride))
      return false;
    distance += std::abs(double(last) * double(stride));
  }
  return distance <= std::numeric_limits<int32_t>::max();
}

/// Sees the whole memref as a single row.
static RowAccess flatten(ImplicitLocOpBuilder &builder, Lanes &lanes,
                         const Address &address, Value mask) {
  auto layout =
      memref::ExtractStridedMetadataOp::create(builder, address.memref);
  bool isShort = hasShortOffsets(lanes, address);
  Value start = layout.getOffset(), offsets;
  Expr shortOffsets = lanes.indices.getConstant(0);
  for (auto [subscript, stride, staticStride] :
       llvm::zip(address.subscripts, layout.getStrides(),
                 address.memref.getType().getStridesAndOffset().first)) {
    if (!lanes.varies(subscript)) {
      start = advance(builder, lanes, start, subscript, stride);
    } else if (isShort) {
      shortOffsets = shortOffsets + subscript * staticStride;
    } else {
      // Where a lane is active, its subscript is not negative.
      Value steps = holds(-subscript + UINT32_MAX)
                        ? arith::IndexCastUIOp::create(
                              builder, lanes.getType(builder.getIndexType()),
                              lanes.getNarrowVector(builder, subscript))
                        : lanes.getVector(builder, subscript);
      Value term = arith::MulIOp::create(
          builder, steps,
          vector::BroadcastOp::create(builder, steps.getType(), stride));
      offsets = offsets ? arith::AddIOp::create(builder, offsets, term) : term;
    }
  }
  if (isShort)
    offsets = lanes.getNarrowVector(builder, shortOffsets);

  Value length = lanes.indices.emit(builder, builder.getLoc(), maxTensorExtent);
  Value row = memref::ReinterpretCastOp::create(
      builder, MemRefType::get(ShapedType::kDynamic, address.getElementType()),
      layout.getBaseBuffer(), OpFoldResult(builder.getIndexAttr(0)),
      ArrayRef<OpFoldResult>(length),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));
  return {row, start, offsets, getMaskOrAll(builder, lanes, mask)};
}

/// The subscripts of each lane, if they lie at constant distances, and scalar
/// accesses beat taking their addresses out of a vector.
static SmallVector<SmallVector<Value>, 0>
emitEachLane(ImplicitLocOpBuilder &builder, Lanes &lanes,
             const Address &address, Value mask) {
  Operation *parent = builder.getBlock()->getParentOp();
  if (mask || isLoop(parent, nest::LoopKind::Blocks) ||
      nest::getEnclosingGrid(parent) ||
      (lanes.processor.has("avx512f") &&
       getElementBytes(address.getElementType()) >= 4))
    return {};
  SmallVector<LaneOffsets> dims;
  for (Expr subscript : address.subscripts) {
    std::optional<LaneOffsets> dim = lanes.getOffsets(subscript);
    if (!dim)
      return {};
    dims.push_back(std::move(*dim));
  }
  SmallVector<SmallVector<Value>, 0> points(lanes.getCount());
  for (auto [lane, point] : llvm::enumerate(points))
    for (const LaneOffsets &dim : dims)
      point.push_back(lanes.indices.emit(builder, builder.getLoc(),
                                         dim.base + dim.offsets[lane]));
  return points;
}

Value weft::gather(ImplicitLocOpBuilder &builder, Lanes &lanes,
                   const Address &address, Value mask) {
  SmallVector<Value> values;
  for (ValueRange point : emitEachLane(builder, lanes, address, mask))
    values.push_back(memref::LoadOp::create(builder, address.memref, point));
  if (!values.empty())
    return vector::FromElementsOp::create(
        builder, lanes.getType(address.getElementType()), values);
  return emitGather(builder, lanes, flatten(builder, lanes, address, mask));
}

Value weft::gatherFromPixels(ImplicitLocOpBuilder &builder, Lanes &lanes,
                             const Address &address) {
  MemRefType type = address.memref.getType();
  Type element = type.getElementType();
  std::optional<int64_t> channel = address.subscripts.back().getConstant();
  int64_t channels = type.getShape().back();
  if (!channel || !type.isLastDimUnitStride() || !element.isIntOrFloat() ||
      element.isInteger(1) || channels < 2 || *channel < 0 ||
      *channel >= channels || channels * element.getIntOrFloatBitWidth() > 32 ||
      !lanes.processor.getTriple().isLittleEndian())
    return nullptr;

  Address first = address;
  first.subscripts.back() = lanes.indices.getConstant(0);
  RowAccess access = flatten(builder, lanes, first, /*mask=*/nullptr);
  unsigned bits = element.getIntOrFloatBitWidth();
  Type whole = builder.getIntegerType(channels * bits);
  SmallVector<Value> words;
  for (int64_t lane : llvm::seq(lanes.getCount())) {
    Value offset = vector::ExtractOp::create(builder, access.offsets, lane);
    if (!offset.getType().isIndex())
      offset =
          arith::IndexCastOp::create(builder, builder.getIndexType(), offset);
    Value pixel = vector::LoadOp::create(
        builder, VectorType::get(channels, element), access.row,
        Value(arith::AddIOp::create(builder, access.start, offset)));
    Value word = vector::ExtractOp::create(
        builder,
        vector::BitCastOp::create(builder, VectorType::get(1, whole), pixel),
        0);
    words.push_back(
        whole.isInteger(32)
            ? word
            : arith::ExtUIOp::create(builder, builder.getI32Type(), word));
  }
  Value shifted = arith::ShRUIOp::create(
      builder,
      vector::FromElementsOp::create(
          builder, lanes.getType(builder.getI32Type()), words),
      lanes.getNarrowVector(builder,
                            lanes.indices.getConstant(*channel * bits)));
  return builder.createOrFold<arith::BitcastOp>(
      lanes.getType(element),
      arith::TruncIOp::create(
          builder, lanes.getType(builder.getIntegerType(bits)), shifted));
}

void weft::scatter(ImplicitLocOpBuilder &builder, Lanes &lanes,
                   const Address &address, Value mask, Value vector) {
  auto points = emitEachLane(builder, lanes, address, mask);
  for (auto [lane, point] : llvm::enumerate(points))
    memref::StoreOp::create(
        builder, vector::ExtractOp::create(builder, vector, int64_t(lane)),
        address.memref, point);
  if (!points.empty())
    return;
  RowAccess access = flatten(builder, lanes, address, mask);
  vector::ScatterOp::create(builder, Type(), access.row, access.start,
                            access.offsets, access.mask, vector);
}
