//===- Tensors.h - Types, shapes and constants in a GraphDef ----*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_TENSORS_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_TENSORS_H

#include "TensorFlow/Schema.pb.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

#include <optional>

namespace mlir::weft::tensorflow {

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// Returns null if Weft has no such type.
Type convertType(proto::DataType type, MLIRContext *context);

/// As in "DT_STRING".
std::string getTypeName(proto::DataType type);

RankedTensorType getSignless(RankedTensorType type);

/// An extent of -1 becomes dynamic. Returns nothing if the rank is unknown.
std::optional<SmallVector<int64_t>> convertShape(const proto::Shape &shape);

/// As in "[?, 3]".
std::string formatShape(ArrayRef<int64_t> shape);

/// Refuses a shape with a negative or dynamic extent, or of an absurd rank or
/// size. `emitError` may be null.
LogicalResult checkShape(ArrayRef<int64_t> shape, ErrorEmitter emitError);

/// `bytes` holds all elements or just one, little-endian as on every host that
/// Weft supports.
DenseElementsAttr fromBytes(RankedTensorType type, StringRef bytes);

FailureOr<DenseElementsAttr> convertTensor(const proto::Tensor &tensor,
                                           MLIRContext *context,
                                           ErrorEmitter emitError);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_TENSORS_H
