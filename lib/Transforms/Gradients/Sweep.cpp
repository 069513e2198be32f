//===- Sweep.cpp - Go from an output back to the inputs -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sweep.h"

#include "Inverse.h"
#include "Transforms/Graph/Pads.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

//===----------------------------------------------------------------------===//
// From terms to sites
//===----------------------------------------------------------------------===//

bool Sweep::isFinite(const Term &term) const {
  return term.isSum && arith::bitEnumContainsAll(
                           term.sumFlags | nodes.getGraph().getFastmath(),
                           arith::FastMathFlags::nnan);
}

/// The ops at the top of their body that `values` need, in their order.
static SmallVector<Operation *> findOps(Block &body, ValueRange values) {
  DenseSet<Operation *> needed;
  for (Value value : values)
    needed.insert(value.getDefiningOp());
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(body)) {
    if (!needed.contains(&op))
      continue;
    ops.push_back(&op);
    for (Value input : getInputs(&op))
      needed.insert(input.getDefiningOp());
  }
  std::reverse(ops.begin(), ops.end());
  return ops;
}

/// Such code computes with a float in a way that no rule can follow.
static LogicalResult checkBitcasts(ArrayRef<Operation *> ops,
                                   const DenseSet<Value> &varied) {
  DenseSet<Value> bits;
  for (Operation *op : ops) {
    bool isCast = isa<arith::BitcastOp>(op);
    if (op->getNumResults() != 1 ||
        llvm::none_of(op->getOperands(), [&](Value operand) {
          return bits.contains(operand) || (isCast && varied.contains(operand));
        }))
      continue;
    Value result = op->getResult(0);
    if (isCast && result.getType().isFloat() &&
        bits.contains(op->getOperand(0)))
      return emitError(
          op->getLoc(),
          "this makes a float from the bits of another, which has no "
          "derivative; put 'graph.stop_gradient' before the first "
          "'arith.bitcast'");
    if (result.getType().isInteger() && !isa<arith::CmpIOp>(op))
      bits.insert(result);
  }
  return success();
}

LogicalResult Sweep::pullBack(const std::shared_ptr<Term> &term, Seeds seeds,
                              const StoredValues &known) {
  BodyWriter &b = term->b;
  Block &body = *term->getBody();
  llvm::erase_if(seeds, [](auto &seed) { return !seed.second.value; });
  if (holds(negate(term->condition)))
    return success();
  // This op follows the values while loops are replaced.
  auto outputs = UnrealizedConversionCastOp::create(
      b, TypeRange(), llvm::to_vector(llvm::make_first_range(seeds)));
  auto isVaried = [&](AtOp read) {
    return activity.isVaried(nodes.lookup(read.getSourceAttr()));
  };
  SmallVector<StageOp> outlined;
  for (Operation *op : findOps(body, outputs.getOperands())) {
    auto loop = dyn_cast<scf::WhileOp>(op);
    if (loop && llvm::any_of(getReads(loop), isVaried))
      activity.update(outlined.emplace_back(outlineLoop(*term, loop)));
  }

  SmallVector<Operation *> ops = findOps(body, outputs.getOperands());
  DenseSet<Value> varied = activity.findVaried(body);
  Pullback pullback(b, varied, isFinite(*term));
  for (auto [output, seed] : llvm::zip_equal(outputs.getOperands(), seeds))
    pullback.add(output, seed.second);
  if (failed(checkBitcasts(ops, varied)) || failed(pullback.run(ops)))
    return failure();

  llvm::MapVector<std::pair<Operation *, unsigned>, Sites> found;
  for (Operation *op : ops) {
    auto read = dyn_cast<AtOp>(op);
    for (OpResult result : read ? read.getResults() : ResultRange(nullptr, 0)) {
      Cotangent cotangent = pullback.take(result);
      if (!cotangent.value)
        continue;
      Operation *source = nodes.lookup(read.getSourceAttr());
      Site site = {term,
                   cotangent,
                   result.getResultNumber(),
                   b.getSubscripts(read.getMap(), read.getIndices()),
                   getRanges(term->variables),
                   {{}, term->condition}};
      for (Expr subscript : site.subscripts)
        site.image.dims.push_back(b.getRange(subscript));
      if (Nodes::isTensor(source) && !read.getFill() &&
          !GraphDialect::OptionalAttrHelper(b.getContext()).isAttrPresent(read))
        site.read = read;
      found[{source, site.position}].push_back(site);
    }
  }
  SmallVector<SmallVector<Value>> uses;
  for (auto &[value, some] : found) {
    sites[value.first].append(some);
    for (ArrayRef<size_t> group : groupSites(some)) {
      SmallVector<Value> &use = uses.emplace_back();
      for (size_t member : group) {
        use.push_back(some[member].cotangent.value);
        for (Expr subscript : some[member].subscripts)
          if (!isExact(subscript))
            use.push_back(subscript.getValue());
      }
    }
  }
  term->share(uses, known);
  return success(llvm::all_of(llvm::reverse(outlined), [&](StageOp stage) {
    return succeeded(visitStage(stage));
  }));
}

LogicalResult Sweep::seed(Operation *node, const Adjoint &adjoint) {
  if (!adjoint.node)
    return success();
  auto term = std::make_shared<Term>(
      writer, "all", makeVariables(writer.getLoopNames(node), adjoint.domain),
      adjoint.domain.dims.size(), adjoint.domain.condition);
  BodyWriter &b = term->b;
  AtOp read = b.read(node, b.point);
  // Its shape is the caller's concern.
  if (Nodes::isTensor(node))
    read.setFillAttr(b.getZeroAttr(read.getType(0)));
  return pullBack(term, {{read.getResult(0), adjoint.read(b, b.point)}});
}

//===----------------------------------------------------------------------===//
// From sites to adjoints
//===----------------------------------------------------------------------===//

/// The adjoint would pass over a read outside the tensor. So a scalar reads two
/// corners of each box that is not provably inside.
void Sweep::addBoundsCheck(Operation *tensor, ArrayRef<Site> reads) {
  Box has = shapes.describe(tensor).getBox(shapes.context);
  std::optional<Box> needs;
  for (const Site &site : reads) {
    if (!site.read || !llvm::all_of(site.subscripts, isExact))
      continue;
    Expr fits = shapes.get(0);
    for (auto [outer, inner] : llvm::zip_equal(has.dims, site.image.dims))
      fits = both(fits, contains(outer, inner));
    if (holds(assuming(site.image.condition, fits)))
      continue;
    needs = needs ? hull(*needs, site.image) : site.image;
    writer.shorten(*needs);
    writer.builder.setLoc(site.read->getLoc());
  }
  if (!needs)
    return;
  // The check may lie outside the loop.
  if (auto carry = dyn_cast<CarryOp>(tensor))
    tensor = nodes.lookup(carry.getStartAttr());
  StageOp probe = writer.addZeros(getName(tensor, "/bounds"), {},
                                  writer.builder.getI1Type());
  writer.addUpdate(
      getName(probe, "/corners"), probe, {}, {}, shapes.get(0),
      both(runs, needs->condition), [&](BodyWriter &b) {
        Store store = {{b.getNumber(b.getI1Type(), 0)}, {}};
        for (auto end : {&Interval::min, &Interval::max})
          store.checks.push_back(
              b.read(tensor, llvm::map_to_vector(needs->dims, std::mem_fn(end)))
                  .getResult(0));
        return store;
      });
  checks.push_back(writer.addRealize(getName(probe, "/checked"), probe, {}));
}

Target Sweep::getTarget(Operation *tensor) {
  return {getName(tensor, "/grad"), writer.getLoopNames(tensor),
          nodes.getResultTypes(tensor)[0], shapes.getBox(tensor), Zeros::Lost};
}

Adjoint Sweep::collectTensor(Operation *tensor, const Target &target) {
  Sites own = std::exchange(sites[tensor], {});
  Adjoint adjoint = sumSites(writer, target, removeClamps(writer, target, own));
  addBoundsCheck(tensor, own);
  return adjoint;
}

FailureOr<Adjoints> Sweep::collectStage(Operation *stage) {
  Sites own = std::exchange(sites[stage], {});
  SmallVector<Type> types = nodes.getResultTypes(stage);
  Adjoints adjoints;
  adjoints.values.resize(types.size());
  for (const Site &site : own) {
    if (!llvm::all_of(site.image.dims, std::mem_fn(&Interval::isBounded)))
      return emitError(site.term->b.getLoc(), "a subscript of '")
             << getName(stage) << "' cannot be bounded; clamp it with "
             << "arith.maxsi and arith.minsi";
    adjoints.domain =
        &site == own.begin() ? site.image : hull(adjoints.domain, site.image);
    writer.shorten(adjoints.domain);
  }
  for (auto [position, adjoint] : llvm::enumerate(adjoints.values)) {
    auto some =
        llvm::filter_to_vector<0>(own, [wanted = position](const Site &site) {
          return site.position == wanted;
        });
    if (some.empty())
      continue;
    Target target = {
        getName(stage,
                "/grad" + (types.size() > 1 ? Twine(position) : Twine())),
        writer.getLoopNames(stage), types[position], adjoints.domain,
        isa<PadOp>(stage) ? Zeros::Lost : Zeros::Masked};
    adjoint = sumSites(writer, target, removeClamps(writer, target, some));
  }
  return adjoints;
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

LogicalResult Sweep::visitStage(StageOp stage) {
  std::optional<Adjoints> adjoints = collectStage(stage);
  if (!adjoints || failed(reverseUpdates(*this, stage, *adjoints)))
    return failure();
  if (adjoints->isZero())
    return success();
  writer.builder.setLoc(stage.getLoc());
  auto term = std::make_shared<Term>(
      writer, getName(stage),
      makeVariables(writer.getLoopNames(stage), adjoints->domain),
      stage.getRank(), adjoints->domain.condition);
  BodyWriter &b = term->b;
  SmallVector<Value> values =
      Instance(b, stage.getBody(), b.point).get(stage.getYield().getValues());
  Seeds seeds;
  StoredValues known;
  for (auto [position, value] : llvm::enumerate(values)) {
    seeds.emplace_back(value, adjoints->values[position].read(b, b.point));
    if (nodes.getUpdates(stage).empty())
      known[value] = {stage, unsigned(position),
                      llvm::to_vector(llvm::seq(stage.getRank()))};
  }
  return pullBack(term, seeds, known);
}

LogicalResult Sweep::visitPad(PadOp pad) {
  std::optional<Adjoints> adjoints = collectStage(pad);
  if (!adjoints)
    return failure();
  Operation *source = nodes.lookup(pad.getSourceAttr());
  if (pad.getMode() == PadMode::Constant)
    return seed(source, adjoints->values[0]);
  SmallVector<Expr> extents = shapes.describe(source).extents;
  Sites folded = foldBorders(
      writer, adjoints->values[0], shapes.getBox(source).dims,
      [&](BodyWriter &b, unsigned dim) {
        return emitPadSubscript(b, b.emit(b.point[dim]), b.emit(extents[dim]),
                                pad.getMode());
      });
  sites[source].append(folded.begin(), folded.end());
  return success();
}

LogicalResult Sweep::visitTensor(Operation *tensor) {
  SmallVector<Operation *> sources = activity.getSources(tensor);
  bool goesOn = llvm::any_of(
      sources, [&](Operation *source) { return activity.isVaried(source); });
  if (goesOn && (sources.size() > 1 || isa<PlaceholderOp>(tensor)))
    return emitError(tensor->getLoc(), "no gradient passes through '")
           << getName(tensor) << "', as its value depends on what a run "
           << (isa<PlaceholderOp>(tensor) ? "feeds" : "assigns")
           << "; ask for the gradient for this node, or use its source "
              "directly";

  if (wanted.contains(tensor) || isa<RealizeOp>(tensor)) {
    Adjoint adjoint = collectTensor(tensor, getTarget(tensor));
    if (wanted.contains(tensor))
      wanted[tensor] = adjoint;
    return goesOn ? seed(sources[0], adjoint) : success();
  }
  if (goesOn) {
    Sites own = std::exchange(sites[tensor], {});
    sites[sources[0]].append(own);
  }
  return success();
}

LogicalResult Sweep::run(ArrayRef<Operation *> order) {
  for (Operation *node : llvm::reverse(order)) {
    writer.builder.setLoc(node->getLoc());
    LogicalResult result = success();
    if (auto repeat = dyn_cast<RepeatOp>(node))
      result = reverseLoop(*this, repeat);
    else if (!sites.contains(node) || sites[node].empty())
      continue;
    else if (auto stage = dyn_cast<StageOp>(node))
      result = visitStage(stage);
    else if (auto pad = dyn_cast<PadOp>(node))
      result = visitPad(pad);
    else
      result = visitTensor(node);
    if (failed(result) || shapes.hasFailed)
      return failure();
  }
  return success();
}
