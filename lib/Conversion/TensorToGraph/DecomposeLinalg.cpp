//===- DecomposeLinalg.cpp - Structured ops as stages and updates ---------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An op that writes each point of a result once becomes a stage, and so does a
// small stencil. Any other starts from its `outs` and revises them in an
// update:
//
//   linalg.matmul ins(%a, %b) outs(%c)
//     =>  stage @matmul(d0, d1) = c[d0, d1]
//         update @matmul_update(d0, d1) over d2
//
//===----------------------------------------------------------------------===//

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::weft;

/// The most points of a window whose reduction is written out.
static constexpr int64_t maxStencilPoints = 49;

namespace {
class StructuredOp {
public:
  StructuredOp(Decomposer &decomposer, linalg::LinalgOp op, ArrayAttr loops)
      : decomposer(decomposer), sizes(decomposer.sizes), op(op), loops(loops) {}

  LogicalResult decompose();

private:
  void findLoopExtents();
  std::pair<Size, Size> getRange(AffineExpr subscript);
  void requireFit(OpOperand &operand);
  ArrayAttr getDimensionNames(AffineMap map);
  SmallVector<Index> getSubscripts(BodyBuilder &b, AffineMap map);
  void skipRepeats(OpOperand *operand, MutableArrayRef<Index> subscripts);
  LogicalResult bindOperands(BodyBuilder &b, ArrayRef<OpOperand *> operands);
  Value translateResult(BodyBuilder &b, OpOperand *output);
  LogicalResult requireAssertion(cf::AssertOp assertion);
  LogicalResult definePure(OpOperand *output);
  std::optional<SmallVector<int64_t>> findStencilWindow();
  LogicalResult defineStencil(ArrayRef<int64_t> window);
  LogicalResult defineUpdated(AffineMap map, ArrayRef<OpOperand *> outputs);

  Decomposer &decomposer;
  Sizes &sizes;
  linalg::LinalgOp op;
  ArrayAttr loops;
  SmallVector<Size> extents;
};
} // namespace

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

/// Prefers a static extent, and then that of an output.
void StructuredOp::findLoopExtents() {
  extents.resize(op.getNumLoops());
  for (OpOperand &operand : llvm::reverse(op->getOpOperands()))
    for (auto [dim, subscript] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (!loop)
        continue;
      Size &known = extents[loop.getPosition()];
      Size extent = decomposer.lookup(operand.get()).extents[dim];
      if (!known || (!getConstant(known) && getConstant(extent)))
        known = extent;
    }
}

/// The least and the greatest value of `subscript`, if all loops run.
std::pair<Size, Size> StructuredOp::getRange(AffineExpr subscript) {
  if (auto loop = dyn_cast<AffineDimExpr>(subscript))
    return {sizes.get(0), extents[loop.getPosition()] - 1};
  auto binary = dyn_cast<AffineBinaryOpExpr>(subscript);
  if (!binary)
    return {subscript, subscript};
  auto [least, greatest] = getRange(binary.getLHS());
  auto [otherLeast, otherGreatest] = getRange(binary.getRHS());
  AffineExprKind kind = subscript.getKind();
  if (kind == AffineExprKind::Mod)
    return {sizes.get(0), sizes.isKnownAtLeast(least, 0)
                              ? sizes.min(greatest, otherGreatest - 1)
                              : otherGreatest - 1};
  if (kind == AffineExprKind::Mul && getConstant(otherLeast) < 0)
    std::swap(least, greatest);
  return {getAffineBinaryOpExpr(kind, least, otherLeast),
          getAffineBinaryOpExpr(kind, greatest, otherGreatest)};
}

/// Stages have no extents of their own that a read could be checked against.
void StructuredOp::requireFit(OpOperand &operand) {
  if (!isa<TensorType>(operand.get().getType()))
    return;
  Size isIdle = sizes.get(-1);
  for (Size extent : extents)
    isIdle = sizes.max(isIdle, -extent);
  for (auto [dim, subscript, extent] :
       llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults(),
                       decomposer.lookup(operand.get()).extents)) {
    std::string what = llvm::formatv("dimension {0} of operand {1}", dim,
                                     operand.getOperandNumber());
    if (auto loop = dyn_cast<AffineDimExpr>(subscript)) {
      decomposer.requireEqual(op.getLoc(), extent, extents[loop.getPosition()],
                              what);
      continue;
    }
    auto [least, greatest] = getRange(subscript);
    decomposer.require(
        op.getLoc(), sizes.max(sizes.min(least, extent - 1 - greatest), isIdle),
        {"the shapes do not fit: " + what + " has the extent ", extent,
         ", but is read out of bounds, from ", least, " to ", greatest});
  }
}

/// Names each dimension of an output after the loop that runs along it.
ArrayAttr StructuredOp::getDimensionNames(AffineMap map) {
  SetVector<Attribute> names;
  for (auto [dim, subscript] : llvm::enumerate(map.getResults())) {
    if (auto loop = dyn_cast<AffineDimExpr>(subscript);
        loop && names.insert(loops[loop.getPosition()]))
      continue;
    StringAttr name = StringAttr::get(op.getContext(), "i" + Twine(dim));
    while (llvm::is_contained(loops, name))
      name = StringAttr::get(op.getContext(), name.getValue() + "_");
    names.insert(name);
  }
  return ArrayAttr::get(op.getContext(), names.getArrayRef());
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

SmallVector<Index> StructuredOp::getSubscripts(BodyBuilder &b, AffineMap map) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
    return subscript.replaceDims(b.iteration);
  });
}

/// PyTorch repeats a matrix of weights for each item of a batch. A reduction
/// that always reads the first copy shows that the items share it.
void StructuredOp::skipRepeats(OpOperand *operand,
                               MutableArrayRef<Index> subscripts) {
  auto copy = operand->get().getDefiningOp<linalg::LinalgOp>();
  if (op.getNumReductionLoops() == 0 || !copy || copy.getNumDpsInputs() != 1 ||
      copy.getNumDpsInits() != 1 || copy.hasIndexSemantics() ||
      copy.payloadUsesValueFromOperand(copy.getDpsInitOperand(0)))
    return;
  SmallVector<AffineMap> maps = copy.getIndexingMapsArray();
  if (!maps.back().isPermutation())
    return;
  for (auto [dim, subscript, extent] :
       llvm::enumerate(subscripts, decomposer.lookup(operand->get()).extents))
    if (!maps.front().isFunctionOfDim(maps.back().getDimPosition(dim)) &&
        getConstant(extent) != 1)
      subscript = getAffineConstantExpr(0, op.getContext());
}

LogicalResult StructuredOp::bindOperands(BodyBuilder &b,
                                         ArrayRef<OpOperand *> operands) {
  for (OpOperand *operand : operands) {
    // A pooling window, for one, only gives loop bounds.
    if (!op.payloadUsesValueFromOperand(operand))
      continue;
    Value value;
    if (isa<TensorType>(operand->get().getType())) {
      SmallVector<Index> subscripts =
          getSubscripts(b, op.getMatchingIndexingMap(operand));
      skipRepeats(operand, subscripts);
      value = b.read(decomposer.lookup(operand->get()), subscripts);
    } else {
      value = b.translate(operand->get());
    }
    if (!value)
      return failure();
    b.bindElement(op.getMatchingBlockArgument(operand), value);
  }
  return success();
}

Value StructuredOp::translateResult(BodyBuilder &b, OpOperand *output) {
  Value yielded = op.getMatchingYieldValue(output)->get();
  return b.convert(b.translate(yielded), getStoredType(yielded.getType()));
}

LogicalResult StructuredOp::requireAssertion(cf::AssertOp assertion) {
  // An output that is written more than once has no value to bind.
  auto operands = llvm::filter_to_vector(
      op.getOpOperandsMatchingBBargs(), [&](OpOperand *operand) {
        return op.isDpsInput(operand) ||
               op.getMatchingIndexingMap(operand).isPermutation();
      });
  return decomposer.requireOfData(assertion, assertion.getMsg(), extents,
                                  [&](BodyBuilder &b) -> Value {
                                    b.iteration.assign(b.getPoint());
                                    if (failed(bindOperands(b, operands)))
                                      return nullptr;
                                    return b.translate(assertion.getArg());
                                  });
}

LogicalResult StructuredOp::definePure(OpOperand *output) {
  AffineMap map = op.getMatchingIndexingMap(output);
  auto body = [&](BodyBuilder &b) -> Value {
    b.iteration.resize(op.getNumLoops());
    for (auto [dim, variable] : llvm::enumerate(b.getPoint()))
      b.iteration[map.getDimPosition(dim)] = variable;
    if (failed(bindOperands(b, op.getOpOperandsMatchingBBargs())))
      return nullptr;
    return translateResult(b, output);
  };
  return decomposer.defineStage(op.getTiedOpResult(output),
                                decomposer.lookup(output->get()).extents, body,
                                getDimensionNames(map));
}

/// Lets the sum or product that gives `partial` be regrouped and fused.
static void allowRegrouping(Value partial) {
  using Flags = arith::FastMathFlags;
  auto allow = [](Operation *op, Flags flags) {
    auto arithmetic = cast<arith::ArithFastMathInterface>(op);
    op->setAttr(arithmetic.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    op->getContext(),
                    arithmetic.getFastMathFlagsAttr().getValue() | flags));
  };
  Operation *combiner = partial.getDefiningOp();
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(combiner))
    return;
  allow(combiner, Flags::reassoc | Flags::contract);
  for (Value operand : combiner->getOperands())
    if (auto product = operand.getDefiningOp<arith::MulFOp>())
      allow(product, Flags::contract);
}

/// If all that the op reduces is a small window that moves over an input,
/// returns its extent in each loop, with 1 for those of the output.
std::optional<SmallVector<int64_t>> StructuredOp::findStencilWindow() {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (op.getNumDpsInits() != 1 || !maps.back().isProjectedPermutation())
    return std::nullopt;
  llvm::SmallBitVector isMoving(op.getNumLoops());
  for (AffineMap map : maps)
    for (AffineExpr subscript : map.getResults())
      for (unsigned loop : llvm::seq(op.getNumLoops()))
        if (!isa<AffineDimExpr>(subscript) && subscript.isFunctionOfDim(loop))
          isMoving.set(loop);
  SmallVector<int64_t> window(op.getNumLoops(), 1);
  int64_t numPoints = 1;
  for (auto [loop, extent] : llvm::enumerate(window)) {
    if (maps.back().isFunctionOfDim(loop))
      continue;
    extent = getConstant(extents[loop]).value_or(0);
    if (!isMoving[loop] || extent < 1 || extent > maxStencilPoints / numPoints)
      return std::nullopt;
    numPoints *= extent;
  }
  return window;
}

/// Without an update, the sum stays in a register under every schedule.
LogicalResult StructuredOp::defineStencil(ArrayRef<int64_t> window) {
  OpOperand *output = op.getDpsInitOperand(0);
  AffineMap map = op.getMatchingIndexingMap(output);
  const TensorValue &start = decomposer.lookup(output->get());
  SmallVector<int64_t> strides = computeStrides(window);
  auto body = [&](BodyBuilder &b) -> Value {
    Value partial = b.read(start, b.getPoint());
    for (int64_t step = 0; partial && step < computeProduct(window); ++step) {
      b.iteration =
          getAffineConstantExprs(delinearize(step, strides), b.getContext());
      for (auto [dim, variable] : llvm::enumerate(b.getPoint()))
        b.iteration[map.getDimPosition(dim)] = variable;
      b.forgetResultsIn(*op.getBlock());
      b.bindElement(op.getMatchingBlockArgument(output), partial);
      if (failed(bindOperands(b, op.getDpsInputOperands())))
        return nullptr;
      partial = translateResult(b, output);
      if (partial && decomposer.mayRegroup)
        allowRegrouping(partial);
    }
    return partial;
  };
  return decomposer.defineStage(op.getTiedOpResult(output), start.extents, body,
                                getDimensionNames(map));
}

LogicalResult StructuredOp::defineUpdated(AffineMap map,
                                          ArrayRef<OpOperand *> outputs) {
  auto types = llvm::map_to_vector(outputs, [&](OpOperand *output) {
    return decomposer.lookup(output->get()).element;
  });
  graph::StageOp stage = decomposer.createStage(
      op.getLoc(), getStageName(op.getTiedOpResult(outputs.front())),
      getDimensionNames(map), types);
  BodyBuilder start(decomposer, stage);
  SmallVector<Value> values;
  for (OpOperand *output : outputs)
    if (!values.emplace_back(
            start.read(decomposer.lookup(output->get()), start.getPoint())))
      return failure();
  graph::YieldOp::create(start, values);

  // A loop is pure if it is one subscript of the output, and part of no other.
  SetVector<unsigned> order;
  for (AffineExpr subscript : map.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      if (llvm::count_if(map.getResults(), [&](AffineExpr other) {
            return other.isFunctionOfDim(loop.getPosition());
          }) == 1)
        order.insert(loop.getPosition());
  SmallVector<Size> reduced;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (order.insert(loop))
      reduced.push_back(extents[loop]);
  auto names =
      llvm::map_to_vector(order, [&](unsigned loop) { return loops[loop]; });
  graph::UpdateOp update = decomposer.createUpdate(
      stage, ArrayAttr::get(op.getContext(), names), reduced);

  BodyBuilder b(decomposer, update);
  b.iteration.resize(op.getNumLoops());
  for (auto [loop, variable] : llvm::zip(order, b.getPoint()))
    b.iteration[loop] = variable;
  SmallVector<Index> target = getSubscripts(b, map);
  for (auto [output, old] :
       llvm::zip(outputs, b.readStage(stage, target).getResults()))
    b.bindElement(op.getMatchingBlockArgument(output), old);
  if (failed(bindOperands(b, op.getDpsInputOperands())))
    return failure();
  for (auto [value, output] : llvm::zip(values, outputs)) {
    value = translateResult(b, output);
    if (!value)
      return failure();
  }
  b.store(values, target);
  if (decomposer.mayRegroup && !reduced.empty())
    llvm::for_each(values, allowRegrouping);

  for (auto [position, output] : llvm::enumerate(outputs)) {
    TensorValue result;
    result.extents = decomposer.lookup(output->get()).extents;
    result.stage = stage;
    result.position = position;
    decomposer.bind(op.getTiedOpResult(output), std::move(result), op.getLoc());
  }
  return success();
}

/// A softmax from PyTorch finds the position of each maximum too, and never
/// uses it. Without that, the search is a reduction that vectors can share.
static bool isNeeded(linalg::LinalgOp op, OpOperand &output) {
  OpResult result = op.getTiedOpResult(&output);
  if (!result.use_empty() || result.getResultNumber() == 0)
    return true;
  SetVector<Value> derived;
  derived.insert(op.getMatchingBlockArgument(&output));
  for (size_t next = 0; next < derived.size(); ++next) {
    for (OpOperand &use : derived[next].getUses()) {
      Operation *user = use.getOwner();
      if (&use != op.getMatchingYieldValue(&output) &&
          (user->getNumResults() == 0 || user->getBlock() != op.getBlock()))
        return true;
      derived.insert_range(user->getResults());
    }
  }
  return false;
}

LogicalResult StructuredOp::decompose() {
  findLoopExtents();
  for (OpOperand &operand : op->getOpOperands())
    requireFit(operand);
  if (op->walk([&](cf::AssertOp assertion) -> WalkResult {
          return requireAssertion(assertion);
        }).wasInterrupted())
    return failure();

  llvm::MapVector<AffineMap, SmallVector<OpOperand *>> outputs;
  for (OpOperand &output : op.getDpsInitsMutable())
    if (isNeeded(op, output))
      outputs[op.getMatchingIndexingMap(&output)].push_back(&output);
  bool writesOnce =
      llvm::all_of(outputs.keys(), std::mem_fn(&AffineMap::isPermutation));
  if (auto window = writesOnce ? std::nullopt : findStencilWindow())
    return defineStencil(*window);
  for (auto &[map, group] : outputs) {
    if (!writesOnce && failed(defineUpdated(map, group)))
      return failure();
    for (OpOperand *output : group)
      if (writesOnce && failed(definePure(output)))
        return failure();
  }
  return success();
}

std::optional<LogicalResult> weft::decomposeLinalgOp(Decomposer &decomposer,
                                                     Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return std::nullopt;
  if (!llvm::all_of(op->getOperandTypes(), [](Type type) {
        return isa<TensorType>(type) || getStoredType(type);
      }))
    return refuse(op) << ": its operands must be tensors or plain scalars";
  for (AffineMap map : structured.getIndexingMapsArray())
    for (AffineExpr subscript : map.getResults())
      if (!subscript.isPureAffine())
        return refuse(op) << ": the indexing map " << AffineMapAttr::get(map)
                          << " is not affine";

  if (auto fill = dyn_cast<linalg::FillOp>(op);
      fill && fill.value().getType() == getElementTypeOrSelf(fill.output())) {
    TensorValue value;
    value.extents = decomposer.lookup(fill.output()).extents;
    value.splat = fill.value();
    decomposer.bind(fill.result(), std::move(value), op->getLoc());
    return success();
  }
  FailureOr<ArrayAttr> loops = getLoopNames(op, structured.getNumLoops());
  if (failed(loops))
    return failure();
  return StructuredOp(decomposer, structured, *loops).decompose();
}
