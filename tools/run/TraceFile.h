//===- TraceFile.h - Traces as JSON and as pictures -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_TRACEFILE_H
#define WEFT_TOOLS_RUN_TRACEFILE_H

#include "Session/Session.h"

namespace mlir::weft {

/// Refuses a name that ends in neither `.json` nor `.svg`.
llvm::Error checkTraceFile(StringRef path);

/// Writes Chrome's trace events, or draws a panel for each stage and update.
llvm::Error writeTraceFile(StringRef path, const Trace &trace);

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_TRACEFILE_H
