//===- CallLibm.cpp - Inexact math ops become library calls ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"
#include "Transforms/Utils/Externals.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CALLLIBMPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

static bool isInexact(Operation *op) {
  using namespace math;
  return isa<AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp, CbrtOp,
             CosOp, CoshOp, ErfOp, ErfcOp, Exp2Op, ExpM1Op, ExpOp, Log10Op,
             Log1pOp, Log2Op, LogOp, PowFOp, SinOp, SinhOp, TanOp, TanhOp>(op);
}

static LLVM::LLVMFuncOp declareCallee(SymbolTable &module, Operation *op,
                                      Type type) {
  std::string name =
      isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect().str();
  SmallVector<Type, 2> parameters(op->getNumOperands(), type);
  LLVM::LLVMFuncOp callee =
      weft::declareExternal(module, type.isF32() ? name + "f" : name,
                            LLVM::LLVMFunctionType::get(type, parameters));
  if (!callee)
    return nullptr;
  Builder builder(op->getContext());
  callee.setPassthroughAttr(builder.getStrArrayAttr({"nobuiltin"}));
  // Nothing reads `errno`, so calls may be shared and hoisted.
  constexpr auto none = LLVM::ModRefInfo::NoModRef;
  callee.setMemoryEffectsAttr(builder.getAttr<LLVM::MemoryEffectsAttr>(
      none, none, none, none, none, none));
  return callee;
}

static LogicalResult replaceWithCalls(RewriterBase &rewriter,
                                      SymbolTable &module, Operation *op) {
  Location loc = op->getLoc();
  Type type = op->getResult(0).getType();
  auto vectorType = dyn_cast<VectorType>(type);
  Type scalarType = vectorType && !vectorType.isScalable()
                        ? vectorType.getElementType()
                        : type;
  if (!scalarType.isF32() && !scalarType.isF64())
    return emitError(loc) << "the C library has no '" << op->getName()
                          << "' for " << type
                          << "; run 'weft-legalize-arithmetic' first";
  LLVM::LLVMFuncOp callee = declareCallee(module, op, scalarType);
  if (!callee)
    return failure();

  rewriter.setInsertionPoint(op);
  if (!vectorType) {
    rewriter.replaceOpWithNewOp<LLVM::CallOp>(op, callee, op->getOperands());
    return success();
  }
  SmallVector<SmallVector<Value, 2>> arguments(vectorType.getNumElements());
  for (Value operand : op->getOperands()) {
    auto lanes = vector::ToElementsOp::create(rewriter, loc, operand);
    for (auto [list, lane] : llvm::zip_equal(arguments, lanes.getResults()))
      list.push_back(lane);
  }
  SmallVector<Value> results = llvm::map_to_vector(arguments, [&](auto &list) {
    return Value(LLVM::CallOp::create(rewriter, loc, callee, list).getResult());
  });
  rewriter.replaceOpWithNewOp<vector::FromElementsOp>(op, vectorType, results);
  return success();
}

namespace {
struct CallLibmPass final : weft::impl::CallLibmPassBase<CallLibmPass> {
  void runOnOperation() override {
    SymbolTable module(getOperation());
    IRRewriter rewriter(&getContext());
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      return isInexact(op) ? replaceWithCalls(rewriter, module, op) : success();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
