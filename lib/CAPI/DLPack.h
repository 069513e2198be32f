//===- DLPack.h - Tensors to and from DLPack --------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CAPI_DLPACK_H
#define WEFT_LIB_CAPI_DLPACK_H

#include "Session/Session.h"
#include "weft-c/Weft.h"

namespace mlir::weft::capi {

DLDataType toDLPack(ElementType type);

/// Nothing for the CPU, and for what Weft does not know.
std::optional<Device> fromDLPack(DLDevice device);
bool isOnHost(DLDevice device);

/// The result owns the tensor.
DLManagedTensor *toDLPack(Tensor tensor);

/// Appends a feed's value to `tensors`. It is borrowed if compiled code can
/// read it in place, and else copied.
WeftError *importFeed(StringRef name, const DLTensor &value,
                      SmallVectorImpl<Tensor> &tensors);

/// Appends a destination for each output that is not null. It has data if
/// compiled code can write there while it reads `feeds`.
WeftError *
importOutputs(ArrayRef<StringRef> names, ArrayRef<const DLTensor *> outputs,
              ArrayRef<Tensor> feeds,
              SmallVectorImpl<std::optional<Destination>> &destinations);

/// Copies a result to its output, unless it lies there.
llvm::Error fillOutput(const DLTensor &output, Tensor &result,
                       const Stream &stream);

inline WeftErrorCode toErrorCode(Status status) {
  return int(status) == WEFT_BAD_ARGUMENT ? WeftErrorInvalidArgument
                                          : WeftErrorCode(status);
}

/// Null for success.
WeftError *toError(llvm::Error error);

} // namespace mlir::weft::capi

#endif // WEFT_LIB_CAPI_DLPACK_H
