//===- GraphDialect.cpp - The graph dialect -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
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

static LogicalResult verifyLoopsAttribute(Location loc, Attribute attr) {
  auto loops = dyn_cast<ArrayAttr>(attr);
  if (!loops || !llvm::all_of(loops, [](Attribute loop) {
        return isa<StringAttr>(loop) && isLoopName(cast<StringAttr>(loop));
      }))
    return emitError(loc, "'graph.loops' must be a list of strings of letters, "
                          "digits and underscores, such as [\"y\", \"x\"]");
  return verifyDistinctLoopNames(loc, loops);
}

LogicalResult GraphDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attr) {
  Location loc = op->getLoc();
  if (attr.getName() == getLoopsAttrHelper().getName())
    return verifyLoopsAttribute(loc, attr.getValue());
  if (attr.getName() == getNameAttrHelper().getName()) {
    if (auto name = dyn_cast<StringAttr>(attr.getValue());
        !name || name.empty())
      return mlir::emitError(loc,
                             "'graph.name' must be a string that is not empty");
    return success();
  }
  if (attr.getName() == getCopyOfAttrHelper().getName() &&
      isa<FlatSymbolRefAttr>(attr.getValue()))
    return success();
  return mlir::emitError(loc)
         << "an op cannot have the attribute '" << attr.getName().getValue()
         << "'; there are 'graph.name' and 'graph.loops'";
}

LogicalResult GraphDialect::verifyRegionArgAttribute(Operation *op,
                                                     unsigned region,
                                                     unsigned position,
                                                     NamedAttribute attr) {
  Region &body = op->getRegion(region);
  Location loc = position < body.getNumArguments()
                     ? body.getArgument(position).getLoc()
                     : op->getLoc();
  if (attr.getName() != getEstimateAttrHelper().getName())
    return mlir::emitError(loc)
           << "an argument cannot have the attribute '"
           << attr.getName().getValue() << "'; there is 'graph.estimate'";
  if (!isa<DenseI64ArrayAttr>(attr.getValue()))
    return mlir::emitError(
        loc, "'graph.estimate' must be like array<i64: 1080, 1920>");
  return success();
}
