//===- UniqueNames.h - Names for generated symbols ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_UNIQUENAMES_H
#define WEFT_TRANSFORMS_GRAPH_UNIQUENAMES_H

#include "Dialect/Schedule/ScheduleOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::weft {

/// Hands out names that nothing uses. Unlike `SymbolTable`, it also avoids the
/// names of the stages that schedules derive, and those that they misspell.
class UniqueNames {
public:
  explicit UniqueNames(Operation *symbolTable,
                       ArrayRef<schedule::ScheduleOp> schedules = {});

  /// Returns `wanted`, with a number appended if it is taken.
  StringAttr take(const Twine &wanted);

private:
  MLIRContext *context;
  /// For each name that is taken, the last number appended to it.
  llvm::StringMap<unsigned> taken;
};

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_UNIQUENAMES_H
