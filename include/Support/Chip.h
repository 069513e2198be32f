//===- Chip.h - The GPUs that kernels are compiled for --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_CHIP_H
#define WEFT_SUPPORT_CHIP_H

#include "mlir/IR/MLIRContext.h"

namespace mlir::weft {

struct Chip {
  /// An empty name stands for the oldest. Reports one that is unknown.
  static FailureOr<Chip> lookup(MLIRContext *context, StringRef name);

  /// The oldest chip with tensor cores of the form that Weft uses.
  static constexpr int withTensorCores = 80;
  bool hasTensorCores() const { return number >= withTensorCores; }

  int number;
  StringRef name, features;
};

} // namespace mlir::weft

#endif // WEFT_SUPPORT_CHIP_H
