//===- SessionOptions.h - How a graph is compiled and run -------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_SESSIONOPTIONS_H
#define WEFT_SESSION_SESSIONOPTIONS_H

#include "CodeGen/Options.h"
#include "Runtime/Runtime.h"
#include "mlir/Pass/PassManager.h"

#include <functional>
#include <string>

namespace mlir::weft {

struct PipelineOptions;

struct SessionOptions : CodeGenOptions {
  static constexpr unsigned maxThreads = WeftMaxThreads;

  /// May be empty if the program has one graph.
  std::string graph;
  /// A schedule's name, `none` or `auto`. Empty selects the default.
  std::string schedule;
  /// LLVM's name for a processor whose code runs here. Empty selects the host.
  std::string cpu;
  /// `cpu`, `cuda` or `gpu-sim`. Empty selects `cpu`.
  std::string target;
  /// The oldest GPU to run on, such as `sm_80`. Empty suits the devices at
  /// hand.
  std::string chip;
  /// Picks the order in which `gpu-sim` runs blocks and threads.
  unsigned seed = 0;
  /// Zero follows `OMP_NUM_THREADS`.
  unsigned threads = 0;
  /// Replaces Weft's threads or its memory. Its `threads` count only if those
  /// above are zero.
  weft_host host{};
  /// Keeps the order and the roundings of imported reductions.
  bool strict = false;
  /// Counts each stage's work, for `Session::getStats`.
  bool stats = false;
  /// Samples where the time goes, for `Session::getProfile`.
  bool profile = false;
  /// Records each box that is computed, for `Session::getTrace`.
  bool trace = false;
  /// Gives the function of an extern stage by its name, or null.
  std::function<weft_extern *(StringRef)> findExtern;
  /// Describes the loop nest in remarks.
  bool explain = false;
  /// Lets a run fail rather than compile, which is left to `Session::compile`.
  bool compilesOnRequest = false;
  /// Checks each access to intermediate storage, and looks for leaks. Each run
  /// happens twice, with all tensors and allocations poisoned and against guard
  /// pages: first at their front, then at their back. Touching a guard page
  /// raises SIGSEGV.
  bool checkMemory = false;
  /// Internal: runs upstream's `canonicalize` and `cse` after each phase.
  bool canonicalize = false;
  /// Called on each pass manager before it runs, to add instrumentation.
  std::function<void(PassManager &)> instrument;

  /// Sets what these options and a pipeline's have in common.
  void configure(PipelineOptions &pipeline) const;

  bool usesGpu() const { return !target.empty() && target != "cpu"; }
};

} // namespace mlir::weft

#endif // WEFT_SESSION_SESSIONOPTIONS_H
