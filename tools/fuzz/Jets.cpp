//===- Jets.cpp - Forward-mode derivatives --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Jets.h"

#include "Evaluator.h"
#include "Random.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::weft::fuzz {

constexpr ScalarType f64 = ScalarType::F64;

namespace {
/// The derivatives of an op for its operands `x` and `y`. An absent one is 0 by
/// the op's form.
struct Partials {
  std::optional<double> x, y = {}, xx = {}, xy = {}, yy = {};
};
} // namespace

static Partials differentiatePower(double x, double y, double z) {
  if (x == 0)
    return {y == 0 ? 0 : y * std::pow(x, y - 1), y >= 0 ? 0 : NAN, NAN, NAN,
            NAN};
  double log = std::log(x);
  return {y == 0 ? 0 : y * std::pow(x, y - 1), z * log,
          y * (y - 1) * std::pow(x, y - 2), std::pow(x, y - 1) * (1 + y * log),
          z * log * log};
}

static Partials differentiateChoice(Opcode opcode, double x, double y,
                                    double z) {
  if (x == y)
    return {0.5, 0.5};
  if (!std::isnan(z))
    return z == x ? Partials{1} : Partials{{}, 1};
  bool propagates = opcode == Opcode::MaximumF || opcode == Opcode::MinimumF;
  return propagates ? Partials{1, 1} : Partials{};
}

/// `z` is the result.
static Partials differentiate(Opcode opcode, double x, double y, double z) {
  switch (opcode) {
  case Opcode::AddF:
    return {1, 1};
  case Opcode::SubF:
    return {1, -1};
  case Opcode::NegF:
    return {-1};
  case Opcode::MulF:
  case Opcode::Fma:
    return {y, x, {}, 1};
  case Opcode::DivF:
    return {1 / y, -z / y, {}, -1 / (y * y), 2 * z / (y * y)};
  case Opcode::RemF:
    return {1, -std::nearbyint((x - z) / y)};
  case Opcode::AbsF:
  case Opcode::CopySign:
    return x == 0 ? Partials{} : Partials{std::isnan(x) ? x : x == z ? 1 : -1};
  case Opcode::Sqrt:
    return {0.5 / z, {}, -0.25 / (z * x)};
  case Opcode::Sin:
    return {std::cos(x), {}, -z};
  case Opcode::Exp:
    return {z, {}, z};
  case Opcode::Log:
    return {1 / x, {}, -1 / (x * x)};
  case Opcode::Tanh:
    return {1 - z * z, {}, -2 * z * (1 - z * z)};
  case Opcode::Atan2: {
    double r = x * x + y * y;
    return {y / r, -x / r, -2 * x * y / (r * r), (x * x - y * y) / (r * r),
            2 * x * y / (r * r)};
  }
  case Opcode::PowF:
    return differentiatePower(x, y, z);
  default:
    return Jets::isExtreme(opcode) ? differentiateChoice(opcode, x, y, z)
                                   : Partials{};
  }
}

bool Jets::isExtreme(Opcode opcode) {
  return llvm::is_contained(
      {Opcode::MinimumF, Opcode::MaximumF, Opcode::MinNumF, Opcode::MaxNumF},
      opcode);
}

static Jet combine(Bits bits, const Partials &partials, const Jet &x,
                   const Jet &y, double leastSize = 0) {
  auto get = [&](std::optional<double> partial) {
    return partial ? Tangent{*partial, std::abs(*partial) + leastSize, true}
                   : Tangent();
  };
  auto chain = [&](Tangent Jet::*part) {
    return get(partials.x) * (x.*part) + get(partials.y) * (y.*part);
  };
  return {bits, chain(&Jet::first), chain(&Jet::second),
          chain(&Jet::mixed) + get(partials.xx) * x.first * x.second +
              get(partials.xy) * (x.first * y.second + y.first * x.second) +
              get(partials.yy) * y.first * y.second};
}

Bits Jets::apply(const Expr &expr, ArrayRef<Bits> operands) {
  if (expr.opcode == Opcode::Select)
    return evaluateOp(expr, operands);
  bool takesFloats = expr.operands[0].type == f64;
  auto plain = llvm::map_to_vector(
      operands, [&](Bits bits) { return takesFloats ? all[bits].bits : bits; });
  Bits result = evaluateOp(expr, plain);
  if (expr.type != f64)
    return result;
  if (!takesFloats)
    return add(result);

  size_t second = operands.size() > 1;
  double x = toDouble(f64, plain[0]), y = toDouble(f64, plain[second]);
  double z = toDouble(f64, result);
  // The derivatives of these are differences of larger terms.
  bool cancels = llvm::is_contained({Opcode::Sin, Opcode::Tanh}, expr.opcode);
  Jet jet = combine(result, differentiate(expr.opcode, x, y, z),
                    all[operands[0]], all[operands[second]], cancels);
  if (expr.opcode == Opcode::Fma)
    jet = combine(result, {1, 1}, jet, all[operands[2]]);

  if (expr.opcode == Opcode::MulF || expr.opcode == Opcode::Fma)
    mayGiveNaN |=
        (expr.operands[0].opcode == Opcode::Read && !std::isfinite(x)) ||
        (expr.operands[1].opcode == Opcode::Read && !std::isfinite(y));
  if (jet.first.isLive || jet.second.isLive)
    for (double number : {x, y, z, jet.first.size, jet.second.size})
      isIllConditioned |= std::isfinite(number) && number != 0 &&
                          std::abs(std::ilogb(number)) > 300;
  isIllConditioned |= expr.opcode == Opcode::Sin && std::abs(x) > 1e4;
  return add(jet);
}

Bits Jets::reduce(const Expr &expr, Bits old, Bits term, bool isFirst) {
  Jet start = all[old], next = all[term];
  Bits bits = evaluateOp(expr, {start.bits, next.bits});
  double best = toDouble(f64, bits);
  auto ties = [&](const Jet &jet) {
    double value = toDouble(f64, jet.bits);
    return value == best || (std::isnan(value) && std::isnan(best));
  };
  bool wantsMost =
      expr.opcode == Opcode::MaximumF || expr.opcode == Opcode::MaxNumF;
  if (isFirst)
    start.ties =
        toDouble(f64, start.bits) != (wantsMost ? -INFINITY : INFINITY);
  int64_t earlier = ties(start) ? start.ties : 0, count = earlier + ties(next);
  if (count == 0)
    return add({bits, start.first, start.second, start.mixed, 0});
  Partials shares;
  if (earlier != 0)
    shares.x = double(earlier) / double(count);
  if (ties(next))
    shares.y = 1 / double(count);
  Jet jet = combine(bits, shares, start, next);
  jet.ties = count;
  return add(jet);
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

/// The derivative of `gradient`'s output along `direction`, times its
/// cotangent. The cotangent of a second gradient is the first one's input.
/// Nothing if that derivative says nothing about the gradient.
static std::optional<Tangent>
deriveAlong(const Graph &graph, const Node &gradient, Arrays inputs,
            const Arrays &outputs, ArrayRef<double> direction, Jets &jets) {
  const Node &inner = graph.get(gradient.source);
  bool isSecond = inner.kind == Node::Kind::Gradient;
  const Node &first = isSecond ? inner : gradient;
  for (auto &[name, array] : inputs) {
    if (graph.get(name).types[0] != f64)
      continue;
    for (auto [position, bits] : llvm::enumerate(array.elements)) {
      Jet jet = {bits, {}, {}, {}};
      if (name == gradient.input)
        jet.first = Tangent::get(direction[position]);
      if (isSecond && name == first.input)
        jet.second = {toDouble(f64, bits), std::abs(toDouble(f64, bits)), true};
      bits = jets.add(jet);
    }
  }
  Evaluation run = evaluate(graph, inputs, &jets);
  if (run.status >= Evaluation::Status::OutOfBounds || jets.isIllConditioned)
    return std::nullopt;

  Tangent total;
  auto compiled = outputs.find(first.source);
  for (auto [position, handle] :
       llvm::enumerate(run.tensors.at(first.source).elements)) {
    const Jet &jet = jets[handle];
    double value = toDouble(f64, jet.bits);
    // Another rounding of `exp` or the like has then taken another path.
    if (compiled != outputs.end() &&
        std::abs(value - toDouble(f64, compiled->second.elements[position])) >
            1e-10 * std::abs(value))
      return std::nullopt;
    double weight =
        first.cotangent.empty()
            ? 1
            : toDouble(f64,
                       jets[run.tensors.at(first.cotangent).elements[position]]
                           .bits);
    total = total + (isSecond ? jet.mixed : jet.first) *
                        Tangent{weight, std::abs(weight), true};
    // A first gradient that is not finite has no derivative.
    if (isSecond && !std::isfinite(jet.first.size + jet.second.size))
      return std::nullopt;
  }
  return std::isfinite(total.size) ? std::optional(total) : std::nullopt;
}

std::optional<std::string> compareGradients(const Graph &graph,
                                            const Arrays &inputs,
                                            const Arrays &outputs,
                                            unsigned &numCompared) {
  constexpr unsigned numDirections = 3;
  constexpr double tolerance = 1e-9;
  Random random(0, 0);
  for (const auto &[name, array] : outputs) {
    const Node &gradient = graph.get(name);
    if (gradient.kind != Node::Kind::Gradient)
      continue;
    if (array.shape != inputs.at(gradient.input).shape)
      return "@" + name + " has the wrong shape";
    for (unsigned round = 0; round < numDirections && !array.elements.empty();
         ++round) {
      // One direction meets all elements. The others avoid most infinities.
      std::vector<double> direction(array.elements.size());
      for (size_t position : llvm::seq(round == 0 ? direction.size() : 1))
        direction[round == 0 ? position : random.below(direction.size())] =
            double(random.between(500, 1500)) / 1000;
      Jets jets;
      std::optional<Tangent> expected =
          deriveAlong(graph, gradient, inputs, outputs, direction, jets);
      Tangent actual;
      for (auto [weight, bits] : llvm::zip_equal(direction, array.elements))
        actual =
            actual + Tangent::get(weight) * Tangent::get(toDouble(f64, bits));
      if (!expected || (jets.mayGiveNaN && std::isnan(actual.value)))
        continue;
      if (!(std::abs(actual.value - expected->value) <=
            tolerance * expected->size))
        return llvm::formatv(
            "@{0} gives {1:e12} in direction {2}, but forward mode "
            "gives {3:e12}",
            name, actual.value, round, expected->value);
      ++numCompared;
    }
  }
  return std::nullopt;
}

} // namespace mlir::weft::fuzz
