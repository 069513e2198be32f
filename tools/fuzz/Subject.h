//===- Subject.h - One program, compiled ------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_SUBJECT_H
#define WEFT_TOOLS_FUZZ_SUBJECT_H

#include "IO/Tensor.h"
#include "Program.h"
#include "Random.h"
#include "Session/Session.h"
#include "Transforms/EntryABI.h"

#include "mlir/IR/BuiltinOps.h"

#include <chrono>

namespace mlir::weft::fuzz {

struct RunResult {
  /// Absent after a failure.
  std::optional<Arrays> outputs;
  /// `Success` without outputs means that the program did not compile.
  Status status = Status::Success;
  std::string error;
  std::chrono::duration<double> time{};
};

Tensor toTensor(const Node &node, const Array &array);

/// Runs a program again and again, and keeps its variables in between. It may
/// compile only when it first runs, and then reports errors as diagnostics.
using Subject = std::function<RunResult(const Arrays &feeds)>;

/// These return null if the program cannot be loaded. `graph` and `module` must
/// outlive the result.
Subject openSession(const Graph &graph, ModuleOp module,
                    const SessionOptions &options,
                    std::optional<unsigned> windowSeed);
Subject openLibrary(const Graph &graph, ModuleOp module,
                    const SessionOptions &options);

/// Puts the results together from random windows. Leaves a fault that the
/// session does not report in `fault`.
FailureOr<Fetched> runInWindows(Session &session, ArrayRef<Feed> feeds,
                                ArrayRef<StringRef> fetches, Random &random,
                                std::string &fault);

/// Whether `openLibrary` can pass so many arguments.
bool fitsLibrary(const Graph &graph);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_SUBJECT_H
