//===- Jpeg.cpp - JPEG files, through libjpeg -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodecErrors.h"
#include "Image.h"

#include "llvm/ADT/ScopeExit.h"

#include <array>
#include <cstdio>

// libjpeg's headers need <cstdio>, and each other, in this order.
#include <jpeglib.h>

#include <jerror.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;

static constexpr int exifMarker = JPEG_APP0 + 1, profileMarker = JPEG_APP0 + 2;
static constexpr int quality = 95;

static void onError(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  static_cast<CodecErrors *>(codec->client_data)
      ->raise(codec->err->msg_code == JWRN_JPEG_EOF ? "it is truncated"
                                                    : message.data());
}

/// libjpeg only warns of missing or damaged data, and makes up pixels for it.
static void onMessage(j_common_ptr codec, int level) {
  bool isWarning = level < 0;
  if (isWarning && !llvm::is_contained({JWRN_ADOBE_XFORM, JWRN_BOGUS_ICC,
                                        JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR,
                                        JWRN_NOT_SEQUENTIAL},
                                       codec->err->msg_code))
    onError(codec);
}

template <typename Codec>
static void routeErrors(Codec &codec, jpeg_error_mgr &manager,
                        CodecErrors &errors) {
  codec.err = jpeg_std_error(&manager);
  codec.client_data = &errors;
  manager.error_exit = onError;
  manager.emit_message = onMessage;
}

static unsigned findOrientation(const jpeg_decompress_struct &codec) {
  for (auto *marker = codec.marker_list; marker; marker = marker->next) {
    StringRef data(reinterpret_cast<const char *>(marker->data),
                   marker->data_length);
    if (data.consume_front(StringRef("Exif\0\0", 6)))
      return readExifOrientation(data);
  }
  return 1;
}

/// Converts without a color profile. JPEG files store 255 for no ink.
static Expected<Tensor> convertCmykToRgb(const Image &cmyk) {
  Expected<Tensor> rgb = Tensor::allocate(
      ElementType::getUI8(), {cmyk.getHeight(), cmyk.getWidth(), 3});
  for (int64_t i = 0; rgb && i < rgb->getNumElements(); ++i) {
    int64_t pixel = i / 3 * 4;
    rgb->setBits(i, llvm::divideNearest(cmyk.samples.getBits(pixel + i % 3) *
                                            cmyk.samples.getBits(pixel + 3),
                                        MAXJSAMPLE));
  }
  return rgb;
}

Expected<Image> weft::decodeJpeg(StringRef bytes) {
  CodecErrors errors;
  jpeg_error_mgr manager{};
  jpeg_decompress_struct codec{};
  routeErrors(codec, manager, errors);
  llvm::scope_exit destroy([&] { jpeg_destroy_decompress(&codec); });

  if (Error error = errors.capture([&] {
        jpeg_create_decompress(&codec);
        jpeg_mem_src(&codec, bytes.bytes_begin(), bytes.size());
        jpeg_save_markers(&codec, exifMarker, UINT16_MAX);
        jpeg_save_markers(&codec, profileMarker, UINT16_MAX);
        jpeg_read_header(&codec, TRUE);
        jpeg_start_decompress(&codec);
      }))
    return std::move(error);
  if (codec.out_color_space == JCS_UNKNOWN)
    return llvm::createStringError("its color space is unknown");
  bool isCmyk = codec.out_color_space == JCS_CMYK;

  Expected<Tensor> samples = Tensor::allocate(
      ElementType::getUI8(),
      {codec.output_height, codec.output_width, codec.output_components});
  if (!samples)
    return samples.takeError();
  Image image{std::move(*samples), findOrientation(codec)};

  if (Error error = errors.capture([&] {
        // That of a CMYK file does not describe the result.
        JOCTET *profile = nullptr;
        unsigned size = 0;
        if (!isCmyk && jpeg_read_icc_profile(&codec, &profile, &size))
          image.profile.assign(profile, profile + size);
        std::free(profile);
        auto *first = reinterpret_cast<JSAMPROW>(image.samples.data());
        while (codec.output_scanline < codec.output_height) {
          JSAMPROW row = first + codec.output_scanline * image.getRowBytes();
          jpeg_read_scanlines(&codec, &row, 1);
        }
        jpeg_finish_decompress(&codec);
      }))
    return std::move(error);

  if (isCmyk)
    if (Error error = convertCmykToRgb(image).moveInto(image.samples))
      return std::move(error);
  return image;
}

namespace {
/// Passes libjpeg's output on to a stream.
struct StreamDestination : jpeg_destination_mgr {
  explicit StreamDestination(raw_ostream &os) : jpeg_destination_mgr{}, os(os) {
    init_destination = [](j_compress_ptr codec) { get(codec).drain(0); };
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      get(codec).drain(capacity);
      return TRUE;
    };
    term_destination = [](j_compress_ptr codec) {
      get(codec).drain(capacity - codec->dest->free_in_buffer);
    };
  }

  static StreamDestination &get(j_compress_ptr codec) {
    return *static_cast<StreamDestination *>(codec->dest);
  }

  void drain(size_t count) {
    os.write(reinterpret_cast<const char *>(buffer.data()), count);
    next_output_byte = buffer.data();
    free_in_buffer = capacity;
  }

  static constexpr size_t capacity = 4096;
  std::array<JOCTET, capacity> buffer{};
  raw_ostream &os;
};
} // namespace

Error weft::encodeJpeg(const Image &image, raw_ostream &os) {
  if (image.getChannels() % 2 == 0)
    return llvm::createStringError("the shape has an alpha channel, which JPEG "
                                   "cannot hold; write a PNG file");
  CodecErrors errors;
  jpeg_error_mgr manager{};
  jpeg_compress_struct codec{};
  routeErrors(codec, manager, errors);
  StreamDestination destination(os);
  llvm::scope_exit destroy([&] { jpeg_destroy_compress(&codec); });

  return errors.capture([&] {
    jpeg_create_compress(&codec);
    codec.dest = &destination;
    codec.image_height = image.getHeight();
    codec.image_width = image.getWidth();
    codec.input_components = static_cast<int>(image.getChannels());
    codec.in_color_space = image.getChannels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, quality, TRUE);
    // Keep the colors at full resolution.
    codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&codec, TRUE);
    if (!image.profile.empty())
      jpeg_write_icc_profile(&codec, StringRef(image.profile).bytes_begin(),
                             image.profile.size());
    // libjpeg only reads the rows, but does not say so.
    auto *first = const_cast<JSAMPROW>(image.samples.getBytes().bytes_begin());
    while (codec.next_scanline < codec.image_height) {
      JSAMPROW row = first + codec.next_scanline * image.getRowBytes();
      jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
  });
}
