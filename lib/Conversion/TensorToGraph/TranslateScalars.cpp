//===- TranslateScalars.cpp - Scalar ops of imported code -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A body has no access to the values around it, so each takes its own copy of
// the scalars that it uses.
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"

#include "Transforms/Utils/Graphs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::weft;

/// The scalars that the counterparts of the results of `op` are made from.
static SmallVector<Value> getScalarInputs(Operation *op) {
  SmallVector<Value> inputs;
  if (isa<tensor::DimOp>(op))
    return inputs;
  auto isScalar = [](Value value) { return !isa<TensorType>(value.getType()); };
  bool isLoop = isa<scf::ForOp, scf::WhileOp>(op);
  llvm::copy_if(isLoop ? graph::getInputs(op)
                       : SmallVector<Value>(op->getOperands()),
                std::back_inserter(inputs), isScalar);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()})
      llvm::copy_if(yield.getOperands(), std::back_inserter(inputs), isScalar);
  return inputs;
}

Value BodyBuilder::translate(Value scalar) {
  SmallVector<Value> pending = {scalar};
  while (!pending.empty()) {
    Value next = pending.back();
    if (mapping.contains(next)) {
      pending.pop_back();
      continue;
    }
    if (const TensorValue *stored = decomposer.findStored(next)) {
      bindElement(next, read(*stored, {}));
      continue;
    }
    Operation *op = next.getDefiningOp();
    if (!op) {
      refuse(next.getParentBlock()->getParentOp())
          << ": a partial result is used by an assertion, or by a result with "
             "another indexing map";
      return nullptr;
    }
    size_t numPending = pending.size();
    SmallVector<Value> inputs = getScalarInputs(op);
    for (Value input : llvm::reverse(inputs))
      if (!mapping.contains(input))
        pending.push_back(input);
    if (pending.size() != numPending)
      continue;
    Location outer = getLoc();
    setLoc(op->getLoc());
    if (failed(translate(op)))
      return nullptr;
    setLoc(outer);
  }
  return mapping.lookup(scalar);
}

Operation *BodyBuilder::cloneAsScalar(Operation *op, ValueRange operands) {
  Operation *copy = clone(*op);
  copy->setOperands(operands);
  copy->setDiscardableAttrs(getDictionaryAttr({}));
  for (Value result : copy->getResults())
    result.setType(getElementTypeOrSelf(result));
  return copy;
}

LogicalResult BodyBuilder::translateLoop(Operation *loop) {
  FailureOr<Value> runs = isTaken(loop);
  if (failed(runs))
    return failure();
  Operation *copy = cloneWithoutRegions(*loop, mapping);
  for (NamedAttribute attr : loop->getDiscardableAttrs())
    copy->removeDiscardableAttr(attr.getName());
  if (auto counted = dyn_cast<scf::ForOp>(copy)) {
    setInsertionPoint(copy);
    counted.setUpperBound(
        select(*runs, counted.getUpperBound(), counted.getLowerBound()));
  }
  for (auto [from, to] :
       llvm::zip_equal(loop->getRegions(), copy->getRegions())) {
    llvm::SaveAndRestore visible(atoms);
    setInsertionPointToEnd(&to.emplaceBlock());
    for (Value carried : from.getArguments())
      mapping.map(carried, to.addArgument(carried.getType(), carried.getLoc()));
    Operation *end = from.front().getTerminator();
    SmallVector<Value> operands;
    for (Value operand : end->getOperands())
      if (!operands.emplace_back(translate(operand)))
        return failure();
    if (isa<scf::ConditionOp>(end))
      operands.front() = both(*runs, operands.front());
    clone(*end)->setOperands(operands);
  }
  setInsertionPointAfter(copy);
  return success();
}

LogicalResult BodyBuilder::translate(Operation *op) {
  for (Type type : op->getResultTypes())
    if (!isa<TensorType>(type) && !getStoredType(type))
      return refuse(op) << ": it computes with the type " << type;
  SmallVector<Value> inputs = llvm::map_to_vector(
      getScalarInputs(op), [&](Value input) { return mapping.lookup(input); });
  auto yield = [&](Value value) {
    if (value)
      bindElement(op->getResult(0), value);
    return success(value != nullptr);
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](linalg::IndexOp index) {
        return yield(toValue(iteration[index.getDim()]));
      })
      .Case<tensor::DimOp, tensor::RankOp>(
          [&](Operation *) -> LogicalResult {
            if (Size size = decomposer.findSize(op->getResult(0)))
              return yield(toValue(fromSize(size)));
            return refuse(op)
                   << ": the dimension must be a constant below the rank";
          })
      .Case([&](tensor::ExtractOp extract) {
        auto subscripts = llvm::map_to_vector(
            inputs, [&](Value input) { return toIndex(input); });
        TensorValue &source = decomposer.lookup(extract.getTensor());
        if (subscripts.empty())
          return yield(read(source, {}));
        return yield(readChecked(source, subscripts, op));
      })
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [&](auto affine) {
            AffineMap map = affine.getAffineMap();
            Value value;
            for (AffineExpr expr : map.getResults()) {
              Value next = expandWrapping(
                  *this, getLoc(), expr,
                  ValueRange(inputs).take_front(map.getNumDims()),
                  ValueRange(inputs).drop_front(map.getNumDims()));
              if (!value)
                value = next;
              else if (isa<affine::AffineMinOp>(op))
                value = arith::MinSIOp::create(*this, value, next);
              else
                value = arith::MaxSIOp::create(*this, value, next);
            }
            return yield(value);
          })
      .Case([&](scf::IfOp branch) {
        for (auto [result, ifTrue, ifFalse] :
             llvm::zip(op->getResults(), branch.thenYield().getOperands(),
                       branch.elseYield().getOperands()))
          if (!isa<TensorType>(result.getType()))
            mapping.map(result, select(inputs.front(), mapping.lookup(ifTrue),
                                       mapping.lookup(ifFalse)));
        return success();
      })
      .Case<scf::ForOp, scf::WhileOp>(
          [&](Operation *) { return translateLoop(op); })
      .Case([&](UnrealizedConversionCastOp) -> LogicalResult {
        // Conversions from `tosa` drop the sign of a type this way.
        if (inputs.size() != 1 || op->getNumResults() != 1 ||
            inputs.front().getType() !=
                getStoredType(op->getResult(0).getType()))
          return refuse(op);
        return yield(inputs.front());
      })
      .Case([&](ub::PoisonOp poison) {
        return yield(arith::ConstantOp::create(
            *this, getZeroAttr(getStoredType(poison.getType()))));
      })
      .Default([&](Operation *) -> LogicalResult {
        if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
                op->getDialect()))
          return refuse(op);
        mapping.map(op->getResults(), cloneAsScalar(op, inputs)->getResults());
        return success();
      });
}
