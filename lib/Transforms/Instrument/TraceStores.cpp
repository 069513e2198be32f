//===- TraceStores.cpp - Which boxes are computed, and when ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Dialect/Nest/NestOps.h"
#include "Transforms/EntryABI.h"
#include "Transforms/Utils/Externals.h"
#include "Transforms/Utils/IndexEmitter.h"

namespace mlir::weft {
#define GEN_PASS_DEF_TRACESTORESPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// The outermost op around `store` that computes just its definition, on one
/// thread. A vector loop counts as a whole.
static Operation *findNest(nest::StoreOp store) {
  Operation *nest = store;
  for (nest::ForOp loop : nest::getEnclosingLoops(store))
    if (loop.getKind() == nest::LoopKind::Vector && nest == store)
      nest = loop;
  auto isOwn = [&](Operation *op) {
    auto other = dyn_cast<nest::StoreOp>(op);
    auto loop = dyn_cast<nest::ForOp>(op);
    return WalkResult(
        success(other ? other.getDefinition() == store.getDefinition()
                      : !loop || loop.getKind() != nest::LoopKind::Parallel));
  };
  for (Operation *outer = nest->getParentOp();
       !isa<nest::ProduceOp>(outer) && !outer->walk(isOwn).wasInterrupted();
       outer = outer->getParentOp())
    nest = outer;
  return nest;
}

namespace {
class Tracer {
public:
  explicit Tracer(LLVM::LLVMFuncOp callee) : callee(callee) {}

  LogicalResult run(nest::EntryOp function);

private:
  Box getBox(nest::StoreOp store, Operation *nest);
  void report(ImplicitLocOpBuilder &builder, int64_t event,
              ArrayRef<Expr> numbers);

  LLVM::LLVMFuncOp callee;
  IndexEmitter indices;
};
} // namespace

/// A subscript that depends on data may be anywhere in the storage.
Box Tracer::getBox(nest::StoreOp store, Operation *nest) {
  auto storage = store.getBuffer().getDefiningOp<nest::StorageOp>();
  Box room = indices.readBox(storage.getLower(), storage.getUpper(),
                             storage.getCondition());
  Box point = {{}, indices.getContext().getTrue()};
  for (Expr subscript : indices.read(store.getIndices()))
    point.dims.push_back({subscript, subscript});
  for (Operation *op = store; op != nest; op = op->getParentOp()) {
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (Expr guard = branch && !branch.elseBlock()
                         ? indices.readCondition(branch.getCondition())
                         : Expr())
      point.condition = both(point.condition, guard);
  }
  auto within = [&](Expr symbol) {
    Value value = symbol.getValue();
    return nest->isAncestor(value.getParentBlock()->getParentOp())
               ? std::optional(symbol.getBounds())
               : std::nullopt;
  };
  return intersect(getRange(point, within), getRange(room, within));
}

void Tracer::report(ImplicitLocOpBuilder &builder, int64_t event,
                    ArrayRef<Expr> numbers) {
  SmallVector<Expr> all = {indices.getConstant(event),
                           indices.getConstant(int64_t(numbers.size()))};
  all.append(numbers.begin(), numbers.end());
  SmallVector<Value> words = indices.emit(builder, builder.getLoc(), all);
  for (Value &word : words)
    word = arith::IndexCastOp::create(builder, builder.getI64Type(), word);
  LLVM::CallOp::create(builder, callee, words);
}

LogicalResult Tracer::run(nest::EntryOp function) {
  llvm::MapVector<std::pair<Operation *, StringAttr>, Box> nests;
  function.walk([&](nest::StoreOp store) {
    Operation *nest = findNest(store);
    Box box = getBox(store, nest);
    auto [entry, isNew] =
        nests.try_emplace({nest, store.getDefinitionAttr()}, box);
    if (!isNew)
      entry->second = hull(entry->second, box);
  });

  llvm::MapVector<Attribute, int64_t> numbers;
  for (auto &[key, box] : nests) {
    auto [nest, name] = key;
    if (!llvm::all_of(box.dims, std::mem_fn(&Interval::isBounded)))
      continue;
    SmallVector<Expr> ends = {box.getNonEmptyCondition()};
    for (Interval range : box.dims)
      ends.append({range.min, range.max + 1});
    ImplicitLocOpBuilder builder(nest->getLoc(), nest);
    report(builder, numbers.try_emplace(name, numbers.size()).first->second,
           ends);
    builder.setInsertionPointAfter(nest);
    report(builder, endOfTracedBox, {});
  }
  nest::NestDialect::TraceAttrHelper(function.getContext())
      .setAttr(function, ArrayAttr::get(function.getContext(),
                                        llvm::to_vector(numbers.keys())));
  return indices.finish(function);
}

namespace {
struct TraceStoresPass final
    : weft::impl::TraceStoresPassBase<TraceStoresPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    Type word = IntegerType::get(&getContext(), 64);
    LLVM::LLVMFuncOp callee = declareExternal(
        symbols, traceFunctionName,
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(&getContext()),
                                    {word, word}, /*isVarArg=*/true));
    if (!callee)
      return signalPassFailure();
    for (auto function : getOperation().getOps<nest::EntryOp>())
      if (failed(Tracer(callee).run(function)))
        return signalPassFailure();
  }
};
} // namespace
