//===- Evaluator.cpp - What a graph should compute ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Values are computed on demand and remembered. An update is run for one choice
// of its pure variables at a time, which is all that any point depends on.
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"

#include "llvm/ADT/StringMap.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::weft::fuzz {
namespace {

using Tuple = SmallVector<Bits, 2>;
using Stores = std::map<Point, Tuple>;
using Status = Evaluation::Status;

/// The definition that is running.
struct Frame {
  SmallVector<std::pair<StringRef, int64_t>> variables;
  /// For an update: its stage, its position there, and what it has stored.
  const Node *stage = nullptr;
  size_t position = 0;
  Stores *stores = nullptr;
};

class Evaluator {
public:
  Evaluator(const Graph &graph, const Arrays &feeds)
      : graph(graph), feeds(feeds) {
    for (const Node &node : graph.nodes)
      nodes[node.name] = &node;
  }
  Evaluation run();

private:
  bool hasStopped() const { return result.status >= Status::OutOfBounds; }
  void raise(Status status) { result.status = std::max(result.status, status); }

  const Node &getNode(StringRef name) const { return *nodes.lookup(name); }
  const Array &getTensor(const std::string &name);
  Bits readTensor(const std::string &name, const Point &point);
  Bits readPad(const Node &pad, Point point);
  /// A point's values after the definition at `position`.
  Tuple readStage(const Node &stage, size_t position, const Point &point);
  Tuple read(const Node &node, const Point &point, const Frame &frame);
  void runUpdate(Frame &frame, size_t depth);
  Bits evaluate(const Expr &expr, const Frame &frame);
  template <typename List>
  List evaluateAll(ArrayRef<Expr> exprs, const Frame &frame) {
    List values;
    for (const Expr &expr : exprs)
      values.push_back(evaluate(expr, frame));
    return values;
  }

  const Graph &graph;
  const Arrays &feeds;
  llvm::StringMap<const Node *> nodes;
  Evaluation result;
  /// By definition and by the values of its pure variables.
  std::map<std::pair<const Definition *, Point>, Stores> slices;
  int64_t steps = 0;
  int64_t maxSteps = std::max<int64_t>(200'000, 40'000 * graph.nodes.size());
};

} // namespace

static int64_t floorMod(int64_t value, int64_t period) {
  return (value % period + period) % period;
}

const Array &Evaluator::getTensor(const std::string &name) {
  const Node &node = getNode(name);
  if (node.kind == Node::Kind::Placeholder)
    return feeds.at(name);
  auto [entry, isNew] =
      result.tensors.try_emplace(name, Array{node.shape, node.elements});
  Array &array = entry->second;
  if (!isNew || node.kind == Node::Kind::Constant)
    return array;

  array.shape = evaluateAll<Point>(node.extents, {});
  for (int64_t &extent : array.shape)
    extent = std::max<int64_t>(extent, 0);
  for (int64_t i = 0; i < countElements(array.shape) && !hasStopped(); ++i)
    array.elements.push_back(
        read(getNode(node.source), delinearize(i, array.shape), {})[0]);
  return array;
}

static bool contains(const Array &array, const Point &point) {
  return llvm::all_of(llvm::zip_equal(point, array.shape), [](auto pair) {
    return std::get<0>(pair) >= 0 && std::get<0>(pair) < std::get<1>(pair);
  });
}

Bits Evaluator::readTensor(const std::string &name, const Point &point) {
  const Array &array = getTensor(name);
  if (!contains(array, point))
    raise(Status::OutOfBounds);
  return hasStopped() ? 0 : array.elements[linearize(point, array.shape)];
}

static int64_t padIndex(PadMode mode, int64_t index, int64_t extent) {
  if (mode == PadMode::Wrap)
    return floorMod(index, extent);
  if (mode == PadMode::Edge || extent == 1)
    return std::clamp<int64_t>(index, 0, extent - 1);
  int64_t repeat = mode == PadMode::Symmetric ? 1 : 0;
  int64_t period = 2 * (extent - 1 + repeat);
  index = floorMod(index, period);
  return index < extent ? index : period - repeat - index;
}

Bits Evaluator::readPad(const Node &pad, Point point) {
  const Array &array = getTensor(pad.source);
  if (pad.padMode == PadMode::Constant)
    return contains(array, point) ? readTensor(pad.source, point)
                                  : pad.elements[0];
  for (auto [index, extent] : llvm::zip_equal(point, array.shape))
    if (extent > 0)
      index = padIndex(pad.padMode, index, extent);
  return readTensor(pad.source, point);
}

Tuple Evaluator::readStage(const Node &stage, size_t position,
                           const Point &point) {
  const Definition &definition = stage.definitions[position];
  Frame frame;
  Point pureValues;
  for (auto [name, index] :
       llvm::zip_equal(stage.definitions[0].pureVariables, point)) {
    if (llvm::is_contained(definition.pureVariables, name)) {
      frame.variables.emplace_back(name, index);
      pureValues.push_back(index);
    }
  }

  auto [slice, isNew] = slices.try_emplace({&definition, pureValues});
  Stores &stores = slice->second;
  if (isNew && position == 0)
    stores[point] = evaluateAll<Tuple>(definition.values, frame);
  else if (isNew)
    runUpdate(frame = {frame.variables, &stage, position, &stores}, 0);

  auto stored = stores.find(point);
  return stored != stores.end() ? stored->second
                                : readStage(stage, position - 1, point);
}

void Evaluator::runUpdate(Frame &frame, size_t depth) {
  const Definition &update = frame.stage->definitions[frame.position];
  if (depth == update.reductions.size()) {
    if (update.condition && !evaluate(*update.condition, frame))
      return;
    auto values = evaluateAll<Tuple>(update.values, frame);
    (*frame.stores)[evaluateAll<Point>(update.subscripts, frame)] = values;
    return;
  }
  const Reduction &reduction = update.reductions[depth];
  auto range = evaluateAll<Point>({reduction.lower, reduction.upper}, frame);
  for (int64_t index = range[0]; index < range[1] && !hasStopped(); ++index) {
    frame.variables.emplace_back(reduction.name, index);
    runUpdate(frame, depth + 1);
    frame.variables.pop_back();
  }
}

Tuple Evaluator::read(const Node &node, const Point &point,
                      const Frame &frame) {
  if (node.isTensor())
    return {readTensor(node.name, point)};
  if (node.kind == Node::Kind::Pad)
    return {readPad(node, point)};
  if (&node != frame.stage)
    return readStage(node, node.definitions.size() - 1, point);
  auto stored = frame.stores->find(point);
  return stored != frame.stores->end()
             ? stored->second
             : readStage(node, frame.position - 1, point);
}

Bits Evaluator::evaluate(const Expr &expr, const Frame &frame) {
  if (++steps > maxSteps && !hasStopped())
    raise(Status::TooLarge);
  if (hasStopped())
    return 0;

  switch (expr.opcode) {
  case Opcode::Constant:
    return expr.bits;
  case Opcode::Variable:
    return llvm::find_if(
               frame.variables,
               [&](auto variable) { return variable.first == expr.name; })
        ->second;
  case Opcode::Dim: {
    // An extent needs none of the elements.
    const Node &node = getNode(expr.name);
    if (node.kind != Node::Kind::Realize)
      return getTensor(expr.name).shape[expr.bits];
    return std::max<int64_t>(
        static_cast<int64_t>(evaluate(node.extents[expr.bits], {})), 0);
  }
  case Opcode::Parameter:
    return toInteger(getNode(expr.name).types[0], readTensor(expr.name, {}))
        .getSExtValue();
  case Opcode::Read:
    return read(getNode(expr.name), evaluateAll<Point>(expr.operands, frame),
                frame)[expr.bits];
  case Opcode::Mod: {
    auto operands = evaluateAll<Point>(expr.operands, frame);
    return hasStopped() ? 0 : floorMod(operands[0], operands[1]);
  }
  case Opcode::Exp:
  case Opcode::Log:
  case Opcode::Tanh:
  case Opcode::Sin:
  case Opcode::Atan2:
  case Opcode::PowF:
    raise(Status::Approximate);
    [[fallthrough]];
  default:
    return evaluateOp(expr,
                      evaluateAll<SmallVector<Bits, 3>>(expr.operands, frame));
  }
}

Evaluation Evaluator::run() {
  for (StringRef name : graph.getFetches())
    result.tensors[name.str()] = getTensor(name.str());
  for (const Node &node : graph.nodes)
    if (!node.assigned.empty())
      getTensor(node.name);
  return std::move(result);
}

Evaluation evaluate(const Graph &graph, const Arrays &feeds) {
  return Evaluator(graph, feeds).run();
}

} // namespace mlir::weft::fuzz
