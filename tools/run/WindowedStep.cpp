//===- WindowedStep.cpp - A step with windows or parts --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Step.h"

#include "OutOfCore.h"
#include "Progress.h"
#include "Support/OutputFile.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

LogicalResult Step::addPart(StringRef argument, bool needsData) {
  auto [name, text] =
      split(argument, entry ? ArrayRef(entry->feeds) : ArrayRef<StringRef>());
  std::optional<Endpoint> node = session->getGraph().findFeed(name);
  if (!node)
    return failure();
  if (Error error = parseFrame(text).takeError())
    return cannot("feed", *node) << toString(std::move(error));
  Binding *feed = llvm::find_if(feeds, [&](const Binding &other) {
    return other.node.name == node->name;
  });
  if (feed == feeds.end() && needsData)
    return cannot("feed", *node) << "it has a --part, but no --feed";
  if (feed == feeds.end())
    feed = &feeds.emplace_back(Binding{*node, name, ""});
  if (!std::exchange(feed->box, text).empty())
    return cannot("feed", *node) << "it has two parts";
  return success();
}

LogicalResult Step::addWindow(StringRef argument) {
  auto [name, text] =
      split(argument, entry ? ArrayRef(entry->fetches) : ArrayRef<StringRef>());
  std::optional<Endpoint> node = session->getGraph().findFetch(name);
  if (!node)
    return failure();
  if (text.empty())
    return cannot("fetch", *node)
           << "no ranges are given; write --window " << name << "=0:10,50:70";
  bool isFetched = false;
  for (Binding &fetch : fetches) {
    if (fetch.node.name != node->name)
      continue;
    isFetched = true;
    if (!std::exchange(fetch.box, text).empty())
      return cannot("fetch", *node) << "it has two windows";
  }
  if (!isFetched)
    return cannot("fetch", *node) << "it has a --window, but no --fetch";
  return success();
}

/// Opens the feeds, and gives each fetch its window.
FailureOr<Needs> Step::findNeeds(Arguments &arguments) const {
  PictureTraits pictures;
  for (const Binding &feed : feeds) {
    std::optional<TensorBox> frame;
    if (!feed.box.empty())
      frame = llvm::cantFail(parseFrame(feed.box));
    if (Error error = arguments.parts.add(feed.node, feed.name, feed.text,
                                          frame, pictures))
      return cannot("feed", feed.node) << toString(std::move(error));
  }
  if (!pictures.empty())
    arguments.pictures = std::move(pictures);

  for (const Binding &fetch : fetches) {
    if (fetch.node.kind == Endpoint::Kind::Action)
      return cannot("fetch", fetch.node)
             << "it has no value, and so no windows";
    arguments.fetches.push_back(fetch.name);
  }
  arguments.windows.resize(fetches.size());
  SmallVector<Feed> shapes = arguments.parts.describe();
  std::optional<Needs> whole =
      session->query(shapes, arguments.fetches, arguments.windows);
  if (!whole)
    return failure();
  for (auto [fetch, shape, window] :
       llvm::zip_equal(fetches, whole->shapes, arguments.windows)) {
    window = TensorBox::getWhole(shape);
    if (!fetch.box.empty())
      if (Error error = parseWindow(fetch.box, shape).moveInto(window))
        return cannot("fetch", fetch.node) << toString(std::move(error));
  }
  return session->query(shapes, arguments.fetches, arguments.windows);
}

LogicalResult Step::prepareWindows(Arguments &arguments) const {
  std::optional<Needs> needs = findNeeds(arguments);
  if (!needs)
    return failure();
  if (Error error = arguments.parts.read(*needs).moveInto(arguments.feeds))
    return emitError(session->getGraph().getLoc(), toString(std::move(error)));
  return success();
}

LogicalResult Step::printNeeds() const {
  PictureTraits pictures;
  Arguments arguments(pictures);
  std::optional<Needs> needs = findNeeds(arguments);
  if (!needs)
    return failure();
  for (auto [fetch, window, shape] :
       llvm::zip_equal(fetches, arguments.windows, needs->shapes))
    llvm::outs() << "fetch " << fetch.name << window->str() << " of "
                 << formatShape(shape) << "\n";
  for (auto [feed, part] :
       llvm::zip_equal(arguments.parts.describe(), needs->parts))
    llvm::outs() << "feed " << feed.node << part.str() << " of "
                 << formatShape(feed.whole) << "\n";
  if (Error error = flushStandardOutput())
    return emitError(session->getGraph().getLoc(), toString(std::move(error)));
  return success();
}

FailureOr<Timings> Step::runWithin(MemoryBudget &budget,
                                   PictureTraits &pictures) const {
  Arguments arguments(pictures);
  if (failed(findNeeds(arguments)))
    return failure();
  std::vector<OutOfCore::Output> outputs;
  for (auto [fetch, window] : llvm::zip_equal(fetches, arguments.windows)) {
    StringRef extension = llvm::sys::path::extension(fetch.text);
    bool isArray = extension.empty() || extension.equals_insensitive(".npy");
    outputs.push_back({fetch.node,
                       fetch.name,
                       *window,
                       isArray ? fetch.text : "",
                       {},
                       {},
                       {}});
  }

  auto start = std::chrono::steady_clock::now();
  Progress progress = startProgress();
  if (failed(OutOfCore(*session, arguments.parts, budget, memory, progress)
                 .run(outputs)))
    return failure();
  Timings times(/*capacity=*/1);
  times.add(std::chrono::steady_clock::now() - start);
  for (OutOfCore::Output &output : outputs)
    arguments.results.push_back(std::move(output.result));
  if (failed(report(arguments, /*isLast=*/true, progress)))
    return failure();
  return times;
}
