//===- GraphVerifier.cpp - Checks what nodes say of each other ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"

using namespace mlir;
using namespace mlir::weft::graph;

LogicalResult GraphOp::verifyRegions() {
  for (Operation &op : *getBody())
    if (!isa_and_present<GraphDialect>(op.getDialect()))
      return mlir::emitError(op.getLoc())
             << "a graph holds only nodes, not '" << op.getName() << "'";
  return success();
}
