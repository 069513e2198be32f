//===- GenerateNarrowNetwork.cpp - Products for tensor cores --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NetworkGenerator.h"

namespace mlir::weft::fuzz {

/// A `bf16` holds all integers up to this.
constexpr int64_t maxFactor = 256;

/// A stage of the operand's values in a narrow type. Bytes take any value.
Operand NetworkGenerator::addNarrowFactor(const Operand &operand,
                                          ScalarType narrow) {
  size_t rank = operand.shape.size();
  Expr value = read(operand, getPoint(rank));
  if (isFloat(narrow)) {
    value = makeOp(Opcode::TruncF, narrow, {value});
  } else {
    value = makeOp(Opcode::FPToSI, ScalarType::I32, {value});
    value = makeOp(
        Opcode::MulI,
        {value, makeConstant(ScalarType::I32, random.oneOf({1, 85, 128}))});
    value = makeOp(Opcode::TruncI, narrow, {value});
  }
  Node &stage = addStage(rank, value);
  stage.types = {narrow};
  Operand factor = {"", stage.name, operand.shape, operand.magnitude};
  if (random.percent(35))
    return factor;

  // Only what lies in memory can be copied asynchronously.
  Operand current = last;
  finishLayer(operand.shape, operand.magnitude, "");
  earlier.pop_back();
  last = current;
  graph.nodes.back().types = {narrow};
  factor.source = factor.tensor = graph.nodes.back().name;
  return factor;
}

void NetworkGenerator::addNarrowProduct() {
  auto narrow = random.oneOf(
      {ScalarType::F16, ScalarType::F16, ScalarType::BF16, ScalarType::I8});
  size_t rank = last.shape.size();
  Point shape = last.shape, depths = {last.shape.back()};
  shape.back() = random.oneOf({5, 8, 16, 24, 32, 35, 64, 72});
  std::vector<Expr> left = getPoint(rank);
  Expr column = left.back();
  Operand rows = addNarrowFactor(last, narrow);

  // Taps along the rows make it a convolution.
  std::vector<Expr> right;
  if (!rows.tensor.empty() && random.percent(50)) {
    Node &pad = graph.nodes.emplace_back();
    pad.kind = Node::Kind::Pad;
    rows.source = pad.name = "pad" + std::to_string(graph.nodes.size());
    pad.types = {narrow};
    pad.shape.assign(rank, dynamicExtent);
    pad.source = rows.tensor;
    pad.padMode =
        random.oneOf({PadMode::Constant, PadMode::Constant, PadMode::Edge});
    if (pad.padMode == PadMode::Constant)
      pad.elements = {isFloat(narrow)
                          ? fromDouble(narrow, random.oneOf({0, 0, 1}))
                          : Bits(random.oneOf({0, 0, 200}))};
    depths.insert(depths.begin(), 3);
    right.push_back(getReduction(0));
    Expr &moved = left[random.below(rank - 1)];
    moved = makeOp(Opcode::AddI, {makeAffine(moved, 1, -1), getReduction(0)});
  }
  left.back() = getReduction(depths.size() - 1);
  right.push_back(left.back());
  Point weightShape = depths;
  bool isTransposed = random.percent(50);
  right.insert(isTransposed ? right.begin() : right.end(), column);
  weightShape.insert(isTransposed ? weightShape.begin() : weightShape.end(),
                     shape.back());
  Operand columns =
      addNarrowFactor(addTensor(weightShape, random.percent(60)), narrow);

  int64_t magnitude =
      rows.magnitude * columns.magnitude * countElements(depths) + 2;
  ScalarType wide = isFloat(narrow) ? ScalarType::F32 : ScalarType::I32;
  if (narrow == ScalarType::F16 && magnitude <= 2048 && random.percent(30))
    wide = narrow;
  auto widen = [&](const Operand &factor, std::vector<Expr> point) {
    Expr value = {Opcode::Read, narrow, std::move(point), factor.source};
    Opcode opcode = isFloat(narrow)
                        ? Opcode::ExtF
                        : random.oneOf({Opcode::ExtSI, Opcode::ExtUI});
    return wide == narrow ? value : makeOp(opcode, wide, {value});
  };
  std::vector<Expr> factors = {widen(rows, left), widen(columns, right)};
  random.shuffle(factors);
  Node &sums = addStage(
      rank, makeConstant(wide, isFloat(wide) ? fromDouble(wide, 2) : 2));
  sums.types = {wide};
  Expr total = {Opcode::Read, wide, getPoint(rank), sums.name};
  addUpdate(isFloat(wide) ? Opcode::AddF : Opcode::AddI,
            makeOp(isFloat(wide) ? Opcode::MulF : Opcode::MulI, factors),
            depths);
  graph.nodes.back().definitions.back().isNarrowProduct = true;

  if (!isFloat(wide)) {
    total = makeOp(Opcode::SIToFP, type,
                   {makeOp(Opcode::RemSI, {total, makeConstant(wide, 61)})});
    magnitude = 60;
  } else if (wide != type) {
    total = makeOp(Opcode::ExtF, type, {total});
  }
  if (total.opcode != Opcode::Read || random.percent(70))
    addStage(rank, total);
  finishLayer(shape, magnitude, "");
}

Graph NetworkGenerator::runNarrow() {
  Point shape = {random.oneOf({1, 7, 16, 32, 33, 64, 70}),
                 random.oneOf({3, 16, 24, 32, 50, 64, 96})};
  if (shape.front() < 64 && random.percent(30))
    shape.insert(shape.begin(), random.oneOf({1, 2, 3}));
  last = addTensor(shape, /*isFed=*/true);
  for (int layers = random.oneOf({1, 1, 2}); layers > 0; --layers) {
    if (last.magnitude > maxFactor)
      wrapAround();
    addNarrowProduct();
    if (random.percent(30))
      addResidual();
  }
  graph.nodes.back().isFetched = true;
  graph.removeDeadNodes();
  return graph;
}

Graph generateNarrowNetwork(Random &random) {
  return NetworkGenerator(random, /*isFunction=*/false).runNarrow();
}

} // namespace mlir::weft::fuzz
