//===- GenerateImage.cpp - Pipelines as photographs go through ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Generators.h"
#include "NetworkGenerator.h"

namespace mlir::weft::fuzz {

/// Under `none`, the reads of a chain multiply.
constexpr int64_t maxReads = 64;

namespace {
class ImageGenerator {
public:
  explicit ImageGenerator(Random &random)
      : random(random), channels(random.oneOf({0, 0, 2, 3, 3, 3, 4})),
        type(random.oneOf({ScalarType::I8, ScalarType::I16, ScalarType::I16,
                           ScalarType::I32, ScalarType::F32, ScalarType::F32})),
        point(getPoint(channels ? 3 : 2)) {}

  Graph run();

private:
  Expr getNumber(int64_t value) const {
    return makeConstant(type, isFloat(type) ? fromDouble(type, double(value))
                                            : fromInteger(type, value));
  }
  Opcode choose(Opcode ofFloats, Opcode ofIntegers) const {
    return isFloat(type) ? ofFloats : ofIntegers;
  }
  Opcode getAdd() const { return choose(Opcode::AddF, Opcode::AddI); }
  Opcode pickCombiner() {
    return random.oneOf({getAdd(), getAdd(),
                         choose(Opcode::MinimumF, Opcode::MinUI),
                         choose(Opcode::MaximumF, Opcode::MaxUI)});
  }
  Expr scale(Expr value, Expr weight) const {
    return makeOp(choose(Opcode::MulF, Opcode::MulI),
                  {std::move(value), std::move(weight)});
  }
  Expr convert(Expr index) const;
  Expr read(std::vector<Expr> at) const {
    return {Opcode::Read, type, std::move(at), stages.back()};
  }
  /// The last stage at `point`, but with `subscript` along `axis`.
  Expr read(size_t axis, Expr subscript) const {
    std::vector<Expr> at = point;
    at[axis] = std::move(subscript);
    return read(std::move(at));
  }
  Expr clamp(Expr subscript, size_t axis) const;

  Node &addNode(Node::Kind kind, StringRef name, ScalarType element,
                size_t rank);
  void addStage(Expr value, size_t rank);
  void addStage(Expr value) { addStage(std::move(value), point.size()); }
  void addReduction(Opcode combiner, Expr term, std::vector<Reduction> loops,
                    size_t rank);

  void addStencil();
  void addWindow();
  void addResampling();
  void addMosaic();
  void addColorMatrix();
  void addResize();
  void addTotal();
  void addJoin();

  Random &random;
  int64_t channels;
  ScalarType type;
  std::vector<Expr> point;
  Graph graph;
  std::vector<std::string> stages;
  /// Of one point of the last stage, up to one that is stored.
  int64_t reads = 1;
};
} // namespace

Expr ImageGenerator::convert(Expr index) const {
  Expr integer =
      makeOp(Opcode::IndexCast, isFloat(type) ? ScalarType::I32 : type,
             {std::move(index)});
  return isFloat(type) ? makeOp(Opcode::SIToFP, type, {integer}) : integer;
}

Expr ImageGenerator::clamp(Expr subscript, size_t axis) const {
  Expr last = makeAffine(makeLeaf(Opcode::Dim, "input", axis), 1, -1);
  return makeOp(
      Opcode::MaxSI,
      {makeOp(Opcode::MinSI, {std::move(subscript), last}), makeIndex(0)});
}

Node &ImageGenerator::addNode(Node::Kind kind, StringRef name,
                              ScalarType element, size_t rank) {
  Node &node = graph.nodes.emplace_back();
  node.kind = kind;
  node.name = name;
  node.types = {element};
  node.shape.assign(rank, dynamicExtent);
  node.isUnsigned = node.isTensor();
  return node;
}

void ImageGenerator::addStage(Expr value, size_t rank) {
  stages.push_back("f" + std::to_string(graph.nodes.size()));
  Definition &body = addNode(Node::Kind::Stage, stages.back(), value.type, rank)
                         .definitions.emplace_back();
  body.name = stages.back();
  body.pureVariables = getDimensionNames(rank);
  body.values = {std::move(value)};
}

void ImageGenerator::addReduction(Opcode combiner, Expr term,
                                  std::vector<Reduction> loops, size_t rank) {
  addStage(getNumber(combiner == getAdd() ? 0 : 100), rank);
  Definition &update = graph.nodes.back().definitions.emplace_back();
  update.name = stages.back() + "_u";
  update.pureVariables = getDimensionNames(rank);
  update.reductions = std::move(loops);
  update.subscripts = getPoint(rank);
  update.values = {
      makeOp(combiner, {read(update.subscripts), std::move(term)})};
  update.freedom = isFloat(type) && combiner == getAdd() ? Freedom::None
                                                         : Freedom::Commutative;
}

void ImageGenerator::addStencil() {
  size_t axis = random.below(2);
  int64_t radius = random.oneOf({1, 1, 2});
  Opcode combiner = pickCombiner();
  Expr value = read(point);
  for (int64_t offset : llvm::seq_inclusive(-radius, radius))
    if (offset != 0)
      value =
          makeOp(combiner,
                 {value, scale(read(axis, makeAffine(point[axis], 1, offset)),
                               getNumber(random.oneOf({1, 1, 2})))});
  addStage(value);
  reads *= 2 * radius + 1;
}

void ImageGenerator::addWindow() {
  std::vector<Expr> at = point;
  std::vector<Reduction> loops;
  size_t first = random.below(2), count = random.percent(25) ? 2 : 1;
  for (size_t number : llvm::seq(count)) {
    int64_t width = random.between(2, count == 1 ? 40 : 6);
    Expr tap = getReduction(number);
    loops.push_back(
        {tap.name, makeIndex(-width / 2), makeIndex(width - width / 2)});
    Expr &subscript = at[(first + number) % 2];
    subscript = makeOp(Opcode::AddI, {subscript, tap});
  }
  if (random.percent(60))
    addReduction(pickCombiner(), read(at), loops, point.size());
  else
    addReduction(getAdd(), scale(read(at), convert(getReduction(0))), loops,
                 point.size());
  reads = 1;
}

/// Halves one axis, and doubles it again.
void ImageGenerator::addResampling() {
  size_t axis = random.below(2);
  addStage(makeOp(getAdd(), {read(axis, makeAffine(point[axis], 2, 0)),
                             read(axis, makeAffine(point[axis], 2, 1))}));
  auto halve = [&](int64_t offset) {
    return read(axis,
                makeOp(Opcode::FloorDivSI,
                       {makeAffine(point[axis], 1, offset), makeIndex(2)}));
  };
  addStage(makeOp(getAdd(), {halve(0), halve(1)}));
  reads *= 4;
}

/// Picks a formula by the parity of one axis.
void ImageGenerator::addMosaic() {
  size_t axis = random.below(2);
  Expr isEven =
      makeOp(Opcode::Eq, ScalarType::I1,
             {makeOp(Opcode::AndI, {point[axis], makeIndex(1)}), makeIndex(0)});
  addStage(
      makeOp(Opcode::Select, {isEven, read(point),
                              read(axis, makeAffine(point[axis], 1, -1))}));
  reads *= 2;
}

void ImageGenerator::addColorMatrix() {
  auto mix = [&] {
    Expr sum = read(2, makeIndex(0));
    for (int64_t channel : llvm::seq<int64_t>(1, channels))
      sum = makeOp(getAdd(), {sum, scale(read(2, makeIndex(channel)),
                                         getNumber(random.between(1, 5)))});
    return sum;
  };
  Expr value = mix();
  for (int64_t channel : llvm::seq<int64_t>(1, channels))
    value = makeOp(Opcode::Select, {makeOp(Opcode::Eq, ScalarType::I1,
                                           {point[2], makeIndex(channel)}),
                                    mix(), value});
  addStage(value);
  reads *= channels;
}

/// Sums taps around a position that is computed in floats.
void ImageGenerator::addResize() {
  constexpr ScalarType real = ScalarType::F32, whole = ScalarType::I32;
  size_t axis = random.below(2);
  Expr position = makeOp(
      Opcode::MulF,
      {makeOp(Opcode::SIToFP, real,
              {makeOp(Opcode::IndexCast, whole, {point[axis]})}),
       makeConstant(real, fromDouble(real, random.oneOf({0.4, 0.77, 1.3})))});
  Expr first = makeOp(Opcode::IndexCast, ScalarType::Index,
                      {makeOp(Opcode::FPToSI, whole, {position})});
  Expr tap = getReduction(0);
  addReduction(getAdd(),
               read(axis, clamp(makeOp(Opcode::AddI, {first, tap}), axis)),
               {{tap.name, makeIndex(0), makeIndex(random.oneOf({2, 4, 35}))}},
               point.size());
  reads = 1;
}

/// Adds the sum or an extreme of the whole image to each point.
void ImageGenerator::addTotal() {
  std::vector<Expr> at;
  std::vector<Reduction> loops;
  for (size_t axis : llvm::seq(point.size())) {
    at.push_back(getReduction(axis));
    loops.push_back({at.back().name, makeIndex(0),
                     axis < 2 ? makeLeaf(Opcode::Dim, "input", axis)
                              : makeIndex(channels)});
  }
  Expr own = read(point);
  // A sum of floats in order would be slow under any schedule.
  addReduction(isFloat(type) ? Opcode::MaximumF : pickCombiner(), read(at),
               loops, 0);
  addStage(makeOp(getAdd(), {own, read({})}));
}

void ImageGenerator::addJoin() {
  Expr earlier = read(point);
  do
    earlier.name = random.pick(stages);
  while (graph.get(earlier.name).getRank() == 0);
  addStage(makeOp(choose(Opcode::SubF, Opcode::SubI), {read(point), earlier}));
  reads *= 2;
}

Graph ImageGenerator::run() {
  Node &input =
      addNode(Node::Kind::Placeholder, "input", ScalarType::I8, point.size());
  input.estimate = {1080, 1920};
  std::vector<Expr> extents = {makeLeaf(Opcode::Dim, "input", 0),
                               makeLeaf(Opcode::Dim, "input", 1)};
  if (channels) {
    input.estimate.push_back(input.shape.back() = channels);
    extents.push_back(makeIndex(channels));
  }
  Node &pad = addNode(Node::Kind::Pad, "edge", ScalarType::I8, point.size());
  pad.source = "input";
  pad.padMode = random.oneOf({PadMode::Edge, PadMode::Edge, PadMode::Reflect,
                              PadMode::Wrap, PadMode::Constant});
  pad.elements = {0};

  Expr pixel = {Opcode::Read, ScalarType::I8, point, "edge"};
  addStage(type == ScalarType::I8
               ? pixel
               : makeOp(choose(Opcode::UIToFP, Opcode::ExtUI), type, {pixel}));
  using Self = ImageGenerator;
  for (int64_t steps = random.between(2, 7); steps > 0; --steps) {
    auto step = random.oneOf(
        {&Self::addStencil, &Self::addStencil, &Self::addStencil,
         &Self::addWindow, &Self::addWindow, &Self::addResampling,
         &Self::addMosaic, channels ? &Self::addColorMatrix : &Self::addStencil,
         &Self::addResize, &Self::addTotal, &Self::addJoin, &Self::addJoin});
    (this->*(reads * 5 > maxReads ? &Self::addWindow : step))();
  }

  Expr result = read(point);
  if (isFloat(type))
    result = makeOp(Opcode::FPToSI, ScalarType::I32, {result});
  if (type != ScalarType::I8)
    addStage(makeOp(Opcode::TruncI, ScalarType::I8, {result}));
  Node &output =
      addNode(Node::Kind::Realize, "output", ScalarType::I8, point.size());
  output.shape = graph.nodes.front().shape;
  output.source = stages.back();
  output.extents = extents;
  output.isFetched = true;
  return graph;
}

Graph generateImagePipeline(Random &random) {
  return ImageGenerator(random).run();
}

} // namespace mlir::weft::fuzz
