//===- GraphOps.cpp - Builders and local verifiers of graph ops -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These verifiers look at one op. GraphVerifier.cpp checks what the ops name.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/GraphOps.h"

#include "mlir/Transforms/RegionUtils.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static constexpr llvm::StringLiteral valueTypeList =
    "i1, i8, i16, i32, i64, f16, bf16, f32 and f64";

bool graph::isValueType(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

Type graph::getSignlessType(Type elementType) {
  if (auto integer = dyn_cast<IntegerType>(elementType))
    return IntegerType::get(integer.getContext(), integer.getWidth());
  return elementType;
}

static LogicalResult verifyTensorType(Location loc, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding())
    return emitError(loc) << "expected a ranked tensor type without an "
                             "encoding, but got "
                          << type;
  Type element = tensor.getElementType();
  if (element.isSignedInteger() || element.isUnsignedInteger(1) ||
      !isValueType(getSignlessType(element)))
    return emitError(loc) << "a tensor cannot have the element type " << element
                          << "; the types are ui8 to ui64, " << valueTypeList;
  return success();
}

//===----------------------------------------------------------------------===//
// Tensor nodes and entries
//===----------------------------------------------------------------------===//

ArrayAttr graph::getAfterList(Operation *node) {
  auto ordered = dyn_cast<OrderedOpInterface>(node);
  return ordered ? ordered.getAfterAttr() : nullptr;
}

LogicalResult ConstantOp::verify() {
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(getValue()))
    return mlir::emitError(getLoc(), "a constant must be a 'dense<...>' tensor "
                                     "of numbers");
  ShapedType type = getValue().getShapedType();
  if (failed(verifyTensorType(getLoc(), type)))
    return failure();
  auto resource = dyn_cast<DenseResourceElementsAttr>(getValue());
  if (!resource)
    return success();
  if (type.getElementType().isInteger(1) || type.getRank() == 0 ||
      !type.hasStaticShape())
    return mlir::emitError(getLoc(), "a constant of the type ")
           << type << " cannot be a resource; write it as 'dense<...>'";
  int64_t needed = type.getNumElements() * (type.getElementTypeBitWidth() / 8);
  if (int64_t(resource.getData().size()) != needed)
    return mlir::emitError(getLoc(), "the resource '")
           << resource.getRawHandle().getKey() << "' holds "
           << resource.getData().size() << " bytes, but " << type << " needs "
           << needed;
  return success();
}

LogicalResult PlaceholderOp::verify() {
  if (failed(verifyTensorType(getLoc(), getType())))
    return failure();
  std::optional<ArrayRef<int64_t>> estimate = getEstimate();
  bool isValue =
      getType().getRank() == 0 && getType().getElementType().isInteger();
  if (!estimate || (isValue && estimate->size() == 1))
    return success();
  if (static_cast<int64_t>(estimate->size()) != getType().getRank())
    return mlir::emitError(getLoc())
           << "the estimate has rank " << estimate->size() << ", but the type "
           << getType() << " has rank " << getType().getRank();
  if (llvm::any_of(*estimate, [](int64_t extent) { return extent < 0; }))
    return mlir::emitError(getLoc(), "an estimate cannot be negative");
  return success();
}

LogicalResult VariableOp::verify() {
  if (!getType().hasStaticShape())
    return mlir::emitError(getLoc())
           << "a variable needs a static shape, but its type is " << getType();
  return verifyTensorType(getLoc(), getType());
}

LogicalResult ReadOp::verify() {
  if (getLast() && getAfter())
    return mlir::emitError(
        getLoc(), "a 'last' read triggers nothing, so it cannot have 'after'");
  return success();
}

LogicalResult RealizeOp::verify() {
  RankedTensorType type = getType();
  if (failed(verifyTensorType(getLoc(), type)))
    return failure();
  if (static_cast<int64_t>(getExtents().size()) != type.getRank())
    return mlir::emitError(getLoc())
           << "the window has rank " << getExtents().size() << ", but the type "
           << type << " has rank " << type.getRank();
  for (auto [i, extent] : llvm::enumerate(getExtents())) {
    std::optional<int64_t> size = cast<ExtentAttr>(extent).getConstant();
    if (size && !type.isDynamicDim(i) &&
        std::max<int64_t>(*size, 0) != type.getDimSize(i))
      return mlir::emitError(getLoc())
             << "the extent " << *size << " in dimension " << i
             << " does not match the shape of " << type;
  }
  return success();
}

LogicalResult AliasOp::verify() {
  return verifyTensorType(getLoc(), getType());
}

LogicalResult GradientOp::verify() {
  return verifyTensorType(getLoc(), getType());
}

LogicalResult ComputeOp::verify() {
  Block *body = getBody();
  if (body->getNumArguments() != getInputs().size())
    return mlir::emitError(getLoc(),
                           "the body needs one argument for each input");
  if (getValueTypes().empty())
    return mlir::emitError(getLoc(), "a compute needs at least one result");
  SmallVector<Type> types(getValueTypes().getAsValueRange<TypeAttr>());
  for (TypeRange range :
       {TypeRange(body->getArgumentTypes()), TypeRange(types)})
    for (Type type : range)
      if (failed(verifyTensorType(getLoc(), type)))
        return failure();
  if (body->empty() || !isa<YieldOp>(body->back()))
    return mlir::emitError(getLoc(), "the body must end in 'graph.yield'");
  Operation &yield = body->back();
  if (!llvm::equal(yield.getOperandTypes(), types))
    return mlir::emitError(yield.getLoc())
           << "this yields (" << yield.getOperandTypes() << "), but '"
           << getSymName() << "' has the type (" << types << ")";
  return success();
}

ArrayAttr RequireOp::getExtents() {
  SmallVector<Attribute> extents = {getCondition()};
  llvm::copy_if(getMessage(), std::back_inserter(extents),
                llvm::IsaPred<ExtentAttr>);
  return ArrayAttr::get(getContext(), extents);
}

LogicalResult EntryOp::verify() {
  DenseSet<Attribute> fed;
  if (ArrayAttr feeds = getFeedsAttr())
    for (auto feed : feeds.getAsRange<FlatSymbolRefAttr>())
      if (!fed.insert(feed).second)
        return mlir::emitError(getLoc())
               << "'" << feed.getValue() << "' is fed twice";
  return success();
}

//===----------------------------------------------------------------------===//
// Calls and loops
//===----------------------------------------------------------------------===//

template <typename OpT>
static LogicalResult verifyCall(OpT op, ArrayRef<Attribute> others = {}) {
  if (op.getOutputs().empty())
    return emitError(op.getLoc(), "this needs at least one result");
  if (op.getParameters().size() != op.getInputs().size() ||
      op.getOutputs().size() != op.getValueTypes().size())
    return emitError(op.getLoc(), "each parameter needs an input, and each "
                                  "output a type");
  DenseSet<Attribute> bound;
  for (Attribute name :
       llvm::concat<const Attribute>(op.getParameters().getValue(), others))
    if (!bound.insert(name).second)
      return emitError(op.getLoc(), "'")
             << cast<StringAttr>(name).getValue() << "' is bound twice";
  return success(llvm::all_of(op.getValueTypes(), [&](Attribute type) {
    return succeeded(
        verifyTensorType(op.getLoc(), cast<TypeAttr>(type).getValue()));
  }));
}

LogicalResult CallOp::verify() { return verifyCall(*this); }

LogicalResult IterateOp::verify() {
  if (getCarried().size() != getOutputs().size() ||
      getStarts().size() != getOutputs().size())
    return mlir::emitError(getLoc(), "each carried tensor needs a start and a "
                                     "next value");
  if (!getSteps() && !getUntil())
    return mlir::emitError(getLoc(), "a loop needs 'steps', 'until' or both");
  SmallVector<Attribute> others(getCarried().getValue());
  if (getCounter())
    others.push_back(getCounterAttr());
  return verifyCall(*this, others);
}

LogicalResult LoopOp::verify() {
  auto isWithin = [](int64_t least) {
    return [=](int64_t number) { return number >= least && number <= 1 << 30; };
  };
  if (getTiles().size() != getReach().size() ||
      (!getTiles().empty() && !getSteps()) ||
      !isWithin(1)(int64_t(getTileSteps())) ||
      !llvm::all_of(getTiles(), isWithin(1)) ||
      !llvm::all_of(getReach(), isWithin(0)))
    return mlir::emitError(getLoc(), "this tiling is malformed; ask for one "
                                     "with 'schedule.tile_steps'");
  return success();
}

LogicalResult CarryOp::verify() {
  return verifyTensorType(getLoc(), getType());
}

LogicalResult RepeatOp::verify() {
  if (getCarries().size() != getNexts().size())
    return mlir::emitError(getLoc(), "each carry needs one next value");
  return success();
}

//===----------------------------------------------------------------------===//
// Subscripts
//===----------------------------------------------------------------------===//

bool graph::isBareSubscript(AffineMap map, ValueRange indices,
                            unsigned position, Value value) {
  if (position >= map.getNumResults())
    return false;
  auto dim = dyn_cast<AffineDimExpr>(map.getResult(position));
  return dim && indices[dim.getPosition()] == value;
}

static LogicalResult verifySubscripts(Location loc, AffineMap map,
                                      ValueRange indices) {
  if (map.getNumSymbols() != 0)
    return emitError(loc, "subscripts take no symbols; compute the index with "
                          "'arith' ops instead");
  if (map.getNumDims() != indices.size())
    return emitError(loc) << "the subscripts use " << map.getNumDims()
                          << " indices, but the op has " << indices.size();
  auto checkDivisor = [&](AffineExpr expr) -> WalkResult {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return WalkResult::advance();
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    if (divisor && divisor.getValue() > 0)
      return WalkResult::advance();
    return emitError(loc,
                     "a divisor in a subscript must be a positive integer");
  };
  return failure(llvm::any_of(map.getResults(), [&](AffineExpr subscript) {
    return subscript.walk(checkDivisor).wasInterrupted();
  }));
}

static LogicalResult verifyIsInBody(Operation *op) {
  if (getDefinition(op))
    return success();
  return op->emitOpError("belongs in the body of a stage or an update");
}

LogicalResult DimOp::verify() { return verifyIsInBody(*this); }

LogicalResult StopGradientOp::verify() { return verifyIsInBody(*this); }

LogicalResult RandomOp::verify() {
  if (getKeys().empty())
    return mlir::emitError(getLoc(), "a random number needs an operand");
  return verifyIsInBody(*this);
}

std::optional<SmallVector<std::string>> graph::splitAtValues(StringRef text) {
  SmallVector<std::string> pieces = {""};
  while (!text.empty()) {
    char next = text.front();
    if (text.consume_front("{}")) {
      pieces.emplace_back();
      continue;
    }
    if (next != '{' && next != '}')
      text = text.drop_front();
    else if (!text.consume_front("{{") && !text.consume_front("}}"))
      return std::nullopt;
    pieces.back() += next;
  }
  return pieces;
}

static LogicalResult verifyText(Operation *op, StringRef text, size_t count) {
  constexpr size_t maxValues = 32;
  auto pieces = splitAtValues(text);
  if (!pieces)
    return emitError(op->getLoc(), "the text has a stray brace; write '{}' for "
                                   "a value, and '{{' or '}}' for a brace");
  if (pieces->size() != count + 1)
    return emitError(op->getLoc(), "the text has a '{}' for ")
           << pieces->size() - 1 << " values, but there are " << count;
  if (count > maxValues)
    return emitError(op->getLoc(), "a text can have at most ")
           << maxValues << " values";
  if (llvm::any_of(text,
                   [](uint8_t c) { return c < ' ' && c != '\t' && c != '\n'; }))
    return emitError(op->getLoc(), "the text has a control character");
  return verifyIsInBody(op);
}

LogicalResult PrintOp::verify() {
  return verifyText(*this, getText(), getValues().size());
}

LogicalResult AssertOp::verify() {
  return verifyText(*this, getText(), getValues().size());
}

LogicalResult ExternOp::verify() {
  auto stage = dyn_cast<StageOp>((*this)->getParentOp());
  if (!stage || !llvm::equal(stage.getYield().getValues(), getValues()))
    return mlir::emitError(
        getLoc(), "a stage must yield just the results of its 'graph.extern'");
  StringRef name = getFunction();
  if (name.empty() || llvm::isDigit(name.front()) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return mlir::emitError(getLoc(),
                           "the function's name must be an identifier of C");
  for (auto [first, last] : llvm::zip(getFirsts(), getLasts())) {
    auto from = first.getDefiningOp<AtOp>(), to = last.getDefiningOp<AtOp>();
    if (!from || !to || from.getSourceAttr() != to.getSourceAttr() ||
        cast<OpResult>(first).getResultNumber() !=
            cast<OpResult>(last).getResultNumber())
      return mlir::emitError(
          getLoc(),
          "each input must be given by two reads of one value of one node");
  }
  for (Operation &op : stage.getBody()->without_terminator()) {
    if (&op != *this &&
        (op.getNumRegions() > 0 || isa<PrintOp, AssertOp, ExternOp>(op)))
      return mlir::emitError(
          op.getLoc(),
          "an extern stage computes nothing but the subscripts of its inputs");
  }
  return success();
}

ExternOp graph::getExtern(Operation *definition) {
  auto stage = dyn_cast<StageOp>(definition);
  return stage ? stage.getYield().getOperand(0).getDefiningOp<ExternOp>()
               : nullptr;
}

bool graph::hasEffects(Operation *definition) {
  return definition
      ->walk([](Operation *op) {
        return WalkResult(failure(isa<PrintOp, AssertOp, ExternOp>(op)));
      })
      .wasInterrupted();
}

bool graph::takesWindows(EntryOp entry) {
  return GraphDialect::WindowsAttrHelper(entry.getContext())
      .isAttrPresent(entry);
}

LogicalResult AtOp::verify() {
  if (failed(verifyIsInBody(*this)))
    return failure();
  if (getValues().empty())
    return mlir::emitError(getLoc(), "a read needs at least one result");
  if (TypedAttr fill = getFillAttr())
    if (!isa<IntegerAttr, FloatAttr>(fill) ||
        getResultTypes() != TypeRange(ArrayRef(fill.getType())))
      return mlir::emitError(getLoc(),
                             "'fill' must be a number of the result's type");
  int64_t rank = getMap().getNumResults();
  for (int32_t dimension : getChecked().value_or(ArrayRef<int32_t>()))
    if (dimension < 0 || dimension >= rank)
      return mlir::emitError(getLoc())
             << "'checked' lists dimension " << dimension
             << ", but the read has rank " << rank;
  return verifySubscripts(getLoc(), getMap(), getIndices());
}

LogicalResult StoreOp::verify() {
  if (getValues().empty())
    return mlir::emitError(getLoc(), "a store needs at least one value");
  return verifySubscripts(getLoc(), getMap(), getIndices());
}

//===----------------------------------------------------------------------===//
// Stages, updates and pads
//===----------------------------------------------------------------------===//

static void addBody(OpBuilder &builder, OperationState &state, unsigned rank) {
  Block &body = state.addRegion()->emplaceBlock();
  for (unsigned i = 0; i < rank; ++i)
    body.addArgument(builder.getIndexType(), state.location);
}

/// Checks a definition's arguments, and that it ends in a `TerminatorT`.
template <typename TerminatorT>
static LogicalResult verifyOutline(DefinitionOpInterface definition) {
  Location loc = definition.getLoc();
  Block *body = definition.getBody();
  if (body->getNumArguments() != definition.getLoopNames().size() ||
      !llvm::all_of(body->getArgumentTypes(), llvm::IsaPred<IndexType>))
    return emitError(loc, "the body needs one 'index' argument for each loop");
  if (body->empty() || !isa<TerminatorT>(body->back()))
    return emitError(loc) << "the body must end in '"
                          << TerminatorT::getOperationName() << "'";
  return verifyDistinctLoopNames(loc, definition.getLoopNames());
}

static LogicalResult verifyScalarOps(Block &body) {
  for (Operation &op : body.without_terminator()) {
    if (!isa<AtOp, DimOp, OpaqueOp, StopGradientOp, RandomOp, PrintOp, AssertOp,
             ExternOp, scf::ForOp, scf::WhileOp>(op) &&
        !isa_and_present<arith::ArithDialect, math::MathDialect>(
            op.getDialect()))
      return emitError(op.getLoc())
             << "a body cannot hold '" << op.getName()
             << "', only 'arith' and 'math' ops, 'graph.at', 'graph.dim', "
                "'graph.stop_gradient', 'graph.random', 'graph.print', "
                "'graph.assert', 'graph.extern', 'scf.for' and 'scf.while'";
    for (Type type : op.getResultTypes())
      if (!type.isIndex() && !isValueType(type))
        return emitError(op.getLoc())
               << "a body cannot compute with the type " << type
               << "; the types are index, " << valueTypeList;
    for (Region &region : op.getRegions())
      if (failed(verifyScalarOps(region.front())))
        return failure();
  }
  return success();
}

SmallVector<AtOp> graph::getReads(Operation *definition) {
  SmallVector<AtOp> reads;
  definition->walk([&](AtOp read) { reads.push_back(read); });
  return reads;
}

bool graph::hasLoops(Operation *definition) {
  return llvm::any_of(definition->getRegion(0).getOps(),
                      llvm::IsaPred<scf::ForOp, scf::WhileOp>);
}

SmallVector<Value> graph::getInputs(Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  visitUsedValuesDefinedAbove(
      op->getRegions(), [&](OpOperand *use) { inputs.push_back(use->get()); });
  return inputs;
}

void StageOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                    ArrayAttr loopNames, TypeRange valueTypes) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.loop_names = loopNames;
  properties.value_types = builder.getTypeArrayAttr(valueTypes);
  addBody(builder, state, loopNames.size());
}

YieldOp StageOp::getYield() { return cast<YieldOp>(getBody()->back()); }

LogicalResult StageOp::verify() {
  if (getValueTypes().empty())
    return mlir::emitError(getLoc(), "a stage needs at least one value");
  for (Type type : getValueTypes().getAsValueRange<TypeAttr>())
    if (!isValueType(type))
      return mlir::emitError(getLoc())
             << "a stage cannot have the type " << type << "; the types are "
             << valueTypeList;
  return verifyOutline<YieldOp>(*this);
}

LogicalResult StageOp::verifyRegions() {
  SmallVector<Type> types(getValueTypes().getAsValueRange<TypeAttr>());
  YieldOp yield = getYield();
  if (!llvm::equal(yield.getOperandTypes(), types))
    return mlir::emitError(yield.getLoc())
           << "this yields (" << yield.getOperandTypes() << "), but '"
           << getSymName() << "' has the type (" << types << ")";
  return verifyScalarOps(*getBody());
}

void UpdateOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     FlatSymbolRefAttr stage, ArrayAttr loopNames,
                     ArrayAttr lowerBounds, ArrayAttr upperBounds) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.stage = stage;
  properties.loop_names = loopNames;
  properties.lower_bounds = lowerBounds;
  properties.upper_bounds = upperBounds;
  addBody(builder, state, loopNames.size());
}

StoreOp UpdateOp::getStore() { return cast<StoreOp>(getBody()->back()); }

SmallVector<AtOp> UpdateOp::getSelfReads() {
  SmallVector<AtOp> reads;
  for (AtOp read : getReads(*this))
    if (read.getSourceAttr() == getStageAttr())
      reads.push_back(read);
  return reads;
}

/// The first position at which `variable` stands bare in all these accesses.
static std::optional<unsigned> findPureDimension(Value variable, StoreOp store,
                                                 ArrayRef<AtOp> reads) {
  for (unsigned position : llvm::seq(store.getMap().getNumResults())) {
    auto isBare = [&](auto access) {
      return isBareSubscript(access.getMap(), access.getIndices(), position,
                             variable);
    };
    if (isBare(store) && llvm::all_of(reads, isBare))
      return position;
  }
  return std::nullopt;
}

SmallVector<unsigned> UpdateOp::getPureDimensions() {
  SmallVector<AtOp> reads = getSelfReads();
  SmallVector<unsigned> dimensions;
  for (Value variable : getPureVariables())
    if (auto dimension = findPureDimension(variable, getStore(), reads))
      dimensions.push_back(*dimension);
  return dimensions;
}

LogicalResult UpdateOp::verify() {
  if (getLowerBounds().size() != getUpperBounds().size() ||
      getLowerBounds().size() > getLoopNames().size())
    return mlir::emitError(getLoc(), "each reduction variable needs a name, a "
                                     "lower bound and an upper bound");
  return verifyOutline<StoreOp>(*this);
}

LogicalResult UpdateOp::verifyRegions() {
  StoreOp store = getStore();
  SmallVector<AtOp> reads = getSelfReads();
  for (auto [variable, name] : llvm::zip(
           getPureVariables(), getLoopNames().getAsValueRange<StringAttr>())) {
    if (findPureDimension(variable, store, reads))
      continue;
    if (!findPureDimension(variable, store, {}))
      return mlir::emitError(store.getLoc())
             << "the pure variable '" << name
             << "' must stand bare as a subscript of the store; to compute "
                "with it, declare it after 'over'";
    size_t culprit = 0;
    while (findPureDimension(variable, store,
                             ArrayRef(reads).take_front(culprit + 1)))
      ++culprit;
    InFlightDiagnostic error = mlir::emitError(reads[culprit].getLoc());
    error << "the pure variable '" << name << "' must stand bare in this read "
          << "of '" << getStage() << "', at its position in the store; to read "
          << "other points, declare it after 'over'";
    error.attachNote(store.getLoc()) << "the store is here";
    return error;
  }
  return verifyScalarOps(*getBody());
}

LogicalResult PadOp::verify() {
  TypedAttr fill = getFillAttr();
  if (getMode() == PadMode::Constant
          ? !isa_and_present<IntegerAttr, FloatAttr>(fill)
          : static_cast<bool>(fill))
    return mlir::emitError(getLoc(),
                           "the mode 'constant', and no other, takes a number");
  return verifyDistinctLoopNames(getLoc(), getLoopNames());
}
