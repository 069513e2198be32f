//===- Runner.h - Runs a trial and judges it ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_RUNNER_H
#define WEFT_TOOLS_FUZZ_RUNNER_H

#include "Subject.h"
#include "mlir/IR/MLIRContext.h"

namespace mlir::weft::fuzz {

enum class Outcome : uint8_t {
  Passed,
  /// By an error at compile time, or by a promise that a run broke.
  Refused,
  /// Accepted, but `none` is out of bounds for every set of feeds.
  Untested,
  /// All that follow are faults.
  WrongResult,
  WrongStatus,
  /// The GPU simulator has found a race, an access out of bounds or the like.
  GpuFault,
  InternalError,
  Crash,
  Hang,
  /// The text does not parse or verify: the fuzzer's own fault.
  InvalidProgram,
};

StringRef getName(Outcome outcome);

struct Verdict {
  Outcome outcome = Outcome::Passed;
  /// The sets of feeds whose results were compared.
  unsigned numCompared = 0;
  /// One line.
  std::string message;

  bool isFault() const { return outcome >= Outcome::WrongResult; }
  /// The message without its names and numbers.
  std::string getGist() const;
};

class Runner {
public:
  /// Schedules with the directive `sabotaged` are miscompiled on purpose.
  Runner(unsigned timeoutSeconds, std::string sabotaged);

  /// Returns a verdict on `none` against the evaluator, and then one on each
  /// schedule against `none`. The list ends early if `none` does not pass, or
  /// at a crash or a hang. The compiler runs in a child process.
  /// Given a stem, it exports each schedule that passes to `STEM-NUMBER`.
  std::vector<Verdict> run(const Trial &trial, StringRef exportStem = {});

private:
  void runInProcess(const Trial &trial, StringRef exportStem,
                    function_ref<void(const Verdict &)> report);

  MLIRContext context;
  unsigned timeoutSeconds;
  std::string sabotaged;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_RUNNER_H
