//===- ConvertToAffine.cpp - Loops in upstream dialects -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/NestToStandard/Passes.h"

#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CONVERTTOAFFINEPASS
#include "Conversion/NestToStandard/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// A map whose dims are variables of affine loops, and whose symbols are
/// defined at the top of the function.
struct ValidMap {
  AffineMap map;
  SmallVector<Value> operands;
};

class AffineConverter {
public:
  explicit AffineConverter(FunctionOpInterface function)
      : top(&function.front()) {}

  LogicalResult convertWithin(Block &block);

  IndexEmitter indices;

private:
  std::optional<ValidMap> getValidMap(Operation *user, ArrayRef<Expr> results);
  LogicalResult convert(nest::ForOp loop);
  void convertAccess(Operation *op, Value memref, ValueRange subscripts);

  Block *top;
  DenseSet<Value> affineVariables;
};
} // namespace

std::optional<ValidMap> AffineConverter::getValidMap(Operation *user,
                                                     ArrayRef<Expr> results) {
  OpBuilder builder(user);
  SetVector<Value> dims, symbols;
  auto getPosition = [](SetVector<Value> &list, Value value) {
    list.insert(value);
    return llvm::find(list, value) - list.begin();
  };
  bool isValid = true;
  auto getLeaf = [&](Expr leaf) {
    if (affineVariables.contains(leaf.getValue()))
      return builder.getAffineDimExpr(getPosition(dims, leaf.getValue()));
    isValid &= llvm::all_of(leaf.getSymbols(), [&](Expr symbol) {
      return symbol.getValue().getParentBlock() == top;
    });
    if (!isValid)
      return builder.getAffineConstantExpr(0);
    return builder.getAffineSymbolExpr(
        getPosition(symbols, indices.emit(builder, user->getLoc(), leaf)));
  };
  auto affine = llvm::map_to_vector(results, [&](Expr result) {
    return toAffine(builder.getContext(), result, getLeaf);
  });
  if (!isValid)
    return std::nullopt;
  return ValidMap{
      AffineMap::get(dims.size(), symbols.size(), affine, builder.getContext()),
      llvm::to_vector(llvm::concat<const Value>(dims, symbols))};
}

LogicalResult AffineConverter::convert(nest::ForOp loop) {
  bool isParallel = loop.getKind() == nest::LoopKind::Parallel;
  if (!isParallel && loop.getKind() != nest::LoopKind::Serial)
    return emitError(loop.getLoc(),
                     "run weft-unroll-loops and weft-vectorize-loops first");
  Interval range = indices.readRange(loop.getLower(), loop.getUpper());
  auto lower = getValidMap(loop, distribute(range.min, ExprKind::Max));
  auto upper = getValidMap(loop, distribute(range.max + 1, ExprKind::Min));

  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Block *body = nullptr;
  if (lower && upper && isParallel) {
    body =
        affine::AffineParallelOp::create(
            builder, TypeRange(), ArrayRef<arith::AtomicRMWKind>(), lower->map,
            lower->operands, upper->map, upper->operands, ArrayRef<int64_t>(1))
            .getBody();
  } else if (lower && upper) {
    body = affine::AffineForOp::create(builder, lower->operands, lower->map,
                                       upper->operands, upper->map)
               .getBody();
  } else {
    Value one = indices.emit(builder, loop.getLoc(), 1);
    body = isParallel ? scf::ParallelOp::create(builder, loop.getLower(),
                                                loop.getUpper(), one)
                            .getBody()
                      : scf::ForOp::create(builder, loop.getLower(),
                                           loop.getUpper(), one)
                            .getBody();
  }

  Value variable = body->getArgument(0);
  if (lower && upper)
    affineVariables.insert(variable);
  indices.bindSymbol(variable, range);
  loop.getVariable().replaceAllUsesWith(variable);
  body->getOperations().splice(body->begin(), loop.getBody()->getOperations());
  indices.discard(loop);
  return convertWithin(*body);
}

void AffineConverter::convertAccess(Operation *op, Value memref,
                                    ValueRange subscripts) {
  nest::NestDialect::OverrunAttrHelper overrun(op->getContext());
  if (overrun.isAttrPresent(op))
    overrun.removeAttr(op);
  auto store = dyn_cast<memref::StoreOp>(op);
  std::optional<ValidMap> access = getValidMap(op, indices.read(subscripts));
  if (!access || (store && store.getNontemporal()))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (store)
    affine::AffineStoreOp::create(builder, store.getValue(), memref,
                                  access->map, access->operands);
  else
    op->replaceAllUsesWith(affine::AffineLoadOp::create(
        builder, memref, access->map, access->operands));
  indices.discard(op);
}

LogicalResult AffineConverter::convertWithin(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto loop = dyn_cast<nest::ForOp>(op)) {
      if (failed(convert(loop)))
        return failure();
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      convertAccess(load, load.getMemref(), load.getIndices());
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      convertAccess(store, store.getMemref(), store.getIndices());
    } else if (isa<scf::IfOp, scf::WhileOp>(op)) {
      for (Region &region : op.getRegions())
        if (!region.empty() && failed(convertWithin(region.front())))
          return failure();
    }
  }
  return success();
}

namespace {
struct ConvertToAffinePass final
    : weft::impl::ConvertToAffinePassBase<ConvertToAffinePass> {
  using Base::Base;

  void runOnOperation() override {
    auto convert = [](FunctionOpInterface function) {
      AffineConverter converter(function);
      return failure(failed(converter.convertWithin(function.front())) ||
                     failed(converter.indices.finish(function)));
    };
    if (failed(nest::forEachFunction(getOperation(), convert)))
      signalPassFailure();
  }
};
} // namespace
