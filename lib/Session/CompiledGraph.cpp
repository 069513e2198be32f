//===- CompiledGraph.cpp - A graph that sessions share --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/CompiledGraph.h"

#include "CompiledEntry.h"
#include "Session/LargeStack.h"
#include "Session/Program.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallString.h"

using namespace mlir;
using namespace mlir::weft;

CompiledGraph::CompiledGraph(OwningOpRef<ModuleOp> module,
                             SessionOptions options)
    : options(std::move(options)), loc(module->getBody()->front().getLoc()),
      module(std::move(module)),
      nodes(cast<graph::GraphOp>(this->module->getBody()->front())) {}

CompiledGraph::~CompiledGraph() = default;

std::shared_ptr<CompiledGraph> CompiledGraph::create(ModuleOp program,
                                                     SessionOptions options) {
  OwningOpRef<ModuleOp> module = extractGraph(program, options.graph);
  if (!module)
    return nullptr;
  return std::shared_ptr<CompiledGraph>(
      new CompiledGraph(std::move(module), std::move(options)));
}

CompiledGraph::Lock::Lock(CompiledGraph &graph,
                          const DiagnosticHandler &handler)
    : exclusive(graph.contextMutex) {
  if (handler)
    redirection.emplace(graph.loc.getContext(), handler);
}

/// Spells two lists of names so that no other two are spelled the same.
static SmallString<256> getKey(ArrayRef<StringRef> feeds,
                               ArrayRef<StringRef> fetches) {
  SmallString<256> key;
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

LogicalResult CompiledGraph::resolveFeeds(ArrayRef<StringRef> names,
                                          Signature &signature) {
  llvm::append_range(signature.feedPositions, llvm::seq(names.size()));
  llvm::sort(signature.feedPositions,
             [&](size_t a, size_t b) { return names[a] < names[b]; });
  for (size_t position : signature.feedPositions) {
    FailureOr<Endpoint> feed = findFeed(names[position]);
    if (failed(feed))
      return failure();
    if (!signature.feeds.empty() && signature.feeds.back().name == feed->name)
      return emitError(feed->loc) << "'" << feed->name << "' is fed twice";
    signature.feeds.push_back(*feed);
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
                       const DiagnosticHandler &handler) {
  SmallString<256> key = getKey(feeds, fetches);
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
  // If another thread was first, its signature stays.
  std::scoped_lock writing(signaturesMutex);
  return signatures.try_emplace(key, std::move(signature)).first->second.get();
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static SmallVector<StringRef> getNames(ArrayRef<Endpoint> endpoints) {
  return llvm::map_to_vector(endpoints, std::mem_fn(&Endpoint::name));
}

/// Returns the graph, with the signature as its only entry, and its schedules.
OwningOpRef<ModuleOp> CompiledGraph::buildModule(const Signature &signature) {
  OwningOpRef<ModuleOp> copy = module->clone();
  auto graph = cast<graph::GraphOp>(copy->getBody()->front());
  graph::Nodes copiedNodes(graph);
  for (auto entry : llvm::make_early_inc_range(graph.getOps<graph::EntryOp>()))
    copiedNodes.erase(entry);

  OpBuilder builder(graph.getContext());
  auto refer = [&](ArrayRef<Endpoint> endpoints) {
    return builder.getArrayAttr(llvm::map_to_vector(
        endpoints, [&](const Endpoint &endpoint) -> Attribute {
          return FlatSymbolRefAttr::get(builder.getContext(), endpoint.name);
        }));
  };
  copiedNodes.insert(graph::EntryOp::create(
      builder, loc, "run", refer(signature.feeds), refer(signature.fetches),
      /*commits=*/nullptr));
  return copy;
}

const CompiledEntry *CompiledGraph::compile(const Signature &signature,
                                            const DiagnosticHandler &handler) {
  assert(!signature.fetches.empty() && "nothing to compile");
  if (const CompiledEntry *entry = signature.entry)
    return entry;

  // A refusal is not kept, so that each caller gets its diagnostics.
  Lock lock(*this, handler);
  std::unique_ptr<CompiledEntry> &entry =
      entries[getKey(getNames(signature.feeds), getNames(signature.fetches))];
  if (!entry)
    runOnLargeStack([&] {
      entry = CompiledEntry::compile(*buildModule(signature), options);
    });
  return signature.entry = entry.get();
}
