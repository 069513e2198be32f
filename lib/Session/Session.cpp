//===- Session.cpp - Runs a graph, and keeps its variables ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"

#include "CompiledEntry.h"
#include "GpuProgram.h"
#include "GuardedHeap.h"
#include "Profiler.h"
#include "StateLayout.h"
#include "mlir/IR/TypeUtilities.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::weft;
using llvm::Expected;

Session::~Session() {
  if (graph && state)
    graph->layout->leaveGpu(state->data());
}

std::unique_ptr<Session> Session::create(ModuleOp program,
                                         SessionOptions options) {
  auto graph = CompiledGraph::create(program, std::move(options));
  return graph ? std::make_unique<Session>(std::move(graph)) : nullptr;
}

std::unique_ptr<Session> Session::create(const Program &program,
                                         SessionOptions options) {
  auto graph = CompiledGraph::create(program, std::move(options));
  return graph ? std::make_unique<Session>(std::move(graph)) : nullptr;
}

//===----------------------------------------------------------------------===//
// Failures, which alone need the graph's lock
//===----------------------------------------------------------------------===//

void Session::forgetFailure() {
  lastFailure.reset();
  lastStatus = Status::Success;
}

LogicalResult Session::fail(RunFailure why) {
  lastFailure = why;
  return failure();
}

LogicalResult Session::fail(RunFailure why, Location loc,
                            const Twine &message) {
  CompiledGraph::Lock lock(*graph, handler);
  emitError(loc, message);
  return fail(why);
}

/// Moves a tensor into `slot`, or reports at `loc` why there is none.
LogicalResult Session::take(Expected<Tensor> tensor,
                            std::optional<Tensor> &slot, Location loc,
                            const Twine &context) {
  if (!tensor)
    return fail(RunFailure::Memory, loc,
                context + ": " + toString(tensor.takeError()));
  slot = std::move(*tensor);
  return success();
}

LogicalResult Session::check(const CompiledEntry &entry, Status status,
                             ArrayRef<int64_t> failureRecord) {
  lastStatus = status;
  if (status == Status::Success)
    return success();
  CompiledGraph::Lock lock(*graph, handler);
  entry.report(status, failureRecord);
  return fail(RunFailure::Execution);
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

/// Returns `value` in the node's type. A copy, if one is needed, is kept in
/// `converted`.
FailureOr<const Tensor *> Session::fitFeed(const Endpoint &node,
                                           const Tensor &value,
                                           std::list<Tensor> &converted) {
  auto cannotFeed = [&](RunFailure why, const Twine &reason) {
    return fail(why, node.loc, "cannot feed '" + node.name + "': " + reason);
  };
  if (node.shape &&
      failed(verifyCompatibleShape(value.getShape(), *node.shape)))
    return cannotFeed(
        RunFailure::FeedShape,
        "the value has the shape " + formatShape(value.getShape()) +
            ", but the node has the shape " + formatShape(*node.shape));

  if (value.getElementType() == *node.element)
    return &value;
  if (node.hasBitsOf(*node.element, value.getElementType()))
    return &converted.emplace_back(
        Tensor::borrow(*node.element, value.getShape(),
                       const_cast<char *>(value.getBytes().data())));
  Expected<Tensor> copy = value.convertTo(*node.element);
  if (!copy)
    return cannotFeed(RunFailure::FeedElements, toString(copy.takeError()));
  return &converted.emplace_back(std::move(*copy));
}

LogicalResult Session::checkFeed(const Endpoint &node, const Tensor &value) {
  forgetFailure();
  std::list<Tensor> converted;
  return fitFeed(node, value, converted);
}

LogicalResult Session::allocateState() {
  int64_t bytes = graph->layout->getBytes();
  if (state || bytes == 0)
    return success();
  static_assert(Buffer::alignment % stateAlignment == 0);
  if (failed(take(Tensor::allocate(ElementType::getUI8(), bytes), state,
                  graph->loc, "cannot hold the variables")))
    return failure();
  graph->layout->write(state->data(), graph->layout->getPresets());
  return success();
}

LogicalResult Session::useDestinations(const Call &call,
                                       ArrayRef<ArrayRef<int64_t>> shapes,
                                       Fetched &outputs) {
  ArrayRef<size_t> positions = call.signature.fetchPositions;
  for (auto [destination, position] : llvm::zip(call.destinations, positions)) {
    if (!destination)
      continue;
    const Endpoint &fetch = call.signature.fetches[position];
    auto refuse = [&](RunFailure why, const Twine &has, const Twine &wants) {
      return fail(why, fetch.loc,
                  "'" + fetch.name + "' has " + has + ", but its output has " +
                      wants);
    };
    std::optional<ElementType> type = call.entry.getOutputs()[position].element;
    if (!type || !fetch.hasBitsOf(*type, destination->type))
      return refuse(RunFailure::FeedElements,
                    type ? "elements of " + type->str() : "no value",
                    "elements of " + destination->type.str());
    if (shapes[position] != destination->shape)
      return refuse(RunFailure::FeedShape,
                    "the shape " + formatShape(shapes[position]),
                    "the shape " + formatShape(destination->shape));
    // With repeats, another fetch might come to borrow it.
    if (destination->data && positions.size() == outputs.size())
      outputs[position] =
          Tensor::borrow(*type, destination->shape, destination->data);
  }
  return success();
}

/// Keeps those tensors in `outputs` that already fit.
LogicalResult Session::allocateOutputs(const Call &call, Placement placement,
                                       Fetched &outputs) {
  SmallVector<int64_t, 16> extents;
  for (const CompiledEntry::Output &type : call.entry.getOutputs())
    extents.append(type.rank, 0);
  CompiledEntry::FailureRecord record{};
  if (failed(check(call.entry,
                   call.entry.computeShapes(call.inputs, extents, record),
                   record)))
    return failure();

  SmallVector<ArrayRef<int64_t>> shapes;
  ArrayRef<int64_t> rest = extents;
  for (const CompiledEntry::Output &type : call.entry.getOutputs()) {
    shapes.push_back(rest.take_front(type.rank));
    rest = rest.drop_front(type.rank);
  }
  if (failed(useDestinations(call, shapes, outputs)))
    return failure();

  for (auto [fetch, type, shape, output] : llvm::zip_equal(
           call.signature.fetches, call.entry.getOutputs(), shapes, outputs)) {
    if (placement == Placement::Aligned && output &&
        output->getShape() == shape && output->getElementType() == type.element)
      continue;
    output.reset();
    if (type.element &&
        failed(take(Tensor::allocate(*type.element, shape, placement), output,
                    fetch.loc, "cannot fetch '" + fetch.name + "'")))
      return failure();
  }
  return success();
}

/// Returns `outputs[position]` for each of `positions`, copying repeats.
FailureOr<Fetched> Session::spreadOver(ArrayRef<size_t> positions,
                                       Fetched outputs) {
  if (positions.size() == outputs.size())
    return std::move(outputs);
  Fetched results(positions.size());
  SmallVector<size_t> usesLeft(outputs.size(), 0);
  for (size_t position : positions)
    ++usesLeft[position];
  for (auto [position, result] : llvm::zip_equal(positions, results)) {
    std::optional<Tensor> &output = outputs[position];
    if (--usesLeft[position] == 0)
      result = std::move(output);
    else if (output && failed(take(output->copy(), result, graph->loc,
                                   "cannot fetch a node twice")))
      return failure();
  }
  return std::move(results);
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

LogicalResult Session::runOnce(const Call &call, Placement placement,
                               Fetched &outputs) {
  if (failed(allocateOutputs(call, placement, outputs)))
    return failure();

  std::optional<Profiler> profiler;
  if (ArrayAttr names = call.entry.getProfiledNames()) {
    if (!ticker)
      ticker = std::make_shared<Ticker>();
    profiler.emplace(names, *ticker);
  }
  CompiledEntry::FailureRecord record{};
  record[WeftFailureInterrupt] =
      reinterpret_cast<intptr_t>(isInterrupted.get());
  WeftGpuReport &gpu = *weftGpuGetReport();
  gpu.kernels = gpu.sharedBytes = gpu.copies = 0;
  auto start = std::chrono::steady_clock::now();
  Status status = call.entry.run(call.inputs, outputs, state, stats, record);
  if (failed(check(call.entry, status, record)))
    return failure();
  lastRunTime = std::chrono::steady_clock::now() - start;
  gpuStats.kernels += gpu.kernels;
  gpuStats.sharedBytes = std::max(gpuStats.sharedBytes, gpu.sharedBytes);
  gpuStats.copies += gpu.copies;
  if (profiler)
    profiler->addTo(profile);
  return success();
}

LogicalResult Session::runGuarded(const Call &call, Placement placement,
                                  Fetched &outputs) {
  Fetched copies(call.inputs.size());
  SmallVector<const Tensor *> guarded;
  for (auto [input, copy] : llvm::zip_equal(call.inputs, copies)) {
    if (failed(take(input->copy(placement), copy, graph->loc,
                    "cannot guard a feed")))
      return failure();
    guarded.push_back(&*copy);
  }

  GuardedHeap heap(placement);
  LogicalResult result =
      runOnce({call.entry, guarded, call.signature, call.destinations},
              placement, outputs);
  if (heap.getNumLiveBlocks() == 0 && heap.getNumInvalidFrees() == 0)
    return result;
  return fail(RunFailure::Execution, graph->loc,
              "internal error: the compiled code leaked " +
                  Twine(heap.getNumLiveBlocks()) + " allocations and freed " +
                  Twine(heap.getNumInvalidFrees()) + " that it did not own");
}

LogicalResult Session::runChecked(const Call &call, Fetched &outputs) {
  // The first run is a rehearsal, whose effects are undone.
  std::map<std::string, StageStats> savedStats = stats;
  std::vector<StageProfile> savedProfile = profile;
  std::optional<Tensor> savedState;
  if (state && failed(take(state->copy(), savedState, graph->loc,
                           "cannot save the variables")))
    return failure();
  if (failed(runGuarded(call, Placement::GuardFront, outputs)))
    return failure();
  stats = std::move(savedStats);
  profile = std::move(savedProfile);
  state = std::move(savedState);
  return runGuarded(call, Placement::GuardBack, outputs);
}

/// Returns null after a failure.
const CompiledGraph::Signature *Session::resolve(ArrayRef<Feed> feeds,
                                                 ArrayRef<StringRef> fetches,
                                                 Inputs &inputs) {
  forgetFailure();
  const CompiledGraph::Signature *signature =
      graph->resolve(llvm::map_to_vector<8>(feeds, std::mem_fn(&Feed::node)),
                     fetches, handler);
  if (!signature) {
    lastFailure = RunFailure::Name;
    return nullptr;
  }
  for (auto [node, position] :
       llvm::zip_equal(signature->feeds, signature->feedPositions)) {
    FailureOr<const Tensor *> input =
        fitFeed(node, *feeds[position].value, inputs.converted);
    if (failed(input))
      return nullptr;
    inputs.tensors.push_back(*input);
  }
  return signature;
}

LogicalResult Session::compile(ArrayRef<Feed> feeds,
                               ArrayRef<StringRef> fetches) {
  Inputs inputs;
  const CompiledGraph::Signature *signature = resolve(feeds, fetches, inputs);
  if (!signature)
    return failure();
  if (!fetches.empty() && !graph->compile(*signature, inputs.tensors, handler))
    return fail(RunFailure::Compilation);
  return success();
}

FailureOr<Fetched>
Session::run(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
             Fetched recycled,
             ArrayRef<std::optional<Destination>> destinations) {
  isInterrupted->store(0, std::memory_order_relaxed);
  Inputs inputs;
  const CompiledGraph::Signature *signature = resolve(feeds, fetches, inputs);
  if (!signature)
    return failure();
  if (fetches.empty())
    return Fetched();

  bool mayCompile = !graph->getOptions().compilesOnRequest;
  std::shared_ptr<const CompiledEntry> entry =
      mayCompile ? graph->compile(*signature, inputs.tensors, handler)
                 : CompiledGraph::findCompiled(*signature, inputs.tensors);
  if (!entry)
    return fail(mayCompile ? RunFailure::Compilation : RunFailure::NotCompiled);
  Call call{*entry, inputs.tensors, *signature, destinations};
  Fetched outputs = std::move(recycled);
  outputs.resize(signature->fetches.size());
  if (failed(allocateState()) ||
      failed(graph->getOptions().checkMemory
                 ? runChecked(call, outputs)
                 : runOnce(call, Placement::Aligned, outputs)))
    return failure();
  return spreadOver(signature->fetchPositions, std::move(outputs));
}
