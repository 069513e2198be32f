//===- Image.cpp - Pictures, and how they map to tensors ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <array>
#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

namespace {
/// Where the samples of a picture lie among a tensor's elements.
struct Layout {
  /// An extent and a stride.
  struct Axis {
    int64_t extent;
    int64_t stride;
  };

  Layout(const Tensor &tensor, bool planar) {
    SmallVector<int64_t> strides = tensor.getStrides();
    auto getAxis = [&](unsigned dim) {
      return Axis{tensor.getShape()[dim], strides[dim]};
    };
    rows = getAxis(planar ? 1 : 0);
    columns = getAxis(planar ? 2 : 1);
    if (strides.size() == 3)
      channels = getAxis(planar ? 0 : 2);
  }

  void reverse(Axis &axis) {
    origin += (axis.extent - 1) * axis.stride;
    axis.stride = -axis.stride;
  }

  void turnUpright(unsigned orientation) {
    if (llvm::is_contained({2U, 3U, 7U, 8U}, orientation))
      reverse(columns);
    if (llvm::is_contained({3U, 4U, 6U, 7U}, orientation))
      reverse(rows);
    if (orientation >= 5)
      std::swap(rows, columns);
  }

  int64_t at(int64_t row, int64_t column, int64_t channel) const {
    return origin + row * rows.stride + column * columns.stride +
           channel * channels.stride;
  }

  bool hasColor() const { return channels.extent >= 3; }
  bool hasAlpha() const { return channels.extent % 2 == 0; }

  int64_t origin = 0;
  Axis rows{}, columns{}, channels{1, 0};
};
} // namespace

static bool isPlanar(ArrayRef<int64_t> nodeShape) {
  return nodeShape.size() == 3 &&
         (nodeShape[0] == 1 || nodeShape[0] == 3 || nodeShape[0] == 4);
}

static Error checkChannels(int64_t count, ArrayRef<int64_t> shape) {
  if (ShapedType::isDynamic(count) || (count >= 1 && count <= 4))
    return Error::success();
  return createStringError(
      "the shape " + formatShape(shape) +
      " is not an image's: the last extent must be 1 to 4 channels, unless "
      "the first is declared as 1, 3 or 4");
}

Error weft::checkImageShape(ArrayRef<int64_t> nodeShape) {
  if (nodeShape.size() == 2 || isPlanar(nodeShape))
    return Error::success();
  if (nodeShape.size() == 3)
    return checkChannels(nodeShape[2], nodeShape);
  return createStringError(
      "the shape " + formatShape(nodeShape) +
      " is not an image's, whose rank is 2 or 3, or 4 for a "
      "batch of one");
}

unsigned weft::readExifOrientation(StringRef exif) {
  constexpr uint16_t orientationTag = 0x0112;
  constexpr uint64_t fieldBytes = 12;
  // Reading past the end gives zeros.
  llvm::DataExtractor data(exif, /*IsLittleEndian=*/exif.starts_with("II"),
                           /*AddressSize=*/4);
  auto read = [&](uint64_t offset, uint32_t bytes) {
    return data.getUnsigned(&offset, bytes);
  };
  uint64_t directory = read(4, 4);
  for (uint64_t i = 0, e = read(directory, 2); i < e; ++i) {
    uint64_t field = directory + 2 + i * fieldBytes;
    uint64_t value = read(field + 8, 2);
    if (read(field, 2) == orientationTag && value >= 1 && value <= 8)
      return value;
  }
  return 1;
}

//===----------------------------------------------------------------------===//
// Samples
//===----------------------------------------------------------------------===//

/// The bits that an integer type spends on its range.
static uint64_t getRangeMask(ElementType type) {
  return type.isBool() ? 1
                       : llvm::maskTrailingOnes<uint64_t>(type.getBytes() * 8);
}

/// Flipping these bits maps an integer type's lowest value to zero.
static uint64_t getSignMask(ElementType type) {
  return type.isSigned() ? getRangeMask(type) / 2 + 1 : 0;
}

/// Returns an element on the scale from 0 (black) to 1 (white).
static double getLevel(const Tensor &tensor, int64_t index) {
  ElementType type = tensor.getElementType();
  if (type.isFloat()) {
    double value = tensor.getFloat(index);
    return std::isnan(value) ? 0 : std::clamp(value, 0.0, 1.0);
  }
  return static_cast<double>(tensor.getBits(index) ^ getSignMask(type)) /
         static_cast<double>(getRangeMask(type));
}

static void setLevel(Tensor &tensor, int64_t index, double level) {
  ElementType type = tensor.getElementType();
  if (type.isFloat())
    return tensor.setFloat(index, level);
  // No file has more than 16 bits, and a double cannot count to 2^64.
  uint64_t steps = std::min<uint64_t>(getRangeMask(type), UINT16_MAX);
  uint64_t step = std::lround(level * static_cast<double>(steps));
  tensor.setBits(index,
                 (step * (getRangeMask(type) / steps)) ^ getSignMask(type));
}

/// Copies a picture between layouts, element types and sets of channels.
static void copyPixels(const Tensor &source, const Layout &from, Tensor &target,
                       const Layout &to) {
  // ITU-R BT.601, as in JPEG.
  constexpr std::array<double, 3> lumaWeights = {0.299, 0.587, 0.114};
  for (int64_t y = 0; y < to.rows.extent; ++y) {
    for (int64_t x = 0; x < to.columns.extent; ++x) {
      auto get = [&](int64_t c) { return getLevel(source, from.at(y, x, c)); };
      auto set = [&](int64_t c, double level) {
        setLevel(target, to.at(y, x, c), level);
      };
      if (to.hasColor())
        for (int64_t c = 0; c < 3; ++c)
          set(c, get(from.hasColor() ? c : 0));
      else if (from.hasColor())
        set(0, lumaWeights[0] * get(0) + lumaWeights[1] * get(1) +
                   lumaWeights[2] * get(2));
      else
        set(0, get(0));
      if (to.hasAlpha())
        set(to.channels.extent - 1,
            from.hasAlpha() ? get(from.channels.extent - 1) : 1.0);
    }
  }
}

Expected<Tensor> weft::imageToTensor(const Image &image, ElementType type,
                                     ArrayRef<int64_t> nodeShape) {
  if (Error error = checkImageShape(nodeShape))
    return std::move(error);
  Layout from(image.samples, /*planar=*/false);
  from.turnUpright(image.orientation);

  SmallVector<int64_t> shape = {from.rows.extent, from.columns.extent};
  if (isPlanar(nodeShape))
    shape.insert(shape.begin(), nodeShape[0]);
  else if (nodeShape.size() == 3)
    shape.push_back(ShapedType::isDynamic(nodeShape[2]) ? image.getChannels()
                                                        : nodeShape[2]);
  Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (tensor)
    copyPixels(image.samples, from, *tensor,
               Layout(*tensor, isPlanar(nodeShape)));
  return tensor;
}

Expected<Image> weft::tensorToImage(const Tensor &tensor,
                                    ArrayRef<int64_t> nodeShape,
                                    ElementType sampleType) {
  if (Error error = checkImageShape(nodeShape))
    return std::move(error);
  Layout from(tensor, isPlanar(nodeShape));
  if (Error error = checkChannels(from.channels.extent, tensor.getShape()))
    return std::move(error);
  if (tensor.getNumElements() == 0 || !llvm::isInt<32>(from.rows.extent) ||
      !llvm::isInt<32>(from.columns.extent))
    return createStringError("no image file can have the shape " +
                             formatShape(tensor.getShape()));

  Expected<Tensor> samples =
      Tensor::allocate(sampleType, {from.rows.extent, from.columns.extent,
                                    from.channels.extent});
  if (!samples)
    return samples.takeError();
  copyPixels(tensor, from, *samples, Layout(*samples, /*planar=*/false));
  return Image{std::move(*samples)};
}
