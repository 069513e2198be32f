//===- ExpandVariables.cpp - Reads, assigns and the state layout ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With `@w = @next`, where `@next` is computed from `@v`:
//
//   initializer @init  =>  read @"init/v/read" = @v after [@"v/Assign"]
//                          realize @"init/next" = ... @"init/v/read" ...
//                          assign @"v/Assign"(@v, @one)
//                          assign @"w/Assign"(@w, @"init/next")
//                          group @init after [@"v/Assign", @"w/Assign"]
//
//===----------------------------------------------------------------------===//

#include "Analysis/NodeGraph.h"
#include "Analysis/ScheduleTable.h"
#include "Transforms/EntryABI.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Graph/UniqueNames.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPANDVARIABLESPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

//===----------------------------------------------------------------------===//
// State layout
//===----------------------------------------------------------------------===//

/// Gives each variable one aligned slot for its flag, then room for its data.
static LogicalResult layOutState(GraphOp graph) {
  constexpr uint64_t maxStateBytes = uint64_t{1} << 62;
  uint64_t offset = 0;
  for (VariableOp variable : graph.getOps<VariableOp>()) {
    RankedTensorType type = variable.getType();
    uint64_t bytes = llvm::divideCeil(type.getElementTypeBitWidth(), 8);
    for (int64_t extent : type.getShape())
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
    if (llvm::SaturatingAdd(offset, bytes) > maxStateBytes)
      return emitError(variable.getLoc())
             << "the variable '" << variable.getSymName()
             << "' is too large: the size of the state overflows";
    variable.setOffset(offset);
    offset += stateAlignment + llvm::alignTo(bytes, stateAlignment);
  }
  graph.setStateBytes(offset ? std::optional(offset) : std::nullopt);
  return success();
}

namespace {

/// The name of the assign that initializes each variable.
using AssignNames = llvm::MapVector<Operation *, FlatSymbolRefAttr>;
/// The name of each copied node's copy.
using CopyNames = DenseMap<Attribute, FlatSymbolRefAttr>;

class VariableExpander {
public:
  VariableExpander(GraphOp graph, ArrayRef<schedule::ScheduleOp> schedules)
      : nodes(graph), names(graph, schedules), schedules(schedules),
        builder(graph.getContext()) {}

  void makeReadsExplicit();
  void expand(InitializerOp initializer);
  LogicalResult expandPresets();

private:
  FlatSymbolRefAttr getValueOf(FlatSymbolRefAttr name);
  FlatSymbolRefAttr findAssign(Operation *node, const AssignNames &assigns);
  SmallVector<Operation *> findNodesToCopy(const AssignNames &assigns);
  Operation *createCopy(Operation *node, StringAttr name);
  void placeCopies(const CopyNames &copies);

  Nodes nodes;
  UniqueNames names;
  ArrayRef<schedule::ScheduleOp> schedules;
  OpBuilder builder;
  /// The read that stands for each variable's direct uses.
  DenseMap<Attribute, FlatSymbolRefAttr> reads;
};

} // namespace

//===----------------------------------------------------------------------===//
// Direct uses
//===----------------------------------------------------------------------===//

/// Returns `name`, or the read that stands for it if it is a variable's.
FlatSymbolRefAttr VariableExpander::getValueOf(FlatSymbolRefAttr name) {
  auto variable = name ? nodes.lookup<VariableOp>(name) : nullptr;
  if (!variable)
    return name;
  FlatSymbolRefAttr &read = reads[name];
  if (!read) {
    builder.setInsertionPointAfter(variable);
    read = FlatSymbolRefAttr::get(nodes.insert(ReadOp::create(
        builder, variable.getLoc(), names.take(name.getValue() + "/read"), name,
        /*last=*/nullptr, /*after=*/nullptr)));
  }
  return read;
}

void VariableExpander::makeReadsExplicit() {
  auto getValuesOf = [&](ArrayAttr list) {
    SmallVector<Attribute> values;
    for (auto name : list.getAsRange<FlatSymbolRefAttr>())
      values.push_back(getValueOf(name));
    return builder.getArrayAttr(values);
  };
  nodes.getGraph().walk([&](Operation *user) {
    TypeSwitch<Operation *>(user)
        .Case<AtOp, PadOp, AliasOp>(
            [&](auto op) { op.setSourceAttr(getValueOf(op.getSourceAttr())); })
        .Case<AssignOp, AssignAddOp, AssignSubOp>(
            [&](auto op) { op.setValueAttr(getValueOf(op.getValueAttr())); })
        .Case([&](PlaceholderOp op) {
          op.setDefaultValueAttr(getValueOf(op.getDefaultValueAttr()));
        })
        .Case([&](VariableOp op) {
          op.setInitialValueAttr(getValueOf(op.getInitialValueAttr()));
        })
        .Case(
            [&](CarryOp op) { op.setStartAttr(getValueOf(op.getStartAttr())); })
        .Case([&](RepeatOp op) {
          op.setNextsAttr(getValuesOf(op.getNexts()));
          op.setUntilAttr(getValueOf(op.getUntilAttr()));
        })
        .Case([&](EntryOp op) {
          op.setFetchesAttr(getValuesOf(op.getFetches()));
        });
  });

  for (schedule::ScheduleOp schedule : schedules)
    schedule.walk([&](Operation *directive) {
      TypeSwitch<Operation *>(directive)
          .Case<schedule::CacheOp, schedule::PrefetchOp>([&](auto op) {
            op.setSourceAttr(getValueOf(op.getSourceAttr()));
          });
    });
}

//===----------------------------------------------------------------------===//
// Initializers
//===----------------------------------------------------------------------===//

/// If `node` reads or assigns a variable that is being initialized, the name of
/// the assign that initializes it.
FlatSymbolRefAttr VariableExpander::findAssign(Operation *node,
                                               const AssignNames &assigns) {
  return TypeSwitch<Operation *, FlatSymbolRefAttr>(node)
      .Case<ReadOp, IsInitializedOp, AssignOpInterface>([&](auto op) {
        return assigns.lookup(nodes.lookup(op.getVariableAttr()));
      })
      .Default(FlatSymbolRefAttr());
}

/// The nodes of which an initializer needs its own copy, in declaration order.
SmallVector<Operation *>
VariableExpander::findNodesToCopy(const AssignNames &assigns) {
  // Find what the initial values need, and who needs each of those nodes.
  SetVector<Operation *> needed;
  DenseMap<Operation *, SmallVector<Operation *>> dependents;
  for (Operation *variable : assigns.keys())
    needed.insert(
        nodes.lookup(cast<VariableOp>(variable).getInitialValueAttr()));
  for (size_t i = 0; i < needed.size(); ++i)
    for (const Dependency &edge : findDependencies(nodes, needed[i])) {
      dependents[edge.node].push_back(needed[i]);
      needed.insert(edge.node);
    }

  // Spread from the uses of the variables to all that depends on them.
  SetVector<Operation *> copied;
  for (Operation *node : needed)
    if (findAssign(node, assigns))
      copied.insert(node);
  for (size_t i = 0; i < copied.size(); ++i) {
    copied.insert_range(dependents[copied[i]]);
    if (auto repeat = dyn_cast<RepeatOp>(copied[i]))
      copied.insert(nodes.lookup(repeat.getLoopAttr()));
  }

  // A shared stage would gain a consumer outside its compute level.
  for (size_t i = 0; i < copied.size(); ++i)
    for (const Dependency &edge : findDependencies(nodes, copied[i]))
      if (isa<graph::StageOp, PadOp, UpdateOp>(edge.node))
        copied.insert(edge.node);

  SmallVector<Operation *> result = copied.takeVector();
  llvm::sort(result,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return result;
}

Operation *VariableExpander::createCopy(Operation *node, StringAttr name) {
  // A copy must not become a feed of its own.
  if (auto placeholder = dyn_cast<PlaceholderOp>(node))
    return AliasOp::create(builder, node->getLoc(), name,
                           placeholder.getDefaultValueAttr(),
                           placeholder.getTypeAttr());
  Operation *copy = builder.clone(*node);
  SymbolTable::setSymbolName(copy, name);
  return copy;
}

/// Keeps a copy from being inlined if its original has a compute level.
void VariableExpander::placeCopies(const CopyNames &copies) {
  if (copies.empty())
    return;
  for (schedule::ScheduleOp schedule : schedules)
    for (auto block : llvm::to_vector(schedule.getOps<schedule::StageOp>())) {
      FlatSymbolRefAttr copy = copies.lookup(block.getStageAttr());
      if (!copy ||
          llvm::none_of(
              block.getOps(),
              llvm::IsaPred<schedule::ComputeRootOp, schedule::ComputeAtOp>))
        continue;
      builder.setInsertionPointToEnd(schedule.getBody());
      builder.setInsertionPointToEnd(
          schedule::StageOp::create(builder, block.getLoc(), copy).getBody());
      schedule::ComputeRootOp::create(builder, block.getLoc());
    }
}

void VariableExpander::expand(InitializerOp initializer) {
  Location loc = initializer.getLoc();
  AssignNames assigns;
  for (VariableOp variable : getInitializedVariables(nodes, initializer))
    assigns[variable] =
        FlatSymbolRefAttr::get(names.take(variable.getSymName() + "/Assign"));

  SmallVector<Operation *> originals = findNodesToCopy(assigns);
  CopyNames copies;
  for (Operation *node : originals)
    copies[Nodes::getRef(node)] = FlatSymbolRefAttr::get(names.take(
        initializer.getSymName() + "/" + Nodes::getName(node).getValue()));
  auto getCopy = [&](FlatSymbolRefAttr name) {
    return copies.lookup_or(name, name);
  };
  AttrTypeReplacer useCopies;
  useCopies.addReplacement([&](FlatSymbolRefAttr name) {
    return std::pair<Attribute, WalkResult>(getCopy(name), WalkResult::skip());
  });

  auto copyOf =
      cast<GraphDialect>(initializer->getDialect())->getCopyOfAttrHelper();
  builder.setInsertionPoint(initializer);
  for (Operation *node : originals) {
    Operation *copy = createCopy(node, getCopy(Nodes::getRef(node)).getAttr());
    useCopies.recursivelyReplaceElementsIn(copy);
    if (FlatSymbolRefAttr assign = findAssign(node, assigns)) {
      SmallVector<Attribute> after = {assign};
      if (ArrayAttr others = getAfterList(copy))
        llvm::append_range(after, others);
      if (auto ordered = dyn_cast<OrderedOpInterface>(copy))
        ordered.setAfterAttr(builder.getArrayAttr(after));
    }
    if (FlatSymbolRefAttr original = copyOf.getAttr(node))
      copyOf.setAttr(copy, original);
    else if (Nodes::isTensor(node))
      copyOf.setAttr(copy, Nodes::getRef(node));
    nodes.insert(copy);
  }

  SmallVector<Attribute> members;
  for (auto [variable, name] : assigns) {
    nodes.insert(AssignOp::create(
        builder, variable->getLoc(), name.getAttr(), Nodes::getRef(variable),
        getCopy(cast<VariableOp>(variable).getInitialValueAttr()),
        /*after=*/nullptr));
    members.push_back(name);
  }
  auto group = GroupOp::create(builder, loc, initializer.getSymNameAttr(),
                               builder.getArrayAttr(members));
  nodes.erase(initializer);
  nodes.insert(group);
  placeCopies(copies);
}

//===----------------------------------------------------------------------===//
// Presets
//===----------------------------------------------------------------------===//

/// Adds the entry that whoever makes a state runs first.
LogicalResult VariableExpander::expandPresets() {
  GraphOp graph = nodes.getGraph();
  auto preset = cast<GraphDialect>(graph->getDialect())->getPresetAttrHelper();
  builder.setInsertionPointToEnd(graph.getBody());
  SmallVector<Attribute> assigns;
  for (VariableOp variable : llvm::to_vector(graph.getOps<VariableOp>())) {
    DenseElementsAttr value = preset.getAttr(variable);
    if (!value)
      continue;
    preset.removeAttr(variable);
    Location loc = variable.getLoc();
    auto constant = ConstantOp::create(
        builder, loc, names.take(variable.getSymName() + "/preset"), value,
        /*after=*/nullptr);
    assigns.push_back(Nodes::getRef(AssignOp::create(
        builder, loc, names.take(variable.getSymName() + "/set"),
        Nodes::getRef(variable), Nodes::getRef(constant), /*after=*/nullptr)));
  }
  if (assigns.empty())
    return success();
  if (Operation *holder = nodes.lookup(presetEntryName))
    return emitError(holder->getLoc())
           << "a graph with presets needs the name '" << presetEntryName
           << "' for the entry that sets them";
  auto all = GroupOp::create(builder, graph.getLoc(), names.take("presets"),
                             builder.getArrayAttr(assigns));
  EntryOp::create(
      builder, graph.getLoc(), presetEntryName, builder.getArrayAttr({}),
      builder.getArrayAttr(Nodes::getRef(all)), /*commits=*/nullptr);
  return success();
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static LogicalResult expandVariables(GraphOp graph,
                                     ArrayRef<schedule::ScheduleOp> schedules) {
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies || failed(layOutState(graph)))
    return failure();

  // An initial value may run after another initializer, which then goes first.
  SmallVector<InitializerOp> initializers;
  for (Operation *node : dependencies->getOrder())
    if (auto initializer = dyn_cast<InitializerOp>(node))
      initializers.push_back(initializer);

  VariableExpander expander(graph, schedules);
  expander.makeReadsExplicit();
  for (InitializerOp initializer : initializers)
    expander.expand(initializer);
  if (failed(expander.expandPresets()))
    return failure();

  // Initial values that need each other only form a cycle now.
  return success(initializers.empty() || succeeded(NodeGraph::create(graph)));
}

namespace {
struct ExpandVariablesPass final
    : weft::impl::ExpandVariablesPassBase<ExpandVariablesPass> {
  void runOnOperation() override {
    ScheduleTable schedules(getOperation());
    for (GraphOp graph : getOperation().getOps<GraphOp>())
      if (failed(expandVariables(graph, schedules.getAll(graph))))
        return signalPassFailure();
  }
};
} // namespace
