//===- ScheduleDialect.cpp - The schedule dialect and its syntax ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Schedule/ScheduleOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft::graph;
using namespace mlir::weft::schedule;

//===----------------------------------------------------------------------===//
// Factors
//===----------------------------------------------------------------------===//

static ParseResult parseFactor(AsmParser &parser, FactorAttr &factor) {
  if (succeeded(parser.parseOptionalKeyword("native"))) {
    factor = FactorAttr::getNative(parser.getContext());
    return success();
  }
  SMLoc loc = parser.getCurrentLocation();
  APInt value;
  OptionalParseResult result = parser.parseOptionalInteger(value);
  if (result.has_value() && failed(*result))
    return failure();
  if (!result.has_value() || value.slt(1) || value.sgt(FactorAttr::maxValue))
    return parser.emitError(loc, "expected a factor: an integer from 1 to ")
           << FactorAttr::maxValue << ", or 'native'";
  factor = FactorAttr::get(parser.getContext(), value.getSExtValue());
  return success();
}

static void printFactor(AsmPrinter &printer, Operation *, FactorAttr factor) {
  if (std::optional<int64_t> value = factor.getValue())
    printer << *value;
  else
    printer << "native";
}

static ParseResult parseFactors(AsmParser &parser, ArrayAttr &factors) {
  SmallVector<Attribute> list;
  auto parseOne = [&] {
    FactorAttr factor;
    ParseResult result = parseFactor(parser, factor);
    list.push_back(factor);
    return result;
  };
  if (parser.parseCommaSeparatedList(parseOne))
    return failure();
  factors = parser.getBuilder().getArrayAttr(list);
  return success();
}

static void printFactors(AsmPrinter &printer, Operation *op,
                         ArrayAttr factors) {
  llvm::interleaveComma(
      factors.getAsRange<FactorAttr>(), printer,
      [&](FactorAttr factor) { printFactor(printer, op, factor); });
}

Attribute FactorAttr::parse(AsmParser &parser, Type) {
  FactorAttr factor;
  if (parser.parseLess() || parseFactor(parser, factor) ||
      parser.parseGreater())
    return {};
  return factor;
}

void FactorAttr::print(AsmPrinter &printer) const {
  printer << "<";
  printFactor(printer, nullptr, *this);
  printer << ">";
}

//===----------------------------------------------------------------------===//
// Specializations
//===----------------------------------------------------------------------===//

/// Inequality is `<>`, since MLIR's lexer has no token for a lone `!`.
static std::optional<Comparison> parseComparison(AsmParser &parser) {
  auto takeEqual = [&] { return succeeded(parser.parseOptionalEqual()); };
  if (succeeded(parser.parseOptionalLess())) {
    if (succeeded(parser.parseOptionalGreater()))
      return Comparison::NotEqual;
    return takeEqual() ? Comparison::LessEqual : Comparison::Less;
  }
  if (succeeded(parser.parseOptionalGreater()))
    return takeEqual() ? Comparison::GreaterEqual : Comparison::Greater;
  if (takeEqual() && succeeded(parser.parseOptionalEqual()))
    return Comparison::Equal;
  return std::nullopt;
}

static StringRef getSpelling(Comparison comparison) {
  switch (comparison) {
  case Comparison::Equal:
    return "==";
  case Comparison::NotEqual:
    return "<>";
  case Comparison::Less:
    return "<";
  case Comparison::LessEqual:
    return "<=";
  case Comparison::Greater:
    return ">";
  case Comparison::GreaterEqual:
    return ">=";
  }
  llvm_unreachable("unknown comparison");
}

static ParseResult parseConditions(AsmParser &parser, ArrayAttr &conditions) {
  SmallVector<Attribute> list;
  do {
    ExtentAttr lhs, rhs;
    if (parseExtent(parser, lhs))
      return failure();
    SMLoc loc = parser.getCurrentLocation();
    std::optional<Comparison> comparison = parseComparison(parser);
    if (!comparison)
      return parser.emitError(
          loc, "expected '==', '<>' (not equal), '<', '<=', '>' or '>='");
    if (parseExtent(parser, rhs))
      return failure();
    list.push_back(
        ConditionAttr::get(parser.getContext(), lhs, *comparison, rhs));
  } while (succeeded(parser.parseOptionalKeyword("and")));
  conditions = parser.getBuilder().getArrayAttr(list);
  return success();
}

static void printConditions(AsmPrinter &printer, Operation *op,
                            ArrayAttr conditions) {
  auto printOne = [&](ConditionAttr condition) {
    printExtent(printer, op, condition.getLhs());
    printer << " " << getSpelling(condition.getComparison()) << " ";
    printExtent(printer, op, condition.getRhs());
  };
  llvm::interleave(conditions.getAsRange<ConditionAttr>(), printer, printOne,
                   " and ");
}

static ParseResult parseOptionalBody(OpAsmParser &parser, Region &body) {
  OptionalParseResult result = parser.parseOptionalRegion(body);
  if (result.has_value() && failed(*result))
    return failure();
  if (body.empty())
    body.emplaceBlock();
  return success();
}

static void printOptionalBody(OpAsmPrinter &printer, Operation *,
                              Region &body) {
  if (body.front().empty())
    return;
  printer << " ";
  printer.printRegion(body);
}

//===----------------------------------------------------------------------===//
// Generated definitions
//===----------------------------------------------------------------------===//

#include "Dialect/Schedule/ScheduleDialect.cpp.inc"

#include "Dialect/Schedule/ScheduleEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Schedule/ScheduleAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Schedule/ScheduleOps.cpp.inc"

void ScheduleDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Schedule/ScheduleAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Schedule/ScheduleOps.cpp.inc"
      >();
}
