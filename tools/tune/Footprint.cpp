//===- Footprint.cpp - The kernels that a change touches ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

using namespace mlir;
using namespace mlir::weft;
using Result = autoschedule::Scheduler::Result;

/// Adds the blocks of `result` that `other` does not have too.
static void addChanged(DenseSet<StringAttr> &names, const Result &result,
                       const Result &other) {
  DenseMap<StringAttr, schedule::StageOp> twins;
  for (auto block : other.schedule.get().getOps<schedule::StageOp>())
    twins[block.getStageAttr().getAttr()] = block;
  for (auto block : result.schedule.get().getOps<schedule::StageOp>()) {
    StringAttr name = block.getStageAttr().getAttr();
    schedule::StageOp twin = twins.lookup(name);
    if (!twin || !OperationEquivalence::isEquivalentTo(
                     block, twin, OperationEquivalence::IgnoreLocations))
      names.insert(name);
  }
}

DenseSet<StringAttr> tune::findFootprint(const Result &old,
                                         const Result &other) {
  DenseSet<StringAttr> changed, footprint;
  addChanged(changed, old, other);
  addChanged(changed, other, old);
  for (const Result *result : {&old, &other})
    for (ArrayRef<StringAttr> kernel : result->kernels)
      if (llvm::any_of(kernel,
                       [&](StringAttr name) { return changed.contains(name); }))
        footprint.insert_range(kernel);
  return footprint;
}
