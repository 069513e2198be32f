//===- CompiledGraph.h - A graph that sessions share ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_COMPILEDGRAPH_H
#define WEFT_SESSION_COMPILEDGRAPH_H

#include "Session/Endpoint.h"
#include "Session/SessionOptions.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

namespace mlir::weft {

class CompiledEntry;
class GraphSource;
class StateLayout;
class Variants;
struct Program;

/// Receives the diagnostics of one caller, perhaps on another thread while the
/// caller waits. It must not call back into the graph. An empty one leaves them
/// to the context's handlers.
using DiagnosticHandler = std::function<void(Diagnostic &)>;

/// Holds one graph and the code compiled from it, for any number of sessions.
/// Each combination of fed and fetched nodes is compiled once. For a
/// TensorFlow graph, that is once for each set of shapes that is fed, and for
/// each value of a feed that decides a shape; the 64 that ran last are kept.
///
/// It is thread-safe as long as nothing else uses its context meanwhile. A run
/// that succeeds, with code that was run before, does not touch the context,
/// and so never waits for another's compilation.
class CompiledGraph {
public:
  /// Copies what it needs from `program`, which must verify, and whose context
  /// must outlive it. Returns null after reporting an error.
  static std::shared_ptr<CompiledGraph> create(ModuleOp program,
                                               SessionOptions options = {});
  static std::shared_ptr<CompiledGraph> create(const Program &program,
                                               SessionOptions options = {});
  ~CompiledGraph();

  const SessionOptions &getOptions() const { return options; }

  StringRef getName() const { return name; }
  Location getLoc() const { return loc; }

  /// In the graph's order.
  std::vector<Endpoint> getEndpoints();
  std::vector<DeclaredEntry> getEntries();

  bool hasNode(StringRef name);

  /// These report an error if there is no such node to feed, or to fetch.
  FailureOr<Endpoint> findFeed(StringRef name,
                               const DiagnosticHandler &handler = {});
  FailureOr<Endpoint> findFetch(StringRef name,
                                const DiagnosticHandler &handler = {});

  /// The names of a run, resolved.
  struct Signature {
    /// Sorted by name, with the position of each in the caller's list.
    SmallVector<Endpoint, 0> feeds;
    SmallVector<size_t> feedPositions;
    /// Without repeats, with the position here of each name that the caller
    /// gave.
    SmallVector<Endpoint, 0> fetches;
    SmallVector<size_t> fetchPositions;
    /// Whether the run takes windows and parts.
    bool windows = false;
    /// Whether it takes tensors on a device whose rows lie apart.
    bool isStrided = false;

  private:
    friend CompiledGraph;
    Variants *variants = nullptr;
  };

  /// The result lives as long as the graph. Returns null after reporting an
  /// error.
  const Signature *resolve(ArrayRef<StringRef> feeds,
                           ArrayRef<StringRef> fetches,
                           const DiagnosticHandler &handler = {},
                           bool windows = false, bool isStrided = false);

  /// Compiles a signature that fetches something, unless that is done already.
  /// `values` has a value of the node's type for each of its feeds, or null
  /// where the declared shape must do; for a part, it has the whole shape and
  /// no data. Returns null after reporting an error.
  std::shared_ptr<const CompiledEntry>
  compile(const Signature &signature, ArrayRef<const Tensor *> values,
          const DiagnosticHandler &handler = {});

  /// What `compile` would return if it had nothing to do, or else null.
  static std::shared_ptr<const CompiledEntry>
  findCompiled(const Signature &signature, ArrayRef<const Tensor *> values);

  /// Whether any run that has been compiled has a loop.
  bool hasLoops() const { return mayLoop; }

  /// Internal: what `compile` would start from. It has one graph with one
  /// entry, whose feeds and fetches stand for the signature's.
  OwningOpRef<ModuleOp> buildModule(const Signature &signature,
                                    ArrayRef<const Tensor *> values);

private:
  friend class Session;

  /// While it exists, its thread may use the context, and all diagnostics go to
  /// the handler.
  class Lock {
  public:
    Lock(CompiledGraph &graph, const DiagnosticHandler &handler);

  private:
    std::scoped_lock<std::recursive_mutex> exclusive;
    std::optional<ScopedDiagnosticHandler> redirection;
  };

  static std::shared_ptr<CompiledGraph>
  create(std::unique_ptr<GraphSource> source, SessionOptions options);
  CompiledGraph(std::unique_ptr<GraphSource> source,
                std::unique_ptr<StateLayout> layout, SessionOptions options);

  LogicalResult resolveFeeds(ArrayRef<StringRef> names, Signature &signature);
  LogicalResult resolveFetches(ArrayRef<StringRef> names, Signature &signature);

  const SessionOptions options;
  const StringRef name;
  const Location loc, unknownLoc;
  const std::unique_ptr<const StateLayout> layout;
  std::atomic<bool> mayLoop = false;

  /// Guards the context, and the members up to the next mutex.
  std::recursive_mutex contextMutex;
  std::unique_ptr<GraphSource> source;
  /// By the names in a signature.
  llvm::StringMap<std::unique_ptr<Variants>> variants;

  /// Held only briefly.
  std::shared_mutex signaturesMutex;
  /// By the names as callers list them.
  llvm::StringMap<std::unique_ptr<Signature>> signatures;
};

} // namespace mlir::weft

#endif // WEFT_SESSION_COMPILEDGRAPH_H
