//===- ImportFunctions.cpp - A module's functions as graphs ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Computes.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Conversion/TensorToGraph/Passes.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft {
#define GEN_PASS_DEF_IMPORTFUNCTIONSPASS
#include "Conversion/TensorToGraph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

void weft::forEachSymbolUse(
    Operation *root, const SymbolTable &symbols,
    function_ref<void(Operation *, Operation *)> visit) {
  root->walk([&](Operation *user) {
    user->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      if (Operation *symbol = symbols.lookup(name.getAttr()))
        visit(user, symbol);
    });
  });
}

/// Adds to `reached` the symbols that its members refer to, at any distance.
/// Gives, for each that is referred to, one op that does so.
static DenseMap<Operation *, Operation *>
followUses(const SymbolTable &symbols, SetVector<Operation *> &reached) {
  DenseMap<Operation *, Operation *> users;
  for (size_t i = 0; i < reached.size(); ++i)
    forEachSymbolUse(reached[i], symbols,
                     [&](Operation *user, Operation *symbol) {
                       reached.insert(symbol);
                       users.try_emplace(symbol, user);
                     });
  return users;
}

static LogicalResult importFunctions(ModuleOp module, bool isRequired) {
  SymbolTable symbols(module);
  llvm::MapVector<Operation *, OwningOpRef<graph::GraphOp>> graphs;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic() || !isTensorFunction(function))
      continue;
    std::optional<Diagnostic> reason;
    if (auto graph = isRequired ? importFunction(function, symbols)
                                : tryImportFunction(function, symbols, reason))
      graphs[function] = std::move(graph);
    else if (reason)
      remarkIsLeft("'" + function.getSymName() + "'", *reason);
    else
      return failure();
  }
  if (graphs.empty())
    return success();

  SetVector<Operation *> inlined(llvm::from_range, graphs.keys()), kept;
  followUses(symbols, inlined);
  for (Operation &op : module)
    if (!isa<graph::GraphOp, schedule::ScheduleOp>(op) &&
        !graphs.contains(&op) &&
        (!inlined.contains(&op) || SymbolTable::getSymbolVisibility(&op) ==
                                       SymbolTable::Visibility::Public))
      kept.insert(&op);
  DenseMap<Operation *, Operation *> users = followUses(symbols, kept);

  for (auto &[function, graph] : graphs) {
    if (!kept.contains(function)) {
      OpBuilder(function).insert(graph.release());
      continue;
    }
    Location use = users.at(function)->getLoc();
    InFlightDiagnostic report = isRequired ? emitError(use) : emitRemark(use);
    report << "'" << graph->getSymName()
           << "' cannot become a graph, since this refers to it; the pipeline "
              "'weft-compile-functions' keeps its signature";
    if (isRequired)
      return report;
  }
  for (Operation *symbol : inlined)
    if (!kept.contains(symbol))
      symbol->erase();
  return success();
}

LogicalResult weft::importAllFunctions(ModuleOp module) {
  return importFunctions(module, /*isRequired=*/true);
}

namespace {
struct ImportFunctionsPass final
    : weft::impl::ImportFunctionsPassBase<ImportFunctionsPass> {
  void runOnOperation() override {
    if (failed(importFunctions(getOperation(), /*isRequired=*/false)))
      signalPassFailure();
  }
};
} // namespace
