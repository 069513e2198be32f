//===- Graph.cpp - A TensorFlow graph and its endpoints -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Importer.h"

#include "Support/Suggestions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

Graph::Graph(std::unique_ptr<NodeTable> nodes) : nodes(std::move(nodes)) {}
Graph::~Graph() = default;

bool Graph::isGraphFile(StringRef path) {
  return llvm::is_contained({".pb", ".pbtxt", ".meta"},
                            llvm::sys::path::extension(path).lower());
}

std::shared_ptr<const Graph> Graph::parse(llvm::MemoryBufferRef file,
                                          MLIRContext &context,
                                          llvm::vfs::FileSystem *files) {
  context.loadDialect<affine::AffineDialect, arith::ArithDialect,
                      cf::ControlFlowDialect, graph::GraphDialect,
                      linalg::LinalgDialect, math::MathDialect,
                      tensor::TensorDialect>();
  std::unique_ptr<NodeTable> nodes = NodeTable::create(file, context, files);
  return std::shared_ptr<const Graph>(nodes ? new Graph(std::move(nodes))
                                            : nullptr);
}

StringRef Graph::getName() const { return nodes->getName(); }
Location Graph::getLoc() const { return nodes->getLoc(); }
ArrayRef<Variable> Graph::getVariables() const { return nodes->getVariables(); }

ArrayRef<std::string> Graph::getWeightFiles() const {
  return nodes->getWeightFiles();
}

std::vector<Signature> Graph::getSignatures() const {
  return nodes->describeSignatures();
}

bool Graph::hasNode(StringRef name) const {
  return nodes->resolve(name, /*isFed=*/false).first;
}

//===----------------------------------------------------------------------===//
// Endpoints
//===----------------------------------------------------------------------===//

static size_t countEndpoints(const Node &node) {
  return std::max<size_t>(node.outputTypes.size(), 1);
}

static Endpoint describe(const NodeTable &table, Port port) {
  using Kind = Endpoint::Kind;
  auto [node, position] = port;
  Kind kind = Kind::OtherTensor;
  if (node->outputTypes.empty())
    kind = Kind::Action;
  else if (node->isVariable())
    kind = Kind::Variable;
  else if (node->is(Role::Placeholder) ||
           node->is(Role::PlaceholderWithDefault))
    kind = Kind::Placeholder;

  Builder builder(table.getContext());
  Endpoint endpoint = {builder.getStringAttr(node->getOutputName(position)),
                       kind, node->loc, node->getElementType(position)};
  if (auto shape = table.getDeclaredShape(port);
      shape && llvm::all_of(*shape, [](int64_t extent) {
        return extent >= 0 || ShapedType::isDynamic(extent);
      }))
    endpoint.shape = builder.getDenseI64ArrayAttr(*shape).asArrayRef();
  endpoint.isOutput = !node->isUsed;
  return endpoint;
}

std::vector<Endpoint> Graph::getEndpoints() const {
  std::vector<Endpoint> endpoints;
  for (const Node &node : nodes->getNodes())
    for (unsigned position : llvm::seq<unsigned>(countEndpoints(node)))
      endpoints.push_back(describe(*nodes, {&node, position}));
  return endpoints;
}

static FailureOr<Port> findPort(const NodeTable &table, StringRef name,
                                StringRef verb) {
  bool isFed = verb == "feed";
  auto [node, position] = table.resolve(name, isFed);
  if (Port keyed = table.lookupInSignatures(name, isFed);
      keyed.first && skipIdentities(keyed) != skipIdentities({node, position}))
    return emitError(node->loc)
           << "cannot " << verb << " '" << name
           << "': it names a node, and in a signature another tensor; write '"
           << node->name << ":" << position << "' or '" << keyed.first->name
           << ":" << keyed.second << "'";
  if (node && position < countEndpoints(*node))
    return Port(node, position);
  InFlightDiagnostic error = emitError(node ? node->loc : table.getLoc());
  error << "the graph '" << table.getName().getValue() << "' has no node '"
        << name << "' to " << verb;
  if (node)
    return error << ": '" << node->name << "' has no output " << position;
  SmallVector<StringRef> names;
  for (const Signature &signature : table.describeSignatures())
    names.append(isFed ? signature.inputs : signature.outputs);
  for (const Node &other : table.getNodes())
    names.push_back(other.name);
  suggestNames(error, name, names, "nodes");
  return error;
}

FailureOr<Endpoint> Graph::findFeed(StringRef name) const {
  FailureOr<Port> port = findPort(*nodes, name, "feed");
  if (failed(port))
    return failure();
  auto [node, position] = *port;
  if (node->getElementType(position))
    return describe(*nodes, *port);
  InFlightDiagnostic error = emitError(node->loc);
  error << "cannot feed '" << name << "': ";
  if (!node->defect.empty())
    return error << node->defect;
  if (node->outputTypes.empty())
    return error << "a " << node->getOp()
                 << " is not a tensor and has no shape";
  return error << "its type " << getTypeName(node->outputTypes[position])
               << " is not supported";
}

FailureOr<Endpoint> Graph::findFetch(StringRef name) const {
  FailureOr<Port> port = findPort(*nodes, name, "fetch");
  if (failed(port))
    return failure();
  return describe(*nodes, *port);
}

//===----------------------------------------------------------------------===//
// Importing
//===----------------------------------------------------------------------===//

static LogicalResult checkNames(const Graph &graph, const Entry &entry) {
  for (const Feed &feed : entry.feeds)
    if (failed(graph.findFeed(feed.name)))
      return failure();
  for (StringRef fetch : entry.fetches)
    if (failed(graph.findFetch(fetch)))
      return failure();
  return success();
}

static OwningOpRef<graph::GraphOp>
importEntries(const Graph &graph, const NodeTable &table,
              ArrayRef<Entry> entries, Importer::Mode mode, Weights weights) {
  GraphBuilder builder(table, weights);
  auto ops = llvm::map_to_vector(entries, [&](const Entry &entry) {
    return builder.addEntry(entry.name);
  });
  for (auto [entry, op] : llvm::zip(entries, ops))
    if (failed(checkNames(graph, entry)) ||
        failed(Importer(table, builder, mode).importEntry(entry, op)))
      return nullptr;
  return builder.finish();
}

OwningOpRef<graph::GraphOp> Graph::import(ArrayRef<Entry> entries,
                                          Weights weights) const {
  return importEntries(*this, *nodes, entries, Importer::Mode::Run, weights);
}

OwningOpRef<graph::GraphOp> Graph::translate(ArrayRef<Entry> entries) const {
  Entry entry = entries.empty() ? Entry() : entries.front();
  if (entries.size() > 1 || !entry.fetches.empty())
    return importEntries(*this, *nodes, entries, Importer::Mode::Translate,
                         Weights::Included);
  GraphBuilder builder(*nodes, Weights::Included);
  if (failed(checkNames(*this, entry)) ||
      failed(Importer(*nodes, builder, Importer::Mode::TranslateAll)
                 .importAll(entry.feeds)))
    return nullptr;
  return builder.finish();
}
