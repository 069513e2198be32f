//===- OffloadOps.h - Ops of the offload dialect ----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_OFFLOAD_OFFLOADOPS_H
#define WEFT_DIALECT_OFFLOAD_OFFLOADOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Offload/OffloadDialect.h.inc"

namespace mlir::weft::offload {

/// Moves a memref type to device memory, and leaves any other type as it is.
Type getDeviceType(Type host);

inline bool isOnDevice(Value memref) {
  return memref.getType() == getDeviceType(memref.getType());
}

} // namespace mlir::weft::offload

#define GET_OP_CLASSES
#include "Dialect/Offload/OffloadOps.h.inc"

#endif // WEFT_DIALECT_OFFLOAD_OFFLOADOPS_H
