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

class GraphGenerator {
public:
  GraphGenerator(Random &random, bool isLarge)
      : random(random), isLarge(isLarge), usualType(generateType(random)),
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

  Random &random;
  bool isLarge;
  ScalarType usualType;
  unsigned usualRank;
  Graph graph;
  Inventory inventory;
  bool hasBox = false;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_GRAPHGENERATOR_H
