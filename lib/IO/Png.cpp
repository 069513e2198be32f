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

Expected<Image> weft::decodePng(StringRef bytes) {
  CodecErrors errors;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &errors,
                                           onError, onWarning);
  png_infop info = png_create_info_struct(png);
  llvm::scope_exit destroy(
      [&] { png_destroy_read_struct(&png, &info, nullptr); });
  if (!info)
    return llvm::createStringError("libpng failed to start");

  int passes = 1;
  if (Error error = errors.capture([&] {
        png_set_read_fn(png, &bytes, readBytes);
        png_read_info(png, info);
        // Palettes, transparent colors and depths below 8 become samples.
        png_set_expand(png);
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

  png_uint_32 exifSize = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exifSize, &exif) != 0)
    image.orientation =
        readExifOrientation({reinterpret_cast<const char *>(exif), exifSize});
  return image;
}

Error weft::encodePng(const Image &image, raw_ostream &os) {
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
    png_write_info(png, info);
    if (llvm::sys::IsLittleEndianHost)
      png_set_swap(png);
    png_const_bytep first = image.samples.getBytes().bytes_begin();
    for (int64_t y = 0; y < image.getHeight(); ++y)
      png_write_row(png, first + y * image.getRowBytes());
    png_write_end(png, nullptr);
  });
}
