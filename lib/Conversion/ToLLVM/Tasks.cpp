//===- Tasks.cpp - Parallel loops as functions ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tasks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::weft;

/// Whether `op` can be repeated in each iteration of a loop that follows it.
static bool isCheapToRepeat(Operation &op) {
  return isPure(&op) && op.getNumRegions() == 0;
}

/// Moves the ops of `loop` that do not depend on its iteration in front of it,
/// as far as they precede the first that has an effect.
static void hoistInvariantPrefix(RewriterBase &rewriter, scf::ParallelOp loop) {
  for (Operation &op :
       llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
    if (!isCheapToRepeat(op))
      return;
    if (llvm::all_of(op.getOperands(), [&](Value operand) {
          return loop.isDefinedOutsideOfLoop(operand);
        }))
      rewriter.moveOpBefore(&op, loop);
  }
}

void weft::joinWithBody(RewriterBase &rewriter, scf::ParallelOp outer) {
  Block *body = outer.getBody();
  auto inner = dyn_cast_if_present<scf::ParallelOp>(
      body->getTerminator()->getPrevNode());
  if (!inner ||
      !std::all_of(body->begin(), inner->getIterator(), isCheapToRepeat))
    return;
  hoistInvariantPrefix(rewriter, outer);
  if (!llvm::all_of(inner->getOperands(), [&](Value bound) {
        return outer.isDefinedOutsideOfLoop(bound);
      }))
    return;

  auto join = [](ValueRange first, ValueRange second) {
    return llvm::to_vector(llvm::concat<Value>(first, second));
  };
  rewriter.setInsertionPoint(outer);
  auto joined = scf::ParallelOp::create(
      rewriter, outer.getLoc(),
      join(outer.getLowerBound(), inner.getLowerBound()),
      join(outer.getUpperBound(), inner.getUpperBound()),
      join(outer.getStep(), inner.getStep()));
  ValueRange variables = joined.getBody()->getArguments();
  for (scf::ParallelOp loop : {outer, inner}) {
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(),
                               joined.getBody()->getTerminator(),
                               variables.take_front(loop.getNumLoops()));
    variables = variables.drop_front(loop.getNumLoops());
    rewriter.eraseOp(loop);
  }
}

/// Moves the body of `loop` into a serial loop over the range that `task` is
/// given. `trips` has the number of iterations in each dimension.
static scf::ForOp serialize(scf::ParallelOp loop, ArrayRef<Value> trips,
                            Block &task) {
  auto builder = ImplicitLocOpBuilder::atBlockEnd(loop.getLoc(), &task);
  auto serial =
      scf::ForOp::create(builder, task.getArgument(0), task.getArgument(1),
                         arith::ConstantIndexOp::create(builder, 1));
  func::ReturnOp::create(builder);
  builder.setInsertionPointToStart(serial.getBody());
  Value rest = serial.getInductionVar();
  for (size_t dim : llvm::reverse(llvm::seq(trips.size()))) {
    Value trip = rest;
    if (dim > 0) {
      trip = arith::RemUIOp::create(builder, rest, trips[dim]);
      rest = arith::DivUIOp::create(builder, rest, trips[dim]);
    }
    loop.getInductionVars()[dim].replaceAllUsesWith(
        builder.createOrFold<arith::AddIOp>(
            builder.createOrFold<arith::MulIOp>(trip, loop.getStep()[dim]),
            loop.getLowerBound()[dim]));
  }
  Block &body = *loop.getBody();
  serial.getBody()->getOperations().splice(builder.getInsertionPoint(),
                                           body.getOperations(), body.begin(),
                                           std::prev(body.end()));
  return serial;
}

/// Moves the pure ops that lead to `value` in front of `loop`, as far as they
/// do not depend on its iteration. Returns whether that is all.
static bool hoistIfInvariant(scf::ForOp loop, Value value) {
  if (loop.isDefinedOutsideOfLoop(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !isCheapToRepeat(*op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoistIfInvariant(loop, operand);
      }))
    return false;
  op->moveBefore(loop);
  return true;
}

/// Gives all iterations of `loop` the same storage. At the top of the task,
/// LLVM can also turn an alloca into registers.
static void hoistStorage(scf::ForOp loop) {
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<memref::AllocaOp>(op) && op->getNumOperands() == 0) {
      op->moveBefore(loop);
      return WalkResult::skip();
    }
    return isa<scf::ParallelOp>(op) ? WalkResult::skip()
                                    : WalkResult::advance();
  });
  for (auto release :
       llvm::to_vector(loop.getBody()->getOps<memref::DeallocOp>())) {
    auto alloc = release.getMemref().getDefiningOp<memref::AllocOp>();
    if (!alloc || alloc->getBlock() != loop.getBody() ||
        !llvm::all_of(alloc->getOperands(),
                      [&](Value size) { return hoistIfInvariant(loop, size); }))
      continue;
    alloc->moveBefore(loop);
    release->moveAfter(loop);
  }
}

namespace {
/// Gives a task its own version of each value that it uses from outside.
class Capturer {
public:
  Capturer(scf::ParallelOp loop, Block &task, SmallVectorImpl<Value> &captures)
      : outside(loop.getLoc(), loop),
        inside(ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), &task)),
        captures(captures) {}

  Value get(Value value);

private:
  ImplicitLocOpBuilder outside, inside;
  SmallVectorImpl<Value> &captures;
  IRMapping mapping;
};
} // namespace

Value Capturer::get(Value value) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  // Views are taken afresh, so that each captured memref is a buffer of its
  // own, and LLVM sees the lanes of a vector.
  if (Operation *op = value.getDefiningOp();
      op && isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
      (op->hasTrait<OpTrait::ConstantLike>() ||
       isa<MemRefType, VectorType>(value.getType()))) {
    for (Value operand : op->getOperands())
      get(operand);
    inside.clone(*op, mapping);
    return mapping.lookup(value);
  }

  // See `weft-move-bfloats-as-bits`.
  Type type = value.getType();
  Value passed = value;
  if (auto vector = dyn_cast<VectorType>(type);
      (vector ? vector.getElementType() : type).isBF16()) {
    Type bits = outside.getI16Type();
    passed = arith::BitcastOp::create(
        outside, vector ? Type(vector.clone(bits)) : bits, value);
  }
  captures.push_back(passed);
  Value own = inside.getBlock()->addArgument(passed.getType(), value.getLoc());
  if (passed != value)
    own = arith::BitcastOp::create(inside, type, own);
  mapping.map(value, own);
  return own;
}

/// Whether no other such memref can reach what is written through `memref`.
static bool isDistinct(Value memref) {
  if (Operation *op = memref.getDefiningOp())
    return isa<memref::AllocOp, memref::AllocaOp>(op);
  auto argument = cast<BlockArgument>(memref);
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(),
                             LLVM::LLVMDialect::getNoAliasAttrName());
}

static void markNoAlias(Task &task) {
  auto isBuffer = [](Value value) {
    return isa<BaseMemRefType>(value.getType());
  };
  if (!llvm::all_of(llvm::make_filter_range(task.captures, isBuffer),
                    isDistinct))
    return;
  Builder builder(task.function);
  NamedAttribute noAlias(LLVM::LLVMDialect::getNoAliasAttrName(),
                         builder.getUnitAttr());
  task.function.setAllArgAttrs(
      llvm::map_to_vector(task.function.getArguments(), [&](Value argument) {
        return isBuffer(argument) ? builder.getDictionaryAttr(noAlias)
                                  : builder.getDictionaryAttr({});
      }));
}

Task weft::outlineTask(scf::ParallelOp loop, StringRef name) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Task task;
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  SmallVector<Value> trips;
  for (auto [lower, upper, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    Value span = builder.createOrFold<arith::MaxSIOp>(
        builder.createOrFold<arith::SubIOp>(upper, lower), zero);
    trips.push_back(builder.createOrFold<arith::CeilDivUIOp>(span, step));
    task.count = task.count ? builder.createOrFold<arith::MulIOp>(task.count,
                                                                  trips.back())
                            : trips.back();
  }

  Type index = builder.getIndexType();
  task.function = func::FuncOp::create(
      loop.getLoc(), name, builder.getFunctionType({index, index}, {}));
  Block &body = *task.function.addEntryBlock();
  hoistStorage(serialize(loop, trips, body));

  SmallVector<OpOperand *> uses;
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (!task.function.getBody().isAncestor(use.get().getParentRegion()))
        uses.push_back(&use);
  });
  Capturer capturer(loop, body, task.captures);
  for (OpOperand *use : uses)
    use->set(capturer.get(use->get()));
  task.function.setType(builder.getFunctionType(body.getArgumentTypes(), {}));
  // Inlining would blur what `noalias` says.
  task.function.setNoInline(true);
  markNoAlias(task);
  return task;
}
