//===- BodyEmitter.cpp - One point of a stage or an update ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyEmitter.h"

#include "Analysis/LoopLegality.h"
#include "TensorBinder.h"
#include "Transforms/Utils/Graphs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::weft;

SmallVector<Value> BodyEmitter::emitSubscripts(OpBuilder &builder, Location loc,
                                               AffineMap map,
                                               ValueRange operands) {
  SmallVector<Value> values, subscripts;
  SmallVector<Expr> dims;
  for (Value operand : operands) {
    IntegerRange range = ranges.getRange(operand);
    values.push_back(mapping.lookup(operand));
    dims.push_back(range.isPoint() ? range.min : indices.read(values.back()));
  }
  for (auto [affine, range] :
       llvm::zip(map.getResults(), ranges.getSubscripts(map, operands))) {
    if (range.isPoint()) {
      subscripts.push_back(indices.emit(builder, loc, range.min));
    } else if (!range.isBounded()) {
      subscripts.push_back(expandWrapping(builder, loc, affine, values));
    } else {
      SmallVector<Value> parts =
          indices.emit(builder, loc,
                       {fromAffine(indices.getContext(), affine, dims),
                        range.min, range.max + 1});
      subscripts.push_back(
          nest::AssumeOp::create(builder, loc, builder.getIndexType(), parts));
    }
  }
  return subscripts;
}

void BodyEmitter::emitTensorRead(OpBuilder &builder, graph::AtOp read) {
  Location loc = read.getLoc();
  StringAttr name = read.getSourceAttr().getAttr();
  const TensorInfo &tensor = *tensors.lookup(name);
  Value result = read.getResult(0);
  if (tensor.parameter)
    return mapping.map(result,
                       arith::IndexCastOp::create(
                           builder, loc, result.getType(),
                           indices.emit(builder, loc, tensor.parameter)));

  SmallVector<Value> point =
      emitSubscripts(builder, loc, read.getMap(), read.getIndices());
  SmallVector<IntegerRange> known =
      ranges.getSubscripts(read.getMap(), read.getIndices());
  Expr exactlyInside = indices.getContext().getTrue();
  SmallVector<Value> flags;
  for (auto [dim, extent] : llvm::enumerate(tensor.extents)) {
    if (!read.getFill() &&
        !llvm::is_contained(read.getChecked().value_or(ArrayRef<int32_t>()),
                            int32_t(dim)))
      continue;
    if (known[dim].isPoint())
      exactlyInside = both(exactlyInside,
                           both(known[dim].min, extent - 1 - known[dim].min));
    else
      flags.push_back(arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::ult, point[dim],
          indices.emit(builder, loc, extent)));
  }
  SmallVector<Value> position =
      emitPosition(builder, indices, loc, tensor, point);
  auto load = [&](OpBuilder &at) -> Value {
    return memref::LoadOp::create(at, loc, tensor.memref, position);
  };
  if (flags.empty() && holds(exactlyInside))
    return mapping.map(result, load(builder));

  Value isInside = indices.emitCondition(builder, loc, exactlyInside);
  for (Value flag : flags)
    isInside = arith::AndIOp::create(builder, loc, isInside, flag);
  if (!read.getFill()) {
    Failure outside(Status::OutOfBounds, loc);
    auto *dialect = cast<graph::GraphDialect>(read->getDialect());
    if (StringAttr text = dialect->getFailureAttrHelper().getAttr(read))
      outside << text.getValue();
    else
      outside << name << " is read out of bounds: at " << indices.read(point)
              << ", but it has " << tensor.getBox(indices.getContext()).dims;
    Value isFine = isInside;
    if (dialect->getOptionalAttrHelper().isAttrPresent(read)) {
      Value isSkipped = arith::CmpIOp::create(
          builder, loc, arith::CmpIPredicate::eq, point.front(),
          arith::ConstantIndexOp::create(builder, loc, INT64_MIN));
      isFine = arith::OrIOp::create(builder, loc, isFine, isSkipped);
    }
    outside.unless(builder, indices, isFine, /*deferred=*/true);
  }
  TypedAttr fill =
      read.getFill().value_or(builder.getZeroAttr(result.getType()));
  auto branch = scf::IfOp::create(
      builder, loc, isInside,
      [&](OpBuilder &inside, Location) {
        scf::YieldOp::create(inside, loc, load(inside));
      },
      [&](OpBuilder &outside, Location) {
        Value value = arith::ConstantOp::create(outside, loc, fill);
        scf::YieldOp::create(outside, loc, value);
      });
  mapping.map(result, branch.getResult(0));
}

/// The message of a print or an assert, and its numbers.
std::pair<ArrayAttr, SmallVector<Value>>
BodyEmitter::emitText(ImplicitLocOpBuilder &builder, StringRef text,
                      ValueRange values) {
  SmallVector<std::string> pieces = *graph::splitAtValues(text);
  SmallVector<Value> numbers;
  for (auto [piece, value] : llvm::zip(pieces, values)) {
    Value number = mapping.lookup(value);
    Type type = number.getType();
    if (isa<FloatType>(type)) {
      piece += char(type.isF64() ? WeftDoubleMark : WeftFloatMark);
      if (!type.isF64())
        number = arith::ExtFOp::create(builder, builder.getF64Type(), number);
      number = arith::BitcastOp::create(builder, builder.getI64Type(), number);
    } else if (type.isInteger(1)) {
      number = arith::ExtUIOp::create(builder, builder.getI64Type(), number);
    }
    numbers.push_back(type.isIndex()
                          ? number
                          : arith::IndexCastOp::create(
                                builder, builder.getIndexType(), number));
  }
  return {builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(pieces)),
          numbers};
}

void BodyEmitter::emitOp(OpBuilder &builder, Operation *op) {
  if (auto dim = dyn_cast<graph::DimOp>(op))
    return mapping.map(dim.getResult(), indices.emit(builder, op->getLoc(),
                                                     ranges.getRange(dim).min));
  ImplicitLocOpBuilder located(op->getLoc(), builder);
  if (auto check = dyn_cast<graph::AssertOp>(op)) {
    auto [message, numbers] =
        emitText(located, check.getText(), check.getValues());
    nest::CheckOp::create(located, mapping.lookup(check.getCondition()),
                          WEFT_ASSERTION_FAILED, message, numbers,
                          /*deferred=*/true, /*note=*/nullptr);
    return;
  }
  if (auto print = dyn_cast<graph::PrintOp>(op)) {
    if (Value condition = print.getCondition())
      located.setInsertionPoint(
          scf::IfOp::create(located, mapping.lookup(condition)).thenYield());
    auto [message, numbers] =
        emitText(located, print.getText(), print.getValues());
    nest::PrintOp::create(located, message, numbers);
    return;
  }
  auto read = dyn_cast<graph::AtOp>(op);
  if (!read) {
    Operation *copy = builder.cloneWithoutRegions(*op, mapping);
    for (auto [from, to] :
         llvm::zip_equal(op->getRegions(), copy->getRegions())) {
      auto inside = OpBuilder::atBlockEnd(&to.emplaceBlock());
      for (Value carried : from.getArguments())
        mapping.map(carried,
                    to.addArgument(carried.getType(), carried.getLoc()));
      for (Operation &inner : from.front())
        emitOp(inside, &inner);
    }
    return;
  }
  Value buffer = buffers.lookup(read.getSourceAttr().getAttr());
  if (!buffer)
    return emitTensorRead(builder, read);
  SmallVector<Value> point =
      emitSubscripts(builder, read.getLoc(), read.getMap(), read.getIndices());
  auto load = nest::LoadOp::create(builder, read.getLoc(),
                                   read.getResultTypes(), buffer, point);
  mapping.map(read.getValues(), load.getValues());
}

void BodyEmitter::emitStore(OpBuilder &builder,
                            const DefinitionPlan &definition,
                            const LoopPlan &loops) {
  graph::DefinitionOpInterface op = definition.op;
  Operation *terminator = op.getBody()->getTerminator();
  Location loc = terminator->getLoc();
  auto lookup = [&](ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value v) { return mapping.lookup(v); });
  };
  auto update = dyn_cast<graph::StoreOp>(terminator);
  SmallVector<Value> values =
      lookup(update ? update.getValues() : terminator->getOperands());
  SmallVector<Value> point =
      update
          ? emitSubscripts(builder, loc, update.getMap(), update.getIndices())
          : lookup(op.getBody()->getArguments());

  ArrayAttr combiners;
  bool collides = false, isAtomic = false;
  if (definition.atomic) {
    UpdateTraits traits(cast<graph::UpdateOp>(*op), tensors);
    for (const LoopPlan::Loop &loop : loops.getLoops()) {
      bool isShared = mayCollide(loops, loop, traits);
      isAtomic |= isShared && isThreaded(loop.kind);
      collides |= isAtomic || (isShared && loop.kind == nest::LoopKind::Vector);
    }
    if (collides) {
      SmallVector<Attribute> kinds;
      for (auto [value, combiner] :
           llvm::zip(values, traits.reduction->combiners)) {
        kinds.push_back(
            arith::AtomicRMWKindAttr::get(builder.getContext(), combiner.kind));
        value = mapping.lookup(combiner.operand);
        if (combiner.subtracts && isa<FloatType>(value.getType()))
          value = arith::NegFOp::create(builder, loc, value);
        else if (combiner.subtracts)
          value = arith::SubIOp::create(
              builder, loc,
              arith::ConstantIntOp::create(builder, loc, value.getType(), 0),
              value);
      }
      combiners = builder.getArrayAttr(kinds);
    }
  }
  nest::StoreOp::create(builder, loc, definition.getName(), values,
                        buffers.at(graph::Nodes::getName(definition.stage->op)),
                        point, combiners, isAtomic, definition.streams);
}

void BodyEmitter::emit(OpBuilder builder, const DefinitionPlan &definition,
                       const LoopPlan &loops, ValueRange coordinates,
                       const Box &limits) {
  graph::DefinitionOpInterface op = definition.op;
  Block &body = *op.getBody();
  mapping.clear();
  ranges.forget(body);
  for (auto [variable, coordinate, limit] :
       llvm::zip(body.getArguments(), coordinates, limits.dims)) {
    mapping.map(variable, coordinate);
    ranges.bind(variable, indices.bindSymbol(coordinate, limit));
  }

  // What only the stored values need goes under the store's condition, so that
  // a checked read cannot fail where nothing is stored.
  DenseSet<Operation *> early;
  auto store = dyn_cast<graph::StoreOp>(body.getTerminator());
  if (Value condition = store ? store.getCondition() : Value()) {
    early.insert(condition.getDefiningOp());
    for (Operation &user : llvm::reverse(body))
      if (early.contains(&user) || graph::hasEffects(&user)) {
        early.insert(&user);
        for (Value operand : graph::getInputs(&user))
          early.insert(operand.getDefiningOp());
      }
    for (Operation &inner : body)
      if (early.contains(&inner))
        emitOp(builder, &inner);
    auto branch =
        scf::IfOp::create(builder, store.getLoc(), mapping.lookup(condition));
    builder.setInsertionPoint(branch.thenYield());
  }
  for (Operation &inner : body.without_terminator())
    if (!early.contains(&inner))
      emitOp(builder, &inner);
  emitStore(builder, definition, loops);
}
