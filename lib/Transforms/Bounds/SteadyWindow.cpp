//===- SteadyWindow.cpp - Windows that move at a steady pace --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SteadyWindow.h"

using namespace mlir;
using namespace mlir::weft;

llvm::SmallBitVector weft::getImpureDimensions(nest::StorageOp storage) {
  llvm::SmallBitVector isImpure(storage.getRank());
  for (Operation *user : storage->getUsers())
    if (auto region = dyn_cast<nest::RegionOp>(user))
      for (int32_t dim : region.getImpure())
        isImpure.set(dim);
  return isImpure;
}

std::optional<SteadyWindow>
SteadyWindow::match(nest::StorageOp storage, const Box &window, Expr variable) {
  auto moving =
      llvm::filter_to_vector(llvm::seq(storage.getRank()), [&](unsigned dim) {
        return window.dims[dim].min.dependsOn(variable) ||
               window.dims[dim].max.dependsOn(variable);
      });
  if (moving.size() != 1 || getImpureDimensions(storage)[moving.front()] ||
      window.condition.dependsOn(variable))
    return std::nullopt;

  SteadyWindow steady;
  steady.dim = moving.front();
  steady.variable = variable;
  Expr anyIteration = variable.getContext().createSymbol({});
  for (int64_t direction : {1, -1}) {
    steady.direction = direction;
    steady.range = steady.mirror(window.dims[steady.dim]);
    Interval now = steady.getRange(anyIteration);
    Interval before = steady.getRange(anyIteration - 1);
    if (isAtMost(before.min, now.min) && isAtMost(before.max, now.max) &&
        isAtMost(steady.range.min, steady.getRange(variable - 1).max + 1))
      return steady;
  }
  return std::nullopt;
}
