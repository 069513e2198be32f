//===- Loops.cpp - A builder of linalg.generic ops ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"

#include "Dialect/Graph/GraphOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

TypedAttr tensorflow::getIdentity(Reduction reduction, Type type,
                                  bool isUnsigned) {
  if (reduction == Reduction::Sum || reduction == Reduction::Product)
    return Scalar(reduction == Reduction::Sum ? 0 : 1).getAttr(type);
  bool isLeast = reduction == Reduction::Max;
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type,
                          APFloat::getInf(real.getFloatSemantics(), isLeast));
  unsigned width = type.getIntOrFloatBitWidth();
  return IntegerAttr::get(type, isLeast
                                    ? APSInt::getMinValue(width, isUnsigned)
                                    : APSInt::getMaxValue(width, isUnsigned));
}

static Scalar combine(Reduction reduction, Scalar total, Scalar term) {
  bool isCondition = term.getType().isInteger(1);
  switch (reduction) {
  case Reduction::Sum:
    return total + term;
  case Reduction::Product:
    return total * term;
  case Reduction::Min:
    return isCondition ? total & term : min(total, term);
  case Reduction::Max:
    return isCondition ? total | term : max(total, term);
  }
  llvm_unreachable("unknown reduction");
}

static Value createEmpty(OpContext &op, ArrayRef<int64_t> shape, Type type) {
  if (!op.hasFailed())
    (void)op.checkShape(shape); // The node fails by the report alone.
  return tensor::EmptyOp::create(op, shape, type);
}

Tensor tensorflow::fill(OpContext &op, ArrayRef<int64_t> shape,
                        TypedAttr element, bool isUnsigned) {
  Value empty = createEmpty(op, shape, element.getType());
  Value scalar = arith::ConstantOp::create(op, element);
  return {linalg::FillOp::create(op, scalar, empty).result(), isUnsigned};
}

//===----------------------------------------------------------------------===//
// Loops and reads
//===----------------------------------------------------------------------===//

static Value crop(OpContext &op, Tensor tensor, ArrayRef<int64_t> shape) {
  // Where a loop is empty, no op is built.
  if (tensor.getShape() == shape || llvm::is_contained(shape, 0))
    return tensor;
  return tensor::ExtractSliceOp::create(
      op, tensor.getType().clone(shape), tensor,
      getAsIndexOpFoldResult(op.getContext(), shape));
}

Loops::Loops(OpContext &op, StringRef part)
    : op(op), part(part), body(op.getLoc(), op.getContext()) {
  body.setInsertionPointToEnd(&region.emplaceBlock());
}

AffineExpr Loops::add(int64_t extent, StringRef name, bool isParallel) {
  unsigned position = loops.size();
  loops.push_back({extent,
                   name.empty() ? "d" + std::to_string(position) : name.str(),
                   isParallel});
  return op.getAffineDimExpr(position);
}

AffineExpr Loops::parallel(int64_t extent, StringRef name) {
  return add(extent, name, /*isParallel=*/true);
}

AffineExpr Loops::reduction(int64_t extent, StringRef name) {
  return add(extent, name, /*isParallel=*/false);
}

Subscripts Loops::parallel(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector(shape,
                             [&](int64_t extent) { return parallel(extent); });
}

AffineExpr Loops::constant(int64_t subscript) {
  return op.getAffineConstantExpr(subscript);
}

Scalar Loops::read(Tensor tensor, ArrayRef<AffineExpr> subscripts) {
  // A loop that is a subscript by itself must span its whole dimension.
  Shape shape(tensor.getShape());
  for (auto [subscript, extent] : llvm::zip(subscripts, shape))
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      extent = std::min(extent, loops[loop.getPosition()].extent);
  inputs.push_back(crop(op, tensor, shape));
  accesses.emplace_back(subscripts);
  return Scalar(region.addArgument(tensor.getElementType(), op.getLoc()),
                tensor.isUnsigned());
}

Scalar Loops::readBroadcast(Tensor tensor, ArrayRef<AffineExpr> point) {
  Subscripts subscripts(point.take_back(tensor.getRank()));
  for (auto [subscript, extent] : llvm::zip(subscripts, tensor.getShape()))
    if (extent == 1)
      subscript = constant(0);
  return read(tensor, subscripts);
}

Scalar Loops::readChecked(Tensor tensor, ArrayRef<Scalar> subscripts) {
  SmallVector<Value> indices;
  for (Scalar subscript : subscripts)
    indices.push_back(arith::IndexCastOp::create(
        body, body.getIndexType(),
        subscript.cast(body.getI64Type()).getValue()));
  return Scalar(tensor::ExtractOp::create(body, tensor, indices),
                tensor.isUnsigned());
}

Scalar Loops::index(AffineExpr subscript) {
  auto map = AffineMap::get(loops.size(), 0, subscript);
  SmallVector<Value> variables;
  for (unsigned loop : llvm::seq(map.getNumDims()))
    if (subscript.isFunctionOfDim(loop))
      variables.push_back(linalg::IndexOp::create(body, loop));
  Value value = isa<AffineDimExpr>(subscript)
                    ? variables.front()
                    : affine::AffineApplyOp::create(
                          body, compressUnusedDims(map), variables)
                          .getResult();
  return Scalar(arith::IndexCastOp::create(body, body.getI64Type(), value));
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

Shape Loops::getResultShape() const {
  Shape shape;
  for (const Loop &loop : loops)
    if (loop.isParallel)
      shape.push_back(loop.extent);
  return shape;
}

Tensor Loops::build(Tensor start, function_ref<Scalar(Scalar)> revise) {
  if (llvm::any_of(loops, [](const Loop &loop) { return loop.extent == 0; }))
    return start;

  Subscripts target;
  SmallVector<utils::IteratorType> kinds;
  SmallVector<StringRef> names;
  for (auto [position, loop] : llvm::enumerate(loops)) {
    AffineExpr variable = op.getAffineDimExpr(position);
    names.push_back(loop.name);
    kinds.push_back(loop.isParallel ? utils::IteratorType::parallel
                                    : utils::IteratorType::reduction);
    // A loop takes its extent from an operand, as a pooling window's does.
    if (loop.isParallel)
      target.push_back(variable);
    else if (llvm::none_of(accesses, [&](ArrayRef<AffineExpr> access) {
               return llvm::is_contained(access, variable);
             }))
      read(createEmpty(op, loop.extent, op.getI1Type()), variable);
  }
  Scalar old = read(start, target);
  linalg::YieldOp::create(body, revise(old).getValue());

  auto maps = llvm::map_to_vector(accesses, [&](ArrayRef<AffineExpr> access) {
    return AffineMap::get(loops.size(), 0, access, op.getContext());
  });
  auto generic = linalg::GenericOp::create(op, start.getType(),
                                           ValueRange(inputs).drop_back(),
                                           inputs.back(), maps, kinds);
  generic.getRegion().takeBody(region);
  if (!part.empty())
    generic->setDiscardableAttr(
        graph::GraphDialect::NameAttrHelper::getNameStr(),
        op.getStringAttr(op.getNodeName() + "/" + part));
  if (llvm::any_of(llvm::enumerate(names), [](auto name) {
        return name.value() != "d" + std::to_string(name.index());
      }))
    generic->setDiscardableAttr(
        graph::GraphDialect::LoopsAttrHelper::getNameStr(),
        op.getStrArrayAttr(names));
  return {generic.getResult(0), start.isUnsigned()};
}

Tensor Loops::yield(Scalar element) {
  Tensor empty(createEmpty(op, getResultShape(), element.getType()),
               element.isUnsigned());
  return build(empty, [&](Scalar) { return element; });
}

/// The error of a sum grows with its length, in whatever order a schedule adds.
/// Products have mixed signs as a rule, and much more speed to lose.
bool Loops::isTooLongForFloats(Scalar term) const {
  constexpr int64_t maxTerms = 128, maxProducts = 1 << 15;
  Shape extents;
  for (const Loop &loop : loops)
    if (!loop.isParallel)
      extents.push_back(loop.extent);
  bool isProduct = term.getValue().getDefiningOp<arith::MulFOp>();
  return term.getType().isF32() &&
         countElements(extents) > (isProduct ? maxProducts : maxTerms);
}

Tensor Loops::reduce(Reduction reduction, Scalar term) {
  if (llvm::all_of(loops, [](const Loop &loop) { return loop.isParallel; }))
    return yield(term);
  bool isWidened = reduction == Reduction::Sum && isTooLongForFloats(term);
  if (isWidened)
    term = term.cast(op.getF64Type());
  TypedAttr identity =
      getIdentity(reduction, term.getType(), term.isUnsigned());
  Tensor result =
      build(fill(op, getResultShape(), identity, term.isUnsigned()),
            [&](Scalar total) { return combine(reduction, total, term); });
  if (!isWidened)
    return result;

  Loops rounding(op, part.empty() ? "rounded" : part + "_rounded");
  Subscripts point;
  for (const Loop &loop : loops)
    if (loop.isParallel)
      point.push_back(rounding.parallel(loop.extent));
  return rounding.yield(rounding.read(result, point).cast(op.getF32Type()));
}
