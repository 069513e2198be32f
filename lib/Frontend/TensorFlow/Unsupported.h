//===- Unsupported.h - Reports unknown ops and types ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_UNSUPPORTED_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_UNSUPPORTED_H

#include "Node.h"

namespace mlir::weft::tensorflow {

/// Reports in one error, by op and by node, those of `nodes` whose ops or types
/// are not supported.
LogicalResult checkSupported(ArrayRef<const Node *> nodes);

/// Says what is not supported about a node, or else returns an empty string.
std::string findUnsupported(const Node &node);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_UNSUPPORTED_H
