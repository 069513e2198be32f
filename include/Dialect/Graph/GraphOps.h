//===- GraphOps.h - Ops of the graph dialect ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHOPS_H
#define WEFT_DIALECT_GRAPH_GRAPHOPS_H

#include "Dialect/Graph/GraphAttrs.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::weft::graph {
class Nodes;
} // namespace mlir::weft::graph

#include "Dialect/Graph/GraphInterfaces.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Graph/GraphOps.h.inc"

namespace mlir::weft::graph {

/// Whether a stage can yield `type`: `i1`, `i8` to `i64`, `f16`, `bf16`, `f32`
/// or `f64`.
bool isValueType(Type type);

/// The type in which bodies see a tensor's elements.
Type getSignlessType(Type elementType);

/// The nodes that `node` runs after, or null if it has no such list.
ArrayAttr getAfterList(Operation *node);

/// The reads of a stage or an update, also those in the loops of its body.
SmallVector<AtOp> getReads(Operation *definition);

/// Whether the body of a stage or an update has loops of its own.
bool hasLoops(Operation *definition);

/// The op that computes a stage, if that is extern.
ExternOp getExtern(Operation *definition);

/// Whether a stage or an update prints, asserts or calls a function.
bool hasEffects(Operation *definition);

/// The pieces between the `{}` of a print's or an assert's text. Nothing if it
/// has a stray brace.
std::optional<SmallVector<std::string>> splitAtValues(StringRef text);

/// Whether `entry` has `graph.windows`.
bool takesWindows(EntryOp entry);

/// The stage or update around `op`.
inline DefinitionOpInterface getDefinition(Operation *op) {
  return op->getParentOfType<DefinitionOpInterface>();
}

/// The operands of `op`, and what its regions use from around it.
SmallVector<Value> getInputs(Operation *op);

/// Whether subscript `position` of an access is exactly `value`.
bool isBareSubscript(AffineMap map, ValueRange indices, unsigned position,
                     Value value);

/// Refuses an attribute within `root` that is nearly one that its op takes.
/// MLIR would keep it, and nothing would read it.
LogicalResult verifySpelling(Operation *root);

} // namespace mlir::weft::graph

#endif // WEFT_DIALECT_GRAPH_GRAPHOPS_H
