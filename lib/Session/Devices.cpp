//===- Devices.cpp - Tensors in the memory of a GPU -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Devices.h"

#include "GpuProgram.h"
#include "Support/Chip.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

char DeviceError::ID;

std::pair<Status, std::string> DeviceError::take(Error error) {
  std::pair<Status, std::string> result(Status::TooLarge, "");
  llvm::handleAllErrors(
      std::move(error),
      [&](const DeviceError &own) { result = {own.status, own.getMessage()}; },
      [&](const llvm::ErrorInfoBase &other) {
        result.second = other.message();
      });
  return result;
}

static Error runOn(const Stream &stream, function_ref<void()> work) {
  StreamScope scope(stream);
  weftGpuBeginOn(stream.device.isSimulated);
  work();
  if (int32_t status = weftGpuEnd(0))
    return llvm::make_error<DeviceError>(Status(status),
                                         weftGpuGetReport()->message);
  return Error::success();
}

Expected<Tensor> weft::allocateOn(const Stream &stream, ElementType type,
                                  ArrayRef<int64_t> shape) {
  size_t bytes = Tensor::countBytes(type, shape).value_or(INT64_MAX);
  void *address = nullptr;
  WeftGpuBlock *block = nullptr;
  Error error = runOn(stream, [&] { block = weftGpuTake(bytes, &address); });
  std::shared_ptr<WeftGpuBlock> owner(block, weftGpuDrop);
  if (error)
    return std::move(error);
  return Tensor::onDevice(type, shape, stream.device, address,
                          /*strides=*/nullptr, std::move(owner));
}

Error weft::copyElements(const Stream &stream, Tensor &target,
                         const Tensor &source) {
  int64_t flags = (source.getDevice() ? WeftGpuFromDevice : 0) |
                  (target.getDevice() ? WeftGpuToDevice : 0);
  return runOn(stream, [&] {
    weftGpuCopy(describeMemRef(target).data(), describeMemRef(source).data(),
                int64_t(source.getShape().size()),
                source.getElementType().getBytes(), flags);
  });
}

Expected<Tensor> weft::copyTo(bool toDevice, const Stream &stream,
                              const Tensor &source) {
  if (!toDevice && !source.getDevice())
    return source.copy();
  Expected<Tensor> copy =
      toDevice ? allocateOn(stream, source.getElementType(), source.getShape())
               : Tensor::allocate(source.getElementType(), source.getShape());
  if (copy)
    if (Error error = copyElements(stream, *copy, source))
      return std::move(error);
  return copy;
}

Error weft::waitFor(Device device) {
  return runOn({device}, weftGpuWaitForAll);
}

std::string weft::chooseChip(StringRef target) {
  // Later chips have nothing more that the kernels use.
  if (target == "gpu-sim" ||
      (target == "cuda" && weftGpuFindOldestChip() >= Chip::withTensorCores))
    return "sm_" + std::to_string(Chip::withTensorCores);
  return "";
}
