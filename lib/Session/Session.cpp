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
#include "Tracer.h"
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
  if (!tensor) {
    auto [status, message] = DeviceError::take(tensor.takeError());
    if (status != Status::TooLarge)
      lastStatus = status;
    return fail(status == Status::TooLarge ? RunFailure::Memory
                                           : RunFailure::Execution,
                loc, context + ": " + message);
  }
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

LogicalResult Session::checkShape(const Endpoint &node,
                                  ArrayRef<int64_t> shape) {
  if (!node.shape || succeeded(verifyCompatibleShape(shape, *node.shape)))
    return success();
  return fail(RunFailure::FeedShape, node.loc,
              "cannot feed '" + node.name + "': the value has the shape " +
                  formatShape(shape) + ", but the node has the shape " +
                  formatShape(*node.shape));
}

/// Returns `value` in the node's type. A copy, if one is needed, is kept in
/// `converted`.
FailureOr<const Tensor *> Session::fitFeed(const Endpoint &node,
                                           const Tensor &value,
                                           std::list<Tensor> &converted) {
  if (value.getDevice())
    return fitDeviceFeed(node, value, converted);
  if (value.getElementType() == *node.element)
    return &value;
  if (node.hasBitsOf(*node.element, value.getElementType()))
    return &converted.emplace_back(value.viewAs(*node.element));
  Expected<Tensor> copy = value.convertTo(*node.element);
  if (!copy)
    return fail(RunFailure::FeedElements, node.loc,
                "cannot feed '" + node.name +
                    "': " + toString(copy.takeError()));
  return &converted.emplace_back(std::move(*copy));
}

LogicalResult Session::checkFeed(const Endpoint &node, const Tensor &value) {
  forgetFailure();
  std::list<Tensor> converted;
  return failure(failed(checkShape(node, value.getShape())) ||
                 failed(fitFeed(node, value, converted)));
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
    ArrayRef<int64_t> shape = call.signature.windows
                                  ? call.frames.windows[position].shape
                                  : shapes[position];
    if (shape != destination->shape)
      return refuse(RunFailure::FeedShape, "the shape " + formatShape(shape),
                    "the shape " + formatShape(destination->shape));
    // With repeats, another fetch might come to borrow it.
    if (!destination->data || positions.size() != outputs.size() ||
        shape != shapes[position])
      continue;
    outputs[position] =
        destination->device
            ? Tensor::onDevice(*type, shape, *destination->device,
                               destination->data)
            : Tensor::borrow(*type, shape, destination->data);
  }
  return success();
}

/// Keeps those tensors in `outputs` that already fit.
LogicalResult Session::allocateOutputs(const Call &call, Placement placement,
                                       Fetched &outputs) {
  SmallVector<int64_t, 16> extents;
  SmallVector<ArrayRef<int64_t>> shapes;
  for (const TensorBox &box : call.frames.outputs)
    shapes.push_back(box.shape);
  if (!call.signature.windows) {
    for (const CompiledEntry::Output &type : call.entry.getOutputs())
      extents.append(type.rank, 0);
    CompiledEntry::FailureRecord record{};
    if (failed(check(call.entry,
                     call.entry.computeShapes(call.inputs, {}, extents, record),
                     record)))
      return failure();
    ArrayRef<int64_t> rest = extents;
    for (const CompiledEntry::Output &type : call.entry.getOutputs()) {
      shapes.push_back(rest.take_front(type.rank));
      rest = rest.drop_front(type.rank);
    }
  }
  if (failed(useDestinations(call, shapes, outputs)))
    return failure();

  SmallVector<bool, 16> kept(outputs.size());
  for (auto [position, isKept] :
       llvm::zip(call.signature.fetchPositions, call.kept))
    kept[position] |= isKept;
  for (auto [fetch, type, shape, isKept, output] :
       llvm::zip_equal(call.signature.fetches, call.entry.getOutputs(), shapes,
                       kept, outputs)) {
    std::optional<Device> device;
    if (isKept && !type.isOnHost)
      device = lastStream.device;
    if (placement == Placement::Aligned && output &&
        output->getDevice() == device && output->getShape() == shape &&
        output->getElementType() == type.element)
      continue;
    output.reset();
    if (type.element &&
        failed(take(device ? allocateOn(lastStream, *type.element, shape)
                           : Tensor::allocate(*type.element, shape, placement),
                    output, fetch.loc, "cannot fetch '" + fetch.name + "'")))
      return failure();
  }
  return success();
}

/// Returns `outputs[position]` for each of `positions`. It copies repeats, and
/// those that are not yet on their side.
FailureOr<Fetched> Session::spreadOver(ArrayRef<size_t> positions,
                                       ArrayRef<bool> kept, Fetched outputs) {
  if (positions.size() == outputs.size() && !llvm::is_contained(kept, true))
    return std::move(outputs);
  Fetched results(positions.size());
  SmallVector<size_t> usesLeft(outputs.size(), 0);
  for (size_t position : positions)
    ++usesLeft[position];
  for (auto [position, isKept, result] :
       llvm::zip_equal(positions, kept, results)) {
    std::optional<Tensor> &output = outputs[position];
    if (!output)
      continue;
    if (--usesLeft[position] == 0 && output->getDevice().has_value() == isKept)
      result = std::move(output);
    else if (failed(take(copyTo(isKept, lastStream, *output), result,
                         graph->loc, "cannot copy a result")))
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
  std::optional<Tracer> tracer;
  if (ArrayAttr names = call.entry.getTracedNames())
    tracer.emplace(names, trace);
  CompiledEntry::FailureRecord record{};
  record[WeftFailureInterrupt] =
      reinterpret_cast<intptr_t>(isInterrupted.get());
  std::optional<StreamScope> scope;
  if (graph->getOptions().usesGpu())
    scope.emplace(lastStream, profiler ? Profiler::observe : nullptr);
  auto start = std::chrono::steady_clock::now();
  Status status = call.entry.run(call.inputs, call.frames.words, outputs, state,
                                 stats, record);
  if (failed(check(call.entry, status, record)))
    return failure();
  lastRunTime = std::chrono::steady_clock::now() - start;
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
  LogicalResult result = runOnce({call.entry, guarded, call.signature,
                                  call.destinations, call.frames, call.kept},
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
  Trace savedTrace = trace;
  std::optional<Tensor> savedState;
  if (state && failed(take(state->copy(), savedState, graph->loc,
                           "cannot save the variables")))
    return failure();
  if (failed(runGuarded(call, Placement::GuardFront, outputs)))
    return failure();
  stats = std::move(savedStats);
  profile = std::move(savedProfile);
  trace = std::move(savedTrace);
  state = std::move(savedState);
  return runGuarded(call, Placement::GuardBack, outputs);
}

/// Returns null after a failure.
const CompiledGraph::Signature *
Session::resolve(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                 bool windows, Inputs &inputs,
                 ArrayRef<std::optional<Destination>> destinations) {
  forgetFailure();
  if (failed(chooseStream(feeds, destinations, windows, inputs)))
    return nullptr;
  bool isStrided = llvm::any_of(
      feeds, [](const Feed &feed) { return !feed.value->isDense(); });
  const CompiledGraph::Signature *signature =
      graph->resolve(llvm::map_to_vector<8>(feeds, std::mem_fn(&Feed::node)),
                     fetches, handler, windows, isStrided);
  if (!signature) {
    lastFailure = RunFailure::Name;
    return nullptr;
  }
  for (auto [node, position] :
       llvm::zip_equal(signature->feeds, signature->feedPositions)) {
    const Feed &feed = feeds[position];
    if (!windows && (!feed.origin.empty() || !feed.whole.empty())) {
      std::ignore = fail(RunFailure::FeedShape, node.loc,
                         "only a run with windows can be fed a part of '" +
                             node.name + "'");
      return nullptr;
    }
    std::optional<const Tensor *> whole =
        windows ? findWhole(node, feed, inputs.converted) : feed.value;
    if (!whole || failed(checkShape(node, (*whole)->getShape())))
      return nullptr;
    FailureOr<const Tensor *> input =
        fitFeed(node, *feed.value, inputs.converted);
    if (failed(input))
      return nullptr;
    inputs.tensors.push_back(*input);
    inputs.wholes.push_back(*whole == feed.value ? *input : *whole);
  }
  return signature;
}

LogicalResult Session::compile(ArrayRef<Feed> feeds,
                               ArrayRef<StringRef> fetches, bool windows) {
  Inputs inputs;
  const CompiledGraph::Signature *signature =
      resolve(feeds, fetches, windows, inputs);
  if (!signature)
    return failure();
  if (!fetches.empty() && !graph->compile(*signature, inputs.wholes, handler))
    return fail(RunFailure::Compilation);
  return success();
}

/// Returns null after a failure.
std::shared_ptr<const CompiledEntry>
Session::findEntry(const CompiledGraph::Signature &signature,
                   const Inputs &inputs) {
  bool mayCompile = !graph->getOptions().compilesOnRequest;
  std::shared_ptr<const CompiledEntry> entry =
      mayCompile ? graph->compile(signature, inputs.wholes, handler)
                 : CompiledGraph::findCompiled(signature, inputs.wholes);
  if (!entry)
    lastFailure =
        mayCompile ? RunFailure::Compilation : RunFailure::NotCompiled;
  return entry;
}

FailureOr<Fetched> Session::run(
    ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches, Fetched recycled,
    ArrayRef<std::optional<Destination>> destinations, Windows windows) {
  isInterrupted->store(0, std::memory_order_relaxed);
  WeftGpuReport &gpu = *weftGpuGetReport();
  gpu.kernels = gpu.sharedBytes = gpu.copies = 0;
  Inputs inputs;
  const CompiledGraph::Signature *signature =
      resolve(feeds, fetches, !windows.empty(), inputs, destinations);
  if (!signature)
    return failure();
  if (fetches.empty())
    return Fetched();

  std::shared_ptr<const CompiledEntry> entry = findEntry(*signature, inputs);
  Frames frames;
  if (!entry ||
      (signature->windows &&
       failed(findFrames(*entry, *signature, inputs, feeds, windows, frames))))
    return failure();
  SmallVector<bool, 16> kept(fetches.size(), inputs.keepsResults);
  for (auto [isKept, destination] : llvm::zip(kept, destinations))
    if (destination)
      isKept = destination->device.has_value();
  Call call{*entry, inputs.tensors, *signature, destinations, frames, kept};
  Fetched outputs = std::move(recycled);
  outputs.resize(signature->fetches.size());
  if (failed(allocateState()) ||
      failed(graph->getOptions().checkMemory
                 ? runChecked(call, outputs)
                 : runOnce(call, Placement::Aligned, outputs)) ||
      failed(cropToWindows(frames, outputs)))
    return failure();
  FailureOr<Fetched> results =
      spreadOver(signature->fetchPositions, kept, std::move(outputs));
  gpuStats.kernels += gpu.kernels;
  gpuStats.sharedBytes = std::max(gpuStats.sharedBytes, gpu.sharedBytes);
  gpuStats.copies += gpu.copies;
  return results;
}
