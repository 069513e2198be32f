//===- UpdateTraits.cpp - Which orders an update may run in ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/UpdateTraits.h"

#include "Analysis/ValueRanges.h"
#include "llvm/ADT/TypeSwitch.h"

#include <unordered_map>

using namespace mlir;
using namespace mlir::weft;

using Kind = arith::AtomicRMWKind;

static bool hasFlags(Operation *op, arith::FastMathFlags flags) {
  return bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
      flags);
}

TypedAttr Reduction::getIdentity(unsigned index, Type type) const {
  OpBuilder builder(type.getContext());
  if (search && index != search->key)
    return builder.getZeroAttr(type);
  Kind kind = search ? search->kind : combiners[index].kind;
  if (kind == Kind::addf)
    return builder.getFloatAttr(type, -0.0);
  // The identity of these two is NaN, which `nnan` rules out.
  if (kind == Kind::maxnumf || kind == Kind::minnumf)
    if (hasFlags(combiners[index].op, arith::FastMathFlags::nnan))
      kind = kind == Kind::maxnumf ? Kind::maximumf : Kind::minimumf;
  return arith::getIdentityValueAttr(kind, type, builder,
                                     builder.getUnknownLoc());
}

//===----------------------------------------------------------------------===//
// Subscripts
//===----------------------------------------------------------------------===//

namespace {
/// The subscripts with which an update touches its own stage. A value that is
/// not exactly known is a symbol, shared with values computed the same way.
struct SelfAccesses {
  SelfAccesses(graph::UpdateOp update, const TensorTable &tensors);

  bool variesWithReduction(Expr expr) const {
    return llvm::any_of(llvm::concat<const Expr>(variables, unknowns),
                        [&](Expr symbol) { return expr.dependsOn(symbol); });
  }

  SmallVector<Expr> variables, unknowns, stored;
  /// The reads that may see a stored value.
  SmallVector<std::pair<graph::AtOp, SmallVector<Expr>>> reads;
};
} // namespace

/// Maps each value of `body` to the first one that is computed the same way.
static DenseMap<Value, Value> findFirstEquivalents(Block &body) {
  DenseMap<Value, Value> first;
  auto getFirst = [&](Value value) { return first.lookup_or(value, value); };
  std::unordered_multimap<size_t, Operation *> seen;
  for (Operation &op : body) {
    if (op.getNumRegions() != 0)
      continue;
    size_t hash = OperationEquivalence::computeHash(
        &op, [&](Value value) { return hash_value(getFirst(value)); },
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
    auto candidates = llvm::make_range(seen.equal_range(hash));
    auto twin = llvm::find_if(candidates, [&](auto &entry) {
      return OperationEquivalence::isEquivalentTo(
          &op, entry.second,
          [&](Value lhs, Value rhs) {
            return success(getFirst(lhs) == getFirst(rhs));
          },
          nullptr, OperationEquivalence::IgnoreLocations);
    });
    if (twin == candidates.end())
      seen.emplace(hash, &op);
    else
      for (OpResult result : op.getResults())
        first[result] = twin->second->getResult(result.getResultNumber());
  }
  return first;
}

SelfAccesses::SelfAccesses(graph::UpdateOp update, const TensorTable &tensors) {
  ExprContext &context = tensors.getContext();
  ValueRanges values(tensors);
  for (auto [variable, lower, upper] :
       llvm::zip(update.getReductionVariables(), update.getLowerBounds(),
                 update.getUpperBounds())) {
    FailureOr<Interval> range = tensors.evaluate(lower, upper, update.getLoc());
    variables.push_back(
        context.createSymbol(variable, range.value_or(Interval())));
    values.bind(variable, variables.back());
  }

  DenseMap<Value, Value> first = findFirstEquivalents(*update.getBody());
  DenseMap<Value, Expr> symbols;
  auto getOperand = [&](Value index) {
    if (IntegerRange range = values.getRange(index); range.isPoint())
      return range.min;
    Expr &symbol = symbols[first.lookup_or(index, index)];
    if (!symbol)
      symbol = unknowns.emplace_back(context.createSymbol(index));
    return symbol;
  };
  auto getSubscripts = [&](auto access) {
    SmallVector<Expr> dims =
        llvm::map_to_vector(access.getIndices(), getOperand);
    return llvm::map_to_vector(
        access.getMap().getResults(),
        [&](AffineExpr expr) { return fromAffine(context, expr, dims); });
  };

  stored = getSubscripts(update.getStore());
  for (graph::AtOp read : update.getSelfReads()) {
    SmallVector<Expr> subscripts = getSubscripts(read);
    bool isDisjoint = false;
    for (auto [mine, theirs] : llvm::zip(subscripts, stored))
      isDisjoint |= (mine - theirs).getConstant().value_or(0) != 0 &&
                    !variesWithReduction(theirs);
    if (!isDisjoint)
      reads.emplace_back(read, subscripts);
  }
}

/// Whether each value of `variable` has coordinates of its own in `dim`.
static bool separates(const SelfAccesses &accesses, unsigned dim,
                      Expr variable) {
  Expr subscript = accesses.stored[dim];
  if (llvm::any_of(accesses.reads,
                   [&](auto &read) { return read.second[dim] != subscript; }))
    return false;
  for (auto [atom, stride] : subscript.getTerms()) {
    Expr rest = subscript - atom * stride;
    if (atom != variable || rest.dependsOn(variable))
      continue;
    Interval spread = getRange(rest, [&](Expr symbol) {
      return accesses.variesWithReduction(symbol)
                 ? std::optional(symbol.getBounds())
                 : std::nullopt;
    });
    return spread.isBounded() && holds(-spread.getExtent() + std::abs(stride));
  }
  return false;
}

/// Whether two values of the last reduction variable never touch one point,
/// while the others stand still.
static bool isLastIndependent(const SelfAccesses &accesses) {
  Expr variable = accesses.variables.back();
  auto isSteady = [&](Expr expr) {
    return !expr.dependsOn(variable) &&
           llvm::none_of(accesses.unknowns,
                         [&](Expr unknown) { return expr.dependsOn(unknown); });
  };
  for (auto [dim, subscript] : llvm::enumerate(accesses.stored)) {
    if (!isSteady(subscript - variable) && !isSteady(subscript + variable))
      continue;
    // A read is in this iteration's own place, or in a row that none stores.
    return llvm::all_of(accesses.reads, [&, dim = dim](const auto &read) {
      return read.second[dim] == accesses.stored[dim] ||
             llvm::any_of(
                 llvm::zip(read.second, accesses.stored), [&](auto pair) {
                   auto [mine, theirs] = pair;
                   return isSteady(theirs) &&
                          (mine - theirs).getConstant().value_or(0) != 0;
                 });
    });
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static std::optional<Kind> getCombinerKind(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Kind>>(op)
      .Case<arith::AddIOp, arith::SubIOp>([](auto) { return Kind::addi; })
      .Case<arith::AddFOp, arith::SubFOp>([](auto) { return Kind::addf; })
      .Case([](arith::MulIOp) { return Kind::muli; })
      .Case([](arith::MulFOp) { return Kind::mulf; })
      .Case([](arith::AndIOp) { return Kind::andi; })
      .Case([](arith::OrIOp) { return Kind::ori; })
      .Case([](arith::XOrIOp) { return Kind::xori; })
      .Case([](arith::MinSIOp) { return Kind::mins; })
      .Case([](arith::MaxSIOp) { return Kind::maxs; })
      .Case([](arith::MinUIOp) { return Kind::minu; })
      .Case([](arith::MaxUIOp) { return Kind::maxu; })
      .Case([](arith::MinimumFOp) { return Kind::minimumf; })
      .Case([](arith::MaximumFOp) { return Kind::maximumf; })
      .Case([](arith::MinNumFOp) { return Kind::minnumf; })
      .Case([](arith::MaxNumFOp) { return Kind::maxnumf; })
      .Default([](Operation *) { return std::nullopt; });
}

/// The reduction that `compare` performs when it is true for a new first
/// operand, or with `isFlipped`, for a new second one.
static std::optional<Kind> getSearchKind(Operation *compare, bool isFlipped) {
  auto pick = [&](bool isGreater, Kind greatest, Kind least) {
    return isGreater != isFlipped ? greatest : least;
  };
  if (auto op = dyn_cast<arith::CmpFOp>(compare)) {
    using Predicate = arith::CmpFPredicate;
    if (op.getPredicate() == Predicate::OGT ||
        op.getPredicate() == Predicate::OLT)
      return pick(op.getPredicate() == Predicate::OGT, Kind::maximumf,
                  Kind::minimumf);
  } else if (auto op = dyn_cast<arith::CmpIOp>(compare)) {
    using Predicate = arith::CmpIPredicate;
    if (op.getPredicate() == Predicate::sgt ||
        op.getPredicate() == Predicate::slt)
      return pick(op.getPredicate() == Predicate::sgt, Kind::maxs, Kind::mins);
    if (op.getPredicate() == Predicate::ugt ||
        op.getPredicate() == Predicate::ult)
      return pick(op.getPredicate() == Predicate::ugt, Kind::maxu, Kind::minu);
  }
  return std::nullopt;
}

namespace {
class ReductionMatcher {
public:
  ReductionMatcher(graph::UpdateOp update, UpdateTraits &traits);
  void match(const SelfAccesses &accesses);

private:
  /// Whether `value` is position `index` of the tuple as it was stored.
  bool isStored(Value value, unsigned index) {
    auto read = value.getDefiningOp<graph::AtOp>();
    return read && read.getSourceAttr() == update.getStageAttr() &&
           value == read.getResult(index);
  }
  bool isNew(Value value) const { return !dependents.contains(value); }
  void object(Operation *op, const Twine &reason) {
    traits.obstacleOp = op;
    traits.obstacle = reason.str();
  }
  std::optional<Reduction::Search> matchSearch();
  std::optional<Reduction::Combiner> matchCombiner(unsigned index);

  graph::UpdateOp update;
  graph::StoreOp store;
  UpdateTraits &traits;
  /// The values that depend on the stage itself.
  DenseSet<Value> dependents;
};
} // namespace

ReductionMatcher::ReductionMatcher(graph::UpdateOp update, UpdateTraits &traits)
    : update(update), store(update.getStore()), traits(traits) {
  for (Operation &op : *update.getBody()) {
    if (llvm::any_of(graph::getReads(&op),
                     [&](graph::AtOp read) {
                       return read.getSourceAttr() == update.getStageAttr();
                     }) ||
        !llvm::all_of(graph::getInputs(&op), [&](Value v) { return isNew(v); }))
      dependents.insert_range(op.getResults());
  }
}

std::optional<Reduction::Search> ReductionMatcher::matchSearch() {
  // Either the store's condition chooses, or a `select` for each value does.
  Value condition = store.getCondition();
  SmallVector<Value> candidates = store.getValues();
  if (!condition || isNew(condition)) {
    condition = nullptr;
    for (auto [index, candidate] : llvm::enumerate(candidates)) {
      auto choice = candidate.getDefiningOp<arith::SelectOp>();
      if (!choice || !isStored(choice.getFalseValue(), index) ||
          (condition && condition != choice.getCondition()))
        return std::nullopt;
      condition = choice.getCondition();
      candidate = choice.getTrueValue();
    }
  }
  if (!llvm::all_of(candidates, [&](Value value) { return isNew(value); }))
    return std::nullopt;
  Operation *compare = condition.getDefiningOp();
  if (!isa_and_present<arith::CmpFOp, arith::CmpIOp>(compare))
    return std::nullopt;
  for (unsigned key : llvm::seq(candidates.size()))
    for (unsigned stored : {0, 1})
      if (isStored(compare->getOperand(stored), key) &&
          compare->getOperand(1 - stored) == candidates[key])
        if (std::optional<Kind> kind = getSearchKind(compare, stored == 0))
          return Reduction::Search{compare, key, stored, *kind};
  return std::nullopt;
}

std::optional<Reduction::Combiner>
ReductionMatcher::matchCombiner(unsigned index) {
  Operation *op = store.getValues()[index].getDefiningOp();
  std::optional<Kind> kind = op ? getCombinerKind(op) : std::nullopt;
  if (kind) {
    bool subtracts = isa<arith::SubIOp, arith::SubFOp>(op);
    for (unsigned stored : llvm::seq(subtracts ? 1 : 2))
      if (isStored(op->getOperand(stored), index) &&
          isNew(op->getOperand(1 - stored)))
        return Reduction::Combiner{op, *kind, op->getOperand(1 - stored),
                                   subtracts};
  }
  object(op ? op : store,
         "this is not the stored value combined with a new one by add, "
         "subtract, multiply, min, max, and, or or xor");
  return std::nullopt;
}

void ReductionMatcher::match(const SelfAccesses &accesses) {
  for (graph::AtOp read : update.getSelfReads())
    if (llvm::none_of(accesses.reads, [&](auto &other) {
          return other.first == read && other.second == accesses.stored;
        }))
      return object(read, "this reads another point than the update stores to");
  if (!llvm::all_of(store.getIndices(),
                    [&](Value index) { return isNew(index); }))
    return object(store, "where it stores depends on the values stored so far");

  Reduction reduction;
  reduction.search = matchSearch();
  if (reduction.search) {
    reduction.isCommutative = false;
    object(reduction.search->compare,
           "of two equal keys this keeps the first, so the order matters");
    traits.reduction = reduction;
    return;
  }
  if (store.getCondition() && !isNew(store.getCondition()))
    return object(store,
                  "whether it stores depends on the values stored so far");
  for (unsigned index : llvm::seq(store.getValues().size())) {
    std::optional<Reduction::Combiner> combiner = matchCombiner(index);
    if (!combiner)
      return;
    if ((combiner->kind == Kind::addf || combiner->kind == Kind::mulf) &&
        !hasFlags(combiner->op, arith::FastMathFlags::reassoc))
      return object(combiner->op,
                    "regrouping this changes how it rounds; allow that with "
                    "'fastmath<reassoc>' on the op or on the graph");
    reduction.combiners.push_back(*combiner);
  }
  traits.reduction = reduction;
}

UpdateTraits::UpdateTraits(graph::UpdateOp update, const TensorTable &tensors)
    : obstacleOp(update) {
  SelfAccesses accesses(update, tensors);
  for (Expr variable : accesses.variables)
    independent.push_back(
        llvm::any_of(llvm::seq(accesses.stored.size()), [&](unsigned dim) {
          return separates(accesses, dim, variable);
        }));
  ReductionMatcher(update, *this).match(accesses);

  // The loops of such an update keep their order, so the outer ones stand
  // still.
  if (isCommutative() || independent.empty())
    return;
  if (isLastIndependent(accesses))
    independent.set(independent.size() - 1);
  if (ArrayAttr vouched =
          graph::GraphDialect::IndependentAttrHelper(update.getContext())
              .getAttr(update))
    for (auto [position, name] : llvm::enumerate(
             update.getLoopNames().getValue().take_back(independent.size())))
      if (llvm::is_contained(vouched, name))
        independent.set(position);
}
