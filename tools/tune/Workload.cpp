//===- Workload.cpp - The run that is tuned -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workload.h"

#include "Analysis/NodeGraph.h"
#include "Common/Bindings.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

#include <random>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tune;

using Feeds = std::vector<std::pair<StringRef, Tensor>>;

SmallVector<Feed> Workload::getFeeds() const {
  return llvm::map_to_vector(
      feeds, [](const auto &feed) { return Feed{feed.first, &feed.second}; });
}

/// Floats lie between 0 and 1. Narrow integers may be pixels, and span their
/// range. Wide ones may be indices, and are small.
static llvm::Expected<Tensor> makeRandom(ElementType type,
                                         ArrayRef<int64_t> shape, size_t seed) {
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (!tensor)
    return tensor;
  uint64_t mask = type.isBool()          ? 1
                  : type.getBytes() <= 2 ? (1 << 8 * type.getBytes()) - 1
                                         : 3;
  std::mt19937 random(seed);
  for (int64_t index : llvm::seq(tensor->getNumElements())) {
    if (type.isFloat())
      tensor->setFloat(index, std::ldexp(random(), -32));
    else
      tensor->setBits(index, random() & mask);
  }
  return tensor;
}

static bool isFed(const Feeds &feeds, StringRef name) {
  return llvm::is_contained(llvm::make_first_range(feeds), name);
}

static LogicalResult addFeed(Feeds &feeds, StringRef name, Location loc,
                             llvm::Expected<Tensor> value) {
  if (!value)
    return emitError(loc) << "cannot feed '" << name
                          << "': " << toString(value.takeError());
  feeds.emplace_back(name, std::move(*value));
  return success();
}

/// The shape to make up a value in, unless the placeholder has a default, or a
/// value that may decide sizes.
static std::optional<ArrayRef<int64_t>> findShape(const Endpoint &node,
                                                  ModuleOp source) {
  if (node.kind != Endpoint::Kind::Placeholder || !node.element || !node.shape)
    return std::nullopt;
  graph::PlaceholderOp placeholder;
  if (source)
    placeholder = SymbolTable::lookupNearestSymbolFrom<graph::PlaceholderOp>(
        &source.getBody()->front(),
        StringAttr::get(source.getContext(), node.name));
  if ((placeholder && placeholder.getDefaultValue()) ||
      (node.shape->empty() && !node.element->isFloat()))
    return std::nullopt;
  if (ShapedType::isStaticShape(*node.shape))
    return node.shape;
  return placeholder ? placeholder.getEstimate() : std::nullopt;
}

static FailureOr<Feeds> readFeeds(CompiledGraph &graph, ModuleOp source,
                                  const WorkloadFlags &flags) {
  Feeds feeds;
  for (StringRef argument : flags.feeds) {
    auto [name, text] = splitBinding(argument, graph);
    FailureOr<Endpoint> node = graph.findFeed(name);
    if (failed(node))
      return failure();
    if (text.empty())
      return emitError(node->loc)
             << "cannot feed '" << name << "': write --feed " << name
             << "=FILE or --feed " << name << "=LITERAL";
    if (failed(addFeed(feeds, node->name, node->loc, readValue(text, *node))))
      return failure();
  }
  for (const Endpoint &node : graph.getEndpoints())
    if (auto shape = findShape(node, source);
        shape && !isFed(feeds, node.name) &&
        failed(addFeed(feeds, node.name, node.loc,
                       makeRandom(*node.element, *shape, feeds.size()))))
      return failure();
  return feeds;
}

/// Feeds the variables, so that all runs start alike.
static LogicalResult addVariables(Workload &workload, graph::GraphOp graph,
                                  graph::EntryOp entry) {
  for (auto variable : graph.getOps<graph::VariableOp>())
    if (!isFed(workload.feeds, variable.getSymName()) &&
        failed(addFeed(workload.feeds, variable.getSymName(), variable.getLoc(),
                       makeRandom(ElementType::of(variable.getType()),
                                  variable.getType().getShape(),
                                  workload.feeds.size()))))
      return failure();

  graph::Nodes nodes(graph);
  SetVector<Operation *> needed;
  needed.insert(entry);
  SetVector<StringRef> assigned;
  for (size_t next = 0; next < needed.size(); ++next) {
    if (auto assign = dyn_cast<graph::AssignOpInterface>(needed[next]))
      assigned.insert(assign.getVariableAttr().getValue());
    for (const Dependency &edge : findDependencies(nodes, needed[next]))
      if (!isFed(workload.feeds, graph::Nodes::getName(edge.node)))
        needed.insert(edge.node);
  }
  llvm::append_range(workload.variables, assigned);
  return success();
}

FailureOr<Workload> Workload::create(const Program &program,
                                     const WorkloadFlags &flags,
                                     const SessionOptions &options) {
  std::shared_ptr<CompiledGraph> compiled =
      CompiledGraph::create(program, options);
  if (!compiled)
    return failure();
  OwningOpRef<ModuleOp> source;
  if (!program.tensorFlow)
    source = extractGraph(program.module.get(), options.graph);
  std::optional<Feeds> given = readFeeds(*compiled, source.get(), flags);
  if (!given)
    return failure();

  SmallVector<StringRef> fetches(flags.fetches.begin(), flags.fetches.end());
  if (!flags.entry.empty() || fetches.empty()) {
    std::optional<DeclaredEntry> entry = findEntry(*compiled, flags.entry);
    if (!entry)
      return failure();
    llvm::append_range(fetches, entry->fetches);
  }
  if (fetches.empty())
    return emitError(compiled->getLoc(), "the run fetches nothing");
  const CompiledGraph::Signature *signature = compiled->resolve(
      llvm::to_vector(llvm::make_first_range(*given)), fetches);
  if (!signature)
    return failure();

  SmallVector<const Tensor *> values;
  for (auto [node, position] :
       llvm::zip_equal(signature->feeds, signature->feedPositions)) {
    const Tensor &value = (*given)[position].second;
    if (node.shape &&
        failed(verifyCompatibleShape(*node.shape, value.getShape())))
      return emitError(node.loc)
             << "'" << node.name << "' has the shape "
             << formatShape(*node.shape) << ", but its feed has "
             << formatShape(value.getShape());
    values.push_back(&value);
  }
  Workload workload;
  workload.module = compiled->buildModule(*signature, values);
  if (!workload.module)
    return failure();

  // An importer may give the nodes other names.
  auto graph = cast<graph::GraphOp>(workload.module->getBody()->front());
  graph::EntryOp entry = *graph.getOps<graph::EntryOp>().begin();
  for (auto [name, position] : llvm::zip_equal(
           entry.getFeedsAttr().getAsValueRange<FlatSymbolRefAttr>(),
           signature->feedPositions))
    workload.feeds.emplace_back(name, std::move((*given)[position].second));
  llvm::append_range(workload.fetches,
                     entry.getFetches().getAsValueRange<FlatSymbolRefAttr>());
  if (failed(addVariables(workload, graph, entry)))
    return failure();
  return workload;
}
