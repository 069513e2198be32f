//===- Pullback.h - Reverse mode within one body --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRADIENTS_PULLBACK_H
#define WEFT_LIB_TRANSFORMS_GRADIENTS_PULLBACK_H

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft::gradients {

/// Why a cotangent may be exactly 0, in a point whose derivative is not finite.
enum class Zeros : uint8_t {
  Never,
  /// The value was computed and lost, as the smaller operand of a maximum is.
  /// Only a product with a read that is not finite then gives NaN.
  Lost,
  /// The value does not count, as in a branch that is not taken. Nothing then
  /// gives NaN.
  Masked,
};

struct Cotangent {
  Value value;
  Zeros zeros = Zeros::Never;
  /// If set, a factor of `value`. Where it is 0, a NaN stands for 0.
  Value gate = nullptr;
};

/// `seeds`, and the floats that change when they do.
DenseSet<Value> spread(ValueRange seeds);

/// Makes each loop in `body` hand its carried values on as they are, to its
/// step and to its results.
void normalizeLoops(Block &body);

/// Passes cotangents from the results of ops to their operands.
class Pullback {
public:
  /// `isFinite` says that products of two reads need no care for NaN.
  Pullback(ImplicitLocOpBuilder &builder, DenseSet<Value> varied, bool isFinite)
      : b(builder), varied(std::move(varied)), isFinite(isFinite) {}

  void add(Value value, Cotangent cotangent);

  /// Visits `ops` from the last to the first. Reports an op without a rule.
  LogicalResult run(ArrayRef<Operation *> ops);

  /// It has no gate, and no value if it is 0.
  Cotangent take(Value value) { return settle(cotangents.lookup(value)); }

private:
  Cotangent settle(Cotangent cotangent);
  Value emitZeroForNaN(Value value, ValueRange factors);
  LogicalResult visit(Operation *op, Cotangent cotangent);
  bool visitLinear(Operation *op, Cotangent cotangent);
  bool visitChoice(Operation *op, Cotangent cotangent);
  LogicalResult visit(scf::WhileOp loop);

  ImplicitLocOpBuilder &b;
  DenseSet<Value> varied;
  bool isFinite;
  DenseMap<Value, Cotangent> cotangents;
  /// Those of the op being visited.
  arith::FastMathFlags flags = arith::FastMathFlags::none;
};

/// `cotangent` times the derivative of `op` for one operand, which is a float.
/// Null if `op` is no smooth function of `arith` or `math`.
Value applyChainRule(ImplicitLocOpBuilder &builder, Operation *op,
                     unsigned operand, Value cotangent);

arith::FastMathFlags getFlags(Operation *op);

/// Whether a definition may pass over a value, which then does not count.
bool canMask(Operation *definition);

} // namespace mlir::weft::gradients

#endif // WEFT_LIB_TRANSFORMS_GRADIENTS_PULLBACK_H
