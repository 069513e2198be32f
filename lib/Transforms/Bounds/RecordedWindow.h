//===- RecordedWindow.h - Sliding by a record -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_BOUNDS_RECORDEDWINDOW_H
#define WEFT_LIB_TRANSFORMS_BOUNDS_RECORDEDWINDOW_H

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {

/// Keeps a record of a stage's last window while `outermost` runs, and returns
/// the part of `window` that the record does not cover. `first` is the region
/// of the stage's first definition.
///
/// This takes the same few ops however the window moves, where a formula for
/// the iteration before would hold those of all the loops around it.
Box slideByRecord(nest::ForOp outermost, nest::RegionOp first,
                  const Box &window, IndexEmitter &indices);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_BOUNDS_RECORDEDWINDOW_H
