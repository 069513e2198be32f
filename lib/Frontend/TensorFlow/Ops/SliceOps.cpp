//===- SliceOps.cpp - Slicing and splitting -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// Strided slices
//===----------------------------------------------------------------------===//

namespace {
/// What a list of Python's subscripts, such as `[1, ..., None, ::-2]`, selects.
struct Selection {
  SmallVector<Span> spans;
  /// The result's, with axes added and dropped.
  Shape shape;
};
} // namespace

/// As Python's `begin:end:step`, where a bound may be missing.
static Span resolveSpan(std::optional<int64_t> begin,
                        std::optional<int64_t> end, int64_t step,
                        int64_t extent) {
  // Any longer step selects one element too.
  step = std::clamp(step, -extent - 1, extent + 1);
  int64_t low = step > 0 ? 0 : -1, high = low + extent;
  auto resolve = [&](std::optional<int64_t> bound, bool isLowByDefault) {
    if (!bound)
      return isLowByDefault ? low : high;
    return std::clamp(*bound < 0 ? *bound + extent : *bound, low, high);
  };
  int64_t first = resolve(begin, step > 0);
  int64_t count = llvm::divideCeilSigned(resolve(end, step < 0) - first, step);
  return {first, std::max<int64_t>(count, 0), step};
}

/// Reads the inputs 1 to 3, and the masks that say what each subscript is.
static FailureOr<Selection> readSelection(OpContext &op,
                                          ArrayRef<int64_t> shape) {
  FailureOr<Shape> begins = op.getIntsInput(1);
  FailureOr<Shape> ends = op.getIntsInput(2);
  FailureOr<Shape> steps = op.getIntsInput(3);
  if (failed(begins) || failed(ends) || failed(steps) ||
      failed(checkInputShape(op, 2, begins->size())) ||
      failed(checkInputShape(op, 3, begins->size())))
    return failure();
  auto has = [&](StringRef mask, size_t subscript) {
    return subscript < 64 && (uint64_t(op.getInt(mask)) >> subscript & 1);
  };
  auto subscripts = llvm::seq(begins->size());
  size_t numTaken = llvm::count_if(subscripts, [&](size_t i) {
    return !has("ellipsis_mask", i) && !has("new_axis_mask", i);
  });
  if (numTaken > shape.size())
    return op.emitError() << numTaken
                          << " subscripts are too many for the shape "
                          << toString(shape);
  if (llvm::popcount(uint64_t(op.getInt("ellipsis_mask"))) > 1)
    return op.emitError() << "a slice of a shape may have only one ellipsis";

  Selection selection;
  auto takeWhole = [&](size_t count) {
    ArrayRef<int64_t> extents = shape.slice(selection.spans.size(), count);
    selection.spans.append(getWholeSpans(extents));
    llvm::append_range(selection.shape, extents);
  };
  for (auto [i, begin, end, step] : llvm::enumerate(*begins, *ends, *steps)) {
    if (has("ellipsis_mask", i)) {
      takeWhole(shape.size() - numTaken);
      continue;
    }
    if (has("new_axis_mask", i)) {
      selection.shape.push_back(1);
      continue;
    }
    int64_t extent = shape[selection.spans.size()];
    bool isIndex = has("shrink_axis_mask", i);
    if (step == 0 || (isIndex && step < 0))
      return op.emitError()
             << "subscript " << i << " of the shape " << toString(shape)
             << " cannot have the stride " << step;
    if (isIndex && (begin < -extent || begin >= extent))
      return op.emitError()
             << "the index " << begin << " is out of bounds for the axis "
             << selection.spans.size() << " of the shape " << toString(shape);
    if (isIndex) {
      selection.spans.push_back({llvm::mod(begin, extent), 1});
      continue;
    }
    Span span = resolveSpan(
        has("begin_mask", i) ? std::nullopt : std::optional(begin),
        has("end_mask", i) ? std::nullopt : std::optional(end), step, extent);
    selection.spans.push_back(span);
    selection.shape.push_back(span.count);
  }
  takeWhole(shape.size() - selection.spans.size());
  if (failed(op.checkShape(selection.shape)))
    return failure();
  return selection;
}

/// Such as `x[:, i]`, where only the run knows `i`.
static LogicalResult importIndexing(OpContext &op) {
  Tensor x = getInput(op, 0), begins = getInput(op, 1);
  FailureOr<Shape> steps = op.getIntsInput(3);
  if (failed(steps) || failed(checkInputShape(op, 1, steps->size())))
    return failure();
  auto has = [&](StringRef mask, size_t subscript) {
    return subscript < 64 && (uint64_t(op.getInt(mask)) >> subscript & 1);
  };
  int64_t numLeft =
      x.getRank() - llvm::count_if(llvm::seq(steps->size()), [&](size_t i) {
        return !has("ellipsis_mask", i) && !has("new_axis_mask", i);
      });
  if (numLeft < 0)
    return op.emitError() << "it has too many subscripts for the shape "
                          << toString(x.getShape());

  Loops loops(op);
  SmallVector<Scalar> subscripts;
  auto takeWhole = [&](int64_t count) {
    for (int64_t extent : x.getShape().slice(subscripts.size(), count))
      subscripts.push_back(loops.index(loops.parallel(extent)));
  };
  for (auto [i, step] : llvm::enumerate(*steps)) {
    if (has("ellipsis_mask", i)) {
      takeWhole(std::exchange(numLeft, 0));
    } else if (has("new_axis_mask", i)) {
      loops.parallel(1);
    } else if (has("shrink_axis_mask", i)) {
      Scalar index =
          loops.read(begins, loops.constant(int64_t(i))).cast(op.getI64Type());
      subscripts.push_back(
          select(index < 0, index + x.getShape()[subscripts.size()], index));
    } else if (has("begin_mask", i) && has("end_mask", i) && step == 1) {
      takeWhole(1);
    } else {
      return op.getConstantInput(1);
    }
  }
  takeWhole(numLeft);
  return finish(op, loops.yield(loops.readChecked(x, subscripts)));
}

static LogicalResult importStridedSlice(OpContext &op) {
  if (!op.isInputConstant(1))
    return importIndexing(op);
  FailureOr<Selection> selection = readSelection(op, op.getInputShape(0));
  if (failed(selection))
    return failure();
  return finish(op, reshape(op, slice(op, getInput(op, 0), selection->spans),
                            selection->shape));
}

static LogicalResult importStridedSliceGrad(OpContext &op) {
  FailureOr<Shape> shape = getShapeInput(op, 0);
  if (failed(shape))
    return failure();
  FailureOr<Selection> selection = readSelection(op, *shape);
  if (failed(selection) || failed(checkInputShape(op, 4, selection->shape)))
    return failure();
  Shape counts =
      llvm::map_to_vector(selection->spans, std::mem_fn(&Span::count));
  return finish(op, spread(op, reshape(op, getInput(op, 4), counts), *shape,
                           selection->spans));
}

//===----------------------------------------------------------------------===//
// Other slices
//===----------------------------------------------------------------------===//

static LogicalResult importSlice(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Shape> sizes = op.getIntsInput(2);
  bool isMoving = succeeded(sizes) && !llvm::is_contained(*sizes, -1) &&
                  !op.isInputConstant(1);
  FailureOr<Shape> begins =
      isMoving ? Shape(x.getRank(), 0) : op.getIntsInput(1);
  if (failed(begins) || failed(sizes) ||
      failed(checkInputShape(op, 1, x.getRank())) ||
      failed(checkInputShape(op, 2, x.getRank())))
    return failure();
  SmallVector<Span> spans;
  for (auto [extent, begin, size] : llvm::zip(x.getShape(), *begins, *sizes)) {
    if (begin < 0 || begin > extent || size < -1 || size > extent - begin)
      return op.emitError()
             << "the slice of " << toString(*sizes) << " at "
             << toString(*begins) << " is out of bounds for the shape "
             << toString(x.getShape());
    spans.push_back({begin, size == -1 ? extent - begin : size});
  }
  if (isMoving) {
    Loops loops(op);
    SmallVector<Scalar> subscripts;
    for (auto [axis, size] : llvm::enumerate(*sizes)) {
      Scalar begin = loops.read(getInput(op, 1), loops.constant(int64_t(axis)));
      subscripts.push_back(loops.index(loops.parallel(size)) +
                           begin.cast(op.getI64Type()));
    }
    return finish(op, loops.yield(loops.readChecked(x, subscripts)));
  }
  return finish(op, slice(op, x, spans));
}

static LogicalResult importReverse(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Axes> axes = getAxesInput(op, 1, x.getRank());
  if (failed(axes))
    return failure();
  SmallVector<Span> spans = getWholeSpans(x.getShape());
  for (unsigned axis : axes->set_bits())
    spans[axis] = {spans[axis].count - 1, spans[axis].count, -1};
  return finish(op, slice(op, x, spans));
}

/// One of `sizes` may be -1, for what the others leave.
static FailureOr<SmallVector<Tensor>>
split(OpContext &op, Tensor x, int64_t axis, ArrayRef<int64_t> sizes) {
  int64_t rest = x.getShape()[axis], numOpen = llvm::count(sizes, -1);
  for (int64_t size : sizes)
    if (size != -1)
      rest = size < 0 || size > rest ? -1 : rest - size;
  if (rest < 0 || numOpen > 1 || (rest > 0 && numOpen == 0))
    return op.emitError() << "the axis " << axis << " of the shape "
                          << toString(x.getShape())
                          << " does not split into parts of "
                          << toString(sizes);
  SmallVector<Tensor> parts;
  Span span = {0, 0};
  for (int64_t size : sizes) {
    span = {span.first + span.count, size == -1 ? rest : size};
    parts.push_back(sliceAlong(op, x, axis, span));
  }
  return parts;
}

static LogicalResult importSplit(OpContext &op) {
  Tensor x = getInput(op, 1);
  FailureOr<int64_t> axis = getAxisInput(op, 0, x.getRank());
  if (failed(axis))
    return failure();
  int64_t count = op.getNumResults();
  Shape sizes(count, x.getShape()[*axis] / std::max<int64_t>(count, 1));
  FailureOr<SmallVector<Tensor>> parts = split(op, x, *axis, sizes);
  return failed(parts) ? failure() : finish(op, *parts);
}

static LogicalResult importSplitV(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<Shape> sizes = op.getIntsInput(1);
  if (failed(sizes) || failed(checkInputShape(op, 1, op.getNumResults())))
    return failure();
  FailureOr<int64_t> axis = getAxisInput(op, 2, x.getRank());
  if (failed(axis))
    return failure();
  FailureOr<SmallVector<Tensor>> parts = split(op, x, *axis, *sizes);
  return failed(parts) ? failure() : finish(op, *parts);
}

static LogicalResult importUnpack(OpContext &op) {
  Tensor x = getInput(op, 0);
  FailureOr<int64_t> axis = resolveAxis(op, op.getInt("axis"), x.getRank());
  if (failed(axis))
    return failure();
  FailureOr<SmallVector<Tensor>> parts =
      split(op, x, *axis, Shape(op.getNumResults(), 1));
  if (failed(parts))
    return failure();
  for (Tensor &part : *parts)
    part = reshape(op, part, replaceDims(x.getShape(), *axis, 1, {}));
  return finish(op, *parts);
}

void tensorflow::addSliceOps(OpTable &table) {
  using takes::any, takes::list;
  define(table, "StridedSlice", {any, list, list, list}, importStridedSlice);
  define(table, "StridedSliceGrad", {list, list, list, list, any},
         importStridedSliceGrad);
  define(table, "Slice", {any, list, list}, importSlice);
  define(table, "ReverseV2", {any, list}, importReverse);
  define(table, "Split", {list, any}, importSplit);
  define(table, "SplitV", {any, list, list}, importSplitV);
  define(table, "Unpack", {any}, importUnpack);
}
