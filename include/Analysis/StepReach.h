//===- StepReach.h - How far one step of a loop reaches -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_STEPREACH_H
#define WEFT_ANALYSIS_STEPREACH_H

#include "Analysis/LoopScopes.h"

namespace mlir::weft {

/// For each of the first few dimensions of the tensors in `loop`, up to `rank`,
/// how far from a point lie those that it needs. A wrapping pad counts the ends
/// as neighbours. `obstacle` says why there are fewer than `rank`.
SmallVector<int64_t> findStepReach(const LoopScopes &scopes, graph::LoopOp loop,
                                   unsigned rank, StringRef &obstacle);

/// The loop that `node` is, or whose result it is. Null if there is none.
graph::LoopOp findNamedLoop(const graph::Nodes &nodes, Operation *node);

} // namespace mlir::weft

#endif // WEFT_ANALYSIS_STEPREACH_H
