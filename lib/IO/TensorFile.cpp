//===- TensorFile.cpp - Tensors in .npy, PNG and JPEG files ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/TensorFile.h"

#include "Image.h"
#include "Npy.h"
#include "Support/OutputFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static Error explain(StringRef verb, StringRef path, Error cause) {
  return createStringError("cannot " + verb + " '" + path +
                           "': " + toString(std::move(cause)));
}

/// Whether a tensor of this shape may be a batch of one image.
static bool isBatch(ArrayRef<int64_t> shape) {
  return shape.size() == 4 &&
         (shape[0] == 1 || ShapedType::isDynamic(shape[0]));
}

static ArrayRef<int64_t> dropBatch(ArrayRef<int64_t> shape) {
  return isBatch(shape) ? shape.drop_front() : shape;
}

static Expected<Tensor> copyWithShape(const Tensor &tensor,
                                      ArrayRef<int64_t> shape) {
  Expected<Tensor> copy = Tensor::allocate(tensor.getElementType(), shape);
  if (copy)
    llvm::copy(tensor.getBytes(), copy->data());
  return copy;
}

static Expected<Tensor> fromImage(const Image &image, ElementType type,
                                  DeclaredShape nodeShape) {
  if (!nodeShape)
    return imageToTensor(image, type,
                         SmallVector<int64_t>(3, ShapedType::kDynamic));
  Expected<Tensor> tensor = imageToTensor(image, type, dropBatch(*nodeShape));
  if (!tensor || !isBatch(*nodeShape))
    return tensor;
  SmallVector<int64_t> shape = {1};
  llvm::append_range(shape, tensor->getShape());
  return copyWithShape(*tensor, shape);
}

static Expected<Image> toImage(const Tensor &tensor, DeclaredShape nodeShape,
                               ElementType sampleType) {
  ArrayRef<int64_t> shape = tensor.getShape();
  SmallVector<int64_t> unknown(shape.size(), ShapedType::kDynamic);
  ArrayRef<int64_t> declared = nodeShape.value_or(unknown);
  if (shape.size() != 4)
    return tensorToImage(tensor, declared, sampleType);
  if (!isBatch(shape))
    return checkImageShape(shape);
  Expected<Tensor> only = copyWithShape(tensor, shape.drop_front());
  if (!only)
    return only.takeError();
  return tensorToImage(*only, declared.drop_front(), sampleType);
}

static Expected<Tensor> decode(StringRef bytes, ElementType imageType,
                               DeclaredShape nodeShape,
                               PictureTraits *pictures) {
  if (bytes.starts_with(npyMagic))
    return decodeNpy(bytes);
  if (bytes.starts_with(pngMagic) || bytes.starts_with(jpegMagic)) {
    Expected<Image> image =
        bytes.starts_with(pngMagic) ? decodePng(bytes) : decodeJpeg(bytes);
    if (!image)
      return image.takeError();
    if (pictures) {
      pictures->isDeep |= image->samples.getElementType().getBytes() == 2;
      (image->hasColor() ? pictures->colorProfiles : pictures->grayProfiles)
          .push_back(image->profile);
    }
    return fromImage(*image, imageType, nodeShape);
  }
  if (bytes.empty())
    return createStringError("it is empty");
  if (npyMagic.starts_with(bytes) || pngMagic.starts_with(bytes) ||
      jpegMagic.starts_with(bytes))
    return createStringError("it is truncated");
  if (bytes.starts_with("PK"))
    return createStringError("it is an archive, such as .npz; save the one "
                             "array with numpy.save");
  return createStringError("it is not a .npy, PNG or JPEG file");
}

Expected<Tensor> weft::readTensorFile(StringRef path, ElementType imageType,
                                      DeclaredShape nodeShape,
                                      PictureTraits *pictures) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return explain("read", path, llvm::errorCodeToError(file.getError()));
  Expected<Tensor> tensor =
      decode((*file)->getBuffer(), imageType, nodeShape, pictures);
  if (!tensor)
    return explain("read", path, tensor.takeError());
  return tensor;
}

namespace {
enum class Format : uint8_t { Npy, Png, Jpeg };
} // namespace

static Expected<Format> chooseFormat(StringRef path) {
  std::string extension = llvm::sys::path::extension(path).lower();
  if (extension.empty() || extension == ".npy")
    return Format::Npy;
  if (extension == ".png")
    return Format::Png;
  if (extension == ".jpg" || extension == ".jpeg")
    return Format::Jpeg;
  return createStringError("the format '" + extension +
                           "' is unknown; use .npy, .png, .jpg or .jpeg");
}

Error weft::checkTensorFile(StringRef path, DeclaredShape nodeShape) {
  Expected<Format> format = chooseFormat(path);
  if (!format)
    return explain("write", path, format.takeError());
  if (*format != Format::Npy && nodeShape)
    if (Error error = checkImageShape(dropBatch(*nodeShape)))
      return explain("write", path, std::move(error));
  return Error::success();
}

static Error encode(const Tensor &tensor, DeclaredShape nodeShape,
                    const PictureTraits &pictures, Format format,
                    raw_ostream &os) {
  if (format == Format::Npy)
    return encodeNpy(tensor, os);
  bool deep = format == Format::Png && needsDepth(tensor, pictures.isDeep);
  Expected<Image> image = toImage(
      tensor, nodeShape, deep ? ElementType::getUI16() : ElementType::getUI8());
  if (!image)
    return image.takeError();
  ArrayRef<std::string> profiles =
      image->hasColor() ? pictures.colorProfiles : pictures.grayProfiles;
  if (!profiles.empty() && llvm::all_equal(profiles))
    image->profile = profiles.front();
  return format == Format::Png ? encodePng(*image, os) : encodeJpeg(*image, os);
}

Error weft::writeTensorFile(StringRef path, const Tensor &tensor,
                            DeclaredShape nodeShape,
                            const PictureTraits &pictures) {
  Expected<Format> format = chooseFormat(path);
  if (!format)
    return explain("write", path, format.takeError());
  return writeOutputFile(path, [&](raw_ostream &os) {
    return encode(tensor, nodeShape, pictures, *format, os);
  });
}
