//===- Optimizers.cpp - The Apply and ResourceApply ops -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpContext.h"
#include "OpTable.h"
#include "Registry.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

//===----------------------------------------------------------------------===//
// Formulas
//===----------------------------------------------------------------------===//

namespace {
/// One element in a formula.
struct Term {
  template <typename Op, typename... Terms>
  Term apply(Terms... others) const {
    return {op, Op::create(*op, value, others.value...)};
  }
  Term constant(double number) const {
    return {op, arith::ConstantOp::create(
                    *op, op->getFloatAttr(value.getType(), number))};
  }

  Term operator+(Term other) const { return apply<arith::AddFOp>(other); }
  Term operator-(Term other) const { return apply<arith::SubFOp>(other); }
  Term operator*(Term other) const { return apply<arith::MulFOp>(other); }
  Term operator/(Term other) const { return apply<arith::DivFOp>(other); }
  Term complement() const { return constant(1) - *this; }
  Term square() const { return *this * *this; }
  Term sqrt() const { return apply<math::SqrtOp>(); }
  Term abs() const { return apply<math::AbsFOp>(); }
  Term max(Term other) const { return apply<arith::MaximumFOp>(other); }

  /// A moving average, one step closer to `target`.
  Term approach(Term target, Term decay) const {
    return *this + (target - *this) * decay.complement();
  }
  /// Moves by `amount` towards zero, but not past it.
  Term shrink(Term amount) const {
    return (abs() - amount).max(constant(0)).apply<math::CopySignOp>(*this);
  }

  OpContext *op;
  Value value;
};

/// The inputs of an optimizer, whose variables change one after another.
class Step {
public:
  explicit Step(OpContext &op) : op(op), tensors(op.getInputs()) {}

  /// Within a formula: the current element of an input.
  Term operator[](unsigned input) const { return {&op, elements[input]}; }

  /// Later formulas see the new value.
  void set(unsigned variable, function_ref<Term()> formula);

  bool has(StringRef flag) { return op.getBool(flag); }
  LogicalResult finish() {
    return op.setResults(ArrayRef(tensors).take_front(op.getNumResults()));
  }

private:
  OpContext &op;
  SmallVector<Value> tensors;
  ValueRange elements;
};
} // namespace

void Step::set(unsigned variable, function_ref<Term()> formula) {
  RankedTensorType type = op.getInputType(variable);
  AffineMap identity = op.getMultiDimIdentityMap(type.getRank());
  SmallVector<AffineMap> maps;
  for (unsigned input : llvm::seq(op.getNumInputs()))
    maps.push_back(identity.getSliceMap(0, op.getInputShape(input).size()));
  maps.push_back(identity);

  Value empty =
      tensor::EmptyOp::create(op, type.getShape(), type.getElementType());
  auto body = [&](OpBuilder &inner, Location, ValueRange arguments) {
    OpBuilder::InsertionGuard guard(op);
    op.setInsertionPointToEnd(inner.getBlock());
    elements = arguments;
    linalg::YieldOp::create(op, formula().value);
  };
  SmallVector<utils::IteratorType> loops(type.getRank(),
                                         utils::IteratorType::parallel);
  tensors[variable] =
      linalg::GenericOp::create(op, type, tensors, empty, maps, loops, body)
          .getResult(0);
}

//===----------------------------------------------------------------------===//
// Optimizers
//===----------------------------------------------------------------------===//

// Each starts with the names of its inputs, in order.

static void gradientDescent(Step &s) {
  enum : uint8_t { Var, Rate, Grad };
  s.set(Var, [&] { return s[Var] - s[Grad] * s[Rate]; });
}

static void proximalGradientDescent(Step &s) {
  enum : uint8_t { Var, Rate, L1, L2, Grad };
  s.set(Var, [&] {
    return (s[Var] - s[Grad] * s[Rate]).shrink(s[Rate] * s[L1]) /
           (s[Rate].constant(1) + s[Rate] * s[L2]);
  });
}

static void momentum(Step &s) {
  enum : uint8_t { Var, Accum, Rate, Grad, Momentum };
  s.set(Accum, [&] { return s[Accum] * s[Momentum] + s[Grad]; });
  s.set(Var, [&] {
    return s[Var] - (s.has("use_nesterov")
                         ? s[Grad] * s[Rate] + s[Accum] * s[Momentum] * s[Rate]
                         : s[Accum] * s[Rate]);
  });
}

static void kerasMomentum(Step &s) {
  enum : uint8_t { Var, Accum, Rate, Grad, Momentum };
  auto velocity = [&] { return s[Accum] * s[Momentum] - s[Grad] * s[Rate]; };
  s.set(Accum, velocity);
  s.set(Var, [&] {
    return s[Var] + (s.has("use_nesterov") ? velocity() : s[Accum]);
  });
}

static Term correctBias(Term rate, Term power1, Term power2) {
  return rate * power2.complement().sqrt() / power1.complement();
}

static void adam(Step &s) {
  enum : uint8_t { Var, M, V, Power1, Power2, Rate, Beta1, Beta2, Eps, Grad };
  s.set(M, [&] { return s[M].approach(s[Grad], s[Beta1]); });
  s.set(V, [&] { return s[V].approach(s[Grad].square(), s[Beta2]); });
  s.set(Var, [&] {
    Term m = s.has("use_nesterov")
                 ? s[Grad] * s[Beta1].complement() + s[Beta1] * s[M]
                 : s[M];
    return s[Var] - m * correctBias(s[Rate], s[Power1], s[Power2]) /
                        (s[V].sqrt() + s[Eps]);
  });
}

static void amsgrad(Step &s) {
  enum : uint8_t { Var, M, V, Top, Pow1, Pow2, Rate, Beta1, Beta2, Eps, Grad };
  s.set(M, [&] { return s[M].approach(s[Grad], s[Beta1]); });
  s.set(V, [&] { return s[V].approach(s[Grad].square(), s[Beta2]); });
  s.set(Top, [&] { return s[Top].max(s[V]); });
  s.set(Var, [&] {
    return s[Var] - s[M] * correctBias(s[Rate], s[Pow1], s[Pow2]) /
                        (s[Top].sqrt() + s[Eps]);
  });
}

static void adaMax(Step &s) {
  enum : uint8_t { Var, M, V, Power1, Rate, Beta1, Beta2, Eps, Grad };
  s.set(M, [&] { return s[M].approach(s[Grad], s[Beta1]); });
  s.set(V, [&] { return (s[Beta2] * s[V]).max(s[Grad].abs()); });
  s.set(Var, [&] {
    return s[Var] - s[Rate] / s[Power1].complement() * (s[M] / (s[V] + s[Eps]));
  });
}

static void adagrad(Step &s) {
  enum : uint8_t { Var, Accum, Rate, Grad };
  if (s.has("update_slots"))
    s.set(Accum, [&] { return s[Accum] + s[Grad].square(); });
  s.set(Var, [&] { return s[Var] - s[Grad] * s[Rate] / s[Accum].sqrt(); });
}

static void adagradV2(Step &s) {
  enum : uint8_t { Var, Accum, Rate, Eps, Grad };
  if (s.has("update_slots"))
    s.set(Accum, [&] { return s[Accum] + s[Grad].square(); });
  s.set(Var, [&] {
    return s[Var] - s[Grad] * s[Rate] / (s[Accum].sqrt() + s[Eps]);
  });
}

static void proximalAdagrad(Step &s) {
  enum : uint8_t { Var, Accum, Rate, L1, L2, Grad };
  s.set(Accum, [&] { return s[Accum] + s[Grad].square(); });
  s.set(Var, [&] {
    Term rate = s[Rate] / s[Accum].sqrt();
    return (s[Var] - s[Grad] * rate).shrink(rate * s[L1]) /
           (rate.constant(1) + rate * s[L2]);
  });
}

static void adadelta(Step &s) {
  enum : uint8_t { Var, Accum, Updates, Rate, Rho, Eps, Grad };
  auto update = [&] {
    return (s[Updates] + s[Eps]).sqrt() / (s[Accum] + s[Eps]).sqrt() * s[Grad];
  };
  s.set(Accum, [&] { return s[Accum].approach(s[Grad].square(), s[Rho]); });
  s.set(Var, [&] { return s[Var] - update() * s[Rate]; });
  s.set(Updates,
        [&] { return s[Updates].approach(update().square(), s[Rho]); });
}

static void rmsProp(Step &s) {
  enum : uint8_t { Var, Square, Mom, Rate, Rho, Momentum, Eps, Grad };
  s.set(Square, [&] { return s[Square].approach(s[Grad].square(), s[Rho]); });
  s.set(Mom, [&] {
    return s[Mom] * s[Momentum] +
           s[Grad] * s[Rate] / (s[Square] + s[Eps]).sqrt();
  });
  s.set(Var, [&] { return s[Var] - s[Mom]; });
}

static void centeredRMSProp(Step &s) {
  enum : uint8_t { Var, Mean, Square, Mom, Rate, Rho, Momentum, Eps, Grad };
  s.set(Square, [&] { return s[Square].approach(s[Grad].square(), s[Rho]); });
  s.set(Mean, [&] { return s[Mean].approach(s[Grad], s[Rho]); });
  s.set(Mom, [&] {
    Term variance = s[Square] - s[Mean].square() + s[Eps];
    return s[Mom] * s[Momentum] + s[Grad] * s[Rate] / variance.sqrt();
  });
  s.set(Var, [&] { return s[Var] - s[Mom]; });
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static LogicalResult checkInputs(OpContext &op, StringRef kinds) {
  RankedTensorType variable = op.getInputType(0);
  if (!variable.getElementType().isFloat())
    return op.emitError() << "its variable must hold floats, but has the type "
                          << variable;
  for (auto [position, kind] : llvm::enumerate(kinds)) {
    RankedTensorType actual = op.getInputType(position);
    RankedTensorType needed =
        kind == 's' ? variable.clone(ArrayRef<int64_t>()) : variable;
    if (actual != needed)
      return op.emitError()
             << "input " << position << " has the wrong "
             << (actual.getShape() == needed.getShape() ? "type" : "shape")
             << ": it is " << actual << ", but must be " << needed;
  }
  return success();
}

void weft::tensorflow::addOptimizerOps(OpTable &table) {
  // A letter for each input: a variable, a scalar, or a gradient.
  auto add = [&](StringRef name, StringRef kinds, void (*optimizer)(Step &)) {
    auto import = [=](OpContext &op) {
      if (failed(checkInputs(op, kinds)))
        return failure();
      Step step(op);
      optimizer(step);
      return step.finish();
    };
    for (StringRef prefix : {"Apply", "ResourceApply"}) {
      std::string op = (prefix + name).str();
      // Some have no form for references.
      if (!findRegisteredOp(op))
        continue;
      OpDefinition &definition = table.add(op, kinds.size(), import);
      definition.role = Role::Update;
      definition.numVariables = kinds.count('v');
    }
  };
  add("GradientDescent", "vsg", gradientDescent);
  add("ProximalGradientDescent", "vsssg", proximalGradientDescent);
  add("Momentum", "vvsgs", momentum);
  add("KerasMomentum", "vvsgs", kerasMomentum);
  add("Adam", "vvvssssssg", adam);
  add("AdamWithAmsgrad", "vvvvssssssg", amsgrad);
  add("AdaMax", "vvvsssssg", adaMax);
  add("Adagrad", "vvsg", adagrad);
  add("AdagradV2", "vvssg", adagradV2);
  add("ProximalAdagrad", "vvsssg", proximalAdagrad);
  add("Adadelta", "vvvsssg", adadelta);
  add("RMSProp", "vvvssssg", rmsProp);
  add("CenteredRMSProp", "vvvvssssg", centeredRMSProp);
}
