//===- GraphAttrs.cpp - Extents and loop names ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphAttrs.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

#include "Dialect/Graph/GraphEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Graph/GraphAttrs.cpp.inc"

void GraphDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Graph/GraphAttrs.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// ExtentAtomAttr
//===----------------------------------------------------------------------===//

static ParseResult parseLeaf(AsmParser &parser, ExtentAtomAttr &atom) {
  StringRef keyword;
  if (parser.parseOptionalKeyword(&keyword, {"dim", "value"}))
    return parser.emitError(parser.getCurrentLocation(),
                            "expected an extent, made of integers, "
                            "'dim(@tensor, k)' and 'value(@placeholder)'");
  StringAttr node;
  if (parser.parseLParen() || parser.parseSymbolName(node))
    return failure();
  std::optional<unsigned> dimension;
  if (keyword == "dim" &&
      (parser.parseComma() || parser.parseInteger(dimension.emplace())))
    return failure();
  atom = ExtentAtomAttr::get(FlatSymbolRefAttr::get(node), dimension);
  return parser.parseRParen();
}

static void printAtom(AsmPrinter &printer, ExtentAtomAttr atom) {
  if (!atom.getNode()) {
    printer << (atom.getIsMin() ? "min(" : "max(");
    llvm::interleaveComma(atom.getOperands(), printer, [&](Attribute operand) {
      printExtent(printer, nullptr, cast<ExtentAttr>(operand));
    });
  } else if (std::optional<unsigned> dimension = atom.getDimension()) {
    printer << "dim(" << atom.getNode() << ", " << *dimension;
  } else {
    printer << "value(" << atom.getNode();
  }
  printer << ")";
}

Attribute ExtentAtomAttr::parse(AsmParser &parser, Type type) {
  SMLoc loc = parser.getCurrentLocation();
  auto extent = cast_if_present<ExtentAttr>(ExtentAttr::parse(parser, type));
  if (!extent)
    return {};
  if (auto symbol = dyn_cast<AffineSymbolExpr>(extent.getExpr()))
    return extent.getAtoms()[symbol.getPosition()];
  parser.emitError(loc, "expected one 'dim', 'value', 'max' or 'min'");
  return {};
}

void ExtentAtomAttr::print(AsmPrinter &printer) const {
  printer << "<";
  printAtom(printer, *this);
  printer << ">";
}

//===----------------------------------------------------------------------===//
// ExtentAttr
//===----------------------------------------------------------------------===//

namespace {
/// Upstream's affine parser knows only identifiers and SSA names as leaves.
class ExtentParser {
public:
  /// `numFactors` counts those of enclosing extents too.
  ExtentParser(AsmParser &parser, unsigned &numFactors)
      : parser(parser), numFactors(numFactors) {}

  ParseResult parse(ExtentAttr &extent) {
    AffineExpr expr;
    if (parseSum(expr))
      return failure();
    extent = ExtentAttr::get(parser.getContext(), expr, atoms.getArrayRef());
    return success();
  }

private:
  ParseResult parseSum(AffineExpr &sum);
  ParseResult parseProduct(AffineExpr &product);
  ParseResult parseFactor(AffineExpr &factor);
  ParseResult parseAtom(ExtentAtomAttr &atom);

  /// Everything that handles an expression recurses over it.
  static constexpr unsigned maxFactors = 256;

  AsmParser &parser;
  unsigned &numFactors;
  SetVector<ExtentAtomAttr> atoms;
};
} // namespace

ParseResult ExtentParser::parseSum(AffineExpr &sum) {
  if (parseProduct(sum))
    return failure();
  while (true) {
    bool subtract = succeeded(parser.parseOptionalMinus());
    if (!subtract && parser.parseOptionalPlus())
      return success();
    AffineExpr term;
    if (parseProduct(term))
      return failure();
    sum = subtract ? sum - term : sum + term;
  }
}

ParseResult ExtentParser::parseProduct(AffineExpr &product) {
  if (parseFactor(product))
    return failure();
  while (true) {
    StringRef op = "*";
    if (parser.parseOptionalStar() &&
        parser.parseOptionalKeyword(&op, {"floordiv", "ceildiv", "mod"}))
      return success();
    SMLoc loc = parser.getCurrentLocation();
    AffineExpr factor;
    if (parseFactor(factor))
      return failure();
    auto constant = dyn_cast<AffineConstantExpr>(factor);
    if (op == "*")
      product = product * factor;
    else if (constant && constant.getValue() <= 0)
      return parser.emitError(loc, "a divisor must be positive, but this is ")
             << constant.getValue();
    else if (op == "mod")
      product = product % factor;
    else
      product =
          op == "floordiv" ? product.floorDiv(factor) : product.ceilDiv(factor);
  }
}

ParseResult ExtentParser::parseAtom(ExtentAtomAttr &atom) {
  StringRef keyword;
  if (parser.parseOptionalKeyword(&keyword, {"max", "min"}))
    return parseLeaf(parser, atom);
  SmallVector<Attribute> operands;
  auto parseOperand = [&] {
    ExtentAttr operand;
    ParseResult result = ExtentParser(parser, numFactors).parse(operand);
    operands.push_back(operand);
    return result;
  };
  if (parser.parseLParen() || parser.parseCommaSeparatedList(parseOperand))
    return failure();
  atom = ExtentAtomAttr::get(parser.getContext(), nullptr, std::nullopt,
                             operands, keyword == "min");
  return parser.parseRParen();
}

ParseResult ExtentParser::parseFactor(AffineExpr &factor) {
  SMLoc loc = parser.getCurrentLocation();
  if (++numFactors > maxFactors)
    return parser.emitError(loc, "an extent may have at most ")
           << maxFactors << " terms";
  if (succeeded(parser.parseOptionalLParen()))
    return failure(parseSum(factor) || parser.parseRParen());
  if (succeeded(parser.parseOptionalMinus())) {
    if (parseFactor(factor))
      return failure();
    factor = -factor;
    return success();
  }

  APInt integer;
  OptionalParseResult isInteger = parser.parseOptionalInteger(integer);
  if (isInteger.has_value()) {
    if (failed(*isInteger))
      return failure();
    if (!integer.isSignedIntN(64))
      return parser.emitError(loc, "this integer does not fit in 64 bits");
    factor = getAffineConstantExpr(integer.getSExtValue(), parser.getContext());
    return success();
  }

  ExtentAtomAttr atom;
  if (parseAtom(atom))
    return failure();
  atoms.insert(atom);
  factor = getAffineSymbolExpr(llvm::find(atoms, atom) - atoms.begin(),
                               parser.getContext());
  return success();
}

/// Returns `-term` if `term` is written with a negative coefficient.
static AffineExpr getNegatedIfNegative(AffineExpr term) {
  AffineExpr coefficient = term;
  if (term.getKind() == AffineExprKind::Mul)
    coefficient = cast<AffineBinaryOpExpr>(term).getRHS();
  auto constant = dyn_cast<AffineConstantExpr>(coefficient);
  if (constant && constant.getValue() < 0 && constant.getValue() != INT64_MIN)
    return -term;
  return {};
}

namespace {
enum class Precedence : uint8_t { Sum, Product, Factor };
} // namespace

/// Prints `expr`, in parentheses if it binds more loosely than `context`.
static void printExpr(AsmPrinter &printer, AffineExpr expr,
                      ArrayRef<ExtentAtomAttr> atoms, Precedence context) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    if (constant.getValue() == INT64_MIN)
      printer << "(" << -INT64_MAX << " - 1)";
    else
      printer << constant.getValue();
    return;
  }
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return printAtom(printer, atoms[symbol.getPosition()]);

  auto binary = cast<AffineBinaryOpExpr>(expr);
  AffineExprKind kind = expr.getKind();
  bool isSum = kind == AffineExprKind::Add;
  Precedence own = isSum ? Precedence::Sum : Precedence::Product;
  if (own < context)
    printer << "(";
  printExpr(printer, binary.getLHS(), atoms, own);
  if (isSum) {
    AffineExpr negated = getNegatedIfNegative(binary.getRHS());
    printer << (negated ? " - " : " + ");
    printExpr(printer, negated ? negated : binary.getRHS(), atoms,
              Precedence::Product);
  } else {
    printer << (kind == AffineExprKind::Mul        ? " * "
                : kind == AffineExprKind::Mod      ? " mod "
                : kind == AffineExprKind::FloorDiv ? " floordiv "
                                                   : " ceildiv ");
    printExpr(printer, binary.getRHS(), atoms, Precedence::Factor);
  }
  if (own < context)
    printer << ")";
}

ParseResult graph::parseExtent(AsmParser &parser, ExtentAttr &extent) {
  unsigned numFactors = 0;
  return ExtentParser(parser, numFactors).parse(extent);
}

void graph::printExtent(AsmPrinter &printer, Operation *, ExtentAttr extent) {
  printExpr(printer, extent.getExpr(), extent.getAtoms(), Precedence::Sum);
}

Attribute ExtentAttr::parse(AsmParser &parser, Type) {
  ExtentAttr extent;
  if (parser.parseLess() || parseExtent(parser, extent) ||
      parser.parseGreater())
    return {};
  return extent;
}

void ExtentAttr::print(AsmPrinter &printer) const {
  printer << "<";
  printExtent(printer, nullptr, *this);
  printer << ">";
}

SmallVector<ExtentAtomAttr> ExtentAttr::getLeaves() const {
  SmallVector<ExtentAtomAttr> leaves;
  ExtentAttr(*this).walk([&](ExtentAtomAttr atom) {
    if (atom.getNode())
      leaves.push_back(atom);
  });
  return leaves;
}

std::optional<int64_t>
ExtentAttr::evaluate(function_ref<int64_t(ExtentAtomAttr)> getValue) const {
  SmallVector<AffineExpr> values;
  for (ExtentAtomAttr atom : getAtoms()) {
    SmallVector<int64_t> candidates;
    if (atom.getNode())
      candidates.push_back(getValue(atom));
    for (Attribute operand : atom.getOperands()) {
      std::optional<int64_t> value =
          cast<ExtentAttr>(operand).evaluate(getValue);
      if (!value)
        return std::nullopt;
      candidates.push_back(*value);
    }
    values.push_back(getAffineConstantExpr(atom.getIsMin()
                                               ? *llvm::min_element(candidates)
                                               : *llvm::max_element(candidates),
                                           getContext()));
  }
  return get(getContext(), getExpr().replaceSymbols(values), {}).getConstant();
}

std::optional<int64_t> ExtentAttr::getConstant() const {
  if (auto constant = dyn_cast<AffineConstantExpr>(getExpr()))
    return constant.getValue();
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Loop names
//===----------------------------------------------------------------------===//

bool graph::isLoopName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

LogicalResult graph::verifyDistinctLoopNames(Location loc, ArrayAttr names) {
  llvm::SmallDenseSet<StringAttr> seen;
  for (auto name : names.getAsRange<StringAttr>())
    if (!seen.insert(name).second)
      return emitError(loc)
             << "the loop '" << name.getValue() << "' is named twice";
  return success();
}

ParseResult graph::parseLoopName(AsmParser &parser, StringAttr &name) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  if (parser.parseOptionalKeyword(&keyword))
    return parser.emitError(loc, "expected a loop name, without '%'");
  // If the name is missing, `keyword` is the name of the next op.
  if (!isLoopName(keyword))
    return parser.emitError(loc, "expected a loop name before '")
           << keyword << "'";
  name = parser.getBuilder().getStringAttr(keyword);
  return success();
}

void graph::printLoopName(AsmPrinter &printer, Operation *, StringAttr name) {
  printer << name.getValue();
}

static ParseResult parseNames(AsmParser &parser, AsmParser::Delimiter delimiter,
                              ArrayAttr &names) {
  SmallVector<Attribute> list;
  auto parseOne = [&] {
    StringAttr name;
    ParseResult result = parseLoopName(parser, name);
    list.push_back(name);
    return result;
  };
  if (parser.parseCommaSeparatedList(delimiter, parseOne))
    return failure();
  names = parser.getBuilder().getArrayAttr(list);
  return success();
}

ParseResult graph::parseLoopNames(AsmParser &parser, ArrayAttr &names) {
  return parseNames(parser, AsmParser::Delimiter::None, names);
}

void graph::printLoopNames(AsmPrinter &printer, Operation *, ArrayAttr names) {
  llvm::interleaveComma(names.getAsValueRange<StringAttr>(), printer);
}

ParseResult graph::parseLoopNameTuple(AsmParser &parser, ArrayAttr &names) {
  return parseNames(parser, AsmParser::Delimiter::Paren, names);
}

void graph::printLoopNameTuple(AsmPrinter &printer, Operation *op,
                               ArrayAttr names) {
  printer << "(";
  printLoopNames(printer, op, names);
  printer << ")";
}
