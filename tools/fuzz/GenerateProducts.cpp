//===- GenerateProducts.cpp - The layers that sum products ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NetworkGenerator.h"

#include "Printer.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

void NetworkGenerator::addProduct() {
  size_t rank = last.shape.size();
  int64_t depth = last.shape.back();
  Point shape = last.shape;
  // Square layers repeat each other, and so share a kernel.
  if (random.percent(60) || depth > 40)
    shape.back() = random.oneOf({1, 3, 8, 13, 16, 24, 35});
  Point weightShape = {depth, shape.back()};
  std::vector<Expr> left = getPoint(rank),
                    right = {getReduction(0), left.back()};
  left.back() = getReduction(0);
  if (rank == 3) {
    weightShape.insert(weightShape.begin(), shape.front());
    right.insert(right.begin(), left.front());
  }
  Operand weights = addTensor(weightShape, random.percent(40));
  addStage(rank, getNumber(0));
  addUpdate(Opcode::AddF,
            makeOp(Opcode::MulF, {read(last, left), read(weights, right)}),
            depth);
  constexpr const char *names[] = {"vecmat", "matmul", "batch_matmul"};
  finishLayer(shape, last.magnitude * weights.magnitude * depth,
              printFilled(shape, 0) +
                  formatv("linalg.{0} ins(%{1}, %{2} : {3}, {4}) "
                          "outs(%$.init : {5}) -> {5}",
                          names[rank - 1], last.tensor, weights.tensor,
                          print(last.shape), print(weightShape), print(shape))
                      .str());
}

void NetworkGenerator::addConvolution() {
  Point window, shape;
  std::vector<Expr> point = getPoint(last.shape.size()), taps;
  for (auto [variable, extent] : llvm::zip_equal(point, last.shape)) {
    window.push_back(extent > 4 ? random.oneOf({1, 2, 3, 3}) : 1);
    shape.push_back(extent - window.back() + 1);
    taps.push_back(getReduction(taps.size()));
    variable = makeOp(Opcode::AddI, {variable, taps.back()});
  }
  Operand weights = addTensor(window, random.percent(25));
  addStage(shape.size(), getNumber(0));
  addUpdate(Opcode::AddF,
            makeOp(Opcode::MulF, {read(last, point), read(weights, taps)}),
            window);
  finishLayer(shape, last.magnitude * weights.magnitude * countElements(window),
              printFilled(shape, 0) +
                  formatv("linalg.conv_{0}d ins(%{1}, %{2} : {3}, {4}) "
                          "outs(%$.init : {5}) -> {5}",
                          shape.size(), last.tensor, weights.tensor,
                          print(last.shape), print(window), print(shape))
                      .str());
}

/// Channels come first, so the scheduler may move them last. Too few go out for
/// it to choose Winograd's larger tiles, which round.
void NetworkGenerator::addChannelConvolution() {
  int64_t size =
      last.shape[1] > 2 && last.shape[2] > 2 ? random.oneOf({1, 3, 3}) : 1;
  int64_t stride = random.oneOf({1, 1, 1, 2});
  Point shape = {random.oneOf({3, 6, 8, 12, 15}),
                 (last.shape[1] - size) / stride + 1,
                 (last.shape[2] - size) / stride + 1};
  Point taps = {last.shape[0], size, size};
  Operand weights =
      addTensor({shape[0], taps[0], size, size}, random.percent(15));
  std::vector<Expr> point = getPoint(3);
  auto moved = [&](size_t dim) {
    return makeOp(Opcode::AddI,
                  {stride == 1 ? point[dim] : makeAffine(point[dim], stride, 0),
                   getReduction(dim)});
  };
  addStage(3, getNumber(1));
  addUpdate(
      Opcode::AddF,
      makeOp(Opcode::MulF, {read(last, {getReduction(0), moved(1), moved(2)}),
                            read(weights, {point[0], getReduction(0),
                                           getReduction(1), getReduction(2)})}),
      taps);
  finishLayer(
      shape, last.magnitude * weights.magnitude * countElements(taps) + 1,
      printFilled(shape, 1) +
          formatv(
              "linalg.generic {{indexing_maps = ["
              "affine_map<(f, y, x, c, i, j) -> (c, {0} * y + i, {0} * x + "
              "j)>, "
              "affine_map<(f, y, x, c, i, j) -> (f, c, i, j)>, "
              "affine_map<(f, y, x, c, i, j) -> (f, y, x)>], iterator_types = "
              R"(["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} )"
              "ins(%{1}, %{2} : {3}, {4}) outs(%$.init : {5}) {{\n"
              "^bb0(%$.a: {6}, %$.b: {6}, %$.c: {6}):\n"
              "  %$.product = arith.mulf %$.a, %$.b : {6}\n"
              "  %$.sum = arith.addf %$.c, %$.product : {6}\n"
              "  linalg.yield %$.sum : {6}\n} -> {5}",
              stride, last.tensor, weights.tensor, print(last.shape),
              print(weights.shape), print(shape), printType(type))
              .str());
}

/// Shifts and scales each channel. It has no form in linalg.
void NetworkGenerator::addNorm() {
  std::vector<Expr> point = getPoint(last.shape.size());
  size_t channel = random.percent(50) ? 0 : point.size() - 1;
  Expr value = read(last, point);
  int64_t magnitude = last.magnitude;
  for (Opcode opcode : {Opcode::SubF, Opcode::MulF, Opcode::AddF}) {
    Operand numbers = addTensor({last.shape[channel]}, /*isFed=*/false);
    value = makeOp(opcode, {value, read(numbers, {point[channel]})});
    magnitude = opcode == Opcode::MulF ? magnitude * numbers.magnitude
                                       : magnitude + numbers.magnitude;
  }
  addStage(point.size(), value);
  finishLayer(last.shape, magnitude, "");
}

/// Multiplies bytes or 16-bit integers over their whole range, with zero
/// points. It has no form in linalg.
void NetworkGenerator::addQuantizedProduct() {
  constexpr ScalarType i32 = ScalarType::I32;
  size_t rank = last.shape.size();
  Point shape = last.shape;
  shape.back() = random.oneOf({3, 8, 13, 24, 35});
  std::vector<Expr> left = getPoint(rank),
                    right = {getReduction(0), left.back()};
  left.back() = getReduction(0);

  auto quantize = [&](const Operand &operand, std::vector<Expr> point) {
    ScalarType narrow = random.percent(80) ? ScalarType::I8 : ScalarType::I16;
    Expr whole = makeOp(Opcode::FPToSI, i32,
                        {read(operand, getPoint(operand.shape.size()))});
    whole = makeOp(
        Opcode::MulI,
        {whole, makeConstant(i32, random.oneOf({128, 255, 32768, 21845}))});
    Node &stage =
        addStage(operand.shape.size(), makeOp(Opcode::TruncI, narrow, {whole}));
    stage.types = {narrow};
    Expr factor =
        makeOp(random.oneOf({Opcode::ExtSI, Opcode::ExtUI}), i32,
               {{Opcode::Read, narrow, std::move(point), stage.name}});
    if (random.percent(60))
      return factor;
    return makeOp(random.oneOf({Opcode::SubI, Opcode::AddI}),
                  {factor, makeConstant(i32, random.between(0, 300))});
  };
  Expr product = makeOp(Opcode::MulI,
                        {quantize(last, left),
                         quantize(addTensor({last.shape.back(), shape.back()},
                                            random.percent(40)),
                                  right)});
  Node &sums = addStage(rank, makeConstant(i32, 5));
  sums.types = {i32};
  Expr total = {Opcode::Read, i32, getPoint(rank), sums.name};
  addUpdate(Opcode::AddI, product, last.shape.back());
  addStage(rank,
           makeOp(Opcode::SIToFP, type,
                  {makeOp(Opcode::RemSI, {total, makeConstant(i32, 61)})}));
  finishLayer(shape, 60, "");
}

} // namespace mlir::weft::fuzz
