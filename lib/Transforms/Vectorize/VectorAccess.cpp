//===- VectorAccess.cpp - Loads and stores across lanes -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lanes at constant distances are sorted into rows, and each row is covered by
// dense pieces. A shuffle then moves elements between pieces and lanes. Unit
// strides, small strides, reversals and transposes are all cases of that. So
// is `x floordiv 2`: even lanes and odd lanes each have constant distances.
//
//===----------------------------------------------------------------------===//

#include "VectorAccess.h"

#include "Gather.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/Shuffles.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::weft;

/// With wider gaps, the pieces and shuffles cost more than a gather or a
/// scatter.
static int64_t getMaxDenseStride(bool isStore) { return isStore ? 8 : 16; }

/// With more rows, loading them all costs more than a gather.
constexpr int64_t maxSelectedRows = 12;

namespace {
/// A subscript in each lane, as a constant distance from one of a few bases.
struct Subscript {
  SmallVector<Expr> bases;
  SmallVector<int64_t> offsets;
};
} // namespace

static std::optional<Subscript> splitByLane(const Lanes &lanes, Expr expr) {
  if (std::optional<LaneOffsets> constant = lanes.getOffsets(expr))
    return Subscript{SmallVector<Expr>(lanes.getCount(), constant->base),
                     constant->offsets};
  std::optional<SmallVector<Expr>> values = lanes.getEachLane(expr);
  if (!values)
    return std::nullopt;
  Subscript subscript;
  for (Expr value : *values) {
    subscript.bases.push_back(value - value.getOffset());
    subscript.offsets.push_back(value.getOffset());
  }
  return subscript;
}

SmallVector<int64_t> VectorAccess::Piece::getOwners() const {
  SmallVector<int64_t> owners(width, -1);
  for (auto [lane, element] : llvm::enumerate(elements))
    if (element >= 0)
      owners[element] = lane;
  return owners;
}

SmallVector<VectorAccess::Piece>
VectorAccess::findPieces(ArrayRef<Expr> position, bool isStore) {
  auto refuse = [&](StringRef reason) {
    obstacle = reason;
    return SmallVector<Piece>();
  };
  if (position.empty() || !address.memref.getType().isLastDimUnitStride())
    return refuse("its innermost dimension is not dense");
  SmallVector<Subscript> dims;
  for (Expr expr : position) {
    std::optional<Subscript> dim = splitByLane(lanes, expr);
    if (!dim)
      return refuse(
          "its lanes are not at constant distances, as with a "
          "subscript that is clamped or depends on data; 'vectorize' a loop "
          "that it does not depend on, or place its pad with 'compute_at'");
    dims.push_back(*dim);
  }

  // The lanes of each row, under the position that their columns count from.
  int64_t count = lanes.getCount();
  llvm::MapVector<SmallVector<Expr>, SmallVector<int64_t>> rows;
  for (int64_t lane : llvm::seq(count)) {
    SmallVector<Expr> origin;
    for (const Subscript &dim : ArrayRef(dims).drop_back())
      origin.push_back(dim.bases[lane] + dim.offsets[lane]);
    origin.push_back(dims.back().bases[lane]);
    rows[origin].push_back(lane);
  }
  bool isDivided = !llvm::all_equal(dims.back().bases);
  if (isDivided && rows.size() > 4)
    return refuse("its subscript has a large divisor; 'split' the loop by "
                  "that, and 'unroll' the inner part");
  if (rows.size() > 1 && int64_t(rows.size()) * 2 > count)
    return refuse("its lanes lie in different rows; 'reorder_storage' can make "
                  "the vectorized dimension the innermost");

  ArrayRef<int64_t> columns = dims.back().offsets;
  SmallVector<Piece> pieces;
  for (auto &[origin, members] : rows) {
    SmallVector<int64_t> touched = llvm::map_to_vector(
        members, [&](int64_t lane) { return columns[lane]; });
    llvm::sort(touched);
    if (llvm::adjacent_find(touched) != touched.end() && (isStore || mask))
      return refuse("several lanes share an element");
    auto numLanes = int64_t(members.size());
    if (double(touched.back()) - double(touched.front()) >=
        getMaxDenseStride(isStore) * numLanes)
      return refuse("its lanes are too far apart; 'vectorize' another loop, or "
                    "use 'reorder_storage'");

    // Loads of different channels share their pieces if they take whole pixels.
    int64_t begin = touched.front(), end = touched.back() + 1;
    if (auto channel = mod(origin.back(), channels).getConstant();
        channel && !isStore && !mask) {
      begin -= llvm::mod(*channel + begin, channels);
      end += llvm::mod(-*channel - end, channels);
    }
    // The last piece overlaps the one before, rather than reach past the row.
    int64_t width = std::min(numLanes, end - begin);
    for (int64_t next = begin; next < end; next += width) {
      int64_t first = std::min(next, end - width);
      Piece piece = {origin, width, SmallVector<int64_t>(count, -1)};
      piece.start.back() = origin.back() + first;
      for (int64_t lane : members)
        if (columns[lane] >= next && columns[lane] < first + width)
          piece.elements[lane] = columns[lane] - first;
      if (llvm::count(piece.elements, -1) != count)
        pieces.push_back(piece);
    }
  }
  return pieces;
}

Value VectorAccess::loadPieces(ImplicitLocOpBuilder &builder,
                               ArrayRef<Piece> pieces) {
  SmallVector<Value> loaded;
  for (const Piece &piece : pieces) {
    SmallVector<Value> start =
        lanes.indices.emit(builder, builder.getLoc(), piece.start);
    auto type = VectorType::get(piece.width, address.getElementType());
    if (!mask) {
      loaded.push_back(
          vector::LoadOp::create(builder, type, address.memref, start));
      continue;
    }
    Value touched = rearrange(builder, mask, piece.getOwners());
    loaded.push_back(vector::MaskedLoadOp::create(
        builder, type, address.memref, start, touched,
        arith::ConstantOp::create(builder, builder.getZeroAttr(type))));
  }

  int64_t widest = 0;
  for (const Piece &piece : pieces)
    widest = std::max(widest, piece.width);
  SmallVector<int64_t> sources(lanes.getCount());
  for (auto [index, piece, values] : llvm::enumerate(pieces, loaded)) {
    auto padded = llvm::to_vector(llvm::seq(piece.width));
    padded.resize(widest, -1);
    values = rearrange(builder, values, padded);
    for (auto [source, element] : llvm::zip(sources, piece.elements))
      if (element >= 0)
        source = int64_t(index) * widest + element;
  }
  return rearrange(builder, concatenate(builder, loaded), sources);
}

void VectorAccess::storePieces(ImplicitLocOpBuilder &builder,
                               ArrayRef<Piece> pieces, Value vector) {
  // One shuffle for all pieces lets a later pass see a transpose in it.
  SmallVector<int64_t> sources;
  for (const Piece &piece : pieces)
    llvm::append_range(sources, piece.getOwners());
  Value arranged = rearrange(builder, vector, sources);

  int64_t position = 0;
  for (const Piece &piece : pieces) {
    SmallVector<Value> start =
        lanes.indices.emit(builder, builder.getLoc(), piece.start);
    SmallVector<int64_t> owners = piece.getOwners();
    Value values = slice(builder, arranged, position, piece.width);
    position += piece.width;
    if (!mask && !llvm::is_contained(owners, -1)) {
      vector::StoreOp::create(builder, values, address.memref, start, streams);
      continue;
    }
    Value touched =
        mask ? rearrange(builder, mask, owners)
             : arith::ConstantOp::create(
                   builder,
                   builder.getBoolVectorAttr(llvm::map_to_vector(
                       owners, [](int64_t lane) { return lane >= 0; })));
    vector::MaskedStoreOp::create(builder, address.memref, start, touched,
                                  values);
  }
}

Value VectorAccess::emitPieces(ImplicitLocOpBuilder &builder,
                               ArrayRef<Piece> pieces, Value vector) {
  if (!vector)
    return loadPieces(builder, pieces);
  storePieces(builder, pieces, vector);
  return {};
}

/// If each lane picks one of a few rows, as in `levels[k, x]` for a `k` that
/// depends on data, goes through all of them.
FailureOr<Value> VectorAccess::emitAmongRows(ImplicitLocOpBuilder &builder,
                                             Value vector) {
  size_t dim = address.findVaryingDim(lanes);
  MemRefType type = address.memref.getType();
  // A GPU gathers at no extra cost, and other threads may own the other rows.
  Operation *parent = builder.getBlock()->getParentOp();
  if (isLoop(parent, nest::LoopKind::Blocks) || nest::getEnclosingGrid(parent))
    return failure();
  // Only AVX-512's masked stores are as fast as plain ones.
  if (dim + 1 >= address.subscripts.size() ||
      lanes.getOffsets(address.subscripts[dim]) ||
      (vector && !lanes.processor.has("avx512bw")))
    return failure();
  Expr choice = address.subscripts[dim];
  int64_t first =
      std::max<int64_t>(getConstantLowerBound(choice).value_or(0), 0);
  int64_t last = getConstantUpperBound(choice).value_or(plusInfinity);
  if (!type.isDynamicDim(dim))
    last = std::min(last, type.getDimSize(dim) - 1);
  if (last < first ||
      last - first >= std::min(maxSelectedRows, lanes.getCount()))
    return failure();

  SmallVector<Expr> position = address.subscripts;
  position[dim] = lanes.indices.getConstant(first);
  SmallVector<Piece> pieces = findPieces(position, bool(vector));
  if (pieces.empty() || pieces.size() > (vector ? 1 : 2))
    return failure();

  Expr lastRow = lanes.indices.read(builder.createOrFold<memref::DimOp>(
                     address.memref, int64_t(dim))) -
                 1;
  Value choices = lanes.getNarrowVector(builder, choice - first), result;
  for (int64_t row : llvm::seq_inclusive(first, last)) {
    for (Piece &piece : pieces)
      piece.start[dim] = min(lastRow, row);
    Value number = arith::ConstantOp::create(
        builder, DenseElementsAttr::get(cast<VectorType>(choices.getType()),
                                        int32_t(row - first)));
    Value isChosen = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                           choices, number);
    if (vector) {
      VectorAccess(lanes, address,
                   mask ? arith::AndIOp::create(builder, mask, isChosen)
                        : isChosen)
          .storePieces(builder, pieces, vector);
      continue;
    }
    Value values = loadPieces(builder, pieces);
    result = result ? arith::SelectOp::create(builder, isChosen, values, result)
                    : values;
  }
  return result;
}

Value VectorAccess::emitIrregular(ImplicitLocOpBuilder &builder, Value vector) {
  StringRef reason = std::exchange(obstacle, {});
  if (Value values =
          vector ? Value() : gatherFromWindow(builder, lanes, address, mask))
    return values;
  if (FailureOr<Value> values = emitAmongRows(builder, vector);
      succeeded(values))
    return *values;
  obstacle = reason;
  if (Value values = vector || mask || !takesAllChannels
                         ? Value()
                         : gatherFromPixels(builder, lanes, written))
    return values;
  if (!vector)
    return gather(builder, lanes, address, mask);
  scatter(builder, lanes, address, mask, vector);
  return {};
}

Value VectorAccess::emit(ImplicitLocOpBuilder &builder, Value vector) {
  // Interleaved channels are one row with a short stride.
  size_t dim = address.findVaryingDim(lanes);
  if (int64_t stride = address.getDenseStride(dim).value_or(plusInfinity);
      stride <= getMaxDenseStride(bool(vector))) {
    address = address.joinFrom(builder, dim);
    channels = stride;
  }

  // Lanes that are taken modulo something, as in folded storage, are at
  // constant distances unless they wrap around.
  Expr doesNotWrap = lanes.indices.getContext().getTrue();
  SmallVector<Expr> position = address.subscripts;
  if (!position.empty() && !lanes.getOffsets(position.back())) {
    for (auto [atom, coefficient] : address.subscripts.back().getTerms()) {
      if (!atom.is(ExprKind::Mod) || !atom.getOperands()[1].getConstant())
        continue;
      Expr dividend = atom.getOperands()[0], divisor = atom.getOperands()[1];
      std::optional<LaneOffsets> inner = lanes.getOffsets(dividend);
      if (!inner)
        continue;
      Expr least = inner->base + *llvm::min_element(inner->offsets);
      Expr most = inner->base + *llvm::max_element(inner->offsets);
      if (!isAtMost(most - least, divisor - 1))
        continue;
      Expr shift = mod(least, divisor) - least;
      doesNotWrap = both(doesNotWrap, divisor - 1 - most - shift);
      position.back() =
          position.back() + (dividend + shift - atom) * coefficient;
    }
  }

  SmallVector<Piece> pieces = findPieces(position, bool(vector));
  if (pieces.empty())
    return emitIrregular(builder, vector);
  if (holds(doesNotWrap))
    return emitPieces(builder, pieces, vector);

  SmallVector<Type, 1> types;
  if (!vector)
    types.push_back(lanes.getType(address.getElementType()));
  auto branch = scf::IfOp::create(
      builder, types,
      lanes.indices.emitCondition(builder, builder.getLoc(), doesNotWrap),
      /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (Block *side : {branch.thenBlock(), branch.elseBlock()}) {
    builder.setInsertionPointToStart(side);
    Value values = side == branch.thenBlock()
                       ? emitPieces(builder, pieces, vector)
                       : emitIrregular(builder, vector);
    if (values)
      scf::YieldOp::create(builder, values);
  }
  return vector ? Value() : branch.getResult(0);
}
