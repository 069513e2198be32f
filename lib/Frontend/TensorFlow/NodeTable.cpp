//===- NodeTable.cpp - The validated nodes of a GraphDef ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NodeTable.h"
#include "Functions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <queue>

using namespace mlir;
using namespace mlir::weft::tensorflow;

/// All SavedModels have one name for their file, and those for a server have a
/// version number for their folder.
static std::string getStem(StringRef file, llvm::vfs::FileSystem *files) {
  namespace path = llvm::sys::path;
  SmallString<128> folder = path::parent_path(file);
  if (files)
    std::ignore = files->makeAbsolute(folder);
  path::remove_dots(folder, /*remove_dot_dot=*/true);
  if (path::stem(file) != "saved_model" || !path::has_relative_path(folder))
    return path::stem(file).str();
  StringRef name = path::filename(folder), parent = path::parent_path(folder);
  if (llvm::all_of(name, llvm::isDigit) && path::has_relative_path(parent))
    return (path::filename(parent) + "_" + name).str();
  return name.str();
}

/// The name ends up in C symbols.
static std::string getGraphName(std::string name) {
  for (char &letter : name)
    if (!llvm::isAlnum(letter))
      letter = '_';
  return !name.empty() && llvm::isAlpha(name.front()) ? name : "graph" + name;
}

std::unique_ptr<NodeTable> NodeTable::create(llvm::MemoryBufferRef file,
                                             MLIRContext &context,
                                             llvm::vfs::FileSystem *files) {
  FailureOr<GraphFile> parsed = parseGraphFile(file, context);
  if (failed(parsed))
    return nullptr;
  StringRef path = file.getBufferIdentifier();
  std::unique_ptr<NodeTable> table(new NodeTable(
      std::move(*parsed),
      StringAttr::get(&context, getGraphName(getStem(path, files)))));
  if (failed(table->addNodes()))
    return nullptr;
  for (Node &node : table->nodes)
    if (failed(table->connect(node)))
      return nullptr;
  if (failed(table->sort()))
    return nullptr;
  table->findFrames();
  if (!table->frames.empty() && failed(table->sort()))
    return nullptr;
  table->declareCounters();
  table->declareVariables();
  if (failed(table->readWeights(path, files)))
    return nullptr;
  return table;
}

Port NodeTable::lookup(StringRef name) const {
  if (const Node *node = nodesByName.lookup(name))
    return {node, 0};
  auto [nodeName, suffix] = name.rsplit(':');
  unsigned position = 0;
  if (suffix.getAsInteger(10, position))
    return {};
  return {nodesByName.lookup(nodeName), position};
}

std::optional<SmallVector<int64_t>>
NodeTable::getDeclaredShape(Port port) const {
  const Node &node = *port.first;
  if (node.isVariable() && node.variable)
    return SmallVector<int64_t>(variables[*node.variable].type.getShape());
  if (const auto *value = node.findAttr("value");
      value && node.is(Role::Constant))
    return convertShape(value->tensor().tensor_shape());

  const proto::AttrValue *shape = node.findAttr("shape");
  if (!shape || !shape->has_shape() ||
      !(node.isVariable() || node.is(Role::Placeholder) ||
        node.is(Role::PlaceholderWithDefault)))
    return std::nullopt;
  // At first, TensorFlow wrote an unknown shape like that of a scalar.
  constexpr int lastAmbiguousVersion = 21;
  bool isAmbiguous =
      node.getOp() == "Variable" ||
      (node.getOp() == "Placeholder" && getProducer() <= lastAmbiguousVersion);
  if (isAmbiguous && shape->shape().dim().empty())
    return std::nullopt;
  return convertShape(shape->shape());
}

//===----------------------------------------------------------------------===//
// Validation
//===----------------------------------------------------------------------===//

LogicalResult NodeTable::addNodes() {
  size_t numOwn = file.getGraph().node_size();
  CallDefects defects = inlineFunctions(file, getContext());
  nodes.reserve(file.getGraph().node_size());
  for (auto [position, source] : llvm::enumerate(file.getGraph().node())) {
    Node &node = nodes.emplace_back(
        source,
        file.positions.lookup_or(&source, UnknownLoc::get(getContext())));
    if (!node.definition)
      node.defect = defects.lookup(&source);
    if (position >= numOwn) {
      node.isUsed = true;
      // A function names outputs, and an unknown op's cannot be told apart.
      if (!node.definition)
        llvm::fill(node.outputTypes, proto::DT_INVALID);
    }
    if (node.name.empty())
      return emitError(node.loc) << "node " << position << " has no name";
    if (node.name.contains('\0'))
      return emitError(node.loc)
             << "the name of node " << position << " has a null character";
    if (node.getOp().empty())
      return emitError(node.loc) << "the node '" << node.name << "' has no op";
    auto [first, isNew] = nodesByName.try_emplace(node.name, &node);
    if (isNew)
      continue;
    InFlightDiagnostic error = emitError(node.loc);
    error << "two nodes have the name '" << node.name << "'";
    error.attachNote(first->second->loc)
        << "the first is a " << first->second->getOp();
    return error;
  }
  return success();
}

LogicalResult NodeTable::connect(Node &node) {
  for (StringRef input : node.source->input()) {
    bool isControl = input.consume_front("^");
    auto [found, position] = lookup(input);
    if (!found)
      return node.emitError() << "its input '" << input << "' is no node";
    Node &producer = getMutable(found);
    producer.isUsed = true;
    if (isControl) {
      node.controls.push_back(found);
      continue;
    }
    bool areOutputsKnown = producer.definition && producer.defect.empty();
    size_t count =
        areOutputsKnown ? producer.outputTypes.size() : Node::maxOutputs;
    if (position >= count)
      return node.emitError()
             << "its input '" << input << "' does not exist: the "
             << producer.getOp() << " has no output " << position;
    if (position >= producer.outputTypes.size())
      producer.outputTypes.resize(position + 1, proto::DT_INVALID);
    bool isDetail = node.is(Role::Assert) && !node.inputs.empty();
    if (isDetail)
      node.details.emplace_back(found, position);
    else
      node.inputs.emplace_back(found, position);
  }
  return success();
}

/// The edge out of such a node closes a loop.
static bool isBackEdge(const Node *from) {
  return from->is(Role::NextIteration);
}

/// Each node that `isStuck` has an input that is too, so following those from
/// `node` leads into a cycle.
static LogicalResult reportCycle(const Node *node,
                                 function_ref<bool(const Node *)> isStuck) {
  DenseMap<const Node *, const Node *> next;
  while (!next.contains(node)) {
    SmallVector<const Node *> inputs = node->getPredecessors();
    const Node *input = *llvm::find_if(inputs, [&](const Node *candidate) {
      return isStuck(candidate) && !isBackEdge(candidate);
    });
    next[std::exchange(node, input)] = input;
  }

  InFlightDiagnostic error = emitError(node->loc);
  error << "the graph has a cycle through '" << node->name << "'";
  constexpr int maxNotes = 10;
  const Node *user = node;
  for (int i = 0; i < maxNotes && (i == 0 || user != node); ++i) {
    const Node *input = next.at(user);
    error.attachNote(user->loc)
        << "'" << user->name << "' needs '" << input->name << "'";
    user = input;
  }
  return error;
}

/// Keeps to the file's order as far as the edges allow. Once the frames are
/// known, a loop starts after all of its `Enter`s, and ends before any `Exit`.
LogicalResult NodeTable::sort() {
  // The start and the end of each frame count as nodes.
  size_t count = nodes.size();
  DenseMap<const Frame *, size_t> starts;
  for (const Frame &frame : frames)
    starts[&frame] = std::exchange(count, count + 2);
  std::vector<SmallVector<size_t, 2>> users(count);
  std::vector<unsigned> waitsFor(count);
  auto addEdge = [&](size_t from, size_t to) {
    users[from].push_back(to);
    ++waitsFor[to];
  };
  for (auto [position, node] : llvm::enumerate(nodes)) {
    for (const Node *input : node.getPredecessors()) {
      if (!isBackEdge(input))
        addEdge(input - nodes.data(), position);
      if (node.is(Role::Exit) && input->frame && input->frame != node.frame)
        addEdge(starts.at(input->frame) + 1, position);
    }
    if (!node.frame)
      continue;
    addEdge(position, starts.at(node.frame) + 1);
    if (node.is(Role::Enter))
      addEdge(position, starts.at(node.frame));
    if (node.getLoopInput(Role::Enter))
      addEdge(starts.at(node.frame), position);
  }

  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t position : llvm::seq(count))
    if (waitsFor[position] == 0)
      ready.push(position);
  for (unsigned rank = 0; !ready.empty(); ++rank) {
    size_t position = ready.top();
    ready.pop();
    if (position < nodes.size())
      nodes[position].rank = rank;
    for (size_t user : users[position])
      if (--waitsFor[user] == 0)
        ready.push(user);
  }
  for (const Frame &frame : frames)
    if (waitsFor[starts.at(&frame) + 1] != 0)
      return frame.enters.front()->emitError()
             << "its loop needs its own results, or those of a loop that does";

  auto isStuck = [&](const Node *node) {
    return waitsFor[node - nodes.data()] != 0;
  };
  for (const Node &node : nodes)
    if (isStuck(&node))
      return reportCycle(&node, isStuck);
  return success();
}
