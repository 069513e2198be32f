//===- WrittenBuffers.h - What a block may overwrite ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_WRITTENBUFFERS_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_WRITTENBUFFERS_H

#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {

/// The buffers that a block may write. Arguments do not overlap what is
/// written.
class WrittenBuffers {
public:
  explicit WrittenBuffers(Block &block) {
    block.walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (isa<MemRefType>(operand.getType()) && !isMemoryEffectFree(op) &&
            !hasSingleEffect<MemoryEffects::Read>(op))
          buffers.insert(getBuffer(operand));
    });
  }

  /// Whether `memref` is a view of one of them.
  bool contains(Value memref) const {
    return buffers.contains(getBuffer(memref));
  }

private:
  DenseSet<Value> buffers;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_WRITTENBUFFERS_H
