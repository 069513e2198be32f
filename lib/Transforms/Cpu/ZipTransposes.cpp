//===- ZipTransposes.cpp - Transposes in registers ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A round interleaves the first half of the rows with the second half, which
// rotates the bits of each element's row number into its column number:
//
//   a0 a1 a2 a3      a0 c0 a1 c1      a0 b0 c0 d0
//   b0 b1 b2 b3  =>  a2 c2 a3 c3  =>  a1 b1 c1 d1
//   c0 c1 c2 c3      b0 d0 b1 d1      a2 b2 c2 d2
//   d0 d1 d2 d3      b2 d2 b3 d3      a3 b3 c3 d3
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Support/Processor.h"
#include "Transforms/Utils/Shuffles.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_ZIPTRANSPOSESPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The number of rows of the matrix that `shuffle` transposes, or 0.
static int64_t countTransposedRows(vector::ShuffleOp shuffle) {
  ArrayRef<int64_t> picks = shuffle.getMask();
  auto count = int64_t(picks.size());
  if (shuffle.getV1VectorType() != shuffle.getResultVectorType() ||
      shuffle.getResultVectorType().getRank() != 1 || count < 2 ||
      picks[1] < 2 || count % picks[1] != 0)
    return 0;
  int64_t columns = picks[1], rows = count / columns;
  bool transposes = llvm::all_of(llvm::seq(count), [&](int64_t lane) {
    return picks[lane] == lane % rows * columns + lane / rows;
  });
  return transposes ? rows : 0;
}

/// The transpose of `matrix`, in pieces of `lanes`. All sizes are powers of
/// two.
static SmallVector<Value> zip(ImplicitLocOpBuilder &builder, Value matrix,
                              int64_t rows, int64_t lanes) {
  int64_t count = cast<VectorType>(matrix.getType()).getNumElements();
  SmallVector<Value> registers;
  for (int64_t first = 0; first < count; first += lanes)
    registers.push_back(slice(builder, matrix, first, lanes));
  for (int64_t left = rows; left > 1; left /= 2) {
    SmallVector<Value> zipped;
    size_t half = registers.size() / 2;
    for (size_t index : llvm::seq(half)) {
      for (int64_t first : {int64_t(0), lanes / 2}) {
        auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          return first + lane / 2 + lane % 2 * lanes;
        });
        zipped.push_back(vector::ShuffleOp::create(
            builder, registers[index], registers[index + half], picks));
      }
    }
    registers = std::move(zipped);
  }
  return registers;
}

static void zipTranspose(vector::ShuffleOp shuffle, int64_t vectorBits) {
  VectorType type = shuffle.getResultVectorType();
  int64_t rows = countTransposedRows(shuffle), count = type.getNumElements();
  if (rows < 4 || !llvm::isPowerOf2_64(count) ||
      !type.getElementType().isIntOrFloat())
    return;
  // LLVM does well on what fits two registers.
  int64_t lanes = vectorBits / std::max(type.getElementTypeBitWidth(), 8U);
  if (count <= 2 * lanes || lanes < 2)
    return;

  ImplicitLocOpBuilder builder(shuffle.getLoc(), shuffle);
  SmallVector<Value> registers = zip(builder, shuffle.getV1(), rows, lanes);
  shuffle.replaceAllUsesWith(concatenate(builder, registers));
  shuffle.erase();
}

/// Takes one column of `matrix` by halving the columns again and again.
static Value unzip(ImplicitLocOpBuilder &builder, Value matrix, int64_t rows,
                   int64_t column) {
  int64_t count = cast<VectorType>(matrix.getType()).getNumElements();
  SmallVector<Value> parts;
  for (int64_t first = 0; first < count; first += rows)
    parts.push_back(slice(builder, matrix, first, rows));
  for (; parts.size() > 1; column /= 2) {
    auto alternate = llvm::map_to_vector(
        llvm::seq(rows), [&](int64_t lane) { return 2 * lane + column % 2; });
    SmallVector<Value> halved;
    for (size_t i = 0; i < parts.size(); i += 2)
      halved.push_back(vector::ShuffleOp::create(builder, parts[i],
                                                 parts[i + 1], alternate));
    parts = std::move(halved);
  }
  return parts.front();
}

/// Shuffles that take other columns of the matrix share most of the result's.
static bool takeColumn(vector::ShuffleOp shuffle) {
  ArrayRef<int64_t> picks = shuffle.getMask();
  auto rows = int64_t(picks.size());
  int64_t count = shuffle.getV1VectorType().getNumElements();
  int64_t columns = count / rows, column = picks.front();
  if (shuffle.getV1VectorType().getRank() != 1 || rows < 2 || columns < 4 ||
      rows * columns != count || !llvm::isPowerOf2_64(columns) || column < 0 ||
      column >= columns ||
      !llvm::all_of(
          llvm::seq(rows),
          [&](int64_t row) { return picks[row] == row * columns + column; }))
    return false;

  ImplicitLocOpBuilder builder(shuffle.getLoc(), shuffle);
  Value matrix = shuffle.getV1();
  // Interleaving is the cheaper instruction, but takes a round for each bit of
  // the row's number.
  shuffle.replaceAllUsesWith(rows <= columns && llvm::isPowerOf2_64(rows)
                                 ? zip(builder, matrix, rows, rows)[column]
                                 : unzip(builder, matrix, rows, column));
  shuffle.erase();
  return true;
}

namespace {
struct ZipTransposesPass final
    : weft::impl::ZipTransposesPassBase<ZipTransposesPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk([&](vector::ShuffleOp shuffle) {
      if (!takeColumn(shuffle))
        zipTranspose(shuffle, processor->getVectorBits());
    });
  }
};
} // namespace
