//===- Session.h - Compiles and runs a graph ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_SESSION_H
#define WEFT_SESSION_SESSION_H

#include "CodeGen/OptLevel.h"
#include "Dialect/Graph/Nodes.h"
#include "IO/Tensor.h"
#include "Transforms/EntryABI.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Pass/PassManager.h"

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::weft {

struct SessionOptions {
  /// Beyond some such number, the OpenMP runtime ends the process.
  static constexpr unsigned maxThreads = 1024;

  /// May be empty if the program has one graph.
  std::string graph;
  /// A schedule's name, `none` or `auto`. Empty selects the default.
  std::string schedule;
  /// LLVM's name for a processor whose code runs here. Empty selects the host.
  std::string cpu;
  /// Zero follows `OMP_NUM_THREADS`.
  unsigned threads = 0;
  OptLevel optLevel = OptLevel::O2;
  /// Keeps the order and the roundings of imported reductions.
  bool strict = false;
  /// Counts each stage's work, for `Session::getStats`.
  bool stats = false;
  /// Samples where the time goes, for `Session::getProfile`.
  bool profile = false;
  /// Describes the loop nest in remarks.
  bool explain = false;
  /// Checks each access to intermediate storage, and looks for leaks. Each run
  /// happens twice, with all tensors and allocations poisoned and against guard
  /// pages: first at their front, then at their back. Touching a guard page
  /// raises SIGSEGV.
  bool checkMemory = false;
  /// Called on each pass manager before it runs, to add instrumentation.
  std::function<void(PassManager &)> instrument;
};

/// A value for a tensor node. Elements of the same kind are converted.
struct Feed {
  StringRef node;
  const Tensor *value;
};

/// One value for each fetch. Groups and initializers have none.
using Fetched = std::vector<std::optional<Tensor>>;

/// The work of a stage or an update.
struct StageStats {
  int64_t points = 0;
  int64_t maxBytes = 0;
};

/// The cost of a stage or an update.
struct StageProfile {
  std::string name;
  /// Summed over threads. A fused group's time goes to its first member.
  std::chrono::duration<double> time{};
  /// The points of its regions, and of its one region if it were at root.
  int64_t points = 0, pointsAtRoot = 0;
  /// The largest storage of a stage, without padding.
  int64_t maxBytes = 0;
};

class CompiledEntry;

/// Runs one graph, and keeps its variables between runs. Each combination of
/// fed and fetched nodes is compiled when it is first run. Errors are reported
/// as diagnostics in the program's context. A session is not thread-safe.
class Session {
public:
  /// Copies what it needs from `program`, which must verify. Returns null after
  /// reporting an error.
  static std::unique_ptr<Session> create(ModuleOp program,
                                         SessionOptions options = {});
  ~Session();

  /// Evaluates `fetches`. A run that fails changes no variable. To spare the
  /// cost of fresh memory, pass an earlier run's results as `recycled`.
  FailureOr<Fetched> run(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                         Fetched recycled = {});

  /// The nodes of the session's copy of the graph.
  const graph::Nodes &getNodes() const { return nodes; }

  /// The type that fetching a node gives, which is null for a group or an
  /// initializer. Reports an error if there is no such node to fetch.
  FailureOr<RankedTensorType> getFetchType(StringRef node) const;

  /// The type that a feed must fit. Reports an error if there is no such node
  /// to feed.
  FailureOr<RankedTensorType> getFeedType(StringRef node) const;

  /// The work of all successful runs so far, if `SessionOptions::stats` is set.
  const std::map<std::string, StageStats> &getStats() const { return stats; }

  /// Likewise for `SessionOptions::profile`.
  ArrayRef<StageProfile> getProfile() const { return profile; }

  /// What the compiled code last returned. It is `Success` after a run that
  /// failed for another reason, such as a refused schedule.
  Status getLastStatus() const { return lastStatus; }

  /// How long the compiled code took in the last successful run.
  std::chrono::duration<double> getLastRunTime() const { return lastRunTime; }

private:
  /// The fed nodes, sorted, and the fetched nodes. Neither has repeats.
  using Signature =
      std::pair<std::vector<std::string>, std::vector<std::string>>;
  using Inputs = SmallVector<const Tensor *>;

  Session(OwningOpRef<ModuleOp> module, SessionOptions options);

  FailureOr<const Tensor *> fitFeed(const Feed &feed,
                                    std::list<Tensor> &converted) const;
  CompiledEntry *getOrCompile(const Signature &signature);
  LogicalResult allocateOutputs(CompiledEntry &entry, const Inputs &inputs,
                                Placement placement, Fetched &outputs);
  LogicalResult runOnce(CompiledEntry &entry, const Inputs &inputs,
                        Placement placement, Fetched &outputs);
  LogicalResult runChecked(CompiledEntry &entry, const Inputs &inputs,
                           Fetched &outputs);
  LogicalResult runGuarded(CompiledEntry &entry, const Inputs &inputs,
                           Placement placement, Fetched &outputs);

  OwningOpRef<ModuleOp> module;
  graph::Nodes nodes;
  SessionOptions options;
  std::map<Signature, std::unique_ptr<CompiledEntry>> entries;
  /// Absent until the first run, and if the graph has no variables.
  std::optional<Tensor> state;
  std::map<std::string, StageStats> stats;
  std::vector<StageProfile> profile;
  Status lastStatus = Status::Success;
  std::chrono::duration<double> lastRunTime{};
};

} // namespace mlir::weft

#endif // WEFT_SESSION_SESSION_H
