//===- Windows.h - Windows that slide over images ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPS_WINDOWS_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPS_WINDOWS_H

#include "Builders.h"

#include <array>

namespace mlir::weft::tensorflow {

/// How the windows of a convolution or a pooling lie along one dimension.
struct Window {
  /// One of the windows that cover a position of the input, and that position
  /// within it, which is below `getReach()`, and may lie beyond its last tap.
  struct Cover {
    AffineExpr window, offset;
  };

  /// The distance from the first tap to the last, plus 1.
  int64_t getSpan() const { return (size - 1) * dilation + 1; }
  /// The position in the padded input that a window's tap reads.
  AffineExpr getPosition(AffineExpr window, AffineExpr tap) const {
    return window * stride + tap * dilation;
  }

  /// A gradient gathers from the windows that cover each position, so that it
  /// needs no scatter. This adds a loop over them, unless there is only one.
  /// `window` is a subscript of what `Windows::padOutput` gives.
  Cover cover(Loops &loops, AffineExpr position, StringRef loopName) const;
  int64_t getNumCovers() const;
  /// Offsets count taps if the stride is 1, and else positions.
  int64_t getOffsetsPerTap() const { return stride == 1 ? 1 : dilation; }
  int64_t getReach() const { return getNumCovers() * stride; }
  /// The number of windows that `cover` may name before the first.
  int64_t getLead() const;

  int64_t input, size, stride, dilation;
  int64_t before = 0, after = 0, output = 0;
};

/// The attributes of an op on a batch of images. Shapes and tensors here have
/// the channels last, whatever the op's `data_format` is.
class Windows {
public:
  /// `shape` is the images', in the op's format. `size` is a height and a
  /// width; without it, the attribute `ksize` gives them.
  static FailureOr<Windows> read(OpContext &op, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> size = {});

  /// Reads an input, and reports if it is not what the windows would give.
  FailureOr<Tensor> getOutputLike(unsigned position, int64_t depth) const;
  Tensor getImages(unsigned position) const;
  /// Sets the result, in the op's format.
  LogicalResult finishImages(Tensor images) const;

  Tensor padInput(Tensor images, TypedAttr element) const;
  Tensor padInput(Tensor images) const;
  /// Adds zeros for the windows that `Window::cover` names, but that do not
  /// exist.
  Tensor padOutput(Tensor images) const;

  /// Adds the loops `n`, `y`, `x` and `c` over the input, or over the output.
  std::array<AffineExpr, 4> loopOverInput(Loops &loops) const;
  std::array<AffineExpr, 4> loopOverOutput(Loops &loops, int64_t depth) const;

  int64_t batch = 0, channels = 0;
  Window rows = {}, columns = {};

private:
  Windows(OpContext &op, bool isChannelsFirst)
      : op(&op), isChannelsFirst(isChannelsFirst) {}

  Shape toChannelsLast(ArrayRef<int64_t> values) const;
  FailureOr<Shape> getSpatialAttr(StringRef name) const;
  LogicalResult readPadding();

  OpContext *op;
  bool isChannelsFirst;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPS_WINDOWS_H
