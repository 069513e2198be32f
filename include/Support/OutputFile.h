//===- OutputFile.h - Writes a file whole or not at all -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_OUTPUTFILE_H
#define WEFT_SUPPORT_OUTPUTFILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::weft {

/// Finds out, without changing it, whether `writeOutputFile` could write
/// `path`, so that a mistake shows before a long run.
llvm::Error checkOutputFile(StringRef path);

/// Refuses to write one of `inputs`, under any name. `-` is the standard input.
llvm::Error checkIsNoInput(StringRef path, ArrayRef<std::string> inputs);

/// Refuses to write data over a file that is named like a program.
llvm::Error checkIsNoProgram(StringRef path);

/// The same for all spellings of one file's name, whether or not it exists.
std::string getCanonicalPath(StringRef path);

/// Whether writing `path` a second time would lose what came first.
bool isReplacedWhole(StringRef path);

enum class Durability : uint8_t {
  /// The old or the new file outlives the process, however that ends.
  Cached,
  /// One of them outlives a crash of the machine too, and it is the new one
  /// once the call has returned.
  Synced,
};

/// Replaces the file at `path` with what `write` produces, once that is whole.
/// A symbolic link is followed. A pipe or a device cannot be replaced, and is
/// written directly. `-` is the standard output.
llvm::Error
writeOutputFile(StringRef path,
                function_ref<llvm::Error(llvm::raw_fd_ostream &)> write,
                Durability durability = Durability::Cached);

/// Flushes `llvm::outs()`, and returns any error that writing to it has met.
llvm::Error flushStandardOutput();

} // namespace mlir::weft

#endif // WEFT_SUPPORT_OUTPUTFILE_H
