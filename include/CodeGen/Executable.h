//===- Executable.h - Code that is compiled into this process -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_EXECUTABLE_H
#define WEFT_CODEGEN_EXECUTABLE_H

#include "CodeGen/Options.h"
#include "mlir/IR/BuiltinOps.h"

#include <memory>

struct WeftLasting;

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::weft {

/// A module that is compiled and loaded. Its code lives as long as this object.
class Executable {
public:
  /// Calls a compiled function that takes only pointers, and returns its
  /// integer result.
  using Function = int64_t (*)(void *const *arguments);

  /// An address that takes the place of one of the process's symbols.
  struct Replacement {
    StringRef symbol;
    void *address;
  };

  /// Compiles what `buildToLLVMPipeline` leaves. Only the functions named in
  /// `exports` can be called. Returns null after reporting a diagnostic.
  ///
  /// If `module` still needs the passes in `remaining`, they run only where the
  /// cache lacks their code. It gets the attributes that they give it either
  /// way.
  static std::unique_ptr<Executable>
  compile(ModuleOp module, ArrayRef<std::string> exports,
          const CodeGenOptions &options,
          ArrayRef<Replacement> replacements = {},
          PassManager *remaining = nullptr);
  ~Executable();

  /// The function at this position in `exports`.
  Function getExport(size_t position) const { return functions[position]; }

private:
  Executable();

  llvm::Error load(SmallVector<char, 0> object, size_t numExports,
                   ArrayRef<Replacement> replacements);

  std::unique_ptr<llvm::orc::LLJIT> jit;
  SmallVector<Function> functions;
  WeftLasting *lasting = nullptr;
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_EXECUTABLE_H
