//===- PlaceKernelStorage.cpp - Shared memory and registers ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PLACEKERNELSTORAGEPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using nest::Memory;

/// What registers cannot hold goes to memory that the driver reserves for all
/// threads that the GPU can run at once.
static constexpr int64_t maxThreadBytes = 32 << 10;

static double getBytes(nest::AllocOp alloc) {
  return getBytes(alloc.getType().getShape(), alloc.getType().getElementType());
}

static LogicalResult
verifyTotal(nest::ForOp kernel, ArrayRef<nest::AllocOp> allocs, Memory memory) {
  auto own = llvm::filter_to_vector(
      allocs, [&](nest::AllocOp alloc) { return alloc.getMemory() == memory; });
  double total = 0;
  for (nest::AllocOp alloc : own)
    total += std::ceil(getBytes(alloc) / maxGpuVectorBytes) * maxGpuVectorBytes;
  bool isShared = memory == Memory::Shared;
  int64_t limit = isShared ? maxSharedBytes : maxThreadBytes;
  if (total <= double(limit))
    return success();
  InFlightDiagnostic error =
      emitError(kernel.getLoc(), "the kernel of '")
      << kernel.getOwner() << "' needs " << llvm::formatv("{0:f0}", total).str()
      << (isShared ? " bytes of shared memory" : " bytes in each thread")
      << ", but the limit is " << limit
      << "; use smaller tiles, or store a stage at an inner loop";
  for (nest::AllocOp alloc : own)
    error.attachNote(alloc.getLoc())
        << "'" << alloc.getStage() << "' takes "
        << llvm::formatv("{0:f0}", getBytes(alloc)).str();
  return error;
}

static LogicalResult placeStorage(nest::ForOp kernel) {
  SmallVector<nest::AllocOp> allocs;
  kernel.walk([&](nest::AllocOp alloc) { allocs.push_back(alloc); });
  for (nest::AllocOp alloc : allocs) {
    if (!alloc.getType().hasStaticShape())
      return emitError(alloc.getLoc(), "'")
             << alloc.getStage()
             << "' is stored inside a kernel, so its size needs a constant "
                "bound; 'split' its consumer further, 'bound' it, or compute "
                "it at root";
    if (!alloc.getMemory())
      alloc.setMemory(getEnclosingThreads(alloc).empty() ? Memory::Shared
                                                         : Memory::Registers);
  }
  if (failed(verifyTotal(kernel, allocs, Memory::Shared)) ||
      failed(verifyTotal(kernel, allocs, Memory::Registers)))
    return failure();
  for (nest::AllocOp alloc : allocs)
    alloc->moveBefore(kernel);
  return success();
}

namespace {
struct PlaceKernelStoragePass final
    : weft::impl::PlaceKernelStoragePassBase<PlaceKernelStoragePass> {
  void runOnOperation() override {
    for (nest::ForOp kernel : findGrids(getOperation()))
      if (failed(placeStorage(kernel)))
        return signalPassFailure();
  }
};
} // namespace
