//===- Tensor.cpp - The values that are fed and fetched -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/Tensor.h"

#include "IO/Strides.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using llvm::APSInt;
using llvm::Expected;

//===----------------------------------------------------------------------===//
// ElementType
//===----------------------------------------------------------------------===//

std::optional<ElementType> ElementType::get(Kind kind, unsigned bytes) {
  if (!llvm::isPowerOf2_32(bytes) || bytes > 8 ||
      (kind == Kind::Bool && bytes != 1) ||
      (kind == Kind::Float && bytes == 1) ||
      (kind == Kind::BFloat && bytes != 2))
    return std::nullopt;
  return ElementType(kind, bytes);
}

std::optional<ElementType> ElementType::get(Type type) {
  if (type.isInteger(1))
    return get(Kind::Bool, 1);
  if (type.isBF16())
    return get(Kind::BFloat, 2);
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return get(Kind::Float, type.getIntOrFloatBitWidth() / 8);
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer || integer.getWidth() % 8 != 0)
    return std::nullopt;
  return get(integer.isUnsigned() ? Kind::Unsigned : Kind::Signed,
             integer.getWidth() / 8);
}

ElementType ElementType::of(RankedTensorType type) {
  if (std::optional<ElementType> element = get(type.getElementType()))
    return *element;
  llvm_unreachable("not the type of a tensor node");
}

const llvm::fltSemantics &ElementType::getSemantics() const {
  assert(isFloat() && "not a floating-point type");
  if (kind == Kind::BFloat)
    return APFloat::BFloat();
  if (bytes == 2)
    return APFloat::IEEEhalf();
  return bytes == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APSInt ElementType::getMin() const {
  return APSInt::getMinValue(isBool() ? 1 : bytes * 8, !isSigned());
}

APSInt ElementType::getMax() const {
  return APSInt::getMaxValue(isBool() ? 1 : bytes * 8, !isSigned());
}

bool ElementType::canHold(const APSInt &value) const {
  unsigned width = isBool() ? 1 : bytes * 8;
  if (value.isNegative())
    return isSigned() && value.getSignificantBits() <= width;
  return value.getActiveBits() <= (isSigned() ? width - 1 : width);
}

std::string ElementType::str() const {
  std::string width = std::to_string(bytes * 8);
  switch (kind) {
  case Kind::Bool:
    return "i1";
  case Kind::Signed:
    return "i" + width;
  case Kind::Unsigned:
    return "ui" + width;
  case Kind::Float:
    return "f" + width;
  case Kind::BFloat:
    return "bf" + width;
  }
  llvm_unreachable("unknown kind");
}

//===----------------------------------------------------------------------===//
// Tensor
//===----------------------------------------------------------------------===//

std::string weft::formatShape(ArrayRef<int64_t> shape) {
  auto extents = llvm::map_range(shape, [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
  });
  return "[" + llvm::join(llvm::to_vector(extents), ", ") + "]";
}

std::optional<int64_t> Tensor::countBytes(ElementType type,
                                          ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t extent) { return extent < 0; }))
    return std::nullopt;
  if (llvm::is_contained(shape, 0))
    return 0;
  int64_t bytes = type.getBytes();
  for (int64_t extent : shape)
    if (llvm::MulOverflow(bytes, extent, bytes))
      return std::nullopt;
  return bytes;
}

Expected<Tensor> Tensor::allocate(ElementType type, ArrayRef<int64_t> shape,
                                  Placement placement) {
  std::optional<int64_t> bytes = countBytes(type, shape);
  if (!bytes)
    return llvm::createStringError("a tensor of shape " + formatShape(shape) +
                                   " is too large: its size overflows");
  Expected<Buffer> buffer = Buffer::allocate(*bytes, placement);
  if (!buffer)
    return buffer.takeError();
  return Tensor(type, shape, std::move(*buffer));
}

Tensor Tensor::borrow(ElementType type, ArrayRef<int64_t> shape, void *data) {
  return Tensor(
      type, shape,
      Buffer::borrow(static_cast<char *>(data), *countBytes(type, shape)));
}

Tensor Tensor::onDevice(ElementType type, ArrayRef<int64_t> shape,
                        Device device, void *address, const int64_t *strides,
                        std::shared_ptr<void> owner) {
  Tensor tensor = borrow(type, shape, nullptr);
  bool isDense = tensor.getNumElements() == 0 ||
                 countDenseDims(shape, strides) == shape.size();
  tensor.remote = std::make_shared<Remote>(
      Remote{device, address,
             llvm::to_vector(ArrayRef(strides, isDense ? 0 : shape.size())),
             std::move(owner)});
  return tensor;
}

Tensor Tensor::viewAs(ElementType other) const {
  Tensor view = borrow(other, shape, const_cast<char *>(buffer.data()));
  view.remote = remote;
  return view;
}

Expected<Tensor> Tensor::copy(Placement placement) const {
  Expected<Tensor> result = allocate(type, shape, placement);
  if (result)
    std::memcpy(result->data(), buffer.data(), buffer.size());
  return result;
}

static StringRef describeKind(ElementType type) {
  if (type.isBool())
    return "booleans";
  return type.isFloat() ? "floating-point numbers" : "integers";
}

Expected<Tensor> Tensor::convertTo(ElementType target) const {
  if (describeKind(type) != describeKind(target))
    return llvm::createStringError(llvm::formatv(
        "type {0} does not convert to type {1}: {2} are not {3}", type.str(),
        target.str(), describeKind(type), describeKind(target)));

  Expected<Tensor> result = allocate(target, shape);
  if (!result)
    return result;
  for (int64_t i = 0, e = getNumElements(); i < e; ++i) {
    if (type.isFloat()) {
      double value = getFloat(i);
      result->setFloat(i, value);
      constexpr double largestHalf = 65504;
      if (std::abs(value) > largestHalf && std::isfinite(value) &&
          std::isinf(result->getFloat(i)))
        return llvm::createStringError(
            llvm::formatv("element {0} is {1:e}, which does not fit type {2}",
                          i, value, target.str()));
      continue;
    }
    APSInt value = getInteger(i);
    if (!target.canHold(value))
      return llvm::createStringError(llvm::formatv(
          "element {0} is {1}, which does not fit type {2} ({3} to {4})", i,
          value, target.str(), target.getMin(), target.getMax()));
    result->setBits(i, value.extOrTrunc(64).getZExtValue());
  }
  return result;
}

SmallVector<int64_t> Tensor::getStrides() const {
  if (!isDense())
    return remote->strides;
  SmallVector<int64_t> strides(shape.size(), 1);
  // The extents of an empty tensor may have a product that overflows.
  if (getNumElements() != 0)
    for (size_t dim = shape.size(); dim > 1; --dim)
      strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
  return strides;
}

std::string Tensor::getTypeName() const {
  std::string name = "tensor<";
  for (int64_t extent : shape)
    name += std::to_string(extent) + "x";
  return name + type.str() + ">";
}

uint64_t Tensor::getBits(int64_t index) const {
  const char *elements = buffer.data();
  switch (type.getBytes()) {
  case 1:
    return reinterpret_cast<const uint8_t *>(elements)[index];
  case 2:
    return reinterpret_cast<const uint16_t *>(elements)[index];
  case 4:
    return reinterpret_cast<const uint32_t *>(elements)[index];
  default:
    return reinterpret_cast<const uint64_t *>(elements)[index];
  }
}

void Tensor::setBits(int64_t index, uint64_t bits) {
  char *elements = buffer.data();
  switch (type.getBytes()) {
  case 1:
    reinterpret_cast<uint8_t *>(elements)[index] = bits;
    break;
  case 2:
    reinterpret_cast<uint16_t *>(elements)[index] = bits;
    break;
  case 4:
    reinterpret_cast<uint32_t *>(elements)[index] = bits;
    break;
  default:
    reinterpret_cast<uint64_t *>(elements)[index] = bits;
  }
}

APSInt Tensor::getInteger(int64_t index) const {
  assert(!type.isFloat() && "not an integer type");
  return APSInt(APInt(type.getBytes() * 8, getBits(index)), !type.isSigned());
}

double Tensor::getFloat(int64_t index) const {
  uint64_t bits = getBits(index);
  if (type.getBytes() == 8)
    return llvm::bit_cast<double>(bits);
  if (type.getBytes() == 4)
    return llvm::bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(type.getSemantics(), APInt(16, bits)).convertToDouble();
}

void Tensor::setFloat(int64_t index, double value) {
  if (type.getBytes() == 8)
    return setBits(index, llvm::bit_cast<uint64_t>(value));
  if (type.getBytes() == 4)
    return setBits(index, llvm::bit_cast<uint32_t>(static_cast<float>(value)));
  APFloat narrow(value);
  bool losesInfo = false;
  narrow.convert(type.getSemantics(), APFloat::rmNearestTiesToEven, &losesInfo);
  setBits(index, narrow.bitcastToAPInt().getZExtValue());
}
