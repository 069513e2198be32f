//===- GpuProgram.h - The GPU's part of a compiled entry --------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_GPUPROGRAM_H
#define WEFT_LIB_SESSION_GPUPROGRAM_H

#include "CodeGen/Executable.h"
#include "Runtime/Gpu.h"
#include "Session/Devices.h"
#include "Session/SessionOptions.h"
#include "Simulator/Simulator.h"

namespace mlir::weft {

/// The words of a memref's descriptor in the LLVM dialect.
using MemRefWords = SmallVector<int64_t, 9>;
MemRefWords describeMemRef(const void *data, ArrayRef<int64_t> shape,
                           ArrayRef<int64_t> strides);
inline MemRefWords describeMemRef(const Tensor &tensor) {
  return describeMemRef(tensor.getAddress(), tensor.getShape(),
                        tensor.getStrides());
}

/// While it lives, the runs of its thread use a stream.
class StreamScope {
public:
  explicit StreamScope(const Stream &stream,
                       void (*observe)(bool, double) = nullptr);
  StreamScope(const StreamScope &) = delete;
  ~StreamScope() { *weftGpuGetSettings() = saved; }

private:
  WeftGpuSettings saved = *weftGpuGetSettings();
};

/// Holds an entry's kernels, as PTX or for the simulator, and what they have
/// taken on the device. It must be destroyed before the code that uses it.
class GpuProgram {
public:
  /// Takes the kernels, if there are any, out of a lowered module. Returns null
  /// after reporting an error.
  static std::unique_ptr<GpuProgram> create(ModuleOp module,
                                            const SessionOptions &options);
  ~GpuProgram() { weftGpuUnload(&record); }

  /// The symbols that the rest of the module needs.
  SmallVector<Executable::Replacement> getReplacements();

  /// If the runtime has made this thread's last call return `status`, reports
  /// why and returns true.
  static bool report(Location loc, int32_t status);

private:
  GpuProgram() = default;

  std::string image;
  std::unique_ptr<sim::Kernels> simulated;
  WeftGpuModule record{};
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_GPUPROGRAM_H
