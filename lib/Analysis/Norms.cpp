//===- Norms.cpp - Scales and shifts after a sum of products --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Norms.h"

#include "Analysis/ConstantNodes.h"
#include "Analysis/Products.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::weft;

NormFinder::NormFinder(const NodeGraph &graph)
    : nodes(graph.getNodes()), constants(findConstantNodes(graph)) {
  for (Operation *node : graph.getOrder())
    for (const Dependency &edge : graph.getDependencies(node))
      if (isa<graph::StageOp>(edge.node))
        users[edge.node].push_back(edge.user);
}

/// The one read of `stage`, if it is at a pure stage's own coordinates.
Value NormFinder::findOnlyRead(Operation *stage) const {
  auto found = users.find(stage);
  if (found == users.end() || found->second.size() != 1)
    return nullptr;
  auto read = dyn_cast<graph::AtOp>(found->second.front());
  auto reader = read ? dyn_cast<graph::StageOp>(read->getParentOp()) : nullptr;
  if (!reader || read->getNumResults() != 1 ||
      !nodes.getUpdates(reader).empty() ||
      nodes.getRank(reader) != nodes.getRank(stage))
    return nullptr;
  for (BlockArgument variable : reader.getBody()->getArguments())
    if (findDimension(read, variable) != variable.getArgNumber())
      return nullptr;
  return read.getResult(0);
}

bool NormFinder::isConstant(Value value) const {
  return llvm::all_of(getSlice(value), [&](Operation *op) {
    auto read = dyn_cast<graph::AtOp>(op);
    return read ? constants.contains(nodes.lookup(read.getSourceAttr()))
                : !isa<graph::DimOp>(op);
  });
}

bool NormFinder::addStep(Norm &norm, OpOperand &use) const {
  Operation *op = use.getOwner();
  if (!isa<arith::AddFOp, arith::MulFOp>(op) &&
      !(isa<arith::SubFOp, arith::DivFOp>(op) && use.getOperandNumber() == 0))
    return false;
  // A scalar might be added just for its rounding.
  Value operand = op->getOperand(1 - use.getOperandNumber());
  llvm::SmallBitVector dimensions = getLoops(operand);
  if (dimensions.none() || !isConstant(operand))
    return false;

  Norm longer = norm;
  for (auto [loop, dimension] :
       llvm::enumerate(norm.update.getPureDimensions())) {
    if (!dimensions.test(dimension) ||
        llvm::is_contained(norm.channels, dimension))
      continue;
    std::optional<unsigned> own =
        findDimension(norm.weights, norm.update.getBody()->getArgument(loop));
    if (!own)
      return false;
    longer.channels.push_back(dimension);
    longer.weightDimensions.push_back(*own);
  }
  longer.steps.push_back(&use);
  norm = std::move(longer);
  return true;
}

std::optional<Norm> NormFinder::match(graph::UpdateOp update,
                                      StringRef &obstacle) const {
  std::optional<std::array<graph::AtOp, 2>> factors =
      findRegroupedFactors(nodes, update, obstacle);
  if (!factors)
    return std::nullopt;
  auto weights = llvm::filter_to_vector(*factors, [&](graph::AtOp read) {
    return isConstant(read.getResult(0));
  });
  if (weights.size() != 1 || weights.front().getFill()) {
    obstacle = "just one of its factors must be a constant";
    return std::nullopt;
  }

  Norm norm = {update, weights.front(), {}, {}, {}};
  Value value = findOnlyRead(nodes.lookup(update.getStageAttr()));
  while (value && value.hasOneUse()) {
    Operation *user = *value.user_begin();
    if (isa<graph::YieldOp>(user))
      value = findOnlyRead(user->getParentOp());
    else
      value = addStep(norm, *value.use_begin()) ? user->getResult(0) : Value();
  }
  if (llvm::any_of(norm.steps, [](OpOperand *step) {
        return isa<arith::MulFOp, arith::DivFOp>(step->getOwner());
      }))
    return norm;
  obstacle = "its only reader must scale each point by a constant for its "
             "channel";
  return std::nullopt;
}
