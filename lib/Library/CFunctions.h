//===- CFunctions.h - The functions that a header declares ------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_LIBRARY_CFUNCTIONS_H
#define WEFT_LIB_LIBRARY_CFUNCTIONS_H

#include "Library/Interface.h"
#include "Variants.h"

namespace mlir::weft::glue {

/// Defines what `buildHeader` declares. Expects variants that were lowered with
/// `report-failures`, and takes the failure record off their exported entries.
LogicalResult defineCFunctions(const Variants &variants,
                               const Interface &interface);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_LIBRARY_CFUNCTIONS_H
