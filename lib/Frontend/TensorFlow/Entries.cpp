//===- Entries.cpp - Prunes a graph to its feeds and fetches --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"
#include "Unsupported.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

static void sortByRank(SmallVectorImpl<const Node *> &nodes) {
  llvm::sort(nodes,
             [](const Node *a, const Node *b) { return a->rank < b->rank; });
}

//===----------------------------------------------------------------------===//
// Feeds
//===----------------------------------------------------------------------===//

LogicalResult Importer::addFeed(Port port, const Feed &feed) {
  const Node &node = *port.first;
  std::string name = node.getOutputName(port.second);
  if (fed.contains(port))
    return emitError(node.loc) << "'" << name << "' is fed twice";
  if (node.frame)
    return emitError(node.loc)
           << "cannot feed '" << name << "': it lies in a loop";

  auto declared = table.getDeclaredShape(port);
  if (feed.shape && declared &&
      failed(verifyCompatibleShape(*feed.shape, *declared)))
    return emitError(node.loc)
           << "'" << name << "' has the shape " << formatShape(*declared)
           << ", but is fed the shape " << formatShape(*feed.shape);

  SmallVector<int64_t> shape =
      feed.shape.value_or(declared.value_or(SmallVector<int64_t>()));
  if (!feed.shape && (!declared || !ShapedType::isStaticShape(shape))) {
    std::string problem =
        "'" + name + "' has " +
        (declared ? "the shape " + formatShape(shape) : "an unknown shape");
    if (mode == Mode::Run)
      return emitError(node.loc) << problem << "; say which shape it is fed";
    llvm::replace(shape, ShapedType::kDynamic, int64_t(1));
    emitWarning(node.loc) << problem << ", which becomes " << formatShape(shape)
                          << "; give another with --feed " << name << "=SHAPE";
  }
  if (failed(checkShape(shape, [&] { return node.emitError(); })))
    return failure();

  auto type = RankedTensorType::get(shape, node.getElementType(port.second));
  FlatSymbolRefAttr symbol =
      builder.add(graph::PlaceholderOp::create(builder, node.loc, name, type,
                                               /*estimate=*/nullptr,
                                               /*default_value=*/nullptr),
                  NameKind::Own);
  fed.insert(port);
  placeholders.push_back(symbol);
  folder.addFeed(symbol, feed.getValue);
  define(node, port.second, {symbol, type, {}});
  return success();
}

LogicalResult Importer::addFeeds(ArrayRef<Feed> feeds) {
  for (const Feed &feed : feeds)
    if (failed(addFeed(table.resolve(feed.name, /*isFed=*/true), feed)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// One entry
//===----------------------------------------------------------------------===//

/// A feed replaces one output. Its node still runs if it is needed otherwise.
LogicalResult Importer::importAncestors(ArrayRef<Port> roots) {
  SetVector<const Node *> needed;
  auto addProducers = [&](ArrayRef<Port> ports) {
    for (Port port : ports)
      if (!fed.contains(port))
        needed.insert(port.first);
  };
  addProducers(roots);
  for (size_t i = 0; i < needed.size(); ++i) {
    const Node *node = needed[i];
    addProducers(node->inputs);
    needed.insert_range(node->controls);
  }

  SmallVector<const Node *, 0> nodes = needed.takeVector();
  sortByRank(nodes);
  if (failed(checkSupported(nodes)))
    return failure();
  return success(llvm::all_of(
      nodes, [&](const Node *node) { return succeeded(import(*node)); }));
}

FailureOr<FlatSymbolRefAttr> Importer::fetch(Port port) {
  const Node &node = *port.first;
  if (node.frame)
    return emitError(node.loc)
           << "cannot fetch '" << node.name << "': it lies in a loop";
  if (node.outputTypes.empty()) {
    ArrayRef<Attribute> writes = flows.at(&node).writes;
    if (node.is(Role::NoOp) && writes.size() == 1 && !flows.at(&node).isDead)
      return cast<FlatSymbolRefAttr>(writes.front());
    return builder.add(graph::GroupOp::create(builder, node.loc, node.name,
                                              builder.getArrayAttr(writes)),
                       NameKind::Own);
  }

  Output output = outputs.at(port);
  std::string name = node.getOutputName(port.second);
  if (output.flow.isDead || !output.flow.condition.empty())
    return emitError(node.loc)
           << "cannot fetch '" << name << "': it is in a branch that "
           << (output.flow.isDead ? "is not" : "may not be") << " taken";
  if (!output.variable)
    return output.isOwn ? output.symbol : copy(output, port).symbol;

  // A reference has the value from the end of the run.
  FlatSymbolRefAttr variable = builder.getVariable(*output.variable);
  FlatSymbolRefAttr last = lastAssigns.lookup(*output.variable);
  if (output.isOwn && output.symbol && (!last || last == output.symbol))
    return output.symbol;
  if (!last && variable.getValue() == name)
    return variable;
  return builder.add(graph::ReadOp::create(builder, node.loc, name + "/last",
                                           variable.getValue(), /*last=*/true,
                                           /*after=*/nullptr),
                     NameKind::Generated);
}

FlatSymbolRefAttr Importer::followEffects(Port port, FlatSymbolRefAttr symbol) {
  const Node &node = *port.first;
  std::string name = node.getOutputName(port.second) + "/done";
  SetVector<Attribute> after = effects;
  Operation *op = nullptr;
  if (node.outputTypes.empty()) {
    after.insert(symbol);
    op = graph::GroupOp::create(builder, node.loc, name,
                                builder.getArrayAttr(after.getArrayRef()));
  } else if (Output output = outputs.at(port); output.variable) {
    // Every assign is among the effects.
    op = graph::ReadOp::create(builder, node.loc, name,
                               builder.getVariable(*output.variable).getValue(),
                               /*last=*/false,
                               builder.getArrayAttr(after.getArrayRef()));
  } else {
    ComputeBuilder compute(node.loc, name);
    op = compute
             .finish(compute.getArgument(symbol, output.type), {output.type},
                     builder.getArrayAttr(after.getArrayRef()))
             .release();
  }
  return builder.add(op, NameKind::Generated);
}

LogicalResult Importer::importEntry(const Entry &entry, graph::EntryOp op) {
  auto ports = llvm::map_to_vector(entry.fetches, [&](StringRef name) {
    return table.resolve(name, /*isFed=*/false);
  });
  if (failed(addFeeds(entry.feeds)) || failed(importAncestors(ports)))
    return failure();
  SmallVector<Attribute> fetches;
  for (Port port : ports) {
    FailureOr<FlatSymbolRefAttr> symbol = fetch(port);
    if (failed(symbol))
      return failure();
    fetches.push_back(*symbol);
  }

  DenseSet<Attribute> needed = builder.findNeeded(fetches);
  if (!llvm::set_is_subset(effects, needed)) {
    // A tensor would have to be copied.
    const Port *carrier = llvm::find_if(
        ports, [](Port port) { return port.first->outputTypes.empty(); });
    size_t position = carrier == ports.end() ? 0 : carrier - ports.begin();
    fetches[position] = followEffects(
        ports[position], cast<FlatSymbolRefAttr>(fetches[position]));
  }
  op.setFeedsAttr(builder.getArrayAttr(placeholders));
  op.setFetchesAttr(builder.getArrayAttr(fetches));
  return success();
}

RankedTensorType Importer::inferType(const NodeTable &table, Port port) {
  GraphBuilder builder(table, Weights::LeftOut);
  Importer importer(table, builder, Mode::Run);
  return succeeded(importer.importAncestors(port))
             ? importer.outputs.at(port).type
             : nullptr;
}

//===----------------------------------------------------------------------===//
// All nodes
//===----------------------------------------------------------------------===//

LogicalResult Importer::importAll(ArrayRef<Feed> feeds) {
  if (failed(addFeeds(feeds)))
    return failure();
  auto nodes = llvm::to_vector(llvm::make_pointer_range(table.getNodes()));
  sortByRank(nodes);

  SmallVector<std::pair<const Node *, std::string>> causes;
  size_t numLeftOut = 0;
  for (const Node *node : nodes) {
    bool hasInputs = llvm::all_of(node->inputs,
                                  [&](Port p) {
                                    return outputs.contains(p) ||
                                           p.first->is(Role::NextIteration);
                                  }) &&
                     llvm::all_of(node->controls, [&](const Node *c) {
                       return flows.contains(c);
                     });
    std::string cause = findUnsupported(*node);
    if (!cause.empty())
      cause = "'" + node->name.str() + "': " + cause + " is not supported";
    if (hasInputs && cause.empty()) {
      ScopedDiagnosticHandler keepError(
          builder.getContext(), [&](Diagnostic &diagnostic) {
            if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
              return failure();
            cause = diagnostic.str();
            return success();
          });
      if (succeeded(import(*node)))
        continue;
    }
    ++numLeftOut;
    if (!cause.empty())
      causes.emplace_back(node, cause);
  }
  abandonOpenLoops();
  if (numLeftOut == 0)
    return success();

  InFlightDiagnostic warning = emitWarning(table.getLoc());
  warning << "left out " << numLeftOut << " of " << nodes.size()
          << " nodes: " << causes.size()
          << " that cannot be imported, and those that need them";
  constexpr size_t maxNotes = 20;
  for (const auto &[node, cause] : ArrayRef(causes).take_front(maxNotes))
    warning.attachNote(node->loc) << cause;
  return success();
}
