//===- Npy.cpp - NumPy's array files --------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A file is the magic string, two version bytes, the header's length, the
// header and the elements. The header is a Python dictionary:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
//
//===----------------------------------------------------------------------===//

#include "Npy.h"

#include "IO/Strides.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SwapByteOrder.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using Kind = ElementType::Kind;

static constexpr std::pair<char, Kind> kindCodes[] = {{'b', Kind::Bool},
                                                      {'i', Kind::Signed},
                                                      {'u', Kind::Unsigned},
                                                      {'f', Kind::Float}};

/// Returns the first group of `pattern`, which must match the value of `key`.
static std::optional<StringRef> findValue(StringRef header, StringRef key,
                                          StringRef pattern) {
  llvm::Regex regex(
      ("['\"]" + key + "['\"][[:space:]]*:[[:space:]]*" + pattern).str());
  SmallVector<StringRef> groups;
  if (!regex.match(header, &groups))
    return std::nullopt;
  return groups[1];
}

/// Reads a type code without its byte order, such as `f4`.
static std::optional<ElementType> parseTypeCode(StringRef code) {
  if (code == "?")
    return ElementType::get(Kind::Bool, 1);
  unsigned bytes = 0;
  for (auto [letter, kind] : kindCodes)
    if (code.starts_with(letter) && !code.drop_front().getAsInteger(10, bytes))
      return ElementType::get(kind, bytes);
  return std::nullopt;
}

static Expected<NpyHeader> parseHeader(StringRef text) {
  auto descr = findValue(text, "descr", "['\"]([[:alnum:]<>|=?]*)");
  auto order = findValue(text, "fortran_order", "(True|False)");
  auto extents = findValue(text, "shape", R"(\(([^)]*)\))");
  if (!descr && findValue(text, "descr", R"((\[))"))
    return createStringError("its elements have a structured type; save one "
                             "field of the array");
  if (!descr || !order || !extents)
    return createStringError("its header is damaged");

  std::optional<ElementType> type = parseTypeCode(descr->ltrim("<>|="));
  if (!type)
    return createStringError(
        "its elements have the type '" + *descr +
        "'; expected booleans, integers, or floats of 16 to 64 bits");
  NpyHeader header{*type,
                   descr->starts_with(llvm::sys::IsBigEndianHost ? '<' : '>'),
                   *order == "True",
                   {}};
  for (StringRef rest = extents->trim(); !rest.empty(); rest = rest.ltrim()) {
    StringRef extent;
    std::tie(extent, rest) = rest.split(',');
    // Python 2 marked long integers.
    if (extent.trim().rtrim('L').getAsInteger(10,
                                              header.shape.emplace_back()) ||
        header.shape.back() < 0)
      return createStringError("the shape in its header is damaged");
  }
  return header;
}

Expected<NpyHeader> weft::takeNpyHeader(StringRef &bytes) {
  auto shortHeader = [] {
    return createStringError("it is truncated inside its header");
  };
  bytes = bytes.drop_front(npyMagic.size());
  if (bytes.size() < 6)
    return shortHeader();
  unsigned version = static_cast<uint8_t>(bytes[0]);
  if (version < 1 || version > 3)
    return createStringError("it has the unknown .npy version " +
                             Twine(version));
  size_t length = version == 1
                      ? llvm::support::endian::read16le(bytes.data() + 2)
                      : llvm::support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(version == 1 ? 4 : 6);
  if (bytes.size() < length)
    return shortHeader();
  Expected<NpyHeader> header = parseHeader(bytes.take_front(length));
  if (!header)
    return header.takeError();
  bytes = bytes.drop_front(length);

  std::optional<int64_t> size = Tensor::countBytes(header->type, header->shape);
  if (size && bytes.size() < static_cast<size_t>(*size))
    return createStringError(
        llvm::formatv("it is truncated: the shape {0} needs {1} bytes of data, "
                      "but it has {2}",
                      formatShape(header->shape), *size, bytes.size()));
  return header;
}

SmallVector<int64_t> NpyHeader::getStrides() const {
  SmallVector<int64_t> strides(shape.size());
  uint64_t stride = 1;
  for (size_t step : llvm::seq(shape.size())) {
    size_t dim = columnMajor ? step : shape.size() - 1 - step;
    strides[dim] = int64_t(stride);
    stride *= uint64_t(shape[dim]);
  }
  return strides;
}

void NpyHeader::gather(const char *first, Tensor &tensor) const {
  MutableArrayRef<char> data(tensor.data(), tensor.getBytes().size());
  if (!data.empty())
    copyStrided(Direction::Gather, const_cast<char *>(first),
                getStrides().data(), tensor);
  unsigned width = type.getBytes();
  if (swapBytes)
    for (char *element = data.begin(); element != data.end(); element += width)
      std::reverse(element, element + width);
  if (type.isBool())
    for (char &byte : data)
      byte = byte != 0 ? 1 : 0;
}

Expected<Tensor> weft::decodeNpy(StringRef bytes) {
  Expected<NpyHeader> header = takeNpyHeader(bytes);
  if (!header)
    return header.takeError();
  Expected<Tensor> tensor = Tensor::allocate(header->type, header->shape);
  if (tensor)
    header->gather(bytes.data(), *tensor);
  return tensor;
}

Error weft::encodeNpyHeader(ElementType type, ArrayRef<int64_t> shape,
                            raw_ostream &os) {
  std::string header;
  llvm::raw_string_ostream text(header);
  char order = llvm::sys::IsBigEndianHost ? '>' : '<';
  text << "{'descr': '" << (type.getBytes() == 1 ? '|' : order);
  for (auto [letter, kind] : kindCodes)
    if (kind == type.getKind())
      text << letter << type.getBytes();
  text << "', 'fortran_order': False, 'shape': (";
  llvm::interleaveComma(shape, text);
  text << (shape.size() == 1 ? ",), }" : "), }");
  // The elements start at a multiple of 64 bytes.
  size_t used = npyMagic.size() + 4 + header.size() + 1;
  text.indent(llvm::alignTo(used, 64) - used) << '\n';
  if (!llvm::isUInt<16>(header.size()))
    return createStringError("the tensor has too many dimensions");

  os << npyMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size(),
                                         llvm::endianness::little);
  os << header;
  return Error::success();
}

Error weft::encodeNpy(const Tensor &tensor, raw_ostream &os) {
  ElementType type = tensor.getElementType();
  if (type.getKind() == Kind::BFloat) {
    Expected<Tensor> wide = tensor.convertTo(ElementType::getF32());
    return wide ? encodeNpy(*wide, os) : wide.takeError();
  }
  if (Error error = encodeNpyHeader(type, tensor.getShape(), os))
    return error;
  os << tensor.getBytes();
  return Error::success();
}
