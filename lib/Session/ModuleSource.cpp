//===- ModuleSource.cpp - Runs of a graph in MLIR -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/NodeGraph.h"
#include "Analysis/TensorTable.h"
#include "Dialect/Graph/Nodes.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "GraphSource.h"
#include "Session/Program.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Each run is the whole graph under another entry, and serves all shapes.
class ModuleSource final : public GraphSource {
public:
  ModuleSource(OwningOpRef<ModuleOp> module, bool isFunction);

  StringRef getName() const override { return nodes.getGraph().getSymName(); }
  Location getLoc() const override { return nodes.getGraph().getLoc(); }
  std::vector<Endpoint> getEndpoints() const override;
  std::vector<DeclaredEntry> getEntries() const override;
  std::vector<Variable> getVariables() const override;
  bool hasNode(StringRef name) const override { return nodes.lookup(name); }
  FailureOr<Endpoint> findFeed(StringRef name) const override;
  FailureOr<Endpoint> findFetch(StringRef name) const override;
  Module buildModule(const Request &request) const override;

private:
  Endpoint describe(Operation *node) const;

  OwningOpRef<ModuleOp> module;
  graph::Nodes nodes;
  /// The nodes that another one uses, and that no entry fetches.
  DenseSet<StringRef> innerNodes;
  bool isFunction;
  /// The modules leave these out, since a session writes them itself.
  DenseMap<Operation *, std::string> presets;
};
} // namespace

/// One byte for each `i1`.
static std::string getBytes(DenseElementsAttr value) {
  if (value.getElementType().isInteger(1))
    return {value.value_begin<bool>(), value.value_end<bool>()};
  std::string bytes;
  for (int64_t left = value.isSplat() ? value.size() : 1; left > 0; --left)
    bytes.append(value.getRawData().data(), value.getRawData().size());
  return bytes;
}

ModuleSource::ModuleSource(OwningOpRef<ModuleOp> module, bool isFunction)
    : module(std::move(module)),
      nodes(cast<graph::GraphOp>(this->module->getBody()->front())),
      isFunction(isFunction) {
  auto preset = cast<graph::GraphDialect>(nodes.getGraph()->getDialect())
                    ->getPresetAttrHelper();
  for (auto variable : nodes.getGraph().getOps<graph::VariableOp>())
    if (DenseElementsAttr value = preset.getAttr(variable)) {
      presets[variable] = getBytes(value);
      preset.removeAttr(variable);
    }
  if (auto uses = SymbolTable::getSymbolUses(&nodes.getGraph()->getRegion(0)))
    for (SymbolTable::SymbolUse use : *uses)
      innerNodes.insert(use.getSymbolRef().getRootReference());
  for (const DeclaredEntry &entry : ModuleSource::getEntries())
    for (StringRef fetch : entry.fetches)
      innerNodes.erase(fetch);
}

std::unique_ptr<GraphSource> GraphSource::fromModule(ModuleOp program,
                                                     StringRef graph) {
  OwningOpRef<ModuleOp> module = extractGraph(program, graph);
  if (!module)
    return nullptr;
  bool isFunction = !program.lookupSymbol<graph::GraphOp>(
      SymbolTable::getSymbolName(&module->front()));
  return std::make_unique<ModuleSource>(std::move(module), isFunction);
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

static bool isFetchable(Operation *node) {
  return graph::Nodes::isTensor(node) ||
         isa<graph::GroupOp, graph::InitializerOp>(node);
}

/// Finds the node to feed or to fetch. An error lists the nodes that would do,
/// the most similar names first.
static Operation *findNode(const graph::Nodes &nodes, StringRef name,
                           StringRef verb,
                           function_ref<bool(Operation *)> isSuitable) {
  Operation *node = nodes.lookup(name);
  if (node && isSuitable(node))
    return node;

  graph::GraphOp graph = nodes.getGraph();
  InFlightDiagnostic diag = emitError(node ? node->getLoc() : graph.getLoc());
  if (node)
    diag << "cannot " << verb << " '" << name << "': a '" << node->getName()
         << "' is not a tensor and has no shape";
  else
    diag << "the graph '" << graph.getSymName() << "' has no node '" << name
         << "' to " << verb;

  SmallVector<std::pair<unsigned, StringRef>> candidates;
  for (Operation &other : *graph.getBody()) {
    if (!isSuitable(&other))
      continue;
    StringRef otherName = graph::Nodes::getName(&other);
    candidates.emplace_back(name.edit_distance(otherName), otherName);
  }
  if (candidates.empty())
    return nullptr;
  llvm::sort(candidates);
  constexpr size_t maxListed = 12;
  Diagnostic &note = diag.attachNote() << "you can " << verb << " ";
  llvm::interleaveComma(
      ArrayRef(candidates).take_front(maxListed), note,
      [&](auto candidate) { note << "'" << candidate.second << "'"; });
  if (candidates.size() > maxListed)
    note << " and " << candidates.size() - maxListed << " more";
  return nullptr;
}

Endpoint ModuleSource::describe(Operation *node) const {
  using Kind = Endpoint::Kind;
  Endpoint endpoint{graph::Nodes::getName(node), Kind::Action, node->getLoc()};
  endpoint.isOutput = !innerNodes.contains(endpoint.name);
  RankedTensorType type = nodes.getTensorType(node);
  if (!type)
    return endpoint;
  endpoint.kind =
      TypeSwitch<Operation *, Kind>(node)
          .Case([](graph::PlaceholderOp) { return Kind::Placeholder; })
          .Case([](graph::VariableOp) { return Kind::Variable; })
          .Default(Kind::OtherTensor);
  endpoint.element = ElementType::of(type);
  endpoint.shape = type.getShape();
  endpoint.takesBits = isFunction && endpoint.element->isSigned();
  return endpoint;
}

std::vector<Endpoint> ModuleSource::getEndpoints() const {
  std::vector<Endpoint> endpoints;
  for (Operation &node : *nodes.getGraph().getBody())
    if (isFetchable(&node))
      endpoints.push_back(describe(&node));
  return endpoints;
}

std::vector<DeclaredEntry> ModuleSource::getEntries() const {
  auto getNames = [](ArrayAttr list) {
    SmallVector<StringRef> names;
    if (list)
      llvm::append_range(names, list.getAsValueRange<FlatSymbolRefAttr>());
    return names;
  };
  std::vector<DeclaredEntry> entries;
  for (auto entry : nodes.getGraph().getOps<graph::EntryOp>())
    entries.push_back({entry.getSymName(), entry.getLoc(),
                       getNames(entry.getFeedsAttr()),
                       getNames(entry.getFetches())});
  return entries;
}

std::vector<GraphSource::Variable> ModuleSource::getVariables() const {
  std::vector<Variable> variables;
  for (auto op : nodes.getGraph().getOps<graph::VariableOp>()) {
    variables.push_back({op.getSymName(), op.getType(), op.getLoc()});
    if (auto preset = presets.find(op); preset != presets.end())
      variables.back().preset = preset->second;
  }
  return variables;
}

FailureOr<Endpoint> ModuleSource::findFeed(StringRef name) const {
  if (Operation *node = findNode(nodes, name, "feed", graph::Nodes::isTensor))
    return describe(node);
  return failure();
}

FailureOr<Endpoint> ModuleSource::findFetch(StringRef name) const {
  if (Operation *node = findNode(nodes, name, "fetch", isFetchable))
    return describe(node);
  return failure();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// Whether the automatic scheduler has a say in the schedule called `name`.
static bool isAutomatic(ModuleOp module, StringRef name) {
  for (auto schedule : module.getOps<schedule::ScheduleOp>())
    if (name.empty() || schedule.getName() == name)
      return !schedule.getOps<schedule::AutoOp>().empty();
  return name != schedule::ScheduleOp::noneName;
}

/// The part of a tensor that a schedule for windows is tuned to.
static SmallVector<int64_t> getLikelyPart(RankedTensorType type,
                                          ArrayRef<int64_t> whole) {
  constexpr double maxElements = 1 << 22;
  SmallVector<int64_t> part(whole);
  while (llvm::product_of(part, 1.0) > maxElements)
    *llvm::max_element(part) /= 2;
  for (auto [extent, declared] : llvm::zip_equal(part, type.getShape()))
    if (ShapedType::isStatic(declared))
      extent = declared;
  return part;
}

/// Makes the feeds' own sizes the estimates, and returns what depends on them.
static SmallVector<GraphSource::Dependence>
estimateFromFeeds(const graph::Nodes &nodes,
                  const GraphSource::Request &request) {
  SmallVector<GraphSource::Dependence> dependences(request.feeds.size());
  DenseSet<Operation *> fed;
  for (auto [feed, value, dependence] :
       llvm::zip_equal(request.feeds, request.values, dependences)) {
    auto placeholder = nodes.lookup<graph::PlaceholderOp>(feed.name);
    if (!placeholder)
      continue;
    fed.insert(placeholder);
    RankedTensorType type = placeholder.getType();
    if (value && !type.hasStaticShape()) {
      SmallVector<int64_t> shape(value->getShape());
      placeholder.setEstimate(request.windows ? getLikelyPart(type, shape)
                                              : shape);
      dependence = GraphSource::Dependence::Size;
    } else if (value && type.getRank() == 0 &&
               type.getElementType().isInteger()) {
      placeholder.setEstimate(
          llvm::SignExtend64(value->getBits(0), type.getElementTypeBitWidth()));
    }
  }
  // The run does not need these, or else it fails.
  for (auto placeholder : nodes.getGraph().getOps<graph::PlaceholderOp>())
    if (!fed.contains(placeholder) && !placeholder.getEstimate() &&
        !placeholder.getDefaultValue())
      placeholder.setEstimate(llvm::map_to_vector(
          placeholder.getType().getShape(),
          [](int64_t extent) { return std::max<int64_t>(extent, 1); }));
  return dependences;
}

static RankedTensorType withChannels(RankedTensorType type, int64_t channels) {
  SmallVector<int64_t> shape(type.getShape());
  shape.back() = channels;
  return type.clone(shape);
}

/// Makes a short last extent static, in large feeds and in what is realized.
/// Vectors can then run along whole pixels.
static void fixChannels(const graph::Nodes &nodes,
                        const GraphSource::Request &request,
                        MutableArrayRef<GraphSource::Dependence> dependences) {
  constexpr int64_t maxChannels = 4, minElements = 1 << 14;
  auto lacksChannels = [](RankedTensorType type) {
    return type.getRank() > 1 && type.isDynamicDim(type.getRank() - 1);
  };
  graph::GraphOp graph = nodes.getGraph();
  // These repeat the types of their sources. Static extents could also change
  // the order in which a gradient sums.
  if (llvm::any_of(graph.getOps(),
                   llvm::IsaPred<graph::ComputeOp, graph::AliasOp,
                                 graph::CarryOp, graph::GradientOp>))
    return;
  DenseSet<Operation *> fed;
  bool hasChanged = false;
  for (auto [feed, value, dependence] :
       llvm::zip_equal(request.feeds, request.values, dependences)) {
    fed.insert(nodes.lookup(feed.name));
    auto placeholder = nodes.lookup<graph::PlaceholderOp>(feed.name);
    if (!placeholder || !value || placeholder.getDefaultValue() ||
        !lacksChannels(placeholder.getType()) ||
        value->getNumElements() < minElements ||
        value->getShape().back() > maxChannels)
      continue;
    placeholder.setType(
        withChannels(placeholder.getType(), value->getShape().back()));
    dependence = GraphSource::Dependence::Channels;
    hasChanged = true;
  }

  // The compiler reports whatever is wrong here.
  ScopedDiagnosticHandler silence(graph.getContext(),
                                  [](Diagnostic &) { return success(); });
  std::optional<NodeGraph> order;
  if (hasChanged)
    order = NodeGraph::create(graph);
  if (!order)
    return;
  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  for (Operation *node : order->getOrder()) {
    auto realize = dyn_cast<graph::RealizeOp>(node);
    if (!realize || fed.contains(node) || !lacksChannels(realize.getType()))
      continue;
    std::optional<Expr> last = tensors.evaluate(
        cast<graph::ExtentAttr>(realize.getExtents().getValue().back()),
        realize.getLoc());
    if (!last || last->getConstant().value_or(0) < 1)
      continue;
    realize.setType(withChannels(realize.getType(), last->getOffset()));
    TensorInfo info = *tensors.lookup(realize.getSymNameAttr());
    info.extents.back() = *last;
    tensors.add(realize.getSymNameAttr(), info);
  }
}

GraphSource::Module ModuleSource::buildModule(const Request &request) const {
  OwningOpRef<ModuleOp> copy = module.get().clone();
  auto graph = cast<graph::GraphOp>(copy->getBody()->front());
  graph::Nodes copiedNodes(graph);
  for (auto entry : llvm::make_early_inc_range(graph.getOps<graph::EntryOp>()))
    copiedNodes.erase(entry);

  OpBuilder builder(graph.getContext());
  auto refer = [&](ArrayRef<Endpoint> endpoints) {
    return builder.getArrayAttr(llvm::map_to_vector(
        endpoints, [&](const Endpoint &endpoint) -> Attribute {
          return FlatSymbolRefAttr::get(builder.getContext(), endpoint.name);
        }));
  };
  copiedNodes.insert(graph::EntryOp::create(
      builder, getLoc(), "run", refer(request.feeds), refer(request.fetches),
      /*commits=*/nullptr));
  SmallVector<Dependence> dependences(request.feeds.size(), Dependence::None);
  if (isAutomatic(*copy, request.schedule)) {
    dependences = estimateFromFeeds(copiedNodes, request);
    fixChannels(copiedNodes, request, dependences);
  }
  return {std::move(copy), dependences};
}
