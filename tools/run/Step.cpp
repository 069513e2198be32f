//===- Step.cpp - One run on the command line -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Step.h"

#include "Common/Bindings.h"
#include "FilePlan.h"
#include "IO/Literal.h"
#include "IO/TensorFile.h"
#include "Progress.h"
#include "Support/OutputFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Resolving
//===----------------------------------------------------------------------===//

/// In a step that names its entry, "KEY" stands for its member "ENTRY/KEY".
std::pair<StringRef, StringRef> Step::split(StringRef argument,
                                            ArrayRef<StringRef> members) const {
  for (StringRef member : members) {
    StringRef key = member;
    if (key.consume_front((entry->name + "/").str()) &&
        key == argument.split('=').first)
      return {member, argument.split('=').second};
  }
  return splitBinding(argument, session->getGraph());
}

LogicalResult Step::addFeed(StringRef argument) {
  auto [name, text] =
      split(argument, entry ? ArrayRef(entry->feeds) : ArrayRef<StringRef>());
  FailureOr<Endpoint> node = session->getGraph().findFeed(name);
  if (failed(node))
    return failure();
  if (text.empty())
    return cannot("feed", *node) << "no value is given; write --feed " << name
                                 << "=FILE or --feed " << name << "=LITERAL";
  feeds.push_back({*node, name, text});
  return success();
}

LogicalResult Step::addFetch(StringRef argument) {
  auto [name, path] =
      split(argument, entry ? ArrayRef(entry->fetches) : ArrayRef<StringRef>());
  FailureOr<Endpoint> node = session->getGraph().findFetch(name);
  if (failed(node))
    return failure();
  if (path.empty() && argument.ends_with("=") && !name.ends_with("="))
    return cannot("fetch", *node) << "no file is named after the '='";
  if (!path.empty() && node->kind == Endpoint::Kind::Action)
    return cannot("fetch", *node) << "it has no value to write to a file";
  if (!path.empty())
    if (Error error = checkTensorFile(path, node->shape))
      return cannot("fetch", *node) << toString(std::move(error));
  fetches.push_back({*node, name, path});
  return success();
}

LogicalResult Step::completeEntry() {
  // One node may have several names.
  auto getNames = [](ArrayRef<Binding> bindings) {
    llvm::StringSet<> names;
    for (const Binding &binding : bindings)
      names.insert(binding.node.name);
    return names;
  };
  llvm::StringSet<> fed = getNames(feeds), fetched = getNames(fetches);
  CompiledGraph &graph = session->getGraph();
  for (StringRef node : entry->feeds) {
    FailureOr<Endpoint> feed = graph.findFeed(node);
    if (failed(feed))
      return failure();
    if (!fed.contains(feed->name))
      return emitError(entry->loc)
             << "the entry '" << entry->name << "' takes '" << node
             << "', which is not fed";
  }
  for (StringRef node : entry->fetches) {
    FailureOr<Endpoint> fetch = graph.findFetch(node);
    if (failed(fetch))
      return failure();
    if (!fetched.contains(fetch->name))
      fetches.push_back({*fetch, node, ""});
  }
  return success();
}

LogicalResult Step::plan(FilePlan &files) const {
  auto isStream = [](StringRef path) {
    llvm::sys::fs::file_status status;
    return path == "-" || (!llvm::sys::fs::status(path, status) &&
                           llvm::sys::fs::is_other(status));
  };
  for (const Binding &feed : feeds) {
    // The first step finds its own mistakes in time, and a pipe gives its data
    // only once. A step with windows may have more than fits in memory.
    if (number == 1 || feed.text.empty() ||
        (!isLiteral(feed.text) &&
         (files.read(feed.text) || isStream(feed.text))) ||
        isWindowed)
      continue;
    Expected<Tensor> value = readValue(feed.text, feed.node);
    if (!value)
      return cannot("feed", feed.node) << toString(value.takeError());
    if (failed(session->checkFeed(feed.node, *value)))
      return failure();
  }
  for (const Binding &fetch : fetches)
    if (!fetch.text.empty())
      if (Error error = files.write(
              fetch.text, "'" + fetch.name + "' of step " + Twine(number)))
        return cannot("fetch", fetch.node) << toString(std::move(error));
  return success();
}

FailureOr<Step> Step::resolve(const StepFlags &flags, unsigned number,
                              Session &session, FilePlan &files) {
  Step step(session, number, flags);
  if (!flags.entry.empty() || flags.fetches.empty()) {
    step.entry = findEntry(session.getGraph(), flags.entry);
    if (!step.entry)
      return failure();
  }
  for (StringRef feed : flags.feeds)
    if (failed(step.addFeed(feed)))
      return failure();
  for (StringRef fetch : flags.fetches)
    if (failed(step.addFetch(fetch)))
      return failure();
  for (StringRef part : flags.parts)
    if (failed(step.addPart(part, /*needsData=*/!flags.needs)))
      return failure();
  if (step.entry && failed(step.completeEntry()))
    return failure();
  for (StringRef window : flags.windows)
    if (failed(step.addWindow(window)))
      return failure();
  if (failed(step.plan(files)))
    return failure();
  return step;
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

LogicalResult Step::prepare(Arguments &arguments) const {
  if (isWindowed)
    return prepareWindows(arguments);
  PictureTraits pictures;
  for (const Binding &feed : feeds) {
    Expected<Tensor> value = readValue(feed.text, feed.node, &pictures);
    if (!value)
      return cannot("feed", feed.node) << toString(value.takeError());
    arguments.feeds.push_back(
        {feed.name, &arguments.values.emplace_back(std::move(*value))});
  }
  if (!pictures.empty())
    arguments.pictures = std::move(pictures);
  for (const Binding &fetch : fetches)
    arguments.fetches.push_back(fetch.name);
  return success();
}

LogicalResult Step::runOnce(Arguments &arguments) const {
  FailureOr<Fetched> results =
      session->run(arguments.feeds, arguments.fetches,
                   std::move(arguments.results), {}, arguments.windows);
  if (failed(results))
    return failure();
  arguments.results = std::move(*results);
  return success();
}

static Error print(StringRef name, const Tensor &value, Progress &progress) {
  static const bool isTerminal = llvm::outs().is_displayed();
  if (isTerminal)
    progress.erase();
  llvm::outs() << name << " : " << value.getTypeName() << " = ";
  printLiteral(value, llvm::outs());
  llvm::outs() << "\n";
  return flushStandardOutput();
}

/// Files are written only for the last run.
LogicalResult Step::report(const Arguments &arguments, bool isLast,
                           Progress &progress) const {
  if (isLast)
    progress.erase();
  for (auto [fetch, result] : llvm::zip_equal(fetches, arguments.results)) {
    if (!result || (!fetch.text.empty() && !isLast))
      continue;
    if (Error error = fetch.text.empty() ? print(fetch.name, *result, progress)
                                         : writeTensorFile(fetch.text, *result,
                                                           fetch.node.shape,
                                                           arguments.pictures))
      return cannot("fetch", fetch.node) << toString(std::move(error));
  }
  return success();
}

Progress Step::startProgress() const {
  return {session->getGraph().getLoc().getContext(), number, repeat};
}

FailureOr<Timings> Step::run(PictureTraits &pictures) const {
  Arguments arguments(pictures);
  if (failed(prepare(arguments)) || failed(runOnce(arguments)))
    return failure();
  Timings times(/*capacity=*/1);
  Progress progress = startProgress();
  while (true) {
    times.add(session->getLastRunTime());
    bool isLast = times.getCount() >= repeat;
    if (failed(report(arguments, isLast, progress)))
      return failure();
    if (isLast)
      return times;
    progress.update(times.getCount());
    if (failed(runOnce(arguments)))
      return failure();
  }
}

FailureOr<Timings> Step::benchmark(PictureTraits &pictures) const {
  using Clock = std::chrono::steady_clock;
  constexpr Seconds warmUpTime{0.1}, benchmarkTime{1.0};
  constexpr size_t minRuns = 5, maxKeptRuns = 1 << 20;

  // The first run compiles, and touches the outputs' pages.
  Arguments arguments(pictures);
  if (failed(prepare(arguments)) || failed(runOnce(arguments)))
    return failure();
  Clock::time_point start = Clock::now();
  while (Clock::now() - start < warmUpTime)
    if (failed(runOnce(arguments)))
      return failure();

  Timings times(maxKeptRuns);
  Progress progress = startProgress();
  start = Clock::now();
  while (repeat != 0 ? times.getCount() < repeat
                     : times.getCount() < minRuns ||
                           Clock::now() - start < benchmarkTime) {
    if (failed(runOnce(arguments)))
      return failure();
    times.add(session->getLastRunTime());
    if (repeat != 0)
      progress.update(times.getCount());
  }
  if (failed(report(arguments, /*isLast=*/true, progress)))
    return failure();
  return times;
}
