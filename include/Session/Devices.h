//===- Devices.h - Tensors in the memory of a GPU -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_DEVICES_H
#define WEFT_SESSION_DEVICES_H

#include "IO/Tensor.h"
#include "Transforms/EntryABI.h"

namespace mlir::weft {

/// Where work on a GPU goes.
struct Stream {
  Device device;
  /// A `CUstream` of the device's primary context.
  void *handle = nullptr;
  /// Whether a call may return before the device has done its work.
  bool returnsEarly = false;
};

/// A failure of the GPU's runtime.
class DeviceError : public llvm::ErrorInfo<DeviceError, llvm::StringError> {
public:
  DeviceError(Status status, const Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()), status(status) {}

  /// Consumes any error. One of another kind is for want of the host's memory.
  static std::pair<Status, std::string> take(llvm::Error error);

  static char ID; // NOLINT(readability-identifier-naming)
  Status status;
};

/// Returns a dense tensor whose elements are not yet set. Once it is destroyed,
/// only work on this stream may still be using it.
llvm::Expected<Tensor> allocateOn(const Stream &stream, ElementType type,
                                  ArrayRef<int64_t> shape);

/// For tensors of one type and shape that do not overlap, of which at least one
/// is on the stream's device.
llvm::Error copyElements(const Stream &stream, Tensor &target,
                         const Tensor &source);

/// Returns a dense copy, on the stream's device or else on the host.
llvm::Expected<Tensor> copyTo(bool toDevice, const Stream &stream,
                              const Tensor &source);

/// Waits for the work of all streams.
llvm::Error waitFor(Device device);

/// The chip to compile for if none is named: one with tensor cores, if all of
/// the target's devices have them. Empty stands for the oldest.
std::string chooseChip(StringRef target);

} // namespace mlir::weft

#endif // WEFT_SESSION_DEVICES_H
