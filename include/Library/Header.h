//===- Header.h - A library's C header --------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIBRARY_HEADER_H
#define WEFT_LIBRARY_HEADER_H

#include "Library/Interface.h"

namespace mlir::weft {

/// Returns a header, for C99 and C++, that declares and documents `interface`.
/// `processors` are the names of the library's variants.
std::string buildHeader(const Interface &interface,
                        ArrayRef<std::string> processors);

} // namespace mlir::weft

#endif // WEFT_LIBRARY_HEADER_H
