//===- SpecializeStrides.cpp - A variant for dense tensors ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SPECIALIZESTRIDESPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// A tensor with constant strides, which is valid if `isDense`.
struct DenseView {
  Value view, isDense;
};
} // namespace

/// Returns nothing if being dense would make no stride of `tensor` constant.
static std::optional<DenseView>
createDenseView(memref::ReinterpretCastOp tensor) {
  auto type = cast<MemRefType>(tensor.getType());
  ImplicitLocOpBuilder builder(tensor.getLoc(), tensor);
  SmallVector<OpFoldResult> strides = tensor.getMixedStrides();
  Value isDense;
  int64_t dense = 1;
  for (int64_t dim = type.getRank() - 1; dim > 0; --dim) {
    if (type.getDimSize(dim) <= 0 ||
        llvm::MulOverflow(dense, type.getDimSize(dim), dense))
      break;
    auto stride = dyn_cast<Value>(strides[dim - 1]);
    if (!stride)
      break;
    Value matches =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, stride,
                              arith::ConstantIndexOp::create(builder, dense));
    isDense =
        isDense ? arith::AndIOp::create(builder, isDense, matches) : matches;
    strides[dim - 1] = builder.getIndexAttr(dense);
  }
  if (!isDense)
    return std::nullopt;
  return DenseView{memref::ReinterpretCastOp::create(
                       builder, tensor.getSource(), tensor.getMixedOffsets()[0],
                       tensor.getMixedSizes(), strides),
                   isDense};
}

/// Puts `nest` and a copy on dense views under a branch, if that pays.
static void specialize(Operation *nest, const DenseMap<Value, DenseView> &views,
                       size_t &opsLeft) {
  if (auto loop = dyn_cast<scf::WhileOp>(nest)) {
    for (Operation &op : llvm::make_early_inc_range(*loop.getAfterBody()))
      specialize(&op, views, opsLeft);
    return;
  }
  SetVector<Value> used;
  size_t size = 0;
  bool hasVectorLoop = false, asksForStack = false;
  nest->walk([&](Operation *op) {
    ++size;
    if (auto loop = dyn_cast<nest::ForOp>(op))
      hasVectorLoop |= loop.getKind() == nest::LoopKind::Vector;
    if (auto alloc = dyn_cast<nest::AllocOp>(op))
      asksForStack |= alloc.getMemory() == nest::Memory::Stack;
    for (Value operand : op->getOperands())
      if (views.contains(operand))
        used.insert(operand);
  });
  // A copy would count against the limit on the stack.
  if (used.empty() || !hasVectorLoop || asksForStack || size > opsLeft ||
      nest->getNumResults() != 0)
    return;
  opsLeft -= size;

  ImplicitLocOpBuilder builder(nest->getLoc(), nest);
  IRMapping mapping;
  Value allDense;
  for (Value tensor : used) {
    auto [view, isDense] = views.at(tensor);
    mapping.map(tensor, view);
    allDense =
        allDense ? arith::AndIOp::create(builder, allDense, isDense) : isDense;
  }
  auto branch = scf::IfOp::create(builder, allDense, /*withElseRegion=*/true);
  builder.setInsertionPoint(branch.thenYield());
  builder.clone(*nest, mapping);
  nest->moveBefore(branch.elseYield());
}

namespace {
struct SpecializeStridesPass final
    : weft::impl::SpecializeStridesPassBase<SpecializeStridesPass> {
  using Base::Base;

  void runOnOperation() override {
    Block &body = getOperation().front();
    DenseMap<Value, DenseView> views;
    for (auto tensor : body.getOps<memref::ReinterpretCastOp>())
      if (std::optional<DenseView> view = createDenseView(tensor))
        views[tensor] = *view;

    if (assumeDense) {
      for (auto [tensor, dense] : views)
        tensor.replaceAllUsesWith(dense.view);
      return;
    }
    size_t opsLeft = maxOps;
    for (Operation &op : llvm::make_early_inc_range(body))
      specialize(&op, views, opsLeft);
  }
};
} // namespace
