//===- Image.cpp - Pictures, and how they map to tensors ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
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

/// Whether elements hold a file's own numbers, such as labels or depths, and
/// not levels from black to white.
static bool holdsNumbers(ElementType type) {
  return !type.isFloat() && type.getBytes() > 1 &&
         type != ElementType::getUI16();
}

namespace {
/// Converts between elements and levels from 0 (black) to 1 (white).
struct Scale {
  static Scale of(ElementType type) {
    if (type.isFloat())
      return {0, 1};
    return {type.getMin().roundToDouble(type.isSigned()),
            type.getMax().roundToDouble(type.isSigned())};
  }

  double get(const Tensor &tensor, int64_t index) const {
    ElementType type = tensor.getElementType();
    uint64_t bits = tensor.getBits(index);
    double value = type.isFloat() ? tensor.getFloat(index)
                   : type.isSigned()
                       ? double(llvm::SignExtend64(bits, type.getBytes() * 8))
                       : double(bits);
    double level = (value - black) / (white - black);
    return std::isnan(level) ? 0 : std::clamp(level, 0.0, 1.0);
  }

  void set(Tensor &tensor, int64_t index, double level) const {
    if (tensor.getElementType().isFloat())
      return tensor.setFloat(index, level);
    tensor.setBits(index,
                   std::lround(level * (white - black)) + int64_t(black));
  }

  double black, white;
};
} // namespace

/// Copies a picture between layouts, element types and sets of channels.
static void copyPixels(const Tensor &source, const Layout &from, Scale in,
                       Tensor &target, const Layout &to, Scale out) {
  // ITU-R BT.601, as in JPEG.
  constexpr std::array<double, 3> lumaWeights = {0.299, 0.587, 0.114};
  for (int64_t y = 0; y < to.rows.extent; ++y) {
    for (int64_t x = 0; x < to.columns.extent; ++x) {
      auto get = [&](int64_t c) { return in.get(source, from.at(y, x, c)); };
      auto set = [&](int64_t c, double level) {
        out.set(target, to.at(y, x, c), level);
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

/// A sharpened edge overshoots, and a highlight may be very bright. But many
/// samples this far out are on another scale.
static Error checkLevels(const Tensor &tensor) {
  constexpr double maxOvershoot = 3, maxShare = 0.01;
  double least = HUGE_VAL, most = -HUGE_VAL, numFar = 0;
  for (int64_t i : llvm::seq(tensor.getNumElements())) {
    double value = tensor.getFloat(i);
    if (!std::isfinite(value))
      continue;
    least = std::min(least, value);
    most = std::max(most, value);
    numFar += value < -maxOvershoot || value > 1 + maxOvershoot;
  }
  if (numFar <= maxShare * double(tensor.getNumElements()))
    return Error::success();
  return createStringError(
      "its values run from %g to %g, but a picture of floats goes from 0 to 1, "
      "not to 255; scale or clamp them, or write a .npy file",
      least, most);
}

/// Returns the first element that `type` cannot hold.
static std::optional<llvm::APSInt> findMisfit(const Tensor &tensor,
                                              ElementType type) {
  for (int64_t i : llvm::seq(tensor.getNumElements()))
    if (llvm::APSInt value = tensor.getInteger(i); !type.canHold(value))
      return value;
  return std::nullopt;
}

bool weft::needsDepth(const Tensor &tensor, bool wasDeep) {
  ElementType type = tensor.getElementType();
  if (holdsNumbers(type))
    return wasDeep || findMisfit(tensor, ElementType::getUI8());
  return type.isFloat() ? wasDeep : type.getBytes() == 2;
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
  Expected<Tensor> tensor = Tensor::allocate(
      holdsNumbers(type) ? ElementType::getUI16() : type, shape);
  if (!tensor)
    return tensor;
  Layout to(*tensor, isPlanar(nodeShape));
  Scale in = Scale::of(image.samples.getElementType());
  if (!holdsNumbers(type)) {
    copyPixels(image.samples, from, in, *tensor, to, Scale::of(type));
    return tensor;
  }
  if (image.indices && to.channels.extent == 1) {
    Layout labels(*image.indices, /*planar=*/false);
    labels.turnUpright(image.orientation);
    copyPixels(*image.indices, labels, in, *tensor, to, in);
  } else {
    copyPixels(image.samples, from, in, *tensor, to,
               {0, in.white / image.stretch});
  }
  return tensor->convertTo(type);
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

  ElementType type = tensor.getElementType();
  if (Error error = type.isFloat() ? checkLevels(tensor) : Error::success())
    return std::move(error);
  if (auto misfit =
          holdsNumbers(type) ? findMisfit(tensor, sampleType) : std::nullopt)
    return createStringError("the value " + toString(*misfit, 10) +
                             " does not fit the file, which holds 0 to " +
                             toString(sampleType.getMax(), 10) +
                             "; scale the values, or write a .npy file");

  Expected<Tensor> samples =
      Tensor::allocate(sampleType, {from.rows.extent, from.columns.extent,
                                    from.channels.extent});
  if (!samples)
    return samples.takeError();
  copyPixels(tensor, from, Scale::of(holdsNumbers(type) ? sampleType : type),
             *samples, Layout(*samples, /*planar=*/false),
             Scale::of(sampleType));
  return Image{std::move(*samples)};
}
