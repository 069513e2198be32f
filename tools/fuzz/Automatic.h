//===- Automatic.h - Automatic schedules, with chance -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_AUTOMATIC_H
#define WEFT_TOOLS_FUZZ_AUTOMATIC_H

#include "Program.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::weft::fuzz {

/// Replaces the `schedule.auto` in `module` by directives. The estimates, the
/// caches and many of the answers are random, as any of them must be legal.
LogicalResult completeAtRandom(ModuleOp module, const Schedule &schedule);

/// The text of `schedule`, with those directives unless that fails.
std::string printCompleted(const Graph &graph, const Schedule &schedule);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_AUTOMATIC_H
