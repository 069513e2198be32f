//===- Accesses.h - Which side touches which buffer -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_ACCESSES_H
#define WEFT_LIB_TRANSFORMS_GPU_ACCESSES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft::offload {

/// A set of the two sides.
enum Sides : uint8_t { Neither = 0, Host = 1, Device = 2, Both = 3 };

enum class BufferKind : uint8_t {
  /// A feed or an output.
  Tensor,
  Constant,
  Variable,
  /// The whole state, whose flags the host reads and sets.
  State,
  /// The counters of `--stats`.
  Counters,
  /// Storage of the function's own.
  Temporary,
  /// Host memory with a value in it, such as a variable's flag.
  Other,
};

/// The memref behind any views. Each view of the state is a buffer of its own.
Value findBuffer(Value memref);

BufferKind getKind(Value buffer);

/// What an op and those within it do to one buffer.
struct Access {
  Sides sides = Neither;
  /// The side that writes last, in the order of the text.
  Sides lastWriter = Neither;
};

/// Covers the buffers that are defined outside of `op`.
llvm::MapVector<Value, Access> findAccesses(Operation *op);

bool hasLaunch(Operation *op);

} // namespace mlir::weft::offload

#endif // WEFT_LIB_TRANSFORMS_GPU_ACCESSES_H
