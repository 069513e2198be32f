//===- Session.h - Runs a graph, and keeps its variables ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_SESSION_H
#define WEFT_SESSION_SESSION_H

#include "IO/Strides.h"
#include "Session/CompiledGraph.h"
#include "Session/Devices.h"

#include <chrono>
#include <deque>
#include <list>
#include <map>

namespace mlir::weft {

class Ticker;

/// A value for a tensor node. On the host, elements of the same kind are
/// converted.
struct Feed {
  StringRef node;
  const Tensor *value;
  /// In a run with windows, the value may be a part: then these are its origin,
  /// and the extents of the whole tensor.
  ArrayRef<int64_t> origin = {}, whole = {};
};

/// For each fetch, the box to compute. An absent one is the whole.
using Windows = ArrayRef<std::optional<TensorBox>>;

/// What a run with windows would give and take.
struct Needs {
  /// For each fetch, the extents of the whole.
  SmallVector<SmallVector<int64_t, 4>> shapes;
  /// For each feed, the box that its part must hold.
  SmallVector<TensorBox> parts;
};

/// One run of the innermost loops of a stage or an update.
struct TracedBox {
  StringRef name;
  TensorBox box;
  /// The caller's is 0.
  unsigned thread;
  std::chrono::nanoseconds start, end;
};

struct Trace {
  static constexpr size_t maxBoxes = 1'000'000;

  std::deque<TracedBox> boxes;
  int64_t numDropped = 0;
};

/// One value for each fetch. Groups and initializers have none.
using Fetched = std::vector<std::optional<Tensor>>;

/// What the caller has room for, for one fetch.
struct Destination {
  ElementType type;
  ArrayRef<int64_t> shape;
  /// Dense, aligned elements that no feed shares, or null. A run may put the
  /// result there, and then returns a tensor that borrows them.
  void *data;
  /// Where the result must be, if not on the host.
  std::optional<Device> device = std::nullopt;
};

/// The work of a stage or an update.
struct StageStats {
  int64_t points = 0;
  int64_t maxBytes = 0;
};

/// The work of the GPU.
struct GpuStats {
  /// Launches.
  int64_t kernels = 0;
  /// The most shared memory in one launch.
  int64_t sharedBytes = 0;
  /// Transfers of a tensor to or from the device.
  int64_t copies = 0;
};

/// The cost of a stage or an update.
struct StageProfile {
  std::string name;
  /// Summed over threads. A fused group's time goes to its first member, and a
  /// kernel's to the stage that has its blocks.
  std::chrono::duration<double> time{};
  /// The points of its regions, and of its one region if it were at root.
  int64_t points = 0, pointsAtRoot = 0;
  /// Additions and multiplications, without those that are repeated. One of
  /// `f64` counts twice.
  double flops = 0;
  /// The largest storage of a stage, without padding.
  int64_t maxBytes = 0;
};

/// Why a run, a save or a restore failed.
enum class RunFailure : uint8_t {
  /// A name is no node's that can be fed or fetched, or is fed twice.
  Name,
  /// These two are also for a destination.
  FeedShape,
  FeedElements,
  Compilation,
  /// There is no room for a fetch or for the variables.
  Memory,
  /// The compiled code returned a status, or was caught by `checkMemory`.
  Execution,
  /// A checkpoint cannot be read or written, or does not fit the graph.
  Checkpoint,
  /// See `SessionOptions::compilesOnRequest`. No error is reported.
  NotCompiled,
  /// A tensor or the stream is on a device that the run cannot use.
  Device,
};

/// Runs one graph, and keeps its variables between runs. Each combination of
/// fed and fetched nodes is compiled when it is first run. Errors are reported
/// as diagnostics. A session serves one thread at a time, but sessions on
/// several threads may share a graph.
class Session {
public:
  explicit Session(std::shared_ptr<CompiledGraph> graph,
                   DiagnosticHandler handler = {})
      : graph(std::move(graph)), handler(std::move(handler)) {}
  Session(Session &&) = default;
  ~Session();

  /// A session on a new `CompiledGraph`. Returns null after reporting an error.
  static std::unique_ptr<Session> create(ModuleOp program,
                                         SessionOptions options = {});
  static std::unique_ptr<Session> create(const Program &program,
                                         SessionOptions options = {});

  CompiledGraph &getGraph() const { return *graph; }

  /// Evaluates `fetches`. A run that fails changes no variable. To spare the
  /// cost of fresh memory, pass an earlier run's results as `recycled`. It
  /// fails before it starts unless each fetch fits its destination, if any.
  /// With `windows`, it computes just those, and feeds may be parts.
  FailureOr<Fetched> run(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                         Fetched recycled = {},
                         ArrayRef<std::optional<Destination>> destinations = {},
                         Windows windows = {});

  /// Finds what `run` would need. It reads no feed but the scalars, so the
  /// parts may be empty.
  FailureOr<Needs> query(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                         Windows windows);

  /// Later runs work in this stream, and leave their results on its device.
  /// Without one, a run uses the device of its tensors and the default stream,
  /// waits for that, and leaves its results there if any feed is.
  void setStream(std::optional<Stream> given) { stream = given; }

  /// Prepares to time the kernels of such a run alone. It points the feeds that
  /// only they read at copies on the device, which it adds to `copies`.
  LogicalResult upload(MutableArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                       std::list<Tensor> &copies);

  /// That of the last run on a GPU.
  const Stream &getLastStream() const { return lastStream; }

  /// Ends the loops of the current run, which then fails. Any thread may call
  /// this, and so may a signal handler. Without a run it has no effect.
  void interrupt() { *isInterrupted = 1; }

  /// Compiles what such a run needs.
  LogicalResult compile(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches,
                        bool windows = false);

  /// Writes all variables to a checkpoint. Whatever happens, `path` holds
  /// either its old or its new contents.
  LogicalResult save(StringRef path);

  /// Sets all variables from a checkpoint or, if it fails, none.
  LogicalResult restore(StringRef path);

  /// The work of all successful runs so far, if `SessionOptions::stats` is set.
  const std::map<std::string, StageStats> &getStats() const { return stats; }
  const GpuStats &getGpuStats() const { return gpuStats; }

  /// Likewise for `SessionOptions::profile`.
  ArrayRef<StageProfile> getProfile() const { return profile; }

  /// Likewise for `SessionOptions::trace`, but with failed runs too.
  const Trace &getTrace() const { return trace; }

  /// Absent if the last run, save or restore succeeded.
  std::optional<RunFailure> getLastFailure() const { return lastFailure; }

  /// What the compiled code last returned. It is `Success` after a run that
  /// failed for another reason, such as a refused schedule.
  Status getLastStatus() const { return lastStatus; }

  /// How long the compiled code took in the last successful run.
  std::chrono::duration<double> getLastRunTime() const { return lastRunTime; }

  /// Reports what a run would about feeding `value` to `node`.
  LogicalResult checkFeed(const Endpoint &node, const Tensor &value);

private:
  /// The boxes of a run with windows, in the order of its signature.
  struct Frames {
    /// As the entry takes them.
    SmallVector<int64_t, 32> words;
    /// An output may have to hold more than its window.
    SmallVector<TensorBox, 2> windows, outputs;
    Needs needs;
  };

  /// What one run calls, and with what.
  struct Call {
    const CompiledEntry &entry;
    ArrayRef<const Tensor *> inputs;
    const CompiledGraph::Signature &signature;
    ArrayRef<std::optional<Destination>> destinations;
    /// Empty without windows.
    const Frames &frames;
    /// For each fetch that the caller named, whether its result goes to the
    /// device.
    ArrayRef<bool> kept;
  };

  /// The feeds of a run, in the order and the types of its signature.
  struct Inputs {
    SmallVector<const Tensor *, 8> tensors;
    /// Likewise, but a part gives way to a whole tensor without data.
    SmallVector<const Tensor *, 8> wholes;
    std::list<Tensor> converted;
    /// Whether results go to the device, unless their destinations say
    /// otherwise.
    bool keepsResults = false;
  };

  void forgetFailure();
  LogicalResult fail(RunFailure why);
  LogicalResult fail(RunFailure why, Location loc, const Twine &message);
  LogicalResult take(llvm::Expected<Tensor> tensor, std::optional<Tensor> &slot,
                     Location loc, const Twine &context);
  LogicalResult check(const CompiledEntry &entry, Status status,
                      ArrayRef<int64_t> failureRecord);

  FailureOr<const Tensor *> fitFeed(const Endpoint &node, const Tensor &value,
                                    std::list<Tensor> &converted);
  LogicalResult checkShape(const Endpoint &node, ArrayRef<int64_t> shape);
  const CompiledGraph::Signature *
  resolve(ArrayRef<Feed> feeds, ArrayRef<StringRef> fetches, bool windows,
          Inputs &inputs,
          ArrayRef<std::optional<Destination>> destinations = {});
  std::shared_ptr<const CompiledEntry>
  findEntry(const CompiledGraph::Signature &signature, const Inputs &inputs);

  // DeviceRuns.cpp
  LogicalResult chooseStream(ArrayRef<Feed> feeds,
                             ArrayRef<std::optional<Destination>> destinations,
                             bool windows, Inputs &inputs);
  FailureOr<const Tensor *> fitDeviceFeed(const Endpoint &node,
                                          const Tensor &value,
                                          std::list<Tensor> &converted);

  // Windows.cpp
  FailureOr<const Tensor *> findWhole(const Endpoint &node, const Feed &feed,
                                      std::list<Tensor> &converted);
  LogicalResult ask(const CompiledEntry &entry, const Inputs &inputs,
                    size_t numFeedWords, Frames &frames);
  LogicalResult findFrames(const CompiledEntry &entry,
                           const CompiledGraph::Signature &signature,
                           const Inputs &inputs, ArrayRef<Feed> feeds,
                           Windows windows, Frames &frames);
  LogicalResult cropToWindows(const Frames &frames, Fetched &outputs);

  LogicalResult allocateState();
  LogicalResult useDestinations(const Call &call,
                                ArrayRef<ArrayRef<int64_t>> shapes,
                                Fetched &outputs);
  LogicalResult allocateOutputs(const Call &call, Placement placement,
                                Fetched &outputs);
  LogicalResult runOnce(const Call &call, Placement placement,
                        Fetched &outputs);
  LogicalResult runGuarded(const Call &call, Placement placement,
                           Fetched &outputs);
  LogicalResult runChecked(const Call &call, Fetched &outputs);
  FailureOr<Fetched> spreadOver(ArrayRef<size_t> positions, ArrayRef<bool> kept,
                                Fetched outputs);

  std::shared_ptr<CompiledGraph> graph;
  DiagnosticHandler handler;
  /// Absent until it is first needed, and if the graph has no variables.
  std::optional<Tensor> state;
  /// Null until the first run that is profiled.
  std::shared_ptr<Ticker> ticker;
  std::unique_ptr<std::atomic<int32_t>> isInterrupted =
      std::make_unique<std::atomic<int32_t>>(0);
  std::map<std::string, StageStats> stats;
  GpuStats gpuStats;
  std::optional<Stream> stream;
  Stream lastStream;
  std::vector<StageProfile> profile;
  Trace trace;
  std::optional<RunFailure> lastFailure;
  Status lastStatus = Status::Success;
  std::chrono::duration<double> lastRunTime{};
};

} // namespace mlir::weft

#endif // WEFT_SESSION_SESSION_H
