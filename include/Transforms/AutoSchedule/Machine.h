//===- Machine.h - What the scheduler knows of a target ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_AUTOSCHEDULE_MACHINE_H
#define WEFT_TRANSFORMS_AUTOSCHEDULE_MACHINE_H

#include "Support/Processor.h"

namespace mlir::weft::autoschedule {

/// A target, as the cost model sees it. On a GPU a core is a multiprocessor,
/// and a vector is a warp.
struct Machine {
  /// The caches are the host's if `processor` is, and else typical ones. So is
  /// the number of cores, unless it is given.
  static Machine describe(const Processor &processor, unsigned cores = 0);
  static Machine describeGpu(bool hasTensorCores);

  /// The cycles that one core spends on a byte, in a loop that comes back to
  /// its data after `workingSet` bytes.
  double getByteCost(double workingSet) const;
  /// The same for a buffer that passes from one loop nest to the next.
  double getBufferByteCost(double size) const;

  bool isGpu = false, hasTensorCores = false;
  /// Whether a stage of constants at root is computed in only the first run.
  bool preparesConstants = false;
  double vectorBytes = 0;
  unsigned numRegisters = 0;
  /// The narrowest element that can be loaded and stored under a mask.
  double minMaskedBytes = 0;
  double cores = 0;
  /// The first two belong to a core, and the last is shared.
  double firstCache = 0, secondCache = 0, lastCache = 0;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_TRANSFORMS_AUTOSCHEDULE_MACHINE_H
