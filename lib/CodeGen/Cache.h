//===- Cache.h - Machine code that is kept on disk --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_CACHE_H
#define WEFT_LIB_CODEGEN_CACHE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include "CodeGen/OptLevel.h"
#include "Support/Processor.h"

#include <atomic>
#include <optional>
#include <string>

namespace mlir::weft {

/// A folder of objects by key, which any number of threads and processes share.
/// Nothing that goes wrong with it is an error: the object is compiled again.
class Cache {
public:
  /// Uses the folder that the environment names, unless `isWanted` is false.
  explicit Cache(bool isWanted);
  /// Prunes the folder to its size.
  ~Cache();

  /// `key` must cover all that decides the object, but for the compiler's
  /// build.
  std::optional<std::string> load(StringRef key) const;
  void store(StringRef key, StringRef object);

private:
  std::string getPath(StringRef key) const;

  /// Empty if there is no cache.
  std::string folder;
  uint64_t maxBytes = 0;
  std::atomic<uint64_t> storedBytes = 0;
};

/// A collision-resistant hash of `parts`, in hexadecimal.
std::string getDigest(ArrayRef<StringRef> parts);

/// The key of what `source` compiles to.
std::string getCodeKey(StringRef source, const Processor &processor,
                       OptLevel level);

} // namespace mlir::weft

#endif // WEFT_LIB_CODEGEN_CACHE_H
