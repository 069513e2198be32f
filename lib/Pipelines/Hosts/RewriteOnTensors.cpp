//===- RewriteOnTensors.cpp - Give ops on memrefs values ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   linalg.fill outs(%m)                  %1 = linalg.fill outs(%0)
//   linalg.add ins(%m, %a) outs(%m)   =>  %2 = linalg.add ins(%1, %a) outs(%1)
//
// That is right if the inputs are apart.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
class Rewriter {
public:
  Rewriter(const Part &part, IRMapping &mapping, OpBuilder &builder)
      : part(part), mapping(mapping), b(part.position->getLoc(), builder) {}

  Value read(Value memref);
  void write(Value memref, Value tensor);
  void rewrite(Operation *op, const SymbolTable &symbols);

private:
  Operation *findView(Value memref) const {
    Operation *op = memref.getDefiningOp();
    return isView(op) && part.ops.contains(op) ? op : nullptr;
  }
  SmallVector<OpFoldResult> map(ArrayRef<OpFoldResult> sizes) const {
    return llvm::map_to_vector(sizes, [&](OpFoldResult size) -> OpFoldResult {
      auto value = dyn_cast<Value>(size);
      return value ? mapping.lookup(value) : size;
    });
  }
  void rewrite(linalg::LinalgOp op);

  const Part &part;
  /// Each memref that is no view has its latest contents here.
  IRMapping &mapping;
  ImplicitLocOpBuilder b;
};
} // namespace

static RankedTensorType getTensorType(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  return RankedTensorType::get(type.getShape(), type.getElementType());
}

Value Rewriter::read(Value memref) {
  Operation *view = findView(memref);
  if (!view)
    return mapping.lookup(memref);
  Value whole = read(view->getOperand(0));
  RankedTensorType type = getTensorType(memref);
  if (auto slice = dyn_cast<memref::SubViewOp>(view))
    return tensor::ExtractSliceOp::create(
        b, type, whole, map(slice.getMixedOffsets()),
        map(slice.getMixedSizes()), map(slice.getMixedStrides()));
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
    return tensor::ExpandShapeOp::create(b, type, whole,
                                         expand.getReassociationIndices(),
                                         map(expand.getMixedOutputShape()));
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view))
    return tensor::CollapseShapeOp::create(b, type, whole,
                                           collapse.getReassociationIndices());
  return tensor::CastOp::create(b, type, whole);
}

void Rewriter::write(Value memref, Value tensor) {
  Operation *view = findView(memref);
  if (!view)
    return mapping.map(memref, tensor);
  Value whole = view->getOperand(0), old = read(whole);
  if (auto slice = dyn_cast<memref::SubViewOp>(view))
    tensor = tensor::InsertSliceOp::create(
        b, tensor, old, map(slice.getMixedOffsets()),
        map(slice.getMixedSizes()), map(slice.getMixedStrides()));
  else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
    tensor = tensor::CollapseShapeOp::create(b, old.getType(), tensor,
                                             expand.getReassociationIndices());
  else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view))
    tensor = tensor::ExpandShapeOp::create(
        b, old.getType(), tensor, collapse.getReassociationIndices(),
        tensor::getMixedSizes(b, b.getLoc(), old));
  else
    tensor = tensor::CastOp::create(b, old.getType(), tensor);
  write(whole, tensor);
}

void Rewriter::rewrite(linalg::LinalgOp op) {
  OperationState state(op.getLoc(), op->getName());
  for (Value operand : op->getOperands())
    state.addOperands(isa<MemRefType>(operand.getType())
                          ? read(operand)
                          : mapping.lookup(operand));
  for (Value output : op.getDpsInits())
    state.addTypes(getTensorType(output));
  state.addAttributes(op->getAttrs());
  op->getRegion(0).cloneInto(state.addRegion(), mapping);
  Operation *copy = b.create(state);
  mapping.map(op.getOperation(), copy);
  for (auto [output, result] : llvm::zip(op.getDpsInits(), copy->getResults()))
    write(output, result);
}

void Rewriter::rewrite(Operation *op, const SymbolTable &symbols) {
  b.setLoc(op->getLoc());
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp structured) { rewrite(structured); })
      .Case([&](memref::CopyOp copy) {
        Value source = read(copy.getSource());
        Operation *own =
            linalg::CopyOp::create(b, source, read(copy.getTarget()));
        mapping.map(op, own);
        write(copy.getTarget(), own->getResult(0));
      })
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto alloc) {
        write(alloc, tensor::EmptyOp::create(b, map(alloc.getMixedSizes()),
                                             alloc.getType().getElementType()));
      })
      .Case([&](memref::GetGlobalOp get) {
        auto global = symbols.lookup<memref::GlobalOp>(get.getName());
        write(get, arith::ConstantOp::create(b, global.getConstantInitValue()));
      })
      .Case([&](memref::DimOp dim) {
        Value size = tensor::DimOp::create(b, read(dim.getSource()),
                                           mapping.lookup(dim.getIndex()));
        mapping.map(dim.getResult(), size);
      })
      .Default([&](Operation *) {
        if (!isView(op) && !isa<memref::DeallocOp>(op))
          b.clone(*op, mapping);
      });
}

SmallVector<Value> weft::rewriteOnTensors(const Part &part,
                                          const SymbolTable &symbols,
                                          IRMapping &mapping,
                                          OpBuilder &builder) {
  Rewriter rewriter(part, mapping, builder);
  for (Operation *op : part.ops)
    rewriter.rewrite(op, symbols);
  return llvm::map_to_vector(
      part.results, [&](Value memref) { return rewriter.read(memref); });
}
