//===- GraphDialect.cpp - The graph dialect -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir::weft::graph;

#include "Dialect/Graph/GraphDialect.cpp.inc"

#include "Dialect/Graph/GraphInterfaces.cpp.inc"

void GraphDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Graph/GraphOps.cpp.inc"
      >();
}
