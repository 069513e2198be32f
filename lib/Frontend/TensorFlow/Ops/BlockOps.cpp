//===- BlockOps.cpp - Moves between space and batch or depth --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// Splits the dimensions of `x` into `parts`, puts those in `order`, and joins
/// them into `shape`.
static Tensor rearrange(OpContext &op, Tensor x, ArrayRef<int64_t> parts,
                        ArrayRef<int64_t> order, ArrayRef<int64_t> shape) {
  if (failed(op.checkShape(parts)) || failed(op.checkShape(shape)))
    return x;
  return reshape(op, transpose(op, reshape(op, x, parts), order), shape);
}

static LogicalResult checkMultiple(OpContext &op, const Twine &what,
                                   int64_t extent, int64_t factor) {
  if (extent % factor == 0)
    return success();
  return op.emitError() << what << " of the shape "
                        << toString(op.getInputShape(0)) << " is " << extent
                        << ", which is no multiple of " << factor;
}

//===----------------------------------------------------------------------===//
// The batch
//===----------------------------------------------------------------------===//

namespace {
/// The inputs that say how the dimensions after the batch are cut.
struct Blocks {
  static FailureOr<Blocks> read(OpContext &op);

  Shape sizes;
  /// The padding, or what is cropped, in all dimensions.
  Shape before, after;
};
} // namespace

FailureOr<Blocks> Blocks::read(OpContext &op) {
  FailureOr<Shape> sizes = getShapeInput(op, 1);
  if (failed(sizes))
    return failure();
  auto count = int64_t(sizes->size()),
       rank = int64_t(op.getInputShape(0).size());
  if (llvm::is_contained(*sizes, 0) || count >= rank)
    return op.emitError() << "blocks of the shape " << toString(*sizes)
                          << " do not fit the shape "
                          << toString(op.getInputShape(0));
  FailureOr<Shape> margins = op.getIntsInput(2);
  if (failed(margins) || failed(checkInputShape(op, 2, {count, 2})))
    return failure();
  Blocks blocks = {*sizes, Shape(rank, 0), Shape(rank, 0)};
  for (auto [position, margin] : llvm::enumerate(*margins)) {
    if (failed(op.checkShape(margin)))
      return failure();
    (position % 2 == 0 ? blocks.before : blocks.after)[1 + position / 2] =
        margin;
  }
  return blocks;
}

/// [batch, y, dy, x, dx, rest] becomes [dy, dx, batch, y, x, rest].
static Shape getOrderIntoBatch(int64_t numBlocks) {
  Shape order;
  for (int64_t block : llvm::seq(numBlocks))
    order.push_back(2 * block + 2);
  order.push_back(0);
  for (int64_t block : llvm::seq(numBlocks + 1))
    order.push_back(2 * block + 1);
  return order;
}

static LogicalResult importSpaceToBatch(OpContext &op) {
  FailureOr<Blocks> blocks = Blocks::read(op);
  if (failed(blocks))
    return failure();
  Tensor x = getInput(op, 0);
  x = pad(op, x, blocks->before, blocks->after,
          op.getZeroAttr(x.getElementType()));
  if (op.hasFailed())
    return failure();

  Shape shape(x.getShape()), parts = {shape[0]};
  for (auto [extent, size] :
       llvm::zip(llvm::drop_begin(shape), blocks->sizes)) {
    if (failed(checkMultiple(op, "a padded extent", extent, size)))
      return failure();
    extent /= size;
    parts.append({extent, size});
  }
  size_t count = blocks->sizes.size();
  parts.push_back(countElements(ArrayRef(shape).drop_front(count + 1)));
  shape[0] = countElements({shape[0], countElements(blocks->sizes)});
  return finish(op, rearrange(op, x, parts, getOrderIntoBatch(count), shape));
}

static LogicalResult importBatchToSpace(OpContext &op) {
  FailureOr<Blocks> blocks = Blocks::read(op);
  Tensor x = getInput(op, 0);
  Shape shape(x.getShape());
  if (failed(blocks) || failed(checkMultiple(op, "the batch", shape[0],
                                             countElements(blocks->sizes))))
    return failure();
  shape[0] /= countElements(blocks->sizes);

  size_t count = blocks->sizes.size();
  Shape parts = blocks->sizes;
  llvm::append_range(parts, ArrayRef(shape).take_front(count + 1));
  parts.push_back(countElements(ArrayRef(shape).drop_front(count + 1)));
  for (auto [extent, size] : llvm::zip(llvm::drop_begin(shape), blocks->sizes))
    extent = countElements({extent, size});
  x = rearrange(op, x, parts, invertPermutationVector(getOrderIntoBatch(count)),
                shape);
  if (op.hasFailed())
    return failure();

  SmallVector<Span> spans;
  for (auto [extent, low, high] :
       llvm::zip_equal(shape, blocks->before, blocks->after)) {
    if (low + high > extent)
      return op.emitError() << "the crops exceed the shape " << toString(shape);
    spans.push_back({low, extent - low - high});
  }
  return finish(op, slice(op, x, spans));
}

//===----------------------------------------------------------------------===//
// The depth
//===----------------------------------------------------------------------===//

static LogicalResult importDepthMove(OpContext &op, bool toSpace) {
  FailureOr<bool> isFirst = hasChannelsFirst(op, 4);
  if (failed(isFirst))
    return failure();
  int64_t size = op.getInt("block_size");
  if (size < 2 || !llvm::isInt<32>(size))
    return op.emitError() << "'block_size' is " << size
                          << ", but needs a 32-bit number from 2";
  Tensor x = getInput(op, 0);
  if (*isFirst)
    x = transpose(op, x, {0, 2, 3, 1});
  int64_t n = x.getShape()[0], h = x.getShape()[1], w = x.getShape()[2],
          c = x.getShape()[3];
  const Shape order = {0, 1, 3, 2, 4, 5};
  if (toSpace) {
    if (failed(checkMultiple(op, "the depth", c, size * size)))
      return failure();
    c /= size * size;
    x = rearrange(op, x, {n, h, w, size, size, c}, order,
                  {n, h * size, w * size, c});
  } else {
    if (failed(checkMultiple(op, "the height", h, size)) ||
        failed(checkMultiple(op, "the width", w, size)))
      return failure();
    x = rearrange(op, x, {n, h / size, size, w / size, size, c}, order,
                  {n, h / size, w / size, countElements({size, size, c})});
  }
  return finish(op, *isFirst ? transpose(op, x, {0, 3, 1, 2}) : x);
}

void tensorflow::addBlockOps(OpTable &table) {
  using takes::any, takes::indices;
  define(table, "SpaceToBatchND", {any.rankFrom(1), indices.rank(1), indices},
         importSpaceToBatch);
  define(table, "BatchToSpaceND", {any.rankFrom(1), indices.rank(1), indices},
         importBatchToSpace);
  define(table, "SpaceToDepth", {any.rank(4)},
         [](OpContext &op) { return importDepthMove(op, /*toSpace=*/false); });
  define(table, "DepthToSpace", {any.rank(4)},
         [](OpContext &op) { return importDepthMove(op, /*toSpace=*/true); });
}
