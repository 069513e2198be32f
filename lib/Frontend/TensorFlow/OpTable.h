//===- OpTable.h - The TensorFlow ops that can be imported ------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPTABLE_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPTABLE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"

#include <functional>
#include <limits>

namespace mlir::weft::tensorflow {

class OpContext;
namespace proto {
class OpDef;
} // namespace proto

/// How many inputs an op takes, without the control inputs.
struct Arity {
  Arity(unsigned count) : min(count), max(count) {}
  static Arity atLeast(unsigned count) {
    Arity arity(count);
    arity.max = std::numeric_limits<unsigned>::max();
    return arity;
  }
  unsigned min, max;
};

/// What an op is to the importer. All but the first three are its own business.
enum class Role : uint8_t {
  Compute,
  Random,
  /// A compute whose outputs are lists. A list is held as the stack of its
  /// items, and the flow of a tensor array stands for the array.
  List,
  Constant,
  Placeholder,
  PlaceholderWithDefault,
  /// Passes each input on, references and handles included.
  Identity,
  NoOp,
  RefVariable,
  Handle,
  Read,
  IsInitialized,
  Assign,
  AssignAdd,
  AssignSub,
  /// A compute whose first inputs are variables, and whose results are their
  /// new values.
  Update,
  Switch,
  Merge,
  Enter,
  LoopCond,
  NextIteration,
  Exit,
  /// Its inputs after the first only describe a failure.
  Assert,
};

struct OpDefinition {
  using Import = std::function<LogicalResult(OpContext &)>;

  /// Lets the op call `getRunCount`. It is never folded.
  OpDefinition &random() {
    role = Role::Random;
    return *this;
  }

  Arity arity;
  Import import;
  const proto::OpDef *registered;
  Role role = Role::Compute;
  /// For an update.
  unsigned numVariables = 0;
};

class OpTable {
public:
  static const OpTable &get();

  /// Returns null for an unknown op.
  const OpDefinition *lookup(StringRef name) const;

  /// The op must be in Registry.inc.
  OpDefinition &add(StringRef name, Arity arity, OpDefinition::Import import);
  OpDefinition &add(StringRef name, Arity arity, Role role);

private:
  llvm::StringMap<OpDefinition> definitions;
};

void addOptimizerOps(OpTable &table);

/// Adds the families in Ops/.
void addStatelessOps(OpTable &table);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPTABLE_H
