//===- InlineMath.cpp - Compute math ops without a library ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A GPU can call no C library, and vectors would call it lane by lane. This
// pass gives its module a function for each op and type that would need one,
// from the formulas in Math/.
//
//===----------------------------------------------------------------------===//

#include "Math/Functions.h"
#include "ScalarBuilder.h"
#include "Support/Processor.h"
#include "Transforms/Arithmetic/Passes.h"
#include "Transforms/Utils/Shuffles.h"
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

/// A short formula that `afn` allows, or null.
static Formula getApproximation(Operation *op) {
  if (!isa<math::CbrtOp, math::PowFOp>(op) ||
      !getElementTypeOrSelf(op->getResult(0)).isF32() ||
      !hasFastMath(op, arith::FastMathFlags::afn))
    return nullptr;
  return isa<math::CbrtOp>(op) ? unary<formula::approximateCbrt>
                               : binary<formula::approximatePow>;
}

static Value evaluate(ImplicitLocOpBuilder &builder, Formula formula,
                      ValueRange values) {
  SmallVector<Term> operands;
  for (Value value : values)
    operands.emplace_back(builder, value);
  return formula(operands).getValue();
}

/// The type of one lane of the result.
static Type getScalarType(Operation *op) {
  Type type = op->getResult(0).getType();
  auto vector = dyn_cast<VectorType>(type);
  return vector && !vector.isScalable() && vector.getRank() == 1
             ? vector.getElementType()
             : type;
}

static func::FuncOp defineFunction(SymbolTable &module, Operation *op,
                                   Type type) {
  // It serves every such op, so it has the location of none.
  ImplicitLocOpBuilder builder(module.getOp()->getLoc(), op->getContext());
  std::string name = ("weft_" + op->getName().stripDialect() + "_f" +
                      Twine(getScalarType(op).getIntOrFloatBitWidth()))
                         .str();
  if (auto vector = dyn_cast<VectorType>(type))
    name += "x" + std::to_string(vector.getNumElements());
  SmallVector<Type, 2> parameters(op->getNumOperands(), type);
  auto function = func::FuncOp::create(
      builder, name, builder.getFunctionType(parameters, type));
  function.setPrivate();
  // Lets LLVM drop the function once it is inlined.
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  module.insert(function);

  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(
      builder, evaluate(builder, getFormula(op), function.getArguments()));
  return function;
}

/// Calls `callee` on each lane, or on as many at a time as it takes.
static Value emitCalls(ImplicitLocOpBuilder &builder, Operation *op,
                       func::FuncOp callee) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type)
    return func::CallOp::create(builder, callee, op->getOperands())
        .getResult(0);

  auto piece = dyn_cast<VectorType>(callee.getResultTypes().front());
  int64_t count = type.getNumElements(),
          lanes = piece ? piece.getNumElements() : 1;
  SmallVector<Value> results;
  for (int64_t first = 0; first < count; first += lanes) {
    auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return std::min(first + lane, count - 1);
    });
    auto arguments =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) -> Value {
          if (piece)
            return rearrange(builder, operand, picks);
          return vector::ExtractOp::create(builder, operand, first);
        });
    results.push_back(
        func::CallOp::create(builder, callee, arguments).getResult(0));
  }
  if (piece)
    return slice(builder, concatenate(builder, results), 0, count);
  return vector::FromElementsOp::create(builder, type, results);
}

namespace {
struct InlineMathPass final : weft::impl::InlineMathPassBase<InlineMathPass> {
  using Base::Base;

  bool canScheduleOn(RegisteredOperationName name) const override {
    return name.hasTrait<OpTrait::SymbolTable>();
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    SmallVector<Operation *> ops;
    root->walk([&](Operation *op) {
      // On a CPU, LLVM's own remainder is exact too.
      if (getFormula(op) && (gpu || !isa<arith::RemFOp>(op)) &&
          SymbolTable::getNearestSymbolTable(op) == root)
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
    std::optional<Processor> processor = Processor::of(root);
    if (!processor)
      return signalPassFailure();
    DenseMap<std::pair<OperationName, Type>, func::FuncOp> functions;
    for (Operation *op : ops) {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      Value result;
      if (Formula formula = getApproximation(op)) {
        result = evaluate(builder, formula, op->getOperands());
      } else {
        Type type = getScalarType(op);
        if (!gpu && isa<VectorType>(op->getResult(0).getType()))
          type = VectorType::get(
              processor->getVectorBits() / type.getIntOrFloatBitWidth(), type);
        func::FuncOp &callee = functions[{op->getName(), type}];
        if (!callee)
          callee = defineFunction(module, op, type);
        result = emitCalls(builder, op, callee);
      }
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  }
};
} // namespace
