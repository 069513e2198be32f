//===- Simulator.h - A GPU on the CPU ---------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator stands in for the CUDA driver and the device behind it. It runs
// the kernels that would have become PTX, and stops at whatever a GPU would
// trap on or get wrong only now and then. docs/simulator.md lists its reports.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SIMULATOR_SIMULATOR_H
#define WEFT_SIMULATOR_SIMULATOR_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <memory>
#include <string>

struct WeftCudaDriver;

namespace mlir::weft::sim {

struct Program;

/// Kernels that are compiled for the simulator. They must outlive the driver's
/// modules that were loaded from them.
class Kernels {
public:
  /// Compiles a module in the LLVM and NVVM dialects, and leaves it unchanged.
  /// `seed` picks the order of blocks and threads. Returns null after reporting
  /// a diagnostic.
  static std::unique_ptr<Kernels> compile(gpu::GPUModuleOp module,
                                          uint64_t seed);
  ~Kernels();

  /// The text that the driver loads in place of PTX.
  StringRef getImage() const { return image; }

private:
  explicit Kernels(std::unique_ptr<Program> program);

  std::unique_ptr<Program> program;
  std::string image;
};

/// The driver of the process's one simulated device.
const WeftCudaDriver &getDriver();

/// If a driver call on this thread has failed because of a fault that the
/// simulator found, reports the first such fault as an error, forgets it, and
/// returns true. A fault without a place in the source is reported at `loc`.
bool reportFault(Location loc);

} // namespace mlir::weft::sim

#endif // WEFT_SIMULATOR_SIMULATOR_H
