//===- Png.cpp - PNG files, through libpng --------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodecErrors.h"
#include "Image.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SwapByteOrder.h"

#include <algorithm>
#include <png.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

static void onError(png_structp png, png_const_charp message) {
  static_cast<CodecErrors *>(png_get_error_ptr(png))->raise(message);
}

/// Warnings concern metadata, such as a color profile.
static void onWarning(png_structp, png_const_charp) {}

static void readBytes(png_structp png, png_bytep target, size_t count) {
  StringRef &rest = *static_cast<StringRef *>(png_get_io_ptr(png));
  if (rest.size() < count)
    png_error(png, "it is truncated");
  std::copy_n(rest.bytes_begin(), count, target);
  rest = rest.drop_front(count);
}

static void writeBytes(png_structp png, png_bytep source, size_t count) {
  static_cast<raw_ostream *>(png_get_io_ptr(png))
      ->write(reinterpret_cast<const char *>(source), count);
}

/// libpng sets this limit too, but calls a larger picture invalid.
static Error checkSize(int64_t width, int64_t height) {
  constexpr int64_t maxSide = 1'000'000;
  if (std::max(width, height) <= maxSide)
    return Error::success();
  return llvm::createStringError(
      "it is " + Twine(width) + " pixels wide and " + Twine(height) +
      " high, but the limit for a PNG file is a million each way; use a .npy "
      "file");
}

/// Profiles pass as they are, even those that libpng knows to have flaws.
static void acceptProfiles(png_structp png) {
  png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_benign_errors(png, 1);
}

/// Turns the samples, which are positions in the palette, into colors.
static Error applyPalette(png_structp png, png_infop info, Image &image) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int numColors = 0, numAlphas = 0;
  png_get_PLTE(png, info, &colors, &numColors);
  png_get_tRNS(png, info, &alphas, &numAlphas, nullptr);
  int64_t channels = numAlphas ? 4 : 3;
  Expected<Tensor> samples = Tensor::allocate(
      ElementType::getUI8(), {image.getHeight(), image.getWidth(), channels});
  if (!samples)
    return samples.takeError();
  char *next = samples->data();
  for (int index : image.samples.getBytes().bytes()) {
    png_color color = index < numColors ? colors[index] : png_color{};
    png_byte pixel[] = {color.red, color.green, color.blue,
                        index < numAlphas ? alphas[index] : png_byte(255)};
    next = std::copy_n(pixel, channels, next);
  }
  image.indices = std::exchange(image.samples, std::move(*samples));
  return Error::success();
}

Expected<Image> weft::decodePng(StringRef bytes) {
  CodecErrors errors;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &errors,
                                           onError, onWarning);
  png_infop info = png_create_info_struct(png);
  llvm::scope_exit destroy(
      [&] { png_destroy_read_struct(&png, &info, nullptr); });
  if (!info)
    return llvm::createStringError("libpng failed to start");

  if (Error error = errors.capture([&] {
        png_set_read_fn(png, &bytes, readBytes);
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        acceptProfiles(png);
        png_read_info(png, info);
      }))
    return std::move(error);
  if (Error error = checkSize(png_get_image_width(png, info),
                              png_get_image_height(png, info)))
    return std::move(error);

  bool hasPalette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  int depth = png_get_bit_depth(png, info), passes = 1;
  if (Error error = errors.capture([&] {
        // Transparent colors and depths below 8 become whole samples.
        (hasPalette ? png_set_packing : png_set_expand)(png);
        if (llvm::sys::IsLittleEndianHost)
          png_set_swap(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
      }))
    return std::move(error);

  Expected<Tensor> samples = Tensor::allocate(
      png_get_bit_depth(png, info) == 16 ? ElementType::getUI16()
                                         : ElementType::getUI8(),
      {png_get_image_height(png, info), png_get_image_width(png, info),
       png_get_channels(png, info)});
  if (!samples)
    return samples.takeError();
  Image image{std::move(*samples)};

  if (Error error = errors.capture([&] {
        auto *first = reinterpret_cast<png_bytep>(image.samples.data());
        for (int pass = 0; pass < passes; ++pass)
          for (int64_t y = 0; y < image.getHeight(); ++y)
            png_read_row(png, first + y * image.getRowBytes(), nullptr);
        png_read_end(png, info);
      }))
    return std::move(error);

  if (Error error =
          hasPalette ? applyPalette(png, info, image) : Error::success())
    return std::move(error);
  if (!hasPalette && depth < 8)
    image.stretch = 255 / ((1 << depth) - 1);

  png_charp name = nullptr;
  png_bytep profile = nullptr;
  png_uint_32 profileSize = 0;
  int compression = 0;
  if (png_get_iCCP(png, info, &name, &compression, &profile, &profileSize) != 0)
    image.profile.assign(profile, profile + profileSize);

  png_uint_32 exifSize = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exifSize, &exif) != 0)
    image.orientation =
        readExifOrientation({reinterpret_cast<const char *>(exif), exifSize});
  return image;
}

Error weft::encodePng(const Image &image, raw_ostream &os) {
  if (Error error = checkSize(image.getWidth(), image.getHeight()))
    return error;
  CodecErrors errors;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &errors,
                                            onError, onWarning);
  png_infop info = png_create_info_struct(png);
  llvm::scope_exit destroy([&] { png_destroy_write_struct(&png, &info); });
  if (!info)
    return llvm::createStringError("libpng failed to start");

  return errors.capture([&] {
    constexpr int colorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    int depth = image.samples.getElementType().getBytes() == 2 ? 16 : 8;
    png_set_write_fn(png, &os, writeBytes, [](png_structp) {});
    png_set_IHDR(png, info, image.getWidth(), image.getHeight(), depth,
                 colorTypes[image.getChannels() - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    acceptProfiles(png);
    if (!image.profile.empty())
      png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                   StringRef(image.profile).bytes_begin(),
                   image.profile.size());
    png_write_info(png, info);
    if (llvm::sys::IsLittleEndianHost)
      png_set_swap(png);
    png_const_bytep first = image.samples.getBytes().bytes_begin();
    for (int64_t y = 0; y < image.getHeight(); ++y)
      png_write_row(png, first + y * image.getRowBytes());
    png_write_end(png, nullptr);
  });
}
