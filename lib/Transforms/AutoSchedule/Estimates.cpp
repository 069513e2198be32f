//===- Estimates.cpp - Likely sizes of tensors and regions ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"
#include "Support/Diagnostics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

/// The value of an integer parameter, and the longest extent, that is assumed.
static constexpr int64_t defaultExtent = 1024;

/// An extent that gives the tensor a few million elements at most.
static int64_t guessExtent(RankedTensorType type) {
  double room = 1 << 22;
  for (int64_t extent : type.getShape())
    if (extent > 0)
      room /= static_cast<double>(extent);
  int64_t extent = defaultExtent;
  while (extent > 8 && std::pow(extent, type.getNumDynamicDims()) > room)
    extent /= 2;
  return extent;
}

static bool lacksEstimate(graph::PlaceholderOp placeholder) {
  return !placeholder.getType().hasStaticShape() &&
         !placeholder.getEstimate() && !placeholder.getDefaultValue();
}

static bool mayBeBatch(graph::PlaceholderOp placeholder) {
  return lacksEstimate(placeholder) && placeholder.getType().getRank() > 1 &&
         placeholder.getType().isDynamicDim(0);
}

/// A plan for one item serves a batch too, but a plan for many would leave all
/// cores but one idle on a single item.
bool Estimates::takesBatches(const NodeGraph &graph) {
  constexpr double minItemPoints = 1 << 17;
  if (llvm::none_of(graph.getNodes().getGraph().getOps<graph::PlaceholderOp>(),
                    mayBeBatch))
    return false;
  Estimates item(graph, /*isOneItem=*/true);
  item.inferRegions(nullptr);
  return llvm::any_of(item.regions.regions, [&](const auto &entry) {
    auto [ranges, areStatic] = item.evaluate(entry.second);
    return !ranges.empty() && !areStatic.contains(0) &&
           ranges.front().getLength() == 1 &&
           countPoints(ranges) >= minItemPoints;
  });
}

void weft::autoschedule::reportMissingEstimates(graph::GraphOp graph) {
  auto placeholders = graph.getOps<graph::PlaceholderOp>();
  if (llvm::none_of(placeholders, lacksEstimate))
    return;
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  bool takesBatches = dependencies && Estimates::takesBatches(*dependencies);
  for (auto placeholder :
       llvm::make_filter_range(placeholders, lacksEstimate)) {
    InFlightDiagnostic remark = emitRemark(placeholder.getLoc(), "'");
    remark << placeholder.getSymName()
           << "' has no estimate, so it is scheduled as if ";
    int64_t extent = guessExtent(placeholder.getType());
    if (!takesBatches || !mayBeBatch(placeholder))
      remark << "each '?' were " << extent;
    else if (placeholder.getType().getNumDynamicDims() == 1)
      remark << "it were a batch of 1";
    else
      remark << "it were a batch of 1, and each other '?' were " << extent;
  }
}

Estimates::Estimates(const NodeGraph &graph, bool isOneItem)
    : graph(graph), scopes(graph), isOneItem(isOneItem),
      tensors(graph.getNodes(), context) {
  for (Operation *node : graph.getOrder())
    if (RankedTensorType type = graph.getNodes().getTensorType(node))
      addTensor(node, type);
}

Expr Estimates::createSymbol(double value, Interval bounds) {
  Expr symbol = context.createSymbol({}, bounds);
  values[symbol] = value;
  return symbol;
}

/// The estimate of a placeholder that is an integer scalar.
static double guessParameter(const graph::Nodes &nodes, Operation *node) {
  node = skipAliases(nodes, node);
  if (isa<graph::LoopOp, graph::CarryOp>(node))
    return 0;
  if (auto placeholder = dyn_cast<graph::PlaceholderOp>(node)) {
    if (auto estimate = placeholder.getEstimate();
        estimate && !estimate->empty())
      return static_cast<double>(estimate->front());
    if (FlatSymbolRefAttr fallback = placeholder.getDefaultValueAttr())
      node = nodes.lookup(fallback);
  }
  if (auto constant = dyn_cast<graph::ConstantOp>(node))
    if (auto value = dyn_cast<DenseIntElementsAttr>(constant.getValue()))
      return (*value.begin()).signedRoundToDouble();
  return defaultExtent;
}

void Estimates::addTensor(Operation *node, RankedTensorType type) {
  auto guess = [&](unsigned dimension) {
    if (auto placeholder = dyn_cast<graph::PlaceholderOp>(node)) {
      if (placeholder.getEstimate())
        return static_cast<double>((*placeholder.getEstimate())[dimension]);
      if (FlatSymbolRefAttr fallback = placeholder.getDefaultValueAttr())
        return evaluate(tensors.lookup(fallback.getAttr())->extents[dimension]);
      if (isOneItem && dimension == 0 && mayBeBatch(placeholder))
        return 1.0;
    }
    if (auto realize = dyn_cast<graph::RealizeOp>(node))
      if (std::optional<Expr> extent = tensors.evaluate(
              cast<graph::ExtentAttr>(realize.getExtents()[dimension]),
              node->getLoc()))
        return evaluate(*extent);
    if (FlatSymbolRefAttr source = getShapeSource(node))
      return evaluate(tensors.lookup(source.getAttr())->extents[dimension]);
    return static_cast<double>(guessExtent(type));
  };

  // Any node may be fed, so only its type makes an extent static.
  TensorInfo info;
  for (auto [dimension, extent] : llvm::enumerate(type.getShape()))
    info.extents.push_back(
        ShapedType::isDynamic(extent)
            ? createSymbol(std::max(guess(dimension), 1.0),
                           {context.getConstant(0),
                            context.getConstant(maxTensorExtent)})
            : context.getConstant(extent));
  if (isIntegerScalar(type))
    info.parameter = createSymbol(guessParameter(graph.getNodes(), node));
  if (graph::LoopOp loop = scopes.getLoop(node);
      loop && isa<graph::RealizeOp>(node)) {
    Interval anywhere = {context.getConstant(0),
                         context.getConstant(maxTensorExtent)};
    for (int64_t size : loop.getTiles())
      info.window.push_back({createSymbol(0, anywhere),
                             createSymbol(double(size), anywhere) - 1});
  }
  tensors.add(graph::Nodes::getName(node), std::move(info));
}

void Estimates::inferRegions(schedule::ScheduleOp schedule) {
  ThreadDiagnosticHandler silence(graph.getNodes().getGraph().getContext());
  std::optional<RootRegions> inferred =
      RootRegions::compute(graph, tensors, schedule, [&](Expr large) {
        return createSymbol(evaluate(large));
      });
  if (inferred)
    regions = std::move(*inferred);
}

double Estimates::evaluate(Expr expr) {
  if (auto known = values.find(expr); known != values.end())
    return known->second;

  auto operands = llvm::map_to_vector(
      expr.getOperands(), [&](Expr operand) { return evaluate(operand); });
  auto compute = [&]() -> double {
    switch (expr.getKind()) {
    case ExprKind::Constant:
    case ExprKind::Sum: {
      auto sum = static_cast<double>(expr.getOffset());
      for (auto [atom, coefficient] : expr.getTerms())
        sum += static_cast<double>(coefficient) * evaluate(atom);
      return sum;
    }
    case ExprKind::Min:
      return *llvm::min_element(operands);
    case ExprKind::Max:
      return *llvm::max_element(operands);
    case ExprKind::FloorDiv:
      return std::floor(operands[0] / std::max(operands[1], 1.0));
    case ExprKind::Mod:
      return std::fmod(std::abs(operands[0]), std::max(operands[1], 1.0));
    case ExprKind::Product:
      return operands[0] * operands[1];
    case ExprKind::Select:
      return operands[operands[0] >= 0 ? 1 : 2];
    case ExprKind::Symbol:
    case ExprKind::Overflow:
      return 0;
    }
    llvm_unreachable("unknown kind");
  };
  constexpr double most = 1e15;
  double value = std::clamp(compute(), -most, most);
  values[expr] = value;
  return value;
}

std::pair<Spans, LoopSet> Estimates::evaluate(const Box &box) {
  Spans ranges(box.dims.size());
  LoopSet areStatic;
  for (auto [position, range, dim] : llvm::enumerate(ranges, box.dims)) {
    if (!dim.isBounded())
      continue;
    range.min = evaluate(dim.min);
    range.max = std::max(range.min, evaluate(dim.max));
    if (dim.min.getConstant() && dim.max.getConstant())
      areStatic.insert(position);
  }
  return {ranges, areStatic};
}

Box Estimates::getRegion(Operation *node) {
  if (const TensorInfo *tensor = tensors.lookup(graph::Nodes::getName(node)))
    return tensor->getBox(context);

  auto definition = cast<graph::DefinitionOpInterface>(node);
  if (auto *region = regions.regions.find(node);
      region != regions.regions.end())
    if (std::optional<Box> space =
            getIterationSpace(definition, region->second, tensors))
      return *space;
  Box unneeded;
  unneeded.dims.resize(definition.getLoopNames().size());
  return unneeded;
}
