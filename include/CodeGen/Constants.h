//===- Constants.h - Tensors that bypass LLVM -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_CONSTANTS_H
#define WEFT_CODEGEN_CONSTANTS_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::weft {

class ObjectFile;

/// The large constants of modules. They go straight from their
/// attributes into the object file, once each, and so cost LLVM no time and
/// leave the code the same for any weights.
class Constants {
public:
  /// Turns each into a declaration, in the `memref` or the `llvm` dialect.
  void takeFrom(ModuleOp module);
  /// Gives those declarations their final names, in the module's translation.
  void renameIn(llvm::Module &code);
  void addTo(ObjectFile &object) const;

  size_t size() const { return blocks.size(); }
  /// Writes which declaration has which final name.
  void describe(raw_ostream &os) const;

private:
  /// The size of each, by its address.
  llvm::MapVector<const char *, size_t> blocks;
  /// Those that `renameIn` has yet to see, with their positions in `blocks`.
  SmallVector<std::pair<StringAttr, size_t>> declarations;
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_CONSTANTS_H
