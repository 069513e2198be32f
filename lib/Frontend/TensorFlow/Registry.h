//===- Registry.h - TensorFlow's declarations of ops ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_REGISTRY_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_REGISTRY_H

#include "TensorFlow/Schema.pb.h"

#include "mlir/Support/LLVM.h"

namespace mlir::weft::tensorflow {

struct Node;

/// The outputs and attributes of an op that Weft imports, or else null.
const proto::OpDef *findRegisteredOp(StringRef name);

/// Returns null if `node` does not set the attribute.
const proto::AttrValue *findOwnAttr(const proto::NodeDef &node, StringRef key);

/// Reports an attribute that is missing, of the wrong kind, or unknown.
/// `producer` is the graph's version.
LogicalResult checkAttributes(const Node &node, int producer);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_REGISTRY_H
