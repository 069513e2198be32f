//===- DecomposeTensor.cpp - Slices, pads and their like as stages --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An op that joins several tensors reads each at a clamped point, and selects
// among them. An update would be simpler, but could not be computed in parts.
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::tensor;

static LogicalResult bindSplat(Decomposer &d, Operation *op,
                               ValueRange dynamicExtents, OpFoldResult splat) {
  Value result = op->getResult(0);
  FailureOr<SmallVector<Size>> extents = d.getExtents(
      op, getMixedValues(cast<ShapedType>(result.getType()).getShape(),
                         dynamicExtents, op->getContext()));
  if (failed(extents))
    return failure();
  TensorValue value;
  value.extents = *extents;
  value.splat = splat;
  d.bind(result, std::move(value), op->getLoc());
  return success();
}

/// What the body of a `tensor.generate` or `tensor.pad` yields at the point.
static Value translateBody(BodyBuilder &b, Block &body) {
  for (auto [argument, variable] : llvm::zip(body.getArguments(), b.getPoint()))
    b.bindElement(argument, b.toValue(variable));
  Value yielded = body.getTerminator()->getOperand(0);
  return b.convert(b.translate(yielded), getStoredType(yielded.getType()));
}

static LogicalResult decompose(Decomposer &d, GenerateOp op) {
  FailureOr<SmallVector<Size>> extents =
      d.getExtents(op, getMixedValues(op.getType().getShape(),
                                      op.getDynamicExtents(), op.getContext()));
  if (failed(extents))
    return failure();
  return d.defineStage(op->getResult(0), *extents, [&](BodyBuilder &b) {
    return translateBody(b, op.getBody().front());
  });
}

static LogicalResult decompose(Decomposer &d, FromElementsOp op) {
  if (op.getElements().size() <= 1)
    return bindSplat(d, op, {},
                     op.getElements().empty() ? OpFoldResult()
                                              : op.getElements().front());
  ArrayRef<int64_t> shape = op.getType().getShape();
  auto extents = llvm::map_to_vector(
      shape, [&](int64_t extent) { return d.sizes.get(extent); });
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    Index flat = b.getAffineConstantExpr(0);
    for (auto [variable, extent] : llvm::zip(b.getPoint(), shape))
      flat = flat * extent + variable;
    Value value = b.translate(op.getElements().front());
    for (auto [position, element] :
         llvm::drop_begin(llvm::enumerate(op.getElements()))) {
      Value isHere =
          b.isEqual(flat, b.getAffineConstantExpr(int64_t(position)));
      value = value ? b.select(isHere, b.translate(element), value) : nullptr;
    }
    return value;
  });
}

static LogicalResult decompose(Decomposer &d, PadOp op) {
  const TensorValue &source = d.lookup(op.getSource());
  SmallVector<Size> low, high, extents;
  for (auto [before, after, extent] :
       llvm::zip(op.getMixedLowPad(), op.getMixedHighPad(), source.extents)) {
    if (!low.emplace_back(d.findSize(before)) ||
        !high.emplace_back(d.findSize(after)))
      return refuse(op) << ": its padding must follow from shapes, constants "
                           "and scalar arguments";
    extents.push_back(d.sizes.simplify(extent + low.back() + high.back()));
    d.require(op.getLoc(), extents.back(),
              {"this op would give a shape with the extent ", extents.back()});
  }
  auto isPadded = [&](unsigned dim) { return low[dim] != 0 || high[dim] != 0; };
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) {
    SmallVector<Index> point(b.getPoint());
    for (auto [index, before] : llvm::zip(point, low))
      index = index - b.fromSize(before);
    // This is the form that a `graph.pad` takes, and the fastest.
    TypedAttr fill;
    if (Value constant = op.getConstantPaddingValue();
        constant && source.tensor && !source.stage &&
        matchPattern(constant, m_Constant(&fill)) &&
        isa<IntegerAttr, FloatAttr>(fill) && fill.getType() == source.element) {
      Value value = b.read(source, point);
      value.getDefiningOp<graph::AtOp>().setFillAttr(fill);
      return value;
    }
    Value isInside;
    for (auto [dim, index] : llvm::enumerate(point))
      if (isPadded(dim))
        isInside = b.both(isInside,
                          b.isWithin(index, b.fromSize(source.extents[dim])));
    Value inside = b.readClamped(source, point, isPadded);
    return b.select(isInside, inside, translateBody(b, op.getRegion().front()));
  });
}

static LogicalResult decompose(Decomposer &d, ConcatOp op) {
  unsigned axis = op.getDim();
  SmallVector<Size> extents = d.lookup(op.getInputs().front()).extents;
  SmallVector<Size> starts = {d.sizes.get(0)};
  for (auto [number, input] : llvm::enumerate(op.getInputs()))
    for (auto [dim, extent] : llvm::enumerate(d.lookup(input).extents))
      if (dim == axis)
        starts.push_back(d.sizes.simplify(starts.back() + extent));
      else
        d.requireEqual(op.getLoc(), extent, extents[dim],
                       "dimension " + Twine(dim) + " of operand " +
                           Twine(number));
  extents[axis] = starts.pop_back_val();
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) -> Value {
    Value value;
    for (auto [input, start] : llvm::zip(op.getInputs(), starts)) {
      SmallVector<Index> point(b.getPoint());
      Index first = b.fromSize(start);
      point[axis] = point[axis] - first;
      Value part = b.readClamped(d.lookup(input), point,
                                 [&](unsigned dim) { return dim == axis; });
      if (!part)
        return nullptr;
      value =
          value ? b.select(b.isAtLeast(b.getPoint()[axis], first), part, value)
                : part;
    }
    return value;
  });
}

/// Requires the slice `op` of `whole` to lie inside it, and returns its
/// extents. Sets `dependsOnData` if that cannot be known before the run.
static FailureOr<SmallVector<Size>>
checkSlice(Decomposer &d, OffsetSizeAndStrideOpInterface op,
           const TensorValue &whole, bool &dependsOnData) {
  FailureOr<SmallVector<Size>> extents = d.getExtents(op, op.getMixedSizes());
  if (failed(extents))
    return failure();
  Sizes &sizes = d.sizes;
  for (auto [dim, offset, stride, extent] :
       llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides(), *extents)) {
    Size first = d.findSize(offset), step = d.findSize(stride);
    if (!first || !step) {
      dependsOnData = true;
      continue;
    }
    Size last = first + (extent - 1) * step, limit = whole.extents[dim] - 1;
    Size slack = sizes.min(sizes.min(first, last),
                           sizes.min(limit - first, limit - last));
    d.require(op.getLoc(), sizes.max(slack, -extent),
              {llvm::formatv("this slice is out of bounds: dimension {0} of "
                             "the shape has the extent ",
                             dim)
                   .str(),
               whole.extents[dim], ", but the slice goes from ", first, " to ",
               last});
  }
  return extents;
}

/// For a slice whose place depends on data, and whose stores are not checked.
static LogicalResult requireInside(Decomposer &d, InsertSliceOp op,
                                   ArrayRef<Size> extents,
                                   ArrayRef<Size> steps) {
  auto holds = [&](BodyBuilder &b) -> Value {
    Value isInside;
    for (auto [offset, extent, step, limit] :
         llvm::zip(op.getMixedOffsets(), extents, steps,
                   d.lookup(op.getDest()).extents)) {
      Index first = b.fromScalar(offset);
      if (!first)
        return nullptr;
      for (Index end : {first, first + b.fromSize((extent - 1) * step)})
        isInside = b.both(isInside, b.isWithin(end, b.fromSize(limit)));
    }
    return isInside;
  };
  // This loop runs once, or not at all for an empty slice.
  Size count = d.sizes.get(1);
  for (Size extent : extents)
    count = d.sizes.min(count, extent);
  return d.requireOfData(op, "an inserted slice is in bounds", count, holds);
}

static LogicalResult decompose(Decomposer &d, ExtractSliceOp op) {
  TensorValue &source = d.lookup(op.getSource());
  bool dependsOnData = false;
  FailureOr<SmallVector<Size>> sizes = checkSlice(d, op, source, dependsOnData);
  if (failed(sizes))
    return failure();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<Size> extents;
  for (auto [dim, extent] : llvm::enumerate(*sizes))
    if (!dropped[dim])
      extents.push_back(extent);
  return d.defineStage(op->getResult(0), extents, [&](BodyBuilder &b) -> Value {
    SmallVector<Index> point;
    ArrayRef<Index> variables = b.getPoint();
    for (auto [dim, offset, stride] :
         llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides())) {
      Index first = b.fromScalar(offset), step = b.fromScalar(stride);
      if (!first || !step)
        return nullptr;
      point.push_back(
          dropped[dim] ? first
                       : first + b.multiply(variables.consume_front(), step));
    }
    return dependsOnData ? b.readChecked(source, point, op)
                         : b.read(source, point);
  });
}

/// Stores `source` into part of what a loop carries, so that a step takes no
/// longer than its slice. The slice has been required to lie inside.
static LogicalResult patch(Decomposer &d, Operation *op, Value destination,
                           TensorValue &source, ArrayRef<OpFoldResult> offsets,
                           ArrayRef<Size> extents, ArrayRef<Size> steps,
                           const llvm::SmallBitVector &dropped) {
  // The source may need the old value.
  if (failed(d.store(source, op->getLoc())))
    return failure();
  SmallVector<Size> limits = d.lookup(destination).extents;
  FailureOr<graph::StageOp> stage = d.startPatch(op, destination);
  if (failed(stage))
    return failure();
  SmallVector<unsigned> pure, partial;
  for (auto [dim, extent] : llvm::enumerate(extents))
    if (isZeroInteger(offsets[dim]) && steps[dim] == 1 && extent == limits[dim])
      pure.push_back(dim);
    else if (extent != 1)
      partial.push_back(dim);
  auto dims = llvm::to_vector(llvm::concat<unsigned>(pure, partial));
  auto loops = llvm::map_to_vector(
      dims, [&](unsigned dim) { return stage->getLoopNames()[dim]; });
  BodyBuilder b(d,
                d.createUpdate(*stage, d.builder.getArrayAttr(loops),
                               llvm::map_to_vector(partial, [&](unsigned dim) {
                                 return extents[dim];
                               })));
  SmallVector<Index> variables(extents.size(), b.getAffineConstantExpr(0)),
      from, to;
  for (auto [dim, variable] : llvm::zip_equal(dims, b.getPoint()))
    variables[dim] = variable;
  for (auto [dim, variable] : llvm::enumerate(variables)) {
    Index first = b.fromScalar(offsets[dim]);
    if (!first)
      return failure();
    to.push_back(first + b.multiply(variable, b.fromSize(steps[dim])));
    if (!d.findSize(offsets[dim]))
      to.back() = b.clamp(to.back(), limits[dim]);
    if (!dropped[dim])
      from.push_back(variable);
  }
  b.store(b.read(source, from), to);
  return success();
}

static LogicalResult decompose(Decomposer &d, InsertSliceOp op) {
  TensorValue &source = d.lookup(op.getSource());
  const TensorValue &whole = d.lookup(op.getDest());
  bool dependsOnData = false;
  FailureOr<SmallVector<Size>> sizes = checkSlice(d, op, whole, dependsOnData);
  if (failed(sizes))
    return failure();
  SmallVector<OpFoldResult> offsets = op.getMixedOffsets();
  SmallVector<Size> steps;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  unsigned kept = 0;
  for (auto [dim, stride] : llvm::enumerate(op.getMixedStrides())) {
    Size step = steps.emplace_back(d.findSize(stride));
    if (!step || step == 0)
      return refuse(op) << ": a stride must not be 0, nor depend on data";
    if (!getConstant(step))
      d.require(
          op.getLoc(), step - 1,
          {"a stride that follows from a shape must be positive, but this is ",
           step});
    if (dropped[dim])
      continue;
    d.requireEqual(op.getLoc(), source.extents[kept], (*sizes)[dim],
                   "dimension " + Twine(kept) + " of the source");
    ++kept;
  }
  if (dependsOnData && failed(requireInside(d, op, *sizes, steps)))
    return failure();
  if (!op.getOffsets().empty() && d.canPatch(op, op.getDest()))
    return patch(d, op, op.getDest(), source, offsets, *sizes, steps, dropped);
  return d.defineStage(
      op->getResult(0), whole.extents, [&](BodyBuilder &b) -> Value {
        SmallVector<Index> point;
        SmallVector<bool> isPartial;
        Value isInside;
        for (auto [dim, variable, step] :
             llvm::enumerate(b.getPoint(), steps)) {
          Index first = b.fromScalar(offsets[dim]);
          if (!first)
            return nullptr;
          Index index = variable - first;
          bool coversAll =
              first == 0 && step == 1 && (*sizes)[dim] == whole.extents[dim];
          if (step != 1) {
            int64_t sign = getConstant(step).value_or(1) < 0 ? -1 : 1;
            auto [quotient, remainder] =
                b.divide(index * sign, b.fromSize(step * sign));
            isInside = b.both(isInside,
                              b.isEqual(remainder, b.getAffineConstantExpr(0)));
            index = quotient;
          }
          if (!coversAll)
            isInside =
                b.both(isInside, b.isWithin(index, b.fromSize((*sizes)[dim])));
          if (dropped[dim])
            continue;
          point.push_back(index);
          isPartial.push_back(!coversAll);
        }
        Value inside = b.readClamped(
            source, point, [&](unsigned dim) { return isPartial[dim]; });
        return b.select(isInside, inside, b.read(whole, b.getPoint()));
      });
}

static LogicalResult decompose(Decomposer &d, InsertOp op) {
  const TensorValue &whole = d.lookup(op.getDest());
  for (auto [index, extent] : llvm::zip(op.getIndices(), whole.extents)) {
    auto isInside = [index = index, extent = extent](BodyBuilder &b) {
      Index at = b.fromScalar(index);
      return at ? b.isWithin(at, b.fromSize(extent)) : Value();
    };
    if (Size at = d.findSize(index))
      d.require(op.getLoc(), d.sizes.min(at, extent - 1 - at),
                {"the index ", at,
                 " is out of bounds: the shape has the extent ", extent});
    else if (failed(d.requireOfData(op, "an inserted element is in bounds", {},
                                    isInside)))
      return failure();
  }
  if (d.canPatch(op, op.getDest())) {
    TensorValue source;
    source.element = whole.element;
    source.splat = op.getScalar();
    SmallVector<Size> ones(whole.getRank(), d.sizes.get(1));
    return patch(d, op, op.getDest(), source,
                 getAsOpFoldResult(op.getIndices()), ones, ones,
                 llvm::SmallBitVector(whole.getRank(), true));
  }
  return d.defineStage(
      op->getResult(0), whole.extents, [&](BodyBuilder &b) -> Value {
        Value isHere;
        for (auto [index, variable] :
             llvm::zip(op.getIndices(), b.getPoint())) {
          Index at = b.fromScalar(index);
          if (!at)
            return nullptr;
          isHere = b.both(isHere, b.isEqual(variable, at));
        }
        Value scalar = b.convert(b.translate(op.getScalar()), whole.element);
        return b.select(isHere, scalar, b.read(whole, b.getPoint()));
      });
}

/// Ops that change only the type.
static LogicalResult decomposeCast(Decomposer &d, Operation *op) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      !isa<TensorType>(op->getOperand(0).getType()))
    return refuse(op);
  const TensorValue &source = d.lookup(op->getOperand(0));
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Type element = getStoredType(type.getElementType());
  if (element == source.element && type.getRank() == source.getRank()) {
    d.bind(op->getResult(0), source, op->getLoc());
    return success();
  }
  if (!isa<BitcastOp>(op))
    return refuse(op);
  return d.defineStage(
      op->getResult(0), source.extents, [&](BodyBuilder &b) -> Value {
        Value value = b.read(source, b.getPoint());
        return value ? arith::BitcastOp::create(b, element, value) : Value();
      });
}

std::optional<LogicalResult> weft::decomposeTensorOp(Decomposer &d,
                                                     Operation *op) {
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case([&](EmptyOp empty) {
        return bindSplat(d, op, empty.getDynamicSizes(), nullptr);
      })
      .Case([&](SplatOp splat) {
        return bindSplat(d, op, splat.getDynamicSizes(), splat.getInput());
      })
      .Case<CastOp, BitcastOp, UnrealizedConversionCastOp>(
          [&](Operation *) { return decomposeCast(d, op); })
      .Case<GenerateOp, FromElementsOp, PadOp, ConcatOp, ExtractSliceOp,
            InsertSliceOp, InsertOp>(
          [&](auto known) { return decompose(d, known); })
      .Default(std::nullopt);
}
