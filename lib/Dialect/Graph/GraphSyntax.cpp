//===- GraphSyntax.cpp - Parsers and printers of graph ops ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::weft::graph;

//===----------------------------------------------------------------------===//
// Custom directives
//===----------------------------------------------------------------------===//

/// Parses `[element, ...]`, where `parseElement` returns null on failure.
static ParseResult parseList(OpAsmParser &parser, ArrayAttr &list,
                             function_ref<Attribute()> parseElement) {
  SmallVector<Attribute> elements;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return failure(!elements.emplace_back(parseElement()));
      }))
    return failure();
  list = parser.getBuilder().getArrayAttr(elements);
  return success();
}

static ParseResult parseExtents(OpAsmParser &parser, ArrayAttr &extents) {
  return parseList(parser, extents, [&] {
    ExtentAttr extent;
    return parseExtent(parser, extent) ? Attribute() : extent;
  });
}

static void printExtents(OpAsmPrinter &printer, Operation *op,
                         ArrayAttr extents) {
  printer << "[";
  llvm::interleaveComma(
      extents.getAsRange<ExtentAttr>(), printer,
      [&](ExtentAttr extent) { printExtent(printer, op, extent); });
  printer << "]";
}

/// Parses `%first to %last : type, ...`, where `to %last` is optional.
static ParseResult
parseFootprints(OpAsmParser &parser,
                SmallVectorImpl<OpAsmParser::UnresolvedOperand> &firsts,
                SmallVectorImpl<OpAsmParser::UnresolvedOperand> &lasts,
                SmallVectorImpl<Type> &firstTypes,
                SmallVectorImpl<Type> &lastTypes) {
  OpAsmParser::UnresolvedOperand corner;
  OptionalParseResult start = parser.parseOptionalOperand(corner);
  if (!start.has_value())
    return success();
  for (ParseResult parsed = *start; succeeded(parsed);
       parsed = parser.parseOperand(corner)) {
    firsts.push_back(corner);
    if ((succeeded(parser.parseOptionalKeyword("to")) &&
         parser.parseOperand(corner)) ||
        parser.parseColonType(firstTypes.emplace_back()))
      break;
    lasts.push_back(corner);
    lastTypes.push_back(firstTypes.back());
    if (failed(parser.parseOptionalComma()))
      return success();
  }
  return failure();
}

static void printFootprints(OpAsmPrinter &printer, Operation *,
                            ValueRange firsts, ValueRange lasts, TypeRange,
                            TypeRange) {
  llvm::interleaveComma(llvm::zip(firsts, lasts), printer, [&](auto corners) {
    auto [first, last] = corners;
    printer << first;
    if (last != first)
      printer << " to " << last;
    printer << " : " << first.getType();
  });
}

static ParseResult parseCommits(OpAsmParser &parser, ArrayAttr &commits) {
  return parseList(parser, commits, [&]() -> Attribute {
    FlatSymbolRefAttr variable, value;
    if (parser.parseAttribute(variable) || parser.parseEqual() ||
        parser.parseAttribute(value))
      return {};
    return CommitAttr::get(parser.getContext(), variable, value);
  });
}

static void printCommits(OpAsmPrinter &printer, Operation *,
                         ArrayAttr commits) {
  printer << "[";
  llvm::interleaveComma(
      commits.getAsRange<CommitAttr>(), printer, [&](CommitAttr commit) {
        printer << commit.getVariable() << " = " << commit.getValue();
      });
  printer << "]";
}

/// Parses `(element, ...)`. `parseRow` gives one entry for each of `lists`.
static ParseResult
parseColumns(OpAsmParser &parser, ArrayRef<ArrayAttr *> lists,
             function_ref<ParseResult(MutableArrayRef<Attribute>)> parseRow) {
  SmallVector<SmallVector<Attribute>> columns(lists.size());
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        SmallVector<Attribute> row(lists.size());
        ParseResult result = parseRow(row);
        for (auto [column, cell] : llvm::zip_equal(columns, row))
          column.push_back(cell);
        return result;
      }))
    return failure();
  for (auto [list, column] : llvm::zip_equal(lists, columns))
    *list = parser.getBuilder().getArrayAttr(column);
  return success();
}

static void printRows(OpAsmPrinter &printer, size_t count,
                      function_ref<void(size_t)> printRow) {
  printer << "(";
  llvm::interleaveComma(llvm::seq(count), printer, printRow);
  printer << ")";
}

/// A callee's node is a string, so that nothing takes it for one of this graph.
static ParseResult parseForeignName(OpAsmParser &parser, Attribute &name) {
  StringAttr text;
  ParseResult result = parser.parseSymbolName(text);
  name = text;
  return result;
}

static ParseResult parseBinding(OpAsmParser &parser,
                                MutableArrayRef<Attribute> row) {
  FlatSymbolRefAttr input;
  if (parseForeignName(parser, row[0]) || parser.parseEqual() ||
      parser.parseAttribute(input))
    return failure();
  row[1] = input;
  return success();
}

static ParseResult parseOutput(OpAsmParser &parser,
                               MutableArrayRef<Attribute> row) {
  Type type;
  if (parseForeignName(parser, row[0]) || parser.parseColonType(type))
    return failure();
  row[1] = TypeAttr::get(type);
  return success();
}

static void printPair(OpAsmPrinter &printer, Attribute name, StringRef between,
                      Attribute other) {
  printer.printSymbolName(cast<StringAttr>(name));
  printer << between << other;
}

static ParseResult parseBindings(OpAsmParser &parser, ArrayAttr &parameters,
                                 ArrayAttr &inputs) {
  return parseColumns(parser, {&parameters, &inputs},
                      [&](auto row) { return parseBinding(parser, row); });
}

static void printBindings(OpAsmPrinter &printer, Operation *,
                          ArrayAttr parameters, ArrayAttr inputs) {
  printRows(printer, inputs.size(), [&](size_t i) {
    printPair(printer, parameters[i], " = ", inputs[i]);
  });
}

static ParseResult parseOutputs(OpAsmParser &parser, ArrayAttr &outputs,
                                ArrayAttr &types) {
  return parseColumns(parser, {&outputs, &types},
                      [&](auto row) { return parseOutput(parser, row); });
}

static void printOutputs(OpAsmPrinter &printer, Operation *, ArrayAttr outputs,
                         ArrayAttr types) {
  printRows(printer, types.size(),
            [&](size_t i) { printPair(printer, outputs[i], " : ", types[i]); });
}

static ParseResult parseCarried(OpAsmParser &parser, ArrayAttr &carried,
                                ArrayAttr &starts, ArrayAttr &outputs,
                                ArrayAttr &types) {
  return parseColumns(parser, {&carried, &starts, &outputs, &types},
                      [&](auto row) {
                        return failure(parseBinding(parser, row) ||
                                       parser.parseKeyword("then") ||
                                       parseOutput(parser, row.drop_front(2)));
                      });
}

static void printCarried(OpAsmPrinter &printer, Operation *, ArrayAttr carried,
                         ArrayAttr starts, ArrayAttr outputs, ArrayAttr types) {
  printRows(printer, types.size(), [&](size_t i) {
    printPair(printer, carried[i], " = ", starts[i]);
    printer << " then ";
    printPair(printer, outputs[i], " : ", types[i]);
  });
}

/// `%x-1` is one name to the lexer. Explains that if no value has the name.
static ParseResult checkHyphen(OpAsmParser &parser,
                               const OpAsmParser::UnresolvedOperand &index) {
  if (!index.name.contains('-'))
    return success();
  SmallVector<Value, 1> value;
  if (parser.resolveOperand(index, parser.getBuilder().getIndexType(), value))
    return failure();
  // The parser's stand-in for a value that is not defined yet is in no block.
  if (value.front().getParentBlock())
    return success();
  auto [left, right] = index.name.split('-');
  return parser.emitError(index.location)
         << "'" << index.name << "' is read as one name; to subtract, write '"
         << left << " - " << right << "'";
}

static ParseResult
parseSubscripts(OpAsmParser &parser, AffineMapAttr &map,
                SmallVectorImpl<OpAsmParser::UnresolvedOperand> &indices) {
  Attribute parsed;
  NamedAttrList unused;
  if (parser.parseAffineMapOfSSAIds(indices, parsed, "map", unused))
    return failure();
  map = cast<AffineMapAttr>(parsed);
  return failure(llvm::any_of(indices, [&](const auto &index) {
    return failed(checkHyphen(parser, index));
  }));
}

static void printSubscripts(OpAsmPrinter &printer, Operation *,
                            AffineMapAttr map, ValueRange indices) {
  printer << "[";
  printer.printAffineMapOfSSAIds(map, indices);
  printer << "]";
}

//===----------------------------------------------------------------------===//
// Stages and updates
//===----------------------------------------------------------------------===//

namespace {
/// The arguments of a body, whose SSA names are the loop names.
struct LoopVariables {
  ParseResult parseOne(OpAsmParser &parser) {
    OpAsmParser::Argument &argument = arguments.emplace_back();
    if (parser.parseArgument(argument))
      return failure();
    argument.type = parser.getBuilder().getIndexType();
    StringRef name = names.emplace_back(argument.ssaName.name.drop_front());
    if (isLoopName(name))
      return success();
    return parser.emitError(argument.ssaName.location)
           << "'" << name
           << "' cannot name a loop; use letters, digits and underscores, and "
              "do not start with a digit";
  }

  ParseResult parseTuple(OpAsmParser &parser) {
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren,
                                          [&] { return parseOne(parser); });
  }

  ParseResult parseBody(OpAsmParser &parser, OperationState &result) {
    return failure(parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
                   parser.parseRegion(*result.addRegion(), arguments,
                                      /*enableNameShadowing=*/true));
  }

  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<StringRef> names;
};
} // namespace

template <typename OpT>
static void printBody(OpAsmPrinter &printer, OpT op) {
  printer.printOptionalAttrDictWithKeyword(op->getAttrs(),
                                           OpT::getAttributeNames());
  printer << " ";
  printer.printRegion(op.getBodyRegion(), /*printEntryBlockArgs=*/false);
}

static void nameLoopVariables(Region &body, ArrayAttr names,
                              OpAsmSetValueNameFn setName) {
  for (auto [argument, name] :
       llvm::zip(body.getArguments(), names.getAsValueRange<StringAttr>()))
    setName(argument, name);
}

ParseResult StageOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  LoopVariables variables;
  SmallVector<Type> types;
  if (parser.parseSymbolName(properties.sym_name) ||
      variables.parseTuple(parser) || parser.parseArrowTypeList(types))
    return failure();
  properties.loop_names = parser.getBuilder().getStrArrayAttr(variables.names);
  properties.value_types = parser.getBuilder().getTypeArrayAttr(types);
  return variables.parseBody(parser, result);
}

void StageOp::print(OpAsmPrinter &printer) {
  printer << " ";
  printer.printSymbolName(getSymName());
  printer << "(" << ValueRange(getPureVariables()) << ")";
  printer.printArrowTypeList(
      llvm::to_vector(getValueTypes().getAsValueRange<TypeAttr>()));
  printBody(printer, *this);
}

void StageOp::getAsmBlockArgumentNames(Region &region,
                                       OpAsmSetValueNameFn setNameFn) {
  nameLoopVariables(region, getLoopNames(), setNameFn);
}

ParseResult UpdateOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  LoopVariables variables;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseKeyword("of") || parser.parseAttribute(properties.stage) ||
      variables.parseTuple(parser))
    return failure();

  SmallVector<Attribute> lowerBounds, upperBounds;
  auto parseRange = [&]() -> ParseResult {
    ExtentAttr lower, upper;
    if (variables.parseOne(parser) || parser.parseEqual() ||
        parseExtent(parser, lower) || parser.parseKeyword("to") ||
        parseExtent(parser, upper))
      return failure();
    lowerBounds.push_back(lower);
    upperBounds.push_back(upper);
    return success();
  };
  if (succeeded(parser.parseOptionalKeyword("over")) &&
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseRange))
    return failure();

  Builder &builder = parser.getBuilder();
  properties.loop_names = builder.getStrArrayAttr(variables.names);
  properties.lower_bounds = builder.getArrayAttr(lowerBounds);
  properties.upper_bounds = builder.getArrayAttr(upperBounds);
  return variables.parseBody(parser, result);
}

void UpdateOp::print(OpAsmPrinter &printer) {
  printer << " ";
  printer.printSymbolName(getSymName());
  printer << " of " << getStageAttr() << "(" << ValueRange(getPureVariables())
          << ")";
  if (getNumReductionVariables() != 0) {
    printer << " over (";
    llvm::interleaveComma(
        llvm::seq(getNumReductionVariables()), printer, [&](unsigned i) {
          printer << getReductionVariables()[i] << " = ";
          printExtent(printer, *this, cast<ExtentAttr>(getLowerBounds()[i]));
          printer << " to ";
          printExtent(printer, *this, cast<ExtentAttr>(getUpperBounds()[i]));
        });
    printer << ")";
  }
  printBody(printer, *this);
}

void UpdateOp::getAsmBlockArgumentNames(Region &region,
                                        OpAsmSetValueNameFn setNameFn) {
  nameLoopVariables(region, getLoopNames(), setNameFn);
}

//===----------------------------------------------------------------------===//
// Pads
//===----------------------------------------------------------------------===//

ParseResult PadOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  if (parser.parseSymbolName(properties.sym_name) ||
      parseLoopNameTuple(parser, properties.loop_names) ||
      parser.parseEqual() || parser.parseAttribute(properties.source))
    return failure();

  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  std::optional<PadMode> mode;
  if (succeeded(parser.parseOptionalKeyword(&keyword)))
    mode = symbolizePadMode(keyword);
  if (!mode)
    return parser.emitError(loc, "expected 'edge', 'reflect', 'symmetric', "
                                 "'wrap' or 'constant'");
  properties.mode = PadModeAttr::get(parser.getContext(), *mode);
  if (*mode == PadMode::Constant && parser.parseAttribute(properties.fill))
    return failure();
  return parser.parseOptionalAttrDict(result.attributes);
}

void PadOp::print(OpAsmPrinter &printer) {
  printer << " ";
  printer.printSymbolName(getSymName());
  printLoopNameTuple(printer, *this, getLoopNames());
  printer << " = " << getSourceAttr() << " " << stringifyPadMode(getMode());
  if (TypedAttr fill = getFillAttr())
    printer << " " << fill;
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
}

//===----------------------------------------------------------------------===//
// Computes
//===----------------------------------------------------------------------===//

ParseResult ComputeOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<Attribute> inputs;
  auto parseInput = [&]() -> ParseResult {
    OpAsmParser::Argument &argument = arguments.emplace_back();
    StringAttr node;
    if (parser.parseArgument(argument) || parser.parseEqual() ||
        parser.parseSymbolName(node))
      return failure();
    inputs.push_back(FlatSymbolRefAttr::get(node));
    return parser.parseColonType(argument.type);
  };
  SmallVector<Type> types;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseInput) ||
      parser.parseArrowTypeList(types))
    return failure();
  Builder &builder = parser.getBuilder();
  properties.inputs = builder.getArrayAttr(inputs);
  properties.value_types = builder.getTypeArrayAttr(types);
  if (succeeded(parser.parseOptionalKeyword("regroup")))
    properties.regroup = builder.getUnitAttr();
  if (parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
      parser.parseRegion(*result.addRegion(), arguments,
                         /*enableNameShadowing=*/true))
    return failure();
  return parser.parseOptionalKeyword("after")
             ? success()
             : parser.parseAttribute(properties.after);
}

void ComputeOp::print(OpAsmPrinter &printer) {
  printer << " ";
  printer.printSymbolName(getSymName());
  printer << "(";
  llvm::interleaveComma(
      getBody()->getArguments(), printer, [&](BlockArgument argument) {
        printer << argument << " = " << getInputs()[argument.getArgNumber()]
                << " : " << argument.getType();
      });
  printer << ")";
  printer.printArrowTypeList(
      llvm::to_vector(getValueTypes().getAsValueRange<TypeAttr>()));
  if (getRegroup())
    printer << " regroup";
  printBody(printer, *this);
  if (ArrayAttr after = getAfterAttr())
    printer << " after " << after;
}

#define GET_OP_CLASSES
#include "Dialect/Graph/GraphOps.cpp.inc"
