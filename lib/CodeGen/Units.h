//===- Units.h - Parts of a module that compile alone -----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_UNITS_H
#define WEFT_LIB_CODEGEN_UNITS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::weft {

/// In its unit, a kernel has this name, and its helpers start with it. So equal
/// kernels have equal bitcode, in any program.
constexpr StringLiteral unitPrefix = "weft.unit";

struct Unit {
  std::string bitcode;
  /// What takes the place of `unitPrefix`.
  std::string name;
};

/// Marks each private function that only public ones call, and do not inline.
void markKernels(llvm::Module &module);

/// Moves each marked kernel out of `module`, along with copies of the private
/// functions that it uses. The rest of the module is the last unit. No two are
/// equal.
std::vector<Unit> splitIntoUnits(llvm::Module &module);

Unit toUnit(const llvm::Module &module);

} // namespace mlir::weft

#endif // WEFT_LIB_CODEGEN_UNITS_H
