//===- DecomposeTilings.cpp - Packs, unpacks and repeats ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Where one dimension of a plain tensor lies in the packed one.
struct PackedDimension {
  unsigned outer = 0;
  /// Nothing if the dimension is not cut into tiles.
  std::optional<unsigned> inner;
  Size tile;
  /// Whether the tiles are known to end where the plain tensor does.
  bool isExact = true;
};
} // namespace

/// Also requires the tiles of `packed` to cover `plain`.
template <typename OpT>
static FailureOr<SmallVector<PackedDimension>>
getLayout(Decomposer &d, OpT op, ArrayRef<Size> plain, ArrayRef<Size> packed,
          bool mayOverhang) {
  FailureOr<SmallVector<Size>> tiles = d.getExtents(op, op.getMixedTiles());
  if (failed(tiles))
    return failure();
  SmallVector<PackedDimension> layout(plain.size());
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  for (unsigned outer : llvm::seq<unsigned>(plain.size()))
    layout[order.empty() ? outer : order[outer]] = {outer, std::nullopt,
                                                    d.sizes.get(1)};
  for (auto [number, dim, tile] :
       llvm::enumerate(op.getInnerDimsPos(), *tiles)) {
    unsigned inner = plain.size() + number;
    d.requireEqual(op.getLoc(), packed[inner], tile,
                   "dimension " + Twine(inner) + " of the packed tensor");
    layout[dim].inner = inner;
    layout[dim].tile = getConstant(packed[inner]) ? packed[inner] : tile;
  }
  for (auto [dim, where, extent] : llvm::enumerate(layout, plain)) {
    Size covered = packed[where.outer] * where.tile;
    std::string what = "dimension " + std::to_string(dim);
    if (!where.inner || !mayOverhang) {
      d.requireEqual(op.getLoc(), covered, extent, "packed, " + what);
      continue;
    }
    where.isExact = covered == extent;
    d.require(op.getLoc(), covered - extent,
              {"the shapes do not fit: " + what + " has the extent ", extent,
               ", but its tiles cover ", covered});
  }
  return layout;
}

static LogicalResult decompose(Decomposer &d, linalg::PackOp op) {
  const TensorValue &source = d.lookup(op.getSource());
  ArrayRef<Size> extents = d.lookup(op.getDest()).extents;
  Value padding = op.getPaddingValue();
  auto layout = getLayout(d, op, source.extents, extents, padding != nullptr);
  if (failed(layout))
    return failure();
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    SmallVector<Index> point;
    Value isInside;
    for (auto [where, extent] : llvm::zip(*layout, source.extents)) {
      Index &index = point.emplace_back(b.getPoint()[where.outer]);
      if (where.inner)
        index = b.multiply(index, b.fromSize(where.tile)) +
                b.getPoint()[*where.inner];
      if (!where.isExact)
        isInside = b.both(isInside, b.isAtLeast(b.fromSize(extent - 1), index));
    }
    Value inside = b.readClamped(
        source, point, [&](unsigned dim) { return !(*layout)[dim].isExact; });
    return isInside ? b.select(isInside, inside,
                               b.convert(b.translate(padding), source.element))
                    : inside;
  });
}

/// Like `BodyBuilder::divide`, with results that are evidently in range.
static std::pair<Index, Index> split(BodyBuilder &b, Index index, Size numTiles,
                                     Size tile) {
  auto [outer, inner] = b.divide(index, b.fromSize(tile));
  if (getConstant(tile))
    return {outer, inner};
  return {b.clamp(outer, numTiles), b.clamp(inner, tile)};
}

static LogicalResult decompose(Decomposer &d, linalg::UnPackOp op) {
  const TensorValue &source = d.lookup(op.getSource());
  ArrayRef<Size> extents = d.lookup(op.getDest()).extents;
  auto layout = getLayout(d, op, extents, source.extents, /*mayOverhang=*/true);
  if (failed(layout))
    return failure();
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    SmallVector<Index> point(source.getRank());
    for (auto [where, variable] : llvm::zip(*layout, b.getPoint()))
      if (where.inner)
        std::tie(point[where.outer], point[*where.inner]) =
            split(b, variable, source.extents[where.outer], where.tile);
      else
        point[where.outer] = variable;
    return b.read(source, point);
  });
}

static LogicalResult decompose(Decomposer &d, tosa::TileOp op) {
  const TensorValue &source = d.lookup(op.getInput1());
  SmallVector<int64_t> counts;
  if (failed(op.getConstantMultiples(counts)) || llvm::is_contained(counts, -1))
    return refuse(op) << ": its multiples must be known";
  SmallVector<Size> extents;
  for (auto [extent, count] : llvm::zip(source.extents, counts))
    extents.push_back(extent * count);
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    SmallVector<Index> point(b.getPoint());
    for (auto [index, extent, count] : llvm::zip(point, source.extents, counts))
      if (count != 1)
        index = split(b, index, d.sizes.get(count), extent).second;
    return b.read(source, point);
  });
}

std::optional<LogicalResult> weft::decomposeTiling(Decomposer &d,
                                                   Operation *op) {
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case<linalg::PackOp, linalg::UnPackOp, tosa::TileOp>(
          [&](auto tiling) { return decompose(d, tiling); })
      .Default(std::nullopt);
}
