//===- OptLevel.h - How hard LLVM works -----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_OPTLEVEL_H
#define WEFT_CODEGEN_OPTLEVEL_H

#include <cstdint>

namespace mlir::weft {

/// Trades compile time for run time. No level changes a result that the graph
/// does not allow to change.
enum class OptLevel : uint8_t {
  /// No optimization, and the fastest code generator.
  O0,
  /// A few scalar clean-ups.
  O1,
  /// LLVM's standard pipeline, less its vectorizers and partial unrolling.
  O2,
};

} // namespace mlir::weft

#endif // WEFT_CODEGEN_OPTLEVEL_H
