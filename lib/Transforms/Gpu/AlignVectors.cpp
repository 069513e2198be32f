//===- AlignVectors.cpp - Wide loads and stores in kernels ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Offload/OffloadOps.h"
#include "Transforms/Gpu/Passes.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"

#include <numeric>

namespace mlir::weft {
#define GEN_PASS_DEF_ALIGNVECTORSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// What the host must test for an access to be aligned.
struct Needs {
  /// Numbers, and what each must be a multiple of.
  SetVector<std::pair<Expr, int64_t>> multiples;
  /// Memrefs, and the alignment of their rows in bytes.
  SetVector<std::pair<Value, int64_t>> memrefs;

  bool empty() const { return multiples.empty() && memrefs.empty(); }
};

class Aligner {
public:
  explicit Aligner(gpu::LaunchOp launch) : launch(launch) {}
  void run();

private:
  bool isOnHost(Value value) {
    return !launch.getBody().isAncestor(value.getParentRegion());
  }
  bool canBeMultiple(Expr expr, int64_t factor, Needs &needs);
  bool canAlign(TypedValue<MemRefType> memref, ValueRange subscripts,
                int64_t bytes, Needs &needs);
  template <typename OpT>
  void visit(OpT access);
  Value emitTest(ImplicitLocOpBuilder &b);

  gpu::LaunchOp launch;
  IndexEmitter indices;
  Needs needs;
  /// The accesses that are aligned if the host's test holds.
  SmallVector<std::function<void()>> alignLater;
};
} // namespace

bool Aligner::canBeMultiple(Expr expr, int64_t factor, Needs &found) {
  if (factor == 1 || mod(expr, factor).getConstant() == 0)
    return true;
  if (expr.getConstant() || expr.is(ExprKind::Sum))
    return expr.getOffset() % factor == 0 &&
           llvm::all_of(expr.getTerms(), [&](Expr::Term term) {
             return canBeMultiple(
                 term.atom, factor / std::gcd(factor, term.coefficient), found);
           });
  if (llvm::all_of(expr.getSymbols(),
                   [&](Expr symbol) { return isOnHost(symbol.getValue()); })) {
    found.multiples.insert({expr, factor});
    return true;
  }
  if (!llvm::is_contained(
          {ExprKind::Min, ExprKind::Max, ExprKind::Mod, ExprKind::Select},
          expr.getKind()))
    return false;
  return llvm::all_of(
      expr.getOperands().drop_front(expr.is(ExprKind::Select)),
      [&](Expr operand) { return canBeMultiple(operand, factor, found); });
}

/// The op that gives `memref` dense memory of the runtime's, which is well
/// aligned.
static Operation *findOwnMemory(TypedValue<MemRefType> memref) {
  auto cast = memref.getDefiningOp<memref::MemorySpaceCastOp>();
  Operation *source = cast ? cast.getSource().getDefiningOp() : nullptr;
  return isa_and_present<gpu::AllocOp, offload::ConstantOp, offload::UseOp>(
             source) &&
                 memref.getType().getLayout().isIdentity()
             ? source
             : nullptr;
}

bool Aligner::canAlign(TypedValue<MemRefType> memref, ValueRange subscripts,
                       int64_t bytes, Needs &found) {
  int64_t lanes = bytes / getElementBytes(memref.getType().getElementType());
  if (Operation *source = findOwnMemory(memref)) {
    // Each open stride is a multiple of the first.
    ArrayRef<int64_t> inner = memref.getType().getShape().drop_front();
    size_t numStatic =
        llvm::find_if(llvm::reverse(inner), ShapedType::isDynamic) -
        inner.rbegin();
    if (numStatic < inner.size() &&
        !canBeMultiple(indices.read(source->getOperands().back()) *
                           llvm::product_of(inner.take_back(numStatic)),
                       lanes, found))
      return false;
  } else if (isOnHost(memref)) {
    found.memrefs.insert({memref, bytes});
  } else if (!isa_and_present<memref::AllocaOp, memref::MemorySpaceCastOp>(
                 memref.getDefiningOp())) {
    return false;
  }
  Expr position = indices.getConstant(0);
  for (auto [subscript, stride] :
       llvm::zip(subscripts, memref.getType().getStridesAndOffset().first))
    if (ShapedType::isStatic(stride))
      position = position + indices.read(subscript) * stride;
  return canBeMultiple(position, lanes, found);
}

template <typename OpT>
void Aligner::visit(OpT access) {
  VectorType type = access.getVectorType();
  int64_t element = getElementBytes(type.getElementType());
  for (int64_t bytes =
           std::gcd(type.getNumElements() * element, maxGpuVectorBytes);
       bytes > element; bytes /= 2) {
    Needs own;
    if (!canAlign(access.getBase(), access.getIndices(), bytes, own))
      continue;
    auto align = [=]() mutable { access.setAlignment(bytes); };
    if (own.empty())
      return align();
    needs.multiples.insert_range(own.multiples);
    needs.memrefs.insert_range(own.memrefs);
    alignLater.push_back(align);
    return;
  }
}

Value Aligner::emitTest(ImplicitLocOpBuilder &b) {
  // All factors are powers of two.
  Value excess = arith::ConstantIndexOp::create(b, 0), zero = excess;
  auto require = [&](Value number, int64_t factor) {
    excess = arith::OrIOp::create(
        b, excess,
        arith::AndIOp::create(b, number,
                              arith::ConstantIndexOp::create(b, factor - 1)));
  };
  for (auto [expr, factor] : needs.multiples)
    require(indices.emit(b, b.getLoc(), expr), factor);
  for (auto [memref, bytes] : needs.memrefs) {
    auto type = cast<MemRefType>(memref.getType());
    int64_t lanes = bytes / getElementBytes(type.getElementType());
    auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
    require(memref::ExtractAlignedPointerAsIndexOp::create(b, memref), bytes);
    require(layout.getOffset(), lanes);
    for (auto [stride, known] :
         llvm::zip(layout.getStrides(), type.getStridesAndOffset().first))
      if (ShapedType::isDynamic(known))
        require(stride, lanes);
  }
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess, zero);
}

void Aligner::run() {
  launch.walk([&](vector::LoadOp load) { visit(load); });
  launch.walk([&](vector::StoreOp store) { visit(store); });
  if (alignLater.empty())
    return;
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  auto branch = scf::IfOp::create(b, emitTest(b), /*withElseRegion=*/true);
  b.setInsertionPoint(branch.elseYield());
  b.clone(*launch);
  launch->moveBefore(branch.thenYield());
  for (const std::function<void()> &align : alignLater)
    align();
}

namespace {
struct AlignVectorsPass final
    : weft::impl::AlignVectorsPassBase<AlignVectorsPass> {
  void runOnOperation() override {
    SmallVector<gpu::LaunchOp> launches;
    getOperation().walk(
        [&](gpu::LaunchOp launch) { launches.push_back(launch); });
    for (gpu::LaunchOp launch : launches)
      Aligner(launch).run();
  }
};
} // namespace
