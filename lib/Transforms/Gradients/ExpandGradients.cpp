//===- ExpandGradients.cpp - Replace gradients by stages ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gradients/Passes.h"

#include "Analysis/LoopScopes.h"
#include "Analysis/ScheduleTable.h"
#include "Sweep.h"
#include "Transforms/Graph/ForLoops.h"
#include "Transforms/Graph/Subgraph.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDGRADIENTSPASS
#include "Transforms/Gradients/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

namespace {
/// Expands the gradients that have one output and one cotangent.
class GradientExpander {
public:
  GradientExpander(Workspace &workspace, ArrayRef<GradientOp> gradients,
                   DenseSet<Attribute> &expanded);
  LogicalResult run();

private:
  LogicalResult verifyConnected(const Activity &activity);
  LogicalResult checkFeeds(const Activity &activity);
  void inheritConditions(const Activity &activity);
  Adjoint getSeed();
  void replace(GradientOp gradient, Sweep &sweep);

  Nodes &nodes;
  SmallVector<GradientOp> gradients;
  /// The names of the gradients that came before.
  DenseSet<Attribute> &expanded;
  GraphWriter writer;
  Operation *output, *cotangent = nullptr;
  SetVector<Operation *> inputs;
  /// What the output needs, and those of them outside its own loops.
  SmallVector<Operation *> cone, order;
  /// What the gradients must run after.
  SetVector<Operation *> after;
};
} // namespace

GradientExpander::GradientExpander(Workspace &workspace,
                                   ArrayRef<GradientOp> some,
                                   DenseSet<Attribute> &expanded)
    : nodes(workspace.nodes), gradients(some), expanded(expanded),
      writer(workspace, gradients[0].getLoc()),
      output(nodes.lookup(gradients[0].getOutputAttr())) {
  if (FlatSymbolRefAttr name = gradients[0].getCotangentAttr())
    cotangent = nodes.lookup(name);
  for (GradientOp gradient : gradients)
    inputs.insert(nodes.lookup(gradient.getInputAttr()));
  cone = listInOrder(output,
                     [&](Operation *node) { return getNeeds(nodes, node); });
  order = listOutsideLoops(nodes, output, [](Operation *) { return true; });
}

LogicalResult GradientExpander::verifyConnected(const Activity &activity) {
  DenseSet<Operation *> connected = activity.findConnected(output);
  DenseSet<Operation *> outside(llvm::from_range, order);
  // A derivative may well be constant.
  bool isOfGradient = llvm::any_of(cone, [&](Operation *node) {
    return expanded.contains(Nodes::getRef(node));
  });
  for (GradientOp gradient : gradients) {
    Operation *input = nodes.lookup(gradient.getInputAttr());
    bool isConnected = connected.contains(input);
    if (isConnected ? outside.contains(input)
                    : gradient.getOrZero() || isOfGradient)
      continue;
    InFlightDiagnostic error =
        emitError(gradient.getLoc(), "there is no gradient of '");
    error << getName(output) << "' for '" << getName(input) << "': ";
    if (isConnected)
      return error << "that has another value in each step of a loop";
    error << (llvm::is_contained(cone, input)
                  ? "it depends on that only through integers, comparisons or "
                    "shapes"
                  : "it does not depend on that");
    error.attachNote() << "'or_zero' gives zeros instead";
    return error;
  }
  return success();
}

/// A feed cuts the graph, but could not cut the adjoints.
LogicalResult GradientExpander::checkFeeds(const Activity &activity) {
  auto isCut = [&](Operation *node) {
    return writer.workspace.fed.contains(node) &&
           llvm::any_of(activity.getSources(node), [&](Operation *source) {
             return activity.isVaried(source);
           });
  };
  if (llvm::none_of(order, isCut))
    return success();
  for (EntryOp entry : nodes.getGraph().getOps<EntryOp>()) {
    DenseSet<Operation *> fed;
    if (ArrayAttr feeds = entry.getFeedsAttr())
      for (auto feed : feeds.getAsRange<FlatSymbolRefAttr>())
        fed.insert(nodes.lookup(feed));
    DenseSet<Operation *> needed = findNeeded(nodes, entry.getOperation(), fed);
    if (llvm::none_of(gradients, [&](GradientOp gradient) {
          return needed.contains(gradient) && !fed.contains(gradient);
        }))
      continue;
    for (Operation *node : order)
      if (fed.contains(node) && isCut(node))
        return emitError(node->getLoc(), "a run cannot feed '")
               << getName(node) << "' and need a gradient of '"
               << getName(output) << "' that passes through it";
  }
  return success();
}

/// The gradients run after what the nodes on their way do. The conditions among
/// those tell which extents are equal.
void GradientExpander::inheritConditions(const Activity &activity) {
  for (Operation *node : order)
    if (ArrayAttr names = getAfterList(node);
        names && isa<RealizeOp>(node) && activity.isVaried(node) &&
        (!inputs.contains(node) || node == output))
      for (auto name : names.getAsRange<FlatSymbolRefAttr>())
        after.insert(nodes.lookup(name));

  Shapes &shapes = writer.shapes;
  ImplicitLocOpBuilder &b = writer.builder;
  if (cotangent) {
    for (auto [dim, has, needs] :
         llvm::enumerate(shapes.describe(cotangent).extents,
                         shapes.describe(output).extents)) {
      if (has == needs)
        continue;
      ArrayAttr message = b.getArrayAttr(
          {b.getStringAttr("the cotangent needs the shape of '" +
                           getName(output) + "', but dimension " + Twine(dim) +
                           " has "),
           shapes.toExtent(has, b.getLoc()),
           b.getStringAttr(" elements, and not "),
           shapes.toExtent(needs, b.getLoc())});
      after.insert(writer.add(RequireOp::create(
          b, getName(cotangent, "/fits"),
          shapes.toExtent(min(has - needs, needs - has), b.getLoc()),
          message)));
    }
  }
  SmallVector<Expr> conditions;
  for (Operation *node : listInOrder(after.getArrayRef(), [&](Operation *need) {
         return isa<GroupOp>(need) ? getNeeds(nodes, need)
                                   : SmallVector<Operation *>();
       }))
    if (auto require = dyn_cast<RequireOp>(node))
      conditions.push_back(
          shapes.evaluate(require.getCondition(), require.getLoc()));
  shapes.assume(conditions);
}

Adjoint GradientExpander::getSeed() {
  Operation *seed = cotangent;
  if (!seed)
    seed = writer.addStage(getName(output, "/seed"), {}, [&](BodyWriter &b) {
      return SmallVector<Value>{
          b.getNumber(nodes.getResultTypes(output)[0], 1)};
    });
  return {seed, 0, writer.shapes.getBox(output)};
}

void GradientExpander::replace(GradientOp gradient, Sweep &sweep) {
  writer.builder.setLoc(gradient.getLoc());
  Operation *input = nodes.lookup(gradient.getInputAttr());
  Adjoint &adjoint = sweep.wanted[input];
  if (!adjoint.node)
    adjoint = sweep.collectTensor(input, sweep.getTarget(input));
  OpBuilder b(gradient);
  SmallVector<Attribute> extents, needs;
  for (Expr extent : writer.shapes.describe(input).extents)
    extents.push_back(writer.shapes.toExtent(extent, gradient.getLoc()));
  for (Operation *node : after)
    needs.push_back(Nodes::getRef(node));
  auto realize = RealizeOp::create(
      b, gradient.getLoc(), gradient.getSymName(), getName(adjoint.node),
      b.getArrayAttr(extents), gradient.getType(),
      needs.empty() ? nullptr : b.getArrayAttr(needs));
  expanded.insert(Nodes::getRef(gradient));
  if (writer.workspace.fed.erase(gradient))
    writer.workspace.fed.insert(realize);
  nodes.erase(gradient);
  nodes.insert(realize);
}

LogicalResult GradientExpander::run() {
  for (Operation *node : cone) {
    if (auto definition = dyn_cast<DefinitionOpInterface>(node)) {
      expandForLoops(definition);
      normalizeLoops(*definition.getBody());
    } else if (Nodes::isTensor(node)) {
      writer.shapes.describe(node);
    }
  }
  for (Operation *input : inputs)
    writer.shapes.describe(input);
  Activity activity(nodes, cone, inputs.getArrayRef());
  Sweep sweep(writer, activity);
  if (failed(verifyConnected(activity)) || failed(checkFeeds(activity)))
    return failure();
  inheritConditions(activity);
  for (Operation *input : inputs)
    sweep.wanted[input] = {};
  if (failed(sweep.seed(output, getSeed())) || failed(sweep.run(order)))
    return failure();
  after.insert_range(sweep.checks);
  for (GradientOp gradient : gradients)
    replace(gradient, sweep);
  for (auto [final, last] : sweep.replacements)
    writer.replace(final, last);
  return failure(writer.shapes.hasFailed);
}

static void eraseUnneeded(Workspace &workspace) {
  GraphOp graph = workspace.nodes.getGraph();
  auto all = llvm::to_vector(llvm::make_pointer_range(graph.getOps()));
  SmallVector<Operation *> roots;
  for (Operation *node : all) {
    if (!workspace.optional.contains(node))
      roots.push_back(node);
  }
  DenseSet<Operation *> needed = findNeeded(workspace.nodes, roots);
  for (Operation *node : llvm::reverse(all)) {
    if (needed.contains(node))
      continue;
    workspace.optional.erase(node);
    workspace.nodes.erase(node);
  }
  dropMissingCarries(graph);
}

static LogicalResult expandGradients(GraphOp graph,
                                     ArrayRef<schedule::ScheduleOp> schedules) {
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies || failed(LoopScopes(*dependencies).verify()))
    return failure();
  Workspace workspace(graph);
  const Nodes &nodes = workspace.nodes;
  for (EntryOp entry : graph.getOps<EntryOp>())
    if (ArrayAttr feeds = entry.getFeedsAttr())
      for (auto feed : feeds.getAsRange<FlatSymbolRefAttr>())
        workspace.fed.insert(nodes.lookup(feed));
  auto noteScheduled = [&](FlatSymbolRefAttr name) {
    workspace.scheduled.insert(name);
    if (Operation *node = nodes.lookup(name))
      if (auto final = dyn_cast<FinalOp>(skipAliases(nodes, node)))
        workspace.scheduled.insert(final.getRepeatAttr());
  };
  for (schedule::ScheduleOp schedule : schedules)
    schedule.getBody()->walk(
        [&](Operation *op) { op->getAttrDictionary().walk(noteScheduled); });

  // A gradient waits for those that it needs. The rest share sweeps.
  DenseMap<Operation *, unsigned> depths;
  std::map<unsigned, llvm::MapVector<std::pair<Attribute, Attribute>,
                                     SmallVector<GradientOp>>>
      groups;
  for (Operation *node : dependencies->getOrder()) {
    unsigned depth = 0;
    for (const Dependency &edge : dependencies->getDependencies(node))
      depth = std::max(depth, depths.lookup(edge.node));
    auto gradient = dyn_cast<GradientOp>(node);
    depths[node] = depth + bool(gradient);
    if (gradient)
      groups[depth][{gradient.getOutputAttr(), gradient.getCotangentAttr()}]
          .push_back(gradient);
  }
  DenseSet<Attribute> expanded;
  for (auto &level : llvm::make_second_range(groups)) {
    for (ArrayRef<GradientOp> group : llvm::make_second_range(level))
      if (failed(GradientExpander(workspace, group, expanded).run()))
        return failure();
    eraseUnneeded(workspace);
  }
  return success();
}

namespace {
struct ExpandGradientsPass final
    : weft::impl::ExpandGradientsPassBase<ExpandGradientsPass> {
  void runOnOperation() override {
    ScheduleTable schedules(getOperation());
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      if (!graph.getOps<GradientOp>().empty() &&
          failed(expandGradients(graph, schedules.getAll(graph))))
        return signalPassFailure();
      graph.walk([](StopGradientOp stop) {
        stop.replaceAllUsesWith(stop.getValue());
        stop.erase();
      });
    }
  }
};
} // namespace
