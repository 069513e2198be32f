//===- TensorFlowSource.cpp - Runs of a TensorFlow graph ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/TensorFlow.h"
#include "GraphSource.h"
#include "Session/Program.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Each run is imported anew, for the shapes of its feeds.
class TensorFlowSource final : public GraphSource {
public:
  explicit TensorFlowSource(const Program &program);

  StringRef getName() const override { return graph.getName(); }
  Location getLoc() const override { return graph.getLoc(); }
  std::vector<Endpoint> getEndpoints() const override;
  std::vector<DeclaredEntry> getEntries() const override;
  std::vector<Variable> getVariables() const override;
  bool hasNode(StringRef name) const override { return graph.hasNode(name); }
  FailureOr<Endpoint> findFeed(StringRef name) const override;
  FailureOr<Endpoint> findFetch(StringRef name) const override;
  Module buildModule(const Request &request) const override;

private:
  Program program;
  const tensorflow::Graph &graph;
  /// What the importer calls each endpoint, and the type of its elements.
  DenseMap<StringRef, Type> elementTypes;
};
} // namespace

TensorFlowSource::TensorFlowSource(const Program &program)
    : program{program.module.get().clone(), program.tensorFlow},
      graph(*program.tensorFlow) {
  for (const tensorflow::Endpoint &endpoint : graph.getEndpoints())
    elementTypes[endpoint.name] = endpoint.element;
}

std::unique_ptr<GraphSource> GraphSource::fromTensorFlow(const Program &program,
                                                         StringRef graph) {
  StringRef name = program.tensorFlow->getName();
  if (graph.empty() || graph == name)
    return std::make_unique<TensorFlowSource>(program);
  InFlightDiagnostic diag = emitError(program.module.get().getLoc())
                            << "the program has no graph '" << graph << "'";
  diag.attachNote(program.tensorFlow->getLoc())
      << "it has the graph '" << name << "'";
  return nullptr;
}

static Endpoint::Kind convert(tensorflow::Endpoint::Kind kind) {
  switch (kind) {
  case tensorflow::Endpoint::Kind::Placeholder:
    return Endpoint::Kind::Placeholder;
  case tensorflow::Endpoint::Kind::Variable:
    return Endpoint::Kind::Variable;
  case tensorflow::Endpoint::Kind::OtherTensor:
    return Endpoint::Kind::OtherTensor;
  case tensorflow::Endpoint::Kind::Action:
    return Endpoint::Kind::Action;
  }
  llvm_unreachable("unknown kind");
}

static Endpoint convert(const tensorflow::Endpoint &endpoint) {
  return {endpoint.name,
          convert(endpoint.kind),
          endpoint.loc,
          endpoint.element ? ElementType::get(endpoint.element) : std::nullopt,
          endpoint.shape,
          endpoint.isOutput};
}

static FailureOr<Endpoint>
convert(const FailureOr<tensorflow::Endpoint> &endpoint) {
  if (failed(endpoint))
    return failure();
  return convert(*endpoint);
}

std::vector<Endpoint> TensorFlowSource::getEndpoints() const {
  std::vector<Endpoint> endpoints;
  for (const tensorflow::Endpoint &endpoint : graph.getEndpoints())
    endpoints.push_back(convert(endpoint));
  return endpoints;
}

std::vector<GraphSource::Variable> TensorFlowSource::getVariables() const {
  std::vector<Variable> variables;
  for (const tensorflow::Variable &variable : graph.getVariables())
    variables.push_back({variable.name, variable.type, variable.loc,
                         variable.isCounter, variable.saved});
  return variables;
}

std::vector<DeclaredEntry> TensorFlowSource::getEntries() const {
  std::vector<DeclaredEntry> entries;
  for (const auto &[name, inputs, outputs] : graph.getSignatures())
    entries.push_back(
        {name, getLoc(), inputs, outputs, name == "serving_default"});
  return entries;
}

FailureOr<Endpoint> TensorFlowSource::findFeed(StringRef name) const {
  return convert(graph.findFeed(name));
}

FailureOr<Endpoint> TensorFlowSource::findFetch(StringRef name) const {
  return convert(graph.findFetch(name));
}

static DenseElementsAttr toAttribute(const Tensor &value, Type element) {
  SmallVector<APInt> bits;
  for (int64_t index : llvm::seq(value.getNumElements()))
    bits.emplace_back(element.getIntOrFloatBitWidth(), value.getBits(index));
  Type integer =
      IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth());
  return DenseElementsAttr::get(
             RankedTensorType::get(value.getShape(), integer), bits)
      .bitcast(element);
}

GraphSource::Module
TensorFlowSource::buildModule(const Request &request) const {
  Module module{nullptr, SmallVector<Dependence>(request.feeds.size(),
                                                 Dependence::Shape)};
  // A bare name could be a signature's too.
  auto getOutputName = [&](const Endpoint &node) {
    std::string first = (node.name + ":0").str();
    return graph.hasNode(first) ? first : node.name.str();
  };
  tensorflow::Entry entry{"run", {}, {}};
  for (auto [node, value, dependence] :
       llvm::zip_equal(request.feeds, request.values, module.dependences)) {
    tensorflow::Feed &feed = entry.feeds.emplace_back();
    feed.name = getOutputName(node);
    if (!value)
      continue;
    feed.shape.emplace(value->getShape());
    if (!value->getBytes().data())
      continue;
    feed.getValue = [value = value, dependence = &dependence,
                     element = elementTypes.at(node.name)] {
      *dependence = Dependence::Value;
      return toAttribute(*value, element);
    };
  }
  for (const Endpoint &fetch : request.fetches)
    entry.fetches.push_back(getOutputName(fetch));
  module.op = importEntries(program, entry, tensorflow::Weights::LeftOut);
  return module;
}
