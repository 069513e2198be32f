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
#include "Jets.h"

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
  Evaluator(const Graph &graph, const Arrays &feeds, Jets *jets)
      : graph(graph), feeds(feeds), jets(jets) {
    for (const Node &node : graph.nodes)
      nodes[node.name] = &node;
  }
  Evaluation run();

private:
  bool hasStopped() const { return result.status >= Status::OutOfBounds; }
  void raise(Status status) { result.status = std::max(result.status, status); }

  const Node &getNode(StringRef name) const { return *nodes.lookup(name); }
  Bits lift(ScalarType type, Bits bits) {
    return jets && type == ScalarType::F64 ? jets->add(bits) : bits;
  }
  Bits evaluateStored(const Definition &update, size_t position,
                      const Frame &frame);
  const Array &getTensor(const std::string &name);
  void runLoop(const Node &loop);
  Bits runLoop(const Expr &loop, Frame frame);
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
  Jets *jets;
  llvm::StringMap<const Node *> nodes;
  Evaluation result;
  /// The values of carries after their loops.
  Arrays finals;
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
  if (auto fed = feeds.find(name); fed != feeds.end())
    return fed->second;
  if (node.kind == Node::Kind::Final) {
    if (!finals.count(node.source))
      runLoop(getNode(getNode(node.source).loop));
    return finals.at(node.source);
  }
  auto [entry, isNew] =
      result.tensors.try_emplace(name, Array{node.shape, node.elements});
  Array &array = entry->second;
  if (!isNew)
    return array;
  if (node.kind == Node::Kind::Constant) {
    for (Bits &bits : array.elements)
      bits = lift(node.types[0], bits);
    return array;
  }

  array.shape = evaluateAll<Point>(node.extents, {});
  for (int64_t &extent : array.shape)
    extent = std::max<int64_t>(extent, 0);
  for (int64_t i = 0; i < countElements(array.shape) && !hasStopped(); ++i)
    array.elements.push_back(
        read(getNode(node.source), delinearize(i, array.shape), {})[0]);
  return array;
}

/// Each step is a run of its own, which is fed the carries and the counter.
void Evaluator::runLoop(const Node &loop) {
  Arrays state = feeds;
  std::vector<const Node *> carries;
  for (const Node &node : graph.nodes)
    if (node.loop == loop.name)
      state[carries.emplace_back(&node)->name] = getTensor(node.source);
  int64_t count = evaluateAll<Point>(loop.extents, {}).front();
  for (int64_t t = 0; t < count && !hasStopped(); ++t) {
    state[loop.name] = {{}, {Bits(t)}};
    Evaluator step(graph, state, jets);
    step.steps = steps;
    bool ends = !loop.next.empty() && step.readTensor(loop.next, {});
    Arrays next = state;
    for (const Node *carry : carries)
      if (!ends)
        next[carry->name] = step.getTensor(carry->next);
    steps = step.steps;
    raise(step.result.status);
    if (ends)
      break;
    state = next;
  }
  for (const Node *carry : carries)
    finals[carry->name] = state.at(carry->name);
}

Bits Evaluator::runLoop(const Expr &loop, Frame frame) {
  auto count = int64_t(evaluate(loop.operands[0], frame));
  Bits value = evaluate(loop.operands[1], frame);
  std::string counter = loop.name + "_t";
  for (int64_t t = 0; t < count && !hasStopped(); ++t) {
    frame.variables.append({{loop.name, value}, {counter, t}});
    if (evaluate(loop.operands[3], frame))
      break;
    value = evaluate(loop.operands[2], frame);
    frame.variables.pop_back_n(2);
  }
  return value;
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
                                  : lift(pad.types[0], pad.elements[0]);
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

static bool reads(const Expr &expr, StringRef stage) {
  return (expr.opcode == Opcode::Read && expr.name == stage) ||
         llvm::any_of(expr.operands, [&](const Expr &operand) {
           return reads(operand, stage);
         });
}

/// In a reduction, all terms that tie have an equal share of the derivative.
Bits Evaluator::evaluateStored(const Definition &update, size_t position,
                               const Frame &frame) {
  const Expr &value = update.values[position];
  const std::string &stage = frame.stage->name;
  auto readsStage = [&](const Expr &expr) { return reads(expr, stage); };
  if (!jets || !Jets::isExtreme(value.opcode) ||
      llvm::any_of(update.subscripts, readsStage) ||
      (update.condition && readsStage(*update.condition)))
    return evaluate(value, frame);
  Expr own = {Opcode::Read, value.type, update.subscripts, stage, position};
  const Expr &term = value.operands[value.operands[0] == own];
  if (!llvm::is_contained(value.operands, own) || readsStage(term))
    return evaluate(value, frame);
  bool isFirst = !frame.stores->count(evaluateAll<Point>(own.operands, frame));
  auto operands = evaluateAll<Tuple>({own, term}, frame);
  return jets->reduce(value, operands[0], operands[1], isFirst);
}

void Evaluator::runUpdate(Frame &frame, size_t depth) {
  const Definition &update = frame.stage->definitions[frame.position];
  if (depth == update.reductions.size()) {
    if (update.condition && !evaluate(*update.condition, frame))
      return;
    Tuple values;
    for (size_t position : llvm::seq(update.values.size()))
      values.push_back(evaluateStored(update, position, frame));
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
    return lift(expr.type, expr.bits);
  case Opcode::Variable:
    return llvm::find_if(
               frame.variables,
               [&](auto variable) { return variable.first == expr.name; })
        ->second;
  case Opcode::Dim: {
    // An extent needs none of the elements.
    const Node &node = getNode(expr.name);
    if (node.kind == Node::Kind::Carry || node.kind == Node::Kind::Final)
      return evaluate(makeLeaf(Opcode::Dim, node.source, expr.bits), {});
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
  case Opcode::Loop:
    return runLoop(expr, frame);
  case Opcode::Random:
    return evaluateRandom(expr,
                          evaluateAll<SmallVector<Bits>>(expr.operands, frame));
  case Opcode::Effect:
    return evaluateAll<SmallVector<Bits>>(expr.operands, frame).front();
  case Opcode::Extern: {
    auto operands = evaluateAll<SmallVector<Bits>>(expr.operands, frame);
    return operands[operands[0] % 2 ? 1 : 2];
  }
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
    break;
  }
  auto operands = evaluateAll<SmallVector<Bits, 3>>(expr.operands, frame);
  return jets ? jets->apply(expr, operands) : evaluateOp(expr, operands);
}

Evaluation Evaluator::run() {
  for (StringRef name : graph.getFetches())
    if (getNode(name).kind != Node::Kind::Gradient)
      result.tensors[name.str()] = getTensor(name.str());
  for (const Node &node : graph.nodes) {
    if (!node.assigned.empty())
      getTensor(node.name);
    if (node.kind != Node::Kind::Gradient)
      continue;
    for (const std::string &name : {node.source, node.cotangent})
      if (!name.empty() && getNode(name).kind != Node::Kind::Gradient)
        result.tensors[name] = getTensor(name);
  }
  return std::move(result);
}

Evaluation evaluate(const Graph &graph, const Arrays &feeds, Jets *jets) {
  return Evaluator(graph, feeds, jets).run();
}

} // namespace mlir::weft::fuzz
