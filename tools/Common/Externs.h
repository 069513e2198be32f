//===- Externs.h - Libraries with the functions of extern stages ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_EXTERNS_H
#define WEFT_TOOLS_COMMON_EXTERNS_H

#include "Common/Flags.h"
#include "Session/SessionOptions.h"

namespace mlir::weft {

/// Adds `--link`, which loads a shared library for `options` to search.
void addLinkFlag(Flags &flags, SessionOptions &options);

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_EXTERNS_H
