//===- Errors.h - Diagnostics as values -------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CAPI_ERRORS_H
#define WEFT_LIB_CAPI_ERRORS_H

#include "mlir/IR/Diagnostics.h"
#include "weft-c/Weft.h"

#include <string>
#include <vector>

struct WeftError {
  WeftErrorCode code;
  std::string message;
};

namespace mlir::weft::capi {

/// An error that has no location.
WeftError *makeError(WeftErrorCode code, const Twine &text);

inline WeftError *invalidArgument(const Twine &text) {
  return makeError(WeftErrorInvalidArgument, text);
}

/// Collects the diagnostics of a call, which may arise under a lock and on
/// another thread, so that the caller gets them under neither.
class Messages {
public:
  Messages(WeftMessageCallback callback, void *userData)
      : callback(callback), userData(userData) {}

  void add(Diagnostic &diagnostic);

  /// Ends a call: delivers the remarks and warnings, and returns the errors as
  /// one, or null if `code` is `WeftErrorNone`.
  WeftError *finish(WeftErrorCode code);

private:
  WeftMessageCallback callback;
  void *userData;
  std::vector<std::string> errors;
  std::vector<std::pair<WeftSeverity, std::string>> others;
};

} // namespace mlir::weft::capi

#endif // WEFT_LIB_CAPI_ERRORS_H
