//===- Checkpoint.h - The values of variables in a file ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/checkpoints.md specifies the format.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_CHECKPOINT_H
#define WEFT_IO_CHECKPOINT_H

#include "IO/Tensor.h"

#include <vector>

namespace mlir::weft {

/// What a checkpoint must have for one variable.
struct CheckpointSlot {
  StringRef name;
  ElementType type;
  ArrayRef<int64_t> shape;
  /// Whether a checkpoint may lack it, which leaves it uninitialized.
  bool isOptional = false;
};

/// For each slot, the bytes of its elements, or nothing if it is uninitialized.
using CheckpointValues = std::vector<std::optional<StringRef>>;

void encodeCheckpoint(ArrayRef<CheckpointSlot> slots,
                      const CheckpointValues &values, raw_ostream &os);

/// Checks that `bytes` are whole, and hold just these slots. The values point
/// into `bytes`, at any alignment.
llvm::Expected<CheckpointValues>
decodeCheckpoint(StringRef bytes, ArrayRef<CheckpointSlot> slots);

} // namespace mlir::weft

#endif // WEFT_IO_CHECKPOINT_H
