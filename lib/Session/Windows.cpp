//===- Windows.cpp - A session's runs with windows ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"

#include "CompiledEntry.h"

using namespace mlir;
using namespace mlir::weft;

/// The feed's value, or for a part, a tensor with the whole shape and no data.
FailureOr<const Tensor *> Session::findWhole(const Endpoint &node,
                                             const Feed &feed,
                                             std::list<Tensor> &converted) {
  ArrayRef<int64_t> shape = feed.value->getShape();
  auto refuse = [&](const Twine &why) {
    return fail(RunFailure::FeedShape, node.loc,
                "cannot feed '" + node.name + "': " + why);
  };
  for (ArrayRef<int64_t> numbers : {feed.origin, feed.whole})
    if (!numbers.empty() && numbers.size() != shape.size())
      return refuse("its part has rank " + Twine(shape.size()) +
                    ", but lies in " + Twine(numbers.size()) + " dimensions");
  if (feed.whole.empty() || feed.whole == shape)
    return feed.value;
  if (!Tensor::countBytes(*node.element, feed.whole))
    return refuse("no tensor can have the shape " + formatShape(feed.whole));
  return &converted.emplace_back(
      Tensor::borrow(*node.element, feed.whole, nullptr));
}

/// Completes `frames`, whose words so far are those of the feeds, for its
/// windows.
LogicalResult Session::ask(const CompiledEntry &entry, const Inputs &inputs,
                           size_t numFeedWords, Frames &frames) {
  frames.words.resize(numFeedWords);
  for (const TensorBox &window : frames.windows) {
    frames.words.append(window.origin);
    frames.words.append(window.shape);
  }
  size_t numExtents = (frames.words.size() - numFeedWords) / 2;
  SmallVector<int64_t, 48> answers(numExtents + frames.words.size());
  CompiledEntry::FailureRecord record{};
  if (failed(check(
          entry,
          entry.computeShapes(inputs.tensors, frames.words, answers, record),
          record)))
    return failure();

  const int64_t *next = answers.data();
  auto take = [&](size_t rank) {
    next += rank;
    return SmallVector<int64_t, 4>(next - rank, next);
  };
  frames.needs = {};
  frames.outputs.clear();
  for (const CompiledEntry::Output &type : entry.getOutputs())
    frames.needs.shapes.push_back(take(type.rank));
  for (const CompiledEntry::Output &type : entry.getOutputs())
    frames.outputs.push_back({take(type.rank), take(type.rank)});
  for (const Tensor *feed : inputs.tensors)
    frames.needs.parts.push_back(
        {take(feed->getShape().size()), take(feed->getShape().size())});
  return success();
}

LogicalResult Session::findFrames(const CompiledEntry &entry,
                                  const CompiledGraph::Signature &signature,
                                  const Inputs &inputs, ArrayRef<Feed> feeds,
                                  Windows windows, Frames &frames) {
  for (auto [position, whole] :
       llvm::zip_equal(signature.feedPositions, inputs.wholes)) {
    ArrayRef<int64_t> origin = feeds[position].origin;
    llvm::append_range(frames.words, origin);
    frames.words.append(whole->getShape().size() - origin.size(), 0);
    llvm::append_range(frames.words, whole->getShape());
  }
  size_t numFeedWords = frames.words.size();

  if (windows.size() != signature.fetchPositions.size())
    return fail(RunFailure::FeedShape, graph->loc,
                "each fetch needs a window, even if that is absent");
  SmallVector<const std::optional<TensorBox> *> given(signature.fetches.size());
  for (auto [position, window] :
       llvm::zip_equal(signature.fetchPositions, windows)) {
    const Endpoint &fetch = signature.fetches[position];
    size_t rank = entry.getOutputs()[position].rank;
    if (window &&
        (window->origin.size() != rank || window->shape.size() != rank))
      return fail(RunFailure::FeedShape, fetch.loc,
                  "'" + fetch.name + "' has rank " + Twine(rank) +
                      ", but its window has " + Twine(window->shape.size()) +
                      " dimensions");
    if (given[position] && !(*given[position] == window))
      return fail(RunFailure::Name, fetch.loc,
                  "'" + fetch.name + "' is fetched with two windows");
    given[position] = &window;
  }
  for (auto [window, type] : llvm::zip_equal(given, entry.getOutputs()))
    frames.windows.push_back(window->value_or(
        TensorBox::getWhole(SmallVector<int64_t>(type.rank, 0))));
  if (failed(ask(entry, inputs, numFeedWords, frames)))
    return failure();
  if (!llvm::is_contained(windows, std::nullopt))
    return success();

  // Only now are the whole shapes known.
  for (auto [window, box, shape] :
       llvm::zip_equal(given, frames.windows, frames.needs.shapes))
    if (!*window)
      box = TensorBox::getWhole(shape);
  return ask(entry, inputs, numFeedWords, frames);
}

LogicalResult Session::cropToWindows(const Frames &frames, Fetched &outputs) {
  for (auto [window, held, output] :
       llvm::zip(frames.windows, frames.outputs, outputs)) {
    if (window == held)
      continue;
    TensorBox box = window;
    for (auto [coordinate, start] : llvm::zip_equal(box.origin, held.origin))
      coordinate -= start;
    if (failed(take(crop(*output, box), output, graph->loc,
                    "cannot cut out a window")))
      return failure();
  }
  return success();
}

FailureOr<Needs> Session::query(ArrayRef<Feed> feeds,
                                ArrayRef<StringRef> fetches, Windows windows) {
  // Converting a feed would read it. A small one may decide a TensorFlow shape.
  std::list<Tensor> blanks;
  SmallVector<Feed, 8> shapes(feeds);
  for (Feed &feed : shapes) {
    ArrayRef<int64_t> shape = feed.value->getShape();
    constexpr int64_t maxRead = 64;
    if (feed.value->getNumElements() <= maxRead)
      continue;
    if (feed.whole.empty())
      feed.whole = shape;
    feed.value = &blanks.emplace_back(
        Tensor::borrow(feed.value->getElementType(),
                       SmallVector<int64_t>(shape.size(), 0), nullptr));
  }

  Inputs inputs;
  const CompiledGraph::Signature *signature =
      resolve(shapes, fetches, /*windows=*/true, inputs);
  if (!signature)
    return failure();
  if (fetches.empty())
    return fail(RunFailure::Name, graph->loc,
                "a query needs something to fetch");
  std::shared_ptr<const CompiledEntry> entry = findEntry(*signature, inputs);
  Frames frames;
  if (!entry ||
      failed(findFrames(*entry, *signature, inputs, shapes, windows, frames)))
    return failure();

  Needs needs;
  for (size_t position : signature->fetchPositions)
    needs.shapes.push_back(frames.needs.shapes[position]);
  needs.parts.resize(feeds.size());
  for (auto [position, part] :
       llvm::zip_equal(signature->feedPositions, frames.needs.parts))
    needs.parts[position] = std::move(part);
  return needs;
}
