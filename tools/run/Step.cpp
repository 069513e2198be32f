//===- Step.cpp - One run on the command line -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Step.h"

#include "Common/Bindings.h"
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

static InFlightDiagnostic cannot(StringRef verb, const Endpoint &node) {
  return emitError(node.loc) << "cannot " << verb << " '" << node.name << "': ";
}

LogicalResult Step::addFeed(StringRef argument) {
  auto [name, text] = splitBinding(argument, session->getGraph());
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
  auto [name, path] = splitBinding(argument, session->getGraph());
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

LogicalResult Step::addEntry(StringRef name) {
  std::optional<DeclaredEntry> entry = findEntry(session->getGraph(), name);
  if (!entry)
    return failure();
  auto getNames = [](ArrayRef<Binding> bindings) {
    return llvm::StringSet<>(
        llvm::from_range,
        llvm::map_range(bindings, std::mem_fn(&Binding::name)));
  };
  llvm::StringSet<> fed = getNames(feeds), fetched = getNames(fetches);
  for (StringRef node : entry->feeds)
    if (!fed.contains(node))
      return emitError(entry->loc)
             << "the entry '" << entry->name << "' takes '" << node
             << "', which is not fed";
  for (StringRef node : entry->fetches)
    if (!fetched.contains(node) && failed(addFetch(node)))
      return failure();
  return success();
}

FailureOr<Step> Step::resolve(const StepFlags &flags, unsigned number,
                              Session &session) {
  Step step(session, number, flags.repeat);
  for (StringRef feed : flags.feeds)
    if (failed(step.addFeed(feed)))
      return failure();
  for (StringRef fetch : flags.fetches)
    if (failed(step.addFetch(fetch)))
      return failure();
  if ((!flags.entry.empty() || flags.fetches.empty()) &&
      failed(step.addEntry(flags.entry)))
    return failure();
  return step;
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

LogicalResult Step::prepare(Arguments &arguments) const {
  for (const Binding &feed : feeds) {
    Expected<Tensor> value = readValue(feed.text, feed.node);
    if (!value)
      return cannot("feed", feed.node) << toString(value.takeError());
    arguments.feeds.push_back(
        {feed.name, &arguments.values.emplace_back(std::move(*value))});
  }
  for (const Binding &fetch : fetches)
    arguments.fetches.push_back(fetch.name);
  return success();
}

LogicalResult Step::runOnce(Arguments &arguments) const {
  FailureOr<Fetched> results = session->run(arguments.feeds, arguments.fetches,
                                            std::move(arguments.results));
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
LogicalResult Step::report(const Fetched &results, bool isLast,
                           Progress &progress) const {
  if (isLast)
    progress.erase();
  for (auto [fetch, result] : llvm::zip_equal(fetches, results)) {
    if (!result || (!fetch.text.empty() && !isLast))
      continue;
    if (Error error = fetch.text.empty() ? print(fetch.name, *result, progress)
                                         : writeTensorFile(fetch.text, *result,
                                                           fetch.node.shape))
      return cannot("fetch", fetch.node) << toString(std::move(error));
  }
  return success();
}

Progress Step::startProgress() const {
  return {session->getGraph().getLoc().getContext(), number, repeat};
}

FailureOr<Timings> Step::run() const {
  Arguments arguments;
  if (failed(prepare(arguments)) || failed(runOnce(arguments)))
    return failure();
  Timings times(/*capacity=*/1);
  Progress progress = startProgress();
  while (true) {
    times.add(session->getLastRunTime());
    bool isLast = times.getCount() >= repeat;
    if (failed(report(arguments.results, isLast, progress)))
      return failure();
    if (isLast)
      return times;
    progress.update(times.getCount());
    if (failed(runOnce(arguments)))
      return failure();
  }
}

FailureOr<Timings> Step::benchmark() const {
  using Clock = std::chrono::steady_clock;
  constexpr Seconds warmUpTime{0.1}, benchmarkTime{1.0};
  constexpr size_t minRuns = 5, maxKeptRuns = 1 << 20;

  // The first run compiles, and touches the outputs' pages.
  Arguments arguments;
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
  if (failed(report(arguments.results, /*isLast=*/true, progress)))
    return failure();
  return times;
}
