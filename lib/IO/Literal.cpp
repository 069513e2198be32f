//===- Literal.cpp - Tensors as text --------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's own parser needs the shape beforehand, which a feed for a dynamic
// shape decides, and it refuses `1` where a float is expected.
//
//===----------------------------------------------------------------------===//

#include "IO/Literal.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <array>
#include <charconv>
#include <limits>

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

bool weft::looksLikeLiteral(StringRef text) {
  static const llvm::Regex start(
      R"(^(\[|"0x|[-+]?(0x[0-9a-f]+|[0-9.,]+(e[-+]?[0-9]+)?|inf|nan)$|(true|false)$))",
      llvm::Regex::IgnoreCase);
  return start.match(text.trim());
}

/// Returns the bits of one element.
static Expected<uint64_t> parseElement(StringRef text, ElementType type) {
  auto refuse = [&](const Twine &why) {
    return createStringError("'" + text + "' " + why);
  };
  auto notOfType = [&] {
    return refuse("is not a value of type " + type.str());
  };
  if (type.isBool() && (text == "true" || text == "false"))
    return text == "true";

  APInt magnitude;
  StringRef digits = text;
  bool negative = digits.consume_front("-");
  if (!negative)
    digits.consume_front("+");
  bool hexadecimal = digits.consume_front("0x");

  if (type.isFloat() && !hexadecimal) {
    APFloat value(type.getSemantics());
    auto status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
    if (llvm::errorToBool(status.takeError()))
      return notOfType();
    if (*status & APFloat::opOverflow)
      return refuse("does not fit type " + type.str());
    return value.bitcastToAPInt().getZExtValue();
  }

  if (digits.getAsInteger(hexadecimal ? 16 : 10, magnitude))
    return notOfType();
  // As in MLIR, a hexadecimal number gives the bits.
  if (hexadecimal && !negative && !type.isBool() &&
      magnitude.getActiveBits() <= type.getBytes() * 8)
    return magnitude.getZExtValue();
  if (type.isFloat())
    return notOfType();
  llvm::APSInt value(magnitude.zext(magnitude.getBitWidth() + 1),
                     /*isUnsigned=*/false);
  if (negative)
    value.negate();
  if (!type.canHold(value))
    return refuse(llvm::formatv("does not fit type {0} ({1} to {2})",
                                type.str(), type.getMin(), type.getMax()));
  return value.extOrTrunc(64).getZExtValue();
}

/// Collects the elements of nested lists, and their shape.
static Error parseLists(StringRef text, SmallVectorImpl<StringRef> &elements,
                        SmallVectorImpl<int64_t> &shape) {
  StringRef rest = text.trim();
  auto expected = [&](StringRef what) {
    return createStringError(
        "expected " + what + " in the literal, " +
        (rest.empty() ? "at its end" : "at '" + rest.take_front(12) + "'"));
  };
  auto consume = [&](StringRef token) {
    bool found = rest.consume_front(token);
    rest = rest.ltrim();
    return found;
  };
  auto ragged = [] {
    return createStringError("the literal has no shape: its lists differ in "
                             "length or depth");
  };

  shape.assign(rest.take_front(rest.find_first_not_of("[ \t\r\n")).count('['),
               ShapedType::kDynamic);
  // The items so far in each open list.
  SmallVector<int64_t> lengths;
  do {
    while (consume("["))
      lengths.push_back(0);
    if (lengths.size() != shape.size())
      return ragged();
    if (lengths.empty() || lengths.back() != 0 || !rest.starts_with("]")) {
      StringRef element = rest.take_front(rest.find_first_of(",[] \t\r\n"));
      if (element.empty())
        return expected("a value");
      consume(element);
      elements.push_back(element);
      if (!lengths.empty())
        ++lengths.back();
    }
    while (!lengths.empty() && consume("]")) {
      int64_t length = lengths.pop_back_val();
      int64_t &extent = shape[lengths.size()];
      if (ShapedType::isStatic(extent) && extent != length)
        return ragged();
      extent = length;
      if (!lengths.empty())
        ++lengths.back();
    }
    if (!lengths.empty() && !consume(","))
      return expected("',' or ']'");
  } while (!lengths.empty());
  return rest.empty() ? Error::success() : expected("nothing more");
}

/// Reads `"0x..."`: the little-endian bytes of one element or of all.
static Expected<Tensor> parseBytes(StringRef text, ElementType type,
                                   ArrayRef<int64_t> shape) {
  std::string bytes;
  if (!text.consume_front("\"0x") || !text.consume_back("\"") ||
      text.size() % 2 != 0 || !llvm::tryGetFromHex(text, bytes) ||
      type.isBool())
    return createStringError("not a hexadecimal string of type " + type.str());
  if (bytes.size() != type.getBytes() &&
      Tensor::countBytes(type, shape) != static_cast<int64_t>(bytes.size()))
    return createStringError("a string of " + Twine(bytes.size()) +
                             " bytes does not fill the shape " +
                             formatShape(shape));
  if (ShapedType::isDynamicShape(shape))
    shape = {};
  Expected<Tensor> tensor = Tensor::allocate(type, shape);
  for (int64_t i = 0; tensor && i < tensor->getNumElements(); ++i) {
    size_t first = i * type.getBytes() % bytes.size();
    uint64_t bits = 0;
    for (uint8_t byte :
         llvm::reverse(StringRef(bytes).substr(first, type.getBytes())))
      bits = bits << 8 | byte;
    tensor->setBits(i, bits);
  }
  return tensor;
}

Expected<Tensor> weft::parseLiteral(StringRef text, ElementType type,
                                    ArrayRef<int64_t> shape) {
  if (text.ltrim().starts_with("\""))
    return parseBytes(text.trim(), type, shape);

  SmallVector<StringRef> elements;
  SmallVector<int64_t> found;
  if (Error error = parseLists(text, elements, found))
    return std::move(error);
  SmallVector<uint64_t> bits(elements.size());
  for (auto [element, value] : llvm::zip_equal(elements, bits))
    if (Error error = parseElement(element, type).moveInto(value))
      return std::move(error);

  if (found.empty() && ShapedType::isStaticShape(shape))
    found.assign(shape.begin(), shape.end());
  // An empty list cannot show the extents below it.
  if (elements.empty() && found.size() < shape.size())
    for (int64_t extent : shape.drop_front(found.size()))
      found.push_back(ShapedType::isDynamic(extent) ? 0 : extent);

  Expected<Tensor> tensor = Tensor::allocate(type, found);
  for (int64_t i = 0; tensor && i < tensor->getNumElements(); ++i)
    tensor->setBits(i, bits[i % bits.size()]);
  return tensor;
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

/// Returns the number with the fewest decimal digits that rounds to `value` in
/// a 16-bit type, for which `std::to_chars` has no overload.
static double shorten(double value, const llvm::fltSemantics &semantics) {
  for (int digits = 1; digits < std::numeric_limits<float>::digits10;
       ++digits) {
    SmallString<16> text;
    llvm::raw_svector_ostream(text) << llvm::format("%.*g", digits, value);
    if (APFloat(semantics, text).convertToDouble() == value)
      return APFloat(APFloat::IEEEdouble(), text).convertToDouble();
  }
  return value;
}

/// Prints the shortest text that reads back as `value`.
template <typename Float>
static void printFloat(Float value, raw_ostream &os) {
  std::array<char, 32> buffer{};
  const char *end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr;
  StringRef text(buffer.data(), end - buffer.data());
  // MLIR knows a float by its point.
  StringRef digits = text.take_until([](char c) { return c == 'e'; });
  os << digits << (std::isfinite(value) && !digits.contains('.') ? ".0" : "")
     << text.drop_front(digits.size());
}

static void printElement(const Tensor &tensor, int64_t index, raw_ostream &os) {
  ElementType type = tensor.getElementType();
  if (type.isBool()) {
    os << (tensor.getBits(index) != 0 ? "true" : "false");
    return;
  }
  if (!type.isFloat()) {
    os << tensor.getInteger(index);
    return;
  }
  double value = tensor.getFloat(index);
  if (std::isnan(value))
    os << "nan";
  else if (type.getBytes() == 4)
    printFloat(static_cast<float>(value), os);
  else if (type.getBytes() == 2)
    printFloat(shorten(value, type.getSemantics()), os);
  else
    printFloat(value, os);
}

void weft::printLiteral(const Tensor &tensor, raw_ostream &os) {
  if (tensor.getNumElements() == 0) {
    os << "[]";
    return;
  }
  SmallVector<int64_t> strides = tensor.getStrides();
  // How many lists start at an element, and so end before it.
  auto countBoundaries = [&](int64_t index) {
    size_t count = 0;
    for (auto [stride, extent] : llvm::zip_equal(strides, tensor.getShape()))
      count += index % (stride * extent) == 0;
    return count;
  };
  for (int64_t i = 0, e = tensor.getNumElements(); i < e; ++i) {
    os << (i == 0 ? "" : ", ") << std::string(countBoundaries(i), '[');
    printElement(tensor, i, os);
    os << std::string(countBoundaries(i + 1), ']');
  }
}
