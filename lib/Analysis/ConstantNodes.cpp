//===- ConstantNodes.cpp - What is the same in every run ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/ConstantNodes.h"

using namespace mlir;
using namespace mlir::weft;

DenseSet<Operation *> weft::findConstantNodes(const NodeGraph &graph) {
  DenseSet<Operation *> constants;
  for (Operation *node : graph.getOrder())
    if (isa<graph::ConstantOp, graph::AliasOp, graph::RealizeOp, graph::StageOp,
            graph::UpdateOp>(node) &&
        llvm::all_of(graph.getDependencies(node), [&](const Dependency &edge) {
          return edge.kind == Dependency::Kind::Control ||
                 constants.contains(edge.node);
        }))
      constants.insert(node);
  return constants;
}
