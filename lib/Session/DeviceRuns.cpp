//===- DeviceRuns.cpp - Runs with tensors on a GPU ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"

#include "CompiledEntry.h"

using namespace mlir;
using namespace mlir::weft;

static std::string describe(Device device) {
  return device.isSimulated ? "the simulator"
                            : "GPU " + std::to_string(device.number);
}

LogicalResult
Session::chooseStream(ArrayRef<Feed> feeds,
                      ArrayRef<std::optional<Destination>> destinations,
                      bool windows, Inputs &inputs) {
  const SessionOptions &options = graph->getOptions();
  bool isSimulated = options.target == "gpu-sim";
  SmallVector<std::pair<StringRef, Device>> places;
  for (const Feed &feed : feeds)
    if (std::optional<Device> device = feed.value->getDevice())
      places.emplace_back(feed.node, *device);
  inputs.keepsResults = stream || !places.empty();
  for (const std::optional<Destination> &destination : destinations)
    if (destination && destination->device)
      places.emplace_back("", *destination->device);
  if (stream)
    places.emplace_back("", stream->device);

  lastStream = stream.value_or(
      Stream{places.empty() ? Device{isSimulated} : places.front().second});
  for (auto [position, place] : llvm::enumerate(places)) {
    auto [name, device] = place;
    std::string problem;
    if (!options.usesGpu() || device.isSimulated != isSimulated)
      problem = "the target is '" +
                (options.usesGpu() ? options.target : "cpu") + "'";
    else if (device != lastStream.device)
      problem = "the run is on " + describe(lastStream.device);
    else if (windows)
      problem = "a run with windows takes and gives tensors of the host";
    if (!problem.empty())
      return fail(RunFailure::Device, graph->loc,
                  (!name.empty() ? "the feed '" + name.str() + "'"
                   : stream && position + 1 == places.size() ? "the stream"
                                                             : "an output") +
                      " is on " + describe(device) + ", but " + problem);
  }
  return success();
}

FailureOr<const Tensor *> Session::fitDeviceFeed(const Endpoint &node,
                                                 const Tensor &value,
                                                 std::list<Tensor> &converted) {
  // It may decide a shape.
  if (value.getShape().empty() && !value.getElementType().isFloat()) {
    std::optional<Tensor> copy;
    if (failed(take(copyTo(/*toDevice=*/false, lastStream, value), copy,
                    node.loc, "cannot feed '" + node.name + "'")))
      return failure();
    return fitFeed(node, converted.emplace_back(std::move(*copy)), converted);
  }
  if (value.getElementType() == *node.element)
    return &value;
  if (node.hasBitsOf(*node.element, value.getElementType()))
    return &converted.emplace_back(value.viewAs(*node.element));
  return fail(RunFailure::FeedElements, node.loc,
              "cannot feed '" + node.name + "': the value has elements of " +
                  value.getElementType().str() + ", but the node of " +
                  node.element->str() +
                  ", and nothing is converted on a device");
}

LogicalResult Session::upload(MutableArrayRef<Feed> feeds,
                              ArrayRef<StringRef> fetches,
                              std::list<Tensor> &copies) {
  Inputs inputs;
  const CompiledGraph::Signature *signature =
      resolve(feeds, fetches, /*windows=*/false, inputs);
  std::shared_ptr<const CompiledEntry> entry =
      signature ? findEntry(*signature, inputs) : nullptr;
  if (!entry)
    return failure();
  for (auto [number, node, position, value] : llvm::enumerate(
           signature->feeds, signature->feedPositions, inputs.tensors)) {
    if (entry->isOnHost(number) || value->getShape().empty())
      continue;
    std::optional<Tensor> copy;
    if (failed(take(copyTo(/*toDevice=*/true, lastStream, *value), copy,
                    node.loc, "cannot feed '" + node.name + "'")))
      return failure();
    feeds[position].value = &copies.emplace_back(std::move(*copy));
  }
  return success();
}
