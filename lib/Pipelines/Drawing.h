//===- Drawing.h - A scheduled graph in Graphviz ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PIPELINES_DRAWING_H
#define WEFT_LIB_PIPELINES_DRAWING_H

#include "Analysis/SchedulePlan.h"

namespace mlir::weft {

/// Writes one `digraph`, in which a cluster stands for one or more loops.
void drawPlan(const SchedulePlan &plan, StringRef scheduleName,
              raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_LIB_PIPELINES_DRAWING_H
