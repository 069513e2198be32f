//===- Step.cpp - One run on the command line -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Step.h"

#include "IO/Literal.h"
#include "IO/OutputFile.h"
#include "IO/TensorFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Resolving
//===----------------------------------------------------------------------===//

/// Splits `NODE[=TEXT]`. Either side may hold a `=`, so the longest name that
/// is a node's wins. The name may have its `@`.
static std::pair<StringRef, StringRef> splitBinding(StringRef argument,
                                                    const graph::Nodes &nodes) {
  for (size_t end = argument.size(); end != StringRef::npos;
       end = argument.rfind('=', end)) {
    StringRef name = argument.take_front(end);
    if (nodes.lookup(name) || (name.consume_front("@") && nodes.lookup(name)))
      return {name, argument.substr(end + 1)};
  }
  return argument.split('=');
}

InFlightDiagnostic Step::cannot(StringRef verb, StringRef node) const {
  return emitError(session->getGraph().getNodes().lookup(node)->getLoc())
         << "cannot " << verb << " '" << node << "': ";
}

LogicalResult Step::addFeed(StringRef argument) {
  auto [node, text] = splitBinding(argument, session->getGraph().getNodes());
  FailureOr<Endpoint> feed = session->getGraph().findFeed(node);
  if (failed(feed))
    return failure();
  if (text.empty())
    return cannot("feed", node) << "no value is given; write --feed " << node
                                << "=FILE or --feed " << node << "=LITERAL";
  feeds.push_back({node, text, feed->type});
  return success();
}

LogicalResult Step::addFetch(StringRef argument) {
  auto [node, path] = splitBinding(argument, session->getGraph().getNodes());
  FailureOr<Endpoint> fetch = session->getGraph().findFetch(node);
  if (failed(fetch))
    return failure();
  if (path.empty() && argument.ends_with("=") && !node.ends_with("="))
    return cannot("fetch", node) << "no file is named after the '='";
  if (!path.empty() && !fetch->type)
    return cannot("fetch", node) << "it has no value to write to a file";
  if (!path.empty())
    if (Error error = checkTensorFile(path, fetch->shape))
      return cannot("fetch", node) << toString(std::move(error));
  fetches.push_back({node, path, fetch->type});
  return success();
}

/// An empty name stands for the only entry.
static graph::EntryOp findEntry(const graph::Nodes &nodes, StringRef name) {
  graph::GraphOp graph = nodes.getGraph();
  auto entries = graph.getOps<graph::EntryOp>();
  if (name.empty() && llvm::hasSingleElement(entries))
    return *entries.begin();
  if (auto entry = nodes.lookup<graph::EntryOp>(name); entry && !name.empty())
    return entry;

  InFlightDiagnostic diag = emitError(graph.getLoc());
  if (name.empty())
    diag << "a step has nothing to run; give it --fetch or --entry";
  else
    diag << "the graph '" << graph.getSymName() << "' has no node '" << name
         << "' that is an entry";
  for (graph::EntryOp entry : entries)
    diag.attachNote(entry.getLoc())
        << "the graph has the entry '" << entry.getSymName() << "'";
  return nullptr;
}

LogicalResult Step::addEntry(StringRef name) {
  graph::EntryOp entry = findEntry(session->getGraph().getNodes(), name);
  if (!entry)
    return failure();
  auto getNodes = [](ArrayRef<Binding> bindings) {
    return llvm::StringSet<>(
        llvm::from_range,
        llvm::map_range(bindings, std::mem_fn(&Binding::node)));
  };

  if (ArrayAttr declared = entry.getFeedsAttr()) {
    llvm::StringSet<> fed = getNodes(feeds);
    for (StringRef node : declared.getAsValueRange<FlatSymbolRefAttr>())
      if (!fed.contains(node))
        return emitError(entry.getLoc())
               << "the entry '" << entry.getSymName() << "' takes '" << node
               << "', which is not fed";
  }
  llvm::StringSet<> fetched = getNodes(fetches);
  for (StringRef node : entry.getFetches().getAsValueRange<FlatSymbolRefAttr>())
    if (!fetched.contains(node) && failed(addFetch(node)))
      return failure();
  return success();
}

FailureOr<Step> Step::resolve(const StepFlags &flags, Session &session) {
  Step step(session, flags.repeat);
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

static Expected<Tensor> readValue(StringRef text, RankedTensorType type) {
  // A file may be called `[old] cat.png`, but `1` is always a number.
  bool isLiteral = looksLikeLiteral(text) &&
                   !(text.starts_with("[") && llvm::sys::fs::exists(text));
  return (isLiteral ? parseLiteral : readTensorFile)(
      text, ElementType::of(type), type.getShape());
}

static Error print(StringRef node, const Tensor &value) {
  llvm::outs() << node << " : " << value.getTypeName() << " = ";
  printLiteral(value, llvm::outs());
  llvm::outs() << "\n";
  return flushStandardOutput();
}

/// Files are written only for the last run.
LogicalResult Step::report(const Fetched &results, bool isLast) const {
  for (auto [fetch, result] : llvm::zip_equal(fetches, results)) {
    if (!result || (!fetch.text.empty() && !isLast))
      continue;
    if (Error error =
            fetch.text.empty()
                ? print(fetch.node, *result)
                : writeTensorFile(fetch.text, *result, fetch.type.getShape()))
      return cannot("fetch", fetch.node) << toString(std::move(error));
  }
  return success();
}

FailureOr<std::vector<Seconds>> Step::run(bool isBenchmark) const {
  std::list<Tensor> values;
  SmallVector<Feed> fed;
  for (const Binding &feed : feeds) {
    Expected<Tensor> value = readValue(feed.text, feed.type);
    if (!value)
      return cannot("feed", feed.node) << toString(value.takeError());
    fed.push_back({feed.node, &values.emplace_back(std::move(*value))});
  }
  auto fetched = llvm::map_to_vector(fetches, std::mem_fn(&Binding::node));

  // The first run compiles, and touches the outputs' pages.
  using Clock = std::chrono::steady_clock;
  constexpr Seconds warmUpTime{0.1}, benchmarkTime{1.0};
  constexpr size_t minBenchmarkRuns = 5, maxBenchmarkRuns = 1 << 20;
  Fetched results;
  auto runOnce = [&]() -> LogicalResult {
    FailureOr<Fetched> next = session->run(fed, fetched, std::move(results));
    if (failed(next))
      return failure();
    results = std::move(*next);
    return success();
  };
  if (isBenchmark && failed(runOnce()))
    return failure();
  Clock::time_point start = Clock::now();
  while (isBenchmark && Clock::now() - start < warmUpTime)
    if (failed(runOnce()))
      return failure();

  // Only a benchmark needs more than its best time.
  std::vector<Seconds> times;
  start = Clock::now();
  for (size_t count = 1;; ++count) {
    if (failed(runOnce()))
      return failure();
    if (times.empty() || (isBenchmark && count <= maxBenchmarkRuns))
      times.push_back(session->getLastRunTime());
    times.back() = std::min(times.back(), session->getLastRunTime());
    bool isLast =
        isBenchmark && repeat == 0
            ? count >= minBenchmarkRuns && Clock::now() - start >= benchmarkTime
            : count >= repeat;
    if ((isLast || !isBenchmark) && failed(report(results, isLast)))
      return failure();
    if (isLast)
      return times;
  }
}
