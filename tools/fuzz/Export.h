//===- Export.h - Programs for another machine ------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_EXPORT_H
#define WEFT_TOOLS_FUZZ_EXPORT_H

#include "Runner.h"

namespace mlir::weft::fuzz {

/// Writes a program to `STEM.mlir`. `STEM.json` lists its runs, each with the
/// feeds, the status and the outputs.
llvm::Error exportProgram(const Trial &trial, const Schedule &schedule,
                          ArrayRef<RunResult> results, const std::string &stem);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_EXPORT_H
