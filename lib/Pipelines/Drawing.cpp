//===- Drawing.cpp - A scheduled graph in Graphviz ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nodes and clusters are identified by numbers, so users' names occur only in
// labels.
//
//===----------------------------------------------------------------------===//

#include "Drawing.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <map>

using namespace mlir;
using namespace mlir::weft;

using Kind = Dependency::Kind;
using Lines = SmallVector<std::string>;

//===----------------------------------------------------------------------===//
// Labels
//===----------------------------------------------------------------------===//

/// A Graphviz string that shows `text` as it is, and ends the line.
static std::string quoteLine(StringRef text) {
  // Graphviz refuses a long string, and a file that is not UTF-8.
  constexpr size_t maxBytes = 200;
  std::string line = text.take_front(maxBytes).str();
  if (text.size() > maxBytes)
    line += "...";
  if (!llvm::json::isUTF8(line))
    line = llvm::json::fixUTF8(line);

  std::string quoted = "\"";
  for (char c : line) {
    if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else if (c == '&')
      quoted += "&amp;";
    else if (llvm::isASCII(c) && !llvm::isPrint(c))
      quoted += "\\\\" + llvm::toHex(StringRef(&c, 1));
    else
      quoted += c;
  }
  return quoted + "\\n\"";
}

static std::string toLabel(ArrayRef<std::string> lines) {
  return "label=" + llvm::join(llvm::map_range(lines, quoteLine), " + ");
}

/// Such as `vector xi: 16`, if a split bounds the loop.
static std::string describeLoop(const Level &level) {
  const LoopPlan &loops = level.members.front()->loops;
  const LoopPlan::Loop &loop = level.getLoop();
  bool isSerial = loop.kind == nest::LoopKind::Serial;
  std::string text =
      llvm::formatv("{0} {1}", isSerial ? "for" : stringifyLoopKind(loop.kind),
                    loops.getName(loop));
  for (const LoopPlan::Step &step : loops.getSteps())
    if (step.isSplit() && step.inner == loop.variable)
      text += ": " + std::to_string(step.factor);
  return text;
}

static StringRef getEdgeStyle(Kind kind) {
  switch (kind) {
  case Kind::Data:
    return "";
  case Kind::Carried:
    return " [style=dashed, label=carry]";
  case Kind::Next:
    return " [label=then]";
  case Kind::Shape:
    return " [style=dotted, color=gray50]";
  case Kind::Control:
    return " [style=dashed, label=after]";
  case Kind::Variable:
    return " [color=firebrick]";
  case Kind::Update:
    return " [style=bold]";
  }
  llvm_unreachable("unknown kind of dependency");
}

//===----------------------------------------------------------------------===//
// The drawing
//===----------------------------------------------------------------------===//

namespace {
class Drawing {
public:
  Drawing(const SchedulePlan &plan, raw_ostream &os);
  void draw(StringRef scheduleName);

private:
  /// A stage, and what becomes of its storage at some level.
  using Storage = std::pair<const StagePlan *, StringRef>;

  /// What lies directly inside a level.
  struct Contents {
    SetVector<const Level *> loops;
    SmallVector<Operation *> nodes;
    SmallVector<Storage> storage;
  };

  void placeNodes();
  void placeStorage(const StagePlan &stage);

  void drawContents(const Level *level, unsigned depth);
  void drawLoops(const Level *outermost, unsigned depth);
  void drawNode(Operation *node, unsigned depth);
  void drawEdges(Operation *node);
  void drawEdge(Operation *from, Operation *to, Kind kind);

  unsigned getNumber(Operation *node) const {
    return plan.getGraph().getPosition(node);
  }
  raw_ostream &startLine(unsigned depth) { return os.indent(2 * depth); }

  const SchedulePlan &plan;
  raw_ostream &os;
  /// References to entries stay valid while others are added.
  std::map<const Level *, Contents> contents;
  SmallVector<Storage> drawnStorage;
  unsigned numClusters = 0;
};
} // namespace

Drawing::Drawing(const SchedulePlan &plan, raw_ostream &os)
    : plan(plan), os(os) {
  placeNodes();
  for (const StagePlan &stage : plan.getStages())
    if (!stage.isInlined())
      placeStorage(stage);
}

/// A definition goes in its innermost loop, and an inlined stage in the
/// innermost loop around all its uses. Other nodes go at root.
void Drawing::placeNodes() {
  DenseMap<Operation *, const Level *> levels;
  for (Operation *node : llvm::reverse(plan.getGraph().getOrder())) {
    DefinitionPlan *definition = plan.lookup(node);
    const Level *level = levels.lookup(node);
    if (definition && !definition->stage->isInlined())
      level = definition->getInnermostLevel();
    else if (!definition || !level)
      level = plan.getRoot();
    levels[node] = level;

    for (const Dependency &edge : plan.getGraph().getDependencies(node)) {
      const Level *&uses = levels.try_emplace(edge.node, level).first->second;
      while (!uses->encloses(level))
        uses = uses->parent;
    }
  }

  for (Operation &node : plan.getNodes().getGraph().getOps()) {
    const Level *level = levels.at(&node);
    contents[level].nodes.push_back(&node);
    for (; !level->isRoot(); level = level->parent)
      contents[level->parent].loops.insert(level);
  }
}

void Drawing::placeStorage(const StagePlan &stage) {
  if (stage.store.level != stage.compute.level)
    contents[stage.store.level].storage.emplace_back(&stage, "store");
  if (stage.hoist.level != stage.store.level)
    contents[stage.hoist.level].storage.emplace_back(&stage, "allocate");
}

void Drawing::drawNode(Operation *node, unsigned depth) {
  Lines lines = {graph::Nodes::getName(node).str()};
  StringRef style = "shape=ellipse";
  if (DefinitionPlan *definition = plan.lookup(node)) {
    style = "style=filled, fillcolor=lightskyblue1";
    if (definition->stage->isInlined()) {
      style = "style=dashed";
      lines.push_back("inlined");
    }
    if (isa<graph::UpdateOp>(node))
      lines.push_back(("updates " + definition->stage->getName()).str());
    if (!definition->specializations.empty())
      lines.push_back("also specialized");
  } else {
    lines.push_back(node->getName().stripDialect().str());
    if (RankedTensorType type = plan.getNodes().getTensorType(node))
      lines.push_back(llvm::formatv("{0}", type));
  }
  startLine(depth) << "n" << getNumber(node) << " [" << toLabel(lines) << ", "
                   << style << "];\n";
}

void Drawing::drawContents(const Level *level, unsigned depth) {
  const Contents &inside = contents[level];
  for (auto [stage, verb] : inside.storage)
    startLine(depth) << verb << getNumber(stage->op) << " ["
                     << toLabel((verb + " " + stage->getName()).str())
                     << ", shape=cylinder, style=filled, fillcolor=wheat];\n";
  llvm::append_range(drawnStorage, inside.storage);
  for (Operation *node : inside.nodes)
    drawNode(node, depth);
  for (const Level *loop : inside.loops)
    drawLoops(loop, depth);
}

/// Draws one box for `outermost` and the loops that are perfectly nested in it.
void Drawing::drawLoops(const Level *outermost, unsigned depth) {
  bool isFused = outermost->members.size() > 1;
  Lines lines;
  if (isFused) {
    auto names =
        llvm::map_range(outermost->members, [](DefinitionPlan *member) {
          return member->getName();
        });
    lines.push_back("fused: " + llvm::join(names, ", "));
  }

  const Level *level = outermost;
  while (true) {
    lines.push_back(describeLoop(*level));
    const Contents &inside = contents[level];
    if (inside.loops.size() != 1 || !inside.nodes.empty() ||
        !inside.storage.empty())
      break;
    level = inside.loops.front();
  }

  startLine(depth) << "subgraph cluster" << numClusters++ << " {\n";
  startLine(depth + 1) << "graph [" << toLabel(lines)
                       << ", fillcolor=" << (isFused ? "palegreen" : "white")
                       << "];\n";
  drawContents(level, depth + 1);
  startLine(depth) << "}\n";
}

void Drawing::drawEdge(Operation *from, Operation *to, Kind kind) {
  startLine(1) << "n" << getNumber(from) << " -> n" << getNumber(to)
               << getEdgeStyle(kind) << ";\n";
}

/// Arrows follow the data: through a stage's updates, and into a variable.
void Drawing::drawEdges(Operation *node) {
  SetVector<std::pair<Operation *, Kind>> edges;
  for (const Dependency &edge : plan.getGraph().getDependencies(node))
    edges.insert({edge.node, edge.kind});

  Operation *lastDefinition = node;
  for (auto [source, kind] : edges) {
    if (kind == Kind::Shape && edges.contains({source, Kind::Data}))
      continue;
    if (kind == Kind::Update)
      drawEdge(std::exchange(lastDefinition, source), source, kind);
    else if (kind == Kind::Variable && !isa<graph::ReadOp>(node))
      drawEdge(node, source, kind);
    else if (DefinitionPlan *definition = plan.lookup(source))
      drawEdge(definition->stage->definitions.back()->op, node, kind);
    else
      drawEdge(source, node, kind);
  }
}

void Drawing::draw(StringRef scheduleName) {
  graph::GraphOp graph = plan.getNodes().getGraph();
  os << "digraph {\n";
  startLine(1) << "graph ["
               << toLabel({graph.getSymName().str(),
                           ("schedule " + scheduleName).str()})
               << ", labelloc=t, labeljust=l, style=\"rounded,filled\", "
                  "fontname=sans];\n";
  startLine(1) << "node [shape=box, fontname=sans];\n";
  drawContents(plan.getRoot(), 1);

  // An edge inside a cluster would draw both its ends into the cluster.
  for (Operation &node : graph.getOps())
    drawEdges(&node);
  for (auto [stage, verb] : drawnStorage)
    startLine(1) << verb << getNumber(stage->op) << " -> n"
                 << getNumber(stage->op)
                 << " [style=dashed, color=tan, arrowhead=none];\n";
  os << "}\n";
}

void weft::drawPlan(const SchedulePlan &plan, StringRef scheduleName,
                    raw_ostream &os) {
  Drawing(plan, os).draw(scheduleName);
}
