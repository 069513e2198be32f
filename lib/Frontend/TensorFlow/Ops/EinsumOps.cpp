//===- EinsumOps.cpp - Sums of products in Einstein's notation ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Families.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

/// A letter for each dimension. Those of an ellipsis count back from -1, so
/// that they line up for broadcasting.
using Labels = SmallVector<int>;

namespace {
struct Factor {
  Tensor tensor;
  Labels labels;
};

class Einsum {
public:
  explicit Einsum(OpContext &op) : op(op) {}
  LogicalResult import();

private:
  LogicalResult addFactor(unsigned position, StringRef spelling);
  Tensor contract(ArrayRef<Factor> operands, const Labels &result,
                  StringRef part);

  OpContext &op;
  SmallVector<Factor, 2> factors;
  std::map<int, int64_t> extents;
  int ellipsisRank = 0;
};
} // namespace

static Labels spellOut(StringRef spelling, int ellipsisRank) {
  auto [front, back] = spelling.split("...");
  Labels labels(front.bytes());
  if (spelling.contains("..."))
    llvm::append_range(labels, llvm::seq(-ellipsisRank, 0));
  llvm::append_range(labels, back.bytes());
  return labels;
}

LogicalResult Einsum::addFactor(unsigned position, StringRef spelling) {
  Tensor tensor = getWideInput(op, position);
  int64_t spare = tensor.getRank() - int64_t(spellOut(spelling, 0).size());
  Labels labels = spellOut(spelling, int(std::max<int64_t>(spare, 0)));
  if (int64_t(labels.size()) != tensor.getRank() ||
      llvm::is_contained(labels, '.'))
    return op.emitError() << "'" << spelling << "' does not fit the shape "
                          << toString(tensor.getShape()) << " of input "
                          << position;
  ellipsisRank = std::max(ellipsisRank, int(spare));
  for (auto [label, extent] : llvm::zip_equal(labels, tensor.getShape())) {
    int64_t &known = extents.try_emplace(label, extent).first->second;
    if (label < 0 && known == 1)
      known = extent;
    if (known != extent && (label >= 0 || extent != 1))
      return op.emitError()
             << "the shapes do not fit: '"
             << (label < 0 ? "..." : std::string(1, char(label)))
             << "' has the extents " << known << " and " << extent;
  }
  factors.push_back({tensor, labels});
  return success();
}

Tensor Einsum::contract(ArrayRef<Factor> operands, const Labels &result,
                        StringRef part) {
  auto getName = [&](int label) -> std::string {
    if (label < 0)
      return "b" + std::to_string(label + ellipsisRank);
    return std::string(llvm::isAlpha(char(label)), char(label));
  };
  Loops loops(op, part);
  std::map<int, AffineExpr> variables;
  // A label that the result repeats makes a diagonal, amid zeros.
  SmallVector<std::pair<AffineExpr, AffineExpr>> twins;
  for (int label : result)
    if (variables.count(label))
      twins.emplace_back(variables[label], loops.parallel(extents[label]));
    else
      variables[label] = loops.parallel(extents[label], getName(label));
  for (const Factor &operand : operands)
    for (int label : operand.labels)
      if (!variables.count(label))
        variables[label] = loops.reduction(extents[label], getName(label));

  auto read = [&](const Factor &operand) {
    return loops.readBroadcast(
        operand.tensor, llvm::map_to_vector(operand.labels, [&](int label) {
          return variables[label];
        }));
  };
  Scalar term = read(operands.front());
  if (operands.size() == 2)
    term = term * read(operands.back());
  for (auto [first, second] : twins) {
    Scalar position = loops.index(first);
    term = select(position == loops.index(second), term, 0);
  }
  return loops.sum(term);
}

LogicalResult Einsum::import() {
  StringRef equation = op.getString("equation");
  auto [left, right] = equation.split("->");
  SmallVector<StringRef> spellings;
  left.split(spellings, ',');
  if (equation.count("->") != 1 || spellings.size() != op.getNumInputs() ||
      spellings.size() > 2)
    return op.emitError() << "the equation '" << equation
                          << "' needs one '->', and before it the labels of "
                             "each of one or two inputs";
  for (auto [position, spelling] : llvm::enumerate(spellings))
    if (failed(addFactor(position, spelling)))
      return failure();
  Labels result = spellOut(right, ellipsisRank);
  if (!llvm::all_of(result, [&](int label) { return extents.count(label); }) ||
      (ellipsisRank != 0 && !right.contains("...")))
    return op.emitError()
           << "the result of '" << equation
           << "' may have only the inputs' labels, and must keep "
              "their '...'";

  // What only one factor sums over would multiply the work.
  if (factors.size() == 2)
    for (auto [position, factor] : llvm::enumerate(factors)) {
      const Labels &other = factors[1 - position].labels;
      auto isKept = [&](int label) {
        return llvm::is_contained(result, label) ||
               llvm::is_contained(other, label);
      };
      if (llvm::all_of(factor.labels, isKept))
        continue;
      Labels kept;
      for (int label : factor.labels)
        if (isKept(label) && !llvm::is_contained(kept, label))
          kept.push_back(label);
      factor = {contract(factor, kept, position ? "rhs" : "lhs"), kept};
    }
  return finish(op, contract(factors, result, ""));
}

void tensorflow::addEinsumOps(OpTable &table) {
  define(table, "Einsum", {takes::number.repeated()},
         [](OpContext &op) { return Einsum(op).import(); });
}
