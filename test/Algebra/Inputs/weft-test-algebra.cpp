//===- weft-test-algebra.cpp - The algebra against brute force ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds random expressions of three small symbols, with their true values at
// every point, and checks each claim that the algebra makes about them.
//
//===----------------------------------------------------------------------===//

#include "Algebra/Box.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <map>
#include <random>

using namespace mlir;
using namespace mlir::weft;

/// `n` from 1 to 9, `i` from -4 to `n`, and `j` from `i` to `i + 3`.
using Point = std::array<int64_t, 3>;

namespace {
/// An expression, and its true value at each point.
struct Sample {
  Expr expr;
  std::vector<int64_t> values;
};

class Tester {
public:
  explicit Tester(unsigned seed);

  void run();

  /// How often each claim was made.
  static inline std::map<std::string, unsigned> claims;
  static inline unsigned numFalse = 0;

private:
  int64_t between(int64_t low, int64_t high) {
    return low + int64_t(engine() % (high - low + 1));
  }
  Sample getConstant(int64_t value) {
    return {context.getConstant(value),
            std::vector<int64_t>(points.size(), value)};
  }
  Sample generateDivisor();
  Sample generate(unsigned depth);
  int64_t evaluate(Expr expr, const Point &point) const;
  void check(StringRef claim, Expr about, function_ref<bool(size_t)> isTrueAt);
  void checkProofs(const Sample &sample);
  void checkConditions(const Sample &lhs, const Sample &rhs);

  std::mt19937_64 engine;
  ExprContext context;
  std::array<Expr, 3> symbols;
  std::vector<Point> points;
};
} // namespace

Tester::Tester(unsigned seed) : engine(seed) {
  auto &[n, i, j] = symbols;
  n = context.createSymbol({},
                           {context.getConstant(1), context.getConstant(9)});
  i = context.createSymbol({}, {context.getConstant(-4), n});
  j = context.createSymbol({}, {i, i + 3});
  for (int64_t size = 1; size <= 9; ++size)
    for (int64_t outer = -4; outer <= size; ++outer)
      for (int64_t inner = outer; inner <= outer + 3; ++inner)
        points.push_back({size, outer, inner});
}

static int64_t floorMod(int64_t lhs, int64_t rhs) {
  return (lhs % rhs + rhs) % rhs;
}

static Sample combine(Expr expr, const Sample &lhs, const Sample &rhs,
                      function_ref<int64_t(int64_t, int64_t)> apply) {
  Sample result = {expr, {}};
  for (auto [left, right] : llvm::zip_equal(lhs.values, rhs.values))
    result.values.push_back(apply(left, right));
  return result;
}

Sample Tester::generateDivisor() {
  if (between(0, 4) != 0)
    return getConstant(between(1, 8));
  Sample any = generate(1), one = getConstant(1);
  return combine(max(any.expr, 1), any, one,
                 [](int64_t a, int64_t b) { return std::max(a, b); });
}

Sample Tester::generate(unsigned depth) {
  if (depth == 0 || between(0, 7) == 0) {
    int64_t symbol = between(0, 3);
    if (symbol == 3)
      return getConstant(between(-9, 9));
    Sample sample = {symbols[symbol], {}};
    for (const Point &point : points)
      sample.values.push_back(point[symbol]);
    return sample;
  }
  int64_t kind = between(0, 10);
  Sample a = generate(depth - 1);
  Sample b = kind >= 8   ? generateDivisor()
             : kind == 7 ? getConstant(between(-4, 4))
                         : generate(kind == 6 ? 0 : depth - 1);
  switch (kind) {
  case 0:
  case 1:
    return combine(a.expr + b.expr, a, b, std::plus<>());
  case 2:
    return combine(a.expr - b.expr, a, b, std::minus<>());
  case 3:
    return combine(min(a.expr, b.expr), a, b,
                   [](int64_t x, int64_t y) { return std::min(x, y); });
  case 4:
    return combine(max(a.expr, b.expr), a, b,
                   [](int64_t x, int64_t y) { return std::max(x, y); });
  case 5: {
    Sample condition = generate(depth - 1);
    for (auto [flag, own, other] :
         llvm::zip_equal(condition.values, a.values, b.values))
      own = flag >= 0 ? own : other;
    return {select(condition.expr, a.expr, b.expr), a.values};
  }
  case 6:
  case 7:
    return combine(a.expr * b.expr, a, b, std::multiplies<>());
  case 8:
    return combine(mod(a.expr, b.expr), a, b, floorMod);
  default:
    return combine(floorDiv(a.expr, b.expr), a, b, [](int64_t x, int64_t y) {
      return (x - floorMod(x, y)) / y;
    });
  }
}

int64_t Tester::evaluate(Expr expr, const Point &point) const {
  SmallVector<int64_t> operands;
  for (Expr operand : expr.getOperands())
    operands.push_back(evaluate(operand, point));
  switch (expr.getKind()) {
  case ExprKind::Symbol:
    return point[llvm::find(symbols, expr) - symbols.begin()];
  case ExprKind::Constant:
  case ExprKind::Sum: {
    int64_t total = expr.getOffset();
    for (auto [term, value] : llvm::zip_equal(expr.getTerms(), operands))
      total += term.coefficient * value;
    return total;
  }
  case ExprKind::Min:
    return *llvm::min_element(operands);
  case ExprKind::Max:
    return *llvm::max_element(operands);
  case ExprKind::FloorDiv:
    return llvm::divideFloorSigned(operands[0], operands[1]);
  case ExprKind::Mod:
    return floorMod(operands[0], operands[1]);
  case ExprKind::Product:
    return operands[0] * operands[1];
  case ExprKind::Select:
    return operands[operands[0] >= 0 ? 1 : 2];
  case ExprKind::Overflow:
    break;
  }
  llvm::report_fatal_error("small numbers have overflowed");
}

void Tester::check(StringRef claim, Expr about,
                   function_ref<bool(size_t)> isTrueAt) {
  ++claims[claim.str()];
  for (auto [position, point] : llvm::enumerate(points)) {
    if (isTrueAt(position))
      continue;
    ++numFalse;
    llvm::outs() << llvm::formatv(
        "false: {0}, at n = {1}, i = {2}, j = {3}, of ", claim, point[0],
        point[1], point[2]);
    about.print(llvm::outs(), [&](Expr symbol) {
      return std::string(1,
                         "nij"[llvm::find(symbols, symbol) - symbols.begin()]);
    });
    llvm::outs() << "\n";
    return;
  }
}

void Tester::checkProofs(const Sample &sample) {
  Expr expr = sample.expr;
  ArrayRef<int64_t> values = sample.values;
  check("simplified", expr,
        [&](size_t at) { return evaluate(expr, points[at]) == values[at]; });
  // The hardest claims are those that are just true, and just false.
  int64_t least = *llvm::min_element(values);
  for (int64_t bound : {least, least + 1})
    if (holds(expr - bound))
      check("holds", expr - bound,
            [&](size_t at) { return values[at] >= bound; });
  if (std::optional<int64_t> bound = getConstantLowerBound(expr))
    check("lower bound", expr, [&](size_t at) { return values[at] >= *bound; });
  if (std::optional<int64_t> bound = getConstantUpperBound(expr))
    check("upper bound", expr, [&](size_t at) { return values[at] <= *bound; });

  for (unsigned kept : {1, 2}) {
    Interval range = getRange(expr, [&](Expr symbol) {
      return symbol.getRank() > kept ? std::optional(symbol.getBounds())
                                     : std::nullopt;
    });
    if (!range.isBounded())
      continue;
    check("range", expr, [&](size_t at) {
      return range.min.getRank() <= kept && range.max.getRank() <= kept &&
             evaluate(range.min, points[at]) <= values[at] &&
             values[at] <= evaluate(range.max, points[at]);
    });
  }
  for (ExprKind kind : {ExprKind::Min, ExprKind::Max}) {
    SmallVector<Expr> parts = distribute(expr, kind);
    check("distribute", expr, [&](size_t at) {
      return evaluate(context.getNode(kind, parts), points[at]) == values[at];
    });
  }
}

void Tester::checkConditions(const Sample &lhs, const Sample &rhs) {
  auto holdsAt = [&](Expr expr, size_t at) {
    return evaluate(expr, points[at]) >= 0;
  };
  Expr all = both(lhs.expr, rhs.expr), any = either(lhs.expr, rhs.expr);
  Expr rest = assuming(lhs.expr, rhs.expr);
  check("both", all, [&](size_t at) {
    return holdsAt(all, at) == (lhs.values[at] >= 0 && rhs.values[at] >= 0);
  });
  check("either", any, [&](size_t at) {
    return holdsAt(any, at) == (lhs.values[at] >= 0 || rhs.values[at] >= 0);
  });
  check("assuming", rest, [&](size_t at) {
    return lhs.values[at] < 0 || holdsAt(rest, at) == (rhs.values[at] >= 0);
  });
}

void Tester::run() {
  Sample lhs = generate(between(1, 4)), rhs = generate(between(1, 3));
  checkProofs(lhs);
  // Terms that share parts are what the prover has to cancel.
  checkProofs(combine(max(lhs.expr, rhs.expr) - floorDiv(lhs.expr, 2) * 2, lhs,
                      rhs, [](int64_t a, int64_t b) {
                        return std::max(a, b) - (a - floorMod(a, 2));
                      }));
  checkConditions(lhs, rhs);
}

int main(int argc, char **argv) {
  unsigned rounds = 0;
  if (argc != 2 || StringRef(argv[1]).getAsInteger(10, rounds)) {
    llvm::errs() << "usage: weft-test-algebra ROUNDS\n";
    return 1;
  }
  for (unsigned seed = 0; seed < rounds; ++seed)
    Tester(seed).run();
  for (const auto &[claim, count] : Tester::claims)
    llvm::outs() << claim << ": " << count << "\n";
  llvm::outs() << Tester::numFalse << " claims were false\n";
  return Tester::numFalse == 0 ? 0 : 1;
}
