//===- SourceFile.cpp - Reads .mlir files as editors save them ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/SourceFile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using llvm::MemoryBuffer;

std::unique_ptr<MemoryBuffer>
weft::removeByteOrderMark(std::unique_ptr<MemoryBuffer> file) {
  StringRef text = file->getBuffer();
  ArrayRef<char> bytes(text.data(), text.size());
  std::string converted;
  if (llvm::hasUTF16ByteOrderMark(bytes) &&
      llvm::convertUTF16ToUTF8String(bytes, converted))
    text = converted;
  else if (!text.consume_front("\xEF\xBB\xBF"))
    return file;
  return MemoryBuffer::getMemBufferCopy(text, file->getBufferIdentifier());
}

llvm::Expected<std::unique_ptr<MemoryBuffer>>
weft::readSourceFile(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::createStringError("cannot read '" + path +
                                   "': " + file.getError().message());
  return removeByteOrderMark(std::move(*file));
}
