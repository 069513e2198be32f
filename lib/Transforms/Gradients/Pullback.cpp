//===- Pullback.cpp - Reverse mode within one body ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pullback.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

using arith::CmpFPredicate;

//===----------------------------------------------------------------------===//
// Activity
//===----------------------------------------------------------------------===//

/// Whether no change of this operand changes the result, apart from jumps.
static bool isFlat(OpOperand &use) {
  return isa<StopGradientOp, math::CeilOp, math::FloorOp, math::RoundEvenOp,
             math::RoundOp, math::TruncOp>(use.getOwner()) ||
         (isa<math::CopySignOp>(use.getOwner()) && use.getOperandNumber() == 1);
}

bool gradients::canMask(Operation *definition) {
  WalkResult walk = definition->walk([](Operation *op) {
    auto store = dyn_cast<StoreOp>(op);
    bool masks = store ? bool(store.getCondition())
                       : isa<arith::SelectOp, arith::MaxNumFOp,
                             arith::MinNumFOp, scf::WhileOp>(op) &&
                             llvm::any_of(op->getResultTypes(),
                                          llvm::IsaPred<FloatType>);
    return masks ? WalkResult::interrupt() : WalkResult::advance();
  });
  return walk.wasInterrupted();
}

DenseSet<Value> gradients::spread(ValueRange seeds) {
  SetVector<Value> varied(llvm::from_range, seeds);
  for (size_t next = 0; next < varied.size(); ++next) {
    for (OpOperand &use : varied[next].getUses()) {
      Operation *user = use.getOwner();
      unsigned position = use.getOperandNumber();
      auto loop = dyn_cast<scf::WhileOp>(
          isa<scf::YieldOp, scf::ConditionOp>(user) ? user->getParentOp()
                                                    : user);
      if (isa<scf::ConditionOp>(user)) {
        varied.insert(loop.getAfterArguments()[position - 1]);
        varied.insert(loop.getResult(position - 1));
      } else if (loop) {
        varied.insert(loop.getBeforeArguments()[position]);
      } else if (!isFlat(use)) {
        for (Value result : user->getResults())
          if (result.getType().isFloat())
            varied.insert(result);
      }
    }
  }
  return {varied.begin(), varied.end()};
}

//===----------------------------------------------------------------------===//
// Cotangents
//===----------------------------------------------------------------------===//

static Value emitNumber(ImplicitLocOpBuilder &b, Value like, double number) {
  return arith::ConstantOp::create(b, b.getFloatAttr(like.getType(), number));
}

/// Only a NaN is replaced, so that a second derivative sees the product.
Value Pullback::emitZeroForNaN(Value value, ValueRange factors) {
  auto compare = [&](CmpFPredicate predicate, Value operand) -> Value {
    auto test =
        arith::CmpFOp::create(b, predicate, operand, emitNumber(b, operand, 0));
    GraphDialect::DecidesAttrHelper(b.getContext())
        .setAttr(test, b.getBoolAttr(false));
    return test;
  };
  Value isZero;
  for (Value factor : factors) {
    Value next = compare(CmpFPredicate::OEQ, factor);
    isZero = isZero ? arith::OrIOp::create(b, isZero, next) : next;
  }
  Value isVoid =
      arith::AndIOp::create(b, isZero, compare(CmpFPredicate::UNO, value));
  return arith::SelectOp::create(b, isVoid, emitNumber(b, value, 0), value);
}

Cotangent Pullback::settle(Cotangent cotangent) {
  if (!cotangent.gate)
    return cotangent;
  return {emitZeroForNaN(cotangent.value, cotangent.gate), cotangent.zeros};
}

void Pullback::add(Value value, Cotangent cotangent) {
  if (!varied.contains(value) || !cotangent.value)
    return;
  Cotangent total = cotangents.lookup(value);
  if (total.value) {
    if (total.gate != cotangent.gate) {
      total = settle(total);
      cotangent = settle(cotangent);
    }
    cotangent.value =
        arith::AddFOp::create(b, total.value, cotangent.value, flags);
    cotangent.zeros = std::min(total.zeros, cotangent.zeros);
  }
  cotangents[value] = cotangent;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

bool Pullback::visitLinear(Operation *op, Cotangent g) {
  auto pass = [&](unsigned operand, function_ref<Value()> emit) {
    if (varied.contains(op->getOperand(operand)))
      add(op->getOperand(operand), {emit(), g.zeros, g.gate});
  };
  auto same = [&] { return g.value; };
  auto negated = [&]() -> Value {
    return arith::NegFOp::create(b, g.value, flags);
  };
  Type type = op->getOperand(0).getType();
  if (isa<arith::AddFOp, arith::SubFOp>(op)) {
    pass(0, same);
    pass(1, [&] { return isa<arith::AddFOp>(op) ? same() : negated(); });
  } else if (isa<arith::NegFOp>(op)) {
    pass(0, negated);
  } else if (isa<arith::ExtFOp>(op)) {
    pass(0,
         [&]() -> Value { return arith::TruncFOp::create(b, type, g.value); });
  } else if (isa<arith::TruncFOp>(op)) {
    pass(0, [&]() -> Value { return arith::ExtFOp::create(b, type, g.value); });
  } else if (isa<OpaqueOp>(op) ||
             (isa<arith::BitcastOp>(op) && type == g.value.getType())) {
    pass(0, same);
  } else {
    return false;
  }
  return true;
}

/// The ops with kinks.
bool Pullback::visitChoice(Operation *op, Cotangent g) {
  using namespace arith;
  bool isMax = isa<MaximumFOp, MaxNumFOp>(op);
  if (!isMax && !isa<SelectOp, MinimumFOp, MinNumFOp, math::ClampFOp,
                     math::AbsFOp, math::CopySignOp>(op))
    return false;
  g = settle(g);
  Value zero = emitNumber(b, g.value, 0);
  Value x = op->getOperand(0), y = op->getResult(0);
  auto select = [&](Value condition, Value first, Value second) -> Value {
    return SelectOp::create(b, condition, first, second);
  };
  auto compare = [&](CmpFPredicate predicate, Value lhs, Value rhs) -> Value {
    return CmpFOp::create(b, predicate, lhs, rhs);
  };
  Zeros lost = std::max(g.zeros, Zeros::Lost);

  if (isa<SelectOp>(op)) {
    for (unsigned side : {1, 2}) {
      Value part =
          select(x, side == 1 ? g.value : zero, side == 1 ? zero : g.value);
      part.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
      add(op->getOperand(side), {part, Zeros::Masked});
    }
  } else if (isa<math::AbsFOp, math::CopySignOp>(op)) {
    Value turned = NegFOp::create(b, g.value);
    Value part = select(compare(CmpFPredicate::OEQ, x, y), g.value, turned);
    add(x, {select(compare(CmpFPredicate::OEQ, x, zero), zero, part), lost});
  } else if (isa<math::ClampFOp>(op)) {
    // The first operand that has the result's value takes all.
    Value rest = g.value;
    for (Value operand : op->getOperands()) {
      Value wins = compare(CmpFPredicate::UEQ, operand, y);
      add(operand, {select(wins, rest, zero), lost});
      rest = select(wins, zero, rest);
    }
  } else {
    Value half = MulFOp::create(b, g.value, emitNumber(b, y, 0.5), flags);
    Value share = select(compare(CmpFPredicate::OEQ, x, op->getOperand(1)),
                         half, g.value);
    for (unsigned side : {0, 1}) {
      Value own = op->getOperand(side), other = op->getOperand(1 - side);
      Value loses =
          isa<MaxNumFOp, MinNumFOp>(op)
              ? compare(CmpFPredicate::UNE, own, y)
              : compare(isMax ? CmpFPredicate::OLT : CmpFPredicate::OGT, own,
                        other);
      // A NaN that is passed over does not count.
      add(own, {select(loses, zero, share),
                isa<MaxNumFOp, MinNumFOp>(op) ? Zeros::Masked : lost});
    }
  }
  return true;
}

static bool isRead(Value value) {
  if (auto widening = value.getDefiningOp<arith::ExtFOp>())
    value = widening.getIn();
  return value.getDefiningOp<AtOp>();
}

LogicalResult Pullback::visit(Operation *op, Cotangent g) {
  if (visitLinear(op, g) || visitChoice(op, g))
    return success();
  for (OpOperand &use : op->getOpOperands()) {
    if (!varied.contains(use.get()))
      continue;
    unsigned operand = use.getOperandNumber();
    if (isa<math::FmaOp, arith::RemFOp>(op) &&
        operand == (isa<math::FmaOp>(op) ? 2 : 0)) {
      add(use.get(), g);
      continue;
    }
    Value product = op->getNumResults() == 1
                        ? applyChainRule(b, op, operand, g.value)
                        : nullptr;
    if (!product)
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' has no derivative; put 'graph.stop_gradient' before it";

    bool isSafe = g.zeros == Zeros::Never;
    bool isProduct = isa<arith::MulFOp, math::FmaOp>(op);
    if (isProduct || (isa<arith::DivFOp>(op) && operand == 0)) {
      Value factor = op->getOperand(1 - operand);
      APFloat number(0.0);
      isSafe |=
          matchPattern(factor, m_ConstantFloat(&number)) && number.isNormal();
      isSafe |= isProduct && isRead(factor) &&
                (g.zeros == Zeros::Lost || (isFinite && isRead(use.get())));
    }
    add(use.get(), {product, g.zeros, g.gate || isSafe ? g.gate : g.value});
  }
  return success();
}

LogicalResult Pullback::run(ArrayRef<Operation *> ops) {
  Location outer = b.getLoc();
  for (Operation *op : llvm::reverse(ops)) {
    const auto used = llvm::find_if(op->getResults(), [&](Value result) {
      return cotangents.contains(result);
    });
    if (isa<AtOp>(op) || used == op->result_end() ||
        llvm::none_of(getInputs(op),
                      [&](Value input) { return varied.contains(input); }))
      continue;
    b.setLoc(op->getLoc());
    flags = getFlags(op);
    auto loop = dyn_cast<scf::WhileOp>(op);
    if (failed(loop ? visit(loop) : visit(op, cotangents.lookup(*used))))
      return failure();
  }
  b.setLoc(outer);
  return success();
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Copies `block` for these arguments, and returns its terminator's operands.
static SmallVector<Value> copyBlock(OpBuilder &b, Block *block,
                                    ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block->getArguments(), arguments);
  for (Operation &op : block->without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(block->back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

/// A loop from `starts`, which has the test of `model` and no step yet.
static scf::WhileOp copyTest(OpBuilder &b, scf::WhileOp model,
                             ValueRange starts) {
  return scf::WhileOp::create(
      b, model.getLoc(), starts.getTypes(), starts,
      [&](OpBuilder &test, Location loc, ValueRange carried) {
        Value goesOn =
            copyBlock(test, model.getBeforeBody(),
                      carried.take_front(model.getInits().size()))[0];
        scf::ConditionOp::create(test, loc, goesOn, carried);
      },
      /*afterBuilder=*/nullptr);
}

void gradients::normalizeLoops(Block &body) {
  body.walk([](scf::WhileOp loop) {
    if (llvm::equal(loop.getConditionOp().getArgs(), loop.getBeforeArguments()))
      return;
    OpBuilder b(loop);
    scf::WhileOp plain = copyTest(b, loop, loop.getInits());
    SmallVector<Value> last =
        copyBlock(b, loop.getBeforeBody(), plain.getResults());
    b.setInsertionPointToEnd(plain.getAfterBody());
    SmallVector<Value> handed =
        copyBlock(b, loop.getBeforeBody(), plain.getAfterArguments());
    scf::YieldOp::create(
        b, loop.getLoc(),
        copyBlock(b, loop.getAfterBody(), ArrayRef(handed).drop_front()));
    loop.replaceAllUsesWith(ArrayRef(last).drop_front());
    loop.erase();
  });
}

/// A body has no memory to run backward with. So a copy of the loop carries the
/// derivative of each carried value for each input, which are few.
LogicalResult Pullback::visit(scf::WhileOp loop) {
  SetVector<Value> inputs;
  for (Value input : getInputs(loop))
    if (varied.contains(input))
      inputs.insert(input);
  SmallVector<unsigned> states;
  SmallVector<Value> starts(loop.getInits());
  size_t numCarried = starts.size();
  for (OpResult result : loop.getResults()) {
    if (!varied.contains(result))
      continue;
    states.push_back(result.getResultNumber());
    for (Value input : inputs)
      starts.push_back(emitNumber(b, result, starts[states.back()] == input));
  }

  auto convert = [&](Value value, Type type) -> Value {
    if (value.getType() == type)
      return value;
    if (!value.getType().isF64())
      value = arith::ExtFOp::create(b, b.getF64Type(), value);
    return type.isF64() ? value : arith::TruncFOp::create(b, type, value);
  };
  // The sum over the states of `factors` times their slopes for one input.
  auto chain = [&](ArrayRef<Cotangent> factors, ValueRange carried,
                   size_t input, Type type) {
    Value total;
    for (auto [state, factor] : llvm::enumerate(factors)) {
      if (!factor.value)
        continue;
      Value slope = carried[numCarried + state * inputs.size() + input];
      Value term = emitZeroForNaN(arith::MulFOp::create(b, factor.value, slope),
                                  {factor.value, slope});
      term = convert(term, type);
      total = total ? arith::AddFOp::create(b, total, term) : term;
    }
    return total;
  };

  scf::WhileOp copy = copyTest(b, loop, starts);
  b.setInsertionPointToEnd(copy.getAfterBody());
  ValueRange carried = copy.getAfterArguments();
  SmallVector<Value> nexts =
      copyBlock(b, loop.getAfterBody(), carried.take_front(numCarried));
  auto ops = llvm::to_vector(llvm::make_pointer_range(*copy.getAfterBody()));
  SmallVector<Value> seeds(inputs.getArrayRef());
  for (unsigned state : states)
    seeds.push_back(carried[state]);
  DenseSet<Value> variedInside = spread(seeds);
  for (unsigned state : states) {
    Value next = nexts[state];
    Pullback row(b, variedInside, isFinite);
    row.add(next, {emitNumber(b, next, 1)});
    if (failed(row.run(ops)))
      return failure();
    auto factors = llvm::map_to_vector(
        states, [&](unsigned other) { return row.take(carried[other]); });
    for (auto [position, input] : llvm::enumerate(inputs)) {
      Value slope = chain(factors, carried, position, next.getType());
      if (Value direct = row.take(input).value) {
        direct = convert(direct, next.getType());
        slope = slope ? arith::AddFOp::create(b, slope, direct) : direct;
      }
      nexts.push_back(slope ? slope : emitNumber(b, next, 0));
    }
  }
  scf::YieldOp::create(b, nexts);

  b.setInsertionPointAfter(copy);
  auto factors = llvm::map_to_vector(
      states, [&](unsigned state) { return take(loop.getResult(state)); });
  // A loop may end before it has used an input.
  for (auto [position, input] : llvm::enumerate(inputs))
    add(input, {chain(factors, copy.getResults(), position, input.getType()),
                Zeros::Masked});
  return success();
}
