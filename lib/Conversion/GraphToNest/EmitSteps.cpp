//===- EmitSteps.cpp - Emit a loop over pipelines -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScopeEmitter.h"

#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

/// No loop gets this far, and sums of such counts cannot overflow.
constexpr int64_t maxSteps = int64_t(1) << 52;

Expr ScopeEmitter::getBounded(Value value, int64_t most) {
  return indices.read(arith::MinUIOp::create(
      builder, value, indices.emit(builder, builder.getLoc(), most)));
}

FailureOr<Expr>
ScopeEmitter::emitWhile(Expr count, function_ref<FailureOr<Expr>(Expr)> body,
                        function_ref<FailureOr<Value>(Expr)> test) {
  Location loc = builder.getLoc();
  Value zero = indices.emit(builder, loc, 0);
  Value end = count ? indices.emit(builder, loc, count) : Value();
  auto loop =
      scf::WhileOp::create(builder, zero.getType(), zero, nullptr, nullptr);

  builder.setInsertionPointToEnd(loop.getBeforeBody());
  Value step = loop.getBeforeArguments().front();
  Value goesOn =
      end ? arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, step, end)
          : indices.emitCondition(builder, loc, indices.getContext().getTrue());
  if (test) {
    auto branch = scf::IfOp::create(builder, goesOn.getType(), goesOn,
                                    /*withElseRegion=*/true);
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, goesOn);
    builder.setInsertionPointToEnd(branch.thenBlock());
    FailureOr<Value> passes = test(getBounded(step, maxSteps));
    if (failed(passes))
      return failure();
    scf::YieldOp::create(builder, *passes);
    builder.setInsertionPointAfter(branch);
    goesOn = branch.getResult(0);
  }
  scf::ConditionOp::create(builder, goesOn, step);

  builder.setInsertionPointToEnd(loop.getAfterBody());
  step = loop.getAfterArguments().front();
  FailureOr<Expr> stride = body(getBounded(step, maxSteps));
  if (failed(stride))
    return failure();
  scf::YieldOp::create(
      builder,
      arith::AddIOp::create(builder, step, indices.emit(builder, loc, *stride))
          .getResult());
  builder.setInsertionPointAfter(loop);
  return getBounded(loop.getResult(0), maxSteps);
}

/// Where `carry` of a ring lies in `step`. The next value counts as carry -1.
Value ScopeEmitter::getSlot(const Slots &slots, Expr step, int64_t carry) {
  if (!slots.pitch)
    return slots.buffer;
  graph::CarryOp first = slots.ring->carries.front();
  Location loc = first.getLoc();
  auto toOperand = [&](Expr expr) -> OpFoldResult {
    if (std::optional<int64_t> constant = expr.getConstant())
      return builder.getIndexAttr(*constant);
    return indices.emit(builder, loc, expr);
  };
  size_t rank = slots.extents.size();
  SmallVector<OpFoldResult> sizes(rank), strides(rank);
  Expr stride = indices.getConstant(1);
  for (size_t dim : llvm::reverse(llvm::seq(rank))) {
    sizes[dim] = toOperand(slots.extents[dim]);
    strides[dim] = toOperand(stride);
    stride = stride * slots.extents[dim];
  }
  int64_t count = slots.ring->countSlots();
  Value offset = indices.emit(
      builder, loc, mod(step + (count - 2 - carry), count) * slots.pitch);
  return memref::ReinterpretCastOp::create(
      builder, loc, slots.buffer, OpFoldResult(offset), sizes, strides);
}

LogicalResult ScopeEmitter::checkShape(graph::CarryOp carry, Operation *next) {
  TensorInfo info = binder.getInfo(next);
  ArrayRef<Expr> extents = binder.getInfo(carry).extents;
  Expr fits = indices.getContext().getTrue();
  for (auto [before, after] : llvm::zip_equal(extents, info.extents))
    fits = both(fits, both(before - after, after - before));
  Failure changes(Status::WrongShape, carry.getLoc());
  changes << "a carried tensor must keep its shape, but "
          << carry.getSymNameAttr() << " has " << extents
          << ", and its next value " << info.extents;
  changes.attachNote(next->getLoc(), "this is the next value");
  info.extents.assign(extents);
  binder.tensors.add(Nodes::getName(next), info);
  return changes.unless(builder, indices, fits);
}

/// Allocates the ring, and fills it for the first step.
FailureOr<ScopeEmitter::Slots> ScopeEmitter::emitSlots(const Ring &ring) {
  auto getStart = [&](graph::CarryOp carry) {
    return nodes.lookup(carry.getStartAttr());
  };
  for (auto [position, carry] : llvm::enumerate(ring.carries))
    if (failed(binder.bindDeclared(
            carry, {{}, binder.getInfo(getStart(carry)).extents, {}})) ||
        (position > 0 && failed(checkShape(carry, ring.carries[position - 1]))))
      return failure();
  graph::CarryOp first = ring.carries.front();
  Slots slots = {&ring, binder.getInfo(first).extents, {}, {}};
  if (ring.kind == Ring::Kind::Unchanged ||
      lent.contains(binder.getOrigin(getStart(first)))) {
    slots.buffer = binder.getInfo(getStart(first)).memref;
    return slots;
  }

  if (ring.isInPlace()) {
    slots.buffer = allocate(first);
  } else {
    Type element = getDenseType(first.getType()).getElementType();
    Expr points = indices.getConstant(1);
    for (Expr extent : slots.extents)
      points = points * extent;
    if (failed(checkNoOverflow(builder, indices, first.getLoc(), points,
                               "the extents of '" + first.getSymName() + "'")))
      return failure();
    // A load stalls behind a store whose address has the same low bits.
    constexpr int64_t skewLines = 17;
    int64_t line = cacheLineBytes / getElementBytes(element);
    slots.pitch = slots.extents.empty()
                      ? points
                      : (ceilDiv(points, line) + skewLines) * line;
    std::optional<int64_t> known = slots.pitch.getConstant();
    SmallVector<Value> dynamic;
    if (!known)
      dynamic.push_back(indices.emit(builder, first.getLoc(), slots.pitch));
    slots.buffer = nest::AllocOp::create(
        builder, first.getLoc(),
        MemRefType::get(
            {ring.countSlots(), known.value_or(ShapedType::kDynamic)}, element),
        first.getSymName(), dynamic, nest::MemoryAttr());
  }
  for (auto [position, carry] : llvm::enumerate(ring.carries))
    emitCopy(carry, binder.getInfo(getStart(carry)).memref,
             getSlot(slots, indices.getConstant(0), int64_t(position)));
  return slots;
}

void ScopeEmitter::bindStep(graph::LoopOp loop, ArrayRef<Slots> all,
                            Expr step) {
  binder.tensors.add(loop.getSymNameAttr(), {{}, {}, step});
  Value counter = allocate(loop);
  memref::StoreOp::create(
      builder,
      arith::IndexCastOp::create(builder, builder.getI64Type(),
                                 indices.emit(builder, loop.getLoc(), step)),
      counter);
  bindMemRef(loop, counter);
  for (const Slots &slots : all)
    for (auto [position, carry] : llvm::enumerate(slots.ring->carries))
      bindMemRef(carry, getSlot(slots, step, int64_t(position)));
}

/// Evaluates just what `until` needs.
FailureOr<Value> ScopeEmitter::emitTest(graph::RepeatOp repeat,
                                        ArrayRef<Slots> all, Expr step) {
  auto loop = nodes.lookup<graph::LoopOp>(repeat.getLoopAttr());
  Operation *until = nodes.lookup(repeat.getUntilAttr());
  SetVector<Operation *> needed;
  needed.insert(until);
  size_t next = 0;
  while (next < needed.size())
    if (Operation *node = needed[next++]; scopes.getLoop(node))
      for (const Dependency &edge : scopes.getGraph().getDependencies(node))
        needed.insert(edge.node);
  auto order =
      llvm::filter_to_vector(scopes.getNodes(loop), [&](Operation *node) {
        return needed.contains(node);
      });

  bindStep(loop, all, step);
  if (failed(binder.bindExtents(order)) || failed(emitScope(order, MemRefs())))
    return failure();
  Value isDone = memref::LoadOp::create(builder, binder.getInfo(until).memref);
  return Value(arith::XOrIOp::create(
      builder, isDone, arith::ConstantIntOp::create(builder, 1, 1)));
}

LogicalResult ScopeEmitter::emitStep(graph::LoopOp loop, ArrayRef<Slots> all,
                                     Expr step) {
  bindStep(loop, all, step);
  if (failed(binder.bindExtents(scopes.getNodes(loop))))
    return failure();
  MemRefs places;
  SetVector<Operation *> patches;
  for (const Slots &slots : all) {
    const Ring &ring = *slots.ring;
    graph::CarryOp carry = ring.carries.front();
    if (failed(checkShape(carry, ring.next)))
      return failure();
    if (ring.kind == Ring::Kind::Fresh || ring.kind == Ring::Kind::Patched)
      places[ring.next] = getSlot(slots, step, -1);
    if (ring.kind == Ring::Kind::Patched)
      patches.insert(ring.next);
    if (ring.kind == Ring::Kind::Lent)
      lent.insert(carry);
  }

  // A patch destroys the old value, so it waits for all else. Only aliases lie
  // between it and the repeat.
  SmallVector<Operation *> early, late;
  for (Operation *node : scopes.getNodes(loop)) {
    bool isPatch =
        patches.contains(node) || patches.contains(binder.getOrigin(node));
    (isPatch ? late : early).push_back(node);
  }
  if (failed(emitScope(early, places)))
    return failure();
  bindMemRefs(late, places);
  if (failed(emitPipeline(patches.getArrayRef())))
    return failure();
  for (const Slots &slots : all)
    if (slots.ring->kind == Ring::Kind::Copied)
      emitCopy(slots.ring->next, binder.getInfo(slots.ring->next).memref,
               getSlot(slots, step, -1));
  return success();
}

LogicalResult ScopeEmitter::emitLoop(graph::RepeatOp repeat) {
  auto loop = nodes.lookup<graph::LoopOp>(repeat.getLoopAttr());
  Location outer = builder.getLoc();
  builder.setLoc(loop.getLoc());
  Expr count;
  if (graph::ExtentAttr steps = loop.getStepsAttr()) {
    count = binder.tensors.evaluate(steps, loop.getLoc()).value_or(Expr());
    if (!count || (!count.is(ExprKind::Symbol) &&
                   failed(checkNoOverflow(builder, indices, loop.getLoc(),
                                          count, "the steps of this loop"))))
      return failure();
  }
  SmallVector<Slots> all;
  for (const Ring &ring : rings.get(loop)) {
    FailureOr<Slots> slots = emitSlots(ring);
    if (failed(slots))
      return failure();
    all.push_back(*slots);
  }

  auto body = [&](Expr step) -> FailureOr<Expr> {
    if (!loop.getTiles().empty())
      return emitTiledSteps(loop, all, step, count);
    if (failed(emitStep(loop, all, step)))
      return failure();
    return indices.getConstant(1);
  };
  auto test = [&](Expr step) { return emitTest(repeat, all, step); };
  FailureOr<Expr> taken =
      repeat.getUntil() ? emitWhile(count, body, test) : emitWhile(count, body);
  if (failed(taken))
    return failure();

  MemRefs lastValues;
  for (const Slots &slots : all)
    for (auto [position, carry] : llvm::enumerate(slots.ring->carries))
      lastValues[carry] = getSlot(slots, *taken, int64_t(position));
  for (Operation *node : scopes.getNodes(scopes.getLoop(repeat)))
    if (auto final = dyn_cast<graph::FinalOp>(node);
        final && final.getRepeat() == repeat.getSymName() &&
        binder.tensors.lookup(final.getSymNameAttr()))
      bindMemRef(final, lastValues.at(nodes.lookup(final.getCarryAttr())));
  builder.setLoc(outer);
  return success();
}
