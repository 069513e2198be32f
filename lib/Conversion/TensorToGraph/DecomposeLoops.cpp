//===- DecomposeLoops.cpp - Loops on tensors ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"

#include "StageNames.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

FailureOr<TensorValue> Decomposer::toNode(Value value) {
  TensorValue *known = tensors.lookup(value);
  if (known && known->stage && failed(store(*known, value.getLoc())))
    return failure();
  TensorValue node;
  if (known) {
    node = *known;
  } else {
    node.element = getStoredType(value.getType());
    node.splat = value;
  }
  if (failed(store(node, value.getLoc())))
    return failure();
  node.elements = nullptr;
  return node;
}

void Decomposer::bindNode(Value value, const TensorValue &node) {
  if (isa<TensorType>(value.getType()))
    return bind(value, node, value.getLoc());
  tensors[value] = &storage.emplace_back(node);
  Size size;
  if (parameters.contains(node.tensor))
    size =
        sizes.getSymbol(graph::ExtentAtomAttr::get(node.tensor, std::nullopt));
  scalars[value] = {size};
}

/// It runs once, in a stage of its own, and not in each point that needs it.
LogicalResult Decomposer::decomposeScalarLoop(Operation *op) {
  SmallVector<Type> types;
  for (Type type : op->getResultTypes())
    if (!types.emplace_back(getStoredType(type)))
      return refuse(op) << ": it computes with the type " << type;
  if (types.empty())
    return success();
  graph::StageOp stage = createStage(op->getLoc(), getStageName(op),
                                     builder.getArrayAttr({}), types);
  BodyBuilder b(*this, stage);
  SmallVector<Value> values;
  for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
    if (!values.emplace_back(b.convert(b.translate(result), type)))
      return failure();
  graph::YieldOp::create(b, values);
  for (auto [position, result] : llvm::enumerate(op->getResults())) {
    TensorValue value;
    value.element = types[position];
    value.stage = stage;
    value.position = position;
    if (!result.use_empty() && failed(store(value, op->getLoc())))
      return failure();
    bindNode(result, value);
  }
  return success();
}

/// A node that is true unless the loop `op` goes on, and its branch is taken.
/// `goesOn` is the condition of an `scf.while`. Null if the count says it all.
FailureOr<FlatSymbolRefAttr> Decomposer::defineUntil(Operation *op,
                                                     Value goesOn) {
  auto counted = dyn_cast<scf::ForOp>(op);
  bool isCounted = counted && evaluate(counted.getUpperBound());
  if (isCounted && !dependsOnData)
    return FlatSymbolRefAttr();
  TensorValue until;
  until.element = builder.getI1Type();
  until.stage = createStage(op->getLoc(), getStageName(op) + "_until",
                            builder.getArrayAttr({}), until.element);
  BodyBuilder b(*this, until.stage);
  FailureOr<Value> isTaken = b.isTaken(op);
  Value test = b.translate(counted ? counted.getUpperBound() : goesOn);
  if (failed(isTaken) || !test)
    return failure();
  if (counted)
    test = arith::CmpIOp::create(b, arith::CmpIPredicate::slt,
                                 b.translate(counted.getInductionVar()), test);
  test = b.both(*isTaken, test);
  graph::YieldOp::create(
      b, arith::XOrIOp::create(b, test, arith::ConstantIntOp::create(b, 1, 1))
             .getResult());
  if (failed(ensureTensor(until, op->getLoc())))
    return failure();
  return until.tensor;
}

LogicalResult Decomposer::decomposeLoop(LoopLikeOpInterface op) {
  Location loc = op.getLoc();
  auto counted = dyn_cast<scf::ForOp>(*op);
  auto tested = dyn_cast<scf::WhileOp>(*op);
  if (counted ? !isZeroInteger(counted.getLowerBound()) ||
                    !isOneInteger(counted.getStep()) ||
                    !counted.getStep().getType().isIndex()
              : !llvm::equal(tested.getConditionOp().getArgs(),
                             tested.getBeforeArguments()))
    return refuse(op) << ": run 'weft-expand-tensor-ops' first";
  for (Type type : op->getResultTypes())
    if (!isa<TensorType>(type) && !getStoredType(type))
      return refuse(op) << ": it computes with the type " << type;
  graphLoops.insert(op);

  // What the steps share is computed once, unless it reads nothing.
  for (Value input : graph::getInputs(op))
    if (TensorValue *shared = tensors.lookup(input);
        shared && shared->stage &&
        llvm::any_of(definitions.at(Nodes::getRef(shared->stage)),
                     [](Operation *definition) {
                       return !graph::getReads(definition).empty();
                     }) &&
        failed(store(*shared, loc)))
      return failure();

  std::string name = getStageName(op);
  Size count = counted ? findSize(counted.getUpperBound()) : Size();
  auto loop =
      graph::LoopOp::create(builder, loc, names.take(name),
                            count ? sizes.toExtent(count * guard) : nullptr);
  if (counted) {
    TensorValue counter =
        describeNode(loop, RankedTensorType::get({}, builder.getI64Type()));
    counter.element = builder.getI64Type();
    bindNode(counted.getInductionVar(), counter);
  }

  Block &body = op->getRegions().back().front();
  ValueRange arguments = body.getArguments().take_back(op->getNumResults());
  ValueRange yielded = body.getTerminator()->getOperands();
  SmallVector<TensorValue> states;
  SmallVector<Attribute> carried, nexts;
  for (auto [position, start] : llvm::enumerate(op.getInits())) {
    FailureOr<TensorValue> state = toNode(start);
    if (failed(state))
      return failure();
    if (yielded[position] != arguments[position]) {
      RankedTensorType type = getNodeType(*state);
      auto carry = graph::CarryOp::create(
          builder, loc, names.take(name + "_carry"), state->tensor,
          Nodes::getRef(loop), TypeAttr::get(type));
      state->tensor = describeNode(carry, type).tensor;
      carried.push_back(state->tensor);
    }
    bindNode(arguments[position], states.emplace_back(*state));
    if (tested)
      bindNode(tested.getBeforeArguments()[position], *state);
  }

  SetVector<Attribute> outer = std::exchange(requirements, {});
  if (tested && failed(decompose(*tested.getBeforeBody())))
    return failure();
  FailureOr<FlatSymbolRefAttr> until = defineUntil(
      op, tested ? tested.getConditionOp().getCondition() : Value());
  if (failed(until) || failed(decompose(body)))
    return failure();
  for (auto [next, argument] : llvm::zip_equal(yielded, arguments)) {
    if (next == argument)
      continue;
    FailureOr<TensorValue> node = toNode(next);
    if (failed(node))
      return failure();
    nexts.push_back(node->tensor);
  }
  FlatSymbolRefAttr end = Nodes::getRef(graph::RepeatOp::create(
      builder, loc, names.take(name + "_repeat"), Nodes::getRef(loop),
      builder.getArrayAttr(carried), builder.getArrayAttr(nexts), *until,
      requirements.empty() ? nullptr
                           : builder.getArrayAttr(requirements.getArrayRef())));
  if (!requirements.empty())
    outer.insert(end);
  requirements = std::move(outer);

  current = op;
  for (auto [position, state] : llvm::enumerate(states)) {
    if (yielded[position] != arguments[position])
      state.tensor = Nodes::getRef(graph::FinalOp::create(
          builder, loc, names.take(name + "_final"), state.tensor, end));
    bindNode(op->getResult(position), state);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Insertions into what a loop carries
//===----------------------------------------------------------------------===//

bool Decomposer::canPatch(Operation *insertion, Value destination) {
  if (guard != 1 || dependsOnData || isDoubtful)
    return false;
  const TensorValue &whole = lookup(destination);
  if (!whole.stage)
    return carries.contains(whole.tensor);
  Operation *earlier = destination.getDefiningOp();
  return patches.contains(Nodes::getRef(whole.stage)) &&
         destination.hasOneUse() &&
         isa_and_present<tensor::InsertOp, tensor::InsertSliceOp>(earlier) &&
         earlier->getBlock() == insertion->getBlock();
}

FailureOr<graph::StageOp> Decomposer::startPatch(Operation *insertion,
                                                 Value destination) {
  TensorValue whole = lookup(destination);
  if (failed(
          ensureOwnStage(whole, insertion->getLoc(), getStageName(insertion))))
    return failure();
  whole.tensor = nullptr;
  patches.insert(Nodes::getRef(whole.stage));
  bind(insertion->getResult(0), whole, insertion->getLoc());
  return whole.stage;
}
