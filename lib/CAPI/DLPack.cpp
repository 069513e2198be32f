//===- DLPack.cpp - Tensors to and from DLPack ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DLPack.h"

#include "Errors.h"
#include "IO/Strides.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft;
using llvm::formatv;
using Kind = ElementType::Kind;

static constexpr std::pair<Kind, uint8_t> typeCodes[] = {
    {Kind::Bool, WEFT_DL_BOOL},
    {Kind::Signed, kDLInt},
    {Kind::Unsigned, kDLUInt},
    {Kind::Float, kDLFloat},
    {Kind::BFloat, kDLBfloat}};

//===----------------------------------------------------------------------===//
// Fetches
//===----------------------------------------------------------------------===//

DLDataType capi::toDLPack(ElementType type) {
  for (auto [kind, code] : typeCodes)
    if (kind == type.getKind())
      return {code, static_cast<uint8_t>(type.getBytes() * 8), /*lanes=*/1};
  llvm_unreachable("unknown kind");
}

static DLDevice describeDevice(std::optional<Device> device) {
  if (!device)
    return {kDLCPU, 0};
  return {device->isSimulated ? WEFT_DL_SIMULATOR : kDLCUDA, device->number};
}

namespace {
struct ExportedTensor {
  explicit ExportedTensor(Tensor value)
      : tensor(std::move(value)), strides(tensor.getStrides()),
        managed{{tensor.getAddress(), describeDevice(tensor.getDevice()),
                 static_cast<int32_t>(strides.size()),
                 capi::toDLPack(tensor.getElementType()),
                 const_cast<int64_t *>(tensor.getShape().data()),
                 strides.data(),
                 /*byte_offset=*/0},
                /*manager_ctx=*/this,
                destroy} {}

  static void destroy(DLManagedTensor *self) {
    delete static_cast<ExportedTensor *>(self->manager_ctx);
  }

  Tensor tensor;
  /// DLPack 1.2 no longer lets a dense tensor omit them.
  SmallVector<int64_t> strides;
  DLManagedTensor managed;
};
} // namespace

DLManagedTensor *capi::toDLPack(Tensor tensor) {
  return &(new ExportedTensor(std::move(tensor)))->managed;
}

//===----------------------------------------------------------------------===//
// Feeds and outputs
//===----------------------------------------------------------------------===//

static std::optional<ElementType> findType(DLDataType type) {
  for (auto [kind, code] : typeCodes)
    if (code == type.code && type.bits % 8 == 0 && type.lanes == 1)
      return ElementType::get(kind, type.bits / 8);
  return std::nullopt;
}

std::optional<Device> capi::fromDLPack(DLDevice device) {
  if (!llvm::is_contained({kDLCUDA, kDLCUDAManaged, WEFT_DL_SIMULATOR},
                          device.device_type))
    return std::nullopt;
  return Device{device.device_type == WEFT_DL_SIMULATOR, device.device_id};
}

bool capi::isOnHost(DLDevice device) {
  // A GPU's driver only pins the last two, which are the host's own memory.
  return llvm::is_contained({kDLCPU, kDLCUDAHost, kDLROCMHost},
                            device.device_type);
}

/// Whether the distance between any two elements, in bytes, fits 64 bits.
static bool hasSaneStrides(ArrayRef<int64_t> shape, const int64_t *strides,
                           ElementType type) {
  uint64_t span = 0;
  for (auto [dim, extent] : llvm::enumerate(shape))
    span = llvm::SaturatingMultiplyAdd<uint64_t>(
        extent - 1, llvm::AbsoluteValue(strides[dim]), span);
  return span <= uint64_t(INT64_MAX) / type.getBytes();
}

/// Compiled code takes a boolean's byte to be 0 or 1.
static bool hasOnlyZerosAndOnes(ArrayRef<char> bytes) {
  uint8_t bits = 0;
  for (uint8_t byte : bytes)
    bits |= byte;
  return bits <= 1;
}

static char *getFirstElement(const DLTensor &value) {
  return static_cast<char *>(value.data) + value.byte_offset;
}

static bool isDenseAndAligned(const DLTensor &value) {
  ArrayRef<int64_t> shape(value.shape, value.ndim);
  return countDenseDims(shape, value.strides) == shape.size() &&
         llvm::isAddrAligned(llvm::Align(value.dtype.bits / 8),
                             getFirstElement(value));
}

/// Errors say that one cannot `verb` the node `name`.
static WeftError *checkTensor(const DLTensor &value, StringRef verb,
                              StringRef name) {
  auto refuse = [&](const Twine &reason,
                    WeftErrorCode code = WeftErrorInvalidArgument) {
    return capi::makeError(code,
                           "cannot " + verb + " '" + name + "': " + reason);
  };
  bool isOnGpu = capi::fromDLPack(value.device).has_value();
  if (!isOnGpu && !capi::isOnHost(value.device))
    return refuse("the tensor is on a device of type " +
                  Twine(int(value.device.device_type)) +
                  ", not on the CPU or a CUDA device");
  std::optional<ElementType> type = findType(value.dtype);
  if (!type)
    return refuse(formatv("no element type has the code {0}, {1} bits and {2} "
                          "lanes",
                          int(value.dtype.code), int(value.dtype.bits),
                          value.dtype.lanes),
                  WeftErrorWrongType);
  if (value.ndim < 0)
    return refuse("the tensor's rank is " + Twine(value.ndim));
  if (value.ndim > 0 && !value.shape)
    return refuse("the tensor's shape is null");
  ArrayRef<int64_t> shape(value.shape, value.ndim);
  for (int64_t extent : shape)
    if (extent < 0)
      return refuse("the tensor has the extent " + Twine(extent));
  std::optional<int64_t> bytes = Tensor::countBytes(*type, shape);
  if (!bytes)
    return refuse("the size of the shape " + formatShape(shape) + " overflows",
                  WeftErrorTooLarge);
  if (*bytes == 0)
    return nullptr;
  if (!value.data)
    return refuse("the tensor's data is null");
  if (value.strides && !hasSaneStrides(shape, value.strides, *type))
    return refuse("the tensor's strides overflow");
  if (isOnGpu && !llvm::isAddrAligned(llvm::Align(type->getBytes()),
                                      getFirstElement(value)))
    return refuse("a tensor on a GPU must be aligned to its elements");
  if (isOnGpu && !shape.empty() && countDenseDims(shape, value.strides) == 0)
    return refuse("a tensor on a GPU needs an innermost stride of 1");
  return nullptr;
}

static Tensor borrowFromDevice(const DLTensor &value) {
  return Tensor::onDevice(
      *findType(value.dtype), ArrayRef(value.shape, value.ndim),
      *capi::fromDLPack(value.device),
      value.data ? getFirstElement(value) : nullptr, value.strides);
}

/// From the lowest address of its elements to the highest.
static StringRef getSpan(const Tensor &tensor) {
  int64_t bytes = tensor.getElementType().getBytes(), low = 0, high = bytes;
  if (tensor.getNumElements() == 0)
    return {};
  for (auto [extent, stride] :
       llvm::zip_equal(tensor.getShape(), tensor.getStrides()))
    (stride < 0 ? low : high) += (extent - 1) * stride * bytes;
  return {static_cast<const char *>(tensor.getAddress()) + low,
          size_t(high - low)};
}

WeftError *capi::importFeed(StringRef name, const DLTensor &value,
                            SmallVectorImpl<Tensor> &tensors) {
  if (WeftError *error = checkTensor(value, "feed", name))
    return error;
  if (fromDLPack(value.device)) {
    tensors.push_back(borrowFromDevice(value));
    return nullptr;
  }
  ElementType type = *findType(value.dtype);
  ArrayRef<int64_t> shape(value.shape, value.ndim);
  int64_t bytes = *Tensor::countBytes(type, shape);
  char *first = bytes ? getFirstElement(value) : nullptr;
  if (!first ||
      (isDenseAndAligned(value) &&
       (!type.isBool() || hasOnlyZerosAndOnes(ArrayRef(first, bytes))))) {
    tensors.push_back(Tensor::borrow(type, shape, first));
    return nullptr;
  }

  llvm::Expected<Tensor> copy = Tensor::allocate(type, shape);
  if (!copy)
    return makeError(WeftErrorTooLarge, "cannot feed '" + name +
                                            "': " + toString(copy.takeError()));
  copyStrided(Direction::Gather, first, value.strides, *copy);
  if (type.isBool())
    for (char &byte : MutableArrayRef(copy->data(), bytes))
      byte = byte != 0;
  tensors.push_back(std::move(*copy));
  return nullptr;
}

/// Whether no two indices of a tensor that is not empty can have one address.
static bool hasDistinctElements(const DLTensor &value) {
  SmallVector<std::pair<int64_t, int64_t>> steps;
  for (int32_t dim : llvm::seq(value.strides ? value.ndim : 0))
    if (value.shape[dim] > 1)
      steps.emplace_back(std::abs(value.strides[dim]), value.shape[dim]);
  llvm::sort(steps);
  int64_t reach = 0;
  for (auto [stride, extent] : steps) {
    if (stride <= reach)
      return false;
    reach += stride * (extent - 1);
  }
  return true;
}

WeftError *
capi::importOutputs(ArrayRef<StringRef> names,
                    ArrayRef<const DLTensor *> outputs, ArrayRef<Tensor> feeds,
                    SmallVectorImpl<std::optional<Destination>> &destinations) {
  auto taken = llvm::map_to_vector<8>(feeds, getSpan);
  for (auto [name, output] : llvm::zip_equal(names, outputs)) {
    std::optional<Destination> &destination = destinations.emplace_back();
    if (!output)
      continue;
    if (WeftError *error = checkTensor(*output, "store", name))
      return error;
    destination = {*findType(output->dtype),
                   ArrayRef<int64_t>(output->shape, output->ndim), nullptr,
                   fromDLPack(output->device)};
    int64_t size = *Tensor::countBytes(destination->type, destination->shape);
    if (size == 0)
      continue;
    if (!hasDistinctElements(*output))
      return invalidArgument("cannot store '" + name +
                             "': the output's elements overlap each other");
    if (!isDenseAndAligned(*output))
      continue;
    StringRef bytes(getFirstElement(*output), size);
    if (llvm::any_of(taken, [&](StringRef other) {
          return other.begin() < bytes.end() && bytes.begin() < other.end();
        }))
      continue;
    destination->data = getFirstElement(*output);
    taken.push_back(bytes);
  }
  return nullptr;
}

llvm::Error capi::fillOutput(const DLTensor &output, Tensor &result,
                             const Stream &stream) {
  if (result.getNumElements() == 0 ||
      result.getAddress() == getFirstElement(output))
    return llvm::Error::success();
  if (result.getDevice()) {
    Tensor target = borrowFromDevice(output);
    return copyElements(stream, target, result);
  }
  copyStrided(Direction::Scatter, getFirstElement(output), output.strides,
              result);
  return llvm::Error::success();
}

WeftError *capi::toError(llvm::Error error) {
  if (!error)
    return nullptr;
  auto [status, message] = DeviceError::take(std::move(error));
  return makeError(toErrorCode(status), message);
}
