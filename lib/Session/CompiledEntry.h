//===- CompiledEntry.h - The code for one feed and fetch signature --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_COMPILEDENTRY_H
#define WEFT_LIB_SESSION_COMPILEDENTRY_H

#include "CodeGen/Executable.h"
#include "GpuProgram.h"
#include "Session/Session.h"

#include <array>

namespace mlir::weft {

/// The compiled form of one run, and the side of the calling convention that
/// the caller keeps. Only `compile` and `report` touch the context.
class CompiledEntry {
public:
  /// Must be all zero before a call.
  using FailureRecord = std::array<int64_t, WeftFailureWords>;

  /// `module` holds one graph, which has one entry, and its schedules. It is
  /// lowered in place. Returns null after reporting an error.
  static std::unique_ptr<CompiledEntry> compile(ModuleOp module,
                                                const SessionOptions &options,
                                                bool windows, bool isStrided);

  /// The type of a fetch. An action has no elements, and the rank 0.
  struct Output {
    std::optional<ElementType> element;
    size_t rank = 0;
    bool isOnHost = false;
  };

  ArrayRef<Output> getOutputs() const { return outputTypes; }

  /// The rows of a `Profiler`, which must exist during a run unless this is
  /// null.
  ArrayAttr getProfiledNames() const { return profiledNames; }
  /// Likewise for a `Tracer`.
  ArrayAttr getTracedNames() const { return tracedNames; }

  /// Whether the CPU touches an argument, although the target is a GPU.
  bool isOnHost(size_t argument) const {
    return llvm::is_contained(hostArguments, argument);
  }

  /// Whether a run looks at `WeftFailureInterrupt`.
  bool hasLoops() const;

  /// Fills in the extents of all outputs, one after the other. For `frames` and
  /// what follows with windows, see EntryABI.h.
  Status computeShapes(ArrayRef<const Tensor *> inputs,
                       ArrayRef<int64_t> frames,
                       MutableArrayRef<int64_t> extents,
                       FailureRecord &record) const;

  /// Fills the tensors in `outputs`. Adds the work of a successful run to
  /// `stats`.
  Status run(ArrayRef<const Tensor *> inputs, ArrayRef<int64_t> frames,
             Fetched &outputs, std::optional<Tensor> &state,
             std::map<std::string, StageStats> &stats,
             FailureRecord &record) const;

  /// Reports why a call failed.
  void report(Status status, ArrayRef<int64_t> failureRecord) const;

private:
  CompiledEntry(Location loc, bool windows) : loc(loc), windows(windows) {}

  LogicalResult lowerAndLoad(ModuleOp module, const SessionOptions &options,
                             bool isStrided);

  Location loc;
  bool windows;
  SmallVector<Output> outputTypes;
  SmallVector<size_t> hostArguments;
  ArrayAttr failures;
  /// Null unless work is counted.
  ArrayAttr counterNames;
  ArrayAttr profiledNames, tracedNames;
  weft_host host{};
  std::unique_ptr<Executable> executable;
  /// Null on a CPU. It comes after the executable, and so is destroyed first.
  std::unique_ptr<GpuProgram> gpu;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_COMPILEDENTRY_H
