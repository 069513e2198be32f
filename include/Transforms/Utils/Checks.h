//===- Checks.h - Checks that can fail a run ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_UTILS_CHECKS_H
#define WEFT_TRANSFORMS_UTILS_CHECKS_H

#include "Transforms/EntryABI.h"
#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {

/// The error of a check: text, with numbers that may only be known at run time.
class Failure {
public:
  Failure(Status status, Location loc) : status(status), loc(loc) {}

  Failure &operator<<(const Twine &text);
  Failure &operator<<(Expr number);
  /// `'name'`
  Failure &operator<<(StringAttr name);
  /// `[2, 3]`
  Failure &operator<<(ArrayRef<Expr> shape);
  /// `[0 to 2, 1 to 3]`
  Failure &operator<<(ArrayRef<Interval> ranges);

  Failure &attachNote(Location noteLoc, const Twine &text);

  /// Fails the run unless `flag` is true. See `nest.check` for `deferred`.
  void unless(OpBuilder &builder, IndexEmitter &indices, Value flag,
              bool deferred = false) const;

  /// Fails the run unless `condition` holds. Emits nothing if it always does,
  /// and reports the error now if it is already known in full.
  LogicalResult unless(OpBuilder &builder, IndexEmitter &indices,
                       Expr condition) const;

private:
  Status status;
  Location loc;
  SmallVector<std::string> pieces = {""};
  SmallVector<Expr> numbers;
  NameLoc note;
};

/// Fails the run if evaluating one of `exprs` could come near the limits of 64
/// bits. A symbol with bounds counts as the larger of them. `what` completes
/// "... overflow".
LogicalResult checkNoOverflow(OpBuilder &builder, IndexEmitter &indices,
                              Location loc, ArrayRef<Expr> exprs,
                              const Twine &what);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_UTILS_CHECKS_H
