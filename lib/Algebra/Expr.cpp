//===- Expr.cpp - Storing and inspecting expressions ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algebra/Expr.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::weft;

//===----------------------------------------------------------------------===//
// Constant ranges
//===----------------------------------------------------------------------===//

namespace {
using Wide = __int128;

/// Far beyond 64 bits, with room to add it up many times.
constexpr Wide wideInfinity = Wide(1) << 100;
} // namespace

static bool isFinite(int64_t bound) {
  return bound != minusInfinity && bound != plusInfinity;
}

static Wide multiply(int64_t lhs, int64_t rhs) {
  Wide product = Wide(lhs) * rhs;
  if (product == 0 || (isFinite(lhs) && isFinite(rhs) &&
                       product < wideInfinity && product > -wideInfinity))
    return product;
  return product < 0 ? -wideInfinity : wideInfinity;
}

/// An end that does not fit is dropped, whichever way it is too large.
static void setRange(ExprNode &node, Wide least, Wide greatest) {
  auto fits = [](Wide end) {
    return end > minusInfinity && end < plusInfinity;
  };
  node.least = fits(least) ? int64_t(least) : minusInfinity;
  node.greatest = fits(greatest) ? int64_t(greatest) : plusInfinity;
}

static void inferSumRange(ExprNode &node) {
  Wide least = node.offset, greatest = node.offset;
  bool hasLeast = true, hasGreatest = true;
  for (auto [atom, factor] : llvm::zip(node.operands, node.coefficients)) {
    Wide low = multiply(atom.getNode()->least, factor);
    Wide high = multiply(atom.getNode()->greatest, factor);
    if (factor < 0)
      std::swap(low, high);
    hasLeast &= low != -wideInfinity && low != wideInfinity;
    hasGreatest &= high != -wideInfinity && high != wideInfinity;
    least += low;
    greatest += high;
  }
  setRange(node, hasLeast ? least : -wideInfinity,
           hasGreatest ? greatest : wideInfinity);
}

static void inferRange(ExprNode &node) {
  auto operand = [&](unsigned i) { return node.operands[i].getNode(); };
  switch (node.kind) {
  case ExprKind::Constant:
  case ExprKind::Sum:
    return inferSumRange(node);
  case ExprKind::Symbol:
  case ExprKind::Overflow:
    return;
  case ExprKind::Min:
  case ExprKind::Max: {
    auto pick = [&](int64_t lhs, int64_t rhs) {
      return node.kind == ExprKind::Min ? std::min(lhs, rhs)
                                        : std::max(lhs, rhs);
    };
    node.least = operand(0)->least;
    node.greatest = operand(0)->greatest;
    for (Expr other : node.operands.drop_front()) {
      node.least = pick(node.least, other.getNode()->least);
      node.greatest = pick(node.greatest, other.getNode()->greatest);
    }
    return;
  }
  case ExprKind::FloorDiv: {
    int64_t least = operand(0)->least, greatest = operand(0)->greatest;
    std::optional<int64_t> divisor = node.operands[1].getConstant();
    if (!divisor)
      return setRange(node, std::min<int64_t>(least, 0),
                      std::max<int64_t>(greatest, 0));
    auto divide = [&](int64_t end) {
      return isFinite(end) ? llvm::divideFloorSigned(end, *divisor) : end;
    };
    return setRange(node, divide(least), divide(greatest));
  }
  case ExprKind::Mod:
    return setRange(node, 0,
                    isFinite(operand(1)->greatest) ? operand(1)->greatest - 1
                                                   : plusInfinity);
  case ExprKind::Product: {
    auto [least, greatest] =
        std::minmax({multiply(operand(0)->least, operand(1)->least),
                     multiply(operand(0)->least, operand(1)->greatest),
                     multiply(operand(0)->greatest, operand(1)->least),
                     multiply(operand(0)->greatest, operand(1)->greatest)});
    return setRange(node, least, greatest);
  }
  case ExprKind::Select:
    return setRange(node, std::min(operand(1)->least, operand(2)->least),
                    std::max(operand(1)->greatest, operand(2)->greatest));
  }
}

//===----------------------------------------------------------------------===//
// ExprContext
//===----------------------------------------------------------------------===//

static void profile(llvm::FoldingSetNodeID &key, ExprKind kind,
                    ArrayRef<Expr> operands, ArrayRef<int64_t> coefficients,
                    int64_t offset) {
  key.AddInteger(static_cast<unsigned>(kind));
  key.AddInteger(offset);
  for (Expr operand : operands)
    key.AddInteger(operand.getNode()->id);
  for (int64_t coefficient : coefficients)
    key.AddInteger(coefficient);
}

void ExprNode::Profile(llvm::FoldingSetNodeID &key) const {
  profile(key, kind, operands, coefficients, offset);
}

ExprNode *ExprContext::allocate(ExprKind kind) {
  auto *node = new (allocator) ExprNode();
  node->context = this;
  node->kind = kind;
  node->id = numNodes++;
  node->size = 1;
  node->least = minusInfinity;
  node->greatest = plusInfinity;
  return node;
}

Expr ExprContext::getNode(ExprKind kind, ArrayRef<Expr> operands,
                          ArrayRef<int64_t> coefficients, int64_t offset) {
  for (Expr operand : operands)
    if (operand.is(ExprKind::Overflow))
      return operand;

  llvm::FoldingSetNodeID key;
  profile(key, kind, operands, coefficients, offset);
  void *position = nullptr;
  if (ExprNode *known = nodes.FindNodeOrInsertPos(key, position))
    return Expr(known);

  ExprNode *node = allocate(kind);
  node->operands = operands.copy(allocator);
  node->coefficients = coefficients.copy(allocator);
  node->offset = offset;
  for (Expr operand : operands) {
    node->rank = std::max(node->rank, operand.getRank());
    node->size = llvm::SaturatingAdd(node->size, operand.getSize());
  }
  inferRange(*node);
  nodes.InsertNode(node, position);
  return Expr(node);
}

Expr ExprContext::getConstant(int64_t value) {
  if (!isFinite(value))
    return getNode(ExprKind::Overflow, {});
  return getNode(ExprKind::Constant, {}, {}, value);
}

Expr ExprContext::createSymbol(Value value, Interval bounds) {
  ExprNode *node = allocate(ExprKind::Symbol);
  node->rank = ++numSymbols;
  node->value = value;
  node->bounds = bounds;
  if (bounds.min)
    node->least = getConstantLowerBound(bounds.min).value_or(minusInfinity);
  if (bounds.max)
    node->greatest = getConstantUpperBound(bounds.max).value_or(plusInfinity);
  return Expr(node);
}

//===----------------------------------------------------------------------===//
// Expr
//===----------------------------------------------------------------------===//

ExprContext &Expr::getContext() const { return *node->context; }
ExprKind Expr::getKind() const { return node->kind; }
ArrayRef<Expr> Expr::getOperands() const { return node->operands; }
int64_t Expr::getOffset() const { return node->offset; }
Value Expr::getValue() const { return node->value; }
Interval Expr::getBounds() const { return node->bounds; }
unsigned Expr::getRank() const { return node->rank; }
unsigned Expr::getSize() const { return node->size; }
Expr Interval::getExtent() const { return max - min + 1; }

std::optional<int64_t> Expr::getConstant() const {
  return is(ExprKind::Constant) ? std::optional(node->offset) : std::nullopt;
}

SmallVector<Expr::Term, 4> Expr::getTerms() const {
  if (!is(ExprKind::Sum) && !is(ExprKind::Constant))
    return {{*this, 1}};
  SmallVector<Term, 4> terms;
  for (auto [atom, factor] : llvm::zip(node->operands, node->coefficients))
    terms.push_back({atom, factor});
  return terms;
}

bool Expr::dependsOn(Expr symbol) const {
  SmallVector<Expr> pending = {*this};
  llvm::SmallDenseSet<Expr, 16> seen;
  while (!pending.empty()) {
    Expr expr = pending.pop_back_val();
    if (expr.getRank() == symbol.getRank())
      return true;
    if (expr.getRank() > symbol.getRank() && seen.insert(expr).second)
      llvm::append_range(pending, expr.getOperands());
  }
  return false;
}

static void walkOnce(Expr expr, llvm::SmallDenseSet<Expr, 16> &seen,
                     function_ref<void(Expr)> visit) {
  if (!seen.insert(expr).second)
    return;
  for (Expr operand : expr.getOperands())
    walkOnce(operand, seen, visit);
  visit(expr);
}

void Expr::walk(function_ref<void(Expr)> visit) const {
  llvm::SmallDenseSet<Expr, 16> seen;
  walkOnce(*this, seen, visit);
}

SmallVector<Expr, 4> Expr::getSymbols() const {
  SmallVector<Expr, 4> symbols;
  walk([&](Expr expr) {
    if (expr.is(ExprKind::Symbol))
      symbols.push_back(expr);
  });
  llvm::sort(symbols,
             [](Expr lhs, Expr rhs) { return lhs.getRank() > rhs.getRank(); });
  return symbols;
}

void Expr::print(raw_ostream &os,
                 function_ref<std::string(Expr)> getName) const {
  auto printCall = [&](StringRef name) {
    os << name << '(';
    llvm::interleaveComma(getOperands(), os,
                          [&](Expr operand) { operand.print(os, getName); });
    os << ')';
  };
  switch (getKind()) {
  case ExprKind::Constant:
    os << getOffset();
    return;
  case ExprKind::Symbol:
    os << getName(*this);
    return;
  case ExprKind::Sum: {
    SmallVector<Term, 4> terms = getTerms();
    llvm::sort(terms, [](Term lhs, Term rhs) {
      return std::pair(lhs.coefficient < 0, lhs.atom.node->id) <
             std::pair(rhs.coefficient < 0, rhs.atom.node->id);
    });
    for (auto [position, term] : llvm::enumerate(terms)) {
      if (term.coefficient < 0)
        os << (position ? " - " : "-");
      else if (position)
        os << " + ";
      term.atom.print(os, getName);
      if (std::abs(term.coefficient) != 1)
        os << " * " << std::abs(term.coefficient);
    }
    if (getOffset())
      os << (getOffset() < 0 ? " - " : " + ") << std::abs(getOffset());
    return;
  }
  case ExprKind::Min:
    return printCall("min");
  case ExprKind::Max:
    return printCall("max");
  case ExprKind::FloorDiv:
    return printCall("floordiv");
  case ExprKind::Mod:
    return printCall("mod");
  case ExprKind::Product:
    return printCall("product");
  case ExprKind::Select:
    return printCall("select");
  case ExprKind::Overflow:
    os << "overflow";
    return;
  }
}
