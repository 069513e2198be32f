//===- TileProduct.cpp - The loops of a product, taken apart --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileProduct.h"

#include "Dialect/Graph/GraphOps.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::weft;

/// Finds what depends on `variable`. An op around `store` passes nothing on.
static void findDependents(Value variable, Operation *store,
                           DenseSet<Value> &values,
                           DenseSet<Operation *> &ops) {
  values.insert(variable);
  for (SmallVector<Value> pending = {variable}; !pending.empty();) {
    for (Operation *user : pending.pop_back_val().getUsers()) {
      if (user->isAncestor(store))
        ops.insert(user);
      for (; !user->isAncestor(store) && ops.insert(user).second;
           user = user->getParentOp())
        for (Value result : user->getResults())
          if (values.insert(result).second)
            pending.push_back(result);
    }
  }
}

static Value skipOpaque(Value value) {
  while (auto opaque = value.getDefiningOp<graph::OpaqueOp>())
    value = opaque.getValue();
  return value;
}

/// Also undoes a narrowing of what an inlined stage has widened.
static Value findNarrow(Value factor) {
  if (!factor.getDefiningOp<graph::OpaqueOp>())
    factor = factor.getDefiningOp()->getOperand(0);
  Value narrow = skipOpaque(factor), origin = narrow;
  if (isa_and_present<arith::TruncFOp, arith::TruncIOp>(
          origin.getDefiningOp())) {
    do
      origin = origin.getDefiningOp()->getOperand(0);
    while (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(
        origin.getDefiningOp()));
  }
  return origin.getType() == narrow.getType() ? origin : narrow;
}

/// Fails unless each op belongs to one factor, and the sum's place to no term.
LogicalResult TileProduct::separate() {
  if (variesAlong(factors[Rows], Columns) ||
      variesAlong(factors[Columns], Rows)) {
    std::swap(factors[0], factors[1]);
    std::swap(isUnsigned[0], isUnsigned[1]);
  }
  auto countAxes = [&](Operation *op, size_t numAxes) {
    return llvm::count_if(ArrayRef(varyingOps).take_front(numAxes),
                          [&](const auto &ops) { return ops.contains(op); });
  };
  return success(
      !variesAlong(factors[Rows], Columns) &&
      !variesAlong(factors[Columns], Rows) &&
      llvm::none_of(store.getIndices(),
                    [&](Value index) { return variesAlong(index, Terms); }) &&
      llvm::all_of(path,
                   [&](Operation *op) {
                     return countAxes(op, 3) <= (isa<scf::IfOp>(op) ? 1 : 0);
                   }) &&
      llvm::all_of(checks,
                   [&](Operation *op) { return countAxes(op, 2) < 2; }));
}

void TileProduct::findScope() {
  // What says where the sums lie. All of it must be the same throughout.
  SetVector<Value> inputs(store.getIndices().begin(), store.getIndices().end());
  inputs.insert(store.getMemref());
  for (Operation *op : path)
    if (op != loops[Terms] && !varyingOps[Terms].contains(op))
      inputs.insert_range(op->getOperands());
  SmallVector<Operation *> fixed;
  for (size_t next = 0; next < inputs.size(); ++next) {
    Operation *op = inputs[next].getDefiningOp();
    if (op && isPure(op) && op->getNumRegions() == 0)
      inputs.insert_range(op->getOperands());
    else if (inputs[next] != loops[Rows].getVariable() &&
             inputs[next] != loops[Columns].getVariable())
      fixed.push_back(Value(inputs[next]).getParentBlock()->getParentOp());
  }

  // A branch, or another stage's loop, may say whether the sums exist.
  scope = loops[Rows];
  while (isLoop(scope->getParentOp(), nest::LoopKind::Serial)) {
    auto outer = cast<nest::ForOp>(scope->getParentOp());
    if (outer.getOwner() != loops[Rows].getOwner() ||
        llvm::any_of(fixed,
                     [&](Operation *op) { return outer->isAncestor(op); }) ||
        llvm::any_of(store.getMemref().getUsers(), [&](Operation *user) {
          return outer->isAncestor(user) && !loops[Rows]->isAncestor(user);
        }))
      break;
    scope = outer;
  }
}

FailureOr<TileProduct> TileProduct::read(ArrayRef<nest::ForOp> loops,
                                         IndexEmitter &indices) {
  TileProduct product;
  llvm::copy(loops, product.loops.begin());
  product.indices = &indices;
  nest::ForOp outermost = loops.front();
  outermost.walk([&](memref::StoreOp store) { product.store = store; });
  Operation *sum =
      product.store ? product.store.getValue().getDefiningOp() : nullptr;
  Operation *multiply = isa_and_present<arith::AddFOp, arith::AddIOp>(sum)
                            ? skipOpaque(sum->getOperand(1)).getDefiningOp()
                            : nullptr;
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(multiply) ||
      llvm::any_of(multiply->getOperands(), llvm::IsaPred<BlockArgument>))
    return emitError(outermost.getLoc(),
                     "run weft-keep-factors and weft-flatten-storage first");
  for (auto [side, factor] : llvm::enumerate(multiply->getOperands())) {
    product.factors[side] = findNarrow(factor);
    product.isUnsigned[side] =
        factor.getDefiningOp<arith::ExtUIOp>() != nullptr;
  }

  for (Operation *op = product.store; op != outermost;) {
    for (Operation &other : *op->getBlock())
      if (&other != op && !other.hasTrait<OpTrait::IsTerminator>() &&
          !wouldOpBeTriviallyDead(&other))
        product.checks.push_back(&other);
    op = op->getParentOp();
    product.path.insert(product.path.begin(), op);
  }
  for (auto [loop, values, ops] :
       llvm::zip_equal(product.loops, product.varying, product.varyingOps))
    findDependents(loop.getVariable(), product.store, values, ops);
  if (failed(product.separate()))
    return emitError(outermost.getLoc(), "tensor cores cannot compute '")
           << outermost.getOwner() << "': one factor must be the same along '"
           << product.loops[Columns].getLoopName() << "' and the other along '"
           << outermost.getLoopName()
           << "', and no subscript of the sum, condition or check may join "
              "them";
  product.findScope();
  return product;
}

bool TileProduct::isGuardedAlong(unsigned axis) const {
  return !checks.empty() || llvm::any_of(path, [&](Operation *op) {
    return varyingOps[axis].contains(op);
  });
}

Operation *TileProduct::Instance::clone(Operation *op) {
  if (Operation *copy = mapping.lookupOrNull(op))
    return copy;
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  for (Value input : inputs)
    get(input);
  return b.clone(*op, mapping);
}

Value TileProduct::Instance::get(Value original) {
  if (Operation *op = original.getDefiningOp();
      op && scope->isProperAncestor(op))
    clone(op);
  return mapping.lookupOrDefault(original);
}

Value TileProduct::emitAt(ImplicitLocOpBuilder &b, Point point, Value outside,
                          function_ref<Value(Instance &)> inside) const {
  size_t omitted = llvm::find(point, Expr()) - point.begin();
  OpBuilder::InsertionGuard guard(b);
  Instance instance(b, omitted == Terms ? scope : loops[Rows]);
  SmallVector<scf::IfOp> branches;
  auto require = [&](Value condition) {
    SmallVector<Type, 1> types;
    if (outside)
      types.push_back(outside.getType());
    auto branch = scf::IfOp::create(b, types, condition, /*addThenBlock=*/true,
                                    /*addElseBlock=*/outside != nullptr);
    branches.push_back(branch);
    b.setInsertionPointToEnd(branch.thenBlock());
  };
  for (Operation *op : path) {
    size_t axis = llvm::find(loops, op) - loops.begin();
    if (axis == omitted || varyingOps[omitted].contains(op))
      continue;
    auto loop = dyn_cast<nest::ForOp>(op);
    if (!loop) {
      require(instance.get(cast<scf::IfOp>(op).getCondition()));
      continue;
    }
    Expr position = indices->read(instance.get(loop.getLower())) + point[axis];
    Expr isInside = indices->read(instance.get(loop.getUpper())) - 1 - position;
    if (!holds(isInside))
      require(indices->emitCondition(b, b.getLoc(), isInside));
    instance.mapping.map(loop.getVariable(),
                         indices->emit(b, b.getLoc(), position));
  }
  for (Operation *check : checks)
    if (omitted != Terms && !varyingOps[omitted].contains(check))
      instance.clone(check);

  Value result = inside(instance);
  for (scf::IfOp branch : llvm::reverse(branches)) {
    b.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(b, outside ? ValueRange(result) : ValueRange());
    if (!outside)
      continue;
    b.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(b, outside);
    result = branch.getResult(0);
  }
  return result;
}
