//===- Term.h - One definition, with the ops that reverse it --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_TERM_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_TERM_H

#include "GraphWriter.h"
#include "Pullback.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::weft::gradients {

/// A body outside the graph, which stands for all iterations of a definition.
/// It gets the forward ops, then the backward ones, and the adjoints copy what
/// they need of it.
class Term {
  OwningOpRef<graph::StageOp> scratch;

public:
  /// The term runs if `condition` holds and no range is empty.
  Term(GraphWriter &writer, std::string name, ArrayRef<Variable> variables,
       unsigned numPure, Expr condition);

  Block *getBody() { return scratch->getBody(); }
  Instance at(BodyWriter &other, ArrayRef<Expr> point) {
    return {other, getBody(), point, &stored};
  }

  /// Makes a stage of each costly value that several of `uses` need, so that
  /// the schedule decides whether it is computed again. A value in `known` has
  /// its stage already.
  void share(ArrayRef<SmallVector<Value>> uses, const StoredValues &known);

  /// The variables that `value` depends on. Valid after `share`.
  llvm::SmallBitVector getVariables(Value value) const;

  GraphWriter &writer;
  std::string name;
  SmallVector<Variable> variables;
  unsigned numPure;
  Expr condition;
  BodyWriter b;
  /// Whether the definition is a sum, and its flags.
  bool isSum = false;
  arith::FastMathFlags sumFlags = arith::FastMathFlags::none;
  StoredValues stored;

private:
  DenseMap<Operation *, llvm::SmallBitVector> dependences;
};

/// A read in a term, and what it adds to the adjoint of its source.
struct Site {
  std::shared_ptr<Term> term;
  Cotangent cotangent;
  /// The value of the source's tuple.
  unsigned position;
  SmallVector<Expr> subscripts;
  /// The iterations that count, and what they read. The condition of `image`
  /// is that there are any.
  SmallVector<Interval> ranges;
  Box image;
  /// The read itself, if it can fail.
  graph::AtOp read = nullptr;
};
using Sites = SmallVector<Site, 0>;

/// The gradient for one value of a node. It is 0 outside `domain`, and must be
/// read only within it, and only if its condition holds.
struct Adjoint {
  /// Null if it is 0 everywhere.
  Operation *node = nullptr;
  unsigned position = 0;
  Box domain = {};
  Zeros zeros = Zeros::Never;

  Cotangent read(BodyWriter &b, ArrayRef<Expr> point) const;
};

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_TERM_H
