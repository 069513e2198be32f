//===- Accumulate.cpp - Sum the sites of a node into its adjoint ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A site whose subscripts have an inverse is gathered by the adjoint's own
// definition, from a stage of its own if it sums. Any other is scattered by an
// update. The order of all additions is fixed here, so no schedule changes it.
//
//===----------------------------------------------------------------------===//

#include "Accumulate.h"

#include "Inverse.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using Role = Inverse::Role;

/// Beyond this many slices at fixed subscripts, each is added by an update.
/// Otherwise every point would test them all.
constexpr size_t maxTestedSlices = 8;

namespace {
struct Share {
  const Site *site;
  Inverse inverse;
  /// The stage with its sum, over the solved dimensions, if it needs one.
  Operation *part = nullptr;
  unsigned position = 0;

  SmallVector<unsigned> getDims(ArrayRef<Role> roles) const {
    SmallVector<unsigned> dims;
    for (auto [dim, role] : llvm::enumerate(inverse.roles))
      if (llvm::is_contained(roles, role))
        dims.push_back(dim);
    return dims;
  }
};

/// One iteration of a site's term.
struct Iteration {
  SmallVector<Expr> unclamped, point;
  /// For each variable, the conditions that it is in its range, and then those
  /// of the inverse.
  SmallVector<SmallVector<Expr>> conditions;

  SmallVector<Expr> getConditions() const {
    SmallVector<Expr> all;
    for (ArrayRef<Expr> some : conditions)
      all.append(some.begin(), some.end());
    return all;
  }
};

class Accumulator {
public:
  Accumulator(GraphWriter &writer, const Target &target)
      : writer(writer), target(target) {
    for (size_t left = target.loops.size(); left > 0; --left)
      coordinates.push_back(writer.shapes.context.createSymbol({}));
  }
  Adjoint run(ArrayRef<Site> sites);

private:
  SmallVector<Variable> select(ArrayRef<unsigned> dims, const Box &box) const;
  SmallVector<Expr> spreadOver(ArrayRef<unsigned> dims,
                               ArrayRef<Expr> at) const;
  Iteration locate(BodyWriter &b, const Share &share, ArrayRef<Expr> point,
                   ArrayRef<Expr> free) const;
  void padFactor(BodyWriter &b, const Site &site, Iteration &iteration,
                 Instance &instance);
  Operation *addSum(const Twine &name, ArrayRef<Share *> group,
                    ArrayRef<Variable> pure, ArrayRef<Variable> reductions,
                    GraphWriter::StageBody getTerms);
  void addPart(ArrayRef<Share *> group);
  Value emitGather(BodyWriter &b, const Share &share, ArrayRef<Expr> point);
  void addSlice(const Share &share);
  void addScatter(ArrayRef<Share *> group);
  Zeros findZeros(ArrayRef<Site> sites) const;

  GraphWriter &writer;
  const Target &target;
  SmallVector<Expr> coordinates;
  StageOp stage;
};
} // namespace

static Value emitSum(BodyWriter &b, Value total, Value term,
                     arith::FastMathFlags flags = arith::FastMathFlags::none) {
  return total ? arith::AddFOp::create(b, total, term, flags) : term;
}

SmallVector<Variable> Accumulator::select(ArrayRef<unsigned> dims,
                                          const Box &box) const {
  return llvm::map_to_vector(dims, [&](unsigned dim) {
    return Variable{target.loops[dim], box.dims[dim]};
  });
}

/// A point with the first few of `at` in `dims`, and nothing of use elsewhere.
SmallVector<Expr> Accumulator::spreadOver(ArrayRef<unsigned> dims,
                                          ArrayRef<Expr> at) const {
  SmallVector<Expr> point = coordinates;
  for (auto [dim, coordinate] : llvm::zip(dims, at))
    point[dim] = coordinate;
  return point;
}

Iteration Accumulator::locate(BodyWriter &b, const Share &share,
                              ArrayRef<Expr> point, ArrayRef<Expr> free) const {
  SmallVector<Expr> from = coordinates, to(point);
  for (auto [variable, at] : llvm::zip(share.inverse.free, free)) {
    from.push_back(variable.symbol);
    to.push_back(at);
  }
  Iteration iteration;
  for (auto [value, range] :
       llvm::zip_equal(share.inverse.values, share.site->ranges)) {
    iteration.unclamped.push_back(substituteAll(value, from, to));
    iteration.point.push_back(b.confine(iteration.unclamped.back(), range,
                                        iteration.conditions.emplace_back()));
  }
  iteration.conditions.push_back(
      llvm::map_to_vector(share.inverse.conditions, [&](Expr condition) {
        return substituteAll(condition, from, to);
      }));
  return iteration;
}

//===----------------------------------------------------------------------===//
// Gathers
//===----------------------------------------------------------------------===//

/// Moves masks from a product into a factor, which becomes a stage with zeros
/// around it. The adjoint of a convolution is then a convolution.
void Accumulator::padFactor(BodyWriter &b, const Site &site,
                            Iteration &iteration, Instance &instance) {
  Term &term = *site.term;
  auto product = site.cotangent.value.getDefiningOp<arith::MulFOp>();
  if (!product || term.stored.contains(product))
    return;
  auto read = product.getLhs().getDefiningOp<AtOp>();
  if (!read || !read.getMap().isIdentity() ||
      !llvm::all_of(read.getIndices(), llvm::IsaPred<BlockArgument>))
    return;
  auto variables = llvm::map_to_vector(read.getIndices(), [](Value index) {
    return cast<BlockArgument>(index).getArgNumber();
  });
  llvm::SmallBitVector others = term.getVariables(product.getRhs());
  auto moves = [&](unsigned variable) {
    return !others[variable] && !iteration.conditions[variable].empty();
  };
  if (llvm::none_of(variables, moves))
    return;

  auto loops = llvm::map_to_vector(variables, [&](unsigned variable) {
    return term.variables[variable].name;
  });
  StageOp padded = writer.addStage(
      read.getSource() + "/padded", loops, [&](BodyWriter &body) {
        SmallVector<Expr> point(term.variables.size()), conditions;
        for (auto [variable, at] : llvm::zip_equal(variables, body.point))
          point[variable] =
              moves(variable)
                  ? body.confine(at, site.ranges[variable], conditions)
                  : at;
        return SmallVector<Value>{
            body.mask(conditions, term.at(body, point).get(product.getLhs()))};
      });
  auto subscripts = llvm::map_to_vector(variables, [&](unsigned variable) {
    return (moves(variable) ? iteration.unclamped : iteration.point)[variable];
  });
  instance.mapping.map(product.getLhs(),
                       b.read(padded, subscripts).getResult(0));
  for (unsigned variable : variables)
    if (moves(variable))
      iteration.conditions[variable].clear();
}

/// Sums of 16 bits would soon stop growing.
static Type getSumType(Type type) {
  return type.getIntOrFloatBitWidth() < 32 ? Float32Type::get(type.getContext())
                                           : type;
}

Operation *Accumulator::addSum(const Twine &name, ArrayRef<Share *> group,
                               ArrayRef<Variable> pure,
                               ArrayRef<Variable> reductions,
                               GraphWriter::StageBody getTerms) {
  const Site &site = *group.front()->site;
  Type type = getSumType(target.type);
  StageOp sum = writer.addZeros(name, getNames(pure),
                                SmallVector<Type>(group.size(), type));
  writer.addUpdate(
      getName(sum, "/sum"), sum, pure, reductions, target.domain.condition,
      site.image.condition, [&](BodyWriter &b) {
        Store store = {
            {}, SmallVector<Expr>(ArrayRef(b.point).take_front(pure.size()))};
        AtOp old = b.read(sum, store.subscripts);
        for (Value term : getTerms(b)) {
          if (term.getType() != type)
            term = arith::ExtFOp::create(b, type, term);
          store.values.push_back(emitSum(b, old.getResult(store.values.size()),
                                         term, site.term->sumFlags));
        }
        return store;
      });
  return sum;
}

static bool isLong(const Variable &variable) {
  constexpr int64_t minLongExtent = 16;
  return holds(variable.range.getExtent() - minLongExtent) ||
         !variable.range.getExtent().getConstant();
}

/// The first of the free variables along which partial sums lie side by side.
/// A small result, such as the gradient of a filter, has no loop of its own for
/// vectors and threads. Only the graph decides this, as it changes the bits.
static std::optional<size_t> findLanes(const Share &share) {
  const Term &term = *share.site->term;
  ArrayRef<FreeVariable> free = share.inverse.free;
  std::array<bool, 2> solvesLong = {false, false};
  std::optional<size_t> innermost;
  for (auto [position, variable] : llvm::enumerate(term.variables)) {
    if (!isLong(variable))
      continue;
    Expr symbol = term.b.point[position];
    const auto *found = llvm::find_if(
        free, [&](const FreeVariable &one) { return one.symbol == symbol; });
    solvesLong[position < term.numPure] |= found == free.end();
    if (position < term.numPure || term.numPure == 0)
      innermost = found - free.begin();
  }
  if (!innermost || innermost == free.size() ||
      (solvesLong[0] && solvesLong[1]) || llvm::count_if(free, isLong) < 2)
    return std::nullopt;
  return innermost;
}

/// One stage serves all of `group`, with a value for each.
void Accumulator::addPart(ArrayRef<Share *> group) {
  const Share &first = *group.front();
  const Site &site = *first.site;
  ArrayRef<FreeVariable> free = first.inverse.free;
  bool needsUpdate = !free.empty() || !holds(assuming(target.domain.condition,
                                                      site.image.condition));
  if (!needsUpdate && group.size() == 1)
    return;
  SmallVector<unsigned> dims = first.getDims(Role::Solved);
  SmallVector<Variable> pure = select(dims, site.image), lanes, reductions;
  std::optional<size_t> firstLane = findLanes(first);
  auto isLane = [&](size_t position) {
    return firstLane && (position == firstLane ||
                         (position > firstLane && free[position].isPure));
  };
  for (auto [position, variable] : llvm::enumerate(free))
    (isLane(position) ? lanes : reductions).push_back(variable);

  auto getTerms = [&](BodyWriter &b) {
    const Expr *lane = b.point.begin() + pure.size();
    const Expr *reduction = lane + lanes.size();
    SmallVector<Expr> at;
    for (size_t position : llvm::seq(free.size()))
      at.push_back(isLane(position) ? *lane++ : *reduction++);
    Iteration iteration = locate(b, first, spreadOver(dims, b.point), at);
    Instance instance = site.term->at(b, iteration.point);
    if (!free.empty() && group.size() == 1)
      padFactor(b, site, iteration, instance);
    return llvm::map_to_vector(group, [&](const Share *share) {
      return b.mask(iteration.getConditions(),
                    instance.get(share->site->cotangent.value));
    });
  };
  std::string name = target.name + "/" + site.term->name;
  Operation *part = nullptr;
  if (!needsUpdate) {
    part = writer.addStage(name, getNames(pure), [&](BodyWriter &b) {
      b.fact = site.image.condition;
      b.restrict(getRanges(pure));
      return getTerms(b);
    });
  } else if (!firstLane) {
    part = addSum(name, group, pure, reductions, getTerms);
  } else {
    SmallVector<Variable> all = pure;
    all.append(lanes);
    Operation *partial =
        addSum(name + "/partial", group, all, reductions, getTerms);
    part = addSum(name, group, pure, lanes, [&](BodyWriter &b) {
      return SmallVector<Value>(b.read(partial, b.point).getValues());
    });
  }
  for (auto [position, share] : llvm::enumerate(group)) {
    share->part = part;
    share->position = position;
  }
}

Value Accumulator::emitGather(BodyWriter &b, const Share &share,
                              ArrayRef<Expr> point) {
  const Site &site = *share.site;
  SmallVector<Expr> conditions;
  Value value;
  if (share.part) {
    auto inside =
        llvm::map_to_vector(share.getDims(Role::Solved), [&](unsigned dim) {
          return b.confine(point[dim], site.image.dims[dim], conditions);
        });
    value = b.read(share.part, inside).getResult(share.position);
    if (value.getType() != target.type)
      value = arith::TruncFOp::create(b, target.type, value);
  } else {
    Iteration iteration = locate(b, share, point, {});
    conditions = iteration.getConditions();
    value = site.term->at(b, iteration.point).get(site.cotangent.value);
  }
  value = b.mask(conditions, value);

  // These seldom hold, so they are no edges to peel off.
  conditions.clear();
  for (unsigned dim : share.getDims({Role::Tested, Role::Fixed})) {
    Expr gap = point[dim] -
               substituteAll(share.inverse.expected[dim], coordinates, point);
    conditions.append({gap, -gap});
  }
  if (Value matches = b.emitCondition(conditions))
    value =
        arith::SelectOp::create(b, matches, value, b.getNumber(target.type, 0));
  return value;
}

//===----------------------------------------------------------------------===//
// Updates
//===----------------------------------------------------------------------===//

/// Adds a gather to just the slice that its fixed subscripts select.
void Accumulator::addSlice(const Share &share) {
  SmallVector<unsigned> dims = share.getDims({Role::Solved, Role::Tested});
  Expr isInside = writer.shapes.get(0);
  for (unsigned dim : share.getDims(Role::Fixed)) {
    Expr at = share.inverse.expected[dim];
    isInside = both(isInside, contains(target.domain.dims[dim], {at, at}));
  }
  writer.addUpdate(target.name + "/" + share.site->term->name + "/add", stage,
                   select(dims, target.domain), {}, target.domain.condition,
                   isInside, [&](BodyWriter &b) {
                     SmallVector<Expr> place = spreadOver(dims, b.point);
                     for (unsigned dim : share.getDims(Role::Fixed))
                       place[dim] = share.inverse.expected[dim];
                     Value old = b.read(stage, place).getResult(0);
                     return Store{
                         {emitSum(b, old, emitGather(b, share, place))}, place};
                   });
}

/// One loop serves all of `group`, so that they share their ops and cache
/// lines.
void Accumulator::addScatter(ArrayRef<Share *> group) {
  const Share &first = *group.front();
  Term &term = *first.site->term;
  SmallVector<unsigned> dims = first.getDims({Role::Solved, Role::Tested});
  SmallVector<Variable> reductions(first.inverse.free.begin(),
                                   first.inverse.free.end());
  Expr zero = writer.shapes.get(0);
  if (group.size() > 1)
    reductions.push_back({"corner", {zero, zero + int64_t(group.size() - 1)}});

  auto writeBody = [&](BodyWriter &b) {
    Store store;
    store.subscripts = spreadOver(dims, b.point);
    Iteration iteration = locate(b, first, store.subscripts,
                                 ArrayRef(b.point).drop_front(dims.size()));
    SmallVector<Expr> conditions = iteration.getConditions();
    for (unsigned dim : first.getDims(Role::Tested)) {
      Expr gap =
          store.subscripts[dim] - substituteAll(first.inverse.expected[dim],
                                                coordinates, store.subscripts);
      conditions.append({gap, -gap});
    }
    Instance instance = term.at(b, iteration.point);
    Expr corner = group.size() > 1 ? b.point.back() : zero;

    SmallVector<Expr> inDomain;
    for (unsigned dim : first.getDims({Role::Fixed, Role::Scattered})) {
      SmallVector<Value> options;
      Interval range = first.site->image.dims[dim];
      for (const Share *share : group) {
        Expr subscript = share->site->subscripts[dim];
        options.push_back(isExact(subscript)
                              ? b.emit(substituteAll(subscript, term.b.point,
                                                     iteration.point))
                              : instance.get(subscript.getValue()));
        range = hull(range, share->site->image.dims[dim]);
      }
      Value chosen = b.choose(corner, options);
      Expr at = b.toExpr(chosen);
      if (at.getValue() == chosen && isa<OpResult>(chosen))
        b.ranges[at] = range;
      store.subscripts[dim] = b.confine(at, target.domain.dims[dim], inDomain);
    }
    // A subscript outside its tensor fails the run, as it does going forward.
    if (!first.site->read)
      conditions.append(inDomain);
    else if (!inDomain.empty())
      for (const Share *share : group)
        store.checks.push_back(
            instance.get(AtOp(share->site->read).getResult(0)));

    auto values = llvm::map_to_vector(group, [&](const Share *share) {
      return instance.get(share->site->cotangent.value);
    });
    Value old = b.read(stage, store.subscripts).getResult(0);
    store.values = {emitSum(b, old, b.choose(corner, values), term.sumFlags)};
    store.condition = b.emitCondition(conditions);
    return store;
  };
  writer.addUpdate(target.name + "/" + term.name + "/add", stage,
                   select(dims, target.domain), reductions,
                   target.domain.condition, first.site->image.condition,
                   writeBody);
}

//===----------------------------------------------------------------------===//
// The adjoint
//===----------------------------------------------------------------------===//

Zeros Accumulator::findZeros(ArrayRef<Site> sites) const {
  Zeros worst = target.unread, best = Zeros::Masked;
  for (const Site &site : sites) {
    worst = std::max(worst, site.cotangent.zeros);
    if (site.cotangent.zeros >= best || !isDense(site))
      continue;
    Expr covers = site.image.condition;
    for (auto [has, wants] :
         llvm::zip_equal(site.image.dims, target.domain.dims))
      covers = both(covers, contains(has, wants));
    if (holds(assuming(target.domain.condition, covers)))
      best = site.cotangent.zeros;
  }
  return std::min(worst, best);
}

Adjoint Accumulator::run(ArrayRef<Site> sites) {
  std::vector<Share> shares;
  for (const Site &site : sites)
    shares.push_back({&site, Inverse(site, coordinates)});
  size_t numSlices = llvm::count_if(shares, [](const Share &share) {
    return share.inverse.has(Role::Fixed);
  });

  SmallVector<const Share *> gathers, slices;
  SmallVector<SmallVector<Share *>> scatters;
  for (ArrayRef<size_t> numbers : groupSites(sites)) {
    auto group = llvm::map_to_vector(
        numbers, [&](size_t number) { return &shares[number]; });
    const Inverse &inverse = group.front()->inverse;
    if (inverse.has(Role::Scattered)) {
      scatters.push_back(group);
      continue;
    }
    addPart(group);
    bool isSlice = inverse.has(Role::Fixed) &&
                   (target.base || numSlices > maxTestedSlices);
    llvm::append_range(isSlice ? slices : gathers, group);
  }

  auto emitGathers = [&](BodyWriter &b, Value total) {
    for (const Share *share : gathers)
      total = emitSum(b, total, emitGather(b, *share, b.point));
    return SmallVector<Value>{total ? total : b.getNumber(target.type, 0)};
  };
  if (!target.base) {
    stage = writer.addStage(target.name, target.loops, [&](BodyWriter &b) {
      b.fact = target.domain.condition;
      b.restrict(target.domain.dims);
      return emitGathers(b, nullptr);
    });
  } else {
    stage = writer.addCopy(target.name, target.base);
    if (!gathers.empty())
      writer.addUpdate(
          target.name + "/add", stage,
          makeVariables(target.loops, target.domain), {},
          target.domain.condition, target.domain.condition, [&](BodyWriter &b) {
            return Store{emitGathers(b, b.read(stage, b.point).getResult(0)),
                         b.point};
          });
  }
  for (const Share *share : slices)
    addSlice(*share);
  for (ArrayRef<Share *> group : scatters)
    addScatter(group);
  return {stage, 0, target.domain, findZeros(sites)};
}

Adjoint gradients::sumSites(GraphWriter &writer, const Target &target,
                            ArrayRef<Site> sites) {
  return Accumulator(writer, target).run(sites);
}
