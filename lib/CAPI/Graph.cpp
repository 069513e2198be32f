//===- Graph.cpp - Loads, lists and compiles graphs -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "DLPack.h"
#include "Session/Program.h"
#include "Support/LargeStack.h"
#include "Transforms/Dialects.h"
#include "llvm/Support/StringSaver.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::capi;

const char *weftGetVersion() { return WEFT_VERSION; }

// Passes stay on one thread, which has the large stack.
LoadedGraph::LoadedGraph(WeftMessageCallback onMessage, void *userData)
    : onMessage(onMessage), userData(userData),
      context(MLIRContext::Threading::DISABLED) {
  context.setThreadPool(threads);
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

LoadedGraph::~LoadedGraph() {
  runOnLargeStack([&] { compiled.reset(); });
}

WeftError *capi::importStrings(const char *const *strings, size_t count,
                               StringRef what,
                               SmallVectorImpl<StringRef> &result) {
  if (count != 0 && !strings)
    return invalidArgument("'" + what + "' is null");
  for (auto [position, string] : llvm::enumerate(ArrayRef(strings, count))) {
    if (!string)
      return invalidArgument("'" + what + "[" + Twine(position) + "]' is null");
    result.push_back(string);
  }
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

/// Copies the options of a caller that may have a later version of the header.
static WeftError *copyOptions(const WeftOptions *given, WeftOptions &copy) {
  if (!given)
    return nullptr;
  // Fields may be added at the end, and older callers must keep working.
  constexpr size_t oldestSize =
      offsetof(WeftOptions, chip) + sizeof(WeftOptions::chip);
  if (given->size < oldestSize)
    return invalidArgument("the options' 'size' is " + Twine(given->size) +
                           "; set it to sizeof(WeftOptions)");
  StringRef bytes(reinterpret_cast<const char *>(given), given->size);
  if (bytes.find_first_not_of('\0', sizeof(WeftOptions)) != StringRef::npos)
    return invalidArgument("the options set a field that Weft " WEFT_VERSION
                           " does not have");
  std::memcpy(&copy, given, std::min(given->size, sizeof(WeftOptions)));
  if (copy.threads > SessionOptions::maxThreads)
    return invalidArgument("the options ask for " + Twine(copy.threads) +
                           " threads, but the most is " +
                           Twine(SessionOptions::maxThreads));
  if (copy.host && !copy.host->allocate != !copy.host->release)
    return invalidArgument("the options' host needs both 'allocate' and "
                           "'release', or neither");
  if (copy.numExterns != 0 &&
      (!copy.externs || llvm::any_of(ArrayRef(copy.externs, copy.numExterns),
                                     [](WeftExtern entry) {
                                       return !entry.name || !entry.function;
                                     })))
    return invalidArgument(
        "each of the options' 'externs' needs a name and a function");
  if (copy.optLevel > WeftOptLevel2)
    return invalidArgument("the options' 'optLevel' is " +
                           Twine(copy.optLevel) + ", not a WeftOptLevel");
  return nullptr;
}

static SessionOptions toSessionOptions(const WeftOptions &given) {
  SessionOptions options;
  options.graph = StringRef(given.graph);
  options.schedule = StringRef(given.schedule);
  options.cpu = StringRef(given.cpu);
  options.target = StringRef(given.target);
  options.chip = StringRef(given.chip);
  options.threads = given.threads;
  if (given.host)
    options.host = *given.host;
  if (given.optLevel != WeftOptLevelDefault)
    options.optLevel = static_cast<OptLevel>(given.optLevel - WeftOptLevel0);
  options.strict = given.strict;
  options.explain = given.explain;
  options.profile = given.profile;
  options.compilesOnRequest = given.compilesOnRequest;
  llvm::StringMap<weft_extern *> externs;
  for (auto [name, function] : ArrayRef(given.externs, given.numExterns))
    externs[name] = function;
  options.findExtern = [externs](StringRef name) {
    return externs.lookup(name);
  };
  return options;
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

static WeftNodeKind toNodeKind(Endpoint::Kind kind) {
  switch (kind) {
  case Endpoint::Kind::Placeholder:
    return WeftNodePlaceholder;
  case Endpoint::Kind::Variable:
    return WeftNodeVariable;
  case Endpoint::Kind::OtherTensor:
    return WeftNodeOtherTensor;
  case Endpoint::Kind::Action:
    return WeftNodeAction;
  }
  llvm_unreachable("unknown kind");
}

static WeftNode toNode(const Endpoint &endpoint,
                       llvm::BumpPtrAllocator &allocator) {
  WeftNode node{};
  node.name = llvm::StringSaver(allocator).save(endpoint.name).data();
  node.kind = toNodeKind(endpoint.kind);
  node.isOutput = endpoint.isOutput;
  if (endpoint.kind == Endpoint::Kind::Action)
    return node;
  if (endpoint.element)
    node.dtype = toDLPack(*endpoint.element);
  node.ndim =
      endpoint.shape ? static_cast<int32_t>(endpoint.shape->size()) : -1;
  if (!endpoint.shape)
    return node;
  auto *shape = allocator.Allocate<int64_t>(endpoint.shape->size());
  llvm::replace_copy(*endpoint.shape, shape, ShapedType::kDynamic, int64_t(-1));
  node.shape = shape;
  return node;
}

static WeftEntry toEntry(const DeclaredEntry &entry,
                         llvm::BumpPtrAllocator &allocator) {
  llvm::StringSaver saver(allocator);
  auto copy = [&](ArrayRef<StringRef> names) {
    auto *strings = allocator.Allocate<const char *>(names.size());
    llvm::transform(names, strings,
                    [&](StringRef name) { return saver.save(name).data(); });
    return strings;
  };
  return {
      saver.save(entry.name).data(), copy(entry.feeds),    entry.feeds.size(),
      copy(entry.fetches),           entry.fetches.size(), entry.isDefault};
}

const WeftEntry *weftGraphGetEntry(const WeftGraph *graph, size_t position) {
  return graph && position < graph->entries.size() ? &graph->entries[position]
                                                   : nullptr;
}

bool weftGraphHasLoops(const WeftGraph *graph) {
  return graph && graph->loaded->compiled->hasLoops();
}

size_t weftGraphGetNumNodes(const WeftGraph *graph) {
  return graph ? graph->nodes.size() : 0;
}

const WeftNode *weftGraphGetNode(const WeftGraph *graph, size_t position) {
  return position < weftGraphGetNumNodes(graph) ? &graph->nodes[position]
                                                : nullptr;
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

using Loader =
    function_ref<FailureOr<Program>(llvm::SourceMgr &, MLIRContext &)>;

static WeftError *createGraph(Loader load, const WeftOptions *given,
                              WeftGraph *&graph) {
  WeftOptions options{};
  if (WeftError *error = copyOptions(given, options))
    return error;
  auto loaded =
      std::make_shared<LoadedGraph>(options.onMessage, options.userData);
  Messages messages = loaded->makeMessages();
  runOnLargeStack([&] {
    ScopedDiagnosticHandler handler(
        &loaded->context,
        [&](Diagnostic &diagnostic) { messages.add(diagnostic); });
    if (auto program = load(loaded->sources, loaded->context);
        succeeded(program))
      loaded->compiled =
          CompiledGraph::create(*program, toSessionOptions(options));
  });
  if (!loaded->compiled)
    return messages.finish(WeftErrorInvalidProgram);

  graph = new WeftGraph{loaded, {}, {}, {}};
  for (const Endpoint &endpoint : loaded->compiled->getEndpoints())
    graph->nodes.push_back(toNode(endpoint, graph->allocator));
  for (const DeclaredEntry &entry : loaded->compiled->getEntries())
    graph->entries.push_back(toEntry(entry, graph->allocator));
  if (graph->entries.size() == 1)
    graph->entries.front().isDefault = true;
  return messages.finish(WeftErrorNone);
}

WeftError *weftGraphCreateFromFiles(const char *const *paths, size_t numPaths,
                                    const WeftOptions *options,
                                    WeftGraph **graph) {
  if (!graph)
    return invalidArgument("'graph' is null");
  *graph = nullptr;
  SmallVector<StringRef> names;
  if (WeftError *error = importStrings(paths, numPaths, "paths", names))
    return error;
  if (names.empty())
    return invalidArgument("'paths' is empty");
  auto load = [&](llvm::SourceMgr &sources, MLIRContext &context) {
    return loadProgram(llvm::to_vector_of<std::string>(names), sources,
                       context);
  };
  return createGraph(load, options, *graph);
}

WeftError *weftGraphCreateFromBuffer(const void *data, size_t size,
                                     const char *name,
                                     const WeftOptions *options,
                                     WeftGraph **graph) {
  if (!graph)
    return invalidArgument("'graph' is null");
  *graph = nullptr;
  if (size != 0 && !data)
    return invalidArgument("'data' is null");
  auto load = [&](llvm::SourceMgr &sources, MLIRContext &context) {
    StringRef bytes(static_cast<const char *>(data), size);
    return loadProgram(
        llvm::MemoryBuffer::getMemBufferCopy(bytes, name ? name : "<buffer>"),
        sources, context);
  };
  return createGraph(load, options, *graph);
}

void weftGraphDestroy(WeftGraph *graph) { delete graph; }

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

WeftError *weftGraphCompile(WeftGraph *graph, const char *const *feeds,
                            size_t numFeeds, const char *const *fetches,
                            size_t numFetches) {
  if (!graph)
    return invalidArgument("'graph' is null");
  SmallVector<StringRef> fed, fetched;
  if (WeftError *error = importStrings(feeds, numFeeds, "feeds", fed))
    return error;
  if (WeftError *error = importStrings(fetches, numFetches, "fetches", fetched))
    return error;

  CompiledGraph &compiled = *graph->loaded->compiled;
  Messages messages = graph->loaded->makeMessages();
  auto collect = [&](Diagnostic &diagnostic) { messages.add(diagnostic); };
  const auto *signature = compiled.resolve(fed, fetched, collect);
  if (!signature)
    return messages.finish(WeftErrorWrongName);
  SmallVector<const Tensor *> noValues(fed.size(), nullptr);
  if (!fetched.empty() && !compiled.compile(*signature, noValues, collect))
    return messages.finish(WeftErrorCompilation);
  return messages.finish(WeftErrorNone);
}
