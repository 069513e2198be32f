//===- Interface.h - What a library offers to C -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIBRARY_INTERFACE_H
#define WEFT_LIBRARY_INTERFACE_H

#include "Transforms/EntryABI.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"
#include "llvm/ADT/SetVector.h"

#include <string>
#include <vector>

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::weft {

struct TensorSignature {
  int32_t getTypeCode() const {
    return weft::getTypeCode(type.getElementType());
  }

  StringRef name;
  Location loc;
  RankedTensorType type;
};

struct VariableSignature : TensorSignature {
  /// See `graph.variable`.
  int64_t offset;
};

struct EntrySignature {
  StringRef name;
  Location loc;
  std::vector<TensorSignature> feeds, outputs;
  bool windows;
};

struct GraphSignature {
  /// `weft_<graph>_<member><suffix>`, as an identifier.
  std::string getCName(StringRef member, StringRef suffix = "") const;
  /// The name of a function that the lowering creates.
  std::string getLoweredName(const EntrySignature &entry,
                             StringRef suffix = "") const;
  /// The entry that a new state runs, or null.
  const EntrySignature *findPresetEntry() const;

  StringRef name;
  Location loc;
  int64_t stateBytes;
  std::vector<VariableSignature> variables;
  std::vector<EntrySignature> entries;
  /// Whether the graph is compiled for a GPU.
  bool usesGpu = false;
  /// The functions of its extern stages.
  SetVector<StringRef> externs = {};
};

/// The graphs that have entries.
using Interface = std::vector<GraphSignature>;

/// Makes `passes` fill `interface` as they run. Only the lowering decides where
/// variables lie and what is fed by default, and it leaves no graph behind.
void recordInterface(PassManager &passes, Interface &interface);

/// Reports what C cannot express, such as two names that become one.
/// `isExported` says whether the library already has a symbol.
LogicalResult checkInterface(const Interface &interface,
                             function_ref<bool(StringRef)> isExported);

/// Replaces each run of bytes that an identifier cannot have by an underscore.
std::string toIdentifier(StringRef name);

} // namespace mlir::weft

#endif // WEFT_LIBRARY_INTERFACE_H
