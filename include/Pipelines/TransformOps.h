//===- TransformOps.h - Weft's transform ops ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PIPELINES_TRANSFORMOPS_H
#define WEFT_PIPELINES_TRANSFORMOPS_H

#include "Dialect/Schedule/ScheduleOps.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

#define GET_OP_CLASSES
#include "Pipelines/TransformOps.h.inc"

namespace mlir::weft {

void registerTransformOps(DialectRegistry &registry);

} // namespace mlir::weft

#endif // WEFT_PIPELINES_TRANSFORMOPS_H
