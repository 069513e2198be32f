//===- Recurrences.cpp - The adjoints of updates that need their order ----===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The backward run needs the values that each iteration read from the stage. A
// scan leaves them in its result. Any other update runs again, and records them
// on a tape. No value is ever recovered by a division.
//
//===----------------------------------------------------------------------===//

#include "UpdateReverser.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

SmallVector<Expr> UpdateReverser::reverse(ArrayRef<Expr> point) const {
  SmallVector<Expr> mirrored(point.take_front(variables.size()));
  for (size_t position : llvm::seq(pureDims.size(), variables.size())) {
    Interval range = variables[position].range;
    mirrored[position] = range.min + range.max - point[position];
  }
  return mirrored;
}

/// `getOld` gives the values of each read of the stage, by number and place.
UpdateIteration UpdateReverser::emitIteration(BodyWriter &b,
                                              ArrayRef<Expr> point,
                                              OldValues getOld) {
  StoreOp store = update.getStore();
  Instance instance(b, update.getBody(), point);
  instance.isLenient = bool(store.getCondition());
  UpdateIteration iteration;
  auto read = [&](ArrayRef<Expr> place) {
    iteration.olds.push_back(
        {SmallVector<Expr>(place), getOld(iteration.olds.size(), place)});
    return iteration.olds.back().values;
  };
  // A pure variable must stay bare, whatever is known of it.
  auto getPlace = [&](auto access) {
    SmallVector<Expr> place = instance.getSubscripts(access);
    for (auto [dim, at] : llvm::zip(pureDims, point))
      place[dim] = at;
    return place;
  };
  for (AtOp own : update.getSelfReads())
    instance.mapping.map(own.getValues(), read(getPlace(own)));
  iteration.place = getPlace(store);
  iteration.stored = instance.get(store.getValues());
  if (!store.getCondition())
    return iteration;
  Value condition = instance.get(store.getCondition());
  for (auto [value, old] :
       llvm::zip_equal(iteration.stored, read(iteration.place)))
    value = arith::SelectOp::create(b, condition, value, old);
  return iteration;
}

/// One for each value that varies.
SmallVector<Value> UpdateReverser::readAdjoints(BodyWriter &b,
                                                ArrayRef<Expr> point) {
  SmallVector<Type> types = sweep.nodes.getResultTypes(stage);
  return llvm::map_to_vector(positions, [&](unsigned position) {
    Value value = adjoints.values[position].read(b, point).value;
    return value ? value : b.getNumber(types[position], 0);
  });
}

/// Zeros pass from iteration to iteration, so they are judged for all at once.
Zeros UpdateReverser::findZeros() const {
  Zeros zeros = Zeros::Lost;
  for (unsigned position : positions)
    zeros = std::max(zeros, adjoints.values[position].node
                                ? adjoints.values[position].zeros
                                : Zeros::Masked);
  return canMask(update) ? Zeros::Masked : zeros;
}

Seeds UpdateReverser::makeSeeds(const UpdateIteration &iteration,
                                ValueRange cotangents, Zeros zeros) const {
  Seeds seeds;
  for (auto [position, cotangent] : llvm::zip_equal(positions, cotangents))
    seeds.push_back({iteration.stored[position], {cotangent, zeros}});
  return seeds;
}

/// For each read of the stage, the cotangents of its values that vary.
FailureOr<SmallVector<SmallVector<Value>>>
UpdateReverser::pullBackToOlds(Term &term, const UpdateIteration &iteration,
                               const Seeds &seeds) {
  SmallVector<Value> olds;
  for (const UpdateIteration::Old &old : iteration.olds)
    for (unsigned position : positions)
      olds.push_back(old.values[position]);
  auto ops = llvm::to_vector(llvm::make_pointer_range(*term.getBody()));
  Pullback pullback(term.b, spread(olds), /*isFinite=*/false);
  for (auto [value, cotangent] : seeds)
    pullback.add(value, cotangent);
  if (failed(pullback.run(ops)))
    return failure();
  SmallVector<SmallVector<Value>> cotangents(iteration.olds.size());
  for (auto [number, old] : llvm::enumerate(olds)) {
    Value value = pullback.take(old).value;
    cotangents[number / positions.size()].push_back(
        value ? value : term.b.getNumber(old.getType(), 0));
  }
  return cotangents;
}

void UpdateReverser::setAdjoints(const Box &domain, Zeros zeros,
                                 GraphWriter::StageBody getValues) {
  StageOp all = writer.addStage(name + "/before/grad",
                                writer.getLoopNames(stage), getValues);
  adjoints.domain = domain;
  for (auto [number, position] : llvm::enumerate(positions))
    adjoints.values[position] = {all, unsigned(number), domain, zeros};
}

static SmallVector<Value> emitSums(BodyWriter &b, ValueRange lhs,
                                   ValueRange rhs) {
  SmallVector<Value> sums;
  for (auto [first, second] : llvm::zip_equal(lhs, rhs))
    sums.push_back(arith::AddFOp::create(b, first, second));
  return sums;
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

/// An update that stores to each point at most once, and reads its stage at
/// constant distances. The stage then holds all that was stored.
struct UpdateReverser::Scan {
  /// For each read, how far back the iteration lies that stores to its point.
  /// Empty if that one does not come earlier.
  SmallVector<SmallVector<int64_t>> distances;
  /// The points that it stores to.
  SmallVector<Interval> written;
};

std::optional<UpdateReverser::Scan>
UpdateReverser::findScan(Term &term, const UpdateIteration &iteration) {
  ArrayRef<Expr> point = term.b.point;
  // The dimension and the direction of each variable.
  SmallVector<std::pair<unsigned, int64_t>> axes(point.size(), {0, 0});
  Scan scan;
  for (auto [dim, at] : llvm::enumerate(iteration.place)) {
    auto moving = llvm::filter_to_vector(at.getTerms(), [&](Expr::Term part) {
      return dependsOnAny(part.atom, point);
    });
    if (!isExact(at) || moving.size() > 1)
      return std::nullopt;
    for (auto [atom, sign] : moving) {
      size_t variable = llvm::find(point, atom) - point.begin();
      if (variable == point.size() || std::abs(sign) != 1 ||
          axes[variable].second)
        return std::nullopt;
      axes[variable] = {dim, sign};
    }
    scan.written.push_back(term.b.getRange(at));
  }
  if (llvm::any_of(axes, [](auto axis) { return axis.second == 0; }))
    return std::nullopt;

  for (const UpdateIteration::Old &old : iteration.olds) {
    SmallVector<int64_t> gaps, &distance = scan.distances.emplace_back();
    for (auto [stored, read] : llvm::zip_equal(iteration.place, old.place)) {
      std::optional<int64_t> gap = (stored - read).getConstant();
      if (!gap)
        return std::nullopt;
      gaps.push_back(*gap);
    }
    for (auto [dim, sign] : axes)
      distance.push_back(std::exchange(gaps[dim], 0) * sign);
    if (llvm::any_of(gaps, [](int64_t gap) { return gap != 0; }) ||
        distance <= SmallVector<int64_t>(distance.size(), 0))
      distance.clear();
  }
  return scan;
}

/// The adjoints of the stored values are a scan too, which runs backward.
LogicalResult UpdateReverser::reverseScan(const Scan &scan) {
  Operation *before = getVersion(false);
  SmallVector<std::string> loops = writer.getLoopNames(stage);
  // Unlike the stage itself, this copy does not vary.
  Operation *after = writer.addCopy(name + "/after", getVersion(true));
  StageOp totals = writer.addStage(name + "/grad", loops, [&](BodyWriter &b) {
    b.fact = adjoints.domain.condition;
    for (unsigned dim : pureDims)
      b.restrict(adjoints.domain.dims[dim], dim);
    return readAdjoints(b, b.point);
  });

  std::shared_ptr<Term> term = startTerm();
  BodyWriter &b = term->b;
  auto move = [&](BodyWriter &body, SmallVector<Expr> point, unsigned read,
                  int64_t sign, SmallVector<Expr> &conditions) {
    for (auto [at, distance, variable] :
         llvm::zip_equal(point, scan.distances[read], variables))
      if (distance != 0)
        at = body.confine(at + sign * distance, variable.range, conditions);
    return point;
  };
  UpdateIteration iteration =
      emitIteration(b, b.point, [&](unsigned read, ArrayRef<Expr> place) {
        SmallVector<Value> values = b.read(before, place).getValues();
        if (scan.distances[read].empty())
          return values;
        SmallVector<Expr> conditions;
        move(b, b.point, read, -1, conditions);
        Value isNew = b.emitCondition(conditions);
        for (auto [value, stored] :
             llvm::zip_equal(values, b.read(after, place).getValues()))
          value = isNew ? arith::SelectOp::create(b, isNew, stored, value)
                        : Value(stored);
        return values;
      });
  Zeros zeros = findZeros();
  for (auto [has, wants] : llvm::zip_equal(adjoints.domain.dims, scan.written))
    if (!b.proves(contains(has, wants)))
      zeros = Zeros::Masked;
  Seeds seeds =
      makeSeeds(iteration, b.read(totals, iteration.place).getValues(), zeros);

  if (!llvm::all_of(scan.distances,
                    std::mem_fn(&SmallVector<int64_t>::empty))) {
    auto cotangents = pullBackToOlds(*term, iteration, seeds);
    if (failed(cotangents))
      return failure();
    addUpdate(getName(totals, "/scan"), totals, [&](BodyWriter &body) {
      SmallVector<Expr> point = reverse(body.point);
      Store store;
      for (Expr at : iteration.place)
        store.subscripts.push_back(substituteAll(at, b.point, point));
      store.values = body.read(totals, store.subscripts).getValues();
      for (auto [read, shares] : llvm::enumerate(*cotangents)) {
        if (scan.distances[read].empty())
          continue;
        SmallVector<Expr> conditions;
        SmallVector<Value> values =
            term->at(body, move(body, point, read, 1, conditions)).get(shares);
        for (Value &value : values)
          value = body.mask(conditions, value);
        store.values = emitSums(body, store.values, values);
      }
      return store;
    });
  }
  if (failed(sweep.pullBack(term, seeds)))
    return failure();

  // The points that it leaves alone keep their adjoints.
  auto rest = std::make_shared<Term>(writer, "rest",
                                     makeVariables(loops, adjoints.domain),
                                     loops.size(), adjoints.domain.condition);
  BodyWriter &outside = rest->b;
  SmallVector<Expr> conditions;
  for (auto [at, range] : llvm::zip_equal(outside.point, scan.written))
    outside.confine(at, range, conditions);
  seeds.clear();
  if (Value isWritten = outside.emitCondition(conditions)) {
    AtOp old = outside.read(before, outside.point);
    for (auto [position, value] :
         llvm::zip_equal(positions, readAdjoints(outside, outside.point))) {
      Value kept = arith::SelectOp::create(
          outside, isWritten, outside.getNumber(value.getType(), 0), value);
      seeds.push_back({old.getResult(position), {kept, Zeros::Masked}});
    }
  }
  std::optional<Adjoints> earlier;
  if (succeeded(sweep.pullBack(rest, seeds)))
    earlier = sweep.collectStage(before);
  adjoints = earlier.value_or(adjoints);
  return success(earlier.has_value());
}

//===----------------------------------------------------------------------===//
// Tapes
//===----------------------------------------------------------------------===//

/// The position of `point` in `ranges`, in row-major order.
static Expr linearize(ArrayRef<Expr> point, ArrayRef<Interval> ranges,
                      Expr start) {
  for (auto [at, range] : llvm::zip_equal(point, ranges))
    start = start * range.getExtent() + (at - range.min);
  return start;
}

/// The number of earlier iterations with the same pure variables.
Expr UpdateReverser::getStep(ArrayRef<Expr> point) const {
  return linearize(point.slice(pureDims.size(), getReductions().size()),
                   getRanges(getReductions()), sweep.shapes.get(0));
}

namespace {
/// Stages with a dimension for slots, and then one for each pure variable.
struct Tape {
  Tape(ArrayRef<Variable> pure, ArrayRef<unsigned> dims)
      : loops({"slot"}), dims(dims) {
    loops.append(getNames(pure));
  }

  /// `point` starts with the pure variables.
  SmallVector<Expr> locate(Expr slot, ArrayRef<Expr> point) const {
    SmallVector<Expr> place = {slot};
    llvm::append_range(place, point.take_front(dims.size()));
    return place;
  }
  SmallVector<Value> read(BodyWriter &b, Operation *stage, Expr slot,
                          ArrayRef<Expr> point) const {
    return b.read(stage, locate(slot, point)).getValues();
  }
  /// The pure variables, from a point of the update's stage.
  SmallVector<Expr> getPure(ArrayRef<Expr> point) const {
    return llvm::map_to_vector(dims, [&](unsigned dim) { return point[dim]; });
  }

  SmallVector<std::string> loops;
  ArrayRef<unsigned> dims;
};
} // namespace

/// All iterations store to one point, as in a product. So each reads what the
/// one before has stored.
LogicalResult UpdateReverser::reverseFold() {
  Tape tape(getPure(), pureDims);
  auto getPoint = [&](BodyWriter &b) {
    SmallVector<Expr> point(pureDims.size());
    for (auto [dim, at] : llvm::zip_equal(pureDims, llvm::drop_begin(b.point)))
      point[dim] = at;
    return point;
  };
  StageOp values =
      writer.addStage(name + "/tape", tape.loops, [&](BodyWriter &b) {
        return SmallVector<Value>(
            b.read(getVersion(false), getPoint(b)).getValues());
      });
  auto emitTaped = [&](BodyWriter &b) {
    return emitIteration(b, b.point, [&](unsigned, ArrayRef<Expr>) {
      return tape.read(b, values, getStep(b.point), b.point);
    });
  };
  addUpdate(getName(values, "/record"), values, [&](BodyWriter &b) {
    return Store{emitTaped(b).stored,
                 tape.locate(getStep(b.point) + 1, b.point)};
  });

  StageOp totals =
      writer.addStage(name + "/grad", tape.loops, [&](BodyWriter &b) {
        b.fact = adjoints.domain.condition;
        b.restrict(getRanges(getPure()), 1);
        return readAdjoints(b, getPoint(b));
      });
  std::shared_ptr<Term> term = startTerm();
  BodyWriter &b = term->b;
  UpdateIteration iteration = emitTaped(b);
  Zeros zeros = iteration.olds.empty() ? Zeros::Masked : findZeros();
  Seeds seeds = makeSeeds(
      iteration, tape.read(b, totals, getStep(b.point) + 1, b.point), zeros);
  auto cotangents = pullBackToOlds(*term, iteration, seeds);
  if (failed(cotangents))
    return failure();
  addUpdate(getName(totals, "/scan"), totals, [&](BodyWriter &body) {
    SmallVector<Expr> point = reverse(body.point);
    Store store = {{}, tape.locate(getStep(point), point)};
    Instance instance = term->at(body, point);
    for (ArrayRef<Value> shares : *cotangents)
      store.values = store.values.empty()
                         ? instance.get(shares)
                         : emitSums(body, store.values, instance.get(shares));
    if (store.values.empty())
      for (Type type : sweep.nodes.getResultTypes(totals))
        store.values.push_back(body.getNumber(type, 0));
    return store;
  });
  setAdjoints(adjoints.domain, zeros, [&](BodyWriter &body) {
    return tape.read(body, totals, sweep.shapes.get(0),
                     tape.getPure(body.point));
  });
  return sweep.pullBack(term, seeds);
}

/// An update stores once in each iteration, and only to its own stage. So one
/// stage holds both the points and the tape, and a short inner loop takes turns
/// between them.
LogicalResult UpdateReverser::reverseAnyUpdate(Term &probe,
                                               const UpdateIteration &probed) {
  Box box = adjoints.domain;
  SmallVector<ArrayRef<Expr>> places = {probed.place};
  for (const UpdateIteration::Old &old : probed.olds)
    places.push_back(old.place);
  for (ArrayRef<Expr> place : places) {
    Box touched = {{}, probe.condition};
    for (Expr at : place)
      touched.dims.push_back(probe.b.getRange(at));
    if (!llvm::all_of(touched.dims, std::mem_fn(&Interval::isBounded)))
      return emitError(update.getLoc(), "a subscript of '")
             << getName(stage) << "' cannot be bounded; clamp it with "
             << "arith.maxsi and arith.minsi";
    box = hull(box, touched);
    box.condition = adjoints.domain.condition;
    for (unsigned dim : pureDims)
      box.dims[dim] = adjoints.domain.dims[dim];
    writer.shorten(box);
  }

  Tape tape(getPure(), pureDims);
  SmallVector<std::string> loops = writer.getLoopNames(stage);
  auto others = llvm::filter_to_vector(
      llvm::seq<unsigned>(loops.size()),
      [&](unsigned dim) { return !llvm::is_contained(pureDims, dim); });
  auto select = [&](auto all) {
    return llvm::map_to_vector(others, [&](unsigned dim) { return all[dim]; });
  };
  Expr zero = sweep.shapes.get(0), fact = box.condition;
  // The points have the slots from 0 up, and the tape those below.
  auto getSlot = [&](ArrayRef<Expr> place) {
    return linearize(select(place), select(box.dims), zero);
  };
  auto addFilled =
      [&](const Twine &own, TypeRange types, const Box &part,
          function_ref<SmallVector<Value>(BodyWriter &, ArrayRef<Expr>)> get) {
        StageOp filled = writer.addZeros(own, tape.loops, types);
        writer.addUpdate(
            own + "/start", filled, getPure(),
            select(makeVariables(loops, part)), fact, fact, [&](BodyWriter &b) {
              SmallVector<Expr> place(loops.size());
              for (auto [dim, at] : llvm::zip_equal(
                       llvm::concat<unsigned>(pureDims, others), b.point))
                place[dim] = at;
              return Store{get(b, place), tape.locate(getSlot(place), b.point)};
            });
        return filled;
      };
  // The last variable picks one of several stores.
  auto choose = [&](BodyWriter &b, ArrayRef<Expr> slots,
                    ArrayRef<SmallVector<Value>> options) {
    auto indices =
        llvm::map_to_vector(slots, [&](Expr slot) { return b.emit(slot); });
    Store store = {
        {}, tape.locate(b.toExpr(b.choose(b.point.back(), indices)), b.point)};
    for (size_t position : llvm::seq(options.front().size()))
      store.values.push_back(
          b.choose(b.point.back(),
                   llvm::map_to_vector(options, [&](ArrayRef<Value> values) {
                     return values[position];
                   })));
    return store;
  };

  auto numReads = int64_t(probed.olds.size());
  auto getRecord = [&](ArrayRef<Expr> point, unsigned read) {
    return negate(getStep(point) * numReads + read);
  };
  StageOp values =
      addFilled(name + "/tape", sweep.nodes.getResultTypes(stage), box,
                [&](BodyWriter &b, ArrayRef<Expr> place) -> SmallVector<Value> {
                  return b.read(getVersion(false), place).getValues();
                });
  addUpdate(
      getName(values, "/record"), values,
      [&](BodyWriter &b) {
        SmallVector<Expr> slots;
        SmallVector<SmallVector<Value>> options;
        UpdateIteration iteration =
            emitIteration(b, b.point, [&](unsigned read, ArrayRef<Expr> place) {
              slots.push_back(getRecord(b.point, read));
              return options.emplace_back(
                  tape.read(b, values, getSlot(place), b.point));
            });
        slots.push_back(getSlot(iteration.place));
        options.push_back(iteration.stored);
        return choose(b, slots, options);
      },
      Variable{"turn", {zero, zero + numReads}});

  SmallVector<Type> types = sweep.nodes.getResultTypes(stage);
  types = llvm::map_to_vector(
      positions, [&](unsigned position) { return types[position]; });
  StageOp totals = addFilled(name + "/grad", types, adjoints.domain,
                             [&](BodyWriter &b, ArrayRef<Expr> place) {
                               return readAdjoints(b, place);
                             });
  auto emitTaped = [&](BodyWriter &b, ArrayRef<Expr> point) {
    return emitIteration(b, point, [&](unsigned read, ArrayRef<Expr>) {
      return tape.read(b, values, getRecord(point, read), point);
    });
  };
  std::shared_ptr<Term> term = startTerm();
  UpdateIteration iteration = emitTaped(term->b, term->b.point);
  Seeds seeds = makeSeeds(
      iteration,
      tape.read(term->b, totals, negate(getStep(term->b.point)), term->b.point),
      Zeros::Masked);
  auto cotangents = pullBackToOlds(*term, iteration, seeds);
  if (failed(cotangents))
    return failure();
  // It moves the adjoint of the stored point to the tape, and then adds to the
  // points that were read.
  addUpdate(
      getName(totals, "/scan"), totals,
      [&](BodyWriter &b) {
        SmallVector<Expr> point = reverse(b.point);
        UpdateIteration again = emitTaped(b, point);
        SmallVector<Expr> slots = {negate(getStep(point)),
                                   getSlot(again.place)};
        SmallVector<SmallVector<Value>> options = {
            tape.read(b, totals, slots[1], point),
            llvm::map_to_vector(
                types, [&](Type type) { return b.getNumber(type, 0); })};
        Instance instance = term->at(b, point);
        for (auto [old, shares] : llvm::zip_equal(again.olds, *cotangents)) {
          slots.push_back(getSlot(old.place));
          SmallVector<Value> sums = tape.read(b, totals, slots.back(), point);
          options.push_back(emitSums(b, sums, instance.get(shares)));
        }
        return choose(b, slots, options);
      },
      Variable{"turn", {zero, zero + numReads + 1}});
  setAdjoints(box, Zeros::Masked, [&](BodyWriter &b) {
    return tape.read(b, totals, getSlot(b.point), tape.getPure(b.point));
  });
  return sweep.pullBack(term, seeds);
}

LogicalResult UpdateReverser::reverseRecurrence() {
  for (AtOp read : update.getSelfReads())
    if (read->getParentOp() != update)
      return emitError(read.getLoc(),
                       "no gradient passes through a loop that reads '")
             << getName(stage)
             << "' while it is updated; read the point before the loop, or "
                "make "
                "the loop a variable after 'over'";
  std::shared_ptr<Term> probe = startTerm();
  UpdateIteration iteration =
      emitIteration(probe->b, probe->b.point,
                    [&](unsigned, ArrayRef<Expr> place) -> SmallVector<Value> {
                      return probe->b.read(stage, place).getValues();
                    });
  if (std::optional<Scan> scan = findScan(*probe, iteration))
    return reverseScan(*scan);
  if (pureDims.size() == stage.getRank())
    return reverseFold();
  return reverseAnyUpdate(*probe, iteration);
}
