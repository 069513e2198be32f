//===- Inverse.h - The iterations that read a given point -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_INVERSE_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_INVERSE_H

#include "Term.h"

namespace mlir::weft::gradients {

/// A variable that the point leaves open, and over which the adjoint sums.
struct FreeVariable : Variable {
  Expr symbol;
  bool isPure;
};

struct Inverse {
  enum class Role : uint8_t {
    /// The coordinate decides a variable.
    Solved,
    /// Other coordinates decide its subscript, as on a diagonal.
    Tested,
    /// Its subscript is the same in all iterations.
    Fixed,
    /// Its subscript has no inverse.
    Scattered,
  };

  /// `coordinates` are symbols for the point.
  Inverse(const Site &site, ArrayRef<Expr> coordinates);

  bool has(Role role) const { return llvm::is_contained(roles, role); }

  SmallVector<Role> roles;
  /// What each tested or fixed coordinate must be.
  SmallVector<Expr> expected;
  /// The term's variables, from the solved coordinates and the free variables.
  /// They count only within their ranges, and where `conditions` hold.
  SmallVector<Expr> values;
  SmallVector<Expr> conditions;
  SmallVector<FreeVariable> free;
};

/// Whether `expr` is made of sums and divisions by constants, as far as it
/// depends on `variables`.
bool isQuasiLinear(Expr expr, ArrayRef<Expr> variables);

/// The positions of the sites of one node, in groups whose inverses differ only
/// in fixed and scattered subscripts. One loop can serve each group, as it can
/// the corners of an interpolation.
SmallVector<SmallVector<size_t>> groupSites(ArrayRef<Site> sites);

/// Whether `site` provably reads every point of its image.
bool isDense(const Site &site);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_INVERSE_H
