//===- GraphAttrs.h - Attributes of the graph dialect ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_GRAPH_GRAPHATTRS_H
#define WEFT_DIALECT_GRAPH_GRAPHATTRS_H

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "Dialect/Graph/GraphDialect.h.inc"

#include "Dialect/Graph/GraphEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Graph/GraphAttrs.h.inc"

namespace mlir::weft::graph {

/// Whether `name` is made of letters, digits and underscores, and does not
/// start with a digit. Such a name can stand both after `%` and bare.
bool isLoopName(StringRef name);

/// Reports a name that `names` holds twice.
LogicalResult verifyDistinctLoopNames(Location loc, ArrayAttr names);

/// Syntax that the graph and schedule dialects share, in the form that
/// `custom<...>` directives call.
ParseResult parseExtent(AsmParser &parser, ExtentAttr &extent);
void printExtent(AsmPrinter &printer, Operation *, ExtentAttr extent);
ParseResult parseLoopName(AsmParser &parser, StringAttr &name);
void printLoopName(AsmPrinter &printer, Operation *, StringAttr name);
/// One or more names, separated by commas.
ParseResult parseLoopNames(AsmParser &parser, ArrayAttr &names);
void printLoopNames(AsmPrinter &printer, Operation *, ArrayAttr names);
/// Any number of names, in parentheses.
ParseResult parseLoopNameTuple(AsmParser &parser, ArrayAttr &names);
void printLoopNameTuple(AsmPrinter &printer, Operation *, ArrayAttr names);

} // namespace mlir::weft::graph

#endif // WEFT_DIALECT_GRAPH_GRAPHATTRS_H
