//===- ProcessorChoice.h - Which code can run here --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_PROCESSORCHOICE_H
#define WEFT_LIB_CODEGEN_PROCESSORCHOICE_H

#include "Support/Processor.h"
#include "llvm/IR/Module.h"

namespace mlir::weft::glue {

/// The instruction set extensions of `processor` that compiled code may use.
/// Those that only an intrinsic reaches are left out: virtual machines hide
/// them freely.
SmallVector<StringRef> getUsedExtensions(const Processor &processor);

/// Defines `int64_t choose()`, which returns the position of the first of
/// `processors` whose code can run, or else their number.
llvm::Function *defineChoice(llvm::Module &module,
                             ArrayRef<Processor> processors);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_PROCESSORCHOICE_H
