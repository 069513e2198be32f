//===- Driver.h - The images that the driver can load -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_DRIVER_H
#define WEFT_LIB_SIMULATOR_DRIVER_H

#include "CudaDriver.h"
#include "Program.h"

namespace mlir::weft::sim {

/// Returns a text for which the driver will load `program`.
std::string addImage(const Program &program);
void removeImage(StringRef image);

/// What a `CUfunction` points to.
struct Function {
  const Program *program;
  const Kernel *kernel;
};

/// Fills in the functions on CUDA graphs.
void addGraphs(WeftCudaDriver &driver);

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_DRIVER_H
