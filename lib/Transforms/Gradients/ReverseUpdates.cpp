//===- ReverseUpdates.cpp - The adjoints of sums and maxima ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UpdateReverser.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using arith::CmpFPredicate;

UpdateReverser::UpdateReverser(Sweep &sweep, UpdateOp update,
                               function_ref<Operation *(bool)> getVersion,
                               Adjoints &adjoints)
    : sweep(sweep), writer(sweep.writer), update(update),
      stage(sweep.nodes.lookup<StageOp>(update.getStageAttr())),
      getVersion(getVersion), adjoints(adjoints), name(getName(update)),
      pureDims(update.getPureDimensions()) {
  SmallVector<std::string> loops = writer.getLoopNames(update);
  for (unsigned dim : pureDims)
    variables.push_back({loops[variables.size()], adjoints.domain.dims[dim]});
  for (auto [lower, upper] :
       llvm::zip_equal(update.getLowerBounds(), update.getUpperBounds()))
    variables.push_back({loops[variables.size()],
                         {sweep.shapes.evaluate(lower, update.getLoc()),
                          sweep.shapes.evaluate(upper, update.getLoc()) - 1}});
  for (unsigned position : llvm::seq(adjoints.values.size()))
    if (sweep.activity.isVaried(stage, position))
      positions.push_back(position);
}

std::shared_ptr<Term> UpdateReverser::startTerm() {
  return std::make_shared<Term>(writer, name, variables, pureDims.size(),
                                adjoints.domain.condition);
}

void UpdateReverser::addUpdate(const Twine &name, StageOp stage,
                               function_ref<Store(BodyWriter &)> body,
                               ArrayRef<Variable> inner) {
  SmallVector<Variable> reductions(getReductions());
  reductions.append(inner.begin(), inner.end());
  Expr fact = adjoints.domain.condition;
  writer.addUpdate(name, stage, getPure(), reductions, fact, fact, body);
}

//===----------------------------------------------------------------------===//
// Recognition
//===----------------------------------------------------------------------===//

static bool isSamePlace(AtOp read, StoreOp store) {
  auto spell = [](AffineMap map, ValueRange indices, SetVector<Value> &all) {
    auto dims = llvm::map_to_vector(indices, [&](Value index) {
      all.insert(index);
      return getAffineDimExpr(llvm::find(all, index) - all.begin(),
                              map.getContext());
    });
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
      return subscript.replaceDims(dims);
    });
  };
  SetVector<Value> all;
  auto first = spell(read.getMap(), read.getIndices(), all);
  return first == spell(store.getMap(), store.getIndices(), all);
}

static bool isExtreme(Operation *op) {
  return isa_and_present<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
                         arith::MinNumFOp>(op);
}

/// For each value that varies: its maximum or minimum, or an addition if it is
/// a sum, or null if it stays. Nothing for any other update.
std::optional<SmallVector<Operation *>> UpdateReverser::findCombiners() {
  DenseSet<Value> dependent;
  for (Operation &op : *update.getBody())
    if (llvm::any_of(getInputs(&op),
                     [&](Value input) { return dependent.contains(input); }) ||
        llvm::any_of(getReads(&op), [&](AtOp read) {
          return read.getSourceAttr() == update.getStageAttr();
        }))
      dependent.insert_range(op.getResults());
  auto isFree = [&](Value value) { return !dependent.contains(value); };
  StoreOp store = update.getStore();
  if (!llvm::all_of(store.getIndices(), isFree) ||
      !isFree(store.getCondition()))
    return std::nullopt;

  SmallVector<Operation *> combiners;
  for (unsigned position : positions) {
    auto isOld = [&](Value value) {
      auto read = value.getDefiningOp<AtOp>();
      return read && read.getSourceAttr() == update.getStageAttr() &&
             value == read.getResult(position) && isSamePlace(read, store);
    };
    Operation *&combiner = combiners.emplace_back();
    SetVector<Value> sums;
    sums.insert(store.getValues()[position]);
    if (Operation *op = sums[0].getDefiningOp(); isExtreme(op)) {
      Value lhs = op->getOperand(0), rhs = op->getOperand(1);
      if (!(isOld(lhs) && isFree(rhs)) && !(isOld(rhs) && isFree(lhs)))
        return std::nullopt;
      combiner = op;
      continue;
    }
    // Each of these must be the old value, plus what does not depend on it.
    for (size_t next = 0; next < sums.size(); ++next) {
      if (isOld(sums[next]))
        continue;
      Operation *op = sums[next].getDefiningOp();
      if (isa_and_present<arith::SelectOp>(op) && isFree(op->getOperand(0))) {
        sums.insert_range(op->getOperands().drop_front());
        continue;
      }
      if (!isa_and_present<arith::AddFOp, arith::SubFOp, math::FmaOp,
                           arith::ExtFOp, arith::TruncFOp>(op))
        return std::nullopt;
      unsigned running = isa<math::FmaOp>(op)     ? 2
                         : isa<arith::AddFOp>(op) ? isFree(op->getOperand(0))
                                                  : 0;
      for (OpOperand &use : op->getOpOperands())
        if (isFree(use.get()) == (use.getOperandNumber() == running))
          return std::nullopt;
      sums.insert(op->getOperand(running));
      if (op->getNumOperands() > 1)
        combiner = op;
    }
  }
  return combiners;
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Value getNewOperand(Operation *extreme, UpdateOp update) {
  auto read = extreme->getOperand(0).getDefiningOp<AtOp>();
  return extreme->getOperand(read &&
                             read.getSourceAttr() == update.getStageAttr());
}

static Value emitIsTie(BodyWriter &b, Value value, Value best) {
  Value isEqual = arith::CmpFOp::create(b, CmpFPredicate::OEQ, value, best);
  Value isNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, value, value);
  Value isBestNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, best, best);
  return arith::OrIOp::create(b, isEqual,
                              arith::AndIOp::create(b, isNaN, isBestNaN));
}

/// Sets `share` to what each term that equals the result gets, and returns the
/// adjoint of the starting value. An infinite start does not count as a tie.
Adjoint UpdateReverser::splitAmongTies(unsigned position, Operation *combiner,
                                       Adjoint &share) {
  GraphDialect::DecidesAttrHelper(combiner->getContext())
      .setAttr(combiner, writer.builder.getBoolAttr(true));
  Operation *before = getVersion(false), *after = getVersion(true);
  SmallVector<std::string> loops = writer.getLoopNames(stage);
  Type count = writer.builder.getI32Type();
  auto emitStartTies = [&](BodyWriter &b) {
    return emitIsTie(b, b.read(before, b.point).getResult(position),
                     b.read(after, b.point).getResult(position));
  };
  auto emitIsProper = [&](BodyWriter &b) -> Value {
    Value start = b.read(before, b.point).getResult(position);
    auto type = cast<FloatType>(start.getType());
    APFloat worst =
        APFloat::getInf(type.getFloatSemantics(),
                        isa<arith::MaximumFOp, arith::MaxNumFOp>(combiner));
    return arith::CmpFOp::create(
        b, CmpFPredicate::UNE, start,
        arith::ConstantFloatOp::create(b, type, worst));
  };

  StageOp ties = writer.addStage(name + "/ties", loops, [&](BodyWriter &b) {
    Value isTie = emitStartTies(b);
    isTie = arith::AndIOp::create(b, isTie, emitIsProper(b));
    return SmallVector<Value>{arith::ExtUIOp::create(b, count, isTie)};
  });
  addUpdate(getName(ties, "/sum"), ties, [&](BodyWriter &b) {
    Instance instance(b, update.getBody(), b.point);
    StoreOp store = update.getStore();
    SmallVector<Expr> place = instance.getSubscripts(store);
    Value term = instance.get(getNewOperand(combiner, update));
    Value isTie = emitIsTie(b, term, b.read(after, place).getResult(position));
    Value one = arith::ExtUIOp::create(b, count, isTie);
    return Store{
        {arith::AddIOp::create(b, b.read(ties, place).getResult(0), one)},
        place,
        store.getCondition() ? instance.get(store.getCondition()) : nullptr};
  });

  Adjoint whole = adjoints.values[position];
  share = {nullptr, 0, whole.domain, whole.zeros};
  share.node = writer.addStage(name + "/share", loops, [&](BodyWriter &b) {
    Value total = b.read(whole.node, b.point).getResult(whole.position);
    Value number = b.read(ties, b.point).getResult(0);
    number = arith::MaxSIOp::create(b, number, b.getNumber(count, 1));
    return SmallVector<Value>{arith::DivFOp::create(
        b, total, arith::SIToFPOp::create(b, total.getType(), number))};
  });
  Operation *start =
      writer.addStage(name + "/before/grad", loops, [&](BodyWriter &b) {
        Value number = b.read(ties, b.point).getResult(0);
        Value counts = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                             number, b.getNumber(count, 0));
        counts = arith::OrIOp::create(b, counts, emitIsProper(b));
        counts = arith::AndIOp::create(b, counts, emitStartTies(b));
        Value part = b.read(share.node, b.point).getResult(0);
        return SmallVector<Value>{arith::SelectOp::create(
            b, counts, part, b.getNumber(part.getType(), 0))};
      });
  return {start, 0, whole.domain, Zeros::Masked};
}

/// No iteration needs the result of another, so all are reversed at once.
LogicalResult
UpdateReverser::reverseReduction(ArrayRef<Operation *> combiners) {
  std::shared_ptr<Term> term = startTerm();
  BodyWriter &b = term->b;
  StoreOp store = update.getStore();
  Instance instance(b, update.getBody(), b.point);
  instance.isLenient = bool(store.getCondition());
  for (AtOp read : update.getSelfReads())
    for (Value old : read.getValues())
      instance.mapping.map(old, b.getNumber(old.getType(), 0));
  SmallVector<Expr> place = instance.getSubscripts(store);

  Seeds seeds;
  for (auto [position, combiner] : llvm::zip_equal(positions, combiners)) {
    Adjoint &adjoint = adjoints.values[position];
    if (!adjoint.node || !combiner)
      continue;
    auto keepIf = [&](Value condition, Zeros zeros) {
      Cotangent &seed = seeds.back().second;
      seed = {arith::SelectOp::create(b, condition, seed.value,
                                      b.getNumber(seed.value.getType(), 0)),
              std::max(seed.zeros, zeros)};
    };
    if (isExtreme(combiner)) {
      Adjoint share;
      adjoint = splitAmongTies(position, combiner, share);
      Value value = instance.get(getNewOperand(combiner, update));
      seeds.emplace_back(value, share.read(b, place));
      keepIf(emitIsTie(b, value,
                       b.read(getVersion(true), place).getResult(position)),
             isa<arith::MaxNumFOp, arith::MinNumFOp>(combiner) ? Zeros::Masked
                                                               : Zeros::Lost);
    } else {
      term->isSum = true;
      term->sumFlags = getFlags(combiner);
      Value value = instance.get(store.getValues()[position]);
      seeds.emplace_back(value, adjoint.read(b, place));
    }
    if (store.getCondition())
      keepIf(instance.get(store.getCondition()), Zeros::Masked);
  }
  return sweep.pullBack(term, seeds);
}

LogicalResult UpdateReverser::run() {
  writer.builder.setLoc(update.getLoc());
  if (holds(negate(ifAllRun(adjoints.domain.condition, variables))))
    return success();
  if (std::optional<SmallVector<Operation *>> combiners = findCombiners())
    return reverseReduction(*combiners);
  return reverseRecurrence();
}

//===----------------------------------------------------------------------===//
// All updates of a stage
//===----------------------------------------------------------------------===//

LogicalResult gradients::reverseUpdates(Sweep &sweep, StageOp stage,
                                        Adjoints &adjoints) {
  GraphWriter &writer = sweep.writer;
  SmallVector<UpdateOp> updates(sweep.nodes.getUpdates(stage));
  // The stage itself keeps only its last values, so earlier ones are computed
  // again.
  SmallVector<Operation *> versions;
  auto getVersion = [&](size_t count) -> Operation * {
    if (count == updates.size())
      return stage;
    while (versions.size() <= count) {
      std::string name = getName(updates[versions.size()], "/before");
      if (versions.empty()) {
        StageOp start = stage.clone();
        start.setSymName(name);
        start->removeDiscardableAttr(shapeAttrName);
        versions.push_back(writer.add(start));
      } else {
        UpdateOp again = updates[versions.size() - 1].clone();
        versions.push_back(writer.addCopy(name, versions.back()));
        for (AtOp read : again.getSelfReads())
          read.setSourceAttr(Nodes::getRef(versions.back()));
        again.setStageAttr(Nodes::getRef(versions.back()));
        again.setSymName(name + "/update");
        writer.add(again);
      }
      sweep.activity.inherit(versions.back(), stage);
    }
    return versions[count];
  };
  for (size_t position : llvm::reverse(llvm::seq(updates.size())))
    if (!adjoints.isZero() &&
        failed(UpdateReverser(
                   sweep, updates[position],
                   [&](bool isAfter) { return getVersion(position + isAfter); },
                   adjoints)
                   .run()))
      return failure();
  return success();
}
