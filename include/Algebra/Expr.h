//===- Expr.h - Index expressions -----------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The algebra behind every bound, guard and subscript: integer-linear forms
// with min, max, floor division, mod, products and selection. It models exact
// integers, so whoever translates into it answers for wrap-around.
//
// A condition is an expression too: it holds where it is not negative. That
// makes `min` a conjunction and `max` a disjunction, and lets one prover
// serve both.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ALGEBRA_EXPR_H
#define WEFT_ALGEBRA_EXPR_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/FoldingSet.h"
#include "llvm/Support/Allocator.h"

#include <cstdint>
#include <limits>
#include <optional>

namespace mlir::weft {

class ExprContext;
struct ExprNode;
struct Interval;

enum class ExprKind : uint8_t {
  Constant,
  Symbol,
  /// A constant plus multiples of expressions that are not sums.
  Sum,
  Min,
  Max,
  /// Rounds down. The divisor is positive.
  FloorDiv,
  /// Is never negative. The divisor is positive.
  Mod,
  /// Of two factors, neither of them constant.
  Product,
  /// The second operand if the first holds, else the third.
  Select,
  /// What remains when a constant outgrows 64 bits. It absorbs everything, and
  /// nothing can be proved about it.
  Overflow,
};

constexpr int64_t minusInfinity = std::numeric_limits<int64_t>::min();
constexpr int64_t plusInfinity = std::numeric_limits<int64_t>::max();

/// A handle to a simplified, uniqued expression; null by default. Equal
/// handles mean equal values, but not the other way around.
class Expr {
public:
  Expr() = default;
  explicit Expr(const ExprNode *node) : node(node) {}

  explicit operator bool() const { return node; }
  bool operator==(Expr other) const { return node == other.node; }
  bool operator!=(Expr other) const { return node != other.node; }
  const ExprNode *getNode() const { return node; }

  ExprContext &getContext() const;
  ExprKind getKind() const;
  bool is(ExprKind kind) const { return getKind() == kind; }
  ArrayRef<Expr> getOperands() const;
  std::optional<int64_t> getConstant() const;

  /// Any expression is `getOffset()` plus the sum of its terms.
  struct Term;
  SmallVector<Term, 4> getTerms() const;
  int64_t getOffset() const;

  /// The SSA value that a symbol stands for, if any, and what it lies in.
  Value getValue() const;
  Interval getBounds() const;

  /// A symbol ranks above all earlier ones, and so above those in its bounds.
  /// An expression has the rank of its highest symbol, or 0.
  unsigned getRank() const;

  /// The number of nodes if written out as a tree, or a large number if more.
  unsigned getSize() const;

  bool dependsOn(Expr symbol) const;

  /// The symbols that occur, from the highest rank down.
  SmallVector<Expr, 4> getSymbols() const;

  /// Visits each distinct subexpression once, operands first.
  void walk(function_ref<void(Expr)> visit) const;

  void print(raw_ostream &os,
             function_ref<std::string(Expr symbol)> getName) const;

private:
  const ExprNode *node = nullptr;
};

// NOLINTNEXTLINE(readability-identifier-naming): found by LLVM's hashing.
inline llvm::hash_code hash_value(Expr expr) {
  return llvm::hash_value(expr.getNode());
}

struct Expr::Term {
  Expr atom;
  int64_t coefficient;
};

/// The integers from `min` to `max`, both included. A null end is unbounded.
struct Interval {
  Expr min, max;

  bool isBounded() const { return min && max; }
  bool isPoint() const { return min && min == max; }
  Expr getExtent() const;
};

/// Internal to the algebra.
struct ExprNode : llvm::FoldingSetNode {
  ExprContext *context;
  ExprKind kind;
  unsigned id, rank, size;
  ArrayRef<Expr> operands;
  ArrayRef<int64_t> coefficients;
  int64_t offset;
  /// Constant bounds that follow from those of the operands.
  int64_t least, greatest;
  Value value;
  Interval bounds;

  // NOLINTNEXTLINE(readability-identifier-naming): FoldingSet's spelling.
  void Profile(llvm::FoldingSetNodeID &key) const;
};

} // namespace mlir::weft

template <>
struct llvm::DenseMapInfo<mlir::weft::Expr> {
  using Expr = mlir::weft::Expr;
  using Pointers = DenseMapInfo<const mlir::weft::ExprNode *>;
  static Expr getEmptyKey() { return Expr(Pointers::getEmptyKey()); }
  static Expr getTombstoneKey() { return Expr(Pointers::getTombstoneKey()); }
  static unsigned getHashValue(Expr expr) {
    return Pointers::getHashValue(expr.getNode());
  }
  static bool isEqual(Expr lhs, Expr rhs) { return lhs == rhs; }
};

namespace mlir::weft {

/// Owns expressions, and remembers what was proved about them.
class ExprContext {
public:
  ExprContext() = default;
  ExprContext(const ExprContext &) = delete;
  ExprContext &operator=(const ExprContext &) = delete;

  Expr getConstant(int64_t value);
  Expr getTrue() { return getConstant(0); }
  Expr getFalse() { return getConstant(-1); }

  /// A new unknown. Simplification relies on `bounds`, which must hold
  /// wherever an expression with this symbol is used.
  Expr createSymbol(Value value, Interval bounds = {});

  /// Internal to the algebra: uniques a node without simplifying it.
  Expr getNode(ExprKind kind, ArrayRef<Expr> operands,
               ArrayRef<int64_t> coefficients = {}, int64_t offset = 0);

  /// Internal to the algebra: the prover's earlier answers.
  DenseMap<Expr, bool> proofs;
  DenseMap<Expr, int64_t> lowerBounds;

private:
  ExprNode *allocate(ExprKind kind);

  llvm::BumpPtrAllocator allocator;
  llvm::FoldingSet<ExprNode> nodes;
  unsigned numNodes = 0, numSymbols = 0;
};

//===----------------------------------------------------------------------===//
// Construction
//===----------------------------------------------------------------------===//

Expr sum(ExprContext &context, ArrayRef<Expr::Term> terms, int64_t offset = 0);
Expr operator+(Expr lhs, Expr rhs);
Expr operator-(Expr lhs, Expr rhs);
Expr operator*(Expr lhs, Expr rhs);
Expr operator+(Expr lhs, int64_t rhs);
Expr operator-(Expr lhs, int64_t rhs);
Expr operator*(Expr lhs, int64_t rhs);
Expr operator-(Expr operand);

Expr min(Expr lhs, Expr rhs);
Expr max(Expr lhs, Expr rhs);
Expr min(Expr lhs, int64_t rhs);
Expr max(Expr lhs, int64_t rhs);
Expr select(Expr condition, Expr ifTrue, Expr ifFalse);

/// Divisors must be positive.
Expr floorDiv(Expr dividend, Expr divisor);
Expr floorDiv(Expr dividend, int64_t divisor);
Expr ceilDiv(Expr dividend, int64_t divisor);
Expr mod(Expr dividend, Expr divisor);
Expr mod(Expr dividend, int64_t divisor);

/// The condition that holds exactly where `condition` does not.
inline Expr negate(Expr condition) { return -condition - 1; }

/// Rebuilds `expr` from the leaves up. `replace` gets each subexpression, as it
/// was and with its new operands, and returns what takes its place.
Expr rewrite(Expr expr, function_ref<Expr(Expr part, Expr rebuilt)> replace);
Expr substitute(Expr expr, Expr symbol, Expr replacement);

/// Writes `expr` as the `kind` (Min or Max) of as many parts as it can:
/// `min(a, b) + c` is the Min of `a + c` and `b + c`.
SmallVector<Expr> distribute(Expr expr, ExprKind kind);

//===----------------------------------------------------------------------===//
// Proofs: sound, incomplete, and limited in effort
//===----------------------------------------------------------------------===//

/// Whether `condition` is provably never negative.
bool holds(Expr condition);
inline bool isAtMost(Expr lhs, Expr rhs) { return holds(rhs - lhs); }

std::optional<int64_t> getConstantLowerBound(Expr expr);
std::optional<int64_t> getConstantUpperBound(Expr expr);

/// The parts of `condition` that do not follow from `fact`.
Expr assuming(Expr fact, Expr condition);

} // namespace mlir::weft

#endif // WEFT_ALGEBRA_EXPR_H
