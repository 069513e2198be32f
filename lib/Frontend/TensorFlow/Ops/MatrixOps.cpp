//===- MatrixOps.cpp - Products of matrices -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// Multiplies the matrices in the last two dimensions, and broadcasts the rest.
static LogicalResult multiply(OpContext &op, bool transposeA, bool transposeB) {
  Tensor a = getWideInput(op, 0), b = getWideInput(op, 1);
  ArrayRef<int64_t> left = a.getShape().take_back(2);
  ArrayRef<int64_t> right = b.getShape().take_back(2);
  int64_t depth = left[!transposeA];
  if (depth != right[transposeB])
    return op.emitError() << "the shapes " << toString(a.getShape()) << " and "
                          << toString(b.getShape())
                          << " do not fit: their inner extents are " << depth
                          << " and " << right[transposeB];
  FailureOr<Shape> batch =
      broadcastShapes(op, a.getShape().drop_back(2), b.getShape().drop_back(2));
  if (failed(batch))
    return failure();

  Loops loops(op);
  Subscripts outer;
  for (auto [dim, extent] : llvm::enumerate(*batch))
    outer.push_back(loops.parallel(extent, "b" + std::to_string(dim)));
  AffineExpr i = loops.parallel(left[transposeA], "i");
  AffineExpr j = loops.parallel(right[!transposeB], "j");
  AffineExpr k = loops.reduction(depth, "k");
  auto read = [&](Tensor matrix, bool transposed, AffineExpr row,
                  AffineExpr column) {
    Subscripts point = outer;
    point.append({transposed ? column : row, transposed ? row : column});
    return loops.readBroadcast(matrix, point);
  };
  Scalar lhs = read(a, transposeA, i, k);
  return finish(op, loops.sum(lhs * read(b, transposeB, k, j)));
}

static LogicalResult importMatMul(OpContext &op) {
  return multiply(op, op.getBool("transpose_a"), op.getBool("transpose_b"));
}

/// With no complex types, an adjoint is a transpose.
static LogicalResult importBatchMatMulV2(OpContext &op) {
  return multiply(op, op.getBool("adj_x"), op.getBool("adj_y"));
}

/// The first version does not broadcast.
static LogicalResult importBatchMatMul(OpContext &op) {
  if (failed(checkSameShape(op, "the batch of input 1",
                            op.getInputShape(1).drop_back(2),
                            op.getInputShape(0).drop_back(2))))
    return failure();
  return importBatchMatMulV2(op);
}

void tensorflow::addMatrixOps(OpTable &table) {
  Operand matrix = takes::number.rank(2), batch = takes::number.rankFrom(2);
  define(table, "MatMul", {matrix, matrix}, importMatMul);
  define(table, "BatchMatMul", {batch, batch}, importBatchMatMul);
  define(table, "BatchMatMulV2", {batch, batch}, importBatchMatMulV2);
  define(table, "BatchMatMulV3", {batch, batch}, importBatchMatMulV2);
}
