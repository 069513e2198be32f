//===- Backend.h - From the LLVM dialect to machine code ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_BACKEND_H
#define WEFT_CODEGEN_BACKEND_H

#include "CodeGen/OptLevel.h"
#include "Support/Processor.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::weft {

class Constants;

/// Generates position-independent code for one processor. The JIT
/// and the ahead-of-time compiler share it.
class Backend {
public:
  static llvm::Expected<std::unique_ptr<Backend>>
  create(const Processor &processor, OptLevel level);
  ~Backend();

  /// Translates what `buildToLLVMPipeline` leaves. Returns null after reporting
  /// a diagnostic. Large constants go to `constants`, unless that is null.
  std::unique_ptr<llvm::Module> translate(ModuleOp module,
                                          llvm::LLVMContext &context,
                                          Constants *constants) const;

  void optimize(llvm::Module &module) const;

  /// Returns the contents of an object file or of an assembly file.
  llvm::Expected<SmallVector<char, 0>> emit(llvm::Module &module,
                                            llvm::CodeGenFileType type) const;

private:
  Backend(std::unique_ptr<llvm::TargetMachine> machine, OptLevel level);

  std::unique_ptr<llvm::TargetMachine> machine;
  OptLevel level;
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_BACKEND_H
