//===- Diagnostics.h - Handle one thread's diagnostics --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_DIAGNOSTICS_H
#define WEFT_SUPPORT_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Threading.h"

namespace mlir::weft {

/// Takes the diagnostics of the thread that creates it, and by default drops
/// them. A context's handlers are shared, and a host may be running other
/// passes on it.
class ThreadDiagnosticHandler {
public:
  explicit ThreadDiagnosticHandler(
      MLIRContext *context, std::function<void(Diagnostic &)> take = nullptr)
      : handler(context, [owner = llvm::get_threadid(),
                          take = std::move(take)](Diagnostic &diagnostic) {
          if (llvm::get_threadid() != owner)
            return failure();
          if (take)
            take(diagnostic);
          return success();
        }) {}

private:
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::weft

#endif // WEFT_SUPPORT_DIAGNOSTICS_H
