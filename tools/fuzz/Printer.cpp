//===- Printer.cpp - From the model to .mlir text -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

template <typename Range, typename Print>
static std::string printList(const Range &range, Print print) {
  std::vector<std::string> items;
  for (const auto &item : range)
    items.push_back(print(item));
  return llvm::join(items, ", ");
}

std::string printType(ScalarType type) {
  constexpr const char *names[] = {"i1",    "i8",  "i16",  "i32", "i64",
                                   "index", "f16", "bf16", "f32", "f64"};
  return names[static_cast<unsigned>(type)];
}

std::string printTensorType(const Node &node) {
  std::string text = "tensor<";
  for (int64_t extent : node.shape)
    text += (extent == dynamicExtent ? "?" : std::to_string(extent)) + "x";
  return text + (node.isUnsigned ? "u" : "") + printType(node.types[0]) + ">";
}

std::string printScalar(ScalarType type, Bits bits, bool isUnsigned) {
  if (type == ScalarType::I1)
    return bits ? "true" : "false";
  if (!isFloat(type))
    return llvm::toString(toInteger(type, bits), 10, !isUnsigned);
  if (!toFloat(type, bits).isFinite())
    return "0x" + llvm::utohexstr(bits);

  // The fewest digits that read back as the same value.
  for (unsigned digits = 1;; ++digits) {
    std::string text;
    llvm::raw_string_ostream(text)
        << llvm::format("%.*e", digits, toDouble(type, bits));
    if (fromDouble(type, std::strtod(text.c_str(), nullptr)) == bits)
      return text;
  }
}

static std::string printSlice(const Node &node, ArrayRef<int64_t> shape,
                              ArrayRef<Bits> elements) {
  if (shape.empty())
    return printScalar(node.types[0], elements[0], node.isUnsigned);
  int64_t stride = countElements(shape.drop_front());
  return "[" +
         printList(llvm::seq(shape[0]),
                   [&](int64_t row) {
                     return printSlice(node, shape.drop_front(),
                                       elements.slice(row * stride, stride));
                   }) +
         "]";
}

std::string printLiteral(const Node &node, const Array &array) {
  return printSlice(node, array.shape, array.elements);
}

/// Prints the affine part of `expr` inline, and leaves the rest to `printLeaf`.
static std::string
printAffine(const Expr &expr,
            function_ref<std::string(const Expr &)> printLeaf) {
  if (expr.isConstant())
    return printScalar(expr.type, expr.bits);
  auto print = [&](const Expr &operand) {
    std::string text = printAffine(operand, printLeaf);
    return llvm::is_contained(text, ' ') ? "(" + text + ")" : text;
  };
  auto printInfix = [&](const char *infix, const Expr &rhs) {
    std::string lhs = print(expr.operands[0]);
    return lhs + infix + print(rhs);
  };
  if (expr.operands.size() != 2)
    return printLeaf(expr);

  const Expr &rhs = expr.operands[1];
  auto constant = static_cast<int64_t>(rhs.bits);
  switch (expr.opcode) {
  case Opcode::AddI:
    return rhs.isConstant() && constant < 0
               ? printInfix(" - ", makeIndex(-constant))
               : printInfix(" + ", rhs);
  case Opcode::SubI:
    return printInfix(" - ", rhs);
  case Opcode::MulI:
    return printInfix(" * ", rhs);
  case Opcode::FloorDivSI:
    return printInfix(" floordiv ", rhs);
  case Opcode::Mod:
    return printInfix(" mod ", rhs);
  default:
    return printLeaf(expr);
  }
}

static std::string printExtent(const Expr &extent) {
  return printAffine(extent, [](const Expr &leaf) -> std::string {
    if (leaf.opcode == Opcode::Dim)
      return formatv("dim(@{0}, {1})", leaf.name, leaf.bits);
    return formatv("value(@{0})", leaf.name);
  });
}

namespace {
/// Prints the ops of one body, each distinct op once.
class BodyPrinter {
public:
  BodyPrinter(const Graph &graph, raw_ostream &os) : graph(graph), os(os) {}

  /// Prints the ops that `expr` needs, and returns the name of its value.
  std::string print(const Expr &expr);

  std::string printSubscripts(ArrayRef<Expr> subscripts) {
    return printList(subscripts, [&](const Expr &subscript) {
      return printAffine(subscript,
                         [&](const Expr &leaf) { return print(leaf); });
    });
  }

private:
  std::string emit(const std::string &op, size_t numResults = 1,
                   size_t result = 0);
  std::string printRead(const Expr &read);
  std::string printLoop(const Expr &loop);
  std::string printEffect(const Expr &effect);

  const Graph &graph;
  raw_ostream &os;
  std::map<std::string, size_t> firstResults;
  size_t numValues = 0;
};
} // namespace

std::string BodyPrinter::emit(const std::string &op, size_t numResults,
                              size_t result) {
  auto name = [](size_t number) { return "%" + std::to_string(number); };
  auto [entry, isNew] = firstResults.try_emplace(op, numValues);
  if (isNew) {
    os << "    "
       << printList(llvm::seq(numValues, numValues + numResults), name) << " = "
       << op << "\n";
    numValues += numResults;
  }
  return name(entry->second + result);
}

std::string BodyPrinter::printRead(const Expr &read) {
  ArrayRef<ScalarType> types = graph.get(read.name).types;
  return emit(formatv("graph.at @{0}[{1}] : {2}", read.name,
                      printSubscripts(read.operands),
                      printList(types, printType)),
              types.size(), read.bits);
}

std::string BodyPrinter::printLoop(const Expr &loop) {
  std::string zero = print(makeIndex(0)), one = print(makeIndex(1));
  std::string count = print(loop.operands[0]), start = print(loop.operands[1]);
  std::string result = "%" + std::to_string(numValues++),
              type = printType(loop.type);
  std::string value = "%" + loop.name, t = value + "_t";
  auto outer = firstResults;
  if (loop.operands[3] == makeConstant(ScalarType::I1, 0)) {
    os << formatv("    {0} = scf.for {1} = {2} to {3} step {4} iter_args({5} = "
                  "{6}) -> {7} {{\n",
                  result, t, zero, count, one, value, start, type);
    std::string next = print(loop.operands[2]);
    os << formatv("    scf.yield {0} : {1}\n    }\n", next, type);
    firstResults = outer;
    return result;
  }

  os << formatv("    {0}:2 = scf.while ({1} = {2}, {3} = {4}) : (index, {5}) "
                "-> (index, {5}) {{\n",
                result, t, zero, value, start, type);
  std::string isBelow =
      emit(formatv("arith.cmpi slt, {0}, {1} : index", t, count));
  std::string goesOn = print(makeOp(
      Opcode::XOrI, {loop.operands[3], makeConstant(ScalarType::I1, 1)}));
  goesOn = emit(formatv("arith.andi {0}, {1} : i1", isBelow, goesOn));
  os << formatv("    scf.condition({0}) {1}, {2} : index, {3}\n    } do {{\n   "
                " ^step({1}: index, {2}: {3}):\n",
                goesOn, t, value, type);
  firstResults = outer;
  std::string next = print(loop.operands[2]);
  std::string later = emit(formatv("arith.addi {0}, {1} : index", t, one));
  os << formatv("    scf.yield {0}, {1} : index, {2}\n    }\n", later, next,
                type);
  firstResults = outer;
  return result + "#1";
}

std::string BodyPrinter::printEffect(const Expr &effect) {
  std::string value = print(effect.operands[0]);
  std::string text =
      formatv("\"it is {{}\" ({0} : {1})", value, printType(effect.type));
  Expr condition = effect.operands[1];
  if (effect.bits)
    condition =
        makeOp(Opcode::XOrI, {condition, makeConstant(ScalarType::I1, 1)});
  std::string test = print(condition);
  os << (effect.bits ? "    graph.print " + text + " if " + test
                     : "    graph.assert " + test + ", " + text)
     << "\n";
  return value;
}

std::string BodyPrinter::print(const Expr &expr) {
  auto printOp = [&](const char *spelling, const std::string &suffix) {
    std::string operands = printList(
        expr.operands, [&](const Expr &operand) { return print(operand); });
    return emit(formatv("{0} {1} : {2}{3}", spelling, operands,
                        printType(expr.operands.back().type), suffix));
  };
  switch (expr.opcode) {
  case Opcode::Constant:
    return emit(
        "arith.constant " + printScalar(expr.type, expr.bits) +
        (expr.type == ScalarType::I1 ? "" : " : " + printType(expr.type)));
  case Opcode::Variable:
    return "%" + expr.name;
  case Opcode::Dim:
    return emit(formatv("graph.dim @{0}[{1}]", expr.name, expr.bits));
  case Opcode::Parameter: {
    Expr read = {Opcode::Read, graph.get(expr.name).types[0], {}, expr.name};
    return print(makeOp(Opcode::IndexCast, ScalarType::Index, {read}));
  }
  case Opcode::Read:
    return printRead(expr);
  case Opcode::Loop:
    return printLoop(expr);
  case Opcode::Random:
    return emit(formatv(
        "graph.random({0} : {1}) : {2}",
        printList(expr.operands, [&](const Expr &key) { return print(key); }),
        printList(expr.operands,
                  [](const Expr &key) { return printType(key.type); }),
        printType(expr.type)));
  case Opcode::Effect:
    return printEffect(expr);
  case Opcode::Extern: {
    std::string first = print(expr.operands[1]), last = print(expr.operands[2]);
    return emit(formatv("graph.extern \"corners\"({0} to {1} : {2}) : {2}",
                        first, last, printType(expr.type)));
  }
  case Opcode::Mod:
    break;
#define OP(name, spelling)                                                     \
  case Opcode::name:                                                           \
    return printOp(spelling, "");
#define CAST(name, spelling)                                                   \
  case Opcode::name:                                                           \
    return printOp(spelling, " to " + printType(expr.type));
#include "Opcodes.def"
  }
  llvm_unreachable("`mod` outside a subscript");
}

static void printDefinition(const Graph &graph, const Node &stage,
                            const Definition &definition, raw_ostream &os) {
  bool isUpdate = definition.name != stage.name;
  std::string types = printList(stage.types, printType);
  std::string variables =
      printList(definition.pureVariables,
                [](const std::string &name) { return "%" + name; });
  if (isUpdate)
    os << formatv("  graph.update @{0} of @{1}({2})", definition.name,
                  stage.name, variables);
  else
    os << formatv("  graph.stage @{0}({1}) -> {2}", stage.name, variables,
                  stage.types.size() > 1 ? "(" + types + ")" : types);
  if (!definition.reductions.empty())
    os << " over ("
       << printList(definition.reductions,
                    [](const Reduction &reduction) -> std::string {
                      return formatv("%{0} = {1} to {2}", reduction.name,
                                     printExtent(reduction.lower),
                                     printExtent(reduction.upper));
                    })
       << ")";
  os << " {\n";

  BodyPrinter body(graph, os);
  std::string end = isUpdate ? "graph.store " : "graph.yield ";
  end += printList(definition.values,
                   [&](const Expr &value) { return body.print(value); });
  if (isUpdate)
    end += " into [" + body.printSubscripts(definition.subscripts) + "]";
  if (definition.condition)
    end += " if " + body.print(*definition.condition);
  os << "    " << end << " : " << types << "\n  }\n";
}

static void printPad(const Node &pad, raw_ostream &os) {
  constexpr const char *modes[] = {"edge", "reflect", "symmetric", "wrap",
                                   "constant"};
  os << formatv("  graph.pad @{0}({1}) = @{2} {3}", pad.name,
                llvm::join(getDimensionNames(pad.getRank()), ", "), pad.source,
                modes[static_cast<unsigned>(pad.padMode)]);
  ScalarType type = pad.types[0];
  if (pad.padMode == PadMode::Constant)
    os << " " << printScalar(type, pad.elements[0])
       << (type == ScalarType::I1 ? "" : " : " + printType(type));
  os << "\n";
}

static void printRepeat(const Graph &graph, const Node &loop, raw_ostream &os) {
  auto carries = llvm::make_filter_range(
      graph.nodes, [&](const Node &node) { return node.loop == loop.name; });
  os << formatv(
      "  graph.loop @{0} steps {1}\n  graph.repeat @{0}_end = @{0} carry [{2}] "
      "then [{3}]{4}\n",
      loop.name, printExtent(loop.extents[0]),
      printList(carries, [](const Node &carry) { return "@" + carry.name; }),
      printList(carries, [](const Node &carry) { return "@" + carry.next; }),
      loop.next.empty() ? "" : " until @" + loop.next);
}

/// The graph to run, with the same feeds and fetches as its callee.
static void printCaller(const Graph &graph, raw_ostream &os) {
  std::vector<std::string> bindings;
  os << "graph.def @g {\n";
  for (const Node &node : graph.nodes) {
    if (node.kind != Node::Kind::Placeholder)
      continue;
    os << formatv("  graph.placeholder @{0} : {1}\n", node.name,
                  printTensorType(node));
    bindings.push_back(formatv("@{0} = @{0}", node.name));
  }
  std::vector<StringRef> fetches = graph.getFetches();
  os << formatv(
      "  graph.call @c = @callee({0}) -> ({1})\n", llvm::join(bindings, ", "),
      printList(fetches, [&](StringRef name) {
        return "@" + name.str() + " : " + printTensorType(graph.get(name));
      }));
  for (auto [position, name] : llvm::enumerate(fetches))
    os << formatv("  graph.result @{0} = @c[{1}]\n", name, position);
  os << "  graph.entry @run fetches [@" << llvm::join(fetches, ", @")
     << "]\n}\n";
}

static std::string printFunction(const Graph &graph) {
  std::vector<std::string> arguments;
  std::string body;
  for (const Node &node : graph.nodes) {
    if (node.kind == Node::Kind::Placeholder)
      arguments.push_back("%" + node.name + ": " + printTensorType(node));
    if (node.kind == Node::Kind::Constant)
      body += formatv("  %{0} = arith.constant dense<{1}> : {2}\n", node.name,
                      printLiteral(node, {node.shape, node.elements}),
                      printTensorType(node));
    body += node.tensorOps;
  }
  std::vector<StringRef> results = graph.getFetches();
  std::string types = printList(results, [&](StringRef name) {
    return printTensorType(graph.get(name));
  });
  return formatv("func.func @g({0}) -> ({1}) {{\n{2}  return %{3} : {1}\n}\n",
                 llvm::join(arguments, ", "), types, body,
                 llvm::join(results, ", %"));
}

std::string printGraph(const Graph &graph) {
  if (graph.isFunction)
    return printFunction(graph);
  std::string text;
  llvm::raw_string_ostream os(text);
  if (graph.isCalled)
    printCaller(graph, os);
  os << (graph.isCalled ? "graph.def @callee " : "graph.def @g ")
     << (graph.hasFastMath ? "fastmath<fast> {\n" : "{\n");
  for (const Node &node : graph.nodes) {
    switch (node.kind) {
    case Node::Kind::Placeholder:
      if (node.isVariable && node.getRank() % 2 == 1)
        os << formatv(
            "  graph.variable @{0} : {2} {{graph.preset = dense<{1}> : {2}}\n",
            node.name, printLiteral(node, {node.shape, node.elements}),
            printTensorType(node));
      else if (node.isVariable)
        os << formatv("  graph.constant @{0}_start = dense<{1}> : {2}\n"
                      "  graph.variable @{0} : {2} = @{0}_start\n",
                      node.name,
                      printLiteral(node, {node.shape, node.elements}),
                      printTensorType(node));
      else if (!node.estimate.empty())
        os << formatv("  graph.placeholder @{0} : {1} estimate {2}\n",
                      node.name, printTensorType(node),
                      llvm::interleaved_array(node.estimate));
      else
        os << formatv("  graph.placeholder @{0} : {1}\n", node.name,
                      printTensorType(node));
      break;
    case Node::Kind::Constant:
      os << formatv("  graph.constant @{0} = dense<{1}> : {2}\n", node.name,
                    printLiteral(node, {node.shape, node.elements}),
                    printTensorType(node));
      break;
    case Node::Kind::Pad:
      printPad(node, os);
      break;
    case Node::Kind::Stage:
      for (const Definition &definition : node.definitions)
        printDefinition(graph, node, definition, os);
      break;
    case Node::Kind::Loop:
      printRepeat(graph, node, os);
      break;
    case Node::Kind::Carry:
      os << formatv("  graph.carry @{0} = @{1} in @{2} : {3}\n", node.name,
                    node.source, node.loop, printTensorType(node));
      break;
    case Node::Kind::Final:
      os << formatv("  graph.final @{0} = @{1} after @{2}_end\n", node.name,
                    node.source, graph.get(node.source).loop);
      break;
    case Node::Kind::Gradient:
      os << formatv("  graph.gradient @{0} = @{1} for @{2}{3} or_zero : {4}\n",
                    node.name, node.source, node.input,
                    node.cotangent.empty() ? ""
                                           : " cotangent @" + node.cotangent,
                    printTensorType(node));
      break;
    case Node::Kind::Realize:
      os << formatv("  graph.realize @{0} = @{1}[{2}] : {3}\n", node.name,
                    node.source, printList(node.extents, printExtent),
                    printTensorType(node));
      if (!node.assigned.empty())
        os << formatv("  graph.assign @assign_{0}(@{0}, @{1})\n"
                      "  graph.group @set_{0} after [@assign_{0}]\n",
                      node.assigned, node.name);
      break;
    }
  }
  if (graph.isCalled)
    return text + "}\n";
  if (graph.hasVariables())
    os << "  graph.initializer @init\n  graph.entry @start fetches [@init]\n";
  os << "  graph.entry @run fetches [@"
     << llvm::join(graph.getFetches(), ", @");
  for (const std::string &name : graph.getAssigns())
    os << ", @" << name;
  os << "]\n}\n";
  return text;
}

std::string printSchedule(const Schedule &schedule) {
  llvm::MapVector<StringRef, std::string> blocks;
  for (const Directive &directive : schedule.directives)
    blocks[directive.block] += "    schedule." + directive.keyword +
                               (directive.arguments.empty() ? "" : " ") +
                               directive.arguments + "\n";

  std::string text = ("schedule.def @" + scheduleName + " for @g {\n").str();
  for (const auto &[name, body] : blocks)
    text += name.empty()
                ? body
                : "  schedule.stage @" + name.str() + " {\n" + body + "  }\n";
  return text + (schedule.autoSeed ? "  schedule.auto\n}\n" : "}\n");
}

} // namespace mlir::weft::fuzz
