//===- NestOps.cpp - Ops of the nest dialect ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Nest/NestOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::nest;

using UnresolvedOperands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;

/// `[%a to %b, %c to %d]`
static ParseResult parseRanges(OpAsmParser &parser, UnresolvedOperands &lower,
                               UnresolvedOperands &upper) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return failure(parser.parseOperand(lower.emplace_back()) ||
                   parser.parseKeyword("to") ||
                   parser.parseOperand(upper.emplace_back()));
  });
}

static void printRanges(OpAsmPrinter &printer, Operation *, ValueRange lower,
                        ValueRange upper) {
  printer << '[';
  llvm::interleaveComma(llvm::zip(lower, upper), printer, [&](auto range) {
    printer << std::get<0>(range) << " to " << std::get<1>(range);
  });
  printer << ']';
}

#define GET_OP_CLASSES
#include "Dialect/Nest/NestOps.cpp.inc"

static LogicalResult verifyCount(Operation *op, StringRef what, size_t count,
                                 size_t expected) {
  if (count == expected)
    return success();
  return op->emitOpError("has ")
         << count << ' ' << what << ", but needs " << expected;
}

SmallVector<ForOp> nest::getEnclosingLoops(Operation *op, Block *scope) {
  SmallVector<ForOp> loops;
  while (op->getBlock() != scope && (op = op->getParentOp()))
    if (auto loop = dyn_cast<ForOp>(op))
      loops.push_back(loop);
  std::reverse(loops.begin(), loops.end());
  return loops;
}

ForOp nest::getEnclosingGrid(Operation *op) {
  for (ForOp loop : getEnclosingLoops(op))
    if (loop.getKind() == LoopKind::Blocks)
      return loop;
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

LogicalResult TensorOp::verify() {
  if (getWindow().size() % 2 != 0 ||
      getWindow().size() / 2 > getExtents().size())
    return emitOpError("needs two ends for each dimension of its window");
  if (!getPart().empty() && getPart().size() != 2 * getExtents().size())
    return emitOpError("needs two ends for each dimension of its part");
  return verifyCount(*this, "extents", getExtents().size(),
                     getMemref().getType().getRank());
}

LogicalResult PrintOp::verify() {
  return verifyCount(*this, "strings", getMessage().size(),
                     getNumbers().size() + 1);
}

LogicalResult ExternOp::verify() {
  size_t numMemRefs = getInputs().size() + getOutputs().size(), numDims = 0;
  for (Value memref : getOperands().take_front(numMemRefs))
    numDims += cast<MemRefType>(memref.getType()).getRank();
  return failure(
      failed(verifyCount(*this, "types", getTypes().size(), numMemRefs)) ||
      failed(verifyCount(*this, "origins", getOrigins().size(), numDims)));
}

LogicalResult CheckOp::verify() {
  if (getNote() && !isa<NameLoc>(*getNote()))
    return emitOpError("needs a name location as its note");
  return verifyCount(*this, "strings", getMessage().size(),
                     getNumbers().size() + 1);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void ForOp::build(OpBuilder &builder, OperationState &state, LoopKind kind,
                  Value lower, Value upper, StringRef owner,
                  StringRef loopName) {
  state.addOperands({lower, upper});
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.kind = LoopKindAttr::get(builder.getContext(), kind);
  properties.owner = builder.getStringAttr(owner);
  properties.loop_name = builder.getStringAttr(loopName);
  state.addRegion()->emplaceBlock().addArgument(builder.getIndexType(),
                                                state.location);
}

ParseResult ForOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc kindLoc = parser.getCurrentLocation();
  StringRef keyword;
  OpAsmParser::Argument variable;
  variable.type = parser.getBuilder().getIndexType();
  OpAsmParser::UnresolvedOperand lower, upper;
  Region *body = state.addRegion();
  if (parser.parseKeyword(&keyword) || parser.parseArgument(variable) ||
      parser.parseEqual() || parser.parseOperand(lower) ||
      parser.parseKeyword("to") || parser.parseOperand(upper) ||
      parser.resolveOperands(ArrayRef({lower, upper}), variable.type,
                             state.operands) ||
      parser.parseRegion(*body, variable) ||
      parser.parseOptionalAttrDict(state.attributes))
    return failure();

  std::optional<LoopKind> kind = symbolizeLoopKind(keyword);
  if (!kind)
    return parser.emitError(kindLoc,
                            "expected serial, parallel, vector or unrolled");
  state.addAttribute(getKindAttrName(state.name),
                     LoopKindAttr::get(parser.getContext(), *kind));
  return success();
}

void ForOp::print(OpAsmPrinter &printer) {
  printer << ' ' << stringifyLoopKind(getKind()) << ' ' << getVariable()
          << " = " << getLower() << " to " << getUpper() << ' ';
  printer.printRegion(getBodyRegion(), /*printEntryBlockArgs=*/false);
  SmallVector<StringRef> elided = {getKindAttrName()};
  if (getOwner().empty())
    elided.push_back(getOwnerAttrName());
  if (getLoopName().empty())
    elided.push_back(getLoopNameAttrName());
  for (StringAttr name : {getWarmUpAttrName(), getAxisAttrName(),
                          getIdStrideAttrName(), getIdCountAttrName()})
    if (auto number = (*this)->getAttrOfType<IntegerAttr>(name);
        number && number.getInt() == 0)
      elided.push_back(name);
  printer.printOptionalAttrDict((*this)->getAttrs(), elided);
}

LogicalResult ForOp::verify() {
  if (getBody()->getNumArguments() != 1 || !getVariable().getType().isIndex())
    return emitOpError("needs one variable of type index");
  return success();
}

void ForOp::getAsmBlockArgumentNames(Region &, OpAsmSetValueNameFn setName) {
  if (!getLoopName().empty())
    setName(getVariable(), getLoopName());
}

Value RegionOp::getSource(OpResult result) {
  if (result == getNeeded())
    return getCondition();
  unsigned position = result.getResultNumber() - 1;
  return (position % 2 ? getUpper() : getLower())[position / 2];
}

ProduceOp RegionOp::getProduce() {
  Operation *next = *this;
  while (next && !isa<ProduceOp>(next))
    next = next->getNextNode();
  return cast_if_present<ProduceOp>(next);
}

LogicalResult RegionOp::verify() {
  if (!getProduce())
    return emitOpError("needs a 'nest.produce' after it");
  if (!getBuffer().getDefiningOp<StorageOp>())
    return emitOpError("needs the result of a 'nest.storage'");
  unsigned rank = getBuffer().getType().getRank();
  for (int32_t dim : llvm::concat<const int32_t>(getFixed(), getImpure()))
    if (static_cast<unsigned>(dim) >= rank)
      return emitOpError("names the missing dimension ") << dim;
  return verifyCount(*this, "ranges", getLower().size(), rank);
}

void RegionOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getNeeded(), "needed");
  if (!getBounds().empty())
    setName(getBounds().front(), "bounds");
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

LogicalResult StorageOp::verify() {
  for (size_t count :
       {getLower().size(), getUpper().size(), getDimensions().size()})
    if (failed(verifyCount(*this, "dimensions", count, getRank())))
      return failure();
  for (auto list : {getOrder(), getAlignments(), getFolds(), getSplits()}) {
    if (list && failed(verifyCount(*this, "entries", list->size(), getRank())))
      return failure();
    if (list && llvm::any_of(*list, [](int64_t entry) { return entry < 0; }))
      return emitOpError("has a negative entry");
  }
  if (getOrder() && !isPermutationVector(*getOrder()))
    return emitOpError("needs a permutation as its order");
  if (getTensor() && (getTensor().getType().getRank() != getRank() ||
                      getType().getValueTypes() !=
                          ArrayRef(getTensor().getType().getElementType())))
    return emitOpError("does not fit its tensor");
  if (!getOrigin().empty())
    return verifyCount(*this, "coordinates", getOrigin().size(), getRank());
  return success();
}

void StorageOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getBuffer(), getStage());
}

LogicalResult AllocOp::verify() {
  if (!getType().getLayout().isIdentity())
    return emitOpError("needs the identity layout");
  if (getMemory() == Memory::Lasting &&
      (getType().getRank() != 1 || !getType().hasStaticShape() ||
       !getType().getElementType().isInteger(8) ||
       !isa<EntryOp>((*this)->getParentOp())))
    return emitOpError("can last only as static bytes at the top of an entry");
  return verifyCount(*this, "extents", getDynamicExtents().size(),
                     getType().getNumDynamicDims());
}

void AllocOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getMemref(), getStage());
}

LogicalResult LoadOp::verify() {
  return verifyCount(*this, "subscripts", getIndices().size(),
                     getBuffer().getType().getRank());
}

LogicalResult StoreOp::verify() {
  if (getCombiners() &&
      failed(verifyCount(*this, "combiners", getCombiners()->size(),
                         getValues().size())))
    return failure();
  return verifyCount(*this, "subscripts", getIndices().size(),
                     getBuffer().getType().getRank());
}

void AccumulateOp::build(OpBuilder &builder, OperationState &state,
                         arith::AtomicRMWKind kind, Value value, Value memref,
                         ValueRange indices, bool atomic) {
  state.addOperands({value, memref});
  state.addOperands(indices);
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.kind = arith::AtomicRMWKindAttr::get(builder.getContext(), kind);
  properties.atomic = atomic ? builder.getUnitAttr() : nullptr;

  OpBuilder::InsertionGuard guard(builder);
  Location loc = state.location;
  Block *body = builder.createBlock(
      state.addRegion(), {}, {value.getType(), value.getType()}, {loc, loc});
  YieldOp::create(builder, loc,
                  arith::getReductionOp(kind, builder, loc,
                                        body->getArgument(0),
                                        body->getArgument(1)));
}

LogicalResult AccumulateOp::verify() {
  Type type = getValue().getType();
  auto yield =
      getBody()->empty() ? nullptr : dyn_cast<YieldOp>(getBody()->back());
  if (!llvm::equal(getBody()->getArgumentTypes(), ArrayRef({type, type})) ||
      !yield || yield.getValue().getType() != type)
    return emitOpError("needs a body that combines two elements into one");
  return verifyCount(*this, "subscripts", getIndices().size(),
                     getMemref().getType().getRank());
}

LogicalResult PrefetchOp::verify() {
  Type type = getSource().getType();
  if (!isa<ForOp>((*this)->getParentOp()))
    return emitOpError("needs a 'nest.for' as its parent");
  return verifyCount(*this, "ranges", getLower().size(),
                     isa<BufferType>(type) ? cast<BufferType>(type).getRank()
                                           : cast<MemRefType>(type).getRank());
}
