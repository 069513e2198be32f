//===- EmitCalls.cpp - Call Weft's loops from a host ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %r = call @f_part(%in, %out)
//
//   func private @f_part(%in, %out {bufferization.access = "write"}) {
//     call @f_run(to_buffer %in, to_buffer %out)
//     return %out
//   }
//
// No op of upstream's passes a destination to opaque code, but one-shot
// bufferization takes a function at its word. The function also keeps CSE and
// hoisting from parting `to_buffer` from the access that it stands for. It is
// never inlined, and names itself in an attribute, so that no analysis takes
// its result for its argument.
//
//===----------------------------------------------------------------------===//

#include "PartCompiler.h"

#include "Transforms/EntryABI.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft;

using bufferization::BufferizationDialect;

FunctionType weft::getHandlerType(MLIRContext *context) {
  return FunctionType::get(
      context,
      {IntegerType::get(context, 32), LLVM::LLVMPointerType::get(context)}, {});
}

static MemRefType getDenseType(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? MemRefType::get(shaped.getShape(), shaped.getElementType())
                : MemRefType::get({}, type);
}

namespace {
class CallEmitter {
public:
  CallEmitter(const Part &part, func::FuncOp run, func::FuncOp shapes,
              const CallContext &context)
      : part(part), run(run), shapes(shapes), handler(context.handler),
        symbols(context.symbols), positions(context.positions),
        b(part.position->getLoc(), part.position), operands(part.inputs) {}

  func::CallOp emit(Replacements &replacements);

private:
  func::FuncOp startFunction(StringRef suffix, TypeRange results);
  Value toMemRef(Value argument);
  Value callEntry(func::FuncOp entry, ValueRange memrefs);
  void check(Value status);
  void copy(Value source, Value target);
  Value stage(Value memref, bool isRead, bool isWritten,
              SmallVectorImpl<std::function<void()>> &cleanups);
  void emitRun(func::FuncOp callee, ArrayRef<Value> scalars);
  void emitPlainLoops(ValueRange arguments);
  func::FuncOp defineCallee(TypeRange results);
  func::FuncOp defineShapes(ArrayRef<size_t> fresh);
  Value cutWindow(Value memref, tensor::InsertSliceOp slice,
                  ValueRange arguments);
  void findOutputs();

  const Part &part;
  func::FuncOp run, shapes;
  StringRef handler;
  SymbolTable &symbols;
  const DenseMap<Value, Operation *> &positions;
  ImplicitLocOpBuilder b;
  /// The inputs, and then the memory of the results that take none of theirs.
  SmallVector<Value> operands;
  /// For each result its place among those, unless it is a scalar.
  SmallVector<std::optional<Part::Destination>> outputs;
  /// For each result, what `findInsertion` gives.
  SmallVector<Operation *> insertions;
};
} // namespace

/// A function of `operands`. The builder is left in its body.
func::FuncOp CallEmitter::startFunction(StringRef suffix, TypeRange results) {
  auto function = func::FuncOp::create(
      b.getLoc(), (part.getFunction().getSymName() + suffix).str(),
      b.getFunctionType(ValueRange(operands).getTypes(), results));
  function.setPrivate();
  function.setNoInline(true);
  function->setAttr("llvm.linkage",
                    b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  // `drop-equivalent-buffer-results` must meet it before its caller.
  symbols.insert(function, part.getFunction()->getIterator());
  b.setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

Value CallEmitter::toMemRef(Value argument) {
  if (isa<MemRefType>(argument.getType()))
    return argument;
  if (auto tensor = dyn_cast<TensorType>(argument.getType()))
    return bufferization::ToBufferOp::create(
        b, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), argument,
        /*read_only=*/true);
  Value slot = memref::AllocaOp::create(b, getDenseType(argument.getType()));
  memref::StoreOp::create(b, argument, slot, ValueRange());
  return slot;
}

Value CallEmitter::callEntry(func::FuncOp entry, ValueRange memrefs) {
  SmallVector<Value> arguments;
  for (auto [memref, expected] :
       llvm::zip_equal(memrefs, entry.getArgumentTypes())) {
    Type own = MemRefType::Builder(cast<MemRefType>(expected))
                   .setElementType(getElementTypeOrSelf(memref));
    Value argument = b.createOrFold<memref::CastOp>(own, memref);
    // Signed, unsigned and `index` elements have the same bits in memory.
    if (own != expected)
      argument = UnrealizedConversionCastOp::create(b, expected, argument)
                     .getResult(0);
    arguments.push_back(argument);
  }
  return func::CallOp::create(b, entry, arguments).getResult(0);
}

void CallEmitter::check(Value status) {
  std::string text;
  if (auto place = b.getLoc()->findInstanceOf<FileLineColLoc>())
    text = llvm::formatv(
        "{0}:{1}:{2}: ", llvm::sys::path::filename(place.getFilename()),
        place.getLine(), place.getColumn());
  text += ("'" + part.getFunction().getSymName() +
           "' failed: a shape does not fit, a read is out of bounds, or memory "
           "ran out")
              .str();
  Value success = arith::ConstantIntOp::create(b, int32_t(Status::Success), 32);
  Value isFine =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, status, success);
  if (handler.empty()) {
    cf::AssertOp::create(b, isFine, text);
    return;
  }

  text.push_back('\0');
  OpBuilder detached(b.getContext());
  auto message = LLVM::GlobalOp::create(
      detached, b.getLoc(),
      LLVM::LLVMArrayType::get(b.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Private,
      (run.getSymName() + ".failure").str(), b.getStringAttr(text));
  symbols.insert(message);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(
      scf::IfOp::create(b, isFine, /*withElseRegion=*/true).elseYield());
  func::CallOp::create(
      b, handler, TypeRange(),
      ValueRange{status, LLVM::AddressOfOp::create(b, message)});
}

/// A strided `memref.copy` would need MLIR's runtime library.
void CallEmitter::copy(Value source, Value target) {
  SmallVector<Value> extents = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), memref::getMixedSizes(b, b.getLoc(), source));
  SmallVector<Value> zeros(extents.size(),
                           arith::ConstantIndexOp::create(b, 0));
  SmallVector<Value> ones(extents.size(), arith::ConstantIndexOp::create(b, 1));
  scf::buildLoopNest(b, b.getLoc(), zeros, extents, ones,
                     [&](OpBuilder &body, Location loc, ValueRange point) {
                       Value value =
                           memref::LoadOp::create(body, loc, source, point);
                       memref::StoreOp::create(body, loc, value, target, point);
                     });
}

/// `memref`, or a dense stand-in if its innermost stride turns out not to be 1.
Value CallEmitter::stage(Value memref, bool isRead, bool isWritten,
                         SmallVectorImpl<std::function<void()>> &cleanups) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getRank() == 0 || type.isLastDimUnitStride())
    return memref;
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value hasGaps = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                        layout.getStrides().back(),
                                        arith::ConstantIndexOp::create(b, 1));
  Type common = bufferization::getMemRefTypeWithFullyDynamicLayout(
      RankedTensorType::get(type.getShape(), type.getElementType()));
  auto branch = scf::IfOp::create(b, common, hasGaps, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  auto dense = memref::AllocOp::create(
      b, memref::getMixedSizes(b, b.getLoc(), memref), type.getElementType());
  dense->setAttr(BufferizationDialect::kManualDeallocation, b.getUnitAttr());
  if (isRead)
    copy(memref, dense);
  scf::YieldOp::create(b, b.createOrFold<memref::CastOp>(common, dense));
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, b.createOrFold<memref::CastOp>(common, memref));

  Value chosen = branch.getResult(0);
  cleanups.push_back([=] {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(scf::IfOp::create(b, hasGaps).thenYield());
    if (isWritten)
      copy(chosen, memref);
    memref::DeallocOp::create(b, chosen)->setAttr(
        BufferizationDialect::kManualDeallocation, b.getUnitAttr());
  });
  return chosen;
}

/// The piece of `memref` that `slice` inserts. `arguments` stand for
/// `operands`.
Value CallEmitter::cutWindow(Value memref, tensor::InsertSliceOp slice,
                             ValueRange arguments) {
  auto translate = [&](ArrayRef<OpFoldResult> sizes) {
    return llvm::map_to_vector(sizes, [&](OpFoldResult size) -> OpFoldResult {
      auto value = dyn_cast<Value>(size);
      return value ? arguments[llvm::find(operands, value) - operands.begin()]
                   : size;
    });
  };
  auto offsets = translate(slice.getMixedOffsets()),
       sizes = translate(slice.getMixedSizes()),
       strides = translate(slice.getMixedStrides());
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      slice.getSourceType().getShape(), cast<MemRefType>(memref.getType()),
      offsets, sizes, strides);
  return memref::SubViewOp::create(b, type, memref, offsets, sizes, strides);
}

/// `scalars` has a slot for each result that is one.
void CallEmitter::emitRun(func::FuncOp callee, ArrayRef<Value> scalars) {
  DenseMap<size_t, size_t> results;
  for (auto [number, output] : llvm::enumerate(outputs))
    if (output)
      results[output->input] = number;
  SmallVector<Value> memrefs;
  SmallVector<std::function<void()>> cleanups;
  for (auto [number, argument] : llvm::enumerate(callee.getArguments())) {
    bool isWritten = results.contains(number);
    if (!isWritten && number >= part.inputs.size())
      break;
    Value memref = toMemRef(argument);
    bool isRead = !isWritten || outputs[results.at(number)]->isRead;
    if (isa<TensorType>(argument.getType()) && isWritten) {
      memref.getDefiningOp()->setAttr("weft.written_by",
                                      FlatSymbolRefAttr::get(callee));
      auto slice = dyn_cast_if_present<tensor::InsertSliceOp>(
          insertions[results.at(number)]);
      callee.setArgAttr(
          number, BufferizationDialect::kBufferAccessAttrName,
          b.getStringAttr(isRead || slice ? "read-write" : "write"));
      if (slice)
        memref = cutWindow(memref, slice, callee.getArguments());
    }
    memrefs.push_back(stage(memref, isRead, isWritten, cleanups));
  }
  auto arguments =
      llvm::to_vector(ArrayRef(memrefs).take_front(part.inputs.size()));
  for (const auto &output : outputs)
    arguments.push_back(output ? memrefs[output->input]
                               : scalars.consume_front());
  Value status = callEntry(run, arguments);
  for (const auto &cleanup : cleanups)
    cleanup();
  check(status);
}

void CallEmitter::emitPlainLoops(ValueRange arguments) {
  IRMapping mapping;
  mapping.map(part.inputs, arguments);
  IRRewriter rewriter(b);
  for (Operation *op : part.ops) {
    auto structured = dyn_cast<linalg::LinalgOp>(b.clone(*op, mapping));
    if (!structured)
      continue;
    rewriter.setInsertionPoint(structured);
    if (succeeded(linalg::linalgOpToLoops(rewriter, structured)))
      structured.erase();
  }
}

func::FuncOp CallEmitter::defineCallee(TypeRange results) {
  OpBuilder::InsertionGuard guard(b);
  func::FuncOp callee = startFunction("_part", results);
  SmallVector<Value> scalars;
  for (Type type : results)
    if (!isa<TensorType>(type))
      scalars.push_back(memref::AllocaOp::create(b, getDenseType(type)));

  bool isOnMemRefs = part.kind == Part::Kind::MemRefs;
  if (Value areApart = isOnMemRefs
                           ? emitAreApart(part, callee.getArguments(), b)
                           : nullptr) {
    auto branch = scf::IfOp::create(b, areApart, /*withElseRegion=*/true);
    b.setInsertionPoint(branch.elseYield());
    emitPlainLoops(callee.getArguments());
    b.setInsertionPoint(branch.thenYield());
  }
  emitRun(callee, scalars);

  b.setInsertionPointToEnd(&callee.front());
  SmallVector<Value> returned;
  const Value *slot = scalars.begin();
  for (const auto &output : outputs) {
    if (!output)
      returned.push_back(memref::LoadOp::create(b, *slot++, ValueRange()));
    else if (isa<TensorType>(operands[output->input].getType()))
      returned.push_back(callee.getArgument(output->input));
  }
  func::ReturnOp::create(b, returned);
  return callee;
}

/// Returns the dynamic extents of the results at these positions. After a
/// failure they are 0, and the run reports it.
func::FuncOp CallEmitter::defineShapes(ArrayRef<size_t> fresh) {
  SmallVector<int64_t> slots;
  int64_t slot = 0;
  for (auto [number, result] : llvm::enumerate(part.results)) {
    for (int64_t extent : getDenseType(result.getType()).getShape()) {
      if (ShapedType::isDynamic(extent) && llvm::is_contained(fresh, number))
        slots.push_back(slot);
      ++slot;
    }
  }
  if (slots.empty())
    return nullptr;

  OpBuilder::InsertionGuard guard(b);
  func::FuncOp function = startFunction(
      "_shapes", SmallVector<Type>(slots.size(), b.getIndexType()));
  SmallVector<Value> memrefs;
  for (Value argument : function.getArguments()) {
    Value &memref = memrefs.emplace_back(toMemRef(argument));
    if (cast<MemRefType>(memref.getType()).getRank() == 0)
      continue;
    // No element is read, so the strides can be what the entry wants.
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), memref);
    memref = memref::ReinterpretCastOp::create(
        b, memref, b.getIndexAttr(0), sizes,
        SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
  }
  Value extents = memrefs.emplace_back(memref::AllocaOp::create(
      b, cast<MemRefType>(shapes.getArgumentTypes().back())));
  auto values = llvm::map_to_vector(slots, [&](int64_t own) -> Value {
    return arith::ConstantIndexOp::create(b, own);
  });
  for (Value index : values)
    memref::StoreOp::create(b, arith::ConstantIntOp::create(b, 0, 64), extents,
                            index);
  callEntry(shapes, memrefs);
  for (Value &value : values)
    value = arith::IndexCastOp::create(
        b, b.getIndexType(), memref::LoadOp::create(b, extents, value));
  func::ReturnOp::create(b, values);
  return function;
}

void CallEmitter::findOutputs() {
  outputs = part.destinations;
  SmallVector<Value> memory(outputs.size());
  SmallVector<size_t> fresh;
  for (auto [number, result] : llvm::enumerate(part.results)) {
    if (Operation *op =
            insertions.emplace_back(findInsertion(part, number, positions)))
      memory[number] = op->getOperand(1);
    else if (!outputs[number] && isa<TensorType>(result.getType()))
      fresh.push_back(number);
  }
  ValueRange extents;
  if (func::FuncOp query = defineShapes(fresh))
    extents = func::CallOp::create(b, query, operands).getResults();
  else
    symbols.erase(shapes);
  for (size_t number : fresh) {
    MemRefType type = getDenseType(part.results[number].getType());
    memory[number] = memref::AllocOp::create(
        b, type, extents.take_front(type.getNumDynamicDims()),
        b.getI64IntegerAttr(stateAlignment));
    extents = extents.drop_front(type.getNumDynamicDims());
  }
  for (auto [output, own] : llvm::zip(outputs, memory)) {
    if (!own)
      continue;
    if (!output) {
      output = {unsigned(operands.size()), /*isRead=*/false};
      operands.emplace_back();
    }
    operands[output->input] = own;
  }
  for (Operation *op : insertions)
    if (op)
      llvm::append_range(operands, op->getOperands().drop_front(2));
}

func::CallOp CallEmitter::emit(Replacements &replacements) {
  findOutputs();
  SmallVector<Type> types;
  for (auto [output, result] : llvm::zip(outputs, part.results))
    if (Type type = (output ? operands[output->input] : result).getType();
        !isa<MemRefType>(type))
      types.push_back(type);
  auto call = func::CallOp::create(b, defineCallee(types), operands);
  if (part.kind == Part::Kind::MemRefs)
    return call;

  unsigned next = 0;
  for (auto [number, output, result, insertion] :
       llvm::enumerate(outputs, part.results, insertions)) {
    Value value;
    if (!output || isa<TensorType>(operands[output->input].getType()))
      value = call.getResult(next++);
    else if (!insertion)
      value = bufferization::ToTensorOp::create(
          b, result.getType(), operands[output->input],
          /*restrict=*/true, /*writable=*/true);
    if (insertion)
      replacements.ops.push_back(insertion);
    if (part.kind == Part::Kind::Function)
      part.position->setOperand(number, value);
    else if (value)
      replacements.values.emplace_back(
          insertion ? insertion->getResult(0) : result, value);
  }
  return call;
}

func::CallOp weft::emitCall(const Part &part, func::FuncOp run,
                            func::FuncOp shapes, const CallContext &context,
                            Replacements &replacements) {
  return CallEmitter(part, run, shapes, context).emit(replacements);
}
