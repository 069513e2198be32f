//===- Devices.cpp - Tensors on a GPU, outside of runs --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DLPack.h"
#include "Errors.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::capi;

WeftError *weftDeviceWait(DLDevice device) {
  std::optional<Device> gpu = fromDLPack(device);
  return gpu ? toError(waitFor(*gpu)) : invalidArgument("'device' is no GPU");
}

WeftError *weftTensorCopy(const DLTensor *tensor, DLDevice device, void *stream,
                          DLManagedTensor **copy) {
  if (!copy)
    return invalidArgument("'copy' is null");
  *copy = nullptr;
  if (!tensor)
    return invalidArgument("'tensor' is null");
  SmallVector<Tensor, 1> source;
  if (WeftError *error = importFeed("tensor", *tensor, source))
    return error;
  std::optional<Device> from = source.front().getDevice(),
                        to = fromDLPack(device);
  if ((!to && !isOnHost(device)) || (from && to && *from != *to))
    return invalidArgument(
        "'device' must be the CPU, or the one GPU of the copy");
  if (from)
    if (WeftError *error = toError(waitFor(*from)))
      return error;
  llvm::Expected<Tensor> result =
      copyTo(to.has_value(), {to.value_or(from.value_or(Device())), stream},
             source.front());
  if (!result)
    return toError(result.takeError());
  *copy = toDLPack(std::move(*result));
  return nullptr;
}
