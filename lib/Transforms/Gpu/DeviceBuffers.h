//===- DeviceBuffers.h - The device's twins of buffers ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_DEVICEBUFFERS_H
#define WEFT_LIB_TRANSFORMS_GPU_DEVICEBUFFERS_H

#include "Accesses.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft::offload {

/// Gives each buffer of a function a *twin* in device memory when it first
/// needs one, and builds the ops that use twins.
class DeviceBuffers {
public:
  bool hasTwin(Value buffer) const { return twins.contains(buffer); }

  /// The twin can be used from the builder's position to the end of the
  /// buffer's block. That of a constant or a variable holds its value.
  Value getTwin(OpBuilder &builder, Value buffer);

  /// Brings the buffer's value to `side` from the other one.
  void copyTo(Sides side, OpBuilder &builder, Value buffer);

  /// Returns device memory with the value of the twin of `source`, for
  /// `variable` to take over.
  Value prepareCommit(OpBuilder &builder, Value source, Value variable);

  /// Makes `launch` use the twins of the buffers that it accesses.
  void redirect(gpu::LaunchOp launch, ArrayRef<Value> buffers);

  /// Frees each twin after its last use, and removes the host's unused views.
  void finish();

private:
  llvm::MapVector<Value, Value> twins;
  /// The twins that variables take over.
  DenseSet<Value> committed;
};

} // namespace mlir::weft::offload

#endif // WEFT_LIB_TRANSFORMS_GPU_DEVICEBUFFERS_H
