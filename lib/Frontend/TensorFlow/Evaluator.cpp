//===- Evaluator.cpp - Runs the body of a small compute -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shape arithmetic is folded by running the IR that its ops import to, so no op
// is written twice. Scalar ops are left to their own folders.
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"

#include "Tensors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

using Point = ArrayRef<int64_t>;

/// Returns null outside the tensor.
static Attribute getElement(DenseElementsAttr tensor, Point point) {
  for (auto [index, extent] : llvm::zip(point, tensor.getType().getShape()))
    if (index < 0 || index >= extent)
      return nullptr;
  return tensor.getValues<Attribute>()[linearize(
      point, computeStrides(tensor.getType().getShape()))];
}

/// Folds a scalar copy of an elementwise op, which may change it in place.
static Attribute foldScalar(Operation *op, ArrayRef<Attribute> operands) {
  Block scratch;
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : op->getOperands())
    state.addOperands(
        scratch.addArgument(getElementTypeOrSelf(operand), op->getLoc()));
  state.addTypes(getElementTypeOrSelf(op->getResult(0)));
  state.addAttributes(op->getAttrs());
  Operation *copy = Operation::create(state);
  scratch.push_back(copy);

  SmallVector<OpFoldResult> results;
  if (failed(copy->fold(operands, results)) || results.empty())
    return nullptr;
  if (auto value = dyn_cast<Value>(results.front())) {
    auto argument = dyn_cast<BlockArgument>(value);
    return argument ? operands[argument.getArgNumber()] : nullptr;
  }
  auto result = cast<Attribute>(results.front());
  return isa<IntegerAttr, FloatAttr>(result) ? result : nullptr;
}

namespace {
/// A null attribute stands for failure throughout.
class Evaluator {
public:
  /// Returns the operands of the terminator.
  FailureOr<SmallVector<Attribute>> run(Block &block,
                                        ArrayRef<Attribute> arguments);

private:
  LogicalResult run(Operation *op);
  LogicalResult run(linalg::LinalgOp op);
  Attribute evaluate(Operation *op);
  Attribute evaluateElementwise(Operation *op);
  Attribute evaluate(tensor::ConcatOp op);
  Attribute evaluate(tensor::PadOp op);
  Attribute evaluate(tensor::ExtractSliceOp op);
  Attribute evaluate(tensor::InsertSliceOp op);

  /// The result of `op`, from a function of its coordinates.
  Attribute generate(Operation *op, function_ref<Attribute(Point)> element);
  /// What the body of `op` yields for these coordinates.
  Attribute runBodyAt(Operation *op, Point point);

  DenseElementsAttr getTensor(Value value) const {
    return cast<DenseElementsAttr>(values.at(value));
  }
  SmallVector<Attribute> getAll(ValueRange range) const {
    return llvm::map_to_vector(range, [&](Value v) { return values.at(v); });
  }
  SmallVector<int64_t> getInts(ArrayRef<OpFoldResult> range) const {
    return llvm::map_to_vector(range, [&](OpFoldResult index) {
      auto value = dyn_cast<Value>(index);
      return cast<IntegerAttr>(value ? values.at(value)
                                     : cast<Attribute>(index))
          .getInt();
    });
  }

  DenseMap<Value, Attribute> values;
  /// The iteration of the enclosing linalg op.
  Point iteration;
  int64_t stepsLeft = 16 * maxEvaluatedElements;
};
} // namespace

Attribute Evaluator::generate(Operation *op,
                              function_ref<Attribute(Point)> element) {
  auto type = getSignless(cast<RankedTensorType>(op->getResultTypes().front()));
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<Attribute> elements;
  for (int64_t i = 0; i < type.getNumElements(); ++i)
    if (!elements.emplace_back(element(delinearize(i, strides))))
      return nullptr;
  return DenseElementsAttr::get(type, elements);
}

Attribute Evaluator::runBodyAt(Operation *op, Point point) {
  auto yielded =
      run(op->getRegion(0).front(),
          Builder(op->getContext()).getIndexArrayAttr(point).getValue());
  return succeeded(yielded) ? yielded->front() : nullptr;
}

Attribute Evaluator::evaluateElementwise(Operation *op) {
  SmallVector<Attribute> operands = getAll(op->getOperands());
  if (!isa<TensorType>(op->getResultTypes().front()))
    return foldScalar(op, operands);
  return generate(op, [&](Point point) {
    return foldScalar(op, llvm::map_to_vector(operands, [&](Attribute operand) {
                        auto tensor = dyn_cast<DenseElementsAttr>(operand);
                        return tensor ? getElement(tensor, point) : operand;
                      }));
  });
}

Attribute Evaluator::evaluate(tensor::ConcatOp op) {
  return generate(op, [&](Point point) -> Attribute {
    SmallVector<int64_t> within(point);
    for (Value input : op.getInputs()) {
      if (Attribute element = getElement(getTensor(input), within))
        return element;
      within[op.getDim()] -= getTensor(input).getType().getDimSize(op.getDim());
    }
    return nullptr;
  });
}

Attribute Evaluator::evaluate(tensor::PadOp op) {
  return generate(op, [&](Point point) {
    SmallVector<int64_t> within = getInts(op.getMixedLowPad());
    for (auto [index, outer] : llvm::zip(within, point))
      index = outer - index;
    Attribute element = getElement(getTensor(op.getSource()), within);
    return element ? element : runBodyAt(op, point);
  });
}

Attribute Evaluator::evaluate(tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  return generate(op, [&](Point point) {
    SmallVector<int64_t> source = getInts(op.getMixedOffsets());
    for (auto [dim, stride] : llvm::enumerate(getInts(op.getMixedStrides())))
      if (!dropped[dim])
        source[dim] += point.consume_front() * stride;
    return getElement(getTensor(op.getSource()), source);
  });
}

Attribute Evaluator::evaluate(tensor::InsertSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> offsets = getInts(op.getMixedOffsets());
  SmallVector<int64_t> strides = getInts(op.getMixedStrides());
  return generate(op, [&](Point point) {
    SmallVector<int64_t> source;
    bool isOnGrid = true;
    for (auto [dim, index, offset, stride] :
         llvm::enumerate(point, offsets, strides)) {
      bool isFixed = dropped[dim] || stride == 0;
      isOnGrid &= isFixed ? index == offset : (index - offset) % stride == 0;
      if (!dropped[dim])
        source.push_back(isFixed ? 0 : (index - offset) / stride);
    }
    Attribute inserted =
        isOnGrid ? getElement(getTensor(op.getSource()), source) : nullptr;
    return inserted ? inserted : getElement(getTensor(op.getDest()), point);
  });
}

Attribute Evaluator::evaluate(Operation *op) {
  Builder builder(op->getContext());
  return TypeSwitch<Operation *, Attribute>(op)
      .Case([&](arith::ConstantOp constant) { return constant.getValue(); })
      .Case([&](linalg::IndexOp index) {
        return builder.getIndexAttr(iteration[index.getDim()]);
      })
      .Case([&](tensor::EmptyOp empty) {
        return builder.getZeroAttr(empty.getType());
      })
      .Case([&](tensor::SplatOp splat) {
        return generate(op, [&](Point) { return values.at(splat.getInput()); });
      })
      .Case([&](tensor::FromElementsOp list) {
        return DenseElementsAttr::get(list.getType(),
                                      getAll(list.getElements()));
      })
      .Case([&](tensor::GenerateOp) {
        return generate(op, [&](Point point) { return runBodyAt(op, point); });
      })
      .Case([&](tensor::ExtractOp extract) {
        return getElement(getTensor(extract.getTensor()),
                          getInts(getAsOpFoldResult(extract.getIndices())));
      })
      .Case<tensor::BitcastOp, tensor::CastOp, tensor::CollapseShapeOp,
            tensor::ExpandShapeOp, tensor::ReshapeOp>([&](auto) {
        auto type =
            getSignless(cast<RankedTensorType>(op->getResultTypes()[0]));
        return getTensor(op->getOperand(0))
            .bitcast(type.getElementType())
            .reshape(type);
      })
      .Case<tensor::ConcatOp, tensor::PadOp, tensor::ExtractSliceOp,
            tensor::InsertSliceOp>([&](auto known) { return evaluate(known); })
      .Default([&](Operation *) {
        bool isScalar =
            llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>);
        return op->getNumRegions() == 0 &&
                       (isScalar || op->hasTrait<OpTrait::Elementwise>())
                   ? evaluateElementwise(op)
                   : nullptr;
      });
}

LogicalResult Evaluator::run(linalg::LinalgOp op) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  if (failed(checkShape(extents, /*emitError=*/nullptr)))
    return failure();
  SmallVector<SmallVector<Attribute>> outputs;
  for (Value init : op.getDpsInits())
    outputs.emplace_back(getTensor(init).getValues<Attribute>());

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> strides = computeStrides(extents);
  for (int64_t i = 0, end = computeProduct(extents); i < end; ++i) {
    SmallVector<int64_t> point = delinearize(i, strides);
    SmallVector<Attribute> arguments;
    SmallVector<Attribute *> targets;
    for (auto [operand, map] : llvm::zip(op->getOpOperands(), maps)) {
      Attribute element = values.at(operand.get());
      SmallVector<int64_t> index = map.compose(point);
      if (auto tensor = dyn_cast<DenseElementsAttr>(element))
        element = getElement(tensor, index);
      if (!element)
        return failure();
      if (op.isDpsInit(&operand)) {
        int64_t flat = linearize(index, computeStrides(op.getShape(&operand)));
        element = *targets.emplace_back(&outputs[targets.size()][flat]);
      }
      arguments.push_back(element);
    }
    llvm::SaveAndRestore<Point> within(iteration, point);
    FailureOr<SmallVector<Attribute>> yielded = run(*op.getBlock(), arguments);
    if (failed(yielded))
      return failure();
    for (auto [target, element] : llvm::zip(targets, *yielded))
      *target = element;
  }
  for (auto [result, elements] : llvm::zip(op->getResults(), outputs))
    values[result] =
        DenseElementsAttr::get(cast<ShapedType>(result.getType()), elements);
  return success();
}

LogicalResult Evaluator::run(Operation *op) {
  for (Type type : op->getResultTypes())
    if (auto tensor = dyn_cast<TensorType>(type);
        tensor && (!tensor.hasStaticShape() ||
                   tensor.getNumElements() > maxEvaluatedElements))
      return failure();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return run(structured);
  Attribute result = op->getNumResults() == 1 ? evaluate(op) : nullptr;
  if (result)
    values[op->getResult(0)] = result;
  return success(result != nullptr);
}

FailureOr<SmallVector<Attribute>>
Evaluator::run(Block &block, ArrayRef<Attribute> arguments) {
  stepsLeft -= int64_t(block.getOperations().size());
  if (stepsLeft < 0)
    return failure();
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments))
    values[argument] = value;
  for (Operation &op : block.without_terminator())
    if (failed(run(&op)))
      return failure();
  return getAll(block.back().getOperands());
}

FailureOr<SmallVector<DenseElementsAttr>>
weft::tensorflow::evaluate(Block &body, ArrayRef<DenseElementsAttr> arguments) {
  auto results =
      Evaluator().run(body, llvm::to_vector_of<Attribute>(arguments));
  if (failed(results))
    return failure();
  return llvm::map_to_vector(*results, llvm::CastTo<DenseElementsAttr>);
}
