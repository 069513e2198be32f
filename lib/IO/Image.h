//===- Image.h - Pictures, and how they map to tensors --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_IO_IMAGE_H
#define WEFT_LIB_IO_IMAGE_H

#include "IO/Tensor.h"

namespace mlir::weft {

/// A picture as its file holds it.
struct Image {
  /// `ui8` or `ui16` samples by row, column and channel. The channels are gray;
  /// gray and alpha; RGB; or RGB and alpha.
  Tensor samples;
  /// How to turn the samples upright: Exif's code, from 1 to 8.
  unsigned orientation = 1;
  /// An ICC profile, or nothing.
  std::string profile = "";
  /// What the file's own numbers were multiplied by, if they have under 8 bits.
  unsigned stretch = 1;
  /// If the file has a palette, its own numbers, as one channel of `ui8`.
  std::optional<Tensor> indices = std::nullopt;

  int64_t getHeight() const { return samples.getShape()[0]; }
  int64_t getWidth() const { return samples.getShape()[1]; }
  int64_t getChannels() const { return samples.getShape()[2]; }
  bool hasColor() const { return getChannels() >= 3; }
  int64_t getRowBytes() const {
    return getWidth() * getChannels() * samples.getElementType().getBytes();
  }
};

/// Returns the orientation in an Exif block that starts with its TIFF header,
/// or 1 if it gives none.
unsigned readExifOrientation(StringRef exif);

/// Checks that a tensor of this possibly dynamic shape may be an image.
llvm::Error checkImageShape(ArrayRef<int64_t> nodeShape);

/// Turns the image upright and gives it the elements, the layout and the
/// channels of a node. The node's height and width are not checked.
llvm::Expected<Tensor> imageToTensor(const Image &image, ElementType type,
                                     ArrayRef<int64_t> nodeShape);

/// Whether a file should give 16 bits to `tensor`, which was computed from such
/// a file or not.
bool needsDepth(const Tensor &tensor, bool wasDeep);

/// The inverse of `imageToTensor`, with samples of `sampleType`.
llvm::Expected<Image> tensorToImage(const Tensor &tensor,
                                    ArrayRef<int64_t> nodeShape,
                                    ElementType sampleType);

constexpr llvm::StringLiteral pngMagic = "\x89PNG";
llvm::Expected<Image> decodePng(StringRef bytes);
llvm::Error encodePng(const Image &image, raw_ostream &os);

constexpr llvm::StringLiteral jpegMagic = "\xFF\xD8\xFF";
llvm::Expected<Image> decodeJpeg(StringRef bytes);
/// The samples must be `ui8`.
llvm::Error encodeJpeg(const Image &image, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_LIB_IO_IMAGE_H
