//===- LowerAllocations.cpp - Choosing the stack or the heap --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Transforms/Utils/Checks.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERALLOCATIONSPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// What goes on the stack unasked. An entry, a kernel and the registers that
/// they spill then fit a thread of 128 KiB.
constexpr double kernelStackBudget = 64 << 10, entryStackBudget = 16 << 10;
/// What one function may put there in all. Threads commonly have 2 MiB or more.
constexpr double stackBudget = 1 << 20;

/// More than any address space holds, and exact in an `f64`.
constexpr double maxHeapBytes = double(int64_t(1) << 52);

static double getStackBytes(nest::AllocOp alloc) {
  MemRefType type = alloc.getType();
  if (!type.hasStaticShape())
    return HUGE_VAL;
  return std::max<double>(getBytes(type.getShape(), type.getElementType()),
                          cacheLineBytes);
}

/// Takes the storage that asks for the stack, and then the smallest, which
/// LLVM may turn into registers.
static FailureOr<DenseSet<Operation *>>
chooseStack(ArrayRef<Lifetime> lifetimes, double automaticBudget) {
  DenseSet<Operation *> chosen;
  SmallVector<std::pair<double, size_t>> candidates;
  double total = 0;
  for (auto [position, lifetime] : llvm::enumerate(lifetimes)) {
    nest::AllocOp alloc = lifetime.alloc;
    if (alloc.getMemory() != nest::Memory::Stack) {
      if (belongsOnStack(alloc))
        candidates.emplace_back(getStackBytes(alloc), position);
      continue;
    }
    chosen.insert(alloc);
    total += getStackBytes(alloc);
    if (total > stackBudget)
      return emitError(alloc.getLoc(), "'store_in stack' does not fit '")
             << alloc.getStage() << "': "
             << (alloc.getType().hasStaticShape()
                     ? "a function may use 1 MiB of stack"
                     : "its size has no constant bound")
             << "; store it at an inner loop, or on the heap";
  }
  llvm::sort(candidates);
  for (auto [bytes, position] : candidates) {
    total += bytes;
    if (total <= automaticBudget)
      chosen.insert(lifetimes[position].alloc);
  }
  return chosen;
}

static Value allocateOnStack(nest::AllocOp alloc) {
  auto builder = OpBuilder::atBlockBegin(&getStackScope(alloc));
  return memref::AllocaOp::create(builder, alloc.getLoc(), alloc.getType(),
                                  builder.getI64IntegerAttr(cacheLineBytes));
}

static Value allocateOnHeap(Lifetime lifetime) {
  using namespace arith;
  nest::AllocOp alloc = lifetime.alloc;
  // Nothing has hoisted storage that was meant for the stack.
  if (belongsOnStack(alloc)) {
    Block &scope = getStackScope(alloc);
    lifetime.first = scope.findAncestorOpInBlock(*lifetime.first);
    lifetime.last = scope.findAncestorOpInBlock(*lifetime.last);
  }
  ImplicitLocOpBuilder builder(alloc.getLoc(), lifetime.first);
  SmallVector<Value> extents = getExtents(builder, alloc);
  MemRefType type = alloc.getType();
  auto real = [&](double value) -> Value {
    return ConstantOp::create(builder, builder.getF64FloatAttr(value));
  };
  Value one = ConstantIndexOp::create(builder, 1), count = one;
  Value bytes = real(double(getElementBytes(type.getElementType())));
  SmallVector<OpFoldResult> sizes(extents.size()), strides(extents.size());
  SmallVector<int64_t> staticStrides = type.getStridesAndOffset().first;
  for (size_t dim : llvm::reverse(llvm::seq(extents.size()))) {
    sizes[dim] = type.isDynamicDim(dim)
                     ? OpFoldResult(extents[dim])
                     : builder.getIndexAttr(type.getDimSize(dim));
    strides[dim] = ShapedType::isDynamic(staticStrides[dim])
                       ? OpFoldResult(count)
                       : builder.getIndexAttr(staticStrides[dim]);
    count = builder.createOrFold<MulIOp>(count, extents[dim]);
    Value extent =
        builder.createOrFold<IndexCastOp>(builder.getI64Type(), extents[dim]);
    bytes = builder.createOrFold<MulFOp>(
        bytes, builder.createOrFold<SIToFPOp>(builder.getF64Type(), extent));
  }

  // Asking for nothing could give null, which would look like a failure.
  Value fits = builder.createOrFold<CmpFOp>(CmpFPredicate::OLE, bytes,
                                            real(maxHeapBytes));
  count = builder.createOrFold<SelectOp>(
      fits, builder.createOrFold<MaxSIOp>(count, one), one);
  // Only an allocation with a static shape keeps its attributes when folded.
  bool lasts = alloc.getMemory() == nest::Memory::Lasting;
  auto block = memref::AllocOp::create(
      builder,
      lasts ? type
            : MemRefType::get(ShapedType::kDynamic, type.getElementType()),
      lasts ? ValueRange() : ValueRange(count),
      builder.getI64IntegerAttr(cacheLineBytes));
  block->setDiscardableAttrs(alloc->getDiscardableAttrDictionary());
  if (lasts)
    nest::NestDialect::LastingAttrHelper(builder.getContext())
        .setAttr(block, builder.getUnitAttr());
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, block);
  Value exists = CmpIOp::create(builder, CmpIPredicate::ne, address,
                                ConstantIndexOp::create(builder, 0));

  IndexEmitter indices;
  Failure tooLarge(Status::TooLarge, alloc.getLoc());
  tooLarge << "cannot allocate " << alloc.getStageAttr() << " with the shape "
           << llvm::map_to_vector(extents,
                                  [&](Value size) {
                                    std::optional<int64_t> known =
                                        getConstantIntValue(size);
                                    return known ? indices.getConstant(*known)
                                                 : indices.bindSymbol(size);
                                  })
           << ": it is too large for the memory";
  tooLarge.unless(builder, indices, builder.createOrFold<AndIOp>(exists, fits));

  OpBuilder after(lifetime.last->getBlock(),
                  std::next(lifetime.last->getIterator()));
  memref::DeallocOp::create(after, alloc.getLoc(), block);
  return memref::ReinterpretCastOp::create(
      builder, type, block, builder.getIndexAttr(0), sizes, strides);
}

static LogicalResult lowerAllocations(FunctionOpInterface function) {
  SmallVector<Lifetime> lifetimes;
  function.walk([&](nest::AllocOp alloc) {
    if (alloc->use_empty())
      alloc.erase();
    else
      lifetimes.push_back(findLifetime(alloc));
  });
  FailureOr<DenseSet<Operation *>> onStack =
      chooseStack(lifetimes, isa<nest::KernelOp>(*function) ? kernelStackBudget
                                                            : entryStackBudget);
  if (failed(onStack))
    return failure();
  for (Lifetime lifetime : lifetimes) {
    nest::AllocOp alloc = lifetime.alloc;
    alloc.replaceAllUsesWith(onStack->contains(alloc)
                                 ? allocateOnStack(alloc)
                                 : allocateOnHeap(lifetime));
    alloc.erase();
  }
  return success();
}

namespace {
struct LowerAllocationsPass final
    : weft::impl::LowerAllocationsPassBase<LowerAllocationsPass> {
  void runOnOperation() override {
    if (failed(nest::forEachFunction(getOperation(), lowerAllocations)))
      signalPassFailure();
  }
};
} // namespace
