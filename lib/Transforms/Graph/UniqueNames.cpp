//===- UniqueNames.cpp - Names for generated symbols ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/UniqueNames.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::weft;

UniqueNames::UniqueNames(Operation *symbolTable,
                         ArrayRef<schedule::ScheduleOp> schedules)
    : context(symbolTable->getContext()) {
  for (Operation &op : symbolTable->getRegion(0).getOps())
    if (auto name =
            op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
      taken.try_emplace(name);

  auto reserve = [&](FlatSymbolRefAttr name) {
    taken.try_emplace(name.getValue());
  };
  for (schedule::ScheduleOp schedule : schedules)
    schedule.getBody()->walk([&](Operation *op) {
      op->getAttrDictionary().walk(reserve);
      if (auto rfactor = dyn_cast<schedule::RFactorOp>(op))
        reserve(rfactor.getDerivedUpdateAttr());
    });
}

StringAttr UniqueNames::take(const Twine &wanted) {
  std::string stem = wanted.str();
  std::string name = stem;
  while (!taken.try_emplace(name).second)
    name = stem + "_" + std::to_string(++taken[stem]);
  return StringAttr::get(context, name);
}
