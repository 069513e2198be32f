//===- LowerAllocations.cpp - Choosing the stack or the heap --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Optimize/Passes.h"

#include "Storage.h"
#include "Transforms/Utils/Checks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::weft {
#define GEN_PASS_DEF_LOWERALLOCATIONSPASS
#include "Transforms/Optimize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// What one function may put on the stack unasked, and in all. Threads commonly
/// have 2 MiB or more.
constexpr double automaticStackBudget = 256 << 10;
constexpr double stackBudget = 1 << 20;

/// More than any address space holds, and exact in an `f64`.
constexpr double maxHeapBytes = double(int64_t(1) << 52);

namespace {
class AllocationLowering {
public:
  AllocationLowering(func::FuncOp function, unsigned alignment);
  LogicalResult lower(Lifetime lifetime);

private:
  FailureOr<bool> chooseStack(nest::AllocOp alloc);
  Value allocateOnStack(nest::AllocOp alloc);
  Value allocateOnHeap(ImplicitLocOpBuilder &builder, Lifetime lifetime,
                       ArrayRef<Value> extents);
  void recordSize(ImplicitLocOpBuilder &builder, nest::AllocOp alloc,
                  ArrayRef<Value> extents);

  func::FuncOp function;
  unsigned alignment;
  double stackBytes = 0;
  /// The row of each stage in the work counters, if there are any.
  DenseMap<Attribute, int64_t> rows;
  IndexEmitter indices;
};
} // namespace

AllocationLowering::AllocationLowering(func::FuncOp function,
                                       unsigned alignment)
    : function(function), alignment(alignment) {
  if (auto names = function->getAttrOfType<ArrayAttr>(countersAttrName))
    for (auto [row, name] : llvm::enumerate(names))
      rows[name] = row;
}

FailureOr<bool> AllocationLowering::chooseStack(nest::AllocOp alloc) {
  MemRefType type = alloc.getType();
  bool isAsked = alloc.getMemory() == nest::Memory::Stack;
  double bytes = type.hasStaticShape()
                     ? getBytes(type.getShape(), type.getElementType())
                     : HUGE_VAL;
  if (isAsked && stackBytes + bytes > stackBudget)
    return emitError(alloc.getLoc(), "'store_in stack' does not fit '")
           << alloc.getStage() << "': "
           << (type.hasStaticShape() ? "a function may use 1 MiB of stack"
                                     : "its size has no constant bound")
           << "; store it at an inner loop, or on the heap";
  if (!isAsked &&
      (!belongsOnStack(alloc) || stackBytes + bytes > automaticStackBudget))
    return false;
  stackBytes += std::max<double>(bytes, cacheLineBytes);
  return true;
}

Value AllocationLowering::allocateOnStack(nest::AllocOp alloc) {
  auto builder = OpBuilder::atBlockBegin(&getStackScope(alloc));
  return memref::AllocaOp::create(builder, alloc.getLoc(), alloc.getType(),
                                  builder.getI64IntegerAttr(cacheLineBytes));
}

Value AllocationLowering::allocateOnHeap(ImplicitLocOpBuilder &builder,
                                         Lifetime lifetime,
                                         ArrayRef<Value> extents) {
  using namespace arith;
  nest::AllocOp alloc = lifetime.alloc;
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
    count = MulIOp::create(builder, count, extents[dim]);
    Value extent =
        IndexCastOp::create(builder, builder.getI64Type(), extents[dim]);
    bytes =
        MulFOp::create(builder, bytes,
                       SIToFPOp::create(builder, builder.getF64Type(), extent));
  }

  // Asking for nothing could give null, which would look like a failure.
  Value fits =
      CmpFOp::create(builder, CmpFPredicate::OLE, bytes, real(maxHeapBytes));
  count = SelectOp::create(builder, fits, MaxSIOp::create(builder, count, one),
                           one);
  Value block = memref::AllocOp::create(
      builder, MemRefType::get(ShapedType::kDynamic, type.getElementType()),
      count, alignment ? builder.getI64IntegerAttr(alignment) : nullptr);
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, block);
  Value exists = CmpIOp::create(builder, CmpIPredicate::ne, address,
                                ConstantIndexOp::create(builder, 0));

  Failure tooLarge(Status::TooLarge, alloc.getLoc());
  tooLarge << "cannot allocate " << alloc.getStageAttr() << " with the shape "
           << llvm::map_to_vector(
                  extents, [&](Value size) { return indices.bindSymbol(size); })
           << ": it is too large for the memory";
  tooLarge.unless(builder, indices, AndIOp::create(builder, fits, exists));

  OpBuilder after(lifetime.last->getBlock(),
                  std::next(lifetime.last->getIterator()));
  memref::DeallocOp::create(after, alloc.getLoc(), block);
  return memref::ReinterpretCastOp::create(
      builder, type, block, builder.getIndexAttr(0), sizes, strides);
}

void AllocationLowering::recordSize(ImplicitLocOpBuilder &builder,
                                    nest::AllocOp alloc,
                                    ArrayRef<Value> extents) {
  auto row = rows.find(alloc.getStageAttr());
  if (row == rows.end())
    return;
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Value bytes = constant(getElementBytes(alloc.getType().getElementType()));
  for (Value extent : extents)
    bytes = arith::MulIOp::create(builder, bytes, extent);
  bytes = arith::IndexCastOp::create(builder, builder.getI64Type(), bytes);
  nest::AccumulateOp::create(builder, arith::AtomicRMWKind::maxs, bytes,
                             function.getArguments().back(),
                             ValueRange{constant(row->second), constant(1)},
                             /*atomic=*/true);
}

LogicalResult AllocationLowering::lower(Lifetime lifetime) {
  nest::AllocOp alloc = lifetime.alloc;
  if (lifetime.first) {
    FailureOr<bool> isOnStack = chooseStack(alloc);
    if (failed(isOnStack))
      return failure();
    ImplicitLocOpBuilder builder(alloc.getLoc(), lifetime.first);
    SmallVector<Value> extents = getValueOrCreateConstantIndexOp(
        builder, alloc.getLoc(),
        getMixedValues(alloc.getType().getShape(), alloc.getDynamicExtents(),
                       builder));
    alloc.replaceAllUsesWith(*isOnStack
                                 ? allocateOnStack(alloc)
                                 : allocateOnHeap(builder, lifetime, extents));
    recordSize(builder, alloc, extents);
  }
  alloc.erase();
  return success();
}

namespace {
struct LowerAllocationsPass final
    : weft::impl::LowerAllocationsPassBase<LowerAllocationsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (!nest::isLoopNest(getOperation()))
      return;
    SmallVector<Lifetime> lifetimes;
    getOperation().walk(
        [&](nest::AllocOp alloc) { lifetimes.push_back(findLifetime(alloc)); });
    AllocationLowering lowering(getOperation(), alignment);
    for (Lifetime lifetime : lifetimes)
      if (failed(lowering.lower(lifetime)))
        return signalPassFailure();
  }
};
} // namespace
