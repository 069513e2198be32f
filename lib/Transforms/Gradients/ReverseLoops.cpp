//===- ReverseLoops.cpp - The adjoints of loops on tensors ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The n steps form about sqrt(n) segments. One run keeps the state at the start
// of each. Then each segment, from the last to the first, is replayed to keep
// all its states, and its steps are reversed. The stacks that the backward step
// does not read are pruned like any other carry.
//
//===----------------------------------------------------------------------===//

#include "Sweep.h"

#include "Analysis/LoopScopes.h"
#include "Transforms/Graph/Pads.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include <cmath>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using NodeMap = DenseMap<Operation *, Operation *>;

static ArrayAttr append(ArrayAttr list, Operation *node) {
  SmallVector<Attribute> names;
  if (list)
    llvm::append_range(names, list);
  names.push_back(Nodes::getRef(node));
  return ArrayAttr::get(node->getContext(), names);
}

namespace {
/// Adds carries to a loop.
class Loop {
public:
  Loop(GraphWriter &writer, RepeatOp repeat)
      : writer(writer), repeat(repeat),
        counter(
            writer.shapes.describe(writer.nodes.lookup(repeat.getLoopAttr()))
                .parameter) {}

  static Loop create(GraphWriter &writer, const std::string &name, Expr steps) {
    ImplicitLocOpBuilder &b = writer.builder;
    LoopOp loop = writer.add(
        LoopOp::create(b, name, writer.shapes.toExtent(steps, b.getLoc())));
    return {writer,
            writer.add(RepeatOp::create(b, b.getStringAttr(name + "/end"),
                                        Nodes::getRef(loop), b.getArrayAttr({}),
                                        b.getArrayAttr({}), nullptr, nullptr))};
  }

  Operation *carry(const Twine &name, Operation *start) {
    Operation *carry = writer.add(
        CarryOp::create(writer.builder, name.str(), getName(start),
                        repeat.getLoop(), writer.nodes.getTensorType(start)));
    writer.shapes.describe(carry);
    return carry;
  }

  /// Returns the last value.
  Operation *finish(Operation *carry, Operation *next) {
    repeat.setCarriesAttr(append(repeat.getCarries(), carry));
    repeat.setNextsAttr(append(repeat.getNexts(), next));
    Operation *final =
        writer.add(FinalOp::create(writer.builder, getName(carry, "/last"),
                                   getName(carry), getName(repeat)));
    writer.shapes.describe(final);
    return final;
  }

  void evaluate(Operation *check) {
    repeat.setAfterAttr(append(repeat.getAfterAttr(), check));
  }

private:
  GraphWriter &writer;
  RepeatOp repeat;

public:
  Expr counter;
};

class LoopReverser {
public:
  LoopReverser(Sweep &sweep, RepeatOp repeat, Step step)
      : sweep(sweep), writer(sweep.writer), nodes(sweep.nodes),
        shapes(sweep.shapes), repeat(repeat), step(std::move(step)),
        name(getName(this->step.loop)) {}
  LogicalResult run();

private:
  Expr countSteps();
  Expr getFirstStep(Expr segment) {
    return writer.abbreviate(max(segment * interval, 0));
  }
  Expr getLength(Expr segment) {
    return writer.abbreviate(
        max(min(numSteps - getFirstStep(segment), interval), 0));
  }
  NodeMap copyStep(StringRef suffix, Loop &loop, Expr counter, NodeMap copies);

  Operation *addStack(const Twine &own, Operation *state, Expr size);
  Operation *addPush(Operation *stack, Expr position, Operation *state);
  Operation *addRow(const Twine &own, Operation *stack, Expr position);
  void readInPlace(Operation *state, Operation *stack, Expr position);

  SmallVector<Operation *> addAdvance();
  SmallVector<Operation *> addReplay(ArrayRef<Operation *> checkpoints,
                                     Expr segment);
  SmallVector<Operation *> thread(const Twine &own, Operation *start);
  Operation *finishThread(ArrayRef<Operation *> carries, Operation *next);
  SmallVector<Expr> findExtents(Operation *input, ArrayRef<Site> sites);
  void assumeShapes(const NodeMap &copies);
  LogicalResult addReverse(ArrayRef<Operation *> stacks, Expr segment);

  Sweep &sweep;
  GraphWriter &writer;
  Nodes &nodes;
  Shapes &shapes;
  RepeatOp repeat;
  Step step;
  std::string name;
  Expr numSteps, interval, numSegments;
  /// The loops that run backward, outermost first.
  std::vector<Loop> loops;
  /// The last node from before the steps were copied, and from before that for
  /// the backward loop was.
  Operation *firstMark = nullptr, *mark = nullptr;
  Shapes::Snapshot outerShapes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Copies of the step
//===----------------------------------------------------------------------===//

/// `copies` has the carries. It is returned with all other nodes of the step.
NodeMap LoopReverser::copyStep(StringRef suffix, Loop &loop, Expr counter,
                               NodeMap copies) {
  ExtentAttr count = shapes.toExtent(counter, step.loop.getLoc());
  copies[step.loop] = writer.addInteger(name + suffix + "/count", counter);
  DenseMap<Attribute, FlatSymbolRefAttr> names;
  for (auto [original, copy] : copies)
    names[Nodes::getRef(original)] = Nodes::getRef(copy);
  for (Operation *member : step.members)
    names[Nodes::getRef(member)] = FlatSymbolRefAttr::get(
        writer.workspace.names.take(getName(member, suffix)));

  // Asking for a state's shape must not make it be computed.
  auto getShapeSource = [&](FlatSymbolRefAttr node) {
    auto carry = dyn_cast<CarryOp>(skipAliases(nodes, nodes.lookup(node)));
    return llvm::is_contained(step.carries, carry)
               ? carry.getStartAttr()
               : names.lookup_or(node, node);
  };
  auto isCounter = [&](FlatSymbolRefAttr node) {
    return skipAliases(nodes, nodes.lookup(node)) == step.loop;
  };
  using Replaced = std::optional<std::pair<Attribute, WalkResult>>;
  AttrTypeReplacer rename;
  rename.addReplacement([&](FlatSymbolRefAttr node) -> Replaced {
    return {{names.lookup_or(node, node), WalkResult::skip()}};
  });
  rename.addReplacement([&](ExtentAtomAttr atom) -> Replaced {
    if (atom.getDimension())
      return {{ExtentAtomAttr::get(getShapeSource(atom.getNode()),
                                   atom.getDimension()),
               WalkResult::skip()}};
    if (!atom.getNode() || !isCounter(atom.getNode()))
      return std::nullopt;
    MLIRContext *context = atom.getContext();
    return {{ExtentAtomAttr::get(context, nullptr, std::nullopt,
                                 {count, ExtentAttr::get(context, 0)}, false),
             WalkResult::skip()}};
  });

  for (Operation *member : step.members) {
    Operation *copy = copies[member] = member->clone();
    copy->walk([&](DimOp dim) {
      dim.setSourceAttr(getShapeSource(dim.getSourceAttr()));
    });
    for (AtOp read : getReads(copy)) {
      if (!isCounter(read.getSourceAttr()))
        continue;
      ImplicitLocOpBuilder b(read.getLoc(), read);
      read.replaceAllUsesWith(arith::IndexCastOp::create(
          b, b.getI64Type(), emitExtent(b, nodes, count)));
      read.erase();
    }
    rename.recursivelyReplaceElementsIn(copy);
    SymbolTable::setSymbolName(copy, names[Nodes::getRef(member)].getAttr());
  }
  for (Operation *member : step.members)
    writer.insert(copies[member]);
  for (Operation *check : step.checks)
    loop.evaluate(copies.lookup_or(check, check));
  return copies;
}

//===----------------------------------------------------------------------===//
// Stacks of states
//===----------------------------------------------------------------------===//

Operation *LoopReverser::addStack(const Twine &own, Operation *state,
                                  Expr size) {
  SmallVector<std::string> dims = writer.getLoopNames(state);
  dims.insert(dims.begin(), "slot");
  SmallVector<Expr> extents = shapes.describe(state).extents;
  extents.insert(extents.begin(), size);
  return writer.addRealize(
      own, writer.addZeros(own + "/zero", dims, nodes.getResultTypes(state)),
      extents);
}

/// A copy with one update is changed in place.
Operation *LoopReverser::addPush(Operation *stack, Expr position,
                                 Operation *state) {
  StageOp stage = writer.addCopy(getName(stack, "/push"), stack);
  Box box = shapes.getBox(state);
  SmallVector<Expr> extents = shapes.describe(stack).extents;
  writer.addUpdate(
      getName(stage, "/row"), stage,
      makeVariables(writer.getLoopNames(state), box), {}, box.condition,
      box.condition, [&](BodyWriter &b) {
        Store store = {b.read(state, b.point).getValues(), b.point};
        store.subscripts.insert(store.subscripts.begin(),
                                max(min(position, extents[0] - 1), 0));
        return store;
      });
  return writer.addRealize(getName(stack, "/next"), stage, extents);
}

Operation *LoopReverser::addRow(const Twine &own, Operation *stack,
                                Expr position) {
  SmallVector<std::string> dims = writer.getLoopNames(stack);
  dims.pop_back();
  StageOp stage = writer.addStage(own + "/row", dims, [&](BodyWriter &b) {
    SmallVector<Expr> place = b.point;
    place.insert(place.begin(), position);
    return SmallVector<Value>(b.read(stack, place).getValues());
  });
  return writer.addRealize(
      own, stage, ArrayRef(shapes.describe(stack).extents).drop_front());
}

/// Makes the backward step read `state` from its stack, and not from a copy.
void LoopReverser::readInPlace(Operation *state, Operation *stack,
                               Expr position) {
  FlatSymbolRefAttr own = Nodes::getRef(state);
  ExtentAttr row = shapes.toExtent(position, state->getLoc());
  auto getNewNodes = [&] {
    return llvm::make_early_inc_range(llvm::make_range(
        std::next(mark->getIterator()), mark->getBlock()->end()));
  };
  for (Operation &node : getNewNodes())
    if (auto pad = dyn_cast<PadOp>(node); pad && pad.getSourceAttr() == own) {
      writer.workspace.optional.erase(pad);
      writer.workspace.optional.insert(
          expandPad(nodes, pad, /*isMarked=*/true));
    }
  for (Operation &node : getNewNodes()) {
    node.walk([&](DimOp dim) {
      if (dim.getSourceAttr() != own)
        return;
      dim.setSourceAttr(Nodes::getRef(stack));
      dim.setDimension(dim.getDimension() + 1);
    });
    for (AtOp read : getReads(&node)) {
      if (read.getSourceAttr() != own || read.getChecked() ||
          !read->getDiscardableAttrs().empty())
        continue;
      ImplicitLocOpBuilder b(read.getLoc(), read);
      AffineMap map = read.getMap();
      SmallVector<AffineExpr> subscripts = {
          b.getAffineDimExpr(map.getNumDims())};
      llvm::append_range(subscripts, map.getResults());
      read.setMap(
          AffineMap::get(map.getNumDims() + 1, 0, subscripts, b.getContext()));
      read.getIndicesMutable().append(emitExtent(b, nodes, row));
      read.setSourceAttr(Nodes::getRef(stack));
    }
  }
}

//===----------------------------------------------------------------------===//
// Forward
//===----------------------------------------------------------------------===//

/// A loop with `until` counts its steps. Only a carry can make an extent of
/// that count, so the rest goes into a loop of one step.
Expr LoopReverser::countSteps() {
  if (!repeat.getUntil())
    return max(shapes.evaluate(step.loop.getStepsAttr(), step.loop.getLoc()),
               0);
  Loop own(writer, repeat);
  Operation *count = own.carry(
      name + "/steps", writer.addInteger(name + "/steps/start", shapes.get(0)));
  count = own.finish(count,
                     writer.addInteger(name + "/steps/next", own.counter + 1));
  Loop &once =
      loops.emplace_back(Loop::create(writer, name + "/once", shapes.get(1)));
  count = once.carry(name + "/count", count);
  once.finish(count, count);
  return max(shapes.describe(count).parameter, 0);
}

/// About the square root of `count`, and at least 1.
static Expr getRoot(Expr count) {
  if (std::optional<int64_t> known = count.getConstant())
    return count.getContext().getConstant(
        std::max<int64_t>(std::llround(std::sqrt(*known)), 1));
  // The least of some tangents.
  Expr root = floorDiv(count, 4) + 1;
  for (int64_t half = 4; half <= 1 << 20; half *= 4)
    root = min(root, floorDiv(count, 4 * half) + half);
  return root;
}

/// Runs all steps, and returns the stacks of the states at which the segments
/// start.
SmallVector<Operation *> LoopReverser::addAdvance() {
  Loop outer = Loop::create(writer, name + "/segments", numSegments);
  Loop inner =
      Loop::create(writer, name + "/advance", getLength(outer.counter));
  SmallVector<Operation *> states, checkpoints;
  NodeMap copies, lasts;
  for (auto [carry, start] : llvm::zip_equal(step.carries, step.starts)) {
    Operation *state =
        states.emplace_back(outer.carry(getName(carry, "/segment"), start));
    Operation *stack = outer.carry(
        getName(carry, "/checkpoints"),
        addStack(getName(carry, "/checkpoints/start"), start, numSegments));
    checkpoints.push_back(
        outer.finish(stack, addPush(stack, outer.counter, state)));
    copies[carry] = inner.carry(getName(carry, "/advance"), state);
  }
  copies = copyStep("/advance", inner,
                    getFirstStep(outer.counter) + inner.counter, copies);
  for (auto [carry, next, state] :
       llvm::zip_equal(step.carries, step.nexts, states))
    lasts[carry] = outer.finish(
        state, inner.finish(copies[carry], copies.lookup_or(next, next)));

  // This run can stand in for the loop itself, unless that has a schedule.
  SmallVector<Operation *> parts(step.members.getArrayRef());
  parts.append({step.loop, repeat});
  parts.append(step.carries.begin(), step.carries.end());
  if (repeat.getUntil() || llvm::any_of(parts, [&](Operation *part) {
        return writer.workspace.scheduled.contains(Nodes::getRef(part));
      }))
    return checkpoints;
  writer.workspace.optional.insert_range(parts);
  for (FinalOp final : nodes.getGraph().getOps<FinalOp>())
    if (Operation *last = lasts.lookup(nodes.lookup(final.getCarryAttr())))
      sweep.replacements.emplace_back(final, last);
  return checkpoints;
}

/// Runs one segment again, and returns the stacks of all its states.
SmallVector<Operation *>
LoopReverser::addReplay(ArrayRef<Operation *> checkpoints, Expr segment) {
  Loop &outer = loops.back();
  Loop inner = Loop::create(writer, name + "/replay", getLength(segment));
  SmallVector<Operation *> stacks;
  NodeMap copies;
  for (auto [carry, start, saved] :
       llvm::zip_equal(step.carries, step.starts, checkpoints)) {
    copies[carry] =
        inner.carry(getName(carry, "/replay"),
                    addRow(getName(carry, "/checkpoint"), saved, segment));
    // All segments use one stack.
    Operation *shared =
        outer.carry(getName(carry, "/states/shared"),
                    addStack(getName(carry, "/states/start"), start, interval));
    Operation *stack = inner.carry(getName(carry, "/states"), shared);
    stacks.push_back(
        inner.finish(stack, addPush(stack, inner.counter, copies[carry])));
    outer.finish(shared, stacks.back());
  }
  copies =
      copyStep("/replay", inner, getFirstStep(segment) + inner.counter, copies);
  for (auto [carry, next] : llvm::zip_equal(step.carries, step.nexts))
    inner.finish(copies[carry], copies.lookup_or(next, next));
  return stacks;
}

//===----------------------------------------------------------------------===//
// Backward
//===----------------------------------------------------------------------===//

/// Carries a tensor through all the backward loops.
SmallVector<Operation *> LoopReverser::thread(const Twine &own,
                                              Operation *start) {
  SmallVector<Operation *> carries;
  for (Loop &loop : loops)
    start = carries.emplace_back(loop.carry(own, start));
  return carries;
}

Operation *LoopReverser::finishThread(ArrayRef<Operation *> carries,
                                      Operation *next) {
  for (size_t depth : llvm::reverse(llvm::seq(loops.size())))
    next = loops[depth].finish(carries[depth], next);
  return next;
}

/// The part of a tensor that all steps together read, from 0 on.
SmallVector<Expr> LoopReverser::findExtents(Operation *input,
                                            ArrayRef<Site> sites) {
  auto isInvariant = [&](Expr end) {
    return end && shapes.isKnownBeforeRun(end) &&
           llvm::all_of(end.getSymbols(), [&](Expr symbol) {
             Operation *node = nodes.lookup(shapes.getOrigin(symbol)->node);
             return !firstMark->isBeforeInBlock(node);
           });
  };
  SmallVector<Expr> extents = shapes.describe(input).extents;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    Interval read = sites.front().image.dims[dim];
    for (const Site &site : sites)
      read = hull(read, site.image.dims[dim]);
    if (isInvariant(read.max))
      extent = min(extent, read.max + 1);
  }
  return extents;
}

/// Within a step, each next value has the shape of its carry.
void LoopReverser::assumeShapes(const NodeMap &copies) {
  SmallVector<Expr> conditions;
  for (auto [start, next] : llvm::zip_equal(step.starts, step.nexts))
    for (auto [before, after] :
         llvm::zip_equal(shapes.describe(start).extents,
                         shapes.describe(copies.lookup_or(next, next)).extents))
      if (before.is(ExprKind::Symbol) && after.is(ExprKind::Symbol))
        conditions.push_back(min(before - after, after - before));
  outerShapes = shapes.assume(conditions);
}

LogicalResult LoopReverser::addReverse(ArrayRef<Operation *> stacks,
                                       Expr segment) {
  Expr length = getLength(segment);
  Loop &loop =
      loops.emplace_back(Loop::create(writer, name + "/reverse", length));
  Expr position = length - 1 - loop.counter;
  Activity &activity = sweep.activity;

  Zeros zeros =
      llvm::any_of(step.members, canMask) ? Zeros::Masked : Zeros::Lost;
  DenseMap<Operation *, SmallVector<Operation *>> threads;
  NodeMap copies;
  for (auto [carry, stack] : llvm::zip_equal(step.carries, stacks)) {
    std::string own = getName(carry, "/reverse");
    if (isIntegerScalar(carry.getType())) {
      // It may stand in an extent.
      copies[carry] =
          loop.carry(own, addRow(own + "/start", stack, length - 1));
      loop.finish(copies[carry],
                  addRow(own + "/next", stack, max(position - 1, 0)));
    } else {
      copies[carry] = addRow(own, stack, position);
    }
    if (!activity.isVaried(carry))
      continue;
    activity.inherit(copies[carry], carry);
    Adjoint last = sweep.collectTensor(carry, sweep.getTarget(carry));
    zeros = std::max(zeros, last.zeros);
    threads[carry] =
        thread(getName(carry, "/adjoint"),
               writer.addRealize(getName(last.node, "/last"), last.node,
                                 shapes.describe(carry).extents));
  }
  mark = &nodes.getGraph().getBody()->back();
  copies = copyStep("/reverse", loop, getFirstStep(segment) + position, copies);
  DenseSet<Operation *> members;
  for (Operation *member : step.members) {
    members.insert(copies[member]);
    activity.inherit(copies[member], member);
    if (Nodes::isTensor(member))
      shapes.describe(copies[member]);
  }
  assumeShapes(copies);

  Sweep inner(writer, activity);
  inner.runs =
      both(sweep.runs, repeat.getUntil() ? shapes.get(0) : numSteps - 1);
  SmallVector<Operation *> nexts;
  for (auto [carry, next] : llvm::zip_equal(step.carries, step.nexts)) {
    if (!threads.contains(carry))
      continue;
    Operation *later = threads[carry].back();
    if (failed(inner.seed(nexts.emplace_back(copies.lookup_or(next, next)),
                          {later, 0, shapes.getBox(later), zeros})))
      return failure();
  }
  if (failed(inner.run(listOutsideLoops(nodes, nexts, [&](Operation *node) {
        return members.contains(node);
      }))))
    return failure();
  writer.builder.setLoc(step.loop.getLoc());

  // What has left the loop, for each node that enters it.
  SmallVector<std::pair<Operation *, Operation *>> results;
  for (auto [carry, start] : llvm::zip_equal(step.carries, step.starts)) {
    if (!threads.contains(carry))
      continue;
    Operation *state = copies[carry];
    Adjoint earlier = inner.collectTensor(state, inner.getTarget(state));
    Operation *next =
        writer.addRealize(getName(earlier.node, "/next"), earlier.node,
                          shapes.describe(state).extents);
    results.emplace_back(start, finishThread(threads[carry], next));
  }
  for (Operation *input : step.inputs) {
    if (inner.sites[input].empty())
      continue;
    Target target = inner.getTarget(input);
    target.name = getName(input, "/total/step");
    SmallVector<Expr> extents = findExtents(input, inner.sites[input]);
    std::string own = getName(input, "/total");
    StageOp none = writer.addZeros(own + "/zero", target.loops, target.type);
    SmallVector<Operation *> carries =
        thread(own, writer.addRealize(own + "/start", none, extents));
    target.base = carries.back();
    target.domain = shapes.getBox(target.base);
    Adjoint total = inner.collectTensor(input, target);
    zeros = std::max(zeros, total.zeros);
    results.emplace_back(
        input, finishThread(carries, writer.addRealize(own + "/next",
                                                       total.node, extents)));
  }
  for (Operation *check : inner.checks)
    loop.evaluate(check);
  for (auto [final, last] : inner.replacements)
    writer.replace(final, last);
  for (auto [carry, stack] : llvm::zip_equal(step.carries, stacks))
    if (carry.getType().getRank() > 0)
      readInPlace(copies[carry], stack, position);
  shapes.forget(outerShapes);

  return success(llvm::all_of(results, [&](auto result) {
    auto [input, total] = result;
    return succeeded(
        sweep.seed(input, {total, 0, shapes.getBox(total), zeros}));
  }));
}

LogicalResult LoopReverser::run() {
  firstMark = &nodes.getGraph().getBody()->back();
  numSteps = countSteps();
  interval = writer.abbreviate(getRoot(numSteps));
  numSegments = writer.abbreviate(floorDiv(numSteps + interval - 1, interval));
  SmallVector<Operation *> checkpoints = addAdvance();
  loops.push_back(
      Loop::create(writer, name + "/segments/reverse", numSegments));
  Expr segment = numSegments - 1 - loops.back().counter;
  return addReverse(addReplay(checkpoints, segment), segment);
}

LogicalResult gradients::reverseLoop(Sweep &sweep, RepeatOp repeat) {
  Step step(sweep.nodes, repeat);
  if (llvm::all_of(step.carries,
                   [&](CarryOp carry) { return sweep.sites[carry].empty(); }))
    return success();
  return LoopReverser(sweep, repeat, std::move(step)).run();
}
