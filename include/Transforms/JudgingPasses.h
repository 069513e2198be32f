//===- JudgingPasses.h - The start of every pipeline ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_JUDGINGPASSES_H
#define WEFT_TRANSFORMS_JUDGINGPASSES_H

#include "Transforms/Pipelines.h"

namespace mlir::weft {

/// Leaves each graph whole, with one schedule, as the automatic scheduler
/// expects them.
void addPassesBeforeScheduling(OpPassManager &pm,
                               const PipelineOptions &options);

/// Leaves each graph whole, with one legal schedule that a `SchedulePlan` can
/// read once its stages are derived.
void addJudgingPasses(OpPassManager &pm, const PipelineOptions &options);

/// Those of them that apply the directives which rewrite an update.
void addRewritePasses(OpPassManager &pm);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_JUDGINGPASSES_H
