//===- CompiledGraph.cpp - A graph that sessions share --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/CompiledGraph.h"

#include "Session/Program.h"
#include "StateLayout.h"
#include "Support/LargeStack.h"
#include "Variants.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallString.h"

using namespace mlir;
using namespace mlir::weft;

CompiledGraph::CompiledGraph(std::unique_ptr<GraphSource> source,
                             std::unique_ptr<StateLayout> layout,
                             SessionOptions options)
    : options(std::move(options)), name(source->getName()),
      loc(source->getLoc()), unknownLoc(UnknownLoc::get(loc.getContext())),
      layout(std::move(layout)), source(std::move(source)) {}

CompiledGraph::~CompiledGraph() = default;

static LogicalResult checkTarget(const SessionOptions &options,
                                 MLIRContext *context) {
  Location loc = UnknownLoc::get(context);
  if (!options.usesGpu() && !options.chip.empty())
    return emitError(loc, "a chip needs the target 'cuda'");
  if (options.target != "gpu-sim" && options.seed != 0)
    return emitError(loc, "a seed needs the target 'gpu-sim'");
  if (options.usesGpu() && options.trace)
    return emitError(loc, "only the target 'cpu' can be traced");
  if (options.usesGpu() && options.checkMemory)
    return emitError(loc, "memory can be checked only for the target 'cpu'; "
                          "'gpu-sim' always checks that of kernels");
  return success();
}

std::shared_ptr<CompiledGraph>
CompiledGraph::create(std::unique_ptr<GraphSource> source,
                      SessionOptions options) {
  if (!source || failed(checkTarget(options, source->getLoc().getContext())))
    return nullptr;
  std::unique_ptr<StateLayout> layout = StateLayout::create(*source);
  if (!layout)
    return nullptr;
  return std::shared_ptr<CompiledGraph>(new CompiledGraph(
      std::move(source), std::move(layout), std::move(options)));
}

std::shared_ptr<CompiledGraph> CompiledGraph::create(ModuleOp program,
                                                     SessionOptions options) {
  auto source = GraphSource::fromModule(program, options.graph);
  return create(std::move(source), std::move(options));
}

std::shared_ptr<CompiledGraph> CompiledGraph::create(const Program &program,
                                                     SessionOptions options) {
  if (!program.tensorFlow)
    return create(program.module.get(), std::move(options));
  auto source = GraphSource::fromTensorFlow(program, options.graph);
  return create(std::move(source), std::move(options));
}

CompiledGraph::Lock::Lock(CompiledGraph &graph,
                          const DiagnosticHandler &handler)
    : exclusive(graph.contextMutex) {
  if (handler)
    redirection.emplace(graph.loc.getContext(), handler);
}

/// Spells two lists of names so that no other two are spelled the same.
static SmallString<256> getKey(ArrayRef<StringRef> feeds,
                               ArrayRef<StringRef> fetches, bool windows,
                               bool isStrided) {
  SmallString<256> key{windows ? "w" : "-", isStrided ? "s" : "-"};
  auto addSize = [&](size_t size) {
    key += StringRef(reinterpret_cast<const char *>(&size), sizeof(size));
  };
  addSize(feeds.size());
  for (ArrayRef<StringRef> names : {feeds, fetches}) {
    for (StringRef name : names) {
      addSize(name.size());
      key += name;
    }
  }
  return key;
}

//===----------------------------------------------------------------------===//
// Resolving
//===----------------------------------------------------------------------===//

std::vector<Endpoint> CompiledGraph::getEndpoints() {
  Lock lock(*this, /*handler=*/nullptr);
  return source->getEndpoints();
}

std::vector<DeclaredEntry> CompiledGraph::getEntries() {
  Lock lock(*this, /*handler=*/nullptr);
  return source->getEntries();
}

bool CompiledGraph::hasNode(StringRef name) {
  Lock lock(*this, /*handler=*/nullptr);
  return source->hasNode(name);
}

FailureOr<Endpoint> CompiledGraph::findFeed(StringRef name,
                                            const DiagnosticHandler &handler) {
  Lock lock(*this, handler);
  return source->findFeed(name);
}

FailureOr<Endpoint> CompiledGraph::findFetch(StringRef name,
                                             const DiagnosticHandler &handler) {
  Lock lock(*this, handler);
  return source->findFetch(name);
}

static SmallVector<StringRef> getNames(ArrayRef<Endpoint> endpoints) {
  return llvm::map_to_vector(endpoints, std::mem_fn(&Endpoint::name));
}

LogicalResult CompiledGraph::resolveFeeds(ArrayRef<StringRef> names,
                                          Signature &signature) {
  SmallVector<Endpoint, 0> feeds;
  for (StringRef name : names) {
    FailureOr<Endpoint> feed = findFeed(name);
    if (failed(feed))
      return failure();
    feeds.push_back(*feed);
  }
  llvm::append_range(signature.feedPositions, llvm::seq(names.size()));
  llvm::sort(signature.feedPositions,
             [&](size_t a, size_t b) { return feeds[a].name < feeds[b].name; });
  for (size_t position : signature.feedPositions) {
    const Endpoint &feed = feeds[position];
    if (!signature.feeds.empty() && signature.feeds.back().name == feed.name)
      return emitError(feed.loc) << "'" << feed.name << "' is fed twice";
    signature.feeds.push_back(feed);
  }
  return success();
}

LogicalResult CompiledGraph::resolveFetches(ArrayRef<StringRef> names,
                                            Signature &signature) {
  DenseMap<StringRef, size_t> positions;
  for (StringRef name : names) {
    FailureOr<Endpoint> fetch = findFetch(name);
    if (failed(fetch))
      return failure();
    auto [found, isNew] = positions.try_emplace(fetch->name, positions.size());
    if (isNew)
      signature.fetches.push_back(*fetch);
    signature.fetchPositions.push_back(found->second);
  }
  return success();
}

const CompiledGraph::Signature *
CompiledGraph::resolve(ArrayRef<StringRef> feeds, ArrayRef<StringRef> fetches,
                       const DiagnosticHandler &handler, bool windows,
                       bool isStrided) {
  SmallString<256> key = getKey(feeds, fetches, windows, isStrided);
  {
    std::shared_lock reading(signaturesMutex);
    if (auto found = signatures.find(key); found != signatures.end())
      return found->second.get();
  }

  Lock lock(*this, handler);
  auto signature = std::make_unique<Signature>();
  if (failed(resolveFeeds(feeds, *signature)) ||
      failed(resolveFetches(fetches, *signature)))
    return nullptr;
  std::unique_ptr<Variants> &shared =
      variants[getKey(getNames(signature->feeds), getNames(signature->fetches),
                      windows, isStrided)];
  if (!shared)
    shared = std::make_unique<Variants>();
  signature->variants = shared.get();
  signature->windows = windows;
  signature->isStrided = isStrided;

  // If another thread was first, its signature stays.
  std::scoped_lock writing(signaturesMutex);
  return signatures.try_emplace(key, std::move(signature)).first->second.get();
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

OwningOpRef<ModuleOp>
CompiledGraph::buildModule(const Signature &signature,
                           ArrayRef<const Tensor *> values) {
  Lock lock(*this, /*handler=*/nullptr);
  return source
      ->buildModule(
          {signature.feeds, signature.fetches, values, options.schedule})
      .op;
}

Variants::Entry CompiledGraph::findCompiled(const Signature &signature,
                                            ArrayRef<const Tensor *> values) {
  return signature.variants->find(signature.feeds, values);
}

Variants::Entry CompiledGraph::compile(const Signature &signature,
                                       ArrayRef<const Tensor *> values,
                                       const DiagnosticHandler &handler) {
  assert(!signature.fetches.empty() && "nothing to compile");
  if (Variants::Entry entry = findCompiled(signature, values))
    return entry;

  // Another thread may have compiled it while this one waited.
  Lock lock(*this, handler);
  Variants::Entry result = findCompiled(signature, values);
  if (result)
    return result;

  // A refusal is not kept, so that each caller gets its diagnostics.
  runOnLargeStack([&] {
    GraphSource::Request request{signature.feeds, signature.fetches, values,
                                 options.schedule, signature.windows};
    GraphSource::Module module = source->buildModule(request);
    if (!module.op)
      return;
    result = CompiledEntry::compile(*module.op, options, signature.windows,
                                    signature.isStrided);
    if (!result)
      return;
    if (result->hasLoops())
      mayLoop = true;
    signature.variants->add(result, request, module.dependences);
  });
  if (options.onProgress)
    options.onProgress("");
  return result;
}
