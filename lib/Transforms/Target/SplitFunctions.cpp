//===- SplitFunctions.cpp - Keeps huge functions away from LLVM -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Passes.h"

#include "CodeSize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SPLITFUNCTIONSPASS
#include "Transforms/Target/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Whether `op` may give the address of a stack slot, which must not outlive
/// the function that holds it.
static bool mayYieldStackSlot(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>) &&
         op->walk([](memref::AllocaOp) {
             return WalkResult::interrupt();
           }).wasInterrupted();
}

/// Whether `slot` holds nothing from before `call` and nothing for after it,
/// given that only the callee uses it.
static bool livesOnlyDuring(memref::AllocaOp slot, Operation *call) {
  for (Operation *parent = call->getParentOp(); parent != slot->getParentOp();
       parent = parent->getParentOp())
    if (!isa<scf::IfOp>(parent))
      return false;
  return slot->getNumOperands() == 0;
}

/// A `bf16` crosses a call as an integer, for the reason that
/// `weft-move-bfloats-as-bits` gives.
static Type getPassedType(Type type) {
  Type bits = IntegerType::get(type.getContext(), 16);
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.getElementType().isBF16())
    return vector.clone(bits);
  return type.isBF16() ? bits : type;
}

static Value reinterpret(OpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return arith::BitcastOp::create(builder, value.getLoc(), type, value);
}

static SmallVector<Value> prepareToPass(OpBuilder &builder, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    return reinterpret(builder, value, getPassedType(value.getType()));
  });
}

namespace {
/// Moves runs of consecutive ops out of one function.
class Splitter {
public:
  Splitter(func::FuncOp function, SymbolTable &symbols, size_t partSize)
      : function(function), symbols(symbols), partSize(partSize) {}

  /// Splits the blocks inside `op`, innermost first, and returns the size that
  /// is left.
  size_t split(Operation *op);

private:
  size_t split(Block &block);
  void outline(Operation *first, Operation *last);

  func::FuncOp function;
  SymbolTable &symbols;
  size_t partSize;
  unsigned numParts = 0;
};
} // namespace

void Splitter::outline(Operation *first, Operation *last) {
  Location loc = first->getLoc();
  OpBuilder builder(function.getContext());
  auto part = func::FuncOp::create(
      builder, loc, (function.getName() + ".part" + Twine(numParts++)).str(),
      builder.getFunctionType({}, {}));
  part.setPrivate();
  // The conversion to LLVM drops `no_inline`.
  part->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  part->setAttr("llvm.linkage",
                builder.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  symbols.insert(part, function->getIterator());

  Block *body = part.addEntryBlock();
  Block *home = first->getBlock();
  Operation *next = last->getNextNode();
  body->getOperations().splice(body->end(), home->getOperations(),
                               first->getIterator(), next->getIterator());
  auto isInside = [&](Operation *op) { return part->isAncestor(op); };

  SmallVector<Value> results;
  for (Operation &op : *body)
    for (Value result : op.getResults())
      if (!llvm::all_of(result.getUsers(), isInside))
        results.push_back(result);

  SmallVector<OpOperand *> captures;
  body->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (!isInside(use.get().getParentBlock()->getParentOp()))
        captures.push_back(&use);
  });

  // Constants are repeated inside, and stack slots move there if they can, so
  // that LLVM still sees through both.
  SmallVector<Value> operands;
  IRMapping inside;
  for (OpOperand *use : captures) {
    Value value = use->get();
    if (!inside.contains(value)) {
      Operation *producer = value.getDefiningOp();
      auto slot = dyn_cast_if_present<memref::AllocaOp>(producer);
      builder.setInsertionPointToStart(body);
      if (slot && llvm::all_of(slot->getUsers(), isInside) &&
          livesOnlyDuring(slot, next)) {
        slot->moveBefore(body, body->begin());
        inside.map(value, value);
      } else if (producer && producer->hasTrait<OpTrait::ConstantLike>()) {
        builder.clone(*producer, inside);
      } else {
        operands.push_back(value);
        Value passed =
            body->addArgument(getPassedType(value.getType()), value.getLoc());
        inside.map(value, reinterpret(builder, passed, value.getType()));
      }
    }
    use->set(inside.lookup(value));
  }

  builder.setInsertionPointToEnd(body);
  auto exit =
      func::ReturnOp::create(builder, loc, prepareToPass(builder, results));
  part.setType(builder.getFunctionType(body->getArgumentTypes(),
                                       exit.getOperandTypes()));
  builder.setInsertionPoint(next);
  auto call = func::CallOp::create(builder, loc, part,
                                   prepareToPass(builder, operands));
  for (auto [result, returned] : llvm::zip_equal(results, call.getResults()))
    result.replaceUsesWithIf(
        reinterpret(builder, returned, result.getType()),
        [&](OpOperand &use) { return !isInside(use.getOwner()); });
}

size_t Splitter::split(Block &block) {
  SmallVector<std::pair<Operation *, size_t>> ops;
  size_t total = 0;
  for (Operation &op : block.without_terminator())
    ops.emplace_back(&op, 0);
  for (auto &[op, size] : llvm::reverse(ops)) {
    size = split(op);
    total += size;
  }
  if (total <= partSize)
    return total;

  Operation *first = nullptr, *last = nullptr;
  size_t runSize = 0;
  auto endRun = [&] {
    // A call is not worth it for a few ops.
    if (runSize > partSize / 10) {
      outline(first, last);
      total -= runSize - 1;
    }
    last = nullptr;
    runSize = 0;
  };
  // Going backwards, a constant has been copied to its users before it moves.
  for (auto [op, size] : llvm::reverse(ops)) {
    bool stays = mayYieldStackSlot(op);
    if (stays || runSize + size > partSize)
      endRun();
    if (stays)
      continue;
    first = op;
    last = last ? last : op;
    runSize += size;
  }
  endRun();
  return total;
}

size_t Splitter::split(Operation *op) {
  // Other regions, such as an atomic update's, may not hold a call.
  if (!isa<func::FuncOp, scf::ForOp, scf::IfOp, scf::ParallelOp>(op))
    return getSize(op);
  size_t size = getOwnSize(op);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      size += split(block);
  return size;
}

namespace {
struct SplitFunctionsPass final
    : weft::impl::SplitFunctionsPassBase<SplitFunctionsPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (getSize(function) > maxSize)
        Splitter(function, symbols, partSize).split(function);
  }
};
} // namespace
