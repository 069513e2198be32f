//===- DecomposeWinograd.cpp - Winograd's transforms ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each transform multiplies small tiles by a matrix from the left, and by its
// transpose from the right. Upstream's own decomposition gives `scf.for` loops
// over the tiles, which have no counterpart among stages.
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using linalg::WinogradConv2DFmr;

namespace {
/// Integers over a common denominator.
struct Matrix {
  int denominator;
  std::vector<std::vector<int>> rows;
};

struct Algorithm {
  Matrix filter, input, output;
};
} // namespace

/// These are scaled as upstream's are, so that their results can be mixed.
static Algorithm getAlgorithm(WinogradConv2DFmr kind) {
  // clang-format off
  switch (kind) {
  case WinogradConv2DFmr::F_2_3:
    return {{2, {{-2, 0, 0}, {1, -1, 1}, {1, 1, 1}, {0, 0, 2}}},
            {1, {{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}}},
            {1, {{1, 1, 1, 0}, {0, -1, 1, 1}}}};
  case WinogradConv2DFmr::F_4_3:
    return {{12, {{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4},
                  {1, -2, 4}, {1, 2, 4}, {0, 0, 12}}},
            {16, {{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0},
                  {0, -4, -4, 1, 1, 0}, {0, 4, -2, -4, 2, 0},
                  {0, -4, -2, 4, 2, 0}, {0, 4, 0, -5, 0, 1}}},
            {1, {{4, 8, 8, 4, 4, 0}, {0, -8, 8, -8, 8, 0},
                 {0, 8, 8, 16, 16, 0}, {0, -8, 8, -32, 32, 16}}}};
  case WinogradConv2DFmr::F_2_5:
    return {{60, {{60, 0, 0, 0, 0}, {10, -10, 10, -10, 10},
                  {-10, -10, -10, -10, -10}, {-16, 8, -4, 2, -1},
                  {1, 2, 4, 8, 16}, {0, 0, 0, 0, 60}}},
            {16, {{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0},
                  {0, -2, -5, -1, 2, 0}, {0, 4, -2, -4, 2, 0},
                  {0, -2, -4, 2, 4, 0}, {0, 2, 3, -4, -3, 2}}},
            {1, {{8, 16, 16, 32, 16, 0}, {0, -16, 16, -16, 32, 8}}}};
  }
  // clang-format on
  llvm_unreachable("unknown algorithm");
}

namespace {
/// The transform along the height or the width.
struct Side {
  TensorValue matrix;
  int64_t numRows, numColumns;
};
} // namespace

/// A side whose transformed tiles have the extent 1 is left as it is.
static std::array<Side, 2> getSides(Decomposer &d, Operation *op,
                                    const Matrix &matrix, Value transformed) {
  Type type = getElementTypeOrSelf(transformed);
  SmallVector<Attribute> elements;
  for (const std::vector<int> &row : matrix.rows)
    for (int numerator : row)
      elements.push_back(
          FloatAttr::get(type, double(numerator) / matrix.denominator));
  auto createSide = [&](int64_t numRows, ArrayRef<Attribute> values) {
    int64_t numColumns = int64_t(values.size()) / numRows;
    auto dense = DenseElementsAttr::get(
        RankedTensorType::get({numRows, numColumns}, type), values);
    return Side{
        d.createConstant(op->getLoc(), getStageName(op) + "_matrix", dense),
        numRows, numColumns};
  };
  Side full = createSide(int64_t(matrix.rows.size()), elements);
  Side unit = createSide(1, FloatAttr::get(type, 1.0));
  ArrayRef<Size> extents = d.lookup(transformed).extents;
  return {extents[0] == 1 ? unit : full, extents[1] == 1 ? unit : full};
}

/// Element (`row`, `column`) of the transform of the tile that `read` gives.
static Value transform(BodyBuilder &b, ArrayRef<Side> sides, Index row,
                       Index column, function_ref<Value(Index, Index)> read) {
  auto dot = [&](const Side &side, Index at, function_ref<Value(Index)> get) {
    Value sum;
    for (int64_t position : llvm::seq(side.numColumns)) {
      Index k = b.getAffineConstantExpr(position);
      Value element = get(k);
      if (!element)
        return Value();
      Value term =
          arith::MulFOp::create(b, element, b.read(side.matrix, {at, k}));
      sum = sum ? arith::AddFOp::create(b, sum, term) : term;
    }
    return sum;
  };
  return dot(sides[1], column, [&](Index x) {
    return dot(sides[0], row, [&](Index y) { return read(y, x); });
  });
}

/// From (f, y, x, c) to (row, column, c, f).
static LogicalResult decompose(Decomposer &d,
                               linalg::WinogradFilterTransformOp op) {
  auto sides =
      getSides(d, op, getAlgorithm(op.getFmr()).filter, op.getOutput());
  const TensorValue &filter = d.lookup(op.getFilter());
  ArrayRef<Size> to = d.lookup(op.getOutput()).extents;
  auto size = [&](int64_t value) { return d.sizes.get(value); };
  d.requireExtents(op.getFilterMutable(), {to[3], size(sides[0].numColumns),
                                           size(sides[1].numColumns), to[2]});
  d.requireExtents(
      op.getOutputMutable(),
      {size(sides[0].numRows), size(sides[1].numRows), to[2], to[3]});
  return d.defineStage(op->getResult(0), to, [&](BodyBuilder &b) {
    ArrayRef<Index> p = b.getPoint();
    return transform(b, sides, p[0], p[1], [&](Index y, Index x) {
      return b.read(filter, {p[3], y, x, p[2]});
    });
  });
}

/// From (n, y, x, c) to (row, column, tile y, tile x, n, c).
static LogicalResult decompose(Decomposer &d,
                               linalg::WinogradInputTransformOp op) {
  Algorithm algorithm = getAlgorithm(op.getFmr());
  auto sides = getSides(d, op, algorithm.input, op.getOutput());
  const TensorValue &input = d.lookup(op.getInput());
  ArrayRef<Size> from = input.extents, to = d.lookup(op.getOutput()).extents;
  SmallVector<int64_t> steps;
  SmallVector<Size> expected;
  for (const Side &side : sides) {
    steps.push_back(side.numRows == 1 ? 1
                                      : int64_t(algorithm.output.rows.size()));
    expected.push_back(d.sizes.get(side.numRows));
  }
  for (auto [side, step, extent] : llvm::zip(sides, steps, from.drop_front()))
    expected.push_back((extent - side.numRows + step).floorDiv(step));
  expected.append({from[0], from[3]});
  d.requireExtents(op.getOutputMutable(), expected);
  return d.defineStage(op->getResult(0), to, [&](BodyBuilder &b) {
    ArrayRef<Index> p = b.getPoint();
    return transform(b, sides, p[0], p[1], [&](Index y, Index x) {
      return b.read(input,
                    {p[4], p[2] * steps[0] + y, p[3] * steps[1] + x, p[5]});
    });
  });
}

/// From (row, column, tile y, tile x, n, f) to (n, y, x, f), added to `outs`.
static LogicalResult decompose(Decomposer &d,
                               linalg::WinogradOutputTransformOp op) {
  auto sides = getSides(d, op, getAlgorithm(op.getFmr()).output, op.getValue());
  const TensorValue &tiles = d.lookup(op.getValue());
  const TensorValue &start = d.lookup(op.getOutput());
  SmallVector<Size> from = tiles.extents;
  for (auto [extent, side] : llvm::zip(from, sides))
    extent = d.sizes.get(side.numColumns);
  int64_t height = sides[0].numRows, width = sides[1].numRows;
  d.requireExtents(op.getValueMutable(), from);
  d.requireExtents(op.getOutputMutable(),
                   {from[4], from[2] * height, from[3] * width, from[5]});
  return d.defineStage(op->getResult(0), start.extents, [&](BodyBuilder &b) {
    ArrayRef<Index> p = b.getPoint();
    Value value =
        transform(b, sides, p[1] % height, p[2] % width, [&](Index y, Index x) {
          return b.read(tiles, {y, x, p[1].floorDiv(height),
                                p[2].floorDiv(width), p[0], p[3]});
        });
    Value old = b.read(start, p);
    return value && old ? arith::AddFOp::create(b, value, old) : Value();
  });
}

std::optional<LogicalResult> weft::decomposeWinograd(Decomposer &d,
                                                     Operation *op) {
  return TypeSwitch<Operation *, std::optional<LogicalResult>>(op)
      .Case<linalg::WinogradFilterTransformOp, linalg::WinogradInputTransformOp,
            linalg::WinogradOutputTransformOp>(
          [&](auto winograd) -> LogicalResult {
            if (!isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
              return refuse(op) << ": its elements must be floats";
            return decompose(d, winograd);
          })
      .Default(std::nullopt);
}
