//===- VectorAccess.cpp - Loads and stores across lanes -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lanes at constant distances are sorted into rows, and each row is covered by
// dense pieces. A shuffle then moves elements between pieces and lanes. Unit
// strides, small strides, reversals and transposes are all cases of that.
//
//===----------------------------------------------------------------------===//

#include "VectorAccess.h"

#include "Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>

using namespace mlir;
using namespace mlir::weft;

/// With wider gaps, the loads and shuffles cost more than a gather.
constexpr int64_t maxDenseStride = 4;

static Value createZeros(ImplicitLocOpBuilder &builder, VectorType type) {
  return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
}

/// Lane `i` of the result is lane `sources[i]` of `vector`, or 0 for -1.
static Value rearrange(ImplicitLocOpBuilder &builder, Value vector,
                       ArrayRef<int64_t> sources) {
  auto type = cast<VectorType>(vector.getType());
  if (llvm::equal(sources, llvm::seq(type.getNumElements())))
    return vector;
  SmallVector<int64_t> picks(sources);
  llvm::replace(picks, int64_t(-1), type.getNumElements());
  return vector::ShuffleOp::create(builder, vector, createZeros(builder, type),
                                   picks);
}

VectorAccess::VectorAccess(Lanes &lanes, Value memref, ValueRange subscripts,
                           Value mask)
    : lanes(lanes), memref(cast<TypedValue<MemRefType>>(memref)),
      subscripts(lanes.indices.read(subscripts)), mask(mask) {}

SmallVector<VectorAccess::Piece>
VectorAccess::findPieces(ArrayRef<Expr> position, bool isStore) {
  auto refuse = [&](StringRef reason) {
    obstacle = reason;
    return SmallVector<Piece>();
  };
  if (position.empty() || !memref.getType().isLastDimUnitStride())
    return refuse("its innermost dimension is not dense");
  SmallVector<LaneOffsets> dims;
  for (Expr subscript : position) {
    std::optional<LaneOffsets> dim = lanes.getOffsets(subscript);
    if (!dim)
      return refuse("its lanes are not at constant distances, as with a "
                    "subscript that is clamped, divided or depends on data");
    dims.push_back(*dim);
  }

  int64_t count = lanes.getCount();
  std::map<SmallVector<int64_t>, SmallVector<int64_t>> rows;
  for (int64_t lane : llvm::seq(count))
    rows[llvm::map_to_vector(
             ArrayRef(dims).drop_back(),
             [&](const LaneOffsets &dim) { return dim.offsets[lane]; })]
        .push_back(lane);
  if (rows.size() > 1 && int64_t(rows.size()) * 2 > count)
    return refuse("its lanes lie in different rows; 'reorder_storage' can make "
                  "the vectorized dimension the innermost");

  ArrayRef<int64_t> columns = dims.back().offsets;
  SmallVector<Piece> pieces;
  for (auto &[row, members] : rows) {
    SmallVector<int64_t> touched = llvm::map_to_vector(
        members, [&](int64_t lane) { return columns[lane]; });
    llvm::sort(touched);
    if (llvm::adjacent_find(touched) != touched.end() && (isStore || mask))
      return refuse("several lanes share an element");
    auto numLanes = int64_t(members.size());
    if (double(touched.back()) - double(touched.front()) >=
        maxDenseStride * numLanes)
      return refuse("its lanes are too far apart");

    // The last piece overlaps the one before, rather than reach past the row.
    int64_t end = touched.back() + 1;
    int64_t width = std::min(numLanes, end - touched.front());
    for (int64_t next = touched.front(); next < end; next += width) {
      int64_t first = std::min(next, end - width);
      Piece piece = {{}, width, SmallVector<int64_t>(count, -1)};
      for (auto [dim, offset] : llvm::zip(dims, row))
        piece.start.push_back(dim.base + offset);
      piece.start.push_back(dims.back().base + first);
      for (int64_t lane : members)
        if (columns[lane] >= next && columns[lane] < first + width)
          piece.elements[lane] = columns[lane] - first;
      if (llvm::count(piece.elements, -1) != count)
        pieces.push_back(piece);
    }
  }
  return pieces;
}

void VectorAccess::storeWhole(ImplicitLocOpBuilder &builder, Value vector,
                              ValueRange start) {
  auto type = cast<VectorType>(vector.getType());
  int64_t elementBytes = getElementBytes(type.getElementType());
  int64_t bytes = type.getNumElements() * elementBytes;
  if (!streams || !llvm::isPowerOf2_64(bytes)) {
    vector::StoreOp::create(builder, vector, memref, start);
    return;
  }

  // Only an aligned vector can bypass the caches.
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  Value offset = layout.getOffset();
  for (auto [index, stride] : llvm::zip(start, layout.getStrides()))
    offset = arith::AddIOp::create(
        builder, offset, arith::MulIOp::create(builder, index, stride));
  offset = arith::MulIOp::create(builder, offset, constant(elementBytes));
  Value address = arith::AddIOp::create(
      builder, offset,
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref));
  int64_t alignment = std::min(bytes, cacheLineBytes);
  Value excess =
      arith::AndIOp::create(builder, address, constant(alignment - 1));
  auto branch =
      scf::IfOp::create(builder,
                        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                              excess, constant(0)),
                        /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(branch.thenYield());
  vector::StoreOp::create(builder, vector, memref, start, /*nontemporal=*/true,
                          llvm::MaybeAlign(alignment));
  builder.setInsertionPoint(branch.elseYield());
  vector::StoreOp::create(builder, vector, memref, start);
}

Value VectorAccess::emitPieces(ImplicitLocOpBuilder &builder,
                               ArrayRef<Piece> pieces, Value vector) {
  int64_t count = lanes.getCount();
  Value result;
  for (const Piece &piece : pieces) {
    SmallVector<Value> start =
        lanes.indices.emit(builder, builder.getLoc(), piece.start);
    auto type = VectorType::get(piece.width, memref.getType().getElementType());
    SmallVector<int64_t> owners(piece.width, -1);
    for (auto [lane, element] : llvm::enumerate(piece.elements))
      if (element >= 0)
        owners[element] = lane;

    Value touched = mask ? rearrange(builder, mask, owners) : Value();
    if (vector) {
      if (!mask && llvm::is_contained(owners, -1))
        touched = arith::ConstantOp::create(
            builder, builder.getBoolVectorAttr(llvm::map_to_vector(
                         owners, [](int64_t lane) { return lane >= 0; })));
      Value values = rearrange(builder, vector, owners);
      if (touched)
        vector::MaskedStoreOp::create(builder, memref, start, touched, values);
      else
        storeWhole(builder, values, start);
      continue;
    }

    Value values =
        touched
            ? vector::MaskedLoadOp::create(builder, type, memref, start,
                                           touched, createZeros(builder, type))
            : Value(vector::LoadOp::create(builder, type, memref, start));
    values = rearrange(builder, values, piece.elements);
    auto picks = llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
      return piece.elements[lane] < 0 ? lane : lane + count;
    });
    result = result ? vector::ShuffleOp::create(builder, result, values, picks)
                    : values;
  }
  return result;
}

Value VectorAccess::emitByLane(ImplicitLocOpBuilder &builder, Value vector) {
  // A gather runs along one dimension, so it sees the memref as a single row.
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  VectorType indexType = lanes.getType(builder.getIndexType());
  Value start = layout.getOffset(), offsets = createZeros(builder, indexType);
  for (auto [subscript, stride] : llvm::zip(subscripts, layout.getStrides())) {
    if (lanes.varies(subscript)) {
      Value steps = lanes.getVector(builder, subscript);
      Value strides = vector::BroadcastOp::create(builder, indexType, stride);
      offsets = arith::AddIOp::create(
          builder, offsets, arith::MulIOp::create(builder, steps, strides));
    } else {
      Value steps = lanes.indices.emit(builder, builder.getLoc(), subscript);
      start = arith::AddIOp::create(
          builder, start, arith::MulIOp::create(builder, steps, stride));
    }
  }
  Type element = memref.getType().getElementType();
  Value length = lanes.indices.emit(builder, builder.getLoc(), maxTensorExtent);
  Value row = memref::ReinterpretCastOp::create(
      builder, MemRefType::get(ShapedType::kDynamic, element),
      layout.getBaseBuffer(), OpFoldResult(builder.getIndexAttr(0)),
      ArrayRef<OpFoldResult>(length),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));

  Value touched =
      mask ? mask
           : lanes.getMask(builder, lanes.indices.getContext().getTrue());
  if (vector) {
    vector::ScatterOp::create(builder, Type(), row, start, offsets, touched,
                              vector);
    return {};
  }
  VectorType type = lanes.getType(element);
  return vector::GatherOp::create(builder, type, row, start, offsets, touched,
                                  createZeros(builder, type));
}

Value VectorAccess::emit(ImplicitLocOpBuilder &builder, Value vector) {
  // Lanes that are taken modulo something, as in folded storage, are at
  // constant distances unless they wrap around.
  Expr doesNotWrap = lanes.indices.getContext().getTrue();
  SmallVector<Expr> position = subscripts;
  if (!position.empty() && !lanes.getOffsets(position.back())) {
    for (auto [atom, coefficient] : subscripts.back().getTerms()) {
      if (!atom.is(ExprKind::Mod) || !atom.getOperands()[1].getConstant())
        continue;
      Expr dividend = atom.getOperands()[0], divisor = atom.getOperands()[1];
      std::optional<LaneOffsets> inner = lanes.getOffsets(dividend);
      if (!inner)
        continue;
      Expr least = inner->base + *llvm::min_element(inner->offsets);
      Expr most = inner->base + *llvm::max_element(inner->offsets);
      Expr shift = mod(least, divisor) - least;
      doesNotWrap = both(doesNotWrap, divisor - 1 - most - shift);
      position.back() =
          position.back() + (dividend + shift - atom) * coefficient;
    }
  }

  SmallVector<Piece> pieces = findPieces(position, bool(vector));
  if (pieces.empty())
    return emitByLane(builder, vector);
  if (holds(doesNotWrap))
    return emitPieces(builder, pieces, vector);

  SmallVector<Type, 1> types;
  if (!vector)
    types.push_back(lanes.getType(memref.getType().getElementType()));
  auto branch = scf::IfOp::create(
      builder, types,
      lanes.indices.emitCondition(builder, builder.getLoc(), doesNotWrap),
      /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (Block *side : {branch.thenBlock(), branch.elseBlock()}) {
    builder.setInsertionPointToStart(side);
    Value values = side == branch.thenBlock()
                       ? emitPieces(builder, pieces, vector)
                       : emitByLane(builder, vector);
    if (values)
      scf::YieldOp::create(builder, values);
  }
  return vector ? Value() : branch.getResult(0);
}
