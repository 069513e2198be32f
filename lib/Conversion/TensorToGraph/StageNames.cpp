//===- StageNames.cpp - What imported ops are called ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StageNames.h"

#include "Dialect/Graph/GraphOps.h"

using namespace mlir;

LogicalResult weft::verifyNameAttributes(Operation *op) {
  // The dialect may have been loaded only after the op was verified.
  auto *dialect = op->getContext()->getOrLoadDialect<graph::GraphDialect>();
  for (NamedAttribute attr : op->getDiscardableAttrs())
    if (attr.getNameDialect() == dialect &&
        failed(dialect->verifyOperationAttribute(op, attr)))
      return failure();
  return graph::verifySpelling(op);
}

StringRef weft::getGivenName(Operation *op) {
  if (auto name = op->getAttrOfType<StringAttr>(stageNameAttrName))
    return name;
  if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
    return named.getName();
  return {};
}

std::string weft::getStageName(Operation *op) {
  StringRef compute = op->getParentOfType<graph::ComputeOp>().getSymName();
  StringRef given = getGivenName(op);
  // An importer may give one location, named `n`, to `n`, `n:1` and `n/part`.
  StringRef rest = compute;
  bool isInherited =
      given == compute ||
      (!op->hasAttr(stageNameAttrName) && rest.consume_front(given) &&
       (rest.starts_with('/') || rest.starts_with(':')));
  if (!given.empty() && !isInherited)
    return given.str();
  return (compute + "/" + op->getName().stripDialect()).str();
}

std::string weft::getStageName(OpResult result) {
  std::string name = getStageName(result.getOwner());
  if (unsigned number = result.getResultNumber())
    name += "_result" + std::to_string(number);
  return name;
}

FailureOr<ArrayAttr> weft::getLoopNames(Operation *op, unsigned count) {
  auto given = op->getAttrOfType<ArrayAttr>(loopNamesAttrName);
  if (!given)
    return getDefaultLoopNames(op->getContext(), count);
  if (given.size() != count)
    return emitError(op->getLoc())
           << "'" << loopNamesAttrName << "' has " << given.size()
           << " names, but this op has " << count << " loops";
  return given;
}

ArrayAttr weft::getDefaultLoopNames(MLIRContext *context, unsigned count) {
  SmallVector<Attribute> names;
  for (unsigned i : llvm::seq(count))
    names.push_back(StringAttr::get(context, "d" + Twine(i)));
  return ArrayAttr::get(context, names);
}
