//===- InlineMath.cpp - Compute math ops without a library ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel can call no C library. This pass gives its module a function for
// each op and type that would need one, from the formulas in Math/.
//
//===----------------------------------------------------------------------===//

#include "Math/Functions.h"
#include "Transforms/Arithmetic/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_INLINEMATHPASS
#include "Transforms/Arithmetic/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using formula::Term;

using Formula = Term (*)(ArrayRef<Term>);

template <Term (*function)(Term)>
static Term unary(ArrayRef<Term> operands) {
  return function(operands[0]);
}

template <Term (*function)(Term, Term)>
static Term binary(ArrayRef<Term> operands) {
  return function(operands[0], operands[1]);
}

/// Null for an op that needs no library.
static Formula getFormula(Operation *op) {
  return llvm::StringSwitch<Formula>(op->getName().getStringRef())
      .Case("arith.remf", binary<formula::fmod>)
      .Case("math.acos", unary<formula::acos>)
      .Case("math.acosh", unary<formula::acosh>)
      .Case("math.asin", unary<formula::asin>)
      .Case("math.asinh", unary<formula::asinh>)
      .Case("math.atan", unary<formula::atan>)
      .Case("math.atan2", binary<formula::atan2>)
      .Case("math.atanh", unary<formula::atanh>)
      .Case("math.cbrt", unary<formula::cbrt>)
      .Case("math.cos", unary<formula::cos>)
      .Case("math.cosh", unary<formula::cosh>)
      .Case("math.erf", unary<formula::erf>)
      .Case("math.erfc", unary<formula::erfc>)
      .Case("math.exp", unary<formula::exp>)
      .Case("math.exp2", unary<formula::exp2>)
      .Case("math.expm1", unary<formula::expm1>)
      .Case("math.log", unary<formula::log>)
      .Case("math.log10", unary<formula::log10>)
      .Case("math.log1p", unary<formula::log1p>)
      .Case("math.log2", unary<formula::log2>)
      .Case("math.powf", binary<formula::pow>)
      .Case("math.sin", unary<formula::sin>)
      .Case("math.sinh", unary<formula::sinh>)
      .Case("math.tan", unary<formula::tan>)
      .Case("math.tanh", unary<formula::tanh>)
      .Default(nullptr);
}

/// The type of one lane of the result.
static Type getScalarType(Operation *op) {
  Type type = op->getResult(0).getType();
  auto vector = dyn_cast<VectorType>(type);
  return vector && !vector.isScalable() ? vector.getElementType() : type;
}

static func::FuncOp defineFunction(SymbolTable &module, Operation *op) {
  // It serves every such op, so it has the location of none.
  ImplicitLocOpBuilder builder(module.getOp()->getLoc(), op->getContext());
  Type type = getScalarType(op);
  std::string name = ("weft_" + op->getName().stripDialect() + "_f" +
                      Twine(type.getIntOrFloatBitWidth()))
                         .str();
  SmallVector<Type, 2> parameters(op->getNumOperands(), type);
  auto function = func::FuncOp::create(
      builder, name, builder.getFunctionType(parameters, type));
  function.setPrivate();
  // Lets LLVM drop the function once it is inlined.
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  module.insert(function);

  builder.setInsertionPointToStart(function.addEntryBlock());
  SmallVector<Term> operands;
  for (Value argument : function.getArguments())
    operands.emplace_back(builder, argument);
  func::ReturnOp::create(builder, getFormula(op)(operands).getValue());
  return function;
}

static void replaceWithCalls(RewriterBase &rewriter, Operation *op,
                             func::FuncOp callee) {
  rewriter.setInsertionPoint(op);
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type) {
    rewriter.replaceOpWithNewOp<func::CallOp>(op, callee, op->getOperands());
    return;
  }

  Location loc = op->getLoc();
  auto lanes = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return vector::ToElementsOp::create(rewriter, loc, operand);
  });
  SmallVector<Value> results;
  for (int64_t lane : llvm::seq(type.getNumElements())) {
    SmallVector<Value> arguments = llvm::map_to_vector(
        lanes, [&](Operation *all) -> Value { return all->getResult(lane); });
    results.push_back(
        func::CallOp::create(rewriter, loc, callee, arguments).getResult(0));
  }
  rewriter.replaceOpWithNewOp<vector::FromElementsOp>(op, type, results);
}

namespace {
struct InlineMathPass final : weft::impl::InlineMathPassBase<InlineMathPass> {
  bool canScheduleOn(RegisteredOperationName name) const override {
    return name.hasTrait<OpTrait::SymbolTable>();
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    SmallVector<Operation *> ops;
    root->walk([&](Operation *op) {
      if (getFormula(op) && SymbolTable::getNearestSymbolTable(op) == root)
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      if (isa<Float32Type, Float64Type>(getScalarType(op)))
        continue;
      emitError(op->getLoc()) << "there is no formula for '" << op->getName()
                              << "' on " << op->getResult(0).getType()
                              << "; run 'weft-legalize-arithmetic' first";
      return signalPassFailure();
    }

    SymbolTable module(root);
    IRRewriter rewriter(&getContext());
    DenseMap<std::pair<OperationName, Type>, func::FuncOp> functions;
    for (Operation *op : ops) {
      func::FuncOp &callee = functions[{op->getName(), getScalarType(op)}];
      if (!callee)
        callee = defineFunction(module, op);
      replaceWithCalls(rewriter, op, callee);
    }
  }
};
} // namespace
