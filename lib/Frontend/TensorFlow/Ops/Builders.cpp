//===- Builders.cpp - Building blocks on whole tensors --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Builders.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// Inputs and results
//===----------------------------------------------------------------------===//

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

Tensor tensorflow::getInput(OpContext &op, unsigned position) {
  return {op.getInput(position), op.isInputUnsigned(position)};
}

Tensor tensorflow::getWideInput(OpContext &op, unsigned position) {
  Tensor input = getInput(op, position);
  return isHalf(input.getElementType()) ? convert(op, input, op.getF32Type())
                                        : input;
}

LogicalResult tensorflow::finish(OpContext &op, ArrayRef<Tensor> results) {
  if (op.hasFailed())
    return failure();
  auto isWidened = [&](Type type) {
    return isHalf(type) &&
           llvm::any_of(llvm::seq(op.getNumInputs()), [&](unsigned input) {
             return op.getInputType(input).getElementType() == type;
           });
  };
  SmallVector<Value> values(results.begin(), results.end());
  for (auto [position, value] :
       llvm::zip(llvm::seq(op.getNumResults()), values))
    if (Type type = op.getResultElementType(position); isWidened(type))
      value = convert(op, value, type);
  return op.setResults(values);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Tensor tensorflow::mapAll(OpContext &op, ArrayRef<Tensor> tensors,
                          function_ref<Scalar(ArrayRef<Scalar>)> formula) {
  Shape shape;
  for (Tensor tensor : tensors) {
    FailureOr<Shape> common = broadcastShapes(op, shape, tensor.getShape());
    if (failed(common))
      return tensor;
    shape = *common;
  }
  Loops loops(op);
  Subscripts point = loops.parallel(shape);
  return loops.yield(formula(llvm::map_to_vector(tensors, [&](Tensor tensor) {
    return loops.readBroadcast(tensor, point);
  })));
}

Tensor tensorflow::convert(OpContext &op, Tensor tensor, Type type,
                           bool toUnsigned) {
  if (tensor.getElementType() == type)
    return {tensor, toUnsigned};
  return map(op, [&](Scalar x) { return x.cast(type, toUnsigned); }, tensor);
}

Tensor tensorflow::checkIndices(OpContext &op, Tensor indices, int64_t count,
                                StringRef part) {
  Loops counting(op, part);
  Tensor valid = counting.yield(counting.index(counting.parallel(count)));
  Loops loops(op);
  Scalar index = loops.read(indices, loops.parallel(indices.getShape()));
  return loops.yield(loops.readChecked(valid, index));
}

/// Doubles have no wider type to be summed in. This sums short runs along
/// `axes` until few terms are left, so that errors grow with a logarithm.
static Tensor sumRuns(OpContext &op, Tensor tensor, const Axes &axes,
                      StringRef part) {
  constexpr int64_t maxTerms = 4096, runLength = 256;
  while (!tensor.isEmpty() && !op.hasFailed()) {
    Shape shape(tensor.getShape());
    int64_t numTerms = 1, longest = axes.find_first();
    for (int64_t axis : axes.set_bits()) {
      numTerms *= shape[axis];
      longest = shape[axis] > shape[longest] ? axis : longest;
    }
    if (numTerms <= maxTerms)
      break;
    int64_t length = std::min(shape[longest], runLength);
    Shape none(shape.size(), 0), padding = none;
    padding[longest] = llvm::mod(-shape[longest], length);
    tensor = pad(op, tensor, none, padding, op.getF64FloatAttr(0));

    Loops loops(op, part.empty() ? "runs" : (part + "_runs").str());
    shape[longest] = llvm::divideCeilSigned(shape[longest], length);
    Subscripts point = loops.parallel(shape);
    point[longest] = point[longest] * length + loops.reduction(length, "k");
    tensor = loops.sum(loops.read(tensor, point));
  }
  return tensor;
}

Tensor tensorflow::reduce(OpContext &op, Reduction reduction, Tensor tensor,
                          const Axes &axes, bool keepDims, StringRef part) {
  if (reduction == Reduction::Sum && tensor.getElementType().isF64())
    tensor = sumRuns(op, tensor, axes, part);
  Loops loops(op, part);
  Subscripts point;
  Shape kept(tensor.getShape());
  for (auto [axis, extent] : llvm::enumerate(kept))
    point.push_back(axes[axis] ? loops.reduction(std::exchange(extent, 1))
                               : loops.parallel(extent));
  Tensor total = loops.reduce(reduction, loops.read(tensor, point));
  return keepDims ? reshape(op, total, kept) : total;
}

//===----------------------------------------------------------------------===//
// Moving elements
//===----------------------------------------------------------------------===//

Tensor tensorflow::fillLike(OpContext &op, Tensor like, ArrayRef<int64_t> shape,
                            Scalar literal) {
  return fill(op, shape, literal.getAttr(like.getElementType()),
              like.isUnsigned());
}

Tensor tensorflow::getIntegers(OpContext &op, Type type,
                               ArrayRef<int64_t> shape,
                               ArrayRef<int64_t> values) {
  if (!type.isInteger(32) && !type.isInteger(64)) {
    op.emitError() << "the result's type must be int32 or int64";
    type = op.getI64Type();
  }
  unsigned width = type.getIntOrFloatBitWidth();
  auto elements = llvm::map_to_vector(values, [&](int64_t value) {
    if (!llvm::isIntN(width, value) && !op.hasFailed())
      op.emitError() << value << " does not fit in the type " << type;
    return APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true);
  });
  return arith::ConstantOp::create(
             op, DenseElementsAttr::get(RankedTensorType::get(shape, type),
                                        elements))
      .getResult();
}

Tensor tensorflow::reshape(OpContext &op, Tensor tensor,
                           ArrayRef<int64_t> shape) {
  if (tensor.getShape() == shape)
    return tensor;
  if (tensor.isEmpty() || op.hasFailed())
    return fillLike(op, tensor, shape, 0);
  Value extents = getIntegers(op, op.getI64Type(), shape.size(), shape);
  return {tensor::ReshapeOp::create(op, tensor.getType().clone(shape), tensor,
                                    extents),
          tensor.isUnsigned()};
}

Tensor tensorflow::broadcast(OpContext &op, Tensor tensor,
                             ArrayRef<int64_t> shape) {
  if (tensor.getShape() == shape)
    return tensor;
  Loops loops(op);
  return loops.yield(loops.readBroadcast(tensor, loops.parallel(shape)));
}

Tensor tensorflow::transpose(OpContext &op, Tensor tensor,
                             ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return tensor;
  Loops loops(op);
  Subscripts point(order.size());
  for (int64_t axis : order)
    point[axis] = loops.parallel(tensor.getShape()[axis]);
  return loops.yield(loops.read(tensor, point));
}

Tensor tensorflow::concat(OpContext &op, ArrayRef<Tensor> parts, int64_t axis) {
  Tensor first = parts.front();
  Shape shape(first.getShape());
  shape[axis] = 0;
  SmallVector<Value> values;
  for (Tensor part : parts) {
    shape[axis] += part.getShape()[axis];
    if (failed(op.checkShape(shape)))
      return first;
    if (!part.isEmpty())
      values.push_back(part);
  }
  if (values.empty())
    return fillLike(op, first, shape, 0);
  return {values.size() == 1 ? values.front()
                             : tensor::ConcatOp::create(op, axis, values),
          first.isUnsigned()};
}

static SmallVector<OpFoldResult> toIndices(OpContext &op,
                                           ArrayRef<int64_t> values) {
  return getAsIndexOpFoldResult(op.getContext(), values);
}

Tensor tensorflow::pad(OpContext &op, Tensor tensor, ArrayRef<int64_t> before,
                       ArrayRef<int64_t> after, OpFoldResult element) {
  Shape shape(tensor.getShape());
  for (auto [extent, low, high] : llvm::zip(shape, before, after))
    extent += low + high;
  if (tensor.getShape() == ArrayRef(shape) || failed(op.checkShape(shape)))
    return tensor;
  Value scalar;
  if (auto constant = dyn_cast<Attribute>(element))
    scalar = arith::ConstantOp::create(op, cast<TypedAttr>(constant));
  else
    scalar = tensor::ExtractOp::create(op, cast<Value>(element), ValueRange());
  if (tensor.isEmpty())
    return {tensor::SplatOp::create(op, scalar, shape), tensor.isUnsigned()};
  return {tensor::PadOp::create(op, tensor.getType().clone(shape), tensor,
                                toIndices(op, before), toIndices(op, after),
                                scalar),
          tensor.isUnsigned()};
}

SmallVector<Span> tensorflow::getWholeSpans(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector(shape,
                             [](int64_t extent) { return Span{0, extent}; });
}

static bool isWhole(ArrayRef<Span> spans, ArrayRef<int64_t> shape) {
  return llvm::all_of_zip(spans, shape, [](Span span, int64_t extent) {
    return span.count == extent && span.step == 1;
  });
}

Tensor tensorflow::slice(OpContext &op, Tensor tensor, ArrayRef<Span> spans) {
  if (isWhole(spans, tensor.getShape()))
    return tensor;
  Loops loops(op);
  Subscripts point;
  for (Span span : spans)
    point.push_back(loops.parallel(span.count) * span.step + span.first);
  return loops.yield(loops.read(tensor, point));
}

Tensor tensorflow::sliceAlong(OpContext &op, Tensor tensor, int64_t axis,
                              Span span) {
  SmallVector<Span> spans = getWholeSpans(tensor.getShape());
  spans[axis] = span;
  return slice(op, tensor, spans);
}

Tensor tensorflow::spread(OpContext &op, Tensor tensor, ArrayRef<int64_t> shape,
                          ArrayRef<Span> spans) {
  if (isWhole(spans, shape))
    return tensor;
  Tensor zeros = fillLike(op, tensor, shape, 0);
  if (tensor.isEmpty())
    return zeros;
  // A slice op takes no negative stride.
  Shape offsets, strides;
  for (auto [axis, span] : llvm::enumerate(spans)) {
    if (span.step < 0)
      tensor = sliceAlong(op, tensor, axis, {span.count - 1, span.count, -1});
    offsets.push_back(
        std::min(span.first, span.first + (span.count - 1) * span.step));
    strides.push_back(std::abs(span.step));
  }
  return {tensor::InsertSliceOp::create(
              op, tensor, zeros, toIndices(op, offsets),
              toIndices(op, tensor.getShape()), toIndices(op, strides)),
          tensor.isUnsigned()};
}
