//===- Parts.h - What Weft takes of a host's function ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PIPELINES_HOSTS_PARTS_H
#define WEFT_LIB_PIPELINES_HOSTS_PARTS_H

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace mlir::weft {

/// Ops of one block that become one graph, and then one call. Nothing of the
/// host changes until all parts have been compiled.
struct Part {
  enum class Kind : uint8_t { Function, Tensors, MemRefs };

  Kind kind = Kind::Tensors;
  /// Producers first. Other parts, or the host, may need some of them too.
  SetVector<Operation *> ops;
  /// The call goes in front of this op.
  Operation *position = nullptr;
  SmallVector<Value> inputs;
  /// What the host needs of the ops, or else the inputs that they write.
  SmallVector<Value> results;
  /// The `memref.dealloc` ops that must wait for the call.
  SmallVector<Operation *> releases;

  /// The input whose memory a result takes.
  struct Destination {
    unsigned input;
    bool isRead;
  };
  SmallVector<std::optional<Destination>> destinations;
  OwningOpRef<graph::GraphOp> graph;

  func::FuncOp getFunction() const {
    return position->getParentOfType<func::FuncOp>();
  }
  /// Sets `inputs` to what `ops` use from outside.
  void findInputs();
};

/// Turns parts into graphs, and keeps the reasons for what is left.
class PartImporter {
public:
  explicit PartImporter(const SymbolTable &symbols) : symbols(symbols) {}

  /// Names the ops of `function` that have no entry in `names`.
  void nameStages(func::FuncOp function);
  /// Gives `part` its graph and its destinations. After a failure, `culprit`
  /// is blamed, unless it is null.
  LogicalResult import(Part &part, Operation *culprit);
  /// Starts the reason why `op` is left.
  Diagnostic &blame(Operation *op);

  /// The name of each op's stage, and of its loops where those are not the
  /// op's.
  DenseMap<Operation *, StringAttr> names;
  DenseMap<Operation *, ArrayAttr> loops;
  llvm::MapVector<Operation *, std::optional<Diagnostic>> reasons;

private:
  const SymbolTable &symbols;
};

/// Says which ops may be taken.
using OpFilter = function_ref<bool(Operation *)>;

/// Whether a call may stand in the regions of `op`.
bool mayHoldParts(Operation *op);

/// Whether `op` is faster where it is, even if Weft can take it.
bool isBetterInHost(Operation *op);

/// These add parts that have their graphs.
void findTensorParts(func::FuncOp function, OpFilter isChosen,
                     PartImporter &importer, std::deque<Part> &parts);
void findMemRefParts(func::FuncOp function, OpFilter isChosen,
                     PartImporter &importer, std::deque<Part> &parts);

/// The `tensor.insert_slice` or `materialize_in_destination` whose work the
/// call of `part` can do, by computing this result where that op would put it.
/// Or null. `positions` has the position of each part by its results.
Operation *findInsertion(const Part &part, size_t number,
                         const DenseMap<Value, Operation *> &positions);

/// The views that a part on memrefs can follow.
inline bool isView(Operation *op) {
  return isa_and_present<memref::SubViewOp, memref::CastOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp>(op);
}

/// Writes the ops of a part on memrefs as ops on tensors, and returns the
/// values of its results. `mapping` has the inputs, and gets the `linalg` ops.
SmallVector<Value> rewriteOnTensors(const Part &part,
                                    const SymbolTable &symbols,
                                    IRMapping &mapping, OpBuilder &builder);

/// An `i1`: whether what `part` writes shares no memory with itself or with
/// another input. `arguments` stand for the inputs. Null if that is certain.
Value emitAreApart(const Part &part, ValueRange arguments,
                   ImplicitLocOpBuilder &builder);

} // namespace mlir::weft

#endif // WEFT_LIB_PIPELINES_HOSTS_PARTS_H
