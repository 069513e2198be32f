//===- GraphWriter.cpp - Add nodes to a graph -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphWriter.h"

#include "Analysis/IndexReader.h"
#include "Transforms/Utils/EquivalentOps.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

SmallVector<Variable> gradients::makeVariables(ArrayRef<std::string> names,
                                               const Box &box) {
  SmallVector<Variable> variables;
  for (auto [name, range] : llvm::zip_equal(names, box.dims))
    variables.push_back({name, range});
  return variables;
}

SmallVector<std::string> gradients::getNames(ArrayRef<Variable> variables) {
  return llvm::map_to_vector(variables, std::mem_fn(&Variable::name));
}

SmallVector<Interval> gradients::getRanges(ArrayRef<Variable> variables) {
  return llvm::map_to_vector(variables, std::mem_fn(&Variable::range));
}

Expr gradients::ifAllRun(Expr condition, ArrayRef<Variable> variables) {
  for (const Variable &variable : variables)
    condition = both(condition, variable.range.max - variable.range.min);
  return condition;
}

GraphWriter::GraphWriter(Workspace &workspace, Location loc)
    : workspace(workspace), nodes(workspace.nodes),
      shapes(nodes, workspace.fed,
             [this](Operation *scalar) -> Operation * {
               return add(AliasOp::create(
                   builder, getName(scalar, "/value"), getName(scalar),
                   RankedTensorType::get({}, nodes.getResultTypes(scalar)[0])));
             }),
      builder(loc, loc.getContext()) {}

SmallVector<std::string> GraphWriter::getLoopNames(Operation *node) const {
  SmallVector<std::string> names;
  if (auto own = node->getAttrOfType<ArrayAttr>("loop_names"))
    for (StringRef name : own.getAsValueRange<StringAttr>())
      names.emplace_back(name);
  else
    for (unsigned dim : llvm::seq(nodes.getRank(node)))
      names.push_back("d" + std::to_string(dim));
  return names;
}

ArrayAttr GraphWriter::getLoopsAttr(ArrayRef<std::string> loops) {
  llvm::StringSet<> taken;
  SmallVector<Attribute> names;
  for (std::string name : loops) {
    while (!taken.insert(name).second)
      name += '_';
    names.push_back(builder.getStringAttr(name));
  }
  return builder.getArrayAttr(names);
}

/// Merges equal ops, and drops those that are not used, even reads.
static void tidy(Block &body, ArrayRef<Value> checks = {}) {
  DenseSet<Operation *, EquivalentOps> known;
  DenseSet<Operation *> kept;
  for (Value check : checks)
    kept.insert(check.getDefiningOp());
  for (Operation &op : body.without_terminator())
    if (auto [first, isNew] = known.insert(&op); !isNew)
      op.replaceAllUsesWith(*first);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (op.use_empty() && op.getNumResults() != 0 && !kept.contains(&op))
      op.erase();
}

StageOp GraphWriter::addStage(const Twine &name, ArrayRef<std::string> loops,
                              StageBody body) {
  auto stage =
      StageOp::create(builder, name.str(), getLoopsAttr(loops), TypeRange());
  BodyWriter b(shapes, stage.getBody(), builder.getLoc());
  SmallVector<Value> values = body(b);
  YieldOp::create(b, values);
  stage.setValueTypesAttr(
      builder.getTypeArrayAttr(TypeRange(ValueRange(values))));
  tidy(*stage.getBody());
  return add(stage);
}

StageOp GraphWriter::addZeros(const Twine &name, ArrayRef<std::string> loops,
                              TypeRange types) {
  return addStage(name, loops, [&](BodyWriter &b) {
    return llvm::map_to_vector(types,
                               [&](Type type) { return b.getNumber(type, 0); });
  });
}

StageOp GraphWriter::addCopy(const Twine &name, Operation *source) {
  return addStage(name, getLoopNames(source), [&](BodyWriter &b) {
    return SmallVector<Value>(b.read(source, b.point).getValues());
  });
}

UpdateOp GraphWriter::addUpdate(const Twine &name, StageOp stage,
                                ArrayRef<Variable> pure,
                                ArrayRef<Variable> reductions, Expr fact,
                                Expr condition,
                                function_ref<Store(BodyWriter &)> body) {
  Location loc = builder.getLoc();
  SmallVector<Variable> loops(reductions);
  // An empty range is the only way for a definition to need nothing.
  Expr open = assuming(ifAllRun(fact, reductions), condition);
  if (!holds(open))
    loops.insert(loops.begin(),
                 {"once", {shapes.get(0), min(open, shapes.get(0))}});
  SmallVector<Attribute> lower, upper;
  for (const Variable &loop : loops) {
    lower.push_back(shapes.toExtent(loop.range.min, loc));
    upper.push_back(shapes.toExtent(loop.range.max + 1, loc));
  }
  SmallVector<std::string> names = getNames(pure);
  names.append(getNames(loops));
  auto update = UpdateOp::create(
      builder, name.str(), Nodes::getRef(stage), getLoopsAttr(names),
      builder.getArrayAttr(lower), builder.getArrayAttr(upper));

  // The body does not see that loop.
  Block *block = update.getBody();
  if (!holds(open))
    block->eraseArgument(pure.size());
  BodyWriter b(shapes, block, loc);
  b.fact = both(fact, condition);
  if (llvm::all_of(pure, [](const Variable &v) { return v.range.isBounded(); }))
    b.restrict(getRanges(pure));
  b.restrict(getRanges(reductions), pure.size());
  Store store = body(b);
  SmallVector<Value> indices;
  AffineMap map = b.emitSubscripts(store.subscripts, indices);
  StoreOp::create(b, store.values, map, indices, store.condition);
  if (!holds(open))
    block->insertArgument(pure.size(), builder.getIndexType(), loc);
  tidy(*block, store.checks);
  return add(update);
}

Operation *GraphWriter::addRealize(const Twine &name, Operation *stage,
                                   ArrayRef<Expr> extents) {
  SmallVector<int64_t> shape;
  SmallVector<Attribute> attrs;
  for (Expr extent : extents) {
    shape.push_back(
        max(extent, 0).getConstant().value_or(ShapedType::kDynamic));
    attrs.push_back(shapes.toExtent(extent, builder.getLoc()));
  }
  Operation *realize = add(RealizeOp::create(
      builder, name.str(), getName(stage), builder.getArrayAttr(attrs),
      RankedTensorType::get(shape, nodes.getResultTypes(stage)[0]),
      /*after=*/nullptr));
  shapes.describe(realize);
  return realize;
}

Operation *GraphWriter::addInteger(const Twine &name, Expr value) {
  StageOp stage = addStage(name + "/stage", {}, [&](BodyWriter &b) {
    return SmallVector<Value>{
        arith::IndexCastOp::create(b, b.getI64Type(), b.emit(value))};
  });
  return addRealize(name, stage, {});
}

void GraphWriter::replace(Operation *node, Operation *source) {
  OpBuilder before(node);
  auto alias = AliasOp::create(before, node->getLoc(), getName(node),
                               getName(source), nodes.getTensorType(node));
  for (DenseSet<Operation *> *set : {&workspace.optional, &workspace.fed})
    if (set->erase(node))
      set->insert(alias);
  nodes.erase(node);
  nodes.insert(alias);
}

/// The symbols are the extents of a tensor without elements.
Expr GraphWriter::abbreviate(Expr expr) {
  if (expr.getConstant() || !shapes.isKnownBeforeRun(expr))
    return expr;
  if (Expr known = abbreviations.lookup(expr))
    return known;
  int64_t least = getConstantLowerBound(expr).value_or(minusInfinity);
  // A larger offset would overflow in a product of such symbols.
  bool isBounded = least > -(1 << 12);
  SmallVector<Expr> extents = {expr, -expr, shapes.get(0)};
  if (isBounded)
    extents = {expr - least, shapes.get(0), shapes.get(0)};
  StageOp zeros = addZeros("sizes/zero", {"a", "b", "c"}, builder.getI8Type());
  TensorInfo info =
      shapes.describeAsOpaque(addRealize("sizes", zeros, extents));
  return abbreviations[expr] =
             info.extents[0] - info.extents[1] + (isBounded ? least : 0);
}

void GraphWriter::shorten(Box &box) {
  auto visit = [&](Expr &expr) {
    if (expr.getSize() > maxInvariantSize)
      expr = abbreviate(expr);
  };
  visit(box.condition);
  for (Interval &range : box.dims) {
    visit(range.min);
    visit(range.max);
  }
}
