//===- Extensions.h - What a variant needs of a processor -------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_EXTENSIONS_H
#define WEFT_SUPPORT_EXTENSIONS_H

#include "Runtime/Library.h"
#include "Support/Processor.h"

#include <array>

namespace mlir::weft {

/// The instruction set extensions of `processor` that compiled code may use.
/// Those that only an intrinsic reaches are left out: virtual machines hide
/// them freely.
SmallVector<StringRef> getUsedExtensions(const Processor &processor);

/// The same as the `needs` of a `WeftVariant`.
std::array<uint64_t, WeftNumSources> getNeededBits(const Processor &processor);

} // namespace mlir::weft

#endif // WEFT_SUPPORT_EXTENSIONS_H
