//===- CodecErrors.h - Catches the errors of C libraries ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_IO_CODECERRORS_H
#define WEFT_LIB_IO_CODECERRORS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <csetjmp>
#include <string>

namespace mlir::weft {

/// libpng and libjpeg report an error through a callback that must not return.
/// This class turns that into an `llvm::Error`.
class CodecErrors {
public:
  /// Runs `calls`, which may be left at any library call, and so must own
  /// nothing that has a destructor.
  llvm::Error capture(function_ref<void()> calls) {
    if (setjmp(target) != 0)
      return llvm::createStringError(message);
    calls();
    return llvm::Error::success();
  }

  /// Leaves the running `capture`.
  [[noreturn]] void raise(const char *reason) {
    message = reason;
    std::longjmp(target, 1);
  }

private:
  std::jmp_buf target{};
  std::string message;
};

} // namespace mlir::weft

#endif // WEFT_LIB_IO_CODECERRORS_H
