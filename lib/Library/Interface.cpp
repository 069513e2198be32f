//===- Interface.cpp - What a library offers to C -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Library/Interface.h"

#include "Dialect/Graph/Nodes.h"
#include "Transforms/EntryABI.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft;

std::string weft::toIdentifier(StringRef name) {
  auto isLegal = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::string identifier;
  for (auto [position, c] : llvm::enumerate(name)) {
    if (isLegal(c))
      identifier += c;
    else if (position == 0 || isLegal(name[position - 1]))
      identifier += '_';
  }
  return identifier;
}

std::string GraphSignature::getCName(StringRef member, StringRef suffix) const {
  return "weft_" + toIdentifier(name) + "_" + toIdentifier(member) +
         suffix.str();
}

const EntrySignature *GraphSignature::findPresetEntry() const {
  auto found = llvm::find_if(entries, [](const EntrySignature &entry) {
    return entry.name == presetEntryName && entry.feeds.empty() &&
           entry.outputs.empty();
  });
  return found == entries.end() || variables.empty() ? nullptr : &*found;
}

std::string GraphSignature::getLoweredName(const EntrySignature &entry,
                                           StringRef suffix) const {
  return (name + "_" + entry.name + suffix).str();
}

//===----------------------------------------------------------------------===//
// Recording
//===----------------------------------------------------------------------===//

namespace {
class InterfaceRecorder final : public PassInstrumentation {
public:
  explicit InterfaceRecorder(Interface &interface) : interface(interface) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (pass->getArgument() == "weft-prune-to-entries")
      for (auto graph : cast<ModuleOp>(op).getOps<graph::GraphOp>())
        recordWhole(graph);
    else if (pass->getArgument() == "weft-emit-entries")
      for (auto graph : cast<ModuleOp>(op).getOps<graph::GraphOp>())
        recordPruned(graph);
  }

private:
  void recordWhole(graph::GraphOp graph);
  void recordPruned(graph::GraphOp graph);

  Interface &interface;
  DenseMap<StringRef, size_t> positions;
};
} // namespace

static TensorSignature describe(const graph::Nodes &nodes, Operation *node) {
  return {graph::Nodes::getName(node), node->getLoc(),
          nodes.getTensorType(node)};
}

void InterfaceRecorder::recordWhole(graph::GraphOp graph) {
  if (graph.getOps<graph::EntryOp>().empty() ||
      !positions.try_emplace(graph.getUserName(), interface.size()).second)
    return;
  graph::Nodes nodes(graph);
  std::vector<VariableSignature> variables;
  for (auto variable : graph.getOps<graph::VariableOp>())
    variables.push_back(
        {describe(nodes, variable), int64_t(*variable.getOffset())});
  interface.push_back({graph.getUserName(),
                       graph.getLoc(),
                       int64_t(graph.getStateBytes().value_or(0)),
                       std::move(variables),
                       {}});
}

void InterfaceRecorder::recordPruned(graph::GraphOp graph) {
  graph::Nodes nodes(graph);
  auto describeAll = [&](ArrayAttr names) {
    std::vector<TensorSignature> tensors;
    for (auto name : names.getAsRange<FlatSymbolRefAttr>())
      if (Operation *node = nodes.lookup(name); graph::Nodes::isTensor(node))
        tensors.push_back(describe(nodes, node));
    return tensors;
  };
  for (auto entry : graph.getOps<graph::EntryOp>())
    interface[positions.at(graph.getUserName())].entries.push_back(
        {entry.getSymName(), entry.getLoc(), describeAll(entry.getFeedsAttr()),
         describeAll(entry.getFetches()), graph::takesWindows(entry)});
  graph.walk([&](graph::ExternOp op) {
    interface[positions.at(graph.getUserName())].externs.insert(
        op.getFunction());
  });
}

void weft::recordInterface(PassManager &passes, Interface &interface) {
  passes.addInstrumentation(std::make_unique<InterfaceRecorder>(interface));
}

//===----------------------------------------------------------------------===//
// Checking
//===----------------------------------------------------------------------===//

static LogicalResult checkTypes(const GraphSignature &graph) {
  SmallVector<TensorSignature> tensors(graph.variables.begin(),
                                       graph.variables.end());
  for (const EntrySignature &entry : graph.entries) {
    llvm::append_range(tensors, entry.feeds);
    llvm::append_range(tensors, entry.outputs);
  }
  for (const TensorSignature &tensor : tensors)
    if (tensor.getTypeCode() == 0)
      return emitError(tensor.loc, "the C interface has no element type ")
             << tensor.type.getElementType();
  return success();
}

LogicalResult weft::checkInterface(const Interface &interface,
                                   function_ref<bool(StringRef)> isExported) {
  SmallVector<std::pair<std::string, Location>> names;
  for (const GraphSignature &graph : interface) {
    if (failed(checkTypes(graph)))
      return failure();
    for (const VariableSignature &variable : graph.variables)
      if (variable.name.contains('\0'))
        return emitError(variable.loc, "a C string cannot hold the name of "
                                       "this variable, which has a zero byte");

    names.emplace_back(graph.getCName("cpu"), graph.loc);
    names.emplace_back(graph.getCName("set_host"), graph.loc);
    if (graph.usesGpu)
      for (StringRef suffix : {"time_kernels", "use_stream"})
        names.emplace_back(graph.getCName(suffix), graph.loc);
    if (!graph.variables.empty())
      for (StringRef suffix : {"", "_create", "_destroy", "_get", "_set"})
        names.emplace_back(graph.getCName("state", suffix), graph.loc);
    for (const EntrySignature &entry : graph.entries) {
      for (StringRef suffix : {"", "_shapes"})
        names.emplace_back(graph.getCName(entry.name, suffix), entry.loc);
      if (entry.windows)
        names.emplace_back(graph.getCName(entry.name, "_needs"), entry.loc);
    }
  }

  llvm::StringMap<Location> owners;
  for (auto &[name, loc] : names) {
    auto [owner, isNew] = owners.try_emplace(name, loc);
    if (isNew && !isExported(name))
      continue;
    InFlightDiagnostic error = emitError(loc, "the C name '")
                               << name
                               << "' is taken; rename the graph or the entry";
    if (!isNew)
      error.attachNote(owner->second) << "this needs it too";
    return error;
  }
  return success();
}
