//===- FilePlan.h - The files that a command will write ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_FILEPLAN_H
#define WEFT_TOOLS_RUN_FILEPLAN_H

#include "Common/Tool.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::weft {

/// Follows the reads and writes of a command in their order, before it runs, to
/// find those that would fail or lose something.
class FilePlan {
public:
  explicit FilePlan(const Tool &tool) : tool(tool) {}

  /// Returns whether the file is one that the command writes by then.
  bool read(StringRef path);
  /// `what` is a phrase such as "the checkpoint".
  llvm::Error write(StringRef path, const Twine &what);

private:
  const Tool &tool;
  /// For each file, what it holds that nothing has read yet, if anything.
  llvm::StringMap<std::string> unread;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_FILEPLAN_H
