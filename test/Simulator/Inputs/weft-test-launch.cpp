//===- weft-test-launch.cpp - Launch kernels in tests ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs each kernel of each `gpu.module` on the standard input on the simulator,
// through the driver's functions. The kernels' attributes describe the launch:
//
//   test.grid, test.block   The extents, from x on.
//   test.buffers            For each parameter, a pointer to 64 `i32`s that are
//                           "copied" (0, 1, ...), "fresh", "freed" or "host".
//
// After a launch without a fault, it prints the first buffer. Faults are errors
// that must match the `expected-error` comments of the file that the kernels
// were lowered from. Its path is the first argument, and a seed the second.
//
//===----------------------------------------------------------------------===//

#include "CudaDriver.h"
#include "Simulator/Simulator.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/SourceMgr.h"

#include <array>
#include <numeric>

using namespace mlir;
using namespace mlir::weft;

static std::array<unsigned, 3> getExtents(Operation *kernel, StringRef name) {
  std::array<unsigned, 3> extents = {1, 1, 1};
  if (auto list = kernel->getAttrOfType<ArrayAttr>(name))
    for (auto [extent, given] :
         llvm::zip(extents, list.getAsRange<IntegerAttr>()))
      extent = given.getInt();
  return extents;
}

static void launch(LLVM::LLVMFuncOp kernel, void *module) {
  const WeftCudaDriver &driver = sim::getDriver();
  std::array<int32_t, 64> numbers;
  std::iota(numbers.begin(), numbers.end(), 0);

  SmallVector<WeftCuPointer> pointers(kernel.getNumArguments()), live;
  SmallVector<void *> parameters;
  auto kinds = kernel->getAttrOfType<ArrayAttr>("test.buffers");
  for (auto [position, pointer] : llvm::enumerate(pointers)) {
    StringRef kind =
        kinds ? cast<StringAttr>(kinds[position]).getValue() : "copied";
    parameters.push_back(&pointer);
    if (kind == "host") {
      pointer = reinterpret_cast<WeftCuPointer>(numbers.data());
      continue;
    }
    driver.memAlloc(&pointer, sizeof(numbers));
    if (kind == "copied")
      driver.memcpyHtoD(pointer, numbers.data(), sizeof(numbers), nullptr);
    if (kind == "freed")
      driver.memFree(pointer);
    else
      live.push_back(pointer);
  }

  void *function = nullptr;
  driver.moduleGetFunction(&function, module, kernel.getName().str().c_str());
  auto [gridX, gridY, gridZ] = getExtents(kernel, "test.grid");
  auto [blockX, blockY, blockZ] = getExtents(kernel, "test.block");
  if (driver.launchKernel(function, gridX, gridY, gridZ, blockX, blockY, blockZ,
                          /*sharedBytes=*/0, /*stream=*/nullptr,
                          parameters.data(),
                          /*extra=*/nullptr) == WeftCuSuccess &&
      !pointers.empty() &&
      driver.memcpyDtoH(numbers.data(), pointers[0], sizeof(numbers),
                        nullptr) == WeftCuSuccess)
    llvm::outs() << kernel.getName() << ": " << llvm::interleaved(numbers, " ")
                 << "\n";
  sim::reportFault(kernel.getLoc());
  llvm::for_each(live, driver.memFree);
}

int main(int argc, char **argv) {
  uint64_t seed = 0;
  if (argc < 2 || (argc > 2 && StringRef(argv[2]).getAsInteger(10, seed))) {
    llvm::errs() << "usage: weft-test-launch FILE [SEED] < KERNELS\n";
    return 1;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<gpu::GPUDialect, NVVM::NVVMDialect>();
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr original, lowered;
  std::string path;
  original.AddIncludeFile(argv[1], {}, path);
  SourceMgrDiagnosticVerifierHandler verifier(original, &context);
  auto file = parseSourceFile<ModuleOp>("-", lowered, &context);
  if (!file)
    return 1;

  for (auto source : file->getOps<gpu::GPUModuleOp>()) {
    std::unique_ptr<sim::Kernels> kernels = sim::Kernels::compile(source, seed);
    if (!kernels)
      continue;
    void *module = nullptr;
    sim::getDriver().moduleLoadDataEx(
        &module, kernels->getImage().str().c_str(), 0, nullptr, nullptr);
    for (auto kernel : source.getOps<LLVM::LLVMFuncOp>())
      if (kernel->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
        launch(kernel, module);
  }
  return failed(verifier.verify()) ? 1 : 0;
}
