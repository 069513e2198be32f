//===- GenerateNetwork.cpp - Random networks ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NetworkGenerator.h"

#include "Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using llvm::formatv;

namespace mlir::weft::fuzz {

/// No sum of products of values up to this size rounds in an `f32`.
constexpr int64_t maxMagnitude = 1 << 10;
constexpr int64_t maxElements = 1500;

static std::string printList(ArrayRef<int64_t> numbers) {
  return formatv("[{0}]", llvm::make_range(numbers.begin(), numbers.end()));
}

std::string NetworkGenerator::print(ArrayRef<int64_t> shape) const {
  Node tensor;
  tensor.shape = Point(shape);
  tensor.types = {type};
  return printTensorType(tensor);
}

/// Defines `%$.init`, and leaves the line open for the op that takes it.
std::string NetworkGenerator::printFilled(ArrayRef<int64_t> shape,
                                          int64_t value) const {
  return formatv("%$.init = arith.constant dense<{0}.0> : {1}\n%$ = ", value,
                 print(shape));
}

Operand NetworkGenerator::addTensor(const Point &shape, bool isFed) {
  constexpr int64_t magnitude = 3;
  Node &node = graph.nodes.emplace_back();
  node.kind = isFed ? Node::Kind::Placeholder : Node::Kind::Constant;
  node.name = isFed ? "arg" + std::to_string(numArguments++)
                    : "w" + std::to_string(graph.nodes.size());
  node.types = {type};
  node.shape = shape;
  node.valueRange = {-magnitude, magnitude};
  for (int64_t i = 0; !isFed && i < countElements(shape); ++i)
    node.elements.push_back(
        getNumber(random.between(-magnitude, magnitude)).bits);
  return {node.name, node.name, shape, magnitude};
}

Node &NetworkGenerator::addStage(size_t rank, Expr value) {
  Node &stage = graph.nodes.emplace_back();
  stage.name = "f" + std::to_string(graph.nodes.size());
  stage.types = {type};
  stage.shape.assign(rank, dynamicExtent);
  Definition &body = stage.definitions.emplace_back();
  body.name = stage.name;
  body.pureVariables = getDimensionNames(rank);
  body.values = {std::move(value)};
  return stage;
}

/// Makes the last stage combine `term` over reduction loops of these extents.
void NetworkGenerator::addUpdate(Opcode combiner, Expr term,
                                 ArrayRef<int64_t> reductions) {
  Node &stage = graph.nodes.back();
  Definition update;
  update.name = stage.name + "_u";
  update.pureVariables = getDimensionNames(stage.getRank());
  for (auto [position, extent] : llvm::enumerate(reductions))
    update.reductions.push_back(
        {getReduction(position).name, makeIndex(0), makeIndex(extent)});
  update.subscripts = getPoint(stage.getRank());
  Expr old = {Opcode::Read, term.type, update.subscripts, stage.name};
  update.values = {makeOp(combiner, {old, std::move(term)})};
  update.freedom = Freedom::Commutative;
  stage.definitions.push_back(update);
}

/// Realizes the last stage. In `ops`, `$` stands for the name of that tensor.
void NetworkGenerator::finishLayer(const Point &shape, int64_t magnitude,
                                   const std::string &ops) {
  std::string stage = graph.nodes.back().name;
  Node &realize = graph.nodes.emplace_back();
  realize.kind = Node::Kind::Realize;
  realize.name = "t" + std::to_string(graph.nodes.size());
  realize.source = stage;
  realize.types = {type};
  realize.shape = shape;
  for (int64_t extent : shape)
    realize.extents.push_back(makeIndex(extent));
  for (StringRef line : llvm::split(ops, '\n'))
    realize.tensorOps +=
        "  " + llvm::join(llvm::split(line, '$'), realize.name) + "\n";
  earlier.push_back(last);
  // A schedule can recompute only so long a chain of stages.
  bool isCut = graph.isFunction || earlier.size() % 4 == 0;
  last = {realize.name, isCut ? realize.name : stage, shape, magnitude};
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// Keeps values small, and unlike a clamp keeps them all different.
void NetworkGenerator::wrapAround() {
  ScalarType i32 = ScalarType::I32;
  Expr whole =
      makeOp(Opcode::FPToSI, i32, {read(last, getPoint(last.shape.size()))});
  Expr rest = makeOp(Opcode::RemSI, {whole, makeConstant(i32, 7)});
  addStage(last.shape.size(), makeOp(Opcode::SIToFP, type, {rest}));
  std::string floats = print(last.shape), integers = floats;
  integers.replace(integers.size() - 4, 3, "i32");
  finishLayer(last.shape, 6,
              formatv("%$.whole = arith.fptosi {0} to {1}\n"
                      "%$.seven = arith.constant dense<7> : {1}\n"
                      "%$.rest = arith.remsi %$.whole, %$.seven : {1}\n"
                      "%$ = arith.sitofp %$.rest : {1} to {2}",
                      print(last), integers, floats));
}

void NetworkGenerator::addResidual() {
  auto twin = llvm::find_if(earlier, [&](const Operand &operand) {
    return operand.shape == last.shape && random.percent(40);
  });
  Operand other = twin != earlier.end() ? *twin : addTensor(last.shape, false);
  other.source = other.tensor;
  std::vector<Expr> point = getPoint(last.shape.size());
  bool adds = random.percent(70);
  addStage(point.size(), makeOp(adds ? Opcode::AddF : Opcode::MaximumF,
                                {read(last, point), read(other, point)}));
  finishLayer(last.shape, last.magnitude + other.magnitude,
              formatv("%$ = arith.{0} %{1}, {2}", adds ? "addf" : "maximumf",
                      last.tensor, print(other)));
}

void NetworkGenerator::addTranspose() {
  Point order(last.shape.size()), shape;
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::vector<Expr> point = getPoint(order.size()), source = point;
  for (auto [variable, dim] : llvm::zip_equal(point, order)) {
    shape.push_back(last.shape[dim]);
    source[dim] = variable;
  }
  addStage(shape.size(), read(last, source));
  finishLayer(shape, last.magnitude,
              printFilled(shape, 0) +
                  formatv("linalg.transpose ins({0}) outs(%$.init : {1}) "
                          "permutation = {2}",
                          print(last), print(shape), printList(order))
                      .str());
}

/// The groups of a reshape that joins dimension `dim` of `rank` with the next.
static std::string printGroups(size_t rank, size_t dim) {
  std::string text = "[[0";
  for (size_t next = 1; next < rank; ++next)
    text += (next == dim + 1 ? ", " : "], [") + std::to_string(next);
  return text + "]]";
}

void NetworkGenerator::addReshape() {
  size_t rank = last.shape.size();
  bool collapses = rank == 3 || (rank == 2 && random.percent(40));
  size_t dim = random.below(collapses ? rank - 1 : rank);
  Point shape = last.shape;
  std::vector<Expr> point = getPoint(collapses ? rank - 1 : rank + 1);
  auto next = static_cast<ptrdiff_t>(dim + 1);
  std::string op;
  if (collapses) {
    Expr inner = makeIndex(shape[next]);
    shape[dim] *= shape[next];
    shape.erase(shape.begin() + next);
    point.insert(point.begin() + next,
                 makeOp(Opcode::Mod, {point[dim], inner}));
    point[dim] = makeOp(Opcode::FloorDivSI, {point[dim], inner});
    op = "collapse_shape %" + last.tensor + " " + printGroups(rank, dim);
  } else {
    int64_t inner = random.between(1, shape[dim]);
    while (shape[dim] % inner != 0)
      --inner;
    shape[dim] /= inner;
    shape.insert(shape.begin() + next, inner);
    point[dim] =
        makeOp(Opcode::AddI, {makeAffine(point[dim], inner, 0), point[next]});
    point.erase(point.begin() + next);
    op = "expand_shape %" + last.tensor + " " + printGroups(rank + 1, dim) +
         " output_shape " + printList(shape);
  }
  addStage(shape.size(), read(last, point));
  finishLayer(shape, last.magnitude,
              formatv("%$ = tensor.{0} : {1} into {2}", op, print(last.shape),
                      print(shape)));
}

void NetworkGenerator::addSlice() {
  Point offsets, shape, strides;
  std::vector<Expr> point = getPoint(last.shape.size());
  for (auto [variable, extent] : llvm::zip_equal(point, last.shape)) {
    strides.push_back(extent > 7 ? random.oneOf({1, 1, 2}) : 1);
    offsets.push_back(extent > 4 ? random.between(0, 1) : 0);
    shape.push_back((extent - offsets.back() - 1) / strides.back() + 1);
    variable = makeAffine(variable, strides.back(), offsets.back());
  }
  addStage(shape.size(), read(last, point));
  finishLayer(shape, last.magnitude,
              formatv("%$ = tensor.extract_slice %{0}{1} {2} {3} : {4} to {5}",
                      last.tensor, printList(offsets), printList(shape),
                      printList(strides), print(last.shape), print(shape)));
}

void NetworkGenerator::addPad() {
  Node &pad = graph.nodes.emplace_back();
  pad.kind = Node::Kind::Pad;
  pad.name = "pad" + std::to_string(graph.nodes.size());
  pad.types = {type};
  pad.shape.assign(last.shape.size(), dynamicExtent);
  pad.source = last.tensor;
  pad.padMode = PadMode::Constant;
  pad.elements = {getNumber(1).bits};
  Expr value = {Opcode::Read, type, getPoint(last.shape.size()), pad.name};

  Point low, high, shape;
  std::vector<std::string> arguments;
  for (auto [variable, extent] : llvm::zip_equal(value.operands, last.shape)) {
    low.push_back(random.between(0, 2));
    high.push_back(random.between(0, 2));
    shape.push_back(low.back() + extent + high.back());
    arguments.push_back("%" + variable.name + ": index");
    variable = makeAffine(variable, 1, -low.back());
  }
  addStage(shape.size(), value);
  finishLayer(shape, last.magnitude,
              formatv("%$.fill = arith.constant 1.0 : {0}\n"
                      "%$ = tensor.pad %{1} low{2} high{3} {{\n^bb0({4}):\n"
                      "  tensor.yield %$.fill : {0}\n} : {5} to {6}",
                      printType(type), last.tensor, printList(low),
                      printList(high), llvm::join(arguments, ", "),
                      print(last.shape), print(shape)));
}

void NetworkGenerator::addBroadcast() {
  auto dim = static_cast<ptrdiff_t>(random.below(last.shape.size() + 1));
  Point shape = last.shape;
  shape.insert(shape.begin() + dim, random.oneOf({1, 2, 3, 4, 9}));
  std::vector<Expr> point = getPoint(shape.size());
  point.erase(point.begin() + dim);
  addStage(shape.size(), read(last, point));
  finishLayer(shape, last.magnitude,
              printFilled(shape, 0) +
                  formatv("linalg.broadcast ins({0}) outs(%$.init : {1}) "
                          "dimensions = [{2}]",
                          print(last), print(shape), dim)
                      .str());
}

void NetworkGenerator::addReduction() {
  auto dim = static_cast<ptrdiff_t>(random.below(last.shape.size()));
  Point shape = last.shape;
  shape.erase(shape.begin() + dim);
  std::vector<Expr> point = getPoint(shape.size());
  point.insert(point.begin() + dim, getReduction(0));
  bool adds = random.percent(70);
  addStage(shape.size(), getNumber(-2));
  addUpdate(adds ? Opcode::AddF : Opcode::MaximumF, read(last, point),
            last.shape[dim]);
  finishLayer(shape, last.magnitude * last.shape[dim] + 2,
              printFilled(shape, -2) +
                  formatv("linalg.reduce {{ arith.{0} } ins({1}) "
                          "outs(%$.init : {2}) dimensions = [{3}]",
                          adds ? "addf" : "maximumf", print(last), print(shape),
                          dim)
                      .str());
}

/// The model sums each prefix afresh.
void NetworkGenerator::addScan() {
  auto dim = static_cast<ptrdiff_t>(random.below(last.shape.size()));
  Point rest = last.shape;
  rest.erase(rest.begin() + dim);
  std::vector<Expr> point = getPoint(last.shape.size());
  Expr isBefore = makeOp(
      Opcode::MinSI,
      {makeOp(Opcode::SubI, {point[dim], getReduction(0)}), makeIndex(0)});
  Expr flag = makeOp(Opcode::MaxSI, {makeAffine(isBefore, 1, 1), makeIndex(0)});
  Expr weight = makeOp(Opcode::SIToFP, type,
                       {makeOp(Opcode::IndexCast, ScalarType::I32, {flag})});
  point[dim] = getReduction(0);
  addStage(point.size(), getNumber(0));
  addUpdate(Opcode::AddF, makeOp(Opcode::MulF, {read(last, point), weight}),
            last.shape[dim]);
  finishLayer(last.shape, last.magnitude * last.shape[dim],
              formatv("%$.zeros = arith.constant dense<0.0> : {0}\n"
                      "%$.start = arith.constant dense<0.0> : {1}\n"
                      "%$.scan, %$.total = tm_tensor.scan dimension({2}) "
                      "inclusive(true) ins({3}) "
                      "outs(%$.zeros, %$.start : {0}, {1}) {{\n"
                      "^bb0(%$.a: {4}, %$.b: {4}):\n"
                      "  %$.sum = arith.addf %$.a, %$.b : {4}\n"
                      "  tm_tensor.yield %$.sum : {4}\n} -> {0}, {1}\n"
                      "%$ = arith.addf %$.scan, %$.zeros : {0}",
                      print(last.shape), print(rest), dim, print(last),
                      printType(type)));
}

/// Negates under a condition that always holds, though only the data says so.
/// Each check on the other side would fail.
void NetworkGenerator::addBranch() {
  size_t rank = last.shape.size();
  auto repeat = [&](StringRef word) {
    return llvm::join(SmallVector<StringRef>(rank, word), ", ");
  };
  std::string taken = formatv("  %$.negated = arith.negf {0}\n"
                              "  scf.yield %$.negated : {1}\n",
                              print(last), print(last.shape));
  std::string other = formatv(
      "  %$.slice = tensor.extract_slice %{0}[{1}] {2} [{3}] : {4} to {4}\n"
      "  %$.lost = tensor.extract %$.slice[{1}] : {4}\n"
      "  %$.splat = tensor.splat %$.lost : {4}\n"
      "  %$.sum = arith.addf %$.slice, %$.splat : {4}\n"
      "  scf.yield %$.sum : {4}\n",
      last.tensor, repeat("%$.far"), printList(last.shape), repeat("1"),
      print(last.shape));
  bool takesFirst = random.percent(50);
  if (!takesFirst)
    std::swap(taken, other);
  addStage(rank, makeOp(Opcode::NegF, {read(last, getPoint(rank))}));
  finishLayer(last.shape, last.magnitude,
              formatv("%$.origin = arith.constant 0 : index\n"
                      "%$.far = arith.constant {0} : index\n"
                      "%$.first = tensor.extract %{1}[{2}] : {3}\n"
                      "%$.limit = arith.constant 1.0e9 : {4}\n"
                      "%$.test = arith.cmpf {5}, %$.first, %$.limit : {4}\n"
                      "%$ = scf.if %$.test -> {3} {{\n{6}} else {{\n{7}}",
                      random.oneOf({1, 5, 100000}), last.tensor,
                      repeat("%$.origin"), print(last.shape), printType(type),
                      takesFirst ? "olt" : "ogt", taken, other));
}

void NetworkGenerator::addTosaMaximum() {
  size_t dim = random.below(last.shape.size());
  Point shape = last.shape;
  shape[dim] = 1;
  std::vector<Expr> point = getPoint(shape.size());
  point[dim] = getReduction(0);
  addStage(shape.size(), getNumber(-last.magnitude));
  addUpdate(Opcode::MaximumF, read(last, point), last.shape[dim]);
  finishLayer(
      shape, last.magnitude,
      formatv("%$ = tosa.reduce_max %{0} {{axis = {1} : i32, nan_mode = "
              "{2}} : ({3}) -> {4}",
              last.tensor, dim, random.percent(50) ? "IGNORE" : "PROPAGATE",
              print(last.shape), print(shape)));
}

void NetworkGenerator::addLayer() {
  size_t rank = last.shape.size();
  int64_t count = countElements(last.shape);
  bool mayGrow = count < maxElements / 4;
  int64_t choice = random.between(0, 14);
  // Winograd's transforms take a few more bits.
  if (last.magnitude > maxMagnitude / (rank == 3 ? 8 : 1))
    wrapAround();
  else if (count > maxElements)
    rank > 1 ? addReduction() : addSlice();
  else if (!graph.isFunction && choice < 9 && rank > 1 &&
           !graph.get(last.source).isTensor() &&
           graph.get(last.source).definitions.size() == 2)
    addNorm();
  else if (!graph.isFunction && last.magnitude < 100 && mayGrow &&
           random.percent(12))
    addQuantizedProduct();
  else if (rank == 3 && last.shape[0] <= 24 &&
           last.shape[1] * last.shape[2] <= 300 && random.percent(35))
    addChannelConvolution();
  else if (choice < 3)
    addReshape();
  else if (choice < 5 && rank > 1)
    addTranspose();
  else if (choice == 5)
    mayGrow ? addPad() : addSlice();
  else if (choice == 6 && rank < 3 && mayGrow)
    addBroadcast();
  else if (choice == 6 && rank > 1)
    addReduction();
  else if (choice == 7)
    addConvolution();
  else if (choice < 10 && (mayGrow || last.shape.back() >= 8))
    addProduct();
  else if (choice == 12)
    addBranch();
  else if (choice == 13)
    addTosaMaximum();
  else if (choice == 14 && graph.isFunction && count <= maxElements / 2)
    addScan();
  else
    addResidual();
}

Graph NetworkGenerator::run(bool isLarge) {
  Point shape(random.between(1, 3));
  for (int64_t &extent : shape)
    extent = random.oneOf({1, 2, 3, 4, 6, 8, 12});
  shape.back() = random.oneOf({4, 7, 16, 18, 24, 33, 40});
  last = addTensor(shape, /*isFed=*/true);
  int64_t numLayers =
      isLarge ? random.oneOf({101, 110, 120, 200}) : random.between(2, 9);
  size_t numResults = 0;
  for (int64_t layer = 1; layer <= numLayers; ++layer) {
    addLayer();
    if (layer < numLayers && !random.percent(5))
      continue;
    // An imported function's results have these names.
    Node &realize = graph.nodes.back();
    std::string name = "result" + std::to_string(numResults++);
    realize.tensorOps =
        llvm::join(llvm::split(realize.tensorOps, realize.name), name);
    if (last.source == last.tensor)
      last.source = name;
    last.tensor = realize.name = name;
    realize.isFetched = true;
  }
  graph.removeDeadNodes();
  return graph;
}

Graph generateNetwork(Random &random, bool isLarge, bool isFunction) {
  return NetworkGenerator(random, isFunction).run(isLarge);
}

} // namespace mlir::weft::fuzz
