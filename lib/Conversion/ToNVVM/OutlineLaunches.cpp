//===- OutlineLaunches.cpp - Launches as functions
//-------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream's pass makes a module for each kernel, which the driver would load
// one by one, and passes the user's names on to PTX.
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToNVVM/Passes.h"
#include "Support/Chip.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::weft {
#define GEN_PASS_DEF_OUTLINELAUNCHESPASS
#include "Conversion/ToNVVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Copies into `launch` the constants and the vectors that it uses.
static void sinkValues(gpu::LaunchOp launch) {
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(launch.getBody(), captured);
    for (Value value : captured) {
      Operation *op = value.getDefiningOp();
      if (!op || !isPure(op) ||
          (!op->hasTrait<OpTrait::ConstantLike>() &&
           !isa<VectorType>(value.getType())))
        continue;
      Operation *copy =
          OpBuilder::atBlockBegin(&launch.getBody().front()).clone(*op);
      replaceAllUsesInRegionWith(
          value, copy->getResult(cast<OpResult>(value).getResultNumber()),
          launch.getBody());
      hasChanged = true;
    }
  }
}

static std::string getKernelName(gpu::LaunchOp launch, size_t number) {
  std::string name = "kernel" + std::to_string(number);
  if (std::optional<StringRef> stage = launch.getFunction()) {
    name += '_';
    for (char c : stage->take_front(64))
      name += llvm::isAlnum(c) ? c : '_';
  }
  return name;
}

static int64_t countParameterBytes(ValueRange operands) {
  int64_t words = 0;
  for (Type type : operands.getTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    words += memref ? 3 + 2 * memref.getRank() : 1;
  }
  return 8 * words;
}

/// With this, LLVM loads what a kernel only reads through the read-only cache,
/// and can issue loads ahead of stores.
static void markSeparateBuffers(gpu::GPUFuncOp kernel, ValueRange operands) {
  // An extent or a stride is no view.
  auto getBuffers = [](ValueRange values) {
    return llvm::map_range(
        llvm::make_filter_range(
            values,
            [](Value value) { return isa<MemRefType>(value.getType()); }),
        getBuffer);
  };
  DenseMap<Value, unsigned> numViews;
  for (Value buffer : getBuffers(operands))
    ++numViews[buffer];
  // Threads that exchange values through a buffer each hold an alias of it.
  bool hasBarriers =
      kernel.walk([](gpu::BarrierOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  DenseSet<Value> written;
  kernel.walk([&](Operation *op) {
    if (!isa<ViewLikeOpInterface, memref::ExtractStridedMetadataOp,
             memref::DimOp>(op) &&
        !hasSingleEffect<MemoryEffects::Read>(op))
      written.insert_range(getBuffers(op->getOperands()));
  });
  for (auto [operand, argument] : llvm::zip(operands, kernel.getArguments()))
    if (written.contains(argument))
      written.insert(getBuffer(operand));

  auto mark = UnitAttr::get(kernel.getContext());
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (!isa<MemRefType>(operand.getType()))
      continue;
    Value buffer = getBuffer(operand);
    if (!written.contains(buffer))
      kernel.setArgAttr(position, LLVM::LLVMDialect::getReadonlyAttrName(),
                        mark);
    if (!written.contains(buffer) || (numViews[buffer] == 1 && !hasBarriers))
      kernel.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                        mark);
  }
}

/// Left to itself, ptxas spills a few registers to fit one more block. That is
/// a poor trade for a thread that holds much, or whose loop can load ahead.
/// Such a thread gets 128 registers, or all that it wants if its own storage
/// would fill most of those.
static void avoidSpills(gpu::GPUFuncOp kernel) {
  constexpr double manyBytes = 256, tooManyBytes = 640;
  constexpr int32_t threadsWith128 = 512;
  double bytes = 0;
  kernel.walk([&](memref::AllocaOp storage) {
    MemRefType type = storage.getType();
    if (type.hasStaticShape())
      bytes += getBytes(type.getShape(), type.getElementType());
  });
  auto findHungry = [](Operation *op) {
    return isa<LoopLikeOpInterface, gpu::ShuffleOp, gpu::BarrierOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  std::optional<ArrayRef<int32_t>> block = kernel.getKnownBlockSize();
  if (!block ||
      (bytes < manyBytes && !kernel.walk(findHungry).wasInterrupted()))
    return;
  auto threads = int32_t(llvm::alignTo(llvm::product_of(*block), warpSize));
  kernel->setAttr(
      NVVM::NVVMDialect::getMinctasmAttrName(),
      Builder(kernel).getI32IntegerAttr(
          bytes >= tooManyBytes ? 1 : std::max(threadsWith128 / threads, 1)));
}

namespace {
/// Equal kernels, such as those of a network's repeated layers, are compiled
/// once.
class KernelSet {
public:
  /// Returns an equal one in its place, if there is one.
  gpu::GPUFuncOp insert(gpu::GPUFuncOp kernel, gpu::GPUModuleOp module);

private:
  DenseMap<llvm::hash_code, SmallVector<gpu::GPUFuncOp, 1>> kernels;
};
} // namespace

gpu::GPUFuncOp KernelSet::insert(gpu::GPUFuncOp kernel,
                                 gpu::GPUModuleOp module) {
  using Equivalence = OperationEquivalence;
  llvm::hash_code hash = 0;
  kernel.getBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, Equivalence::computeHash(op, Equivalence::ignoreHashValue,
                                       Equivalence::ignoreHashValue,
                                       Equivalence::IgnoreLocations));
  });
  StringAttr name = kernel.getNameAttr();
  for (gpu::GPUFuncOp other : kernels[hash]) {
    kernel.setName(other.getNameAttr());
    if (Equivalence::isEquivalentTo(kernel, other,
                                    Equivalence::IgnoreLocations)) {
      kernel.erase();
      return other;
    }
  }
  kernel.setName(name);
  module.getBody()->push_back(kernel);
  return kernels[hash].emplace_back(kernel);
}

static LogicalResult outline(gpu::LaunchOp launch, size_t number,
                             gpu::GPUModuleOp kernels, KernelSet &known) {
  sinkValues(launch);
  SmallVector<Value> operands;
  OwningOpRef<gpu::GPUFuncOp> owner =
      outlineKernelFunc(launch, getKernelName(launch, number), operands);
  gpu::GPUFuncOp kernel = *owner;
  if (int64_t bytes = countParameterBytes(operands); bytes > maxParameterBytes)
    return emitError(launch.getLoc(), "this kernel takes ")
           << bytes << " bytes of arguments, but the limit is "
           << maxParameterBytes
           << "; compute some of its stages at root, so that it uses fewer "
              "tensors";
  OpBuilder builder(launch);
  for (unsigned position : llvm::seq(kernel.getNumWorkgroupAttributions()))
    kernel.setWorkgroupAttributionAttr(
        position, builder.getStringAttr(LLVM::LLVMDialect::getAlignAttrName()),
        builder.getI64IntegerAttr(maxGpuVectorBytes));
  markSeparateBuffers(kernel, operands);
  avoidSpills(kernel);
  gpu::LaunchFuncOp::create(
      builder, launch.getLoc(), known.insert(owner.release(), kernels),
      launch.getGridSizeOperandValues(), launch.getBlockSizeOperandValues(),
      /*dynamicSharedMemorySize=*/nullptr, operands);
  launch.erase();
  return success();
}

static LogicalResult outlineKernels(ModuleOp module, StringRef chip) {
  std::optional<Chip> found = Chip::lookup(module.getContext(), chip);
  if (!found)
    return failure();
  auto target = NVVM::NVVMTargetAttr::get(module.getContext(), /*optLevel=*/3,
                                          "nvptx64-nvidia-cuda", found->name,
                                          found->features);
  SmallVector<gpu::LaunchOp> launches;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](gpu::LaunchOp launch) { launches.push_back(launch); });
  if (launches.empty())
    return success();
  if (Operation *holder = module.lookupSymbol(kernelModuleName))
    return emitError(holder->getLoc())
           << "the name '" << kernelModuleName
           << "' is needed for the kernels; rename this";

  auto builder = OpBuilder::atBlockBegin(module.getBody());
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
  auto kernels = gpu::GPUModuleOp::create(
      builder, module.getLoc(), kernelModuleName, builder.getArrayAttr(target));
  KernelSet known;
  for (auto [number, launch] : llvm::enumerate(launches))
    if (failed(outline(launch, number, kernels, known)))
      return failure();
  return success();
}

namespace {
struct OutlineLaunchesPass final
    : weft::impl::OutlineLaunchesPassBase<OutlineLaunchesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(outlineKernels(getOperation(), chip)))
      signalPassFailure();
  }
};
} // namespace
