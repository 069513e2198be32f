//===- Strides.cpp - Copies of strided elements and of boxes --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/Strides.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft;

size_t weft::countDenseDims(ArrayRef<int64_t> shape, const int64_t *strides) {
  size_t outer = strides ? shape.size() : 0;
  for (int64_t dense = 1;
       outer > 0 && (shape[outer - 1] == 1 || strides[outer - 1] == dense);
       --outer)
    dense *= shape[outer - 1];
  return shape.size() - outer;
}

namespace {
/// One dimension of a copy, with its strides in bytes.
struct Axis {
  int64_t extent = 1, from = 0, to = 0;
};
} // namespace

/// Copies blocks of `bytes`, or of `knownBytes` unless that is 0. It goes in
/// squares, so that a transposed source is read in whole cache lines.
template <size_t knownBytes>
static void copyPlane(const char *source, char *target, Axis rows, Axis columns,
                      size_t bytes) {
  constexpr int64_t side = 32;
  int64_t width =
      std::abs(rows.from) < std::abs(columns.from) ? side : columns.extent;
  for (int64_t top = 0; top < rows.extent; top += side)
    for (int64_t left = 0; left < columns.extent; left += width)
      for (int64_t y = top; y < std::min(top + side, rows.extent); ++y)
        for (int64_t x = left, end = std::min(left + width, columns.extent);
             x < end; ++x)
          std::memcpy(target + y * rows.to + x * columns.to,
                      source + y * rows.from + x * columns.from,
                      knownBytes ? knownBytes : bytes);
}

void weft::copyStrided(Direction direction, char *strided,
                       const int64_t *strides, Tensor &dense) {
  ArrayRef<int64_t> shape = dense.getShape();
  size_t denseDims = countDenseDims(shape, strides);
  int64_t elementBytes = dense.getElementType().getBytes();
  int64_t bytes =
      elementBytes * ShapedType::getNumElements(shape.take_back(denseDims));
  SmallVector<Axis> axes(2);
  for (auto [dim, extent, stride] : llvm::enumerate(shape, dense.getStrides()))
    if (dim + denseDims < shape.size() && extent > 1)
      axes.push_back(
          {extent, strides[dim] * elementBytes, stride * elementBytes});
  char *source = strided, *target = dense.data();
  if (direction == Direction::Scatter) {
    std::swap(source, target);
    for (Axis &axis : axes)
      std::swap(axis.from, axis.to);
  }

  // The plane has the closest neighbours of each side, the longer way inside.
  Axis columns = axes.pop_back_val();
  Axis *closest = llvm::min_element(axes, [](Axis lhs, Axis rhs) {
    return std::pair(lhs.extent == 1, std::abs(lhs.from)) <
           std::pair(rhs.extent == 1, std::abs(rhs.from));
  });
  Axis rows = std::exchange(*closest, {});
  constexpr int64_t minColumns = 8;
  if (columns.extent < minColumns && rows.extent > columns.extent)
    std::swap(rows, columns);
  auto *copy = bytes == 1   ? copyPlane<1>
               : bytes == 2 ? copyPlane<2>
               : bytes == 3 ? copyPlane<3>
               : bytes == 4 ? copyPlane<4>
               : bytes == 8 ? copyPlane<8>
                            : copyPlane<0>;

  int64_t numPlanes = 1;
  for (Axis axis : axes)
    numPlanes *= axis.extent;
  for (int64_t plane : llvm::seq(numPlanes)) {
    int64_t from = 0, to = 0;
    for (Axis axis : llvm::reverse(axes)) {
      from += plane % axis.extent * axis.from;
      to += plane % axis.extent * axis.to;
      plane /= axis.extent;
    }
    copy(source + from, target + to, rows, columns, bytes);
  }
}

static char *findCorner(Tensor &tensor, ArrayRef<int64_t> origin) {
  int64_t offset = 0;
  for (auto [start, stride] : llvm::zip_equal(origin, tensor.getStrides()))
    offset += start * stride;
  return tensor.data() + offset * tensor.getElementType().getBytes();
}

llvm::Expected<Tensor> weft::crop(Tensor &tensor, const TensorBox &box) {
  llvm::Expected<Tensor> part =
      Tensor::allocate(tensor.getElementType(), box.shape);
  if (part && part->getNumElements() > 0)
    copyStrided(Direction::Gather, findCorner(tensor, box.origin),
                tensor.getStrides().data(), *part);
  return part;
}

void weft::paste(Tensor &part, Tensor &tensor, ArrayRef<int64_t> origin) {
  if (part.getNumElements() > 0)
    copyStrided(Direction::Scatter, findCorner(tensor, origin),
                tensor.getStrides().data(), part);
}

std::string TensorBox::str() const {
  SmallVector<std::string> ranges;
  for (auto [start, extent] : llvm::zip_equal(origin, shape))
    ranges.push_back(std::to_string(start) + ":" +
                     std::to_string(start + extent));
  return "[" + llvm::join(ranges, ", ") + "]";
}
