//===- Families.h - The families of stateless ops ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_FAMILIES_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_FAMILIES_H

#include "../OpTable.h"
#include "Builders.h"

namespace mlir::weft::tensorflow {

/// What an op requires of one input, as in `takes::real.rank(4)`.
struct Operand {
  enum class Kind : uint8_t { Any, Number, Real, Integer, Condition };

  constexpr Operand rank(int64_t least, int64_t most) const {
    return {kind, sharesType, least, most, repeats};
  }
  constexpr Operand rank(int64_t exact) const { return rank(exact, exact); }
  constexpr Operand rankFrom(int64_t least) const {
    return rank(least, maxRank);
  }
  /// Stands for one input or more. One operand of an op may.
  constexpr Operand repeated() const {
    return {kind, sharesType, minRank, maxRank, true};
  }

  Kind kind;
  /// All inputs with this flag have one element type, TensorFlow's `T`.
  bool sharesType;
  int64_t minRank = 0, maxRank = std::numeric_limits<int64_t>::max();
  bool repeats = false;
};

namespace takes {
constexpr Operand any = {Operand::Kind::Any, true};
constexpr Operand number = {Operand::Kind::Number, true};
constexpr Operand real = {Operand::Kind::Real, true};
constexpr Operand integer = {Operand::Kind::Integer, true};

/// These have types of their own.
constexpr Operand condition = {Operand::Kind::Condition, false};
constexpr Operand statistic = {Operand::Kind::Real, false};
constexpr Operand indices = {Operand::Kind::Integer, false};
/// A shape or a list of axes. Old graphs have a scalar for a list of one.
constexpr Operand list = indices.rank(0, 1);
} // namespace takes

/// Adds an op whose inputs are checked against `operands` before `import` runs.
OpDefinition &define(OpTable &table, StringRef name, ArrayRef<Operand> operands,
                     OpDefinition::Import import);

void addActivationOps(OpTable &table);
void addArithmeticOps(OpTable &table);
void addBlockOps(OpTable &table);
void addCheckOps(OpTable &table);
void addConvolutionOps(OpTable &table);
void addEinsumOps(OpTable &table);
void addImageOps(OpTable &table);
void addIndexingOps(OpTable &table);
void addLayoutOps(OpTable &table);
void addListOps(OpTable &table);
void addLogicOps(OpTable &table);
void addMatrixOps(OpTable &table);
void addNormalizationOps(OpTable &table);
void addPoolingOps(OpTable &table);
void addRandomOps(OpTable &table);
void addReductionOps(OpTable &table);
void addShapeOps(OpTable &table);
void addSliceOps(OpTable &table);
void addSoftmaxOps(OpTable &table);

/// Add an op that applies a formula to each element. Two inputs are broadcast.
OpDefinition &defineMap(OpTable &table, StringRef name, Operand operand,
                        Scalar (*formula)(Scalar));
OpDefinition &defineMap(OpTable &table, StringRef name, Operand operand,
                        Scalar (*formula)(Scalar, Scalar));

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_FAMILIES_H
