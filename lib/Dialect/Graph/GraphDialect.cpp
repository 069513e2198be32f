//===- GraphDialect.cpp - The graph dialect -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Graph/Nodes.h"
#include "Support/Suggestions.h"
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

  // The graph's verifier checks it.
  if (isa<StageOp>(op) && attr.getName() == shapeAttrName)
    return success();
  if (attr.getName() == (isa<StageOp>(op) ? padAttrName : likelyAttrName) &&
      isa<StageOp, arith::SelectOp>(op))
    return success();

  auto variable = dyn_cast<VariableOp>(op);
  if (variable && attr.getName() == getPresetAttrHelper().getName()) {
    if (auto value = dyn_cast<DenseElementsAttr>(attr.getValue());
        !value || TypeAttr::get(value.getType()) != variable.getTypeAttr())
      return mlir::emitError(loc,
                             "'graph.preset' must be a dense tensor of the "
                             "variable's type");
    return success();
  }
  auto is = [&](auto helper) {
    return attr.getName() == helper.getName() && helper.getAttr(op);
  };
  if (is(getCopyOfAttrHelper()) || is(getDecidesAttrHelper()) ||
      (variable && is(getNoPresetAttrHelper())) ||
      (isa<UpdateOp>(op) && is(getIndependentAttrHelper())) ||
      (isa<EntryOp>(op) &&
       (is(getInPlaceAttrHelper()) || is(getWindowsAttrHelper()))) ||
      (isa<AtOp>(op) &&
       (is(getFailureAttrHelper()) || is(getOptionalAttrHelper()))))
    return success();

  InFlightDiagnostic error = mlir::emitError(loc);
  error << "an op cannot have the attribute '" << attr.getName().getValue()
        << "'";
  SmallVector<StringRef> known = {"graph.name", "graph.loops"};
  if (variable)
    known.assign({"graph.preset", "graph.no_preset"});
  if (isa<StageOp>(op))
    known.assign({shapeAttrName});
  if (isa<EntryOp>(op))
    known.assign({"graph.windows"});
  suggestNames(error, attr.getName(), known, "attributes");
  return error;
}

static LogicalResult checkSpelling(Operation *op) {
  for (NamedAttribute attr : op->getDiscardableAttrs()) {
    if (attr.getNameDialect())
      continue;
    SmallVector<StringRef> known = {"graph.name", "graph.loops"};
    llvm::append_range(known, op->getName().getAttributeNames());
    if (isa<EntryOp>(op) && attr.getName().strref().starts_with("window"))
      return emitError(op->getLoc(), "this attribute is 'graph.windows'");
    if (std::optional<StringRef> meant =
            weft::findNearestName(attr.getName(), known))
      return emitError(op->getLoc())
             << "'" << op->getName() << "' has no attribute '"
             << attr.getName().getValue() << "'; did you mean '" << *meant
             << "'?";
  }
  return success();
}

LogicalResult weft::graph::verifySpelling(Operation *root) {
  WalkResult result =
      root->walk([](Operation *op) -> WalkResult { return checkSpelling(op); });
  return failure(result.wasInterrupted());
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
