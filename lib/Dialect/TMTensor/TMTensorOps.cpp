//===- TMTensorOps.cpp - Scans, scatters and sorts ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/TMTensor/TMTensorOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::weft;

#include "Dialect/TMTensor/TMTensorDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/TMTensor/TMTensorOps.cpp.inc"

void tm_tensor::TMTensorDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/TMTensor/TMTensorOps.cpp.inc"
      >();
}
