//===- Tasks.h - Parallel loops as functions --------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TOLLVM_TASKS_H
#define WEFT_LIB_CONVERSION_TOLLVM_TASKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {

/// Replaces `outer` and the parallel loop that is its body by one loop, if they
/// form such a rectangular nest.
void joinWithBody(RewriterBase &rewriter, scf::ParallelOp outer);

struct Task {
  /// Takes the first and the end of a range of iterations, then `captures`.
  func::FuncOp function;
  SmallVector<Value> captures;
  /// The number of iterations.
  Value count;
};

/// Moves the body of `loop` into a new function, which is in no module yet. The
/// values of the task are available at `loop`, which the caller must erase.
Task outlineTask(scf::ParallelOp loop, StringRef name);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TOLLVM_TASKS_H
