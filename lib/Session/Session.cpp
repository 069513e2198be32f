//===- Session.cpp - Compiles and runs a graph ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"

#include "CompiledEntry.h"
#include "GuardedHeap.h"
#include "Profiler.h"
#include "Session/Program.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/ScopeExit.h"

#include <algorithm>
#include <omp.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Expected;

Session::Session(OwningOpRef<ModuleOp> module, SessionOptions options)
    : module(std::move(module)),
      nodes(cast<graph::GraphOp>(this->module->getBody()->front())),
      options(std::move(options)) {}

Session::~Session() = default;

std::unique_ptr<Session> Session::create(ModuleOp program,
                                         SessionOptions options) {
  OwningOpRef<ModuleOp> module = extractGraph(program, options.graph);
  if (!module)
    return nullptr;
  return std::unique_ptr<Session>(
      new Session(std::move(module), std::move(options)));
}

/// Moves a tensor into `slot`, or reports at `loc` why there is none.
static LogicalResult take(Expected<Tensor> tensor, std::optional<Tensor> &slot,
                          Location loc, const Twine &context) {
  if (!tensor)
    return emitError(loc, context + ": " + toString(tensor.takeError()));
  slot = std::move(*tensor);
  return success();
}

//===----------------------------------------------------------------------===//
// Feeds and fetches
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

FailureOr<RankedTensorType> Session::getFetchType(StringRef node) const {
  if (Operation *found = findNode(nodes, node, "fetch", isFetchable))
    return nodes.getTensorType(found);
  return failure();
}

FailureOr<RankedTensorType> Session::getFeedType(StringRef node) const {
  if (Operation *found = findNode(nodes, node, "feed", graph::Nodes::isTensor))
    return nodes.getTensorType(found);
  return failure();
}

/// Returns the feed's value in its node's type. A copy, if one is needed, is
/// kept in `converted`.
FailureOr<const Tensor *> Session::fitFeed(const Feed &feed,
                                           std::list<Tensor> &converted) const {
  FailureOr<RankedTensorType> type = getFeedType(feed.node);
  if (failed(type))
    return failure();
  auto cannotFeed = [&] {
    return emitError(nodes.lookup(feed.node)->getLoc())
           << "cannot feed '" << feed.node << "': ";
  };
  if (failed(verifyCompatibleShape(feed.value->getShape(), type->getShape())))
    return cannotFeed() << "the value has the shape "
                        << formatShape(feed.value->getShape())
                        << ", but the node has the shape "
                        << formatShape(type->getShape());

  ElementType element = ElementType::of(*type);
  if (feed.value->getElementType() == element)
    return feed.value;
  Expected<Tensor> value = feed.value->convertTo(element);
  if (!value)
    return cannotFeed() << toString(value.takeError());
  return &converted.emplace_back(std::move(*value));
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

CompiledEntry *Session::getOrCompile(const Signature &signature) {
  std::unique_ptr<CompiledEntry> &entry = entries[signature];
  if (!entry)
    entry = CompiledEntry::compile(*module, signature.first, signature.second,
                                   options);
  if (!entry || state || !entry->getStateBytes())
    return entry.get();

  int64_t bytes = *entry->getStateBytes();
  static_assert(Buffer::alignment % stateAlignment == 0);
  if (failed(take(Tensor::allocate(ElementType::getUI8(), bytes), state,
                  nodes.getGraph().getLoc(), "cannot hold the variables")))
    return nullptr;
  std::fill_n(state->data(), bytes, 0);
  return entry.get();
}

/// Keeps those tensors in `outputs` that already fit.
LogicalResult Session::allocateOutputs(CompiledEntry &entry,
                                       const Inputs &inputs,
                                       Placement placement, Fetched &outputs) {
  SmallVector<int64_t> extents;
  lastStatus = entry.computeShapes(inputs, extents);
  if (lastStatus != Status::Success)
    return failure();

  Fetched recycled = std::exchange(outputs, Fetched(outputs.size()));
  ArrayRef<int64_t> rest = extents;
  for (const CompiledEntry::Output &output : entry.getOutputs()) {
    ArrayRef<int64_t> shape = rest.take_front(output.type.getRank());
    rest = rest.drop_front(shape.size());
    ElementType element = ElementType::of(output.type);
    std::optional<Tensor> &old = recycled[output.position];
    if (placement == Placement::Aligned && old && old->getShape() == shape &&
        old->getElementType() == element)
      outputs[output.position] = std::move(old);
    else if (failed(take(Tensor::allocate(element, shape, placement),
                         outputs[output.position], output.loc,
                         "cannot fetch '" + output.name + "'")))
      return failure();
  }
  return success();
}

LogicalResult Session::runOnce(CompiledEntry &entry, const Inputs &inputs,
                               Placement placement, Fetched &outputs) {
  if (failed(allocateOutputs(entry, inputs, placement, outputs)))
    return failure();

  // The count belongs to the calling thread, which may have other uses for it.
  int usual = omp_get_max_threads();
  llvm::scope_exit restore([&] { omp_set_num_threads(usual); });
  unsigned threads = options.threads != 0 ? options.threads : usual;
  omp_set_num_threads(
      static_cast<int>(std::min(threads, SessionOptions::maxThreads)));

  std::optional<Profiler> profiler;
  if (ArrayAttr names = entry.getProfiledNames())
    profiler.emplace(names);
  auto start = std::chrono::steady_clock::now();
  lastStatus = entry.run(inputs, outputs, state, stats);
  if (lastStatus != Status::Success)
    return failure();
  lastRunTime = std::chrono::steady_clock::now() - start;
  if (profiler)
    profiler->addTo(profile);
  return success();
}

LogicalResult Session::runGuarded(CompiledEntry &entry, const Inputs &inputs,
                                  Placement placement, Fetched &outputs) {
  Location loc = nodes.getGraph().getLoc();
  Fetched copies(inputs.size());
  Inputs guarded;
  for (auto [input, copy] : llvm::zip_equal(inputs, copies)) {
    if (failed(take(input->copy(placement), copy, loc, "cannot guard a feed")))
      return failure();
    guarded.push_back(&*copy);
  }

  GuardedHeap heap(placement);
  LogicalResult result = runOnce(entry, guarded, placement, outputs);
  if (heap.getNumLiveBlocks() == 0 && heap.getNumInvalidFrees() == 0)
    return result;
  return emitError(loc) << "internal error: the compiled code leaked "
                        << heap.getNumLiveBlocks() << " allocations and freed "
                        << heap.getNumInvalidFrees() << " that it did not own";
}

LogicalResult Session::runChecked(CompiledEntry &entry, const Inputs &inputs,
                                  Fetched &outputs) {
  // The first run is a rehearsal, whose effects are undone.
  std::map<std::string, StageStats> savedStats = stats;
  std::vector<StageProfile> savedProfile = profile;
  std::optional<Tensor> savedState;
  if (state && failed(take(state->copy(), savedState, nodes.getGraph().getLoc(),
                           "cannot save the variables")))
    return failure();
  if (failed(runGuarded(entry, inputs, Placement::GuardFront, outputs)))
    return failure();
  stats = std::move(savedStats);
  profile = std::move(savedProfile);
  state = std::move(savedState);
  return runGuarded(entry, inputs, Placement::GuardBack, outputs);
}

/// Returns `outputs[position]` for each of `positions`, copying repeats.
static FailureOr<Fetched> spreadOver(ArrayRef<size_t> positions,
                                     Fetched outputs, Location loc) {
  Fetched results(positions.size());
  SmallVector<size_t> usesLeft(outputs.size(), 0);
  for (size_t position : positions)
    ++usesLeft[position];
  for (auto [position, result] : llvm::zip_equal(positions, results)) {
    std::optional<Tensor> &output = outputs[position];
    if (--usesLeft[position] == 0)
      result = std::move(output);
    else if (output && failed(take(output->copy(), result, loc,
                                   "cannot fetch a node twice")))
      return failure();
  }
  return std::move(results);
}

FailureOr<Fetched> Session::run(ArrayRef<Feed> feeds,
                                ArrayRef<StringRef> fetches, Fetched recycled) {
  lastStatus = Status::Success;
  Signature signature;
  Inputs inputs;
  std::list<Tensor> converted;
  SmallVector<Feed> sortedFeeds(feeds);
  llvm::sort(sortedFeeds,
             [](const Feed &a, const Feed &b) { return a.node < b.node; });
  for (const Feed &feed : sortedFeeds) {
    if (!signature.first.empty() && signature.first.back() == feed.node)
      return emitError(nodes.lookup(feed.node)->getLoc())
             << "'" << feed.node << "' is fed twice";
    FailureOr<const Tensor *> value = fitFeed(feed, converted);
    if (failed(value))
      return failure();
    signature.first.push_back(feed.node.str());
    inputs.push_back(*value);
  }

  // Where each fetch is among the distinct ones.
  SmallVector<size_t> positions;
  DenseMap<StringRef, size_t> seen;
  for (StringRef fetch : fetches) {
    if (failed(getFetchType(fetch)))
      return failure();
    auto [found, isNew] = seen.try_emplace(fetch, seen.size());
    if (isNew)
      signature.second.push_back(fetch.str());
    positions.push_back(found->second);
  }
  if (fetches.empty())
    return Fetched();

  CompiledEntry *entry = getOrCompile(signature);
  if (!entry)
    return failure();
  Fetched outputs = std::move(recycled);
  outputs.resize(seen.size());
  if (failed(options.checkMemory
                 ? runChecked(*entry, inputs, outputs)
                 : runOnce(*entry, inputs, Placement::Aligned, outputs)))
    return failure();
  return spreadOver(positions, std::move(outputs), module->getLoc());
}
