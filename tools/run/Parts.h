//===- Parts.h - Feeds of which windows read only parts -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_PARTS_H
#define WEFT_TOOLS_RUN_PARTS_H

#include "IO/ArrayFile.h"
#include "IO/TensorFile.h"
#include "Session/Session.h"

namespace mlir::weft {

/// Reads `ORIGIN/WHOLE`, such as `8,16/100,120`. The box's shape is the whole.
llvm::Expected<TensorBox> parseFrame(StringRef text);

/// Reads ranges as NumPy writes them, such as `0:10,50:`, for a tensor of the
/// shape `whole`.
llvm::Expected<TensorBox> parseWindow(StringRef text, ArrayRef<int64_t> whole);

/// The feeds of a step with windows. Of a `.npy` file, only what is needed is
/// read.
class PartFeeds {
public:
  /// `text` is as in `--feed`, or empty if there is only a `frame`.
  llvm::Error add(const Endpoint &node, StringRef name, StringRef text,
                  std::optional<TensorBox> frame, PictureTraits &pictures);

  /// Enough for a query.
  SmallVector<Feed> describe() const;

  /// The memory that reading the files takes, and which feed takes most of it.
  std::pair<double, size_t> countBytes(const Needs &needs) const;

  /// The results last until the next call of this or of `release`.
  llvm::Expected<SmallVector<Feed>> read(const Needs &needs);
  void release();

private:
  struct Source {
    StringRef name;
    ElementType type;
    std::unique_ptr<ArrayReader> file;
    Tensor value;
    /// The origin of `value`, and the extents of the whole.
    TensorBox frame;
  };
  std::deque<Source> sources;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_PARTS_H
