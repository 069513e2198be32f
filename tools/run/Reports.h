//===- Reports.h - Times, counts and profiles as text ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_REPORTS_H
#define WEFT_TOOLS_RUN_REPORTS_H

#include "Session/Session.h"
#include "Timings.h"

namespace mlir::weft {

/// Prints the best and the median of `times`, which is not empty.
void printBenchmark(const Timings &times, raw_ostream &os);

/// Prints a table of stages.
void printProfile(ArrayRef<StageProfile> profile, double fmaLimit,
                  raw_ostream &os);

/// Prints the JSON of `--stats`.
void printStats(const Session &session, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_REPORTS_H
