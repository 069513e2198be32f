//===- GpuProgram.cpp - The GPU's part of a compiled entry ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuProgram.h"

#include "CodeGen/GpuModule.h"
#include "CodeGen/Ptx.h"
#include "Transforms/EntryABI.h"

using namespace mlir;
using namespace mlir::weft;

MemRefWords weft::describeMemRef(const void *data, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> strides) {
  static_assert(sizeof(void *) == sizeof(int64_t), "indices have 64 bits");
  auto address = reinterpret_cast<int64_t>(data);
  MemRefWords words = {address, address, /*offset=*/0};
  llvm::append_range(words, shape);
  llvm::append_range(words, strides);
  return words;
}

StreamScope::StreamScope(const Stream &stream, void (*observe)(bool, double)) {
  if (stream.device.isSimulated)
    weftGpuSimulate(&sim::getDriver());
  *weftGpuGetSettings() = {stream.device.number, stream.returnsEarly,
                           stream.handle,
                           /*milliseconds=*/nullptr, observe};
}

std::unique_ptr<GpuProgram> GpuProgram::create(ModuleOp module,
                                               const SessionOptions &options) {
  std::unique_ptr<GpuProgram> program(new GpuProgram());
  bool isSimulated = options.target == "gpu-sim";
  program->record.isSimulated = isSimulated;
  if (isSimulated)
    weftGpuSimulate(&sim::getDriver());
  OwningOpRef<gpu::GPUModuleOp> kernels = takeKernels(module);
  if (!kernels)
    return program;

  if (isSimulated) {
    program->simulated = sim::Kernels::compile(*kernels, options.seed);
    if (!program->simulated)
      return nullptr;
    program->image = program->simulated->getImage();
  } else {
    FailureOr<std::string> ptx = compileToPtx(*kernels);
    if (failed(ptx))
      return nullptr;
    program->image = std::move(*ptx);
  }
  program->record.image = program->image.c_str();
  return program;
}

SmallVector<Executable::Replacement> GpuProgram::getReplacements() {
#define WEFT_FUNCTION(name)                                                    \
  {                                                                            \
    #name, reinterpret_cast<void *>(name)                                      \
  }
  return {
      {runtimeModuleName, &record},        WEFT_FUNCTION(weftGpuAllocate),
      WEFT_FUNCTION(weftGpuBegin),         WEFT_FUNCTION(weftGpuCommitVariable),
      WEFT_FUNCTION(weftGpuCopy),          WEFT_FUNCTION(weftGpuEnd),
      WEFT_FUNCTION(weftGpuFetchVariable), WEFT_FUNCTION(weftGpuFree),
      WEFT_FUNCTION(weftGpuIsOnHost),      WEFT_FUNCTION(weftGpuLaunch),
      WEFT_FUNCTION(weftGpuMirror),        WEFT_FUNCTION(weftGpuUseConstant),
      WEFT_FUNCTION(weftGpuUseVariable),   WEFT_FUNCTION(weftGpuWait)};
#undef WEFT_FUNCTION
}

bool GpuProgram::report(Location loc, int32_t status) {
  StringRef message = weftGpuGetReport()->message;
  if (status < WEFT_BAD_ARGUMENT || message.empty())
    return false;
  if (!sim::reportFault(loc))
    emitError(loc, message);
  return true;
}
