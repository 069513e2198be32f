//===- Bundle.h - TensorFlow's checkpoints ----------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLE_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLE_H

#include "Tensors.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <map>

namespace mlir::weft::tensorflow {

/// A file, or a tensor in one, that is not there. Other errors mean damage.
struct MissingError final : llvm::ErrorInfo<MissingError, llvm::StringError> {
  explicit MissingError(const Twine &message)
      : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static char ID; // NOLINT(readability-identifier-naming): LLVM's name.
};

/// The files PREFIX.index and PREFIX.data-I-of-N, each read once it is needed.
class Bundle {
public:
  Bundle(llvm::vfs::FileSystem &files, StringRef prefix)
      : files(files), prefix(prefix), indexPath(this->prefix + ".index") {}

  /// Returns the bytes of the tensor `key`, which must have `type`. With a
  /// `slice`, as in "10 4 0,5:-", only that part of it must.
  llvm::Expected<std::string> read(StringRef key, StringRef slice,
                                   RankedTensorType type);

  /// The paths that have been looked for.
  auto getPaths() const { return llvm::make_first_range(buffers); }

private:
  llvm::Expected<StringRef> open(const std::string &path);
  llvm::Error readIndex();
  llvm::Expected<proto::BundleEntry> find(StringRef key, StringRef name);
  llvm::Expected<StringRef> getData(const proto::BundleEntry &entry,
                                    StringRef name, int64_t size);

  llvm::vfs::FileSystem &files;
  std::string prefix, indexPath;
  std::map<std::string, std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::optional<llvm::StringMap<StringRef>> index;
  int numShards = 0;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_BUNDLE_H
