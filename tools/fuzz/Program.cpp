//===- Program.cpp - The fuzzer's model of a program ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::weft::fuzz {

unsigned getWidth(ScalarType type) {
  constexpr unsigned widths[] = {1, 8, 16, 32, 64, 64, 16, 16, 32, 64};
  return widths[static_cast<unsigned>(type)];
}

const llvm::fltSemantics &getSemantics(ScalarType type) {
  switch (type) {
  case ScalarType::F16:
    return APFloat::IEEEhalf();
  case ScalarType::BF16:
    return APFloat::BFloat();
  case ScalarType::F32:
    return APFloat::IEEEsingle();
  default:
    return APFloat::IEEEdouble();
  }
}

APInt toInteger(ScalarType type, Bits bits) { return {getWidth(type), bits}; }

APFloat toFloat(ScalarType type, Bits bits) {
  return {getSemantics(type), toInteger(type, bits)};
}

double toDouble(ScalarType type, Bits bits) {
  return toFloat(type, bits).convertToDouble();
}

Bits fromInteger(ScalarType type, int64_t value) {
  return static_cast<Bits>(value) &
         llvm::maskTrailingOnes<Bits>(getWidth(type));
}

Bits fromDouble(ScalarType type, double value) {
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &losesInfo);
  return rounded.bitcastToAPInt().getZExtValue();
}

bool Expr::operator==(const Expr &other) const {
  return std::tie(opcode, type, bits, name, operands) ==
         std::tie(other.opcode, other.type, other.bits, other.name,
                  other.operands);
}

Expr makeConstant(ScalarType type, Bits bits) {
  return {Opcode::Constant, type, {}, "", bits};
}

Expr makeIndex(int64_t value) { return makeConstant(ScalarType::Index, value); }

Expr makeLeaf(Opcode opcode, StringRef name, Bits bits) {
  return {opcode, ScalarType::Index, {}, name.str(), bits};
}

Expr makeOp(Opcode opcode, std::vector<Expr> operands) {
  ScalarType type = operands.back().type;
  return makeOp(opcode, type, std::move(operands));
}

Expr makeOp(Opcode opcode, ScalarType type, std::vector<Expr> operands) {
  return {opcode, type, std::move(operands), "", 0};
}

Expr makeAffine(Expr index, int64_t scale, int64_t offset) {
  if (index.isConstant())
    return makeIndex(static_cast<int64_t>(index.bits) * scale + offset);
  if (scale != 1)
    index = makeOp(Opcode::MulI, {index, makeIndex(scale)});
  if (offset != 0)
    index = makeOp(Opcode::AddI, {index, makeIndex(offset)});
  return index;
}

int64_t countElements(ArrayRef<int64_t> shape) {
  return llvm::product_of(shape);
}

Point delinearize(int64_t position, ArrayRef<int64_t> shape) {
  Point point(shape.size());
  for (size_t dim = shape.size(); dim-- > 0; position /= shape[dim])
    point[dim] = position % shape[dim];
  return point;
}

int64_t linearize(ArrayRef<int64_t> point, ArrayRef<int64_t> shape) {
  int64_t position = 0;
  for (auto [index, extent] : llvm::zip_equal(point, shape))
    position = position * extent + index;
  return position;
}

std::vector<std::string> getDimensionNames(unsigned rank) {
  std::vector<std::string> names = {"n", "c", "y", "x"};
  names.erase(names.begin(), names.end() - rank);
  return names;
}

void walk(Expr &expr, function_ref<void(Expr &)> visit) {
  visit(expr);
  for (Expr &operand : expr.operands)
    walk(operand, visit);
}

void walk(Definition &definition, function_ref<void(Expr &)> visit) {
  for (Expr &expr :
       llvm::concat<Expr>(definition.values, definition.subscripts))
    walk(expr, visit);
  if (definition.condition)
    walk(*definition.condition, visit);
  for (Reduction &reduction : definition.reductions) {
    walk(reduction.lower, visit);
    walk(reduction.upper, visit);
  }
}

void walk(Node &node, function_ref<void(Expr &)> visit) {
  for (Definition &definition : node.definitions)
    walk(definition, visit);
  for (Expr &extent : node.extents)
    walk(extent, visit);
}

const Node &Graph::get(StringRef name) const {
  return *llvm::find_if(nodes,
                        [&](const Node &node) { return node.name == name; });
}

std::vector<StringRef> Graph::getFetches() const {
  std::vector<StringRef> names;
  for (const Node &node : nodes)
    if (node.isFetched)
      names.emplace_back(node.name);
  return names;
}

std::vector<std::string> Graph::getAssigns() const {
  std::vector<std::string> names;
  for (const Node &node : nodes)
    if (!node.assigned.empty())
      names.push_back("set_" + node.assigned);
  return names;
}

bool Graph::hasVariables() const {
  return llvm::any_of(nodes, std::mem_fn(&Node::isVariable));
}

bool Graph::has(Opcode opcode) const {
  bool isFound = false;
  for (Node node : nodes)
    walk(node, [&](Expr &expr) { isFound |= expr.opcode == opcode; });
  return isFound;
}

bool Graph::hasGradients() const {
  return llvm::any_of(nodes, [](const Node &node) {
    return node.kind == Node::Kind::Gradient;
  });
}

size_t Graph::countStages() const {
  return llvm::count_if(
      nodes, [](const Node &node) { return node.kind == Node::Kind::Stage; });
}

void Graph::removeDeadNodes() {
  std::set<std::string> live;
  // A loop needs nodes that come after it.
  for (size_t count = SIZE_MAX;
       std::exchange(count, live.size()) != live.size();) {
    for (Node &node : llvm::reverse(nodes)) {
      if (!node.isFetched && node.assigned.empty() && !live.count(node.name))
        continue;
      live.insert({node.name, node.source, node.assigned, node.loop, node.next,
                   node.input, node.cotangent});
      walk(node, [&](Expr &expr) { live.insert(expr.name); });
    }
  }
  llvm::erase_if(nodes,
                 [&](const Node &node) { return !live.count(node.name); });
}

bool Schedule::uses(StringRef keyword) const {
  return llvm::any_of(directives, [&](const Directive &directive) {
    return directive.keyword == keyword;
  });
}

} // namespace mlir::weft::fuzz
