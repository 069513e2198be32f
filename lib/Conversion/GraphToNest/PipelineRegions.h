//===- PipelineRegions.h - Checks on the regions at root ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_GRAPHTONEST_PIPELINEREGIONS_H
#define WEFT_LIB_CONVERSION_GRAPHTONEST_PIPELINEREGIONS_H

#include "Analysis/RootRegions.h"
#include "Transforms/Utils/Checks.h"

namespace mlir::weft {

/// The regions at root of one pipeline, and the checks that make them safe.
class PipelineRegions {
public:
  /// With a `schedule`, its `bound` directives apply.
  LogicalResult compute(nest::PipelineOp pipeline, graph::GraphOp graph,
                        schedule::ScheduleOp schedule);

  /// Emits, before the pipeline, the checks that no coordinate overflows, that
  /// each promise holds and that each tensor is large enough. Marks the reads
  /// that can only be checked as they happen.
  LogicalResult emitChecks(nest::PipelineOp pipeline);

  /// Emits the checks that nothing is read outside the part that is held of it.
  LogicalResult checkParts(nest::PipelineOp pipeline);

  IndexEmitter indices;
  RootRegions regions;
  std::optional<NodeGraph> dependencies;
  std::optional<TensorTable> tensors;
};

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_GRAPHTONEST_PIPELINEREGIONS_H
