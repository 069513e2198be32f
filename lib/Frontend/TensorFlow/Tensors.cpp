//===- Tensors.cpp - Types, shapes and constants in a GraphDef ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tensors.h"

#include "Dialect/Graph/GraphOps.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

constexpr size_t maxRank = 32;
constexpr int64_t maxElements = int64_t(1) << 32;

/// A few bytes of a file can list values whose last one repeats.
constexpr int64_t maxRepeats = int64_t(1) << 26;

Type tensorflow::convertType(proto::DataType type, MLIRContext *context) {
  Builder builder(context);
  switch (type) {
  case proto::DT_BOOL:
    return builder.getI1Type();
  case proto::DT_INT8:
    return builder.getI8Type();
  case proto::DT_INT16:
    return builder.getI16Type();
  case proto::DT_INT32:
    return builder.getI32Type();
  case proto::DT_INT64:
    return builder.getI64Type();
  case proto::DT_UINT8:
    return builder.getIntegerType(8, /*isSigned=*/false);
  case proto::DT_UINT16:
    return builder.getIntegerType(16, /*isSigned=*/false);
  case proto::DT_UINT32:
    return builder.getIntegerType(32, /*isSigned=*/false);
  case proto::DT_UINT64:
    return builder.getIntegerType(64, /*isSigned=*/false);
  case proto::DT_HALF:
    return builder.getF16Type();
  case proto::DT_BFLOAT16:
    return builder.getBF16Type();
  case proto::DT_FLOAT:
    return builder.getF32Type();
  case proto::DT_DOUBLE:
    return builder.getF64Type();
  default:
    return nullptr;
  }
}

std::string tensorflow::getTypeName(proto::DataType type) {
  return proto::DataType_IsValid(type) ? proto::DataType_Name(type)
                                       : std::to_string(type);
}

RankedTensorType tensorflow::getSignless(RankedTensorType type) {
  return type.clone(graph::getSignlessType(type.getElementType()));
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

std::optional<SmallVector<int64_t>>
tensorflow::convertShape(const proto::Shape &shape) {
  if (shape.unknown_rank())
    return std::nullopt;
  return llvm::map_to_vector(shape.dim(), [](const proto::Shape::Dim &dim) {
    return dim.size() == -1 ? ShapedType::kDynamic : dim.size();
  });
}

std::string tensorflow::formatShape(ArrayRef<int64_t> shape) {
  auto extents = llvm::map_range(shape, [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
  });
  return "[" + llvm::join(extents, ", ") + "]";
}

LogicalResult tensorflow::checkShape(ArrayRef<int64_t> shape,
                                     ErrorEmitter emitError) {
  auto refuse = [&](const Twine &reason) -> LogicalResult {
    return emitError ? emitError() << reason : failure();
  };
  if (shape.size() > maxRank)
    return refuse("a shape has rank " + Twine(shape.size()) +
                  ", but the most is " + Twine(maxRank));
  // An extent of 0 does not excuse the others, which still make the strides.
  int64_t size = 1;
  for (int64_t extent : shape) {
    if (extent < 0)
      return refuse("the shape " + formatShape(shape) +
                    " has a negative or unknown extent");
    if (extent > maxElements / size)
      return refuse("the shape " + formatShape(shape) +
                    " is too large: the most is 2^32 elements");
    size *= std::max<int64_t>(extent, 1);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

/// The bits of the values that the tensor lists one by one.
static std::vector<uint64_t> getListedBits(const proto::Tensor &tensor) {
  std::vector<uint64_t> bits;
  auto append = [&](const auto &values) {
    bits.assign(values.begin(), values.end());
  };
  switch (tensor.dtype()) {
  case proto::DT_FLOAT:
    for (float value : tensor.float_val())
      bits.push_back(llvm::bit_cast<uint32_t>(value));
    break;
  case proto::DT_DOUBLE:
    for (double value : tensor.double_val())
      bits.push_back(llvm::bit_cast<uint64_t>(value));
    break;
  case proto::DT_HALF:
  case proto::DT_BFLOAT16:
    append(tensor.half_val());
    break;
  case proto::DT_BOOL:
    append(tensor.bool_val());
    break;
  case proto::DT_INT64:
    append(tensor.int64_val());
    break;
  case proto::DT_UINT32:
    append(tensor.uint32_val());
    break;
  case proto::DT_UINT64:
    append(tensor.uint64_val());
    break;
  default:
    append(tensor.int_val());
  }
  return bits;
}

DenseElementsAttr tensorflow::fromBytes(RankedTensorType type,
                                        StringRef bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef(llvm::map_to_vector(
                  bytes, [](char byte) { return byte != 0; })));
  return DenseElementsAttr::getFromRawBuffer(type,
                                             {bytes.data(), bytes.size()});
}

FailureOr<DenseElementsAttr>
tensorflow::convertTensor(const proto::Tensor &tensor, MLIRContext *context,
                          ErrorEmitter emitError) {
  Type element = convertType(tensor.dtype(), context);
  if (!element)
    return emitError() << "its value has the unsupported type "
                       << getTypeName(tensor.dtype());
  auto shape = convertShape(tensor.tensor_shape());
  if (!shape)
    return emitError() << "its value has a shape of unknown rank";
  if (failed(checkShape(*shape, emitError)))
    return failure();
  auto type = RankedTensorType::get(*shape, element);
  int64_t count = type.getNumElements();
  int64_t width = llvm::divideCeilSigned(type.getElementTypeBitWidth(), 8);
  if (count == 0)
    return fromBytes(type, "");

  if (StringRef content = tensor.tensor_content(); !content.empty()) {
    if (int64_t(content.size()) != count * width)
      return emitError() << "its value has " << content.size() << " bytes, but "
                         << type << " needs " << count * width;
    return fromBytes(type, content);
  }

  // The last value repeats, and no value at all means zeros.
  std::vector<uint64_t> bits = getListedBits(tensor);
  auto listed = int64_t(bits.size());
  if (listed > count || (listed > 1 && count - listed > maxRepeats))
    return emitError() << "it lists " << listed << " values for the shape "
                       << formatShape(*shape);
  if (bits.empty())
    bits.push_back(0);
  std::string bytes;
  for (int64_t i = 0; i < (listed > 1 ? count : 1); ++i)
    bytes.append(reinterpret_cast<const char *>(
                     &bits[std::min<size_t>(i, bits.size() - 1)]),
                 width);
  return fromBytes(type, bytes);
}
