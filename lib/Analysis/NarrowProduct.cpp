//===- NarrowProduct.cpp - Sums that tensor cores can compute -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/NarrowProduct.h"

using namespace mlir;
using namespace mlir::weft;

static Value skipOpaque(Value value) {
  while (auto opaque = value.getDefiningOp<graph::OpaqueOp>())
    value = opaque.getValue();
  return value;
}

/// The narrowest type that `value` was widened from, also in the stages that it
/// reads, and whether that was unsigned.
static std::pair<Type, bool> findOrigin(Value value,
                                        const graph::Nodes &nodes) {
  std::pair origin(value.getType(), false);
  while (Operation *op = skipOpaque(value).getDefiningOp()) {
    if (isa<arith::ExtFOp, arith::ExtUIOp>(op) ||
        (isa<arith::ExtSIOp>(op) && !origin.second)) {
      value = op->getOperand(0);
      if (value.getType().getIntOrFloatBitWidth() < 8)
        break;
      origin = {value.getType(), isa<arith::ExtUIOp>(op)};
      continue;
    }
    auto read = dyn_cast<graph::AtOp>(op);
    auto stage =
        read ? nodes.lookup<graph::StageOp>(read.getSourceAttr()) : nullptr;
    if (!stage || !nodes.getUpdates(stage).empty() || graph::getExtern(stage))
      break;
    value = stage.getBody()->getTerminator()->getOperand(
        cast<OpResult>(skipOpaque(value)).getResultNumber());
  }
  return origin;
}

std::optional<NarrowProduct> NarrowProduct::match(graph::UpdateOp update,
                                                  const graph::Nodes &nodes,
                                                  const UpdateTraits &traits,
                                                  StringRef &obstacle) {
  obstacle = "it is no sum of products that may be regrouped";
  if (!traits.isCommutative() || traits.reduction->combiners.size() != 1)
    return std::nullopt;
  NarrowProduct product = {traits.reduction->combiners.front(), {}, {}};
  Value term = skipOpaque(product.sum.operand);
  Type sumType = term.getType();
  if (auto widening = term.getDefiningOp<arith::ExtFOp>())
    term = widening.getIn();
  Operation *multiply = term.getDefiningOp();
  if (!isa<arith::AddFOp, arith::AddIOp>(product.sum.op) ||
      !isa_and_present<arith::MulFOp, arith::MulIOp>(multiply))
    return std::nullopt;

  std::array<Type, 2> types;
  for (auto [value, factor, type] :
       llvm::zip_equal(multiply->getOperands(), product.factors, types)) {
    factor.value = value;
    std::tie(type, factor.isUnsigned) = findOrigin(value, nodes);
  }
  Type narrow = product.narrowType = types[0];
  bool isHalf = narrow.isF16() || narrow.isBF16();
  obstacle = "its factors are not both f16, both bf16 or both 8-bit integers";
  if (narrow != types[1] || !(isHalf || narrow.isInteger(8)))
    return std::nullopt;
  obstacle = isHalf ? "it does not sum in f32 or in the type of its factors"
                    : "it does not sum in 32 bits";
  if (sumType.getIntOrFloatBitWidth() != 32 && !(isHalf && sumType == narrow))
    return std::nullopt;
  obstacle = "it rounds each product, and lacks the fast-math flag 'contract'";
  if (term.getType() == narrow &&
      !bitEnumContainsAll(cast<arith::MulFOp>(multiply).getFastmath(),
                          arith::FastMathFlags::contract))
    return std::nullopt;
  return product;
}
