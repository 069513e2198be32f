//===- TosaPatterns.cpp - Lowerings that follow TOSA's specification ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TosaPatterns.h"
#include "Decomposer.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace mlir::weft;
using Extents = SmallVector<OpFoldResult>;
using utils::IteratorType;

namespace {
/// Builds what replaces one op.
class Lowering : public ImplicitLocOpBuilder {
public:
  Lowering(Operation *op, PatternRewriter &rewriter)
      : ImplicitLocOpBuilder(op->getLoc(), rewriter), op(op),
        rewriter(rewriter) {}

  Extents getExtents(Value tensor) {
    return tensor::getMixedSizes(*this, getLoc(), tensor);
  }
  /// `formula` of an extent, which is its symbol 0.
  OpFoldResult derive(AffineExpr formula, OpFoldResult extent) {
    return affine::makeComposedFoldedAffineApply(*this, getLoc(), formula,
                                                 extent);
  }
  Value integer(Type type, int64_t value) {
    return arith::ConstantOp::create(*this, getIntegerAttr(type, value));
  }
  template <typename OpT>
  Value apply(Value lhs, Value rhs) {
    return OpT::create(*this, lhs, rhs);
  }
  Value clamp(Value value, int64_t least, int64_t most) {
    value = apply<arith::MaxSIOp>(value, integer(value.getType(), least));
    return apply<arith::MinSIOp>(value, integer(value.getType(), most));
  }
  Value convert(Value value, Type type, bool isUnsigned = false) {
    return convertScalarToDtype(*this, getLoc(), value, type, isUnsigned);
  }
  /// `tensor` with other signs on its elements.
  Value retype(Value tensor, Type element) {
    Type type = cast<ShapedType>(tensor.getType()).clone(element);
    if (type == tensor.getType())
      return tensor;
    return UnrealizedConversionCastOp::create(*this, type, tensor).getResult(0);
  }

  /// A `linalg.generic` whose last `numReduced` loops reduce. `accesses` has
  /// the subscripts of each input, and those of the output are the other loops.
  Value generate(ValueRange inputs, ArrayRef<SmallVector<AffineExpr>> accesses,
                 Value output, unsigned numReduced,
                 function_ref<Value(ValueRange)> body);
  /// A tensor like `input`, from its elements and those of the vectors in
  /// `parameters`, which have one or else one for each channel.
  Value map(Value input, ValueRange parameters, Type element,
            function_ref<Value(ValueRange)> body);

  LogicalResult finish(Value result) {
    Type type = op->getResult(0).getType();
    result = retype(result, getElementTypeOrSelf(type));
    if (!tensor::CastOp::areCastCompatible(result.getType(), type))
      return failure();
    rewriter.replaceOpWithNewOp<tensor::CastOp>(op, type, result);
    return success();
  }

private:
  Operation *op;
  PatternRewriter &rewriter;
};
} // namespace

Value Lowering::generate(ValueRange inputs,
                         ArrayRef<SmallVector<AffineExpr>> accesses,
                         Value output, unsigned numReduced,
                         function_ref<Value(ValueRange)> body) {
  unsigned rank = cast<ShapedType>(output.getType()).getRank();
  SmallVector<IteratorType> kinds(rank, IteratorType::parallel);
  kinds.append(numReduced, IteratorType::reduction);
  SmallVector<AffineMap> maps;
  for (ArrayRef<AffineExpr> access : accesses)
    maps.push_back(AffineMap::get(kinds.size(), 0, access, getContext()));
  maps.push_back(getMultiDimIdentityMap(kinds.size()).getSliceMap(0, rank));
  return linalg::GenericOp::create(
             *this, output.getType(), inputs, output, maps, kinds,
             [&](OpBuilder &inside, Location, ValueRange elements) {
               InsertionGuard guard(*this);
               setInsertionPointToEnd(inside.getBlock());
               linalg::YieldOp::create(*this, body(elements));
             })
      .getResult(0);
}

Value Lowering::map(Value input, ValueRange parameters, Type element,
                    function_ref<Value(ValueRange)> body) {
  Extents extents = getExtents(input);
  SmallVector<AffineExpr> point(
      getMultiDimIdentityMap(extents.size()).getResults());
  SmallVector<Value> inputs = {input};
  SmallVector<SmallVector<AffineExpr>> accesses = {point};
  for (Value parameter : parameters) {
    bool isShared = point.empty() ||
                    cast<ShapedType>(parameter.getType()).getDimSize(0) == 1;
    inputs.push_back(parameter);
    accesses.push_back({isShared ? getAffineConstantExpr(0) : point.back()});
  }
  for (Value &tensor : inputs)
    tensor = retype(tensor, getStoredType(getElementTypeOrSelf(tensor)));
  return generate(
      inputs, accesses,
      tensor::EmptyOp::create(*this, extents, getStoredType(element)), 0, body);
}

//===----------------------------------------------------------------------===//
// Extremes. Upstream starts from the largest finite number.
//===----------------------------------------------------------------------===//

/// An op that ignores NaNs gives one only if it sees nothing else.
static Value createSeed(Lowering &b, FloatType type, bool isMax,
                        tosa::NanPropagationMode mode) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  return arith::ConstantFloatOp::create(
      b, type,
      mode == tosa::NanPropagationMode::IGNORE
          ? APFloat::getQNaN(semantics)
          : APFloat::getInf(semantics, /*Negative=*/isMax));
}

static Value combine(Lowering &b, Value lhs, Value rhs, bool isMax,
                     tosa::NanPropagationMode mode) {
  if (mode == tosa::NanPropagationMode::IGNORE)
    return isMax ? b.apply<arith::MaxNumFOp>(lhs, rhs)
                 : b.apply<arith::MinNumFOp>(lhs, rhs);
  return isMax ? b.apply<arith::MaximumFOp>(lhs, rhs)
               : b.apply<arith::MinimumFOp>(lhs, rhs);
}

static Value createFilled(Lowering &b, ArrayRef<OpFoldResult> extents,
                          Value element) {
  Value empty = tensor::EmptyOp::create(b, extents, element.getType());
  return linalg::FillOp::create(b, element, empty).result();
}

template <typename OpT>
static LogicalResult lowerExtreme(OpT op, PatternRewriter &rewriter) {
  constexpr bool isMax = std::is_same_v<OpT, tosa::ReduceMaxOp>;
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op.getType()));
  int64_t axis = op.getAxis();
  Lowering b(op, rewriter);
  Extents extents = b.getExtents(op.getInput());
  if (!type || extents.empty())
    return failure();
  Extents others = extents;
  others.erase(others.begin() + axis);
  Value start =
      createFilled(b, others, createSeed(b, type, isMax, op.getNanMode()));
  auto reduce = linalg::ReduceOp::create(
      b, op.getInput(), start, axis,
      [&](OpBuilder &inside, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(inside.getBlock());
        linalg::YieldOp::create(
            b, combine(b, elements[0], elements[1], isMax, op.getNanMode()));
      });

  // The axis stays, and joins a neighbour's group.
  SmallVector<ReassociationIndices> groups(others.size());
  for (int64_t dim : llvm::seq<int64_t>(others.empty() ? 0 : extents.size()))
    groups[dim - (dim >= std::max<int64_t>(axis, 1))].push_back(dim);
  extents[axis] = b.getIndexAttr(1);
  return b.finish(tensor::ExpandShapeOp::create(
      b, RankedTensorType::get(decomposeMixedValues(extents).first, type),
      reduce.getResult(0), groups, extents));
}

/// Keeps the first element that changes the running maximum.
static LogicalResult lowerArgMax(tosa::ArgMaxOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op.getInput()));
  Type position = getElementTypeOrSelf(op.getType());
  Lowering b(op, rewriter);
  Extents others = b.getExtents(op.getInput());
  if (!type || !position.isSignlessInteger() || others.empty())
    return failure();
  unsigned axis = op.getAxis();
  AffineMap all = b.getMultiDimIdentityMap(others.size());
  SmallVector<IteratorType> kinds(others.size(), IteratorType::parallel);
  kinds[axis] = IteratorType::reduction;
  others.erase(others.begin() + axis);
  Value firsts = createFilled(b, others, b.integer(position, 0));
  Value peaks = createFilled(
      b, others, createSeed(b, type, /*isMax=*/true, op.getNanMode()));

  auto search = [&](OpBuilder &inside, Location, ValueRange elements) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(inside.getBlock());
    Value next = elements[0], first = elements[1], peak = elements[2];
    // A NaN either never wins, or is never beaten.
    Value number =
        op.getNanMode() == tosa::NanPropagationMode::IGNORE ? next : peak;
    Value wins =
        arith::CmpFOp::create(b, arith::CmpFPredicate::UGT, next, peak);
    wins = b.apply<arith::AndIOp>(
        wins,
        arith::CmpFOp::create(b, arith::CmpFPredicate::ORD, number, number));
    Value here = arith::IndexCastOp::create(b, position,
                                            linalg::IndexOp::create(b, axis));
    first = arith::SelectOp::create(b, wins, here, first);
    peak = arith::SelectOp::create(b, wins, next, peak);
    linalg::YieldOp::create(b, ValueRange{first, peak});
  };
  return b.finish(linalg::GenericOp::create(
                      b, TypeRange{firsts.getType(), peaks.getType()},
                      op.getInput(), ValueRange{firsts, peaks},
                      {all, all.dropResult(axis), all.dropResult(axis)}, kinds,
                      search)
                      .getResult(0));
}

static LogicalResult lowerMaxPool(tosa::MaxPool2dOp op,
                                  PatternRewriter &rewriter) {
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op.getType()));
  if (!type)
    return failure();
  Lowering b(op, rewriter);
  Value images = op.getInput();
  Value seed = createSeed(b, type, /*isMax=*/true, op.getNanMode());
  Extents extents = b.getExtents(images), before(4, b.getIndexAttr(0));
  Extents after = before;
  SmallVector<AffineExpr> point(b.getMultiDimIdentityMap(4).getResults()), taps;
  for (auto [i, size, stride] :
       llvm::enumerate(op.getKernel(), op.getStride())) {
    int64_t low = op.getPad()[2 * i], high = op.getPad()[2 * i + 1];
    before[i + 1] = b.getIndexAttr(low);
    after[i + 1] = b.getIndexAttr(high);
    extents[i + 1] = b.derive(
        (b.getAffineSymbolExpr(0) + (low + high - size)).floorDiv(stride) + 1,
        extents[i + 1]);
    taps.push_back(b.getAffineDimExpr(4 + i));
    point[i + 1] = point[i + 1] * stride + taps.back();
  }
  if (llvm::any_of(op.getPad(), [](int64_t amount) { return amount != 0; }))
    images = tensor::PadOp::create(b, Type(), images, before, after, seed);
  Value window = tensor::EmptyOp::create(b, op.getKernel(), type);
  return b.finish(b.generate({images, window}, {point, taps},
                             createFilled(b, extents, seed), taps.size(),
                             [&](ValueRange elements) {
                               return combine(b, elements[2], elements[0],
                                              /*isMax=*/true, op.getNanMode());
                             }));
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// Upstream wraps where both zero points are 0.
static LogicalResult lowerNegate(tosa::NegateOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(op.getType()));
  if (!type || type.getWidth() > 32)
    return failure();
  Lowering b(op, rewriter);
  Type wide = b.getIntegerType(std::max(2 * type.getWidth(), 16U));
  return b.finish(b.map(
      op.getInput1(), {op.getInput1Zp(), op.getOutputZp()}, type,
      [&](ValueRange elements) {
        auto x = llvm::map_to_vector(elements.drop_back(), [&](Value element) {
          return b.convert(element, wide);
        });
        Value negated =
            b.apply<arith::SubIOp>(b.apply<arith::AddIOp>(x[1], x[2]), x[0]);
        return b.convert(b.clamp(negated, llvm::minIntN(type.getWidth()),
                                 llvm::maxIntN(type.getWidth())),
                         type);
      }));
}

/// Upstream extends the sign of an unsigned zero point that is no constant.
static LogicalResult lowerRescale(tosa::RescaleOp op,
                                  PatternRewriter &rewriter) {
  auto from = dyn_cast<IntegerType>(getElementTypeOrSelf(op.getInput()));
  auto to = dyn_cast<IntegerType>(getElementTypeOrSelf(op.getType()));
  if (!from || !to || to.getWidth() > 32)
    return failure();
  bool fromUnsigned = op.getInputUnsigned() || from.isUnsigned();
  bool toUnsigned = op.getOutputUnsigned() || to.isUnsigned();
  Lowering b(op, rewriter);
  Type wide = b.getI64Type();
  auto scale = [&](ValueRange elements) {
    Value value = b.convert(elements[0], wide, fromUnsigned);
    value = b.apply<arith::SubIOp>(value,
                                   b.convert(elements[1], wide, fromUnsigned));
    Value shift = b.convert(elements[3], wide), one = b.integer(wide, 1);
    Value half =
        b.apply<arith::ShRUIOp>(b.apply<arith::ShLIOp>(one, shift), one);
    if (op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND) {
      auto exceeds = [&](Value lhs, int64_t rhs) {
        return arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, lhs,
                                     b.integer(wide, rhs));
      };
      Value up = b.integer(wide, 1 << 30), down = b.integer(wide, -(1 << 30));
      Value nudged = b.apply<arith::AddIOp>(
          half, arith::SelectOp::create(b, exceeds(value, -1), up, down));
      half = arith::SelectOp::create(b, exceeds(shift, 31), nudged, half);
    }
    value = b.apply<arith::MulIOp>(value, b.convert(elements[2], wide));
    value = b.apply<arith::ShRSIOp>(b.apply<arith::AddIOp>(value, half), shift);
    value =
        b.apply<arith::AddIOp>(value, b.convert(elements[4], wide, toUnsigned));
    unsigned bits = to.getWidth();
    value = toUnsigned
                ? b.clamp(value, 0, int64_t(llvm::maxUIntN(bits)))
                : b.clamp(value, llvm::minIntN(bits), llvm::maxIntN(bits));
    return b.convert(value, getStoredType(to));
  };
  return b.finish(b.map(
      op.getInput(),
      {op.getInputZp(), op.getMultiplier(), op.getShift(), op.getOutputZp()},
      to, scale));
}

//===----------------------------------------------------------------------===//
// Moving elements
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> getShapeValues(Value shape) {
  SmallVector<int64_t> values;
  tosa::getConstShapeValues(shape.getDefiningOp(), values);
  return values;
}

/// Upstream takes a size of -1, for the rest, only with a dynamic result.
static LogicalResult lowerSlice(tosa::SliceOp op, PatternRewriter &rewriter) {
  Lowering b(op, rewriter);
  SmallVector<int64_t> starts = getShapeValues(op.getStart());
  SmallVector<int64_t> sizes = getShapeValues(op.getSize());
  Extents extents = b.getExtents(op.getInput1());
  if (starts.size() != extents.size() || sizes.size() != extents.size())
    return failure();
  for (auto [extent, start, size] : llvm::zip_equal(extents, starts, sizes)) {
    extent = size == -1 ? b.derive(b.getAffineSymbolExpr(0) - start, extent)
                        : b.getIndexAttr(size);
    if (start < 0 || getConstantIntValue(extent).value_or(0) < 0)
      return failure();
  }
  return b.finish(tensor::ExtractSliceOp::create(
      b, op.getInput1(), getAsIndexOpFoldResult(b.getContext(), starts),
      extents, Extents(extents.size(), b.getIndexAttr(1))));
}

namespace {
/// The two pixels around a point of a resized image, along one dimension.
struct Neighbours {
  Value pixels[2];
  /// The distance from the first, where `unit` is that to the second.
  Value distance;
  int64_t unit;
};
} // namespace

/// Upstream rounds towards zero, which is wrong before the first pixel.
static LogicalResult lowerResize(tosa::ResizeOp op, PatternRewriter &rewriter) {
  SmallVector<int64_t> scale = getShapeValues(op.getScale());
  SmallVector<int64_t> offset = getShapeValues(op.getOffset());
  SmallVector<int64_t> border = getShapeValues(op.getBorder());
  if (llvm::any_of(scale, [](int64_t part) { return part < 1; }))
    return failure();
  Lowering b(op, rewriter);
  Value images = op.getInput();
  Extents source = b.getExtents(images), extents = source;
  for (unsigned i : {0, 1})
    extents[i + 1] = b.derive(((b.getAffineSymbolExpr(0) - 1) * scale[2 * i] +
                               (border[i] - offset[i]))
                                      .floorDiv(scale[2 * i + 1]) +
                                  1,
                              source[i + 1]);

  auto locate = [&](unsigned i) {
    Neighbours around = {{}, {}, scale[2 * i]};
    Value pixel = linalg::IndexOp::create(b, i + 1);
    AffineExpr place = b.getAffineDimExpr(0) * scale[2 * i + 1] + offset[i];
    auto evaluate = [&](AffineExpr formula) -> Value {
      return affine::AffineApplyOp::create(b, AffineMap::get(1, 0, formula),
                                           pixel);
    };
    around.distance = evaluate(place % around.unit);
    Value last = getValueOrCreateConstantIndexOp(
        b, b.getLoc(), b.derive(b.getAffineSymbolExpr(0) - 1, source[i + 1]));
    for (auto [step, neighbour] : llvm::enumerate(around.pixels)) {
      neighbour = evaluate(place.floorDiv(around.unit) + step);
      neighbour =
          b.apply<arith::MaxSIOp>(b.apply<arith::MinSIOp>(neighbour, last),
                                  b.integer(b.getIndexType(), 0));
    }
    return around;
  };
  Type element = getElementTypeOrSelf(op.getType());
  bool isFloat = element.isFloat();
  Type wide = isFloat && !element.isF64() ? b.getF32Type() : element;
  auto read = [&](Value y, Value x) {
    Value batch = linalg::IndexOp::create(b, 0);
    Value channel = linalg::IndexOp::create(b, 3);
    return tensor::ExtractOp::create(b, images,
                                     ValueRange{batch, y, x, channel});
  };
  auto findNearest = [&](const Neighbours &around) -> Value {
    Value isSecond = arith::CmpIOp::create(
        b, arith::CmpIPredicate::sge, around.distance,
        b.integer(b.getIndexType(), llvm::divideCeilSigned(around.unit, 2)));
    return arith::SelectOp::create(b, isSecond, around.pixels[1],
                                   around.pixels[0]);
  };
  // Integers are not divided by the unit.
  auto getWeight = [&](const Neighbours &around, unsigned side) {
    Value unit = b.integer(b.getI32Type(), around.unit);
    Value distance =
        arith::IndexCastOp::create(b, b.getI32Type(), around.distance);
    Value weight = b.convert(
        side ? distance : b.apply<arith::SubIOp>(unit, distance), wide);
    return isFloat ? b.apply<arith::DivFOp>(weight, b.convert(unit, wide))
                   : weight;
  };
  auto resample = [&](ValueRange) -> Value {
    Neighbours rows = locate(0), columns = locate(1);
    if (op.getMode() == tosa::ResizeMode::NEAREST_NEIGHBOR) {
      Value y = findNearest(rows);
      return b.convert(read(y, findNearest(columns)), element);
    }
    ArithBuilder math(b, b.getLoc());
    Value sum;
    for (unsigned corner : llvm::seq(4U)) {
      unsigned y = corner / 2, x = corner % 2;
      Value term = b.convert(read(rows.pixels[y], columns.pixels[x]), wide);
      term = math.mul(term, getWeight(rows, y));
      term = math.mul(term, getWeight(columns, x));
      sum = sum ? math.add(sum, term) : term;
    }
    return b.convert(sum, element);
  };
  if (llvm::any_of(extents, [](OpFoldResult extent) {
        return getConstantIntValue(extent).value_or(0) < 0;
      }))
    return failure();
  return b.finish(b.generate(
      {}, {}, tensor::EmptyOp::create(b, extents, element), 0, resample));
}

void weft::populateTosaPatterns(RewritePatternSet &patterns) {
  constexpr unsigned benefit = 1000;
  patterns.add(lowerExtreme<tosa::ReduceMaxOp>, benefit);
  patterns.add(lowerExtreme<tosa::ReduceMinOp>, benefit);
  patterns.add(lowerArgMax, benefit).add(lowerMaxPool, benefit);
  patterns.add(lowerNegate, benefit).add(lowerRescale, benefit);
  patterns.add(lowerSlice, benefit).add(lowerResize, benefit);
}
