//===- NetworkGenerator.h - Builds a network layer by layer ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each layer is built twice: as a stage, which the evaluator runs, and as ops
// of linalg and tensor. Every value is a small integer, so regrouped sums and
// fused products must still give the same numbers.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_NETWORKGENERATOR_H
#define WEFT_TOOLS_FUZZ_NETWORKGENERATOR_H

#include "Generators.h"

namespace mlir::weft::fuzz {

inline std::vector<Expr> getPoint(size_t rank) {
  std::vector<Expr> point;
  for (const std::string &name : getDimensionNames(rank))
    point.push_back(makeLeaf(Opcode::Variable, name));
  return point;
}

inline Expr getReduction(size_t position) {
  return makeLeaf(Opcode::Variable, "tap" + std::to_string(position));
}

struct Operand {
  /// A tensor node, and what a stage should read in its place.
  std::string tensor, source;
  Point shape;
  /// No element is larger than this.
  int64_t magnitude;
};

class NetworkGenerator {
public:
  NetworkGenerator(Random &random, bool isFunction)
      : random(random),
        type(random.percent(85) ? ScalarType::F32 : ScalarType::F64) {
    graph.hasFastMath = true;
    graph.isFunction = isFunction;
  }

  Graph run(bool isLarge);
  Graph runNarrow();

private:
  Operand addTensor(const Point &shape, bool isFed);
  std::string print(ArrayRef<int64_t> shape) const;
  std::string print(const Operand &operand) const {
    return "%" + operand.tensor + " : " + print(operand.shape);
  }
  std::string printFilled(ArrayRef<int64_t> shape, int64_t value) const;
  Expr getNumber(int64_t value) const {
    return makeConstant(type, fromDouble(type, double(value)));
  }
  Expr read(const Operand &operand, std::vector<Expr> point) const {
    return {Opcode::Read, type, std::move(point), operand.source};
  }
  Node &addStage(size_t rank, Expr value);
  void addUpdate(Opcode combiner, Expr term, ArrayRef<int64_t> reductions);
  void finishLayer(const Point &shape, int64_t magnitude,
                   const std::string &ops);

  void addLayer();
  void wrapAround();
  void addResidual();
  void addTranspose();
  void addReshape();
  void addSlice();
  void addPad();
  void addBroadcast();
  void addReduction();
  void addProduct();
  void addConvolution();
  void addChannelConvolution();
  void addNorm();
  void addQuantizedProduct();
  Operand addNarrowFactor(const Operand &operand, ScalarType narrow);
  void addNarrowProduct();
  void addScan();
  void addBranch();
  void addTosaMaximum();

  Random &random;
  ScalarType type;
  Graph graph;
  size_t numArguments = 0;
  Operand last;
  std::vector<Operand> earlier;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_NETWORKGENERATOR_H
