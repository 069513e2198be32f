//===- FilePlan.cpp - The files that a command will write -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FilePlan.h"
#include "Support/OutputFile.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

bool FilePlan::read(StringRef path) {
  auto written = unread.find(getCanonicalPath(path));
  if (written == unread.end())
    return false;
  written->second.clear();
  return true;
}

Error FilePlan::write(StringRef path, const Twine &what) {
  if (Error error = tool.checkOutput(path))
    return error;
  if (Error error = checkIsNoProgram(path))
    return error;
  if (!isReplacedWhole(path))
    return Error::success();
  std::string lost = std::exchange(unread[getCanonicalPath(path)], what.str());
  if (lost.empty())
    return Error::success();
  return llvm::createStringError("cannot write '" + path + "': " + what +
                                 " would replace " + lost +
                                 "; give each its own file");
}
