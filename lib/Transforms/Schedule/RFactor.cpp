//===- RFactor.cpp - Splitting a reduction into partial results -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After `split r into ro, ri by 8` and `rfactor ro as @p(u)`,
//
//   f[x] += g[x, r]              for r = 0 to n
//
// becomes
//
//   p[u, x]  = 0
//   p[u, x] += g[x, 8 * u + ri]  for ri = 0 to 8, if 8 * u + ri < n
//   f[x]    += p[ro, x]          for ro = 0 to ceil(n / 8)
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopPlan.h"
#include "Analysis/UpdateTraits.h"
#include "Transforms/Schedule/DerivedStages.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

namespace {
class RFactor {
public:
  RFactor(graph::Nodes &nodes, graph::UpdateOp update,
          schedule::RFactorOp directive)
      : nodes(nodes), update(update), directive(directive),
        stage(nodes.lookup<graph::StageOp>(update.getStageAttr())),
        loops(cast<graph::DefinitionOpInterface>(*update)),
        builder(directive.getLoc(), update) {}

  /// Reads the directives before this one, and judges the result.
  LogicalResult analyze();
  void createPartialStage();
  void createPartialUpdate();
  void rewriteAsMerge();
  void restateLoops(schedule::StageOp block, bool isPartial);

  SmallVector<Operation *> loopDirectives;

private:
  LogicalResult verifySteps(const TensorTable &tensors);
  void computeRanges();
  Attribute toExtent(AffineExpr expr) {
    return graph::ExtentAttr::get(builder.getContext(), expr, atoms);
  }
  Value emitReductionVariables(Block &body, IRMapping &mapping);

  /// A name that directives can spell, also for the compiler's own loops.
  StringAttr getName(unsigned variable) {
    std::string name = loops.getVariables()[variable].name.str();
    llvm::replace(name, '.', '_');
    return builder.getStringAttr(name);
  }

  graph::Nodes &nodes;
  graph::UpdateOp update;
  schedule::RFactorOp directive;
  graph::StageOp stage;
  LoopPlan loops;
  ImplicitLocOpBuilder builder;

  Reduction reduction;
  unsigned factored = 0;
  /// The variables of the other reduction loops, outermost first.
  SmallVector<unsigned> others;
  /// The range of each reduction variable, with `atoms` as the symbols.
  SmallVector<graph::ExtentAtomAttr> atoms;
  SmallVector<AffineExpr> starts, extents;
};
} // namespace

void RFactor::computeRanges() {
  auto translate = [&](Attribute attr) {
    auto extent = cast<graph::ExtentAttr>(attr);
    SmallVector<AffineExpr> symbols;
    for (graph::ExtentAtomAttr atom : extent.getAtoms()) {
      if (!llvm::is_contained(atoms, atom))
        atoms.push_back(atom);
      symbols.push_back(
          builder.getAffineSymbolExpr(llvm::find(atoms, atom) - atoms.begin()));
    }
    return extent.getExpr().replaceSymbols(symbols);
  };
  starts.assign(loops.getVariables().size(), builder.getAffineConstantExpr(0));
  extents = starts;
  for (auto [position, lower, upper] :
       llvm::enumerate(update.getLowerBounds(), update.getUpperBounds())) {
    unsigned variable = update.getNumPureVariables() + position;
    starts[variable] = translate(lower);
    extents[variable] = translate(upper) - starts[variable];
  }
  for (LoopPlan::Step step : loops.getSteps()) {
    if (step.isSplit()) {
      extents[step.outer] = extents[step.whole].ceilDiv(step.factor);
      extents[step.inner] = builder.getAffineConstantExpr(step.factor);
    } else {
      extents[step.whole] = extents[step.outer] * extents[step.inner];
    }
  }
}

LogicalResult RFactor::verifySteps(const TensorTable &tensors) {
  auto isNeverNegative = [&](unsigned variable) {
    FailureOr<Expr> extent =
        tensors.evaluate(cast<graph::ExtentAttr>(toExtent(extents[variable])),
                         directive.getLoc());
    return succeeded(extent) && holds(*extent);
  };
  for (LoopPlan::Step step : loops.getSteps()) {
    if (step.isSplit() || !loops.getVariables()[step.whole].isReduction())
      continue;
    StringRef problem;
    if (!loops.getVariables()[step.outer].isReduction() ||
        !loops.getVariables()[step.inner].isReduction())
      problem = "a pure loop with a reduction loop";
    else if (!isNeverNegative(step.outer) && !isNeverNegative(step.inner))
      problem = "two ranges that may both end before they start";
    if (!problem.empty())
      return emitError(directive.getLoc(), "'")
             << getName(step.whole).getValue() << "' fuses " << problem
             << "; fuse them after 'rfactor'";
  }
  return success();
}

LogicalResult RFactor::analyze() {
  Location loc = directive.getLoc();
  for (Operation *op = &directive->getBlock()->front(); op != directive;
       op = op->getNextNode()) {
    if (!LoopPlan::isLoopDirective(op))
      continue;
    if (isa<schedule::GpuSingleBlockOp, schedule::TensorCoresOp>(op))
      return emitError(op->getLoc(), "'")
             << op->getName().stripDialect()
             << "' must come after 'rfactor', or in the block of the update "
                "that it adds";
    if (failed(loops.apply(op)))
      return failure();
    loopDirectives.push_back(op);
  }
  FailureOr<unsigned> position =
      loops.findLoop(directive.getLoopAttr(), directive);
  if (failed(position) ||
      failed(verifyUnusedName(nodes, directive.getDerivedAttr(), directive)) ||
      failed(
          verifyUnusedName(nodes, directive.getDerivedUpdateAttr(), directive)))
    return failure();
  factored = loops.getLoops()[*position].variable;
  if (!loops.getVariables()[factored].isReduction())
    return emitError(loc, "'")
           << directive.getLoop() << "' is a pure loop, which can be parallel "
           << "as it is; 'rfactor' takes a reduction loop";

  bool isOutermost = true;
  StringAttr dimension = directive.getDimensionAttr();
  bool isNameTaken =
      llvm::is_contained(stage.getLoopNames(), dimension) ||
      llvm::is_contained(update.getLoopNames().getValue().take_front(
                             update.getNumPureVariables()),
                         dimension);
  for (auto [index, loop] : llvm::enumerate(loops.getLoops())) {
    if (loop.variable == factored)
      continue;
    isNameTaken |= getName(loop.variable) == dimension;
    if (!loops.getVariable(loop).isReduction())
      continue;
    others.push_back(loop.variable);
    isOutermost &= index > *position;
  }
  if (isNameTaken)
    return emitError(loc, "'")
           << dimension.getValue() << "' already names a loop or a dimension";
  for (unsigned variable :
       llvm::concat<const unsigned>(others, ArrayRef(factored)))
    if (llvm::is_contained(update.getLoopNames().getValue().take_front(
                               update.getNumPureVariables()),
                           getName(variable)))
      return emitError(loc, "the reduction loop '")
             << getName(variable).getValue()
             << "' has the name of a pure variable; rename it";

  ExprContext context;
  TensorTable tensors(nodes, context);
  tensors.addUnknowns();
  UpdateTraits traits(update, tensors);
  if (!traits.reduction ||
      (!traits.isCommutative() && (!isOutermost || loops.getReductionSwap()))) {
    InFlightDiagnostic error =
        emitError(loc, "'")
        << update.getSymName()
        << (traits.reduction
                ? "' is not commutative, so 'rfactor' takes only its outermost "
                  "reduction loop, with the others in their order"
                : "' is not associative, so 'rfactor' would change its result");
    traits.attachObstacle(error);
    return error;
  }
  reduction = *traits.reduction;
  computeRanges();
  return verifySteps(tensors);
}

void RFactor::createPartialStage() {
  SmallVector<Attribute> names = {directive.getDimensionAttr()};
  llvm::append_range(names, stage.getLoopNames());
  SmallVector<Type> types = nodes.getResultTypes(stage);
  builder.setInsertionPoint(update);
  auto partial = graph::StageOp::create(builder, directive.getDerived(),
                                        builder.getArrayAttr(names), types);
  builder.setInsertionPointToEnd(partial.getBody());
  SmallVector<Value> identities;
  for (auto [index, type] : llvm::enumerate(types))
    identities.push_back(
        arith::ConstantOp::create(builder, reduction.getIdentity(index, type)));
  graph::YieldOp::create(builder, identities);
  nodes.insert(partial);
}

/// Recovers the original reduction variables from the loops, and returns the
/// condition that no split has run past its end, if there is one.
Value RFactor::emitReductionVariables(Block &body, IRMapping &mapping) {
  SmallVector<Value> symbols = emitAtoms(builder, nodes, atoms);
  auto emit = [&](AffineExpr expr, ValueRange dims = {}) {
    return expandWrapping(builder, builder.getLoc(), expr, dims, symbols);
  };
  AffineExpr first = builder.getAffineDimExpr(0);
  AffineExpr second = builder.getAffineDimExpr(1);

  SmallVector<Value> values(loops.getVariables().size());
  values[factored] = body.getArgument(0);
  for (auto [variable, argument] :
       llvm::zip(others, body.getArguments().take_back(others.size())))
    values[variable] = argument;

  Value inRange;
  for (LoopPlan::Step step : llvm::reverse(loops.getSteps())) {
    if (!loops.getVariables()[step.whole].isReduction())
      continue;
    Value value;
    auto clamp = [&](unsigned variable, Value offset) {
      // Also where nothing is stored, a read must stay within its old range.
      Value limited =
          arith::MinSIOp::create(builder, offset, emit(extents[variable] - 1));
      values[variable] = emit(first + starts[variable], limited);
    };
    if (step.isSplit()) {
      value = emit(first * step.factor + second,
                   {values[step.outer], values[step.inner]});
      Value fits = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                         value, emit(extents[step.whole]));
      inRange = inRange ? arith::AndIOp::create(builder, inRange, fits) : fits;
      clamp(step.whole, value);
      continue;
    }
    value = values[step.whole];
    Value divisor =
        arith::MaxSIOp::create(builder, emit(extents[step.inner]),
                               emit(builder.getAffineConstantExpr(1)));
    clamp(step.outer, arith::DivSIOp::create(builder, value, divisor));
    clamp(step.inner, arith::RemSIOp::create(builder, value, divisor));
  }

  for (BlockArgument variable : update.getReductionVariables())
    mapping.map(variable, values[variable.getArgNumber()]);
  return inRange;
}

/// Adds `subscript` in front of the subscripts of an access.
template <typename OpT>
static void prependSubscript(OpT access, Value subscript) {
  AffineMap map = access.getMap();
  SmallVector<AffineExpr> results = {
      getAffineDimExpr(map.getNumDims(), map.getContext())};
  llvm::append_range(results, map.getResults());
  access.setMap(
      AffineMap::get(map.getNumDims() + 1, 0, results, map.getContext()));
  access.getIndicesMutable().append(subscript);
}

void RFactor::createPartialUpdate() {
  SmallVector<Attribute> names = {directive.getDimensionAttr()}, lower, upper;
  llvm::append_range(names, update.getLoopNames().getValue().take_front(
                                update.getNumPureVariables()));
  for (unsigned variable : others) {
    names.push_back(getName(variable));
    lower.push_back(toExtent(starts[variable]));
    upper.push_back(toExtent(starts[variable] + extents[variable]));
  }
  builder.setInsertionPoint(update);
  auto partial = graph::UpdateOp::create(
      builder, directive.getDerivedUpdateAttr().getValue(),
      directive.getDerivedAttr(), builder.getArrayAttr(names),
      builder.getArrayAttr(lower), builder.getArrayAttr(upper));
  Block &body = *partial.getBody();
  builder.setInsertionPointToEnd(&body);

  IRMapping mapping;
  mapping.map(update.getPureVariables(), body.getArguments().drop_front());
  Value inRange = emitReductionVariables(body, mapping);
  for (Operation &op : *update.getBody())
    builder.clone(op, mapping);
  for (graph::AtOp original : update.getSelfReads()) {
    auto read = cast<graph::AtOp>(mapping.lookup(&*original));
    read.setSourceAttr(directive.getDerivedAttr());
    prependSubscript(read, body.getArgument(0));
  }
  graph::StoreOp store = partial.getStore();
  prependSubscript(store, body.getArgument(0));
  if (inRange) {
    builder.setInsertionPoint(store);
    if (Value own = store.getCondition())
      inRange = arith::AndIOp::create(builder, inRange, own);
    store.getConditionMutable().assign(inRange);
  }
  nodes.insert(partial);
}

void RFactor::rewriteAsMerge() {
  // The merge covers every dimension, also those that the update scattered to.
  auto body = std::make_unique<Block>();
  SmallVector<Attribute> names;
  auto addVariable = [&](Attribute name) {
    names.push_back(name);
    return body->addArgument(builder.getIndexType(), builder.getLoc());
  };
  SmallVector<Value> point(stage.getRank());
  for (auto [dim, name] :
       llvm::zip(update.getPureDimensions(), update.getLoopNames()))
    point[dim] = addVariable(name);
  for (auto [coordinate, name] : llvm::zip(point, stage.getLoopNames())) {
    auto unique = cast<StringAttr>(name);
    while (
        llvm::is_contained(names, unique) ||
        llvm::any_of(llvm::seq(loops.getVariables().size()), [&](unsigned v) {
          return getName(v) == unique &&
                 (v == factored || !loops.getVariables()[v].isReduction());
        }))
      unique = builder.getStringAttr(unique.getValue() + "_");
    if (!coordinate)
      coordinate = addVariable(unique);
  }
  SmallVector<Value> partialPoint = {addVariable(getName(factored))};
  llvm::append_range(partialPoint, point);

  builder.setInsertionPointToEnd(body.get());
  SmallVector<Type> types = nodes.getResultTypes(stage);
  auto stored =
      graph::AtOp::create(builder, types, update.getStageAttr(), point);
  auto partial = graph::AtOp::create(builder, types, directive.getDerivedAttr(),
                                     partialPoint);
  SmallVector<Value> merged;
  if (auto search = reduction.search) {
    Operation *compare = builder.clone(*search->compare);
    compare->setOperand(search->storedOperand, stored.getResult(search->key));
    compare->setOperand(1 - search->storedOperand,
                        partial.getResult(search->key));
    for (auto [old, found] : llvm::zip(stored.getValues(), partial.getValues()))
      merged.push_back(
          arith::SelectOp::create(builder, compare->getResult(0), found, old));
  }
  for (auto [combiner, old, part] : llvm::zip(
           reduction.combiners, stored.getValues(), partial.getValues())) {
    merged.push_back(arith::getReductionOp(combiner.kind, builder,
                                           builder.getLoc(), old, part));
    merged.back().getDefiningOp()->setAttrs(combiner.op->getAttrDictionary());
  }
  graph::StoreOp::create(builder, merged,
                         builder.getMultiDimIdentityMap(point.size()), point,
                         /*condition=*/Value());

  update.setLoopNamesAttr(builder.getArrayAttr(names));
  update.setLowerBoundsAttr(builder.getArrayAttr(toExtent(starts[factored])));
  update.setUpperBoundsAttr(
      builder.getArrayAttr(toExtent(starts[factored] + extents[factored])));
  update.getBody()->erase();
  update.getBodyRegion().push_back(body.release());
}

void RFactor::restateLoops(schedule::StageOp block, bool isPartial) {
  using namespace schedule;
  builder.setInsertionPointToStart(block.getBody());
  auto reorder = [&](ArrayRef<Attribute> names) {
    if (names.size() > 1)
      ReorderOp::create(builder, builder.getArrayAttr(names));
  };

  SmallVector<Attribute> pure;
  for (unsigned variable : llvm::seq(update.getNumPureVariables()))
    pure.push_back(getName(variable));
  for (LoopPlan::Step step : loops.getSteps()) {
    if (loops.getVariables()[step.whole].isReduction())
      continue;
    StringAttr whole = getName(step.whole), outer = getName(step.outer),
               inner = getName(step.inner);
    if (step.isSplit()) {
      SplitOp::create(builder, whole, outer, inner,
                      FactorAttr::get(builder.getContext(), step.factor),
                      TailAttr::get(builder.getContext(), step.tail));
      llvm::erase(pure, whole);
      pure.append({outer, inner});
      continue;
    }
    llvm::erase(pure, outer);
    llvm::erase(pure, inner);
    pure.append({outer, inner});
    reorder(pure);
    FuseOp::create(builder, outer, inner, whole);
    pure.pop_back();
    pure.back() = whole;
  }

  SmallVector<Attribute> order;
  for (const LoopPlan::Loop &loop : loops.getLoops()) {
    bool isReduction = loops.getVariable(loop).isReduction();
    if (!isPartial && isReduction && loop.variable != factored)
      continue;
    StringAttr name = isPartial && loop.variable == factored
                          ? directive.getDimensionAttr()
                          : getName(loop.variable);
    order.push_back(name);
    LoopKind kind = isPartial || !isReduction ? loop.kind : LoopKind::Serial;
    Location loc = loop.origin->getLoc();
    if (kind == LoopKind::Parallel)
      ParallelOp::create(builder, loc, name, FactorAttr(), TailAttr());
    else if (kind == LoopKind::Vector)
      VectorizeOp::create(builder, loc, name, FactorAttr(), TailAttr());
    else if (kind == LoopKind::Unrolled)
      UnrollOp::create(builder, loc, name, FactorAttr(), TailAttr());
    else if (kind == LoopKind::Blocks)
      GpuBlocksOp::create(builder, loc, builder.getArrayAttr(name));
    else if (kind == LoopKind::Threads)
      GpuThreadsOp::create(builder, loc, builder.getArrayAttr(name));
  }
  reorder(order);
}

LogicalResult weft::applyRFactor(graph::Nodes &nodes, graph::UpdateOp update,
                                 schedule::RFactorOp directive,
                                 schedule::StageOp partialBlock) {
  RFactor factor(nodes, update, directive);
  if (failed(factor.analyze()))
    return failure();
  factor.createPartialStage();
  factor.createPartialUpdate();
  factor.restateLoops(partialBlock, /*isPartial=*/true);
  factor.restateLoops(directive->getParentOfType<schedule::StageOp>(),
                      /*isPartial=*/false);
  factor.rewriteAsMerge();
  for (Operation *op : factor.loopDirectives)
    op->erase();
  return success();
}
