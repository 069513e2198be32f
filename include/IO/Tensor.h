//===- Tensor.h - The values that are fed and fetched ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_IO_TENSOR_H
#define WEFT_IO_TENSOR_H

#include "IO/Buffer.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <optional>
#include <string>

namespace mlir::weft {

/// The type of a tensor's elements. Unlike an `mlir::Type`, it needs no
/// context.
class ElementType {
public:
  /// A `Bool` is an `i1`, stored as a byte that holds 0 or 1. Signless
  /// integers count as `Signed`.
  enum class Kind : uint8_t { Bool, Signed, Unsigned, Float, BFloat };

  /// Returns nothing if there is no such type.
  static std::optional<ElementType> get(Kind kind, unsigned bytes);
  static std::optional<ElementType> get(Type type);
  /// The elements of a tensor node, whose verifier has checked them.
  static ElementType of(RankedTensorType type);

  Kind getKind() const { return kind; }
  unsigned getBytes() const { return bytes; }
  bool isBool() const { return kind == Kind::Bool; }
  bool isSigned() const { return kind == Kind::Signed; }
  bool isFloat() const { return kind == Kind::Float || kind == Kind::BFloat; }

  /// Only for floating-point types.
  const llvm::fltSemantics &getSemantics() const;
  /// Only for integer types and `i1`.
  llvm::APSInt getMin() const;
  llvm::APSInt getMax() const;
  bool canHold(const llvm::APSInt &value) const;

  /// The type as MLIR spells it.
  std::string str() const;

  bool operator==(ElementType other) const {
    return kind == other.kind && bytes == other.bytes;
  }
  bool operator!=(ElementType other) const { return !(*this == other); }

  static constexpr ElementType getF32() { return {Kind::Float, 4}; }
  static constexpr ElementType getUI8() { return {Kind::Unsigned, 1}; }
  static constexpr ElementType getUI16() { return {Kind::Unsigned, 2}; }

private:
  constexpr ElementType(Kind kind, uint8_t bytes) : kind(kind), bytes(bytes) {}

  Kind kind;
  uint8_t bytes;
};

struct Device {
  bool operator==(Device other) const {
    return isSimulated == other.isSimulated && number == other.number;
  }
  bool operator!=(Device other) const { return !(*this == other); }

  bool isSimulated = false;
  int32_t number = 0;
};

/// A dense array in row-major order and the host's byte order. Unless it is
/// borrowed it owns its elements, so it moves, and copies only on request.
///
/// One on a device has an address, but no data or bytes that the host could
/// touch. Its rows may lie apart.
class Tensor {
public:
  /// Returns a tensor whose elements are not yet set, or an error if it is too
  /// large.
  static llvm::Expected<Tensor>
  allocate(ElementType type, ArrayRef<int64_t> shape,
           Placement placement = Placement::Aligned);

  /// Refers to elements that outlive it, and that are aligned to their size.
  /// `countBytes` must accept the shape.
  static Tensor borrow(ElementType type, ArrayRef<int64_t> shape, void *data);

  /// Null `strides` are dense. `owner`, which may be null, keeps the elements
  /// alive.
  static Tensor onDevice(ElementType type, ArrayRef<int64_t> shape,
                         Device device, void *address,
                         const int64_t *strides = nullptr,
                         std::shared_ptr<void> owner = {});

  /// The size of such a tensor, unless an extent is negative or it overflows.
  static std::optional<int64_t> countBytes(ElementType type,
                                           ArrayRef<int64_t> shape);

  llvm::Expected<Tensor> copy(Placement placement = Placement::Aligned) const;

  /// Returns a copy with other elements of the same kind. Floating-point
  /// numbers are rounded to nearest. Each finite value must fit.
  llvm::Expected<Tensor> convertTo(ElementType target) const;

  ElementType getElementType() const { return type; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getNumElements() const {
    return static_cast<int64_t>(buffer.size() / type.getBytes());
  }
  /// The distance in elements between neighbours along each dimension.
  SmallVector<int64_t> getStrides() const;
  /// The type as MLIR spells it, such as `tensor<2x3xf32>`.
  std::string getTypeName() const;

  std::optional<Device> getDevice() const {
    return remote ? std::optional(remote->device) : std::nullopt;
  }
  bool isDense() const { return !remote || remote->strides.empty(); }
  /// Of the first element, in either memory.
  void *getAddress() const {
    return remote ? remote->address : const_cast<char *>(buffer.data());
  }
  /// The same elements as another type of their size, for as long as this
  /// lives.
  Tensor viewAs(ElementType other) const;

  char *data() { return buffer.data(); }
  StringRef getBytes() const { return {buffer.data(), buffer.size()}; }

  /// The bits of an element of any type, zero-extended.
  uint64_t getBits(int64_t index) const;
  void setBits(int64_t index, uint64_t bits);
  /// Only for integer types and `i1`.
  llvm::APSInt getInteger(int64_t index) const;
  /// Only for floating-point types. `setFloat` rounds to nearest.
  double getFloat(int64_t index) const;
  void setFloat(int64_t index, double value);

private:
  Tensor(ElementType type, ArrayRef<int64_t> shape, Buffer buffer)
      : type(type), shape(shape), buffer(std::move(buffer)) {}

  struct Remote {
    Device device;
    void *address;
    SmallVector<int64_t> strides;
    std::shared_ptr<void> owner;
  };

  ElementType type;
  SmallVector<int64_t, 4> shape;
  Buffer buffer;
  std::shared_ptr<const Remote> remote;
};

/// Spells a shape as `[2, ?, 3]`.
std::string formatShape(ArrayRef<int64_t> shape);

} // namespace mlir::weft

#endif // WEFT_IO_TENSOR_H
