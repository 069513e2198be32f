//===- GraphGenerator.h - The state of a growing graph --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_GRAPHGENERATOR_H
#define WEFT_TOOLS_FUZZ_GRAPHGENERATOR_H

#include "Formulas.h"
#include "Scope.h"

namespace mlir::weft::fuzz {

Source describeTensor(const Node &tensor);
std::vector<Variable> makeVariables(unsigned rank);

class GraphGenerator {
public:
  GraphGenerator(Random &random, bool isLarge, bool hasLoops,
                 std::optional<ScalarType> type = std::nullopt)
      : random(random), isLarge(isLarge), hasLoops(hasLoops),
        usualType(type ? *type : generateType(random)),
        usualRank(random.oneOf({1, 2, 2, 2, 2, 3})) {}
  Graph run();

private:
  enum class Style : uint8_t { Accumulate, ArgMax, Recur, Overwrite };

  ScalarType pickType() {
    return random.percent(75) ? usualType : generateType(random);
  }
  unsigned pickRank() {
    return random.percent(80) ? usualRank : random.oneOf({0, 1, 1, 2, 2, 3});
  }
  Expr pickExtent();
  Source &pickSource();

  Node &addNode(Node::Kind kind, StringRef prefix, ScalarType type,
                unsigned rank);
  void offerTensor(Node tensor, bool holdsKeys = false);
  void addInput(bool holdsKeys);
  void addParameter();
  void addTable();
  void addVariable();
  void addAssign(const Node &variable);
  void addPatchedVariable();
  void addKeyStage();
  void addStages(int64_t count);
  void realizeUnreadStages();
  void endSegment();
  void addStage(bool isLast);
  Node &addRealize(const Source &stage);

  std::vector<Expr> generateTerms(Scope &scope, unsigned numSources);
  Definition generateUpdate(const Node &stage, std::vector<Variable> &dims,
                            Style style);
  void generateStore(const Node &stage, Scope &scope, ArrayRef<Expr> previous,
                     Style style, Definition &update);

  // GenerateLoops.cpp
  Expr generatePointLoop(Scope &scope);
  std::vector<Expr> readUnlimited(Scope &scope);
  Node &addPureStage(ScalarType type, unsigned rank, Expr value);
  std::string addLike(const Node &tensor, std::string stage);
  std::string addStencil(const Node &carry, ArrayRef<Node> tensors);
  std::string addPatch(const Node &carry);
  std::string addNext(const Node &carry, unsigned depth);
  std::vector<Node> addLoop(const Node &start, unsigned depth);
  void addRecurrence();

  Random &random;
  bool isLarge, hasLoops;
  ScalarType usualType;
  unsigned usualRank;
  Graph graph;
  Inventory inventory;
  bool hasBox = false;
  unsigned numPointLoops = 0;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_GRAPHGENERATOR_H
