//===- ArrayFile.cpp - Arrays on disk, box by box -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/ArrayFile.h"

#include "Npy.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;

ArrayReader::~ArrayReader() = default;

Expected<std::unique_ptr<ArrayReader>> ArrayReader::open(StringRef path) {
  auto cannotRead = [&](Error cause) {
    return llvm::createStringError("cannot read '" + path +
                                   "': " + toString(std::move(cause)));
  };
  fs::file_status status;
  if (path == "-" || fs::status(path, status) || !fs::is_regular_file(status) ||
      status.getSize() == 0)
    return nullptr;
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return cannotRead(file.takeError());
  llvm::scope_exit close([&] { std::ignore = fs::closeFile(*file); });

  std::unique_ptr<ArrayReader> reader(new ArrayReader());
  std::error_code code;
  reader->mapping =
      fs::mapped_file_region(*file, fs::mapped_file_region::readonly,
                             status.getSize(), /*offset=*/0, code);
  if (code)
    return cannotRead(llvm::errorCodeToError(code));
  StringRef bytes(reader->mapping.const_data(), reader->mapping.size());
  if (!bytes.starts_with(npyMagic))
    return nullptr;
  Expected<NpyHeader> header = takeNpyHeader(bytes);
  if (!header)
    return cannotRead(header.takeError());
  if (!Tensor::countBytes(header->type, header->shape))
    return cannotRead(
        llvm::createStringError("the size of its shape overflows"));
  reader->header = std::make_unique<NpyHeader>(std::move(*header));
  reader->elements = bytes.data();
  return reader;
}

ElementType ArrayReader::getElementType() const { return header->type; }

ArrayRef<int64_t> ArrayReader::getShape() const { return header->shape; }

const char *ArrayReader::find(ArrayRef<int64_t> point) const {
  int64_t offset = 0;
  for (auto [coordinate, stride] : llvm::zip_equal(point, header->getStrides()))
    offset += coordinate * stride;
  return elements + offset * header->type.getBytes();
}

void ArrayReader::release() {
  // LLVM's `dontNeed` gives advice that glibc ignores.
  madvise(const_cast<char *>(mapping.const_data()), mapping.size(),
          MADV_DONTNEED);
  touched = 0;
}

/// A read maps the pages around it too, so this goes in pieces that span little
/// of the file. `target` starts at `origin`.
Error ArrayReader::copy(TensorBox box, Tensor &target,
                        ArrayRef<int64_t> origin) {
  constexpr int64_t maxSpan = overhead / 4, leastTouched = 64 << 10;
  SmallVector<int64_t> spans = header->getStrides();
  for (auto [span, extent] : llvm::zip_equal(spans, box.shape))
    span *= (extent - 1) * header->type.getBytes();
  int64_t total = llvm::sum_of(spans);
  if (total > maxSpan) {
    size_t dim = llvm::max_element(spans) - spans.begin();
    TensorBox first = box;
    first.shape[dim] /= 2;
    box.origin[dim] += first.shape[dim];
    box.shape[dim] -= first.shape[dim];
    if (Error error = copy(first, target, origin))
      return error;
    return copy(box, target, origin);
  }

  Expected<Tensor> piece = Tensor::allocate(header->type, box.shape);
  if (!piece)
    return piece.takeError();
  header->gather(find(box.origin), *piece);
  for (auto [coordinate, start] : llvm::zip_equal(box.origin, origin))
    coordinate -= start;
  paste(*piece, target, box.origin);
  touched += std::max(total, leastTouched);
  if (touched >= maxSpan / 2)
    release();
  return Error::success();
}

Expected<Tensor> ArrayReader::read(const TensorBox &box) {
  ElementType type = header->type;
  if (llvm::is_contained(box.shape, 0))
    return Tensor::borrow(type, box.shape, nullptr);
  const char *first = find(box.origin);
  if (!header->swapBytes && !type.isBool() &&
      isAddrAligned(llvm::Align(type.getBytes()), first) &&
      countDenseDims(box.shape, header->getStrides().data()) ==
          box.shape.size())
    return Tensor::borrow(type, box.shape, const_cast<char *>(first));
  Expected<Tensor> part = Tensor::allocate(type, box.shape);
  if (!part)
    return part;
  if (Error error = copy(box, *part, box.origin))
    return error;
  return part;
}

Error ArrayWriter::write(const Tensor &part, ArrayRef<int64_t> origin) {
  ElementType type = part.getElementType();
  if (type.getKind() == ElementType::Kind::BFloat) {
    Expected<Tensor> wide = part.convertTo(ElementType::getF32());
    return wide ? write(*wide, origin) : wide.takeError();
  }
  if (!start) {
    if (Error error = encodeNpyHeader(type, shape, os))
      return error;
    start = os.tell();
  }

  ArrayRef<int64_t> extents = part.getShape();
  SmallVector<int64_t> strides =
      NpyHeader{type, false, false, shape}.getStrides();
  size_t runBytes =
      type.getBytes() * llvm::product_of(extents.take_back(
                            countDenseDims(extents, strides.data())));
  StringRef bytes = part.getBytes();
  for (size_t done = 0; done < bytes.size() && !os.has_error();
       done += runBytes) {
    int64_t offset = 0, rest = int64_t(done / type.getBytes());
    for (size_t dim : llvm::reverse(llvm::seq(extents.size()))) {
      offset += (origin[dim] + rest % extents[dim]) * strides[dim];
      rest /= extents[dim];
    }
    if (uint64_t position = *start + offset * type.getBytes();
        position != os.tell()) {
      if (!os.supportsSeeking())
        return llvm::createStringError(
            "these windows can only go to a regular file");
      os.seek(position);
    }
    os << bytes.substr(done, runBytes);
  }
  std::error_code code = os.error();
  os.clear_error();
  return llvm::errorCodeToError(code);
}
