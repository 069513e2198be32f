//===- CompileInPlace.cpp - Functions that keep their signatures ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   func @f(%a: tensor) -> tensor {      func @f(%a: tensor) -> tensor {
//     ...                            =>    call @f_run(to_buffer(%a), %out)
//   }                                      return to_tensor(%out)
//                                        }
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Computes.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Pipelines/Passes.h"
#include "Transforms/EntryABI.h"
#include "Transforms/Pipelines.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::weft {
#define GEN_PASS_DEF_COMPILEINPLACEPASS
#include "Pipelines/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Writes the new body of one function.
class Wrapper {
public:
  Wrapper(func::FuncOp function, func::FuncOp run, func::FuncOp shapes)
      : function(function), run(run), shapes(shapes),
        b(function.getLoc(), function.getContext()) {}
  void emit();

private:
  Value toMemRef(Value argument);
  Value withUnitStride(Value memref);
  void call(func::FuncOp callee, ValueRange memrefs);
  SmallVector<Value> allocateResults(ValueRange inputs);

  func::FuncOp function, run, shapes;
  ImplicitLocOpBuilder b;
};
} // namespace

static MemRefType getDenseType(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? MemRefType::get(shaped.getShape(), shaped.getElementType())
                : MemRefType::get({}, type);
}

/// A copy is made only if the caller's layout turns out to need one.
Value Wrapper::withUnitStride(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getRank() == 0)
    return memref;
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value isUnit = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                       layout.getStrides().back(),
                                       arith::ConstantIndexOp::create(b, 1));
  auto branch = scf::IfOp::create(b, type, isUnit, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, memref);
  b.setInsertionPointToEnd(branch.elseBlock());
  Value copy = memref::AllocOp::create(
      b, memref::getMixedSizes(b, b.getLoc(), memref), type.getElementType());
  memref::CopyOp::create(b, memref, copy);
  scf::YieldOp::create(b, memref::CastOp::create(b, type, copy).getResult());
  return branch.getResult(0);
}

Value Wrapper::toMemRef(Value argument) {
  if (auto tensor = dyn_cast<TensorType>(argument.getType()))
    return withUnitStride(bufferization::ToBufferOp::create(
        b, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), argument,
        /*read_only=*/true));
  Value slot = memref::AllocaOp::create(b, getDenseType(argument.getType()));
  memref::StoreOp::create(b, argument, slot, ValueRange());
  return slot;
}

/// A function on tensors has no way to return a failure, so one aborts.
void Wrapper::call(func::FuncOp callee, ValueRange memrefs) {
  SmallVector<Value> operands;
  for (auto [memref, expected] :
       llvm::zip_equal(memrefs, callee.getArgumentTypes())) {
    Type own = MemRefType::Builder(cast<MemRefType>(expected))
                   .setElementType(getElementTypeOrSelf(memref));
    Value operand = b.createOrFold<memref::CastOp>(own, memref);
    // Signed, unsigned and `index` elements have the same bits in memory.
    if (own != expected)
      operand =
          UnrealizedConversionCastOp::create(b, expected, operand).getResult(0);
    operands.push_back(operand);
  }
  Value status = func::CallOp::create(b, callee, operands).getResult(0);
  Value success = arith::ConstantIntOp::create(
      b, static_cast<int32_t>(Status::Success), 32);
  cf::AssertOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, status, success),
      ("'" + function.getSymName() +
       "' failed: a shape does not fit, a read is out of bounds, or memory ran "
       "out")
          .str());
}

SmallVector<Value> Wrapper::allocateResults(ValueRange inputs) {
  auto types = llvm::map_to_vector(function.getResultTypes(), getDenseType);
  Value extents;
  if (llvm::all_of(types,
                   [](MemRefType type) { return type.hasStaticShape(); })) {
    shapes.erase();
  } else {
    extents = memref::AllocaOp::create(
        b, cast<MemRefType>(shapes.getArgumentTypes().back()));
    SmallVector<Value> operands(inputs);
    operands.push_back(extents);
    call(shapes, operands);
  }
  SmallVector<Value> results;
  int64_t position = 0;
  for (MemRefType type : types) {
    SmallVector<Value> dynamic;
    for (int64_t extent : type.getShape()) {
      if (ShapedType::isDynamic(extent)) {
        Value index = arith::ConstantIndexOp::create(b, position);
        dynamic.push_back(arith::IndexCastOp::create(
            b, b.getIndexType(), memref::LoadOp::create(b, extents, index)));
      }
      ++position;
    }
    results.push_back(memref::AllocOp::create(
        b, type, dynamic, b.getI64IntegerAttr(stateAlignment)));
  }
  return results;
}

void Wrapper::emit() {
  function.eraseBody();
  b.setInsertionPointToEnd(function.addEntryBlock());
  auto memrefs =
      llvm::map_to_vector(function.getArguments(),
                          [&](Value argument) { return toMemRef(argument); });
  SmallVector<Value> results = allocateResults(memrefs);
  llvm::append_range(memrefs, results);
  call(run, memrefs);
  for (auto [result, type] : llvm::zip(results, function.getResultTypes()))
    if (isa<TensorType>(type))
      result = bufferization::ToTensorOp::create(
          b, type, result, /*restrict=*/true, /*writable=*/true);
    else
      result = memref::LoadOp::create(b, result, ValueRange());
  func::ReturnOp::create(b, results);
}

/// Upstream's deallocation refuses a fence, but takes a call.
static void outlineFences(ModuleOp lowered, SymbolTable &symbols) {
  LLVM::LLVMFuncOp function;
  SmallVector<LLVM::FenceOp> fences;
  lowered.walk([&](LLVM::FenceOp fence) { fences.push_back(fence); });
  for (LLVM::FenceOp fence : fences) {
    ImplicitLocOpBuilder b(fence.getLoc(), fence.getContext());
    if (!function) {
      function = LLVM::LLVMFuncOp::create(
          b, "weft_fence",
          LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), {}),
          LLVM::Linkage::Private);
      symbols.insert(function);
      b.setInsertionPointToEnd(function.addEntryBlock(b));
      b.clone(*fence);
      LLVM::ReturnOp::create(b, ValueRange());
    }
    b.setInsertionPoint(fence);
    LLVM::CallOp::create(b, function, ValueRange());
    fence.erase();
  }
}

/// Moves the functions and constants of `lowered` into `symbols`, as private.
static LogicalResult adopt(ModuleOp lowered, SymbolTable &symbols) {
  // Weft frees what it allocates; upstream's deallocation must not. Inlining
  // could make a size constant, and folding that drops the attribute.
  lowered.walk([](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      function.setNoInline(true);
    if (isa<memref::AllocOp, memref::DeallocOp>(op))
      op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                  UnitAttr::get(op->getContext()));
  });
  SymbolTable own(lowered);
  outlineFences(lowered, own);
  for (Operation &op : lowered)
    if (symbols.lookup(SymbolTable::getSymbolName(&op)) &&
        failed(own.renameToUnique(&op, {&symbols})))
      return failure();
  for (Operation &op : llvm::make_early_inc_range(lowered)) {
    op.removeAttr("llvm.emit_c_interface");
    SymbolTable::setSymbolVisibility(&op, SymbolTable::Visibility::Private);
    op.moveBefore(lowered);
    symbols.insert(&op);
  }
  return success();
}

/// Offers `import` each function on tensors that is public, unused, or used by
/// something that it did not take. Returns the private functions that only
/// those that it took use.
static SetVector<Operation *>
findInlinedFunctions(ModuleOp module, const SymbolTable &symbols,
                     function_ref<bool(func::FuncOp)> import) {
  SetVector<Operation *> helpers, needed;
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(module),
      [](Operation *op) { return !isa<schedule::ScheduleOp>(op); });
  for (Operation *op : ops)
    forEachSymbolUse(op, symbols, [&](Operation *, Operation *symbol) {
      if (auto function = dyn_cast<func::FuncOp>(symbol);
          function && function.isPrivate() && !function.isExternal())
        helpers.insert(function);
    });
  needed.insert_range(ops);
  needed.remove_if([&](Operation *op) { return helpers.contains(op); });
  for (size_t i = 0; i < needed.size(); ++i) {
    auto function = dyn_cast<func::FuncOp>(needed[i]);
    if (!function || !isTensorFunction(function) || !import(function))
      forEachSymbolUse(needed[i], symbols, [&](Operation *, Operation *symbol) {
        needed.insert(symbol);
      });
  }
  helpers.remove_if([&](Operation *op) { return needed.contains(op); });
  return helpers;
}

namespace {
struct CompileInPlacePass final
    : weft::impl::CompileInPlacePassBase<CompileInPlacePass> {
  using Base::Base;

  OpPassManager getLowering() const {
    PipelineOptions options;
    options.schedule = schedule.getValue();
    options.cpu = cpu.getValue();
    options.triple = triple.getValue();
    options.strict = strict.getValue();
    options.explain = explain.getValue();
    options.cores = cores.getValue();
    OpPassManager lowering(ModuleOp::getOperationName());
    buildToLoopsPipeline(lowering, options);
    // An allocation whose size folds later would lose its mark; see `adopt`.
    lowering.addPass(createCanonicalizerPass());
    lowering.addPass(createCSEPass());
    lowering.addPass(createCanonicalizerPass());
    return lowering;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getLowering().getDependentDialects(registry);
    registry.insert<bufferization::BufferizationDialect, cf::ControlFlowDialect,
                    memref::MemRefDialect>();
  }

  LogicalResult compile(ModuleOp scratch, SymbolTable &symbols) {
    llvm::MapVector<StringAttr, func::FuncOp> functions;
    SetVector<Operation *> inlined = findInlinedFunctions(
        getOperation(), symbols, [&](func::FuncOp function) {
          OwningOpRef<graph::GraphOp> graph =
              tryImportFunction(function, symbols);
          if (!graph)
            return false;
          if (!graph->getOps<graph::VariableOp>().empty()) {
            emitRemark(function.getLoc(), "'")
                << function.getSymName()
                << "' is left as it is: it uses a mutable global";
            return false;
          }
          scratch.push_back(graph.release());
          functions[function.getSymNameAttr()] = function;
          return true;
        });
    for (auto own :
         llvm::to_vector(getOperation().getOps<schedule::ScheduleOp>())) {
      StringAttr name = own.getGraphAttr().getAttr();
      if (symbols.lookup<graph::GraphOp>(name))
        continue;
      if (inlined.contains(symbols.lookup(name)))
        return emitError(own.getLoc())
               << "this schedule cannot apply, since '" << name.getValue()
               << "' is inlined into its callers; schedule them instead";
      if (symbols.lookup(name) && !functions.contains(name))
        return emitError(own.getLoc())
               << "this schedule cannot apply, since Weft does not compile '"
               << name.getValue() << "'";
      own->moveBefore(scratch.getBody(), scratch.end());
    }
    OpPassManager lowering = getLowering();
    if (failed(runPipeline(lowering, scratch)))
      return failure();

    SymbolTable lowered(scratch);
    SmallVector<Wrapper> wrappers;
    for (auto [name, function] : functions) {
      auto run = lowered.lookup<func::FuncOp>(name.str() + "_run");
      auto shapes = lowered.lookup<func::FuncOp>(name.str() + "_run_shapes");
      wrappers.emplace_back(function, run, shapes);
    }
    if (failed(adopt(scratch, symbols)))
      return failure();
    for (Wrapper &wrapper : wrappers)
      wrapper.emit();
    for (Operation *function : inlined)
      symbols.erase(function);
    return success();
  }

  void runOnOperation() override {
    // A nested module keeps the lowering away from the user's other ops.
    SymbolTable symbols(getOperation());
    OwningOpRef<ModuleOp> scratch = ModuleOp::create(getOperation().getLoc());
    getOperation().push_back(*scratch);
    if (failed(compile(*scratch, symbols)))
      signalPassFailure();
  }
};
} // namespace
