//===- CompiledEntry.h - The code for one feed and fetch signature --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_COMPILEDENTRY_H
#define WEFT_LIB_SESSION_COMPILEDENTRY_H

#include "CodeGen/Executable.h"
#include "Session/Session.h"

namespace mlir::weft {

/// The compiled form of one run, and the side of the calling convention that
/// the caller keeps. A call that does not succeed has reported why.
class CompiledEntry {
public:
  /// A fetched node that has a value.
  struct Output {
    /// Among the fetches.
    size_t position;
    RankedTensorType type;
    Location loc;
    std::string name;
  };

  /// `module` holds one graph, which has all the named nodes, and its
  /// schedules. Returns null after reporting an error.
  static std::unique_ptr<CompiledEntry> compile(ModuleOp module,
                                                ArrayRef<std::string> feeds,
                                                ArrayRef<std::string> fetches,
                                                const SessionOptions &options);

  ArrayRef<Output> getOutputs() const { return outputs; }

  /// The size of the state, if the graph has variables.
  std::optional<int64_t> getStateBytes() const { return stateBytes; }

  /// The rows of a `Profiler`, which must exist during a run unless this is
  /// null.
  ArrayAttr getProfiledNames() const { return profiledNames; }

  /// Gives the extents of all outputs, one after the other.
  Status computeShapes(ArrayRef<const Tensor *> inputs,
                       SmallVectorImpl<int64_t> &extents) const;

  /// Fills the outputs, at their positions in `fetched`. Adds the work of a
  /// successful run to `stats`.
  Status run(ArrayRef<const Tensor *> inputs, Fetched &fetched,
             std::optional<Tensor> &state,
             std::map<std::string, StageStats> &stats) const;

private:
  explicit CompiledEntry(Location loc) : loc(loc) {}

  LogicalResult lowerAndLoad(ModuleOp module, ArrayRef<std::string> feeds,
                             ArrayRef<std::string> fetches,
                             const SessionOptions &options);
  Status report(int64_t result, ArrayRef<int64_t> failureRecord) const;

  Location loc;
  SmallVector<Output> outputs;
  std::optional<int64_t> stateBytes;
  ArrayAttr failures;
  /// Null unless work is counted.
  ArrayAttr counterNames;
  ArrayAttr profiledNames;
  std::unique_ptr<Executable> executable;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_COMPILEDENTRY_H
