//===- GlueBuilder.h - What surrounds a library's entries -------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The work is done by the runtime, from the tables in Runtime/Library.h. Only
// those, and the functions that pass them on, are built as LLVM IR.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_LIBRARY_GLUEBUILDER_H
#define WEFT_LIB_LIBRARY_GLUEBUILDER_H

#include "mlir/Support/LLVM.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace mlir::weft::glue {

// These hide MLIR's classes of the same names.
using llvm::Constant;
using llvm::Function;
using llvm::Type;
using llvm::Value;

class GlueBuilder : public llvm::IRBuilder<> {
public:
  explicit GlueBuilder(llvm::Module &module)
      : IRBuilder(module.getContext()), module(module) {}

  /// Starts the body of a private function.
  Function *startFunction(const Twine &name, llvm::FunctionType *type);
  /// The same for a visible one. No other visible symbol may have the name.
  Function *startExport(StringRef name, llvm::FunctionType *type);
  SmallVector<Value *> getArguments() const;

  /// Calls a function of the runtime.
  Value *callRuntime(StringRef name, Type *result, ArrayRef<Value *> arguments);

  Constant *getNull() { return Constant::getNullValue(getPtrTy()); }
  /// A C string. A zero byte in `text` is spelled out.
  Constant *getText(const Twine &text);
  /// The address of constant `words`, which are 64-bit integers or pointers.
  Constant *getTable(ArrayRef<Constant *> words);

private:
  llvm::Module &module;
};

std::string replaceAll(StringRef text, char from, StringRef to);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_LIBRARY_GLUEBUILDER_H
