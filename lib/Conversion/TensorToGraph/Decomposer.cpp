//===- Decomposer.cpp - The stages behind tensor ops ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decomposer.h"

#include "BodyBuilder.h"
#include "StageNames.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::weft;
using graph::Nodes;

InFlightDiagnostic weft::refuse(Operation *op) {
  return emitError(op->getLoc())
         << "Weft cannot take this '" << op->getName() << "'";
}

Type weft::getStoredType(Type type) {
  if (type.isIndex())
    return IntegerType::get(type.getContext(), 64);
  type = graph::getSignlessType(type);
  return graph::isValueType(type) ? type : Type();
}

bool weft::isSupportedTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding() &&
         getStoredType(tensor.getElementType());
}

RankedTensorType weft::getNodeType(const TensorValue &value) {
  auto shape = llvm::map_to_vector(value.extents, [](Size extent) {
    return getConstant(extent) >= 0 ? *getConstant(extent)
                                    : ShapedType::kDynamic;
  });
  return RankedTensorType::get(shape, value.element);
}

Decomposer::Decomposer(graph::GraphOp graph)
    : sizes(graph.getContext()), names(graph), builder(graph.getContext()),
      guard(sizes.get(1)) {}

void Decomposer::start(graph::ComputeOp compute, bool regroups) {
  builder.setInsertionPoint(compute);
  mayRegroup = regroups;
  current = compute;
  requirements.clear();
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

void Decomposer::bind(Value tensor, TensorValue value, Location loc) {
  auto type = cast<RankedTensorType>(tensor.getType());
  for (auto [dim, extent] : llvm::enumerate(value.extents)) {
    if (type.isDynamicDim(dim))
      continue;
    Size declared = sizes.get(type.getDimSize(dim));
    requireEqual(loc, extent, declared, "dimension " + Twine(dim));
    extent = declared;
  }
  value.element = getStoredType(type.getElementType());
  tensors[tensor] = &storage.emplace_back(std::move(value));
}

TensorValue Decomposer::describeNode(Operation *node, RankedTensorType type) {
  TensorValue value;
  value.tensor = Nodes::getRef(node);
  for (auto [dim, extent] : llvm::enumerate(type.getShape()))
    value.extents.push_back(
        ShapedType::isDynamic(extent)
            ? sizes.getSymbol(graph::ExtentAtomAttr::get(value.tensor, dim))
            : sizes.get(extent));
  if (isa<graph::CarryOp>(node))
    carries.insert(value.tensor);
  if (isa<graph::PlaceholderOp, graph::LoopOp, graph::CarryOp>(node) &&
      type.getRank() == 0 && type.getElementType().isSignlessInteger())
    parameters[value.tensor] = type.getElementType();
  return value;
}

TensorValue Decomposer::createConstant(Location loc, const Twine &name,
                                       ElementsAttr elements) {
  TensorValue value;
  value.element = elements.getElementType();
  value.elements = dyn_cast<DenseElementsAttr>(elements);
  for (int64_t extent : elements.getShapedType().getShape())
    value.extents.push_back(sizes.get(extent));
  if (value.elements && elements.isSplat() && !elements.empty())
    value.splat = value.elements.getSplatValue<Attribute>();
  else
    value.tensor = Nodes::getRef(graph::ConstantOp::create(
        builder, loc, names.take(name), elements, /*after=*/nullptr));
  return value;
}

graph::StageOp Decomposer::createStage(Location loc, const Twine &name,
                                       ArrayAttr loops, TypeRange types) {
  auto stage =
      graph::StageOp::create(builder, loc, names.take(name), loops, types);
  definitions[Nodes::getRef(stage)].push_back(stage);
  return stage;
}

SmallVector<Size> Decomposer::clampExtents(ArrayRef<Size> extents) {
  return llvm::map_to_vector(extents, [&](Size extent) {
    return hasDoubts ? sizes.max(extent, sizes.get(0)) : extent;
  });
}

graph::UpdateOp Decomposer::createUpdate(graph::StageOp stage, ArrayAttr loops,
                                         ArrayRef<Size> extents) {
  SmallVector<Size> zeros(extents.size(), sizes.get(0));
  auto update = graph::UpdateOp::create(
      builder, stage.getLoc(), names.take(stage.getSymName() + "_update"),
      Nodes::getRef(stage), loops, sizes.toExtents(zeros),
      sizes.toExtents(clampExtents(extents)));
  definitions[Nodes::getRef(stage)].push_back(update);
  return update;
}

SmallVector<Operation *> Decomposer::getDefinitions() const {
  SmallVector<Operation *> all;
  for (const auto &[name, ofStage] : definitions)
    llvm::append_range(all, ofStage);
  return all;
}

LogicalResult Decomposer::defineStage(OpResult result, ArrayRef<Size> extents,
                                      function_ref<Value(BodyBuilder &)> body,
                                      ArrayAttr loops) {
  Operation *op = result.getOwner();
  if (!loops)
    loops = getLoopNames(op, extents.size()).value_or(nullptr);
  if (!loops)
    return failure();
  TensorValue value;
  value.extents.assign(extents);
  value.element = getStoredType(getElementTypeOrSelf(result));
  value.stage =
      createStage(op->getLoc(), getStageName(result), loops, value.element);
  BodyBuilder b(*this, value.stage);
  Value element = b.convert(body(b), value.element);
  if (!element)
    return failure();
  graph::YieldOp::create(b, element);
  bind(result, std::move(value), op->getLoc());
  return success();
}

LogicalResult Decomposer::ensureOwnStage(TensorValue &value, Location loc,
                                         const Twine &name) {
  if (value.stage && value.stage.getValueTypes().size() == 1)
    return success();
  graph::StageOp stage = createStage(
      loc, name, getDefaultLoopNames(builder.getContext(), value.getRank()),
      value.element);
  BodyBuilder b(*this, stage);
  Value element = b.read(value, b.getPoint());
  if (!element)
    return failure();
  graph::YieldOp::create(b, element);
  value.stage = stage;
  value.position = 0;
  return success();
}

LogicalResult Decomposer::ensureTensor(TensorValue &value, Location loc) {
  if (value.tensor)
    return success();
  std::string name = value.stage ? value.stage.getSymName().str() : "splat";
  if (failed(ensureOwnStage(value, loc, name)))
    return failure();
  value.tensor = Nodes::getRef(graph::RealizeOp::create(
      builder, loc, names.take(name + "_tensor"), Nodes::getRef(value.stage),
      sizes.toExtents(clampExtents(value.extents)),
      TypeAttr::get(getNodeType(value)),
      /*after=*/nullptr));
  return success();
}

LogicalResult Decomposer::store(TensorValue &value, Location loc) {
  if (failed(ensureTensor(value, loc)))
    return failure();
  value.stage = nullptr;
  value.splat = nullptr;
  return success();
}

void Decomposer::tolerateOverrun(graph::StageOp stage) {
  SmallVector<Attribute> pending = {Nodes::getRef(stage)};
  while (!pending.empty()) {
    Attribute name = pending.pop_back_val();
    if (!tolerant.insert(name).second)
      continue;
    for (Operation *definition : definitions.at(name))
      definition->walk([&](graph::AtOp read) {
        if (definitions.contains(read.getSourceAttr()))
          pending.push_back(read.getSourceAttr());
        else if (!read.getChecked() && !read.getFill() &&
                 read.getMap().getNumResults() != 0)
          read.setFillAttr(builder.getZeroAttr(read.getType(0)));
      });
  }
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// Returns `value` with dense, stored elements, or null after an error.
static ElementsAttr toStored(Operation *op, ElementsAttr value) {
  ShapedType type = value.getShapedType();
  ShapedType stored = type.clone(getStoredType(type.getElementType()));
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value))
    return DenseElementsAttr::getFromRawBuffer(stored, dense.getRawData());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    int64_t needed = type.getNumElements() *
                     llvm::divideCeil(stored.getElementTypeBitWidth(), 8);
    if (!blob || int64_t(blob->getData().size()) != needed) {
      refuse(op) << ": the resource '" << resource.getRawHandle().getKey()
                 << "' holds " << (blob ? blob->getData().size() : 0)
                 << " bytes, but " << type << " needs " << needed;
      return nullptr;
    }
    // A resource has a byte for each `i1`, and a dense attribute a bit.
    if (stored.getElementType().isInteger(1))
      return DenseElementsAttr::get(
          stored, ArrayRef(llvm::map_to_vector(
                      blob->getData(), [](char byte) { return byte != 0; })));
    // Only a small one can hold sizes, and copying weights takes long.
    constexpr int64_t maxCopiedBytes = 4096;
    if (needed > maxCopiedBytes)
      return DenseResourceElementsAttr::get(stored, resource.getRawHandle());
    return DenseElementsAttr::getFromRawBuffer(stored, blob->getData());
  }
  if (auto elements = value.tryGetValues<Attribute>())
    return toStored(op,
                    DenseElementsAttr::get(type, llvm::to_vector(*elements)));
  refuse(op) << ": its elements cannot be read";
  return nullptr;
}

LogicalResult Decomposer::decomposeConstant(arith::ConstantOp op) {
  ElementsAttr elements = toStored(op, cast<ElementsAttr>(op.getValue()));
  if (!elements)
    return failure();
  bind(op, createConstant(op.getLoc(), getStageName(op), elements),
       op.getLoc());
  return success();
}

LogicalResult Decomposer::decomposeElementwise(Operation *op) {
  std::optional<SmallVector<Size>> extents;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    if (!extents)
      extents = lookup(operand.get()).extents;
    requireExtents(operand, *extents);
  }
  for (OpResult result : op->getResults()) {
    auto body = [&](BodyBuilder &b) -> Value {
      SmallVector<Value> operands;
      for (Value operand : op->getOperands()) {
        Value scalar = isa<TensorType>(operand.getType())
                           ? b.convert(b.read(lookup(operand), b.getPoint()),
                                       getElementTypeOrSelf(operand))
                           : b.translate(operand);
        if (!operands.emplace_back(scalar))
          return nullptr;
      }
      return b.cloneAsScalar(op, operands)->getResult(result.getResultNumber());
    };
    if (failed(defineStage(result, *extents, body)))
      return failure();
  }
  return success();
}

/// Both sides are computed, and each element is selected from them.
LogicalResult Decomposer::decomposeBranch(Operation *op) {
  auto branch = cast<scf::IfOp>(op);
  Size condition = findSize(branch.getCondition());
  for (Region *side : {&branch.getThenRegion(), &branch.getElseRegion()}) {
    Size isTaken = !condition                        ? guard
                   : side == &branch.getThenRegion() ? condition
                                                     : 1 - condition;
    llvm::SaveAndRestore guarded(guard, sizes.min(guard, isTaken));
    llvm::SaveAndRestore onData(dependsOnData, dependsOnData || !condition);
    llvm::SaveAndRestore doubtful(isDoubtful);
    if (!side->empty() && failed(decompose(side->front())))
      return failure();
  }
  current = op;
  for (OpResult result : op->getResults()) {
    if (!isa<TensorType>(result.getType()))
      continue;
    TensorValue &ifTrue =
        lookup(branch.thenYield().getOperand(result.getResultNumber()));
    TensorValue &ifFalse =
        lookup(branch.elseYield().getOperand(result.getResultNumber()));
    SmallVector<Size> extents = ifTrue.extents;
    if (extents != ifFalse.extents && !condition)
      return refuse(op) << ": the shape of its result depends on data";
    for (auto [extent, other] : llvm::zip(extents, ifFalse.extents))
      if (extent != other)
        extent = sizes.select(condition, extent, other);
    auto body = [&](BodyBuilder &b) -> Value {
      auto readSide = [&](const TensorValue &side) {
        if (side.stage && condition)
          tolerateOverrun(side.stage);
        return b.readClamped(side, b.getPoint(), [&](unsigned dim) {
          return side.extents[dim] != extents[dim];
        });
      };
      Value isTrue = b.translate(branch.getCondition());
      Value first = readSide(ifTrue);
      return isTrue ? b.select(isTrue, first, readSide(ifFalse)) : nullptr;
    };
    if (failed(defineStage(result, extents, body)))
      return failure();
  }
  return success();
}

LogicalResult Decomposer::decomposeAssertion(Operation *op) {
  auto assertion = cast<cf::AssertOp>(op);
  Size condition = findSize(assertion.getArg());
  if (!condition)
    return requireOfData(op, assertion.getMsg(), {}, [&](BodyBuilder &b) {
      return b.translate(assertion.getArg());
    });
  require(op->getLoc(), condition - 1,
          {("a shape breaks the assertion: " + assertion.getMsg()).str()});
  return success();
}

LogicalResult Decomposer::decompose(Operation *op) {
  current = op;
  if (isa<cf::AssertOp>(op))
    return decomposeAssertion(op);
  for (Type type : op->getResultTypes())
    if (isa<TensorType>(type) && !isSupportedTensor(type))
      return refuse(op) << ": it gives the type " << type;
  if (failed(verifyNameAttributes(op)))
    return failure();
  if (isa<scf::IfOp>(op))
    return decomposeBranch(op);
  if (isa<scf::ForOp, scf::WhileOp>(op))
    return isScalarLoop(op) ? decomposeScalarLoop(op)
                            : decomposeLoop(cast<LoopLikeOpInterface>(op));

  if (llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>)) {
    if (!isMemoryEffectFree(op) || op->getNumRegions() != 0)
      return refuse(op);
    for (Value result : op->getResults())
      evaluate(result);
    return success();
  }
  // A body has no place for a tensor or for a side effect.
  WalkResult misfits = op->walk([&](Operation *inner) -> WalkResult {
    if (inner != op &&
        llvm::any_of(inner->getResultTypes(), llvm::IsaPred<TensorType>))
      return refuse(inner) << ": it makes a tensor inside the body of '"
                           << op->getName() << "'";
    if (inner == op || inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        isMemoryEffectFree(inner) ||
        (isa<cf::AssertOp>(inner) && isa<linalg::LinalgOp>(op)))
      return WalkResult::advance();
    return refuse(inner);
  });
  if (misfits.wasInterrupted())
    return failure();

  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return decomposeConstant(constant);
  if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return decomposeElementwise(op);
  for (auto decomposeKind :
       {decomposeLinalgOp, decomposeTensorOp, decomposeReshape, decomposeGather,
        decomposeTiling, decomposeTMTensorOp, decomposeWinograd})
    if (std::optional<LogicalResult> result = decomposeKind(*this, op))
      return *result;
  return refuse(op);
}

LogicalResult Decomposer::decompose(Block &block) {
  // After an error the rest is tried too, so that one run lists all that is
  // amiss.
  constexpr size_t maxErrors = 20;
  size_t numErrors = 0;
  for (Operation &op : block.without_terminator()) {
    bool isLost = !lost.empty() &&
                  op.walk([&](Operation *inner) {
                      return llvm::any_of(inner->getOperands(),
                                          [&](Value operand) {
                                            return lost.contains(operand);
                                          })
                                 ? WalkResult::interrupt()
                                 : WalkResult::advance();
                    }).wasInterrupted();
    if (!isLost && succeeded(decompose(&op)) &&
        !std::exchange(hasFailed, false))
      continue;
    if (!isLost && ++numErrors == maxErrors)
      break;
    for (Value result : op.getResults()) {
      auto type = dyn_cast<RankedTensorType>(result.getType());
      if (!type || !type.hasStaticShape() || !isSupportedTensor(type)) {
        lost.insert(result);
        continue;
      }
      TensorValue zeros;
      for (int64_t extent : type.getShape())
        zeros.extents.push_back(sizes.get(extent));
      bind(result, std::move(zeros), op.getLoc());
    }
  }
  return success(numErrors == 0);
}
